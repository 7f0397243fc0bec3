"""networkx graphs."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from causalsat.core.errors import InputError
from causalsat.core.names import require_distinct
from causalsat.formats.graphs.attributes import (
    Attributes,
    at,
    diagram_of,
    flag,
    given,
    number_attributes,
    require_understood,
)
from causalsat.formats.graphs.diagram import Diagram

if TYPE_CHECKING:
    import networkx as nx

type NetworkxGraph = nx.Graph[Any]  # of any of its classes, with nodes of any type

_PGMPY_ROLES = {"latents": "latent", "exposures": "exposure", "outcomes": "outcome", "adjustment": "adjusted"}
_IDLE_ROLES = {"confounders", "frontdoor", "instrument", "instruments", "mediators", "pretreatment"}


def _with_roles(attributes: Attributes) -> Attributes:
    """A node's attributes, with one for each member of pgmpy's set of `roles`."""
    if not isinstance(roles := attributes.get("roles"), set):
        return attributes
    others = {key: value for key, value in attributes.items() if key != "roles"}
    return others | {_PGMPY_ROLES.get(role, role): True for role in sorted(roles - _IDLE_ROLES, key=str)}


def _with_type(attributes: Attributes) -> Attributes:
    """An edge's attributes, with the `type` that it has in pgmpy's ADMG as `confounded`."""
    if (kind := str(attributes.get("type"))) not in ("directed", "bidirected"):
        return attributes
    others = {key: value for key, value in attributes.items() if key != "type"}
    return others | ({"confounded": True} if kind == "bidirected" else {})


def from_networkx(graph: NetworkxGraph) -> Diagram:
    """The diagram of a directed networkx graph.

    pgmpy keeps a graph's latents in `latents`, and `read_graphml` the defaults of attributes in `graph`.
    """
    latents = getattr(graph, "latents", ())
    node_default, edge_default = graph.graph.get("node_default", {}), graph.graph.get("edge_default", {})
    nodes = {
        x: node_default | _with_roles(attributes) | ({"latent": True} if x in latents else {})
        for x, attributes in graph.nodes(data=True)
    }
    edges = [(u, v, edge_default | _with_type(attributes)) for u, v, attributes in graph.edges(data=True)]
    return diagram_of(nodes, edges, directed=True)


def dependent_pairs(graph: NetworkxGraph) -> list[tuple[Hashable, Hashable]]:
    """The edges of an undirected graph of dependence. A weight of 0 is no edge."""
    if graph.is_directed():
        raise InputError("a dependency graph must be undirected")
    require_distinct("node", list(map(str, graph)))
    for name, attributes in graph.nodes(data=True):
        with at(f"the node {name}"):
            require_understood(attributes := given(attributes), ["latent", "observed"])
            if flag(attributes, "latent") or flag(attributes, "observed") is False:
                raise InputError("it is marked latent, but a dependency graph has only observed variables")
    for u, v, attributes in graph.edges(data=True):
        with at(f"the edge between {u} and {v}"):
            require_understood(given(attributes), ["weight"])
    return [(u, v) for u, v, attributes in graph.edges(data=True) if u != v and attributes.get("weight") != 0]


def to_networkx(diagram: Diagram) -> NetworkxGraph:
    """A graph with attributes that a file can hold. Weights that are all 1 are also given as coefficients."""
    import networkx as nx

    all_ones = {*diagram.directed.values(), *diagram.confounded.values()} <= {1, None}
    shares_a_pair = diagram.directed.keys() & diagram.confounded.keys()
    graph: NetworkxGraph = nx.MultiDiGraph() if shares_a_pair else nx.DiGraph()
    for name, latent, variance in diagram.names():
        marks = dict.fromkeys(["latent"] * latent + diagram.roles_of(name), True)
        graph.add_node(name, **marks, **number_attributes("variance", variance))
    for u, mark, v, weight in diagram.edges():
        numbers = number_attributes("weight", weight) | number_attributes("coefficient", weight if all_ones else None)
        graph.add_edge(u, v, **({"confounded": True} if mark == "<->" else {}), **numbers)
    return graph
