"""Why no measurement model fits: statements that conflict, assumptions to relax, or an environment that is missing.

The verdict is already proved when this runs, so each search here has a limit on its effort and may give up.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from operator import or_

from causalsat.core.errors import InputError, confirm
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import conflicts
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat.measurement.assumptions import Assumptions, Setting
from causalsat.measurement.contradictions import Contradiction, Rule, contradictions
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment, observe
from causalsat.measurement.screens import BoundedScreenModels, space_for
from causalsat.measurement.spaces import BASE, BoundedModels, decoded, fits
from causalsat.measurement.statements import Statement, assumptions_in, bounded_space, droppable, statements_in
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.boolean.circuit import TRUE, TooLargeError
from causalsat_encodings.graphs.interventions import EITHER, SOFT
from causalsat_encodings.measurement.bounded import size_of
from causalsat_encodings.measurement.dependences import DependencyCircuit
from causalsat_encodings.measurement.graphs import GraphFamily, union_of

EFFORT = 80_000_000
PER_CHECK = 2_000
MAX_SIZE = 150_000
KEPT = "maximal", "visible_separations", "distinct_children"  # the search needs these


@dataclass(frozen=True)
class Diagnosis:
    """Statements and assumptions that cannot all hold with at most `max_latents` latents (None: any number).

    The list of environments stays fixed, with its controls and the interventions that are allowed. So do visible
    separations and, in the paper's setting, complete targets, where they are assumed. If `statements` is None, they
    could not be narrowed down. They may break a simple `rule`.

    A model fits with the `missing` environment added, and with each of the `remedies` in place of what was assumed.
    """

    statements: tuple[Statement, ...] | None
    assumptions: dict[str, bool]
    minimal: bool
    max_latents: int | None
    missing: ExactEnvironment | None = None
    rule: Rule | None = None
    remedies: tuple[Mapping[str, Setting], ...] = ()


def most_latents(observed: int) -> int:
    """The most latents that so many variables allow, with visible separations and complete targets.

    It is the most maximal cliques of any graph (Moon and Moser, 1965).
    """
    threes, rest = divmod(observed, 3)
    return max(1, int((3, 4, 6)[rest] * 3**threes // 3))


def diagnose(evidence: CliqueFamilies, budget: Budget) -> Diagnosis:
    assumptions, relaxed = evidence.assumptions, evidence
    assumed = {name: value for name, value in assumptions.properties.items() if not _is_fixed(name, value)}
    if assumptions.rest_on_a_choice:
        assumed |= {"complete_targets": True} if assumptions.complete_targets else {}
    elif assumed == {"maximal": True} and "visible_separations" in assumptions.properties:
        # Every model has a maximal completion, so maximality alone excludes no evidence.
        relaxed, assumed = replace(evidence, assumptions=assumptions.updated({"maximal": "any"})), {}
    found = [Diagnosis(None, assumed, minimal=False, max_latents=assumptions.max_latents)]
    missing, remedies = None, list[Mapping[str, Setting]]()
    with budget.guard():  # what is yielded before a stop is kept
        if assumptions.rest_on_a_choice:
            with budget.effort(EFFORT, PER_CHECK):
                found.extend(_narrowing_a_screen(evidence, budget))
        else:
            with budget.effort(EFFORT):
                missing = _missing_observational(evidence, budget)
            with budget.effort(EFFORT):
                found.extend(_narrowing(relaxed, budget))
            with budget.effort(EFFORT / 10):
                missing = missing or _missing_intervention(relaxed, budget)
        remedies.extend(_remedies(evidence, budget))
    return replace(found[-1], missing=missing, remedies=tuple(remedies))


def _is_fixed(name: str, value: bool) -> bool:
    return name == "visible_separations" and value


def _diagnosis(evidence: CliqueFamilies, labels: Collection[Hashable], minimal: bool, bound: int | None) -> Diagnosis:
    return Diagnosis(statements_in(labels, evidence), assumptions_in(labels, evidence), minimal, bound)


def _bound(evidence: CliqueFamilies, budget: Budget) -> int:
    """A bound on latents for evidence with statements left out. It is generous, and where possible no restriction."""
    assumptions, observed = evidence.assumptions, len(evidence.observed)
    tops = len(GraphFamily(evidence.graphs, budget.check).non_replaceable_subsets)
    is_tiny = observed <= 5 and not assumptions.rest_on_a_choice
    bound = assumptions.max_latents or max(6 if is_tiny else 0, tops, len(evidence.environments)) + 1
    if _has_ceiling(evidence):
        bound = min(bound, most_latents(observed))
    if size_of(bound, observed) > MAX_SIZE:
        raise TooLargeError
    return bound


def _has_ceiling(evidence: CliqueFamilies) -> bool:
    assumptions = evidence.assumptions
    return (
        assumptions.is_classic
        and assumptions.complete_targets
        and assumptions.properties.get("visible_separations", False)
    )


class _Plausible(Space[None]):
    """Families of graphs that pass some quick tests, which those of every model pass."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(budget)
        if len(evidence.graphs) * len(evidence.observed) ** 2 > MAX_SIZE:
            raise TooLargeError
        dependences = DependencyCircuit(self.circuit, len(evidence.observed), len(evidence.graphs))
        self.constraints[BASE] = dependences.plausible() if evidence.assumptions.complete_targets else TRUE
        self.constraints.update(dependences.statements(evidence.graphs))


