"""Where each part of a scene goes, in points, with y upwards. Graphviz lays out each panel."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil, cos, pi, sin, sqrt
from typing import NamedTuple

import numpy as np

from causalsat.core.errors import NoPictureError, StoppedError
from causalsat.core.reportable import Json
from causalsat.core.sections import printable
from causalsat.engine.budget import ticking
from causalsat.engine.child import ChildError, in_child
from causalsat.formats.graphs.dot import graphviz, label
from causalsat.report.pictures.clearance import along, count_inside, label_place
from causalsat.report.pictures.graphviz_process import drawn
from causalsat.report.pictures.scenes import HIDDEN, OPEN, PLAIN, UNKNOWN, DrawnEdge, DrawnNode, Panel, Scene
from causalsat_encodings.boolean.circuit import Tick

MAX_NODES, MAX_LINKS = 1500, 5000
QUICK_LINES = 80
FEW_LINKS, MAX_SPAN = 50, 2500
GAP = 36
DEFAULTS = """
graph [bgcolor=white, pad=0.1, nodesep=0.3, ranksep=0.5, outputorder=edgesfirst];
node [fontname="Helvetica", fontsize=12, height=0.36, width=0.42, margin="0.08,0.03", shape=box];
edge [fontname="Helvetica", fontsize=10, arrowsize=0.65];
"""
Point = complex


class PlacedNode(NamedTuple):
    node: DrawnNode
    at: Point


class PlacedLink(NamedTuple):
    """An edge in its place.

    `curve` holds the points of a Bézier spline, and `tips` its arrowheads' tips, "s" and "e".
    """

    link: DrawnEdge
    ends: tuple[int, int]
    curve: list[Point]
    tips: dict[str, Point]
    label_at: Point


class Placement(NamedTuple):
    nodes: list[PlacedNode]
    links: list[PlacedLink]
    texts: list[tuple[str, Point]]


def shape(node: DrawnNode) -> str:
    return f"label={label(printable(node.name))}" + ", shape=ellipse, margin=0.02" * node.latent


def heads(link: DrawnEdge, backwards: bool = False) -> str:
    way = {"->": "back" if backwards else "forward", "<->": "both", "--": "none"}[link.mark]
    return f"dir={way}" + ", arrowhead=tee, arrowtail=tee, arrowsize=1" * link.negative


def _levels(panel: Panel) -> dict[str, int]:
    if not panel.ordered:
        return {}
    from causalsat.report.pictures.levels import levels_of

    causal = [(x.u, x.v) for x in panel.links if x.mark == "->" and x.style not in (OPEN, UNKNOWN)]
    return levels_of([node.name for node in panel.nodes], causal, [(x.u, x.v) for x in panel.links])


def _indicators(panel: Panel) -> list[str]:
    """The observed variables, if only latents cause anything. They then share the lowest layer."""
    latents = {node.name for node in panel.nodes if node.latent}
    is_measurement = latents and all(link.u in latents for link in panel.links)
    return [node.name for node in panel.nodes if is_measurement and not node.latent]


def _is_crowded(panel: Panel) -> bool:
    """Whether layers would take too long. Graphviz's time grows steeply with the layers that edges span.

    Labels get layers of their own, and weigh about as four times as many.
    """
    if panel.round or len(panel.links) <= FEW_LINKS:
        return False
    from causalsat.report.pictures.levels import levels_of

    ends, arrows = [(x.u, x.v) for x in panel.links], sorted((x.u, x.v) for x in panel.links if x.mark == "->")
    levels = levels_of([node.name for node in panel.nodes], arrows, ends)
    levels |= dict.fromkeys(_indicators(panel), max(levels.values()))
    span = sum(abs(levels[u] - levels[v]) for u, v in ends)
    return span * (4 if any(link.label for link in panel.links) else 1) > MAX_SPAN


def _uncrowded(scene: Scene) -> Scene:
    """The scene, on circles if it is too crowded for layers."""
    if not any(map(_is_crowded, scene.panels)):
        return scene
    panels = [replace(panel, round=True, ordered=False) for panel in scene.panels]
    return Scene(panels, f"{scene.caption} Too dense for layers: the places say nothing of the causal order.".strip())


def _source(panel: Panel) -> Iterator[str]:
    size, index = len(panel.nodes), {node.name: i for i, node in enumerate(panel.nodes)}
    labels = sum(bool(link.label) for link in panel.links) * panel.round
    radius = max(55, 5 * labels, size * (44 + 7 * max(len(node.name) for node in panel.nodes)) / (2 * pi))
    yield "digraph {" + DEFAULTS + "splines=line;" * panel.round + "nodesep=0.45; ranksep=0.6;" * panel.ordered
    for i, node in enumerate(panel.nodes):
        x, y = radius * sin(2 * pi * i / size), radius * cos(2 * pi * i / size)
        yield f'n{i} [{shape(node)}, pos="{x:.1f},{y:.1f}"];'
    if indicators := _indicators(panel):
        yield "{rank=sink; " + " ".join(f"n{index[x]};" for x in indicators) + "}"
    levels = _levels(panel)
    layers = [[f"n{index[x]}" for x in index if levels[x] == level] for level in sorted(set(levels.values()))]
    yield from (f"{{rank=same; {'; '.join(layer)}}}" for layer in layers)
    yield from (f"{above[0]} -> {below[0]} [style=invis, weight=0];" for above, below in pairwise(layers))
    for k, link in enumerate(panel.links):
        weight = 4 if link.style != OPEN and link.mark != "<->" else 1
        text = f", label={label(f' {link.label} ')}" * bool(link.label)
        if levels and levels[link.u] == levels[link.v]:
            text = ", minlen=2"  # dot can crash on labels within a layer, so it only leaves room for them
        # No edge may point against the layers, or close a cycle within one.
        backwards = bool(levels) and (levels[link.u], index[link.u]) > (levels[link.v], index[link.v])
        u, v = (link.v, link.u) if backwards else (link.u, link.v)
        yield f'n{index[u]} -> n{index[v]} [id="{k}", {heads(link, backwards)}, weight={weight}{text}];'
    yield "}"


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return complex(float(x), float(y))


def run_graphviz(lines: list[str], form: str, program: str, tick: Tick) -> bytes:
    """The output of Graphviz. It cannot be interrupted, so all but the smallest graphs go to a child process."""
    tick()
    with graphviz("A picture"):
        if len(lines) <= QUICK_LINES:
            return drawn("\n".join(lines), form, program)
    try:
        return in_child(drawn, "\n".join(lines), form, program, tick=tick)
    except ChildError as error:
        raise StoppedError(f"Graphviz failed: {error}") from None


def _route(edge: Json) -> tuple[list[Point], dict[str, Point]]:
    """The spline of an edge in Graphviz's result, and the tips of its heads."""
    parts = edge["pos"].split()
    return [_point(x) for x in parts if x[0] not in "se"], {x[0]: _point(x) for x in parts if x[0] in "se"}


