"""Definitions about DAGs. They also apply to the latent graph of a measurement model."""

from collections.abc import Callable

from causalsat_encodings.dag.language import SymbolicDag, SymbolicGraph
from causalsat_encodings.formula import Formula, Term, count, exists, for_all, named


def only_parent(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    return graph.edge(u, v) & (count(graph.parents(v)) <= 1)


def isolated(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    """u -> v is an isolated edge: u has no parent, and v has no other."""
    return only_parent(graph, u, v) & graph.parents(u).is_empty()


def all_edges(graph: SymbolicGraph, condition: Callable[[Term, Term], Formula]) -> Formula:
    """The condition holds of every edge u -> v."""
    return for_all(graph.nodes, lambda v: for_all(graph.parents(v), lambda u: condition(u, v)))


def same_skeleton(g: SymbolicDag, h: SymbolicDag) -> Formula:
    return all_edges(g, h.adjacent) & all_edges(h, g.adjacent)


def v_structures_kept(g: SymbolicDag, h: SymbolicDag) -> Formula:
    """Parents of one node of g that are not adjacent are its parents in h too."""
    return for_all(
        g.nodes,
        lambda v: for_all(g.parents(v), lambda a, b: (a == b) | g.adjacent(a, b) | h.edge(a, v) & h.edge(b, v)),
    )


def no_directed_triangle(g: SymbolicDag) -> Formula:
    return all_edges(g, lambda u, v: ~exists(g.parents(u), lambda w: g.edge(v, w)))


@named(SymbolicDag)
def markov_equivalent(g: SymbolicDag, h: SymbolicDag) -> Formula:
    """The same skeleton and the same v-structures (Verma and Pearl, 1990)."""
    return same_skeleton(g, h) & v_structures_kept(g, h) & v_structures_kept(h, g)


@named(SymbolicDag)
def isolated_equivalent(g: SymbolicDag, h: SymbolicDag) -> Formula:
    """Reversing isolated edges, one after another, turns g into h (Definition 5.2).

    That is so exactly when every edge that differs is the only one into its head, in both graphs. For then an edge
    into its tail differs too, and so on up to a source. Reverse that path from the top: each edge is isolated
    in its turn.
    """
    return same_skeleton(g, h) & all_edges(g, lambda u, v: h.edge(u, v) | only_parent(g, u, v) & only_parent(h, v, u))
