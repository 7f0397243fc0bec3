"""What tests show of each variable in each environment: that it shifted from the controls, is still, or neither."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr

from causalsat.core.errors import InputError
from causalsat.data.dependences import Flags
from causalsat.data.marginal import LEAST_ROWS
from causalsat.data.table import DataTable, Floats
from causalsat.data.testing import Testing, holm_threshold
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick

TAIL = 0.01
NO_ERROR = 1e-6
MEAN, SPREAD = 0, 1


def _moments(values: Floats) -> tuple[Floats, Floats, NDArray[np.int_]]:
    """The mean, the sum of squares about it, and the number of values, of each row."""
    rows = np.count_nonzero(~np.isnan(values), axis=1)
    mean = np.nansum(values, axis=1) / rows
    return mean, np.nansum((values - mean[:, None]) ** 2, axis=1), rows


def _difference(values: Floats, reference: Floats, leverage: float) -> Floats:
    """For each row: the difference of the means in pooled deviations, its standard error, and the p-value.

    The error is the greater of Student's and Welch's.
    """
    (mean, squares, n), (usual, usual_squares, m) = _moments(values), _moments(reference)
    variance = (squares + usual_squares) / (n + m - 2) + (1e-9 * (abs(mean) + abs(usual))) ** 2 + 1e-300
    welch = (squares / (n - 1) / n + usual_squares / (m - 1) / m) / variance
    size, error = (mean - usual) / np.sqrt(variance), np.sqrt(np.maximum(1 / n + 1 / m, welch) + leverage)
    p = 2 * stdtr(np.minimum(n, m) - 1, -abs(size) / error)
    return np.where(np.minimum(n, m) >= LEAST_ROWS, [size, error, p], np.nan)


def _compared(table: DataTable, controls: Sequence[DataTable]) -> Floats:
    """The `_difference` in the mean and in the spread, once the far tails are drawn in."""
    both = np.hstack([table.values, *(control.values for control in controls)])
    ordered, last = np.sort(both), np.count_nonzero(~np.isnan(both), axis=1) - 1
    low, high = (ordered[np.arange(len(both)), (last * share).round().astype(int)] for share in (TAIL, 1 - TAIL))
    both = np.where((low < high)[:, None], both.clip(low[:, None], high[:, None]), both)
    samples = both[:, : table.rows], both[:, table.rows :]
    with np.errstate(divide="ignore", invalid="ignore"):
        spreads = [(values - _moments(values)[0][:, None]) ** 2 for values in samples]
        mean, spread = _difference(*samples, table.leverage), _difference(spreads[0], spreads[1], 0)
    # The spread of a variable with two values follows from its mean, and no approximation holds for it.
    is_binary = np.count_nonzero(np.diff(ordered) > 0, axis=1) < 2
    return np.stack([mean, np.where(is_binary, mean, spread)], axis=1)


def _as_tested(shifted: int | None, size: int) -> Floats:
    """Stated shifts as if they were tests on endless rows."""
    moved = np.zeros((2, size))
    moved[:, list(members(shifted or 0))] = 1
    return np.array([moved, np.full_like(moved, NO_ERROR), 1 - moved]) * (np.nan if shifted is None else 1)


@dataclass(frozen=True, eq=False)
class Shifts:
    """The tests of each variable against the controls. A `size` is in standard deviations, and NaN if there is no test.

    Each array has the axes environment, moment (`MEAN` or `SPREAD`), variable.
    """

    size: Floats
    error: Floats
    p: Floats
    testing: Testing

    @classmethod
    def of(
        cls,
        tables: Sequence[DataTable],
        is_control: Sequence[bool],
        testing: Testing,
        tick: Tick,
        stated: Sequence[int | None] = (),
    ) -> Shifts:
        """The tests of some tables against the controls among them, followed by the shifts that are `stated`."""
        controls, size = [table for table, control in zip(tables, is_control) if control], len(tables[0].columns)

        def results() -> Iterator[Floats]:
            for table, control in zip(tables, is_control):
                tick()
                yield _compared(table, controls) if controls and not control else _as_tested(None, size)
            yield from (_as_tested(shifted, size) for shifted in stated)

        found = np.array(list(results()))
        return cls(found[:, 0], found[:, 1], found[:, 2], testing)

    def taking(self, order: list[int]) -> Shifts:
        """The tests of these environments, in this order."""
        return Shifts(self.size[order], self.error[order], self.p[order], self.testing)

    @cached_property
    def shifted(self) -> Flags:
        """For each environment, the variables whose mean or spread differs, by Holm's rule over all tests."""
        threshold = holm_threshold(self.p[~np.isnan(self.p)].tolist(), self.testing.level)
        return np.asarray((self.p <= threshold).any(axis=1))

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """For each environment, the least and the greatest size that each variable's shift may have, at `level`."""
        margin = -ndtri(self.testing.level) * self.error
        return (abs(self.size) - margin).max(axis=1), (abs(self.size) + margin).max(axis=1)

    @cached_property
    def still(self) -> Flags:
        """The variables that did not shift, while a shift of the size `negligible` is ruled out."""
        return ~self.shifted & (self.bounds[1] < self.testing.negligible)

    @cached_property
    def clear(self) -> Flags:
        """The shifts that are more than a trace."""
        return self.shifted & (self.bounds[0] > self.testing.negligible / 4)


def require_like_controls(controls: Sequence[DataTable], testing: Testing, tick: Tick) -> None:
    """Refuse controls that clearly differ: whatever parts them would pass for the shift of an intervention."""
    if len(controls) > 1:
        shifts = Shifts.of(controls, [k == 0 for k in range(len(controls))], testing, tick)
        if shifts.clear.any():
            e, x = np.argwhere(shifts.clear)[np.argmax(shifts.bounds[0][shifts.clear])].tolist()
            raise InputError(
                f"two controls differ: {controls[0].columns[x]} is shifted in {controls[e].name} from "
                f"{controls[0].name}; call only one of them a control, or --adjust for what parts them"
            )
