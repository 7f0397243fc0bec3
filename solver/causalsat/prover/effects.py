"""The effects of which a claim asks whether they are `identified`, each with a formula, or a hedge and two models."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from causalsat.engine.budget import Budget, StoppedError
from causalsat.prover.values import as_effect
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.definitions import Call, calls
from causalsat_encodings.logic.fixed_points import Least
from causalsat_encodings.logic.printing import naming
from causalsat_encodings.logic.quantifiers import Quantifier

if TYPE_CHECKING:
    from causalsat.effects.formulas import Probability
    from causalsat.effects.identifying import Identification
    from causalsat.mixed.model import MixedGraph
    from causalsat.prover.instances import Instance
    from causalsat.prover.values import Checks
    from causalsat_encodings.logic.expressions import Expression
    from causalsat_encodings.logic.grounding import Bindings
    from causalsat_encodings.logic.printing import Names


class Effect(NamedTuple):
    """A `call` of `identified`, on a graph that the author calls `where`.

    `answer` is that of `identify`, or None if the effect has no outcome.
    """

    call: str
    where: str
    answer: Identification | None


def _choices(binder: Binder, checks: Checks, bindings: Bindings) -> Iterator[Bindings]:
    """A quantifier's first witness, or else each choice of nodes. Sets and graphs are too many to go through."""
    if isinstance(binder, Quantifier) and (witness := next(binder.witnesses(checks, bindings), None)):
        yield witness
    elif binder.domain.sort.is_value:
        outer = bindings | {binder.itself: binder.evaluate(checks, bindings)} if isinstance(binder, Least) else bindings
        for choice in product(binder.members(checks, bindings), repeat=len(binder.elements)):
            yield outer | dict(zip(binder.elements, choice))


def _mentions(
    formula: Expression, checks: Checks, bindings: Bindings, names: Names
) -> Iterator[tuple[Call, Bindings, Names]]:
    """The calls of `identified`, each with the values and the names of the variables there."""
    if not any(calls(part, "identified") for part in formula.walk()):
        return
    for part in [formula.domain] if isinstance(formula, Binder) else formula.parts:
        yield from _mentions(part, checks, bindings, names)
    match formula:
        case Call() if calls(formula, "identified"):
            yield formula, bindings, names
        case Call(definition=definition):
            values = [part.evaluate(checks, bindings) for part in formula.parts]
            yield from _mentions(definition.body, checks, definition.bindings(values), formula.inner_names(names))
        case Binder():
            inner = naming(names, {variable: variable.label for variable in formula.bound})
            for chosen in _choices(formula, checks, bindings):
                yield from _mentions(formula.body, checks, chosen, inner)


def _answer(diagram: MixedGraph, effect: Probability) -> Identification:
    """It keeps its budget, so it gets one of its own: that of a worker could not be sent back with the proof."""
    from causalsat.effects.identifying import identify
    from causalsat.effects.question import Question
    from causalsat.mixed.evidence import Experiment

    passive = Experiment(False, 0, first(len(diagram.nodes)))
    answer = replace(identify(diagram, Question(diagram.nodes, effect, (passive,)), Budget()), is_to_be_repaired=False)
    answer.explain()
    if answer.stopped:
        raise StoppedError(answer.stopped)
    return answer


def effects_in(instance: Instance, checks: Checks) -> tuple[Effect, ...]:
    """Those of its claim's assumptions and conclusion, each once."""
    claim, effects = instance.claim, {}
    for call, bindings, names in _mentions(claim.negation, checks, instance.bindings, claim.glossary.names):
        graph, *sets = (part.evaluate(checks, bindings) for part in call.parts)
        diagram, effect = asked = as_effect(graph, sets, call.parts[0].sort)
        if asked not in effects:
            answer = _answer(diagram, effect) if effect.on else None
            effects[asked] = Effect(str(call.text(names)), str(call.parts[0].text(names)), answer)
    return tuple(effects.values())
