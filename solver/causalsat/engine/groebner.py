"""Polynomial equations modulo a prime that have finitely many solutions: how many values does a polynomial take there?

Solutions lie in the algebraic closure of the field. python-flint has the arithmetic, but its own Gröbner bases are over
the integers and cannot be interrupted, so Buchberger's algorithm is here, with the criteria of Gebauer and Möller.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import nmod_mpoly

from causalsat.engine.budget import Budget
from causalsat_encodings.boolean.bitsets import bitset_of, is_subset, union
from causalsat_encodings.boolean.circuit import TooLargeError

Monomial = int  # the bitset of the powers of single unknowns that divide it, so a divisor is a subset
OVERHEAD = 20  # the steps that a call costs, beside those for the terms that it handles
UNKNOWNS_PER_STEP = 40
MAX_TERMS, MAX_MINOR_TERMS = 50_000, 500  # they keep each call of python-flint short


class Pair(NamedTuple):
    """Two polynomials, by position, with the least common multiple of their leading monomials and its degree."""

    degree: int
    multiple: Monomial
    i: int
    j: int


def _leading(polynomial: nmod_mpoly) -> Monomial:
    exponents = polynomial.monomial(0)
    return bitset_of(k * len(exponents) + i for i, exponent in enumerate(exponents) for k in range(exponent))


def _s_polynomial(f: nmod_mpoly, g: nmod_mpoly) -> nmod_mpoly:
    """The least combination of two monic polynomials in which their leading terms cancel."""
    a, b = (h.context().term(exp_vec=h.monomial(0)) for h in (f, g))
    common = a.gcd(b)
    return b / common * f - a / common * g


def _unknowns(polynomial: nmod_mpoly) -> int:
    return bitset_of(i for i, degree in enumerate(polynomial.degrees()) if degree > 0)


def _spend(terms: int, polynomial: nmod_mpoly, budget: Budget) -> None:
    """Count a call that handles so many terms like those of a polynomial. They grow with the unknowns of its ring."""
    budget.check()
    budget.spend(terms * (1 + polynomial.context().nvars() // UNKNOWNS_PER_STEP) + OVERHEAD)


def _require_small(polynomial: nmod_mpoly, most: int) -> None:
    if len(polynomial) > most:
        raise TooLargeError(f"a polynomial has more than {most:,} terms")


def determinant(rows: Sequence[Sequence[nmod_mpoly]], budget: Budget) -> nmod_mpoly:
    """The determinant of a matrix none of whose leading principal minors is zero, by Bareiss's elimination."""

    def minor(entry: nmod_mpoly, left: nmod_mpoly, above: nmod_mpoly) -> nmod_mpoly:
        _spend(len(pivot) * len(entry) + len(left) * len(above), entry, budget)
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
            _spend(len(polynomial) + len(quotient) * len(divisor), divisor, budget)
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
        budget.spend(OVERHEAD * len(pairs) + len(basis) ** 2)
        pairs[:] = [pair for pair in pairs if not _is_chained(pair, lead, leads)] + _new_pairs(new, basis, leads)
        for i, old in list(basis.items()):
            if is_subset(lead, leads[i]):
                del basis[i]
            else:
                _spend(len(old) + len(polynomial), old, budget)
                found[i] = basis[i] = old % polynomial
        basis[new] = polynomial

    for equation in sorted(equations, key=lambda equation: (equation.total_degree(), len(equation))):
        add(equation)
    while pairs:
        pairs.remove(pair := min(pairs))
        add(_s_polynomial(found[pair.i], found[pair.j]))
    return list(basis.values())


def _is_chained(pair: Pair, lead: Monomial, leads: Sequence[Monomial]) -> bool:
    """Whether a new polynomial with this leading monomial makes the pair needless, by its own pairs with the two."""
    return is_subset(lead, pair.multiple) and all(lead | leads[k] != pair.multiple for k in (pair.i, pair.j))


def _new_pairs(new: int, others: Iterable[int], leads: Sequence[Monomial]) -> list[Pair]:
    """The pairs that a new polynomial needs: one for each minimal multiple, unless that is one of coprime monomials."""
    pairs = [Pair((multiple := leads[i] | leads[new]).bit_count(), multiple, i, new) for i in others]
    coprime = {pair.multiple for pair in pairs if not leads[pair.i] & leads[new]}
    minimal: list[Pair] = []
    for pair in sorted(pairs):
        if not any(is_subset(other.multiple, pair.multiple) for other in minimal):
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
