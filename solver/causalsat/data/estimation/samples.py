"""What the rows of an experiment come down to: their number, their mean and their covariance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in, plural
from causalsat.data.table import DataTable, Floats
from causalsat.mixed.evidence import Experiment

Mask = NDArray[np.bool_]
FEW_ROWS = 10  # with fewer, a sample says too little of its own covariance
EXACT_ROWS = 10**7  # what a covariance with no sampling error counts as


def mask_of(bitset: int, size: int) -> Mask:
    return np.array([bitset >> v & 1 for v in range(size)], dtype=bool)


@dataclass(frozen=True, eq=False)
class Sample:
    """A summary of an experiment's rows. Each array has a place for every variable, and zeros for those not measured.

    `squares` holds the sums of squares and products about the mean. The mean is as precise as that of `weight` rows;
    that is 0 if it is not known. Of a table, the centred `values` are kept too.
    """

    name: str
    targets: Mask
    measured: Mask
    rows: int
    weight: float
    mean: Floats
    squares: Floats
    values: Floats | None = None

    @property
    def is_control(self) -> bool:
        return not self.targets.any()

    @property
    def spared(self) -> Mask:
        return self.measured & ~self.targets

    def taking(self, kept: Mask) -> Sample:
        targets, measured, squares = self.targets[kept], self.measured[kept], self.squares[np.ix_(kept, kept)]
        return Sample(self.name, targets, measured, self.rows, self.weight, self.mean[kept], squares)

    @cached_property
    def covariance(self) -> Floats:
        return self.squares / max(self.rows - 1, 1)

    @cached_property
    def correlations(self) -> Floats:
        """The correlations, in which a variable that does not vary is uncorrelated with the others."""
        scale = self.varies / np.sqrt(np.where(self.varies, self.squares.diagonal(), 1))
        return np.asarray(self.squares * scale * scale[:, None] + np.diag(~self.varies))

    @cached_property
    def varies(self) -> Mask:
        return np.asarray(self.squares.diagonal() > 1e-20 * self.rows * self.mean**2)


def of_covariance(experiment: Experiment, names: Names) -> Sample:
    places, matrix, rows = *experiment.covariance[:2], experiment.covariance.samples or EXACT_ROWS
    size, squares = len(names), np.zeros((len(names), len(names)))
    squares[np.ix_(places, places)] = np.array(matrix, dtype=float) * (rows - 1)
    targets, measured = mask_of(experiment.intervened, size), np.isin(range(size), places)
    return Sample(experiment.label(names), targets, measured, rows, 0, np.zeros(size), squares)


def of_table(experiment: Experiment, table: DataTable, names: Names, notes: list[str]) -> Sample | None:
    """The sample of a table's complete rows, if any.

    A column that is mostly empty counts as hidden, to save the rows.
    """
    table = table.taking([x for x in names_in(experiment.measured, names) if x in table.columns])
    if nominal := sorted(table.nominal & set(table.columns)):
        raise InputError(f"{table.name}: the column {nominal[0]!r} holds categories, which a linear model cannot")
    is_filled = ~np.isnan(table.values)
    kept = is_filled.mean(axis=1) > 0.5
    complete = is_filled[kept].all(axis=0)
    hidden = (x for x, filled, is_kept in zip(table.columns, is_filled, kept) if not is_kept and filled.any())
    notes += (f"{x} is mostly empty in {table.name}, so it counts as hidden there" for x in hidden)
    notes += table.notes(names_in(experiment.intervened, names))
    if lost := int((~complete).sum()):
        notes.append(f"{plural(lost, 'row')} of {table.rows:,} in {table.name} had a missing value, and went unused")
    if not complete.any() or not kept.any():
        return None
    size, places = len(names), [names.index(x) for x, is_kept in zip(table.columns, kept) if is_kept]
    values, rows = np.zeros((size, int(complete.sum()))), int(complete.sum())
    values[places] = table.values if is_filled.all() else table.values[np.ix_(kept, complete)]
    values -= (mean := values.mean(axis=1))[:, None]
    targets, measured = mask_of(experiment.intervened, size), np.isin(range(size), places)
    weight = 1 / (1 / rows + table.leverage)
    sample = Sample(table.name, targets, measured, rows, weight, mean, values @ values.T, values)
    return replace(sample, squares=sample.squares * np.outer(sample.varies, sample.varies))


def pooled(samples: list[Sample]) -> list[Sample]:
    """The samples pooled by the variables that they measure, with the covariance within them.

    The widest comes first.
    """
    groups: dict[bytes, list[Sample]] = {}
    for sample in sorted(samples, key=lambda member: (-member.measured.sum(), -member.rows)):
        groups.setdefault(sample.measured.tobytes(), []).append(sample)
    found = []
    for alike in groups.values():
        weight, rows = sum(sample.weight for sample in alike), 1 + sum(sample.rows - 1 for sample in alike)
        mean = np.sum([sample.weight * sample.mean for sample in alike], axis=0) / (weight or 1)
        squares = np.sum([sample.squares for sample in alike], axis=0)
        found.append(replace(alike[0], rows=rows, weight=weight, mean=mean, squares=squares))
    return found
