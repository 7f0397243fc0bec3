"""The latents and links that tests settle, whatever model fits best.

Two arguments serve. If the tests leave no pair in doubt, the graphs are known and the exact solver applies. Otherwise
a latent is found by its pure children: where the variables that x depends on in every environment all depend on each
other so, x has one parent, since visible separations let no such clique hold the children of two latents.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from math import inf, sqrt

import numpy as np
from scipy.special import ndtr, ndtri

from causalsat.data.dependences import Dependences, Flags, as_graph
from causalsat.data.families import TestedFamilies
from causalsat.data.groups import Groups, one_factor
from causalsat.data.table import Floats
from causalsat.data.testing import weighed
from causalsat.engine.backbone import Status
from causalsat.engine.budget import Budget, ticking
from causalsat.engine.search import Search
from causalsat.measurement.assumptions import Assumptions
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.nearest import EFFORT, latent_graphs
from causalsat.measurement.screens import space_for
from causalsat.measurement.searching import Sketch
from causalsat.measurement.solving import MeasurementAnswer, solve
from causalsat.measurement.weighted import Pair, WeightedEnvironment, WeightedFamilies
from causalsat_encodings.boolean.bitsets import bitset_of, first, is_subset, lowest, members
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.measurement.graphs import maximal_cliques

LEAST_RESIDUAL = 0.03
OF_THE_LATENT_GRAPH = ("single_source", "has_isolated_edge")
Ways = tuple[Status, Status, Status]  # of an edge either way, forward, and backward
OPEN: Ways = ("open", "open", "open")
ABSENT: Ways = ("absent", "absent", "absent")


@dataclass
class Settled:
    """What the tests settle so far. A latent is the bitset of its children, and a link that is not listed is open.

    `mixed` are sets that would be latents, but whose correlations show subgroups. `is_complete` says that there is no
    other latent, `is_contradictory` that no model meets both the tests and the assumptions, and `is_exact` that no pair
    was in doubt. `example` is a model with all that is settled.

    In a screen a latent is the bitset of its own children. `shared` are sets that may be children of other latents,
    and `hits` has the latents that each environment hit, and its kind if that shows.
    """

    latents: list[int] = field(default_factory=list)
    links: dict[tuple[int, int], Ways] = field(default_factory=dict)
    mixed: list[int] = field(default_factory=list)
    is_complete: bool = False
    is_contradictory: bool = False
    is_exact: bool = False
    example: Sketch | None = None
    shared: list[int] = field(default_factory=list)
    hits: list[tuple[list[int], str | None]] = field(default_factory=list)

    @property
    def is_everything(self) -> bool:
        pairs = combinations(self.latents, 2)
        return self.is_complete and not any("open" in self.links.get(pair, OPEN) for pair in pairs)

    def add_links(self, other: Settled) -> None:
        """Settle what is open of each link as the other does."""
        for (a, b), own in self.links.items():
            either, backward, forward = other.links.get((b, a), OPEN)
            theirs = other.links.get((a, b), (either, forward, backward))
            either, forward, backward = (new if old == "open" else old for old, new in zip(own, theirs))
            if either == "present" and {forward, backward} == {"open", "absent"}:
                forward, backward = ("present", "absent") if forward == "open" else ("absent", "present")
            self.links[a, b] = either, forward, backward

    def take_links(self, answer: MeasurementAnswer, rows: dict[str, int]) -> None:
        """Take the links of an exact answer, whose latents have these children."""
        found = dict.fromkeys(combinations(self.latents, 2), ABSENT)
        for link in answer.links:
            a, b = map(rows.__getitem__, link.latents)
            ways = link.adjacent, link.forward, link.backward
            found |= {(a, b): ways} if (a, b) in found else {(b, a): (ways[0], ways[2], ways[1])}
        self.links = found


def _candidates(tests: Dependences) -> dict[int, list[int]]:
    """Each clique of lasting dependences with the members that have no lasting dependence outside it."""
    always = tests.lasting
    pure: dict[int, list[int]] = {}
    for x, row in enumerate(always):
        pure.setdefault(row, []).append(x)
    return {row: children for row, children in pure.items() if all(is_subset(row, always[x]) for x in members(row))}


def _sum_correlations(tests: Dependences, left: list[int], right: list[int]) -> Floats:
    """The correlation of two groups' sums of ranks in each environment, with reversed items turned round."""
    correlation = np.nan_to_num(tests.correlation[np.ix_(range(len(tests.p)), left + right, left + right)])
    correlation[:, np.eye(len(left + right), dtype=bool)] = 1
    a, b = np.zeros((2, len(left + right)))
    a[: len(left)] = np.sign(correlation[:, 0, : len(left)].sum(axis=0))
    b[len(left) :] = np.sign(correlation[:, -1, len(left) :].sum(axis=0))
    return np.asarray(a @ correlation @ b / np.sqrt((a @ correlation @ a) * (b @ correlation @ b)))


