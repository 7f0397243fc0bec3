"""Tables from delimited text and from DataFrames, and the evidence that a few of them make with no document."""

from __future__ import annotations

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from causalsat.data.simulation import ENVIRONMENT, INTERVENED
from causalsat.data.study import Study
from causalsat.data.table import Floats, Table
from causalsat.formats.delimited import MAX_TABLE_BYTES, layout_of
from causalsat.formats.files import Location, name_of, read_bytes
from causalsat.linear.evidence import Experiment, Experiments
from causalsat.measurement.model import require_few_observed
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.values.errors import InputError
from causalsat.values.names import Names, in_natural_order, require_distinct, require_known
from causalsat_encodings.bitsets import bitset_of

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "?", "*", "-"}
NO_TARGET = {"wildtype", "wt", "control", "passive", "observational", *MISSING}
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
MAX_CATEGORIES = 20
MAX_ENVIRONMENTS = 1000
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+")


@dataclass(frozen=True)
class Layout:
    """`by` is the column that names environments. `target_column` and `intervened` name each one's targets."""

    columns: Sequence[str] = ()
    drop: Sequence[str] = ()
    by: str | None = None
    target_column: str | None = None
    intervened: Mapping[str, Sequence[str]] = field(default_factory=dict)
    family: str | None = None


