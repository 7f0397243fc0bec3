"""d-separation in a mixed graph whose edges are literals, as lemmas: one walk or cut at a time, or all walks at once.

Two nodes are d-connected exactly when a walk joins them whose colliders are exactly the given nodes on it. That holds
with cycles too. A walk's state is its node, and whether it arrived there by an arrowhead or by a tail. It starts as if
by a tail.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from causalsat_encodings.boolean.bitsets import image, lowest, members
from causalsat_encodings.boolean.circuit import TRUE, Circuit
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, SeparationQuery, bidirected

States = tuple[int, int]  # the nodes reached by an arrowhead, and by a tail
Lane = tuple[int, int, int]  # a question without its y: the intervened nodes, x, and the given nodes
Step = tuple[str, int]  # "->", "<-" or "<->", and the node that it leads to


def _exits(states: States, given: int, intervened: int) -> tuple[int, int]:
    """The nodes that a walk in these states may leave by a tail, and by an arrowhead."""
    heads, tails = states
    return (heads | tails) & ~given, (tails & ~given | heads & given) & ~intervened


def _layers(graph: Adjacency, start: int, given: int, intervened: int) -> Iterator[States]:
    """The states first reached from a set of nodes after 0, 1, 2, ... steps."""
    heads, tails = frontier = 0, start
    while any(frontier):
        yield frontier
        down, up = _exits(frontier, given, intervened)
        ahead = (image(graph.children, down) | image(graph.spouses, up)) & ~intervened
        frontier = ahead & ~heads, image(graph.parents, up) & ~tails
        heads, tails = heads | frontier[0], tails | frontier[1]


def reached(graph: Adjacency, start: int, given: int, intervened: int = 0) -> States:
    """The states of the walks from a set of nodes. Given nodes are among them, where a walk arrives at one."""
    heads = tails = 0
    for layer in _layers(graph, start, given, intervened):
        heads, tails = heads | layer[0], tails | layer[1]
    return heads, tails


def connections(graph: Adjacency, start: int, given: int, intervened: int = 0) -> int:
    """The nodes that are d-connected to a set, given the other given nodes."""
    heads, tails = reached(graph, start, given, intervened)
    return heads | tails


def shortest_walk(graph: Adjacency, question: SeparationQuery) -> tuple[Step, ...]:
    """A shortest walk that d-connects x and y. There must be one."""
    layers, node = [], question.y
    for heads, tails in _layers(graph, 1 << question.x, question.given, question.intervened):
        if (heads | tails) >> node & 1:
            break
        layers.append((heads, tails))
    steps, by_head = [], bool(heads >> node & 1)
    for layer in reversed(layers):
        down, up = _exits(layer, question.given, question.intervened)
        if by_head and graph.parents[node] & down:
            arrow, before = "->", lowest(graph.parents[node] & down)
        else:
            arrow, before = (
                ("<->", lowest(graph.spouses[node] & up)) if by_head else ("<-", lowest(graph.children[node] & up))
            )
        steps.append((arrow, node))
        node, by_head = before, bool((layer[0] if arrow == "->" else question.given) >> before & 1)
    return tuple(reversed(steps))


def tight_cut(graph: Adjacency, possible: Adjacency, question: SeparationQuery) -> States:
    """A set of states that a walk from x to y would have to leave, in a graph that separates them.

    It holds the states that x reaches, and all that cannot lead on to y even if every possible edge is there. So few
    edges cross from it to the rest.
    """
    heads, tails = reached(graph, 1 << question.x, question.given, question.intervened)
    given, free = question.given, ~question.intervened
    useful = frontier = 1 << question.y, 1 << question.y
    while any(frontier):
        down = image(possible.parents, frontier[0] & free) & ~given
        up = (image(possible.spouses, frontier[0] & free) | image(possible.children, frontier[1])) & free
        frontier = (down | up & given) & ~heads & ~useful[0], (down | up & ~given) & ~tails & ~useful[1]
        useful = useful[0] | frontier[0], useful[1] | frontier[1]
    return ~useful[0], ~useful[1]


class WalkLemmas:
    """Literals about walks, cuts and paths, from which lemmas are made. `edges` has one for each possible edge."""

    def __init__(self, circuit: Circuit, size: int, edges: Mapping[Feature, int]) -> None:
        self._circuit, self._edges, self._everything = circuit, edges, (1 << size) - 1
        self.possible = Adjacency.of(size, edges)

    def connecting(self, question: SeparationQuery, steps: Sequence[Step]) -> list[int]:
        """The edges of a walk. Raises ValueError unless it would connect x and y."""
        node, states, edges = question.x, (0, 1 << question.x), []
        for arrow, after in steps:
            down, up = _exits(states, question.given, question.intervened)
            if not (down if arrow == "->" else up) or (arrow != "<-" and question.intervened >> after & 1):
                raise ValueError("the walk is blocked")
            ends = (after, node) if arrow == "<-" else (node, after)
            edges.append(self._edges[Feature(DIRECTED, *ends) if arrow in ("->", "<-") else bidirected(*ends)])
            node, states = after, (0, 1 << after) if arrow == "<-" else (1 << after, 0)
        if node != question.y:
            raise ValueError("the walk ends elsewhere")
        return edges

    def leaving(self, question: SeparationQuery, cut: States) -> list[int]:
        """The edges that lead out of a cut. Raises ValueError unless a walk from x to y has to take one."""
        heads, tails = cut[0] & self._everything, cut[1] & self._everything
        if not tails >> question.x & 1 or (heads | tails) >> question.y & 1:
            raise ValueError("the cut does not part the two nodes")
        down, up = _exits((heads, tails), question.given, question.intervened)
        ahead = ~heads & ~question.intervened
        (children, parents, spouses), edges = self.possible, self._edges
        crossing = [Feature(DIRECTED, u, v) for u in members(down) for v in members(children[u] & ahead)]
        for u in members(up):
            crossing += [Feature(DIRECTED, v, u) for v in members(parents[u] & ~tails)]
            crossing += [bidirected(u, v) for v in members(spouses[u] & ahead)]
        return [edges[edge] for edge in crossing]

    def closure(self, lane: Lane, supply: Iterator[int]) -> tuple[int, dict[int, int]]:
        """All the walks from x at once: a literal that can always be made true, and an input for each node not given.

        Where the literal holds, so do the inputs of the nodes that are d-connected to x. The others are free.
        """
        intervened, x, given = lane
        circuit, edges, (children, parents, spouses) = self._circuit, self._edges, self.possible
        exits = _exits(reached(self.possible, 1 << x, given, intervened), given, intervened)
        down, up = ({v: next(supply) for v in members(nodes)} for nodes in exits)
        by_head = {v: (up if given >> v & 1 else down).get(v, TRUE) for v in members(self._everything & ~intervened)}
        by_tail = {v: up.get(v, down.get(v, TRUE)) for v in members(self._everything & ~given)}
        steps = [(down[u], Feature(DIRECTED, u, v), by_head.get(v)) for u in down for v in members(children[u])]
        steps += [(up[u], Feature(DIRECTED, v, u), by_tail.get(v)) for u in up for v in members(parents[u])]
        steps += [(up[u], bidirected(u, v), by_head.get(v)) for u in up for v in members(spouses[u])]
        clauses = [-circuit.all((left, edges[edge], -arrived)) for left, edge, arrived in steps if arrived]
        clauses += [circuit.implies(up[v], down[v]) for v in up if v in down]
        return circuit.all([by_tail[x], *clauses]), down

    def along(self, nodes: Sequence[int], start: int, end: int, avoided: int) -> int:
        """The literal that all the edges of a directed path are there.

        Raises ValueError unless it has these ends and avoids those nodes.
        """
        if (nodes[0], nodes[-1]) != (start, end) or any(avoided >> node & 1 for node in nodes[1:]):
            raise ValueError("the path is another")
        return self._circuit.all(self._edges[Feature(DIRECTED, u, v)] for u, v in pairwise(nodes))
