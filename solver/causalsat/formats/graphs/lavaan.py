"""The structural part of lavaan's syntax, `=~`, `~` and `~~`, with the covariances that `sem` and `cfa` add to it.

A fixed 0 means no edge. Other fixed numbers are kept only in a model without latents, since beside latents they set
scales. A model whose every path has its number is read as `simulateData` reads it, which adds no covariances.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from math import comb

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, in_natural_order
from causalsat.core.numbers import Number, parse_number
from causalsat.formats.graphs.attributes import at, number_attributes
from causalsat.formats.graphs.diagram import Diagram
from causalsat.mixed.model import MAX_EDGES

ModelPath = tuple[str, str, str]  # a name, an operator and a name, as in `y ~ x`. An intercept is (y, "~1", y)

_MARKS = {"=~": "->", "~": "<-", "~~": "<->"}
_NAME = r"(?:[^\W\d]|\.(?![0-9]))[\w.]*"
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|complex|character)_)?"
)
_OPERATOR = re.compile(r"=\s*~|~\s*~|<~|~\*~|\|~|:~|:=|==|[~<>|%]")
_STRING = r""""[^"]*"|'[^']*'"""


@dataclass
class _Parameter:
    """What the modifiers say of a path. Among `values`, None says that it is free."""

    values: set[Number | None] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)

    @property
    def fixed(self) -> Number | None:
        return next(iter(self.values), None)

    def modify(self, modifier: str) -> None:
        call = re.fullmatch(r"(c|fixed|label|start|lower|upper|)\s*\((.*)\)", modifier, re.DOTALL)
        function, inner = (call[1], call[2].strip()) if call else ("", modifier)
        if "," in re.sub(_STRING, "", inner):
            raise InputError(f"{modifier} is for several groups; give the model of one")
        if function == "start" or inner == "NA":
            self.values.add(None)
        elif re.fullmatch(f"{_NAME}|{_STRING}", inner) and inner != "pi" and not _RESERVED.fullmatch(inner):
            self.labels.add(inner.strip("'\""))
        elif function not in ("lower", "upper"):
            with at(f"the modifier {modifier} is not understood"):
                if re.search(r"[0-9.]\s+[0-9.]", inner):
                    raise InputError("it has a space inside a number")
                self.values.add(parse_number(inner))
        if len(self.values) > 1:
            raise InputError(f"{modifier} contradicts another modifier of the same path; keep one")


def _formulas(text: str) -> Iterator[tuple[int, str]]:
    """Each formula, with the number of its first line. The model may stand in quotes, as in `model <- '...'`."""
    lines = [re.split("[#!]", line)[0] for line in text.splitlines()]
    if quoted := re.fullmatch(rf"""(\s*+(?:{_NAME}\s*(?:<-|=)\s*)?)(['"])(.*)\2\s*""", "\n".join(lines), re.DOTALL):
        lines = [""] * quoted[1].count("\n") + quoted[3].splitlines()
    start, parts = 0, list[str]()
    for number, line in enumerate(lines, 1):
        for part in filter(None, map(str.strip, line.split(";"))):
            if parts and parts[-1][-1] not in "+-*/~=<>(,?" and part[0] not in "+*~=)":
                yield start, " ".join(parts)
                parts = []
            start = start if parts else number
            parts.append(part)
    if parts:
        yield start, " ".join(parts)


def _split(text: str, separator: str) -> list[str]:
    """Split outside brackets, strings and numbers such as 1e+3."""
    cuts, depth = [-1], 0
    for token in re.finditer(rf"{_STRING}|(?<![\w.])[0-9.]++[eE]\+|[()+*]", text):
        depth += (token[0] == "(") - (token[0] == ")")
        if token[0] == separator and not depth:
            cuts.append(token.start())
    return [text[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], len(text)])]


def _variable(word: str) -> str:
    if not re.fullmatch(_NAME, word):
        raise InputError(f"{word[:40]!r} is not the name of a variable")
    return word


