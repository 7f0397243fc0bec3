"""Tables of items, tested pair by pair into weighted clique families."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import compress

import numpy as np

from causalsat.core.names import Names, plural
from causalsat.data.dependences import Dependences, Flags
from causalsat.data.groups import Readouts
from causalsat.data.shifts import Shifts, require_like_controls
from causalsat.data.table import DataTable, Floats, repeats, with_shared_codes
from causalsat.data.testing import Testing, weighed
from causalsat.engine.budget import ticking
from causalsat.measurement.assumptions import Assumptions, Setting
from causalsat.measurement.weighted import Pair, WeightedEnvironment, WeightedFamilies
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.graphs.interventions import EITHER

# Weights are on the scale of a log likelihood ratio.
LEAST_SUPPORT = 1
USUAL_SUPPORT = 1.5
MOST_SUPPORT = 10
PENALTY_PER_VARIABLE = Fraction(1, 2)
GUARD_ROWS = 5000  # without a control, shifts only serve as a guard, for which so many rows do
NO_CONTROL = (
    "variables shift between the environments; name the one without an intervention with --control to use that, "
    "as is needed if interventions were soft or missed a latent"
)


@dataclass(frozen=True)
class TestedFamilies(WeightedFamilies):
    """Weighted statements with the tests that they came from, in the same order of environments."""

    readouts: Readouts = field(kw_only=True, compare=False, repr=False)

    @property
    def tests(self) -> Dependences:
        return self.readouts.tests

    @property
    def is_passive(self) -> bool:
        """Whether there is one table, and no intervention need show in it."""
        return len(self.environments) == 1 and not self.assumptions.complete_targets

    @property
    def is_screen(self) -> bool:
        """Whether there is a control, or interventions may be other than hard ones on single latents."""
        return not self.assumptions.is_classic

    @property
    def assumed(self) -> dict[str, Setting]:
        """The assumptions in force. In a screen, the number of targets has no bound but the user's."""
        found = self.assumptions.in_force()
        return {name: found[name] for name in found if name != "max_targets" or name in self.assumptions.stated}

    def as_classic(self) -> TestedFamilies | None:
        """The evidence without its control and shifts, if the user vouches for a hard intervention on each latent."""
        assumptions = self.assumptions
        if not assumptions.cuts_each_latent or assumptions.stated.get("max_targets") != 1:
            return None
        return replace(self, environments=tuple(WeightedEnvironment(*own[:2]) for own in self.environments))

    def with_hints(self) -> WeightedFamilies:
        """The statements, with the dependences that are only hinted at: too unsure to state, yet they help to guess."""
        environments = (
            environment._replace(
                pairs=(*environment.pairs, *_dependent_pairs(self.tests, e, self.tests.hinted[e], lambda: None))
            )
            for e, environment in enumerate(self.environments)
        )
        return WeightedFamilies(self.observed, tuple(environments), self.assumptions, self.penalty)


def _supports(tests: Dependences) -> Floats:
    """What each independence weighs, or 0 where the test had no power.

    A faint dependence looks like none, so an independence weighs much only against what the pair shows
    elsewhere, or where no dependence in the tables is faint.
    """
    elsewhere = ((np.nan_to_num(tests.deviation) - 1) / np.sqrt(tests.rows.clip(1))).max(axis=0).clip(0)
    faintest = max(0, tests.bounds[0][np.triu(tests.firm, 1)].min(initial=tests.testing.negligible))
    power = tests.support(tests.testing.negligible)
    support = np.maximum(tests.support(elsewhere.clip(faintest)), np.minimum(power, USUAL_SUPPORT))
    return np.where((support >= LEAST_SUPPORT) & (tests.p > tests.testing.level), support.clip(max=MOST_SUPPORT), 0)


