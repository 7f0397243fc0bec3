"""The verbs on mixed graphs and on experiments. Where a verb needs numbers, it turns to linear models."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from causalsat.api import families
from causalsat.api.claims import certified
from causalsat.api.families import CheckOptions, EdgeQuestion, Overrides, PlanOptions, SampleOptions
from causalsat.api.inputs import knowledge_in
from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.reportable import Document, Reportable
from causalsat.engine.budget import Budget
from causalsat.formats.files import Location
from causalsat.formats.located import Located, Origin
from causalsat.linear.model import as_linear
from causalsat.mixed import observing
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.graphs.interventions import Screen
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Feature, SeparationQuery, bidirected

if TYPE_CHECKING:
    from causalsat.data.estimate import Estimate, EstimateOptions
    from causalsat.data.fit import DataCheck
    from causalsat.data.simulation import Samples
    from causalsat.data.study import AnyStudy
    from causalsat.data.testing import Testing
    from causalsat.linear.inquiry import Why
    from causalsat.linear.planning import Goal
    from causalsat.measurement.planning import ScreenPlan
    from causalsat.measurement.reasons import LatentWhy
    from causalsat.mixed.planning import Plan


@families.as_graph.register(MixedGraph)
def as_graph(graph: MixedGraph) -> MixedGraph:
    return graph


@families.designed.register(MixedGraph)
def designed(graph: MixedGraph, listed: Experiments | None, screen: Screen) -> tuple[Document, Experiments]:
    if screen.shifts:
        raise InputError("--shifts is only for a measurement model")
    return graph, listed or observing.screen_design(graph.nodes, screen)


@families.check.register(MixedGraph)
def check(graph: MixedGraph, options: CheckOptions, budget: Budget) -> Reportable:
    from causalsat.linear.checking import check

    options.classes.refuse_for(graph)
    return check(as_linear(graph), options.design, budget)


@families.check_fit.register(MixedGraph)
def check_fit(graph: MixedGraph, study: AnyStudy, testing: Testing, budget: Budget) -> DataCheck:
    from causalsat.data.estimation.checking import check

    return check(graph, study.with_known_targets(), testing.level, budget.check)


@families.separated.register(MixedGraph)
def separated(graph: MixedGraph, x: str, y: str, given: list[str], target: str | None) -> bool:
    from causalsat.dag.separation import require_question
    from causalsat.mixed import separation

    require_question(index := graph.index, x, y, given, target)
    intervened = 0 if target is None else 1 << index[target]
    question = SeparationQuery(intervened, index[x], bitset_of(index[z] for z in given), index[y])
    return bool(separation.separated(graph.graph, [question]))


families.compare.register(observing.compare)
families.observe.register(observing.observe)


@families.simulate.register(MixedGraph)
def simulate(graph: MixedGraph, options: SampleOptions, budget: Budget) -> Samples:
    from causalsat.data.simulation import from_linear_model

    if options.equations != "linear":
        raise InputError("only a measurement model has quadratic equations")
    return from_linear_model(as_linear(graph), options.design, options.rows, options.seed, budget.check)


@families.assuming.register(Experiments)
def assuming(evidence: Experiments, overrides: Overrides) -> Document:
    if overrides.max_latents is not None:
        raise WrongKindError(evidence.kind, "only clique families have a bound on latents")
    known = evidence.knowledge
    if overrides.knowledge is not None:
        known = known.joined(knowledge_in(overrides.knowledge, evidence.variables))
    evidence = replace(evidence, knowledge=known, assumptions=evidence.assumptions.updated(overrides.assume))
    evidence.require_usable()
    return evidence


@families.as_design.register(Experiments)
def as_design(evidence: Experiments) -> Experiments:
    return evidence


@families.as_study.register(Experiments)
def as_study(evidence: Experiments) -> AnyStudy:
    from causalsat.data.study import LinearStudy

    return LinearStudy(evidence, ())


@families.tested.register(Experiments)
def tested(evidence: Experiments, testing: Testing, budget: Budget) -> Document:
    return as_study(evidence).evidence(testing, budget.check) if evidence.has_estimates else evidence


@families.solve.register(Experiments)
def solve(
    evidence: Experiments, budget: Budget, *, limit: int | None, count: bool, sample: int, seed: int
) -> Reportable:
    from causalsat.linear.solving import solve

    return solve(evidence, budget, limit=limit, count=count, sample=sample, seed=seed)


@families.models.register(Experiments)
def models(evidence: Experiments, budget: Budget) -> Iterator[Document]:
    from causalsat.linear.solving import models

    return models(evidence, budget)


@families.estimate.register(Experiments)
def estimate(evidence: Experiments, options: EstimateOptions, budget: Budget) -> Estimate:
    from causalsat.data.estimating import from_weighted_experiments

    options.refuse_bootstrap()
    if evidence.has_estimates:
        return families.estimate(as_study(evidence), options, budget)
    options.refuse_penalty()
    return from_weighted_experiments(evidence, options, budget)


def feature_in(evidence: Experiments, kind: str, pair: object) -> Feature:
    names = evidence.variables
    u, v = map(names.index, Located(pair, Origin()).pair(names, "variable"))
    return bidirected(u, v) if kind == CONFOUNDED else Feature(kind, u, v)


def edge_in(evidence: Experiments, question: EdgeQuestion) -> Feature:
    if question.effect is None:
        raise InputError("`why` on experiments is about an edge: give its cause and its effect")
    return feature_in(evidence, CONFOUNDED if question.confounded else DIRECTED, [question.cause, question.effect])


@families.why.register(Experiments)
def why(evidence: Experiments, question: EdgeQuestion, certificate: Location | None, budget: Budget) -> Why | LatentWhy:
    from causalsat.linear import inquiry, solving

    edge = edge_in(evidence, question)
    if evidence.is_soft:
        from causalsat.data.estimating import why_nearest

        if evidence.has_estimates:
            return families.why(as_study(evidence), question, certificate, budget)
        return why_nearest(evidence, edge, budget)
    answer = inquiry.why(evidence, edge, budget)
    if certificate is None or not (answer.reasons or answer.conflict):
        return answer
    opposite = evidence if answer.conflict else evidence.insisting(edge, answer.finding.status == "absent")
    return certified(replace(answer, trace=solving.refutation(opposite, budget)), opposite, certificate, budget)


def goal_in(evidence: Experiments, options: PlanOptions) -> Goal:
    from causalsat.linear.planning import Goal

    return Goal(options.target and feature_in(evidence, *options.target), options.values)


def bounded(evidence: Experiments, options: PlanOptions) -> Experiments:
    return replace(evidence, options=replace(evidence.options, **options.bounds))


@families.plan.register(Experiments)
def plan(evidence: Experiments, options: PlanOptions, budget: Budget) -> Plan | ScreenPlan:
    if options.pairs:
        from causalsat.mixed.planning import plan as plan_for_pairs

        return plan_for_pairs(bounded(evidence, options), budget)
    if evidence.is_soft:
        return families.plan(as_study(evidence), options, budget)
    from causalsat.linear.planning import plan, standing_of

    goal = goal_in(evidence, options)
    return plan(bounded(evidence, options), goal, standing_of(evidence, goal, budget), budget)