def _box(node: Json) -> tuple[Point, Point]:
    """The middle and the size of a node in Graphviz's result."""
    return _point(node["pos"]), 72 * complex(float(node["width"]), float(node["height"]))


def _is_clear(edge: Json, boxes: dict[int, tuple[Point, Point]]) -> bool:
    """Whether the edge has a route, and that enters no node, though it touches its own ends."""
    if "pos" not in edge:
        return False
    points, ends = along(_route(edge)[0]), (edge["tail"], edge["head"])
    return not any(
        count_inside(points, at, size + (-3 - 3j if k in ends else 3 + 3j)) for k, (at, size) in boxes.items()
    )


def _reroute(panel: Panel, nodes: dict[int, Json], edges: list[Json], tick: Tick) -> None:
    """Have neato route the edges that dot lost within a layer, or led through a node."""
    boxes = {k: _box(node) for k, node in nodes.items()}
    if not (astray := {edge["id"]: edge for edge in ticking(edges, tick) if not _is_clear(edge, boxes)}):
        return
    lines = ["digraph {" + DEFAULTS + 'splines=true; notranslate=true; esep="+6"; sep="+8";']
    lines += (f'{x["name"]} [{shape(panel.nodes[int(x["name"][1:])])}, pos="{x["pos"]}"];' for x in nodes.values())
    for k, edge in astray.items():
        u, v, link = nodes[edge["tail"]]["name"], nodes[edge["head"]]["name"], panel.links[int(k)]
        lines.append(f'{u} -> {v} [id="{k}", {heads(link, edge["dir"] == "back")}];')
    for edge in json.loads(run_graphviz([*lines, "}"], "json0", "nop", tick))["edges"]:
        astray[edge["id"]].update(pos=edge["pos"], lp=None)


