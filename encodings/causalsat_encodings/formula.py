"""The symbolic language in which definitions and claims are written.

A formula says nothing of size: `for_all(model.latents, lambda h: ...)` is one formula for every scope. It is plain
data, a tree of tuples, so it can be inspected, saved, turned into a circuit or evaluated on a concrete graph:

    ("and", formula, ...)       ("not", formula)
    ("atom", name, term, ...)   a built-in fact about its terms; the first term is the structure that answers
    ("in", term, domain)        ("same", term, term)
    ("some", k, ((variable, domain), ...), formula)     at least k choices of the variables satisfy the formula
    ("property", name, term, ...)                       a named definition
    ("zero", quantity)          ("positive", quantity)  see `quantities`

A domain is (name, term, ...). A term is a variable such as "?3:h", where h is the name its author gave it, or one of
the `CONSTANTS`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import signature
from itertools import count as numbers
from typing import Any, Generic, NoReturn, TypeVar, cast

Tree = tuple[Any, ...]
T = TypeVar("T", bound="Term")
Definition = TypeVar("Definition", bound=Callable[..., "Formula"])

_numbers = numbers()
CONSTANTS: dict[Any, Any] = {constant: constant for constant in (None, *range(16))}


class ClaimError(TypeError):
    """A formula is put together wrongly."""


class Symbolic:
    def __bool__(self) -> NoReturn:
        raise ClaimError(
            "a symbolic value has no truth value in Python, so it cannot stand in `if`, `and`, `or`, `not` or a "
            "chained comparison; write `a & b`, `a | b`, `~a` or `a.implies(b)`, with brackets round comparisons"
        )


class Formula(Symbolic):
    """A statement about symbolic models. Combine with `&`, `|`, `~`, `implies` and `iff`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def __and__(self, other: Formula) -> Formula:
        return all_of([self, other])

    def __or__(self, other: Formula) -> Formula:
        return any_of([self, other])

    def __invert__(self) -> Formula:
        return Formula(self.tree[1] if self.tree[0] == "not" else ("not", self.tree))

    def implies(self, other: Formula) -> Formula:
        return Implication(self, other)

    def iff(self, other: Formula) -> Formula:
        return self.implies(other) & checked(other).implies(self)

    def __eq__(self, other: object) -> NoReturn:
        raise ClaimError("compare formulas with `a.iff(b)`, not with `==` or `!=`")


class Implication(Formula):
    """It remembers its two sides, so that a claim can tell its assumptions from its conclusion."""

    def __init__(self, premise: Formula, conclusion: Formula) -> None:
        super().__init__((~premise | conclusion).tree)
        self.premise = premise
        self.conclusion = conclusion


def checked(value: object) -> Formula:
    if not isinstance(value, Formula):
        raise ClaimError(f"expected a formula, got {type(value).__name__}; is a pair of brackets or a call missing?")
    return value


def conjuncts(tree: Tree) -> Tree:
    return tree[1:] if tree[0] == "and" else (tree,)


def all_of(formulas: Iterable[Formula]) -> Formula:
    parts = [part for formula in formulas for part in conjuncts(checked(formula).tree)]
    return Formula(parts[0] if len(parts) == 1 else ("and", *parts))


def any_of(formulas: Iterable[Formula]) -> Formula:
    return ~all_of(~checked(formula) for formula in formulas)


ALWAYS = all_of([])
NEVER = ~ALWAYS


def new_variable(label: str = "x") -> str:
    return f"?{next(_numbers)}:{label}"


def label_of(variable: str) -> str:
    return variable.partition(":")[2]


class Term(Symbolic):
    """A variable of some sort, such as a node or an observed variable."""

    def __init__(self, sort: str, variable: str | int | None) -> None:
        self.sort = sort
        self.variable = variable

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        return Formula(("same", self.variable, of_sort(self.sort, other).variable))

    def __ne__(self, other: object) -> Formula:  # type: ignore[override]
        return ~(self == other)

    def __or__(self, other: object) -> NoReturn:
        raise ClaimError("`&` and `|` bind tighter than `==` and `!=`: write `(a == b) | ...`")

    __and__ = __or__


def of_sort(sort: str, value: object) -> Term:
    if not isinstance(value, Term) or value.sort != sort:
        wanted, found = sort.partition("?")[0], getattr(value, "sort", type(value).__name__).partition("?")[0]
        raise ClaimError(f"expected {wanted}, got {found}" + (" of another model" if wanted == found else ""))
    return value


def atom(name: str, *terms: Term) -> Formula:
    return Formula(("atom", name, *(term.variable for term in terms)))


class Domain(Symbolic, Generic[T]):
    """A set to quantify over, such as a model's latents or a node's parents."""

    def __init__(
        self, tree: Tree, element: Callable[[str], T], condition: Callable[[T], Formula] = lambda _: ALWAYS
    ) -> None:
        self.tree = tree
        self.element = element
        self.condition = condition

    def has(self, term: T) -> Formula:
        of_sort(self.element(new_variable()).sort, term)
        return Formula(("in", term.variable, self.tree)) & self.condition(term)

    def where(self, condition: Callable[[T], Formula]) -> Domain[T]:
        return Domain(self.tree, self.element, lambda term: self.condition(term) & condition(term))

    def within(self, other: Domain[T]) -> Formula:
        """Every member is a member of the other set."""
        return for_all(self, other.has)

    def equals(self, other: Domain[T]) -> Formula:
        return self.within(other) & other.within(self)

    def is_empty(self) -> Formula:
        return ~exists(self)

    def __iter__(self) -> NoReturn:
        raise ClaimError("a symbolic set cannot be looped over or used with `in`; use for_all, exists or `.has`")

    def __eq__(self, other: object) -> NoReturn:
        raise ClaimError("compare sets with `a.equals(b)`, not with `==` or `!=`")


