"""Graphs that may fit the evidence, found by local search. A guess proves nothing: the space tests it like any other.

An edge more can only break an independence, and can only help a dependence. So the search moves among the maximal
graphs that keep every independence, towards one that leaves no dependence unexplained.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from random import Random

from causalsat.engine.conflict import minimal_subset
from causalsat.engine.search import Guide
from causalsat.mixed.separation import GrowingWalks
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.boolean.bitsets import lowest
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature

EFFORT_PER_TURN = 75  # for each node. It grows with each turn, as the solver's does
LONG_SEARCH = 40  # the turns after which it grows no more
FIRST = 8  # by this factor it is greater until a graph fits
MUCH_NEWS = 4  # edges that a graph is the first to have or to lack
IMPOSSIBLE: list[Feature] = []
TOLERANCE = 0.03  # by this share, on average, a move may make things worse


class Guesser(Guide):
    """The local search in one space, whose targets must be known.

    Each search starts from the last graph that fitted. It favours the edges that no guess has had and does without
    those that none has lacked, so that one graph answers many questions.
    """

    def __init__(self, space: GraphSpace) -> None:
        self._space, self._rng = space, Random(0)
        confounding = space.evidence.assumptions.confounding
        self._edges = [edge for edge in space.edges if confounding or edge.type != CONFOUNDED]
        self._required = [rule.edge for rule in space.evidence.background() if rule.present]
        self._never_had, self._never_lacked = set(self._edges), set(self._edges)
        self._last: list[Feature] | None = None
        self._stale: Counter[tuple[bool, bool]] = Counter()
        self._effort = len(self._edges) * (50 + len(space.lanes.lanes) // 60)

    def note(self, assignment: Assignment) -> None:
        is_first, self._last = self._last is None, list(self._space.graph(assignment).edges())
        if is_first:  # it shows that some graph fits, and answers no question on edges
            return
        had = self._never_had.intersection(self._last)
        lacked = self._never_lacked.difference(self._last)
        self._never_had -= had
        self._never_lacked -= lacked
        if len(had) + len(lacked) >= MUCH_NEWS:
            self._stale.clear()

    def guesses(self, assumed: Sequence[int]) -> Iterator[list[int] | None]:
        space, goals = self._space, set(assumed)
        having = [edge for edge in self._edges if space.edges[edge] in goals]
        allowed = [edge for edge in self._edges if -space.edges[edge] not in goals]
        paths = [space.paths[goal] for goal in assumed if goal in space.paths]
        is_thinning = len(allowed) < len(self._edges) or not all(there for _, there in paths)
        if self._last is not None and not (having or paths or is_thinning):
            return
        # The solver is often right at once, but then shows little that is new. So at times a guess goes first:
        # in the first, second, fourth, eighth, ... query of a kind since the last news.
        self._stale[kind := (is_thinning, bool(paths))] += 1
        goes_first = self._stale[kind].bit_count() == 1
        credit = self._effort * goes_first
        moves = self._moves(self._required + having, allowed, paths)
        for turn in count(1):
            while credit >= self._effort:
                credit -= self._effort
                if (graph := next(moves, IMPOSSIBLE)) is IMPOSSIBLE:
                    return
                if graph is not None:
                    graph = self._thinned(graph) if goes_first and is_thinning else graph
                    yield space.literals_of(Adjacency.of(space.size, graph))
                    return
            yield None
            credit += EFFORT_PER_TURN * space.size * min(turn, LONG_SEARCH) * (FIRST if self._last is None else 1)

    def _moves(
        self, forced: list[Feature], allowed: list[Feature], paths: Sequence[tuple[Feature, bool]]
    ) -> Iterator[list[Feature] | None]:
        """For each move, the graph that it leads to if that fits, and otherwise None."""
        rng, is_allowed = self._rng, set(allowed).__contains__
        graph, least = list(filter(is_allowed, self._last or ())), None
        unexplained: list[int] = []
        new = [edge for edge in allowed if edge in self._never_had]
        starts = [graph + new, new + graph]
        while True:
            rng.shuffle(allowed)
            order = starts.pop() if starts else self._changed(graph, allowed, unexplained)
            grown, left = self._grown(chain(forced, order, allowed), [total for total, there in paths if not there])
            if not set(forced) <= set(grown):
                return
            cost = sum(map(int.bit_count, left))
            cost += sum(not Adjacency.of(self._space.size, grown).has(total) for total, there in paths if there)
            if least is None or cost <= least * (1 + TOLERANCE * rng.expovariate(1)):
                graph, unexplained, least = grown, left, cost
            if self._last is None:
                self._space.budget.report(f"looking for a first graph: {least:,} dependences are unexplained")
            yield None if cost else grown

    def _changed(self, graph: list[Feature], allowed: list[Feature], unexplained: list[int]) -> list[Feature]:
        """The graph with a new edge put first at some node, or without that node's edges, or both.

        The node is most often an end of an unexplained dependence.
        """
        rng, space, present = self._rng, self._space, set(graph)
        node = rng.randrange(space.size)
        if any(unexplained):
            (y,) = rng.choices(range(space.size), [lanes.bit_count() for lanes in unexplained])
            skipped = rng.randrange(unexplained[y].bit_length())
            node = rng.choice((node, y, space.lanes.lanes[skipped + lowest(unexplained[y] >> skipped)][1]))
        new = [edge for edge in allowed if node in edge[1:] and edge not in present][: rng.randrange(3) > 0]
        keeps = new and rng.randrange(3) > 0
        return new + [edge for edge in rng.sample(graph, len(graph)) if keeps or node not in edge[1:]]

    def _grown(self, order: Iterable[Feature], pathless: Sequence[Feature]) -> tuple[list[Feature], list[int]]:
        """The graph that takes each edge in turn if it can, and for each y the lanes of its unexplained dependences."""
        space, assumed = self._space, self._space.evidence.assumptions
        space.budget.check()
        space.budget.spend(self._effort)
        walks, degrees, graph = GrowingWalks(space.lanes), [0] * space.size, []
        below = [1 << v for v in range(space.size)]
        for edge in dict.fromkeys(order):
            kind, u, v = edge
            leads = kind == DIRECTED and (assumed.acyclic or pathless)
            if assumed.max_degree is not None and max(degrees[u], degrees[v]) >= assumed.max_degree:
                continue
            if leads and assumed.acyclic and below[v] >> u & 1:
                continue
            if leads and any(below[total.u] >> u & below[v] >> total.v & 1 for total in pathless):
                continue
            if walks.add(edge):
                graph.append(edge)
                degrees[u], degrees[v] = degrees[u] + 1, degrees[v] + 1
                if leads and not below[u] >> v & 1:
                    below = [nodes | below[v] if nodes >> u & 1 else nodes for nodes in below]
        return graph, walks.unexplained()

    def _thinned(self, graph: list[Feature]) -> list[Feature]:
        """A minimal part of a graph that still fits."""
        space, required = self._space, self._required

        def fits(kept: list[Feature]) -> bool:
            space.budget.spend(self._effort // 4)
            return not any(space.lanes.broken(Adjacency.of(space.size, required + kept)))

        return required + minimal_subset(sorted(graph, key=lambda edge: edge not in self._never_lacked), fits)
