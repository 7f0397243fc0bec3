"""dagitty's syntax, and its older one of two lists.

graph     = KIND [name] "{" statement* "}"  |  statement*
statement = name "=" name  |  group [attributes] (MARK group [attributes])*
group     = name  |  "{" statement* "}"

dagitty takes `a <-> b [beta=c]` as a hidden cause that adds |c| to the variances of both errors, and `eps` as the rest.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from urllib.parse import unquote

from causalsat.core.errors import InputError
from causalsat.core.names import require_distinct, require_known
from causalsat.core.numbers import Number, number_text
from causalsat.formats.graphs.attributes import flag, number_attributes, number_in, require_understood
from causalsat.formats.graphs.diagram import ADJUSTED, EXPOSURE, OUTCOME, SELECTED, Diagram

MAX_DEPTH = 32
NAME, END = "a name", "the end"
_MARKS = ("<->", "@->", "<-@", "@-@", "--@", "@--", "->", "<-", "--")
_QUOTED = r'"((?:\\"|[^"])*+)"'
_TOKEN = re.compile(rf"\s*(?:({'|'.join(_MARKS)}|[][{{}}=,;])|{_QUOTED}|(-?[\w.]+(?:-[\w.]+)*)|(\S))")
_KINDS = ("dag", "digraph", "pdag", "graph", "mag", "pag")
# An opening such as `dag {`, even if it is misspelt or has something before it.
_WRAPPER = re.compile(rf"(?i)(\A\s*+\w++|\b({'|'.join(_KINDS)})\b)\s*+(\w++\s*+|{_QUOTED}\s*+)?\{{")
_NO_NODE = "in dagitty `graph` is no node; rename it, or remove it"
_MEANINGS = {
    **dict.fromkeys(["latent", "unobserved", "l", "u"], "latent"),
    **dict.fromkeys(["exposure", "source", "e"], EXPOSURE),
    **dict.fromkeys(["outcome", "target", "o"], OUTCOME),
    **dict.fromkeys(["adjusted", "a"], ADJUSTED),
    **dict.fromkeys(["selected", "s"], SELECTED),
}
_LETTERS = {"E": EXPOSURE, "O": OUTCOME, "A": ADJUSTED}
# dagitty's own words, what R takes for a number, and the members of every JavaScript object.
_RESERVED = re.compile(
    "graph|node|NA|NaN|-?Inf|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    "|__(proto|(define|lookup)[GS]etter)__"
)


def _shared_variances(diagram: Diagram) -> dict[str, Number]:
    """The part of each confounded node's error variance that comes from hidden causes."""
    shared: dict[str, Number] = defaultdict(int)
    for pair, covariance in diagram.confounded.items():
        if covariance is not None:
            for name in pair:
                shared[name] += abs(covariance)
    return shared


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens, self._end = text, _TOKEN.finditer(text.rstrip()), 0
        self._diagram, self._eps = Diagram(), dict[str, Number]()
        self._match: re.Match[str] | None = None
        self._advance()

    def _advance(self) -> None:
        self._end = self._match.end() if self._match else self._end
        self._match = match = next(self._tokens, None)
        self.kind = END if not match else match[1] or match[4] or NAME

    def take(self, kind: str, *, signed: bool = False) -> str:
        match, found = self._match, self.kind
        self._advance()
        if found != kind:
            raise InputError(f"expected {kind}, found {match[0].strip()[:40] if match else END}")
        if match and match[3] and "-" in match[3][signed:]:
            raise InputError(f'dagitty starts a new word at a hyphen; write it in quotes, as "{match[3][:40]}"')
        return "" if not match else match[3] or re.sub(r'\\(?:(")|[\r\n]+)', r"\1", match[2] or "")

    def skip(self, *kinds: str) -> bool:
        found = self.kind in kinds
        if found:
            self._advance()
        return found

    def attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        if self.skip("["):
            while not self.skip("]"):
                key = self.take(NAME)
                value = self.take(NAME, signed=True) if self.skip("=") else "true"
                if found.setdefault(key, value) != value:
                    raise InputError(f"the attribute {key} stands twice, with different values")
                self.skip(",", ";")
        return found

    def statements(self, depth: int, closing: str) -> list[str]:
        if depth > MAX_DEPTH:
            raise InputError(f"nested more than {MAX_DEPTH} levels deep")
        names = []
        while not self.skip(closing):
            if self.kind == END:
                raise InputError(f"expected {closing}, found {END}")
            names += [] if self.skip(";", ",") else self.statement(depth)
        return list(dict.fromkeys(names))

    def group(self, depth: int) -> list[str]:
        return self.statements(depth + 1, "}") if self.skip("{") else [self.take(NAME)]

    def statement(self, depth: int) -> list[str]:
        groups, marks = [self.group(depth)], []
        if self.skip("="):
            require_understood(dict.fromkeys(groups[0], self.take(NAME, signed=True)), ["bb"])
            return []
        attributes = self.attributes()
        if groups[0] in (["graph"], ["node"], ["edge"]) and attributes.keys() - {"latent", "eps", "exact"}:
            if groups[0] != ["graph"]:
                raise InputError(
                    f"dagitty has no defaults such as `{groups[0][0]} [...]`; give each its own attributes"
                )
            require_understood(attributes, ["bb"])
            return []
        if groups[0] == ["graph"] and depth and self.kind not in _MARKS:
            raise InputError(_NO_NODE)
        for name in groups[0]:
            self.node(name, attributes)
        while (mark := self.kind) in _MARKS and self.skip(mark):
            groups.append(self.group(depth))
            marks.append(mark)
        require_understood(attributes := self.attributes() if marks else {}, ["beta", "exact"])
        beta = number_in(attributes, "beta")
        if beta is not None and max(map(len, groups)) > 1:
            raise InputError("dagitty gives a beta only to the last edge of a group; write each edge with its own")
        for left, mark, right in zip(groups, marks, groups[1:]):
            for u, v in product(left, right):
                self._diagram.edge(u, mark, v, beta, is_drawn=True)
        return [self._diagram.node(name) for group in groups for name in group]

    def node(self, name: str, attributes: Mapping[str, str]) -> None:
        require_understood(attributes, [*_MEANINGS, "eps", "exact"])
        marks = {key: _MEANINGS[key] for key in attributes if key in _MEANINGS}
        if denied := [mark for key, mark in marks.items() if not flag(attributes, key)]:
            raise InputError(f"dagitty takes {name} as {denied[0]} whatever value that attribute has; remove it")
        self._diagram.node(name, latent="latent" in marks.values(), roles=set(marks.values()) - {"latent"})
        if (eps := number_in(attributes, "eps")) is not None and self._eps.setdefault(name, eps) != eps:
            raise InputError(f"{name} has two different values of eps")

    def graph(self) -> Diagram:
        try:
            if wrapped := bool(_WRAPPER.search(self._text)):
                self.opening()
            self.statements(0, "}" if wrapped else END)
            self.take(END)
        except InputError as error:
            raise InputError(f"line {len(self._text[: self._end].splitlines())}: {error}") from None
        diagram, shared = self._diagram, _shared_variances(self._diagram)
        if "graph" in diagram.nodes and not any("graph" in edge for edge in (*diagram.directed, *diagram.confounded)):
            raise InputError(_NO_NODE)
        for name, eps in self._eps.items():
            diagram.node(name, variance=eps + shared[name])
        return diagram

    def opening(self) -> None:
        if (kind := self.take(NAME).lower()) in ("mag", "pag"):
            raise InputError(f"a {kind.upper()} stands for a class of graphs, which causalsat does not model")
        if kind not in _KINDS:
            raise InputError(f"expected `dag {{`, found {kind[:40]}")
        self.skip(NAME)
        self.take("{")


