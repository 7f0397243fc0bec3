"""Estimates of a linear model from experiments with sampling error."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import isfinite

from causalsat.core.names import Names, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.data.estimation.answer import EstimatedFinding, EstimatedWhy, LinearEstimate
from causalsat.data.estimation.confidence import ConfidenceInterval
from causalsat.data.estimation.statements import effects_of
from causalsat.formats.documents import to_data
from causalsat.formats.linear import write_model
from causalsat.report import json_of, linear, lines_of
from causalsat.report.fit import WARNING, failure_lines, fit_json, fit_sentence
from causalsat.report.prose import cut_short, scope, section, shortened, table

CLASS = "a linear model with these targets and assumptions"
BASES = {
    "knowledge": "by what you require, forbid or assume",
    "design": "by the design of the experiments, with no use of faithfulness",
    "sparsity": "under faithfulness: so it is in every sparse graph found that fits about as well as the best",
}


def interval_json(interval: ConfidenceInterval | None) -> Json | None:
    """An estimate and its interval. JSON has no infinity, so an infinite end is null."""
    if interval is None:
        return None
    error, low, high = (number if isfinite(number) else None for number in (interval.error, *interval.ends))
    return {"value": interval.value, "error": error, "interval": [low, high]}


def interval_cells(interval: ConfidenceInterval | None) -> tuple[str, str]:
    if interval is None:
        return "", "its size is not identified"
    if not isfinite(interval.error):
        return "", "the instruments are too weak to bound its size"
    return f"{interval.value:+.3g}", "from {:.3g} to {:.3g}".format(*interval.ends)


def _rows(findings: Iterable[EstimatedFinding]) -> Iterator[str]:
    """A table of the findings, the clearest first."""
    ranked = sorted(
        findings,
        key=lambda finding: (
            -abs(finding.estimate.value) / (finding.estimate.error or 1e-300) if finding.estimate else 0
        ),
    )
    return table(
        (
            linear.edge_text(finding),
            *interval_cells(finding.estimate),
            {"sparsity": "*", "knowledge": "required"}.get(finding.basis or "", ""),
            "" if finding.frequency is None else f"in {finding.frequency:.0%} of resamples",
        )
        for finding in ranked
    )


def _first(names: Names) -> str:
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4)


def _open_lines(answer: LinearEstimate) -> Iterator[str]:
    unsettled = [edge for edge in answer.edges if edge.status in ("open", "unknown")]
    linked = set(map(frozenset, answer.linked))
    others = [edge for edge in unsettled if frozenset((edge.cause, edge.effect)) not in linked]
    if linked:
        yield "linked, by an edge whose direction or kind is open:"
        yield from (f"  {line}" for line in shortened(linear.packed(f"{u} -- {v}" for u, v in answer.linked), 4))
    if len(others) > 12:
        yield plural(len(others), "other edge" if linked else "edge")
    else:
        yield from linear.packed(map(linear.edge_text, others))
    if unsettled and (targets := answer.next_targets):
        yield f"To settle more, intervene on {_first(targets)}"
    if unsettled and answer.more_rows:
        yield f"About {answer.more_rows:,} times the rows would settle half of the open edges that have an interval"


def _meaning_lines(answer: LinearEstimate) -> Iterator[str]:
    testing, bases = answer.testing, {(edge.status, edge.basis) for edge in answer.edges}
    if ("present", "design") in bases:
        yield f"present: shown by the design; about {100 * testing.level:g}% of these may be false"
    if ("present", "sparsity") in bases:
        yield "*: in every sparse graph found that fits about as well as the best"
    if bases & {("absent", "design"), ("absent", "sparsity")}:
        yield f"absent: a standard deviation of the cause moves the effect by under {testing.negligible:g} of its own"


def _scope_lines(answer: LinearEstimate) -> Iterator[Block]:
    lines = ["an intervention changes only its targets' equations"]
    if answer.taken_as_randomised:
        lines += [f"the targets were randomised in {_first(answer.taken_as_randomised)}"]
    if any(edge.basis == "sparsity" for edge in answer.edges):
        lines += ["effects do not cancel (faithfulness) and feedback dies down, for * and for some absent edges"]
    lines += linear.restriction_lines(answer.evidence)
    return scope(_scope(answer)["text"], lines)


def _scope(answer: LinearEstimate) -> Json:
    size = len(answer.evidence.variables)
    return {"variables": size, "text": f"linear models on these {plural(size, 'variable')}"}


@lines_of.register
def estimate_lines(answer: LinearEstimate) -> Iterator[Block]:
    present, absent = ([edge for edge in answer.edges if edge.status == status] for status in ("present", "absent"))
    unsettled = len(answer.edges) - len(present) - len(absent)
    rest = "unknown" if answer.stopped else "open"
    headline = f"Estimate: {plural(len(present), 'edge')} present, {len(absent):,} absent, {unsettled:,} {rest}."
    if answer.test_of_fit.is_rejected:
        yield f"{fit_sentence(answer.test_of_fit, CLASS)} What follows may be wrong."
        yield from (*failure_lines(answer.test_of_fit, 5), "", headline)
    else:
        yield from (headline, *[fit_sentence(answer.test_of_fit, CLASS)] * (not answer.stopped))
    yield from (*cut_short(answer.stopped), WARNING, linear.LEGEND)
    yield from section("Present, with 95% intervals", shortened(_rows(present), 25), "no edge")
    direct = {(edge.cause, edge.effect) for edge in present if edge.type == "directed"}
    totals = (
        total
        for total in answer.total_effects
        if total.status == "present" and (total.cause, total.effect) not in direct
    )
    yield from section("Total effects of other pairs", shortened(_rows(totals), 5))
    yield from section(rest.capitalize(), _open_lines(answer))
    if not present:
        guesses = (line for model in answer.models[:1] if model.numbers for line in linear.model_lines(model))
        yield from section("The best fit, as one guess", shortened(guesses, 8))
    yield from section("Meaning", _meaning_lines(answer))
    yield from section("Notes", shortened(answer.notes, 8))
    yield from _scope_lines(answer)


def _finding_json(finding: EstimatedFinding) -> Json:
    return linear.finding_json(finding) | {
        "estimate": interval_json(finding.estimate),
        "basis": finding.basis,
        "rules_out": finding.rules_out,
        "frequency": finding.frequency,
        "margin": None,
        "margin_exact": None,
    }


def _closing_json(answer: LinearEstimate) -> Json:
    return {
        "fit": fit_json(answer.test_of_fit),
        "level": answer.testing.level,
        "negligible": answer.testing.negligible,
        "assumptions": dict(vars(answer.evidence.assumptions)),
        "scope": _scope(answer),
        "rests_on_z3": False,
        "notes": [WARNING, *answer.notes],
        "certificate": None,
        "stopped": answer.stopped,
    }


@json_of.register
def estimate_json(answer: LinearEstimate) -> Json:
    evidence = answer.evidence
    experiments = (
        replace(x, effects=x.effects or effects_of(responses))
        for x, responses in zip(evidence.experiments, answer.responses)
    )
    return {
        "verdict": answer.verdict,
        "count": answer.count,
        "listed_all": answer.listed_all,
        "cost": answer.cost,
        "optimal": answer.optimal,
        "resamples": answer.resamples,
        "edges": list(map(_finding_json, answer.edges)),
        "total_effects": list(map(_finding_json, answer.total_effects)),
        "variances": list(map(_finding_json, answer.variances)),
        "estimate": True,
        "at_least": len(answer.models),
        "models": list(map(write_model, answer.models)),
        "linked": list(map(list, answer.linked)),
        "next_targets": list(answer.next_targets),
        "more_rows": answer.more_rows,
        "taken_as_randomised": list(answer.taken_as_randomised),
        "penalty": 0,
        "overruled": [],
        "evidence": to_data(replace(evidence, experiments=tuple(experiments))),
        **_closing_json(answer),
    }


def _reasons(why: EstimatedWhy) -> Iterator[str]:
    finding, answer = why.finding, why.answer
    if finding.basis:
        yield f"It is settled {BASES[finding.basis]}."
    if finding.estimate and isfinite(finding.estimate.error):
        yield "Its number is about {}, with a 95% interval {}.".format(*interval_cells(finding.estimate))
    elif not finding.basis:
        yield "The design puts no bound on its number."
    if finding.rules_out:
        yield f"The data rule out a size of {finding.rules_out:.3g} or more."
    if not finding.basis and finding.cause in answer.next_targets:
        yield f"An experiment on {finding.cause} would help."


@lines_of.register
def why_lines(why: EstimatedWhy) -> Iterator[Block]:
    yield f"{linear.edge_text(why.finding)} is {why.finding.status}."
    yield from [fit_sentence(why.answer.test_of_fit, CLASS)] * why.answer.test_of_fit.is_rejected
    yield from (*cut_short(why.stopped), *_reasons(why), WARNING)
    for title, model in zip(("A good fit with it", "A good fit without it"), why.models):
        yield from section(title, linear.model_lines(model))
    yield from _scope_lines(why.answer)


@json_of.register
def why_json(why: EstimatedWhy) -> Json:
    found = _finding_json(why.finding)
    reasons = {"reasons": [{"text": line} for line in _reasons(why)], "models": list(map(write_model, why.models))}
    return found | {"number": found["estimate"], "estimate": True} | reasons | _closing_json(why.answer)
