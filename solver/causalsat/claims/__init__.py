"""The claim language: all that a file of claims needs to import."""

from causalsat.claims.claim import Claim, claim
from causalsat_encodings.dag import definitions as _dags
from causalsat_encodings.dag.definitions import (
    all_edges,
    covered,
    isolated,
    markov_equivalent,
    same_separations,
    same_skeleton,
)
from causalsat_encodings.dag.language import SymbolicDag, SymbolicGraph, node_sets
from causalsat_encodings.formula import (
    ALWAYS,
    NEVER,
    ClaimError,
    Domain,
    Formula,
    Term,
    all_of,
    any_of,
    count,
    exists,
    for_all,
)
from causalsat_encodings.linear.language import SymbolicLinearModel, SymbolicMixedGraph, weakly_stable
from causalsat_encodings.measurement.definitions import (
    fractured,
    has_common_parent,
    has_fractured_subset,
    has_imaginary_subset,
    has_isolated_edge,
    maximal,
    maximal_valid,
    pure_children,
    single_source,
    sparse,
    subset_condition,
    valid,
    visible_separations,
)
from causalsat_encodings.measurement.language import SymbolicModel
from causalsat_encodings.measurement.rivals import determined, identifiable, same_children, same_class, same_evidence
from causalsat_encodings.quantities import Quantity, sum_over

__all__ = [
    "ALWAYS",
    "NEVER",
    "Claim",
    "ClaimError",
    "Domain",
    "Formula",
    "Quantity",
    "SymbolicDag",
    "SymbolicGraph",
    "SymbolicLinearModel",
    "SymbolicMixedGraph",
    "SymbolicModel",
    "Term",
    "all_edges",
    "all_of",
    "any_of",
    "claim",
    "count",
    "covered",
    "determined",
    "exists",
    "for_all",
    "fractured",
    "has_common_parent",
    "has_fractured_subset",
    "has_imaginary_subset",
    "has_isolated_edge",
    "identifiable",
    "isolated",
    "isolated_equivalent",
    "markov_equivalent",
    "maximal",
    "maximal_valid",
    "node_sets",
    "pure_children",
    "same_children",
    "same_class",
    "same_evidence",
    "same_separations",
    "same_skeleton",
    "single_source",
    "sparse",
    "subset_condition",
    "sum_over",
    "valid",
    "visible_separations",
    "weakly_stable",
]


def isolated_equivalent(a: SymbolicGraph, b: SymbolicGraph) -> Formula:
    """Two DAGs, or two measurement models up to the names of their latents, are isolated-equivalent."""
    if isinstance(a, SymbolicModel) and isinstance(b, SymbolicModel):
        return same_class(a, b)
    if isinstance(a, SymbolicDag) and isinstance(b, SymbolicDag):
        return _dags.isolated_equivalent(a, b)
    raise ClaimError("isolated_equivalent takes two DAGs or two measurement models")
