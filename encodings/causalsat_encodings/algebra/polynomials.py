"""Polynomials in numbered unknowns, over any exact numbers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import prod
from typing import Any

from causalsat_encodings.boolean.circuit import TooLargeError

# sympy has no types. A domain is one of its fields, such as QQ. A scalar is an element of one, an int or an interval.
Domain = Any
Scalar = Any
Monomial = tuple[int, ...]  # its unknowns in order, with repeats
MAX_PRODUCTS = 50_000


class Polynomial:
    __slots__ = ("terms", "unknowns")

    def __init__(self, terms: Mapping[Monomial, Scalar]) -> None:
        self.terms = {monomial: factor for monomial, factor in terms.items() if factor}
        self.unknowns = frozenset[int]().union(*self.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def constant(self) -> Scalar:
        return self.terms.get((), 0)

    def __add__(self, other: Polynomial) -> Polynomial:
        return total([self, other])

    def __neg__(self) -> Polynomial:
        return self.times(-1)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        return dot([self], [other])

    def times(self, number: Scalar) -> Polynomial:
        return Polynomial({monomial: factor * number for monomial, factor in self.terms.items()})

    def substituted(self, values: Mapping[int, Polynomial]) -> Polynomial:
        terms: dict[Monomial, Scalar] = {}
        for monomial, factor in self.terms.items():
            expansion: list[tuple[Monomial, Scalar]] = [((), factor)]
            for x in monomial:
                parts = values[x].terms.items() if x in values else [((x,), 1)]
                expansion = [(left + right, a * b) for left, a in expansion for right, b in parts]
            for unknowns, number in expansion:
                key = tuple(sorted(unknowns)) if len(unknowns) > 1 else unknowns
                terms[key] = terms.get(key, 0) + number
        return Polynomial(terms)

    def at(self, point: Mapping[int, Scalar], field: Domain) -> Scalar:
        """Its value in a sympy domain that holds the point."""
        parts = (prod((point[x] for x in monomial), start=field.convert(c)) for monomial, c in self.terms.items())
        return sum(parts, field.zero)


def number(value: Scalar) -> Polynomial:
    return Polynomial({(): value})


def unknown(x: int) -> Polynomial:
    return Polynomial({(x,): 1})


ZERO, ONE = number(0), number(1)


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    terms: dict[Monomial, Scalar] = {}
    for polynomial in polynomials:
        for monomial, factor in polynomial.terms.items():
            terms[monomial] = terms.get(monomial, 0) + factor
    return Polynomial(terms)


def dot(left: Iterable[Polynomial], right: Iterable[Polynomial]) -> Polynomial:
    terms: dict[Monomial, Scalar] = {}
    for p, q in zip(left, right):
        if len(p.terms) * len(q.terms) > MAX_PRODUCTS:
            raise TooLargeError("a polynomial has too many terms")
        for first, a in p.terms.items():
            for second, b in q.terms.items():
                monomial = tuple(sorted(first + second))
                terms[monomial] = terms.get(monomial, 0) + a * b
    return Polynomial(terms)


def determinant(matrix: Sequence[Sequence[Polynomial]]) -> Polynomial:
    """The determinant, by Laplace's expansion with each minor computed once."""
    if len(matrix) > 10:
        raise TooLargeError("a determinant has too many terms")

    @cache
    def minor(columns: tuple[int, ...]) -> Polynomial:
        if not columns:
            return ONE
        row = matrix[-len(columns)]
        places = [i for i, column in enumerate(columns) if row[column]]
        signed = (row[columns[i]].times((-1) ** i) for i in places)
        return dot(signed, (minor(columns[:i] + columns[i + 1 :]) for i in places))

    return minor(tuple(range(len(matrix))))