def _pooled(tests: Dependences, left: list[int], right: list[int]) -> tuple[Floats, Floats, Flags]:
    """The correlation of two groups' sums in each environment: its size, its error, and whether the groups are weak.

    Weak groups are so both pair by pair and as sums.
    """
    block = np.ix_(range(len(tests.p)), left, right)
    size, error = np.abs(_sum_correlations(tests, left, right)), 1 / np.sqrt(tests.rows[block].min(axis=(1, 2)).clip(1))
    return size, error, tests.weak[block].all(axis=(1, 2)) & (size + tests.critical * error < tests.testing.negligible)


def _has_exactly(tests: Dependences, children: int, pure: list[int], tick: Tick) -> bool:
    """Whether the tests show that the latent of these pure children has just these children.

    Each other variable must be weak against the pure children in some environment, and each shared child must depend on
    all that they may depend on. With shared children, or a lone pure one, a faint dependence could pass for the edge of
    the set. There a weak pair counts only if it is clearly stronger elsewhere, or if all environments together show
    nothing of it.
    """
    inside, excluded = list(members(children)), np.asarray(tests.weak[:, pure].all(axis=1))
    if not (tests.firm[:, [x for x in inside if x not in pure]] | excluded[:, None]).all():
        return False
    if len(pure) == 1 or len(pure) < len(inside):
        excluded &= (tests.faded | tests.silent)[:, pure].all(axis=1)
    outside = ticking(members(first(len(tests.observed)) & ~children), tick)
    return all((excluded[:, y] & _pooled(tests, pure, [y])[2]).any() for y in outside)


def has_subgroups(tests: Dependences, pure: list[int]) -> bool:
    """Whether one factor clearly fails to give their correlations, as when no intervention parted two latents."""
    block = np.ix_(range(len(tests.p)), pure, pure)
    rows, others = tests.rows[block].min(axis=(1, 2)), ~np.eye(len(pure), dtype=bool)
    if len(pure) < 4:
        return False
    loadings = one_factor(correlations := tests.linear_correlation[block])
    fitted = loadings[:, :, None] * loadings[:, None, :]
    residual = np.abs(np.average(correlations - fitted, axis=0, weights=rows)[others]).max()
    return bool(residual > max(LEAST_RESIDUAL, -ndtri(tests.testing.level / others.sum()) / sqrt(rows.sum())))


def _split_by_shifts(evidence: TestedFamilies, latents: list[int]) -> set[int]:
    """The latents of each variable that shifts although each of them has a child that does not."""
    if not latents or not evidence.readouts.shifts.clear.any():
        return set()
    readouts, singles = evidence.readouts, [[x] for x in range(len(evidence.observed))]
    groups, found = Groups(readouts, singles, evidence.tests.testing.negligible), set()
    for x, spared in enumerate(as_graph(groups.spares(groups.uncut))):
        if all(row & spared for row in latents if row >> x & 1):
            found |= {row for row in latents if row >> x & 1}
    return found


def _exact_answer(evidence: TestedFamilies, budget: Budget, effort: float) -> MeasurementAnswer | None:
    family = CliqueFamilies.of(evidence.tests.environments_of(evidence.tests.dependent), evidence.assumptions)
    with budget.effort(EFFORT * effort / 20):
        if (search := Search(space_for(family, budget))).find() is not None:
            return solve(family, budget, limit=1, count=False, search=search)
    return None


