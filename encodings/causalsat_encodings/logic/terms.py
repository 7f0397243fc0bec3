"""What an author writes: Python values whose operators and methods build expressions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from inspect import signature
from typing import NoReturn, cast

from causalsat_encodings.logic import relations, sets
from causalsat_encodings.logic.binders import Binder, Filtered, RelationOf, SetOf
from causalsat_encodings.logic.connectives import And, Iff, Implies, Not, Or
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.fixed_points import LeastRelation, LeastSet
from causalsat_encodings.logic.quantifiers import Exists, ForAll, Quantifier
from causalsat_encodings.logic.sorts import (
    FORMULA,
    NODE,
    NODES,
    OBSERVED,
    PAIR,
    RELATION,
    ClaimError,
    Sort,
)

Body = Callable[..., "Formula"]
_CLASSES: dict[Sort, type[Symbolic]] = {}


class Symbolic:
    """An expression as a Python value. A subclass names the `sorts` that it is the class of."""

    def __init_subclass__(cls, sorts: Iterable[Sort] = ()) -> None:
        super().__init_subclass__()
        _CLASSES.update(dict.fromkeys(sorts, cls))

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    @property
    def is_value(self) -> bool:
        return self.expression.sort.is_value

    def __repr__(self) -> str:
        return str(self.expression.text({}))

    def __bool__(self) -> NoReturn:
        raise ClaimError(
            "a symbolic value has no truth value in Python, so it cannot stand in `if`, `and`, `or`, `not` or a "
            "chained comparison; write `a & b`, `a | b`, `~a` or `a.implies(b)`, with brackets round comparisons"
        )

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        raise ClaimError("compare sets and graphs with `a.equals(b)`, and formulas with `a.iff(b)`, not with `==`")

    def __ne__(self, other: object) -> Formula:  # type: ignore[override]
        return ~(self == other)


def symbolic(expression: Expression) -> Symbolic:
    """The expression, in the class of its sort."""
    return _CLASSES.get(expression.sort.owned_by(None), Domain)(expression)


def expression_of(value: object, wanted: str = "a node, a set or a graph") -> Expression:
    if not isinstance(value, Symbolic):
        raise ClaimError(f"expected {wanted}, got {type(value).__name__}; is a pair of brackets or a call missing?")
    return value.expression


def set_in(value: object) -> Expression:
    """A node stands for its singleton, and None for no nodes."""
    if value is None:
        return sets.NoNodes()
    expression = expression_of(value, "a set")
    return sets.Singleton(expression) if isinstance(value, Term) else expression


def formula_in(value: object) -> Expression:
    if (expression := expression_of(value, "a formula")).sort != FORMULA:
        raise ClaimError(f"expected a formula, got {expression.sort}")
    return expression


class Formula(Symbolic, sorts=[FORMULA]):
    """A statement. Combine with `&`, `|`, `~`, `implies` and `iff`."""

    def __and__(self, other: Formula) -> Formula:
        return all_of([self, other])

    def __or__(self, other: Formula) -> Formula:
        return any_of([self, other])

    def __invert__(self) -> Formula:
        return Formula(Not.of(self.expression))

    def implies(self, other: Formula) -> Formula:
        return Formula(Implies(self.expression, formula_in(other)))

    def iff(self, other: Formula) -> Formula:
        return Formula(Iff(self.expression, formula_in(other)))


def _formulas_in(arguments: Sequence[Formula | Iterable[Formula]]) -> Iterator[Expression]:
    for argument in arguments:
        yield from map(formula_in, argument if isinstance(argument, Iterable) else [argument])


def all_of(*formulas: Formula | Iterable[Formula]) -> Formula:
    return Formula(And.of(_formulas_in(formulas)))


def any_of(*formulas: Formula | Iterable[Formula]) -> Formula:
    return Formula(Or.of(_formulas_in(formulas)))


ALWAYS, NEVER = all_of([]), any_of([])


class SetLike(Symbolic):
    """A set, or a member that stands for its singleton."""

    def _combined(self, operator: type[sets.SetOperator], other: SetLike) -> NodeSet:
        if isinstance(other, Formula):
            raise ClaimError("`&` and `|` bind tighter than `==` and `!=`: write `(a == b) | ...`")
        return cast(NodeSet, symbolic(operator(set_in(self), set_in(other))))

    def __or__(self, other: SetLike) -> NodeSet:
        return self._combined(sets.Union, other)

    def __and__(self, other: SetLike) -> NodeSet:
        return self._combined(sets.Intersection, other)

    def __sub__(self, other: SetLike) -> NodeSet:
        return self._combined(sets.Difference, other)

    def has(self, member: Symbolic) -> Formula:
        return Formula(sets.Has(set_in(self), expression_of(member)))

    def within(self, other: SetLike) -> Formula:
        """Every member is a member of the other set."""
        return Formula(sets.Within(set_in(self), set_in(other)))

    def equals(self, other: SetLike) -> Formula:
        return Formula(sets.Equals(set_in(self), set_in(other)))

    def meets(self, other: SetLike) -> Formula:
        """They have a member in common."""
        return Formula(sets.Meets(set_in(self), set_in(other)))

    def is_empty(self) -> Formula:
        return Formula(sets.IsEmpty(set_in(self)))


class Term(SetLike, sorts=[OBSERVED, PAIR]):
    """A member of a set, such as an observed variable."""

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        return Formula(sets.Same(self.expression, expression_of(other)))

    def __hash__(self) -> NoReturn:
        raise ClaimError("a symbolic node cannot be in a Python set or dict; for a set of nodes, write only(x, y)")


class Node(Term, sorts=[NODE]):
    """A node of the claim's graphs, or a latent."""


