"""An estimate of a measurement model in words: what is settled, what is open, and one guess."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from math import ceil
from typing import TYPE_CHECKING

import networkx as nx

from causalsat.core.names import Edge, names_in, plural
from causalsat.core.reportable import Json
from causalsat.core.sections import Block
from causalsat.dag.isolated import source_trees
from causalsat.data.estimating import LatentEstimate, NearestMeasurementFit
from causalsat.data.families import NO_CONTROL
from causalsat.measurement.solving import Link, MeasurementAnswer
from causalsat.report.fit import failure_lines, fit_sentence
from causalsat.report.measurement import LEGEND, link_line, model_lines
from causalsat.report.prose import arrow, cut_short, section, shortened
from causalsat_encodings.boolean.bitsets import union

if TYPE_CHECKING:
    from causalsat.data.dependences import Dependences

MOST_LINES = 12
CONTRADICTION = (
    "The data reject the assumptions: no model under them gives the dependences that were found and cut. An "
    "environment may be missing, an intervention may have hit several latents, or there may be more latents."
)

KINDS = {"hard": ", and cut its causes off", "soft": ", and left its causes at work"}


def _listed(names: list[str], most: int = MOST_LINES) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _settled_links(best: MeasurementAnswer) -> list[Link]:
    return [link for link in best.links if link.adjacent == "present"]


def _headline(best: MeasurementAnswer, is_unique: bool) -> str:
    latents = sum(latent.status == "present" for latent in best.latents)
    if not latents:
        return "Estimate: no latent is settled."
    found = f"{plural(latents, 'latent')} and {plural(len(_settled_links(best)), 'link')} are settled"
    return f"Estimate: {found}, and {'nothing' if is_unique else 'the rest'} is open."


def _settled_lines(best: MeasurementAnswer) -> Iterator[Block]:
    latents = {latent.name: latent.children for latent in best.latents if latent.status == "present"}
    lines = [f"{name} causes {', '.join(children)}" for name, children in latents.items()]
    links = _settled_links(best)
    lines += map(link_line, links)
    listed = sum(set(link.latents) <= latents.keys() for link in best.links)
    absent = len(latents) * (len(latents) - 1) // 2 - listed
    last = [f"no edge joins {plural(absent, 'other pair' if listed else 'pair')} of these latents"] * bool(absent)
    hits = [
        f"{hit.environment.label} hit {' and '.join(hit.targets)}{KINDS[hit.kind] if hit.kind else ''}"
        for hit in best.hits
        if hit.targets
    ]
    return section("Settled", [*shortened(lines, 2 * MOST_LINES), *last, *shortened(hits, MOST_LINES)])


def _advice(tests: Dependences, *, of_shifts: bool = False) -> str:
    """Shifts need about three times the rows: each is a difference of two means, and all must be ruled out."""
    needed = ceil((3 if of_shifts else 1) * ((tests.critical + 2) / tests.testing.negligible) ** 2 / 100) * 100
    least, what = tests.rows.max((1, 2)).min(), "shift" if of_shifts else "dependence"
    if least < needed:
        return f"about {needed:,} rows in each environment can rule a {what} out; the smallest has {least:,.0f}"
    if tests.untested:
        return f"some environment has no test of {_listed(list(tests.untested))}; --drop leaves a column out"
    if not (of_shifts or tests.show_a_change):
        return "no environment clearly cuts a dependence; a hard intervention on each latent would part related ones"
    return "more rows may settle it, or items that each measure one latent, and strongly"


def _open_latents(answer: LatentEstimate) -> Iterator[str]:
    evidence, settled = answer.evidence, answer.settled
    if NO_CONTROL in evidence.notes and not settled.is_complete:
        yield "whether interventions were soft, since variables shift between the environments"
        yield "  name the one without an intervention with --control, and the shifts will be used"
    for row in settled.mixed:
        yield f"whether {_listed(list(names_in(row, evidence.observed)))} have one latent: they fall into subgroups"
    if settled.mixed:
        yield "  a hard intervention on each subgroup's latent would settle it, as would --assume complete_targets"
    placed = {x for row in (*settled.latents, *settled.mixed) for x in names_in(row, evidence.observed)}
    if left := [x for x in evidence.observed if x not in placed]:
        yield f"the latents of {_listed(left)}"
    elif not settled.is_complete and not settled.mixed:
        yield "whether there are other latents"
    else:
        return
    if not evidence.assumptions.complete_targets:
        yield "  a latent that no intervention hit may be several; a hard intervention on each would settle it"
    elif settled.is_exact:
        yield "  several models give these very dependences; a child of its own for each latent would tell them apart"
    elif not evidence.assumptions.properties.get("maximal"):
        yield "  without `maximal`, a latent's children are settled only if the tests leave no pair in doubt"
    else:
        yield f"  {_advice(evidence.tests)}"


def _open_in_screen(answer: LatentEstimate) -> Iterator[str]:
    evidence, settled, best = answer.evidence, answer.settled, answer.best
    for row in settled.mixed:
        yield f"whether {_listed(list(names_in(row, evidence.observed)))} have one latent: they fall into subgroups"
    yield from ["  an intervention that moves one subgroup and spares the others would settle it"] * bool(settled.mixed)
    for row in settled.shared:
        names = _listed(list(names_in(row, evidence.observed)))
        yield f"whether {names} have a latent of their own, or are shared children of others"
    yield from ["  an intervention that moves only them would settle it"] * bool(settled.shared)
    placed = union([*settled.latents, *settled.mixed, *settled.shared])
    if left := [x for i, x in enumerate(evidence.observed) if not placed >> i & 1]:
        yield f"the latents of {_listed(left)}"
        is_maximal = evidence.assumptions.properties.get("maximal")
        yield f"  {_advice(evidence.tests, of_shifts=True) if is_maximal else 'without `maximal`, none is settled'}"
    known = {latent.name for latent in best.latents if latent.status == "present"}
    links = [link for link in best.links if set(link.latents) <= known and "open" in (link.forward, link.backward)]
    graph = nx.DiGraph([edge for link in _settled_links(best) for edge in _edges(link, "present")])
    beside = [link for link in links if any(_has_path(graph, *edge) for edge in _edges(link, "open"))]
    if beside:
        yield f"whether an edge runs beside the path: {_listed([arrow(_edges(link, 'open')[0]) for link in beside], 6)}"
        yield "  shifts cannot show it; a hard intervention on a latent in between would"
    if others := [" and ".join(link.latents) for link in links if link not in beside]:
        yield f"the edge, if any, between {_listed(others, 6)}"
        yield "  an intervention that moves just one of the two would settle it, or more rows if there was one"
    if not settled.is_complete:
        yield "whether there are other latents, which no environment parts from these"


def _edges(link: Link, status: str) -> list[Edge]:
    a, b = link.latents
    return [edge for edge, own in (((a, b), link.forward), ((b, a), link.backward)) if own == status]


def _has_path(graph: nx.DiGraph[str], cause: str, effect: str) -> bool:
    return cause in graph and effect in graph and nx.has_path(graph, cause, effect)


def _open_links(answer: LatentEstimate) -> Iterator[str]:
    best = answer.best
    known = {latent.name for latent in best.latents if latent.status == "present"}
    trees = list(map(set, source_trees(best.models[0].graph)))
    links = [link for link in best.links if set(link.latents) <= known and "open" in (link.forward, link.backward)]
    turnable = [
        link for link in links if link.adjacent == "present" and any(set(link.latents) <= tree for tree in trees)
    ]
    if turnable:
        yield f"the direction of {_listed([' -- '.join(link.latents) for link in turnable])}"
        yield "  no number of rows can settle it; knowing which latent each intervention hit would"
    if others := [link for link in links if link not in turnable]:
        for word, status in ("the direction of the edge", "present"), ("whether there is an edge", "open"):
            if pairs := [" and ".join(link.latents) for link in others if link.adjacent == status]:
                yield f"{word} between {_listed(pairs, 6)}"
        yield (
            "  settling every latent comes first"
            if not answer.settled.is_complete
            else ("  more rows may settle it, or a higher --effort if the latents are many")
        )


def _passive_lines(answer: LatentEstimate) -> Iterator[Block]:
    """What one table without interventions, such as a questionnaire's, can and cannot show."""
    tests = answer.evidence.tests
    size = len(tests.observed)
    pairs = size * (size - 1) // 2
    dependent = (int(tests.dependent.sum()) - size) // 2
    weak = int(tests.weak.sum()) // 2
    counts = [
        f"of {plural(pairs, 'pair')} of variables, {dependent:,} are dependent, {weak:,} have at most a negligible "
        f"dependence, and {pairs - dependent - weak:,} are undecided"
    ]
    yield from section("What one table without interventions shows", counts)
    hidden = [
        "how many latents there are, what each causes, and how they cause each other: one latent behind some",
        "variables gives the same dependent pairs as several related ones, however many rows there are",
        "a hard intervention on each latent would tell them apart; so would factor analysis, by assuming linearity",
    ]
    yield from section("What it cannot show", hidden)


