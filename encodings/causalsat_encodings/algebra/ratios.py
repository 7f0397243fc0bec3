"""Ratios of polynomials, and literals that say what their signs are."""

from collections import Counter
from collections.abc import Hashable
from math import prod
from typing import NamedTuple

from causalsat_encodings.algebra.polynomials import Polynomial
from causalsat_encodings.boolean.circuit import Circuit, constant


class Ratio(NamedTuple):
    """A number that depends on unknowns. It is undefined where one of the divisors is zero."""

    numerator: Polynomial
    divisors: tuple[Polynomial, ...] = ()

    def plus(self, other: Ratio) -> Ratio:
        own, others = Counter(self.divisors), Counter(other.divisors)
        left, right = (
            prod((others - own).elements(), start=self.numerator),
            prod((own - others).elements(), start=other.numerator),
        )
        return Ratio(left + right, tuple((own | others).elements()))

    def times(self, other: Ratio) -> Ratio:
        return Ratio(self.numerator * other.numerator, self.divisors + other.divisors)


class Signs:
    """Inputs of a circuit that each compare a polynomial with 0, by "=" or ">". An undefined ratio has no sign."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.meanings: dict[int, tuple[Polynomial, str]] = {}
        self._inputs: dict[Hashable, int] = {}

    def is_zero(self, ratio: Ratio) -> int:
        defined = (-self._comparison(divisor, "=") for divisor in ratio.divisors)
        return self.circuit.all([self._comparison(ratio.numerator, "="), *defined])

    def is_positive(self, ratio: Ratio) -> int:
        return self._comparison(prod(ratio.divisors, start=ratio.numerator), ">")

    def _comparison(self, polynomial: Polynomial, relation: str) -> int:
        if not polynomial.unknowns:
            return constant(polynomial.constant > 0 if relation == ">" else not polynomial)
        key = frozenset(polynomial.terms.items()), relation
        if key not in self._inputs:
            literal = self._inputs[key] = self.circuit.input()
            self.meanings[literal] = polynomial, relation
        return self._inputs[key]
