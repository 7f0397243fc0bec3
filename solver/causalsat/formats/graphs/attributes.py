"""What the attributes of nodes and edges mean, in DOT, GML, GraphML, dagitty and networkx alike.

An attribute is understood, or known to say nothing of the model, or else an error.
"""

import math
import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from causalsat.core.errors import InputError
from causalsat.core.names import require_distinct, unknown
from causalsat.core.numbers import Number, is_symbolic, number_text, parse_number
from causalsat.core.reportable import Json
from causalsat.formats.graphs.diagram import ADJUSTED, EXPOSURE, OUTCOME, Diagram
from causalsat.formats.located import Located, Origin

Attributes = Mapping[str, Any]  # of a node or an edge; other tools put anything there
Link = tuple[Hashable, Hashable, Attributes]
NodeAttributes = Mapping[Any, Attributes]  # by the node, which may be any hashable value

_COSMETIC = re.compile(
    # Graphviz
    r"\w*(color|colour|url|href|target|tooltip|_lp|draw_)|(font|label|image)\w*|(x|head|tail|edge)label|area|arrowsize"
    r"|class|colorscheme|comment|constraint|decorate|distortion|fixedsize|gradientangle|group|(head|tail)(clip|port)"
    r"|height|layer|len|lp|margin|minlen|nojustify|ordering|orientation|penwidth|peripheries|pin|pos|rects|regular|root"
    r"|same(head|tail)|samplepoints|shape|shapefile|showboxes|sides|skew|sortv|style|vertices|width|xlp"
    r"|bb|concentrate|layout|nodesep|overlap|rank|rankdir|ranksep|ratio|splines"
    # places, colours and notes, as yEd, Gephi, igraph and networkx name them
    r"|[xyzrgb]|alpha|arrow\.?(size|width)|curved|description|edgeanchor|fill|gid|graphics|id|key|level|lty|name|notes?"
    r"|position|shape_type|size|subset|title|units?|viz|_igraph_index|_nx_name"
    # roles in a study, and types of data
    r"|adjusted|exposure|outcome|treatment|datatype|typestring",
    re.IGNORECASE,
)
_NODE = ("latent", "observed", "variance", "exact")
_ROLES = {"exposure": EXPOSURE, "treatment": EXPOSURE, "outcome": OUTCOME, "adjusted": ADJUSTED}
_EDGE = ("confounded", "weight", "coefficient", "exact", "dir", "arrowhead", "arrowtail")
_FLAGS = dict.fromkeys(["true", "yes", "1", "1.0"], True) | dict.fromkeys(["false", "no", "0", "0.0"], False)
_ARROW = re.compile(r"o?[lr]?(normal|vee)|(half)?open|empty|standard|(white_)?delta|plain|short|concave|convex")
_ENDS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}


@contextmanager
def at(place: str) -> Iterator[None]:
    """A block whose input errors get this place before their message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def require_understood(attributes: Attributes, understood: Collection[str]) -> None:
    for key in map(str, attributes):
        if key not in understood and not _COSMETIC.fullmatch(key):
            raise InputError(
                f"{unknown('attribute', key[:60], understood)} (it may change the model; remove it if it does not)"
            )


def given(attributes: Attributes) -> Json:
    """The attributes that have a value. igraph writes NA or NaN for those that have none."""
    return {
        key: value for key, value in attributes.items() if str(value).strip() not in ("", "None", "NA", "NaN", "nan")
    }


def flag(attributes: Attributes, key: str) -> bool | None:
    if key not in attributes:
        return None
    if (value := _FLAGS.get(str(attributes[key]).strip().lower())) is None:
        raise InputError(f"expected true or false for {key}, found {str(attributes[key])[:40]!r}")
    return value


def _double(value: Number) -> float:
    """The nearest double, or infinity if doubles do not reach that far."""
    return float(value) if value == 0 or Fraction(1, 10**300) < abs(value) < 10**300 else math.inf


def number_attributes(key: str, text: str | None) -> dict[str, float | str]:
    """A number as other tools read it, which is a double, and as `exact` too if the double is only near it."""
    if text is None:
        return {}
    if math.isinf(double := _double(value := parse_number(text))):
        raise InputError("this format cannot hold a number beyond the range of a double; --no-numbers leaves it out")
    return {key: double} | ({} if Fraction(repr(double)) == value else {"exact": text})


def number_in(attributes: Attributes, key: str) -> Number | None:
    """The inverse of `number_attributes`."""

    def parsed(name: str) -> Number:
        value = attributes[name]
        with at(name):
            return Located(number_text(value) if is_symbolic(value) else value, Origin()).number()

    if "exact" not in attributes:
        return parsed(key) if key in attributes else None
    if key not in attributes or not math.isclose(_double(parsed(key)), _double(parsed("exact")), rel_tol=1e-12):
        raise InputError(f"exact={attributes['exact']} does not agree with {key}; remove it")
    return parsed("exact")


def _names(nodes: NodeAttributes) -> dict[Hashable, str]:
    """The name of each node. If the nodes are merely numbered, it is their `name`, or else their `label`."""
    numbered = all(re.fullmatch("n?[0-9]+(::n[0-9]+)*", str(node)) for node in nodes)
    return {
        node: str((attributes.get("name") or attributes.get("label") or node) if numbered else node)
        for node, attributes in nodes.items()
    }


def _mark(attributes: Attributes, directed: bool) -> str:
    """An edge's mark, such as "->", from the ends that it is drawn with."""
    way = attributes.get("dir", "forward" if directed else "none")
    if str(way) not in _ENDS:
        raise InputError(unknown("dir", str(way), _ENDS))

    def end(key: str, drawn: bool, arrow: str) -> str:
        shape = str(attributes.get(key, "normal"))
        if re.search("dot|circle", shape):
            return "o"
        if not drawn or shape == "none":
            return ""
        if not _ARROW.fullmatch(shape):
            raise InputError(f"{key}={shape[:40]} may not mean a cause; if it does, draw a plain arrow")
        return arrow

    mark = f"{end('arrowtail', _ENDS[way][0], '<')}-{end('arrowhead', _ENDS[way][1], '>')}"
    return "--" if mark == "-" else mark


