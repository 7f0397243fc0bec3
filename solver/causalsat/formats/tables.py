"""Tables from files and DataFrames, and the evidence that a few of them make with no document."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from causalsat.data.simulation import ENVIRONMENT, INTERVENED
from causalsat.data.study import Study
from causalsat.data.table import Table, with_shared_codes
from causalsat.formats.cells import MISSING
from causalsat.formats.columns import Declared, label, labels_of, measurements
from causalsat.formats.loading import in_file
from causalsat.linear.evidence import Experiment, Experiments
from causalsat.measurement.model import require_few_observed
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.values.errors import InputError
from causalsat.values.names import Names, in_natural_order, require_distinct, require_known
from causalsat_encodings.bitsets import bitset_of

NO_TARGET = {"wildtype", "wt", "control", "passive", "observational", *MISSING}
MAX_ENVIRONMENTS = 1000


@dataclass(frozen=True)
class Layout:
    """`by` is the column that names environments. `target_column` and `intervened` name each one's targets."""

    columns: Sequence[str] = ()
    drop: Sequence[str] = ()
    by: str | None = None
    target_column: str | None = None
    intervened: Mapping[str, Sequence[str]] = field(default_factory=dict)
    family: str | None = None
    missing: Sequence[str | float] = ()
    real: Sequence[str | float] = ()
    sheet: str | None = None

    @property
    def labels(self) -> Names:
        """The titles of the columns that may hold labels."""
        return self.by or ENVIRONMENT, self.target_column or INTERVENED

    @property
    def declared(self) -> Declared:
        return Declared(self.missing, self.real)


def _tidied(frame: pd.DataFrame, name: str, labels: Collection[str]) -> pd.DataFrame:
    """With text for titles, with labels that stood in the index as columns, and without empty rows."""
    titles = {title.casefold() for title in labels}
    if levels := [one for one in frame.index.names if str(one).casefold() in titles and one not in frame.columns]:
        frame = frame.reset_index(levels)
    frame = frame.set_axis([str(title).strip() for title in frame.columns], axis=1)
    with in_file(name):
        require_distinct("column", list(frame.columns))
        empty = np.arange(len(frame))
        for title in frame.columns:
            cells = frame[title].iloc[empty]
            is_empty = cells.isna() if cells.dtype.kind in "biuf" else cells.astype(object).map(label) == ""
            if not len(empty := empty[is_empty.to_numpy(bool)]):
                break
        if len(empty) == len(frame):
            raise InputError("the table has no rows")
    return frame.iloc[np.delete(np.arange(len(frame)), empty)] if len(empty) else frame


def _chosen(frame: pd.DataFrame, name: str, layout: Layout, leaving: Collection[str] = ()) -> Table:
    """Of the wanted columns, those that it has; and any that differ from one only in letter case, to be reported."""
    wanted = {column.casefold() for column in layout.columns}
    kept = (title for title in frame.columns if title not in leaving and title not in layout.drop)
    columns = in_natural_order(title for title in kept if not wanted or title.casefold() in wanted)
    return measurements(frame[list(columns)], name, layout.declared)


def table_of(frame: pd.DataFrame, name: str, layout: Layout) -> Table:
    """The table of one environment or experiment of a document."""
    frame = _tidied(frame, name, layout.labels)
    with in_file(name):
        require_known("column", [*layout.drop, *layout.declared.columns], list(frame.columns))
        for title in frame.columns.difference([*layout.columns, *layout.drop]):
            if title.casefold() in layout.labels and len(set(map(label, frame[title].unique()))) > 1:
                raise InputError(
                    f"the column {title!r} has several labels, but `data` is one environment; "
                    f"split the file, or pool its rows with `data: {{file: ..., drop: [{title}]}}`"
                )
    return _chosen(frame, name, layout)


def _targets(text: str, columns: Sequence[str]) -> Names:
    if text not in columns and text.casefold() in NO_TARGET:
        return ()
    return (text,) if text in columns else tuple(part.strip() for part in re.split(r" \+ |[,;+]", text))


