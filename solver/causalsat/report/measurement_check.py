"""The answer of `check` on a measurement model."""

from collections.abc import Iterator

from causalsat.core.names import braces, lists, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.formats.measurement import write_model
from causalsat.measurement.checking import MeasurementCheck, Subsets
from causalsat.report import json_of, lines_of
from causalsat.report.latent_designs import design_json, design_lines, premise
from causalsat.report.prose import (
    arrow,
    cut_short,
    section,
    shortened,
    table,
)


@lines_of.register
def check_lines(check: MeasurementCheck) -> Iterator[Block]:
    def subsets(title: str, found: Subsets | None) -> Iterator[Block]:
        if found is not None:
            yield from section(title, shortened(map(braces, found)), "none")

    model, completion, design = check.model, check.maximal_completion, check.design
    sizes = plural(len(model.latents), "latent"), plural(len(model.observed), "observed variable")
    yield f"A measurement model with {sizes[0]} and {sizes[1]}."
    yield from cut_short(check.stopped)
    yield from section(
        f"Properties, {premise(design) if design else 'with an intervention on each latent in turn'}",
        table(
            (name, "yes" if value else "no", check.witnesses[name].reason if name in check.witnesses else "")
            for name, value in check.properties.items()
        ),
    )
    if completion and completion != model:
        added = [(h, x) for h, children in completion.children.items() for x in children if x not in model.children[h]]
        added += [edge for edge in completion.latent_edges if edge not in model.latent_edges]
        yield from section("A maximal completion adds", shortened(map(arrow, added)))
    isolated = "Isolated edges" if design else "Isolated edges: these experiments cannot orient them"
    yield from section(isolated, map(arrow, check.isolated_edges), "none")
    if design and design.screen.shifts and check.maximal_valid_subsets is not None:
        yield from ("", "The subsets below are those of the dependency graphs alone; the shifts may rule some out.")
    yield from subsets("Maximal valid subsets: each could be a latent's children", check.maximal_valid_subsets)
    yield from subsets("Replaceable: inside another of them", check.replaceable_subsets)
    yield from subsets("Imaginary: with no common parent", check.imaginary_subsets)
    yield from subsets("Fractured: inside no member of some complete collection", check.fractured_subsets)
    if check.fractured_subsets:
        yield from subsets("The complete collection that shows it", check.fracturing_collection)
    if (smallest := check.smallest_complete_collections) is not None:
        title = "Smallest complete collections" + ("" if check.listed_all_collections else " (not all are listed)")
        yield from section(title, (" ".join(map(braces, collection)) for collection in smallest))
    elif not check.stopped:
        yield from section("Smallest complete collections", ["unknown: the search is long; --list all lets it finish"])
    yield from design_lines(design) if design else ()


@json_of.register
def check_json(check: MeasurementCheck) -> Json:
    subsets = {
        "maximal_valid_subsets": check.maximal_valid_subsets,
        "replaceable_subsets": check.replaceable_subsets,
        "imaginary_subsets": check.imaginary_subsets,
        "fractured_subsets": check.fractured_subsets,
        "fracturing_collection": check.fracturing_collection,
    }
    smallest = check.smallest_complete_collections
    return {
        "properties": dict(check.properties),
        "witnesses": {name: {"reason": witness.reason, **witness.details} for name, witness in check.witnesses.items()},
        "maximal_completion": check.maximal_completion and write_model(check.maximal_completion),
        "isolated_edges": lists(check.isolated_edges),
        **{key: None if found is None else lists(found) for key, found in subsets.items()},
        "smallest_complete_collections": None if smallest is None else list(map(lists, smallest)),
        "listed_all_collections": check.listed_all_collections,
        **({"design": design_json(check.design)} if check.design else {}),
        "stopped": check.stopped,
    }
