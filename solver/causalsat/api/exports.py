"""The verbs that make files for other tools and for people."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from causalsat.api.inputs import Source, load, load_diagram
from causalsat.api.verbs import verb
from causalsat.core.errors import InputError
from causalsat.core.extras import extra
from causalsat.core.families import FAMILIES
from causalsat.core.names import require_known
from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Document, Json, Reportable
from causalsat.engine.budget import Budget
from causalsat.formats.detection import DOCUMENT, EXTENSIONS, TABLE, opened
from causalsat.formats.documents import to_data
from causalsat.formats.files import Location, as_text, name_of, write_whole
from causalsat.formats.loading import as_written, in_file
from causalsat.formats.outputs import EVIDENCE, MODEL, PICTURES, REPORT, reserve_output

if TYPE_CHECKING:
    from causalsat.formats.graphs.diagram import Diagram


@dataclass(frozen=True)
class File:
    """A file that a verb made, and its `path` if it was saved. `stopped` says why a part is missing, if one is."""

    format: str
    content: bytes = field(repr=False)
    path: str | None = None
    stopped: str | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.content.decode().removesuffix("\n")

    def to_json(self) -> Json:
        return {"format": self.format, "path": self.path, "text": None if self.format in ("png", "pdf") else str(self)}

    def _repr_svg_(self) -> str | None:
        return str(self) if self.format == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.content if self.format == "png" else None


def _saved(form: str, content: bytes, out: Location | None) -> File:
    if out is not None:
        write_whole(out, content)
    return File(form, content, None if out is None else os.fspath(out))


def _suffix(out: Location | None, default: str) -> str:
    return default if out is None or out == "-" else Path(out).suffix.lower()


def _graph_or_document(source: Source | Reportable, form: str | None, convention: str | None) -> Reportable | Diagram:
    """What a source holds. A graph file stays a diagram, so it need not be a model of ours."""
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, Reportable):
            return source
        return load_diagram(source) if projected_out(value := load(source)) else value
    (form, data), name = opened(source, form, expects_model=True), name_of(source)
    return as_written(as_text(data, name), name, form, convention)


@verb
def convert(
    source: Source,
    out: Location | None = None,
    *,
    to: str | None = None,
    format: str | None = None,
    convention: str | None = None,
    numbers: bool = True,
    timeout: float | None = None,
) -> Document | File:
    """Another format of a model: `to`, or the one that `out` ends in, or else our own document.

    What another tool's format cannot hold is an error. Our own document is the model, from which latents may have
    been projected out. Without `numbers`, coefficients and variances are left out.
    """
    from causalsat.formats.graphs import FORMATS, write_diagram
    from causalsat.formats.graphs.diagram import Diagram, as_diagram

    suffix = _suffix(out, ".yaml")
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
    is_evidence = isinstance(value, Document) and any(value.kind in family.evidence for family in FAMILIES)
    reserve_output(out, "the converted file", EVIDENCE if is_evidence else MODEL)
    if to in FORMATS or not numbers:
        diagram = as_diagram(value)
        if numbers and isinstance(value, Document) and diagram.has_unread_numbers:
            raise InputError(f"a graph file cannot hold the numbers of a {value.kind}; --no-numbers leaves them out")
        value = diagram if numbers else diagram.without_numbers()
        if to in FORMATS:
            return _saved(to, write_diagram(value, to, convention).encode(), out)
    with in_file(name_of(source) if isinstance(source, str | os.PathLike) else "the graph"):
        document = value.model() if isinstance(value, Diagram) else cast(Document, value)
    made = _saved(to, f"{json.dumps(to_data(document)) if to == 'json' else document}\n".encode(), out)
    return replace(made, notes=document.notes) if to == "json" and out is None else document


def reserve_picture(out: Location | None, to: str | None = None) -> str:
    """Check, before any work is done, that a picture can be made and saved. Returns its format."""
    require_known("picture format", [form := to or _suffix(out, ".svg")[1:]], PICTURES)
    extra("pygraphviz", "A picture")
    reserve_output(out, "the picture", PICTURES[form])
    return form


def reserve_report(out: Location) -> None:
    extra("pygraphviz", "A report")
    reserve_output(out, "the report", REPORT)


@verb
def draw(
    value: Source | Reportable,
    other: Source | None = None,
    *,
    out: Location | None = None,
    to: str | None = None,
    format: str | None = None,
    convention: str | None = None,
    timeout: float | None = None,
) -> File:
    """A picture of a model, of clique families, of an answer or a counterexample, or of how two models differ.

    It is SVG, PDF, PNG, TikZ or a whole TeX document: `to`, or what `out` ends in. A timeout raises StoppedError.
    """
    from causalsat.report.pictures.output import rendered
    from causalsat.report.pictures.scenes import difference, scene_of

    budget, form = Budget(timeout), reserve_picture(out, to)
    values = [_graph_or_document(source, format, convention) for source in (value, other) if source is not None]
    titles = [
        Path(source).name if isinstance(source, str | os.PathLike) else word
        for source, word in ((value, "first"), (other, "second"))
    ]
    scene = scene_of(values[0]) if other is None else difference(values[0], values[1], titles)
    return _saved(form, rendered(scene, form, budget.check), out)


@verb
def save_report(answer: Reportable, out: Location, command: str = "", *, timeout: float | None = None) -> File:
    """One self-contained HTML page on an answer, with the `command` that reproduces it.

    After a timeout or Ctrl-C the page is saved without the remaining pictures, and `stopped` says why.
    """
    from causalsat.report.pages import page

    budget = Budget(timeout)
    reserve_report(out)
    return replace(_saved("html", page(answer, command, budget).encode(), out), stopped=budget.stopped)