def _split(frame: pd.DataFrame, name: str, layout: Layout) -> Iterator[tuple[Table, Names | None]]:
    """Each environment, with its targets if a column gives them."""
    usual = {title.casefold(): title for title in frame.columns}
    by, targets = layout.by or usual.get(ENVIRONMENT), layout.target_column or usual.get(INTERVENED)
    keys = list(dict.fromkeys(filter(None, (by, targets))))
    with in_file(name):
        require_known("column", keys, list(frame.columns))
    whole = _chosen(frame, name, layout, leaving=keys)
    if not keys:
        yield whole, None
        return
    with in_file(name):
        labels = pd.DataFrame({key: labels_of(frame[key], whole.columns, layout.declared) for key in keys})
        if by and by != targets and (unnamed := (labels[by] == "").to_numpy()).any():
            raise InputError(f"row {frame.index[unnamed][0]}: the column {by!r} is empty")
        if (groups := labels.groupby(keys)).ngroups > MAX_ENVIRONMENTS:
            raise InputError(f"the column {keys[0]!r} names more than the limit of {MAX_ENVIRONMENTS:,} environments")
    repeated = Counter(key[0] for key, _ in groups)
    for key, rows in groups:
        title = " ".join(map(str, key if repeated[key[0]] > 1 else key[:1])).strip() or "passive"
        table = replace(whole, name=title, values=whole.values[:, rows.index])
        if table.columns and table.rows == 1 and np.isnan(table.values).all():
            raise InputError(f"{name}, row {frame.index[rows.index[0]]}: {title[:60]!r} has no values; remove it")
        yield table, _targets(str(key[-1]), whole.columns) if targets else None


def study_of(frames: Sequence[tuple[str, pd.DataFrame]], layout: Layout) -> Study:
    """Experiments if any target is named, and otherwise environments of a measurement model."""
    frames = [(source, _tidied(frame, source, layout.labels)) for source, frame in frames]
    titles = dict.fromkeys(title for _, frame in frames for title in frame.columns)
    require_known("column", [*layout.columns, *layout.drop, *layout.declared.columns], titles)
    parts = [(source, *part) for source, frame in frames for part in _split(frame, source, layout)]
    stems = Counter(Path(source).name for source, _ in frames)
    tables: list[Table] = []
    named: dict[str, list[int]] = defaultdict(list)
    for source, table, _ in parts:
        short = Path(source).name if stems[Path(source).name] == 1 else source
        title = short if table.name == source else table.name if len(frames) == 1 else f"{short}: {table.name}"
        for name in {title, table.name, *([Path(source).stem] if table.name == source else [])}:
            named[name].append(len(tables))
        tables.append(replace(table, name=title))
    require_distinct("table", [table.name for table in tables])
    targets = {k: own for k, (_, _, own) in enumerate(parts) if own is not None}
    for key, own in layout.intervened.items():
        require_known("table", [name := label(key)], sorted(named))
        if len(meant := [k for k in named[name] if tables[k].name == name] or named[name]) > 1:
            raise InputError(f"{name!r} may mean {tables[meant[0]].name!r} or {tables[meant[1]].name!r}; name it so")
        targets[meant[0]] = (own,) if isinstance(own, str) else tuple(own)
    filled_somewhere = {x for table in tables for x, own in zip(table.columns, table.values) if not np.isnan(own).all()}
    variables = in_natural_order(filled_somewhere.union(*targets.values()) & {x for one in tables for x in one.columns})
    empty = sorted({x for table in tables for x in table.columns} - set(variables))
    notes = tuple(f"the column {x} is empty, so it was left out" for x in empty)
    require_few_observed(len(variables))
    if not variables:
        raise InputError("the tables have no column to test")
    if (layout.family or ("linear" if targets else "measurement")) == "measurement":
        return Study(WeightedFamilies(variables, (), notes=notes), tuple((table.name, table) for table in tables))
    experiments = []
    for k, table in enumerate(with_shared_codes(tables)):
        with in_file(parts[k][0]):
            require_known("target", targets.get(k, ()), variables)
        intervened = bitset_of(map(variables.index, targets.get(k, ())))
        filled = bitset_of(variables.index(x) for x, own in zip(table.columns, table.values) if not np.isnan(own).all())
        table = table.taking([x for x in table.columns if x in variables and filled >> variables.index(x) & 1])
        experiments.append((Experiment(False, intervened, filled & ~intervened, table.name), table))
    return Study(Experiments(variables, (), notes=notes), tuple(experiments))
