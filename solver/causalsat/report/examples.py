"""A claim, its scope, and an example of it or against it, as `prove`, `find` and `recheck` show them."""

from collections.abc import Iterable, Iterator
from functools import singledispatch
from itertools import groupby
from textwrap import wrap

from causalsat.core.names import braces, plural
from causalsat.core.numbers import number_text
from causalsat.core.reportable import Document, Json
from causalsat.core.sections import Block, Section
from causalsat.dag.model import Dag
from causalsat.formats.documents import to_data
from causalsat.linear.model import as_linear
from causalsat.measurement.model import MeasurementModel
from causalsat.mixed.model import MixedGraph
from causalsat.prover.claim import Claim, kind_of
from causalsat.prover.effects import Effect
from causalsat.prover.values import Structure
from causalsat.prover.witnesses import Example, OpenPath
from causalsat.report import linear, measurement
from causalsat.report.effects import estimand_lines, explanation_lines, identification_json
from causalsat.report.prose import arrow, section
from causalsat_encodings.graphs.interventions import EITHER, SINGLE_HARD, Screen
from causalsat_encodings.logic import sorts
from causalsat_encodings.measurement.primitives import BoundedRivals, SmallRivals

WIDTH = 116
COMPACT_LEGEND = "`1>2 | 12 23` is H1 -> H2, with the children {X1, X2} and {X2, X3}. `1<>2` is confounding."


def size_text(claim: Claim, size: int) -> str:
    return plural(size, "latent" if claim.of_sort(sorts.MODEL) else "node")


def screen_text(screen: Screen) -> str:
    kind = "hard and soft" if screen.kind == EITHER else screen.kind
    targets = "each latent" if screen.max_targets == 1 else f"each set of up to {screen.max_targets} latents"
    return f"{kind} interventions on {targets}, {'with' if screen.shifts else 'without'} shifts"


def scope_json(claim: Claim, *, with_rivals: bool = True) -> Json:
    size, observed = claim.scope.size, claim.scope.observed
    scope: Json = {"nodes": size}
    parts = [f"at most {size_text(claim, size)}"]
    if claim.of_sort(sorts.MODEL):
        scope = {"latents": size, "observed": observed or "any"}
        parts.append(f"{'any number of' if observed is None else f'at most {observed}'} observed variables")
    if with_rivals and claim.has_unbounded_rivals:
        scope["rival_latents"] = "any"
        parts.append("rivals with any number of latents")
    elif with_rivals and (claim.uses(BoundedRivals) or claim.uses(SmallRivals)):
        scope["rival_latents"] = size
        parts.append(f"rivals with at most {plural(size, 'latent')}")
    if claim.of_sort(sorts.FAMILY):
        scope["targets"] = claim.scope.targets
        parts.append(f"at most {plural(claim.scope.targets, 'set')} of targets")
    if claim.scope.screen != SINGLE_HARD:
        scope |= claim.scope.screen_settings
        parts[-1] += f"; {screen_text(claim.scope.screen)}"
    return scope | {"text": ", ".join(parts)}


