"""Is a user's formula or adjustment set right? A proof if it simplifies to a known one, and else random models."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Literal, NamedTuple

from causalsat.core.names import fresh_names
from causalsat.effects.adjustment import adjustment_formula, criterion_applies, is_adjustment_set
from causalsat.effects.derivation import Derivation
from causalsat.effects.discrete import DiscreteModel, Mechanism, Row
from causalsat.effects.formulas import Formula, probabilities_in, variables_in
from causalsat.effects.graphs import ancestors
from causalsat.effects.inference import Difference, Inference, difference, require_small
from causalsat.effects.question import Question
from causalsat.effects.steps import Adjustment, Step
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import minimal_subset
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.boolean.circuit import Tick, TooLargeError
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature

# The random models: how many values each variable has, and the denominator of the probabilities.
TRIALS = [(2, 10), (2, 10), (2, 10**6), (2, 10**6), (3, 10**6), (3, 10**6)]
MANY_VARIABLES = 10


class Failure(NamedTuple):
    """A model, and values at which the formula (first) is not the effect (second)."""

    model: DiscreteModel
    difference: Difference


class FormulaCheck(NamedTuple):
    """The verdict on a formula, which may be that of an adjustment set of `nodes`.

    It is `right` only by a proof. `unrefuted` means that it equals the effect in so many random models.
    """

    formula: Formula
    nodes: int | None
    verdict: Literal["right", "wrong", "unrefuted", "unknown"] = "unknown"
    failure: Failure | None = None
    trials: int = 0


def _random_model(question: Question, mentioned: int, edges: Iterable[Feature], trial: int) -> DiscreteModel:
    """A positive model with these edges. If many variables are mentioned, the isolated ones are constants."""
    names, (size, scale), rng, edges = question.names, TRIALS[trial], Random(trial), sorted(edges)
    hidden = dict(zip((edge for edge in edges if edge.type == CONFOUNDED), fresh_names("U", names)))
    joined = question.effect.do | question.effect.on | bitset_of(v for edge in edges for v in edge[1:])

    def row() -> Row:
        cuts = sorted(rng.sample(range(1, scale), size - 1))
        return tuple(Fraction(high - low, scale) for low, high in pairwise([0, *cuts, scale]))

    def mechanism(v: int) -> Mechanism:
        if mentioned.bit_count() > MANY_VARIABLES and not joined >> v & 1:
            return Mechanism((), ((Fraction(1),),))
        parents = [names[edge.u] for edge in edges if edge.type == DIRECTED and edge.v == v]
        parents += [name for edge, name in hidden.items() if v in edge[1:]]
        require_small(size * size ** len(parents))
        return Mechanism(tuple(parents), tuple(row() for _ in range(size ** len(parents))))

    return DiscreteModel({name: row() for name in hidden.values()}, {x: mechanism(v) for v, x in enumerate(names)})


def failure_in(model: DiscreteModel, question: Question, formula: Formula, tick: Tick) -> Failure | None:
    inference = Inference(model, question.names, tick)
    found = difference(inference.value(formula), inference.of(question.effect))
    return found and Failure(model, found)


def _known_formulas(derivation: Derivation, question: Question, like: Formula) -> Iterator[Formula | None]:
    """Formulas for the effect, first those on the same variables and experiments as this one."""
    effect, frame = question.effect, variables_in(like) | question.effect.free
    if is_adjustment_set(derivation.graph, effect, nodes := frame & ~effect.free):
        derivation.steps.append(Adjustment(effect, nodes))
        yield adjustment_formula(effect, nodes)
    targets = {p.do for p in probabilities_in(like)}
    used = tuple(experiment for experiment in reversed(question.experiments) if experiment.intervened in targets)
    for experiments in filter(None, dict.fromkeys([used, question.experiments])):
        yield derivation.by_districts(effect, experiments, frame)
        yield derivation.formula(effect, experiments)


def proof_of(formula: Formula, graph: Adjacency, question: Question, tick: Tick) -> list[Step] | None:
    """Steps that show that the formula gives the effect. None if it does not simplify to one that is known to."""
    derivation = Derivation(graph, tick)
    known = _known_formulas(derivation, question, formula)
    return derivation.steps if any(found is not None and derivation.equal(formula, found) for found in known) else None


def checks(graph: Adjacency, question: Question, check: FormulaCheck, budget: Budget) -> Iterator[FormulaCheck]:
    """The check, each time that more is known."""
    effect, formula, nodes = question.effect, check.formula, check.nodes
    mentioned = variables_in(formula) | effect.free
    above = ancestors(graph, mentioned)
    edges = [edge for edge in graph.edges() if above >> edge.u & above >> edge.v & 1]

    def failure(kept: list[Feature], trial: int) -> Failure | None:
        return failure_in(_random_model(question, mentioned, kept, trial), question, formula, budget.check)

    if nodes is not None and criterion_applies(graph, effect):
        if is_adjustment_set(graph, effect, nodes):
            yield check._replace(verdict="right")
            return
        yield (check := check._replace(verdict="wrong"))
        size = len(graph.parents)
        edges = minimal_subset(edges, lambda kept: not is_adjustment_set(Adjacency.of(size, kept), effect, nodes))
    elif proof_of(formula, graph, question, budget.check) is not None:
        yield check._replace(verdict="right")
        return
    try:
        for trial in range(len(TRIALS)):
            if found := failure(edges, trial):
                yield (check := check._replace(verdict="wrong", failure=found))
                yield check._replace(failure=failure(minimal_subset(edges, lambda kept: failure(kept, trial)), trial))
                return
            if check.verdict != "wrong":
                yield (check := check._replace(verdict="unrefuted", trials=trial + 1))
    except TooLargeError:
        if check.verdict == "unknown":
            raise
