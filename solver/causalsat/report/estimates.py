"""The nearest fit to evidence that may be wrong.

Weighted experiments need neither numpy nor measurement models, so those reports are imported where they are used.
"""

from collections.abc import Hashable, Iterable, Iterator

from causalsat.core.names import plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.data.estimating import LatentEstimate, NearestFit, NearestGraphFit, NearestMeasurementFit
from causalsat.engine.fitting import Margin
from causalsat.formats.documents import to_data
from causalsat.mixed.evidence import premise_weight
from causalsat.report import json_of, linear, lines_of
from causalsat.report.fit import WARNING, fit_json
from causalsat.report.prose import arrow, cut_short, section, shortened, table
from causalsat_encodings.mixed.graphs import possible_edges

MARGIN = "A margin is how much worse the best fit gets when an edge is changed."
UNPROVED = "A better fit may exist, so no status rests on this one; --effort 10 tries ten times as hard."


def trust_json(answer: NearestFit, edge: Hashable) -> Json:
    margin = answer.margins.get(edge)
    return {
        "margin": margin and float(margin.value),
        "margin_exact": margin and margin.exact,
        "frequency": answer.frequencies[edge] / answer.resamples if answer.resamples else None,
    }


def _margin_text(margin: Margin) -> str:
    return f"margin {'' if margin.exact else 'at most '}{float(margin.value):g}"


def _trust_cells(answer: NearestFit, edge: Hashable) -> list[str]:
    margin = answer.margins.get(edge)
    cells = [_margin_text(margin) if margin else ""] if answer.margins else []
    return cells + ([f"in {answer.frequencies[edge]} of {answer.resamples} resamples"] if answer.resamples else [])


def _overruled_premises(answer: NearestGraphFit) -> list[Json]:
    return [
        linear.premise_json(premise, answer.evidence) | {"weight": float(premise_weight(premise))}
        for premise in answer.overruled
    ]


def _overruled_pairs(answer: NearestMeasurementFit) -> list[Json]:
    found, observed = [], answer.evidence.observed
    for e, (x, y, dependent, weight) in sorted(answer.overruled, key=lambda placed: -placed[1].weight):
        name, pair = answer.evidence.environments[e].name or f"environment {e + 1}", [observed[x], observed[y]]
        text = f"in {name}: {linear.statement_text(x, y, 0, not dependent, observed)}"
        found.append({"environment": name, "pair": pair, "dependent": dependent, "weight": float(weight), "text": text})
    return found


def _graph_lines(answer: NearestGraphFit) -> Iterator[Block]:
    findings = dict(zip(possible_edges(len(answer.evidence.variables)), answer.best.edges))
    yield linear.LEGEND
    rows = (
        (linear.edge_text(finding), *_trust_cells(answer, edge))
        for edge, finding in findings.items()
        if finding.status == "present"
    )
    among = "best fit" if answer.optimal else "admissible graph"
    yield from section(f"Present in every {among}", table(rows), "no edge")
    yield from linear.unsettled_lines(list(findings.values()), among)
    yield from section("One best fit", (line for model in answer.best.models[:1] for line in linear.model_lines(model)))
    if answer.intervals:
        from causalsat.report.inference import interval_cells

        ranked = sorted(answer.intervals.items(), key=lambda pair: -abs(pair[1].value) / (pair[1].error or 1e-300))
        rows = ((linear.edge_text(findings[edge]), *interval_cells(interval)) for edge, interval in ranked)
        yield from section(
            "Coefficients that the design identifies, with 95% intervals, the clearest first", shortened(table(rows))
        )
    yield from ("", MARGIN) if answer.margins else ()


def _weighted_lines(answer: NearestFit, findings: Iterable[Block], overruled: list[Json]) -> Iterator[Block]:
    many = f"{'at least ' if answer.best.count is None else ''}{plural(max(1, answer.best.at_least), 'model')}"
    best = "the best fit" if answer.optimal else "the best fit found"
    yield f"Estimate: {best} overrules a weight of {float(answer.cost):g}, and is that of {many}."
    yield "No fit is better." if answer.optimal else UNPROVED
    yield from (*cut_short(answer.stopped), WARNING)
    yield from findings
    rows = ((f"{statement['weight']:g}", statement["text"]) for statement in overruled)
    yield from section(
        f"Overruled: {plural(len(overruled), 'statement')}, the heaviest first", shortened(table(rows), 10)
    )


def _no_fit_lines(answer: NearestFit) -> Iterator[str]:
    inconsistent = "Inconsistent: no model meets the hard evidence and the assumptions."
    yield inconsistent if answer.optimal else "Unknown: no fit was found."
    yield from cut_short(answer.stopped)


