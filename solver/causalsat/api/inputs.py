"""Whatever a caller hands over, as a model or as evidence."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from causalsat.formats.documents import from_data, read
from causalsat.formats.files import Location, name_of
from causalsat.formats.objects import from_environments, from_graph, is_graph
from causalsat.values.errors import InputError
from causalsat.values.shown import Document

Source = Document | Location | Mapping[str, Any] | Iterable[Any]
Limit = int | Literal["all"]


def load(source: Source) -> Document:
    """A model or evidence from a file (`-` is standard input), a parsed document, or networkx graphs and lists."""
    if isinstance(source, Document):
        return source
    if isinstance(source, str | os.PathLike):
        return read(source)
    if is_graph(source):
        return from_graph(source)
    if isinstance(source, Mapping) and any(isinstance(value, str) for value in source.values()):
        return from_data(source)
    if isinstance(source, Iterable):
        return from_environments(source)
    raise InputError(f"expected a path, a document, a graph or a list of environments, not {type(source).__name__}")


def wrong_kind(verb: str, source: Source, value: Document, hint: str) -> InputError:
    place = f"{name_of(source)}: " if isinstance(source, str | os.PathLike) else ""
    return InputError(f"{place}`{verb}` cannot take a document of kind {value.kind}; {hint}")


def as_limit(limit: Limit) -> int | None:
    if limit != "all" and not (isinstance(limit, int) and limit >= 0):
        raise InputError(f"the number to list must be a whole number or 'all', not {limit!r}")
    return None if limit == "all" else limit
