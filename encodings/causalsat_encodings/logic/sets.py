"""Members and sets. A relation is a set of pairs, so the operators on sets serve it too."""

import operator
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

from causalsat_encodings.boolean.circuit import FALSE, Circuit, Supply, constant
from causalsat_encodings.boolean.relations import EMPTY, Table, certain, disjunctions, table
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Primitive
from causalsat_encodings.logic.grounding import Bindings, Ground, Grounder, Guess
from causalsat_encodings.logic.printing import Level
from causalsat_encodings.logic.sorts import ELEMENT, MEMBER, NODES, RELATION, SHARED, Sort, set_of

SET = set_of(MEMBER)
BY_EQUALITY = "it compares observed variables for equality, as `sparse` does"


class Same(Primitive):
    name, takes, template, level = "=", (ELEMENT, ELEMENT), "{0} = {1}", Level.COMPARISON
    is_cheap, sees_twins, negated = True, BY_EQUALITY, "{0} != {1}"
    meaning = operator.eq

    @staticmethod
    def encode(circuit: Circuit, a: int, b: int) -> int:
        return constant(a == b)


class Has(Primitive):
    name, takes, template, level = "in", (SET, MEMBER), "{1} in {0}", Level.COMPARISON
    is_cheap, sees_twins, signs, negated = True, None, (1, 0), "{1} not in {0}"
    meaning = operator.contains

    @staticmethod
    def encode[Member](circuit: Circuit, members: Table[Member], member: Member) -> int:
        return members.get(member, FALSE)


class NoNodes(Primitive):
    name, takes, gives, template = "no nodes", (), NODES, "{{}}"
    meaning = frozenset

    @staticmethod
    def encode(circuit: Circuit) -> Table[int]:
        return EMPTY


class NoPairs(NoNodes):
    name, gives = "no pairs", RELATION


class AllNodes(Primitive):
    """The nodes that the graphs of a claim have in common."""

    name, takes, template = "all nodes", (), "the nodes"

    def sort_of(self, found: Sequence[Sort]) -> Sort:
        super().sort_of(found)
        return NODES.owned_by(SHARED)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return lambda _: grounder.nodes

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> frozenset[int]:
        return evaluation.nodes


class Singleton(Primitive):
    """It is printed as its member, which stands for it wherever a set is wanted."""

    name, takes, gives, template = "singleton", (ELEMENT,), set_of(ELEMENT), "{0}"
    sees_twins = BY_EQUALITY

    @staticmethod
    def encode(circuit: Circuit, member: int) -> Table[int]:
        return certain([member])

    @staticmethod
    def meaning(member: int) -> frozenset[int]:
        return frozenset([member])


class SetOperator(Primitive):
    takes, gives, level, sees_twins = (SET, SET), SET, Level.SUM, None


class Union(SetOperator):
    name, template, signs = "|", "{0} | {1}", (1, 1)
    meaning = operator.or_

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> Table[Member]:
        return disjunctions(circuit, [*a.items(), *b.items()]) if a and b else a or b


class Intersection(SetOperator):
    name, template, signs = "&", "{0} & {1}", (1, 1)
    meaning = operator.and_

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> Table[Member]:
        return table((member, circuit.both(literal, b.get(member, FALSE))) for member, literal in a.items())


class Difference(SetOperator):
    name, template, signs = "-", "{0} - {1}", (1, -1)
    meaning = operator.sub

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> Table[Member]:
        return table((member, circuit.both(literal, -b.get(member, FALSE))) for member, literal in a.items())


class Within(Primitive):
    name, takes, template, signs, sees_twins = "within", (SET, SET), "{0}.within({1})", (-1, 1), None
    meaning = operator.le

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> int:
        return circuit.all(circuit.implies(literal, b.get(member, FALSE)) for member, literal in a.items())


class Equals(Primitive):
    name, takes, template, sees_twins = "equals", (SET, SET), "{0}.equals({1})", None
    meaning = operator.eq

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> int:
        return circuit.both(Within.encode(circuit, a, b), Within.encode(circuit, b, a))


class Meets(Primitive):
    name, takes, template, signs, sees_twins = "meets", (SET, SET), "{0}.meets({1})", (1, 1), None

    @staticmethod
    def encode[Member](circuit: Circuit, a: Table[Member], b: Table[Member]) -> int:
        return circuit.any(Intersection.encode(circuit, a, b).values())

    @staticmethod
    def meaning[Member](a: frozenset[Member], b: frozenset[Member]) -> bool:
        return not a.isdisjoint(b)


class IsEmpty(Primitive):
    name, takes, template, signs, sees_twins = "is empty", (SET,), "{0}.is_empty()", (-1,), None
    meaning = operator.not_

    @staticmethod
    def encode[Member](circuit: Circuit, members: Table[Member]) -> int:
        return -circuit.any(members.values())


class Subsets(Primitive):
    name, takes, gives, template = "subsets", (SET,), set_of(SET), "the subsets of {0}"
    signs, sees_twins = (1,), "it uses arbitrary sets of observed variables"

    @staticmethod
    def encode[Member](circuit: Circuit, whole: Table[Member]) -> Guess:
        def make(supply: Supply) -> tuple[Table[Member], int]:
            subset = table((member, supply(member)) for member in whole)
            return subset, Within.encode(circuit, subset, whole)

        return Guess(make, len(whole))

    @staticmethod
    def meaning(whole: frozenset[int]) -> Iterator[frozenset[Hashable]]:
        """The smallest first."""
        return (frozenset(subset) for size in range(len(whole) + 1) for subset in combinations(sorted(whole), size))
