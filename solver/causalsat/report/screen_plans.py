"""The answer of `plan` on clique families."""

from collections.abc import Iterable, Iterator

from causalsat.core.names import in_natural_order, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.measurement import write_environment
from causalsat.measurement.inquiry import Feature
from causalsat.measurement.leads import Lead
from causalsat.measurement.planning import Prediction, Reading, ScreenPlan, Step
from causalsat.report import json_of, lines_of
from causalsat.report.measurement import diagnosis_json, diagnosis_lines, scope_json, scope_lines
from causalsat.report.prose import cut_short, listed, section, shift_line, shortened

KINDS = {"hard": "hard intervention", "soft": "soft intervention", "either": "hard or soft intervention"}
TERMS = (
    "a new intervention hits the latent named and no other, and shows which variables shift and which are dependent",
    "its target is known; `solve` is not told the target, and may conclude less from the same outcome",
    "the truth is one of the models that fit now; another outcome would show that it is not",
)


def _reading(reading: Reading) -> str:
    if len(reading.variables) == 1:
        return shift_line(reading.variables[0], reading.holds)
    return f"{' and '.join(reading.variables)} are {'dependent' if reading.holds else 'independent'}"


def _outcome_line(outcome: Prediction) -> str:
    sides = (outcome.present, "present"), (outcome.absent, "absent")
    settled = [f"{listed(own)} {'is' if len(own) == 1 else 'are'} {status}" for own, status in sides if own]
    return f"if {', '.join(map(_reading, outcome.readings))}: {'; '.join(settled) or 'fewer models are left'}"


def _step_lines(step: Step) -> Iterator[Block]:
    name, children = " or ".join(map(str, step.targets)), ", ".join(step.children)
    target = f"{name}, which causes {children}" if len(step.targets) == 1 else f"the latent behind {children} ({name})"
    sure = [f"whatever the outcome, it settles {listed(step.settles)}"] * bool(step.settles)
    yield from section(f"A {KINDS[step.kind]} on {target}", [*sure, *shortened(map(_outcome_line, step.outcomes))])


def _lead_line(lead: Lead) -> str:
    lost = listed((f"{x} from {y}" for x, y in lead.lost), 4)
    change = f"parts {lost}" if lost else "changes no dependence"
    return (
        f"{lead.latent}: a {KINDS[lead.kind]} that shifts just {', '.join(lead.environment.shifted_names)} and {change}"
    )


def _untested_lines(plan: ScreenPlan) -> Iterator[str]:
    if plan.missed:
        yield f"no environment is known to have hit {listed(plan.missed)}"
    if plan.never_cut:
        yield f"none has cut off {listed(plan.never_cut)}, so parents are taken to cause the same children directly"


def _headline(plan: ScreenPlan) -> str:
    steps, goal = plural(len(plan.steps), "further intervention"), plan.edge or "what `solve` lists as open"
    if plan.verdict == "settled":
        return f"Nothing to run: {f'{plan.edge} is {plan.status}' if plan.edge else 'exactly one model fits'}."
    if plan.verdict == "beyond-reach" and not plan.targets:
        return "No intervention can be named: no latent is known to be the same one in every model."
    return {
        "planned": f"Run {steps} to settle {goal}{', redundant latents aside' * _leaves_aside(plan)}.",
        "partial": f"Run {steps} to settle {len(plan.goal) - len(plan.beyond_reach):,} of "
        f"{len(plan.goal):,} open latents and edges.",
        "may-split": f"No {KINDS[plan.kind]} on a latent of every model is sure to settle "
        f"{plan.edge or 'an open latent or edge'}, but this one splits the models.",
        "beyond-reach": f"No {KINDS[plan.kind]} on a latent of every model tells the models apart: "
        "all predict the same of each.",
        "inconsistent": "Inconsistent: no model fits.",
        "unknown": "Unknown: the plan is not finished.",
    }[plan.verdict]


def _leaves_aside(plan: ScreenPlan) -> bool:
    return bool(plan.redundant) and plan.goal != plan.redundant


def _legend(plan: ScreenPlan) -> Iterator[str]:
    told = (own for step in plan.steps for outcome in step.outcomes for own in (*outcome.present, *outcome.absent))
    features = [*filter(None, [plan.edge]), *told, *plan.goal, *plan.missed, *plan.never_cut]
    latents = {name: children for own in features for name, children in zip(own.latents, own.children)}
    return shortened(f"{name} causes {', '.join(latents[name])}" for name in in_natural_order(latents))


@lines_of.register
def plan_lines(plan: ScreenPlan) -> Iterator[Block]:
    yield _headline(plan)
    yield from cut_short(plan.stopped)
    if plan.redundant and not _leaves_aside(plan):
        yield "Only redundant latents are open: each has just the children that some others share."
    for step in plan.steps:
        yield from _step_lines(step)
    if plan.verdict == "partial":
        yield from section("No single intervention is sure to settle", [listed(plan.beyond_reach, 30)])
    title = "An open latent cannot be aimed at, but it would be in every model if an experiment showed this"
    yield from section(title, map(_lead_line, plan.leads))
    yield from section("Not yet put to the test", _untested_lines(plan))
    if _leaves_aside(plan):
        title = "Left aside: open latents with just the children that some others share"
        yield from section(title, [listed(plan.redundant)])
    yield from section("The latents, named as by `solve`", _legend(plan))
    if plan.diagnosis:
        yield from diagnosis_lines(plan.diagnosis, plan.assumptions)
    yield from scope_lines(plan.assumptions, plan.max_latents, *(TERMS if plan.goal or plan.steps else ()))


def feature_json(feature: Feature) -> Json:
    return {"latents": list(feature.latents), "children": list(map(list, feature.children))}


def _features(features: Iterable[Feature]) -> list[Json]:
    return list(map(feature_json, features))


def _outcome_json(outcome: Prediction) -> Json:
    readings = [
        {"variable": own.variables[0], "shifted": own.holds}
        if len(own.variables) == 1
        else {"pair": list(own.variables), "dependent": own.holds}
        for own in outcome.readings
    ]
    return {"readings": readings, "present": _features(outcome.present), "absent": _features(outcome.absent)}


def _step_json(step: Step) -> Json:
    return {
        "targets": _features(step.targets),
        "children": list(step.children),
        "kind": step.kind,
        "settles": _features(step.settles),
        "outcomes": list(map(_outcome_json, step.outcomes)),
    }


@json_of.register
def plan_json(plan: ScreenPlan) -> Json:
    return {
        "verdict": plan.verdict,
        "assumptions": dict(plan.assumptions),
        "scope": scope_json(plan.max_latents),
        "intervention": plan.kind,
        "edge": plan.edge and feature_json(plan.edge) | {"status": plan.status},
        "goal": _features(plan.goal),
        "redundant": _features(plan.redundant),
        "steps": list(map(_step_json, plan.steps)),
        "beyond_reach": _features(plan.beyond_reach),
        "missed": _features(plan.missed),
        "never_cut": _features(plan.never_cut),
        "leads": [
            {"latent": feature_json(lead.latent), "kind": lead.kind, "environment": write_environment(lead.environment)}
            for lead in plan.leads
        ],
        **(diagnosis_json(plan.diagnosis) if plan.diagnosis else {}),
        "stopped": plan.stopped,
    }
