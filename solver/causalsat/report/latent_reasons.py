"""The answer of `why` on clique families."""

from collections.abc import Iterator

from causalsat.core.independence import Independence
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.measurement import write_model
from causalsat.measurement.inquiry import Example
from causalsat.measurement.reasons import (
    ByAnchor,
    ByAssumptions,
    ByClosure,
    ByEnvironments,
    ByStatements,
    LatentWhy,
    Reason,
)
from causalsat.measurement.solving import Hit
from causalsat.report import json_of, lines_of
from causalsat.report.measurement import (
    diagnosis_json,
    diagnosis_lines,
    latents_scope,
    model_lines,
    place,
    said_json,
    said_lines,
    scope_json,
    scope_lines,
)
from causalsat.report.prose import cut_short, listed, section, shortened
from causalsat.report.screen_plans import feature_json

STATUSES = {
    "present": "is present: every model that fits has it",
    "absent": "is absent: no model that fits has it",
    "open": "is open: some models have it and others do not",
    "unknown": "was not decided",
}


def _targets(hit: Hit) -> str:
    return f"a {hit.kind} intervention on {', '.join(hit.targets)}" if hit.targets else "no intervention"


def _example_lines(title: str, example: Example) -> Iterator[Block]:
    hits = (f"in {place(hit.environment)}: {_targets(hit)}" for hit in example.hits if not hit.environment.control)
    yield from section(title, [*model_lines(example.model), *hits])


def _minimality(minimal: bool) -> str:
    return "None of them can be left out." if minimal else "Some of them may not be needed."


def _anchor_lines(reason: ByAnchor, children: tuple[str, ...]) -> Iterator[Block]:
    x, apart, others = reason.anchor, dict[str, list[str]](), []
    for where, said in reason.statements:
        if isinstance(said, Independence) and said.independent and x in (said.x, said.y):
            apart.setdefault(place(where), []).append(said.y if said.x == x else said.x)
        else:
            others.append((where, said))
    lines = [f"in {where}: {x} is independent of {listed(names)}" for where, names in apart.items()]
    rest = ", ".join(child for child in children if child != x)
    title = f"With any number of latents, some parent of {x} has no other child{f' than {rest}' * bool(rest)}, because"
    yield from section(title, shortened([*lines, *said_lines(others, {}, {})]), "there is no other variable")
    if rest:
        yield f"Wherever {x} shifts or depends on a variable, the same is true of {rest}."
        yield "So an edge from that parent would change nothing that was seen, and a maximal model has it."


def _reason_lines(reason: Reason, answer: LatentWhy) -> Iterator[Block]:
    assert answer.feature
    match reason:
        case ByStatements(statements, assumed, minimal, bound):
            title = f"With {latents_scope(bound)}, these force that, whatever else the environments had shown"
            yield from section(
                title,
                shortened(said_lines(statements, assumed, answer.assumptions)),
                "nothing but what is assumed below",
            )
            yield from [_minimality(minimal)] * bool(statements or assumed)
        case ByAnchor():
            yield from _anchor_lines(reason, (answer.through or answer.feature).children[0])
        case ByClosure(more):
            yield from (
                "",
                f"Wherever all its children shift or depend on a variable, the same is true of {listed(more)}.",
            )
            yield "So in a maximal model, a latent with those children has more."
        case ByEnvironments(parts, minimal):
            lines = (
                f"the {part} in {place(hit.environment)}" + f" (which hit {', '.join(hit.targets)})" * bool(hit.targets)
                for hit, part in parts
            )
            title = "Given the latents that `solve` finds, these force that, even in a model that is not maximal"
            yield from section(title, lines, f"no environment: nothing else can cause {answer.child}")
            yield from [_minimality(minimal)] * bool(parts)
        case ByAssumptions(rival, broken):
            yield from ("", "The environments alone do not force that: it rests on the assumptions.")
            has = "lacks" if answer.verdict == "present" else "has"
            title = f"This model explains them all and {has} {answer.subject}, but breaks {', '.join(broken)}"
            yield from _example_lines(title, rival)


@lines_of.register
def why_lines(answer: LatentWhy) -> Iterator[Block]:
    if answer.verdict == "inconsistent":
        yield "Inconsistent: no model fits."
    else:
        yield f"{answer.subject} {STATUSES[answer.verdict]}."
    yield from cut_short(answer.stopped)
    if feature := answer.feature:
        for name, children in zip(feature.latents, feature.children):
            yield f"{name} stands for a latent that causes exactly {', '.join(children)}."
        if answer.through and answer.verdict != "open":
            yield f"That follows from what is settled of the latent {answer.through}."
        elif answer.child and answer.examples and answer.child not in feature.children[0]:
            yield f"In some models a latent that also causes {answer.child} takes its place."
    for reason in answer.reasons:
        yield from _reason_lines(reason, answer)
    if answer.verdict in ("present", "absent") and not answer.reasons:
        yield from ("", "That follows from the evidence and the assumptions as a whole. No shorter reason was found.")
    for title, example in zip(("A model with it", "A model without it"), answer.examples):
        yield from _example_lines(title, example)
    if answer.diagnosis:
        yield from diagnosis_lines(answer.diagnosis, answer.assumptions)
    yield from scope_lines(answer.assumptions, answer.max_latents)


def _example_json(example: Example) -> Json:
    hits = [{"names": list(hit.names), "targets": list(hit.targets), "kind": hit.kind} for hit in example.hits]
    return {"model": write_model(example.model), "environments": hits}


def _reason_json(reason: Reason) -> Json:
    match reason:
        case ByStatements(statements, assumed, minimal, bound):
            said = said_json(statements, assumed)
            return {"by": "statements", "statements": said, "minimal": minimal, "scope": scope_json(bound)}
        case ByAnchor(anchor, statements):
            return {
                "by": "anchor",
                "anchor": anchor,
                "statements": said_json(statements, {}),
                "scope": scope_json(None),
            }
        case ByClosure(more):
            return {"by": "closure", "more": list(more), "scope": scope_json(None)}
        case ByEnvironments(parts, minimal):
            shown = [{"environment": hit.environment.label, "part": part} for hit, part in parts]
            return {"by": "environments", "parts": shown, "minimal": minimal}
        case ByAssumptions(rival, broken):
            return {"by": "assumptions", "broken": dict(broken), **_example_json(rival)}


@json_of.register
def why_json(answer: LatentWhy) -> Json:
    return {
        "verdict": answer.verdict,
        "assumptions": dict(answer.assumptions),
        "scope": scope_json(answer.max_latents),
        "feature": answer.feature and feature_json(answer.feature),
        "child": answer.child,
        "through": answer.through and feature_json(answer.through),
        "reasons": list(map(_reason_json, answer.reasons)),
        "examples": list(map(_example_json, answer.examples)),
        **(diagnosis_json(answer.diagnosis) if answer.diagnosis else {}),
        "stopped": answer.stopped,
    }
