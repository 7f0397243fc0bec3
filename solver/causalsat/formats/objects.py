"""Models and evidence given as networkx graphs or plain lists."""

from collections.abc import Iterable, Mapping
from functools import singledispatch
from typing import TYPE_CHECKING, TypeGuard

from causalsat.core.errors import InputError
from causalsat.core.reportable import Document, Json
from causalsat.formats.documents import from_data

if TYPE_CHECKING:
    from causalsat.formats.graphs.objects import NetworkxGraph


def is_graph(value: object) -> TypeGuard[NetworkxGraph]:
    """Whether this is a networkx graph, told without importing networkx."""
    return any(cls.__module__.startswith("networkx.") and cls.__name__ == "Graph" for cls in type(value).__mro__)


@singledispatch
def from_object(source: object) -> Document:
    raise InputError(f"expected a path, a document, a graph or a list of environments, not {type(source).__name__}")


@from_object.register
def _(document: Document) -> Document:
    return document


@from_object.register(Mapping)
def _(source: Mapping[object, object]) -> Document:
    """A parsed document, or environments by name."""
    return from_data(source) if any(isinstance(value, str) for value in source.values()) else from_environments(source)


@from_object.register(Iterable)
def _(source: Iterable[object]) -> Document:
    return from_graph(source) if is_graph(source) else from_environments(source)


def from_graph(graph: NetworkxGraph) -> Document:
    """An undirected graph is evidence, and a directed one a model."""
    from causalsat.formats.graphs.objects import from_networkx

    return from_networkx(graph).model() if graph.is_directed() else from_environments([graph])


def from_environments(environments: Iterable[object]) -> Document:
    """Clique families from undirected networkx graphs or lists of cliques. A mapping gives them names."""

    def environment(value: object) -> Json:
        if not is_graph(value):
            return {"cliques": value}
        from causalsat.formats.graphs.objects import dependent_pairs

        return {"cliques": [[node] for node in value], "edges": dependent_pairs(value)}

    if isinstance(environments, Mapping):
        entries = [{"name": name, **environment(value)} for name, value in environments.items()]
    else:
        entries = list(map(environment, environments))
    return from_data({"kind": "clique-families", "environments": entries})
