"""The text of a file in any format but a table, as a model or as evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.reportable import Document, Json
from causalsat.formats.detection import COVARIANCE, DOCUMENT, KNOWLEDGE
from causalsat.formats.documents import from_data
from causalsat.formats.located import Origin, PlacedError
from causalsat.formats.syntax import parse

if TYPE_CHECKING:
    from causalsat.formats.graphs.diagram import Diagram


@contextmanager
def in_file(name: str) -> Iterator[None]:
    """Put this name before the input errors in the block, which may start with their line or row."""
    try:
        yield
    except InputError as error:
        if isinstance(error, PlacedError) and str(error).startswith(name):
            raise
        raise PlacedError(f"{name}{',' if str(error).startswith(('line', 'row ')) else ':'} {error}") from None


def knowledge_document(text: str, variables: Sequence[str] | None) -> Json:
    """Experiments, none as yet, with what a knowledge file of Tetrad's says."""
    from causalsat.formats.graphs.tetrad import read_knowledge

    keys = read_knowledge(text, None if variables is None else list(variables))
    named = dict.fromkeys(name for groups in keys.values() for group in groups for name in group)
    return {"kind": "experiments", "variables": list(variables or named), "experiments": [], **keys}


def as_written(text: str, name: str, form: str, convention: str | None = None) -> Diagram | Document:
    """What a text holds. A graph file stays a diagram, so it need not be a model of ours."""
    with in_file(name):
        if form == DOCUMENT:
            return from_data(parse(text), Origin(name, text))
        from causalsat.formats.graphs import read_diagram, tetrad

        if form in (KNOWLEDGE, COVARIANCE):
            return from_data(
                knowledge_document(text, None) if form == KNOWLEDGE else tetrad.read_covariance(text), Origin(name)
            )
        return read_diagram(text, form, convention)


def from_text(text: str, name: str, form: str, convention: str | None = None) -> Document:
    value = as_written(text, name, form, convention)
    with in_file(name):
        return value if isinstance(value, Document) else value.model()
