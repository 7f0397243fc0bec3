"""Answers about experiments on a linear model."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import singledispatch

from causalsat.core.names import Names, braces, names_in, plural
from causalsat.core.numbers import Number, approximate, number_text
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.experiments import write_design, write_effect, write_statement
from causalsat.formats.linear import write_model
from causalsat.linear.inquiry import EdgeFinding, Reasons, Why
from causalsat.linear.model import as_linear
from causalsat.linear.solving import LinearAnswer
from causalsat.mixed.evidence import Background, ExperimentalEffect, Experiments, Said, StatedPremise, Statement
from causalsat.mixed.model import MixedGraph
from causalsat.report import json_of, lines_of
from causalsat.report.prose import certificate_lines, cut_short, headline, scope, section, shortened, table
from causalsat.report.shares import NO_PROBABILITY, share_json, share_text
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, TOTAL
from causalsat_encodings.mixed.rules import DirectedPath, Inference

ARROWS = {DIRECTED: "->", CONFOUNDED: "<->", TOTAL: "~>"}
LEGEND = "x -> y is a direct effect, x <-> y is a hidden common cause, and x ~> y is the total effect of x on y."
FAITHFULNESS = {
    "none": "effects may cancel, so an independence says nothing of the graph by itself",
    "rules": "an independence rules out the paths that the rules of Hyttinen, Eberhardt and Hoyer name",
    "full": "each independence or zero effect in the evidence is a d-separation",
}
RESTRICTIONS = {
    "acyclic": "there is no feedback",
    "confounding": "there is no hidden common cause",
    "max_degree": "no variable has more than {} edges",
}
ROUNDED = (
    "Decimals were taken as rounded, so nothing here rests on their last digits. If they are exact, write fractions or "
    "`exact: true`. If they are estimates, give a covariance its `samples`, or an effect its standard error."
)
ESTIMATED = "This is an estimate, not a proof: it takes as true the statements that the best fit found keeps."
ON_Z3 = "Part of this rests on z3's word that some equations have no real solution, for which it gives no proof."


def edge_text(finding: EdgeFinding) -> str:
    if finding.cause == finding.effect:
        return f"error variance of {finding.cause}"
    return f"{finding.cause} {ARROWS[finding.type]} {finding.effect}"


def _value_text(value: Number) -> str:
    text = number_text(value)
    return text if isinstance(value, Fraction) and len(text) < 12 else f"{text} (about {approximate(value, 4)})"


def model_lines(graph: MixedGraph) -> Iterator[str]:
    model = as_linear(graph)
    for edges, arrow in (model.edges, "->"), (model.confounded, "<->"):
        texts = [f"{u} {arrow} {v}" + ("" if x is None else f" = {number_text(x)}") for (u, v), x in edges.items()]
        yield from packed(texts)
    if model.variances:
        yield "error variances: " + ", ".join(f"{x} = {number_text(value)}" for x, value in model.variances.items())
    if not model.numbers:
        yield "no edges"


def scope_json(evidence: Experiments, *, graphs_only: bool = False) -> Json:
    models = "weakly stable linear models" if evidence.is_algebraic and not graphs_only else "graphs"
    return {
        "variables": len(evidence.variables),
        "total_effects_are_paths": graphs_only or (models == "graphs" and evidence.assumptions.faithfulness != "none"),
        "text": f"all {models} on these {plural(len(evidence.variables), 'variable')}",
    }


def restriction_lines(evidence: Experiments) -> Iterator[str]:
    for name, value in evidence.assumptions.restrictions.items():
        yield f"{RESTRICTIONS[name].format(value)} ({name}: {str(value).lower()})"
    if evidence.knowledge or evidence.confounded:
        yield "the required and forbidden edges and the tiers are right"


def scope_lines(evidence: Experiments, *, graphs_only: bool = False) -> Iterator[Block]:
    assumed = evidence.assumptions
    lines = [f"{FAITHFULNESS[assumed.faithfulness]} (faithfulness: {assumed.faithfulness})"]
    lines += restriction_lines(evidence)
    lines += ["intervened variables are randomised independently, and lose their causes"]
    if (
        evidence.is_algebraic
        and not graphs_only
        and any(experiment.statements and not experiment.covariance.matrix for experiment in evidence.experiments)
    ):
        lines[-1] += "; their variance is 1 where no covariance shows it"
    if any(experiment.soft_targets for experiment in evidence.experiments):
        lines += ["the targets of a soft experiment keep their causes instead; what it shifts is not used"]
    if scope_json(evidence, graphs_only=graphs_only)["total_effects_are_paths"]:
        lines += ["a total effect is present wherever a directed path is, as if paths never cancelled"]
    lines += ["each decimal is within half a unit of its last digit, and other numbers are exact"] * evidence.is_rounded
    return scope(scope_json(evidence, graphs_only=graphs_only)["text"], lines)


def statement_text(x: int, y: int, given: int, independent: bool, names: Names) -> str:
    condition = f" given {braces(names_in(given, names))}" if given else ""
    return f"{names[x]} and {names[y]} are {'independent' if independent else 'dependent'}{condition}"


def premise_json(premise: StatedPremise, evidence: Experiments) -> Json:
    """A premise as its document has it, and as `text`."""
    (k, said), names = premise, evidence.variables
    if isinstance(said, Background):
        u, arrow, v = names[said.edge.u], ARROWS[said.edge.type], names[said.edge.v]
        text = f"{u} {arrow} {v} is {'required' if said.present else 'forbidden'} ({said.source})"
        return {said.source: [u, v], "text": text}
    if k is None:
        value = evidence.assumptions.restrictions[name := str(said)]
        return {"assumption": name, "value": value, "text": f"assumed: {RESTRICTIONS[name].format(value)} ({name})"}
    key, entry, text = _result(said, names)
    experiment = evidence.experiments[k]
    return {"experiment": write_design(experiment, names), key: entry, "text": f"in {experiment.label(names)}: {text}"}


@singledispatch
def _result(said: Said, names: Names) -> tuple[str, object, str]:
    """Something that an experiment showed: its key in a document, its entry there, and its text."""
    return "covariance", True, "the covariance"


@_result.register
def _(said: Statement, names: Names) -> tuple[str, object, str]:
    key = "independent" if said.independent else "dependent"
    return key, write_statement(said, names), statement_text(*said[:4], names)


@_result.register
def _(said: ExperimentalEffect, names: Names) -> tuple[str, object, str]:
    text = f"the effect of {names[said.cause]} on {names[said.effect]} is {said.value}"
    return "effect", write_effect(said, names), text


def _inference_text(inference: Inference, names: Names) -> str:
    def effect(path: DirectedPath) -> str:
        held = ", ".join(names_in(path.avoided | 1 << path.start, names))
        return f"t({names[path.start]} ~> {names[path.end]} || {held})"

    (intervened, x, given, y), _ = inference.premises[0]
    premise = f"{statement_text(x, y, given, True, names)} under do({', '.join(names_in(intervened, names))})"
    return f"rule {inference.rule}: {' * '.join(map(effect, inference.paths))} = 0, because {premise}"


def reasons_lines(title: str, reasons: Reasons | None, evidence: Experiments) -> Iterator[Block]:
    if reasons:
        yield from section(
            title, shortened(premise_json(premise, evidence)["text"] for premise in reasons.premises), "nothing more"
        )
        yield "Each of them is needed." if reasons.minimal else "Some of them may not be needed."
        yield from section(
            "By way of", shortened(_inference_text(inference, evidence.variables) for inference in reasons.inferences)
        )


def reasons_json(key: str, reasons: Reasons | None, evidence: Experiments) -> Json:
    if not reasons:
        return {}
    return {
        key: [premise_json(premise, evidence) for premise in reasons.premises],
        f"{key}_minimal": reasons.minimal,
        f"{key}_rules": [
            {"rule": inference.rule, "text": _inference_text(inference, evidence.variables)}
            for inference in reasons.inferences
        ],
    }


def _notes(answer: LinearAnswer | Why) -> list[str]:
    return (
        [ROUNDED] * answer.evidence.is_rounded
        + [ON_Z3] * answer.rests_on_z3
        + [ESTIMATED] * (isinstance(answer, Why) and answer.estimated)
    )


def _closing_lines(answer: LinearAnswer | Why) -> Iterator[Block]:
    yield from reasons_lines("These cannot all hold", answer.conflict, answer.evidence)
    for note in _notes(answer):
        yield from ("", note)
    yield from scope_lines(answer.evidence)
    yield from certificate_lines(answer.certificate)


def _closing_json(answer: LinearAnswer | Why) -> Json:
    return {
        "assumptions": dict(vars(answer.evidence.assumptions)),
        "scope": scope_json(answer.evidence),
        "models": list(map(write_model, answer.models)),
        **reasons_json("conflict", answer.conflict, answer.evidence),
        "rests_on_z3": answer.rests_on_z3,
        "notes": _notes(answer),
        "certificate": answer.certificate,
        "stopped": answer.stopped,
    }


def _present_row(finding: EdgeFinding, evidence: Experiments) -> tuple[str, str]:
    if finding.value is not None:
        return edge_text(finding), f"= {_value_text(finding.value)}"
    if finding.bounds:
        return edge_text(finding), "its value is between {:.12g} and {:.12g}".format(*finding.bounds)
    unsettled = "its value is not determined" if finding.determined is False else "its value is unknown"
    return edge_text(finding), unsettled * evidence.has_numbers


def packed(items: Iterable[str]) -> Iterator[str]:
    """The items, several to a line."""
    line = ""
    for item in items:
        if line and len(line) + len(item) > 100:
            yield line
            line = ""
        line += f",  {item}" if line else item
    yield from [line] if line else []


def unsettled_lines(edges: Sequence[EdgeFinding], among: str = "model") -> Iterator[Block]:
    """The sections on the edges that are open, unknown or absent."""

    def having(status: str) -> Iterator[str]:
        return shortened(packed(edge_text(edge) for edge in edges if edge.status == status))

    yield from section(f"Open: in some {among}s and not in others", having("open"))
    yield from section("Unknown: not decided", having("unknown"))
    absent = sum(edge.status == "absent" for edge in edges)
    yield from section(
        f"Absent from every {among}", having("absent") if absent <= 30 else [f"the other {absent:,} edges"]
    )


def _share(answer: LinearAnswer, edge: EdgeFinding) -> Fraction | None:
    return answer.shares.get((edge.cause, edge.effect, edge.type))


def _edge_lines(answer: LinearAnswer) -> Iterator[Block]:
    """The edges that are not present, with their shares if those were counted."""
    shares = {edge: share for edge in answer.edges if edge.status == "open" and (share := _share(answer, edge))}
    if shares:
        rows = table((edge_text(edge), share_text(share)) for edge, share in shares.items())
        yield from section("Open, with the share of the graphs that have it", shortened(rows, 100))
        yield NO_PROBABILITY.format("graph")
    yield from unsettled_lines([edge for edge in answer.edges if edge not in shares])


@lines_of.register
def answer_lines(answer: LinearAnswer) -> Iterator[Block]:
    evidence = answer.evidence
    if answer.verdict == "ambiguous" and answer.at_least == 1:
        yield f"Ambiguous: {'exactly' if answer.count else 'at least'} one graph fits, with differing coefficients."
    else:
        yield headline(
            answer.verdict, answer.count, answer.at_least, "graph" if answer.verdict == "ambiguous" else "model"
        )
    yield from cut_short(answer.stopped)
    if answer.verdict != "inconsistent":
        yield LEGEND
        present = (
            _present_row(finding, evidence)
            for finding in answer.edges + answer.variances
            if finding.status == "present"
        )
        yield from section("Present in every model", table(present), "no edge")
        yield from _edge_lines(answer)
        totals = (_present_row(total, evidence) for total in answer.total_effects if total.status == "present")
        yield from section("Total effects present in every model", shortened(table(totals)))
    for number, model in enumerate(answer.models if answer.verdict != "unique" else (), 1):
        yield from section(f"Model {number}", model_lines(model))
    for number, model in enumerate(answer.samples, 1):
        yield from section(f"Uniform sample {number}", model_lines(model))
    if answer.verdict == "ambiguous":
        yield from (
            "",
            "`causalsat why EVIDENCE x y` explains one edge, and `causalsat plan EVIDENCE` says what to run next.",
        )
    yield from _closing_lines(answer)


def finding_json(finding: EdgeFinding) -> Json:
    return {
        "from": finding.cause,
        "to": finding.effect,
        "type": finding.type,
        "status": finding.status,
        "value": None if finding.value is None else number_text(finding.value),
        "determined": finding.determined,
        "bounds": finding.bounds and list(finding.bounds),
    }


@json_of.register
def answer_json(answer: LinearAnswer) -> Json:
    return {
        "verdict": answer.verdict,
        "count": answer.count,
        "at_least": answer.at_least,
        "listed_all": answer.listed_all,
        "edges": [finding_json(edge) | {"share": share_json(_share(answer, edge))} for edge in answer.edges],
        "total_effects": list(map(finding_json, answer.total_effects)),
        "variances": list(map(finding_json, answer.variances)),
        "samples": list(map(write_model, answer.samples)),
        **_closing_json(answer),
    }


@lines_of.register
def why_lines(answer: Why) -> Iterator[Block]:
    finding, evidence = answer.finding, answer.evidence
    if answer.conflict:
        yield headline("inconsistent", 0, 0)
    else:
        number = _present_row(finding, evidence)[1].replace("= ", "its value is ") * (finding.status == "present")
        yield f"{edge_text(finding)} is {finding.status}{f', and {number}' if number else ''}."
    yield from cut_short(answer.stopped)
    yield from reasons_lines(f"It is {finding.status} because of these", answer.reasons, evidence)
    yield from reasons_lines("Its value follows from these", answer.value_reasons, evidence)
    titles = ("A model with it", "A model without it") if finding.status == "open" else ("One model", "Another")
    for title, model in zip(titles, answer.models):
        yield from section(title, model_lines(model))
    yield from ["Both reproduce all the evidence."] * bool(answer.models)
    yield from _closing_lines(answer)


@json_of.register
def why_json(answer: Why) -> Json:
    return {
        **finding_json(answer.finding),
        "estimate": answer.estimated,
        **reasons_json("reasons", answer.reasons, answer.evidence),
        **reasons_json("value_reasons", answer.value_reasons, answer.evidence),
        **_closing_json(answer),
    }
