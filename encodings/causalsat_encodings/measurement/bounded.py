"""All measurement models with at most so many latents that give some dependency graphs.

Unlike `candidates`, this needs a bound, but it assumes nothing, and each observed statement is a constraint of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import comb

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, TooLargeError
from causalsat_encodings.boolean.relations import ascending, at_most, disjunctions, spells
from causalsat_encodings.graphs.domains import Dags, some_prefix
from causalsat_encodings.graphs.interventions import Screen
from causalsat_encodings.measurement.circuit import ModelCircuit, Regime, all_regimes, any_rows
from causalsat_encodings.measurement.dependences import DependencyCircuit
from causalsat_encodings.measurement.graphs import Outcome

MAX_SIZE = 3_000_000


def size_of(latents: int, observed: int) -> int:
    """Roughly the number of gates."""
    return latents**2 * (observed**2 + 3 * latents**2)


class Slots(DependencyCircuit):
    """A slot for each latent. Environment e is the model under regime r if `source[e][r]`."""

    model: ModelCircuit
    source: list[dict[Regime, int]]
    base: int

    def __init__(
        self, circuit: Circuit, latents: int, observed: int, environments: int, worlds_per_latent: int
    ) -> None:
        if size_of(latents, observed) * worlds_per_latent > MAX_SIZE:
            raise TooLargeError(f"{latents} latents and {observed} observed variables are too many without `maximal`")
        super().__init__(circuit, observed, environments)
        self.graph, self._is_acyclic = Dags.any(circuit, circuit.input, some_prefix(circuit, circuit.input, latents))
        self.rows = any_rows(self.graph, circuit.input, latents, observed)

    def _some_of(self, regimes: Mapping[Regime, int]) -> dict[Regime, int]:
        return {regime: self.circuit.both(possible, self.circuit.input()) for regime, possible in regimes.items()}

    def _is_model(self) -> list[int]:
        return [self._is_acyclic, self.model.well_formed(), ascending(self.circuit, reversed(self.rows))]

    def _agree(self, source: int, seen: int, given: int) -> int:
        circuit = self.circuit
        return circuit.both(circuit.any([-source, -seen, given]), circuit.any([-source, seen, -given]))

    def _same_graphs(self, source: Sequence[Mapping[Regime, int]]) -> list[int]:
        return [
            self._agree(made, seen, self.model.dependent(regime, x, y))
            for (e, x, y), seen in self.dependent.items()
            for regime, made in source[e].items()
        ]

    def holds_exactly(self, children: Sequence[int], parents: Sequence[int]) -> int:
        """The first slots have these children and parents, and the rest are empty."""
        circuit, model, slots = self.circuit, self.model, range(len(self.model.rows))
        return circuit.all(
            [spells(circuit, model.present, (1 << len(children)) - 1)]
            + [spells(circuit, row, own) for row, own in zip(model.rows, children)]
            + [spells(circuit, (model.edge(u, v) for u in slots), own) for v, own in enumerate(parents)]
        )


class BoundedModel(Slots):
    """In the paper's setting. An environment may stand for several interventions."""

    def __init__(self, circuit: Circuit, latents: int, observed: int, environments: int, *, complete: bool) -> None:
        super().__init__(circuit, latents, observed, environments, 1)
        targets = all_regimes(self.graph)
        self.source = [self._some_of(targets) for _ in range(environments)]
        made = {target: circuit.any(source[target] for source in self.source) for target in targets}
        self.model = ModelCircuit(self.graph, [TRUE] * observed, self.rows, None if complete else made)
        self.base = circuit.all(
            self._is_model()
            + [circuit.any(source.values()) for source in self.source]
            + [circuit.implies(possible, made[target]) for target, possible in targets.items() if complete]
            + self._same_graphs(self.source)
            + [self.plausible() if complete else TRUE]  # implied, but hard for the solver to see
        )


class BoundedScreen(Slots):
    """Under any screen, with one intervention for each environment. x shifted in e if `shifted[e, x]`.

    Of the `outcomes` it reads only which are controls and which show shifts. `is_complete` says that no intervention,
    and each latent alone, explain some environment. Those worlds are the ones of `witnessed`.
    """

    def __init__(self, circuit: Circuit, latents: int, outcomes: Sequence[Outcome], screen: Screen) -> None:
        observed, cuts = len(outcomes[0].graph), sum(comb(latents, k) for k in range(screen.max_targets + 1))
        super().__init__(circuit, latents, observed, len(outcomes), max(1, cuts // latents))
        shown = [e for e, outcome in enumerate(outcomes) if outcome.shifted is not None]
        self.shifted = {(e, x): circuit.input() for e in shown for x in self.observed}

        def choices(most: int) -> list[dict[Regime, int]]:
            screens = (Screen(screen.kind, 0 if own.control else most, own.shifted is not None) for own in outcomes)
            return [self._some_of(all_regimes(self.graph, own)) for own in screens]

        def under(source: Sequence[Mapping[Regime, int]]) -> ModelCircuit:
            made = disjunctions(circuit, (pair for own in source for pair in own.items()))
            return ModelCircuit(self.graph, [TRUE] * observed, self.rows, made)

        self.source, witnesses = choices(screen.max_targets), choices(1)
        self.model, self.witnessed = under(self.source), under(witnesses)
        one_each = (circuit.both(circuit.any(own.values()), at_most(circuit, 1, own.values())) for own in self.source)
        self.base = circuit.all([*self._is_model(), *one_each, *self._explain(self.source)])
        seen = disjunctions(circuit, ((own.intervention.targets, made) for own, made in self.witnessed.worlds.items()))
        each = (circuit.implies(there, seen.get(1 << h, FALSE)) for h, there in self.graph.nodes.items())
        self.is_complete = circuit.all([seen[0], *each, *self._explain(witnesses)])

    def _explain(self, source: Sequence[Mapping[Regime, int]]) -> list[int]:
        return self._same_graphs(source) + [
            self._agree(made, seen, self.model.shifted(regime, x))
            for (e, x), seen in self.shifted.items()
            for regime, made in source[e].items()
        ]

    def shifts(self, outcomes: Sequence[Outcome]) -> Iterator[tuple[tuple[int, int], int]]:
        """For each environment that shows shifts and each variable, the literal "the environment has it so"."""
        for (e, x), shifted in self.shifted.items():
            yield (e, x), shifted if (outcomes[e].shifted or 0) >> x & 1 else -shifted
