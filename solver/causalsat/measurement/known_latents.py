"""The models on known latents, in which each environment's dependences and its shifts can be left out."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from causalsat.engine.budget import Budget
from causalsat.engine.space import Reason, Space
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.spaces import BASE, relabelled
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.graphs.interventions import Intervention
from causalsat_encodings.measurement.known_latents import KnownLatents

DEPENDENCES, SHIFTS = "dependences", "shifts"


class KnownLatentModels(Space[MeasurementModel]):
    """The labels of the `parts` of the evidence are (environment, DEPENDENCES) and (environment, SHIFTS)."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget, rows: Sequence[int], certain: int) -> None:
        super().__init__(budget)
        self.observed = evidence.observed
        self.known = known = KnownLatents(self.circuit, evidence.outcomes, evidence.assumptions.screen, rows, certain)
        parts = {}
        for e, environment in reversed(list(enumerate(evidence.environments))):  # so that a control is kept longest
            parts[e, DEPENDENCES] = known.gives_graph(e)
            if environment.shifted is not None:
                parts[e, SHIFTS] = known.gives_shifts(e, environment.shifted)
        self.parts = list(parts)
        self.constraints.update([(BASE, known.base()), *parts.items()])
        inputs = *known.edges.values(), *known.chosen, *(target for own in known.targets for target in own)
        self.preferred = [-literal for literal in inputs if literal > 1]

    def _parents(self, assignment: Assignment) -> dict[int, int]:
        latents, edges = list(members(assignment.bitset(self.known.chosen))), self.known.edges
        return {v: bitset_of(u for u in latents if u != v and assignment[edges[u, v]]) for v in latents}

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        parents = self._parents(assignment)
        while True:
            try:
                TopologicalSorter({v: members(own) for v, own in parents.items()}).prepare()
                return
            except CycleError as error:
                u, v, *rest = error.args[1]
                yield "no cycle", v, *rest
                parents[v] &= ~(1 << u)

    def lemma(self, reason: Reason) -> int:
        return self.known.no_cycle(*reason[1:])

    def decoded(self, assignment: Assignment) -> tuple[MeasurementModel, Choice]:
        parents, known = self._parents(assignment), self.known
        hit = (assignment.bitset(targets[c] for c in parents) for targets in known.targets)
        choice = [Intervention(own, not own or assignment[hard]) for own, hard in zip(hit, known.hard)]
        return MeasurementModel.from_bitsets(self.observed, *relabelled(known.subsets, parents, list(parents))), choice
