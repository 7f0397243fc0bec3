"""Tables with the linear effects of batches and covariates taken out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from causalsat.core.errors import InputError
from causalsat.core.names import Names, plural
from causalsat.data.table import DataTable, Floats, listing

ROWS_PER_TERM = 10  # the tests of an environment count its rows, and not what the regression has used up
FEW_VALUES = 20
_TOLERANCE = 1e-10


class _Design:
    """The design of a regression on some rows, with a term in each row of the matrix."""

    def __init__(self, terms: Floats) -> None:
        varies = np.ptp(terms, axis=1, keepdims=True) > 0
        self.mean = np.where(varies, terms.mean(axis=1, keepdims=True), terms[:, :1])
        self.scale = np.where(varies, terms.std(axis=1, keepdims=True), np.where(self.mean, abs(self.mean), 1))
        self._centred = self.centred(terms)
        sizes, axes = np.linalg.eigh(self._centred @ self._centred.T)
        spanned = sizes > _TOLERANCE * terms.shape[1]
        self.rank, self.unspanned = int(spanned.sum()), axes[:, ~spanned]
        self.inverse = axes[:, spanned] / sizes[spanned] @ axes[:, spanned].T

    def centred(self, terms: Floats) -> Floats:
        return np.asarray((terms - self.mean) / self.scale)

    def reaches(self, terms: Floats) -> NDArray[np.bool_]:
        """Whether the regression determines the fitted value of each of these rows."""
        return np.asarray((abs(self.unspanned.T @ self.centred(terms)) < _TOLERANCE**0.5 * 10).all(axis=0))

    def slopes(self, values: Floats) -> Floats:
        return np.asarray((values - values[:, :1]) @ self._centred.T @ self.inverse)  # exactly 0 for a constant

    def leverage(self, terms: Floats) -> float:
        mean = self.centred(terms).mean(axis=1)
        return float(mean @ self.inverse @ mean)


def _terms(table: DataTable, covariates: Names) -> Floats:
    """The terms of a regression, one to a row: each covariate that is a number, and an indicator for each batch."""
    return np.vstack(
        [
            table[x] == np.arange(len(table.categories[x]))[:, None] if x in table.categories else table[x]
            for x in covariates
        ],
        dtype=float,
    )


class _Regression:
    """The regression of each variable on the covariates, in those rows of some tables that have its value."""

    def __init__(self, tables: Sequence[DataTable], covariates: Names) -> None:
        self.covariates, terms = covariates, np.hstack([_terms(table, covariates) for table in tables])
        self.design = _Design(terms)
        alike: dict[bytes, dict[str, Floats]] = defaultdict(dict)  # those with the same gaps share a design
        for x in dict.fromkeys(x for table in tables for x in table.columns if x not in covariates):
            values = np.hstack([table[x] if x in table.columns else np.full(table.rows, np.nan) for table in tables])
            if (filled := ~np.isnan(values)).any():
                alike[filled.tobytes()][x] = values[filled]
        self.fits = []
        for rows, columns in alike.items():
            filled = np.frombuffer(rows, bool)
            design = self.design if filled.all() else _Design(terms[:, filled])
            if not design.rank or filled.sum() > design.rank + 1:
                self.fits.append((design, tuple(columns), design.slopes(np.array(list(columns.values())))))

    def removed_from(self, table: DataTable) -> DataTable:
        """The table with each variable's fitted deviation taken out. A value for which it is not determined is lost."""
        terms, table = _terms(table, self.covariates), table.without(self.covariates)
        values, place = np.full_like(table.values, np.nan), {x: i for i, x in enumerate(table.columns)}
        for design, names, slopes in self.fits:
            deviations = slopes[[x in place for x in names]] @ design.centred(terms)
            places = [place[x] for x in names if x in place]
            values[places] = np.where(design.reaches(terms), table.values[places] - deviations, np.nan)
        lost = np.count_nonzero(np.isnan(values) & ~np.isnan(table.values), axis=1)
        table = replace(table, values=values)
        if lost.any():
            names = tuple(x for x, count in zip(table.columns, lost) if count)
            return table.noting(
                f"{plural(int(lost.sum()), 'value')} of {listing(names)} in {table.name} could not be adjusted, "
                "for want of values to fit on, and counted as missing"
            )
        return table


def _complete(table: DataTable, covariates: Names) -> DataTable:
    gaps = np.isnan(table.taking(covariates).values)
    if not gaps.any():
        return table
    names = [x for x, gap in zip(covariates, gaps) if gap.any()]
    return table.setting_aside(np.asarray(gaps.any(axis=0)), f"for want of a value of {listing(names)}")


