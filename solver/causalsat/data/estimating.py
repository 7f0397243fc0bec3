"""`solve` on evidence that may be wrong: what it settles, the nearest fit, and how far to trust that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from math import isfinite
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.names import Edge
from causalsat.data.estimate import Estimate, EstimateOptions
from causalsat.data.fit import Fit
from causalsat.data.testing import DEFAULTS, Testing
from causalsat.engine.budget import Budget
from causalsat.engine.execution import spread
from causalsat.engine.fitting import Nearest
from causalsat.engine.listing import Verdict
from causalsat.linear import nearest as graphs
from causalsat.linear.inquiry import EdgeFinding, Why, why
from causalsat.linear.solving import LinearAnswer
from causalsat.measurement.fit import NearestModels
from causalsat.mixed.evidence import CovarianceMatrix, Experiments
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.mixed.graphs import DIRECTED, Feature, possible_edges

if TYPE_CHECKING:
    from causalsat.data.estimation.confidence import ConfidenceInterval
    from causalsat.data.families import TestedFamilies
    from causalsat.data.settling import Settled
    from causalsat.data.study import AnyStudy
    from causalsat.measurement.evidence import CliqueFamilies
    from causalsat.measurement.model import MeasurementModel
    from causalsat.measurement.solving import Hit, Latent, Link, MeasurementAnswer
    from causalsat.measurement.weighted import WeightedFamilies

NOT_TESTED = Fit(None, 0, (), DEFAULTS.level)


@dataclass(frozen=True, kw_only=True)
class NearestFit(Estimate, Nearest):
    """The nearest fit to weighted statements. `best` describes the models that fit best, as an exact answer would.

    `frequencies` counts the resamples, of `resamples`, whose best fit has each edge. Weights have no p-values, so
    only tables and effects give a `test_of_fit`.
    """

    evidence: WeightedFamilies | Experiments = field(repr=False)
    best: MeasurementAnswer | LinearAnswer
    frequencies: Counter[Hashable] = field(default_factory=Counter)
    resamples: int = 0
    stopped: str | None = None
    test_of_fit: Fit = NOT_TESTED

    @property
    def verdict(self) -> Verdict:
        """The verdict: `unique` only if everything is settled, and `ambiguous` if something is open."""
        return "unknown" if self.stopped and not self.optimal else self.best.verdict

    @property
    def models(self) -> tuple[MeasurementModel | MixedGraph, ...]:
        return self.best.models

    @property
    def count(self) -> int | None:
        return self.best.count

    @property
    def at_least(self) -> int:
        return self.best.at_least

    @property
    def listed_all(self) -> bool:
        return self.best.listed_all


@dataclass(frozen=True, kw_only=True)
class NearestGraphFit(NearestFit, graphs.NearestGraphs):
    """The mixed graphs that fit weighted experiments best, and `intervals` for the identified coefficients."""

    evidence: Experiments = field(repr=False)
    best: LinearAnswer
    intervals: dict[Feature, ConfidenceInterval]

    @property
    def edges(self) -> tuple[EdgeFinding, ...]:
        return self.best.edges

    @property
    def total_effects(self) -> tuple[EdgeFinding, ...]:
        return self.best.total_effects


@dataclass(frozen=True, kw_only=True)
class NearestMeasurementFit(NearestFit, NearestModels):
    """The measurement models that fit weighted clique families best."""

    evidence: WeightedFamilies = field(repr=False)
    best: MeasurementAnswer

    @property
    def latents(self) -> tuple[Latent, ...]:
        return self.best.latents

    @property
    def links(self) -> tuple[Link, ...]:
        return self.best.links


@dataclass(frozen=True, kw_only=True)
class LatentEstimate(NearestMeasurementFit):
    """A measurement model from tables. The statuses are what the tests settle, and the models are guesses.

    `exact` is the evidence that the first of them would give.
    """

    evidence: TestedFamilies = field(repr=False)
    settled: Settled = field(repr=False)
    exact: CliqueFamilies | None = field(default=None, repr=False)

    @property
    def hits(self) -> tuple[Hit, ...]:
        return self.best.hits

    @property
    def verdict(self) -> Verdict:
        if self.stopped or not self.is_found:
            return "unknown" if self.is_found else self.best.verdict
        return "unique" if self.settled.is_everything and not self.test_of_fit.is_rejected else "ambiguous"


def _matching_edges(found: MeasurementModel, model: MeasurementModel) -> Iterator[Edge]:
    """The model's edges that `found` has too, either way round, once latents with like children are matched."""
    from scipy.optimize import linear_sum_assignment

    from causalsat.measurement.properties import Inspection, maximal_completion

    found = maximal_completion(Inspection(found)) or found
    likeness = [[(a & b).bit_count() / (a | b).bit_count() for b in found.rows] for a in model.rows]
    paired = zip(*linear_sum_assignment(likeness, maximize=True))
    twin = {model.latents[g]: found.latents[h] for g, h in paired if likeness[g][h]}
    yield from ((h, x) for h, other in twin.items() for x in found.children[other])
    yield from (
        (g, h) for g, h in permutations(twin, 2) if {(twin[g], twin[h]), (twin[h], twin[g])} & set(found.latent_edges)
    )