def _add_node(diagram: Diagram, name: Hashable, attributes: Attributes) -> None:
    require_understood(attributes, _NODE)
    if str(attributes.get("description")) == "S":
        raise InputError("the description S marks a selection node, which no model here can hold")
    latent, observed = flag(attributes, "latent"), flag(attributes, "observed")
    if latent is not None and latent == observed:
        raise InputError("latent and observed contradict each other")
    said = (str(key).lower() for key, value in attributes.items() if _FLAGS.get(str(value).strip().lower()))
    roles = [_ROLES[key] for key in said if key in _ROLES]
    diagram.node(name, roles=roles, latent=latent or observed is False, variance=number_in(attributes, "variance"))


def _weights_are_coefficients(nodes: NodeAttributes, edges: Sequence[Link]) -> bool:
    """Whether weights are coefficients. Those of only 0 and 1 just say which edges there are, unless exact."""
    return any("variance" in attributes for attributes in nodes.values()) or any(
        "coefficient" in attributes
        or isinstance(attributes.get("weight"), Fraction)
        or not re.fullmatch(r"[01](\.0*)?|True|False", str(attributes.get("weight", 1)).strip())
        for _, _, attributes in edges
    )


def _coefficient(attributes: Attributes, weighted: bool) -> Number | None:
    if not weighted:
        return 0 if re.match("0|F", str(attributes.get("weight")).strip()) else None
    numbers = {number_in(attributes, key) for key in ("coefficient", "weight") if key in attributes}
    if len(numbers) > 1:
        raise InputError("its weight and its coefficient differ; remove one")
    return numbers.pop() if numbers else None


def diagram_of(nodes: NodeAttributes, edges: Sequence[Link], *, directed: bool) -> Diagram:
    """The diagram of a graph with attributes. Two opposite edges described as U are confounding, as in causaleffect."""
    diagram = Diagram()
    require_distinct("node", [Located(name, Origin()).name() for name in nodes])
    nodes = {name: given(attributes) for name, attributes in nodes.items()}
    edges = [(u, v, given(attributes)) for u, v, attributes in edges]
    for name, attributes in nodes.items():
        with at(f"the node {name}"):
            _add_node(diagram, name, attributes)
    weighted = _weights_are_coefficients(nodes, edges)
    hidden = {(u, v) for u, v, attributes in edges if str(attributes.get("description")) == "U"}
    for u, v, attributes in edges:
        with at(f"the edge from {u} to {v}"):
            require_understood(attributes, _EDGE)
            if (is_hidden := str(attributes.get("description")) == "U") and (v, u) not in hidden:
                raise InputError("the description U means confounding only with a like edge back; add that")
            mark = "<->" if flag(attributes, "confounded") or is_hidden else _mark(attributes, directed)
            number = _coefficient(attributes, weighted)
        diagram.edge(u, mark, v, number, is_drawn=True)
    return diagram


def diagram_of_file(nodes: NodeAttributes, edges: Sequence[Link], *, directed: bool) -> Diagram:
    """The diagram of a file's graph, whose nodes have identifiers that need not be their names."""
    names = _names(nodes)
    require_distinct("name or label", list(names.values()))
    if missing := [end for edge in edges for end in edge[:2] if end not in names]:
        raise InputError(f"an edge ends at an {unknown('node', str(missing[0]), map(str, names))}")
    named = {names[node]: attributes for node, attributes in nodes.items()}
    return diagram_of(named, [(names[u], names[v], attributes) for u, v, attributes in edges], directed=directed)
