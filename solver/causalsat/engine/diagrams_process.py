"""Counting and sampling on binary decision diagrams, for a child process: one operation on them cannot be interrupted.

A diagram has a path for each assignment that meets its conditions, and paths share their ends. So it may be small
where the assignments are many. The diagrams are OxiDD's, and all numbers are exact.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, reduce
from operator import and_
from random import Random
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as Diagram

# A part of a formula: its gates with their operands, in order; its decisions; its other inputs; its conditions, each
# with those other inputs that it mentions; and its facts.
Part = tuple[Mapping[int, Sequence[int]], Sequence[int], Sequence[int], Sequence[tuple[int, set[int]]], Sequence[int]]
# Its numbers of models and of classes, how many models have each fact, and samples as bitsets over its decisions.
Counted = tuple[int, int, list[int], list[int]]


class _Diagrams:
    """Diagrams over so many variables. Making more than `most_nodes` raises MemoryError."""

    def __init__(self, variables: int, most_nodes: int) -> None:
        from oxidd.bcdd import BCDDManager

        # With twice the room, no garbage is collected in the background, so the limit is the same on every run.
        self._manager = BCDDManager(2 * most_nodes, most_nodes // 8, 1)
        self._manager.add_vars(variables)
        self._variables, self._most_nodes = variables, most_nodes
        self._size = cache(lambda diagram: diagram.sat_count(variables))

    def _all(self, diagrams: Iterable[Diagram]) -> Diagram:
        conjunction = reduce(and_, diagrams, self._manager.true())
        if self._manager.approx_num_inner_nodes() > self._most_nodes:
            raise MemoryError
        return conjunction

    def _count(self, diagram: Diagram, variables: int) -> int:
        """Its assignments to so many variables, among which are all that it depends on."""
        return int(self._size(diagram)) >> self._variables - variables

    def _draw(self, diagram: Diagram, levels: range, rng: Random) -> int:
        """A uniform assignment. Each variable in turn is true as often as in the assignments that are left."""
        drawn = 0
        for place, level in enumerate(levels):
            high, low = (diagram.node_level() == level and diagram.cofactors()) or (diagram, diagram)
            is_true = rng.randrange(2 * self._size(diagram)) < self._size(high)
            diagram, drawn = high if is_true else low, drawn | is_true << place
        return drawn

    def counted(self, part: Part, within_classes: Collection[int], samples: int, rng: Random) -> Counted:
        gates, decisions, others, conditions, facts = part
        values = {variable: self._manager.var(level) for level, variable in enumerate([*others, *decisions])}

        def value(literal: int) -> Diagram:
            return values[literal] if literal > 0 else ~values[-literal]

        for gate, operands in gates.items():
            values[gate] = self._all(map(value, operands))
        pending = [(value(literal), mentioned) for literal, mentioned in conditions]
        for other in others:  # it is no part of a model, so it may have any value
            bucket = [condition for condition in pending if other in condition[1]]
            pending = [condition for condition in pending if other not in condition[1]]
            joined = self._all(diagram for diagram, _ in bucket).exists(values[other])
            pending.append((joined, set().union(*(mentioned for _, mentioned in bucket))))
        models = self._all(diagram for diagram, _ in pending)
        inner = [values[decision] for decision in decisions if decision in within_classes]
        levels = range(len(others), len(others) + len(decisions))
        return (
            self._count(models, len(decisions)),
            self._count(models.exists(self._all(inner)), len(decisions) - len(inner)),
            [self._count(models & value(fact), len(decisions)) for fact in facts],
            [self._draw(models, levels, rng) for _ in range(samples)],
        )


def count_parts(
    parts: Sequence[Part], within_classes: Collection[int], samples: int, seed: int, most_nodes: int
) -> list[Counted] | None:
    """Each part counted, or None if that takes more than so many nodes. Each must have a model."""
    diagrams, rng = _Diagrams(max(len(part[1]) + len(part[2]) for part in parts), most_nodes), Random(seed)
    try:
        return [diagrams.counted(part, within_classes, samples, rng) for part in parts]
    except MemoryError:
        return None
