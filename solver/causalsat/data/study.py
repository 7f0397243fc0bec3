"""Evidence of which a part is still in tables, and the weighted evidence that tests make of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.special import stdtr

from causalsat.data import conditional, effects
from causalsat.data.conditional import Outcome
from causalsat.data.effects import Slope
from causalsat.data.families import weighted_families
from causalsat.data.table import Table, repeats, require_one_spelling
from causalsat.data.testing import DEFAULTS, Testing, weighed
from causalsat.linear.evidence import Covariance, Effect, Experiment, Experiments, Statement
from causalsat.linear.separation import questions
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.values.errors import InputError
from causalsat.values.names import Names, names_in, unknown
from causalsat.values.shown import Document
from causalsat_encodings.bitsets import bitset_of, first
from causalsat_encodings.circuit import Tick


@dataclass(frozen=True, eq=False)
class Study(Document):
    """Each table has its environment's name, or its experiment, which `base` does not hold."""

    base: WeightedFamilies | Experiments
    tables: tuple[tuple[Any, Table], ...]

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.base.kind

    def __post_init__(self) -> None:
        base, tables = self.base, [table for _, table in self.tables]
        known = base.variables if isinstance(base, Experiments) else base.observed
        require_one_spelling(tables)
        for owner, table in self.tables:
            for column in names_in(owner.observed, known) if isinstance(owner, Experiment) else known:
                if column not in table.columns:
                    raise InputError(
                        f"{table.name}: {unknown('column', column, table.columns)}".replace("unknown", "there is no", 1)
                    )

    def evidence(self, testing: Testing = DEFAULTS, tick: Tick = lambda: None) -> WeightedFamilies | Experiments:
        if isinstance(self.base, Experiments):
            return _experiments(self.base, self.tables, testing, tick)
        return weighted_families(self.base, self.tables, testing, tick)

    @property
    def design(self) -> Experiments:
        """The experiments, with the tables left untested."""
        assert isinstance(self.base, Experiments)
        return replace(self.base, experiments=(*self.base.experiments, *(one for one, _ in self.tables)))

    def resampled(self, rng: np.random.Generator) -> Study:
        return replace(
            self,
            tables=tuple(
                (owner, table.resampled(rng)) for owner, table in sorted(self.tables, key=lambda one: one[1].name)
            ),
        )


def _rounded(value: float, digits: int = 6) -> Fraction:
    return Fraction(f"{value:.{digits - 1}e}")


def _statements(outcomes: Iterable[Outcome], places: Sequence[int], held: int, level: float) -> Iterator[Statement]:
    """A target that is held constant is given in every test."""
    for x, y, given, value in outcomes:
        dependent, weight = weighed(value, level)
        yield Statement(places[x], places[y], held | bitset_of(places[v] for v in given), not dependent, weight)


def _adding(
    experiment: Experiment, statements: Iterable[Statement], slopes: Iterable[Slope], names: Names, level: float
) -> Experiment:
    """What the experiment lists itself stands. An effect also says whether its two variables are dependent."""
    listed, shown = {one[:3]: one for one in statements}, {one[:2]: one for one in experiment.effects}
    slopes = [
        *slopes,
        *(Slope(names[u], names[v], float(t), float(error), 1e9) for u, v, t, error in experiment.effects if error),
    ]
    for cause, effect, value, error, freedom in slopes:
        u, v = names.index(cause), names.index(effect)
        error = max(error, 1e-9 * abs(value), 1e-12)
        shown.setdefault((u, v), Effect(u, v, _rounded(value), _rounded(error, 4)))
        dependent, weight = weighed(2 * stdtr(freedom, -abs(value) / error), level)
        listed.setdefault((min(u, v), max(u, v), 0), Statement(min(u, v), max(u, v), 0, not dependent, weight))
    for one in experiment.statements:
        listed.pop(one[:3], None)
    return replace(
        experiment,
        statements=tuple(sorted([*experiment.statements, *listed.values()])),
        effects=tuple(sorted(shown.values())),
    )


def _from_covariance(experiment: Experiment, names: Names, testing: Testing, tick: Tick) -> Experiment:
    """A sample covariance is tested only if the experiment lists no statement."""
    places, rows, samples = experiment.covariance
    if not samples or experiment.statements:
        return _adding(experiment, (), (), names, testing.level)
    covariance, own = np.array(rows, dtype=float), tuple(names[v] for v in places)
    outcomes = conditional.from_covariance(
        covariance, samples, _most(testing, len(own)), own, experiment.label(names), tick
    )
    slopes = (
        effects.from_covariance(covariance, samples, own, names_in(experiment.intervened, names))
        if experiment.intervened
        else ()
    )
    return _adding(experiment, _statements(outcomes, places, 0, testing.level), slopes, names, testing.level)


def _most(testing: Testing, size: int) -> int:
    next(questions(first(size), most := testing.most_given(size)), None)  # it refuses too many
    return most


def _sample_covariance(table: Table, names: Names) -> Covariance:
    """It gives the correlations among the errors of the effects."""
    own = table.values[:, ~np.isnan(table.values).any(axis=0)]
    if (
        own.shape[1] < len(own) + 2
        or not np.ptp(own, axis=1).all()
        or not np.linalg.eigvalsh(np.corrcoef(own)).min() > 1e-4
    ):
        return Covariance()
    rows = tuple(tuple(map(_rounded, row)) for row in np.cov(own))
    return Covariance(tuple(map(names.index, table.columns)), rows, own.shape[1])


def _experiments(
    base: Experiments, given: Sequence[tuple[Experiment, Table]], testing: Testing, tick: Tick
) -> Experiments:
    if isinstance(testing.test, str):
        raise InputError(f"the test {testing.test!r} is for clique families; experiments use partial correlation")
    names, done = base.variables, [_from_covariance(one, base.variables, testing, tick) for one in base.experiments]
    tables = [table.taking([x for x in names_in(one.measured, names) if x in table.columns]) for one, table in given]
    targets = [names_in(one.intervened, names) for one, _ in given]
    passive = [table for (one, _), table in zip(given, tables) if not one.intervened and not one.unknown_target]
    shifted = {
        k: (table, own[0])
        for k, (table, own) in enumerate(zip(tables, targets))
        if len(own) == 1 and own[0] in table.columns and not effects.varies(table, own)
    }
    shifts, notes = list(effects.from_shifts(shifted, passive)), list(repeats(tables))
    for k, ((experiment, _), table, own) in enumerate(zip(given, tables, targets)):
        varying = table.taking([x for x in table.columns if x not in table.constant])
        outcomes = conditional.from_table(varying, _most(testing, len(varying.columns)), testing.test, tick)
        held = bitset_of(names.index(x) for x in own if x in table.constant)
        statements = list(_statements(outcomes, list(map(names.index, varying.columns)), held, testing.level))
        slopes = [slope for at, slope in shifts if at == k]
        if own and effects.varies(table, own):
            slopes = list(effects.from_spread(table, own))
            if len(varying.columns) > 1:
                experiment = replace(experiment, covariance=_sample_covariance(varying, names))
        elif own and not slopes:
            notes.append(
                f"{table.name} gives no effects: they need targets that vary, or one target and a passive table"
            )
        notes += table.notes(own)
        done.append(_adding(experiment, statements, slopes, names, testing.level))
    return replace(base, experiments=tuple(done), notes=(*base.notes, *sorted(notes)))
