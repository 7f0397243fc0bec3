"""A table of measurements."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from causalsat.core.errors import InputError
from causalsat.core.names import Names, plural

Floats = NDArray[np.float64]
LEAST_REPEAT = 20


def listing(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


@dataclass(frozen=True, eq=False)
class DataTable:
    """A table of measurements. `values` has a row for each of its columns, and NaN for what is missing.

    A column of text holds codes, which are places among its `categories`. `remarks` tell what was done to the table as
    it was read. Adjusting it to the controls gives a mean the variance of a row times 1 / rows + `leverage`.
    """

    name: str
    columns: Names
    values: Floats
    categories: Mapping[str, Names] = field(default_factory=dict)
    leverage: float = 0
    remarks: tuple[str, ...] = ()

    def __getitem__(self, column: str) -> Floats:
        return np.asarray(self.values[self.columns.index(column)])

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def nominal(self) -> frozenset[str]:
        """The columns with more than two categories, whose codes have no order."""
        return frozenset(column for column, labels in self.categories.items() if len(labels) > 2)

    def taking(self, columns: Sequence[str]) -> DataTable:
        if tuple(columns) == self.columns:
            return self
        categories = {column: labels for column, labels in self.categories.items() if column in columns}
        values = self.values[list(map(self.columns.index, columns))]
        return replace(self, columns=tuple(columns), values=values, categories=categories)

    def without(self, columns: Collection[str]) -> DataTable:
        return self.taking([column for column in self.columns if column not in columns])

    def noting(self, *remarks: str) -> DataTable:
        return replace(self, remarks=(*self.remarks, *remarks))

    def setting_aside(self, rows: NDArray[np.bool_], reason: str) -> DataTable:
        remark = f"set aside {plural(int(rows.sum()), 'row')} of {self.name}, {reason}"
        return replace(self, values=self.values[:, ~rows]).noting(remark)

    @cached_property
    def filled(self) -> Names:
        """The columns with any value."""
        empty = np.isnan(self.values).all(axis=1)
        return tuple(column for column, is_empty in zip(self.columns, np.asarray(empty)) if not is_empty)

    def resampled(self, rng: np.random.Generator) -> DataTable:
        """A random half of the rows, unless there are very few.

        That varies as a bootstrap does, and repeated rows would look like dependence to any test.
        """
        kept = self.rows // 2 if self.rows >= LEAST_REPEAT else self.rows
        return replace(self, values=self.values[:, np.sort(rng.permutation(self.rows)[:kept])])

    @cached_property
    def constant(self) -> Names:
        """The columns with at most one value."""
        varies = np.fmin.reduce(self.values, axis=1) < np.fmax.reduce(self.values, axis=1)
        return tuple(column for column, does_vary in zip(self.columns, varies) if not does_vary)

    def notes(self, expected: Sequence[str] = ()) -> Iterator[str]:
        """Its remarks, and notes on constant columns other than those `expected` to be."""
        yield from self.remarks
        for column in self.constant if self.rows > 1 else ():
            if column not in expected:
                yield f"{column} is constant or empty in {self.name}, so nothing was tested of it there"


def with_shared_codes(tables: Sequence[DataTable]) -> list[DataTable]:
    """The tables with one code for a category in all of them, so that their means can be compared."""
    shared: dict[str, Names] = {}
    for table in tables:
        shared |= {
            column: tuple(sorted({*shared.get(column, ()), *labels})) for column, labels in table.categories.items()
        }

    def recoded(table: DataTable) -> DataTable:
        if not (changed := [x for x in table.columns if table.categories.get(x) not in (None, shared.get(x))]):
            return table
        values = table.values.copy()
        for column in changed:
            for code, category in enumerate(table.categories[column]):
                values[table.columns.index(column), table[column] == code] = shared[column].index(category)
        return replace(table, values=values, categories={column: shared[column] for column in table.categories})

    return list(map(recoded, tables))


def repeats(tables: Sequence[DataTable]) -> Iterator[str]:
    """Notes on columns that stand in two tables, as after a slip in copying."""
    starts: dict[bytes, list[tuple[DataTable, str]]] = {}
    for table in tables:
        heads = table.values[:, :LEAST_REPEAT]
        distinct = 1 + np.count_nonzero(np.diff(np.sort(heads)) > 0, axis=1)
        for i in np.flatnonzero(distinct >= LEAST_REPEAT // 2) if table.rows >= LEAST_REPEAT else ():
            starts.setdefault(heads[i].tobytes(), []).append((table, table.columns[i]))
    for (a, x), (b, y) in (pair for group in starts.values() for pair in combinations(group, 2)):
        rows = min(a.rows, b.rows)
        if a is not b and np.array_equal(a[x][:rows], b[y][:rows], equal_nan=True):
            yield f"the first {rows:,} values of {x} in {a.name} are repeated as {y} in {b.name}"


def require_one_spelling(tables: Sequence[DataTable], known: Sequence[str] = ()) -> None:
    """Refuse names that differ only in letter case and never meet in one table: they are probably one name."""
    groups = [(set(known), "the document"), *((set(table.columns), table.name) for table in tables)]
    seen: dict[str, tuple[str, str]] = {}
    for names, place in groups:
        for name in sorted(names):
            other, elsewhere = seen.setdefault(name.casefold(), (name, place))
            if other != name and not any(name in group and other in group for group, _ in groups):
                raise InputError(f"{place} has the column {name!r}, but {elsewhere} has {other!r}; spell it one way")
