"""The constructive method of Jiang and Aragam (2023), step by step, to compare with `solve`.

It returns one estimate, which is right if the model is maximal, the targets are complete, and the hypothesis of the
chosen theorem holds. It checks none of that.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf

from causalsat.core.names import Edge, Names, fresh_names, names_in
from causalsat.dag.model import EssentialGraph
from causalsat.engine.budget import Budget
from causalsat.measurement.checking import smallest_complete_collections
from causalsat.measurement.evidence import CliqueFamilies
from causalsat_encodings.boolean.bitsets import bitset_of, common_image, is_subset
from causalsat_encodings.measurement.graphs import GraphFamily

Children = Mapping[str, Names]
Separations = frozenset[frozenset[str]]


@dataclass(frozen=True)
class Reconstruction:
    """Each latent's children, and the latent graph with the edges that cannot be oriented left undirected."""

    children: Children
    latent_graph: EssentialGraph


def _as_latents(evidence: CliqueFamilies, subsets: Iterable[int]) -> Children:
    names = fresh_names("H", evidence.observed)
    return {next(names): names_in(subset, evidence.observed) for subset in subsets}


def theorem_4_3(evidence: CliqueFamilies) -> Children:
    """The latents by Theorem 4.3: the non-replaceable maximal valid subsets, if none of those is imaginary."""
    return _as_latents(evidence, GraphFamily(evidence.graphs).non_replaceable_subsets)


def theorem_4_8(evidence: CliqueFamilies) -> Children:
    """The latents by Theorem 4.8: the smallest complete collection, if there are pure children."""
    family = GraphFamily(evidence.graphs)
    smallest = smallest_complete_collections(family, family.maximal_valid_subsets(), family.closures, Budget(), 1, inf)
    return _as_latents(evidence, smallest.models[0])


def latent_separations(evidence: CliqueFamilies, children: Children) -> list[Separations]:
    """The pairs of latents that each environment separates: those whose children are no clique (Lemma E.2)."""
    rows = {h: bitset_of(map(evidence.observed.index, names)) for h, names in children.items()}
    per_environment = (
        frozenset(
            frozenset((g, h)) for g, h in combinations(rows, 2) if not is_subset(rows[g], common_image(graph, rows[h]))
        )
        for graph in evidence.graphs
    )
    return list(dict.fromkeys(per_environment))


def _separated_only_in(separations: Sequence[Separations], e: int) -> Separations:
    """The pairs that only environment e separates: step 1 of both algorithms. With one environment, none."""
    others = [pairs for f, pairs in enumerate(separations) if f != e]
    return separations[e].difference(*others) if others else frozenset()


def _edges_cut(latents: Names, separations: Sequence[Separations], e: int) -> Iterator[Edge]:
    """The edges that environment e cuts, by Lemma E.5, repaired.

    p -> v is an edge if only this environment separates them, and in every other one whatever is connected to p is
    connected to v. Where the target is in doubt, both directions come out.
    """
    pairs = _separated_only_in(separations, e)
    for v in (h for h in latents if pairs and all(h in pair for pair in pairs)):
        for p in (h for h in latents if frozenset((h, v)) in pairs):
            if all(
                frozenset((p, h)) in others
                for f, others in enumerate(separations)
                for h in latents
                if f != e and frozenset((v, h)) in others
            ):
                yield p, v


def algorithm_1(latents: Names, separations: Sequence[Separations]) -> set[frozenset[str]]:
    """The skeleton of the latent graph."""
    return {frozenset(edge) for e in range(len(separations)) for edge in _edges_cut(latents, separations, e)}


def algorithm_2(latents: Names, separations: Sequence[Separations]) -> EssentialGraph:
    """The skeleton, oriented.

    Edges that one environment cuts together point at their common end, its target. A target has lost all its parents
    there, so its other edges point away from it, at further targets.
    """
    cuts = [list(_edges_cut(latents, separations, e)) for e in range(len(separations))]
    directed = [edge for cut in cuts if len({frozenset(edge) for edge in cut}) > 1 for edge in cut]
    undirected = algorithm_1(latents, separations) - set(map(frozenset, directed))
    for _, target in directed:
        for pair in sorted((pair for pair in undirected if target in pair), key=sorted):
            undirected.remove(pair)
            directed.append((target, min(pair - {target})))
    return EssentialGraph.ordered(latents, directed, ((min(pair), max(pair)) for pair in undirected))


def estimate(evidence: CliqueFamilies, *, pure_children: bool) -> Reconstruction:
    """The whole method: Theorem 4.8 if `pure_children`, else Theorem 4.3, and then Algorithm 2."""
    children = theorem_4_8(evidence) if pure_children else theorem_4_3(evidence)
    return Reconstruction(children, algorithm_2(tuple(children), latent_separations(evidence, children)))
