"""Which effects are identifiable in an ADMG, after Shpitser and Pearl (2006). Sets called x and y are disjoint."""

from causalsat_encodings.graphs.language import SymbolicGraph, SymbolicWorld, node_sets
from causalsat_encodings.logic.naming import built_in
from causalsat_encodings.logic.sorts import ADMG, DAG, MIXED, ClaimError, Sort
from causalsat_encodings.logic.terms import NO_NODES, Formula, NodeSet, SetLike, Term, exists, for_all, least_set
from causalsat_encodings.mixed.do_calculus import do_rule_2


@built_in
def c_component(g: SymbolicGraph, nodes: SetLike) -> Formula:
    """A set, not empty, that the edges <-> among its own nodes connect. The largest ones are the districts."""
    return exists(g.nodes, lambda v: g.induced(nodes).district(v).equals(nodes))


@built_in
def hedge(g: SymbolicGraph, x: SetLike, y: SetLike, outer: SetLike, inner: SetLike) -> Formula:
    """The sets are the nodes of a hedge for the effect of x on y: of two C-forests with the same roots, F and F'.

    A forest may leave edges out, so all of the inner set can be taken for the roots.
    """
    forests = c_component(g, outer) & c_component(g, inner) & g.induced(outer).ancestors(inner).equals(outer)
    return forests & outer.meets(x) & inner.within(g.do(x).ancestors(y) - x)


@built_in
def has_hedge(g: SymbolicGraph, x: SetLike, y: SetLike) -> Formula:
    """There is a hedge for the effect of x on y."""
    return exists(node_sets(g), lambda outer, inner: hedge(g, x, y, outer, inner))


@built_in
def hedge_hull(g: SymbolicGraph, nodes: SetLike) -> NodeSet:
    """What is left of the graph after cutting it down, again and again, to the ancestors and the district of a set."""

    def is_cut(cut: NodeSet, v: Term) -> Formula:
        rest = g.induced(g.nodes - cut)
        return ~(rest.ancestors(nodes) & rest.district(nodes)).has(v)

    return g.nodes - least_set(g.nodes, is_cut)


@built_in
def identifiable_effect(g: SymbolicGraph, x: SetLike, y: SetLike) -> Formula:
    """The ID algorithm finds P(y | do(x)): without x, each district of the ancestors of y is its own hedge hull."""
    causes = g.induced(g.do(x).ancestors(y) - x)
    return for_all(causes.nodes, lambda v: hedge_hull(g, causes.district(v)).within(causes.district(v)))


def _is_hedged(g: SymbolicGraph, x: SetLike, y: SetLike) -> Formula:
    """As `has_hedge`, with one set to find: the inner one can be grown to a district of y's causes in the outer one.

    A solver rules that out some ten times faster than it follows the rounds of `hedge_hull`.
    """
    causes = g.do(x).ancestors(y) - x

    def is_outer(outer: NodeSet) -> Formula:
        h = g.induced(outer)
        drains = exists(causes & outer, lambda v: h.ancestors(h.induced(causes).district(v)).equals(outer))
        return outer.meets(x) & c_component(g, outer) & drains

    return exists(node_sets(g), is_outer)


def _require_diagram(sort: Sort) -> None:
    if sort.owner:
        raise ClaimError("identified needs a graph of observed nodes; for a measurement model, see identifiable")
    if sort.name not in (DAG.name, ADMG.name):
        advice = ", which may have cycles; if it has none, add a parameter h: SymbolicAdmg and assume h.equals(it)"
        raise ClaimError(f"identified takes a DAG or an ADMG, not {sort}{advice * (sort.name == MIXED.name)}")


@built_in
def _identified(g: SymbolicGraph, on: SetLike, do: SetLike, given: SetLike) -> Formula:
    """By the IDC algorithm: intervene on each given node that Rule 2 allows, and count the others as outcomes."""
    _require_diagram(g.expression.sort)
    conditions = (g.nodes & given) - do
    outcomes = (g.nodes & on) - do - conditions
    exchanged = conditions.where(lambda z: do_rule_2(g, outcomes, do, z, conditions - z))
    return ~_is_hedged(g, do | exchanged, outcomes | (conditions - exchanged))


def identified(g: SymbolicGraph, on: SetLike, do: SetLike, given: SetLike | None = None) -> Formula:
    """P(on | do(do), given) is identifiable from the passive distribution of the nodes of a DAG or ADMG.

    The sets may overlap or be empty. An intervention fixes a node, so it drops out of the other two sets, and a given
    node drops out of the outcomes. With no outcome left the probability is 1, which is identified.
    """
    return _identified(g.as_graph if isinstance(g, SymbolicWorld) else g, on, do, NO_NODES if given is None else given)