def _add_paths(parameters: dict[ModelPath, _Parameter], left: str, operator: str, right: str) -> None:
    for owner, term in product(map(_variable, _split(left, "+")), _split(right, "+")):
        *modifiers, last = _split(term, "*")
        start, _, name = (part.strip() for part in last.rpartition("?"))
        if any(re.match(rf"(?:{_NAME}|\))\s*-", modifier) for modifier in (*modifiers, name)):
            raise InputError("lavaan joins terms only with +; write a negative one as in `+ -0.3*z`")
        if (operator, name) in (("~", "0"), ("~", "1")):
            path = owner, "~1", owner
        else:  # `f =~ 0` is a latent with no indicator, which lavaan takes as its own
            path = owner, operator, owner if (operator, name) == ("=~", "0") else _variable(name)
            if name == owner and operator != "~~":
                raise InputError(f"it joins {name} to itself, which no model here can hold")
        for modifier in modifiers + [f"start({start})"] * bool(start):
            parameters[path].modify(modifier)
        parameters.setdefault(path, _Parameter())
        if len(parameters) > MAX_EDGES:
            raise InputError(f"the graph has more than the limit of {MAX_EDGES:,} edges")


def _parameters(text: str) -> dict[ModelPath, _Parameter]:
    """The paths of a model, each with what its modifiers say.

    Definitions and inequalities leave the graph as it is, provided that they speak of labels.
    """
    parameters: dict[ModelPath, _Parameter] = defaultdict(_Parameter)
    defined, used = set[str](), dict[str, str]()
    for line, formula in _formulas(text):
        with at(place := f"line {line}, in {formula[:60]!r}"):
            if not (found := _OPERATOR.search(formula)):
                blocks = "; give the model of one group or level" * bool(re.match(r"\w+\s*:", formula))
                raise InputError(f"expected a formula with =~, ~ or ~~{blocks}")
            left, operator, right = formula[: found.start()], "".join(found[0].split()), formula[found.end() :]
            if operator in _MARKS:
                _add_paths(parameters, left, operator, right)
            elif operator == "==":
                raise InputError(
                    "no model here holds a constraint; fix the number in its formula, as in 0*x, or drop it"
                )
            elif operator not in (":=", "<", ">") or _OPERATOR.search(right):
                raise InputError(f"no model here holds what the operator {operator} says")
            else:
                defined |= {left.strip()} if operator == ":=" else set()
                used |= dict.fromkeys(re.findall(rf"(?<![\w.])(?>{_NAME})(?!\s*\()", formula), place)
    known = defined.union(*(parameter.labels for parameter in parameters.values()), ["pi"])
    if unlabelled := [word for word in used if word not in known and not re.fullmatch(r"\.p[0-9]+\.", word)]:
        raise InputError(f"{used[unlabelled[0]]}: {unlabelled[0]!r} is not the label of a parameter")
    return parameters


def _covarying(paths: Collection[ModelPath], modelled: Collection[str] = ()) -> list[tuple[str, Edge]]:
    """The pairs that `sem` and `cfa` let covary unless the model says otherwise, each after what lavaan calls them.

    An observed variable that is `modelled`, with a variance, covariance or intercept, no longer counts as exogenous.
    """
    latents, indicators, outcomes, predictors = (
        {path[side] for path in paths if path[1] == operator} for operator in ("=~", "~") for side in (0, 2)
    )
    kinds = {
        "exogenous latents": latents - indicators - outcomes,
        "dependent variables": outcomes - indicators - predictors,
        "exogenous variables": predictors.difference(latents, indicators, outcomes, modelled),
    }
    if sum(comb(len(names), 2) for names in kinds.values()) > MAX_EDGES:
        raise InputError(f"lavaan lets more pairs covary here than the limit of {MAX_EDGES:,} edges")
    return [
        (kind, (u, v))
        for kind, names in kinds.items()
        for u, v in combinations(in_natural_order(names), 2)
        if (u, "~~", v) not in paths and (v, "~~", u) not in paths
    ]


def _lone_indicators(paths: Collection[ModelPath]) -> set[str]:
    """The variables that are a latent's only indicator, and of no other latent. By default they have no error."""
    loadings = [(latent, name) for latent, operator, name in paths if operator == "=~"]
    latents, indicators = Counter(latent for latent, _ in loadings), Counter(name for _, name in loadings)
    return {name for latent, name in loadings if latents[latent] == indicators[name] == 1 and name != latent}


