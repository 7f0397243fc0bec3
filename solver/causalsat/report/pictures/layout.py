"""Where each part of a scene goes, in points, with y upwards. Graphviz lays out each panel."""

import json
import textwrap
from collections.abc import Iterator
from math import ceil, cos, pi, sin, sqrt
from typing import Any, NamedTuple

from causalsat.engine.child import ChildError, in_child
from causalsat.formats.graphs.dot import graphviz, label
from causalsat.report import printable
from causalsat.report.pictures.graphviz_process import drawn
from causalsat.report.pictures.scenes import HIDDEN, OPEN, PLAIN, Link, Node, Panel, Scene
from causalsat.values.errors import NoPictureError, StoppedError
from causalsat_encodings.circuit import Tick

MAX_NODES, MAX_LINKS = 1500, 5000
QUICK_LINES = 80
GAP = 36
DEFAULTS = """
graph [bgcolor=white, pad=0.1, nodesep=0.3, ranksep=0.5, outputorder=edgesfirst];
node [fontname="Helvetica", fontsize=12, height=0.36, width=0.42, margin="0.08,0.03", shape=box];
edge [fontname="Helvetica", fontsize=10, arrowsize=0.65];
"""
Point = complex


class PlacedNode(NamedTuple):
    node: Node
    at: Point


class PlacedLink(NamedTuple):
    """`curve` holds the points of a Bézier spline, and `tips` the tips of its arrowheads, "s" and "e"."""

    link: Link
    ends: tuple[int, int]
    curve: list[Point]
    tips: dict[str, Point]
    label_at: Point


class Layout(NamedTuple):
    nodes: list[PlacedNode]
    links: list[PlacedLink]
    texts: list[tuple[str, Point]]


def shape(node: Node) -> str:
    return f"label={label(printable(node.name))}" + ", shape=ellipse, margin=0.02" * node.latent


def heads(link: Link) -> str:
    return {"->": "dir=forward", "<->": "dir=both", "--": "dir=none"}[link.mark]


def _source(panel: Panel) -> Iterator[str]:
    size, index = len(panel.nodes), {node.name: i for i, node in enumerate(panel.nodes)}
    directed = any(link.mark != "--" for link in panel.links)
    radius = max(85 if directed else 55, size * (44 + 7 * max(len(node.name) for node in panel.nodes)) / (2 * pi))
    yield "digraph {" + DEFAULTS + "splines=line; nodesep=0.4;" * panel.round  # it fans out edges that share their ends
    for i, node in enumerate(panel.nodes):
        x, y = radius * sin(2 * pi * i / size), radius * cos(2 * pi * i / size)
        yield f'n{i} [{shape(node)}, pos="{x:.1f},{y:.1f}"];'
    has_latents = any(node.latent for node in panel.nodes)
    if has_latents and all(panel.nodes[index[link.u]].latent for link in panel.links):
        yield "{rank=sink; " + " ".join(f"n{i};" for i, node in enumerate(panel.nodes) if not node.latent) + "}"
    for k, link in enumerate(panel.links):
        weight = 4 if link.style != OPEN and link.mark != "<->" else 1
        text = f", label={label(f' {link.label} ')}" * bool(link.label)
        yield f'n{index[link.u]} -> n{index[link.v]} [id="{k}", {heads(link)}, weight={weight}{text}];'
    yield "}"


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return complex(float(x), float(y))


def run_graphviz(lines: list[str], form: str, program: str, tick: Tick) -> bytes:
    """Graphviz cannot be interrupted, so all but the smallest graphs go to a child process."""
    tick()
    with graphviz("A picture"):
        if len(lines) <= QUICK_LINES:
            return drawn("\n".join(lines), form, program)
    try:
        return in_child(drawn, "\n".join(lines), form, program, tick=tick)
    except ChildError as error:
        raise StoppedError(f"Graphviz failed: {error}") from None


def _laid_out(panel: Panel, tick: Tick) -> tuple[Any, Point, Point]:
    """Graphviz's result, its top left corner, and its size."""
    result = json.loads(run_graphviz(list(_source(panel)), "json0", "nop" if panel.round else "dot", tick))
    left, bottom, right, top = map(float, result["bb"].split(","))
    return result, complex(left, top), complex(right - left, top - bottom)


def _beside(curve: list[Point]) -> Point:
    """The middle of the curve, moved a little to the side that it bows to."""
    half = len(curve) // 2
    middle, along = (curve[half] + curve[-half - 1]) / 2, curve[-1] - curve[0]
    side = 1j * along / (abs(along) or 1)
    return middle + side * (9 if ((middle - curve[0]) * side.conjugate()).real >= 0 else -9)


def layout_of(scene: Scene, tick: Tick) -> Layout:
    if (
        sum(len(one.nodes) for one in scene.panels) > MAX_NODES
        or sum(len(one.links) for one in scene.panels) > MAX_LINKS
    ):
        raise NoPictureError(f"a picture may have at most {MAX_NODES:,} nodes and {MAX_LINKS:,} edges")
    results = [_laid_out(panel, tick) for panel in scene.panels]
    width, height = max(size.real for *_, size in results), max(size.imag for *_, size in results)
    across = len(results) if len(results) * width < 1000 else 1 if width > 1.6 * height else ceil(sqrt(len(results)))
    layout, title = Layout([], [], []), 26 * any(one.title for one in scene.panels)
    for k, (panel, (result, corner, size)) in enumerate(zip(scene.panels, results)):
        middle = complex(k % across * (width + GAP), -(k // across) * (height + GAP + title))
        shift, first = middle - size.real / 2 - corner, len(layout.nodes)
        places = {one["name"]: _point(one["pos"]) + shift for one in result["objects"] if "pos" in one}
        index = {node.name: first + i for i, node in enumerate(panel.nodes)}
        layout.nodes.extend(PlacedNode(node, places[f"n{i}"]) for i, node in enumerate(panel.nodes))
        layout.texts.extend([(panel.title, middle + 18j)] * bool(panel.title))
        for edge in result.get("edges", ()):
            link, parts = panel.links[int(edge["id"])], edge["pos"].split()
            curve = [_point(part) + shift for part in parts if part[0] not in "se"]
            tips = {part[0]: _point(part) + shift for part in parts if part[0] in "se"}
            label_at = _beside(curve) if panel.round else _point(edge.get("lp", "0,0")) + shift
            if link.style != HIDDEN:
                layout.links.append(PlacedLink(link, (index[link.u], index[link.v]), curve, tips, label_at))
    below = complex(
        (across - 1) * (width + GAP) / 2, -ceil(len(results) / across) * (height + GAP + title) + title + 14
    )
    lines = textwrap.wrap(scene.caption, max(48, int(across * (width + GAP) / 5.5)))
    layout.texts.extend((line, below - 15j * i) for i, line in enumerate(lines))
    layout.links.sort(key=lambda one: one.link.style == PLAIN)
    return layout
