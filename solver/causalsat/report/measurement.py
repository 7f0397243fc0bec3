"""Answers about measurement models."""

from collections.abc import Iterator, Mapping

from causalsat.core.names import plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.measurement import write_environment, write_model
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.diagnosis import Diagnosis
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.solving import Hit, Latent, Link, MeasurementAnswer
from causalsat.report import json_of, lines_of
from causalsat.report.prose import (
    arrow,
    certificate_lines,
    cut_short,
    headline,
    scope,
    section,
    shortened,
    statement_line,
)

MEANINGS = {
    "visible_separations": "any two independent latents have a child each that are independent",
    "maximal": "no edge can be added without changing which variables depend on each other",
    "pure_children": "every latent has a child with no other parent",
    "single_source": "exactly one latent has no parent",
    "subset_condition": "no latent's children are all children of one other latent",
    "distinct_children": "no two latents have the same children",
    "sparse": "two observed variables have at most one common parent and at most one other link",
    "has_imaginary_subset": "some variables depend on each other in every environment but have no common parent",
    "has_fractured_subset": "some variables' lasting dependence can be explained without a parent common to them all",
    "has_isolated_edge": "some latent edge g -> h has no parent above g, and no other parent above h",
    "complete_targets": "the environments show no intervention, and an intervention on each latent in turn",
}
LEGEND = "A latent is a hidden cause. Its children are the observed variables that it causes directly."
INCOMPLETE = "each environment shows an intervention on one latent or on none; some may never have been made"
MISSED = "some latents may never have been hit"
IN_A_SCREEN = {
    "maximal": "no edge can be added without changing which variables depend on each other, or which shift",
    "complete_targets": "no intervention, and one on each latent alone, each explain some environment",
}
KINDS = {
    "hard": "an intervention cuts its targets off from their causes",
    "soft": "an intervention moves its targets, and leaves their causes at work",
    "either": "an intervention moves its targets, and cuts either all or none of them off from their causes",
}


def assumption_lines(assumptions: Mapping[str, Setting]) -> Iterator[str]:
    meanings, incomplete = (
        (MEANINGS | IN_A_SCREEN, MISSED) if "interventions" in assumptions else (MEANINGS, INCOMPLETE)
    )
    for name, value in assumptions.items():
        if name == "interventions":
            yield f"{KINDS[str(value)]} (interventions: {value})"
        elif name == "max_targets":
            yield f"an environment has at most {plural(int(value), 'target')}, and a control has none (max_targets)"
        elif name == "complete_targets" and not value:
            yield f"{incomplete} (not complete_targets)"
        else:
            yield f"{meanings[name]} ({name})" if value else f"it is false that {meanings[name]} (not {name})"


def latents_scope(bound: int | None) -> str:
    return "any number of latents" if bound is None else f"at most {plural(bound, 'latent')}"


def scope_lines(assumptions: Mapping[str, Setting], bound: int | None, *more: str) -> Iterator[Block]:
    return scope(latents_scope(bound), [*assumption_lines(assumptions), *more])


def scope_json(bound: int | None) -> Json:
    return {"latents": "any" if bound is None else bound, "text": latents_scope(bound)}


def model_lines(model: MeasurementModel) -> Iterator[str]:
    yield from (
        f"{latent} causes {', '.join(children) or 'no observed variable'}"
        for latent, children in model.children.items()
    )
    yield f"among the latents: {', '.join(map(arrow, model.latent_edges)) or 'no edges'}"


def _difference(model: MeasurementModel, other: MeasurementModel, labels: tuple[str, str]) -> Iterator[str]:
    for label, side, rival in ((labels[0], model, other), (labels[1], other, model)):
        for latent, children in side.children.items():
            if latent not in rival.children:
                yield f"only {label} has {latent}, a latent that causes {', '.join(children)}"
        if edges := [edge for edge in side.latent_edges if edge not in rival.latent_edges]:
            yield f"only {label} has {', '.join(map(arrow, edges))}"


def link_line(link: Link) -> str:
    a, b = link.latents
    if "present" in (link.forward, link.backward) and "absent" in (link.forward, link.backward):
        return arrow((a, b) if link.forward == "present" else (b, a))
    if link.adjacent == "present":
        return f"{a} -- {b}: an edge joins them, but its direction is open"
    ways = [arrow(edge) for edge, status in (((a, b), link.forward), ((b, a), link.backward)) if status != "absent"]
    return f"{' or '.join(ways)}: in some models, while others have no edge there"


