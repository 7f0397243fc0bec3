"""What `identify` is asked, from a user's names: the effect, the data, and a formula to check."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.names import names_in
from causalsat.effects.formulas import Probability, alone, probabilities_in
from causalsat.effects.question import Question
from causalsat.formats.files import Location, name_of, read_text
from causalsat.formats.loading import in_file
from causalsat.formats.located import Located, Origin
from causalsat.formats.syntax import parse
from causalsat.formats.variables import Variables
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat_encodings.boolean.bitsets import first

if TYPE_CHECKING:
    from causalsat.effects.checking import FormulaCheck
    from causalsat.effects.formulas import Formula


def read_effect(variables: Variables, do: object, on: object, given: object) -> Probability:
    sets = {"--do": variables.bitset(do), "--on": variables.bitset(on), "--given": variables.bitset(given)}
    for option, role in ("--do", "an exposure"), ("--on", "an outcome"):
        if not sets[option]:
            raise InputError(f"the effect needs {role}: give {option}, or mark one in the diagram")
    for one, other in ("--do", "--on"), ("--do", "--given"), ("--on", "--given"):
        if both := sets[one] & sets[other]:
            raise InputError(f"{names_in(both, variables.names)[0]!r} is on both sides: in {one} and in {other}")
    return Probability(sets["--on"], sets["--given"], sets["--do"])


def data_in(variables: Variables, design: Experiments | None) -> tuple[Experiment, ...]:
    """The experiments with data. A passive one on all variables is assumed, unless the design has passive ones."""
    passive = Experiment(False, 0, first(len(variables.names)))
    if design is None:
        return (passive,)
    if any(experiment.unknown_target for experiment in design.experiments):
        raise InputError("to identify an effect from an experiment, its target must be known")
    if soft := next((experiment for experiment in design.experiments if experiment.soft_targets), None):
        raise InputError(
            f"{soft.label(design.variables)}: a soft intervention gives neither the passive distribution nor that "
            "under do(), so `identify` cannot use its data; leave it out of --experiments"
        )

    def placed(nodes: int) -> int:
        return variables.bitset(names_in(nodes, design.variables))

    stated = [Experiment(False, placed(e.intervened), placed(e.observed), e.name) for e in design.experiments]
    stated += [passive] * all(experiment.intervened for experiment in stated)
    return tuple(sorted(set(stated), key=lambda e: (e.intervened.bit_count(), -e.observed.bit_count(), e)))


def under_selection(question: Question, selected: int) -> Question:
    """The question with passive data on the other variables, from the units in which these are 1."""
    if both := selected & question.effect.free:
        raise InputError(
            f"{names_in(both, question.names)[0]!r} is marked selected, so the data show only one value of it"
        )
    shown = Experiment(False, 0, first(len(question.names)) & ~selected)
    return Question(question.names, question.effect, (shown,), selected)


def _from_data(data: Located, variables: Variables) -> Formula:
    """An expression, or the whole JSON of an answer that has one."""
    from causalsat.formats.estimands import from_tree

    return from_tree(data.by_name().get("expression", data), variables)


def _read(source: Location | Mapping[str, object], variables: Variables, effect: Probability) -> Formula | int:
    from causalsat.formats.estimands import from_text

    if isinstance(source, Mapping):
        return _from_data(Located(source, Origin("the formula")), variables)
    is_file = not isinstance(source, str) or source == "-" or (source not in variables.index and os.path.isfile(source))
    name, text = (name_of(source), read_text(source)) if is_file else ("the formula", str(source))
    with in_file(name):
        if text.lstrip().startswith("{") and '":' in text.replace(" ", ""):
            return _from_data(Located(parse(text), Origin(name, text)), variables)
        return from_text(text, variables, effect)


def check_in(
    variables: Variables, question: Question, formula: Location | Mapping[str, object] | None, adjust: object
) -> FormulaCheck | None:
    """The check to be made of a formula, or of a set to adjust for. It may use only the data that are assumed."""
    if formula is None and adjust is None:
        return None
    from causalsat.effects.adjustment import adjustment_formula
    from causalsat.effects.checking import FormulaCheck

    if formula is not None and adjust is not None:
        raise InputError("give either --formula or --adjust")
    effect = question.effect
    found = variables.bitset(adjust) if formula is None else _read(formula, variables, effect)
    if isinstance(found, int) and (both := found & (effect.do | effect.on)):
        raise InputError(
            f"{names_in(both, question.names)[0]!r} is on both sides: in the effect and in the adjustment set"
        )
    nodes = found & ~effect.given if isinstance(found, int) else None
    check = FormulaCheck(adjustment_formula(effect, nodes or 0) if isinstance(found, int) else found, nodes)
    if unseen := sorted(p for p in probabilities_in(check.formula) if not question.shows(p)):
        raise InputError(
            f"the formula needs {question.text(alone(unseen[0]))}, which the data that are assumed do not give"
        )
    return check
