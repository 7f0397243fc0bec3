"""Polynomial equations modulo a prime that have finitely many solutions: how many values does a polynomial take there?

Solutions lie in the algebraic closure of the field. python-flint has the arithmetic, but its own Gröbner bases are over
the integers and cannot be interrupted, so Buchberger's algorithm is here, with the criteria of Gebauer and Möller.
"""

from collections.abc import Iterable, Sequence
from operator import le, sub
from typing import NamedTuple

from flint import nmod_mpoly

from causalsat.engine.budget import Budget
from causalsat_encodings.boolean.bitsets import bitset_of, union
from causalsat_encodings.boolean.circuit import TooLargeError

Monomial = tuple[int, ...]  # an exponent for each unknown
OVERHEAD = 20  # the steps that a call costs, beside one for each term that it handles
MAX_TERMS, MAX_MINOR_TERMS = 50_000, 500  # they keep each call of python-flint short


class Pair(NamedTuple):
    """Two polynomials, by position, with the least common multiple of their leading monomials and its degree."""

    degree: int
    multiple: Monomial
    i: int
    j: int


def _divides(a: Monomial, b: Monomial) -> bool:
    return all(map(le, a, b))


def _multiple(a: Monomial, b: Monomial) -> Monomial:
    return tuple(map(max, a, b))


def _leading(polynomial: nmod_mpoly) -> Monomial:
    return tuple(map(int, polynomial.monomial(0)))


def _unknowns(polynomial: nmod_mpoly) -> int:
    return bitset_of(i for i, degree in enumerate(polynomial.degrees()) if degree > 0)


def _spend(steps: int, budget: Budget) -> None:
    budget.check()
    budget.spend(steps + OVERHEAD)


def _require_small(polynomial: nmod_mpoly, most: int) -> None:
    if len(polynomial) > most:
        raise TooLargeError(f"a polynomial has more than {most:,} terms")


def determinant(rows: Sequence[Sequence[nmod_mpoly]], budget: Budget) -> nmod_mpoly:
    """The determinant of a matrix none of whose leading principal minors is zero, by Bareiss's elimination."""

    def minor(entry: nmod_mpoly, left: nmod_mpoly, above: nmod_mpoly) -> nmod_mpoly:
        _spend(len(pivot) * len(entry) + len(left) * len(above), budget)
        _require_small(result := (pivot * entry - left * above) / previous, MAX_MINOR_TERMS)
        return result

    previous = rows[0][0].context().constant(1)
    while len(rows) > 1:
        (pivot, *top), *others = rows
        rows = [[minor(entry, left, above) for entry, above in zip(row, top)] for left, *row in others]
        previous = pivot
    return rows[0][0]


def remainder(polynomial: nmod_mpoly, divisors: Sequence[nmod_mpoly], budget: Budget) -> nmod_mpoly:
    """What is left of a polynomial when none of its terms can be divided by the leading term of a divisor."""
    before = None
    while polynomial and polynomial != before:
        before = polynomial
        for divisor in divisors:
            _require_small(polynomial, MAX_TERMS)
            quotient, polynomial = divmod(polynomial, divisor)
            _spend(len(polynomial) + len(quotient) * len(divisor), budget)
    return polynomial


