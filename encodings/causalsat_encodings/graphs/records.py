"""A graph as a record of its nodes and two relations, and a world as a graph with the targets of an intervention."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, memoized
from causalsat_encodings.boolean.relations import (
    Pair,
    Rows,
    Table,
    certain,
    closed_superset,
    disjunctions,
    table,
    transitive_closure,
)
from causalsat_encodings.graphs.connections import HEAD, TAIL, OpenWalks, arrival, open_steps
from causalsat_encodings.logic.expressions import Expression, Primitive
from causalsat_encodings.logic.grounding import Value
from causalsat_encodings.logic.relations import Between, Nodes, Pairs, Transpose
from causalsat_encodings.logic.sorts import EDGED, GRAPH, MIXED, NODES, RELATION, STRUCTURE, Sort, set_of, world_of


class Graph(NamedTuple):
    """The direct value of a graph. `confounders` holds both (u, v) and (v, u) for each edge u <-> v."""

    nodes: Nodes
    edges: Pairs = frozenset()
    confounders: Pairs = frozenset()


class GraphCircuit:
    """A graph whose nodes and edges are literals. Edges join two different nodes that exist."""

    def __init__(
        self, circuit: Circuit, nodes: Table[int], edges: Table[Pair], confounders: Table[Pair] | None = None
    ) -> None:
        self.circuit, self.nodes, self.edges = circuit, nodes, edges
        self.confounders: Table[Pair] = Table() if confounders is None else confounders

    def edge(self, u: int, v: int) -> int:
        return self.edges.get((u, v), FALSE)

    @cached_property
    def _walks(self) -> OpenWalks:
        return OpenWalks(self.circuit, self.edges, self.confounders)

    @memoized
    def _open_walks(self, given: Table[int]) -> OpenWalks:
        return self._walks.through(self.nodes, given, blocking=given)

    @cached_property
    def ancestors(self) -> Rows:
        """For each node, those at or above it."""
        above = transitive_closure(self.circuit, Transpose.encode(self.circuit, self.edges).rows)
        return defaultdict(dict, {v: above.get(v, {}) | {v: TRUE} for v in self.nodes})

    def connected(self, u: int, v: int, given: Table[int]) -> int:
        """They are d-connected, if neither is given. With no collider to open or confounder, they share an ancestor."""
        if u == v:
            return TRUE
        if given or self.confounders:
            return self._open_walks(given).connected(u, v)
        above, others = self.ancestors[u], self.ancestors[v]
        return self.circuit.any([self.circuit.both(path, others.get(top, FALSE)) for top, path in above.items()])

    @memoized
    def _open_steps(self, given: Table[int]) -> Table[Pair]:
        return open_steps(self.circuit, self.edges, self.confounders, given)

    @memoized
    def _perhaps_reached(self, start: int, given: Table[int]) -> Table[int]:
        return closed_superset(self.circuit, self._open_steps(given), certain([arrival(start, TAIL)]))

    def perhaps_connected(self, u: int, v: int, given: Table[int]) -> int:
        """They are `connected`, or its own inputs say so. Where the given nodes are known, it is exact."""
        if set(given.values()) <= {TRUE}:
            return self.connected(u, v, given)
        reached = self._perhaps_reached(max(u, v), given)
        return self.circuit.any(reached.get(arrival(min(u, v), mark), FALSE) for mark in (TAIL, HEAD))

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> GraphCircuit:
        nodes = self.nodes.substituted(circuit, value)
        return GraphCircuit(
            circuit, nodes, *(pairs.substituted(circuit, value) for pairs in (self.edges, self.confounders))
        )

    def concrete(self, truth: Callable[[int], bool]) -> Graph:
        return Graph(self.nodes.concrete(truth), self.edges.concrete(truth), self.confounders.concrete(truth))


class GraphOn(Primitive):
    """The graph on some nodes with the edges among them. Loops are left out, and confounding goes both ways.

    Its `kind` says only what its rewirings are. A stored one is always a mixed graph.
    """

    name, takes, template, signs = "graph on", (NODES, RELATION, RELATION), "graph_on({0}, {1}, {2})", (1, 1, 1)
    gives = MIXED

    def __init__(self, *parts: Expression, kind: Sort = MIXED) -> None:
        super().__init__(*parts)
        self.sort = kind.owned_by(self.sort.owner)

    @property
    def head(self) -> Hashable:
        return self.name, self.sort.name

    @staticmethod
    def encode(circuit: Circuit, nodes: Table[int], edges: Table[Pair], confounders: Table[Pair]) -> GraphCircuit:
        def among(pairs: Table[Pair]) -> list[tuple[Pair, int]]:
            return [
                ((u, v), literal) for (u, v), literal in Between.encode(circuit, pairs, nodes, nodes).items() if u != v
            ]

        both_ways = ((pair, literal) for (u, v), literal in among(confounders) for pair in ((u, v), (v, u)))
        return GraphCircuit(circuit, nodes, table(among(edges)), disjunctions(circuit, both_ways))

    @staticmethod
    def meaning(nodes: Nodes, edges: Pairs, confounders: Pairs) -> Graph:
        possible = frozenset((u, v) for u in nodes for v in nodes if u != v)
        return Graph(nodes, possible & edges, possible & (confounders | {(v, u) for u, v in confounders}))


class Field(Primitive):
    """A part of a record. It is found in the same way in the circuit and directly."""

    is_cheap, sees_twins = True, None

    @classmethod
    def encode(cls, circuit: Circuit, record: Value) -> Value:
        return cls.meaning(record)


class NodesOf(Field):
    name, takes, gives, template, signs = "nodes", (EDGED,), NODES, "{0}.nodes", (1,)
    meaning = attrgetter("nodes")


class EdgesOf(Field):
    name, takes, gives, template, signs = "edges", (EDGED,), RELATION, "{0}.edges", (1,)
    meaning = attrgetter("edges")


class ConfoundersOf(Field):
    name, takes, gives, template, signs = "confounders", (GRAPH,), RELATION, "{0}.confounders", (1,)
    meaning = attrgetter("confounders")


class World(NamedTuple):
    """The direct value of a world: a graph or a measurement model, and the nodes that are intervened on."""

    base: Value
    targets: Nodes


class WorldCircuit:
    def __init__(self, base: Value, targets: Table[int]) -> None:
        self.base, self.targets = base, targets

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> WorldCircuit:
        return WorldCircuit(self.base.substituted(circuit, value), self.targets.substituted(circuit, value))

    def concrete(self, truth: Callable[[int], bool]) -> World:
        return World(self.base.concrete(truth), self.targets.concrete(truth))


class Under(Primitive):
    name, takes, gives, template = "under", (GRAPH, NODES), world_of(GRAPH), "{0}.do({1})"
    meaning = World

    @staticmethod
    def encode(circuit: Circuit, graph: GraphCircuit, targets: Table[int]) -> WorldCircuit:
        return WorldCircuit(graph, targets)


class Worlds(Primitive):
    """The graph under no intervention, and under an intervention on each node."""

    name, takes, gives, template = "worlds", (GRAPH,), set_of(world_of(GRAPH)), "{0}.worlds"

    @staticmethod
    def encode(circuit: Circuit, graph: GraphCircuit) -> Table[WorldCircuit]:
        singles = ((WorldCircuit(graph, certain([v])), there) for v, there in graph.nodes.items())
        return table([(WorldCircuit(graph, Table()), TRUE), *singles])

    @staticmethod
    def meaning(graph: Graph) -> Sequence[World]:
        return [World(graph, frozenset()), *(World(graph, frozenset([v])) for v in sorted(graph.nodes))]


class BaseOf(Field):
    name, takes, gives, template = "base", (world_of(STRUCTURE),), STRUCTURE, "{0}.graph"
    meaning = attrgetter("base")


class TargetsOf(Field):
    name, takes, gives, template = "targets", (world_of(STRUCTURE),), NODES, "{0}.targets"
    meaning = attrgetter("targets")
