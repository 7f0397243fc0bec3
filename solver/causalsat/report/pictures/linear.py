"""Pictures and tables of mixed graphs, linear models, and what experiments settle of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from causalsat.core.errors import NoPictureError
from causalsat.core.names import plural
from causalsat.core.numbers import number_text
from causalsat.core.reportable import Document, Row, edge_rows
from causalsat.linear.checking import LinearCheck
from causalsat.linear.identification import FINITE, INFINITE, ONE, LinearIdentification
from causalsat.linear.inquiry import EdgeFinding, Why
from causalsat.linear.solving import LinearAnswer
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.model import MixedGraph
from causalsat.report.frames import edge_row, model_rows
from causalsat.report.linear import ARROWS
from causalsat.report.pages import models_in
from causalsat.report.pictures.scenes import (
    MARKED,
    OPEN,
    PLAIN,
    STYLES,
    UNKNOWN,
    DrawnEdge,
    DrawnNode,
    Panel,
    Scene,
    captioned,
    panel_of,
    scene_of,
    short,
)
from causalsat_encodings.mixed.graphs import DIRECTED

MOST_OPEN = 15  # more open edges than this hide the present ones

edge_rows.register(MixedGraph)(model_rows)


@scene_of.register
def _(evidence: Experiments) -> Scene:
    raise NoPictureError("there is no picture of experiments; --answer draws what they settle")


@scene_of.register
def _(check: LinearCheck) -> Scene:
    return scene_of(check.model)


@scene_of.register
def _(answer: LinearIdentification) -> Scene:
    names, panel = answer.graph.nodes, panel_of(answer.graph)
    styles = {
        (names[u], "->", names[v]): {ONE: MARKED, FINITE: OPEN, INFINITE: OPEN}.get(finding.solutions, UNKNOWN)
        for finding in answer.findings
        for kind, u, v in [finding.question]
        if kind == DIRECTED
    }
    links = tuple(link._replace(style=styles.get(link[:3], PLAIN), label="") for link in panel.links)
    meanings = {MARKED: "Bold: identified.", OPEN: "Dashed: not identified.", UNKNOWN: "Dotted: not decided."}
    used = (text for style, text in meanings.items() if any(link.style == style for link in links))
    return Scene([replace(panel, links=links)], " ".join(used))


def _link(finding: EdgeFinding) -> DrawnEdge:
    return DrawnEdge(finding.cause, ARROWS[finding.type], finding.effect, STYLES[finding.status], short(finding.value))


def scene_of_findings(variables: Sequence[str], findings: Iterable[EdgeFinding], solid: str = "present") -> Scene:
    """The edges in their causal order. `solid` says in the caption what a solid line means."""
    links = [_link(finding) for finding in findings if finding.status != "absent"]
    unsettled, left_out = [link.style for link in links if link.style != PLAIN], ""
    if len(unsettled) > MOST_OPEN:
        links = [link for link in links if link.style == PLAIN]
        nouns = {OPEN: "open edge", UNKNOWN: "undecided edge"}
        counts = (plural(unsettled.count(style), noun) for style, noun in nouns.items() if style in unsettled)
        left_out = f" Not drawn: {' and '.join(counts)}."
    panels, caption = captioned(Panel(tuple(map(DrawnNode, variables)), tuple(links), ordered=True), solid)
    return Scene(panels, caption + left_out)


def shared_scene(answer: LinearAnswer, solid: str) -> Scene:
    if answer.verdict == "inconsistent":
        raise NoPictureError("there is no model to draw: the answer is inconsistent")
    return scene_of_findings(answer.evidence.variables, answer.edges, solid)


@scene_of.register
def _(answer: LinearAnswer) -> Scene:
    return shared_scene(answer, "in every model")


@scene_of.register
def _(answer: Why) -> Scene:
    if len(answer.models) < 2:
        raise NoPictureError("there is no picture of a settled edge")
    edge = _link(answer.finding)[:3]
    panels = [panel_of(model, f"model {k}") for k, model in enumerate(answer.models, 1)]
    marked = [
        replace(panel, links=tuple(x._replace(style=MARKED) if x[:3] == edge else x for x in panel.links))
        for panel in panels
    ]
    return Scene(marked, f"Both reproduce the evidence, and they differ on {' '.join(edge)}.")


def finding_rows(findings: Sequence[EdgeFinding]) -> Iterator[Row]:
    """A row for each finding, with the column `bounds` if any has bounds."""
    has_bounds = any(finding.bounds for finding in findings)
    for finding in findings:
        row = edge_row(finding.cause, ARROWS[finding.type], finding.effect, finding.status)
        row["value"] = None if finding.value is None else number_text(finding.value)
        yield row | ({"bounds": finding.bounds and list(finding.bounds)} if has_bounds else {})


@edge_rows.register
def _(answer: LinearAnswer) -> Iterator[Row]:
    return finding_rows(answer.edges)


@models_in.register
def _(answer: LinearAnswer | Why) -> Sequence[Document]:
    return answer.models
