"""Exact consequences of polynomial equations, by solving those that are linear and substituting, again and again.

Each equation carries its `causes`, a bitset that the caller gives a meaning. What follows from some equations carries
the union of theirs.
"""

from collections.abc import Iterable

from sympy import QQ

from causalsat.core.intervals import least_size
from causalsat_encodings.algebra.polynomials import Monomial, Polynomial
from causalsat_encodings.boolean.bitsets import union
from causalsat_encodings.boolean.circuit import Tick

Equation = tuple[Polynomial, int]  # it equals zero, for these causes


class ContradictionError(Exception):
    def __init__(self, causes: int) -> None:
        self.causes = causes


class System:
    """Polynomial equations, partly solved.

    `solved` gives some unknowns as linear forms in the others. The `remaining` equations hold only the others.
    """

    def __init__(self, tick: Tick) -> None:
        self._tick = tick
        self.solved: dict[int, Polynomial] = {}
        self._causes: dict[int, int] = {}
        self.remaining: list[Equation] = []

    def reduced(self, polynomial: Polynomial, causes: int = 0) -> Equation:
        known = [x for x in polynomial.unknowns if x in self.solved]
        if not known:
            return polynomial, causes
        # Zeros go first, because the terms that they remove then bring no causes.
        zeros = [x for x in known if not self.solved[x]]
        if 0 < len(zeros) < len(known):
            shorter = polynomial.substituted({x: self.solved[x] for x in zeros})
            return self.reduced(shorter, causes | union(self._causes[x] for x in zeros))
        return polynomial.substituted(self.solved), causes | union(self._causes[x] for x in known)

    def adding(self, equations: Iterable[Equation]) -> System:
        """The system with these equations too. Raises ContradictionError if it finds that there is no solution."""
        system = type(self)(self._tick)
        system.solved, system._causes = dict(self.solved), dict(self._causes)
        system.remaining = [*equations, *self.remaining]
        solved = -1
        while solved < len(system.solved):
            solved, pending, system.remaining = len(system.solved), system.remaining, []
            for equation in pending:
                system._absorb(*system.reduced(*equation))
        return system

    def _absorb(self, polynomial: Polynomial, causes: int) -> None:
        if not polynomial.unknowns:
            if least_size(polynomial.constant):
                raise ContradictionError(causes)
        elif polynomial.degree > 1 or (x := self._pivot(polynomial)) is None:
            self.remaining.append((polynomial, causes))
        else:
            self._tick()
            rest = Polynomial({monomial: c for monomial, c in polynomial.terms.items() if monomial != (x,)})
            value = {x: rest.times(QQ(-1) / polynomial.terms[x,])}
            for y, form in self.solved.items():
                if x in form.unknowns:
                    self.solved[y] = form.substituted(value)
                    self._causes[y] |= causes
            self.solved[x], self._causes[x] = value[x], causes

    def _pivot(self, linear: Polynomial) -> int | None:
        """The unknown to solve for."""
        return max(linear.unknowns)

    def linear_combinations(self) -> list[Equation]:
        """The linear equations that follow when each product is taken as one more unknown."""
        pivots: dict[Monomial, Equation] = {}
        found = []
        for polynomial, causes in sorted(self.remaining, key=lambda equation: len(equation[0].terms)):
            self._tick()
            while (leading := max(polynomial.terms, key=lambda m: (len(m), m), default=())) in pivots:
                polynomial -= pivots[leading][0].times(polynomial.terms[leading])
                causes |= pivots[leading][1]
            if len(leading) > 1:
                pivots[leading] = polynomial.times(QQ(1) / polynomial.terms[leading]), causes
            elif polynomial:
                found.append((polynomial, causes))
        return found

    def quotients(self, nonzero: Iterable[Equation]) -> list[Equation]:
        """The linear equations that follow on dividing by a linear form that is not zero."""
        found = []
        for divisor, why in (self.reduced(*equation) for equation in nonzero):
            if divisor.degree != 1:
                continue
            x = max(divisor.unknowns)
            lead = QQ(1) / divisor.terms[x,]
            for polynomial, causes in self.remaining:
                if (
                    polynomial.degree == 2
                    and divisor.unknowns <= polynomial.unknowns
                    and (x, x) not in polynomial.terms
                ):
                    cofactors = {tuple(y for y in m if y != x): c for m, c in polynomial.terms.items() if x in m}
                    quotient = Polynomial(cofactors).times(lead)
                    if not polynomial - quotient * divisor:
                        found.append((quotient, causes | why))
        return found


class IntervalSystem(System):
    """A system whose coefficients may be intervals. What it concludes holds for any numbers within them."""

    def _pivot(self, linear: Polynomial) -> int | None:
        size, x = max((float(least_size(linear.terms[x,])), x) for x in linear.unknowns)
        return x if size else None
