"""What depends on what in a measurement model under an intervention, and what shifts, computed directly.

Two nodes are d-connected given nothing exactly when they lie below a common source.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from causalsat.measurement.model import MeasurementModel
from causalsat_encodings.boolean.bitsets import bitset_of, image
from causalsat_encodings.boolean.circuit import Tick, memoized
from causalsat_encodings.graphs.interventions import SINGLE_HARD, Intervention, Screen
from causalsat_encodings.measurement.graphs import DependencyGraph


@dataclass(frozen=True)
class ConcreteWorld:
    """A model under an intervention. If its shifts are not seen, no latent counts as `moved`, and `shifted` is None."""

    intervention: Intervention
    connected: Sequence[int]  # for each latent, the latents connected to it
    informed: Sequence[int]  # for each latent, the observed variables connected to it
    graph: DependencyGraph
    moved: int = 0  # the latents at or below a target
    shifted: int | None = None  # their children

    @property
    def target(self) -> int | None:
        """The latent that is intervened on, if there is just one."""
        targets = self.intervention.targets
        return targets.bit_length() - 1 if targets.bit_count() == 1 else None


class Worlds:
    """Those of one model. Interventions that cut the same edges share their graph."""

    def __init__(self, model: MeasurementModel, tick: Tick = lambda: None) -> None:
        self.model, self._tick, index = model, tick, model.graph.index
        self._order = [index[h] for h in model.graph.order]
        self._parents = [[index[u] for u in names] for names in model.graph.parents.values()]
        self._caused = bitset_of(h for h, parents in enumerate(self._parents) if parents)

    def _upward(self, sets: Sequence[int], cut: int) -> list[int]:
        """For each latent, the union of the sets of those at or below it."""
        sets = list(sets)
        for h in reversed(self._order):
            for parent in () if cut >> h & 1 else self._parents[h]:
                sets[parent] |= sets[h]
        return sets

    def _spread(self, sets: Sequence[int], cut: int) -> list[int]:
        """For each latent, the union of the sets of those connected to it."""
        sets = self._upward(sets, cut)
        for h in self._order:
            for parent in () if cut >> h & 1 else self._parents[h]:
                sets[h] |= sets[parent]
        return sets

    @cached_property
    def _themselves(self) -> list[int]:
        return [1 << h for h in range(len(self._order))]

    @cached_property
    def below(self) -> list[int]:
        """For each latent, its descendants, itself included."""
        return self._upward(self._themselves, 0)

    @memoized
    def _dependences(self, cut: int) -> tuple[list[int], list[int], DependencyGraph]:
        self._tick()
        informed, columns = self._spread(self.model.rows, cut), self.model.columns
        rows = {column: image(informed, column) for column in set(columns)}
        return self._spread(self._themselves, cut), informed, tuple(map(rows.__getitem__, columns))

    def under(self, intervention: Intervention, *, shifts: bool = False) -> ConcreteWorld:
        moved = image(self.below, intervention.targets) if shifts else 0
        shifted = image(self.model.rows, moved) if shifts else None
        return ConcreteWorld(intervention, *self._dependences(intervention.cut & self._caused), moved, shifted)


def worlds_of(model: MeasurementModel, tick: Tick = lambda: None, screen: Screen = SINGLE_HARD) -> list[ConcreteWorld]:
    """The observational world, and then the others of a screen: by default, that of each latent."""
    worlds = Worlds(model, tick)
    return [worlds.under(made, shifts=screen.shifts) for made in screen.interventions(len(model.latents))]
