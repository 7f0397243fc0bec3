"""The verbs on evidence that is in tables."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from causalsat.api import families
from causalsat.api.families import EdgeQuestion, Overrides, PlanOptions
from causalsat.api.families.measurement import with_penalty
from causalsat.api.families.mixed import bounded, edge_in, goal_in
from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.reportable import Document
from causalsat.data.estimate import Estimate, EstimateOptions
from causalsat.data.families import TestedFamilies
from causalsat.data.study import AnyStudy, LinearStudy, MeasurementStudy
from causalsat.data.testing import DEFAULTS, Testing
from causalsat.engine.budget import Budget
from causalsat.formats.files import Location
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.mixed.evidence import Experiments

if TYPE_CHECKING:
    from causalsat.data.estimating import LatentEstimate, NearestGraphFit
    from causalsat.data.estimation.answer import LinearEstimate
    from causalsat.linear.inquiry import Why
    from causalsat.measurement.planning import ScreenPlan
    from causalsat.measurement.reasons import LatentWhy
    from causalsat.mixed.planning import Plan


@families.assuming.register
def assuming(study: AnyStudy, overrides: Overrides) -> Document:
    return replace(study, base=families.assuming(study.base, overrides))  # type: ignore[arg-type]


@families.as_design.register(LinearStudy)
def as_design(study: LinearStudy) -> Experiments:
    return study.design


@families.as_study.register
def as_study(study: AnyStudy) -> AnyStudy:
    return study


@families.tested.register
def tested(study: AnyStudy, testing: Testing, budget: Budget) -> Document:
    return study.evidence(testing, budget.check)


@families.tested.register(MeasurementStudy)
def observe_latents(study: MeasurementStudy, testing: Testing, budget: Budget) -> Document:
    """Tables with a control give the exact evidence that their estimate stands for, if there is any."""
    from causalsat.data.estimating import from_tests
    from causalsat.data.standing_for import doubt, exact_evidence

    evidence = study.evidence(testing, budget.check)
    if not study.controls:
        return evidence
    estimate = from_tests(evidence, EstimateOptions(testing, limit=1), budget)
    budget.check()
    if reason := doubt(estimate) or (estimate.settled.mixed and "the children of a latent fall into subgroups"):
        return replace(evidence, notes=(f"{reason}, so the statements have weights and no shifts", *evidence.notes))
    return exact_evidence(estimate)


@families.estimate.register(TestedFamilies)
def estimate_from_tests(evidence: TestedFamilies, options: EstimateOptions, budget: Budget) -> Estimate:
    from causalsat.data.estimating import from_tests

    options.refuse_bootstrap()
    return from_tests(with_penalty(evidence, options.penalty), options, budget)


@families.estimate.register(MeasurementStudy)
def estimate_latents(study: MeasurementStudy, options: EstimateOptions, budget: Budget) -> Estimate:
    from causalsat.data.estimating import bootstrapped, from_tests

    is_alone = len(study.tables) == 1 and not study.base.environments
    if is_alone and "complete_targets" not in study.base.assumptions.stated:
        raise InputError(
            'one table says nothing of interventions. Give --assume "not complete_targets" if there were none, '
            "--assume complete_targets if they would change nothing, or --by COLUMN if a column names environments"
        )
    study = replace(study, base=with_penalty(study.base, options.penalty))
    evidence = study.evidence(options.testing, budget.check)
    return bootstrapped(from_tests(evidence, options, budget), study, options, budget)


def _standing_for(study: MeasurementStudy, budget: Budget) -> tuple[LatentEstimate, CliqueFamilies]:
    """The estimate, and the exact evidence that it stands for."""
    from causalsat.data.standing_for import exact_evidence

    if len(study.tables) == 1 and not study.base.environments:
        raise WrongKindError(study.kind, "one table says nothing of interventions")
    estimate = cast("LatentEstimate", estimate_latents(study, EstimateOptions(DEFAULTS, limit=1), budget))
    budget.check()
    return estimate, exact_evidence(estimate)


@families.why.register(MeasurementStudy)
def why_of_latents(
    study: MeasurementStudy, question: EdgeQuestion, certificate: Location | None, budget: Budget
) -> LatentWhy:
    from causalsat.data.standing_for import by_name, within

    estimate, exact = _standing_for(study, budget)
    effect = question.effect if question.effect in (None, *exact.observed) else by_name(estimate, str(question.effect))
    question = question._replace(cause=by_name(estimate, question.cause), effect=effect)
    return within(estimate, cast("LatentWhy", families.why(exact, question, certificate, budget)), exact.notes)


@families.plan.register(MeasurementStudy)
def plan_for_latents(study: MeasurementStudy, options: PlanOptions, budget: Budget) -> Plan | ScreenPlan:
    _, exact = _standing_for(study, budget)
    return families.plan(exact, options, budget).with_model_notes(exact.notes)


def _has_only_numbers(study: LinearStudy, testing: Testing) -> bool:
    """Whether all targets are known, and no statement is listed or asked for."""
    has_statements = any(experiment.statements or experiment.unknown_target for experiment in study.design.experiments)
    return not has_statements and testing.test is None and testing.max_given is None


@families.estimate.register(LinearStudy)
def estimate_linear(study: LinearStudy, options: EstimateOptions, budget: Budget) -> Estimate:
    options.refuse_penalty()
    if _has_only_numbers(study, options.testing):
        from causalsat.data.estimation import inference, resampling

        options.refuse_margins()
        return resampling.bootstrapped(inference.infer(study, options, budget), study, options, budget)
    from causalsat.data.estimating import bootstrapped, from_weighted_experiments

    answer = from_weighted_experiments(study.evidence(options.testing, budget.check), options, budget)
    return bootstrapped(answer, study, options, budget)


@families.why.register(LinearStudy)
def why(study: LinearStudy, question: EdgeQuestion, certificate: Location | None, budget: Budget) -> Why:
    edge = edge_in(study.base, question)
    if _has_only_numbers(study, DEFAULTS):
        from causalsat.data.estimation.inference import infer

        return infer(study, EstimateOptions(DEFAULTS), budget).why(edge)
    from causalsat.data.estimating import why_nearest

    return why_nearest(study.evidence(DEFAULTS, budget.check), edge, budget)


@families.plan.register(LinearStudy)
def plan(study: LinearStudy, options: PlanOptions, budget: Budget) -> Plan | ScreenPlan:
    from causalsat.data.planning import standing_of, without_failures
    from causalsat.linear.planning import plan

    design = without_failures(study)
    if options.pairs:
        return families.plan(design, options, budget)
    goal = goal_in(design, options)
    estimate = cast(
        "LinearEstimate | NearestGraphFit", estimate_linear(study, EstimateOptions(DEFAULTS, limit=1), budget)
    )
    return plan(bounded(design, options), goal, standing_of(study, estimate), budget)
