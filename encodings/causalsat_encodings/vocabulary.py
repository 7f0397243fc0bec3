"""The words of the language, their sorts, and what follows from how a formula is built."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from causalsat_encodings.formula import CONSTANTS, DEFINITIONS, ClaimError, Tree, expand, subformulas, variables_in


class Word(NamedTuple):
    """The sorts of its terms; the sort of its members, if it is a domain; and whether it can tell twins apart."""

    terms: str
    members: str | None = None
    sees_twins: bool = False


WORDS = {
    "nodes": Word("graph", "node"),
    "targets": Word("dag", "world"),
    "parents": Word("edges node", "node"),
    "ancestors": Word("dag world node", "node"),
    "connections": Word("dag world node", "node"),
    "node_sets": Word("graph", "node_set"),
    "nodes_in": Word("graph node_set", "node"),
    "separated": Word("dag world node node node_set"),
    "rewirings": Word("graph", "graph"),
    "spouses": Word("mixed node", "node"),
    "path": Word("mixed node node node_set"),
    "separated_under": Word("mixed node node node_set node_set"),
    "coefficient": Word("linear node node", "number"),
    "error_covariance": Word("linear node node", "number"),
    "determinant": Word("linear node_set", "number"),
    "effect": Word("linear node node node_set", "number"),
    "covariance": Word("linear node node node_set", "number"),
    "observed": Word("model", "observed"),
    "children": Word("model node", "observed"),
    "causes": Word("model observed", "node"),
    "dependent": Word("model world observed observed"),
    "independent_given": Word("model world observed observed set", sees_twins=True),
    "subsets": Word("model", "set", sees_twins=True),
    "blocks": Word("model", "set"),
    "members": Word("set", "observed"),
    "collections": Word("model", "collection"),
    "member": Word("collection node", "observed"),
    "renamings": Word("model model", "graph"),
    "bounded_rivals": Word("model", "model", sees_twins=True),
    "small_rivals": Word("model", "model"),
    "large_rivals": Word("model", "model"),
}
# Anything with nodes serves as a "graph". Only some have "edges" of their own, and fewer are a "dag".
_ALSO_SERVES_AS = {
    "graph": ("edges", "dag"),
    "model": ("graph", "edges", "dag"),
    "mixed": ("graph", "edges"),
    "linear": ("graph",),
    "node": ("world",),
}
_OWNED = ("node", "world", "node_set")


class Sort(NamedTuple):
    """`owner` says whose nodes are meant: a measurement model's variable, or "" for the nodes that DAGs share."""

    name: str
    owner: str = ""


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ClaimError(problem)


def _sort_of(term: Any, sorts: Mapping[str, Sort]) -> Sort:
    if isinstance(term, str):
        _require(term in sorts, "a variable is used outside the quantifier or claim that introduced it")
        return sorts[term]
    _require(type(term) in (int, type(None)) and term in CONSTANTS, f"{term!r} is not a term")
    return Sort("world", "*") if term is None else Sort("observed")


def _apply(name: Any, terms: list[Any], sorts: Mapping[str, Sort]) -> tuple[str | None, str]:
    """The sort of a word's members, and their owner."""
    _require(
        isinstance(name, str) and name in WORDS and len(terms) == len(WORDS[name].terms.split()), f"bad use of {name!r}"
    )
    found = [_sort_of(term, sorts) for term in terms]
    for wanted, sort in zip(WORDS[name].terms.split(), found):
        _require(wanted in (sort.name, *_ALSO_SERVES_AS.get(sort.name, ())), f"{name} cannot take a {sort.name}")
        _require(
            wanted not in _OWNED or sort.owner in (found[0].owner, "*"), f"{name} is given a {wanted} of another model"
        )
    return WORDS[name].members, found[0].owner


def member_sort(variable: str, domain: Tree, sorts: Mapping[str, Sort]) -> Sort:
    name, owner = _apply(domain[0], list(domain[1:]), sorts)
    _require(name not in (None, "number"), f"{domain[0]} is not a set")
    return Sort(str(name), variable if name == "model" else "" if name in ("observed", "set") else owner)


