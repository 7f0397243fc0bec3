"""What one more intervention would show of a measurement model, in a size that is linear in the possible edges."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from causalsat_encodings.boolean.bitsets import bitset_of, members, reachable, transpose
from causalsat_encodings.boolean.circuit import FALSE, memoized
from causalsat_encodings.measurement.circuit import ModelCircuit

Latents = tuple[tuple[int, int], ...]  # nodes, each with the literal that it is one of them


class Forecasts:
    """The model, of which only these `nodes` can exist, under further interventions.

    What lies below or above what is defined by equations, which are handed to `require`. They have exactly one
    solution in a model without cycles, so they rule out no model.
    """

    def __init__(self, model: ModelCircuit, nodes: int, require: Callable[[int], None]) -> None:
        self._model, self._nodes, self._require = model, nodes, require
        self._children = [0] * len(model.rows)
        for (u, v), edge in model.graph.edges.items():
            if edge != FALSE and nodes >> u & nodes >> v & 1:
                self._children[u] |= 1 << v
        self._parents = transpose(self._children, len(model.rows))

    def _reached(
        self, start: Latents, region: int, steps_to: Callable[[int], Iterable[tuple[int, int]]]
    ) -> dict[int, int]:
        """What is reached within a region. A step is the node that it comes from, and the literal that it is open."""
        circuit, first = self._model.circuit, dict(start)
        reached = {h: circuit.input() for h in members(region)}
        for v, is_reached in reached.items():
            ways = (circuit.both(reached[u], step) for u, step in steps_to(v))
            self._require(circuit.iff(is_reached, circuit.any([first.get(v, FALSE), *ways])))
        return reached

    @memoized
    def _region(self, start: Latents, upward: bool) -> int:
        """The nodes that may lie at or above the start, or else at or below it."""
        return reachable(self._parents if upward else self._children, bitset_of(dict(start)) & self._nodes)

    @memoized
    def _below(self, start: Latents) -> dict[int, int]:
        region, edge = self._region(start, False), self._model.edge
        return self._reached(start, region, lambda v: ((u, edge(u, v)) for u in members(self._parents[v] & region)))

    @memoized
    def _above(self, start: Latents, cut: Latents) -> dict[int, int]:
        model, region, is_cut = self._model, self._region(start, True), dict(cut)

        def steps_to(u: int) -> Iterable[tuple[int, int]]:
            for v in members(self._children[u] & region):
                yield v, model.circuit.both(model.edge(u, v), -is_cut.get(v, FALSE))

        return self._reached(start, region, steps_to)

    @memoized
    def _causes(self, x: int) -> Latents:
        return tuple((h, there) for h, there in self._model.causes(x).items() if self._nodes >> h & 1)

    @memoized
    def _cutting(self, x: int, targets: Latents) -> Latents:
        """The targets that matter to the ancestors of x: those that may be one, and may have parents."""
        region = self._region(self._causes(x), True)
        return tuple((h, is_hit) for h, is_hit in targets if region >> h & 1 and self._parents[h])

    def _meet(self, some: Mapping[int, int], others: Mapping[int, int]) -> int:
        circuit = self._model.circuit
        return circuit.any(circuit.both(there, others[h]) for h, there in some.items() if h in others)

    @memoized
    def _depend(self, x: int, y: int, cut_x: Latents, cut_y: Latents) -> int:
        return self._meet(self._above(self._causes(x), cut_x), self._above(self._causes(y), cut_y))

    def shows(self, targets: Latents, hard: bool, variables: Sequence[int]) -> int:
        """Under this intervention one variable shifts, or two depend on each other."""
        if len(variables) == 1:
            return self._meet(self._below(targets), dict(self._causes(*variables)))
        (x, y), cut = variables, targets if hard else ()
        return self._depend(x, y, self._cutting(x, cut), self._cutting(y, cut))
