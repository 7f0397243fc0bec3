"""The answers of `plan`."""

from collections.abc import Iterable, Iterator, Sequence

from causalsat.core.names import lists, names_in, plural
from causalsat.core.numbers import number_text, plain
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.experiments import write_design
from causalsat.linear.inquiry import EdgeFinding
from causalsat.linear.planning import SettlingPlan
from causalsat.mixed.planning import Plan
from causalsat.report import json_of, lines_of
from causalsat.report.designs import pair_lines
from causalsat.report.linear import (
    FAITHFULNESS,
    LEGEND,
    ON_Z3,
    ROUNDED,
    edge_text,
    packed,
    reasons_json,
    reasons_lines,
    restriction_lines,
    scope_json,
    scope_lines,
)
from causalsat.report.prose import cut_short, headline, scope, section, shortened, table

ESTIMATED = (
    "This starts from an estimate, not a proof: it takes as true the statuses that `solve` estimates, and counts only "
    "the interventions that were seen to work."
)
BY_EQUATIONS = (
    "by their effects and covariances, if they fix its value in a linear model by setting its cause or an instrument,",
    "  by a regression, or by the equations of all parents (these rules are sufficient, but there are other ways)",
)
BY_INDEPENDENCES = "or by their d-separations: no two graphs that fit so far agree on all of those, and differ on it"
BY_GRAPHS_ALONE = "  (there, a graph fits if it has the settled edges and {}; its numbers are not checked)"
GROUPS = "settles", "determines", "beyond_reach", "undecided", "implied"


def _run(plan: Plan, goal: str) -> str:
    return f"Run {plural(len(plan.experiments), 'further experiment')} to {goal}, at a cost of {plain(plan.cost)}."


def _verdict_lines(plan: Plan, run: str, such: str = "") -> Iterator[str]:
    """What to run, whether that is the cheapest, and how it stands to the budget. `such` narrows the word "plan"."""
    if plan.budget is not None and plan.cost > plan.budget:
        found = "does it" if plan.within_budget is False else "was found, though one may exist"
        yield f"Over budget: no plan{such} that costs at most {plain(plan.budget)} {found}."
    yield run + (
        f" That is within the budget of {plain(plan.budget)}." if plan.budget is not None and plan.within_budget else ""
    )
    floor = f", but none{such} costs less than {plain(plan.least)}" if plan.least else ""
    yield f"No cheaper plan{such} does." if plan.optimal else f"A cheaper plan may exist{floor}."


def _experiment_lines(plan: Plan) -> Iterator[Block]:
    names = plan.evidence.variables
    rows = (
        (
            f"intervene on {', '.join(names_in(experiment.intervened, names)) or 'nothing'}",
            f"and observe {', '.join(names_in(experiment.observed, names))}",
        )
        for experiment in plan.experiments
    )
    return section("Experiments", table(rows))


@lines_of.register
def plan_lines(plan: Plan) -> Iterator[Block]:
    if not plan.missing:
        yield "The pair condition is met already. Edges may still be open: `plan` without --pairs looks at those."
    elif not plan.experiments:
        yield "No allowed experiment satisfies any of the missing pairs."
    else:
        goal = "satisfy every pair that can be reached" if plan.unreachable else "complete the pair condition"
        yield from _verdict_lines(plan, _run(plan, goal))
    yield from cut_short(plan.stopped)
    yield from _experiment_lines(plan)
    yield from section("Pairs that no allowed experiment can reach", pair_lines(plan.unreachable))
    yield from (
        "",
        "A pair (x, y) is satisfied by intervening on x and observing y. With all pairs, the effects determine",
    )
    yield "every coefficient of a model without unit cycles. Under faithfulness, fewer experiments may do."


@json_of.register
def plan_json(plan: Plan) -> Json:
    return {
        "experiments": [write_design(experiment, plan.evidence.variables) for experiment in plan.experiments],
        "cost": plain(plan.cost),
        "optimal": plan.optimal,
        "least_cost": plain(plan.least),
        "budget": None if plan.budget is None else plain(plan.budget),
        "within_budget": plan.within_budget,
        "missing_pairs": lists(plan.missing),
        "unreachable_pairs": lists(plan.unreachable),
        "stopped": plan.stopped,
    }


def _subject(plan: SettlingPlan, findings: Sequence[EdgeFinding]) -> str:
    what = edge_text(plan.target) if plan.target else plural(len(findings), "edge")
    return f"the {'value' if len(findings) == 1 else 'values'} of {what}" if plan.goal.values else what


def _settled_line(plan: SettlingPlan) -> str:
    target, by = plan.target, "by the estimate, " * plan.standing.estimated
    if not target:
        return f"No further experiment is needed: {by}every edge is settled{', with its value' * plan.goal.values}."
    line = f"No further experiment is needed: {by}{edge_text(target)} is {target.status}"
    if target.status == "absent":
        return f"{line}."
    if target.value is not None:
        return f"{line}, and its value is {number_text(target.value)}."
    return (
        f"{line}, and `solve` estimates its value." if target.determined else f"{line}. --values plans for its value."
    )


