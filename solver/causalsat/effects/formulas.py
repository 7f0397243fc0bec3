"""Estimands: sums, products and ratios of probabilities. A set of variables is a bitset.

A formula is a product of powers of factors, and a factor is a probability or a sum. An inner sum hides an outer
variable.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import members, union


class Probability(NamedTuple):
    """P(on | do(do), given), for three disjoint sets. The effect that `identify` is asked about is one too."""

    on: int
    given: int = 0
    do: int = 0

    @property
    def free(self) -> int:
        return self.on | self.given | self.do


class Sum(NamedTuple):
    """The sum of a formula over all values of some variables. Make one with `sum_over`."""

    over: int
    of: Formula
    free: int
    terms: int


Factor = Probability | Sum
Formula = frozenset[tuple[Factor, int]]
ONE: Formula = frozenset()


def alone(factor: Factor) -> Formula:
    return frozenset([(factor, 1)])


def product(*formulas: Formula) -> Formula:
    powers: dict[Factor, int] = {}
    for formula in formulas:
        for factor, power in formula:
            powers[factor] = powers.get(factor, 0) + power
    return frozenset((factor, power) for factor, power in powers.items() if power)


def ratio(numerator: Formula, denominator: Formula) -> Formula:
    return product(numerator, frozenset((factor, -power) for factor, power in denominator))


def raised(formula: Formula, exponent: int) -> Formula:
    return frozenset((factor, power * exponent) for factor, power in formula)


def probability(on: int, given: int = 0, do: int = 0) -> Formula:
    return alone(Probability(on, given, do)) if on else ONE


def sum_over(over: int, of: Formula) -> Formula:
    return alone(Sum(over, of, free_in(of) & ~over, terms_in(of))) if over else of


def free_in(formula: Formula) -> int:
    return union(factor.free for factor, _ in formula)


def terms_in(formula: Formula) -> int:
    """The number of probabilities that it takes to write it out."""
    return sum(abs(power) * (factor.terms if isinstance(factor, Sum) else 1) for factor, power in formula)


def probabilities_in(formula: Formula) -> Iterator[Probability]:
    for factor, _ in formula:
        yield from probabilities_in(factor.of) if isinstance(factor, Sum) else [factor]


def mentioning(formula: Formula, variables: int) -> Formula:
    """The product of the factors in which one of these variables is free."""
    return frozenset(power for power in formula if power[0].free & variables)


class Factors:
    """A product that is changed a few factors at a time. They are filed under their free variables."""

    def __init__(self, formula: Formula) -> None:
        self._powers: Counter[Factor] = Counter()
        self._with: dict[int, list[Factor]] = defaultdict(list)
        self.multiply(formula)

    def multiply(self, formula: Formula) -> None:
        for factor, power in formula:
            for v in () if factor in self._powers else members(factor.free):
                self._with[v].append(factor)
            self._powers[factor] += power

    def _product(self, factors: Iterable[Factor]) -> Formula:
        return frozenset((factor, power) for factor in factors if (power := self._powers[factor]))

    def mentioning(self, variables: int) -> Formula:
        return self._product(factor for v in members(variables) for factor in self._with[v])

    @property
    def formula(self) -> Formula:
        return self._product(self._powers)


def factored(over: int, formula: Formula) -> Formula:
    """A sum, as the factors that can stand outside it, times sums over variables that share no factor."""
    parts = [formula - mentioning(formula, over)]
    while over:
        part = over & -over
        while (linked := part | over & free_in(inside := mentioning(formula, part))) != part:
            part = linked
        parts.append(sum_over(part, inside))
        over &= ~part
    return product(*parts)


def flattened(over: int, formula: Formula) -> tuple[int, Formula]:
    """The variables and the body of a sum, with those of each inner sum that depends on it and hides nothing."""
    inner_sums = (factor for factor, power in mentioning(formula, over) if isinstance(factor, Sum) and power == 1)
    for inner in sorted(inner_sums, key=lambda inner: (inner.free, inner.over)):
        if not inner.over & (over | free_in(formula)):
            over, formula = over | inner.over, product(ratio(formula, alone(inner)), inner.of)
    return over, formula


def variables_in(formula: Formula) -> int:
    """The variables that it names, free or not."""
    return union(factor.free for factor in probabilities_in(formula))
