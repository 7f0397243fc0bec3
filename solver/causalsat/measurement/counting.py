"""The maximal models that fit clique families, as a complete formula for counting.

In the paper's setting a model is its latents and the target of each environment. Those fix the edges. In turn the model
fixes the targets, since an environment parts its target from a parent, and no other environment does. A class is the
latents alone. In a screen a model is its latents and edges, whatever the targets, and is a class of its own.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, permutations

from causalsat.core.errors import confirm
from causalsat.engine.space import Countable, Fact, Formula
from causalsat.measurement.spaces import FitSpace, SubsetModels
from causalsat_encodings.boolean.bitsets import bitset_of, first, image, members, reachable, union
from causalsat_encodings.boolean.circuit import TRUE
from causalsat_encodings.boolean.relations import acyclic, table
from causalsat_encodings.measurement.graphs import union_of
from causalsat_encodings.measurement.screens import ScreenCandidates
from causalsat_encodings.measurement.subsets import LatentSubsets


def _lemmas(candidates: LatentSubsets, possible: int, certain: int) -> Iterator[int]:
    """All those on the possible latents, but for dependences that the certain ones cover."""
    for c in members(possible):
        yield from (candidates.excludes(c, x) for x in candidates.showing(c))
    for e, graph in enumerate(candidates.family.graphs):
        candidates.circuit.tick()
        for v in members(possible):
            yield from (candidates.explains(e, u, v) for u in members(candidates.joined(v)[e] & possible & first(v)))
        for x, around in enumerate(candidates.around):
            joined = union(candidates.joined(c)[e] for c in members(around & certain))
            uncovered = graph[x] & first(x + 1) & ~image(candidates.subsets, joined & certain)
            yield from (candidates.covers(e, x, y) for y in members(uncovered))


def _edges_into(space: SubsetModels, v: int) -> Iterable[int]:
    """The inputs that decide the parents of a candidate."""
    candidates = space.candidates
    return (candidates.parents(v) if isinstance(candidates, ScreenCandidates) else candidates.targets[v]).values()


def _decisions(space: SubsetModels) -> list[int]:
    """Those of each connected part of the graphs together: its latents, and then their edges."""
    candidates, dependent = space.candidates, union_of(space.evidence.graphs)
    parts = dict.fromkeys(reachable(dependent, subset) for subset in candidates.subsets)
    decisions: list[int] = []
    for inside in map(candidates.inside, parts):
        decisions += (candidates.chosen[c] for c in members(inside) if candidates.chosen[c] != TRUE)
        decisions += (literal for v in members(inside) for literal in _edges_into(space, v))
    return decisions


def _interventions(space: SubsetModels) -> list[int]:
    """The inputs that choose the targets of a screen, and their kinds."""
    if not isinstance(candidates := space.candidates, ScreenCandidates):
        return []
    return [x for x in chain(candidates.hard, *(own.values() for own in candidates.targets)) if abs(x) != TRUE]


def _formula(searched: SubsetModels, known: Collection[int]) -> Formula:
    space = type(searched)(searched.evidence, searched.budget)
    for inputs in _decisions, _interventions:
        confirm(inputs(space) == inputs(searched), "a space was not built again as it was")
    candidates, chosen, rows = space.candidates, space.candidates.chosen, space.candidates.subsets
    possible = bitset_of(c for c, literal in enumerate(chosen) if -literal not in known)
    certain = bitset_of(c for c, literal in enumerate(chosen) if literal in known or literal == TRUE)
    facts: dict[Fact, int] = {(rows[c],): chosen[c] for c in members(possible)}
    facts |= {edge: space.has_edge(*edge) for edge in permutations((rows[c] for c in members(certain)), 2)}
    conditions = list(space.constraints.values())
    if isinstance(candidates, ScreenCandidates):
        edges = table((pair, edge) for pair, edge in candidates.edges.items() if -edge not in known)
        conditions.append(acyclic(space.circuit, edges.rows))
    return Formula(space.circuit, chain(conditions, _lemmas(candidates, possible, certain)), facts)


def countable(space: FitSpace) -> Countable | None:
    """None unless latents are subsets, and if there are lemmas on quantifiers or on paths, which are too many."""
    if not isinstance(space, SubsetModels) or space.grounder.refinements or space.grounder.questions:
        return None
    candidates, decisions = space.candidates, _decisions(space)
    if not isinstance(candidates, ScreenCandidates):
        return Countable(decisions, set(decisions) - set(candidates.chosen), partial(_formula, space))
    has_paths = candidates.screen.max_targets > 1 or (candidates.complete and candidates.shifting)
    return None if has_paths else Countable(decisions, (), partial(_formula, space), _interventions(space))