@lines_of.register
def graph_fit_lines(answer: NearestGraphFit) -> Iterator[Block]:
    if answer.is_found:
        yield from _weighted_lines(answer, _graph_lines(answer), _overruled_premises(answer))
    else:
        yield from _no_fit_lines(answer)
        yield from linear.reasons_lines("These cannot all hold", answer.best.conflict, answer.evidence)
    yield from section("Notes", shortened(answer.evidence.notes))
    yield from linear.scope_lines(answer.evidence, graphs_only=True)


def _measurement_lines(
    answer: NearestMeasurementFit, findings: Iterable[Block], bound: int | None, *assumed: str
) -> Iterator[Block]:
    from causalsat.report import measurement

    yield from findings if answer.is_found else _no_fit_lines(answer)
    if answer.margins:
        edges = (edge for edge in answer.best.models[0].edges if edge in answer.margins)
        rows = ((arrow(edge), _margin_text(answer.margins[edge])) for edge in edges)
        yield from (*section("Margins of the first model", table(rows)), "", MARGIN)
    yield from section("Notes", shortened(answer.evidence.notes))
    yield from measurement.scope_lines(answer.evidence.assumed, bound, *assumed)


@lines_of.register
def measurement_fit_lines(answer: NearestMeasurementFit) -> Iterator[Block]:
    from causalsat.report import latents

    findings = _weighted_lines(answer, latents.shared_lines(answer), _overruled_pairs(answer))
    penalty = f"each latent costs a penalty of {float(answer.evidence.penalty_per_latent):g}"
    return _measurement_lines(answer, findings, answer.bound, penalty)


@lines_of.register
def latent_estimate_lines(answer: LatentEstimate) -> Iterator[Block]:
    from causalsat.report import latents

    bound = answer.evidence.assumptions.max_latents
    return _measurement_lines(answer, latents.table_lines(answer), bound, *latents.closing_lines(answer))


def _closing_json(answer: NearestFit, overruled: list[Json]) -> Json:
    return {
        "verdict": answer.verdict,
        "estimate": True,
        "cost": None
        if not answer.is_found
        else int(answer.cost)
        if answer.cost.denominator == 1
        else float(answer.cost),
        "optimal": answer.optimal,
        "fit": fit_json(answer.test_of_fit),
        "overruled": overruled,
        "resamples": answer.resamples,
        "notes": [WARNING, *answer.evidence.notes],
        "evidence": to_data(answer.evidence),
        "stopped": answer.stopped,
    }


@json_of.register
def graph_fit_json(answer: NearestGraphFit) -> Json:
    found: Json = json_of(answer.best) | {
        "penalty": 0,
        "scope": linear.scope_json(answer.evidence, graphs_only=True),
    }
    for edge, finding in zip(possible_edges(len(answer.evidence.variables)), found["edges"]):
        finding |= trust_json(answer, edge) | {"estimate": None}
        if edge in answer.intervals:
            from causalsat.report.inference import interval_json

            finding["estimate"] = interval_json(answer.intervals[edge])
    return found | _closing_json(answer, _overruled_premises(answer))


def _measurement_json(answer: NearestMeasurementFit, more: Json) -> Json:
    from causalsat.report import measurement

    evidence = answer.evidence
    edges = answer.best.models[0].edges if answer.models else ()
    return {
        **(
            json_of(answer.best)
            if answer.is_found
            else {"models": [], "count": None, "listed_all": False, "classes": None}
        ),
        "assumptions": evidence.assumed,
        "scope": measurement.scope_json(answer.bound),
        "penalty": float(answer.penalty),
        "penalty_per_latent": float(evidence.penalty_per_latent),
        "margins": [{"from": u, "to": v, **trust_json(answer, (u, v))} for u, v in edges],
        **more,
        **_closing_json(answer, _overruled_pairs(answer)),
    }


@json_of.register
def measurement_fit_json(answer: NearestMeasurementFit) -> Json:
    return _measurement_json(answer, {})


@json_of.register
def latent_estimate_json(answer: LatentEstimate) -> Json:
    from causalsat.report import latents, measurement

    testing = answer.evidence.tests.testing
    more = {
        "scope": measurement.scope_json(answer.evidence.assumptions.max_latents),
        "assumptions_rejected": answer.settled.is_contradictory,
        "level": testing.level,
        "negligible": testing.negligible,
        "shifts": latents.shifts_json(answer),
    }
    return _measurement_json(answer, more)
