"""The latent projection of a mixed graph (Verma and Pearl 1990), which keeps the d-separations among the other nodes.

It has u -> v if a directed path from u to v passes only hidden nodes. It has u <-> v if a path without a collider
passes only hidden nodes, and has arrowheads at both u and v.
"""

from collections.abc import Collection, Iterable, Mapping

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, Names, require_known
from causalsat.mixed.model import MAX_EDGES, MixedGraph
from causalsat_encodings.boolean.bitsets import members


def _exits(observed: Names, hidden: Collection[str], edges: Iterable[Edge]) -> Mapping[str, int]:
    """For each node, a bitset of the first observed nodes on the directed paths from it. An observed one is its own."""
    exits = dict.fromkeys(hidden, 0) | {v: 1 << i for i, v in enumerate(observed)}
    hidden_parents: dict[str, list[str]] = {}
    for u, v in edges:
        if u in hidden:
            hidden_parents.setdefault(v, []).append(u)
    changed = {v for v in observed if v in hidden_parents}
    while changed:
        last, changed = changed, set()
        for v in last:
            for h in hidden_parents.get(v, ()):
                if exits[v] & ~exits[h]:
                    exits[h] |= exits[v]
                    changed.add(h)
    return exits


def projection(graph: MixedGraph, hidden: Collection[str]) -> MixedGraph:
    """The graph on the nodes that are not hidden, without numbers.

    A cycle with at most one such node leaves no trace, so the projection of a cyclic graph may be acyclic.
    """
    require_known("variable", hidden, graph.index)
    hidden = set(hidden)
    observed = tuple(v for v in graph.nodes if v not in hidden)
    exits, children, spouses = _exits(observed, hidden, graph.edges), [0] * len(observed), [0] * len(observed)
    for u, v in graph.edges:
        if u not in hidden:
            children[exits[u].bit_length() - 1] |= exits[v]
    forks = {(exits[h], exits[h]) for h in hidden}
    for u, v in graph.confounded:
        forks |= {(exits[u], exits[v]), (exits[v], exits[u])}
    for left, right in forks:
        for i in members(left):
            spouses[i] |= right
    children = [row & ~(1 << i) for i, row in enumerate(children)]
    spouses = [row >> (i + 1) << (i + 1) for i, row in enumerate(spouses)]
    if sum(map(int.bit_count, children + spouses)) > MAX_EDGES:
        raise InputError(f"its projection on the observed nodes has more than the limit of {MAX_EDGES:,} edges")
    edges, confounded = (
        tuple([(u, observed[j]) for u, row in zip(observed, rows) if row for j in members(row)])
        for rows in (children, spouses)
    )
    return MixedGraph.in_order(observed, edges, confounded)
