"""The effect of X on Y: adjustment, the do-calculus and identifiability.

An effect is identifiable where the ID algorithm finds it, which is where it has no hedge (Shpitser and Pearl 2006).
"""

from causalsat.claims import (
    Formula,
    Node,
    NodeSet,
    SymbolicAdmg,
    SymbolicDag,
    SymbolicGraph,
    TargetFamily,
    adjustment_criterion,
    back_door_criterion,
    causal_nodes,
    claim,
    definition,
    disjoint,
    do_rule_1,
    do_rule_2,
    do_rule_3,
    for_all,
    forbidden_nodes,
    front_door_criterion,
    hedge,
    identifiable_effect,
    identified,
)
from causalsat.claims.catalogue.sources import JUNG, PEARL, PERKOVIC, SHPITSER_PEARL, WITTE
from causalsat.prover.claim import Departure

_without_the_formula = Departure("weaker", "it says that the effect is identifiable, and not by which formula")


@claim("effects/back-door", nodes=6, source=f"it follows from Theorem 56 of {PERKOVIC}, as the criterion is sound")
def back_door(g: SymbolicDag, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """A set that meets the back-door criterion meets the adjustment criterion."""
    return back_door_criterion(g, x, y, z).implies(adjustment_criterion(g, x, y, z))


@claim("effects/canonical-adjustment-set", nodes=6, source=f"{PERKOVIC}, Corollary 15, for DAGs")
def canonical_adjustment_set(g: SymbolicDag, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """If any set meets the adjustment criterion, the other ancestors of X and Y that are not forbidden do."""
    canonical = g.ancestors(x | y) - x - y - forbidden_nodes(g, x, y)
    return adjustment_criterion(g, x, y, z).implies(adjustment_criterion(g, x, y, canonical))


@claim("effects/canonical-back-door-set", nodes=6, source=f"{PERKOVIC}, Corollary 22")
def canonical_back_door_set(g: SymbolicDag, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """If any set meets the back-door criterion, the other ancestors of X and Y that do not descend from X do."""
    canonical = g.ancestors(x | y) - y - g.descendants(x)
    return back_door_criterion(g, x, y, z).implies(back_door_criterion(g, x, y, canonical))


@definition
def forbidden_projection(g: SymbolicGraph, x: NodeSet, y: NodeSet) -> SymbolicGraph:
    return g.projected((g.nodes - forbidden_nodes(g, x, y)) | x | y)


@claim("effects/forbidden-projection", nodes=5, source=f"{WITTE}, Proposition 8")
def adjusting_in_the_projection(g: SymbolicDag, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """A DAG has the same adjustment sets as its latent projection over the forbidden nodes other than X and Y."""
    h = forbidden_projection(g, x, y)
    return adjustment_criterion(g, x, y, z).iff(z.within(h.nodes) & adjustment_criterion(h, x, y, z))


@claim("effects/optimal-adjustment-set", nodes=6, source=f"{WITTE}, Proposition 10")
def optimal_adjustment_set(g: SymbolicDag, x: NodeSet, y: NodeSet) -> Formula:
    """Outside X, the parents of causal nodes that are not forbidden are those of Y in the forbidden projection."""
    optimal = g.parents(causal_nodes(g, x, y)) - forbidden_nodes(g, x, y) - x
    return (disjoint(x, y) & y.within(g.descendants(x))).implies(
        optimal.equals(forbidden_projection(g, x, y).parents(y) - x - y)
    )


@_without_the_formula
@claim("effects/adjustment", nodes=5, source=f"Shpitser, VanderWeele and Robins (UAI 2010), as Proposition 1 of {JUNG}")
def adjustment(g: SymbolicAdmg, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """If a set meets the adjustment criterion, the effect is identifiable."""
    return adjustment_criterion(g, x, y, z).implies(identified(g, y, x))


@_without_the_formula
@claim("effects/back-door/identified", nodes=5, source=f"{PEARL}, Theorem 3.3.2")
def back_door_identifies(g: SymbolicAdmg, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """If a set meets the back-door criterion, the effect is identifiable."""
    return back_door_criterion(g, x, y, z).implies(identified(g, y, x))


@_without_the_formula
@claim("effects/front-door", nodes=5, source=f"{PEARL}, Theorem 3.3.4")
def front_door(g: SymbolicAdmg, x: NodeSet, y: NodeSet, z: NodeSet) -> Formula:
    """If a set meets the front-door criterion, the effect is identifiable."""
    return front_door_criterion(g, x, y, z).implies(identified(g, y, x))


@claim(
    "effects/rule-1",
    nodes=6,
    source=f"Huang and Valtorta (UAI 2006), known from a review; the rules are Theorem 3.4.1 of {PEARL}",
)
def rule_1(g: SymbolicAdmg, y: NodeSet, x: NodeSet, z: NodeSet, w: NodeSet) -> Formula:
    """Where Rule 1 of the do-calculus applies, so do Rules 2 and 3, which together give it."""
    return (disjoint(y, x, z, w) & do_rule_1(g, y, x, z, w)).implies(
        do_rule_2(g, y, x, z, w) & do_rule_3(g, y, x, z, w)
    )


@claim(
    "effects/intervention-nodes",
    nodes=5,
    source="Kocaoglu, Jaber, Shanmugam and Bareinboim (NeurIPS 2019), Proposition 1, Equation 2",
)
def intervention_nodes(g: SymbolicDag, family: TargetFamily, y: NodeSet, w: NodeSet) -> Formula:
    """Rules 2 and 3 together are a separation from the node that is added for an intervention on a set S."""

    def agree(f: Node) -> Formula:
        s = family.at(f)
        by_the_rules = g.cut_out_of(w & s).do(s - g.ancestors(w)).separated(y, s, w - s)
        return by_the_rules.iff(g.augmented(family).separated(y, f, w | (family.nodes - f)))

    return disjoint(y, w).implies(for_all(family.nodes, agree))


@claim(
    "effects/tian-pearl",
    nodes=5,
    source=f"Tian and Pearl (AAAI 2002), as Theorem 3.6.1 of {PEARL}, with what follows it",
)
def tian_pearl(g: SymbolicAdmg, x: Node) -> Formula:
    """The effect of a node on all the others is identifiable exactly when none of its children is in its district."""
    return identified(g, g.nodes - x, x).iff(~g.children(x).meets(g.district(x)))


@claim(
    "effects/tian-pearl/ancestors",
    nodes=5,
    source=f"Tian and Pearl (AAAI 2002), as Theorem 3.6.1 of {PEARL}, applied to the ancestors of the outcomes",
)
def tian_pearl_among_ancestors(g: SymbolicAdmg, x: Node, y: NodeSet) -> Formula:
    """The effect of x on Y is identifiable if, among the ancestors of Y, no child of x is in its district."""
    above = g.induced(g.ancestors(y))
    return (~y.has(x) & ~above.children(x).meets(above.district(x))).implies(identified(g, y, x))


@claim("effects/hedges", nodes=5, source=f"{SHPITSER_PEARL}, Theorem 17")
def hedges(g: SymbolicAdmg, x: NodeSet, y: NodeSet, outer: NodeSet, inner: NodeSet) -> Formula:
    """An effect with a hedge is not identifiable."""
    return (disjoint(x, y) & hedge(g, x, y, outer, inner)).implies(~identifiable_effect(g, x, y))
