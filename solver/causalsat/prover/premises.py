"""The premises inside a formula: the left side of each implication, and "is a member" for each `for_all`."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from typing import NamedTuple

from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.connectives import And, Implies, Not, Or
from causalsat_encodings.logic.definitions import Call, Definition
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.fixed_points import Least
from causalsat_encodings.logic.printing import Names, naming
from causalsat_encodings.logic.quantifiers import Exists, ForAll
from causalsat_encodings.measurement.rivals import Determined


class Premise(NamedTuple):
    """`met` says that some values of the variables around it meet it, and with it the premises that it lies under."""

    text: str
    met: Expression
    under: tuple[Premise, ...] = ()

    def within(self, context: Callable[[Expression], Expression]) -> Premise:
        return Premise(self.text, context(self.met), tuple(inner.within(context) for inner in self.under))


@singledispatch
def premises(formula: Expression, names: Names) -> Iterator[Premise]:
    """The outermost ones that its author wrote. Each holds those that lie `under` it."""
    for part in formula.parts:
        yield from premises(part, names)


@premises.register
def _(formula: Implies, names: Names) -> Iterator[Premise]:
    premise, conclusion = formula.parts
    yield from premises(premise, names)
    under = (inner.within(lambda met: And(premise, met)) for inner in premises(conclusion, names))
    yield Premise(str(premise.text(names)), premise, tuple(under))


def _in_body(binder: Binder, names: Names) -> Iterator[Premise]:
    def for_some(met: Expression) -> Expression:
        for variable in binder.elements[::-1]:
            met = Exists([variable], binder.domain, met)
        return met

    inner = naming(names, {variable: variable.label for variable in binder.bound})
    return (premise.within(for_some) for premise in premises(binder.body, inner))


@premises.register
def _(formula: Binder, names: Names) -> Iterator[Premise]:
    yield from premises(formula.domain, names)
    yield from _in_body(formula, names)


@premises.register
def _(formula: ForAll, names: Names) -> Iterator[Premise]:
    yield from premises(formula.domain, names)
    is_member = Exists(formula.bound, formula.domain, And())
    yield Premise(formula.clause(names, formula.bound, And()), is_member, tuple(_in_body(formula, names)))


@premises.register
def _(formula: Least, names: Names) -> Iterator[Premise]:
    """The rule's premises are read at the fixed point."""

    def at_the_fixed_point(met: Expression) -> Expression:
        return Call(Definition("", [*formula.free, formula.itself], met), *formula.free, formula)

    yield from premises(formula.domain, names)
    yield from (inner.within(at_the_fixed_point) for inner in _in_body(formula, names))


@premises.register
def _(formula: Determined, names: Names) -> Iterator[Premise]:
    """Some rival meets the hypothesis exactly if the hypothesis does not imply a falsehood."""
    if And.operands(formula.hypothesis):
        (rival,), is_unmet = formula.bound, formula.with_parts([formula.domain, Implies(formula.hypothesis, Or())])
        yield Premise(str(formula.hypothesis.text(naming(names, {rival: rival.label}))), Not(is_unmet))


@premises.register
def _(formula: Call, names: Names) -> Iterator[Premise]:
    definition = formula.definition

    def called(met: Expression) -> Expression:
        return Call(Definition(definition.name, definition.parameters, met), *formula.parts)

    for part in formula.parts:
        yield from premises(part, names)
    if not definition.is_built_in:
        yield from (inner.within(called) for inner in premises(definition.body, formula.inner_names(names)))
