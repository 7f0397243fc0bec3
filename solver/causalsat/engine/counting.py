"""Counting without listing: how many models there are, what share of them has each fact, and uniform samples.

A counter sees no lemma that is still to come, so it needs a complete formula. What all models share is put into that
as constants. The rest falls into parts with no input in common, whose counts multiply. Each part is compiled into a
decision diagram, from which the inputs that are no part of a model are quantified away.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.engine.backbone import backbone
from causalsat.engine.budget import ticking
from causalsat.engine.child import ChildError, in_child
from causalsat.engine.diagrams_process import Part, count_parts
from causalsat.engine.search import Search
from causalsat.engine.space import Countable, Fact, Formula
from causalsat_encodings.boolean.bitsets import lowest, members, union
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, TooLargeError

NODES_PER_GATE = 8  # building a gate takes about as long as so many nodes of a diagram


class Counts[ModelType](NamedTuple):
    """The numbers of models and of classes, and the share of the models that have each fact.

    Each sample passes the direct check when it is asked for.
    """

    models: int
    classes: int
    shares: dict[Fact, Fraction]
    samples: Iterator[ModelType]


def _cone(circuit: Circuit, literals: Iterable[int]) -> list[int]:
    """The variables that these literals depend on, each after its operands."""
    found, pending = set(), list(map(abs, literals))
    while pending:
        if (variable := pending.pop()) not in found:
            found.add(variable)
            pending += map(abs, circuit.operands[variable])
    return sorted(found)


def _conjuncts(circuit: Circuit, literal: int) -> Iterator[int]:
    pending = [literal]
    while pending:
        literal = pending.pop()
        if literal > 0 and circuit.operands[literal]:
            pending += reversed(circuit.operands[literal])
        elif literal != TRUE:
            yield literal


def _disjoint(sets: Iterable[int]) -> list[int]:
    """The unions of the bitsets that overlap, directly or by way of others."""
    merged: list[int] = []
    for own in sorted(set(sets), key=int.bit_count, reverse=True):
        merged = [*(other for other in merged if not other & own), own | union(o for o in merged if o & own)]
    return sorted(merged)


def _interleaved(inputs: int, decisions: int, conditions: Iterable[int]) -> list[int]:
    """The inputs in a diagram's order. Each that is no decision stands by a decision in a short condition on it."""
    place = {x: x for x in members(inputs & decisions)}
    for own in sorted((own for own in conditions if own & decisions), key=int.bit_count):
        place = dict.fromkeys(members(own & ~decisions), lowest(own & decisions)) | place
    return sorted(members(inputs), key=lambda x: (place.get(x, 0), decisions >> x & 1))


class _Residue:
    """What is left of a formula once the known literals are constants. Its first inputs are the open decisions."""

    def __init__(self, formula: Formula, known: Collection[int], decisions: Sequence[int]) -> None:
        self.circuit = circuit = Circuit(formula.circuit.tick)
        values = {abs(literal): TRUE if literal > 0 else FALSE for literal in (TRUE, *known)}
        values |= {decision: circuit.input() for decision in decisions}
        self.decisions = {values[decision]: decision for decision in decisions}

        def value(literal: int) -> int:
            return values[literal] if literal > 0 else -values[-literal]

        for variable in _cone(formula.circuit, [*formula.conditions, *formula.facts.values()]):
            if operands := formula.circuit.operands[variable]:
                values[variable] = circuit.all(map(value, operands))
            elif variable not in values:
                values[variable] = circuit.input()
        self.conditions = list(dict.fromkeys(_conjuncts(circuit, circuit.all(map(value, formula.conditions)))))
        self.facts = {fact: value(literal) for fact, literal in formula.facts.items()}
        confirm(FALSE not in self.conditions, "a complete formula has no model")

    def parts(self) -> Iterator[Part]:
        circuit = self.circuit
        inputs: dict[int, int] = {}  # of each variable, as a bitset
        facts = [literal for literal in dict.fromkeys(self.facts.values()) if abs(literal) != TRUE]
        for variable in _cone(circuit, roots := [*self.decisions, *self.conditions, *facts]):
            operands = circuit.operands[variable]
            inputs[variable] = union(inputs[abs(operand)] for operand in operands) if operands else 1 << variable
        decisions = union(1 << decision for decision in self.decisions)
        for part in _disjoint(inputs[abs(root)] for root in roots):
            circuit.tick()
            conditions, own = ([x for x in some if inputs[abs(x)] & part] for some in (self.conditions, facts))
            confirm(not any(inputs[abs(x)] & ~decisions for x in own), "a fact rests on more than the model")
            yield (
                {gate: circuit.operands[gate] for gate in _cone(circuit, conditions + own) if circuit.operands[gate]},
                list(members(part & decisions)),
                _interleaved(part, decisions, [inputs[abs(condition)] for condition in conditions]),
                [(condition, set(members(inputs[abs(condition)] & ~decisions))) for condition in conditions],
                own,
            )


def _within(formula: Formula, gates: int) -> Formula | None:
    """The formula with all its conditions built, unless they take more than so many gates."""
    conditions, most = [], len(formula.circuit.operands) + gates
    with suppress(TooLargeError):
        for condition in ticking(formula.conditions, formula.circuit.tick):
            if len(formula.circuit.operands) > most:
                return None
            conditions.append(condition)
        return formula._replace(conditions=conditions)
    return None


def counts[ModelType](
    search: Search[ModelType], countable: Countable, samples: int, seed: int, effort: int
) -> Counts[ModelType] | None:
    """The counts of a search that has several models, or None if they take more effort than so many nodes."""
    budget = search.budget
    status = backbone(search, {x: x for x in (*countable.decisions, *countable.auxiliaries)})
    known = {x if status[x] == "present" else -x for x in status if status[x] in ("present", "absent")}
    budget.check()
    budget.report("compiling a decision diagram")
    if not (formula := _within(countable.formula(known), effort // NODES_PER_GATE)):
        return None
    residue = _Residue(formula, known, [x for x in countable.decisions if x not in known and -x not in known])
    parts = list(residue.parts())
    within_classes = {new for new, decision in residue.decisions.items() if decision in countable.within_classes}
    try:
        counted = in_child(count_parts, parts, within_classes, samples + 1, seed, effort, tick=budget.check)
    except ChildError:
        return None
    if counted is None:
        return None

    def sample(number: int) -> ModelType:
        drawn = (
            residue.decisions[decision] * (1 if own[3][number] >> place & 1 else -1)
            for part, own in zip(parts, counted)
            for place, decision in enumerate(part[1])
        )
        assignment = search.find(*drawn)
        confirm(assignment, "something was counted that is no model")
        assert assignment
        return search.space.models_of(assignment).first

    sample(samples)  # one is checked in any case
    shares = {TRUE: Fraction(1), FALSE: Fraction(0)}
    for part, (models, _, having, _) in zip(parts, counted):
        shares |= {fact: Fraction(number, models) for fact, number in zip(part[4], having)}
    return Counts(
        prod(own[0] for own in counted),
        prod(own[1] for own in counted),
        {fact: shares[literal] for fact, literal in residue.facts.items()},
        map(sample, range(samples)),
    )
