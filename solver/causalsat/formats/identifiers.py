"""Columns that tell rows apart and measure nothing: sample ids, barcodes, wells and row numbers."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from causalsat.data.table import DataTable, Floats
from causalsat.formats.columns import MAX_CATEGORIES, Column, has_unit, holds_text, label

LEAST_NAMES, LEAST_NUMBERS = 5, 20
TREND_LEVEL = 0.001
_WELL = re.compile("[A-Pa-p][0-9]{1,2}")
_ID = re.compile(r"(?i:(.*[\W_])?id|barcode|row|sample|subject|unnamed: 0)|.*[a-z]I[Dd]")
_QUANTITY = re.compile(r"(?i)(.*[\W_])?(dose|conc|concentration|time|hour|day|week|month|year|age)s?([\W_].*)?")


def names_rows(column: Column) -> bool:
    """Whether it holds texts that mostly differ, or the wells of plates. Numbers with units are neither."""
    if not holds_text(column):
        return False
    cells = [text for text in map(label, column.dropna()) if text]
    texts = set(cells)
    if len(texts) > MAX_CATEGORIES and all(map(_WELL.fullmatch, texts)):
        return True
    return len(texts) >= LEAST_NAMES and 2 * len(texts) > len(cells) and 2 * sum(map(has_unit, texts)) < len(texts)


def _runs(parts: Sequence[Floats]) -> bool:
    """Whether these whole numbers rise in every table, and mostly by one."""
    if not all((np.diff(part) > 0).all() for part in parts):
        return False
    steps = np.diff(np.unique(np.hstack(parts)))
    return sum(len(part) - 1 for part in parts) >= LEAST_NUMBERS - 1 and bool(np.median(steps) == 1)


def _has_trend(counter: str, variables: Collection[str], tables: Sequence[DataTable]) -> bool:
    """Whether some variable is correlated with the counter within the tables."""
    from scipy.special import stdtr

    for x in variables:
        products, freedom = np.zeros((2, 2)), -1
        for table in (table for table in tables if x in table.columns and counter in table.columns):
            pair = table.taking([counter, x]).values
            if (pair := pair[:, ~np.isnan(pair[1])]).size:
                pair = pair - pair.mean(axis=1, keepdims=True)
                products, freedom = products + pair @ pair.T, freedom + pair.shape[1] - 1
        if freedom > 0 and products.diagonal().all():
            share = min(products[0, 1] ** 2 / products.diagonal().prod(), 1 - 1e-12)
            if 2 * stdtr(freedom, -np.sqrt(freedom * share / (1 - share))) < TREND_LEVEL / len(variables):
                return True
    return False


def numbering(tables: Sequence[DataTable], kept: Collection[str]) -> tuple[list[str], list[str]]:
    """The columns that number the rows, and those that only look so, as doses may. None is among `kept`."""
    columns = dict.fromkeys(x for table in tables for x in table.columns)
    ids, counters = [], []
    for x in columns:
        if x in kept or any(x in table.columns and (x in table.categories or table[x][0] % 1) for table in tables):
            continue
        values = np.hstack(parts := [table[x] for table in tables if x in table.columns])
        if len(values) >= LEAST_NUMBERS and not (values % 1).any():
            if _ID.fullmatch(x) and sum(len(np.unique(part)) for part in parts) > len(values) / 2:
                ids.append(x)
            elif _runs(parts):
                counters.append(x)
    others = [x for x in columns if x not in ids and x not in counters]
    real = [x for x in counters if not others or _QUANTITY.fullmatch(x) or _has_trend(x, others, tables)]
    return ids + [x for x in counters if x not in real], real
