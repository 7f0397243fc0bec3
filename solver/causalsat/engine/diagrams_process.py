"""Counting and sampling on binary decision diagrams, for a child process: one operation on them cannot be interrupted.

A diagram has a path for each assignment that meets its conditions, and paths share their ends. So it may be small
where the assignments are many. The diagrams are OxiDD's, and all numbers are exact.
"""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.util import find_spec, module_from_spec
from random import Random
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as Diagram

# A part of a formula: its gates with their operands, in order; its decisions; all its inputs, in order; its conditions,
# each with the inputs that it mentions and that are no decisions; and its facts.
Part = tuple[Mapping[int, Sequence[int]], Sequence[int], Sequence[int], Sequence[tuple[int, set[int]]], Sequence[int]]
# Its numbers of models and of classes, how many models have each fact, and samples as bitsets over its decisions.
Counted = tuple[int, int, list[int], list[int]]


class _Paths:
    """The assignments to the variables at these levels that meet a diagram, which depends on no others.

    Of all assignments, `_passing` lead through a node, and `_meeting` would meet the diagram that starts there.
    """

    def __init__(self, root: Diagram, levels: Sequence[int]) -> None:
        self._root, self._levels, every = root, levels, 1 << len(levels)
        self._passing = {root: every}
        self._layers: dict[int | None, dict[Diagram, tuple[Diagram, ...]]] = {level: {} for level in (*levels, None)}
        self._layers[root.node_level()][root] = root.cofactors() or ()
        for level in levels:
            for node, branches in self._layers[level].items():
                for branch in branches:
                    if branch not in self._passing:
                        self._passing[branch] = 0
                        self._layers[branch.node_level()][branch] = branch.cofactors() or ()
                    self._passing[branch] += self._passing[node] // 2
        self._meeting = meeting = {end: every * end.valid() for end in self._layers[None]}
        for level in reversed(levels):
            meeting |= {node: (meeting[high] + meeting[low]) // 2 for node, (high, low) in self._layers[level].items()}
        self.count = meeting[root]

    def having(self, level: int) -> int:
        """How many have this variable true. Where a path skips it, it is true as often as false."""
        meeting, layer = self._meeting, self._layers[level].items()
        excess = sum(self._passing[node] * (meeting[high] - meeting[low]) for node, (high, low) in layer)
        return (self.count + (excess >> len(self._levels) + 1)) // 2

    def draw(self, rng: Random) -> int:
        """A uniform one. Each variable in turn is true as often as in the assignments that are left."""
        node, drawn = self._root, 0
        for place, level in enumerate(self._levels):
            high, low = self._layers[level].get(node, (node, node))
            is_true = rng.randrange(2 * self._meeting[node]) < self._meeting[high]
            node, drawn = high if is_true else low, drawn | is_true << place
        return drawn


class _Diagrams:
    """Diagrams over so many variables. Making more than `most_nodes` raises MemoryError."""

    def __init__(self, variables: int, most_nodes: int) -> None:
        if package := find_spec("oxidd"):  # its own file only looks up its version, which takes longer than most counts
            sys.modules.setdefault("oxidd", module_from_spec(package))
        from oxidd.bcdd import BCDDManager

        # With twice the room, no garbage is collected in the background, so the limit is the same on every run.
        self._manager = BCDDManager(2 * most_nodes, most_nodes // 8, 1)
        self._manager.add_vars(variables)
        self._variables, self._most_nodes = variables, most_nodes

    def _all(self, diagrams: Iterable[Diagram]) -> Diagram:
        conjunction = self._manager.true()
        for diagram in diagrams:
            conjunction &= diagram
            if self._manager.approx_num_inner_nodes() > self._most_nodes:
                raise MemoryError
        return conjunction

    def _count(self, diagram: Diagram, variables: int) -> int:
        """Its assignments to so many variables, among which are all that it depends on."""
        return int(diagram.sat_count(self._variables)) >> self._variables - variables

    def counted(self, part: Part, within_classes: Collection[int], samples: int, rng: Random) -> Counted:
        gates, decisions, inputs, conditions, facts = part
        levels = {variable: level for level, variable in enumerate(inputs)}
        values = {variable: self._manager.var(level) for variable, level in levels.items()}

        def value(literal: int) -> Diagram:
            return values[literal] if literal > 0 else ~values[-literal]

        for gate, operands in gates.items():
            values[gate] = self._all(map(value, operands))
        pending = [(value(literal), mentioned) for literal, mentioned in conditions]
        for other in sorted({*inputs} - {*decisions}):  # it is no part of a model, so it may have any value
            bucket = [condition for condition in pending if other in condition[1]]
            joined = self._all(diagram for diagram, _ in bucket).exists(values[other])
            rest = (condition for condition in pending if other not in condition[1])
            pending = [(joined, set().union(*(mentioned for _, mentioned in bucket))), *rest]
        models, size = self._all(diagram for diagram, _ in pending), len(decisions)
        paths = _Paths(models, [levels[x] for x in decisions])
        inner = [values[decision] for decision in decisions if decision in within_classes]
        return (
            paths.count,
            self._count(models.exists(self._all(inner)), size - len(inner)),
            [
                paths.having(levels[x]) if x in levels else self._count(self._all([models, value(x)]), size)
                for x in facts
            ],
            [paths.draw(rng) for _ in range(samples)],
        )


def count_parts(
    parts: Sequence[Part], within_classes: Collection[int], samples: int, seed: int, most_nodes: int
) -> list[Counted] | None:
    """Each part counted, or None if that takes more than so many nodes. Each must have a model."""
    diagrams, rng = _Diagrams(max(len(part[2]) for part in parts), most_nodes), Random(seed)
    try:
        return [diagrams.counted(part, within_classes, samples, rng) for part in parts]
    except MemoryError:
        return None
