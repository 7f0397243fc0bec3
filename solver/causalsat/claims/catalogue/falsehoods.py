"""Statements that are tempting and false. Nobody is said to have published them: each source has the true one."""

from causalsat.claims import (
    Formula,
    Node,
    NodeSet,
    Relation,
    SymbolicAdmg,
    SymbolicDag,
    SymbolicMixedGraph,
    adjustment_criterion,
    back_door_criterion,
    claim,
    exists,
    identified,
    maximal_ancestral,
    meek_closure,
    meek_rule_1,
    meek_rule_2,
    meek_rule_3,
    node_sets,
    oriented,
    pattern,
    same_separations,
    same_skeleton,
    same_unshielded_colliders,
)


@claim("falsehoods/three-meek-rules", nodes=5, source="compare equivalence/meek-with-knowledge")
def three_meek_rules(g: SymbolicDag, known: Relation) -> Formula:
    """With background knowledge too, Meek's first three rules orient all that can be oriented."""
    p = oriented(pattern(g), known)
    is_closed = (meek_rule_1(p) | meek_rule_2(p) | meek_rule_3(p)).is_empty()
    return (known.within(g.edges) & is_closed).implies(meek_closure(p).equals(p))


@claim("falsehoods/unshielded-colliders", nodes=5, source="compare equivalence/mags")
def unshielded_colliders(g: SymbolicAdmg, h: SymbolicAdmg) -> Formula:
    """MAGs with the same skeleton and unshielded colliders are Markov equivalent, as DAGs are."""
    are_mags = maximal_ancestral(g) & maximal_ancestral(h)
    return (are_mags & same_skeleton(g, h) & same_unshielded_colliders(g, h)).implies(same_separations(g, h))


@claim("falsehoods/all-non-descendants", nodes=5, source="compare effects/canonical-back-door-set")
def all_non_descendants(g: SymbolicAdmg, x: Node, y: Node, z: NodeSet) -> Formula:
    """If a cause's effect can be found by adjusting for some set, it can by adjusting for all its non-descendants."""
    premise = g.path(x, y) & adjustment_criterion(g, x, y, z)
    return premise.implies(adjustment_criterion(g, x, y, g.nodes - g.descendants(x)))


@claim("falsehoods/local-markov-with-cycles", nodes=5, source="compare separation/local-markov")
def local_markov_with_cycles(g: SymbolicMixedGraph, x: Node) -> Formula:
    """In a directed graph with cycles too, a node's parents separate it from its other non-descendants."""
    return g.confounders.is_empty().implies(g.separated(x, g.nodes - g.descendants(x) - g.parents(x), g.parents(x)))


@claim("falsehoods/tian-for-one-outcome", nodes=5, source="compare effects/tian-pearl/ancestors")
def tian_for_one_outcome(g: SymbolicAdmg, x: Node, y: Node) -> Formula:
    """If the effect of x on y is identifiable, then among the ancestors of y no child of x is in its district."""
    above = g.induced(g.ancestors(y))
    return (g.path(x, y) & identified(g, y, x)).implies(~above.children(x).meets(above.district(x)))


@claim(
    "falsehoods/back-door-is-complete", nodes=5, source="compare effects/back-door/identified and effects/front-door"
)
def back_door_is_complete(g: SymbolicAdmg, x: Node, y: Node) -> Formula:
    """If the effect of a cause x on y is identifiable, some set meets the back-door criterion."""
    return (g.path(x, y) & identified(g, y, x)).implies(exists(node_sets(g), lambda z: back_door_criterion(g, x, y, z)))
