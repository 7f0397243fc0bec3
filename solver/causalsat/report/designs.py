"""Answers about a list of experiments: what it would show of a linear model, and what it lacks."""

from collections.abc import Iterator

from causalsat.core.names import Edge, braces, lists, names_in, plural
from causalsat.core.numbers import number_text
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.experiments import write_design
from causalsat.linear.checking import LinearCheck
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.observing import LinearComparison, design_for
from causalsat.report import json_of, lines_of
from causalsat.report.linear import packed, statement_text
from causalsat.report.prose import arrow, cut_short, section, shortened, table

MEANINGS = {
    "acyclic": "there is no feedback",
    "weakly_stable": "there is an equilibrium under every intervention",
    "positive_definite": "the error covariance is a possible one",
}
MEANINGS_UNDER_DESIGN = {
    "pair_condition": "for each ordered pair, an experiment intervenes on the first and observes the second",
    "every_pair_observed": "each two variables are observed together",
    "full_rank": "the effects determine every total effect, and so every coefficient",
    "errors_identified": "once the coefficients are known, the covariances determine the error covariance",
}
FOR_PASSIVE_DATA = "For passive data alone, ask `causalsat identify --linear`. --experiments names other experiments."
SOFT_IN_CHECK = "A soft intervention may change the numbers, so it was not counted. What it shifts may identify more."
SOFT_IN_COMPARE = "Under a soft intervention only d-separations were compared. What it shifts may still differ."


def pair_lines(pairs: tuple[Edge, ...]) -> Iterator[str]:
    return shortened(packed(f"({x}, {y})" for x, y in pairs))


def _design_lines(design: Experiments) -> Iterator[Block]:
    return section(
        "The experiments", shortened(experiment.label(design.variables) for experiment in design.experiments), "none"
    )


def _soft_lines(design: Experiments, caveat: str) -> tuple[str, ...]:
    return ("", caveat) * any(experiment.soft_targets for experiment in design.experiments)


def _design_json(design: Experiments) -> list[Json]:
    return [write_design(experiment, design.variables) for experiment in design.experiments]


def _is_default(design: Experiments) -> bool:
    return design == design_for(design.variables, None)


def _premise(design: Experiments) -> str:
    """The experiments that a verdict rests on, in few enough words for its line."""
    if _is_default(design):
        return "assuming by default an experiment on every variable"
    if any(experiment.soft_targets for experiment in design.experiments):
        return "under only the experiments that are not soft"
    labels = "; ".join(experiment.label(design.variables) for experiment in design.experiments)
    return (
        f"under {labels}"
        if 0 < len(labels) <= 50
        else f"under the {plural(len(design.experiments), 'experiment')} given"
    )


@lines_of.register
def check_lines(check: LinearCheck) -> Iterator[Block]:
    model, premise = check.model, _premise(check.design)
    meanings = MEANINGS | {name: f"{premise}: {meaning}" for name, meaning in MEANINGS_UNDER_DESIGN.items()}
    yield f"A linear model with {plural(len(model.variables), 'variable')} and {plural(len(model.numbers), 'edge')}."
    yield from cut_short(check.stopped)
    rows = ((name, "yes" if value else "no", meanings[name]) for name, value in check.properties.items())
    yield from section("Properties", table(rows))
    yield from section(
        "No equilibrium, with the other variables held", [braces(check.unstable_set)] * bool(check.unstable_set)
    )
    yield from section(f"Pairs that are not satisfied, {premise}", pair_lines(check.missing_pairs))
    free = zip(model.variables, check.total_effect_nullity or ())
    yield from section(
        f"Free dimensions among the total effects, {premise}", packed(f"of {x}: {n}" for x, n in free if n)
    )
    if check.locally_identified is not None:
        others = [edge for edge in model.edges if edge not in check.locally_identified]
        caveat = "locally, for generic numbers: other isolated solutions may exist"
        title = f"Identified {premise}, if this graph is known ({caveat})"
        yield from section(title, shortened(packed(map(arrow, check.locally_identified))), "none")
        yield from section(
            f"Not identified {premise}, even if this graph is known", shortened(packed(map(arrow, others)))
        )
    yield from _design_lines(check.design)
    yield from _soft_lines(check.design, SOFT_IN_CHECK)
    if any(experiment.intervened for experiment in check.design.experiments):
        yield from ("", FOR_PASSIVE_DATA)


@json_of.register
def check_json(check: LinearCheck) -> Json:
    nullities = check.total_effect_nullity
    return {
        "properties": check.properties,
        "unstable_set": list(check.unstable_set),
        "missing_pairs": lists(check.missing_pairs),
        "total_effect_nullity": nullities and dict(zip(check.model.variables, nullities)),
        "rank": nullities and len(nullities) * (len(nullities) - 1) - sum(nullities),
        "error_nullity": check.error_nullity,
        "locally_identified": None if check.locally_identified is None else lists(check.locally_identified),
        "experiments": _design_json(check.design),
        "default_experiments": _is_default(check.design),
        "stopped": check.stopped,
    }


def _compared(comparison: LinearComparison) -> str:
    """What the verdict is about: the difference that was found, or else all that the experiments show."""
    experiments = [comparison.separating.experiment] if comparison.separating else comparison.design.experiments
    if not comparison.numeric or (experiments and all(experiment.soft_targets for experiment in experiments)):
        return "d-separations"
    return "effects and covariances" + ", or if soft d-separations" * any(own.soft_targets for own in experiments)


@lines_of.register
def comparison_lines(comparison: LinearComparison) -> Iterator[Block]:
    found, names = comparison.separating, comparison.design.variables
    compared = _compared(comparison)
    if not found:
        yield f"Equivalent: these experiments show the same {compared}."
        yield from _design_lines(comparison.design)
        yield from _soft_lines(comparison.design, SOFT_IN_COMPARE)
        return
    yield f"Different: these experiments show different {compared}."
    if found.kind == "independent":
        line = f"in the first model only, {statement_text(found.x, found.y, found.given, found.first, names)}"
    else:
        what = f"the {found.kind} of {names[found.x]} {'on' if found.kind == 'effect' else 'and'} {names[found.y]}"
        line = f"{what} is {number_text(found.first)} in the first model, and {number_text(found.second)} in the second"
    yield from section(f"In {found.experiment.label(names)}", [line])


@json_of.register
def comparison_json(comparison: LinearComparison) -> Json:
    found, names = comparison.separating, comparison.design.variables
    return {
        "equivalent": comparison.equivalent,
        "evidence": _compared(comparison),
        "experiments": _design_json(comparison.design),
        "separating": found
        and {
            "experiment": write_design(found.experiment, names),
            "kind": found.kind,
            "pair": [names[found.x], names[found.y]],
            "given": list(names_in(found.given, names)),
            "first": found.first if found.kind == "independent" else number_text(found.first),
            "second": found.second if found.kind == "independent" else number_text(found.second),
        },
    }
