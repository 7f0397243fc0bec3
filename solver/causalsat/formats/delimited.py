"""Where the header of a delimited table stands, and what parts its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from causalsat.values.errors import InputError

MAX_TABLE_BYTES = 2**31
SEPARATORS = "\t;|, "  # of those that fit, the first is taken, since commas and spaces may be part of a cell
_LINES = 30
_DECIMAL = re.compile(r"[-+]?[0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?")


def cells_of(line: str, separator: str) -> list[str]:
    try:
        row = next(
            csv.reader([line.strip(" ") if separator == " " else line], delimiter=separator, skipinitialspace=True), []
        )
    except csv.Error:
        return [line]
    return [cell.strip() for cell in row]


def separator_of(lines: list[str]) -> str:
    """The one that most of these lines have, outside quotes."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    unquoted = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in filled]
    split = {sign: sum(sign in line for line in unquoted) for sign in SEPARATORS}
    return next((sign for sign in SEPARATORS if 2 * split[sign] > len(filled)), ",")


def rows_of(text: str) -> list[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its line."""
    lines = re.split("\r\n?|\n", text)
    separator = separator_of(lines[:_LINES])
    rows = ((number, cells_of(line, separator)) for number, line in enumerate(lines, 1) if line[:1] != "#")
    return [(number, row) for number, row in rows if any(row)]


def guarded(name: str) -> str:
    """A space keeps a spreadsheet from running the name as a formula, and our readers drop it."""
    return f" {name}" if name.startswith(("=", "+", "-", "@")) else name


def as_csv(rows: Iterable[Sequence[str]], names: int) -> str:
    """The first row holds names, and so do so many of the first columns."""

    def cell(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if re.search(r'[\s;|,"#]', text) else text

    return "".join(
        ",".join(cell(guarded(text) if not i or j < names else text) for j, text in enumerate(row)) + "\n"
        for i, row in enumerate(rows)
    )


def layout_of(data: bytes, name: str) -> tuple[str, int, list[str]]:
    """The separator, the number of lines above the header, and the header. A line with one cell is a title."""
    lines = [line.decode("utf-8-sig", "replace") for line in data[: 2**22].splitlines()[:_LINES]]
    if b"\0" in data[:1000]:
        raise InputError(f"{name}: this is not UTF-8 text; save the table as CSV in UTF-8")
    separator = separator_of(lines)
    rows = [[] if line.startswith("#") else cells_of(line, separator) for line in lines]
    if not (widths := Counter(len(row) for row in rows if any(row))):
        raise InputError(f"{name}: the file is empty")
    width = max(widths, key=lambda one: (widths[one], one))
    least = 1 if width == 1 else max(2, width - 1) if separator == " " else 2
    skipped = next((i for i, row in enumerate(rows) if sum(map(bool, row)) >= least and len(row) >= width - 1), 0)
    header = rows[skipped]
    if any(map(_DECIMAL.fullmatch, header)):
        raise InputError(f"{name}, line {skipped + 1}: expected a header that names the columns, but found numbers")
    if len(header) == width - 1:  # R leaves out the title of the rows' names; others end each row with a separator
        below = [row for row in rows[skipped + 1 :] if len(row) == width]
        if not any(row[-1] for row in below):
            return separator, skipped, [*header, ""]
        if separator not in "\t " or len({row[0] for row in below}) < len(below):
            raise InputError(
                f"{name}, line {skipped + 1}: the header has {len(header)} names, but the rows have {width} cells"
            )
        return separator, skipped, ["", *header]
    return separator, skipped, header
