"""The measurement models that overrule the least weight of statements, with a penalty for each latent."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf

from causalsat.core.errors import confirm
from causalsat.core.names import Edge
from causalsat.engine.annealing import descend
from causalsat.engine.budget import Budget
from causalsat.engine.fitting import Fitting, Margin
from causalsat.engine.listing import Verdict
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.fit import NearestModels as NearestModels
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.screens import space_for
from causalsat.measurement.searching import Fitter, ScreenFitter, Sketch
from causalsat.measurement.solving import Latent, Link, MeasurementAnswer, solve
from causalsat.measurement.spaces import BASE, BoundedModels
from causalsat.measurement.weighted import Pair, WeightedFamilies
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.boolean.circuit import Assignment, TooLargeError
from causalsat_encodings.measurement.bounded import size_of
from causalsat_encodings.measurement.graphs import graph_of

EFFORT = 200_000_000
MAX_SIZE = 40_000
MAX_SIZE_FOR_MARGINS = 400  # latents times observed variables


def weight_of(overruled: Iterable[tuple[int, Pair]]) -> Fraction:
    return sum((Fraction(pair.weight) for _, pair in overruled), Fraction(0))


def _family(evidence: WeightedFamilies, environments: list[ExactEnvironment], latents: int | None) -> CliqueFamilies:
    return CliqueFamilies.of(environments, replace(evidence.assumptions, max_latents=latents))


def thresholded(evidence: WeightedFamilies) -> list[ExactEnvironment]:
    """The graphs that the statements give at face value, with unknown pairs as independent."""
    cliques = (
        [1 << x | 1 << y for x, y, dependent, _ in environment.pairs if dependent]
        for environment in evidence.environments
    )
    return [
        ExactEnvironment(evidence.observed, graph_of(pairs, len(evidence.observed)), None, own.control, own.shifted)
        for own, pairs in zip(evidence.environments, cliques)
    ]


def overruled(evidence: WeightedFamilies, fitted: list[ExactEnvironment]) -> tuple[tuple[int, Pair], ...]:
    """The statements that these graphs break, each with the position of its environment."""
    return tuple(
        (e, pair)
        for e, (environment, fit) in enumerate(zip(evidence.environments, fitted))
        for pair in environment.pairs
        if fit.graph[pair.x] >> pair.y & 1 != pair.dependent
    )


class _Weighted(BoundedModels):
    """The models of bounded size, with a price for each soft statement and each latent. Hard statements must hold."""

    def __init__(self, fitter: Fitter, latents: int) -> None:
        evidence = fitter.evidence
        full = ExactEnvironment(evidence.observed, (first(fitter.size),) * fitter.size)
        super().__init__(
            CliqueFamilies((full,) * len(evidence.environments), evidence.assumptions), fitter.budget, latents
        )
        self.constraints = {
            label: literal for label, literal in self.constraints.items() if not isinstance(label, tuple)
        }
        self._fitter, self.prices = fitter, [(there, fitter.penalty) for there in self.model.present]
        for e, environment in enumerate(evidence.environments):
            for x, y, dependent, weight in environment.pairs:
                wrong = self._bounded.dependent[e, x, y] * (-1 if dependent else 1)
                if isinstance(weight, Fraction):
                    self.prices.append((wrong, fitter.scale(weight)))
                else:
                    self.constraints[BASE] = self.circuit.both(self.constraints[BASE], -wrong)

    def showing(self, environments: list[ExactEnvironment]) -> Iterator[int]:
        return iter(dict(self._bounded.statements([environment.graph for environment in environments])).values())

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        self.evidence = _family(self._fitter.evidence, self._fitter.environments(Sketch.of(model)), None)
        return super().class_of(model)

    def _checked(self, model: MeasurementModel) -> MeasurementModel:
        confirm(self._fitter.allowed(Sketch.of(model)), "a model breaks an assumption")
        return model

    def sketch(self, assignment: Assignment) -> Sketch:
        return Sketch.of(self.models_of(assignment).first)


class ModelFitting(Fitting[Sketch]):
    """The search for the best model that has the latents `kept`. If that `is_final`, no other may take its place."""

    def __init__(self, evidence: WeightedFamilies, budget: Budget, kept: Sequence[int] = ()) -> None:
        replace(evidence.assumptions, max_latents=1).require_solvable()
        self.evidence = evidence
        self.fitter = (Fitter if evidence.assumptions.is_classic else ScreenFitter)(evidence, budget)
        self.kept, self.is_final = kept, False
        super().__init__(Sketch((first(len(evidence.observed)),), (0,)), self.fitter.cost, self.fitter.scale, budget)

    def allows(self, state: Sketch) -> bool:
        return self.fitter.allowed(state)

    def _exact_fit(self, graphs: list[ExactEnvironment]) -> Iterator[Sketch]:
        assumptions = self.evidence.assumptions
        with self.budget.effort(EFFORT / 100):
            if assumptions.properties.get("maximal") and len(self.evidence.observed) <= 60:
                family = _family(self.evidence, graphs, assumptions.max_latents)
                if found := next(Search(space_for(family, self.budget)).classes(), None):
                    yield Sketch.of(found.first)

    def search_locally(self, effort: float, share: float, readings: Iterable[list[ExactEnvironment]]) -> None:
        """Look for a good model by annealing, from a cover by cliques and from exact models of the `readings`."""
        single, cover = self.state, self.fitter.first_guess(self.kept)
        self.offer(cover)
        try:
            exact = (sketch for graphs in readings for sketch in self._exact_fit(graphs))
            starts = [start for start in (*exact, cover, single) if start.has(self.kept)]
            for _, sketch in self.fitter.improving(starts, effort, share, self.kept):
                self.offer(sketch)
            if self.cost == inf and self.kept:  # the assumptions may forbid them
                self.kept = ()
                self.search_locally(effort, share, ())
        finally:
            if self.cost == inf:
                self.offer(single)

    @property
    def bound(self) -> int:
        """The most latents that a proof considers."""
        return int(min(self.most_latents, self.evidence.assumptions.max_latents or len(self.state.rows) + 1))

    @property
    def most_latents(self) -> float:
        """The most latents that a best model can have: with more, the penalty alone would be above the best cost."""
        return min(
            self.evidence.assumptions.max_latents or inf,
            self.cost // self.fitter.penalty if self.fitter.penalty and self.cost < inf else inf,
        )

    def prove(self, bound: int, effort: float, room: float) -> Search[MeasurementModel] | None:
        """A search that holds the models of least cost, or None if that is not proved.

        `room` scales the largest size tried. Nothing is proved of a screen.
        """
        if self.evidence.assumptions.rest_on_a_choice:
            return None
        with self.budget.effort(EFFORT * effort):
            if size_of(bound, self.fitter.size) > MAX_SIZE * room:
                raise TooLargeError
            space = _Weighted(self.fitter, bound)
            search = Search(space)
            start = [
                *space.showing(self.fitter.environments(self.state)),
                *(-there for there in space.model.present[len(self.state.rows) :]),
            ]
            if found := self.cheapest(search, space.prices, space.sketch, start=start, narrow=True):
                optimum, sketch = found
                if not sketch.has(self.kept) or (self.is_final and optimum.cost < self.cost):
                    return None
                self.cost, self.state = optimum.cost, sketch
            return search
        return None

    def margins(self, model: MeasurementModel) -> Iterator[tuple[Edge, Margin]]:
        """The margin of each edge, by local search: it is taken out and kept out, either way round."""
        fitter, whole, index = self.fitter, Sketch.of(model), model.graph.index
        self.cost = fitter.cost(whole)
        for cause, effect in model.edges:
            g, h = index[cause], index[effect] if effect in index else model.observed.index(effect)

            def lacks(sketch: Sketch) -> bool:
                return not (sketch.below[g] >> h | sketch.below[h] >> g if effect in index else sketch.rows[g] >> h) & 1

            start = whole.toggling_edge(g, h) if effect in index else whole.toggling_child(g, h)
            cost, _ = descend(
                start, lambda sketch: filter(lacks, sketch.neighbours(fitter.size)), fitter.cost, self.budget.check
            )
            if cost < fitter.scale.hard:
                yield (cause, effect), self.margin(cost, exact=False)

    @property
    def model(self) -> MeasurementModel | None:
        """The best model so far. It need not be maximal."""
        return self.state.model(self.evidence.observed) if self.cost < inf else None

    def _alone(self, is_proved: bool) -> MeasurementAnswer:
        """An answer that holds the best model so far, if there is one, and says nothing of others."""
        models, assumed = tuple(filter(None, [self.model])), self.evidence.assumptions.in_force()
        verdict: Verdict = "inconsistent" if is_proved and not models else "unknown"
        groups = ((0,),) * len(models)
        return MeasurementAnswer(
            verdict, assumed, None, models, groups, False, None, None, len(models), (), (), None, None
        )

    def described(
        self,
        search: Search[MeasurementModel] | None,
        bound: int | None,
        effort: float,
        *,
        limit: int | None,
        count: bool,
    ) -> NearestModels:
        """The fit as an answer, which lists the models of a proof's `search`.

        Without a proof it lists those with the graphs and the size of the best so far.
        """
        evidence, budget, fitter = self.evidence, self.budget, self.fitter
        best, latents, optimal = self._alone(bool(search)), len(self.state.rows), bool(search)
        if self.cost == inf:
            return NearestModels(is_found=False, optimal=optimal, best=best, bound=bound)
        if (
            search
            or evidence.assumptions.properties.get("maximal")
            or size_of(latents, fitter.size) <= MAX_SIZE * effort
        ):
            # Once time is up, a moment more turns the best fit so far into models that meet every assumption.
            family, left = _family(evidence, fitter.environments(self.state), latents), budget.stopped and Budget(0.3)
            found = solve(family, left or budget, limit=limit, count=count, search=search)
            best = found if found.at_least else best
        sketch = Sketch.of(best.models[0]) if best.models else self.state
        broken = overruled(evidence, fitter.environments(sketch))
        if search and bound == self.most_latents != evidence.assumptions.max_latents:
            bound = None
        best, penalty = replace(best, max_latents=bound, trace=None), len(sketch.rows) * evidence.penalty_per_latent
        return NearestModels(
            optimal=optimal, cost=weight_of(broken), best=best, overruled=broken, penalty=penalty, bound=bound
        )


def with_margins(found: NearestModels, evidence: WeightedFamilies, budget: Budget, effort: float) -> NearestModels:
    """The fit with the margins of its first model, unless that is too large for the effort."""
    margins: dict[Hashable, Margin] = {}
    with budget.guard():
        for model in found.best.models[:1]:
            if len(model.latents) * len(model.observed) <= MAX_SIZE_FOR_MARGINS * effort:
                margins.update(ModelFitting(evidence, budget).margins(model))
    return replace(found, margins=margins)


def left_open(best: MeasurementAnswer) -> MeasurementAnswer:
    """The answer with nothing settled: the latents and links are those of its first model, and all are open."""
    latents = (Latent(*pair, "open") for model in best.models[:1] for pair in model.children.items())
    links = (Link(edge, "open", "open", "open") for model in best.models[:1] for edge in model.latent_edges)
    return replace(best, verdict="ambiguous", latents=tuple(latents), links=tuple(links), hits=())


def latent_graphs(
    evidence: WeightedFamilies, apart: Iterable[tuple[int, int]], budget: Budget, effort: float
) -> MeasurementAnswer | None:
    """The models in which each variable is the only child of a latent, and no edge joins those that are `apart`.

    The statuses rest on the hard statements alone, and the one model listed fits best. None if the effort runs out.
    """
    size = len(evidence.observed)
    with budget.effort(EFFORT * effort / 20):
        if size_of(size, size) > MAX_SIZE * effort:
            raise TooLargeError
        space = _Weighted(Fitter(evidence, budget), size)
        search = Search(space)
        search.require(space.circuit.all(space.has_latent(1 << h) for h in range(size)))
        for g, h in apart:
            search.require(-space.circuit.either(space.has_edge(1 << g, 1 << h), space.has_edge(1 << h, 1 << g)))
        if (optimum := minimise(search, space.prices)) is None:
            return MeasurementAnswer("inconsistent", {}, size, (), (), True, 0, 0, 0, (), (), None, None)
        assignment = search.find(optimum.attained)
        assert assignment
        best = space.models_of(assignment).first
        family = replace(space.evidence)  # not the space's own: its models give other graphs, so they share no targets
        return replace(solve(family, budget, limit=1, count=False, search=search), models=(best,))
    return None


def nearest(
    evidence: WeightedFamilies, budget: Budget, effort: float, *, limit: int | None, count: bool
) -> NearestModels:
    """The nearest fit to weighted clique families. If the optimum is not proved, every status is open."""
    fitting, search, bound = ModelFitting(evidence, budget), None, evidence.assumptions.max_latents
    with budget.guard():
        fitting.search_locally(effort, 1, [thresholded(evidence)])
        search = fitting.prove(bound := fitting.bound, effort, effort)
    found = fitting.described(search, bound, effort, limit=limit, count=count)
    return found if search or not found.is_found else replace(found, best=left_open(found.best))
