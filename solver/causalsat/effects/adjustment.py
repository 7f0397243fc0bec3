"""Adjustment sets, by the criterion of Shpitser, VanderWeele and Robins (2010), which is sound and complete.

For a conditional effect, the set and the given variables must meet it together, and none of the given may descend from
an intervened variable (LaPlante and Perković 2024).
"""

from causalsat.effects.formulas import Formula, Probability, probability, product, sum_over
from causalsat.effects.graphs import ancestors, descendants
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.mixed.graphs import Adjacency
from causalsat_encodings.mixed.walks import connections


def adjustment_formula(effect: Probability, nodes: int) -> Formula:
    """The sum over z of P(y | x, z) P(z), in each stratum of the given variables."""
    on, given, do = effect
    return sum_over(nodes, product(probability(on, do | given | nodes), probability(nodes, given)))


def causal_nodes(graph: Adjacency, effect: Probability) -> int:
    """The nodes after the first on the proper directed paths from the intervened variables to the outcomes."""
    return descendants(graph, effect.do) & ancestors(graph, effect.on, ~effect.do)


def forbidden_nodes(graph: Adjacency, effect: Probability) -> int:
    return descendants(graph, causal_nodes(graph, effect))


def proper_back_door_graph(graph: Adjacency, effect: Probability) -> Adjacency:
    """The graph without the first edge of each of those paths."""
    children, parents, causal = list(graph.children), list(graph.parents), causal_nodes(graph, effect)
    for x in members(effect.do):
        for v in members(children[x] & causal):
            parents[v] &= ~effect.do
        children[x] &= ~causal
    return Adjacency(tuple(children), tuple(parents), graph.spouses)


def criterion_applies(graph: Adjacency, effect: Probability) -> bool:
    return not effect.given or not effect.given & descendants(graph, effect.do)


def is_adjustment_set(graph: Adjacency, effect: Probability, nodes: int) -> bool:
    return (
        criterion_applies(graph, effect)
        and not nodes & forbidden_nodes(graph, effect)
        and not connections(proper_back_door_graph(graph, effect), effect.on, nodes | effect.given) & effect.do
    )


def minimal_adjustment_set(graph: Adjacency, effect: Probability, allowed: int = -1) -> int | None:
    """A valid set of allowed nodes with no valid proper subset, or None if no set is valid.

    If any is, the allowed ancestors that are not forbidden are. Those nearest to the outcomes are kept, and of them
    those that a path from an intervened variable reaches (van der Zander, Liśkiewicz and Textor 2019).
    """
    nodes = ancestors(graph, effect.free) & allowed & ~effect.free & ~forbidden_nodes(graph, effect)
    back_doors = proper_back_door_graph(graph, effect)
    near = connections(back_doors, effect.on, nodes | effect.given)
    if near & effect.do or not criterion_applies(graph, effect):
        return None
    return nodes & near & connections(back_doors, effect.do, nodes & near | effect.given)