def _require_unconstrained(parameters: dict[ModelPath, _Parameter], has_latents: bool) -> None:
    """Refuse constraints that no model here holds, such as a shared label, which makes two numbers equal.

    Beside latents such a label is dropped with the numbers, unless it spreads a 0.
    """
    labelled, lone = dict[str, ModelPath](), _lone_indicators(parameters)
    for (u, operator, v), parameter in parameters.items():
        if operator == "~~" and u != v and parameters.get((v, "~~", u), parameter).fixed != parameter.fixed:
            raise InputError(f"{u} ~~ {v} stands twice, with different numbers")
        if operator == "~~" and u == v and u not in lone and parameter.fixed is not None and parameter.fixed <= 0:
            raise InputError(f"the error variance of {u!r} must be positive")
        for label in parameter.labels if operator != "~1" else ():
            other = labelled.setdefault(label, (u, operator, v))
            if other != (u, operator, v) and (not has_latents or 0 in (parameter.fixed, parameters[other].fixed)):
                raise InputError(
                    f"the label {label} makes {' '.join(other)} equal to {u} {operator} {v}, and no model here holds "
                    "that; give them different labels, or each its number"
                )


def _only_sets_scales(parameters: dict[ModelPath, _Parameter], latents: Collection[str]) -> bool:
    """Whether the numbers fixed on paths, apart from 0, are at most one loading or variance for each latent."""
    owners = [
        u if operator == "=~" or (u == v and u in latents) else None
        for (u, operator, v), parameter in parameters.items()
        if parameter.fixed and operator != "~1"
    ]
    return None not in owners and len(set(owners)) == len(owners)


def read(text: str) -> Diagram:
    diagram, parameters = Diagram(), _parameters(text)
    has_latents = any(operator == "=~" for _, operator, _ in parameters)
    _require_unconstrained(parameters, has_latents)
    for (u, operator, v), parameter in parameters.items():
        diagram.node(u, latent=operator == "=~", variance=parameter.fixed if (operator, v) == ("~~", u) else None)
        if u != v:
            diagram.edge(u, _MARKS[operator], v, parameter.fixed)
    numbers = [*diagram.directed.values(), *diagram.confounded.values()]
    if has_latents or not numbers or None in numbers:
        modelled = {name for u, operator, v in parameters if operator in ("~~", "~1") for name in (u, v)}
        implied = _covarying(parameters, modelled)
        diagram.confounded |= dict.fromkeys(pair for _, pair in implied)
        if implied:
            zeros = "; ".join(f"{u} ~~ 0*{v}" for _, (u, v) in implied[:10]) + "; ..." * (len(implied) > 10)
            kind, (u, v) = implied[0]
            diagram.advice = (
                f"in lavaan the {kind} {u} and {v} covary. Write `{v} ~ {u}` if {u} causes {v}, "
                f"or `{zeros}` if there is no such covariance"
            )
    if not has_latents:
        return diagram
    return replace(diagram.without_numbers(), has_unread_numbers=not _only_sets_scales(parameters, diagram.latents))


def _term(number: str | None, name: str) -> str:
    if number is None:
        return name
    written = number_attributes("value", number)
    return f"({number})*{name}" if "exact" in written else f"{str(written['value']).removesuffix('.0')}*{name}"


def write(diagram: Diagram) -> str:
    """A diagram in lavaan's syntax, with every covariance and variance that `sem` and `cfa` would set otherwise."""
    latent, paths = diagram.nodes, dict[ModelPath, str | None]()
    if wrong := [
        name for name in latent if _RESERVED.fullmatch(name) or name[0] == "_" or not re.fullmatch(_NAME, name)
    ]:
        raise InputError(f"the format lavaan cannot hold the name {wrong[0]!r}, which is no name in R; rename it")
    for u, mark, v, number in diagram.edges():
        paths[(u, "~~", v) if mark == "<->" else (u, "=~", v) if latent[u] > latent[v] else (v, "~", u)] = number
    measured = {u for u, operator, _ in paths if operator == "=~"}
    joined = {name for u, _, v in paths for name in (u, v)}
    paths |= {(name, "=~", name): None for name, is_latent, _ in diagram.names() if is_latent and name not in measured}
    lone, has_numbers = _lone_indicators(paths), diagram.has_numbers
    paths |= {(u, "~~", v): "0" for _, (u, v) in _covarying(paths)}
    for name, _, variance in diagram.names():
        if has_numbers or name in lone or name not in joined:
            paths[name, "~~", name] = (variance or "1") if has_numbers else None
    terms = defaultdict(list)
    for (u, operator, v), number in paths.items():
        terms[u, operator].append("0" if (operator, v) == ("=~", u) else _term(number, v))
    formulas = sorted(terms.items(), key=lambda formula: formula[0][1])
    return "".join(f"{owner} {operator} {' + '.join(summands)}\n" for (owner, operator), summands in formulas)
