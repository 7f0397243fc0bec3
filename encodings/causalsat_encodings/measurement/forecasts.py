"""What one more intervention would show of a measurement model, in a size that is linear in the possible edges."""

from collections.abc import Callable, Mapping, Sequence

from causalsat_encodings.boolean.bitsets import bitset_of, members, reachable, transpose
from causalsat_encodings.boolean.circuit import FALSE, memoized
from causalsat_encodings.boolean.relations import Pair
from causalsat_encodings.measurement.circuit import ModelCircuit


class Forecast:
    """The model, of which only these `nodes` can exist, under an intervention on `targets`.

    What lies below or above what is defined by equations, which are handed to `require`. They have exactly one
    solution in a model without cycles, so they rule out no model.
    """

    def __init__(
        self, model: ModelCircuit, nodes: int, targets: Mapping[int, int], hard: bool, require: Callable[[int], None]
    ) -> None:
        self._model, self._nodes, self._targets, self._require = model, nodes, targets, require
        self._edges = {(u, v): edge for (u, v), edge in model.graph.edges.items() if nodes >> u & nodes >> v & 1}
        both = model.circuit.both
        self._upward = {
            (v, u): both(edge, -targets.get(v, FALSE)) if hard else edge for (u, v), edge in self._edges.items()
        }

    def _reached(self, start: Mapping[int, int], steps: Mapping[Pair, int]) -> dict[int, int]:
        circuit, size = self._model.circuit, len(self._model.rows)
        ahead = [0] * size
        for (u, v), step in steps.items():
            ahead[u] |= (step != FALSE) << v
        region, behind = reachable(ahead, bitset_of(start) & self._nodes), transpose(ahead, size)
        reached = {h: circuit.input() for h in members(region)}
        for v, is_reached in reached.items():
            ways = (circuit.both(reached[u], steps[u, v]) for u in members(behind[v] & region))
            self._require(circuit.iff(is_reached, circuit.any([start.get(v, FALSE), *ways])))
        return reached

    @memoized
    def _moved(self) -> dict[int, int]:
        return self._reached(self._targets, self._edges)

    @memoized
    def _above(self, x: int) -> dict[int, int]:
        return self._reached(self._model.causes(x), self._upward)

    def _meet(self, some: Mapping[int, int], others: Mapping[int, int]) -> int:
        circuit = self._model.circuit
        return circuit.any(circuit.both(there, others.get(h, FALSE)) for h, there in some.items())

    def shows(self, variables: Sequence[int]) -> int:
        """One variable shifts, or two depend on each other."""
        if len(variables) == 1:
            return self._meet(self._moved(), self._model.causes(*variables))
        return self._meet(*map(self._above, variables))
