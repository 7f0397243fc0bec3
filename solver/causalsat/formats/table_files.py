"""Delimited text, workbooks and Parquet files, as DataFrames whose index holds the numbers of the rows."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from causalsat.core.errors import InputError
from causalsat.core.extras import extra
from causalsat.core.names import require_known
from causalsat.formats.cells import NUMERAL, decimal_mark, is_summary
from causalsat.formats.columns import label
from causalsat.formats.delimited import HEAD, cells_of, head_of, is_comment, lines_of, separator_of
from causalsat.formats.detection import MAX_TABLE_BYTES, PARQUET, WORKBOOK, suffix_of, unpacked
from causalsat.formats.files import Location, name_of
from causalsat.formats.graphs import edges
from causalsat.formats.headers import header_of
from causalsat.formats.loading import in_file

MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS = 2**29, 2**25
MAX_PARQUET_CELLS = 2**28
ERROR_CELL = "#ERROR"  # stands for #N/A, #DIV/0! and the like, which pandas does not tell apart


def read_frame(
    location: Location, data: bytes | None = None, labels: Collection[str] = (), sheet: str | None = None
) -> pd.DataFrame:
    """The table in a file, whose content may be given. The columns with the titles in `labels` stay text."""
    suffix, data = suffix_of(location), unpacked(location, MAX_TABLE_BYTES) if data is None else data
    labels = {title.casefold() for title in labels}
    with in_file(name_of(location)):
        if suffix == WORKBOOK:
            return _from_workbook(data, labels, sheet)
        if sheet is not None:
            raise InputError(f"only a workbook ({WORKBOOK}) has sheets")
        return _from_parquet(data) if suffix == PARQUET else _from_text(data, labels)


def _from_text(data: bytes, labels: Collection[str]) -> pd.DataFrame:
    not_text = InputError(f"this is not UTF-8 text; save the table as CSV in UTF-8, as {WORKBOOK} or as {PARQUET}")
    if b"\0" in data:
        raise not_text
    lines = head_of(lines_of(data[: 2**22].decode("utf-8-sig", "replace")))
    separator = separator_of(lines)
    rows = [[] if is_comment(line) else cells_of(line, separator) for line in lines]
    skipped, header = header_of(rows, labels, lines, spaced=separator == " ")
    is_label = [title.casefold() in labels for title in header]
    # Beside a comma, a point may part thousands, so pandas must leave the numbers as they were typed.
    has_commas = re.search(rb'"[^",\n]*[0-9],[0-9][^",\n]*"', data) if separator == "," else b"," in data
    if separator == ";" and not has_commas:
        _require_decimal_points(
            [[cell for cell, labelled in zip(row, is_label) if not labelled] for row in rows[skipped:]]
        )
    text: dict[Hashable, type[object]] = {
        place: object for place, labelled in enumerate(is_label) if labelled or has_commas
    }
    gaps: dict[Any, list[str]] = {
        place: [""] if labelled else ["", "NA", "NaN", "nan"] for place, labelled in enumerate(is_label)
    }

    def parsed(in_pieces: bool) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("error", pd.errors.DtypeWarning)
            return pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if separator == " " else separator,
                skiprows=skipped,
                names=list(range(len(header))),
                index_col=False,
                dtype=text,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=gaps,
                low_memory=in_pieces,
                encoding="utf-8-sig",
            )

    # Pieces need far less memory. But pandas 2 lets a piece start with too long a row, and gives each its own types.
    sign = separator.encode()
    try:
        try:
            frame = parsed(separator != " " and all(line.count(sign) < len(header) for line in io.BytesIO(data)))
        except pd.errors.DtypeWarning:
            frame = parsed(False)
    except UnicodeDecodeError:
        raise not_text from None
    except (ValueError, pd.errors.ParserWarning) as error:
        cause = (
            "a row has more cells than the header"
            if isinstance(error, Warning)
            else str(error).strip().rpartition("error: ")[2]
        )
        raise InputError(f"cannot read the table: {cause}") from None
    frame = _named(frame.set_axis(pd.RangeIndex(skipped + 1, skipped + 1 + len(frame))), header)
    if frame.iloc[:, -1:].isna().to_numpy().any():
        _require_whole_rows(data, separator, skipped, max(place + 1 for place, title in enumerate(header) if title))
    return frame


def _require_decimal_points(rows: list[list[str]]) -> None:
    """Refuse points that may part thousands: between semicolons, 1.234 in a column with 950 may be whole."""
    for column in zip(*filter(any, rows)):
        if any(re.fullmatch("-?[0-9]{1,3}", cell) for cell in column) and any("." in cell for cell in column):
            decimal_mark(["\n".join(cell for row in rows for cell in row)], usual=None)
            return


def _require_whole_rows(data: bytes, separator: str, skipped: int, width: int) -> None:
    """Refuse a short row. pandas fills it up at its end, though the cell may have been left out anywhere."""
    blank = separator + " \t\n"
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace"), 1):
        cells = len(line.split()) if separator == " " else line.count(separator) + 1
        if cells < width and number > skipped and line.strip(blank) and not line.count('"') % 2:
            raise InputError(f"line {number}: the row has fewer cells than the header; write NA for a missing value")


def _named(frame: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """The rows under a header, without empty rows and the rows' names."""
    frame = frame if frame.iloc[:, -1].notna().all() else frame.dropna(how="all")
    start = next((place for place, title in enumerate(header) if title or frame[place].notna().any()), 0)
    for place, title in enumerate(header):
        if not title and (cells := frame[place].dropna()).size and (place > start or not _are_row_names(cells)):
            raise InputError(f"column {place + 1} has no name")
    frame = frame[[place for place, title in enumerate(header) if title or place == start]]
    for number, row in frame[-3:].iterrows():
        words = list(zip(row.dropna().index, map(label, row.dropna())))
        for place, word in words:
            is_note = len(words) == 1 < frame.shape[1] and place == start and len(word.split()) > 1
            if (is_note or (is_summary(word) and word not in header)) and (frame[place] == row[place]).sum() == 1:
                raise InputError(f"row {number}: {word[:60]!r} looks like a note or a summary of the rows; remove it")
    named = [place for place, title in enumerate(header) if title]
    return frame[named].set_axis([header[place] for place in named], axis=1)


