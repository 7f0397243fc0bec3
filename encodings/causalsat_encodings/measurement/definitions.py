"""The properties of measurement models, after Jiang and Aragam (2023).

Where the text here is not the paper's own wording, the docstring says why the two agree.
"""

from collections.abc import Callable

from causalsat_encodings.dag.definitions import isolated
from causalsat_encodings.logic.naming import built_in
from causalsat_encodings.logic.numbers import count
from causalsat_encodings.logic.terms import Domain, Formula, Term, exists, for_all
from causalsat_encodings.measurement.language import Environment, SymbolicModel

Variables = Domain[Term]


def dependent_on_all(world: Environment, x: Term, variables: Variables) -> Formula:
    return for_all(variables, lambda y: world.dependent(x, y))


def fully_joined(world: Environment, some: Variables, others: Variables) -> Formula:
    return for_all(some, lambda x: dependent_on_all(world, x, others))


@built_in
def valid(m: SymbolicModel, subset: Variables) -> Formula:
    """The subset is a clique of every dependency graph."""
    return for_all(subset, lambda x, y: for_all(m.worlds, lambda world: world.dependent(x, y)))


def closure(m: SymbolicModel, subset: Variables) -> Variables:
    """The variables that lie in every maximal clique around a valid subset, in every world."""
    return m.observed.where(
        lambda x: for_all(
            m.worlds,
            lambda world: for_all(
                m.observed, lambda y: dependent_on_all(world, y, subset).implies(world.dependent(x, y))
            ),
        )
    )


@built_in
def maximal_valid(m: SymbolicModel, subset: Variables) -> Formula:
    """Definition 3.2."""
    return exists(subset) & valid(m, subset) & closure(m, subset).within(subset)


@built_in
def has_common_parent(m: SymbolicModel, subset: Variables) -> Formula:
    return exists(m.latents, lambda h: for_all(subset, lambda x: m.measures(h, x)))


def shadows(m: SymbolicModel, y: Term, x: Term) -> Formula:
    """Whatever depends on x depends on y, in every world. So y is in the least maximal valid subset around x."""
    return for_all(m.worlds, lambda w: for_all(m.observed, lambda z: w.dependent(x, z).implies(w.dependent(y, z))))


@built_in
def fractured(m: SymbolicModel, subset: Variables) -> Formula:
    """Some complete collection has no member that contains the subset.

    The least maximal valid subsets around the single variables are a complete collection, and every complete
    collection has a member around each of them. So that collection is the only one to try.
    """
    return ~exists(m.observed, lambda x: for_all(subset, lambda y: shadows(m, y, x)))


def latent_edge_is_hidden(m: SymbolicModel, g: Term, h: Term) -> Formula:
    """An edge g -> h would connect no new pair of latents in any world, shift no new variable, and make no cycle.

    If g is ever cut off alone, the first makes it an ancestor of h, so there is no cycle to look for.
    """

    def hides_in(w: Environment) -> Formula:
        return (w.cut.has(h) | w.connections(g).within(w.connections(h))) & (w.shows_shifts & w.moved.has(g)).implies(
            m.children(m.descendants(h)).within(w.shifted)
        )

    return for_all(m.worlds, hides_in) & (m.cuts_each_latent | ~m.path(h, g))


def observed_edge_is_hidden(m: SymbolicModel, g: Term, x: Term) -> Formula:
    """An edge g -> x would add no dependence in any world, and no shift."""
    return for_all(
        m.worlds,
        lambda w: (
            for_all(w.connections(g), lambda h: dependent_on_all(w, x, m.children(h)))
            & (w.shows_shifts & w.moved.has(g)).implies(w.shifted.has(x))
        ),
    )


@built_in
def visible_separations(m: SymbolicModel) -> Formula:
    """Latents that an intervention separates have children that it separates (Assumption 1(c))."""
    return for_all(
        m.worlds,
        lambda w: for_all(m.latents, lambda g, h: w.connected(g, h) | ~fully_joined(w, m.children(g), m.children(h))),
    )


@built_in
def maximal(m: SymbolicModel) -> Formula:
    """Separations are visible, and no edge can be added without changing a graph or a shift (Definition 3.1).

    Edges only ever add to both, so if several can be added then one can. With visible separations, a pair of
    latents that becomes connected always shows.
    """
    return (
        visible_separations(m)
        & for_all(m.latents, lambda g, h: (g == h) | m.edge(g, h) | ~latent_edge_is_hidden(m, g, h))
        & for_all(
            m.observed, lambda x: for_all(m.latents, lambda g: m.measures(g, x) | ~observed_edge_is_hidden(m, g, x))
        )
    )


