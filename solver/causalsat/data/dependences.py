"""What tests show of each pair of variables in each environment: that it is dependent, that it is weak, or neither."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from causalsat.core.names import Names
from causalsat.data import marginal
from causalsat.data.marginal import PairTests
from causalsat.data.table import DataTable, Floats
from causalsat.data.testing import Testing, holm_threshold
from causalsat.measurement.evidence import ExactEnvironment
from causalsat.measurement.weighted import WeightedEnvironment
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.measurement.graphs import DependencyGraph

Flags = NDArray[np.bool_]
ENDLESS_ROWS = 1e12


def as_graph(flags: Flags) -> DependencyGraph:
    return tuple(int.from_bytes(row.tobytes(), "little") for row in np.packbits(flags, axis=1, bitorder="little"))


def _as_tested(environment: WeightedEnvironment, size: int) -> PairTests:
    """Stated pairs as if they were tests. A hard one is a test on endless rows; a weighted one counts as no test."""
    p = np.full((size, size), np.nan)
    for x, y, dependent, weight in environment.pairs:
        p[x, y] = p[y, x] = float(not dependent) if weight == inf else np.nan
    return PairTests(p, (1 - p) / 2, np.where(np.isnan(p), 0, ENDLESS_ROWS), ~np.isnan(p))


@dataclass(frozen=True, eq=False)
class Dependences:
    """The tests of each pair in each environment.

    Each array has the axes environment, variable, variable. The first four are those of `PairTests`.
    """

    p: Floats
    correlation: Floats
    rows: Floats
    thorough: Flags
    environments: Names
    observed: Names
    testing: Testing

    @classmethod
    def of(
        cls,
        named: Sequence[tuple[str, DataTable]],
        observed: Names,
        testing: Testing,
        tick: Tick,
        stated: Sequence[WeightedEnvironment] = (),
    ) -> Dependences:
        """The tests of some tables, followed by the environments that are `stated`."""
        results = [marginal.pair_tests(table.taking(observed), testing.test, tick) for _, table in named]
        results += [_as_tested(environment, len(observed)) for environment in stated]
        names = (*(name for name, _ in named), *(own.name or "an unnamed environment" for own in stated))
        p, correlation, rows, thorough = map(np.array, zip(*results))
        return cls(p, correlation, rows, thorough, names, observed, testing)

    def taking(self, order: list[int]) -> Dependences:
        """The tests of these environments, in this order."""
        arrays = self.p[order], self.correlation[order], self.rows[order], self.thorough[order]
        return Dependences(*arrays, tuple(self.environments[e] for e in order), self.observed, self.testing)

    @cached_property
    def linear_correlation(self) -> Floats:
        """The correlations of normal variables that have these rank correlations; 0 where there is none."""
        return np.asarray(2 * np.sin(np.pi / 6 * np.nan_to_num(self.correlation)))

    @cached_property
    def threshold(self) -> float:
        """The p-value up to which a pair is dependent, by Holm's rule over all pairs and environments."""
        return holm_threshold(self.p[np.triu(~np.isnan(self.p), 1)].tolist(), self.testing.level)

    @cached_property
    def dependent(self) -> Flags:
        """The pairs whose independence is rejected. A variable depends on itself."""
        return (self.p <= self.threshold) | np.eye(len(self.observed), dtype=bool)

    @cached_property
    def deviation(self) -> Floats:
        """Each pair's distance from independence in standard errors: the greater by correlation and by p-value."""
        by_p: Floats = -ndtri(np.maximum(self.p, 1e-300) / 2)
        return np.asarray(np.maximum(np.abs(self.correlation) * np.sqrt(self.rows), by_p))

    @cached_property
    def critical(self) -> float:
        """The number of standard errors that is exceeded, in any of the environments, with the chance `level`."""
        return float(-ndtri(self.testing.level / len(self.environments)))

    @cached_property
    def weak(self) -> Flags:
        """The pairs whose independence is not rejected, while a dependence of the size `negligible` is."""
        return self.thorough & ~self.dependent & (self.bounds[1] < self.testing.negligible)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest size that each dependence may have."""
        error = 1 / np.sqrt(self.rows.clip(1))
        return (self.deviation - self.critical) * error, (self.deviation + self.critical) * error

    @cached_property
    def faded(self) -> Flags:
        """The pairs that are negligible here and far stronger elsewhere: at most the trace of a cut dependence."""
        least, most = self.bounds
        elsewhere: Floats = np.fmax.reduce(least, axis=0)
        return (most < self.testing.negligible) & (2 * most < elsewhere)

    @cached_property
    def firm(self) -> Flags:
        return self.dependent & ~self.faded

    @cached_property
    def hinted(self) -> Flags:
        """The pairs that are dependent by a single test at `level`, but not by Holm's threshold."""
        return (self.p <= self.testing.level) & ~self.dependent & ~self.faded

    @cached_property
    def lasting(self) -> DependencyGraph:
        """The pairs that are firmly dependent in every environment."""
        return as_graph(np.asarray(self.firm.all(axis=0)))

    @cached_property
    def silent(self) -> Flags:
        """The pairs of which nothing shows, in any environment or in all of them together."""
        total = np.nansum(self.correlation * self.rows, axis=0) / np.sqrt(self.rows.sum(axis=0).clip(1))
        return np.asarray(~self.dependent.any(axis=0) & (np.abs(total) < self.critical))

    @property
    def show_a_change(self) -> bool:
        """Whether some pair is clearly weaker in one environment than in another."""
        least, most = self.bounds
        return bool((np.fmax.reduce(least, axis=0) > np.fmin.reduce(most, axis=0)).any())

    @property
    def untested(self) -> Names:
        """The variables that were tested against no other, in some environment."""
        missed = (np.isnan(self.p) | np.eye(len(self.observed), dtype=bool)).all(axis=2).any(axis=0)
        return tuple(np.compress(missed, self.observed).tolist())

    @cached_property
    def leave_no_doubt(self) -> bool:
        """Whether each pair is dependent or weak, and the faintest dependence is clearly above all that is weak."""
        found, (least, most) = self.dependent & ~np.eye(len(self.observed), dtype=bool), self.bounds
        is_decided = (self.dependent | self.weak).all()
        return bool(is_decided and least[found].min(initial=1) > most[self.weak].max(initial=0))

    def environments_of(self, dependent: Flags) -> list[ExactEnvironment]:
        return [ExactEnvironment(self.observed, as_graph(flags)) for flags in dependent]

    def support(self, size: Floats | float) -> Floats:
        """The log likelihood ratio of each independence against a dependence of this size and either sign."""
        reach = size * np.sqrt(self.rows)
        shift = reach * np.nan_to_num(self.deviation)
        ratio: Floats = reach**2 / 2 - np.logaddexp(shift, -shift) + np.log(2)
        return np.where(self.thorough & ~np.isnan(self.deviation), ratio, 0)
