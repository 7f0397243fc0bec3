"""Experimental effects with standard errors, from the spread of a target within a table or from a shift of its mean."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from causalsat.data.table import Floats, Table
from causalsat.values.names import Names

SPARE_ROWS = 5


class Slope(NamedTuple):
    cause: str
    effect: str
    value: float
    error: float
    freedom: float


def from_covariance(covariance: Floats, rows: int, names: Names, causes: Sequence[str]) -> Iterator[Slope]:
    """The regression of each other variable on the causes."""
    held, freedom = list(map(names.index, causes)), rows - len(causes) - 1
    inverse = np.linalg.pinv(covariance[np.ix_(held, held)])
    for y, effect in enumerate(names):
        if y not in held and freedom > 0:
            slopes = inverse @ covariance[held, y]
            noise = max(covariance[y, y] - slopes @ covariance[held, y], 0) / freedom
            yield from (
                Slope(x, effect, b, np.sqrt(noise * v), freedom) for x, b, v in zip(causes, slopes, inverse.diagonal())
            )


def varies(table: Table, targets: Sequence[str]) -> bool:
    """Whether the table shows by itself what these variables do."""
    return table.rows > len(targets) + SPARE_ROWS and all(
        x in table.columns and x not in table.constant for x in targets
    )


def from_spread(table: Table, targets: Sequence[str]) -> Iterator[Slope]:
    for effect in table.columns:
        if effect not in targets and effect not in table.constant:
            own = table.taking([*targets, effect]).values
            own = own[:, ~np.isnan(own).any(axis=0)]
            if own.shape[1] > len(targets) + SPARE_ROWS:
                yield from from_covariance(np.cov(own), own.shape[1], (*targets, effect), targets)


def _filled(tables: Sequence[Table], column: str) -> Floats:
    values = np.concatenate([table[column] for table in tables if column in table.columns] or [np.empty(0)])
    return np.asarray(values[~np.isnan(values)])


def from_shifts(shifted: Mapping[int, tuple[Table, str]], passive: Sequence[Table]) -> Iterator[tuple[int, Slope]]:
    """The mean of y under do(x) lies on a line through the passive means of x and y, whose slope is the effect.

    The noise of y is pooled over all the lines and the passive rows. With too few rows for that, it is taken from
    the median deviation of y across the tables, as if most interventions left y alone.
    """
    for effect in sorted({column for table, _ in shifted.values() for column in table.columns}):
        base = _filled(passive, effect)
        squares, freedom, lines = float(base.var() * len(base)) if len(base) else 0.0, len(base) - 1, []
        for k, (table, cause) in shifted.items():
            start = _filled(passive, cause)
            if cause == effect or effect not in table.columns or not len(base) or not len(start):
                continue
            filled = ~np.isnan(table[cause] + table[effect])
            x, y = np.append(table[cause][filled], start.mean()), np.append(table[effect][filled], base.mean())
            weights = np.append(np.ones(filled.sum()), len(base))
            x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
            if (spread := weights @ x**2) > 0:
                slope = weights @ (x * y) / spread
                squares, freedom = squares + weights @ (y - slope * x) ** 2, freedom + len(x) - 2
                lines.append((k, cause, slope, spread))
        noise = squares / max(freedom, 1)
        if lines and freedom < 3:
            values = _filled([*passive, *(table for table, cause in shifted.values() if cause != effect)], effect)
            noise, freedom = (1.4826 * np.median(np.abs(values - np.median(values)))) ** 2, len(values) - 1
        yield from (
            (k, Slope(cause, effect, slope, np.sqrt(noise / spread), freedom)) for k, cause, slope, spread in lines
        )
