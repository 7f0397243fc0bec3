"""Models and evidence given as networkx graphs or plain lists."""

from collections.abc import Mapping
from typing import Any

from causalsat.formats.documents import from_data
from causalsat.values.errors import InputError
from causalsat.values.shown import Document


def is_graph(value: object) -> bool:
    """Whether this is a networkx graph, told without importing networkx."""
    return any(cls.__module__.startswith("networkx.") and cls.__name__ == "Graph" for cls in type(value).__mro__)


def from_graph(graph: Any) -> Document:
    """A directed graph is a DAG or, if some nodes have the attribute `latent`, a measurement model."""
    if not graph.is_directed():
        return from_environments([graph])
    latents = [node for node, latent in graph.nodes(data="latent") if latent]
    if not latents:
        return from_data({"kind": "dag", "nodes": list(graph), "edges": list(graph.edges())})
    hidden = set(latents)
    for node in graph:
        if node not in hidden and (graph.out_degree(node) or not graph.in_degree(node)):
            raise InputError(f"{node!r} is not marked latent, so it must have a latent parent and no child")
    return from_data(
        {
            "kind": "measurement-model",
            "latent_edges": [(u, v) for u, v in graph.edges() if v in hidden],
            "children": {h: [x for x in graph.successors(h) if x not in hidden] for h in latents},
        }
    )


def from_environments(environments: Any) -> Document:
    """Each is an undirected networkx graph or a list of cliques. A mapping gives them names."""

    def environment(value: Any) -> dict[str, Any]:
        if not is_graph(value):
            return {"cliques": value}
        if value.is_directed():
            raise InputError("a dependency graph must be undirected")
        return {"cliques": [[node] for node in value], "edges": [(u, v) for u, v in value.edges() if u != v]}

    if isinstance(environments, Mapping):
        entries = [{"name": name, **environment(value)} for name, value in environments.items()]
    else:
        entries = list(map(environment, environments))
    return from_data({"kind": "clique-families", "environments": entries})