def wrapped(text: str, lead: str = "") -> list[str]:
    """Later lines are indented past the lead."""
    indent = " " * (len(lead) + 2)
    return wrap(
        text, WIDTH, initial_indent=lead, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def subject_text(claim: Claim) -> str:
    """Such as "DAGs g, h; nodes x, y"."""
    kinds = groupby(claim.parameters, key=lambda parameter: kind_of(parameter).plural)
    return "; ".join(f"{noun} {', '.join(map(claim.text, parameters))}" for noun, parameters in kinds)


def setting_lines(claim: Claim, *, with_rivals: bool = True) -> Iterator[Block]:
    """What follows a claim's formula: its author's definitions, its source and its scope."""
    if claim.glossary.texts:
        yield Section("Where", tuple(line for text in claim.glossary.texts for line in wrapped(text)), is_scope=True)
    yield from wrapped(f"Source: {claim.source}.") if claim.source else ()
    if claim.departure:
        yield from wrapped(f"This is {claim.departure.formula} than the statement: {claim.departure.note}.")
    yield Section(f"Scope: {scope_json(claim, with_rivals=with_rivals)['text']}.", is_scope=True)
    if claim.of_sort(sorts.MODEL):
        yield "Each latent has a child and is intervened on in turn, and each observed variable has a parent."


def claim_lines(claim: Claim, *, with_summary: bool = True) -> Iterator[Block]:
    lines = wrapped(claim.summary) if with_summary else []
    lines += (line for assumption in claim.assumptions for line in wrapped(claim.text(assumption), "assuming  "))
    lines += wrapped(claim.text(claim.conclusion), "shows     ")
    yield Section(f"Claim about all {subject_text(claim)}", tuple(lines), is_scope=True)
    yield from setting_lines(claim)


def unmet_lines(premises: Iterable[str]) -> Iterator[Block]:
    title = "Warning: nothing in this scope meets these premises, so what is said under them was not tested"
    return section(title, (line for text in premises for line in wrapped(text)))


def claim_json(claim: Claim) -> Json:
    return {
        "parameters": {claim.text(parameter): kind_of(parameter).plural for parameter in claim.parameters},
        "assumptions": list(map(claim.text, claim.assumptions)),
        "conclusion": claim.text(claim.conclusion),
        "definitions": claim.glossary.texts,
        "scope": scope_json(claim),
    }


@singledispatch
def _model_section(model: Structure, title: str) -> Iterator[Block]:
    raise NotImplementedError


@_model_section.register
def _(model: Dag, title: str) -> Iterator[Block]:
    return section(f"{title}, on {', '.join(model.nodes)}", map(arrow, model.edges), "no edges")


@_model_section.register
def _(model: MixedGraph, title: str) -> Iterator[Block]:
    return section(f"{title}, on {', '.join(model.nodes)}", linear.model_lines(model))


@_model_section.register
def _(model: MeasurementModel, title: str) -> Iterator[Block]:
    return section(title, measurement.model_lines(model))


@singledispatch
def compact(model: Structure) -> str:
    """`1>2 | 12 23` is H1 -> H2, with the children {X1, X2} and {X2, X3}."""
    raise NotImplementedError


@compact.register
def _(model: Dag) -> str:
    return " ".join(f"{u[1:]}>{v[1:]}" for u, v in model.edges) or "no edges"


@compact.register
def _(graph: MixedGraph) -> str:
    model = as_linear(graph)
    kinds = (model.edges, ">"), (model.confounded, "<>"), ({(u, u): x for u, x in model.variances.items()}, "<>")
    edges = ((f"{u[1:]}{sign}{v[1:]}", x) for numbers, sign in kinds for (u, v), x in numbers.items())
    return " ".join(edge if x is None else f"{edge}={number_text(x)}" for edge, x in edges) or "no edges"


@compact.register
def _(model: MeasurementModel) -> str:
    comma = "," if len(model.observed) > 9 else ""
    children = (comma.join(x[1:] for x in variables) for variables in model.children.values())
    return " ".join([*(f"{u[1:]}>{v[1:]}" for u, v in model.latent_edges), "|", *children])


def path_text(path: OpenPath) -> str:
    return (
        f"the path {path} is {path.adjective} in {path.where}, given {braces(path.given) if path.given else 'nothing'}"
    )


def model_titles(claim: Claim, example: Example) -> list[str]:
    return [*map(claim.text, claim.structures), *["its rival"] * (len(example.with_rivals) - len(example.models))]


def _effect_lines(effect: Effect, titles: list[str]) -> Iterator[Block]:
    answer = effect.answer
    if answer is None:
        yield from section(f"{effect.call} is true", ["No outcome is left that is neither intervened on nor given."])
        return
    is_identified, is_derived = answer.verdict == "identified", effect.where not in titles
    lines = [f"{effect.where} is the graph with {answer.graph.edges_text()}."] * is_derived
    if is_identified:
        lines += estimand_lines(answer, answer.adjustment)
    else:
        lines += [f"No formula gives {answer.question} from passive data."]
    yield from section(f"{effect.call} is {'true' if is_identified else 'false'}", lines)
    yield from explanation_lines(answer)


def _effect_json(effect: Effect) -> Json:
    answer = effect.answer
    return {
        "call": effect.call,
        "identified": answer is None or answer.verdict == "identified",
        "graph": answer and to_data(answer.graph),
        "answer": answer and identification_json(answer),
    }


def example_lines(claim: Claim, example: Example, title: str, where: str) -> Iterator[Block]:
    for name, model in zip(model_titles(claim, example), example.with_rivals):
        yield from _model_section(model, f"{title}: {name}")
    if not example.models:
        yield Section(f"{title}: on {', '.join(example.nodes)}")
    yield from section(where, [*(witness.text for witness in example.witnesses), *map(path_text, example.open_paths)])
    for effect in example.effects:
        yield from _effect_lines(effect, model_titles(claim, example))


def example_json(example: Example) -> Json:
    def plain(value: object) -> object:
        return (
            to_data(value)
            if isinstance(value, Document)
            else list(map(plain, value))
            if type(value) is tuple
            else value
        )

    return {
        "models": list(map(to_data, example.with_rivals)),
        "witnesses": [{"name": witness.name, "value": plain(witness.value)} for witness in example.witnesses],
        "open_paths": [
            {
                "kind": path.adjective,
                "graph": path.where,
                "nodes": list(path.nodes),
                "arrows": list(path.arrows),
                "given": list(path.given),
            }
            for path in example.open_paths
        ],
        "effects": list(map(_effect_json, example.effects)),
    }
