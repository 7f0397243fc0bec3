"""The graphs that fit statements, as a complete formula for counting. A graph is its edges, whatever the targets."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

from causalsat.core.errors import confirm
from causalsat.engine.space import Countable, Formula
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.mixed.graphs import Adjacency, SeparationQuery
from causalsat_encodings.mixed.rules import Stated


def _binds(space: GraphSpace, stated: Stated) -> int:
    return space.circuit.any(space.in_force(premise, stated[0][0]) for premise in space.stated[stated])


def _nodes(space: GraphSpace) -> list[int]:
    """Those that statements are most about come first. Diagrams stay smaller if walks take in the last ones first."""
    ends = Counter(node for (_, x, _, y), _ in space.stated for node in (x, y))
    return sorted(range(space.size), key=lambda node: -ends[node])


def _statements(space: GraphSpace, known: Collection[int]) -> Iterator[int]:
    """Those that some choice of the open edges would break.

    More edges only connect more. So an independence is safe if it holds with all of them, and a dependence with none.
    """
    fullest = Adjacency.of(space.size, (edge for edge, literal in space.edges.items() if -literal not in known))
    barest = Adjacency.of(space.size, (edge for edge, literal in space.edges.items() if literal in known))
    order = _nodes(space)[::-1]
    for graph in fullest, barest:
        for y, independent, lanes in space.lanes.broken(graph):
            for stated in space.lanes.stated(y, independent, lanes):
                connected = space.connected(SeparationQuery(*stated[0]), order)
                yield space.circuit.implies(_binds(space, stated), -connected if independent else connected)


def _rules(space: GraphSpace) -> Iterator[int]:
    """An intervened variable is d-connected to exactly those that a directed path leads to."""
    for _, premises, paths in space.inferences:
        there = (space.connected(SeparationQuery(avoided | 1 << start, start, 0, end)) for start, end, avoided in paths)
        yield -space.circuit.all([*(_binds(space, premise) for premise in premises), *there])


def _formula(searched: GraphSpace, known: Collection[int]) -> Formula:
    space = GraphSpace(searched.evidence, searched.budget)
    confirm(space.edges == searched.edges, "a space was not built again as it was")
    conditions = chain(space.constraints.values(), _statements(space, known), _rules(space))
    return Formula(space.circuit, conditions, {(place,): literal for place, literal in enumerate(space.identity)})


def countable(space: GraphSpace) -> Countable | None:
    """None if the graphs must also have numbers, or fit weighted statements best."""
    if not space.recipe:
        return None
    place = {node: i for i, node in enumerate(_nodes(space))}
    by_node = sorted(space.edges, key=lambda edge: sorted((place[edge.u], place[edge.v])))
    return Countable([space.edges[edge] for edge in by_node], (), partial(_formula, space))
