"""A certificate as a file: a zip of `certificate.json`, and of `formula-N.cnf` and `proof-N.drat` for each part."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, fields, replace
from typing import Any

from causalsat.formats.files import Location, name_of, read_bytes, write_whole
from causalsat.values.errors import InputError

FORMAT = "causalsat-certificate"
VERSION = 1
MANIFEST = "certificate.json"
MAX_BYTES = 2**31


class DamagedError(Exception):
    """The file is a certificate, but a part of it is missing or makes no sense."""


@dataclass(frozen=True)
class Part:
    lemmas: list[Any]
    formula: str
    proof: str


@dataclass(frozen=True)
class Bundle:
    """`problem` holds a document under "evidence" or a claim under "claim". `encoding` made the formulas."""

    encoding: int
    verdict: str
    problem: dict[str, Any]
    models: list[dict[str, Any]]
    count: int | None
    parts: list[Part]


def write_bundle(bundle: Bundle, location: Location) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        **vars(bundle),
        "parts": [{"lemmas": part.lemmas} for part in bundle.parts],
    }
    files = {MANIFEST: json.dumps(manifest)}
    for number, part in enumerate(bundle.parts, 1):
        files |= {f"formula-{number}.cnf": part.formula, f"proof-{number}.drat": part.proof}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so equal answers give equal files
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    write_whole(location, buffer.getvalue())


def read_bundle(location: Location) -> Bundle:
    name, data = name_of(location), read_bytes(location, MAX_BYTES)
    if not data.startswith(b"PK"):
        raise InputError(f"{name}: this is not a certificate, which is a zip file that --certificate writes")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{name}: the certificate unpacks to more than the limit of {MAX_BYTES >> 30} GB")
            manifest = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else {}
            if manifest.get("format") != FORMAT:
                raise InputError(f"{name}: this zip file is not a certificate")
            if manifest["version"] != VERSION:
                raise InputError(f"{name}: the certificate has format version {manifest['version']}; upgrade causalsat")
            parts = [
                Part(
                    part["lemmas"], archive.read(f"formula-{n}.cnf").decode(), archive.read(f"proof-{n}.drat").decode()
                )
                for n, part in enumerate(manifest["parts"], 1)
            ]
            stated: dict[str, Any] = {field.name: manifest[field.name] for field in fields(Bundle)}
            return replace(Bundle(**stated), parts=parts)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise DamagedError(f"the file is damaged: {error}") from None
