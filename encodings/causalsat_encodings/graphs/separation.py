"""d-separation, and the sigma-separation of Forré and Mooij (2017) for graphs with cycles.

A path is open if each collider on it is given or an ancestor of a given node, and no other node on it blocks it. Under
d-separation a given node blocks it. Under sigma-separation it must also point, along the path, out of its cycles.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from causalsat_encodings.boolean.circuit import FALSE, Circuit
from causalsat_encodings.boolean.relations import Table, table
from causalsat_encodings.graphs.connections import OpenWalks
from causalsat_encodings.graphs.records import Graph, GraphCircuit
from causalsat_encodings.logic.expressions import Primitive
from causalsat_encodings.logic.grounding import ASSERTED
from causalsat_encodings.logic.relations import Closure, Nodes, Pairs
from causalsat_encodings.logic.sorts import GRAPH, NODES


class Path(NamedTuple):
    """Its nodes, and between each two an arrow: "->", "<-" or "<->"."""

    nodes: tuple[int, ...]
    arrows: tuple[str, ...] = ()


def _shortest_open_path(graph: Graph, starts: Nodes, ends: Nodes, given: Nodes, passable: Pairs) -> Path | None:
    """By the passable directed edges only. A shortest open walk repeats no node, or a shortcut would be open."""
    opened = given | {u for u, v in Closure.meaning(graph.edges) if v in given}
    steps = sorted(
        [(u, "->", v) for u, v in passable]
        + [(v, "<-", u) for u, v in passable]
        + [(u, "<->", v) for u, v in graph.confounders]
    )
    reached = {(start, False): Path((start,)) for start in sorted(starts)}
    pending = list(reached)
    for node, by_head in pending:
        path = reached[node, by_head]
        if node in ends:
            return path
        for u, arrow, v in steps:
            state = v, arrow != "<-"
            if u == node and state not in reached and (node in opened or not by_head or arrow == "->"):
                reached[state] = Path((*path.nodes, v), (*path.arrows, arrow))
                pending.append(state)
    return None


def _none_connected(
    circuit: Circuit, connected: Callable[[int, int], int], a: Table[int], b: Table[int], given: Table[int]
) -> int:
    def is_separated(u: int, v: int) -> int:
        are_free = circuit.both(-given.get(u, FALSE), -given.get(v, FALSE))
        return FALSE if are_free == FALSE or u == v else circuit.both(are_free, -connected(u, v))

    return circuit.all(circuit.implies(circuit.both(a[u], b[v]), is_separated(u, v)) for u in a for v in b)


def _surely_separated(circuit: Circuit, graph: GraphCircuit, a: Table[int], b: Table[int], given: Table[int]) -> int:
    return _none_connected(circuit, partial(graph.perhaps_connected, given=given), a, b, given)


class Separation(Primitive):
    """Each node of one set is separated from each of the other. A node is not separated from itself, nor if given."""

    takes, signs = (GRAPH, NODES, NODES, NODES), (-1, -1, -1, 0)
    adjective = "open"

    @staticmethod
    def connection(graph: GraphCircuit, given: Table[int]) -> Callable[[int, int], int]:
        """In the circuit: whether two nodes that are not given are connected."""
        raise NotImplementedError

    @staticmethod
    def passable(graph: Graph, given: Nodes) -> Pairs:
        """Directly: the directed edges that an open path may use."""
        raise NotImplementedError

    @classmethod
    def encode(cls, circuit: Circuit, graph: GraphCircuit, a: Table[int], b: Table[int], given: Table[int]) -> int:
        return _none_connected(circuit, cls.connection(graph, given), a, b, given)

    @classmethod
    def open_path(cls, graph: Graph, a: Nodes, b: Nodes, given: Nodes) -> Path | None:
        return _shortest_open_path(graph, a - given, b - given, given, cls.passable(graph, given))

    @classmethod
    def meaning(cls, graph: Graph, a: Nodes, b: Nodes, given: Nodes) -> bool:
        return not (a and b) or (given.isdisjoint(a | b) and cls.open_path(graph, a, b, given) is None)


class DSeparated(Separation):
    name, template = "d-separated", "{0}.separated({1}, {2}, {3})"
    one_sided = ASSERTED, _surely_separated

    @staticmethod
    def connection(graph: GraphCircuit, given: Table[int]) -> Callable[[int, int], int]:
        return partial(graph.connected, given=given)

    @staticmethod
    def passable(graph: Graph, given: Nodes) -> Pairs:
        return frozenset((u, v) for u, v in graph.edges if u not in given)


class SigmaSeparated(Separation):
    name, template = "sigma-separated", "{0}.sigma_separated({1}, {2}, {3})"
    adjective = "sigma-open"

    @staticmethod
    def connection(graph: GraphCircuit, given: Table[int]) -> Callable[[int, int], int]:
        circuit, paths = graph.circuit, Closure.encode(graph.circuit, graph.edges)
        passable = table(
            ((u, v), circuit.both(edge, circuit.implies(given.get(u, FALSE), paths.get((v, u), FALSE))))
            for (u, v), edge in graph.edges.items()
        )
        return OpenWalks(circuit, passable, graph.confounders).through(graph.nodes, given, blocking={}).connected

    @staticmethod
    def passable(graph: Graph, given: Nodes) -> Pairs:
        paths = Closure.meaning(graph.edges)
        return frozenset((u, v) for u, v in graph.edges if u not in given or (v, u) in paths)