def _dependent_pairs(tests: Dependences, e: int, chosen: Flags, tick: Tick) -> Iterator[Pair]:
    """The chosen pairs as statements of dependence.

    They weigh double, so that tests that reject nothing seldom overrule one that does. A trace weighs little.
    """
    for x, y in ticking(np.argwhere(np.triu(chosen, 1)).tolist(), tick):
        weight = weighed(float(tests.p[e, x, y]), tests.testing.level)[1]
        yield Pair(x, y, True, weight / 4 if tests.faded[e, x, y] else 2 * weight)


def _statements(tests: Dependences, e: int, supports: Floats, tick: Tick) -> Iterator[Pair]:
    yield from _dependent_pairs(tests, e, tests.dependent[e], tick)
    for x, y in ticking(np.argwhere(np.triu(supports, 1)).tolist(), tick):
        yield Pair(x, y, False, Fraction(int(10 * supports[x, y]), 10))


def _notes(tables: Sequence[DataTable], tests: Dependences, stated: int) -> Iterator[str]:
    yield from repeats(tables)
    for table, values in zip(tables, tests.p):
        yield from table.notes()
        untested = [(table.columns[x], table.columns[y]) for x, y in np.argwhere(np.triu(np.isnan(values), 1))]
        if pairs := [f"{x} and {y}" for x, y in untested if x not in table.constant and y not in table.constant]:
            yield f"too few rows of {table.name} have both, so nothing is known there of {'; '.join(pairs[:10])}"
    if undecided := int(np.triu(~np.isnan(tests.p[: len(tables)]), 1).sum()) - stated:
        yield f"{plural(undecided, 'test')} of a pair had too little power to state dependence or independence"


def _most_usual(tables: Sequence[DataTable]) -> int:
    """The table whose means are nearest to those of the others. It stands in for a control that is not named."""
    means = np.array([np.nansum(table.values, axis=1) / table.rows for table in tables])
    return int((abs(means - np.median(means, axis=0)) / (means.std(axis=0) + 1e-300)).sum(axis=1).argmin())


def screen_assumptions(assumptions: Assumptions) -> Assumptions:
    """The assumptions on tables with a control: unless the user says so, interventions may be soft or missing."""
    return assumptions.updated({"interventions": EITHER, "complete_targets": False, **assumptions.stated})


def weighted_families(
    base: WeightedFamilies, named: Sequence[tuple[str, DataTable]], controls: Names, testing: Testing, tick: Tick
) -> TestedFamilies:
    """The statements that tests make of some tables, of which those with the names `controls` had no intervention."""
    named = sorted(((name, table.taking(base.observed)) for name, table in named), key=lambda pair: pair[0])
    tests = Dependences.of(named, base.observed, testing, tick, base.environments)
    supports, tables = _supports(tests), with_shared_codes([table for _, table in named])
    is_control = [name in controls for name, _ in named]
    require_like_controls(list(compress(tables, is_control)), testing, tick)
    stands_in = None if controls or not base.assumptions.is_classic else _most_usual(tables)
    reference = [control or k == stands_in for k, control in enumerate(is_control)]
    compared = tables if controls else [replace(t, values=t.values[:, :: 1 + t.rows // GUARD_ROWS]) for t in tables]
    shifts = Shifts.of(compared, reference, testing, tick, [own.shifted for own in base.environments])
    found = [
        WeightedEnvironment(tuple(sorted(_statements(tests, e, supports[e], tick))), name, is_control[e])
        for e, (name, _) in enumerate(named)
    ]
    notes = sorted(_notes(tables, tests, sum(len(environment.pairs) for environment in found)))
    found += base.environments
    if not any(own.control for own in found) and shifts.clear[: len(tables)].any():
        notes.insert(0, NO_CONTROL)
    order = sorted(range(len(found)), key=lambda e: found[e].place)
    return TestedFamilies(
        base.observed,
        tuple(found),
        screen_assumptions(base.assumptions) if any(own.control for own in found) else base.assumptions,
        PENALTY_PER_VARIABLE * len(base.observed) if base.penalty is None else base.penalty,
        (*base.notes, *notes),
        readouts=Readouts(tests.taking(order), shifts.taking(order), np.array([found[e].control for e in order])),
    )