def _guess_lines(answer: NearestMeasurementFit, title: str) -> Iterator[Block]:
    best = answer.best
    for model in best.models[:1]:
        known = {latent.name for latent in best.latents if latent.status == "present"} & set(model.latents)
        *latents, edges = model_lines(model)
        lines = [line for name, line in zip(model.latents, latents) if name not in known]
        lines = ["the settled latents"] * bool(known) + [*shortened(lines, MOST_LINES), edges]
        if best.at_least > 1:
            many = f"{'at least ' * (best.count is None)}{best.at_least:,}"
            lines.append(f"it is one of {many} that fit equally well; --json lists them")
        yield from section(title, lines)
    if answer.resamples and best.models:
        rarest = sorted(best.models[0].edges, key=answer.frequencies.__getitem__)[:5]
        rows = (f"{arrow(edge)}: in {answer.frequencies[edge]} of {answer.resamples} resamples" for edge in rarest)
        yield from section("Its rarest edges", rows)


def shared_lines(answer: NearestMeasurementFit) -> Iterator[Block]:
    """What all best fits to weighted statements share. It is settled once they are proved the best."""
    best = answer.best
    yield LEGEND
    yield from _settled_lines(best)
    latents = [
        f"{latent.name} causes {', '.join(latent.children)}" for latent in best.latents if latent.status == "open"
    ]
    unsettled = [*latents, *(link_line(link) for link in best.links if link.adjacent == "open")]
    if answer.optimal:
        yield from section("Open: in some best fits and not in others", shortened(unsettled, MOST_LINES))
    if answer.verdict != "unique":
        yield from _guess_lines(answer, "One guess: the best fit found")


