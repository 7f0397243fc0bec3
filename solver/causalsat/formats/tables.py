"""Tables from files and DataFrames, and the evidence that a few of them make with no document."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from causalsat.core.errors import InputError
from causalsat.core.names import Names, in_natural_order, require_distinct, require_known
from causalsat.core.reportable import Document
from causalsat.data.adjusting import adjusted_to_controls, adjusted_within, adjusted_within_and_to_controls
from causalsat.data.study import LinearStudy, MeasurementStudy
from causalsat.data.table import DataTable, with_shared_codes
from causalsat.formats.columns import NO_VARIABLE, label
from causalsat.formats.identifiers import numbering
from causalsat.formats.loading import in_file
from causalsat.formats.table_layout import Frames, Layout, chosen, settled
from causalsat.formats.table_parts import TablePart, parts_of, with_labels_as_targets, with_measured_targets
from causalsat.formats.targets import near_miss
from causalsat.measurement.model import require_few_observed
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat_encodings.boolean.bitsets import bitset_of


def _tidied(frame: pd.DataFrame, name: str, labels: Collection[str]) -> pd.DataFrame:
    """The frame with text for titles, with labels that stood in the index as columns, and without empty rows."""
    titles = {title.casefold() for title in labels}
    if levels := [
        level for level in frame.index.names if str(level).casefold() in titles and level not in frame.columns
    ]:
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


def _identifiers(
    tables: Sequence[DataTable], texts: Sequence[str], layout: Layout, targets: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """The columns of numbers to leave out, and notes on them and on the `texts` that were left out."""
    numbers, series = ([], []) if layout.columns else numbering(tables, {*layout.covariates, *targets})
    return numbers, [
        *(f"the column {x} only tells the rows apart, so it was left out; --columns keeps it" for x in numbers),
        *(f"the column {x} holds names of rows, so it was left out" for x in texts),
        *(
            f"the column {x} counts up like a row number, but was kept as a series; --drop leaves it out"
            for x in series
        ),
    ]


def _adjustment_notes(layout: Layout) -> list[str]:
    terms = [f"the batches of {x}" if x in layout.batch else f"{x} as a number" for x in layout.covariates]
    return [f"adjusted for {', '.join(terms)}"] * bool(terms)


def table_of(frame: pd.DataFrame, name: str, layout: Layout) -> DataTable:
    """The table of one environment or experiment of a document."""
    frame = _tidied(frame, name, layout.labels)
    with in_file(name):
        require_known("column", [*layout.drop, *layout.declared.columns], list(frame.columns))
        for title in frame.columns.difference([*layout.columns, *layout.drop, *layout.covariates]):
            if title.casefold() in layout.labels and len(set(map(label, frame[title].unique()))) > 1:
                raise InputError(
                    f"the column {title!r} has several labels, but `data` is one environment; "
                    f"split the file, or pool its rows with `data: {{file: ..., drop: [{title}]}}`"
                )
    layout, texts = settled([(name, frame)], layout)
    table = chosen(frame, name, layout, texts)
    numbers, notes = _identifiers([table], texts, layout)
    table = table.without(numbers).noting(*(f"{name}: {note}" for note in [*notes, *_adjustment_notes(layout)]))
    return adjusted_within(table, layout.covariates) if layout.covariates else table


def _unremarked(tables: Sequence[DataTable], notes: Sequence[str]) -> tuple[list[DataTable], tuple[str, ...]]:
    """The tables without their remarks, and the notes of the study with them."""
    remarks = (remark for table in tables for remark in table.remarks)
    return [replace(table, remarks=()) for table in tables], (*notes, *remarks)


def _families(parts: Sequence[TablePart], variables: Names, layout: Layout, notes: Sequence[str]) -> Document:
    tables = [part.table for part in parts]
    is_control = [bool(layout.control) and not part.targets for part in parts]
    if layout.covariates and layout.control:
        tables = adjusted_within_and_to_controls(with_shared_codes(tables), is_control, layout.covariates)
    elif layout.covariates:
        tables = [adjusted_within(table, layout.covariates) for table in tables]
    tables, notes = _unremarked(tables, notes)
    named, controls = tuple((table.name, table) for table in tables), compress(tables, is_control)
    return MeasurementStudy(WeightedFamilies(variables, (), notes=notes), named, tuple(own.name for own in controls))


def _experiments(parts: Sequence[TablePart], variables: Names, layout: Layout, notes: Sequence[str]) -> Document:
    parts, set_aside = with_measured_targets(parts, variables, layout)
    tables = with_shared_codes([part.table for part in parts])
    for part, table in zip(parts, tables):
        if column := min(table.nominal.difference(layout.covariates), default=None):
            raise InputError(
                f"{part.source}: the column {column!r} holds {len(table.categories[column])} categories, "
                f"so it cannot be a variable of a linear model; {NO_VARIABLE}"
            )
    if layout.covariates:
        tables = adjusted_to_controls(tables, [not part.targets for part in parts], layout.covariates)
        if (treated := [table for part, table in zip(parts, tables) if part.targets]) and not any(
            t.rows for t in treated
        ):
            raise InputError(f"no row of an experiment can be adjusted: {treated[0].remarks[-1]}")
    tables, notes = _unremarked(tables, [*notes, *set_aside])
    bit, experiments = {x: i for i, x in enumerate(variables)}, []
    for part, table in zip(parts, tables):
        intervened, filled = (bitset_of(bit[x] for x in names) for names in (part.targets or (), table.filled))
        if table.rows:
            experiments.append(
                (Experiment(False, intervened, filled & ~intervened, table.name), table.taking(table.filled))
            )
    return LinearStudy(Experiments(variables, (), notes=notes), tuple(experiments))


def study_of(frames: Frames, layout: Layout) -> Document:
    """The study in some frames: experiments if any target is named, or else environments of a measurement model."""
    frames = [(source, _tidied(frame, source, layout.labels)) for source, frame in frames]
    titles = dict.fromkeys(title for _, frame in frames for title in frame.columns)
    require_known("column", [*layout.columns, *layout.drop, *layout.declared.columns], titles)
    layout, texts = settled(frames, layout)
    parts, notes = parts_of(frames, layout, texts), _adjustment_notes(layout)
    has_targets = bool(layout.intervened) or any(layout.keys(frame)[1] for _, frame in frames)
    columns = {x for part in parts for x in part.table.columns}.difference(layout.covariates)
    if layout.control:
        parts = with_labels_as_targets(parts, titles, layout)
    targets = {x for part in parts for x in part.targets or ()}
    if layout.control and not has_targets:
        has_targets = not targets or bool(targets & columns) or any(near_miss(x, columns) for x in targets)
    is_linear = layout.family == "linear" if layout.family else has_targets
    if layout.control and not is_linear and not layout.family:
        notes.append("no label names a variable, so the labels were taken for interventions on latents")
    numbers, on_identifiers = _identifiers([part.table for part in parts], texts, layout, targets)
    parts = [replace(part, table=part.table.without(numbers)) for part in parts]
    columns -= set(numbers)
    variables = in_natural_order(columns & targets.union(*(part.table.filled for part in parts)))
    notes += [
        *on_identifiers,
        *(f"the column {x} is empty, so it was left out" for x in sorted(columns - {*variables})),
    ]
    require_few_observed(len(variables))
    if not variables:
        raise InputError("the tables have no column to test")
    if is_linear:
        return _experiments(parts, variables, layout, notes)
    return _families(parts, variables, layout, notes)
