"""For each screen, the minimal sets of named properties that `weaken` finds with 4 latents and 6 observed variables.

Those that only a single latent can meet are left out. Each entry claims that every one of its sets is enough,
which with 5 latents is false of some.
"""

from collections.abc import Sequence
from functools import partial

from causalsat.claims import (
    Claim,
    Formula,
    SymbolicModel,
    all_of,
    claim,
    distinct_children,
    has_fractured_subset,
    has_imaginary_subset,
    has_isolated_edge,
    identifiable,
    maximal,
    pure_children,
    single_source,
    sparse,
    subset_condition,
    visible_separations,
)
from causalsat.claims.catalogue.sources import SCREENS
from causalsat_encodings.graphs.interventions import HARD, SOFT, Screen
from causalsat_encodings.measurement.rivals import Hypothesis


def no_imaginary(m: SymbolicModel) -> Formula:
    return ~has_imaginary_subset(m)


def no_fractured(m: SymbolicModel) -> Formula:
    return ~has_fractured_subset(m)


def no_isolated(m: SymbolicModel) -> Formula:
    return ~has_isolated_edge(m)


def _meets(properties: Sequence[Hypothesis], m: SymbolicModel) -> Formula:
    return all_of(holds(m) for holds in properties)


def _sufficient(screen: Screen, *sets: Sequence[Hypothesis]) -> Claim:
    kind, most, shifts = screen
    name = f"screens/minimal-sets/{kind}-{most}{'-shifts' * shifts}"

    @claim(name, latents=3, observed=3, interventions=kind, max_targets=most, shifts=shifts, source=SCREENS)
    def each_is_enough(m: SymbolicModel) -> Formula:
        """Each of these sets of assumptions identifies a small model. With 5 latents, some are known to fail."""
        return all_of(_meets(own, m).implies(identifiable(m, partial(_meets, own))) for own in sets)

    return each_is_enough


hard = _sufficient(
    Screen(HARD, 1, False),
    [visible_separations, sparse],
    [maximal, pure_children],
    [maximal, single_source],
    [maximal, sparse],
    [maximal, no_imaginary],
    [maximal, no_fractured],
    [pure_children, sparse],
    [subset_condition, sparse],
    [visible_separations, no_imaginary, no_isolated],
    [pure_children, no_imaginary, no_isolated],
    [subset_condition, no_imaginary, no_fractured, no_isolated],
)
hard_shifts = _sufficient(
    Screen(HARD, 1, True),
    [maximal],
    [visible_separations, sparse],
    [pure_children, sparse],
    [subset_condition, sparse],
    [visible_separations, no_imaginary, no_isolated],
    [pure_children, no_imaginary, no_isolated],
    [subset_condition, no_imaginary, no_fractured, no_isolated],
)
hard_pairs = _sufficient(
    Screen(HARD, 2, False),
    [visible_separations, sparse],
    [visible_separations, no_imaginary],
    [maximal, pure_children],
    [maximal, single_source],
    [maximal, sparse],
    [maximal, no_imaginary],
    [maximal, no_fractured],
    [pure_children, sparse],
    [pure_children, no_imaginary],
    [pure_children, no_isolated],
    [subset_condition, sparse],
    [visible_separations, no_fractured, no_isolated],
    [subset_condition, no_imaginary, no_fractured],
)
hard_pairs_shifts = _sufficient(
    Screen(HARD, 2, True),
    [maximal],
    [visible_separations, sparse],
    [visible_separations, no_imaginary],
    [pure_children, sparse],
    [pure_children, no_imaginary],
    [pure_children, no_isolated],
    [subset_condition, sparse],
    [visible_separations, no_fractured, no_isolated],
    [subset_condition, no_imaginary, no_fractured],
)
soft = _sufficient(
    Screen(SOFT, 1, False),
    [maximal, pure_children],
    [pure_children, no_imaginary],
    [subset_condition, no_imaginary],
    [maximal, subset_condition, sparse],
    [maximal, subset_condition, no_fractured],
)
soft_shifts = _sufficient(
    Screen(SOFT, 1, True),
    [maximal, pure_children],
    [maximal, subset_condition],
    [maximal, distinct_children],
    [pure_children, no_imaginary],
    [subset_condition, no_imaginary],
    [maximal, sparse, no_isolated],
    [visible_separations, sparse, no_imaginary, no_isolated],
)
soft_pairs = _sufficient(
    Screen(SOFT, 2, False),
    [maximal, pure_children],
    [pure_children, no_imaginary],
    [subset_condition, no_imaginary],
    [maximal, subset_condition, sparse],
    [maximal, subset_condition, no_fractured],
)
soft_pairs_shifts = _sufficient(
    Screen(SOFT, 2, True),
    [maximal, pure_children],
    [maximal, subset_condition],
    [pure_children, no_imaginary],
    [subset_condition, no_imaginary],
    [maximal, distinct_children, sparse],
    [maximal, distinct_children, no_isolated],
    [maximal, sparse, no_isolated],
    [visible_separations, sparse, no_imaginary, no_isolated],
)
