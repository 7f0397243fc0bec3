"""An adjacency matrix. Tools disagree on what its entries mean, so the user names the convention."""

import re
from itertools import combinations

from causalsat.formats.delimited import as_csv, rows_of
from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError
from causalsat.values.names import require_distinct, require_known
from causalsat.values.numbers import parse_number

# For the conventions of marks: the edge between a and b that (M[a, b], M[b, a]) stands for.
_MARKS = {
    "gcastle": {(1, 0): "->", (0, 1): "<-", (1, 1): "--"},
    "pcalg": {(0, 1): "->", (1, 0): "<-", (1, 1): "--"},
    "pcalg-pag": {(2, 3): "->", (3, 2): "<-", (2, 2): "<->", (3, 3): "--"}
    | {pair: "o-o" for k in (1, 2, 3) for pair in ((1, k), (k, 1))},
    "causal-learn": {(-1, 1): "->", (1, -1): "<-", (1, 1): "<->", (-1, -1): "--"}
    | {pair: "o-o" for k in (-1, 1, 2) for pair in ((2, k), (k, 2))},
}
CONVENTIONS = ("rows", "columns", "lingam", *_MARKS)
_ENTRY = re.compile(r"[-+]?[0-9.,/]+([eE][-+]?[0-9]+)?|(?i:true|false)")


def square_of(text: str) -> tuple[list[str], list[list[str]]] | None:
    """The names and the entries, if this is a square of numbers. Names may stand above, or above and on the left."""
    rows = [row for _, row in rows_of(text)]
    if rows and not any(row[-1] for row in rows):
        rows = [row[:-1] for row in rows]
    rows = (
        rows[1:]
        if len(rows) > 2 and sum(map(bool, rows[0])) == 1 < len(rows[1]) - 1 and not _ENTRY.fullmatch(rows[0][0])
        else rows
    )
    size = len(rows) - 1
    if rows and all(len(row) == len(rows) and all(map(_ENTRY.fullmatch, row)) for row in rows):
        return [f"X{i + 1}" for i in range(len(rows))], rows
    if size < 1 or len(rows[0]) not in (size, size + 1) or {len(row) for row in rows[1:]} not in ({size}, {size + 1}):
        return None
    names, entries = rows[0][-size:], [row[-size:] for row in rows[1:]]
    if not all(_ENTRY.fullmatch(entry) for row in entries for entry in row):
        return None
    labels = [row[0] for row in rows[1:]] if len(rows[1]) > size else names
    for spelt in str, str.casefold:
        if len(by_label := dict(zip(map(spelt, labels), entries))) == size and by_label.keys() == set(
            map(spelt, names)
        ):
            return names, [by_label[spelt(name)] for name in names]
    return (names, entries) if all(map(str.isdecimal, labels)) else None


def _flaw(text: str) -> str:
    cells = ((number, cell) for number, row in rows_of(text)[1:] for cell in row[1:] if not _ENTRY.fullmatch(cell))
    return next((f"; line {number} has {cell[:40]!r}" for number, cell in cells), "")


def _require(convention: str | None) -> str:
    if convention is None:
        raise InputError(
            "in an adjacency matrix, are the rows or the columns the causes? Say --convention rows or columns, "
            f"or name the tool: {', '.join(CONVENTIONS[2:])}"
        )
    require_known("convention", [convention], CONVENTIONS)
    return convention


def read(text: str, convention: str | None) -> Diagram:
    if not (square := square_of(text)):
        raise InputError(
            f"expected a square matrix of numbers, with the same names for its rows and columns{_flaw(text)}"
        )
    (names, cells), diagram, convention = square, Diagram(), _require(convention)
    require_distinct("name", list(map(diagram.node, names)))
    truth = {"true": "1", "false": "0"}
    values = {
        cell: parse_number(truth.get(cell.lower(), cell.replace(",", ".")))
        for cell in {c for row in cells for c in row}
    }
    entries = [list(map(values.__getitem__, row)) for row in cells]
    for i, name in enumerate(names):
        diagram.edge(name, "->", name, entries[i][i])
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        if any(pair := (entries[i][j], entries[j][i])) and convention not in _MARKS:
            for u, v, value in (a, b, pair[0]), (b, a, pair[1]):
                diagram.edge(u, "->" if convention == "rows" else "<-", v, value)
        elif any(pair):
            if pair not in _MARKS[convention]:
                raise InputError(f"the entries {pair[0]} and {pair[1]} for {a} and {b} mean nothing in {convention}")
            diagram.edge(a, _MARKS[convention][pair], b)
    return diagram.without_numbers() if set(values.values()) <= {0, 1} else diagram


def write(diagram: Diagram, convention: str | None) -> str:
    convention, names = _require(convention), [name for name, _, _ in diagram.names()]
    entries: dict[tuple[str, str], object] = {}
    for u, mark, v, number in diagram.edges():
        if convention in _MARKS:
            entries[u, v], entries[v, u] = next(
                (pair for pair, own in _MARKS[convention].items() if own == mark), (0, 0)
            )
        elif mark == "->":
            entries[(u, v) if convention == "rows" else (v, u)] = number or 1
    return as_csv([["", *names], *([u, *(str(entries.get((u, v), 0)) for v in names)] for u in names)], names=1)
