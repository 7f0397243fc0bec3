"""The latent projection of a mixed graph (Verma and Pearl 1990), which keeps the d-separations among the other nodes.

It has u -> v if a directed path from u to v passes only hidden nodes. It has u <-> v if a path without a collider
passes only hidden nodes, and has arrowheads at both u and v. A cycle with at most one observed node leaves no trace,
so the projection of a cyclic graph may be acyclic.
"""

from collections.abc import Collection, Sequence

from causalsat.core.errors import InputError
from causalsat.core.names import require_known
from causalsat.mixed.model import MAX_EDGES, MixedGraph
from causalsat_encodings.boolean.bitsets import bitset_of, image, lowest, members
from causalsat_encodings.mixed.graphs import Adjacency


def _postorder(children: Sequence[int], nodes: int) -> list[int]:
    """The nodes as a depth-first search among them leaves them: apart from cycles, each after its children."""
    order, path = [], list[int]()
    while nodes or path:
        if unseen := nodes & children[path[-1]] if path else nodes:
            path.append(lowest(unseen))
            nodes ^= 1 << path[-1]
        else:
            order.append(path.pop())
    return order


def _spread(sets: list[int], steps: Sequence[tuple[int, int]]) -> list[int]:
    """The least sets that hold these, such that for each step (u, v) the set of v holds that of u."""
    before = None
    while sets != before:
        before, sets = sets, sets.copy()
        for u, v in steps:
            sets[v] |= sets[u]
    return sets


def projected(graph: Adjacency, hidden: int) -> Adjacency:
    """The projection with the same numbering, in which the hidden nodes have no edges."""
    order = _postorder(graph.children, hidden)
    upward = [(h, v) for h in order for v in members(graph.parents[h])]
    downward = [(h, v) for h in reversed(order) for v in members(graph.children[h])]
    children = _spread([row & ~hidden for row in graph.children], upward)
    parents = _spread([row & ~hidden for row in graph.parents], downward)
    # An arrowhead into a node comes out at these observed nodes.
    exits = [row if hidden >> v & 1 else 1 << v for v, row in enumerate(children)]
    spouses = [image(exits, row) if row else 0 for row in graph.spouses]
    for h in order:
        spouses[h] |= exits[h]
    spouses = _spread(spouses, downward)
    kept = [0 if hidden >> v & 1 else ~(1 << v) for v in range(len(exits))]
    return Adjacency(*(tuple(map(int.__and__, rows, kept)) for rows in (children, parents, spouses)))


def projection(graph: MixedGraph, hidden: Collection[str]) -> MixedGraph:
    """The graph on the nodes that are not hidden, without numbers."""
    require_known("variable", hidden, graph.index)
    names, left_out = graph.nodes, bitset_of(graph.index[h] for h in hidden)
    children, _, spouses = projected(graph.graph, left_out)
    later_spouses = tuple([row >> v << v for v, row in enumerate(spouses)])
    if sum(map(int.bit_count, children + later_spouses)) > MAX_EDGES:
        raise InputError(f"its projection on the observed nodes has more than the limit of {MAX_EDGES:,} edges")
    edges, confounded = (
        tuple([(u, names[v]) for u, row in zip(names, rows) if row for v in members(row)])
        for rows in (children, later_spouses)
    )
    return MixedGraph.in_order(tuple([u for v, u in enumerate(names) if not left_out >> v & 1]), edges, confounded)
