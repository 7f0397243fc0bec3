"""What screens identify of a measurement model. These results are our own, and the manual has their proofs."""

from collections.abc import Callable

from causalsat.claims import (
    Domain,
    Formula,
    SymbolicModel,
    Term,
    claim,
    determined,
    distinct_children,
    for_all,
    maximal,
    pure_children,
    same_closure,
    same_evidence,
    same_model,
    visible_separations,
)
from causalsat.claims.catalogue.sources import SCREENS
from causalsat_encodings.measurement.definitions import latent_edge_is_hidden, observed_edge_is_hidden
from causalsat_encodings.measurement.rivals import Hypothesis, Likeness


def identifies(hypothesis: Hypothesis, m: SymbolicModel, up_to: Likeness) -> Formula:
    return hypothesis(m).implies(determined(m, hypothesis, up_to))


def reach(m: SymbolicModel, h: Term) -> Domain[Term]:
    return m.children(m.descendants(h))


def is_maximal_and_distinct(m: SymbolicModel) -> Formula:
    return maximal(m) & distinct_children(m)


@claim("screens/hard-shifts", latents=3, shifts=True, source=f"{SCREENS}, Theorem 1")
def hard_shifts(m: SymbolicModel) -> Formula:
    """With shifts, hard interventions on each latent leave exactly one maximal model."""
    return identifies(maximal, m, same_model)


@claim("screens/hard-shifts/order", latents=4, shifts=True, source=f"{SCREENS}, Theorem 1, step 1")
def order(m: SymbolicModel) -> Formula:
    """If separations are visible, a latent is below another exactly if it reaches no more."""
    return visible_separations(m).implies(
        for_all(m.latents, lambda g, h: m.descendants(g).has(h).iff(reach(m, h).within(reach(m, g))))
    )


@claim("screens/hard-shifts/closure", latents=3, observed=5, shifts=True, source=f"{SCREENS}, Theorem 1, step 1")
def closure(m: SymbolicModel) -> Formula:
    """If separations are visible, hard interventions with shifts identify the transitive closure."""
    return identifies(visible_separations, m, same_closure)


@claim("screens/hard-shifts/union", latents=3, observed=4, shifts=True, source=f"{SCREENS}, Theorem 1, step 2")
def union(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """Of two models with visible separations and the same evidence, each edge of one can be added to the other."""

    def for_pairs(body: Callable[[Term, Term], Formula]) -> Formula:
        return for_all(
            a.latents, lambda g: for_all(b.latents, lambda p: reach(a, g).equals(reach(b, p)).implies(body(g, p)))
        )

    def edges_hide(g: Term, p: Term) -> Formula:
        return for_all(b.children(p), lambda x: observed_edge_is_hidden(a, g, x)) & for_pairs(
            lambda h, q: b.edge(p, q).implies(latent_edge_is_hidden(a, g, h))
        )

    return (visible_separations(a) & visible_separations(b) & same_evidence(a, b)).implies(for_pairs(edges_hide))


@claim("screens/hard-shifts/two-targets", latents=3, max_targets=2, shifts=True, source=f"{SCREENS}; no proof is known")
def hard_pairs(m: SymbolicModel) -> Formula:
    """With shifts, hard interventions on each latent and each pair leave exactly one maximal model."""
    return identifies(maximal, m, same_model)


@claim("screens/soft-shifts", latents=3, observed=5, interventions="soft", shifts=True, source=f"{SCREENS}, Theorem 2")
def soft_shifts(m: SymbolicModel) -> Formula:
    """With pure children and shifts, soft interventions on each latent identify the transitive closure."""
    return identifies(pure_children, m, same_closure)


@claim(
    "screens/soft-shifts/no-pure-children",
    latents=3,
    observed=5,
    interventions="soft",
    shifts=True,
    source=f"{SCREENS}, Theorem 2",
)
def no_pure_children(m: SymbolicModel) -> Formula:
    """Distinct children and visible separations are enough for soft interventions to identify the closure."""
    return identifies(lambda r: distinct_children(r) & visible_separations(r), m, same_closure)


@claim("screens/soft-shifts/maximal", latents=3, interventions="soft", shifts=True, source=f"{SCREENS}, Theorem 3")
def soft_maximal(m: SymbolicModel) -> Formula:
    """With shifts, soft interventions on each latent leave exactly one maximal model with distinct children."""
    return identifies(is_maximal_and_distinct, m, same_model)


@claim(
    "screens/soft-shifts/two-targets",
    latents=4,
    interventions="soft",
    max_targets=2,
    shifts=True,
    source=f"{SCREENS}, Theorem 3",
)
def soft_pairs(m: SymbolicModel) -> Formula:
    """Soft interventions on each latent and each pair also leave exactly one maximal model with distinct children."""
    return identifies(is_maximal_and_distinct, m, same_model)
