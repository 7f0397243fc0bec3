"""DOT, through Graphviz itself.

`dir=both` is confounding; other attributes are `latent`, `variance` and `coefficient`.
"""

import os
import re
import tempfile
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from causalsat.core.errors import InputError
from causalsat.core.extras import extra
from causalsat.formats.graphs.attributes import Link, NodeAttributes, at, diagram_of_file
from causalsat.formats.graphs.diagram import Diagram

GraphvizPart = Any  # a graph, a node or an edge of pygraphviz, which has no types

_STRING = r'"(?s:\\.|[^"\\])*+"'
_COMMENT = r"(?://|(?<!&)#).*|/\*(?s:.*?)(?:\*/|\Z)"
_NUMERAL = r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"


@contextmanager
def graphviz(purpose: str) -> Iterator[ModuleType]:
    """A block that uses pygraphviz. What its C library writes to standard error becomes the message of any error."""
    module, kept = extra("pygraphviz", purpose), os.dup(2)
    with tempfile.TemporaryFile() as said, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        os.dup2(said.fileno(), 2)
        try:
            yield module
        except module.DotError:
            said.seek(0)
            raise InputError(f"not valid DOT: {' '.join(said.read().decode(errors='replace').split())[:200]}") from None
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _parsed(module: ModuleType, text: str) -> GraphvizPart:
    """The graph in some DOT text, which must hold nothing else.

    Graphviz ignores whatever follows the first graph. So the text is parsed again with an attribute before its last
    brace: if the graph lacks that attribute, it ended earlier.
    """
    graph = module.AGraph().from_string(text)
    end = max((found.start() for found in re.finditer(f"{_STRING}|{_COMMENT}|}}", text) if found[0] == "}"), default=0)
    marked = module.AGraph().from_string(text[:end] + "\nreached=true}")
    if not marked.graph_attr.get("reached") or not re.fullmatch(rf"}}(?:[\s;]|{_COMMENT})*+", text[end:]):
        raise InputError("there is text after the graph's closing brace; a file holds one graph")
    return graph


def _require_whole_names(text: str, names: Collection[str]) -> None:
    """Refuse unquoted names such as IL-6, x.1 and 2a, each of which Graphviz reads as a name and a number."""
    if numbers := {name for name in names if re.fullmatch(_NUMERAL, name)}:
        for word in re.findall(rf"{_STRING}|{_COMMENT}|(-?[\w.]+(?:-[\w.]+)*)", text):
            pieces = re.findall(rf"{_NUMERAL}|\w+", word)
            if len(pieces) > 1 and numbers.intersection(pieces) and all(piece in names for piece in pieces):
                raise InputError(f'Graphviz reads {word} as several nodes; write it in quotes, as "{word}"')


def _attributes(item: GraphvizPart, keys: Iterable[str]) -> dict[str, str]:
    """The attributes of a node or an edge, with those that it has by default."""
    return {key: value for key in keys if (value := item.attr.get(key)) and value != "\\N"}


def _without_layout(edge: Link, nodes: NodeAttributes) -> Link:
    """The edge without its `weight`, which here is a hint for the layout."""
    u, v, attributes = edge
    with at(f"the edge from {u} to {v}"):
        if "coefficient" not in attributes and not attributes.get("weight", "1").isdigit():
            raise InputError(
                f"in DOT a weight only guides the layout; write coefficient={attributes['weight']}, or remove it"
            )
        for node, port in (u, attributes.get("tailport")), (v, attributes.get("headport")):
            if (
                port
                and not re.fullmatch("[ns]?[ew]?|[c_]", port)
                and port.split(":")[0] not in nodes[node].get("label", "")
            ):
                raise InputError(f'{node} has no port {port}; if that is one name, write "{node}:{port}"')
    return u, v, {key: value for key, value in attributes.items() if key != "weight"}


def read(text: str) -> Diagram:
    """The diagram in DOT text, without invisible edges and lone invisible nodes, which only shape the picture."""
    if not text.strip():
        return Diagram()
    with graphviz("DOT") as module:
        graph = _parsed(module, text)
        node_keys, edge_keys, directed = list(graph.node_attr), list(graph.edge_attr), graph.is_directed()
        try:
            nodes = {str(node): _attributes(node, node_keys) for node in graph.nodes()}
        except TypeError:  # pygraphviz finds no name to decode
            raise InputError("Graphviz loses a name that is empty or starts with %; rename that node") from None
        links = [(str(edge[0]), str(edge[1]), _attributes(edge, edge_keys)) for edge in graph.edges()]
    _require_whole_names(text, nodes)
    edges = [_without_layout(edge, nodes) for edge in links if "invis" not in edge[2].get("style", "")]
    joined = {end for edge in edges for end in edge[:2]}
    shown = {
        node: attributes
        for node, attributes in nodes.items()
        if node in joined or "invis" not in attributes.get("style", "")
    }
    return diagram_of_file(shown, edges, directed=directed)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def label(text: str) -> str:
    """A quoted string that Graphviz shows as just this text."""
    return _quoted(text.replace("\\", "\\\\").replace("&", "&amp;"))


def write(diagram: Diagram) -> str:
    def bracketed(*attributes: str | None) -> str:
        return f" [{', '.join(filter(None, attributes))}];" if any(attributes) else ";"

    nodes = (
        _quoted(x)
        + bracketed(
            f"label={label(x)}" * (label(x) != _quoted(x)),
            "latent=true, style=filled" * latent,
            *(f"{role}=true" for role in diagram.roles_of(x)),
            v and f'variance="{v}"',
        )
        for x, latent, v in diagram.names()
    )
    edges = (
        f"{_quoted(u)} -> {_quoted(v)}"
        + bracketed("dir=both, style=dashed" * (mark == "<->"), x and f'coefficient="{x}", label="{x}"')
        for u, mark, v, x in diagram.edges()
    )
    return "\n".join(["digraph {", *(f"  {line}" for line in (*nodes, *edges)), "}", ""])
