"""The answer of `identify --linear`, as text and as JSON."""

from collections.abc import Iterator

from causalsat.core.names import Names, names_in, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.experiments import write_design
from causalsat.linear.half_treks import HalfTrekSystem, Source
from causalsat.linear.identification import (
    AT_MOST_FINITE,
    FINITE,
    INFINITE,
    ONE,
    UNKNOWN,
    EffectFinding,
    LinearIdentification,
    Step,
)
from causalsat.linear.instruments import Instrument
from causalsat.mixed.evidence import Experiment
from causalsat.report import json_of, lines_of
from causalsat.report.prose import arrow, cut_short, scope, section, shortened, table
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.mixed.graphs import DIRECTED, Feature

VERDICTS = {"identified": "Identified", "not-identified": "Not identified", "unknown": "Unknown"}
SOLUTIONS = {
    ONE: "one solution",
    FINITE: "finitely many solutions",
    INFINITE: "infinitely many solutions",
    AT_MOST_FINITE: "at most finitely many solutions",
    UNKNOWN: "an unknown number of solutions",
}
METHODS = {
    "no-path": "it is 0, as there is no path",
    "rank": "by the rank of the Jacobian",
    "groebner": "by a Gröbner basis",
}


def _listed(nodes: int, names: Names) -> str:
    return ", ".join(names_in(nodes, names))


def _subject(answer: LinearIdentification, question: Feature) -> str:
    x, y, held = answer.graph.nodes[question.u], answer.graph.nodes[question.v], answer.held_for(question)
    if question.type == DIRECTED:
        return arrow((x, y))
    return f"the total effect of {x} on {y}" + f" with {', '.join(held)} held" * bool(held)


def _count(finding: EffectFinding) -> str:
    is_counted = finding.solutions == FINITE and finding.number
    return f"{finding.number:,} solutions" if is_counted else SOLUTIONS[finding.solutions]


def _method(finding: EffectFinding) -> str | None:
    """Its method, with instruments told apart: those of the effect itself, and the rest."""
    match finding.steps:
        case ():
            return finding.method
        case (Instrument(x=x, y=y, z=z),) if (x, y) == finding.question[1:]:
            return "regression" if z == x else "instrument"
        case _:
            return "half-trek" if finding.question.type == DIRECTED else "paths"


def _is_passive(experiment: Experiment, names: Names) -> bool:
    return experiment.observed == first(len(names))


def _within(experiment: Experiment, names: Names) -> str:
    return "" if _is_passive(experiment, names) else f" in {experiment.label(names)}"


def _ratio(step: Instrument, names: Names) -> str:
    given = f" | {_listed(step.given, names)}" * bool(step.given)
    x, y, z = names[step.x], names[step.y], names[step.z]
    return f"cov({z}, {y}{given}) / " + (f"var({x}{given})" if step.z == step.x else f"cov({z}, {x}{given})")


def _less(v: int, parents: int, names: Names) -> str:
    """A variable less the direct effects of some parents."""
    return " - ".join([names[v], *(f"[{arrow((u, names[v]))}] {u}" for u in names_in(parents, names))])


def _equation(source: Source, v: int, answer: LinearIdentification) -> str:
    names, factor = answer.graph.nodes, source.factor
    text = f"cov({_less(source.z, source.parents, names)}, {_less(v, answer.graph.graph.parents[v], names)}) = 0"
    if factor != source.experiment:
        text += f" in Tian's factor for {_listed(factor.observed, names)}"
    return text + _within(source.experiment, names)


def _step_lines(step: Step, answer: LinearIdentification) -> Iterator[str]:
    names = answer.graph.nodes
    if isinstance(step, Instrument):
        yield f"[{arrow((names[step.x], names[step.y]))}] = {_ratio(step, names)}{_within(step.experiment, names)}"
    else:
        edges = ", ".join(f"[{arrow((u, names[step.v]))}]" for u in names_in(step.solved, names))
        yield f"{edges}, from the half-trek system"
        yield from (f"  {_equation(source, step.v, answer)}" for source in step.sources)


def _reason(finding: EffectFinding, names: Names) -> str:
    if finding.apart:
        return "{} in the projection, and {} with the latent nodes as drawn".format(*map(_count, finding.apart))
    match _method(finding), finding.steps:
        case "regression" | "instrument" as method, (Instrument() as step,):
            how = "by regression" if method == "regression" else f"by the instrument {names[step.z]}"
            return f"{how}: {_ratio(step, names)}{_within(step.experiment, names)}"
        case "half-trek", _:
            return "by the half-trek criterion"
        case "paths", _:
            return "from the coefficients on its paths"
        case method, _:
            return METHODS.get(method or "", "")