def _are_row_names(cells: pd.Series) -> bool:
    """Whether cells name rows: they are whole numbers or distinct texts, rather than measurements or labels."""
    if pd.api.types.is_numeric_dtype(cells):
        return not (cells % 1).any()
    names = list(map(label, cells))
    return all(map(str.isdecimal, names)) or (cells.is_unique and not all(map(NUMERAL.fullmatch, names)))


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # on styles and other parts that are not read
            yield
    except InputError:
        raise
    except Exception as error:  # the libraries let many kinds through
        raise InputError(f"cannot read the {what}: {str(error)[:200]}") from None


def _require_within(size: int, most: int, cells: int, most_cells: int) -> None:
    if size > most:
        raise InputError(f"unpacked, the file is larger than the limit of {most >> 20:,} MB")
    if cells > most_cells:
        raise InputError(f"the table spans more than the limit of {most_cells:,} cells")


def _span(sheet: bytes) -> int:
    """The number of cells up to the last filled row and column of a worksheet, all of which pandas would make."""
    position = extra("openpyxl.utils", "A workbook").column_index_from_string
    height, columns = 0, {b"A"}
    for cell in re.finditer(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>', sheet):
        height = max(height, int(cell[2]))
        columns.add(cell[1])
    return height * max(int(position(letters.decode())) for letters in columns)


def _from_workbook(data: bytes, labels: Collection[str], sheet: str | None) -> pd.DataFrame:
    extra("openpyxl", "A workbook")
    with _reading("workbook"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(part.file_size for part in archive.infolist())
            parts = [name for name in archive.namelist() if "worksheets/" in name and size <= MAX_WORKBOOK_BYTES]
            _require_within(
                size, MAX_WORKBOOK_BYTES, sum(_span(archive.read(name)) for name in parts), MAX_WORKBOOK_CELLS
            )
        sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    filled = {title: cells for title, cells in sheets.items() if not cells.empty}
    if not filled:
        raise InputError("the workbook is empty")
    if sheet is None and len(filled) > 1:
        raise InputError(f"the workbook has the sheets {', '.join(map(repr, filled))}; name one with --sheet")
    require_known("sheet", [sheet := sheet or next(iter(filled))], filled)
    cells = filled[sheet].mask(filled[sheet].isna(), ERROR_CELL)
    rows = [
        list(map(label, row)) for row in cells[: int((cells != "").to_numpy().any(axis=1).argmax()) + HEAD].to_numpy()
    ]
    skipped, header = header_of(rows, labels)
    if edges.is_list(rows[skipped - 1 :]):
        raise InputError("this looks like a list of edges, which must be saved as CSV")
    cells = cells.set_axis(cells.index + 1).iloc[skipped:]
    return _named(cells.mask(cells == ""), header)


def _from_parquet(data: bytes) -> pd.DataFrame:
    parquet = extra("pyarrow.parquet", "A Parquet file")
    with _reading("Parquet file"):
        about = parquet.read_metadata(io.BytesIO(data))
        size = sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups))
        _require_within(size, MAX_TABLE_BYTES, about.num_rows * about.num_columns, MAX_PARQUET_CELLS)
        texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]  # each held once
        frame = pd.read_parquet(io.BytesIO(data), "pyarrow", dtype_backend="numpy_nullable", read_dictionary=texts)
    return frame if any(frame.index.names) else frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
