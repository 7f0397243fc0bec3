"""MiniSat, for many easy queries under assumptions. CaDiCaL takes several times as long on those."""

from collections.abc import Iterable, Sequence

import pysolvers
from pysat.solvers import MinisatGH

from causalsat.engine.budget import Budget
from causalsat.engine.sat import Sat
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat_encodings.boolean.circuit import TRUE, Circuit, Clause, Clauses

PROPAGATIONS_PER_SLICE = 1_000_000


class Minisat(Sat):
    """It keeps no proof."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._solver, self._propagations = budget, MinisatGH(), 0

    def add(self, clauses: Iterable[Clause]) -> None:
        handle, add_clause = self._solver.minisat, pysolvers.minisatgh_add_cl
        for clause in clauses:
            add_clause(handle, clause)

    def prefer(self, literals: list[int]) -> None:
        self._solver.set_phases(literals)

    def attempt(self, assumed: Sequence[int], conflicts: int = -1) -> bool | None:
        """Whether there is a model, or None if one slice or so many conflicts do not tell."""
        self._budget.check()
        self._solver.conf_budget(conflicts)
        self._solver.prop_budget(PROPAGATIONS_PER_SLICE)
        outcome: bool | None = pysolvers.minisatgh_solve_lim(self._solver.minisat, assumed, 0, 0)
        before, self._propagations = self._propagations, self._solver.accum_stats()["propagations"]
        self._budget.spend(self._propagations - before + len(assumed))
        return outcome

    def solve(self, assumed: Sequence[int] = ()) -> list[int] | None:
        while (outcome := self.attempt(assumed)) is None:
            pass
        return (pysolvers.minisatgh_model(self._solver.minisat) or []) if outcome else None

    def core(self, assumed: Sequence[int]) -> set[int]:
        return set(pysolvers.minisatgh_core(self._solver.minisat) or ())


class QuickRefuter:
    """One solver for a run of easy refutations on one circuit. It gives up for good at the first that it misses."""

    def __init__(self, circuit: Circuit, budget: Budget) -> None:
        self._clauses, self._minisat, self._is_in_use = Clauses(circuit), Minisat(budget), True
        self._minisat.add([(TRUE,)])

    def refutes(self, literals: Sequence[int]) -> bool:
        """Whether one slice shows that the literals cannot all be true."""
        if self._is_in_use:
            self._minisat.add(self._clauses.defining(literals))
            self._is_in_use = self._minisat.attempt(literals) is False
        return self._is_in_use


class MinisatSearch[ModelType](Search[ModelType]):
    """A search of a space's models that also meet some `clauses` over its inputs."""

    def __init__(self, space: Space[ModelType], clauses: Iterable[Clause]) -> None:
        super().__init__(space, optional=space.constraints)
        self._sat = self._minisat = Minisat(space.budget)
        for literal in space.constraints.values():
            self.require(literal)
        self._sat.add(clauses)
        self.prefer(literal for literal in space.preferred if literal < 0)

    def core_by_lemmas(self, assumed: Sequence[int]) -> set[int] | None:
        """It gives up early, since only a large core is worth a hard proof to shrink it."""
        return self._sat.core(assumed) if self._minisat.attempt(assumed, len(assumed) ** 2) is False else None