def _within_reach(table: DataTable, controls: Sequence[DataTable], regression: _Regression) -> DataTable:
    if not (beyond := ~regression.design.reaches(_terms(table, regression.covariates))).any():
        return table
    batches = [
        f"{x} {table.categories[x][int(code)]}"
        for x in regression.covariates
        if x in table.categories
        for code in np.setdiff1d(table[x], np.hstack([table[x] for table in controls]))
    ]
    lacking = listing(batches) or f"such values of {listing(regression.covariates)}"
    return table.setting_aside(beyond, f"since no control has {lacking}")


def adjusted_to_controls(tables: Sequence[DataTable], is_control: Sequence[bool], covariates: Names) -> list[DataTable]:
    """The tables less the effects of the covariates, which are fitted in the controls alone.

    That keeps every equation that an experiment spares, whatever it does to its targets, provided that they are
    adjusted too. Rows that cannot be adjusted are set aside, so a table may be left with none.
    """
    tables = [_complete(table, covariates) for table in tables]
    if not (controls := [table for table, control in zip(tables, is_control) if control and table.rows]):
        raise InputError(f"adjusting needs control rows with values of {listing(covariates)}; --control names them")
    regression = _Regression(controls, covariates)
    if (rows := sum(table.rows for table in controls)) <= regression.design.rank + 1:
        raise InputError(f"too few rows to adjust for {listing(covariates)}: the controls have {rows:,}")

    def adjusted(table: DataTable, is_control: bool) -> DataTable:
        if not is_control and (table := _within_reach(table, controls, regression)).rows:
            table = replace(table, leverage=regression.design.leverage(_terms(table, covariates)))
        return regression.removed_from(table)

    return list(map(adjusted, tables, is_control))


def _without_ties(table: DataTable, covariates: Names) -> DataTable:
    """The table with seeded noise of half a step on the variables with few values, such as ratings.

    Among tied values, residuals stand in the order of the covariates, so a rank test would find any two dependent.
    """
    rng, values, blurred = np.random.default_rng(0), table.values.copy(), []
    for x, column in zip(table.columns, values):
        if x not in covariates and 1 < len(steps := np.unique(column[~np.isnan(column)])) <= min(
            FEW_VALUES, table.rows / 2
        ):
            column += rng.normal(0, np.median(np.diff(steps)) / 2, table.rows)
            blurred.append(x)
    note = f"before adjusting, noise of half a step broke the ties of {listing(blurred)} in {table.name}"
    return replace(table, values=values).noting(note) if blurred else table


def adjusted_within(table: DataTable, covariates: Names) -> DataTable:
    """The residuals of one environment, about its own means."""
    if nominal := sorted(table.nominal.difference(covariates)):
        raise InputError(f"the column {nominal[0]!r} holds categories, which cannot be adjusted; --drop leaves it out")
    if not (table := _complete(table, covariates)).rows:
        raise InputError(f"no row of {table.name} has values of {listing(covariates)}")
    table = _without_ties(table, covariates)
    regression = _Regression([table], covariates)
    if table.rows < (least := ROWS_PER_TERM * regression.design.rank):
        raise InputError(
            f"too few rows to adjust for {listing(covariates)}: {table.name} has {table.rows:,}, and needs {least:,}"
        )
    return regression.removed_from(table)


def adjusted_within_and_to_controls(
    tables: Sequence[DataTable], is_control: Sequence[bool], covariates: Names
) -> list[DataTable]:
    """The residuals of each environment, about the means that it has once it is adjusted to the controls.

    So its dependences rest on its own slopes, and its shifts on comparisons within batches.
    """

    def mean(table: DataTable) -> Floats:
        filled = np.count_nonzero(~np.isnan(table.values), axis=1, keepdims=True)
        return np.asarray(np.nansum(table.values, axis=1, keepdims=True) / np.where(filled, filled, np.nan))

    def moved(table: DataTable, across: DataTable) -> DataTable:
        if not across.rows:
            raise InputError(f"the shifts of {table.name} cannot be adjusted: {across.remarks[-1]}")
        within = adjusted_within(table, covariates)
        leverage = across.leverage + max(0, 1 / across.rows - 1 / within.rows)
        return replace(within, values=within.values - mean(within) + mean(across), leverage=leverage)

    return list(map(moved, tables, adjusted_to_controls(tables, is_control, covariates)))
