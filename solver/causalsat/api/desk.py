"""The verbs that make files for other tools and for people."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from causalsat.api.inputs import Source, load
from causalsat.formats.detection import COVARIANCE, DOCUMENT, EXTENSIONS, KNOWLEDGE, TABLE, opened
from causalsat.formats.documents import to_data
from causalsat.formats.files import Location, as_text, name_of, require_writable, write_whole
from causalsat.formats.loading import from_text, in_file
from causalsat.values.errors import InputError
from causalsat.values.names import require_known
from causalsat.values.shown import Document, Shown


@dataclass(frozen=True)
class File:
    """What was made, and where it was saved if it was."""

    format: str
    content: bytes = field(repr=False)
    path: str | None = None

    def __str__(self) -> str:
        return self.content.decode().removesuffix("\n")

    def to_json(self) -> dict[str, Any]:
        return {"format": self.format, "path": self.path, "text": None if self.format in ("png", "pdf") else str(self)}

    def _repr_svg_(self) -> str | None:
        return str(self) if self.format == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.content if self.format == "png" else None


def _saved(form: str, content: bytes, out: Location | None) -> File:
    if out is not None:
        write_whole(out, content)
    return File(form, content, None if out is None else os.fspath(out))


def _graph_or_document(source: Any, form: str | None, convention: str | None) -> Any:
    """A graph file stays a diagram, so it need not be a model of ours."""
    if not isinstance(source, str | os.PathLike):
        return source if isinstance(source, Shown) else load(source)
    from causalsat.formats.graphs import read_diagram

    (form, data), name = opened(source, form, expects_model=True), name_of(source)
    if form in (DOCUMENT, KNOWLEDGE, COVARIANCE):
        return from_text(as_text(data, name), name, form)
    with in_file(name):
        return read_diagram(as_text(data, name), form, convention)


def convert(
    source: Source,
    out: Location | None = None,
    *,
    to: str | None = None,
    format: str | None = None,
    convention: str | None = None,
    numbers: bool = True,
) -> Document | File:
    """Another format of a model: `to`, or the one that `out` ends in, or else our own document.

    What the format cannot hold is an error. Without `numbers`, coefficients and variances are left out.
    """
    from causalsat.formats.graphs import FORMATS, write_diagram
    from causalsat.formats.graphs.diagram import Diagram

    require_writable(out)
    suffix = Path(out or "model.yaml").suffix.lower()
    if not (
        to := to
        or {DOCUMENT: "json" if suffix == ".json" else "yaml", TABLE: "edges"}.get(
            EXTENSIONS.get(suffix, ""), EXTENSIONS.get(suffix)
        )
    ):
        raise InputError(
            f"{out}: the extension names no format; give --to, with one of yaml, json, {', '.join(FORMATS)}"
        )
    require_known("format", [to], ["yaml", "json", *FORMATS])
    value = _graph_or_document(source, format, convention)
    if to in FORMATS or not numbers:
        value = value if isinstance(value, Diagram) else Diagram.of(value)
        value = value if numbers else value.without_numbers()
    if to in FORMATS:
        return _saved(to, write_diagram(value, to, convention).encode(), out)
    with in_file(name_of(source) if isinstance(source, str | os.PathLike) else "the graph"):
        document: Document = value.model() if isinstance(value, Diagram) else value
    made = _saved(to, f"{json.dumps(to_data(document)) if to == 'json' else document}\n".encode(), out)
    return made if to == "json" and out is None else document


def picture_format(out: Location | None, to: str | None) -> str:
    """It also checks, before any work is done, that the picture can be made and saved."""
    from causalsat.report.pictures.output import FORMATS
    from causalsat.values.extras import extra

    require_writable(out)
    require_known("picture format", [form := to or Path(out or "picture.svg").suffix.lower()[1:]], FORMATS)
    extra("pygraphviz", "A picture")
    return form


def draw(
    value: Source | Shown,
    other: Source | None = None,
    *,
    out: Location | None = None,
    to: str | None = None,
    format: str | None = None,
    convention: str | None = None,
) -> File:
    """A picture of a model, of clique families, of an answer or a counterexample, or of how two models differ.

    It is SVG, PDF, PNG, TikZ or a whole TeX document: `to`, or what `out` ends in.
    """
    from causalsat.report.pictures.output import rendered
    from causalsat.report.pictures.scenes import difference, scene_of

    form = picture_format(out, to)
    shown = [_graph_or_document(one, format, convention) for one in (value, other) if one is not None]
    titles = [
        Path(one).name if isinstance(one, str | os.PathLike) else word
        for one, word in ((value, "first"), (other, "second"))
    ]
    return _saved(
        form, rendered(scene_of(shown[0]) if other is None else difference(shown[0], shown[1], titles), form), out
    )


def save_report(answer: Shown, out: Location, command: str = "") -> None:
    """One self-contained HTML page on an answer, with the `command` that reproduces it."""
    from causalsat.report.pages import page

    picture_format(out, "svg")
    write_whole(out, page(answer, command))
