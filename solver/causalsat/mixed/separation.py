"""d-separation in a mixed graph, computed directly, for many questions at once.

Questions that differ only in y share a lane, and a set of lanes is one int. One search then follows the walks of all
lanes together.
"""

from collections.abc import Collection, Iterator
from itertools import combinations
from math import comb

from causalsat_encodings.boolean.bitsets import members, subsets, wide_bitset
from causalsat_encodings.boolean.circuit import TooLargeError
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, SeparationQuery
from causalsat_encodings.mixed.rules import Stated
from causalsat_encodings.mixed.walks import Step

MAX_QUESTIONS = 1_000_000


class Lanes:
    """Statements of independence, packed into lanes, the smaller given sets first.

    `independent[y]` and `dependent[y]` hold the lanes in which that is stated of y.
    """

    def __init__(self, size: int, stated: Collection[Stated]) -> None:
        self.lanes = sorted({question[:3] for question, _ in stated}, key=lambda lane: (lane[2].bit_count(), lane))
        position, nodes = {lane: i for i, lane in enumerate(self.lanes)}, range(size)
        expected: tuple[list[list[int]], ...] = [[] for _ in nodes], [[] for _ in nodes]
        for question, independent in stated:
            expected[independent][question[3]].append(position[question[:3]])
        self.dependent, self.independent = (
            [wide_bitset(places, len(position)) for places in side] for side in expected
        )

        def lanes_by(part: int) -> dict[int, list[int]]:
            groups: dict[int, list[int]] = {}
            for lane, i in position.items():
                groups.setdefault(lane[part], []).append(i)
            return groups

        def holding(groups: dict[int, list[int]], v: int) -> int:
            return wide_bitset((i for key, places in groups.items() if key >> v & 1 for i in places), len(position))

        intervened, starts, given = map(lanes_by, range(3))
        every = (1 << len(position)) - 1
        self.under = {key: wide_bitset(places, len(position)) for key, places in intervened.items()}
        self.starts = [wide_bitset(starts.get(v, ()), len(position)) for v in nodes]
        self.free = [every ^ holding(intervened, v) for v in nodes]
        self.open = [every ^ holding(given, v) for v in nodes]
        self.given = [every ^ lanes for lanes in self.open]

    def connected(self, graph: Adjacency) -> list[int]:
        """For each y, the lanes in which it is d-connected to x."""
        heads, tails, free = [0] * len(self.starts), list(self.starts), self.free
        children, parents, spouses = ([list(members(row)) for row in relation] for relation in graph)
        pending = dict.fromkeys(range(len(heads)))
        while pending:
            del pending[v := next(iter(pending))]
            down = (heads[v] | tails[v]) & self.open[v]
            up = (tails[v] & self.open[v] | heads[v] & self.given[v]) & free[v]
            for lanes, others in (down, children[v]), (up, spouses[v]):
                for w in others:
                    if (more := heads[w] | lanes & free[w]) != heads[w]:
                        heads[w], pending[w] = more, None
            for w in parents[v]:
                if (more := tails[w] | up) != tails[w]:
                    tails[w], pending[w] = more, None
        return [by_head | by_tail for by_head, by_tail in zip(heads, tails)]

    def broken(self, graph: Adjacency) -> Iterator[tuple[int, bool, int]]:
        """The statements that a graph breaks, as (y, independent, the lanes in which that is stated of y and false)."""
        for y, lanes in enumerate(self.connected(graph)):
            if wrong := self.independent[y] & lanes:
                yield y, True, wrong
            if wrong := self.dependent[y] ^ self.dependent[y] & lanes:
                yield y, False, wrong

    def stated(self, y: int, independent: bool, lanes: int) -> Iterator[Stated]:
        return ((SeparationQuery(*self.lanes[lane], y), independent) for lane in members(lanes))


class GrowingWalks:
    """The walks of all lanes in a graph that gains one edge at a time, and keeps every independence."""

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        # For each node, the lanes in which a walk may leave it by a tail, and by an arrowhead.
        self._down = [start & unblocked for start, unblocked in zip(lanes.starts, lanes.open)]
        self._up = [down & free for down, free in zip(self._down, lanes.free)]
        self._passes = [free & unblocked for free, unblocked in zip(lanes.free, lanes.open)]
        self._collides = [free & given for free, given in zip(lanes.free, lanes.given)]
        self._steps: list[list[Step]] = [[] for _ in lanes.starts]

    def add(self, edge: Feature) -> bool:
        """Add an edge unless it breaks an independence, and say whether it was added."""
        kind, u, v = edge
        forth, back = (("->", v), ("<-", u)) if kind == DIRECTED else (("<->", v), ("<->", u))
        steps, down, up = self._steps, self._down.copy(), self._up.copy()
        passes, collides, unblocked, independent = (
            self._passes,
            self._collides,
            self._lanes.open,
            self._lanes.independent,
        )
        steps[u].append(forth)
        steps[v].append(back)
        pending = [(u, [forth]), (v, [back])]
        for node, exits in pending:
            for arrow, w in exits:
                lanes = down[node] if arrow == "->" else up[node]
                more_down = down[w] | lanes & (unblocked if arrow == "<-" else passes)[w]
                more_up = up[w] | lanes & (passes if arrow == "<-" else collides)[w]
                if more_down != down[w] or more_up != up[w]:
                    if more_down & independent[w]:
                        del steps[u][-1], steps[v][-1]
                        return False
                    down[w], up[w] = more_down, more_up
                    pending.append((w, steps[w]))
        self._down, self._up = down, up
        return True

    def unexplained(self) -> list[int]:
        """For each y, the lanes in which it is stated to be dependent and no walk reaches it."""
        return [stated ^ stated & down for stated, down in zip(self._lanes.dependent, self._down)]


def questions(measured: int, most: int | None = None) -> Iterator[tuple[int, int, int]]:
    """Each (x, y, given) among these variables, with at most so many given."""
    size = measured.bit_count()
    if (
        sum(comb(size, k) * comb(size - k, 2) for k in range(min(size, size if most is None else most) + 1))
        > MAX_QUESTIONS
    ):
        raise TooLargeError(f"{size} variables give more than {MAX_QUESTIONS:,} statements of independence")
    for given in subsets(measured, most):
        yield from ((x, y, given) for x, y in combinations(members(measured & ~given), 2))


def separated(graph: Adjacency, asked: Collection[SeparationQuery]) -> set[SeparationQuery]:
    """The questions whose two variables are d-separated in the graph."""
    lanes = Lanes(len(graph.parents), [(question, False) for question in asked])
    digits = ((y, bin(wrong)[:1:-1]) for y, _, wrong in lanes.broken(graph))
    return {SeparationQuery(*lane, y) for y, bits in digits for lane, digit in zip(lanes.lanes, bits) if digit == "1"}
