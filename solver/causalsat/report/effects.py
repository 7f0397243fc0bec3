"""The answers of `identify`, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from causalsat.core.names import Names, braces, names_in, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.effects.formulas import free_in
from causalsat.effects.hedges import Hedge
from causalsat.effects.identifying import EffectAnswer, Identification
from causalsat.effects.question import Question
from causalsat.formats.experiments import write_design
from causalsat.report import json_of, lines_of
from causalsat.report.prose import cut_short, scope, section, shortened
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.mixed.graphs import DIRECTED, Feature

if TYPE_CHECKING:
    from causalsat.effects.checking import FormulaCheck
    from causalsat.effects.discrete import DiscreteModel
    from causalsat.effects.inference import Difference
    from causalsat.effects.rivals import Rivals

MOST_ENTRIES = 200  # the text leaves larger models to the JSON


def edge_text(edge: Feature, names: Names) -> str:
    return f"{names[edge.u]} {'->' if edge.type == DIRECTED else '<->'} {names[edge.v]}"


def _place(difference: Difference) -> str:
    return "At " + ", ".join(f"{name} = {value}" for name, value in difference.at.items())


def _model_lines(title: str, model: DiscreteModel, question: Question) -> Iterator[Block]:
    """Its tables, but for those of variables that take no part."""
    causes = {parent for mechanism in model.variables.values() for parent in mechanism.parents}
    wanted = {*causes, *names_in(question.effect.free, question.names)}
    shown = {name: own for name, own in model.mechanisms.items() if own.parents or name in wanted}
    if sum(len(row) for own in shown.values() for row in own.table) > MOST_ENTRIES:
        yield from section(title, ["its tables are long; --json has them"])
        return
    lines = []
    for name, (parents, table) in shown.items():
        rows = "  ".join(f"[{', '.join(map(str, row))}]" for row in table)
        lines.append(
            f"P({name}{' | ' * bool(parents)}{', '.join(parents)}) = {rows}{'  (hidden)' * (name in model.hidden)}"
        )
    yield from section(title, lines + ["the other variables have no edges"] * (len(shown) < len(model.mechanisms)))


def rivals_lines(rivals: Rivals, question: Question) -> Iterator[Block]:
    found = rivals.difference
    lines = [
        f"{_place(found)}, {question} is {found.first} in the first and {found.second} in the second.",
        "A table has a row for each value of the parents, with the last varying fastest.",
    ]
    yield from section("Two models agree on all the data, as was checked exactly", lines)
    yield from _model_lines("First model", rivals.first, question)
    yield from _model_lines("Second model", rivals.second, question)


def estimand_lines(answer: EffectAnswer, adjustment: Names | None, *, is_of_one_graph: bool = True) -> Iterator[str]:
    question = answer.question
    is_complete = is_of_one_graph and question.hides_nothing and not question.effect.given
    if answer.estimand is not None:
        yield f"{question} = {answer.formula}"
        if spare := names_in(free_in(answer.estimand) & ~question.effect.free, question.names):
            yield f"Any value of {', '.join(spare)} gives the same result."
    if adjustment is None:
        yield "No adjustment set is valid." if is_complete else "No adjustment set was found."
    else:
        yield f"A minimal adjustment set: {braces(adjustment)}." if adjustment else "No adjustment is needed."


def check_headline(answer: EffectAnswer, where: str = "") -> Iterator[str]:
    if not (check := answer.check):
        return
    question = answer.question
    what = "the formula" if check.nodes is None else f"adjusting for {braces(names_in(check.nodes, question.names))}"
    trials = plural(check.trials, "random model")
    yield {
        "right": f"Right: {what} gives {question}{where}, by a proof.",
        "wrong": f"Wrong: {what} does not give {question}{where}.",
        "unrefuted": f"Not refuted: {what} gives {question} in {trials}, which is no proof.",
        "unknown": f"Unknown: {what} was not checked.",
    }[check.verdict]
    yield f"It was read as {question.text(check.formula)}"


def failure_lines(answer: EffectAnswer) -> Iterator[Block]:
    if answer.check and answer.check.failure:
        model, found = answer.check.failure
        line = f"{_place(found)}, it gives {found.first}, and {answer.question} is {found.second}."
        yield from section("Where the formula fails", [line])
        yield from _model_lines("in this model", model, answer.question)


def _hedge_lines(hedge: Hedge, answer: Identification) -> Iterator[str]:
    names, graph = answer.question.names, answer.graph.graph
    yield f"{braces(names_in(hedge.outer, names))} around {braces(names_in(hedge.inner, names))}"
    yield "by " + ", ".join(edge_text(edge, names) for edge in (*hedge.forest(graph), *hedge.tree(graph)))


def _repair_lines(answer: Identification) -> Iterator[Block]:
    if repair := answer.explanation.repair:
        fewest = "the fewest" if repair.optimal else "each is needed, but fewer others may do"
        lines = shortened(edge_text(edge, answer.question.names) for edge in repair.edges)
        yield from section(f"It is identifiable without these edges ({fewest})", lines)


def explanation_lines(answer: Identification) -> Iterator[Block]:
    explanation = answer.explanation
    if answer.verdict == "not-identified":
        hedges = (line for hedge in explanation.hedges for line in _hedge_lines(hedge, answer))
        yield from section("Hedges" if explanation.hedges[1:] else "A hedge", hedges)
        if path := [answer.question.names[v] for v in answer.selecting_path]:
            yield from section("Selection depends on an outcome", [" -> ".join(path)])
    yield from _repair_lines(answer)
    if explanation.rivals:
        yield from rivals_lines(explanation.rivals, answer.question)
    elif explanation.lack:
        yield from ("", f"No two models are shown: {explanation.lack}.")


def data_assumptions(question: Question) -> Iterator[str]:
    for experiment in question.experiments:
        seen = ", ".join(names_in(experiment.observed, question.names))
        what = "all variables" if experiment.measured == first(len(question.names)) else seen
        held = ", ".join(names_in(experiment.intervened, question.names))
        yield f"the distribution of {what} is known " + (
            f"under do({held}), at all values" if held else "without intervention"
        )
    if selected := names_in(question.selected, question.names):
        yield f"it is that of the selected units, in which {' = '.join(selected)} = 1, and P in a formula is too"
    yield "nothing else is known, and all combinations of values have a positive probability"


def _models(answer: Identification) -> str:
    latents = ", ".join(shortened(answer.latents, 20))
    return "all causal models on this diagram" + f", with {latents} projected out" * bool(latents)


@lines_of.register
def identification_lines(answer: Identification) -> Iterator[Block]:
    yield from check_headline(answer)
    yield from [""] * bool(answer.check)
    if answer.verdict == "identified":
        yield f"Identified: the data give {answer.question}."
        yield from estimand_lines(answer, answer.adjustment)
    elif answer.verdict == "not-identified":
        yield f"Not identified: no formula gives {answer.question} from the data."
    else:
        yield f"Unknown: no formula for {answer.question} was found, and no hedge."
        if not answer.stopped:
            yield "Where variables are unmeasured or selected on, the method is not complete."
    yield from cut_short(answer.stopped)
    yield from failure_lines(answer)
    yield from explanation_lines(answer)
    yield from scope(_models(answer), data_assumptions(answer.question))


def _difference_json(found: Difference, keys: tuple[str, str] = ("first", "second")) -> Json:
    return {"at": dict(found.at), keys[0]: str(found.first), keys[1]: str(found.second)}


def rivals_json(rivals: Rivals | None) -> Json:
    return {
        "models": [model.to_json() for model in rivals[:2]] if rivals else [],
        "difference": rivals and _difference_json(rivals.difference),
    }


def _check_json(check: FormulaCheck, question: Question) -> Json:
    return {
        "verdict": check.verdict,
        "formula": question.text(check.formula),
        "adjustment": None if check.nodes is None else list(names_in(check.nodes, question.names)),
        "trials": check.trials,
        "model": check.failure and check.failure.model.to_json(),
        "difference": check.failure and _difference_json(check.failure.difference, ("formula", "effect")),
    }


def answer_json(answer: EffectAnswer, adjustment: Names | None) -> Json:
    """The keys that a diagram and evidence share."""
    question, names = answer.question, answer.question.names
    return {
        "verdict": answer.verdict,
        "effect": {key: list(names_in(nodes, names)) for key, nodes in zip(("on", "given", "do"), question.effect)},
        "formula": answer.formula,
        "latex": answer.latex,
        "expression": answer.expression,
        "adjustment": None if adjustment is None else list(adjustment),
        "check": answer.check and _check_json(answer.check, question),
        "experiments": [write_design(experiment, names) for experiment in question.experiments],
    }


def hedge_json(answer: Identification) -> Json | None:
    names, graph = answer.question.names, answer.graph.graph
    for hedge in answer.explanation.hedges:
        return {
            "outer": list(names_in(hedge.outer, names)),
            "inner": list(names_in(hedge.inner, names)),
            "edges": [[names[u], names[v]] for _, u, v in hedge.forest(graph)],
            "confounded": [[names[u], names[v]] for _, u, v in hedge.tree(graph)],
        }
    return None


@json_of.register
def identification_json(answer: Identification) -> Json:
    repair, edges = answer.explanation.repair, [dict(zip(("type", "from", "to"), edge)) for edge in answer.repair or ()]
    return answer_json(answer, answer.adjustment) | {
        "hedge": hedge_json(answer),
        **rivals_json(answer.explanation.rivals),
        "repair": repair and {"edges": edges, "optimal": repair.optimal},
        "assumptions": list(data_assumptions(answer.question)),
        "scope": {"text": _models(answer), "latents": list(answer.latents)},
        "stopped": answer.stopped,
    }
