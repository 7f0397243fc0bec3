"""Hedges, the obstacles to identification (Shpitser and Pearl 2006; with experiments, Kivva and others 2022).

An effect is a sum of products of c-factors, one for each district of its outcomes' causes. It is identifiable exactly
if each of these districts is its own hull in some experiment that spares it. Here no experiment hides a variable, and
each is given by its targets.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from causalsat.effects.formulas import Probability
from causalsat.effects.graphs import ancestors, district, districts, forest
from causalsat_encodings.boolean.bitsets import members, union
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, bidirected
from causalsat_encodings.mixed.walks import reached


class Hedge(NamedTuple):
    """Two sets of nodes, each joined by bidirected edges. The inner one is among the causes of the outcomes.

    The outer one also holds an intervened variable, and each of its nodes has a directed path in it to the inner one.
    """

    outer: int
    inner: int

    def forest(self, graph: Adjacency) -> list[Feature]:
        """Directed edges that drain the outer set into the inner one."""
        return [Feature(DIRECTED, u, v) for u, v in forest(graph.parents, self.inner, self.outer).items()]

    def tree(self, graph: Adjacency) -> list[Feature]:
        """Bidirected edges that span the outer set, and of which some span the inner one."""
        inside = forest(graph.spouses, self.inner & -self.inner, self.inner)
        return [bidirected(*edge) for edge in (inside | forest(graph.spouses, self.inner, self.outer)).items()]


def exchanged(graph: Adjacency, effect: Probability) -> Probability:
    """The same effect, with an intervention for each given variable that Rule 2 allows.

    It is then identifiable exactly if the joint effect on the outcomes and the given variables is.
    """
    on, given, do = effect
    kept = given and given & reached(graph, on, given | do, do)[0]
    return Probability(on, kept, do | given & ~kept)


def causes(graph: Adjacency, effect: Probability) -> int:
    """The ancestors of the outcomes and of the given variables, once the intervened are taken out of the graph."""
    return ancestors(graph, effect.on | effect.given, ~effect.do)


def hull(graph: Adjacency, nodes: int, within: int) -> int:
    """The largest subset of `within` in which each node has a directed and a bidirected path to these nodes."""
    while (smaller := ancestors(graph, nodes, district(graph, nodes, within))) not in (within, nodes):
        within = smaller
    return smaller


def _blocked(graph: Adjacency, nodes: int, targets: Collection[int]) -> Iterator[list[Hedge]]:
    """For each district of these nodes that no experiment frees, its hedge in each of those that spare it."""
    for inner in districts(graph, nodes):
        hedges = [Hedge(hull(graph, inner, ~held), inner) for held in targets if not held & inner]
        if all(outer != inner for outer, _ in hedges):
            yield hedges


def is_identifiable(graph: Adjacency, effect: Probability, targets: Collection[int]) -> bool:
    return next(_blocked(graph, causes(graph, exchanged(graph, effect)), targets), None) is None


def _common_hedge(graph: Adjacency, nodes: int, within: int, targets: Collection[int]) -> Hedge | None:
    """A hedge within a set, around some of these nodes, that no experiment cuts unless it cuts the inner set."""
    for inner in districts(graph, nodes & within):
        outer = hull(graph, inner, within & ~union(held for held in targets if not held & inner))
        if outer != inner:
            return Hedge(outer, inner)
    return None


def hedges_for(graph: Adjacency, effect: Probability, targets: Collection[int], tick: Tick) -> list[Hedge]:
    """Hedges with one inner set, of which each experiment that spares that set spares one. None if it is identifiable.

    Where a single hedge will do, it is made small. The targets hold 0, for passive data.
    """
    nodes = causes(graph, exchanged(graph, effect))
    if not (hedge := _common_hedge(graph, nodes, -1, targets)):
        return list(dict.fromkeys(next(_blocked(graph, nodes, targets), [])))
    for v in members(hedge.outer):
        if hedge.outer >> v & 1:
            tick()
            hedge = _common_hedge(graph, nodes, hedge.outer & ~(1 << v), targets) or hedge
    return [hedge]
