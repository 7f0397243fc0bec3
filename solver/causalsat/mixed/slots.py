"""The plans that the options allow, as a search space: so many slots, each an experiment or empty."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.engine.budget import Budget
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat.mixed.options import Design, Options
from causalsat_encodings.boolean.circuit import FALSE, Assignment
from causalsat_encodings.boolean.relations import ascending, at_most

EFFORT_PER_TICK = 30_000  # building 1,024 gates takes about as long as so many steps of the solver


def count_gates(space: Space[None]) -> None:
    """Make the growth of a space's circuit count as effort."""

    def tick() -> None:
        space.budget.check()
        space.budget.spend(EFFORT_PER_TICK)

    space.circuit.tick = tick


class Slot(NamedTuple):
    """An experiment, as two literals for each variable."""

    intervened: tuple[int, ...]
    observed: tuple[int, ...]


class Slots(Space[None]):
    """The allowed plans that intervene and observe only `within` two sets. To break symmetry the slots are sorted."""

    def __init__(self, options: Options, size: int, slots: int, budget: Budget, within: Design = (-1, -1)) -> None:
        super().__init__(budget)
        circuit, nodes, self.options = self.circuit, range(size), options
        self.slots = [
            Slot(*(tuple(circuit.input() if used >> v & 1 else FALSE for v in nodes) for used in within))
            for _ in range(slots)
        ]

        def allowed(chosen: tuple[int, ...], groups: tuple[int, ...] | None, most: int | None) -> int:
            inside = (circuit.all(-chosen[v] for v in nodes if not group >> v & 1) for group in groups or [-1])
            return circuit.both(circuit.any(inside), at_most(circuit, most or size, chosen))

        for number, (intervened, observed) in enumerate(self.slots):
            self.constraints["allowed", number] = circuit.all(
                [
                    allowed(intervened, options.intervene, options.max_intervened),
                    allowed(observed, options.observe, options.max_observed),
                    *(circuit.implies(x, -y) for x, y in zip(intervened, observed)),
                ]
            )
        rows = [[literal for v in reversed(nodes) for literal in (slot[1][v], slot[0][v])] for slot in self.slots]
        self.constraints["slots"] = ascending(circuit, rows[::-1])
        self._used = [circuit.any(row) for row in rows]
        self.constraints["prefix"] = circuit.all(
            circuit.implies(later, earlier) for earlier, later in pairwise(self._used)
        )

    def _costs(self) -> Iterator[tuple[int, Fraction]]:
        for used, slot in zip(self._used, self.slots):
            yield used, self.options.experiment
            for chosen, prices in zip(slot, (self.options.intervening, self.options.observing)):
                yield from ((chosen[v], price) for v, price in prices)

    def designs(self, assignment: Assignment) -> list[Design]:
        """The experiments in the slots that are not empty."""
        designs = ((assignment.bitset(intervened), assignment.bitset(observed)) for intervened, observed in self.slots)
        return list(filter(any, designs))

    def cheapest(self, search: Search[None]) -> list[Design] | None:
        """A cheapest plan that a search of this space admits, or None if it admits none."""
        costs = list(self._costs())
        unit = lcm(*(price.denominator for _, price in costs))
        if (least := minimise(search, ((literal, int(price * unit)) for literal, price in costs))) is None:
            return None
        assignment = search.find(least.attained)
        confirm(assignment, "a plan that was found is lost")
        return self.designs(assignment) if assignment else None