def _read_lists(text: str) -> Diagram:
    """The diagram in dagitty's older syntax of two lists.

    It has `name status @x,y` for each node, an empty line, and then `cause effect effect ...` or a matrix of 0 and 1.
    In the list of effects, though not in the matrix, two nodes that cause each other are confounded.
    """
    lines = [line.split() for line in text.strip().splitlines()]
    gap = lines.index([]) if [] in lines else len(lines)
    diagram, rows = Diagram(), [[word for word in line if word[0] != "@"] for line in lines[gap:] if line]
    for line in lines[:gap]:
        if not re.fullmatch(r"\S+ [1UAEO]+( @\S+)?", found := " ".join(line)):
            raise InputError(f"expected `dag {{`, or a node such as `x E @0.1,0.9`, found {found[:40]!r}")
        roles = [role for letter, role in _LETTERS.items() if letter in line[1]]
        diagram.node(unquote(line[0]), latent="U" in line[1], roles=roles)
    require_distinct("node", names := [unquote(line[0]) for line in lines[:gap]])
    if (cells := [cell for row in rows for cell in row]) and set(cells) <= {"0", "1"}:
        if len(cells) != len(names) ** 2:
            raise InputError(f"expected a matrix of {len(names)} by {len(names)}, found {len(cells)} entries")
        for (u, v), cell in zip(product(names, names), cells):
            diagram.edge(u, "->", v, None if cell == "1" else 0)
        return diagram
    require_known("node", map(unquote, cells), diagram.nodes)
    for cause, effect in ((unquote(row[0]), unquote(word)) for row in rows for word in row[1:]):
        mutual = (effect, cause) in diagram.directed
        diagram.directed.pop((effect, cause), None)
        diagram.edge(cause, "<->" if mutual else "->", effect)
    return diagram


def read(text: str) -> Diagram:
    return _Parser(text).graph() if re.search(r"\{|->|<-|\s--\s", text) else _read_lists(text)


def _quoted(word: str) -> str:
    return word if re.fullmatch("[A-Za-z0-9_.]+", word) else '"' + word.replace('"', '\\"') + '"'


def _bracketed(attributes: Mapping[str, object]) -> str:
    words = (
        key if value is True else f"{key}={_quoted(str(value).removesuffix('.0'))}" for key, value in attributes.items()
    )
    return f" [{','.join(words)}]" if attributes else ""


def write(diagram: Diagram) -> str:
    lines, shared = [], _shared_variances(diagram)
    for name, latent, variance in diagram.names():
        if _RESERVED.fullmatch(name) or re.search(r"[\0-\x1f\x7f]", name):
            raise InputError(f"the format dagitty cannot hold the name {name!r}, which dagitty cannot read; rename it")
        eps = number_text(diagram.variances.get(name, 1) - shared[name]) if name in shared else variance
        marks = dict.fromkeys(["latent"] * latent + diagram.roles_of(name), True)
        lines.append(_quoted(name) + _bracketed(marks | number_attributes("eps", eps)))
    for u, mark, v, beta in diagram.edges():
        lines.append(f"{_quoted(u)} {mark} {_quoted(v)}{_bracketed(number_attributes('beta', beta))}")
    return "\n".join(["dag {", *lines, "}", ""])