def table_lines(answer: LatentEstimate) -> Iterator[Block]:
    """The report on an estimate from tables, up to its notes. A rejection comes first."""
    fit, is_passive = answer.test_of_fit, answer.evidence.is_passive and not answer.evidence.is_screen
    verdicts = [_headline(answer.best, answer.verdict == "unique"), fit_sentence(fit, "the best fit found")]
    yield from [CONTRADICTION] * answer.settled.is_contradictory
    yield from reversed(verdicts) if fit.is_rejected else verdicts
    yield from (*cut_short(answer.stopped), LEGEND, *failure_lines(fit), *_settled_lines(answer.best))
    if is_passive:
        yield from _passive_lines(answer)
    elif answer.evidence.is_screen:
        yield from section("Open, and what would settle it", list(_open_in_screen(answer)))
    else:
        yield from section("Open, and what would settle it", [*_open_latents(answer), *_open_links(answer)])
    yield from _guess_lines(answer, "One simple guess" if is_passive else "One guess: the best fit found")


def closing_lines(answer: LatentEstimate) -> Iterator[str]:
    """What an estimate assumes beyond the named assumptions."""
    evidence, testing = answer.evidence, answer.evidence.tests.testing
    if evidence.is_screen and "max_targets" not in evidence.assumed:
        yield "an environment may have any number of targets; a control has none, and nothing else sets it apart"
    shifts = f", and a shift down to {testing.negligible:g} deviations" * evidence.is_screen
    yield (
        f"tests err at the level {testing.level:g}, and a dependence is ruled out only down to a rank correlation of "
        f"{testing.negligible:g}{shifts} (negligible)"
    )


def shifts_json(answer: LatentEstimate) -> list[Json]:
    """For each environment of a screen but the controls, the variables that shifted and those that are still."""
    evidence, shifts = answer.evidence, answer.evidence.readouts.shifts
    return [
        {
            "name": own.name,
            "shifted": list(compress(evidence.observed, shifted)),
            "still": list(compress(evidence.observed, still)),
        }
        for own, shifted, still in zip(evidence.environments, shifts.shifted, shifts.still)
        if evidence.is_screen and not own.control
    ]
