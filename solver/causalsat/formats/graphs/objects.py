"""networkx graphs, and the two formats that networkx reads for us.

A node may have the attributes `latent` (or `observed` as "no") and `variance`, and an edge `confounded` and `weight`.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError
from causalsat.values.numbers import number_text, parse_number, plain


def is_set(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes", "1.0")


def is_latent(attributes: Any) -> bool:
    return is_set(attributes.get("latent")) or str(attributes.get("observed")).lower() in ("no", "false")


def _number(value: Any) -> Any:
    return number_text(value) if getattr(value, "is_algebraic", False) else value


def from_networkx(graph: Any) -> Diagram:
    diagram = Diagram()
    for name, own in graph.nodes(data=True):
        diagram.node(name, latent=is_latent(own), variance=_number(own.get("variance")))
    if len(diagram.nodes) < len(graph):
        raise InputError("two nodes have the same name")
    for u, v, own in graph.edges(data=True):
        mark = "<->" if is_set(own.get("confounded")) else "->" if graph.is_directed() else "--"
        diagram.edge(u, mark, v, _number(own.get("weight")))
    return diagram


def _to_networkx(diagram: Diagram) -> Any:
    import networkx as nx

    def number(key: str, text: str | None) -> dict[str, Any]:
        if text is None:
            return {}
        value = parse_number(text)
        return {key: plain(value) if isinstance(value, Fraction) and 1e-4 <= abs(value) < 10**9 else text}

    shares_a_pair = diagram.directed.keys() & diagram.confounded.keys()
    graph: Any = nx.MultiDiGraph() if shares_a_pair else nx.DiGraph()
    for name, latent, variance in diagram.names():
        graph.add_node(name, **({"latent": True} if latent else {}), **number("variance", variance))
    for u, mark, v, weight in diagram.edges():
        graph.add_edge(u, v, **({"confounded": True} if mark == "<->" else {}), **number("weight", weight))
    return graph


def _parsed(form: str, parse: Callable[[], Any]) -> Diagram:
    try:
        graph = parse()
    except Exception as error:  # networkx lets many kinds through
        raise InputError(f"not valid {form}: {str(error)[:200]}") from None
    return from_networkx(graph)


def read_gml(text: str) -> Diagram:
    import networkx as nx

    return _parsed("GML", lambda: nx.parse_gml(text, label="label" if "label" in text else "id"))


def read_graphml(text: str) -> Diagram:
    import networkx as nx

    return _parsed("GraphML", lambda: nx.parse_graphml(text))


def write_gml(diagram: Diagram) -> str:
    import networkx as nx

    return "\n".join([*nx.generate_gml(_to_networkx(diagram)), ""])


def write_graphml(diagram: Diagram) -> str:
    import networkx as nx

    return "\n".join([*nx.generate_graphml(_to_networkx(diagram)), ""])