def _narrowing(evidence: CliqueFamilies, budget: Budget) -> Iterator[Diagnosis]:
    """Ever better conflicts. One that the quick tests find needs no bound; only models can show it to be minimal."""
    plausible = _Plausible(evidence, budget)
    statements = [label for label in plausible.constraints if label != BASE]
    quick = None
    for quick in conflicts(Search(plausible, optional=statements), statements):
        yield _diagnosis(evidence, quick.labels, False, None)
    yield from _by_models(evidence, budget, quick.labels if quick else None)


def _by_models(evidence: CliqueFamilies, budget: Budget, quick: Sequence[Hashable] | None) -> Iterator[Diagnosis]:
    bound, conflict = _bound(evidence, budget), None
    unbounded = _has_ceiling(evidence) and bound == most_latents(len(evidence.observed))
    every = droppable(space := bounded_space(evidence, budget, bound))
    for conflict in conflicts(Search(space, optional=every), quick or every):
        if conflict.minimal or not quick:
            for_any = unbounded or (quick and set(quick) == set(conflict.labels))
            yield _diagnosis(evidence, conflict.labels, conflict.minimal, None if for_any else bound)
    confirm(conflict, "one encoding finds a model where the other finds none")


def _narrowing_a_screen(evidence: CliqueFamilies, budget: Budget) -> Iterator[Diagnosis]:
    assumptions = evidence.assumptions
    if assumptions.properties.get("maximal") and assumptions.properties.get("visible_separations") is False:
        yield Diagnosis((), {"maximal": True, "visible_separations": False}, True, None)
    elif quick := next(contradictions(evidence, budget), None):
        yield (found := replace(_diagnosis(evidence, quick.labels, False, None), rule=quick.rule))
        yield replace(found, minimal=_is_minimal(quick, evidence, budget))
    elif assumptions.properties.get("visible_separations") or not assumptions.is_visible:
        yield from _by_models(evidence, budget, None)


