"""Tetrad's text files: graphs, in which a latent stands in brackets, and knowledge and covariances."""

import re
from fnmatch import fnmatchcase
from itertools import permutations
from typing import Any

from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError
from causalsat.values.names import require_known

_EDGE = re.compile(r"(?:[0-9]+\.\s)?(.+?)\s([<o-]-[->o])\s(.+)")
_PROPERTIES = re.compile(r"(\s(dd|pd|nl|pl))*(\s\[.*)?")
_MARKS = {"-->": "->", "<--": "<-"}


def _lines(text: str) -> list[tuple[int, str]]:
    lines = ((number, " ".join(line.split())) for number, line in enumerate(re.split("\r\n?|\n", text), 1))
    return [(number, line) for number, line in lines if line and not line.startswith(("#", "//"))]


def read(text: str) -> Diagram:
    diagram, section = Diagram(), ""
    for number, line in _lines(text):
        try:
            if heading := re.fullmatch(r"(?i)graph (nodes|edges):(.*)|(graph|ambiguous|underline|dotted) .*:", line):
                section, line = (heading[1] or "other").lower(), (heading[2] or "").strip()
            if line and section == "nodes":
                for name in filter(None, map(str.strip, line.split(";" if ";" in line else ","))):
                    latent = name[0] + name[-1] == "()"
                    diagram.node(name[1:-1] if latent else name, latent=latent)
            elif line and section == "edges":
                if not (edge := _EDGE.fullmatch(line)):
                    raise InputError("expected an edge, such as `1. X1 --> X2`")
                rest = edge[3]
                ends = (
                    rest[:cut]
                    for cut in (len(rest), *(space.start() for space in re.finditer(" ", rest[:200])))
                    if _PROPERTIES.fullmatch(rest, cut)
                )
                v = next((end for end in ends if end in diagram.nodes), rest)
                require_known("node", (edge[1], v), diagram.nodes)
                diagram.edge(edge[1], _MARKS.get(edge[2], edge[2]), v)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not section:
        raise InputError("expected `Graph Nodes:`")
    return diagram


def write(diagram: Diagram) -> str:
    nodes = ";".join(f"({name})" if latent else name for name, latent, _ in diagram.names())
    edges = (f"{i}. {u} {'-->' if mark == '->' else mark} {v}" for i, (u, mark, v, _) in enumerate(diagram.edges(), 1))
    return "\n".join(["Graph Nodes:", nodes, "", "Graph Edges:", *edges, ""])


def read_knowledge(text: str, variables: list[str] | None) -> dict[str, Any]:
    """The keys of a document. A tier marked * has no edge within it, and one marked - has none past the next tier."""
    found: dict[str, list[Any]] = {"forbid": [], "require": []}
    tiers: dict[int, tuple[str, list[str]]] = {}
    section, keys = "", {"addtemporal": "tiers", "forbiddirect": "forbid", "requiredirect": "require", "/knowledge": ""}

    def matching(word: str) -> list[str]:
        if "*" in word and variables is None:
            raise InputError(f"the pattern {word!r} has a meaning only beside a list of variables")
        return [x for x in variables or () if fnmatchcase(x, word)] if "*" in word else [word]

    for number, line in _lines(text):
        words = line.split()
        if line.lower() in keys:
            section = keys[line.lower()]
        elif section == "tiers" and (tier := re.fullmatch(r"([0-9]{1,6})([*-]{0,2})", words[0])):
            tiers.setdefault(int(tier[1]), (tier[2], []))[1].extend(x for word in words[1:] for x in matching(word))
        elif section in found and len(words) == 2:
            found[section] += [(u, v) for u in matching(words[0]) for v in matching(words[1]) if u != v]
        else:
            raise InputError(f"line {number}: expected a numbered tier, a pair of names, or one of {', '.join(keys)}")
    for position, (marks, own) in tiers.items():
        found["forbid"] += permutations(own, 2) if "*" in marks else []
        found["forbid"] += [
            (u, v) for later in tiers if "-" in marks and later > position + 1 for u in own for v in tiers[later][1]
        ]
    found["tiers"] = [own for _, (_, own) in sorted(tiers.items()) if own]
    return found


def read_covariance(text: str) -> dict[str, Any]:
    """The sample size, the names, and the rows."""
    (samples, *_), names, *rows = [*(line.replace(",", " ").split() for _, line in _lines(text)), [""], []][
        : max(2, len(_lines(text)))
    ]
    covariance = {"variables": names, "matrix": rows, "samples": samples}
    return {"kind": "experiments", "variables": names, "experiments": [{"covariance": covariance}]}
