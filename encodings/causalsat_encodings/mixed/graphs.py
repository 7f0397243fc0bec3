"""A mixed graph on numbered nodes, and the things that can be asked of it."""

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import image, lowest, members, reachable

DIRECTED, CONFOUNDED, TOTAL = "directed", "confounded", "total"


class Feature(NamedTuple):
    """The edge u -> v, the edge u <-> v with u < v, or the total effect of u on v. u <-> u is an error variance."""

    type: str
    u: int
    v: int


def bidirected(u: int, v: int) -> Feature:
    return Feature(CONFOUNDED, min(u, v), max(u, v))


def possible_edges(size: int) -> list[Feature]:
    directed = [Feature(DIRECTED, u, v) for u, v in permutations(range(size), 2)]
    return directed + [Feature(CONFOUNDED, u, v) for u, v in combinations(range(size), 2)]


def possible_totals(size: int) -> list[Feature]:
    return [Feature(TOTAL, u, v) for u, v in permutations(range(size), 2)]


class Adjacency(NamedTuple):
    """A mixed graph as three relations, each with a bitset for each node."""

    children: tuple[int, ...]
    parents: tuple[int, ...]
    spouses: tuple[int, ...]

    @classmethod
    def of(cls, size: int, edges: Iterable[Feature]) -> Adjacency:
        children, parents, spouses = [0] * size, [0] * size, [0] * size
        for kind, u, v in edges:
            forward, backward = (children, parents) if kind == DIRECTED else (spouses, spouses)
            forward[u] |= 1 << v
            backward[v] |= 1 << u
        return cls(tuple(children), tuple(parents), tuple(spouses))

    def edges(self) -> Iterator[Feature]:
        yield from (Feature(DIRECTED, u, v) for u, row in enumerate(self.children) for v in members(row))
        yield from (Feature(CONFOUNDED, u, v) for u, row in enumerate(self.spouses) for v in members(row) if u < v)

    def has(self, feature: Feature) -> bool:
        """Whether the graph has an edge. A total effect counts as there if a directed path is."""
        kind, u, v = feature
        row = self.children[u] if kind == DIRECTED else self.spouses[u] if kind == CONFOUNDED else self.below(u, 0)
        return bool(row >> v & 1)

    def below(self, u: int, avoided: int) -> int:
        """The descendants of u, itself included, by directed paths that enter no avoided node."""
        return reachable(self.children, 1 << u, avoided)

    def above(self, v: int, intervened: int) -> int:
        """The ancestors of v, itself included, by directed paths that start from and pass no intervened node."""
        return reachable(self.parents, 1 << v, intervened)

    def path(self, u: int, v: int, avoided: int) -> tuple[int, ...]:
        """The nodes of a shortest directed path from u to v that enters no avoided node. There must be one."""
        layers, reached = [1 << u], 1 << u
        while not reached >> v & 1:
            layers.append(image(self.children, layers[-1]) & ~reached & ~avoided)
            reached |= layers[-1]
        nodes = [v]
        for layer in reversed(layers[:-1]):
            nodes.append(lowest(layer & self.parents[nodes[-1]]))
        return tuple(reversed(nodes))

    def is_acyclic(self) -> bool:
        return not any(self.below(v, 0) & parents for v, parents in enumerate(self.parents))

    def degree(self, v: int) -> int:
        return sum(relation[v].bit_count() for relation in self)


class SeparationQuery(NamedTuple):
    """The question whether the given nodes d-separate x and y, once the intervened have lost their arrowheads."""

    intervened: int
    x: int
    given: int
    y: int
