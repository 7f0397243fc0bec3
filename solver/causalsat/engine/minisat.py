"""A search on MiniSat, for thousands of easy queries with many assumptions. CaDiCaL takes several times as long."""

from collections.abc import Iterable, Sequence

import pysolvers
from pysat.solvers import MinisatGH

from causalsat.engine.budget import Budget
from causalsat.engine.sat import Sat
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat_encodings.boolean.circuit import Clause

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