def _place_labels(panel: Panel, nodes: dict[int, Json], edges: list[Json], tick: Tick) -> None:
    """Move each label off the lines, which could hide its minus sign, and place those that dot did not."""
    curves, boxes = [along(_route(edge)[0]) for edge in edges], list(map(_box, nodes.values()))
    lines = np.sort(np.hstack([[], *curves]))
    for edge, curve in ticking(zip(edges, curves), tick):
        if text := panel.links[int(edge["id"])].label:
            size = complex(6 * len(text) + 1, 10)
            at = label_place(size, _point(edge["lp"]) if edge.get("lp") else None, curve, lines, boxes)
            edge["lp"] = f"{at.real},{at.imag}"
            boxes.append((at, size))


def _laid_out(panel: Panel, tick: Tick) -> tuple[Json, Point, Point]:
    """Graphviz's result, its top left corner, and its size."""
    result = json.loads(run_graphviz(list(_source(panel)), "json0", "nop" if panel.round else "dot", tick))
    result["edges"] = [edge for edge in result.get("edges", ()) if "id" in edge]  # the others only hold layers apart
    if panel.ordered:
        nodes = {item["_gvid"]: item for item in result["objects"] if "pos" in item}
        _reroute(panel, nodes, result["edges"], tick)
        _place_labels(panel, nodes, result["edges"], tick)
    left, bottom, right, top = map(float, result["bb"].split(","))
    return result, complex(left, top), complex(right - left, top - bottom)


def layout_of(scene: Scene, tick: Tick) -> Placement:
    if (
        sum(len(panel.nodes) for panel in scene.panels) > MAX_NODES
        or sum(len(panel.links) for panel in scene.panels) > MAX_LINKS
    ):
        raise NoPictureError(f"a picture may have at most {MAX_NODES:,} nodes and {MAX_LINKS:,} edges")
    scene = _uncrowded(scene)
    results = [_laid_out(panel, tick) for panel in scene.panels]
    width, height = max(size.real for *_, size in results), max(size.imag for *_, size in results)
    across = len(results) if len(results) * width < 1000 else 1 if width > 1.6 * height else ceil(sqrt(len(results)))
    layout, title = Placement([], [], []), 26 * any(panel.title for panel in scene.panels)
    for k, (panel, (result, corner, size)) in enumerate(zip(scene.panels, results)):
        middle = complex(k % across * (width + GAP), -(k // across) * (height + GAP + title))
        shift, first = middle - size.real / 2 - corner, len(layout.nodes)
        places = {item["name"]: _point(item["pos"]) + shift for item in result["objects"] if "pos" in item}
        names = {item["_gvid"]: item["name"] for item in result["objects"]}
        index = {node.name: first + i for i, node in enumerate(panel.nodes)}
        layout.nodes.extend(PlacedNode(node, places[f"n{i}"]) for i, node in enumerate(panel.nodes))
        layout.texts.extend([(panel.title, middle + 18j)] * bool(panel.title))
        for edge in result["edges"]:
            link, (curve, tips) = panel.links[int(edge["id"])], _route(edge)
            curve, tips = [point + shift for point in curve], {end: tip + shift for end, tip in tips.items()}
            if names[edge["tail"]] != f"n{index[link.u] - first}":
                curve, tips = curve[::-1], {"s" if end == "e" else "e": tip for end, tip in tips.items()}
            label_at = _point(edge.get("lp") or "0,0") + shift
            if link.style != HIDDEN:
                layout.links.append(PlacedLink(link, (index[link.u], index[link.v]), curve, tips, label_at))
    below = complex(
        (across - 1) * (width + GAP) / 2, -ceil(len(results) / across) * (height + GAP + title) + title + 14
    )
    lines = textwrap.wrap(scene.caption, max(48, int(across * (width + GAP) / 5.5)))
    layout.texts.extend((line, below - 15j * i) for i, line in enumerate(lines))
    layout.links.sort(key=lambda placed: placed.link.style == PLAIN)
    return layout
