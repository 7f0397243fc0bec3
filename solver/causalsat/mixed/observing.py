"""`observe` and `compare` for mixed graphs: the d-separations that a list of experiments would show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from causalsat.core.errors import InputError
from causalsat.core.names import Names, require_same
from causalsat.core.numbers import Number, are_equal
from causalsat.core.reportable import Reportable
from causalsat.core.screens import interventions_of
from causalsat.engine.budget import Budget
from causalsat.mixed.evidence import Experiment, Experiments, Statement
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.separation import questions, separated
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.graphs.interventions import SINGLE_HARD, Screen
from causalsat_encodings.mixed.graphs import SeparationQuery


def screen_design(variables: Names, screen: Screen) -> Experiments:
    """An experiment for each intervention of the screen that leaves a variable to observe. Nothing is hidden."""
    everything, interventions = first(len(variables)), interventions_of(screen, len(variables))
    experiments = (Experiment.making(made, everything) for made in interventions if made.cut != everything)
    return Experiments(variables, tuple(experiments))


def design_for(variables: Names, design: Experiments | None) -> Experiments:
    """The experiments without what they showed. By default: none, and each variable alone, with nothing hidden."""
    if design is None:
        return screen_design(variables, SINGLE_HARD)
    if design.variables != variables:
        only = sorted(set(design.variables) ^ set(variables))
        raise InputError(f"the model and the experiments have different variables: only one has {', '.join(only[:10])}")
    if any(experiment.unknown_target for experiment in design.experiments):
        raise InputError("to predict what an experiment shows, its target must be known")
    return replace(
        design,
        experiments=tuple(
            Experiment.making(experiment.intervention, experiment.observed, experiment.name)
            for experiment in design.experiments
        ),
    )


def by_separations(graph: MixedGraph, experiment: Experiment, most: int | None) -> Experiment:
    """The experiment with the statements that the graph gives in it."""
    asked = [
        SeparationQuery(experiment.intervened, x, given, y) for x, y, given in questions(experiment.measured, most)
    ]
    apart = separated(graph.graph, asked)
    return replace(experiment, statements=tuple(sorted(Statement(q.x, q.y, q.given, q in apart) for q in asked)))


def in_turn(design: Experiments, budget: Budget) -> Iterator[Experiment]:
    """The experiments, with a report of progress before each."""
    for number, experiment in enumerate(design.experiments, 1):
        budget.check()
        budget.report(f"experiment {number:,} of {len(design.experiments):,}")
        yield experiment


def _results(graph: MixedGraph, design: Experiments, most: int | None, budget: Budget) -> Iterator[Experiment]:
    return (by_separations(graph, experiment, most) for experiment in in_turn(design, budget))


def observe(graph: MixedGraph, design: Experiments | None, max_given: int | None, budget: Budget) -> Experiments:
    """The independences and dependences, with at most so many variables given."""
    design = design_for(graph.nodes, design)
    return replace(design, experiments=tuple(_results(graph, design, max_given, budget)))


@dataclass(frozen=True)
class Discrepancy:
    """Where two models differ in an experiment: in an "effect", a "covariance" or whether a pair is "independent"."""

    experiment: Experiment
    kind: str
    x: int
    y: int
    given: int
    first: Number
    second: Number


@dataclass(frozen=True)
class LinearComparison(Reportable):
    """The answer of `compare` under experiments. It is about numbers if `numeric`, and otherwise d-separations."""

    design: Experiments = field(repr=False)
    numeric: bool
    separating: Discrepancy | None

    @property
    def equivalent(self) -> bool:
        return self.separating is None


def _facts(experiment: Experiment) -> dict[tuple[str, int, int, int], Number]:
    statements = sorted(experiment.statements, key=lambda statement: statement.given.bit_count())
    return (
        {("effect", effect.cause, effect.effect, 0): effect.value for effect in experiment.effects}
        | {("covariance", u, v, 0): value for u, v, value in experiment.covariance.entries()}
        | {("independent", *statement[:3]): statement.independent for statement in statements}
    )


def first_difference(design: Experiments, a: Iterable[Experiment], b: Iterable[Experiment]) -> Discrepancy | None:
    """Where two models' results of the same experiments first differ."""
    for experiment, left, right in zip(design.experiments, map(_facts, a), map(_facts, b)):
        for key, value in left.items():
            if not are_equal(value, right[key]):
                return Discrepancy(experiment, *key, value, right[key])
    return None


def compare(graph: MixedGraph, second: MixedGraph, design: Experiments | None, budget: Budget) -> LinearComparison:
    require_same("variables", graph.nodes, second.nodes)
    design = design_for(graph.nodes, design)
    results = (_results(side, design, None, budget) for side in (graph, second))
    return LinearComparison(design, False, first_difference(design, *results))
