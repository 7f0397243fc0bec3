"""`observe` and `compare` for linear models: what a list of experiments would show."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.names import braces, names_in, require_same
from causalsat.engine.budget import Budget
from causalsat.linear.model import LinearModel, as_linear
from causalsat.mixed import observing as graphs
from causalsat.mixed.evidence import CovarianceMatrix, Experiment, ExperimentalEffect, Experiments, Statement
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.observing import LinearComparison, design_for, first_difference
from causalsat.mixed.separation import questions
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick

if TYPE_CHECKING:
    from causalsat.linear.matrices import Matrices

NO_STATEMENTS = -1  # as the most variables to give


def has_numbers(model: LinearModel) -> bool:
    model.require_numbers_or_none()
    return model.is_numeric


def matrices_of(model: LinearModel, tick: Tick) -> Matrices:
    """The model's matrices. It must have an equilibrium in every experiment."""
    from causalsat.linear.matrices import Matrices

    matrices = Matrices(model, tick)
    if matrices.positive_order < len(model.variables):
        among = ", ".join(model.variables[: matrices.positive_order + 1])
        raise InputError(f"the error covariance is not positive definite, already among {among}")
    if matrices.unstable_set:
        loop = braces(names_in(matrices.unstable_set, model.variables))
        raise InputError(f"the model is not weakly stable: with the other variables held, {loop} has no equilibrium")
    return matrices


def _by_numbers(matrices: Matrices, experiment: Experiment, most: int | None) -> Experiment:
    from causalsat.linear.matrices import as_number

    intervened, nodes = experiment.intervened, tuple(members(experiment.measured))
    if not nodes:
        return experiment
    gaussian = matrices.covariance(experiment.variances(intervened), experiment.measured)
    rows = tuple(tuple(as_number(matrices.field, gaussian.entries[min(u, v), max(u, v)]) for v in nodes) for u in nodes)
    effects = (
        ExperimentalEffect(u, v, matrices.effect(intervened, u, v))
        for u in members(intervened)
        for v in members(experiment.observed)
    )
    asked = () if most == NO_STATEMENTS else questions(experiment.measured, most)
    statements = (Statement(*question, True) for question in asked if gaussian.independent(*question))
    return replace(
        experiment,
        effects=tuple(effects),
        statements=tuple(sorted(statements)),
        covariance=CovarianceMatrix(nodes, rows),
    )


def _results(model: LinearModel, design: Experiments, most: int | None, budget: Budget) -> Iterator[Experiment]:
    matrices = matrices_of(model, budget.check)
    for experiment in graphs.in_turn(design, budget):
        if experiment.soft_targets:
            yield graphs.by_separations(model, experiment, None if most == NO_STATEMENTS else most)
        else:
            yield _by_numbers(matrices, experiment, most)


def observe(model: LinearModel, design: Experiments | None, max_given: int | None, budget: Budget) -> Experiments:
    """The effects, covariances and independences; without numbers, or under a soft intervention, its graph's."""
    design = design_for(model.variables, design)
    if not has_numbers(model):
        return graphs.observe(model, design, max_given, budget)
    results = tuple(_results(model, design, max_given, budget))
    if not all(isinstance(value, Fraction) for result in results for *_, value in result.covariance.entries()):
        raise InputError("this model gives irrational covariances, and evidence must be rational")
    return replace(design, experiments=results)


def compare(a: LinearModel, second: MixedGraph, design: Experiments | None, budget: Budget) -> LinearComparison:
    """Whether the experiments tell two models apart: by their numbers if both have them, or else by their graphs."""
    b = as_linear(second)
    require_same("variables", a.variables, b.variables)
    design = design_for(a.variables, design)
    if not (has_numbers(a) and has_numbers(b)):
        return graphs.compare(a, b, design, budget)
    results = (_results(model, design, NO_STATEMENTS, budget) for model in (a, b))
    return LinearComparison(design, True, first_difference(design, *results))