@built_in
def pure_children(m: SymbolicModel) -> Formula:
    """Every latent has a child with no other parent (Assumption 3)."""
    return for_all(m.latents, lambda h: exists(m.children(h), lambda x: count(m.causes(x)) <= 1))


@built_in
def single_source(m: SymbolicModel) -> Formula:
    """Exactly one latent has no parent."""
    return count(m.sources) == 1


@built_in
def subset_condition(m: SymbolicModel) -> Formula:
    """No latent's children are all children of one other latent."""
    return for_all(m.latents, lambda g, h: (g == h) | exists(m.children(g), lambda x: ~m.measures(h, x)))


@built_in
def distinct_children(m: SymbolicModel) -> Formula:
    """No two latents have the same children."""
    return for_all(m.latents, lambda g, h: (g == h) | ~m.children(g).equals(m.children(h)))


def doubly_connected(m: SymbolicModel, g: Term, h: Term) -> Formula:
    """Two different active paths join the latents.

    Walk up both paths from their ends. They part at a node that is above one end only, by two of its parents.
    """
    world = m.observational

    def paths_part_above(a: Term, b: Term) -> Formula:
        return exists(
            world.ancestors(b),
            lambda v: ~world.ancestors(a).has(v) & (count(m.parents(v), lambda p: world.connected(p, a)) >= 2),
        )

    return paths_part_above(g, h) | paths_part_above(h, g)


@built_in
def sparse(m: SymbolicModel) -> Formula:
    """Definition D.2. Two observed variables have at most one common parent and at most one other active path.

    And where different latents g and h have the children {x, y} and {x, z}, every active path from y to z starts at g
    and ends at h.
    """

    def all_paths(x: Term, y: Term, condition: Callable[[Term, Term], Formula]) -> Formula:
        """The condition holds of the first and last latent of every active path from x to y."""
        return for_all(
            m.causes(x),
            lambda g: for_all(m.causes(y), lambda h: m.observational.connected(g, h).implies(condition(g, h))),
        )

    def few_paths(x: Term, y: Term) -> Formula:
        def is_only_detour(g: Term, h: Term) -> Formula:
            return ~doubly_connected(m, g, h) & all_paths(x, y, lambda a, b: (a == b) | (a == g) & (b == h))

        common_parents = count(m.causes(x), lambda h: m.measures(h, y))
        return (common_parents <= 1) & all_paths(x, y, lambda g, h: (g == h) | is_only_detour(g, h))

    def no_shortcut(g: Term, h: Term, y: Term, z: Term) -> Formula:
        overlap = exists(m.children(g), lambda x: (x != y) & (x != z) & m.measures(h, x))
        return overlap.implies(all_paths(y, z, lambda a, b: (a == g) & (b == h)))

    def no_shortcuts(y: Term, z: Term) -> Formula:
        return for_all(m.causes(y), lambda g: for_all(m.causes(z), lambda h: (g == h) | no_shortcut(g, h, y, z)))

    return for_all(m.observed, lambda x, y: (x == y) | few_paths(x, y) & no_shortcuts(x, y))


@built_in
def has_imaginary_subset(m: SymbolicModel) -> Formula:
    """Some maximal valid subset has no common parent. Any valid subset without one grows into such a subset."""
    return exists(m.blocks, lambda subset: valid(m, subset) & ~has_common_parent(m, subset))


@built_in
def has_fractured_subset(m: SymbolicModel) -> Formula:
    """Some maximal valid subset is fractured. Any valid subset that is fractured grows into such a subset."""
    return exists(m.blocks, lambda subset: valid(m, subset) & fractured(m, subset))


@built_in
def has_isolated_edge(m: SymbolicModel) -> Formula:
    """Some latent edge is isolated (Definition 3.3)."""
    return exists(m.latents, lambda h: exists(m.parents(h), lambda g: isolated(m, g, h)))


PROPERTIES: dict[str, Callable[[SymbolicModel], Formula]] = {
    definition.__name__: definition
    for definition in (
        visible_separations,
        maximal,
        pure_children,
        single_source,
        subset_condition,
        distinct_children,
        sparse,
        has_imaginary_subset,
        has_fractured_subset,
        has_isolated_edge,
    )
}
