"""Estimates with intervals, and the tests that they give."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from causalsat.data.estimation.samples import Mask
from causalsat.data.table import Floats

Index = Mask | tuple[int | list[int] | Mask, int | list[int]]  # some entries of a matrix

Z = 1.959964  # for 95%
MANY = 1e6  # degrees of freedom


class ConfidenceInterval(NamedTuple):
    """An estimate and its 95% interval. Where the instruments are weak, the error and the ends are infinite."""

    value: float
    error: float
    ends: tuple[float, float]


def normal_cut(chance: float) -> float:
    """The size that a normal variable passes, either way, with this chance."""
    return float(-ndtri(chance / 2))


def p_value(z: Floats) -> Floats:
    return np.asarray(2 * ndtr(-np.abs(z)))


def discoveries(p: Floats, tests: int, level: float) -> Mask:
    """The discoveries among so many tests, by Benjamini and Hochberg's rule: on average, at most `level` are false."""
    ordered = np.sort(p[~np.isnan(p)])
    passing = ordered[ordered * tests <= level * np.arange(1, len(ordered) + 1)]
    return np.asarray(p <= passing.max(initial=-1))


@dataclass(frozen=True)
class Estimates:
    """A matrix of estimates, each within `radius` of `centre` with 95% confidence. Entry (v, u) is from u to v.

    A value is NaN if it is not identified, and a radius infinite if it is identified too weakly for any bound.
    """

    value: Floats
    centre: Floats
    radius: Floats
    freedom: Floats

    @classmethod
    def none(cls, size: int) -> Self:
        return cls(*(np.full((size, size), fill, dtype=float) for fill in (np.nan, 0, np.inf, MANY)))

    def put(
        self, place: Index, value: ArrayLike, centre: ArrayLike, radius: ArrayLike, freedom: ArrayLike = MANY
    ) -> None:
        self.value[place], self.centre[place], self.radius[place], self.freedom[place] = value, centre, radius, freedom

    @property
    def is_bounded(self) -> Mask:
        return np.asarray(np.isfinite(self.radius))

    @property
    def holds_zero(self) -> Mask:
        return np.asarray(np.abs(self.centre) <= self.radius)

    def _errors(self, *chances: float) -> list[Floats]:
        """The standard errors, and then the quantiles of Student's t for these chances."""
        freedoms, places = np.unique(self.freedom, return_inverse=True)
        cuts = [stdtrit(freedoms, chance)[places].reshape(self.freedom.shape) for chance in (0.975, *chances)]
        return [np.maximum(self.radius, 1e-300) / cuts[0], *cuts[1:]]

    @property
    def p(self) -> Floats:
        """The p-value of the hypothesis that each number is zero; NaN where there is no bound."""
        with np.errstate(over="ignore"):
            tail: Floats = stdtr(self.freedom, -np.abs(self.centre) / self._errors()[0])
        return np.where(self.is_bounded, 2 * tail, np.nan)

    def are_within(self, bounds: Floats, level: float) -> Mask:
        """Where a size of `bounds` or more is rejected at this level, and lies outside the interval."""
        errors, cuts = self._errors(1 - level)
        return np.asarray(np.abs(self.centre) + np.maximum(cuts * errors, self.radius) < bounds)

    def filled(self, others: Estimates, where: Mask) -> Estimates:
        """The estimates, with the others put in those places where they say more."""
        takes = where & ~np.isnan(others.value) & (np.isnan(self.value) | (others.radius < self.radius))
        return Estimates(*(np.where(takes, b, a) for a, b in zip(vars(self).values(), vars(others).values())))

    def intervals(self) -> list[list[ConfidenceInterval | None]]:
        parts = self.value, self._errors()[0], self.centre - self.radius, self.centre + self.radius
        return [
            [
                None if value != value else ConfidenceInterval(value, error, (low, high))
                for value, error, low, high in zip(*row)
            ]
            for row in zip(*(part.tolist() for part in parts))
        ]