def _require_quantity(tree: Any, sorts: Mapping[str, Sort]) -> None:
    match tree:
        case ("number", str(text)) if re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text):
            pass
        case ("value", name, *terms):
            _require(_apply(name, terms, sorts)[0] == "number", f"{name} is not a number")
        case ("+" | "*", left, right):
            _require_quantity(left, sorts)
            _require_quantity(right, sorts)
        case ("sum", ((str(variable), ("nodes" | "nodes_in", *_) as domain),), body):
            _require_quantity(body, {**sorts, variable: member_sort(variable, domain, sorts)})
        case _:
            raise ClaimError("this is not a quantity")


def require_well_sorted(tree: Any, sorts: Mapping[str, Sort]) -> None:
    """Raise ClaimError unless this is a formula whose free variables have these sorts."""

    def comparable(a: Sort, b: Sort) -> bool:
        kinds = {"world" if sort.name == "node" else sort.name for sort in (a, b)}
        return kinds in ({"world"}, {"observed"}, {"node_set"}) and (a.owner == b.owner or "*" in (a.owner, b.owner))

    match tree:
        case ("and", *parts) | ("not", *parts) if tree[0] == "and" or len(parts) == 1:
            for part in parts:
                require_well_sorted(part, sorts)
        case ("atom", name, *terms):
            _require(_apply(name, terms, sorts)[0] is None, f"{name} is a set")
        case ("in", term, (_, *_) as domain):
            _require(comparable(_sort_of(term, sorts), member_sort("", domain, sorts)), f"bad use of {domain[0]!r}")
        case ("same", left, right):
            _require(comparable(_sort_of(left, sorts), _sort_of(right, sorts)), "these cannot be compared with ==")
        case ("some", int(k), (_, *_) as binders, body) if k >= 1:
            inner = dict(sorts)
            for variable, domain in binders:
                _require(
                    list(variables_in(variable)) == [variable] and variable not in inner, "a variable is bound twice"
                )
                inner[variable] = member_sort(variable, domain, inner)
            require_well_sorted(body, inner)
        case ("zero" | "positive", quantity):
            _require_quantity(quantity, sorts)
        case ("property", str(name), *terms) if name in DEFINITIONS and all(term in sorts for term in terms):
            require_well_sorted(expand(tree), sorts)
        case _:
            raise ClaimError(
                "a variable is used outside its claim" if tree[0] == "property" else "this is not a formula"
            )


def words_in(tree: Tree) -> Iterator[str]:
    for part in subformulas(tree):
        if part[0] in ("atom", "value", "in"):
            yield part[2][0] if part[0] == "in" else part[1]
        elif part[0] == "some":
            yield from (domain[0] for _, domain in part[2])


def numbered_variables(tree: Tree) -> set[int]:
    """The observed variables that the formula calls by number."""

    def terms(part: Tree) -> Tree:
        match part:
            case ("in", term, domain):
                return term, *domain
            case ("some", _, binders, _):
                return tuple(term for _, domain in binders for term in domain)
        return part

    return {term for part in subformulas(tree) for term in terms(part) if isinstance(term, int)}


def why_it_sees_twins(tree: Tree) -> str | None:
    """None if adding a twin of an observed variable cannot change the formula's truth.

    Twins have the same parents. Every other word gives twins the same answer, so by induction only equality, counting
    and the words marked `sees_twins` can tell a model from the one with its twins merged.
    """
    observed: set[str] = set()
    for part in subformulas(tree):
        if part[0] == "some":
            own = {variable for variable, domain in part[2] if WORDS[domain[0]].members == "observed"}
            observed |= own
            if own and part[1] > 1:
                return "it counts observed variables"
        elif part[0] == "same" and observed & set(part[1:]):
            return "it compares observed variables for equality, as `sparse` does"
    if numbered_variables(tree):
        return "it calls observed variables by number"
    seeing = {word for word in words_in(tree) if WORDS[word].sees_twins}
    if "bounded_rivals" in seeing:
        return "its rivals need not be maximal, and may give different parents to variables that share theirs"
    return "it uses arbitrary sets of observed variables" if seeing else None
