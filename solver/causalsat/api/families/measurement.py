"""The verbs on measurement models and clique families."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from causalsat.api import families
from causalsat.api.families import (
    NO_DATA,
    NO_KNOWLEDGE,
    CheckOptions,
    EdgeQuestion,
    Overrides,
    PlanOptions,
    SampleOptions,
)
from causalsat.api.inputs import as_limit
from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.names import names_in, require_known
from causalsat.core.reportable import Document, Reportable
from causalsat.engine.budget import Budget
from causalsat.formats.files import Location
from causalsat.formats.located import Located, Origin
from causalsat.measurement.design import LatentDesign, NamedIntervention
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.weighted import WeightedFamilies
from causalsat_encodings.mixed.graphs import DIRECTED

if TYPE_CHECKING:
    from causalsat.data.estimate import Estimate, EstimateOptions
    from causalsat.data.fit import DataCheck
    from causalsat.data.simulation import Samples
    from causalsat.data.study import AnyStudy
    from causalsat.data.testing import Testing
    from causalsat.measurement.planning import ScreenPlan
    from causalsat.measurement.reasons import LatentWhy
    from causalsat.mixed.evidence import Experiments
    from causalsat_encodings.graphs.interventions import Screen

EFFORT = 500_000_000  # a few minutes


@families.designed.register(MeasurementModel)
def designed(model: MeasurementModel, listed: Experiments | None, screen: Screen) -> tuple[Document, LatentDesign]:
    if listed is None:
        return model, LatentDesign(screen)
    names, interventions = listed.variables, []
    require_known("variable", names, (*model.latents, *model.observed))
    for experiment in listed.experiments:
        label, (targets, hard) = experiment.label(names), experiment.intervention
        if experiment.unknown_target:
            raise InputError("to predict what an experiment shows, its target must be known")
        if wrong := [x for x in names_in(targets, names) if x not in model.children]:
            raise InputError(f"{label}: {wrong[0]!r} is observed, and only latents can be intervened on")
        if hidden := [x for v, x in enumerate(names) if x not in model.children and not experiment.measured >> v & 1]:
            raise InputError(f"{label}: {hidden[0]!r} is hidden, but each environment shows all observed variables")
        interventions.append(NamedIntervention(names_in(targets, names), hard, experiment.name))
    return model, LatentDesign.listing(interventions, shifts=screen.shifts)


@families.check.register(MeasurementModel)
def check(model: MeasurementModel, options: CheckOptions, budget: Budget) -> Reportable:
    from causalsat.measurement.checking import check

    options.classes.refuse_for(model)
    return check(model, budget, limit=as_limit(10 if options.limit is None else options.limit), design=options.design)


@families.check_fit.register(MeasurementModel)
def check_fit(model: MeasurementModel, study: AnyStudy, testing: Testing, budget: Budget) -> DataCheck:
    from causalsat.data.fit import DataCheck
    from causalsat.data.measurement_fit import SCOPE, fit_of

    if not study.tables:
        raise WrongKindError(study.kind, NO_DATA)
    return DataCheck(model, fit_of(model, study, testing, budget), SCOPE, study.base.notes)


@families.compare.register(MeasurementModel)
def compare(
    first: MeasurementModel, second: MeasurementModel, design: LatentDesign | None, budget: Budget
) -> Reportable:
    from causalsat.measurement.comparing import compare, compare_under

    return compare_under(design, first, second, budget.check) if design else compare(first, second, budget.check)


@families.observe.register(MeasurementModel)
def observe(model: MeasurementModel, design: LatentDesign | None, max_given: int | None, budget: Budget) -> Document:
    from causalsat.measurement.evidence import observe, observe_under

    if max_given is not None:
        raise WrongKindError(model.kind, "its dependences have no given variables, so --max-given does not apply")
    return observe_under(design, model, budget.check) if design else observe(model, budget.check)


@families.simulate.register(MeasurementModel)
def simulate(model: MeasurementModel, options: SampleOptions, budget: Budget) -> Samples:
    from causalsat.data.simulation import from_measurement_model

    return from_measurement_model(model, options.design, options.rows, options.equations, options.seed, budget.check)


@families.assuming.register
def assuming(evidence: CliqueFamilies | WeightedFamilies, overrides: Overrides) -> Document:
    if overrides.knowledge is not None:
        raise WrongKindError(evidence.kind, NO_KNOWLEDGE)
    return replace(evidence, assumptions=evidence.assumptions.updated(overrides.assume, overrides.max_latents))


@families.solve.register(CliqueFamilies)
def solve(
    evidence: CliqueFamilies, budget: Budget, *, limit: int | None, count: bool, sample: int, seed: int
) -> Reportable:
    from causalsat.measurement.solving import solve

    if not count and limit is not None:
        budget.limit_by_default(EFFORT)
    return solve(evidence, budget, limit=limit, count=count, sample=sample, seed=seed)


@families.models.register(CliqueFamilies)
def models(evidence: CliqueFamilies, budget: Budget) -> Iterator[Document]:
    from causalsat.measurement.solving import models

    return models(evidence, budget)


@families.why.register(CliqueFamilies)
def why(evidence: CliqueFamilies, question: EdgeQuestion, certificate: Location | None, budget: Budget) -> LatentWhy:
    from causalsat.measurement.reasons import why

    if question.confounded:
        raise InputError("--confounded is only for experiments; in clique families a common cause is a latent")
    if certificate is not None:
        raise InputError("`why` has no certificate for clique families; that of `solve` covers all the models")
    budget.limit_by_default(EFFORT)
    return why(evidence, budget, question.cause, question.effect)


@families.plan.register(CliqueFamilies)
def plan(evidence: CliqueFamilies, options: PlanOptions, budget: Budget) -> ScreenPlan:
    from causalsat.measurement.planning import plan

    kind, ends = options.target or (DIRECTED, None)
    if options.bounds or options.values or options.pairs or kind != DIRECTED:
        raise InputError("a plan for clique families takes only --edge, --intervention and assumptions")
    edge = None if ends is None else Located(ends, Origin("edge")).pair(None, "latent")
    budget.limit_by_default(EFFORT)
    return plan(evidence, budget, edge, options.intervention)


def with_penalty[Weighted: WeightedFamilies](evidence: Weighted, penalty: float | None) -> Weighted:
    if penalty is None:
        return evidence
    return replace(evidence, penalty=Located(penalty, Origin("penalty")).rational(least=0))


@families.estimate.register(WeightedFamilies)
def estimate(evidence: WeightedFamilies, options: EstimateOptions, budget: Budget) -> Estimate:
    from causalsat.data.estimating import from_weighted_families

    options.refuse_bootstrap()
    return from_weighted_families(with_penalty(evidence, options.penalty), options, budget)