def groebner_basis(
    equations: Iterable[nmod_mpoly], budget: Budget, start: Sequence[nmod_mpoly] = ()
) -> list[nmod_mpoly]:
    """A Gröbner basis of the equations together with `start`, which is one already."""
    found, leads = list(start), list(map(_leading, start))
    basis = dict(enumerate(found))
    pairs: list[Pair] = []

    def add(polynomial: nmod_mpoly) -> None:
        if not (polynomial := remainder(polynomial, list(basis.values()), budget)):
            return
        new, lead = len(found), _leading(polynomial)
        found.append(polynomial := polynomial / polynomial.leading_coefficient())
        leads.append(lead)
        _spend(OVERHEAD * (len(pairs) + len(basis) ** 2), budget)
        pairs[:] = [pair for pair in pairs if not _is_chained(pair, lead, leads)] + _new_pairs(new, basis, leads)
        for i, old in list(basis.items()):
            if _divides(lead, leads[i]):
                del basis[i]
            else:
                _spend(len(old) + len(polynomial), budget)
                found[i] = basis[i] = old % polynomial
        basis[new] = polynomial

    for equation in sorted(equations, key=lambda equation: (equation.total_degree(), len(equation))):
        add(equation)
    while pairs:
        pairs.remove(pair := min(pairs))
        f, g = (
            found[k] * found[k].context().term(exp_vec=tuple(map(sub, pair.multiple, leads[k])))
            for k in (pair.i, pair.j)
        )
        add(f - g)
    return list(basis.values())


def _is_chained(pair: Pair, lead: Monomial, leads: Sequence[Monomial]) -> bool:
    """Whether a new polynomial with this leading monomial makes the pair needless, by its own pairs with the two."""
    return _divides(lead, pair.multiple) and all(_multiple(lead, leads[k]) != pair.multiple for k in (pair.i, pair.j))


def _new_pairs(new: int, others: Iterable[int], leads: Sequence[Monomial]) -> list[Pair]:
    """The pairs that a new polynomial needs: one for each minimal multiple, unless that is one of coprime monomials."""
    pairs = [Pair(sum(multiple := _multiple(leads[i], leads[new])), multiple, i, new) for i in others]
    coprime = {pair.multiple for pair in pairs if pair.degree == sum(leads[pair.i]) + sum(leads[new])}
    minimal: list[Pair] = []
    for pair in sorted(pairs):
        if not any(_divides(other.multiple, pair.multiple) for other in minimal):
            minimal.append(pair)
    return [pair for pair in minimal if pair.multiple not in coprime]


class Solutions:
    """The solutions of some equations. They must be finitely many, each of multiplicity one, and at least one.

    Equations that are not linked by shared unknowns are solved apart, and only when they are needed.
    """

    def __init__(self, equations: Iterable[nmod_mpoly], budget: Budget) -> None:
        self._budget = budget
        self._groups: dict[int, list[nmod_mpoly]] = {}  # by the bitset of their unknowns
        self._bases: dict[int, list[nmod_mpoly]] = {}
        for equation in equations:
            budget.check()
            linked = self._linked(unknowns := _unknowns(equation))
            group = [other for key in linked for other in self._groups.pop(key)]
            self._groups[unknowns | union(linked)] = [*group, equation]

    def _linked(self, unknowns: int) -> list[int]:
        return [key for key in self._groups if key & unknowns]

    def size(self, polynomials: Iterable[nmod_mpoly]) -> int:
        """The number of unknowns that must be solved for to evaluate these."""
        return union(self._linked(union(map(_unknowns, polynomials)))).bit_count()

    def number_of_values(self, polynomial: nmod_mpoly, definitions: Sequence[nmod_mpoly] = ()) -> int:
        """How many values a polynomial takes, which is the number of its powers that are linearly independent.

        `definitions` are further equations, which give further unknowns one value at each solution.
        """
        basis = []
        for key in self._linked(union(map(_unknowns, (polynomial, *definitions)))):
            if key not in self._bases:
                self._bases[key] = groebner_basis(self._groups[key], self._budget)
            basis += self._bases[key]
        basis = groebner_basis(definitions, self._budget, basis)
        independent: dict[Monomial, nmod_mpoly] = {}
        rest = power = polynomial.context().constant(1)
        while rest:
            independent[_leading(rest)] = rest / rest.leading_coefficient()
            rest = power = remainder(power * polynomial, basis, self._budget)
            while rest and (lead := _leading(rest)) in independent:
                rest = rest - independent[lead] * rest.leading_coefficient()
        return len(independent)
