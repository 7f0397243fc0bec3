"""A certificate as a file: a zip of `certificate.json`, and of `formula-N.cnf` and `proof-N.lrat` for each part."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, fields, replace

from causalsat.core.errors import InputError
from causalsat.core.reportable import Json
from causalsat.engine.proofs import Lemmas, as_lemmas
from causalsat.formats.files import Location, name_of, read_bytes, write_whole
from causalsat_encodings.boolean.circuit import TooLargeError

FORMAT = "causalsat-certificate"
VERSION = 3
MANIFEST = "certificate.json"
MAX_BYTES = 2**31
VERDICTS = ("holds", "unique", "ambiguous", "inconsistent")


class DamagedError(Exception):
    """The file is a certificate, but a part of it is missing or makes no sense."""


@dataclass(frozen=True)
class Part:
    """`proof` is None in format version 1, whose proofs are in DRAT and are not read."""

    lemmas: Lemmas
    formula: bytes
    proof: bytes | None


@dataclass(frozen=True)
class Bundle:
    """`problem` holds a document under "evidence" or a claim under "claim". `encoding` made the formulas."""

    encoding: int
    verdict: str
    problem: Json
    models: list[Json]
    count: int | None
    parts: list[Part]
    version: int = VERSION

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS or type(self.encoding) is not int or type(self.count) not in (int, type(None)):
            raise ValueError("its verdict, count or encoding is not one")


def write_bundle(bundle: Bundle, location: Location) -> None:
    manifest = {
        "format": FORMAT,
        **vars(bundle),
        "parts": [{"lemmas": part.lemmas} for part in bundle.parts],
    }
    files = {MANIFEST: json.dumps(manifest).encode()}
    for number, part in enumerate(bundle.parts, 1):
        files |= {f"formula-{number}.cnf": part.formula, f"proof-{number}.lrat": part.proof or b""}
    if sum(map(len, files.values())) > MAX_BYTES:
        raise TooLargeError(f"the certificate would be larger than the limit of {MAX_BYTES >> 30} GB")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so equal answers give equal files
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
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
            if (version := manifest["version"]) not in range(1, VERSION + 1):
                raise InputError(f"{name}: the certificate has format version {version}; upgrade causalsat")
            parts = [
                Part(
                    as_lemmas(part["lemmas"]),
                    archive.read(f"formula-{n}.cnf"),
                    None if version == 1 else archive.read(f"proof-{n}.lrat"),
                )
                for n, part in enumerate(manifest["parts"], 1)
            ]
            stated: Json = {field.name: manifest[field.name] for field in fields(Bundle)}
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
        OSError,
    ) as error:
        raise DamagedError(f"the file is damaged: {error}") from None
