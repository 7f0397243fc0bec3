"""Binary relations on nodes: images, joins and closure."""

from itertools import product

from causalsat_encodings.boolean.circuit import FALSE, Circuit
from causalsat_encodings.boolean.relations import (
    Pair,
    Table,
    closed_superset,
    disjunctions,
    reachable,
    table,
    transitive_closure,
)
from causalsat_encodings.logic.expressions import Primitive
from causalsat_encodings.logic.grounding import DENIED
from causalsat_encodings.logic.sorts import NODE, NODES, RELATION

Nodes = frozenset[int]
Pairs = frozenset[Pair]


class Relates(Primitive):
    name, takes, template = "relates", (RELATION, NODE, NODE), "{0}({1}, {2})"
    is_cheap, signs = True, (1, 0, 0)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair], u: int, v: int) -> int:
        return relation.get((u, v), FALSE)

    @staticmethod
    def meaning(relation: Pairs, u: int, v: int) -> bool:
        return (u, v) in relation


class Image(Primitive):
    """The nodes to which some member of the set is related."""

    name, takes, gives, template, signs = "image", (RELATION, NODES), NODES, "{0}.image({1})", (1, 1)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair], nodes: Table[int]) -> Table[int]:
        rows = ((there, relation.rows.get(u, {})) for u, there in nodes.items())
        return disjunctions(circuit, ((v, circuit.both(there, pair)) for there, row in rows for v, pair in row.items()))

    @staticmethod
    def meaning(relation: Pairs, nodes: Nodes) -> Nodes:
        return frozenset(v for u, v in relation if u in nodes)


class Transpose(Primitive):
    name, takes, gives, template, signs = "transpose", (RELATION,), RELATION, "{0}.transpose()", (1,)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair]) -> Table[Pair]:
        return table(((v, u), literal) for (u, v), literal in relation.items())

    @staticmethod
    def meaning(relation: Pairs) -> Pairs:
        return frozenset((v, u) for u, v in relation)


class Join(Primitive):
    """A step of the first relation, and then a step of the second."""

    name, takes, gives, template, signs = "join", (RELATION, RELATION), RELATION, "{0}.join({1})", (1, 1)

    @staticmethod
    def encode(circuit: Circuit, first: Table[Pair], second: Table[Pair]) -> Table[Pair]:
        return disjunctions(
            circuit,
            (
                ((u, v), circuit.both(before, after))
                for (u, via), before in first.items()
                for v, after in second.rows.get(via, {}).items()
            ),
        )

    @staticmethod
    def meaning(first: Pairs, second: Pairs) -> Pairs:
        return frozenset((u, v) for (u, a), (b, v) in product(first, second) if a == b)


class Closure(Primitive):
    """One step or more."""

    name, takes, gives, template, signs = "closure", (RELATION,), RELATION, "{0}.closure()", (1,)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair]) -> Table[Pair]:
        reach = transitive_closure(circuit, relation.rows)
        return table(((u, v), literal) for u, row in reach.items() for v, literal in row.items())

    @staticmethod
    def meaning(relation: Pairs) -> Pairs:
        reached = last = relation
        while last := Join.meaning(last, relation) - reached:
            reached |= last
        return reached


class Reachable(Primitive):
    """The members of the set, and the nodes that steps lead to from them."""

    name, takes, gives, template, signs = "reachable", (RELATION, NODES), NODES, "{0}.reachable({1})", (1, 1)
    encode, one_sided = staticmethod(reachable), (DENIED, closed_superset)

    @staticmethod
    def meaning(relation: Pairs, nodes: Nodes) -> Nodes:
        return nodes | Image.meaning(Closure.meaning(relation), nodes)


class Between(Primitive):
    """The pairs that start in one set and end in the other."""

    name, takes, gives, template = "between", (RELATION, NODES, NODES), RELATION, "{0}.between({1}, {2})"
    signs = (1, 1, 1)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair], starts: Table[int], ends: Table[int]) -> Table[Pair]:
        return table(
            ((u, v), circuit.all([literal, starts.get(u, FALSE), ends.get(v, FALSE)]))
            for (u, v), literal in relation.items()
        )

    @staticmethod
    def meaning(relation: Pairs, starts: Nodes, ends: Nodes) -> Pairs:
        return frozenset((u, v) for u, v in relation if u in starts and v in ends)


class Loops(Primitive):
    """The nodes that are related to themselves."""

    name, takes, gives, template, signs = "loops", (RELATION,), NODES, "{0}.loops()", (1,)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair]) -> Table[int]:
        return table((u, literal) for (u, v), literal in relation.items() if u == v)

    @staticmethod
    def meaning(relation: Pairs) -> Nodes:
        return frozenset(u for u, v in relation if u == v)


class Ends(Primitive):
    """The nodes that are in some pair."""

    name, takes, gives, template, signs = "ends", (RELATION,), NODES, "the ends of {0}", (1,)

    @staticmethod
    def encode(circuit: Circuit, relation: Table[Pair]) -> Table[int]:
        return disjunctions(circuit, ((end, literal) for pair, literal in relation.items() for end in pair))

    @staticmethod
    def meaning(relation: Pairs) -> Nodes:
        return frozenset(end for pair in relation for end in pair)