class Domain[T: Symbolic](SetLike):
    """A set to quantify over."""

    @property
    def indices(self) -> Expression:
        """What a variable ranges over."""
        return self.expression

    def member(self, variable: Expression) -> Symbolic:
        """The member that such a variable stands for."""
        return symbolic(variable)

    def where(self, condition: Body) -> Domain[T]:
        """The members that meet the condition."""
        binder = SetOf if self.indices.sort.is_value else Filtered
        return cast(Domain[T], symbolic(binding(binder, self, condition, labels_of(condition))))

    @property
    def _is_plain(self) -> bool:
        """Its members are nodes, variables or pairs. Of any other, the words of sets are said by quantifiers."""
        return self.is_value and self.expression.sort.name == "set"

    def has(self, member: Symbolic) -> Formula:
        if self._is_plain:
            return super().has(member)
        return exists(self, lambda _: _ == member if _.expression.sort.name == "world" else _.equals(member))

    def within(self, other: SetLike) -> Formula:
        return super().within(other) if self._is_plain else for_all(self, lambda _: other.has(_))

    def equals(self, other: SetLike) -> Formula:
        return super().equals(other) if self._is_plain else self.within(other) & other.within(self)

    def meets(self, other: SetLike) -> Formula:
        return super().meets(other) if self._is_plain else exists(self, lambda _: other.has(_))

    def is_empty(self) -> Formula:
        return super().is_empty() if self._is_plain else ~exists(self)

    def __iter__(self) -> NoReturn:
        raise ClaimError("a symbolic set cannot be looped over; use for_all or exists")

    def __contains__(self, member: object) -> NoReturn:
        raise ClaimError("a symbolic set cannot be used with `in`; write `s.has(x)`")


class NodeSet(Domain[Node], sorts=[NODES]):
    """A set of nodes."""

    def where(self, condition: Body) -> NodeSet:
        return cast(NodeSet, super().where(condition))


NO_NODES = NodeSet(sets.NoNodes())
ALL_NODES = NodeSet(sets.AllNodes())


def only(*members: Term) -> NodeSet:
    """The set of these nodes."""
    return cast(NodeSet, symbolic(reduce(sets.Union, map(set_in, members or [None]))))


def subsets(whole: SetLike) -> Domain[NodeSet]:
    """Every subset of a set, or of a relation."""
    return Domain(sets.Subsets(set_in(whole)))