def _is_minimal(conflict: Contradiction, evidence: CliqueFamilies, budget: Budget) -> bool:
    """Whether models are found for all but each one of its members.

    They need only its own variables, as the others can be given the same parents as one of those.
    """
    kept = sorted({x for label in conflict.labels if isinstance(label, tuple) for x in label[1:]}) or [0]
    observed = tuple(evidence.observed[x] for x in kept)

    def within(variables: int) -> int:
        return bitset_of(i for i, x in enumerate(kept) if variables >> x & 1)

    environments = (
        replace(
            own,
            observed=observed,
            graph=tuple(within(own.graph[x]) for x in kept),
            shifted=own.shifted and within(own.shifted),
        )
        for own in evidence.environments
    )
    assumptions = evidence.assumptions.bare().updated({"complete_targets": "complete_targets" in conflict.labels})
    space = BoundedScreenModels(CliqueFamilies(tuple(environments), assumptions), budget, len(kept) + 1)
    labels = [(own[0], *map(kept.index, own[1:])) if isinstance(own, tuple) else own for own in conflict.labels]
    search = Search(space, optional=droppable(space))
    return all(search.find(*(space.constraints[own] for own in labels if own != left_out)) for left_out in labels)


def _remedies(evidence: CliqueFamilies, budget: Budget) -> Iterator[Mapping[str, Setting]]:
    """Changes to the assumptions with which a model is found: to single ones, or else to as few as will do."""
    assumptions, screen = evidence.assumptions, evidence.assumptions.screen
    is_classic = assumptions.is_classic and assumptions.properties.get("maximal")
    wider: list[dict[str, Setting]] = []
    if assumptions.complete_targets:  # in the paper's setting, that alone would drop maximality
        wider.append({"complete_targets": False} | ({"maximal": True} if is_classic else {}))
    if screen.shifts or screen.kind == SOFT:  # otherwise a soft intervention is as none
        wider += [{"interventions": EITHER}] * (screen.kind != EITHER)
    wider.append({"max_targets": screen.max_targets + 1})
    stated = (name for name, value in assumptions.properties.items() if name in assumptions.stated and name not in KEPT)
    single = wider + [dict[str, Setting]({name: "any"}) for name in stated]
    if assumptions.max_latents:
        single.append({"max_latents": assumptions.max_latents + 1})
    for size in 1, 2, 3:
        merged = (reduce(or_, some) for some in combinations(single if size == 1 else wider, size))
        is_found = False
        for change in merged:
            if _is_consistent(replace(evidence, assumptions=_changed(assumptions, change)), budget):
                is_found = True
                yield change
        if is_found:
            return


def _changed(assumptions: Assumptions, change: Mapping[str, Setting]) -> Assumptions:
    stated = dict(change)
    return assumptions.updated(stated, int(stated.pop("max_latents", 0)) or None)


def _is_consistent(evidence: CliqueFamilies, budget: Budget) -> bool:
    """Whether a model is found, and passes its direct check, with little effort."""
    with suppress(InputError), budget.effort(EFFORT / 2, PER_CHECK):
        evidence.assumptions.require_solvable()
        if not any(contradictions(evidence, budget)):
            return any(Search(space_for(evidence, budget)).classes())
    return False


def _missing_observational(evidence: CliqueFamilies, budget: Budget) -> ExactEnvironment | None:
    """The observational environment, if adding it makes a model fit.

    An intervention only removes dependences, so its graph is the union of all.
    """
    whole = union_of(evidence.graphs)
    if whole in evidence.graphs or not evidence.assumptions.complete_targets:
        return None
    found = next(Search(space_for(evidence.adding(whole), budget)).classes(), None)
    return ExactEnvironment(evidence.observed, whole) if found else None


def _missing_intervention(evidence: CliqueFamilies, budget: Budget) -> ExactEnvironment | None:
    if not evidence.assumptions.complete_targets:
        return None
    space = BoundedModels(evidence, budget, _bound(evidence, budget), spare=True)
    if (assignment := Search(space).find()) is None:
        return None
    model = decoded(space.model, assignment, evidence.observed)
    (missing,) = (
        environment for environment in observe(model).environments if environment.graph not in evidence.graphs
    )
    confirm(fits(model, evidence.adding(missing.graph)), "a model does not fit the evidence")
    return missing
