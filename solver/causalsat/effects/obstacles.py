"""From a hedge to two models that agree on the data and differ on the effect.

Each edge of the hedge's tree gets a fair hidden bit. In the first model each node of the hedge is the parity of its
inputs in the tree and the forest. In the second, the inner nodes ignore what comes from outside them. Left alone, both
make the inner nodes' parity 0, but for noise, and all else uniform. Under the intervention only the second does.
Further bits carry that parity on to the outcomes.
"""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from causalsat.core.names import Names
from causalsat.effects.discrete import DiscreteModel
from causalsat.effects.formulas import Probability
from causalsat.effects.graphs import forest, route
from causalsat.effects.hedges import Hedge, causes, exchanged
from causalsat.effects.parities import EXACT, FAIR, NOISY, Bit, Parity, parity_model
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, bidirected


class Channel(NamedTuple):
    """The edges by which a parity reaches the outcomes.

    The `drains` take it down to outcomes and given variables. If it meets no outcome, the `links` tie those given
    variables to one: each adds one fair bit at both its ends.
    """

    drains: list[Feature]
    links: list[Feature]


def channel(graph: Adjacency, effect: Probability, inner: int) -> Channel:
    on, given, _ = effect = exchanged(graph, effect)
    nodes = causes(graph, effect)
    down = forest(graph.parents, on | given, nodes)

    def sink(v: int) -> int:
        return route(down, v)[-1]

    def links() -> Iterator[Feature]:
        steps = [
            (0 if given >> v & 1 else children) | parents & ~given | spouses
            for v, (children, parents, spouses) in enumerate(zip(*graph))
        ]
        onward = forest(steps, on, nodes)
        shortest = min([route(onward, v) for v in members(inner) if v in onward], key=len)
        for u, v in pairwise(shortest):
            if sink(u) != sink(v):
                forward, backward = Feature(DIRECTED, u, v), Feature(DIRECTED, v, u)
                yield bidirected(u, v) if graph.has(bidirected(u, v)) else forward if graph.has(forward) else backward

    ties = [] if any(on >> sink(v) & 1 for v in members(inner)) else list(links())
    starts = inner | bitset_of(v for link in ties for v in link[1:])
    drains = {Feature(DIRECTED, *edge) for v in members(starts) for edge in pairwise(route(down, v))}
    return Channel(sorted(drains), ties)


def _parities(graph: Adjacency, hedge: Hedge, onward: Channel, *, deaf: bool) -> dict[Bit, Parity]:
    """If `deaf`, the inner nodes ignore the others."""
    inner = set(members(hedge.inner))
    parities = {Bit(v): Parity(NOISY if v in inner else EXACT) for v in members(hedge.outer)}

    def feed(bit: Bit, source: Bit) -> None:
        parities[bit] = parities.get(bit, Parity(NOISY)).adding(source)

    def signal(v: int) -> Bit:
        return Bit(v) if v in inner else Bit(v, "signal")

    for edge in *hedge.tree(graph), *hedge.forest(graph):
        source = Bit(edge if edge.type == CONFOUNDED else edge.u)
        parities.setdefault(source, Parity(FAIR))
        for v in edge[1:] if edge.type == CONFOUNDED else edge[2:]:
            if not (deaf and v in inner and not inner.issuperset(edge[1:])):
                feed(Bit(v), source)
    for _, u, v in onward.drains:
        feed(signal(v), signal(u))
    for link in onward.links:
        parities[source := Bit(link if link.type == CONFOUNDED else link.u, link)] = Parity(FAIR)
        for v in link[1:]:
            feed(signal(v), source)
    return parities


def hedge_models(
    hedge: Hedge, graph: Adjacency, names: Names, effect: Probability
) -> tuple[DiscreteModel, DiscreteModel]:
    """Two models of the graph. They agree in an experiment that spares the whole hedge, or holds an inner node."""
    onward = channel(graph, effect, hedge.inner)
    first, second = (parity_model(names, _parities(graph, hedge, onward, deaf=deaf)) for deaf in (False, True))
    return first, second


def obstacle(graph: Adjacency, effect: Probability, hedges: Collection[Hedge]) -> set[Feature]:
    """Edges that keep the effect from being identifiable in any acyclic graph that has them all."""
    drains, links = channel(graph, effect, next(iter(hedges)).inner)
    return {*drains, *links, *(edge for hedge in hedges for edge in (*hedge.tree(graph), *hedge.forest(graph)))}
