"""`solve` on evidence that may be wrong: what it settles, the nearest fit, and how far to trust that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import TYPE_CHECKING, Any, cast

from causalsat.data.estimate import Estimate
from causalsat.data.fit import Fit
from causalsat.data.testing import DEFAULTS, Testing
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Verdict
from causalsat.linear import nearest as graphs
from causalsat.linear.evidence import Experiments
from causalsat.measurement import nearest as latents
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.values.errors import InputError
from causalsat.values.names import Edge
from causalsat_encodings.linear.graphs import Feature

if TYPE_CHECKING:
    from causalsat.data.coefficients import Interval
    from causalsat.data.families import TestedFamilies
    from causalsat.data.settling import Settled
    from causalsat.data.study import Study

NOT_TESTED = Fit(None, 0, (), DEFAULTS.level)


@dataclass(frozen=True)
class NearestFit(Estimate):
    """`fit.best` describes the models that fit best.

    `frequencies` counts the resamples, of `resamples`, whose best fit has each edge. Weights have no p-values, so
    only tables give a `test_of_fit`.
    """

    topic = "estimates"
    evidence: WeightedFamilies | Experiments = field(repr=False)
    fit: Any
    intervals: dict[Feature, Interval] = field(default_factory=dict)
    frequencies: Counter[Hashable] = field(default_factory=Counter)
    resamples: int = 0
    stopped: str | None = None
    test_of_fit: Fit = NOT_TESTED
    trace = None

    @property
    def verdict(self) -> Verdict:
        """`unique` only if everything is settled, and `ambiguous` if something is open."""
        if not self.fit.optimal and (self.stopped or not self.fit.best):
            return "unknown"
        verdict: Verdict = self.fit.best.verdict if self.fit.best else "inconsistent"
        return verdict

    @property
    def models(self) -> tuple[Any, ...]:
        return self.fit.best.models if self.fit.best else ()

    def __getattr__(self, name: str) -> Any:
        """`cost`, `optimal`, `overruled` and the attributes of an exact answer."""
        if name.startswith("_") or name == "fit":
            raise AttributeError(name)
        return getattr(self.fit if hasattr(self.fit, name) else self.fit.best, name)


@dataclass(frozen=True, kw_only=True)
class LatentEstimate(NearestFit):
    """A measurement model from tables. The statuses are what the tests settle, and the models are guesses."""

    evidence: TestedFamilies = field(repr=False)
    settled: Settled = field(repr=False)

    @property
    def verdict(self) -> Verdict:
        if self.stopped or not self.fit.best:
            return "inconsistent" if self.fit.optimal and not self.fit.best else "unknown"
        return "unique" if self.settled.is_everything and not self.test_of_fit.is_rejected else "ambiguous"


def _matching_edges(found: MeasurementModel, model: MeasurementModel) -> Iterator[Edge]:
    """Those of the model that another has, either way round, when latents with like children are paired off."""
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


def _resampled_edges(job: tuple[Study, Testing, Any, float, tuple[int, int]], budget: Budget) -> list[Hashable] | None:
    """Those of the best fit that local search finds for one resample; None if it cannot be tested or fitted."""
    from numpy.random import default_rng

    from causalsat.data.guessing import searched
    from causalsat.data.settling import settle

    study, testing, model, effort, seed = job
    with suppress(InputError):
        evidence = study.resampled(default_rng(seed)).evidence(testing, budget.check)
        if isinstance(evidence, Experiments):
            graph = graphs.best_graph(evidence, budget, effort / 4)
            return None if graph is None else list(graph.edges())
        tested = cast("TestedFamilies", evidence)
        found = searched(tested, settle(tested, budget, effort), budget, effort / 4).model
        budget.check()
        return list(_matching_edges(found, model)) if found else None
    return None


def _from_tests(
    evidence: TestedFamilies, budget: Budget, effort: float, *, limit: int | None, count: bool
) -> LatentEstimate:
    from causalsat.data.guessing import guessed
    from causalsat.data.measurement_fit import fit_to_tests
    from causalsat.data.settling import settle

    replace(evidence.assumptions, max_latents=1).require_solvable()
    settled, tests = settle(evidence, budget, effort), evidence.tests
    found = guessed(evidence, settled, budget, effort, limit=1 if limit == 0 else limit, count=count)
    fit = NOT_TESTED
    if found.best:
        fit = fit_to_tests(found.best.models[0], tests, evidence.assumptions.complete_targets)
    return LatentEstimate(evidence=evidence, fit=found, settled=settled, test_of_fit=fit)


def estimate(
    evidence: WeightedFamilies | Experiments, budget: Budget, effort: float, *, limit: int | None, count: bool
) -> NearestFit:
    answer: NearestFit
    if hasattr(evidence, "tests"):
        answer = _from_tests(cast("TestedFamilies", evidence), budget, effort, limit=limit, count=count)
    elif isinstance(evidence, WeightedFamilies):
        answer = NearestFit(evidence, latents.nearest(evidence, budget, effort, limit=limit, count=count))
    else:
        intervals = {}
        with budget.guard():
            if any(one.effects for one in evidence.experiments):
                from causalsat.data.coefficients import estimates

                intervals = dict(estimates(evidence, budget.check))
        answer = NearestFit(evidence, graphs.nearest(evidence, budget, effort, limit=limit, count=count), intervals)
    return replace(answer, stopped=budget.stopped)


def bootstrapped(
    answer: NearestFit, study: Study, testing: Testing, budget: Budget, effort: float, times: int, seed: int
) -> NearestFit:
    frequencies: Counter[Hashable] = Counter()
    done = 0
    with budget.guard():
        jobs = [
            (study, testing, model, effort, (abs(seed), number))
            for model in answer.models[:1]
            for number in range(times)
        ]
        for _, edges in budget.spread(_resampled_edges, jobs):
            budget.report(f"resample {done + 1} of {times}")
            if edges is not None:
                frequencies.update(edges)
                done += 1
    return replace(answer, frequencies=frequencies, resamples=done, stopped=budget.stopped or answer.stopped)
