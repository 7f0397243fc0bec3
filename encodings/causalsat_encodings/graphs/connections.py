"""Connection in a graph whose edges are literals, as a circuit (Hyttinen, Eberhardt and Järvisalo, 2014).

The nodes are let into the walks one at a time. A given node joins two arrowheads. One that does not block joins two
ends of which one is a tail, or two arrowheads by way of a walk from it back to itself with a tail at each end. Such a
node is asked only for a tail or for either mark, so a solver that learns of a connection need not find out its marks.
"""

from collections.abc import Iterable, Mapping

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, memoized
from causalsat_encodings.boolean.relations import Pair, Table, disjunctions

TAIL, HEAD, EITHER = range(3)
End = tuple[int, int]  # a node, and the mark that the walk has there


class Joins:
    """The literals that there is a walk of some kind, from those of its parts. These are gates."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    def any(self, literals: Iterable[int]) -> int:
        return self.circuit.any(literals)

    def collider(self, shorter: int, first: int, second: int) -> int:
        """There is a shorter walk, or two halves that meet head to head."""
        return self.circuit.either(shorter, self.circuit.both(first, second))

    def passage(self, shorter: int, first: int, second: int, first_tail: int, second_tail: int, loop: int) -> int:
        """There is a shorter walk, or two halves that meet at a tail: one's own, or that of a loop between them."""
        both = self.circuit.both
        return self.any([shorter, both(first_tail, second), both(first, second_tail), both(both(first, loop), second)])


class OpenWalks:
    """Those of one edge. `through` gives those with more inner nodes. Only confounders with u < v are read."""

    def __init__(
        self, circuit: Circuit, edges: Mapping[Pair, int], confounders: Mapping[Pair, int], joins: Joins | None = None
    ) -> None:
        self.joins, self._edges, self._confounders = joins or Joins(circuit), edges, confounders

    def through(self, nodes: Iterable[int], given: Mapping[int, int], blocking: Mapping[int, int]) -> OpenWalks:
        """The open walks with these inner nodes. Questions that agree on the first nodes share that work."""
        walks = self
        for z in nodes:
            walks = walks._also_through(z, given.get(z, FALSE), blocking.get(z, FALSE))
        return walks

    @memoized
    def _also_through(self, z: int, is_given: int, blocks: int) -> OpenWalks:
        return _Longer(self, z, is_given, blocks)

    def connected(self, u: int, v: int) -> int:
        """Of two different nodes, neither of which is given."""
        return self.between((u, EITHER), (v, EITHER))

    def between(self, start: End, end: End) -> int:
        (u, at_u), (v, at_v) = sorted((start, end))
        return self.joins.any(
            edges.get(pair, FALSE)
            for edges, pair, marks in (
                (self._edges, (u, v), (TAIL, HEAD)),
                (self._edges, (v, u), (HEAD, TAIL)),
                (self._confounders, (u, v), (HEAD, HEAD)),
            )
            if at_u in (marks[0], EITHER) and at_v in (marks[1], EITHER)
        )


class _Longer(OpenWalks):
    """The shorter walks, and those that also pass through z. No walk needs to come back to where it is asked to end."""

    def __init__(self, shorter: OpenWalks, z: int, is_given: int, blocks: int) -> None:
        self.joins, self._shorter, self._z, self._is_given, self._blocks = shorter.joins, shorter, z, is_given, blocks

    @memoized
    def between(self, start: End, end: End) -> int:
        if start > end:
            return self.between(end, start)
        joins, before, z = self.joins, self._shorter.between, self._z
        walk, both = before(start, end), joins.circuit.both
        if z in (start[0], end[0]):
            return walk
        head, tail, either = (z, HEAD), (z, TAIL), (z, EITHER)
        if self._is_given != FALSE:
            walk = joins.collider(walk, both(self._is_given, before(start, head)), before(head, end))
        if self._blocks != TRUE:
            halves = both(-self._blocks, before(start, either)), both(-self._blocks, before(either, end))
            walk = joins.passage(walk, *halves, before(start, tail), before(tail, end), before(tail, tail))
        return walk


def arrival(v: int, mark: int) -> int:
    """A number for the state of a walk that has reached this node with this mark."""
    return 2 * v + mark


def open_steps(
    circuit: Circuit, edges: Mapping[Pair, int], confounders: Mapping[Pair, int], given: Mapping[int, int]
) -> Table[Pair]:
    """The relation "a d-connecting walk can go on from this arrival to that". Its colliders are its given nodes."""
    steps = [
        *((u, TAIL, HEAD, v, edge) for (u, v), edge in edges.items()),
        *((v, HEAD, TAIL, u, edge) for (u, v), edge in edges.items()),
        *((u, HEAD, HEAD, v, edge) for (u, v), edge in confounders.items()),
    ]

    def is_open(u: int, before: int, after: int) -> int:
        return given.get(u, FALSE) if before == after == HEAD else -given.get(u, FALSE)

    return disjunctions(
        circuit,
        (
            ((arrival(u, before), arrival(v, at_v)), circuit.both(edge, is_open(u, before, at_u)))
            for u, at_u, at_v, v, edge in steps
            for before in (TAIL, HEAD)
        ),
    )