def read_frame(location: Location, data: bytes | None = None) -> pd.DataFrame:
    """Its index holds the numbers of the lines."""
    name, data = name_of(location), read_bytes(location, MAX_TABLE_BYTES) if data is None else data
    separator, skipped, header = layout_of(data, name)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if separator == " " else separator,
                skiprows=skipped + 1,
                names=list(range(len(header))),
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=["", "NA", "NaN", "nan"],
                low_memory=False,
                encoding="utf-8-sig",
            )
    except UnicodeDecodeError:
        raise InputError(f"{name}: this is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, pd.errors.ParserWarning) as error:
        cause = (
            "a row has more cells than the header"
            if isinstance(error, Warning)
            else str(error).strip().rpartition("error: ")[2]
        )
        raise InputError(f"{name}: cannot read the table: {cause}") from None
    frame.index = pd.RangeIndex(skipped + 2, skipped + 2 + len(frame))
    for place, title in enumerate(header):
        if not title and place and frame[place].notna().any():
            raise InputError(f"{name}: column {place + 1} has no name")
    if len(last := frame.dropna(how="all")[0][-1:]) and str(last.iloc[0]).strip(" :").casefold() in SUMMARIES:
        raise InputError(f"{name}, row {last.index[0]}: {last.iloc[0]!r} looks like a summary of the rows; remove it")
    named = [place for place, title in enumerate(header) if title]  # a first column with no name numbers the rows
    return frame[named].set_axis([header[place] for place in named], axis=1).dropna(how="all")


def _numbers(cells: pd.Series[Any], place: str) -> tuple[Floats, bool]:
    """A column's values, and whether they are codes for more than two categories."""
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype("string").str.strip().str.replace("\N{MINUS SIGN}", "-")
        text = text[text.notna() & ~text.str.casefold().isin(MISSING)]
        commas = text[text.str.contains(",")]
        if 0 < len(commas) < len(text) and commas.str.fullmatch(_THOUSANDS.pattern).all():
            raise InputError(f"{place}: {commas.iloc[0]!r} may have a decimal comma or a thousands separator")
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
        if len(text) and numbers.isna().all():
            if (kinds := text.nunique()) > MAX_CATEGORIES:
                raise InputError(
                    f"{place} holds {kinds:,} different texts, such as {text.iloc[0]!r}; --drop leaves it out"
                )
            codes = pd.Series(pd.factorize(text, sort=True)[0], text.index)
            return codes.reindex(cells.index).to_numpy(float), kinds > 2
        if len(wrong := text[numbers.isna()]):
            raise InputError(f"{place}, row {wrong.index[0]}: {wrong.iloc[0]!r} is not a number")
        cells = numbers.reindex(cells.index)
    values = cells.to_numpy(float, na_value=np.nan)
    if np.isinf(values).any():
        raise InputError(f"{place}, row {cells.index[np.isinf(values)][0]}: the value is infinite")
    return values, False


def _tidied(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    frame = frame.set_axis([str(title).strip() for title in frame.columns], axis=1)
    try:
        require_distinct("column", list(frame.columns))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if frame.empty:
        raise InputError(f"{name}: the table has no rows")
    return frame if frame.index.is_unique else frame.reset_index(drop=True)


def table_of(frame: pd.DataFrame, name: str, wanted: Sequence[str] | None = None) -> Table:
    """Of the wanted columns, those that it has; and any that differ from one only in letter case, to be reported."""
    frame = _tidied(frame, name)
    folded = None if wanted is None else {column.casefold() for column in wanted}
    columns = in_natural_order(column for column in frame.columns if folded is None or column.casefold() in folded)
    values, nominal = np.empty((len(columns), len(frame))), set()
    for i, column in enumerate(columns):
        values[i], is_nominal = _numbers(frame[column], f"{name}, column {column!r}")
        nominal |= {column} if is_nominal else set()
    return Table(name, columns, values, frozenset(nominal))


def _label(cell: Any) -> str:
    return "" if pd.isna(cell) else f"{cell:g}" if isinstance(cell, float) else str(cell).strip()


def _targets(label: str, columns: Sequence[str]) -> Names:
    if label not in columns and label.casefold() in NO_TARGET:
        return ()
    return (label,) if label in columns else tuple(part.strip() for part in re.split(r" \+ |[,;+]", label))


def _split(frame: pd.DataFrame, name: str, layout: Layout) -> Iterator[tuple[Table, Names | None]]:
    """Each environment, with its targets if a column gives them."""
    frame, usual = _tidied(frame, name), {title.casefold(): title for title in map(str.strip, map(str, frame.columns))}
    by, targets = layout.by or usual.get(ENVIRONMENT), layout.target_column or usual.get(INTERVENED)
    keys = list(dict.fromkeys(filter(None, (by, targets))))
    try:
        require_known("column", keys, list(frame.columns))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    kept = [title for title in frame.columns if title not in (*keys, *layout.drop)]
    whole = table_of(frame[kept], name, layout.columns or None)
    if not keys:
        yield whole, None
        return
    labels = frame[keys].map(_label).reset_index(drop=True)
    if by and by != targets and (labels[by] == "").any():
        raise InputError(f"{name}, row {frame.index[(labels[by] == '').to_numpy()][0]}: the column {by!r} is empty")
    groups = labels.groupby(keys)
    if groups.ngroups > MAX_ENVIRONMENTS:
        raise InputError(
            f"{name}: the column {keys[0]!r} names more than the limit of {MAX_ENVIRONMENTS:,} environments"
        )
    repeated = Counter(key[0] for key, _ in groups)
    for key, rows in groups:
        title = " ".join(map(str, key if repeated[key[0]] > 1 else key[:1])).strip() or "passive"
        yield (
            replace(whole, name=title, values=whole.values[:, rows.index]),
            _targets(str(key[-1]), whole.columns) if targets else None,
        )


def study_of(frames: Sequence[tuple[str, pd.DataFrame]], layout: Layout) -> Study:
    """Experiments if any target is named, and otherwise environments of a measurement model."""
    require_known(
        "column",
        [*layout.columns, *layout.drop],
        dict.fromkeys(str(title).strip() for _, one in frames for title in one.columns),
    )
    parts = [(source, *part) for source, frame in frames for part in _split(frame, source, layout)]
    stems = Counter(Path(source).name for source, _ in frames)
    tables: list[Table] = []
    named: dict[str, int] = {}
    for source, table, _ in parts:
        short = Path(source).name if stems[Path(source).name] == 1 else source
        title = short if table.name == source else table.name if len(frames) == 1 else f"{short}: {table.name}"
        named |= dict.fromkeys((title, table.name, *([Path(source).stem] if table.name == source else [])), len(tables))
        tables.append(replace(table, name=title))
    require_distinct("table", [table.name for table in tables])
    require_known("table", layout.intervened, named)
    targets = {k: own for k, (_, _, own) in enumerate(parts) if own is not None}
    targets |= {named[name]: (own,) if isinstance(own, str) else tuple(own) for name, own in layout.intervened.items()}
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
    for k, table in enumerate(tables):
        require_known("target", targets.get(k, ()), variables)
        intervened = bitset_of(map(variables.index, targets.get(k, ())))
        filled = bitset_of(variables.index(x) for x, own in zip(table.columns, table.values) if not np.isnan(own).all())
        table = table.taking([x for x in table.columns if x in variables and filled >> variables.index(x) & 1])
        experiments.append((Experiment(False, intervened, filled & ~intervened, table.name), table))
    return Study(Experiments(variables, (), notes=notes), tuple(experiments))
