"""The interventions that are made on a measurement model, and the answer of `compare` under them."""

from collections.abc import Iterator

from causalsat.core.names import plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.measurement.comparing import ScreenComparison, Unexplained
from causalsat.measurement.design import LatentDesign, NamedIntervention
from causalsat.report import json_of, lines_of
from causalsat.report.dag import statement_json
from causalsat.report.prose import section, shortened, statement_line
from causalsat_encodings.graphs.interventions import EITHER, Screen

OTHER = {"first": "second", "second": "first"}


def _screen_text(screen: Screen) -> str:
    kind = "hard or soft" if screen.kind == EITHER else screen.kind
    return (
        f"{kind} intervention on {'one latent' if screen.max_targets == 1 else f'up to {screen.max_targets} latents'}"
    )


def premise(design: LatentDesign) -> str:
    """The interventions that a verdict rests on, in few enough words for its line."""
    if design.listed is None:
        made = f"a control and every {_screen_text(design.screen)}"
    elif len(made := "; ".join(experiment.label for experiment in design.listed)) > 50:
        made = f"the {plural(len(design.listed), 'experiment')} listed"
    return f"under {made}, {'with' if design.screen.shifts else 'without'} shifts"


def _intervention_text(made: NamedIntervention) -> str:
    kind = "hard" if made.hard else "soft"
    return f"a {kind} intervention on {', '.join(made.targets)}" if made.targets else "no intervention"


def design_lines(design: LatentDesign) -> Iterator[Block]:
    lines = (f"{made.label}: {_intervention_text(made)}" for made in design.listed or ())
    return section("The experiments", shortened(lines))


def _intervention_json(made: NamedIntervention) -> Json:
    return {"name": made.label, "intervened": list(made.targets), "soft": not made.hard}


def design_json(design: LatentDesign) -> Json:
    kind, most, shifts = design.screen
    listed = design.listed and list(map(_intervention_json, design.listed))
    return {"interventions": kind, "max_targets": most, "shifts": shifts, "experiments": listed}


def _unexplained_lines(found: Unexplained, screen: Screen) -> Iterator[Block]:
    made = found.environment
    lines = [f"{x} {'shifts' if shifts else 'does not shift'}" for x, shifts in found.shifts.items()]
    lines += map(statement_line, found.statements)
    yield from section(f"In the {found.model} model, in {made.label} ({_intervention_text(made)})", lines)
    never = "Those never hold together" if len(lines) > 1 else "That is never so"
    yield (
        f"{never} in the {OTHER[found.model]} model, whichever {_screen_text(screen)} is made, or none."
        if made.targets
        else f"That is not so in a control of the {OTHER[found.model]} model."
    )


@lines_of.register
def comparison_lines(comparison: ScreenComparison) -> Iterator[Block]:
    design = comparison.design
    if comparison.separating:
        yield f"Not equivalent {premise(design)}: an environment differs, even if its targets are unknown."
        yield from _unexplained_lines(comparison.separating, design.screen)
    else:
        yield f"Equivalent {premise(design)}, if the targets are unknown: each model explains the other's environments."
    lookalikes = (
        f"{found.environment.label} in the {found.model} looks like {_intervention_text(found.explanation)} "
        f"in the {OTHER[found.model]}"
        for found in comparison.lookalikes
    )
    yield from section("Targets that differ", shortened(lookalikes))
    yield from design_lines(design)
    yield from ("", f"The evidence is each environment's dependency graph{' and shifts' * design.screen.shifts}.")


@json_of.register
def comparison_json(comparison: ScreenComparison) -> Json:
    found = comparison.separating
    return {
        "equivalent": comparison.equivalent,
        "design": design_json(comparison.design),
        "separating": found
        and {
            "model": found.model,
            "environment": _intervention_json(found.environment),
            "statements": list(map(statement_json, found.statements)),
            "shifts": dict(found.shifts),
        },
        "lookalikes": [
            {
                "model": alike.model,
                "environment": _intervention_json(alike.environment),
                "explanation": _intervention_json(alike.explanation),
            }
            for alike in comparison.lookalikes
        ],
    }
