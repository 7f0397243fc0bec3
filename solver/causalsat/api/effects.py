"""The verb `identify`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from causalsat.api import families
from causalsat.api.arguments import OneOrMore
from causalsat.api.families import Overrides
from causalsat.api.inputs import Assume, Source, as_assumptions, design_of, load_diagram, taking
from causalsat.api.verbs import verb
from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.names import Names
from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Document
from causalsat.engine.budget import Budget, Progress
from causalsat.formats.files import Location
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.mixed.graphs import DIRECTED, TOTAL, Feature

if TYPE_CHECKING:
    from causalsat.effects.formulas import Probability
    from causalsat.effects.identifying import Identification
    from causalsat.effects.uncertain import EvidenceIdentification
    from causalsat.formats.graphs.diagram import Diagram
    from causalsat.linear.identification import LinearIdentification
    from causalsat.mixed.evidence import Experiments
    from causalsat.mixed.model import MixedGraph


def _exact_experiments(source: Source, value: Document, overrides: Overrides, linear: bool) -> Experiments:
    if overrides.assume.get("acyclic") is False:
        raise InputError("from evidence, `identify` looks only at acyclic graphs")
    with taking("identify", source, value):
        if value.is_soft or linear or value.kind != "experiments":
            what = "with --linear it takes a diagram" if linear else "it takes a diagram, or exact experiments"
            raise WrongKindError(value.kind, what + ", without tables, weights or errors" * value.is_soft)
        return families.as_design(families.assuming(value, overrides))


def _notes(diagram: Diagram, is_asked: bool) -> Iterator[str]:
    yield from filter(None, [diagram.advice])
    if diagram.adjusted and not is_asked and not diagram.selected:
        yield f"the marks of {', '.join(diagram.adjusted)} as adjusted were not used; --adjust checks a set"


def _linear_questions(graph: MixedGraph, effect: Probability | None, direct: bool) -> list[Feature]:
    if effect is None:
        return [edge for edge in graph.features if edge.type == DIRECTED]
    return [Feature(DIRECTED if direct else TOTAL, x, y) for x in members(effect.do) for y in members(effect.on)]


@verb
def identify(
    source: Source,
    do: OneOrMore = (),
    on: OneOrMore = (),
    given: OneOrMore = (),
    *,
    experiments: Source | None = None,
    formula: str | Location | Mapping[str, object] | None = None,
    adjust: OneOrMore | None = None,
    linear: bool = False,
    direct: bool = False,
    assume: Assume = None,
    knowledge: Location | None = None,
    format: str | None = None,
    convention: str | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Identification | EvidenceIdentification | LinearIdentification:
    """Whether P(on | do(do), given) is identifiable in a diagram, or in all acyclic graphs that fit some evidence.

    A diagram's marks of exposure and outcome are the defaults. The data are passive, and those of the `experiments`.
    A `formula` (text, an expression, or a file with either) or a set to `adjust` for is checked as well.

    With `linear` the model is linear and may have cycles. The question is then about total effects, or coefficients if
    `direct`, or without variables about every coefficient.

    A timeout or Ctrl-C does not raise: the answer holds what was established, and `stopped` says why.
    """
    from causalsat.effects import identifying
    from causalsat.effects.question import Question
    from causalsat.formats.graphs.diagram import Diagram
    from causalsat.formats.questions import check_in, data_in, read_effect, under_selection
    from causalsat.formats.variables import Variables, listed
    from causalsat.mixed.model import MixedGraph

    budget, design = Budget(timeout, progress), design_of("identify", experiments)
    do, on, given = map(listed, (do, on, given))
    if direct and not linear:
        raise InputError("--direct asks about a coefficient, so it needs --linear")
    is_checked = formula is not None or adjust is not None
    if linear and (is_checked or given):
        raise InputError("--linear takes no --given, --formula or --adjust")
    value = source if isinstance(source, MixedGraph) else load_diagram(source, format, convention)
    if isinstance(value, MixedGraph):
        whole, graph, latents, selected, notes = value, value, projected_out(value), cast(Names, ()), []
    elif isinstance(value, Diagram):
        value = value.as_drawn() if value.zeros else value
        whole, graph, latents, selected = value.graph(), value.projection(), value.latents, value.selected
        do, on, notes = do or value.exposures, on or value.outcomes, list(_notes(value, is_checked or linear))
    else:
        from causalsat.effects.uncertain import identify_from

        evidence = _exact_experiments(source, value, Overrides(as_assumptions(assume), None, knowledge), linear)
        variables = Variables.of(evidence.variables)
        question = Question(variables.names, read_effect(variables, do, on, given), data_in(variables, design))
        return identify_from(evidence, question, budget, check_in(variables, question, formula, adjust))
    if as_assumptions(assume) or knowledge:
        raise InputError("assumptions and knowledge are for evidence; a diagram states its own")
    if selected and (linear or is_checked or design):
        raise InputError(
            f"{selected[0]} is marked selected, which --linear, --experiments, --formula and --adjust cannot take"
        )
    data = data_in(variables := Variables(graph.index, latents), design)
    answer: Identification | LinearIdentification
    if linear:
        from causalsat.linear.identification import identify

        effect = read_effect(variables, do, on, ()) if do or on else None
        asked = _linear_questions(graph, effect, direct)
        answer = identify(graph, asked, data, budget, held=effect.do if effect else 0, diagram=whole)
    else:
        identifying.require_acyclic(whole)
        question = Question(variables.names, read_effect(variables, do, on, given), data)
        question = under_selection(question, variables.bitset(selected)) if selected else question
        answer = identifying.identify(graph, question, budget, check_in(variables, question, formula, adjust), latents)
        if timeout is not None or progress:
            answer.explain()
    return answer.with_model_notes(notes) if notes else answer
