"""Groups of variables that no environment parts, and what tests show of the groups' sums.

The children of one latent shift together and stay dependent. A test that finds nothing of one of them may only lack
power, so a missing shift or dependence counts only if it is clearly less than the others lead one to expect.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from causalsat.data.dependences import Dependences, Flags
from causalsat.data.shifts import MEAN, Shifts
from causalsat.data.table import Floats
from causalsat_encodings.boolean.circuit import Tick

if TYPE_CHECKING:
    from collections.abc import Sequence

Members = list[int]


def one_factor(correlations: Floats) -> Floats:
    """The loadings of one factor that come nearest to each matrix of correlations, by principal axes."""
    size = correlations.shape[-1]
    loadings = np.full(correlations.shape[:-1], 0.5**0.5 if size > 1 else 1)
    for _ in range(50 * (size > 1)):
        own = np.minimum(loadings**2, 1)[..., None]
        values, vectors = np.linalg.eigh(np.where(np.eye(size, dtype=bool), own, correlations))
        loadings = np.sqrt(values[..., -1:].clip(0)) * vectors[..., -1]
    return loadings


@dataclass(frozen=True, eq=False)
class Readouts:
    """All tests of the single variables. The `controls` are the environments in which nothing is cut."""

    tests: Dependences
    shifts: Shifts
    controls: Flags

    @cached_property
    def correlation(self) -> Floats:
        """The correlations in each environment, on Pearson's scale."""
        return np.where(np.eye(len(self.tests.observed), dtype=bool), 1, self.tests.linear_correlation)

    @cached_property
    def average(self) -> Floats:
        """The correlations over all environments. A stated one weighs as much as the largest table."""
        rows = self.tests.rows.max(axis=(1, 2))
        return np.asarray(np.average(self.correlation, axis=0, weights=rows.clip(1, np.median(rows) * 10 + 1)))

    @cached_property
    def sure(self) -> float:
        """The number of standard errors that is exceeded, for any variable and environment, with the chance `level`."""
        return float(-ndtri(self.tests.testing.level / self.shifts.p.size))

    @cached_property
    def alive(self) -> Flags:
        """For each environment, the variables that depend on another. The children of a clamped latent do not."""
        return np.asarray(self.tests.dependent.sum(axis=2) > 1)

    @cached_property
    def likeness(self) -> Floats:
        """For two variables, the cosine of their shifts and their correlations with the others. Siblings have 1."""
        others = self.average - np.eye(len(self.average))
        profile = np.hstack([others, np.nan_to_num(self.shifts.size[:, MEAN]).T / 2])
        lengths = ((profile**2).sum(axis=1) - others**2).clip(1e-12)
        return np.asarray(abs(profile @ profile.T) / np.sqrt(lengths * lengths.T)).clip(0, 1)

    def loadings(self, group: Members) -> Floats:
        return one_factor(self.average[np.ix_(group, group)])


