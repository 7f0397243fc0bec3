"""A graph on named nodes with directed and bidirected edges."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, Names, in_natural_order, require_distinct, require_known
from causalsat.core.projectable import Projectable
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature

if TYPE_CHECKING:
    import networkx as nx

MAX_EDGES = 2_000_000


@dataclass(frozen=True, init=False, eq=False)
class MixedGraph(Projectable):
    """A mixed graph. `edges` holds each u -> v, and `confounded` each u <-> v. Cycles and pairs with both are allowed.

    Nodes and edges are kept in natural order. Its document is a `linear-model` without numbers.
    """

    kind = "linear-model"
    nodes: Names
    edges: Collection[Edge]
    confounded: Collection[Edge]

    def __init__(self, nodes: Iterable[str], edges: Iterable[Edge] = (), confounded: Iterable[Edge] = ()) -> None:
        object.__setattr__(self, "nodes", in_natural_order(nodes))
        require_distinct("variable", self.nodes)
        for field, pairs, arrow in ("edges", edges, "->"), ("confounded", confounded, "<->"):
            object.__setattr__(self, field, tuple(self._ordered(((pair, None) for pair in pairs), arrow)))

    def _ordered[Label](self, labelled: Iterable[tuple[Edge, Label]], arrow: str) -> dict[Edge, Label]:
        """The edges with their labels, checked and in natural order."""
        index, found = self.index, {}
        for (u, v), label in labelled:
            if u not in index or v not in index:
                require_known("variable", (u, v), index)
            key = (index[v], index[u]) if arrow == "<->" and index[v] < index[u] else (index[u], index[v])
            if u == v or key in found:
                raise InputError(f"{u} {arrow} {v} {'joins a variable to itself' if u == v else 'is repeated'}")
            found[key] = label
        return {(self.nodes[u], self.nodes[v]): found[u, v] for u, v in sorted(found)}

    @staticmethod
    def in_order(nodes: Names, edges: tuple[Edge, ...], confounded: tuple[Edge, ...]) -> MixedGraph:
        """The graph of parts that are known to be valid and in natural order, and are not checked again."""
        graph = object.__new__(MixedGraph)
        vars(graph).update(nodes=nodes, edges=edges, confounded=confounded)
        return graph

    @staticmethod
    def named(nodes: Names, graph: Adjacency) -> MixedGraph:
        """The graph with these names for its nodes."""
        pairs: dict[str, list[Edge]] = {DIRECTED: [], CONFOUNDED: []}
        for kind, u, v in graph.edges():
            pairs[kind].append((nodes[u], nodes[v]))
        if nodes == in_natural_order(nodes):
            return MixedGraph.in_order(nodes, tuple(pairs[DIRECTED]), tuple(pairs[CONFOUNDED]))
        return MixedGraph(nodes, pairs[DIRECTED], pairs[CONFOUNDED])

    def _parameters(self) -> tuple[object, ...]:
        """What a model on this graph adds to it. One that adds nothing is equal to the graph."""
        return ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixedGraph) and (
            (self.nodes, self.graph, self._parameters()) == (other.nodes, other.graph, other._parameters())
        )

    def __hash__(self) -> int:
        return hash((self.nodes, self.graph))

    @property
    def variables(self) -> Names:
        """The nodes, as documents and experiments call them."""
        return self.nodes

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {name: i for i, name in enumerate(self.nodes)}

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The directed edges and then the bidirected ones, by the positions of their ends."""
        kinds = (DIRECTED, self.edges), (CONFOUNDED, self.confounded)
        return tuple(Feature(kind, self.index[u], self.index[v]) for kind, pairs in kinds for u, v in pairs)

    @cached_property
    def graph(self) -> Adjacency:
        return Adjacency.of(len(self.nodes), self.features)

    def edges_text(self) -> str:
        marked = (self.edges, "->"), (self.confounded, "<->")
        return ", ".join(f"{u} {arrow} {v}" for pairs, arrow in marked for u, v in pairs) or "no edges"

    def to_networkx(self) -> nx.MultiDiGraph[str]:
        """The graph for networkx. Confounding is one edge with `confounded=True`."""
        import networkx as nx

        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(self.edges)
        graph.add_edges_from(self.confounded, confounded=True)
        return graph
