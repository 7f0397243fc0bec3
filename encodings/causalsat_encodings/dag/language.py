"""What a formula can say of a DAG. `circuit.DagCircuit` gives each word its meaning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from causalsat_encodings.formula import Domain, Formula, Term, atom, domain, exists, of_sort

Graph = TypeVar("Graph", bound="SymbolicGraph", covariant=True)


class SymbolicGraph(Term):
    """What a DAG and the latent graph of a measurement model have in common.

    Graphs with the same `owner` have the same nodes. It ends the sorts of nodes and worlds, which keeps others apart.
    """

    def __init__(self, sort: str, variable: str, node_sort: str, owner: str) -> None:
        super().__init__(sort, variable)
        self.node_sort = node_sort + owner
        self.owner = owner

    def _node(self, variable: str) -> Term:
        return Term(self.node_sort, variable)

    def node(self, term: Term) -> Term:
        """The term, if it is a node of this graph."""
        return of_sort(self.node_sort, term)

    def node_domain(self, name: str, *terms: Term) -> Domain[Term]:
        return domain(name, self._node, self, *terms)

    @property
    def nodes(self) -> Domain[Term]:
        return self.node_domain("nodes")

    @property
    def sources(self) -> Domain[Term]:
        return self.nodes.where(lambda v: self.parents(v).is_empty())

    @property
    def rewirings(self) -> Domain[SymbolicGraph]:
        """Every DAG on the same nodes."""
        return domain("rewirings", self.sibling, self)

    def sibling(self, variable: str) -> SymbolicGraph:
        """A variable for another graph on the same nodes."""
        return SymbolicGraph("a graph", variable, self.node_sort.removesuffix(self.owner), self.owner)

    def parents(self, v: Term) -> Domain[Term]:
        return self.node_domain("parents", self.node(v))

    def edge(self, u: Term, v: Term) -> Formula:
        return self.parents(v).has(u)

    def adjacent(self, u: Term, v: Term) -> Formula:
        return self.edge(u, v) | self.edge(v, u)


class World(Term, Generic[Graph]):
    """A graph under one intervention, or under none. The target has lost its incoming edges."""

    def __init__(self, graph: Graph, variable: str | int | None) -> None:
        super().__init__(f"a world{graph.owner}", variable)
        self.graph = graph

    def intervenes_on(self, v: Term) -> Formula:
        return Formula(("same", self.variable, self.graph.node(v).variable))

    def ancestors(self, v: Term) -> Domain[Term]:
        """The nodes with a directed path to v, and v itself."""
        return self.graph.node_domain("ancestors", self, self.graph.node(v))

    def connections(self, v: Term) -> Domain[Term]:
        """The nodes d-connected to v given nothing: those that share an ancestor with it."""
        return self.graph.node_domain("connections", self, self.graph.node(v))

    def connected(self, u: Term, v: Term) -> Formula:
        return self.connections(v).has(u)

    def separated(self, u: Term, v: Term, given: Domain[Term] | None = None) -> Formula:
        """The nodes are d-separated. That is false if they are equal or if either is among those given."""
        if given is None:
            return ~self.connected(u, v)
        graph = self.graph
        return with_set(graph, given, lambda z: atom("separated", graph, self, graph.node(u), graph.node(v), z))


def node_set_sort(graph: SymbolicGraph) -> str:
    return f"a set of nodes{graph.owner}"


class NodeSet(Domain[Term], Term):
    """A variable that stands for a set of nodes."""

    def __init__(self, graph: SymbolicGraph, variable: str) -> None:
        Term.__init__(self, node_set_sort(graph), variable)
        members = graph.node_domain("nodes_in", self)
        Domain.__init__(self, members.tree, members.element)


def node_sets(graph: SymbolicGraph) -> Domain[NodeSet]:
    """Every set of the graph's nodes."""
    return domain("node_sets", lambda variable: NodeSet(graph, variable), graph)


def with_set(graph: SymbolicGraph, nodes: Domain[Term], body: Callable[[Term], Formula]) -> Formula:
    """The body, of a variable that stands for this set of nodes."""
    if isinstance(nodes, NodeSet):
        return body(of_sort(node_set_sort(graph), nodes))
    return exists(node_sets(graph), lambda z: z.equals(nodes) & body(z))


class SymbolicDag(SymbolicGraph):
    """Any DAG. All the DAGs of one claim have the same nodes."""

    def __init__(self, variable: str) -> None:
        super().__init__("a DAG", variable, "a node", owner="")

    @property
    def worlds(self) -> Domain[World[SymbolicDag]]:
        """The graph under no intervention, and under an intervention on each node."""
        return domain("targets", lambda variable: World(self, variable), self)

    @property
    def observational(self) -> World[SymbolicDag]:
        return World(self, None)

    def do(self, v: Term) -> World[SymbolicDag]:
        return World(self, self.node(v).variable)

    def children(self, v: Term) -> Domain[Term]:
        return self.nodes.where(lambda child: self.edge(v, child))