def _shared_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    def latents(status: str) -> list[str]:
        return [
            f"{latent.name} causes {', '.join(latent.children)}" for latent in answer.latents if latent.status == status
        ]

    def links(status: str) -> list[str]:
        return [link_line(link) for link in answer.links if link.adjacent == status]

    finished = not answer.stopped
    edges = links("present") or ["no edges among these latents"] * (
        finished and not answer.links and bool(latents("present"))
    )
    yield from section("In every model", latents("present") + edges, "no latent" if finished else None)
    yield from section("Open: in some models and not in others", shortened(latents("open") + links("open")))


def models_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    if answer.verdict != "ambiguous":
        for model in answer.models:
            yield from section("The model" if answer.verdict == "unique" else "A model", model_lines(model))
        return
    yield from _shared_lines(answer)
    for number, group in enumerate(answer.groups, 1):
        for position in group:
            model, title = answer.models[position], f"Model {position + 1} (class {number})"
            if position == group[0]:
                yield from section(title, model_lines(model))
            else:
                turned = [edge for edge in model.latent_edges if edge not in answer.models[group[0]].latent_edges]
                yield from section(title, [f"as model {group[0] + 1}, but turned to {', '.join(map(arrow, turned))}"])
    if len(answer.models) > 1:
        second = answer.groups[1][0] if len(answer.groups) > 1 else 1
        labels = ("model 1", f"model {second + 1}")
        yield from section(
            f"How models 1 and {second + 1} differ", _difference(answer.models[0], answer.models[second], labels)
        )
    if not answer.listed_all and not answer.stopped:
        yield from ("", "Not all are listed. Use --list N or --list all for more, and --count for their number.")


def _diagnosis_lines(diagnosis: Diagnosis) -> Iterator[Block]:
    if diagnosis.missing:
        yield from section(
            "An environment seems to be missing. A model fits once one with these cliques is added",
            [diagnosis.missing.label],
        )
    if diagnosis.statements is None:
        yield from ("", "The evidence is too large to narrow the conflict down to single pairs.")
        return
    statements = [f"in the environment {where.label}: {statement_line(said)}" for where, said in diagnosis.statements]
    title = f"With this list of environments and {latents_scope(diagnosis.max_latents)}, these cannot all hold"
    assumed = (f"assumed: {line}" for line in assumption_lines(diagnosis.assumptions))
    yield from section(title, shortened([*assumed, *statements]))
    yield "Without any one of them, the rest can." if diagnosis.minimal else "Some of them may not be needed."


@lines_of.register
def answer_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    yield headline(answer.verdict, answer.count, answer.at_least)
    yield from cut_short(answer.stopped)
    if answer.verdict == "ambiguous" and answer.classes:
        classes = plural(answer.classes, "class", "classes")
        yield f"They fall into {classes}. The models of one class differ only in the directions of some edges."
    if answer.models:
        yield LEGEND
    yield from _diagnosis_lines(answer.diagnosis) if answer.diagnosis else models_lines(answer)
    yield from scope_lines(answer.assumptions, answer.max_latents)
    yield from certificate_lines(answer.certificate)


def _diagnosis_json(diagnosis: Diagnosis) -> Json:
    statements = [
        {"environment": where.label, "pair": [said.x, said.y], "dependent": not said.independent}
        for where, said in diagnosis.statements or ()
    ]
    return {
        "conflict": [{"assumption": name, "value": value} for name, value in diagnosis.assumptions.items()]
        + (statements if diagnosis.statements is not None else [{"evidence": "all"}]),
        "conflict_minimal": diagnosis.minimal,
        "conflict_scope": scope_json(diagnosis.max_latents),
        "missing_environment": diagnosis.missing and write_environment(diagnosis.missing),
    }


def _record(part: Latent | Link | Hit) -> Json:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(part).items()}


@json_of.register
def answer_json(answer: MeasurementAnswer) -> Json:
    return {
        "verdict": answer.verdict,
        "assumptions": dict(answer.assumptions),
        "scope": scope_json(answer.max_latents),
        "count": answer.count,
        "at_least": answer.at_least,
        "classes": answer.classes,
        "listed_all": answer.listed_all,
        "models": list(map(write_model, answer.models)),
        "groups": list(map(list, answer.groups)),
        "latents": [_record(latent) | {"own_children": list(latent.own_children)} for latent in answer.latents],
        "links": list(map(_record, answer.links)),
        "environments": list(map(_record, answer.hits)),
        "choices": [[{"targets": list(hit.targets), "kind": hit.kind} for hit in choice] for choice in answer.choices],
        **(_diagnosis_json(answer.diagnosis) if answer.diagnosis else {}),
        "certificate": answer.certificate,
        "stopped": answer.stopped,
    }
