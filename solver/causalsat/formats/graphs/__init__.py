"""Other tools' graph files. Each module reads text into a `Diagram`, and writes one as text."""

from importlib import import_module
from types import ModuleType

from causalsat.core.errors import InputError
from causalsat.core.names import require_known
from causalsat.formats.graphs.diagram import Diagram

# The module that has the `read` and `write` of each format.
FORMATS = {
    "dagitty": "causalsat.formats.graphs.dagitty",
    "tetrad": "causalsat.formats.graphs.tetrad",
    "dot": "causalsat.formats.graphs.dot",
    "gml": "causalsat.formats.graphs.gml",
    "graphml": "causalsat.formats.graphs.graphml",
    "edges": "causalsat.formats.graphs.edges",
    "matrix": "causalsat.formats.graphs.matrix",
    "lavaan": "causalsat.formats.graphs.lavaan",
}


def _module(form: str) -> ModuleType:
    require_known("format", [form], FORMATS)
    return import_module(FORMATS[form])


def read_diagram(text: str, form: str, convention: str | None = None) -> Diagram:
    """The diagram in the text of a graph file. Only a matrix has a `convention`."""
    diagram: Diagram = _module(form).read(text, *[convention] * (form == "matrix"))
    if not diagram.nodes:
        raise InputError("the graph has no nodes")
    return diagram


def write_diagram(diagram: Diagram, form: str, convention: str | None = None) -> str:
    """The diagram in a format. The text is read back, so that nothing is ever changed in silence."""

    def faithful_text(part: Diagram) -> str | None:
        text: str = _module(form).write(part, *[convention] * (form == "matrix"))
        try:
            return text if read_diagram(text, form, convention) == part else None
        except InputError:
            return None

    diagram.refuse_selection()
    if text := faithful_text(diagram):
        return text
    lost = next((what for what, part in diagram.parts() if not faithful_text(part)), "this graph")
    raise InputError(f"the format {form} cannot hold {lost}")
