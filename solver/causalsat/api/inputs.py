"""Whatever a caller hands over, as a model or as evidence."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import singledispatch
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeGuard, cast, runtime_checkable

from causalsat.api import families
from causalsat.api.arguments import type_checked
from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.families import FAMILIES
from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Document
from causalsat.formats.detection import TABLE, opened
from causalsat.formats.documents import from_data
from causalsat.formats.files import Location, as_text, name_of, read_text
from causalsat.formats.loading import as_written, from_text, in_file, knowledge_document
from causalsat.formats.located import is_frame
from causalsat.formats.objects import from_object, is_graph

if TYPE_CHECKING:
    from pandas import DataFrame

    from causalsat.dag.knowledge import Knowledge
    from causalsat.formats.graphs.diagram import Diagram
    from causalsat.mixed.evidence import Experiments

Source = Document | Location | Mapping[str, object] | Iterable[object]
Values = str | float | Sequence[str | float]
Limit = int | Literal["all"]
Assume = Mapping[str, object] | Iterable[str] | None


def _is_path(source: object) -> TypeGuard[Location]:
    return isinstance(source, str | os.PathLike)


def _unlisted(source: Source) -> Source:
    """The path in a list of one path, and any other source as it is."""
    return source[0] if isinstance(source, list | tuple) and len(source) == 1 and _is_path(source[0]) else source


def _is_table(source: object) -> bool:
    return _is_path(source) or is_frame(source)


@runtime_checkable
class _Framed(Protocol):
    """A value that can become a DataFrame, such as samples or a pandas Series."""

    def to_frame(self) -> object: ...


@singledispatch
def _named_tables(source: object) -> list[tuple[object, object]]:
    """The tables that a Python value holds, each with a name; none if it is anything else."""
    if is_frame(source):
        return [("the table", source)]
    return [("the table", source.to_frame())] if isinstance(source, _Framed) else []


@_named_tables.register(Mapping)
def _(source: Mapping[object, object]) -> list[tuple[object, object]]:
    return list(source.items()) if "kind" not in source and all(map(_is_table, source.values())) else []


@_named_tables.register(list | tuple)
def _(source: Sequence[object]) -> list[tuple[object, object]]:
    named = ((name_of(table) if _is_path(table) else f"table {k}", table) for k, table in enumerate(source, 1))
    return list(named) if all(map(_is_table, source)) else []


def _tables(
    named: Iterable[tuple[object, object]], options: Mapping[str, Any], content: bytes | None = None
) -> Document:
    """Evidence from files and DataFrames. If there is one file, its `content` may have been read already."""
    from causalsat.formats.columns import label
    from causalsat.formats.table_files import read_frame
    from causalsat.formats.table_layout import Layout
    from causalsat.formats.tables import study_of

    layout = Layout(**options)

    def frame(source: object) -> DataFrame:
        if not _is_path(source):
            return cast("DataFrame", source)
        form, data = opened(source) if content is None else (TABLE, content)
        if form != TABLE:
            raise InputError(f"{name_of(source)}: several files must all be tables, one for each environment")
        return read_frame(source, data, layout.labels, layout.sheet)

    return study_of([(label(name), frame(source)) for name, source in named], layout)


def _listed(values: Values) -> list[str | float]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


@type_checked
def load(
    source: Source,
    *,
    format: str | None = None,
    convention: str | None = None,
    columns: Sequence[str] = (),
    drop: Sequence[str] = (),
    by: str | None = None,
    target_column: str | None = None,
    intervened: Mapping[str, Sequence[str]] | None = None,
    control: Values = (),
    adjust: Sequence[str] = (),
    batch: Sequence[str] = (),
    family: Literal["measurement", "linear"] | None = None,
    missing: Values = (),
    real: Values = (),
    sheet: str | None = None,
) -> Document:
    """A model or evidence from a file (`-` is standard input), a parsed document, networkx graphs, lists or tables.

    `format` overrides what a file looks like, and `convention` says how to read an adjacency matrix.

    Tables are files or DataFrames: one, a list, or a mapping from names. `columns` and `drop` choose their columns, and
    the column `by` splits them into environments. They are experiments if `target_column` or `intervened`, which maps
    a table's name to its targets, says what was intervened on, or if `family` is "linear".

    `control` gives the labels or tables without an intervention; the other labels then name targets or, if none names a
    variable, interventions on latents. `adjust` names columns of batches and covariates whose effects are taken out,
    and `batch` those whose numbers are labels.

    `missing` and `real` say which a value such as -99 is: in every column, or as "age=99" in one. `sheet` names the
    sheet of a workbook.
    """
    options = {
        "columns": columns,
        "drop": drop,
        "by": by,
        "target_column": target_column,
        "intervened": intervened,
        "control": _listed(control),
        "adjust": _listed(adjust),
        "batch": _listed(batch),
        "family": family,
        "missing": _listed(missing),
        "real": _listed(real),
        "sheet": sheet,
    }
    layout = {key: value for key, value in options.items() if value}
    if family not in (None, "measurement", "linear"):
        raise InputError(f"the family must be 'measurement' or 'linear', not {family!r}")
    if _is_path(source := _unlisted(source)):
        (form, data), name = opened(source, format, expects_model=bool(convention)), name_of(source)
        if form == TABLE:
            return _tables([(name, source)], layout, data)
        value = from_text(as_text(data, name), name, form, convention)
    elif named := _named_tables(source):
        return _tables(named, layout)
    else:
        value = from_object(source)
    if layout:
        raise InputError(f"`{next(iter(layout))}` is only for tables that are given without a document")
    return value


def load_model(source: Source) -> Document:
    """As `load`, but a delimited file is a list of edges or a matrix, never data."""
    if not _is_path(source):
        return load(source)
    (form, data), name = opened(source, expects_model=True), name_of(source)
    return from_text(as_text(data, name), name, form)


def load_diagram(
    source: Source | Diagram, format: str | None = None, convention: str | None = None
) -> Diagram | Document:
    """The diagram of a graph file, a directed networkx graph or a model, with its latents. Evidence is as in `load`."""
    from causalsat.formats.graphs.diagram import Diagram, as_diagram

    if isinstance(source, Diagram | Document):
        value = source
    elif _is_path(source := _unlisted(source)):
        (form, data), name = opened(source, format, expects_model=bool(convention)), name_of(source)
        if form == TABLE:
            return _tables([(name, source)], {}, data)
        value = as_written(as_text(data, name), name, form, convention)
    elif is_graph(source) and source.is_directed():
        from causalsat.formats.graphs.objects import from_networkx

        return from_networkx(source)
    else:
        value = load(source, format=format, convention=convention)
    is_model = isinstance(value, Document) and any(value.kind in family.models for family in FAMILIES)
    return as_diagram(value) if is_model else value


def knowledge_in(location: Location, variables: Sequence[str]) -> Knowledge:
    """The edges and tiers that a Tetrad knowledge file gives for these variables."""
    with in_file(name_of(location)):
        return families.as_design(from_data(knowledge_document(read_text(location), variables))).knowledge


@contextmanager
def taking(verb: str, source: Source, value: Document) -> Iterator[None]:
    """A block in which a WrongKindError about this document becomes an InputError that names the verb and the file.

    An error that may be due to a projection says that there was one.
    """
    latents = projected_out(value)
    cause = f" ({value.notes[0]})" if latents else ""
    try:
        yield
    except WrongKindError as error:
        if error.kind != value.kind:
            raise
        place = f"{name_of(source)}: " if _is_path(source) else ""
        raise InputError(f"{place}`{verb}` cannot take a document of kind {value.kind}; {error}{cause}") from None
    except InputError as error:
        if not any(repr(name) in str(error) for name in latents):
            raise
        raise InputError(f"{error}{cause}") from None


def design_of(verb: str, source: Source | None) -> Experiments | None:
    if source is None:
        return None
    with taking(verb, source, value := load(source)):
        return families.as_design(value)


def _setting(text: object) -> tuple[str, bool | int | str]:
    if not isinstance(text, str):
        raise InputError(f'an assumption is NAME, "not NAME" or NAME=VALUE, not {text!r}')
    name, equals, value = (part.strip() for part in text.lower().partition("="))
    if not equals:
        name, value = (name[4:].strip(), "false") if name.startswith("not ") else (name, "true")
    return name.replace("-", "_"), {"true": True, "false": False}.get(value, int(value) if value.isdecimal() else value)


def settings_in(assume: Assume) -> list[tuple[str, object]]:
    """Each assumption with its value, from a mapping or from one or more of NAME, "not NAME" and NAME=VALUE."""
    if assume is None or isinstance(assume, Mapping):
        return list((assume or {}).items())
    return list(map(_setting, assume if isinstance(assume, Iterable) and not isinstance(assume, str) else [assume]))


def as_assumptions(assume: Assume) -> Mapping[str, object]:
    return dict(settings_in(assume))


def as_limit(limit: Limit) -> int | None:
    if limit != "all" and not (isinstance(limit, int) and limit >= 0):
        raise InputError(f"the number to list must be a whole number or 'all', not {limit!r}")
    return None if limit == "all" else limit
