"""Two orientations of a walk that give one distribution and different effects.

If each node is the noisy parity of its parents, the directed start of a walk is a symmetric Markov chain. So is any
orientation of it without a collider; but only the directed one passes on an intervention at its first node.
"""

from collections.abc import Collection, Iterator
from itertools import pairwise

from causalsat.core.names import Names
from causalsat.effects.discrete import DiscreteModel
from causalsat.effects.formulas import Probability
from causalsat.effects.parities import EXACT, FAIR, NOISY, Bit, Parity, parity_model
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, SeparationQuery, bidirected
from causalsat_encodings.mixed.walks import connections, shortest_walk

Edges = frozenset[Feature]


def _walks(graph: Adjacency, effect: Probability) -> Iterator[tuple[list[int], Edges]]:
    """The nodes and edges of shortest open walks from an intervened variable to an outcome, for each first edge."""
    on, given, do = effect
    others = [edge for edge in graph.edges() if not (1 << edge.u | 1 << edge.v) & do]
    for x in members(do):
        for child in members(graph.children[x] & ~do):
            part = Adjacency.of(len(graph.parents), [Feature(DIRECTED, x, child), *others])
            for y in members(on & connections(part, 1 << x, given)):
                nodes, edges = [x], set[Feature]()
                for arrow, v in shortest_walk(part, SeparationQuery(0, x, given, y)):
                    ends = (v, nodes[-1]) if arrow == "<-" else (nodes[-1], v)
                    edges.add(bidirected(*ends) if arrow == "<->" else Feature(DIRECTED, *ends))
                    nodes.append(v)
                yield nodes, frozenset(edges)


def reversals(graph: Adjacency, effect: Probability) -> Iterator[tuple[Edges, Edges]]:
    """Some edges of the graph, and the same with the start of a walk turned towards its intervened variable."""
    for nodes, edges in _walks(graph, effect):
        turned = edges
        for u, v in pairwise(nodes):
            if (forward := Feature(DIRECTED, u, v)) not in turned:
                break
            yield edges, turned - {forward} | {bidirected(u, v)}
            if any(e != forward and (v == e.v or (e.type == CONFOUNDED and v == e.u)) for e in edges):
                break
            yield edges, (turned := turned - {forward} | {Feature(DIRECTED, v, u)})


def chain_model(names: Names, edges: Collection[Feature], original: Collection[Feature]) -> DiscreteModel:
    """The parity model on these edges. Where u <-> v stands for the original u -> v, u is its hidden bit exactly."""
    parities: dict[Bit, Parity] = {}
    for edge in sorted(edges):
        source = Bit(edge if edge.type == CONFOUNDED else edge.u)
        for v in edge[1:] if edge.type == CONFOUNDED else edge[2:]:
            is_copy = edge not in original and Feature(DIRECTED, v, edge.u + edge.v - v) in original
            flip = EXACT if is_copy and edge.type == CONFOUNDED else NOISY
            parities[Bit(v)] = parities.get(Bit(v), Parity(flip)).adding(source)
    sources = {bit: Parity(FAIR) for parity in parities.values() for bit in parity.inputs}
    return parity_model(names, sources | parities)
