"""DOT, through Graphviz itself.

`dir=both` is confounding; other attributes are `latent`, `variance` and `coefficient`.
"""

import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from causalsat.formats.graphs.diagram import Diagram
from causalsat.formats.graphs.objects import is_latent
from causalsat.values.errors import InputError
from causalsat.values.extras import extra

_MARKS = {"forward": "->", "back": "<-", "both": "<->"}


@contextmanager
def graphviz(purpose: str) -> Iterator[Any]:
    """pygraphviz. Its C library writes to standard error, so that is held back, and becomes the message of an error."""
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


def read(text: str) -> Diagram:
    diagram = Diagram()
    if not text.strip():
        return diagram
    with graphviz("DOT") as module:
        graph = module.AGraph().from_string(text)
        names = {str(node): str(node) for node in graph.nodes()}
        labels = {str(node): node.attr.get("label") for node in graph.nodes()}
        if all(re.fullmatch("n?[0-9]+", name) for name in names) and len(
            set(labels.values()) - {None, "", "\\N"}
        ) == len(names):
            names = labels
        for node in graph.nodes():
            diagram.node(names[node], latent=is_latent(node.attr), variance=node.attr.get("variance") or None)
        for edge in graph.edges():
            if "invis" not in (edge.attr.get("style") or ""):
                way = edge.attr.get("dir") or ("forward" if graph.is_directed() else "none")
                mark = (
                    "o-o"
                    if "dot" in f"{edge.attr.get('arrowhead')}{edge.attr.get('arrowtail')}"
                    else _MARKS.get(way, "--")
                )
                mark = "--" if mark == "->" and edge.attr.get("arrowhead") == "none" else mark
                if mark == "<->" and "none" in (ends := (edge.attr.get("arrowtail"), edge.attr.get("arrowhead"))):
                    mark = "--" if ends[0] == ends[1] else "->" if ends[0] == "none" else "<-"
                diagram.edge(names[edge[0]], mark, names[edge[1]], edge.attr.get("coefficient") or None)
    return diagram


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
