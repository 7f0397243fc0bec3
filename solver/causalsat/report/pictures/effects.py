"""Pictures of the answers of `identify`."""

from collections.abc import Sequence
from dataclasses import replace

from causalsat.core.errors import NoPictureError
from causalsat.core.names import braces, names_in
from causalsat.core.reportable import Document
from causalsat.effects.identifying import Identification
from causalsat.effects.uncertain import EvidenceIdentification
from causalsat.report.pages import models_in
from causalsat.report.pictures.scenes import MARKED, PLAIN, Panel, Scene, difference, graph_panel, scene_of


def _hedge_panel(answer: Identification, title: str = "") -> Panel:
    """The graph, with any hedge in bold, or else the adjustment set."""
    names, graph, panel = answer.question.names, answer.graph.graph, graph_panel(answer.graph, title)
    nodes, edges = answer.adjustment or (), set[tuple[str, str, str]]()
    for hedge in answer.explanation.hedges[:1]:
        nodes = names_in(hedge.outer, names)
        marks = ("->", hedge.forest(graph)), ("<->", hedge.tree(graph))
        edges = {(names[u], mark, names[v]) for mark, features in marks for _, u, v in features}
    return replace(
        panel,
        nodes=tuple(node._replace(style=MARKED if node.name in nodes else PLAIN) for node in panel.nodes),
        links=tuple(link._replace(style=MARKED if link[:3] in edges else PLAIN, label="") for link in panel.links),
    )


@scene_of.register
def hedge_scene(answer: Identification) -> Scene:
    if answer.hedge:
        return Scene([_hedge_panel(answer)], f"Bold: a hedge for {answer.question}, around {braces(answer.hedge[1])}.")
    return Scene([_hedge_panel(answer)], f"Bold: an adjustment set for {answer.question}." * bool(answer.adjustment))


@scene_of.register
def _(answer: EvidenceIdentification) -> Scene:
    match answer.cases:
        case (case,):
            return hedge_scene(case)
        case first, second:
            return difference(first.graph, second.graph, [case.verdict.replace("-", " ") for case in answer.cases])
    raise NoPictureError("there is no picture, as the answer shows no graph")


@models_in.register
def _(answer: Identification | EvidenceIdentification) -> Sequence[Document]:
    return answer.models
