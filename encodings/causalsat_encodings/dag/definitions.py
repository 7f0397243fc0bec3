"""Definitions about DAGs. They also apply to the latent graph of a measurement model."""

from causalsat_encodings.dag.language import SymbolicGraph
from causalsat_encodings.formula import Formula, Term, for_all


def only_parent(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    return graph.edge(u, v) & for_all(graph.parents(v), lambda parent: parent == u)


def isolated(graph: SymbolicGraph, u: Term, v: Term) -> Formula:
    """u -> v is an isolated edge: u has no parent, and v has no other."""
    return only_parent(graph, u, v) & graph.parents(u).is_empty()