class Relation(Domain[Term], sorts=[RELATION]):
    """A set of ordered pairs of nodes."""

    def __call__(self, u: Term, v: Term) -> Formula:
        return Formula(relations.Relates(self.expression, expression_of(u), expression_of(v)))

    def __or__(self, other: SetLike) -> Relation:  # type: ignore[override]
        return cast(Relation, super().__or__(other))

    def __and__(self, other: SetLike) -> Relation:  # type: ignore[override]
        return cast(Relation, super().__and__(other))

    def __sub__(self, other: SetLike) -> Relation:  # type: ignore[override]
        return cast(Relation, super().__sub__(other))

    @property
    def ends(self) -> NodeSet:
        """The nodes that are in some pair."""
        return NodeSet(relations.Ends(self.expression))

    def where(self, condition: Body) -> Relation:
        """The pairs u, v that meet the condition."""
        return self & relation(self.ends, condition)

    def closure(self) -> Relation:
        """One step or more."""
        return Relation(relations.Closure(self.expression))

    def transpose(self) -> Relation:
        return Relation(relations.Transpose(self.expression))

    def join(self, other: Relation) -> Relation:
        """A step of this relation, and then a step of the other."""
        return Relation(relations.Join(self.expression, expression_of(other, "a relation")))

    def image(self, nodes: SetLike) -> NodeSet:
        """The nodes to which one of these is related."""
        return NodeSet(relations.Image(self.expression, set_in(nodes)))

    def between(self, starts: SetLike, ends: SetLike) -> Relation:
        """The pairs that start in one set and end in the other."""
        return Relation(relations.Between(self.expression, set_in(starts), set_in(ends)))

    def loops(self) -> NodeSet:
        """The nodes that are related to themselves."""
        return NodeSet(relations.Loops(self.expression))


def labels_of(body: object) -> list[str]:
    """The names of a function's parameters that have no default."""
    if not callable(body):
        raise ClaimError("a quantifier takes a symbolic set and a function, as in for_all(g.nodes, lambda v: ...)")
    parameters = signature(body).parameters.values()
    if not (labels := [parameter.name for parameter in parameters if parameter.default is parameter.empty]):
        raise ClaimError("the function of a quantifier needs a parameter, as in lambda v: ...")
    return labels


def _as_domain(among: object) -> Domain[Symbolic]:
    return among if isinstance(among, Domain) else Domain(set_in(among))


def binding(binder: type[Binder], among: object, body: Callable[..., Symbolic], labels: Sequence[str]) -> Expression:
    """The binder over a set, with the body applied to new variables at once."""
    domain = _as_domain(among)
    binder.require_arity(len(labels))
    variables = binder.variables(labels, domain.indices)
    return binder(variables, domain.indices, expression_of(body(*map(domain.member, variables)), str(binder.body_sort)))


def quantified(quantifier: type[Quantifier], among: SetLike, body: Body, labels: Sequence[str]) -> Formula:
    """Over a relation, two variables are the ends of a pair."""
    if isinstance(among, Relation) and len(labels) == 2:
        connective = Formula.implies if quantifier is ForAll else Formula.__and__
        return quantified(quantifier, among.ends, lambda u, v: connective(among(u, v), body(u, v)), labels)
    domain = _as_domain(among)
    variables = quantifier.variables(labels, domain.indices)
    formula = formula_in(body(*map(domain.member, variables)))
    return Formula(
        reduce(lambda inner, variable: quantifier([variable], domain.indices, inner), variables[::-1], formula)
    )


def exists(among: SetLike, body: Body = lambda _: ALWAYS) -> Formula:
    """Some members, one for each parameter of the body and not necessarily distinct, satisfy it."""
    return quantified(Exists, among, body, labels_of(body))


def for_all(among: SetLike, body: Body) -> Formula:
    """All members, one for each parameter of the body and not necessarily distinct, satisfy it."""
    return quantified(ForAll, among, body, labels_of(body))


def relation(nodes: SetLike, body: Body) -> Relation:
    """The pairs u, v of these nodes that satisfy the body."""
    return Relation(binding(RelationOf, nodes, body, labels_of(body)))


def least_set(nodes: SetLike, body: Body) -> NodeSet:
    """The least set s of these nodes that holds each v with `body(s, v)`. A larger s must never make that false."""
    return cast(NodeSet, symbolic(binding(LeastSet, nodes, body, labels_of(body))))


def least_relation(nodes: SetLike, body: Body) -> Relation:
    """The least relation r on these nodes that holds each u, v with `body(r, u, v)`, which must be monotone in r."""
    return Relation(binding(LeastRelation, nodes, body, labels_of(body)))
