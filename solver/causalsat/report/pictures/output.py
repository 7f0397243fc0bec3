"""A laid-out picture as SVG, PDF or PNG, by Graphviz, or as TikZ."""

import re
from collections.abc import Iterator

from causalsat.core.sections import printable
from causalsat.core.tex import as_tex
from causalsat.formats.graphs.dot import label
from causalsat.report.pictures.layout import (
    DEFAULTS,
    PlacedLink,
    Placement,
    Point,
    heads,
    layout_of,
    run_graphviz,
    shape,
)
from causalsat.report.pictures.scenes import HIDDEN, MARKED, OPEN, PLAIN, UNKNOWN, Scene
from causalsat_encodings.boolean.circuit import Tick

MAX_PIXELS = 8000
_DOT_LINES = {
    PLAIN: ("solid", "penwidth=1.1"),
    OPEN: ("dashed", 'penwidth=0.8, color="#666666", arrowhead=empty, arrowtail=empty'),
    UNKNOWN: ("dotted", 'penwidth=1, color="#666666", arrowhead=empty, arrowtail=empty'),
    MARKED: ("solid", 'penwidth=2.8, color="#b2182b"'),
}
_TIKZ_STYLES = r"""\begin{tikzpicture}[x=1pt, y=1pt, >=latex, font=\small,
  observed/.style={draw, fill=white, minimum height=20pt, minimum width=24pt},
  latent/.style={observed, rounded corners=10pt, fill=black!10},
  plain/.style={}, open/.style={dashed, draw=black!60}, unknown/.style={dotted, draw=black!60},
  negative/.style={-|, shorten >=2pt, line width=0.7pt},
  marked/.style={line width=2pt, draw=red!70!black}]"""


def _dot(layout: Placement, dpi: float) -> Iterator[str]:
    def xy(point: Point) -> str:
        return f"{point.real:.2f},{point.imag:.2f}"

    yield "digraph {" + DEFAULTS + f"dpi={dpi:f};"
    for i, (node, at) in enumerate(layout.nodes):
        line, rest = _DOT_LINES.get(node.style, ("invis", "penwidth=0"))
        fill = "#e4e4e4" if node.latent else "white"
        yield f'n{i} [{shape(node)}, pos="{xy(at)}", style="filled,{line}", fillcolor="{fill}", {rest}];'
    for link, (u, v), curve, tips, label_at in layout.links:
        line, rest = _DOT_LINES[link.style]
        route = " ".join([*(f"{end},{xy(tip)}" for end, tip in sorted(tips.items(), reverse=True)), *map(xy, curve)])
        text = f', label={label(link.label)}, lp="{xy(label_at)}"' * bool(link.label)
        yield f'n{u} -> n{v} [pos="{route}", style={line}, {rest}, {heads(link)}{text}];'
    for i, (text, at) in enumerate(layout.texts):
        yield f't{i} [shape=plain, fontsize=11, label={label(printable(text))}, pos="{xy(at)}"];'
    yield "}"


def _at(point: Point) -> str:
    return f"({point.real:.0f},{point.imag:.0f})"


def _route(placed: PlacedLink, layout: Placement) -> str:
    """The TikZ path of an edge. It joins the nodes by name, so it follows when they are moved."""
    (u, v), curve = placed.ends, placed.curve
    start, way = layout.nodes[u].at, layout.nodes[v].at - layout.nodes[u].at
    if all(abs(((point - start) / way).imag * abs(way)) < 3 for point in curve):
        return f"(n{u}) -- (n{v})"
    stops = [*map(_at, curve[3:-1:3]), f"(n{v})"]
    return f"(n{u})" + "".join(
        f" .. controls {_at(a)} and {_at(b)} .. {stop}" for a, b, stop in zip(curve[1::3], curve[2::3], stops)
    )


def _tikz(layout: Placement) -> Iterator[str]:
    yield _TIKZ_STYLES
    for i, (node, at) in enumerate(layout.nodes):
        if node.style != HIDDEN:
            kind = "latent" if node.latent else "observed"
            yield rf"  \node[{kind}, {node.style}] (n{i}) at {_at(at)} {{{as_tex(node.name)}}};"
    for placed in layout.links:
        tips = "negative" if placed.link.negative else placed.link.mark.replace("--", "-")
        yield rf"  \draw[{tips}, {placed.link.style}] {_route(placed, layout)};"
        yield from [rf"  \node[font=\footnotesize] at {_at(placed.label_at)} {{{as_tex(placed.link.label)}}};"] * bool(
            placed.link.label
        )
    yield from (rf"  \node at {_at(at)} {{{as_tex(text)}}};" for text, at in layout.texts)
    yield r"\end{tikzpicture}"


def rendered(scene: Scene, form: str, tick: Tick) -> bytes:
    """The picture in a format. Of the two for TeX, "tikz" goes into a document, and "tex" is a whole one."""
    layout = layout_of(scene, tick)
    if form in ("tikz", "tex"):
        opening = [r"\documentclass[tikz, border=4pt]{standalone}", r"\begin{document}"] * (form == "tex")
        return "\n".join([*opening, *_tikz(layout), *[r"\end{document}"] * (form == "tex"), ""]).encode()
    extent = max(max(abs(placed.at.real), abs(placed.at.imag)) for placed in layout.nodes) * 2 + 100
    dpi = min(200, 72 * MAX_PIXELS / extent) if form == "png" else 72
    data = run_graphviz(list(_dot(layout, dpi)), form, "nop2", tick)
    return re.sub(rb"(?s)<title>.*?</title>\n?|<!--.*?-->\n?", b"", data) if form == "svg" else data
