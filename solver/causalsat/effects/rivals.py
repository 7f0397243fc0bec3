"""Two models that agree on all the data and differ on an effect, with the exact check that they do."""

from typing import NamedTuple

from causalsat.core.names import Names, names_in
from causalsat.effects.discrete import DiscreteModel
from causalsat.effects.formulas import Probability
from causalsat.effects.inference import Difference, Inference, difference
from causalsat.effects.question import Question
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.boolean.circuit import Tick


class Rivals(NamedTuple):
    first: DiscreteModel
    second: DiscreteModel
    difference: Difference


def _taking_part(names: Names, first: DiscreteModel, second: DiscreteModel) -> int:
    """The variables but those that are isolated in both models, with one positive distribution."""
    mechanisms = [*first.variables.values(), *second.variables.values()]
    causes = {parent for mechanism in mechanisms for parent in mechanism.parents}

    def is_idle(name: str) -> bool:
        own = first.variables[name]
        return name not in causes and not own.parents and all(own.table[0]) and own == second.variables[name]

    return bitset_of(v for v, name in enumerate(names) if not is_idle(name))


def as_rivals(first: DiscreteModel, second: DiscreteModel, question: Question, tick: Tick) -> Rivals | None:
    """The two, if they have one positive distribution under each set of targets, and differ on the effect."""
    names, selected = question.names, question.selected
    a, b = Inference(first, names, tick), Inference(second, names, tick)
    active, units = _taking_part(names, first, second), dict.fromkeys(names_in(selected, names), 1)
    for held in question.targets:
        data = Probability(active & ~held & ~selected, selected, held)
        if difference(shown := a.of(data).where(units), b.of(data).where(units)) or not shown.values.all():
            return None
    found = difference(a.of(question.effect), b.of(question.effect))
    return found and Rivals(first, second, found)