def _between(
    tests: Dependences, left: list[int], right: list[int], level: float
) -> tuple[list[tuple[bool, Fraction | float]], bool]:
    """Whether two latents are dependent in each environment, and whether they are weak in all, by their pure children.

    A statement is hard if independence is rejected, or if the pair is weak here and clearly stronger elsewhere.
    """
    size, error, weak = _pooled(tests, left, right)
    p = 2 * ndtr(-size / error)
    dependent = (p <= level) | tests.dependent[:, left][:, :, right].any(axis=(1, 2))
    weak &= ~dependent
    cut = weak & (size[:, None] - size > -ndtri(level) * np.hypot(error[:, None], error))[dependent].any(axis=0)
    statements: list[tuple[bool, Fraction | float]] = [
        (bool(is_dependent), inf) if is_dependent or is_cut else weighed(float(value), tests.testing.level)
        for is_dependent, is_cut, value in zip(dependent, cut, p)
    ]
    return statements, bool(weak.all())


def _link(settled: Settled, evidence: TestedFamilies, pure: list[list[int]], budget: Budget, effort: float) -> None:
    """Settle the links between latents, by solving the statements on the latents themselves. That needs all of them."""
    tests, rows, pairs = evidence.tests, settled.latents, list(combinations(range(len(pure)), 2))
    level = tests.testing.level / max(1, len(pairs) * len(tests.p))
    found = {}
    for g, h in pairs:
        budget.check()
        found[g, h] = _between(tests, pure[g], pure[h], level)
    apart = [pair for pair in pairs if found[pair][1]]
    settled.links = {(rows[g], rows[h]): ABSENT for g, h in apart}
    if not settled.is_complete:
        return
    environments = (
        WeightedEnvironment(tuple(Pair(*pair, *found[pair][0][e]) for pair in pairs), name)
        for e, name in enumerate(tests.environments)
    )
    stated = {name: value for name, value in evidence.assumptions.stated.items() if name in OF_THE_LATENT_GRAPH}
    names = tuple(f"L{h}" for h in range(len(rows)))
    answer = latent_graphs(WeightedFamilies(names, tuple(environments), Assumptions(stated)), apart, budget, effort)
    settled.is_contradictory = bool(answer and not answer.models)
    if answer and answer.models and not budget.stopped:
        settled.take_links(answer, {latent.name: rows[names.index(latent.children[0])] for latent in answer.latents})
        best = Sketch.of(answer.models[0])
        settled.example = Sketch(tuple(rows[lowest(children)] for children in best.rows), best.below)


def _cliques_left(tests: Dependences, latents: list[int], budget: Budget) -> Iterator[int]:
    """The cliques in which another latent could have its children."""
    for clique in budget.take(maximal_cliques(as_graph(np.asarray(~tests.weak.any(axis=0)))), None):
        if not any(is_subset(clique, row) for row in latents):
            yield clique


def settle(evidence: TestedFamilies, budget: Budget, effort: float) -> Settled:
    """What the tests settle. After a timeout it is what was established until then."""
    tests, assumptions, settled = evidence.tests, evidence.assumptions, Settled()
    with budget.guard():
        candidates = _candidates(tests) if assumptions.complete_targets else {}
        candidates = {row: pure for row, pure in candidates.items() if _has_exactly(tests, row, pure, budget.check)}
        if "complete_targets" not in assumptions.stated:
            split = _split_by_shifts(evidence, list(candidates))
            settled.mixed = [row for row, pure in candidates.items() if row in split or has_subgroups(tests, pure)]
        if assumptions.properties.get("maximal"):
            settled.latents = [row for row in candidates if row not in settled.mixed]
            settled.is_complete = not any(_cliques_left(tests, settled.latents, budget))
        if len(settled.latents) > (assumptions.max_latents or inf):
            return Settled(is_contradictory=True)
        can_solve = (assumptions.bound_is_implied or assumptions.max_latents) and not settled.mixed
        answer = _exact_answer(evidence, budget, effort) if can_solve and tests.leave_no_doubt else None
        if answer and not budget.stopped:
            rows = {latent.name: bitset_of(map(evidence.observed.index, latent.children)) for latent in answer.latents}
            latents = [rows[latent.name] for latent in answer.latents if latent.status == "present"]
            is_complete = len(latents) == len(rows) == len(answer.models[0].latents)
            settled = Settled(latents, is_complete=is_complete, is_exact=True, example=Sketch.of(answer.models[0]))
            settled.take_links(answer, rows)
        elif settled.latents:
            _link(settled, evidence, [candidates[row] for row in settled.latents], budget, effort)
    return settled
