"""All the graphs of a kind on some nodes, and the symmetry among them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product
from typing import ClassVar

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, Supply
from causalsat_encodings.boolean.relations import Pair, Table, acyclic, ascending, equal, table, tally
from causalsat_encodings.graphs.records import Graph, GraphCircuit
from causalsat_encodings.logic.expressions import Primitive
from causalsat_encodings.logic.grounding import Guess
from causalsat_encodings.logic.relations import Closure, Loops, Nodes, Pairs
from causalsat_encodings.logic.sorts import ADMG, DAG, MIXED, NODES, set_of

Colours = Sequence[Table[int]]  # sets of nodes that move with them when they are renamed, the most telling first


def _colour(colours: Colours, v: int) -> list[int]:
    """The sets that hold the node, as a binary number with the lowest bit first."""
    return [members.get(v, FALSE) for members in reversed(colours)]


def _any_edges(circuit: Circuit, supply: Supply, nodes: Table[int], pairs: Iterable[Pair]) -> Table[Pair]:
    return table(((u, v), circuit.all([supply(u, v), nodes[u], nodes[v]])) for u, v in pairs)


class Graphs(Primitive):
    takes = (NODES,)
    has_cycles: ClassVar[bool] = False
    has_confounders: ClassVar[bool] = True

    @classmethod
    def _with(cls, circuit: Circuit, supply: Supply, nodes: Table[int], edges: Table[Pair]) -> GraphCircuit:
        pairs = combinations(sorted(nodes), 2) if cls.has_confounders else ()
        upward = _any_edges(circuit, partial(supply, "<->"), nodes, pairs)
        return GraphCircuit(circuit, nodes, edges, Table(upward | {(v, u): arc for (u, v), arc in upward.items()}))

    @classmethod
    def any(cls, circuit: Circuit, supply: Supply, nodes: Table[int]) -> tuple[GraphCircuit, int]:
        """A graph with a literal for each possible edge, and the literal "it is of this kind"."""
        edges = _any_edges(circuit, supply, nodes, permutations(nodes, 2))
        return cls._with(circuit, supply, nodes, edges), TRUE if cls.has_cycles else acyclic(circuit, edges.rows)

    @classmethod
    def ordered(cls, circuit: Circuit, supply: Supply, nodes: Table[int]) -> GraphCircuit:
        """Any graph up to the names of its nodes. In an acyclic one, edges run upwards."""
        return cls._with(circuit, supply, nodes, _any_edges(circuit, supply, nodes, combinations(nodes, 2)))

    @staticmethod
    def is_sorted(graph: GraphCircuit, colours: Colours) -> int:
        """A literal that breaks more of the symmetry of an ordered graph with coloured nodes.

        Number a DAG's nodes from the last, by always taking, of those whose children are all numbered, the one of the
        least colour, and of those the one whose children make the least binary number. If u < v and u has no child up
        to v, then u was passed over when v was taken.
        """
        circuit, nodes = graph.circuit, list(graph.nodes)

        def is_preferred(v: int, u: int) -> int:
            keys = ([*(graph.edge(w, child) for child in nodes[:v:-1]), *_colour(colours, w)] for w in (v, u))
            return ascending(circuit, keys)

        return circuit.all(
            circuit.any([*(graph.edge(u, child) for child in nodes[: v + 1]), is_preferred(v, u)])
            for u, v in combinations(nodes, 2)
        )

    @classmethod
    def unlabelled(cls, circuit: Circuit, supply: Supply, nodes: Table[int]) -> tuple[GraphCircuit, int]:
        """An ordered graph, and a literal that breaks more of its symmetry, where not every node need exist.

        Number a DAG's nodes by always taking, of those whose parents are all numbered, the one whose parents make the
        least binary number. Then edges run upwards and those numbers ascend: the next node was either passed over, or
        has the last one as a parent. The nodes that exist must come first; the others count as having every parent.
        """
        graph = cls.ordered(circuit, supply, nodes)
        rows = [[circuit.either(graph.edge(u, v), -there) for u in nodes] for v, there in nodes.items()]
        return graph, ascending(circuit, rows)

    @classmethod
    def encode(cls, circuit: Circuit, nodes: Table[int]) -> Guess:
        return Guess(lambda supply: cls.any(circuit, supply, nodes))

    @classmethod
    def meaning(cls, nodes: Nodes) -> Iterator[Graph]:
        pairs = list(combinations(sorted(nodes), 2))

        def relations(*ways: tuple[bool, bool]) -> Iterator[Pairs]:
            for choice in product(ways, repeat=len(pairs)):
                both = ((pair, pair[::-1]) for pair in pairs)
                yield frozenset(
                    pair for directions, way in zip(both, choice) for pair, is_in in zip(directions, way) if is_in
                )

        none, forward, backward, both = (False, False), (True, False), (False, True), (True, True)
        for edges in relations(none, forward, backward, *[both] * cls.has_cycles):
            if cls.has_cycles or not Loops.meaning(Closure.meaning(edges)):
                yield from (Graph(nodes, edges, arcs) for arcs in relations(none, *[both] * cls.has_confounders))


class Dags(Graphs):
    name, gives, template, has_confounders = "dags", set_of(DAG), "the DAGs on {0}", False


class Admgs(Graphs):
    name, gives, template = "admgs", set_of(ADMG), "the ADMGs on {0}"


class MixedGraphs(Graphs):
    name, gives, template, has_cycles = "mixed graphs", set_of(MIXED), "the mixed graphs on {0}", True

    @classmethod
    def ordered(cls, circuit: Circuit, supply: Supply, nodes: Table[int]) -> GraphCircuit:
        return cls.any(circuit, supply, nodes)[0]

    @staticmethod
    def is_sorted(graph: GraphCircuit, colours: Colours) -> int:
        """The nodes descend by their colours, and then by their numbers of edges out of them, of either type."""
        circuit, nodes = graph.circuit, graph.nodes
        ends = {u: [graph.edge(u, v) for v in nodes] + [*graph.confounders.rows.get(u, {}).values()] for u in nodes}
        degrees = {u: tally(circuit, literals, 2 * len(nodes)) for u, literals in ends.items()}
        return ascending(circuit, ([*degrees[v], *_colour(colours, v)] for v in reversed(nodes)))


GRAPHS = {kind.gives.member.name: kind for kind in (Dags, Admgs, MixedGraphs)}


def same_parents(graph: GraphCircuit, u: int, v: int) -> int:
    return equal(graph.circuit, (graph.edge(w, u) for w in graph.nodes), (graph.edge(w, v) for w in graph.nodes))


def interchangeable(graph: GraphCircuit, u: int, v: int) -> int:
    """Swapping the two nodes leaves the directed edges as they are."""
    nodes = graph.nodes
    same_children = equal(graph.circuit, (graph.edge(u, w) for w in nodes), (graph.edge(v, w) for w in nodes))
    return graph.circuit.both(same_parents(graph, u, v), same_children)


def some_prefix(circuit: Circuit, supply: Supply, size: int) -> Table[int]:
    """The set {0, ..., k - 1}, for any k from 1 to the size."""
    present = [TRUE]
    while len(present) < size:
        present.append(circuit.both(present[-1], supply("exists", len(present))))
    return table(enumerate(present))
