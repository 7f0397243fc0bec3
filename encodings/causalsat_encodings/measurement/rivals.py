"""Definitions about two measurement models, and identifiability."""

from collections.abc import Callable

from causalsat_encodings.dag.definitions import rerooted
from causalsat_encodings.formula import (
    ALWAYS,
    NEVER,
    Formula,
    Tree,
    all_of,
    checked,
    conjuncts,
    exists,
    for_all,
    named,
    new_variable,
    renamed,
    renumbered,
)
from causalsat_encodings.measurement.definitions import has_imaginary_subset, maximal, pure_children
from causalsat_encodings.measurement.language import Environment, SymbolicModel

Hypothesis = Callable[[SymbolicModel], Formula]
Likeness = Callable[[SymbolicModel, SymbolicModel], Formula]


def same_graph(one: Environment, other: Environment) -> Formula:
    return for_all(one.graph.observed, lambda x, y: one.dependent(x, y).iff(other.dependent(x, y)))


@named(SymbolicModel)
def same_evidence(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same set of dependency graphs."""
    return for_all(a.worlds, lambda v: exists(b.worlds, lambda w: same_graph(v, w))) & for_all(
        b.worlds, lambda w: exists(a.worlds, lambda v: same_graph(v, w))
    )


def same_children(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same bipartite graph, up to the names of the latents."""
    return exists(a.renamings(b))


@named(SymbolicModel)
def same_class(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same bipartite graph and isolated-equivalent latent graphs, up to the names of the latents."""
    return exists(a.renamings(b), lambda renamed: rerooted(a, renamed))


def _includes(hypothesis: Hypothesis, definition: Hypothesis) -> bool:
    model = SymbolicModel(new_variable())
    return definition(model).tree in conjuncts(checked(hypothesis(model)).tree)


def determined(m: SymbolicModel, among: Hypothesis, up_to: Likeness) -> Formula:
    """Every model that meets the hypothesis and gives the same evidence is like this one.

    If the hypothesis does not include `maximal`, those are the *bounded* rivals, with as many latents as the scope
    allows. If it does, they have any number. A maximal rival treats m's twins alike, as the evidence does. The *small*
    ones have no more latents than m, and are searched by the solver. The *large* ones are listed for one m at a time,
    but there are none in two common cases. No two of a rival's latents lie in one non-replaceable subset, and without
    an imaginary subset m has at least as many latents as there are of those. And pure children of different latents are
    independent in some world, so they share no parent in m.
    """

    def differs(rival: SymbolicModel) -> Formula:
        return among(rival) & same_evidence(m, rival) & ~up_to(m, rival)

    if not _includes(among, maximal):
        return ~exists(m.rivals("bounded_rivals"), differs)
    has_room = NEVER if _includes(among, pure_children) else has_imaginary_subset(m)
    return ~exists(m.rivals("small_rivals"), differs) & ~(has_room & exists(m.rivals("large_rivals"), differs))


def identifiable(m: SymbolicModel, among: Hypothesis = lambda _: ALWAYS) -> Formula:
    """Every model that meets the hypothesis and gives the same evidence is isolated-equivalent to this one."""
    return determined(m, among, up_to=same_class)


def not_asked_of_rivals(tree: Tree, assumption: Tree) -> Tree:
    """The formula with this assumption on a model left out of each hypothesis that `determined` puts on its rivals.

    Without `maximal` the rivals become bounded ones, and without `pure_children` there may be large ones.
    """

    def drops(definition: Hypothesis, m: str) -> bool:
        return assumption == definition(SymbolicModel(m)).tree

    match tree:
        case ("some", 1, ((rival, ("small_rivals" | "large_rivals" | "bounded_rivals" as kind, m)),), body):
            unwanted = renumbered((rival, renamed(assumption, {m: rival})))
            kept = (part for part in conjuncts(body) if renumbered((rival, part)) != unwanted)
            if drops(maximal, m) and kind == "large_rivals":
                return NEVER.tree
            body = all_of(Formula(not_asked_of_rivals(part, assumption)) for part in kept).tree
            return "some", 1, ((rival, ("bounded_rivals" if drops(maximal, m) else kind, m)),), body
        case ("and", NEVER.tree, ("some", 1, ((_, ("large_rivals", m)),), _) as large) if drops(pure_children, m):
            return "and", has_imaginary_subset(SymbolicModel(m)).tree, not_asked_of_rivals(large, assumption)
        case ("and" | "not" as connective, *parts):
            return connective, *(not_asked_of_rivals(part, assumption) for part in parts)
        case ("some", k, binders, body):
            return "some", k, binders, not_asked_of_rivals(body, assumption)
    return tree