def _headline(answer: LinearIdentification) -> str:
    verdict, findings = VERDICTS[answer.verdict], answer.findings
    if len(findings) == 1:
        return f"{verdict}: {_subject(answer, findings[0].question)} has {_count(findings[0])}."
    noun = "coefficients" if all(finding.question.type == DIRECTED for finding in findings) else "effects"
    if not findings:
        return f"{verdict}: the graph has no coefficients."
    identified = sum(finding.solutions == ONE for finding in findings)
    some = f"; {identified:,} of them {'is' if identified == 1 else 'are'} identified" * (
        0 < identified < len(findings)
    )
    return f"{verdict}: the {len(findings):,} {noun} have {SOLUTIONS[answer.solutions]}{some}."


def _models(answer: LinearIdentification) -> str:
    if answer.latents:
        return f"linear models on the projection that leaves out {', '.join(answer.latents)}"
    return "linear models on this graph"


def _assumptions(answer: LinearIdentification) -> Iterator[str]:
    names = answer.graph.nodes
    if len(answer.experiments) == 1 and _is_passive(answer.experiments[0], names):
        yield "the covariances of passive data are known, and nothing else is"
    else:
        yield f"the covariances in {plural(len(answer.experiments), 'experiment')} are known, and nothing else is"
    yield "the numbers are generic: a fixed random point modulo the prime 2^61 - 1 stands for them"
    if not answer.graph.graph.is_acyclic():
        yield "I - B is invertible; a solution need not be stable"
    if any(finding.solutions == FINITE for finding in answer.findings):
        yield "complex solutions count; fewer may be real, with positive variances"
    if answer.latents:
        yield "a coefficient includes the paths through latent nodes; an answer also holds with those nodes as drawn"


@lines_of.register
def identification_lines(answer: LinearIdentification) -> Iterator[Block]:
    names, findings = answer.graph.nodes, answer.findings
    yield _headline(answer)
    if len(findings) == 1 and (reason := _reason(findings[0], names)):
        yield f"{reason[0].upper()}{reason[1:]}."
    yield from cut_short(answer.stopped)
    if not answer.stopped and any(f.solutions == AT_MOST_FINITE for own in findings for f in (own, *own.apart)):
        yield "A Gröbner basis would tell, but was too much work. --timeout lifts the limit on its steps, not its size."
    if len(findings) > 1:
        worst_first = sorted(findings, key=lambda finding: finding.solutions == ONE)
        rows = ((_subject(answer, f.question), _count(f), _reason(f, names)) for f in worst_first)
        yield from section("Each by itself", shortened(table(rows)))
    steps = dict.fromkeys(step for f in findings if _method(f) in ("half-trek", "paths") for step in f.steps)
    lines = (line for step in steps for line in _step_lines(step, answer))
    yield from section("The coefficients, in turn", shortened(lines))
    if not all(_is_passive(experiment, names) for experiment in answer.experiments):
        yield from section("The experiments", shortened(experiment.label(names) for experiment in answer.experiments))
    yield from scope(_models(answer), _assumptions(answer))


def _system_json(step: HalfTrekSystem, answer: LinearIdentification) -> Json:
    names = answer.graph.nodes
    sources = [
        {
            "instrument": names[source.z],
            "less": list(names_in(source.parents, names)),
            "experiment": write_design(source.experiment, names),
            "factor": None if source.factor == source.experiment else write_design(source.factor, names),
            "equation": _equation(source, step.v, answer),
        }
        for source in step.sources
    ]
    return {"type": "half-trek", "from": list(names_in(step.solved, names)), "to": names[step.v], "sources": sources}


def _step_json(step: Step, answer: LinearIdentification) -> Json:
    if isinstance(step, HalfTrekSystem):
        return _system_json(step, answer)
    names = answer.graph.nodes
    return {
        "type": "regression" if step.z == step.x else "instrument",
        "from": [names[step.x]],
        "to": names[step.y],
        "instrument": names[step.z],
        "given": list(names_in(step.given, names)),
        "experiment": write_design(step.experiment, names),
        "formula": _ratio(step, names),
    }


def _count_json(finding: EffectFinding) -> Json:
    return {"solutions": finding.solutions, "number": finding.number, "method": _method(finding)}


@json_of.register
def identification_json(answer: LinearIdentification) -> Json:
    names = answer.graph.nodes
    steps = {step: i for i, step in enumerate(dict.fromkeys(s for finding in answer.findings for s in finding.steps))}
    effects = [
        {
            "type": finding.question.type,
            "from": names[finding.question.u],
            "to": names[finding.question.v],
            "held": list(answer.held_for(finding.question)),
            **_count_json(finding),
            "steps": [steps[step] for step in finding.steps],
            **dict(zip(("projection", "diagram"), map(_count_json, finding.apart))),
        }
        for finding in answer.findings
    ]
    return {
        "verdict": answer.verdict,
        "solutions": answer.solutions,
        "effects": effects,
        "instruments": [_step_json(step, answer) for step in steps],
        "experiments": [write_design(experiment, names) for experiment in answer.experiments],
        "assumptions": list(_assumptions(answer)),
        "scope": {"text": _models(answer), "latents": list(answer.latents)},
        "stopped": answer.stopped,
    }
