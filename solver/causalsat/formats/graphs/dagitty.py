"""dagitty's syntax, and its older one of two lists.

graph     = KIND [name] "{" statement* "}"
statement = name "=" name  |  group [attributes] (MARK group [attributes])*
group     = name  |  "{" statement* "}"
"""

import re
from urllib.parse import unquote

from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError

MAX_DEPTH = 32
_MARKS = ("<->", "@->", "<-@", "@-@", "--@", "@--", "->", "<-", "--")
_BARE = r"-?[\w.]+"
_TOKEN = re.compile(rf'\s*(?:({"|".join(_MARKS)}|[][{{}}=,;])|"((?:[^"\\]|\\.)*+)"|({_BARE})|(\S))', re.DOTALL)
NAME = "a name"


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _TOKEN.finditer(text.rstrip())
        self.diagram = Diagram()
        self._advance()

    def _advance(self) -> None:
        self._match = match = next(self._tokens, None)
        self.kind = "the end" if not match else match[1] or match[4] or NAME

    def take(self, kind: str) -> str:
        match = self._match
        if self.kind != kind:
            line = self._text.count("\n", 0, match.end() if match else len(self._text)) + 1
            raise InputError(f"line {line}: expected {kind}, found {match[0].strip()[:40] if match else 'the end'}")
        self._advance()
        return "" if not match else match[3] or re.sub(r'\\(["\\])', r"\1", match[2] or "")

    def skip(self, *kinds: str) -> bool:
        found = self.kind in kinds
        if found:
            self._advance()
        return found

    def attributes(self) -> dict[str, str]:
        found = {}
        if self.skip("["):
            while not self.skip("]"):
                key = self.take(NAME).lower()
                found[key] = self.take(NAME) if self.skip("=") else ""
                self.skip(",", ";")
        return found

    def block(self, depth: int) -> list[str]:
        if depth > MAX_DEPTH:
            raise InputError(f"nested more than {MAX_DEPTH} levels deep")
        self.take("{")
        names = []
        while not self.skip("}"):
            names += [] if self.skip(";", ",") else self.statement(depth)
        return list(dict.fromkeys(names))

    def group(self, depth: int) -> list[str]:
        return self.block(depth + 1) if self.kind == "{" else [self.take(NAME)]

    def statement(self, depth: int) -> list[str]:
        groups, marks = [self.group(depth)], []
        if self.skip("="):
            self.take(NAME)
            return []
        own = self.attributes()
        for name in groups[0]:
            self.diagram.node(
                name, latent=bool(own.keys() & {"latent", "unobserved", "u", "l"}), variance=own.get("eps")
            )
        while (mark := self.kind) in _MARKS and self.skip(mark):
            groups.append(self.group(depth))
            marks.append(mark)
        number = self.attributes().get("beta")
        for left, mark, right in zip(groups, marks, groups[1:]):
            for u, v in ((u, v) for u in left for v in right):
                self.diagram.edge(u, mark, v, number)
        return [self.diagram.node(name) for group in groups for name in group]


def _read_lists(text: str) -> Diagram:
    """`name status @x,y` for each node, an empty line, and `cause effect effect ...` for each cause."""
    diagram, (nodes, edges, *_) = Diagram(), [*re.split(r"\n[ \t\r]*\n", text.strip(), maxsplit=1), ""]
    for line in nodes.splitlines():
        if not re.fullmatch(r"\S+ +[1UAEO]+( +@\S+)?", line.strip()):
            raise InputError(f"expected `dag {{`, or a node such as `x E @0.1,0.9`, found {line.strip()[:40]!r}")
        diagram.node(unquote(line.split()[0]), latent="U" in line.split()[1])
    for words in filter(None, ([unquote(w) for w in line.split() if w[0] != "@"] for line in edges.splitlines())):
        for effect in words[1:]:
            diagram.edge(words[0], "->", effect)
    return diagram


def read(text: str) -> Diagram:
    if "{" not in text:
        return _read_lists(text)
    parser = _Parser(text)
    if (kind := parser.take(NAME).lower()) not in ("dag", "digraph", "pdag", "graph"):
        known = kind in ("pag", "mag")
        raise InputError(
            f"a {kind.upper()} stands for a class of graphs, which causalsat does not model"
            if known
            else "expected `dag {`"
        )
    parser.skip(NAME)
    parser.block(0)
    parser.take("the end")
    return parser.diagram


def _quoted(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_.]+", name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def write(diagram: Diagram) -> str:
    def bracketed(*attributes: str | None) -> str:
        return f" [{','.join(filter(None, attributes))}]" if any(attributes) else ""

    nodes = (
        _quoted(x) + bracketed("latent" * latent, eps and f"eps={_quoted(eps)}") for x, latent, eps in diagram.names()
    )
    edges = (
        f"{_quoted(u)} {mark} {_quoted(v)}" + bracketed(beta and f"beta={_quoted(beta)}")
        for u, mark, v, beta in diagram.edges()
    )
    return "\n".join(["dag {", *nodes, *edges, "}", ""])
