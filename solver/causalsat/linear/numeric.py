"""The linear models that reproduce effects and covariances, as a search space: graphs that can be given numbers."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from time import monotonic

from causalsat.core.errors import confirm
from causalsat.core.intervals import Bounds, Interval, least_size
from causalsat.engine.budget import Budget
from causalsat.engine.space import DOUBT, HINT, ModelClass, Reason
from causalsat.linear.consequences import Consequences, Demand, Source
from causalsat.linear.matrices import Matrices
from causalsat.linear.model import LinearModel
from causalsat.linear.parameters import Clash, Realiser, meets
from causalsat.mixed.evidence import Experiments, Said
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.boolean.circuit import TRUE, Assignment, memoized
from causalsat_encodings.mixed.graphs import TOTAL, Adjacency, Feature

Z3_SECONDS = 2.0
PATIENCE = 20.0
EFFORT_PER_STEP = 10  # for each pair of variables


class NumericSpace(GraphSpace):
    """The graphs that fit the evidence and can be given numbers that reproduce it.

    A demand on a number is an input that, when true, requires it. `absent` holds edges that no model is likely to have.
    Without a time limit, hard cases get `Z3_SECONDS` each, until `PATIENCE` seconds have been spent on them in vain.
    """

    def __init__(
        self, evidence: Experiments, budget: Budget, *, switchable: bool = False, absent: Collection[Feature] = ()
    ) -> None:
        super().__init__(evidence, budget, switchable=switchable)
        self._around = Adjacency.of(self.size, (edge for edge in self.edges if edge not in absent))
        self._demands: dict[int, Demand] = {}
        self._proved: set[Clash] = set()
        self._wasted = 0.0
        self.seeds: list[LinearModel] = []  # models to try before any is guessed
        self._sources: dict[int, list[Source]] = {}
        for k, experiment in enumerate(evidence.experiments):
            if experiment.soft_targets:  # it had numbers of its own, so it speaks only of the graph
                continue
            for said in chain[Said](experiment.numbers, experiment.statements):
                for intervened in self.targets[k]:
                    source = Source((k, said), intervened)
                    self._sources.setdefault(self.in_force(*source), []).append(source)

    @memoized
    def demand(self, demand: Demand) -> int:
        """The input that makes a demand.

        A total effect that is not zero needs a path; a zero one may have paths that cancel.
        """
        if demand.feature.type == TOTAL and demand.value == 0 and not demand.equal:
            literal = self.path_goal(demand.feature, True)
        else:
            literal = self.circuit.input()
            self.preferred.append(-literal)
        self._demands[literal] = demand
        return literal

    def goal(self, feature: Feature, present: bool) -> int:
        return self.demand(Demand(feature, not present)) if feature.type == TOTAL else super().goal(feature, present)

    def _tick(self) -> None:
        """Count a step of algebra as effort."""
        self.budget.check()
        self.budget.spend(EFFORT_PER_STEP * self.size**2)

    @memoized
    def _realiser_of(self, guards: tuple[int, ...]) -> Realiser:
        sources = [source for guard in guards for source in self._sources[guard]]
        realiser = Realiser(Consequences(self.evidence, sources, self._tick), self._around, self.budget)
        for seed in self.seeds:
            realiser.keep(Matrices(seed, self.budget.check))
        return realiser

    def bounds(self, features: Iterable[Feature], absent: Collection[Feature]) -> Iterator[tuple[Feature, Bounds]]:
        """Bounds on the values of these features in all models without the absent edges, where they exclude zero."""
        enclosures = self._realiser_of((TRUE,) if TRUE in self._sources else ()).enclosures
        if enclosures:
            system = enclosures.within(Adjacency.of(self.size, (e for e in self.edges if e not in absent)), None)
            for feature in filter(enclosures.has_unknown, features):
                value, _ = system.reduced(enclosures.unknowns.value(feature))
                if (
                    not value.unknowns
                    and isinstance(span := value.constant, Interval)
                    and least_size(span)
                    and span.is_finite
                ):
                    yield feature, span.outwards()

    def _realiser(self, assignment: Assignment) -> Realiser:
        return self._realiser_of(tuple(guard for guard in self._sources if assignment[guard]))

    def _asked(self, assignment: Assignment) -> list[Demand]:
        return [demand for literal, demand in self._demands.items() if assignment[literal]]

    def _model(self, assignment: Assignment) -> Matrices | None:
        graph, asked = self.graph(assignment), self._asked(assignment)
        alike = (model for model in self._realiser(assignment).models if model.model.graph == graph)
        return next((model for model in alike if all(meets(model, demand) for demand in asked)), None)

    def meets(self, assignment: Assignment, goal: int) -> bool:
        if goal in self._demands and not meets(self._accepted(assignment), self._demands[goal]):
            return False
        return (goal in self._demands and goal not in self.paths) or super().meets(assignment, goal)

    @memoized
    def _accepted(self, assignment: Assignment) -> Matrices:
        model = self._model(assignment)
        assert model
        return model

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        if structural := list(super().broken_lemmas(assignment)):
            yield from structural
            return
        if self._model(assignment):
            return
        realiser, asked, started = self._realiser(assignment), self._asked(assignment), monotonic()
        setting = [
            guard if assignment[guard] else -guard for guard in self._sources if not self.circuit.operands[guard]
        ]
        setting += [literal for options in self.targets for literal in options.values() if assignment[literal]]
        setting += [-literal for literal in self._demands if not assignment[literal]]

        def hint(model: Matrices) -> list[Reason]:
            return (
                [(HINT, (*setting, *self.literals_of(model.model.graph)))]
                if all(meets(model, demand) for demand in asked)
                else []
            )

        for model in list(realiser.models):
            yield from hint(model)
        limit = self.budget.timeout
        seconds = max(Z3_SECONDS, (limit or 0) / 10) * (self._wasted < (limit or PATIENCE))
        for found in realiser.examine(self.graph(assignment), asked, seconds):
            if not isinstance(found, Clash):
                if found.model.graph == self.graph(assignment) and hint(found):
                    return
                yield from hint(found)
            elif found.by:
                self._proved.add(found)
                yield found.by, found
            else:
                self._wasted += monotonic() - started
                yield (
                    DOUBT,
                    self.circuit.implies(
                        self.circuit.all(setting[: len(self._sources) * self.switchable]), self._refinement(found)
                    ),
                )

    def _refinement(self, clash: Clash) -> int:
        """The lemma that the parts of a clash do not all hold."""

        def literal(key: Source | Demand) -> int:
            if isinstance(key, Source):
                self.used[key.premise] = None
                return self.in_force(*key)
            is_edge = key.feature.type != TOTAL and key.value == 0 and key.feature.u != key.feature.v
            return self.goal(key.feature, not key.equal) if is_edge else self.demand(key)

        return -self.circuit.all(map(literal, clash.keys))

    def lemma(self, reason: Reason) -> int:
        if reason[0] not in ("algebra", "z3"):
            return super().lemma(reason)
        confirm(reason[1] in self._proved, "a lemma on numbers was never proved")
        return self._refinement(reason[1])

    def models_of(self, assignment: Assignment) -> ModelClass[MixedGraph]:
        super().models_of(assignment)
        return ModelClass(self._accepted(assignment).model)
