"""And, or, not, implies and iff."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from causalsat_encodings.boolean.circuit import FALSE
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Expression, Variable
from causalsat_encodings.logic.grounding import Bindings, Ground, Grounder
from causalsat_encodings.logic.printing import Level, Names, Text
from causalsat_encodings.logic.sorts import FORMULA, result_sort


class Connective(Expression):
    """An operator on formulas. It has `arity` parts, or any number if that is None."""

    sees_twins = None
    arity: ClassVar[int | None] = None

    def __init__(self, *parts: Expression) -> None:
        found = [part.sort for part in parts]
        super().__init__(result_sort([FORMULA] * (self.arity or len(parts)), FORMULA, found), parts)

    @classmethod
    def assembled(cls, bound: Sequence[Variable], parts: Sequence[Expression]) -> Expression:
        return cls(*parts)

    def text(self, names: Names) -> Text:
        operands = (part.text(names).within(Level.CONNECTIVE) for part in self.parts)
        return Text(f" {self.name} ".join(operands), Level.CONNECTIVE)


def _conjunction(grounder: Grounder, signed: Iterable[tuple[Expression, int]], sign: int, polarity: int) -> Ground:
    """`sign` times the conjunction of the signed parts. Parts after one that is constantly false are not built."""
    parts = [(part.compile(grounder, polarity * sign * factor), factor) for part, factor in signed]
    conjoin = grounder.circuit.all

    def ground(bindings: Bindings) -> int:
        literals = []
        for part, factor in parts:
            literal = factor * part(bindings)
            if literal == FALSE:
                return sign * FALSE
            literals.append(literal)
        return sign * conjoin(literals)

    return ground


class Junction(Connective):
    """A conjunction if its `sign` is 1, and a disjunction if it is -1."""

    sign: ClassVar[int]

    def __init__(self, *parts: Expression) -> None:
        super().__init__(*parts)
        self.signs = [1] * len(parts)

    @classmethod
    def operands(cls, formula: Expression) -> Sequence[Expression]:
        return formula.parts if isinstance(formula, cls) else [formula]

    @classmethod
    def of(cls, formulas: Iterable[Expression]) -> Expression:
        """With the brackets of nested ones removed."""
        parts = [part for formula in formulas for part in cls.operands(formula)]
        return parts[0] if len(parts) == 1 else cls(*parts)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return _conjunction(grounder, ((part, self.sign) for part in self.parts), self.sign, polarity)

    def text(self, names: Names) -> Text:
        return super().text(names) if self.parts else Text("true" if self.sign > 0 else "false")


class And(Junction):
    name, sign = "and", 1

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        return all(part.evaluate(evaluation, bindings) for part in self.parts)


class Or(Junction):
    name, sign = "or", -1

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        return any(part.evaluate(evaluation, bindings) for part in self.parts)


class Not(Connective):
    name, arity, signs = "not", 1, (-1,)

    @staticmethod
    def of(formula: Expression) -> Expression:
        return formula.parts[0] if isinstance(formula, Not) else Not(formula)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        inner = self.parts[0].compile(grounder, -polarity)
        return lambda bindings: -inner(bindings)

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        return not self.parts[0].evaluate(evaluation, bindings)

    def text(self, names: Names) -> Text:
        return self.parts[0].text_of_negation(names)


class Implies(Connective):
    name, arity, signs = "implies", 2, (-1, 1)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return _conjunction(grounder, zip(self.parts, (1, -1)), -1, polarity)

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        premise, conclusion = self.parts
        return not premise.evaluate(evaluation, bindings) or bool(conclusion.evaluate(evaluation, bindings))


class Iff(Connective):
    name, arity = "iff", 2

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        left, right = self.parts
        both_ways = Implies(left, right), Implies(right, left)
        return _conjunction(grounder, zip(both_ways, (1, 1)), 1, polarity)

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        left, right = (bool(part.evaluate(evaluation, bindings)) for part in self.parts)
        return left == right
