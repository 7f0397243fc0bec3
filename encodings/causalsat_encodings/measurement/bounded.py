"""All measurement models with at most so many latents that give some dependency graphs.

Unlike `candidates`, this needs a bound, but it assumes nothing, and each observed statement is a constraint of its own.
"""

from collections.abc import Sequence

from causalsat_encodings.boolean.circuit import TRUE, Circuit, TooLargeError
from causalsat_encodings.boolean.relations import ascending, spells
from causalsat_encodings.graphs.domains import Dags, some_prefix
from causalsat_encodings.measurement.circuit import ModelCircuit, Regime, all_regimes, any_rows
from causalsat_encodings.measurement.dependences import DependencyCircuit

MAX_SIZE = 3_000_000


def size_of(latents: int, observed: int) -> int:
    """Roughly the number of gates."""
    return latents**2 * (observed**2 + 3 * latents**2)


class BoundedModel(DependencyCircuit):
    """A slot for each latent. Environment e is the model under target t if `source[e][t]`."""

    def __init__(self, circuit: Circuit, latents: int, observed: int, environments: int, *, complete: bool) -> None:
        if size_of(latents, observed) > MAX_SIZE:
            raise TooLargeError(f"{latents} latents and {observed} observed variables are too many without `maximal`")
        super().__init__(circuit, observed, environments)
        graph, is_acyclic = Dags.any(circuit, circuit.input, some_prefix(circuit, circuit.input, latents))
        rows = any_rows(graph, circuit.input, latents, observed)
        targets = all_regimes(graph)
        self.source: list[dict[Regime, int]] = [
            {target: circuit.both(possible, circuit.input()) for target, possible in targets.items()}
            for _ in range(environments)
        ]
        made = {target: circuit.any(source[target] for source in self.source) for target in targets}
        self.model = ModelCircuit(graph, [TRUE] * observed, rows, None if complete else made)
        self.base = circuit.all(
            [is_acyclic, self.model.well_formed(), ascending(circuit, reversed(rows))]
            + [circuit.any(source.values()) for source in self.source]
            + [circuit.implies(possible, made[target]) for target, possible in targets.items() if complete]
            + [self._agree(e, target, x, y) for e, x, y in self.dependent for target in targets]
            + [self.plausible() if complete else TRUE]  # implied, but hard for the solver to see
        )

    def _agree(self, e: int, target: Regime, x: int, y: int) -> int:
        circuit, source = self.circuit, self.source[e][target]
        seen, given = self.dependent[e, x, y], self.model.dependent(target, x, y)
        return circuit.both(circuit.any([-source, -seen, given]), circuit.any([-source, seen, -given]))

    def holds_exactly(self, children: Sequence[int], parents: Sequence[int]) -> int:
        """The first slots have these children and parents, and the rest are empty."""
        circuit, model, slots = self.circuit, self.model, range(len(self.model.rows))
        return circuit.all(
            [spells(circuit, model.present, (1 << len(children)) - 1)]
            + [spells(circuit, row, own) for row, own in zip(model.rows, children)]
            + [spells(circuit, (model.edge(u, v) for u in slots), own) for v, own in enumerate(parents)]
        )
