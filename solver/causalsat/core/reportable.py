"""Models, evidence and answers, and the forms in which they are reported. Each family registers its own."""

from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, ClassVar, Self

from causalsat.core.families import operation
from causalsat.core.sections import Block, Paragraph, Section, as_text, paragraphs

if TYPE_CHECKING:
    import pandas

Json = dict[str, Any]
Row = dict[str, object]


@operation("reports")
def lines_of(value: object) -> Iterable[Block]:
    """The lines and sections of its report."""
    raise TypeError(f"a {type(value).__name__} has no text form")


@operation("reports")
def json_of(value: object) -> Json:
    raise TypeError(f"a {type(value).__name__} has no JSON form")


@operation("pictures")
def html_of(value: object) -> str:
    """What a notebook shows."""
    raise TypeError(f"a {type(value).__name__} has no HTML form")


@operation("pictures")
def edge_rows(value: object) -> Iterable[Row]:
    """Its edges, each with at least `from`, `to`, `type` and `status`."""
    return ()


class Reportable:
    """A value with a form as text, as JSON and as HTML. The `model_notes` of an answer are those of its models."""

    model_notes: tuple[str, ...] = ()

    def with_model_notes(self, notes: Iterable[str]) -> Self:
        answer = copy(self)
        vars(answer)["model_notes"] = tuple(notes)
        return answer

    def report(self) -> list[Paragraph]:
        notes = [Section("How the model was read", self.model_notes)] if self.model_notes else []
        return paragraphs([*lines_of(self), *notes])

    def __str__(self) -> str:
        return as_text(self.report())

    def to_json(self) -> Json:
        """What the command line prints under `--json`, as plain dicts and lists."""
        return json_of(self) | ({"model_notes": list(self.model_notes)} if self.model_notes else {})

    def edge_frame(self) -> pandas.DataFrame:
        """A row for each edge of a model, or of an answer of `solve`."""
        import pandas

        return pandas.DataFrame(list(edge_rows(self)))

    def _repr_html_(self) -> str:
        return html_of(self)


class Document(Reportable):
    """A model or some evidence. Its JSON form is a document of this `kind`, and its text is that document in YAML."""

    kind: ClassVar[str]

    @property
    def is_soft(self) -> bool:
        """Whether it is evidence that may be wrong: it is in tables, or has weights or sampling errors."""
        return False

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user should know of how it was made."""
        return ()

    def without_tables(self) -> Document:
        """The document as it is written: any tables are replaced by the statements that the default tests make."""
        return self
