"""Answers about measurement models."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from causalsat.core.names import Edge, Names, braces, natural, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.measurement import write_environment, write_model
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.diagnosis import Diagnosis
from causalsat.measurement.evidence import ExactEnvironment
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.solving import Hit, Latent, Link, MeasurementAnswer
from causalsat.measurement.statements import Shift, Statement
from causalsat.report import json_of, lines_of
from causalsat.report.prose import (
    arrow,
    certificate_lines,
    cut_short,
    headline,
    scope,
    section,
    shift_line,
    shortened,
    statement_line,
    table,
)
from causalsat.report.shares import NO_PROBABILITY, share_json, share_text
from causalsat_encodings.graphs.interventions import EITHER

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
IMPLIED = "Where a latent causes all below another, these interventions cannot tell whether it also does so directly."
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
RULES = {
    "control": "An intervention adds no dependence, so a control has every dependence that any environment has.",
    "soft": "A soft intervention changes no dependence.",
    "targets": "The variables below a target shift and depend on each other, and only they can lose a dependence.",
    "never hit": "If each latent is hit, each variable shifts in some environment.",
    "always hit": "With no intervention, nothing shifts and no dependence is lost.",
}
REMEDIES = {
    "complete_targets": "some latents may never have been hit, as in most real screens",
    "interventions": "an intervention may be hard or soft",
    "max_targets": "an environment may have {} targets",
    "max_latents": "there may be {} latents",
}


def assumption_lines(assumptions: Mapping[str, Setting], in_force: Mapping[str, Setting] = {}) -> Iterator[str]:
    """What they mean, which may depend on the others that are in force."""
    meanings, incomplete = (
        (MEANINGS | IN_A_SCREEN, MISSED) if "interventions" in (in_force or assumptions) else (MEANINGS, INCOMPLETE)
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


def _causes(latent: str, children: Iterable[str], below: Mapping[str, Names]) -> str:
    """Its children, with those that it takes over from the latents below it left to those."""
    implied = {x for own in below.values() for x in own}
    nearest = [h for h, own in below.items() if not any(set(own) < set(other) for other in below.values())]
    parts = [", ".join(x for x in children if x not in implied), f"all below {', '.join(nearest)}" * bool(below)]
    return f"{latent} causes {', and '.join(filter(None, parts)) or 'no observed variable'}"


def _lines(
    model: MeasurementModel, latents: Iterable[str], edges: Iterable[Edge], *, is_maximal: bool
) -> Iterator[str]:
    """Some of a model. In a maximal one, what a latent takes over from one that is never cut off is left out."""
    children, graph = model.children, model.graph
    inner = {g: [h for h in graph.children[g] if is_maximal and {*children[h]} < {*children[g]}] for g in graph.nodes}
    yield from (_causes(g, children[g], {h: children[h] for h in inner[g]}) for g in latents)
    needed = [(g, h) for g, h in edges if not any(h in graph.children[k] for k in inner[g])]
    yield f"among the latents: {', '.join(map(arrow, needed)) or 'no edges'}"


def model_lines(model: MeasurementModel, *, is_maximal: bool = False) -> Iterator[str]:
    return _lines(model, model.latents, model.latent_edges, is_maximal=is_maximal)


def _is_screen(answer: MeasurementAnswer) -> bool:
    return "interventions" in answer.assumptions


def _hit_text(hit: Hit, answer: MeasurementAnswer) -> str:
    kind = f" ({hit.kind})" * bool(hit.kind and answer.assumptions.get("interventions") == EITHER)
    if not hit.targets:
        return "no latent" if hit.exact else "not settled"
    return " and ".join(hit.targets) + kind + ", perhaps with another" * (not hit.exact)


def _hit_rows(answer: MeasurementAnswer, hits: Iterable[Hit]) -> list[tuple[str, str]]:
    """An environment with no name is called by its shifts. Without those, it is left out."""
    rows = (
        (", ".join(hit.names) or f"shifting {braces(hit.environment.shifted_names)}", _hit_text(hit, answer))
        for hit in hits
        if (hit.names or hit.environment.shifted is not None) and not hit.environment.control
    )
    return sorted(rows, key=lambda row: natural(row[0]))


def _listed_model(answer: MeasurementAnswer, position: int) -> Iterator[str]:
    """Of one of several models of a screen, only what not all share."""
    model, is_maximal = answer.models[position], answer.assumptions.get("maximal") is True
    if _is_screen(answer) and answer.verdict == "ambiguous":
        shared = {latent.name for latent in answer.latents if latent.status == "present"}
        settled = {link.latents for link in answer.links if link.forward == "present"}
        settled |= {link.latents[::-1] for link in answer.links if link.backward == "present"}
        latents, edges = (
            [h for h in model.latents if h not in shared],
            [e for e in model.latent_edges if e not in settled],
        )
        yield "what every model has" + ", and" * bool(latents or edges)
        yield from list(_lines(model, latents, edges, is_maximal=is_maximal))[: None if edges else -1]
    else:
        yield from model_lines(model, is_maximal=is_maximal)
    pairs = zip(answer.choices[position] if answer.choices else (), answer.hits)
    chosen = _hit_rows(answer, (own for own, shared in pairs if _is_screen(answer) and own != shared))
    yield from ["with the targets: " + "; ".join(f"{name}: {text}" for name, text in chosen)] * bool(chosen)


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
    def below(latent: Latent) -> dict[str, Names]:
        inside = set(latent.implied_children)
        return {h.name: h.children for h in present if h != latent and inside.issuperset(h.children)} if inside else {}

    def latents(status: str) -> list[str]:
        return [_causes(h.name, h.children, below(h)) for h in answer.latents if h.status == status]

    def links(status: str) -> list[str]:
        return [link_line(link) for link in answer.links if link.adjacent == status and not link.implied]

    present = [latent for latent in answer.latents if latent.status == "present"]
    finished = not answer.stopped
    edges = links("present") or ["no edges among these latents"] * (
        finished and not answer.links and bool(latents("present"))
    )
    yield from section("In every model", latents("present") + edges, "no latent" if finished else None)
    yield from section("Open: in some models and not in others", shortened(links("open") + latents("open")))


def _share_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    shares = [(latent.name, latent.share) for latent in answer.latents]
    for link in answer.links:
        shares += [(arrow(link.latents), link.forward_share), (arrow(link.latents[::-1]), link.backward_share)]
    if rows := [(name, share_text(share)) for name, share in shares if share and share < 1]:
        yield from section("The share of the models that have each", shortened(table(rows), 100))
        yield NO_PROBABILITY.format("model")


def _sample_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    for number, model in enumerate(answer.samples, 1):
        lines = model_lines(model, is_maximal=answer.assumptions.get("maximal") is True)
        yield from section(f"Uniform sample {number}", lines)


def models_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    if answer.verdict != "ambiguous":
        for k in range(len(answer.models)):
            yield from section("The model" if answer.verdict == "unique" else "A model", _listed_model(answer, k))
    else:
        yield from _shared_lines(answer)
        yield from _share_lines(answer)
    yield from section("What each environment hit", shortened(table(_hit_rows(answer, answer.hits)), 100))
    if answer.verdict != "ambiguous":
        return
    has_classes = not _is_screen(answer)
    for number, group in enumerate(answer.groups, 1):
        for position in group:
            model, title = answer.models[position], f"Model {position + 1}" + f" (class {number})" * has_classes
            if position == group[0]:
                yield from section(title, _listed_model(answer, position))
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
        counting = ", and --count for their number" * (answer.count is None)
        yield from ("", f"Not all are listed. Use --list N or --list all for more{counting}.")


def place(environment: ExactEnvironment) -> str:
    if not environment.control:
        return f"the environment {environment.label}"
    return "the control" if environment.label == "control" else f"the control {environment.label}"


def said_lines(
    statements: Iterable[Statement], assumed: Mapping[str, Setting], in_force: Mapping[str, Setting]
) -> Iterator[str]:
    yield from (f"assumed: {line}" for line in assumption_lines(assumed, in_force))
    for where, said in statements:
        yield f"in {place(where)}: {shift_line(*said) if isinstance(said, Shift) else statement_line(said)}"


def said_json(statements: Iterable[Statement], assumptions: Mapping[str, Setting]) -> list[Json]:
    return [{"assumption": name, "value": value} for name, value in assumptions.items()] + [
        {"environment": where.label, "variable": said.x, "shifted": said.shifted}
        if isinstance(said, Shift)
        else {"environment": where.label, "pair": [said.x, said.y], "dependent": not said.independent}
        for where, said in statements
    ]


def _remedy_line(remedy: Mapping[str, Setting]) -> str:
    changes = {name: value for name, value in remedy.items() if name != "maximal"}
    words = (REMEDIES.get(name, f"{name} is not assumed").format(value) for name, value in changes.items())
    return f"{', and '.join(words)} ({', '.join(f'{name}: {str(value).lower()}' for name, value in remedy.items())})"


def diagnosis_lines(diagnosis: Diagnosis, in_force: Mapping[str, Setting]) -> Iterator[Block]:
    if diagnosis.missing:
        yield from section(
            "An environment seems to be missing. A model fits once one with these cliques is added",
            [diagnosis.missing.label],
        )
    changes = "this change" if len(diagnosis.remedies) == 1 else "any one of these changes"
    yield from section(f"A model fits with {changes} to the assumptions", map(_remedy_line, diagnosis.remedies))
    if "complete_targets" in diagnosis.assumptions and not diagnosis.remedies:
        yield "Most real screens miss some latents. Try `complete_targets: false`; it was not shown to be enough."
    if diagnosis.statements is None:
        yield from ("", "The evidence is too large to narrow the conflict down to single pairs.")
        return
    title = f"With this list of environments and {latents_scope(diagnosis.max_latents)}, these cannot all hold"
    yield from section(title, shortened(said_lines(diagnosis.statements, diagnosis.assumptions, in_force)))
    yield "Without any one of them, the rest can." if diagnosis.minimal else "Some of them may not be needed."
    if diagnosis.rule:
        yield RULES[diagnosis.rule]


@lines_of.register
def answer_lines(answer: MeasurementAnswer) -> Iterator[Block]:
    yield headline(answer.verdict, answer.count, answer.at_least)
    yield from cut_short(answer.stopped)
    if answer.verdict == "ambiguous" and answer.classes and not _is_screen(answer):
        classes = plural(answer.classes, "class", "classes")
        yield f"They fall into {classes}. The models of one class differ only in the directions of some edges."
    if answer.models:
        yield LEGEND
        if any(latent.implied_children for latent in answer.latents):
            yield IMPLIED
    yield from diagnosis_lines(answer.diagnosis, answer.assumptions) if answer.diagnosis else models_lines(answer)
    yield from _sample_lines(answer)
    yield from scope_lines(answer.assumptions, answer.max_latents)
    yield from certificate_lines(answer.certificate)


def diagnosis_json(diagnosis: Diagnosis) -> Json:
    return {
        "conflict": said_json(diagnosis.statements or (), diagnosis.assumptions)
        + [{"evidence": "all"}] * (diagnosis.statements is None),
        "conflict_rule": diagnosis.rule and RULES[diagnosis.rule],
        "remedies": list(map(dict, diagnosis.remedies)),
        "conflict_minimal": diagnosis.minimal,
        "conflict_scope": scope_json(diagnosis.max_latents),
        "missing_environment": diagnosis.missing and write_environment(diagnosis.missing),
    }


def _hit_json(hit: Hit) -> Json:
    return {"targets": list(hit.targets), "kind": hit.kind}


def _record(part: Latent | Link) -> Json:
    def plain(value: object) -> object:
        return list(value) if isinstance(value, tuple) else share_json(value) if isinstance(value, Fraction) else value

    return {key: plain(value) for key, value in vars(part).items()}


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
        "samples": list(map(write_model, answer.samples)),
        "groups": list(map(list, answer.groups)),
        "latents": [_record(latent) | {"own_children": list(latent.own_children)} for latent in answer.latents],
        "links": list(map(_record, answer.links)),
        "environments": [{"names": list(hit.names), **_hit_json(hit), "exact": hit.exact} for hit in answer.hits],
        "choices": [list(map(_hit_json, choice)) for choice in answer.choices],
        **(diagnosis_json(answer.diagnosis) if answer.diagnosis else {}),
        "certificate": answer.certificate,
        "stopped": answer.stopped,
    }
