"""Tests of dependence between each two columns.

The default uses only ranks. It joins a rank correlation, which sees monotone dependence, with a chi-square test on rank
bins, which sees the rest. The bins are finer in the tails, where nonlinear effects show most.
"""

from collections.abc import Iterator
from itertools import combinations
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from causalsat.data.table import DataTable, Floats
from causalsat.data.testing import Test, checked_p
from causalsat_encodings.boolean.circuit import Tick

LEAST_ROWS = 5
LEAST_EXPECTED = 5
ROWS_FOR_THREE_BINS = 72
ROWS_AT_ONCE = 4096
COLUMNS_AT_ONCE = 256


class PairTests(NamedTuple):
    """Symmetric matrices of p-values, of rank correlations, and of the rows that have both columns.

    The first two are NaN where there is no answer. A test is `thorough` if it could see a dependence that is not
    monotone.
    """

    p: Floats
    correlation: Floats
    rows: Floats
    thorough: NDArray[np.bool_]


def _quantiles(rows: int) -> list[float]:
    """The quantiles at which a column is cut into bins. Two bins of two columns should share about 8 rows."""
    tail = max(0.02, sqrt(8 / rows))
    inner = (
        [0.5]
        if tail > 1 / 3
        else []
        if tail > 0.25
        else [0.5]
        if tail > 0.1
        else [0.2, 0.5, 0.8]
        if tail < 0.06
        else [0.3, 0.7]
    )
    return inner if tail > 1 / 3 else [tail, *inner, 1 - tail]


def _ranked(column: Floats) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """Centred ranks and bins, or 0 and -1 for what is missing. Equal values stay together."""
    order = np.argsort(column)[: (rows := int(np.count_nonzero(~np.isnan(column))))]
    ranks, bins = np.zeros(len(column), np.float32), np.full(len(column), -1, np.int8)
    edges = np.concatenate([[0], np.flatnonzero(np.diff(column[order])) + 1, [rows]])
    if len(edges) > 2:
        ranks[order] = np.repeat((edges[:-1] + edges[1:]) / rows - 1, np.diff(edges))
        wanted, steps, cuts = np.array(_quantiles(rows)) * rows, edges[1:-1], [0]
        after = np.searchsorted(steps, wanted)
        for low, high, goal in zip(steps[np.maximum(after - 1, 0)], steps[np.minimum(after, len(steps) - 1)], wanted):
            cut = low if goal - low <= high - goal else high
            cuts += [cut] if min(cut - cuts[-1], rows - cut) >= 0.8 * wanted[0] else []
        sizes = np.diff([0, *(cuts[1:] or [steps[np.abs(steps - rows / 2).argmin()]]), rows])
        bins[order] = np.repeat(np.arange(len(sizes)), sizes)
    return ranks, bins


def _counts(left: NDArray[np.int8], right: NDArray[np.int8], tick: Tick) -> Floats:
    """The table of bins for each pair, with the axes column, column, bin, bin."""
    levels = np.arange(max(int(left.max()), int(right.max()), 1) + 1, dtype=np.int8)[:, None]
    total = np.zeros((len(left) * len(levels), len(right) * len(levels)))

    def indicators(bins: NDArray[np.int8], start: int) -> NDArray[np.float32]:
        marks = bins[:, None, start : start + ROWS_AT_ONCE] == levels
        return np.asarray(marks.reshape(len(bins) * len(levels), -1), dtype=np.float32)

    for start in range(0, left.shape[1], ROWS_AT_ONCE):
        tick()
        indicated = indicators(left, start)
        total += indicated @ (indicated if right is left else indicators(right, start)).T
    return total.reshape(len(left), len(levels), len(right), len(levels)).transpose(0, 2, 1, 3)


def _correlations(ranks: tuple[NDArray[np.float32], ...], bins: tuple[NDArray[np.int8], ...], rows: Floats) -> Floats:
    """The rank correlations, each over the rows in which both columns are filled."""
    sums = np.zeros((5, len(ranks[0]), len(ranks[1])))
    for start in range(0, ranks[0].shape[1], ROWS_AT_ONCE):
        a, b = (side[:, start : start + ROWS_AT_ONCE] for side in ranks)
        has_a, has_b = ((side[:, start : start + ROWS_AT_ONCE] >= 0).astype(np.float32) for side in bins)
        sums += [a @ b.T, a @ has_b.T, has_a @ b.T, a**2 @ has_b.T, has_a @ (b**2).T]
    both, x, y, xx, yy = sums
    spreads = np.array([xx - x**2 / rows, yy - y**2 / rows])
    return np.where(
        (spreads > 1e-5 * np.array([xx, yy])).all(axis=0), (both - x * y / rows) / np.sqrt(spreads.prod(axis=0)), np.nan
    )