def _implied_reason(plan: SettlingPlan) -> str:
    if plan.standing.estimated:
        return "the experiments so far would do, with more rows"
    return "the evidence so far decides, though which way was not found"


def _headlines(plan: SettlingPlan) -> Iterator[str]:
    such = " of the kind below"
    match plan.verdict:
        case "inconsistent":
            yield f"{headline('inconsistent', 0, 0)} No further experiment can mend that."
        case "settled":
            yield _settled_line(plan)
        case "implied":
            yield f"Still open: {_subject(plan, plan.implied)}. No new design is called for: {_implied_reason(plan)}."
        case "beyond-reach":
            yield f"Still open: no allowed plan{such} is sure to settle {_subject(plan, plan.beyond_reach)}."
        case "unknown":
            yield f"Unknown: no plan was found for {_subject(plan, plan.undecided)}, and none was ruled out."
        case _:
            yield from _verdict_lines(plan, _run(plan, f"settle {_subject(plan, plan.settles)}"), such)
            if left := len(plan.beyond_reach + plan.undecided + plan.implied):
                yield f"That may leave {plural(left, 'edge')} open."


def _notes(plan: SettlingPlan) -> list[str]:
    standing = plan.standing
    is_rounded = plan.evidence.is_rounded and not standing.estimated
    return [ESTIMATED] * standing.estimated + [ROUNDED] * is_rounded + [ON_Z3] * standing.rests_on_z3


def _methods(plan: SettlingPlan) -> list[str]:
    """How a plan may settle a feature. "Cheapest" and "no plan" are proved of such plans only."""
    if plan.verdict in ("inconsistent", "settled"):
        return []
    lines, estimated = [*BY_EQUATIONS], plan.standing.estimated
    if plan.by_independences:
        fitting = BY_GRAPHS_ALONE.format("meets the assumptions" if estimated else "the evidence's d-separations")
        lines += [BY_INDEPENDENCES, *[fitting] * (estimated or plan.evidence.is_algebraic)]
    return lines


def _scope(plan: SettlingPlan) -> tuple[Iterator[Block], Json]:
    evidence = plan.evidence
    if not plan.standing.estimated:
        return scope_lines(evidence), scope_json(evidence)
    text, faithfulness = "the linear models that agree with the estimate", evidence.assumptions.faithfulness
    lines = [
        f"{FAITHFULNESS[faithfulness]} (faithfulness: {faithfulness})",
        *restriction_lines(evidence),
        "the new experiments randomise their targets independently, and cut them off from their causes",
    ]
    return scope(text, lines), {"variables": len(evidence.variables), "total_effects_are_paths": False, "text": text}


def _edges(title: str, findings: Iterable[EdgeFinding]) -> Iterator[Block]:
    return section(title, shortened(packed(map(edge_text, findings))))


@lines_of.register
def settling_lines(plan: SettlingPlan) -> Iterator[Block]:
    yield from _headlines(plan)
    yield from cut_short(plan.stopped)
    if plan.verdict != "inconsistent":
        yield LEGEND
    yield from _experiment_lines(plan)
    yield from _edges("Settled whatever the outcome, with the value", plan.determines)
    yield from _edges(
        "Settled whatever the outcome, as present or absent; the value may stay open",
        sorted(set(plan.settles) - set(plan.determines), key=plan.settles.index),
    )
    if not plan.target:
        yield from _edges("No allowed plan of the kind below is sure to settle", plan.beyond_reach)
        yield from _edges("Unknown: no plan was found for", plan.undecided)
        yield from _edges(f"Open, but {_implied_reason(plan)}", plan.implied)
    title = "The kind of plan: its experiments, chosen at once and free of sampling error, settle an edge or effect"
    yield from section(title, _methods(plan))
    yield from reasons_lines("These cannot all hold", plan.standing.conflict, plan.evidence)
    yield from section("Notes", plan.standing.notes)
    for note in _notes(plan):
        yield from ("", note)
    yield from _scope(plan)[0]


def _feature_json(finding: EdgeFinding) -> Json:
    return {"from": finding.cause, "to": finding.effect, "type": finding.type, "status": finding.status}


@json_of.register
def settling_json(plan: SettlingPlan) -> Json:
    target = plan.target
    return {
        "verdict": plan.verdict,
        "target": target
        and _feature_json(target) | {"value": None if target.value is None else number_text(target.value)},
        "values": plan.goal.values,
        **plan_json(plan),
        **{group: list(map(_feature_json, getattr(plan, group))) for group in GROUPS},
        "by_independences": plan.by_independences,
        "estimated": plan.standing.estimated,
        "assumptions": dict(vars(plan.evidence.assumptions)),
        "scope": _scope(plan)[1],
        **reasons_json("conflict", plan.standing.conflict, plan.evidence),
        "rests_on_z3": plan.standing.rests_on_z3,
        "notes": [*plan.standing.notes, *_notes(plan)],
    }
