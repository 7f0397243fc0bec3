"""Ancestors, districts and spanning forests in an acyclic mixed graph. A set of nodes is a bitset; -1 holds all."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush

from causalsat_encodings.boolean.bitsets import lowest, members, reachable
from causalsat_encodings.mixed.graphs import Adjacency, Feature


def without(graph: Adjacency, edges: Iterable[Feature]) -> Adjacency:
    gone = Adjacency.of(len(graph.parents), edges)
    return Adjacency(*(tuple(row & ~lost for row, lost in zip(*relations)) for relations in zip(graph, gone)))


def ancestors(graph: Adjacency, nodes: int, within: int = -1) -> int:
    """The nodes, and those with a directed path to one that stays within a set."""
    return reachable(graph.parents, nodes, ~within)


def descendants(graph: Adjacency, nodes: int, within: int = -1) -> int:
    return reachable(graph.children, nodes, ~within)


def district(graph: Adjacency, nodes: int, within: int) -> int:
    """The nodes, and those that bidirected edges within a set join to one."""
    return reachable(graph.spouses, nodes, ~within)


def districts(graph: Adjacency, nodes: int) -> Iterator[int]:
    """Those of the subgraph on these nodes."""
    while nodes:
        yield (found := district(graph, nodes & -nodes, nodes))
        nodes &= ~found


def topological_order(graph: Adjacency) -> list[int]:
    """The nodes, each after its parents. Those on or below a cycle are left out."""
    waiting = [parents.bit_count() for parents in graph.parents]
    ready, order = [v for v, count in enumerate(waiting) if not count], []
    while ready:
        order.append(u := heappop(ready))
        for v in members(graph.children[u]):
            waiting[v] -= 1
            if not waiting[v]:
                heappush(ready, v)
    return order


def cycle_in(graph: Adjacency) -> list[int]:
    """The nodes of a directed cycle, with the first again at the end; none if the graph is acyclic."""
    stuck = (1 << len(graph.parents)) - 1 - sum(1 << v for v in topological_order(graph))
    if not stuck:
        return []
    walk, v = dict[int, int](), lowest(stuck)
    while v not in walk:
        walk[v], v = len(walk), lowest(graph.parents[v] & stuck)
    return [v, *reversed(list(walk)[walk[v] :])]


def forest(relation: Sequence[int], roots: int, within: int) -> dict[int, int]:
    """A breadth-first forest: each node that the relation leads to within a set, with the one that it came from."""
    came_from, queue, unseen = {}, list(members(roots)), within & ~roots
    for u in queue:
        for v in members(relation[u] & unseen):
            came_from[v] = u
            queue.append(v)
        unseen &= ~relation[u]
    return came_from


def route(came_from: dict[int, int], v: int) -> list[int]:
    """The nodes from v to its root in a forest."""
    nodes = [v]
    while nodes[-1] in came_from:
        nodes.append(came_from[nodes[-1]])
    return nodes