def domain(name: str, element: Callable[[str], T], *terms: Term) -> Domain[T]:
    return Domain((name, *(term.variable for term in terms)), element)


def _bind(among: Domain[T], body: Callable[..., Formula]) -> tuple[list[T], Formula]:
    """One new variable for each parameter of the body that has no default, and the body applied to them."""
    if not isinstance(among, Domain) or not callable(body):
        raise ClaimError("a quantifier takes a symbolic set and a function, as in for_all(m.latents, lambda h: ...)")
    needed = [parameter for parameter in signature(body).parameters.values() if parameter.default is parameter.empty]
    terms = [among.element(new_variable(parameter.name)) for parameter in needed]
    if not terms:
        raise ClaimError("the function of a quantifier needs a parameter, as in lambda h: ...")
    return terms, checked(body(*terms))


def _some(among: Domain[T], terms: list[T], formula: Formula) -> Formula:
    for term in reversed(terms):
        formula = Formula(("some", 1, ((term.variable, among.tree),), (among.condition(term) & formula).tree))
    return formula


def exists(among: Domain[T], body: Callable[..., Formula] = lambda _: ALWAYS) -> Formula:
    """Some members, one for each parameter of the body and not necessarily distinct, satisfy it."""
    return _some(among, *_bind(among, body))


def for_all(among: Domain[T], body: Callable[..., Formula]) -> Formula:
    """All members, one for each parameter of the body and not necessarily distinct, satisfy it."""
    terms, formula = _bind(among, body)
    return ~_some(among, terms, ~formula)


class Count(Symbolic):
    """A symbolic number, to be compared with an int."""

    def __init__(self, binders: Tree, body: Formula) -> None:
        self._binders = binders
        self._body = body

    def __ge__(self, k: int) -> Formula:
        if not isinstance(k, int):
            raise ClaimError("a count can be compared only with a whole number")
        return Formula(("some", k, self._binders, self._body.tree)) if k > 0 else ALWAYS

    def __lt__(self, k: int) -> Formula:
        return ~(self >= k)

    def __gt__(self, k: int) -> Formula:
        return self >= (k + 1 if isinstance(k, int) else k)

    def __le__(self, k: int) -> Formula:
        return ~(self > k)

    def __eq__(self, k: int) -> Formula:  # type: ignore[override]
        return (self >= k) & (self <= k)

    def __ne__(self, k: int) -> Formula:  # type: ignore[override]
        return ~(self == k)


def count(among: Domain[T], body: Callable[..., Formula] = lambda _: ALWAYS) -> Count:
    """How many members satisfy the body; how many ordered pairs, if it has two parameters."""
    terms, formula = _bind(among, body)
    binders = tuple((term.variable, among.tree) for term in terms)
    return Count(binders, all_of([*map(among.condition, terms), formula]))


DEFINITIONS: dict[str, Callable[..., Tree]] = {}


def named(kind: Callable[[str], Term]) -> Callable[[Definition], Definition]:
    """Make a definition a named property of structures of this kind. Formulas then hold its name, not its text."""

    def register(definition: Definition) -> Definition:
        name = definition.__name__
        DEFINITIONS[name] = lambda *variables: definition(*map(kind, variables)).tree

        @wraps(definition)
        def mention(*terms: Term) -> Formula:
            signature(definition).bind(*terms)
            sort = kind(new_variable()).sort
            return Formula(("property", name, *(of_sort(sort, term).variable for term in terms)))

        return cast(Definition, mention)

    return register


def expand(tree: Tree) -> Tree:
    """The text of a named property."""
    _, name, *variables = tree
    return DEFINITIONS[name](*variables)


def variables_in(tree: object) -> Iterator[str]:
    if isinstance(tree, tuple):
        for part in tree:
            yield from variables_in(part)
    elif isinstance(tree, str) and tree.startswith("?"):
        yield tree


def subformulas(tree: Tree) -> Iterator[Tree]:
    """The formula and all inside it, the texts of named properties included."""
    yield tree
    match tree:
        case ("and" | "not" | "zero" | "positive" | "+" | "*", *parts):
            for part in parts:
                yield from subformulas(part)
        case ("some" | "sum", *_, body):
            yield from subformulas(body)
        case ("property", *_):
            yield from subformulas(expand(tree))


def free_variables(tree: Tree) -> list[str]:
    """In order of first appearance."""
    bound = {variable for part in subformulas(tree) if part[0] in ("some", "sum") for variable, _ in part[-2]}
    return [variable for variable in dict.fromkeys(variables_in(tree)) if variable not in bound]


def renamed(tree: Any, names: Mapping[str, str]) -> Any:
    """The tree with these variables replaced."""
    return tuple(renamed(part, names) for part in tree) if isinstance(tree, tuple) else names.get(tree, tree)


def renumbered(tree: Tree, *, labels: bool = False) -> Tree:
    """The tree with its variables numbered by first appearance, so that equal texts give equal trees."""
    variables = dict.fromkeys(variables_in(tree))
    names = {variable: f"?v{i}:{label_of(variable) if labels else ''}" for i, variable in enumerate(variables)}
    return cast(Tree, renamed(tree, names))