def _resampled_edges(
    job: tuple[AnyStudy, Testing, MeasurementModel | MixedGraph, float, tuple[int, int]], budget: Budget
) -> list[Hashable] | None:
    """The edges of the best fit that local search finds for one resample; None if it cannot be tested or fitted."""
    from numpy.random import default_rng

    from causalsat.data.guessing import searched
    from causalsat.data.settling import settle

    study, testing, model, effort, seed = job
    with suppress(InputError):
        evidence = study.resampled(default_rng(seed)).evidence(testing, budget.check)
        if isinstance(evidence, Experiments):
            graph = graphs.best_graph(evidence, budget, effort / 4)
            return None if graph is None else list(graph.edges())
        assert not isinstance(model, MixedGraph)
        if evidence.is_screen:
            found = next(
                iter(from_tests(evidence, EstimateOptions(testing, None, effort / 4), budget).best.models), None
            )
        else:
            found = searched(evidence, settle(evidence, budget, effort), budget, effort / 4).model
        budget.check()
        return list(_matching_edges(found, model)) if found else None
    return None


def _from_screen(evidence: TestedFamilies, options: EstimateOptions, budget: Budget) -> LatentEstimate:
    """If the user vouches for hard interventions, their cuts settle more; or all, if they show more than the shifts."""
    from causalsat.data.guessing import described
    from causalsat.data.measurement_fit import fit_in
    from causalsat.data.screen_guess import guess_screen
    from causalsat.data.screening import settle_screen
    from causalsat.data.settling import settle
    from causalsat.measurement.evidence import CliqueFamilies

    settled, groups = settle_screen(evidence, budget)
    if classic := evidence.as_classic():
        by_cuts = settle(classic, budget, options.effort)
        is_alike = set(by_cuts.latents) == set(settled.latents) and evidence.readouts.shifts.shifted.any()
        merges = settled.mixed or any(sum(bool(row & own) for own in settled.latents) > 1 for row in by_cuts.latents)
        if by_cuts.is_contradictory or (by_cuts.is_complete and not is_alike and not merges):
            return _from_cuts(classic, by_cuts, options, budget)
        if is_alike:
            settled.add_links(by_cuts)
            settled.is_complete = by_cuts.is_complete
    options.refuse_margins()
    guess = guess_screen(evidence, groups, settled, budget)
    found, fit = described(guess, settled), fit_in(guess.model, guess.worlds, evidence.readouts)
    if not guess.meets_assumptions:
        evidence = replace(evidence, notes=(*evidence.notes, "the guess does not meet all the assumptions"))
    exact = CliqueFamilies.of(guess.exact.environments, guess.exact.assumptions)
    return LatentEstimate(
        **vars(found), evidence=evidence, settled=settled, exact=exact, stopped=budget.stopped, test_of_fit=fit
    )


def _from_cuts(evidence: TestedFamilies, settled: Settled, options: EstimateOptions, budget: Budget) -> LatentEstimate:
    from causalsat.data.guessing import guessed
    from causalsat.data.measurement_fit import fit_to_tests
    from causalsat.measurement.evidence import CliqueFamilies
    from causalsat.measurement.nearest import with_margins
    from causalsat.measurement.searching import Fitter, Sketch

    limit = 1 if options.limit == 0 else options.limit
    found = guessed(evidence, settled, budget, options.effort, limit=limit, count=options.counts)
    found = with_margins(found, evidence, budget, options.effort) if options.margins else found
    fit, exact = NOT_TESTED, None
    if found.is_found:
        fit = fit_to_tests(model := found.best.models[0], evidence.readouts, evidence.assumptions.complete_targets)
        exact = CliqueFamilies.of(Fitter(evidence, budget).environments(Sketch.of(model)), evidence.assumptions)
    return LatentEstimate(
        **vars(found), evidence=evidence, settled=settled, exact=exact, stopped=budget.stopped, test_of_fit=fit
    )


