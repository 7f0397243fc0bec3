"""Counts and real quantities, as an author writes them."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import cast

from causalsat_encodings.logic import counts, quantities
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.quantifiers import Exists
from causalsat_encodings.logic.sorts import COUNT, QUANTITY, ClaimError
from causalsat_encodings.logic.terms import (
    ALWAYS,
    Body,
    Formula,
    Node,
    Relation,
    SetLike,
    Symbolic,
    binding,
    labels_of,
)


class Count(Symbolic, sorts=[COUNT]):
    """A whole number. Combine with `+`, `-` and `*`, and compare with another or with an int.

    If it counts members, `some` says that there is one. That is all that a comparison with 0 needs to know.
    """

    some: Formula | None = None

    def _with(self, operator: type[counts.Arithmetic], other: object) -> Expression:
        return operator(self.expression, other.expression if isinstance(other, Count) else counts.WholeNumber.of(other))

    def __add__(self, other: Count | int) -> Count:
        return Count(self._with(counts.Plus, other))

    __radd__ = __add__

    def __mul__(self, other: Count | int) -> Count:
        return Count(self._with(counts.Times, other))

    __rmul__ = __mul__

    def __sub__(self, other: Count | int) -> Count:
        return Count(self._with(counts.Minus, other))

    def __rsub__(self, other: int) -> Count:
        return Count(counts.WholeNumber.of(other)) - self

    def __ge__(self, other: Count | int) -> Formula:
        if self.some is not None and type(other) is int and other <= 1:
            return self.some if other == 1 else ALWAYS
        return Formula(self._with(counts.AtLeast, other))

    def __le__(self, other: Count | int) -> Formula:
        return ~(self >= other + 1) if type(other) is int and other <= 0 else Formula(self._with(counts.AtMost, other))

    def __lt__(self, other: Count | int) -> Formula:
        return ~(self >= other)

    def __gt__(self, other: Count | int) -> Formula:
        return ~(self <= other)

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        if self.some is not None and type(other) is int and other == 0:
            return ~self.some
        return Formula(self._with(counts.AsMany, other))


def count(among: SetLike, body: Body = lambda _: ALWAYS) -> Count:
    """How many members satisfy the body; how many ordered pairs, if it has two parameters."""
    if isinstance(among, Relation) and len(labels_of(body)) == 2:
        return count(among.where(body))
    counted = cast(counts.Cardinality, binding(counts.Cardinality, among, body, labels_of(body)))
    number = Count(counted)
    number.some = Formula(
        reduce(lambda inner, v: Exists([v], counted.domain, inner), counted.bound[::-1], counted.body)
    )
    return number


def _quantity_in(value: object) -> Expression:
    if isinstance(value, Quantity):
        return value.expression
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        raise ClaimError(f"expected a quantity, a whole number or a Fraction, got {type(value).__name__}")
    return quantities.Rational.of(str(value))


class Quantity(Symbolic, sorts=[QUANTITY]):
    """A real number. Combine with `+`, `-` and `*`, and compare with `==`, `!=`, `<`, `<=`, `>` and `>=`."""

    def __add__(self, other: Quantity | Fraction | int) -> Quantity:
        return Quantity(quantities.Add(self.expression, _quantity_in(other)))

    def __mul__(self, other: Quantity | Fraction | int) -> Quantity:
        return Quantity(quantities.Multiply(self.expression, _quantity_in(other)))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Quantity:
        return Quantity(_quantity_in(-1)) * self

    def __sub__(self, other: Quantity | Fraction | int) -> Quantity:
        return Quantity(quantities.Subtract(self.expression, _quantity_in(other)))

    def __rsub__(self, other: Fraction | int) -> Quantity:
        return Quantity(_quantity_in(other)) - self

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        return Formula(quantities.Equal(self.expression, _quantity_in(other)))

    def __gt__(self, other: Quantity | Fraction | int) -> Formula:
        return Formula(quantities.Greater(self.expression, _quantity_in(other)))

    def __lt__(self, other: Quantity | Fraction | int) -> Formula:
        return Quantity(_quantity_in(other)) > self

    def __ge__(self, other: Quantity | Fraction | int) -> Formula:
        return (self > other) | (self == other)

    def __le__(self, other: Quantity | Fraction | int) -> Formula:
        return (self < other) | (self == other)


def sum_over(among: SetLike, body: Callable[[Node], Quantity | Fraction | int]) -> Quantity:
    """Over a set of nodes that is not computed from edges."""
    return Quantity(binding(quantities.Sum, among, lambda v: Quantity(_quantity_in(body(v))), labels_of(body)))
