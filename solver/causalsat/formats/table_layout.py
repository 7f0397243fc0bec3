"""What each column of a table is for: a variable, a covariate, or labels."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from causalsat.core.errors import InputError
from causalsat.core.names import Names, in_natural_order, require_known
from causalsat.data.simulation import ENVIRONMENT, INTERVENED
from causalsat.data.table import DataTable
from causalsat.formats.columns import Declared, holds_text, label, measurements
from causalsat.formats.identifiers import names_rows
from causalsat.formats.loading import in_file

_BATCH = re.compile(r"(?i)(batch|plate|lane|run|donor|site)([\W_]?(id|no|number))?")
Frames = Sequence[tuple[str, pd.DataFrame]]


@dataclass(frozen=True)
class Layout:
    """How to read some tables. `by` is the column of environments. `target_column` and `intervened` name their targets.

    `control` has the labels and tables with none. `adjust` has covariates, and `batch` those that are surely labels.
    """

    columns: Sequence[str] = ()
    drop: Sequence[str] = ()
    by: str | None = None
    target_column: str | None = None
    intervened: Mapping[str, Sequence[str]] = field(default_factory=dict)
    family: str | None = None
    missing: Sequence[str | float] = ()
    real: Sequence[str | float] = ()
    sheet: str | None = None
    control: Sequence[str | float] = ()
    adjust: Sequence[str] = ()
    batch: Sequence[str] = ()

    @property
    def labels(self) -> Names:
        """The titles of the columns that may hold labels."""
        return self.by or ENVIRONMENT, self.target_column or INTERVENED, *self.batch

    @property
    def covariates(self) -> Names:
        return tuple(dict.fromkeys([*self.adjust, *self.batch]))

    @property
    def controls(self) -> Names:
        return tuple(map(label, self.control))

    def keys(self, frame: pd.DataFrame) -> tuple[str | None, str | None]:
        """The columns of this frame that name environments and targets."""
        usual = {title.casefold(): title for title in frame.columns if title not in self.covariates}
        return self.by or usual.get(ENVIRONMENT), self.target_column or usual.get(INTERVENED)

    @property
    def declared(self) -> Declared:
        return Declared(self.missing, self.real)


def _wanted(frame: pd.DataFrame, layout: Layout) -> Names:
    """The wanted columns that a frame has, and any that differ from one only in letter case, to be reported."""
    wanted, unwanted = {column.casefold() for column in layout.columns}, {*layout.drop, *layout.covariates}
    return in_natural_order(x for x in frame.columns if x not in unwanted and (not wanted or x.casefold() in wanted))


def settled(frames: Frames, layout: Layout) -> tuple[Layout, list[str]]:
    """The layout with all its batches known, and the columns of text that name the rows."""
    for source, frame in frames:
        with in_file(source):
            require_known("column", layout.covariates, list(frame.columns))
    for title in layout.covariates:
        if title in (*layout.columns, *layout.drop, layout.by, layout.target_column):
            raise InputError(
                f"the column {title!r} is adjusted for, so it cannot also be a variable, a label or dropped"
            )
    batches = [x for x in layout.adjust if _BATCH.fullmatch(x) or any(holds_text(frame[x]) for _, frame in frames)]
    identifiers = [
        title
        for _, frame in (() if layout.columns else frames)
        for title in _wanted(frame, layout)
        if title not in layout.keys(frame) and names_rows(frame[title])
    ]
    return replace(layout, batch=[*layout.batch, *batches]), list(dict.fromkeys(identifiers))


def chosen(frame: pd.DataFrame, name: str, layout: Layout, leaving: Collection[str]) -> DataTable:
    """The table of a frame's variables, followed by its covariates."""
    columns = [title for title in _wanted(frame, layout) if title not in leaving]
    return measurements(frame[[*columns, *layout.covariates]], name, layout.declared, layout.batch)
