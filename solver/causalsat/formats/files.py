"""Reading text, and writing a file whole or not at all."""

import os
import sys
from pathlib import Path

from causalsat.values.errors import InputError

MAX_BYTES = 64 * 2**20
Location = str | os.PathLike[str]


def name_of(location: Location) -> str:
    return "standard input" if location == "-" else os.fspath(location)


def read_bytes(location: Location, most: int = MAX_BYTES) -> bytes:
    """The content of a file, or of standard input for `-`."""
    data = bytearray()
    try:
        with open(sys.stdin.fileno() if location == "-" else location, "rb", closefd=location != "-") as file:
            while len(data) <= most and (chunk := file.read(2**22)):
                data += chunk
    except OSError as error:
        raise InputError(f"{name_of(location)}: cannot read the file: {error.strerror}") from None
    if len(data) > most:
        raise InputError(f"{name_of(location)}: the file is larger than the limit of {most >> 20:,} MB")
    return bytes(data)


def as_text(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: the file is larger than the limit of {MAX_BYTES >> 20:,} MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def read_text(location: Location) -> str:
    return as_text(read_bytes(location), name_of(location))


def require_writable(*locations: Location | None) -> None:
    """Refuse, before the work is done, a place where its result could not be saved."""
    for path in (Path(location) for location in locations if location is not None):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            cause = "it is a folder" if path.is_dir() else "its folder is missing, or not writable"
            raise InputError(f"{path}: cannot write the file: {cause}")


def write_whole(location: Location, content: str | bytes) -> None:
    """Write beside the file and then rename, so that a failure leaves what was there."""
    path = Path(location).resolve()
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{name_of(location)}: cannot write the file: {error.strerror}") from None
