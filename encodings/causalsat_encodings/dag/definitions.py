"""Definitions about DAGs. They also apply to the latent graph of a measurement model."""

from collections.abc import Callable

from causalsat_encodings.dag.language import SymbolicDag, SymbolicGraph, World, node_sets
from causalsat_encodings.formula import Formula, Term, count, exists, for_all, named


def only_parent(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    return graph.edge(u, v) & (count(graph.parents(v)) <= 1)


def isolated(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    """u -> v is an isolated edge: u has no parent, and v has no other."""
    return only_parent(graph, u, v) & graph.parents(u).is_empty()


def all_edges(graph: SymbolicGraph, condition: Callable[[Term, Term], Formula]) -> Formula:
    """The condition holds of every edge u -> v."""
    return for_all(graph.nodes, lambda v: for_all(graph.parents(v), lambda u: condition(u, v)))


def same_skeleton(g: SymbolicGraph, h: SymbolicGraph) -> Formula:
    return all_edges(g, h.adjacent) & all_edges(h, g.adjacent)


def v_structures_kept(g: SymbolicGraph, h: SymbolicGraph) -> Formula:
    """Parents of one node of g that are not adjacent are its parents in h too."""
    return for_all(
        g.nodes,
        lambda v: for_all(g.parents(v), lambda a, b: (a == b) | g.adjacent(a, b) | h.edge(a, v) & h.edge(b, v)),
    )


def no_directed_triangle(g: SymbolicDag) -> Formula:
    return all_edges(g, lambda u, v: ~exists(g.parents(u), lambda w: g.edge(v, w)))


def same_pattern(g: SymbolicGraph, h: SymbolicGraph) -> Formula:
    """The same skeleton and the same v-structures."""
    return same_skeleton(g, h) & v_structures_kept(g, h) & v_structures_kept(h, g)


def rerooted(g: SymbolicGraph, h: SymbolicGraph) -> Formula:
    """The same skeleton, and every edge that differs is the only one into its head, in both graphs."""
    return same_skeleton(g, h) & all_edges(g, lambda u, v: h.edge(u, v) | only_parent(g, u, v) & only_parent(h, v, u))


@named(SymbolicDag)
def markov_equivalent(g: SymbolicDag, h: SymbolicDag) -> Formula:
    """The same d-separations, by the theorem of Verma and Pearl (1990)."""
    return same_pattern(g, h)


@named(SymbolicDag)
def isolated_equivalent(g: SymbolicDag, h: SymbolicDag) -> Formula:
    """Reversing isolated edges, one after another, turns g into h (Definition 5.2).

    If h is g rerooted, an edge into the tail of an edge that differs must differ too, and so on up to a source. Reverse
    that path from the top: each edge is isolated in its turn.
    """
    return rerooted(g, h)


def covered(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    """u -> v is an edge, and its ends have the same parents otherwise."""
    return graph.edge(u, v) & graph.parents(u).equals(graph.parents(v).where(lambda parent: parent != u))


def separations_kept(before: World[SymbolicDag], after: World[SymbolicDag]) -> Formula:
    """Every d-separation of one world holds in the other."""
    graph = before.graph
    return for_all(
        node_sets(graph),
        lambda given: for_all(
            graph.nodes, lambda x, y: before.separated(x, y, given).implies(after.separated(x, y, given))
        ),
    )


def same_separations(one: World[SymbolicDag], other: World[SymbolicDag]) -> Formula:
    return separations_kept(one, other) & separations_kept(other, one)