def from_tests(evidence: TestedFamilies, options: EstimateOptions, budget: Budget) -> LatentEstimate:
    from causalsat.data.settling import settle

    if evidence.is_screen:
        return _from_screen(evidence, options, budget)
    replace(evidence.assumptions, max_latents=1).require_solvable()
    return _from_cuts(evidence, settle(evidence, budget, options.effort), options, budget)


def _by_design(evidence: Experiments, budget: Budget) -> tuple[dict[Feature, ConfidenceInterval], Fit]:
    """The coefficients that the listed effects identify, and the test of fit that any spare effects give."""
    if any(experiment.effects for experiment in evidence.experiments):
        from causalsat.data.estimation.inference import Estimator
        from causalsat.data.estimation.interventions import Data

        effects = tuple(replace(experiment, covariance=CovarianceMatrix()) for experiment in evidence.experiments)
        with budget.guard(), suppress(InputError):
            inference = Estimator(Data(replace(evidence, experiments=effects), ()), DEFAULTS, budget)
            inference.by_design()
            rows = enumerate(inference.directed.estimates.intervals())
            intervals = {
                Feature(DIRECTED, u, v): interval for v, row in rows for u, interval in enumerate(row) if interval
            }
            return intervals, inference.implications.fit(DEFAULTS.level)
    return {}, NOT_TESTED


def _in_keeping_with(intervals: dict[Feature, ConfidenceInterval], best: LinearAnswer) -> LinearAnswer:
    """The answer, with each edge left open whose interval contradicts what the statements say."""
    edges = list(best.edges)
    for place, edge in enumerate(possible_edges(len(best.evidence.variables)) if edges else ()):
        if (interval := intervals.get(edge)) and isfinite(interval.error):
            wrong = "present" if interval.ends[0] <= 0 <= interval.ends[1] else "absent"
            edges[place] = replace(edges[place], status="open") if edges[place].status == wrong else edges[place]
    is_changed = best.verdict == "unique" and tuple(edges) != best.edges
    return replace(best, edges=tuple(edges), verdict="ambiguous" if is_changed else best.verdict)


def from_weighted_families(evidence: WeightedFamilies, options: EstimateOptions, budget: Budget) -> NearestFit:
    from causalsat.measurement.nearest import nearest, with_margins

    fit = nearest(evidence, budget, options.effort, limit=options.limit, count=options.counts)
    fit = with_margins(fit, evidence, budget, options.effort) if options.margins else fit
    return NearestMeasurementFit(**vars(fit), evidence=evidence, stopped=budget.stopped)


def from_weighted_experiments(evidence: Experiments, options: EstimateOptions, budget: Budget) -> NearestGraphFit:
    intervals, test_of_fit = _by_design(evidence, budget)
    fit = graphs.nearest(
        evidence, budget, options.effort, limit=options.limit, count=options.counts, margins=options.margins
    )
    fit = replace(fit, best=_in_keeping_with(intervals, fit.best)) if intervals else fit
    return NearestGraphFit(
        **vars(fit), evidence=evidence, intervals=intervals, stopped=budget.stopped, test_of_fit=test_of_fit
    )


def why_nearest(evidence: Experiments, edge: Feature, budget: Budget) -> Why:
    """Why the best fit to weighted statements settles an edge, by the statements that it keeps."""
    fit = from_weighted_experiments(evidence, EstimateOptions(DEFAULTS, limit=1), budget)
    answer = replace(why(graphs.kept_statements(evidence, fit.overruled), edge, budget), estimated=True)
    if fit.models:
        shared = fit.edges[possible_edges(len(evidence.variables)).index(edge)]
        if shared.status != answer.finding.status:  # one fit alone does not decide
            return Why(evidence, shared, estimated=True, stopped=fit.stopped)
    return answer


def bootstrapped(answer: NearestFit, study: AnyStudy, options: EstimateOptions, budget: Budget) -> NearestFit:
    """The answer, with how often each edge is in the best fit to a resample, if any are asked for."""
    frequencies, done = Counter[Hashable](), 0
    seeds = [(abs(options.seed), number) for number in range(options.bootstrap)]
    jobs = [(study, options.testing, model, options.effort, seed) for model in answer.models[:1] for seed in seeds]
    with budget.guard():
        for _, edges in spread(_resampled_edges, jobs, budget):
            budget.report(f"resample {done + 1} of {options.bootstrap}")
            if edges is not None:
                frequencies.update(edges)
                done += 1
    return replace(answer, frequencies=frequencies, resamples=done, stopped=budget.stopped or answer.stopped)