class Groups:
    """The tests of some disjoint groups. Axes are the environment e, and groups g and h, in that order.

    Nothing counts as missing unless the size `negligible` is ruled out. For a guess that may be infinite.
    """

    def __init__(self, readouts: Readouts, groups: Sequence[Members], negligible: float) -> None:
        self.readouts, self.members, self.negligible = readouts, list(groups), negligible
        self._tests, self._shifts, self._sure = readouts.tests, readouts.shifts, readouts.sure
        self._order = [x for group in groups for x in group]
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]
        self._others = ~np.eye(len(groups), dtype=bool)
        loadings = np.zeros((len(groups), len(readouts.average)))
        for own, group in zip(loadings, groups):
            own[group] = readouts.loadings(group).clip(-1, 1)
        self._weights = loadings + 1e-3 * self._inside
        self._with_each = self._weights @ readouts.correlation
        self._spread = np.sqrt((self._with_each * self._weights).sum(axis=2).clip(1e-12))
        usual = ((self._weights @ readouts.average) * self._weights).sum(axis=1)
        # The share of each sum's variance that is its latent's. Of a single variable it is not known, and taken as 1.
        self.reliability: Floats = ((self._weights * loadings).sum(axis=1) ** 2 / usual.clip(1e-12)).clip(0.1, 1)

    @cached_property
    def _inside(self) -> Flags:
        inside = np.zeros((len(self.members), len(self._tests.observed)), dtype=bool)
        for own, group in zip(inside, self.members):
            own[group] = True
        return inside

    def _over[Kind: np.generic](
        self, join: np.ufunc, values: np.typing.NDArray[Kind], *axes: int
    ) -> np.typing.NDArray[Kind]:
        """The values of each group's members joined, along these axes of variables."""
        for axis in axes:
            values = join.reduceat(values.take(self._order, axis), self._starts, axis)
        return values

    @cached_property
    def correlation(self) -> Floats:
        return np.asarray(self._with_each @ self._weights.T / self._spread[:, :, None] / self._spread[:, None, :])

    @cached_property
    def error(self) -> Floats:
        """The standard error of each `correlation`."""
        return np.asarray(1 / np.sqrt(self._over(np.minimum, self._tests.rows, 1, 2).clip(1)))

    @cached_property
    def dependent(self) -> Flags:
        by_sums = abs(self.correlation) > self._sure * self.error
        return (by_sums | self._over(np.logical_or, self._tests.dependent, 1, 2)) & self._others

    @cached_property
    def _weak_pairs(self) -> Flags:
        return self._tests.thorough & ~self._tests.dependent & (self._tests.bounds[1] < self.negligible)

    @cached_property
    def weak(self) -> Flags:
        """The groups that are weak both pair by pair and as sums."""
        most = abs(self.correlation) + self._tests.critical * self.error
        return self._over(np.logical_and, self._weak_pairs, 1, 2) & ~self.dependent & (most < self.negligible)

    @cached_property
    def uncut(self) -> Floats:
        """The size of each correlation where nothing is cut."""
        controls = self.readouts.controls
        sizes: Floats = abs(self.correlation)
        return np.asarray(sizes[controls].mean(axis=0) if controls.any() else sizes.max(axis=0))

    @cached_property
    def unrelated(self) -> Flags:
        """The groups that are weak where nothing is cut."""
        controls = self.readouts.controls
        return np.asarray(self.weak[controls].any(axis=0) if controls.any() else self.weak.all(axis=0))

    @cached_property
    def _lead(self) -> Floats:
        """The least correlation of each sum with its latent: nothing for a single variable."""
        return np.where([len(group) > 2 for group in self.members], np.sqrt(self.reliability), 0)

    def _weaker_than(self, expected: Floats) -> Flags:
        """The groups that are weak, and clearly below this size, while each still has some dependence."""
        most = abs(self.correlation) + self._tests.critical * self.error
        alive = self._over(np.logical_or, self.readouts.alive, 1)
        return self.weak & (most < expected) & alive[:, :, None] & alive[:, None, :]

    @cached_property
    def cut(self) -> Flags:
        """The groups that are weak, and clearly weaker than in another environment."""
        return self._weaker_than((abs(self.correlation) - self._tests.critical * self.error).max(axis=0))

    def least_partial(self, chosen: list[int], h: int) -> Floats:
        """For each chosen group, the least partial correlation of its latent with that of h, given the others'.

        It pools the environments in which their correlations are as in the controls, and corrects for the unreliability
        of the sums, which takes the children as linear. So it only ever keeps a status open. NaN if it is not defined.
        """
        block, usual = np.ix_(range(len(self.error)), chosen, chosen), int(np.argmax(self.readouts.controls))
        correlation, error = self.correlation[block], self.error[block].max(axis=(1, 2))
        is_usual = abs(correlation - correlation[usual]).max(axis=(1, 2)) <= self._sure * np.hypot(error, error[usual])
        weights, reliability, i = is_usual / error**2, self.reliability[chosen], chosen.index(h)
        latent = np.average(correlation, axis=0, weights=weights) / np.sqrt(np.outer(reliability, reliability))
        np.fill_diagonal(latent, 1)
        if np.linalg.eigvalsh(latent)[0] < 1e-6:
            return np.full(len(chosen), np.nan)
        inverse = np.linalg.inv(latent)
        spread = np.sqrt(inverse**2 @ (1 / reliability - 1) + inverse.diagonal())
        least = abs(inverse[i]) - self._tests.critical * spread * spread[i] / np.sqrt(weights.sum())
        return np.asarray(least / np.sqrt(inverse.diagonal() * inverse[i, i]))

    @cached_property
    def shift(self) -> Floats:
        """How far the mean of each sum shifted, in its standard deviations."""
        return np.asarray(abs(np.nan_to_num(self._shifts.size[:, MEAN]) @ self._weights.T) / self._spread)

    @cached_property
    def shift_error(self) -> Floats:
        return self._over(np.maximum, np.nan_to_num(self._shifts.error[:, MEAN], nan=1e6), 1)

    @cached_property
    def shifted(self) -> Flags:
        return (self.shift > self._sure * self.shift_error) | self._over(np.logical_or, self._shifts.shifted, 1)

    @cached_property
    def still(self) -> Flags:
        """The groups that did not shift, while a shift of the size `negligible` is ruled out, also for their sum."""
        most = np.maximum(
            self._over(np.maximum, self._shifts.bounds[1], 1), self.shift + self._tests.critical * self.shift_error
        )
        return ~self.shifted & (most < self.negligible)

    @cached_property
    def passed_on(self) -> Floats:
        """The share of a shift of g that an edge g -> h would pass on, if it made all their correlation."""
        return np.asarray((self.uncut / self.reliability[:, None]).clip(max=1))

    def spares(self, share: Floats) -> Flags:
        """Whether some environment shifts g and leaves h still, clearly below this share of the shift of g."""
        error = np.hypot(share * self.shift_error[:, :, None], self.shift_error[:, None, :])
        is_less = self.shift[:, None, :] + self._tests.critical * error < share * self.shift[:, :, None]
        return np.asarray((self.shifted[:, :, None] & self.still[:, None, :] & is_less).any(axis=0))

    @cached_property
    def outreaches(self) -> Flags:
        """Whether g depends on a third variable in some environment, and h does not, clearly less than g passes on."""
        found, outside = np.zeros_like(self._others), ~self._inside[:, None] & ~self._inside[None]
        dependent = self._over(np.logical_or, self._tests.dependent, 1)
        weak = self._over(np.logical_and, self._weak_pairs, 1)
        errors = 1 / np.sqrt(self._over(np.minimum, self._tests.rows, 1).clip(1))
        for e, size in enumerate(abs(self._with_each) / self._spread[:, :, None]):
            expected = abs(self.correlation[e])[:, :, None] * size[:, None]
            is_less = (size + self._sure * errors[e])[None] < expected
            found |= (dependent[e][:, None] & weak[e][None] & is_less & outside).any(axis=2)
        return found

    @cached_property
    def parted(self) -> Flags:
        """The groups that are not children of one latent alone."""
        margin = self._tests.critical * self.shift_error
        ratios = (self.shift - margin).clip(0)[:, None, :] / (self.shift + margin)[:, :, None]
        share = np.maximum(np.maximum(self.uncut, self._lead), ratios.max(axis=0))
        is_faint = abs(self.correlation).mean(axis=0) < self._tests.testing.negligible / 2
        one_way = self.spares(share) | self.outreaches
        is_cut = self.cut | self._weaker_than(np.outer(self._lead, self._lead))
        return np.asarray(one_way | one_way.T | is_cut.any(axis=0) | (self.weak.all(axis=0) & is_faint))


def grouped(readouts: Readouts, tick: Tick) -> list[Members]:
    """The variables in groups, each two of which seem parted. The most alike are joined first."""
    from scipy.cluster.hierarchy import linkage

    size, likeness = len(readouts.average), readouts.likeness
    nodes = {x: [x] for x in range(size)}
    tree = linkage(1 - likeness[np.triu_indices(size, 1)], "average")[:, :2].astype(int).tolist() if size > 1 else []
    for node, (a, b) in enumerate(tree, size):
        tick()
        if a in nodes and b in nodes and not Groups(readouts, [nodes[a], nodes[b]], inf).parted[0, 1]:
            nodes[node] = sorted(nodes.pop(a) + nodes.pop(b))
    groups = sorted(nodes.values())
    while pairs := np.argwhere(np.triu(~Groups(readouts, groups, inf).parted, 1)).tolist():
        tick()
        g, h = max(pairs, key=lambda pair: likeness[np.ix_(groups[pair[0]], groups[pair[1]])].mean())
        groups[g] = sorted(groups[g] + groups.pop(h))
    return groups
