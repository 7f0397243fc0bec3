"""A file's format, told from its extension or else its first lines."""

import re
from pathlib import Path

from causalsat.formats.delimited import MAX_TABLE_BYTES
from causalsat.formats.files import MAX_BYTES, Location, read_bytes

DOCUMENT, TABLE = "document", "table"
EXTENSIONS = {".yaml": DOCUMENT, ".yml": DOCUMENT, ".json": DOCUMENT, ".csv": TABLE, ".tsv": TABLE}


def _by_content(data: bytes) -> str:
    lines = [
        line for line in data[:65536].decode("utf-8-sig", "replace").splitlines() if line.strip() and line[0] != "#"
    ]
    rows = [
        line
        for line in lines[1:20]
        if re.search(r"[^\s,;|][\s,;|]+[^\s,;|]", line) and not re.search(r":(\s|$)|[\[{]", line)
    ]
    return TABLE if rows and len(rows) >= 0.8 * len(lines[1:20]) and lines[0].lstrip()[0] not in "[{" else DOCUMENT


def opened(location: Location) -> tuple[str, bytes]:
    """The format and the content."""
    named = EXTENSIONS.get(Path(location).suffix.lower())
    data = read_bytes(location, MAX_BYTES if named == DOCUMENT else MAX_TABLE_BYTES)
    return named or _by_content(data), data
