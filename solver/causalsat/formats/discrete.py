"""The document `discrete-model`."""

from causalsat.core.reportable import Json
from causalsat.effects.discrete import DiscreteModel, Mechanism, Row
from causalsat.formats.documents import READERS, write
from causalsat.formats.graphs.diagram import Diagram, as_diagram
from causalsat.formats.located import Located


def _row(entry: Located) -> Row:
    return tuple(item.rational(least=0) for item in entry.items())


def _mechanism(entry: Located) -> Mechanism:
    fields = entry.fields("table", optional=["parents"])
    parents = fields["parents"].names("parent") if "parents" in fields else []
    return Mechanism(tuple(parents), tuple(map(_row, fields["table"].items())))


def read_model(document: Located) -> DiscreteModel:
    fields = document.fields("kind", "variables", optional=["hidden"])
    hidden = {name: _row(entry) for name, entry in fields["hidden"].by_name().items()} if "hidden" in fields else {}
    if not (variables := {name: _mechanism(entry) for name, entry in fields["variables"].by_name().items()}):
        raise document.error("a discrete model needs at least one variable")
    return DiscreteModel(hidden, variables)


@write.register
def write_model(model: DiscreteModel) -> Json:
    return {
        "kind": model.kind,
        "hidden": {name: list(map(str, row)) for name, row in model.hidden.items()},
        "variables": {
            name: {"parents": list(parents), "table": [list(map(str, row)) for row in table]}
            for name, (parents, table) in model.variables.items()
        },
    }


@as_diagram.register
def _(model: DiscreteModel) -> Diagram:
    edges = ((parent, name) for name, (parents, _) in model.variables.items() for parent in parents)
    return Diagram(
        dict.fromkeys(model.hidden, True) | dict.fromkeys(model.variables, False),
        dict.fromkeys(edges),
        has_unread_numbers=True,
    )


READERS["discrete-model"] = read_model
