"""The answer of `identify` on evidence, as text and as JSON."""

from collections.abc import Iterator

from causalsat.core.names import names_in
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.effects.formulas import ONE, variables_in
from causalsat.effects.identifying import Identification
from causalsat.effects.uncertain import EvidenceIdentification
from causalsat.report import json_of, lines_of
from causalsat.report.effects import (
    answer_json,
    check_headline,
    data_assumptions,
    estimand_lines,
    explanation_lines,
    failure_lines,
    hedge_json,
    rivals_json,
    rivals_lines,
)
from causalsat.report.prose import cut_short, scope, section
from causalsat_encodings.boolean.bitsets import union

MODELS = "all causal models on acyclic graphs that fit the evidence"
FAITHFULNESS = {
    "full": "each independence in the evidence is a d-separation",
    "rules": "the independences in the evidence rule out edges only by the rules of faithfulness",
    "none": "an independence in the evidence rules out no edge",
}


def _assumptions(answer: EvidenceIdentification) -> Iterator[str]:
    assumed = answer.evidence.assumptions
    yield FAITHFULNESS[assumed.faithfulness]
    yield from ["there is no hidden common cause"] * (not assumed.confounding)
    yield from [f"no variable has more than {assumed.max_degree} edges"] * (assumed.max_degree is not None)
    yield from ["the edges that are required and forbidden are right"] * any(answer.evidence.background())
    yield from ["numbers count only by the independences that they imply"] * answer.evidence.has_numbers
    yield from data_assumptions(answer.question)


def _outcome(case: Identification) -> str:
    if case.verdict == "identified":
        return f"{case.question} = {case.formula}"
    return f"{case.question} is not identifiable" if case.verdict == "not-identified" else "no formula was found"


def _headline(answer: EvidenceIdentification) -> str:
    effect, what = answer.question, "the value of" if answer.rivals else "whether the data give"
    return {
        "identified": f"Identified: one formula gives {effect} in every graph that fits.",
        "not-identified": f"Not identified: in no graph that fits is {effect} identifiable.",
        "open": f"Open: {what} {effect} depends on which graph is true.",
        "inconsistent": "Inconsistent: no acyclic graph fits. `solve --assume acyclic` shows a conflict.",
        "unknown": f"Unknown: no formula for {effect} was shown to hold in every graph that fits, nor that none does.",
    }[answer.verdict]


@lines_of.register
def evidence_lines(answer: EvidenceIdentification) -> Iterator[Block]:
    yield from check_headline(answer, " in every graph that fits")
    yield from [""] * bool(answer.check)
    yield _headline(answer)
    if answer.verdict == "identified":
        yield from estimand_lines(answer, answer.adjustment, is_of_one_graph=False)
    yield from cut_short(answer.stopped)
    needed = variables_in(answer.estimand or ONE) & ~union(e.measured for e in answer.evidence.experiments)
    if needed and answer.evidence.experiments:
        unmeasured = ", ".join(names_in(needed, answer.question.names))
        yield f"It needs data on {unmeasured}, which no experiment has measured."
    is_passive = answer.question.targets == [0]
    if answer.verdict != "identified" and is_passive and any(e.intervened for e in answer.evidence.experiments):
        yield "The experiments only narrowed the graphs. To use their distributions too, name them with --experiments."
    if answer.counterexample:
        yield from section("A graph that fits, in which the formula is wrong", [answer.counterexample.edges_text()])
    yield from failure_lines(answer)
    for title, case in zip(["A graph that fits", "Another"], answer.cases):
        yield from section(title, [case.graph.edges_text(), _outcome(case)])
    if answer.rivals:
        yield from rivals_lines(answer.rivals, answer.question)
    elif answer.cases:
        yield from explanation_lines(answer.cases[-1])
    yield from scope(MODELS, _assumptions(answer))


@json_of.register
def evidence_json(answer: EvidenceIdentification) -> Json:
    last = answer.cases[-1] if answer.cases else None
    found = answer_json(answer, answer.adjustment)
    if answer.check:
        found["check"]["graph"] = answer.counterexample and answer.counterexample.to_json()
    return found | {
        "graphs": [
            {"graph": case.graph.to_json(), "verdict": case.verdict, "formula": case.formula} for case in answer.cases
        ],
        "hedge": last and hedge_json(last),
        **rivals_json(answer.rivals or (last.explanation.rivals if last else None)),
        "assumptions": list(_assumptions(answer)),
        "scope": {"text": MODELS},
        "stopped": answer.stopped,
    }
