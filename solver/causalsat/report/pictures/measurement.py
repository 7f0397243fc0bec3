"""Pictures and tables of measurement models, clique families, and what those settle."""

from collections.abc import Iterable, Iterator, Sequence

from causalsat.core.errors import NoPictureError
from causalsat.core.reportable import Document, Reportable, Row, edge_rows
from causalsat.formats.graphs.diagram import Diagram
from causalsat.measurement.checking import MeasurementCheck
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.nearest import thresholded
from causalsat.measurement.reasons import LatentWhy
from causalsat.measurement.solving import MeasurementAnswer
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.report.frames import edge_row, model_rows
from causalsat.report.pages import models_in
from causalsat.report.pictures.scenes import (
    MARKED,
    PLAIN,
    STYLES,
    DrawnEdge,
    DrawnNode,
    Panel,
    Scene,
    aligned,
    captioned,
    difference,
    panel_of,
    scene_of,
)

edge_rows.register(MeasurementModel)(model_rows)


@aligned.register
def _(model: MeasurementModel, other: Reportable | Diagram) -> Document:
    """The model with the other's names for its latents, where they have the same children."""
    by_children = {children: h for h, children in other.children.items()} if isinstance(other, MeasurementModel) else {}
    names = {h: by_children.pop(children, h) for h, children in model.children.items()}
    are_distinct = len({*names.values(), *model.observed}) == len(names) + len(model.observed)
    return model.renamed(names) if are_distinct else model


@scene_of.register
def _(check: MeasurementCheck) -> Scene:
    return scene_of(check.model)


def _dependency_graphs(environments: Iterable[ExactEnvironment], names: Iterable[str | None]) -> Scene:
    environments = list(environments)
    has_shifts = any(environment.shifted is not None for environment in environments)

    def panel(environment: ExactEnvironment, title: str) -> Panel:
        if environment.control:
            title += " (control)" * (title.casefold() != "control")
        elif has_shifts and environment.shifted is None:
            title += " (shifts not known)"
        shifted = environment.shifted or 0
        nodes = (DrawnNode(x, style=MARKED if shifted >> i & 1 else PLAIN) for i, x in enumerate(environment.observed))
        return Panel(tuple(nodes), tuple(DrawnEdge(x, "--", y) for x, y in environment.edges), title, round=True)

    titles = (name or f"environment {k}" for k, name in enumerate(names, 1))
    caption = "A line joins variables that depend on each other." + " Bold: shifted." * has_shifts
    return Scene(list(map(panel, environments, titles)), caption)


@scene_of.register
def _(evidence: CliqueFamilies) -> Scene:
    return _dependency_graphs(evidence.environments, (environment.name for environment in evidence.environments))


@scene_of.register
def _(evidence: WeightedFamilies) -> Scene:
    return _dependency_graphs(thresholded(evidence), (environment.name for environment in evidence.environments))


def shared_edges(answer: MeasurementAnswer) -> Iterator[tuple[str, str, str, str]]:
    """(u, mark, v, status) for each edge that is in some model. One that others imply is open."""
    for link in answer.links:
        (a, b), ways = link.latents, (link.forward != "absent", link.backward != "absent")
        yield (
            *((a, "--", b) if all(ways) else (a, "->", b) if ways[0] else (b, "->", a)),
            "open" if link.implied else link.adjacent,
        )
    for latent in answer.latents:
        yield from (
            (latent.name, "->", x, "open" if x in latent.implied_children else latent.status) for x in latent.children
        )


@scene_of.register
def _(answer: MeasurementAnswer) -> Scene:
    return shared_scene(answer, "in every model")


def shared_scene(answer: MeasurementAnswer, solid: str) -> Scene:
    """What the models share. `solid` says in the caption what a solid line means."""
    if not answer.models:
        raise NoPictureError(f"there is no model to draw: the answer is {answer.verdict}")
    if not answer.latents:
        return Scene([panel_of(answer.models[0])], "One model that fits.")
    latents = (DrawnNode(latent.name, True, STYLES[latent.status]) for latent in answer.latents)
    links = tuple(DrawnEdge(u, mark, v, STYLES[status]) for u, mark, v, status in shared_edges(answer))
    return captioned(Panel((*latents, *map(DrawnNode, answer.models[0].observed)), links), solid)


@edge_rows.register
def _(answer: MeasurementAnswer) -> Iterator[Row]:
    return (edge_row(*edge) for edge in shared_edges(answer))


@models_in.register
def _(answer: MeasurementAnswer) -> Sequence[Document]:
    return answer.models


@models_in.register
def _(answer: LatentWhy) -> Sequence[Document]:
    return [example.model for example in answer.examples]


@scene_of.register
def _(answer: LatentWhy) -> Scene:
    if not answer.examples:
        raise NoPictureError("there is a picture only of what is open")
    with_it, without = (example.model for example in answer.examples)
    return difference(with_it, without, (f"with {answer.subject}", f"without {answer.subject}"))
