"""A measurement model from tables: what the tests settle, and a best fit that keeps it, as one guess."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from causalsat.core.names import fresh_names, names_in, natural
from causalsat.data.families import TestedFamilies
from causalsat.data.screen_guess import ScreenGuess
from causalsat.data.settling import OPEN, Settled
from causalsat.engine.budget import Budget
from causalsat.measurement.evidence import ExactEnvironment
from causalsat.measurement.nearest import ModelFitting, NearestModels, left_open, overruled, weight_of
from causalsat.measurement.searching import Fitter, Sketch
from causalsat.measurement.solving import Hit, Latent, Link, MeasurementAnswer
from causalsat_encodings.boolean.bitsets import in_order, is_subset, members, reachable
from causalsat_encodings.graphs.interventions import HARD, SOFT
from causalsat_encodings.measurement.graphs import graph_of

# No status rests on the guess, so it gets only these shares of the usual effort.
SEARCH_SHARE, PROOF_SHARE, SIZE_SHARE = 1 / 16, 1 / 25, 1 / 3


def _simple_guess(evidence: TestedFamilies) -> Sketch:
    """A model of independent latents: one to a clique if pure children clearly show all, or else one to a component."""
    graph = evidence.tests.lasting
    cliques = {row for row in graph if all(is_subset(row, graph[x]) for x in members(row))}
    if not evidence.tests.leave_no_doubt or graph_of(list(cliques), len(graph)) != graph:
        cliques = {reachable(graph, row) for row in set(graph)}
    return Sketch(tuple(in_order(cliques)), (0,) * len(cliques))


def searched(evidence: TestedFamilies, settled: Settled, budget: Budget, effort: float) -> ModelFitting:
    """The local search for a model that keeps what is settled. It is spared where the tests gave a whole model."""
    fitting, tests = ModelFitting(evidence.with_hints(), budget, settled.latents), evidence.tests
    if example := settled.example or (_simple_guess(evidence) if evidence.is_passive else None):
        fitting.is_final = fitting.offer(example)
    if not fitting.is_final:
        with budget.guard():
            fitting.search_locally(
                effort, SEARCH_SHARE, map(tests.environments_of, (tests.firm, tests.firm | tests.hinted))
            )
    return fitting


def _by_name(hits: Iterable[Hit]) -> tuple[Hit, ...]:
    return tuple(sorted(hits, key=lambda hit: natural(hit.environment.label)))


def _with_statuses(
    best: MeasurementAnswer, settled: Settled, environments: Sequence[ExactEnvironment]
) -> MeasurementAnswer:
    """The answer with the statuses that the tests settle. The settled latents are named first."""
    observed = environments[0].observed
    supply, known = fresh_names("H", observed), [names_in(row, observed) for row in settled.latents]
    names = dict(zip(known, supply))
    renaming: dict[str, str] = {}
    for latent, children in (pair for model in best.models for pair in model.children.items()):
        if latent not in renaming:
            is_settled = children in names and names[children] not in renaming.values()
            renaming[latent] = names[children] if is_settled else next(supply)
    best = left_open(replace(best, models=tuple(model.renamed(renaming) for model in best.models)))

    def links() -> Iterator[Link]:
        for (a, left), (b, right) in combinations(zip(settled.latents, known), 2):
            if (ways := settled.links.get((a, b), OPEN))[0] != "absent":
                yield Link((names[left], names[right]), *ways)
        yield from (link for link in best.links if not set(link.latents) <= set(names.values()))

    latents = [Latent(name, children, "present") for children, name in names.items()]
    latents += [latent for latent in best.latents if latent.name not in names.values()]
    hits = (
        Hit(own, tuple(names[names_in(row, observed)] for row in rows), kind, own.control)
        for own, (rows, kind) in zip(environments, settled.hits)
    )
    choices = tuple(
        tuple(replace(hit, targets=tuple(map(renaming.__getitem__, hit.targets))) for hit in choice)
        for choice in best.choices
    )
    return replace(best, latents=tuple(latents), links=tuple(links()), hits=_by_name(hits), choices=choices)


def guessed(
    evidence: TestedFamilies, settled: Settled, budget: Budget, effort: float, *, limit: int | None, count: bool
) -> NearestModels:
    """The nearest fit that keeps what is settled. Its models fit best, and its statuses are those of the tests."""
    fitting = searched(evidence, settled, budget, effort)
    bound, search = fitting.bound, None
    if not evidence.is_passive:
        with budget.guard():
            search = fitting.prove(bound, effort * PROOF_SHARE, effort * SIZE_SHARE)
    found = fitting.described(
        search, bound, 0 if evidence.is_passive else effort * SIZE_SHARE, limit=limit, count=count
    )
    if not found.is_found:
        return found
    graphs = Fitter(evidence, budget).environments(Sketch.of(found.best.models[0]))
    best, broken = _with_statuses(found.best, settled, graphs), overruled(evidence, graphs)
    return replace(found, best=best, overruled=broken, cost=weight_of(broken))


def described(guess: ScreenGuess, settled: Settled) -> NearestModels:
    """The guess for a screen as a fit, whose statuses are those of the tests."""
    evidence, model, environments = guess.evidence, guess.model, list(guess.exact.environments)
    choice = (
        Hit(own, names_in(targets, model.latents), (HARD if hard else SOFT) if targets else None)
        for own, (targets, hard) in zip(environments, (world.intervention for world in guess.worlds))
    )
    bound, choices = evidence.assumptions.max_latents, (_by_name(choice),)
    alone = MeasurementAnswer(
        "ambiguous", evidence.assumed, bound, (model,), ((0,),), False, None, None, 1, (), (), None, None, (), choices
    )
    broken = overruled(evidence, environments)
    return NearestModels(
        optimal=False,
        cost=weight_of(broken),
        best=_with_statuses(alone, settled, environments),
        overruled=broken,
        penalty=len(model.latents) * evidence.penalty_per_latent,
        bound=bound,
    )
