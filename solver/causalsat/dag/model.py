"""A directed acyclic graph on named nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, Names, in_natural_order, require_distinct, require_known
from causalsat.core.projectable import Projectable

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, init=False)
class Dag(Projectable):
    """A directed acyclic graph. Nodes and edges are kept in natural order, so equal graphs are equal values."""

    kind = "dag"
    nodes: Names
    edges: tuple[Edge, ...]

    def __init__(self, nodes: Iterable[str], edges: Iterable[Edge] = ()) -> None:
        object.__setattr__(self, "nodes", in_natural_order(nodes))
        pairs = [(u, v) for u, v in edges]
        require_distinct("node", self.nodes)
        require_known("node", (end for edge in pairs for end in edge), self.index)
        require_distinct("edge", [f"{u} -> {v}" for u, v in pairs] if len(set(pairs)) < len(pairs) else ())
        object.__setattr__(self, "edges", sorted_edges(pairs, self.index))
        try:
            _ = self.order
        except CycleError as error:
            raise InputError(f"the edges make a cycle: {' -> '.join(error.args[1])}") from None

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {node: i for i, node in enumerate(self.nodes)}

    def _grouped(self, pairs: Iterable[Edge]) -> Mapping[str, Names]:
        groups: dict[str, list[str]] = {node: [] for node in self.nodes}
        for key, value in pairs:
            groups[key].append(value)
        return {node: tuple(group) for node, group in groups.items()}

    @cached_property
    def parents(self) -> Mapping[str, Names]:
        return self._grouped((v, u) for u, v in self.edges)

    @cached_property
    def children(self) -> Mapping[str, Names]:
        return self._grouped(self.edges)

    @cached_property
    def order(self) -> Names:
        """The nodes, each after its parents."""
        return tuple(TopologicalSorter(self.parents).static_order())

    @property
    def sources(self) -> Names:
        return tuple(node for node in self.nodes if not self.parents[node])

    def reversing(self, edges: Iterable[Edge]) -> Dag:
        flipped = set(edges)
        return Dag(self.nodes, ((v, u) if (u, v) in flipped else (u, v) for u, v in self.edges))

    def to_networkx(self) -> nx.DiGraph[str]:
        return _digraph(self.nodes, self.edges)


@dataclass(frozen=True)
class EssentialGraph:
    """What the members of a class share: an edge is directed if all have it, and undirected if they differ on it."""

    nodes: Names
    directed: tuple[Edge, ...]
    undirected: tuple[Edge, ...]

    @classmethod
    def ordered(cls, nodes: Names, directed: Iterable[Edge], undirected: Iterable[Edge]) -> EssentialGraph:
        index = {node: i for i, node in enumerate(nodes)}
        upward = ((u, v) if index[u] < index[v] else (v, u) for u, v in undirected)
        return cls(nodes, sorted_edges(directed, index), sorted_edges(upward, index))

    @classmethod
    def of(cls, dag: Dag, reversible: Iterable[Edge]) -> EssentialGraph:
        free = set(reversible)
        return cls.ordered(dag.nodes, (edge for edge in dag.edges if edge not in free), free)

    def to_networkx(self) -> nx.DiGraph[str]:
        """The graph for networkx, in which an undirected edge becomes an edge each way."""
        return _digraph(self.nodes, [*self.directed, *self.undirected, *((v, u) for u, v in self.undirected)])


def sorted_edges(edges: Iterable[Edge], index: Mapping[str, int]) -> tuple[Edge, ...]:
    return tuple(sorted(edges, key=lambda edge: (index[edge[0]], index[edge[1]])))


def _digraph(nodes: Names, edges: Iterable[Edge]) -> nx.DiGraph[str]:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph
