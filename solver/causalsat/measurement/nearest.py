"""The measurement models that overrule the least weight of statements, with a penalty for each latent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

from causalsat.engine.annealing import Margin, descend
from causalsat.engine.budget import Budget
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass
from causalsat.measurement.evidence import CliqueFamilies, Environment
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.searching import Fitter, Sketch
from causalsat.measurement.solving import MeasurementAnswer, solve
from causalsat.measurement.spaces import BASE, BoundedModels, space_for
from causalsat.measurement.weighted import Pair, WeightedFamilies
from causalsat.values.errors import confirm
from causalsat.values.names import Edge
from causalsat_encodings.bitsets import first
from causalsat_encodings.circuit import Assignment, TooLargeError
from causalsat_encodings.measurement.graphs import graph_of
from causalsat_encodings.measurement.slots import size_of

EFFORT = 200_000_000
MAX_SIZE = 40_000


@dataclass(frozen=True)
class NearestModels:
    """`margins` is for the edges of the first model. `bound` is the most latents considered; None means any number."""

    best: MeasurementAnswer | None
    cost: Fraction
    penalty: Fraction
    overruled: tuple[tuple[int, Pair], ...]
    optimal: bool
    bound: int | None
    margins: dict[Edge, Margin]


def _family(evidence: WeightedFamilies, environments: list[Environment], latents: int | None) -> CliqueFamilies:
    return CliqueFamilies.of(environments, replace(evidence.assumptions, max_latents=latents))


def thresholded(evidence: WeightedFamilies) -> list[Environment]:
    """The statements taken at face value, and unknown pairs as independent."""
    cliques = ([1 << x | 1 << y for x, y, dependent, _ in one.pairs if dependent] for one in evidence.environments)
    return [Environment(evidence.observed, graph_of(own, len(evidence.observed))) for own in cliques]


class _Weighted(BoundedModels):
    """Each statement is a cost, unless it is hard. What its models must fit is their own graphs."""

    def __init__(self, fitter: Fitter, latents: int) -> None:
        evidence = fitter.evidence
        full = Environment(evidence.observed, (first(fitter.size),) * fitter.size)
        super().__init__(
            CliqueFamilies((full,) * len(evidence.environments), evidence.assumptions), fitter.budget, latents
        )
        self.constraints = {label: one for label, one in self.constraints.items() if not isinstance(label, tuple)}
        self._fitter, self.prices = fitter, [(there, fitter.penalty) for there in self.model.present]
        for e, environment in enumerate(evidence.environments):
            for x, y, dependent, weight in environment.pairs:
                wrong = self._slots.dependent[e, x, y] * (-1 if dependent else 1)
                if isinstance(weight, Fraction):
                    self.prices.append((wrong, fitter.scale(weight)))
                else:
                    self.constraints[BASE] = self.circuit.both(self.constraints[BASE], -wrong)

    def showing(self, environments: list[Environment]) -> Iterator[int]:
        return iter(dict(self._slots.statements([one.graph for one in environments])).values())

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        self.evidence = _family(self._fitter.evidence, self._fitter.environments(Sketch.of(model)), None)
        return super().class_of(model)

    def _checked(self, model: MeasurementModel) -> MeasurementModel:
        confirm(self._fitter.allowed(Sketch.of(model)), "a model breaks an assumption")
        return model

    def sketch(self, assignment: Assignment) -> Sketch:
        return Sketch.of(self.models_of(assignment).first)


class _Fitting:
    def __init__(self, evidence: WeightedFamilies, budget: Budget) -> None:
        replace(evidence.assumptions, max_latents=1).require_solvable()
        self.evidence, self.budget, self.fitter = evidence, budget, Fitter(evidence, budget)
        self.cost, self.sketch = inf, Sketch((first(len(evidence.observed)),), (0,))

    def _exact_fit(self) -> Iterator[Sketch]:
        assumptions = self.evidence.assumptions
        with self.budget.effort(EFFORT / 100):
            if assumptions.properties.get("maximal") and len(self.evidence.observed) <= 60:
                family = _family(self.evidence, thresholded(self.evidence), assumptions.max_latents)
                if found := next(Search(space_for(family, self.budget)).classes(), None):
                    yield Sketch.of(found.first)

    def search_locally(self, effort: float) -> None:
        starts = [*self._exact_fit(), self.fitter.first_guess(), self.sketch]
        for cost, sketch in self.fitter.improving(starts, effort):
            if cost < self.fitter.scale.hard:
                self.cost, self.sketch = cost, sketch
                self.budget.report(f"the best fit so far costs {cost / self.fitter.scale.unit:g}")

    @property
    def most_latents(self) -> float:
        """With more, the penalty alone would be above the best cost."""
        return min(
            self.evidence.assumptions.max_latents or inf,
            self.cost // self.fitter.penalty if self.fitter.penalty and self.cost < inf else inf,
        )

    def prove(self, bound: int, effort: float) -> Search[MeasurementModel] | None:
        """The models of least cost."""
        with self.budget.effort(EFFORT * effort):
            if size_of(bound, self.fitter.size) > MAX_SIZE * effort:
                raise TooLargeError
            space = _Weighted(self.fitter, bound)
            search, start = (
                Search(space),
                [
                    *space.showing(self.fitter.environments(self.sketch)),
                    *(-there for there in space.model.present[len(self.sketch.rows) :]),
                ],
            )
            if (optimum := minimise(search, space.prices, start=start)) is None:
                confirm(self.cost == inf, "a model that was found is lost")
                return search
            search.require(optimum.attained)
            assignment = search.find()
            assert assignment
            self.sketch = space.sketch(assignment)
            confirm(
                self.fitter.cost(self.sketch) == optimum.cost <= self.cost, "the best model's cost is not the optimum"
            )
            self.cost = optimum.cost
            return search
        return None

    def margins(self, model: MeasurementModel) -> Iterator[tuple[Edge, Margin]]:
        """The edge is taken out and kept out, either way round, and the others are adjusted."""
        fitter, whole, index = self.fitter, Sketch.of(model), model.graph.index
        for cause, effect in (*model.latent_edges, *((h, x) for h, own in model.children.items() for x in own)):
            g, h = index[cause], index[effect] if effect in index else model.observed.index(effect)

            def lacks(sketch: Sketch) -> bool:
                return not (sketch.below[g] >> h | sketch.below[h] >> g if effect in index else sketch.rows[g] >> h) & 1

            start = whole.toggling_edge(g, h) if effect in index else whole.toggling_child(g, h)
            cost, _ = descend(
                start, lambda one: filter(lacks, one.neighbours(fitter.size)), fitter.cost, self.budget.check
            )
            if cost < fitter.scale.hard:
                yield (cause, effect), Margin(Fraction(int(max(0, cost - self.cost)), fitter.scale.unit), exact=False)


def best_model(evidence: WeightedFamilies, budget: Budget, effort: float) -> MeasurementModel | None:
    """By local search alone. It need not be maximal."""
    fitting = _Fitting(evidence, budget)
    fitting.search_locally(effort)
    return fitting.sketch.model(evidence.observed) if fitting.cost < inf else None


def nearest(
    evidence: WeightedFamilies, budget: Budget, effort: float, *, limit: int | None, count: bool
) -> NearestModels:
    """If the optimum is not proved, `best` describes the models with the graphs and the size of the best one found."""
    fitting, search, bound = _Fitting(evidence, budget), None, evidence.assumptions.max_latents
    with budget.guard():
        fitting.search_locally(effort)
        bound = int(min(fitting.most_latents, bound or len(fitting.sketch.rows) + 1))
        search = fitting.prove(bound, effort)
    if fitting.cost == inf:
        return NearestModels(None, Fraction(0), Fraction(0), (), bool(search), bound, {})
    environments, latents = fitting.fitter.environments(fitting.sketch), len(fitting.sketch.rows)
    # Once time is up, a moment more turns the best fit so far into models that meet every assumption.
    best = solve(
        _family(evidence, environments, latents),
        Budget(0.3) if budget.stopped else budget,
        limit=limit,
        count=count,
        search=search,
    )
    margins: dict[Edge, Margin] = {}
    if best.models:
        environments, latents = fitting.fitter.environments(Sketch.of(best.models[0])), len(best.models[0].latents)
        with budget.guard():
            margins.update(fitting.margins(best.models[0]) if latents * fitting.fitter.size <= 400 * effort else ())
    overruled = tuple(
        (e, pair)
        for e, (one, fitted) in enumerate(zip(evidence.environments, environments))
        for pair in one.pairs
        if fitted.graph[pair.x] >> pair.y & 1 != pair.dependent
    )
    if search and bound == fitting.most_latents != evidence.assumptions.max_latents:
        bound = None
    cost = sum((Fraction(pair.weight) for _, pair in overruled), Fraction(0))
    best = replace(best, max_latents=bound, trace=None)
    return NearestModels(best, cost, latents * evidence.penalty_per_latent, overruled, bool(search), bound, margins)
