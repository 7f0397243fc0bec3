"""A file's format, told from its extension or else its first lines."""

import re
from pathlib import Path

from causalsat.formats.delimited import MAX_TABLE_BYTES
from causalsat.formats.files import MAX_BYTES, Location, name_of, read_bytes
from causalsat.values.errors import InputError

DOCUMENT, TABLE, KNOWLEDGE, COVARIANCE = "document", "table", "tetrad-knowledge", "tetrad-covariance"
EXTENSIONS = {
    **dict.fromkeys([".yaml", ".yml", ".json"], DOCUMENT),
    **dict.fromkeys([".csv", ".tsv"], TABLE),
    **{f".{name}": name for name in ("dagitty", "tetrad", "dot", "gml", "graphml", "lavaan")},
    ".gv": "dot",
    ".lav": "lavaan",
    ".edges": "edges",
    ".edgelist": "edges",
}
_OPENINGS = {
    DOCUMENT: r"(?s:.*\n)?['\"]?kind['\"]? *:|[\[{]",
    "tetrad": r"(.*\n)?graph nodes:",
    KNOWLEDGE: r"/knowledge|addtemporal",
    "dagitty": r"(dag|pdag|mag|pag)\b[^\n{]*\s*\{|\S+ [1UAEO]+ @",
    "dot": r"(/\*(?s:.*?)\*/\s*)?(strict\s+)?(di)?graph\b[^\n{\[]*\s*\{",
    "gml": r"((creator|version).*\n)*graph\s*\[",
    "graphml": r"<(\?xml|graphml)",
    "lavaan": r"['\"]?\s*[\w.+ ]+=?~",
    COVARIANCE: r"[0-9]+\s*\n.*[^\W\d].*\n *[0-9.]",
}


def _by_content(data: bytes) -> str:
    lines = [line.strip() for line in data[:65536].decode("utf-8-sig", "replace").splitlines()]
    lines = [line for line in lines if line and not line.startswith(("#", "//"))][:50]
    if form := next((form for form, opening in _OPENINGS.items() if re.match(opening, "\n".join(lines), re.I)), None):
        return form
    rows = [line for line in lines[1:] if re.search(r"[^\s,;|][\s,;|]", line) and not re.search(r":(\s|$)|[\[{]", line)]
    return TABLE if rows and len(rows) >= 0.8 * len(lines[1:]) else DOCUMENT


def _graph_in_table(data: bytes, expects_model: bool) -> str:
    """A list of edges has a telling header, and a matrix is square with zeros down its diagonal."""
    from causalsat.formats.delimited import rows_of
    from causalsat.formats.graphs import edges, matrix

    rows = [row for _, row in rows_of(data[:65536].decode("utf-8-sig", "replace"))[:5]]
    if any(edges.columns_of(row) for row in rows) and (expects_model or max(map(len, rows)) <= 4):
        return "edges"
    may_be_square = rows and data.count(b"\n") <= 3 * max(map(len, rows)) + 5
    square = matrix.square_of(data.decode("utf-8-sig", "replace")) if may_be_square else None
    if square and (expects_model or all(row[i] in ("0", "0.0") for i, row in enumerate(square[1]))):
        return "matrix"
    is_wide = max(map(len, rows), default=0) > 4
    return TABLE if not expects_model else "matrix" if is_wide else "edges"


def opened(location: Location, form: str | None = None, *, expects_model: bool = False) -> tuple[str, bytes]:
    """The format and the content."""
    if form:
        return form, read_bytes(location, MAX_TABLE_BYTES if form == TABLE else MAX_BYTES)
    form = EXTENSIONS.get(Path(location).suffix.lower())
    data = read_bytes(location, MAX_TABLE_BYTES if form in (None, TABLE) and not expects_model else MAX_BYTES)
    if form != DOCUMENT and data[:100].lstrip(b"\xef\xbb\xbf \r\n")[:3] == b"```":
        raise InputError(f"{name_of(location)}: remove the Markdown fence")
    form = form or _by_content(data)
    return _graph_in_table(data, expects_model) if form == TABLE else form, data
