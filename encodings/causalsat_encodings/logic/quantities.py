"""Real numbers. In a circuit each is a ratio of polynomials. Directly it is exact, or NaN where it is undefined."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from causalsat_encodings.algebra.polynomials import ZERO, number
from causalsat_encodings.algebra.ratios import Ratio
from causalsat_encodings.boolean.circuit import TRUE, Circuit
from causalsat_encodings.boolean.relations import Table
from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Constant, Primitive
from causalsat_encodings.logic.grounding import EXACT, Bindings, Ground, Grounder, Value
from causalsat_encodings.logic.printing import Level, Names, Text
from causalsat_encodings.logic.sorts import NODES, QUANTITY, ClaimError


def fixed_members(nodes: Table[int]) -> list[int]:
    """The members of a set that a quantity is computed from."""
    if any(literal != TRUE for literal in nodes.values()):
        raise ClaimError("a sum or an experiment needs a set that is not computed from edges; take it from node_sets")
    return sorted(nodes)


def sign_of(value: Value) -> int | None:
    """Of an exact number. Irrational numbers may cancel, so sympy is asked to prove that one is zero."""
    if isinstance(value, Fraction | int | float):
        return (value > 0) - (value < 0) if value == value else None
    return None if value.has(float("nan")) else 0 if value.equals(0) else 1 if value > 0 else -1


class Rational(Constant):
    name = "rational"

    @classmethod
    def of(cls, argument: object) -> Rational:
        if not isinstance(argument, str) or not re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", argument):
            raise ClaimError("this is not a fraction")
        return cls(QUANTITY, argument)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return lambda _: Ratio(number(Fraction(self.argument)))

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Fraction:
        return Fraction(self.argument)


class Algebra(Primitive):
    takes, level, is_cheap = (QUANTITY, QUANTITY), Level.SUM, True


class Add(Algebra):
    name, gives, template = "add", QUANTITY, "{0} + {1}"
    meaning = operator.add

    @staticmethod
    def encode(circuit: Circuit, a: Ratio, b: Ratio) -> Ratio:
        return a.plus(b)


class Subtract(Algebra):
    name, gives, template = "subtract", QUANTITY, "{0} - {1}"
    meaning = operator.sub

    @staticmethod
    def encode(circuit: Circuit, a: Ratio, b: Ratio) -> Ratio:
        return a.plus(b._replace(numerator=-b.numerator))


class Multiply(Algebra):
    name, gives, template, level = "multiply", QUANTITY, "{0} * {1}", Level.PRODUCT
    meaning = operator.mul

    @staticmethod
    def encode(circuit: Circuit, a: Ratio, b: Ratio) -> Ratio:
        return a.times(b)


class Equal(Algebra):
    """It is false if either side is undefined."""

    name, template, level = "equal", "{0} = {1}", Level.COMPARISON

    def function(self, grounder: Grounder, polarity: int) -> Callable[[Ratio, Ratio], int]:
        return lambda a, b: grounder.signs.is_zero(Subtract.encode(grounder.circuit, a, b))

    @staticmethod
    def meaning(a: Value, b: Value) -> bool:
        return sign_of(a - b) == 0


class Greater(Algebra):
    """It is false if either side is undefined."""

    name, template, level = "greater", "{0} > {1}", Level.COMPARISON

    def function(self, grounder: Grounder, polarity: int) -> Callable[[Ratio, Ratio], int]:
        return lambda a, b: grounder.signs.is_positive(Subtract.encode(grounder.circuit, a, b))

    @staticmethod
    def meaning(a: Value, b: Value) -> bool:
        return sign_of(a - b) == 1


class Sum(Binder):
    name, over, body_sort, gives, signs = "sum", NODES, QUANTITY, QUANTITY, (0, 0)

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        domain, body = self.domain.compile(grounder, EXACT), self.body.compile(grounder, EXACT)

        def ground(bindings: Bindings) -> Ratio:
            terms = (body(bindings | {self.bound[0]: node}) for node in fixed_members(domain(bindings)))
            return reduce(Ratio.plus, terms, Ratio(ZERO))

        return ground

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        nodes = self.members(evaluation, bindings)
        return sum(self.body.evaluate(evaluation, bindings | {self.bound[0]: node}) for node in nodes)

    def text(self, names: Names) -> Text:
        return Text(f"(sum over {self.clause(names, self.bound, self.body)})")
