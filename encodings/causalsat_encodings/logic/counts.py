"""Whole numbers: how many members satisfy a condition, sums and differences, and comparisons."""

import operator
from functools import partial, reduce
from itertools import product, starmap
from typing import NamedTuple

from causalsat_encodings.boolean.circuit import Circuit, TooLargeError
from causalsat_encodings.boolean.relations import at_least
from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Constant, Primitive
from causalsat_encodings.logic.grounding import Bindings, Ground, Grounder
from causalsat_encodings.logic.printing import Level, Names, Text
from causalsat_encodings.logic.sorts import COUNT, ClaimError

MOST_TERMS = 100_000


class Tally(NamedTuple):
    """The offset plus the number of the literals that are true."""

    literals: tuple[int, ...] = ()
    offset: int = 0


class WholeNumber(Constant):
    name = "whole number"

    @classmethod
    def of(cls, argument: object) -> WholeNumber:
        if type(argument) is not int:
            raise ClaimError(f"expected a count or a whole number, got {type(argument).__name__}")
        return cls(COUNT, argument)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return lambda _: Tally((), int(self.argument))

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> int:
        return int(self.argument)


class Cardinality(Binder):
    """How many choices of members, one for each variable, satisfy the body."""

    name, gives, arity, sees_twins = "count", COUNT, None, "it counts observed variables"

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        each = self.instances(grounder)
        return lambda bindings: Tally(tuple(literal for _, literal in each(bindings)))

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> int:
        return sum(1 for _ in self.satisfying(evaluation, bindings))

    def text(self, names: Names) -> Text:
        is_plain = len(self.bound) == 1 and self.body.text(names).words == "true"
        return Text(f"count({self.domain.text(names) if is_plain else self.clause(names, self.bound, self.body)})")


class Arithmetic(Primitive):
    takes, level, is_cheap = (COUNT, COUNT), Level.COMPARISON, True


class Plus(Arithmetic):
    name, gives, template, level, signs = "plus", COUNT, "{0} + {1}", Level.SUM, (1, 1)
    meaning = operator.add

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> Tally:
        return Tally(a.literals + b.literals, a.offset + b.offset)


class Minus(Arithmetic):
    name, gives, template, level, signs = "minus", COUNT, "{0} - {1}", Level.SUM, (1, -1)
    meaning = operator.sub

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> Tally:
        """To take away the true literals, add the false ones and take away all."""
        return Tally((*a.literals, *(-literal for literal in b.literals)), a.offset - b.offset - len(b.literals))


class Times(Arithmetic):
    name, gives, template, level = "times", COUNT, "{0} * {1}", Level.PRODUCT
    meaning = operator.mul

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> Tally:
        def scaled(literals: tuple[int, ...], factor: int) -> Tally:
            if abs(factor) * len(literals) > MOST_TERMS:
                raise TooLargeError(f"a product of counts has more than {MOST_TERMS:,} terms")
            return (
                Tally(literals * factor) if factor >= 0 else Minus.encode(circuit, Tally(), Tally(literals * -factor))
            )

        pairs = Tally(tuple(starmap(circuit.both, product(a.literals, b.literals))), a.offset * b.offset)
        return reduce(
            partial(Plus.encode, circuit), (scaled(a.literals, b.offset), scaled(b.literals, a.offset)), pairs
        )


class AtLeast(Arithmetic):
    name, template, signs = ">=", "{0} >= {1}", (1, -1)
    negated = "{0} < {1}"
    meaning = operator.ge

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> int:
        literals, offset = Minus.encode(circuit, a, b)
        return at_least(circuit, -offset, literals)


class AtMost(Arithmetic):
    name, template, signs = "<=", "{0} <= {1}", (-1, 1)
    negated = "{0} > {1}"
    meaning = operator.le

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> int:
        return -AtLeast.encode(circuit, a, b._replace(offset=b.offset + 1))


class AsMany(Arithmetic):
    name, template, negated = "as many", "{0} = {1}", "{0} != {1}"
    meaning = operator.eq

    @staticmethod
    def encode(circuit: Circuit, a: Tally, b: Tally) -> int:
        return circuit.both(AtLeast.encode(circuit, a, b), AtMost.encode(circuit, a, b))