def _block(ranks: tuple[NDArray[np.float32], ...], bins: tuple[NDArray[np.int8], ...], tick: Tick) -> PairTests:
    counts = _counts(bins[0], bins[1], tick)
    rows, across, down = counts.sum(axis=(2, 3)), counts.sum(axis=3), counts.sum(axis=2)
    expected = across[..., None] * down[..., None, :] / rows[..., None, None]
    freedom = np.maximum((across > 0).sum(axis=2) - 1, 0) * np.maximum((down > 0).sum(axis=2) - 1, 0)
    binned = chdtrc(freedom, np.nansum((counts - expected) ** 2 / expected, axis=(2, 3)))
    correlation = _correlations(ranks, bins, rows)
    monotone = chdtrc(1, (rows - 1) * correlation**2)
    sparse = (freedom == 0) | (
        np.where(expected > 0, expected, np.inf).min(axis=(2, 3)) < LEAST_EXPECTED / np.minimum(freedom, 2)
    )
    two_valued = [
        [len(np.unique(column[has >= 0][:ROWS_AT_ONCE])) == 2 for column, has in zip(*side)]
        for side in zip(ranks, bins)
    ]
    binary = np.outer(two_valued[0], two_valued[1])
    found = np.where(sparse | binary, monotone, np.minimum(1, 2 * np.minimum(binned, monotone)))
    # Where both columns are mostly one value, no approximation holds, so Fisher's exact test takes over.
    lopsided = np.maximum(*(np.minimum(margin[..., 0], margin[..., 1]) for margin in (across, down))) < rows / 4
    if (exact := sparse & (freedom == 1) & lopsided & (counts[..., :2, :2].sum(axis=(2, 3)) == rows)).any():
        from scipy.stats import hypergeom

        shared, null = counts[exact][:, 0, 0], hypergeom(rows[exact], across[exact][:, 0], down[exact][:, 0])
        found[exact] = np.minimum(1, 2 * np.minimum(null.cdf(shared), null.sf(shared - 1)))
    thorough = binary | ((rows >= ROWS_FOR_THREE_BINS) & (~sparse | (freedom == 1)))
    return PairTests(np.where(rows >= LEAST_ROWS, found, np.nan), correlation, rows, thorough)


def rank_test(table: DataTable, tick: Tick) -> PairTests:
    size = len(table.columns)
    ranks, bins = np.empty(table.values.shape, np.float32), np.empty(table.values.shape, np.int8)
    for i, column in enumerate(table.values):
        tick()
        ranks[i], bins[i] = _ranked(column)
    found, parts = np.zeros((4, size, size)), [slice(i, i + COLUMNS_AT_ONCE) for i in range(0, size, COLUMNS_AT_ONCE)]
    with np.errstate(divide="ignore", invalid="ignore"):
        for i, a in enumerate(parts):
            for b in parts[i:]:
                left = bins[a]
                found[:, a, b] = _block((ranks[a], ranks[b]), (left, left if a == b else bins[b]), tick)
    p, correlation, rows, thorough = np.triu(found) + np.triu(found, 1).transpose(0, 2, 1)
    return PairTests(p, correlation, rows, thorough > 0)


def complete_pairs(table: DataTable) -> Iterator[tuple[int, int, Floats, Floats]]:
    """Each two columns that vary over enough rows in which both are filled."""
    for (i, x), (j, y) in combinations(enumerate(table.values), 2):
        filled = ~np.isnan(x + y)
        if filled.sum() >= LEAST_ROWS and np.ptp(x[filled]) and np.ptp(y[filled]):
            yield i, j, x[filled], y[filled]


def pair_by_pair(table: DataTable, test: Test, tick: Tick) -> Floats:
    found = np.full((len(table.columns),) * 2, np.nan)
    for i, j, x, y in complete_pairs(table):
        tick()
        value = test(x, y, np.empty((len(x), 0)))
        found[i, j] = found[j, i] = value if np.isnan(value) else checked_p(value)
    return found


def chatterjee(x: Floats, y: Floats, given: Floats) -> float:
    """The p-value of Chatterjee's test, in both directions. scipy breaks ties by row order, so rows are shuffled."""
    from scipy.stats import chatterjeexi

    order = np.lexsort((y, x))[np.random.default_rng(0).permutation(len(x))]
    return min(1.0, 2 * min(float(chatterjeexi(a[order], b[order]).pvalue) for a, b in ((x, y), (y, x))))


def pair_tests(table: DataTable, test: str | Test | None, tick: Tick) -> PairTests:
    """The tests of each two columns. The p-values are from the `test`, and the sizes always from the ranks."""
    ranked, test = rank_test(table, tick), chatterjee if test == "chatterjee" else test
    return ranked._replace(p=pair_by_pair(table, test, tick)) if callable(test) else ranked
