"""The half-trek criterion of Foygel, Draisma and Drton (2012), edge by edge.

Each source that is uncorrelated with the error of v gives a linear equation in the coefficients into v. A variable z
other than v and its spouses is such a source, once the effects of those parents that a half-trek from v reaches are
taken from it, for which their coefficients must be known. The equations have a solution that is unique when a system
of half-treks without sided intersection leads from the sources to the parents. Here their rank in the generic model
says so, which also shows the coefficients that they fix when they do not fix all.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import nmod_mat

from causalsat.engine.budget import Budget, ticking
from causalsat.linear.components import factors_around
from causalsat.linear.generic import PRIME, GenericModel, at_work, edges_into, pivots_of
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import bitset_of, first, is_subset, members, reachable
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature


class Source(NamedTuple):
    """The variable z less the direct effects of some `parents`, in an experiment or in a `factor` computed from it."""

    experiment: Experiment
    factor: Experiment
    z: int
    parents: int


@dataclass(frozen=True)
class HalfTrekSystem:
    """Sources that are uncorrelated with the error of v, and so fix the coefficients of its `solved` parents.

    `uses` holds the edges whose coefficients must be known first.
    """

    v: int
    solved: int
    sources: tuple[Source, ...]
    uses: tuple[Feature, ...]


def _known_parents(graph: Adjacency, v: int, known: Collection[Feature]) -> int:
    return bitset_of(edge.u for edge in edges_into(graph, 1 << v) if edge in known)


def _sources(
    graph: Adjacency, v: int, experiment: Experiment, factor: Experiment, known: Collection[Feature]
) -> Iterator[Source]:
    working = at_work(graph, factor)
    confounded = (graph.spouses[v] | 1 << v) & working
    reached = reachable(graph.children, confounded, ~working)
    for z in members(factor.measured & ~confounded):
        parents = graph.parents[z] & reached if working >> z & 1 else 0
        if is_subset(parents, factor.measured & _known_parents(graph, z, known)):
            yield Source(experiment, factor, z, parents)


def _covariances(source: Source, nodes: int, model: GenericModel, variables: int) -> list[int]:
    """The covariances of a source with each of these nodes."""
    z, covariance = source.z, model.under(source.factor).covariance
    weights = {z: 1} | {u: -model.effect(u, z, variables & ~(1 << z)) for u in members(source.parents)}
    return [sum(weight * covariance(u, v) for u, weight in weights.items()) % PRIME for v in members(nodes)]


def find_system(
    graph: Adjacency,
    model: GenericModel,
    experiments: Sequence[Experiment],
    v: int,
    known: Collection[Feature],
    budget: Budget,
) -> HalfTrekSystem | None:
    """A system that fixes more of the coefficients into v than are known. It uses the plainest sources that serve."""
    unknown = graph.parents[v] & ~_known_parents(graph, v, known)
    factors = (
        (experiment, factor)
        for experiment in experiments
        if experiment.observed >> v & 1 and is_subset(graph.parents[v], experiment.measured)
        for factor in factors_around(graph, v, experiment)
    )
    sources = [source for pair in ticking(factors, budget.check) for source in _sources(graph, v, *pair, known)]
    sources.sort(key=lambda s: (s.factor != s.experiment, s.parents.bit_count(), not unknown >> s.z & 1))
    rows = [
        _covariances(source, unknown, model, first(len(graph.parents))) for source in ticking(sources, budget.check)
    ]
    rows += ([int(u == w) for w in members(unknown)] for u in members(unknown))
    reduced, rank = nmod_mat(rows, PRIME).transpose().rref()
    pivots, solved, used = pivots_of(reduced, rank), 0, set()
    for column, u in enumerate(members(unknown), len(sources)):  # is the unit vector of u a combination of sources?
        if max(combined := [pivot for i, pivot in enumerate(pivots) if reduced[i, column]]) < len(sources):
            solved |= 1 << u
            used.update(combined)
    chosen = tuple(sources[i] for i in sorted(used))
    uses = edges_into(graph, 1 << v, ~unknown) + [Feature(DIRECTED, u, s.z) for s in chosen for u in members(s.parents)]
    return HalfTrekSystem(v, solved, chosen, tuple(uses)) if solved else None
