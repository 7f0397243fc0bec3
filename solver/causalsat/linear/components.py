"""Tian's decomposition, with cycles and hidden variables.

The distribution in an experiment is a product with one factor for each component: the distribution that the component
would have if its parents were intervened on. The factors can be computed from the whole, and share no parameter. So
the parameters of a component are identified by its factors if and only if they are identified at all.
"""

from collections.abc import Iterator, Sequence

from causalsat.linear.generic import at_work, isolating
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import image, lowest, union
from causalsat_encodings.mixed.graphs import Adjacency


def cycles_in(graph: Adjacency, nodes: int) -> Iterator[int]:
    """The strongly connected components with more than one node, in the graph on these nodes."""
    while nodes:
        cycle = graph.below(v := lowest(nodes), ~nodes) & graph.above(v, ~nodes)
        nodes &= ~cycle
        if cycle != 1 << v:
            yield cycle


def components_of(graph: Adjacency, start: int, nodes: int, hidden: int) -> int:
    """The components that meet `start`, in the graph on these nodes.

    Nodes are in one component if a bidirected edge or a cycle joins them, or if one is a hidden parent of the other.
    """
    cycles = list(cycles_in(graph, nodes))
    reached = new = start & nodes
    while new:
        joined = image(graph.spouses, new) | image(graph.parents, new) & hidden | image(graph.children, new & hidden)
        new = (joined | union(cycle for cycle in cycles if cycle & new)) & nodes & ~reached
        reached |= new
    return reached


def factors(graph: Adjacency, start: int, experiments: Sequence[Experiment]) -> tuple[Experiment, ...]:
    """All that the experiments show of the components that meet `start`, as experiments on those alone."""
    working = [at_work(graph, experiment) for experiment in experiments]
    hidden = union(nodes & ~experiment.observed for nodes, experiment in zip(working, experiments))
    part = components_of(graph, start, union(working), hidden)
    found = (isolating(graph, nodes & part, experiment.observed) for nodes, experiment in zip(working, experiments))
    return tuple(dict.fromkeys(factor for factor in found if factor.observed))


def factors_around(graph: Adjacency, v: int, experiment: Experiment) -> Iterator[Experiment]:
    """An experiment that observes v, and ever smaller ones that can be computed from it.

    They keep in turn the component of v and its ancestors.
    """
    yield experiment
    nodes, before = at_work(graph, experiment), 0
    while nodes != before:
        before = nodes
        if (part := components_of(graph, 1 << v, nodes, ~experiment.observed)) != nodes:
            yield isolating(graph, part, experiment.observed)
        nodes = graph.above(v, ~part)
