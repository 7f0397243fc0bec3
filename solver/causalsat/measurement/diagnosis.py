"""Why no measurement model fits: statements that conflict, or an environment that seems to be missing.

The verdict is already proved when this runs, so each search here has a limit on its effort and may give up.
"""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import starmap

from causalsat.core.errors import confirm
from causalsat.core.independence import Independence
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import conflicts
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment, observe
from causalsat.measurement.screens import space_for
from causalsat.measurement.spaces import BASE, BoundedModels, decoded, fits
from causalsat_encodings.boolean.circuit import TRUE, TooLargeError
from causalsat_encodings.measurement.bounded import size_of
from causalsat_encodings.measurement.dependences import DependencyCircuit
from causalsat_encodings.measurement.graphs import GraphFamily, union_of

EFFORT = 80_000_000
MAX_SIZE = 150_000


@dataclass(frozen=True)
class Diagnosis:
    """Statements and assumptions that cannot all hold with at most `max_latents` latents (None: any number).

    The list of environments stays fixed, and so do complete targets and visible separations where they are assumed. If
    `statements` is None, they could not be narrowed down. With the `missing` environment added, a model fits.
    """

    statements: tuple[tuple[ExactEnvironment, Independence], ...] | None
    assumptions: dict[str, bool]
    minimal: bool
    max_latents: int | None
    missing: ExactEnvironment | None = None


def most_latents(observed: int) -> int:
    """The most latents that so many variables allow, with visible separations and complete targets.

    It is the most maximal cliques of any graph (Moon and Moser, 1965).
    """
    threes, rest = divmod(observed, 3)
    return max(1, int((3, 4, 6)[rest] * 3**threes // 3))


def diagnose(evidence: CliqueFamilies, budget: Budget) -> Diagnosis:
    assumptions = evidence.assumptions
    if assumptions.rest_on_a_choice:
        return Diagnosis(None, {}, minimal=False, max_latents=assumptions.max_latents)
    droppable = {name: value for name, value in assumptions.properties.items() if not _is_fixed(name, value)}
    relaxed = evidence
    if droppable == {"maximal": True} and "visible_separations" in assumptions.properties:
        # Every model has a maximal completion, so maximality alone excludes no evidence.
        relaxed, droppable = replace(evidence, assumptions=assumptions.updated({"maximal": "any"})), {}
    found = [Diagnosis(None, droppable, minimal=False, max_latents=assumptions.max_latents)]
    missing = None
    with budget.guard():
        with budget.effort(EFFORT):
            missing = _missing_observational(evidence, budget)
        with budget.effort(EFFORT):
            found.extend(_narrowing(relaxed, droppable, budget))  # what it yields before a stop is kept
        with budget.effort(EFFORT / 10):
            missing = missing or _missing_intervention(relaxed, budget)
    return replace(found[-1], missing=missing)


def _is_fixed(name: str, value: bool) -> bool:
    return name == "visible_separations" and value


def _bound(evidence: CliqueFamilies, budget: Budget) -> int:
    """A bound on latents for evidence with statements left out. It is generous, and where possible no restriction."""
    assumptions, observed = evidence.assumptions, len(evidence.observed)
    tops = len(GraphFamily(evidence.graphs, budget.check).non_replaceable_subsets)
    bound = assumptions.max_latents or max(6 if observed <= 5 else 0, tops, len(evidence.environments)) + 1
    if _has_ceiling(evidence):
        bound = min(bound, most_latents(observed))
    if size_of(bound, observed) > MAX_SIZE:
        raise TooLargeError
    return bound


def _has_ceiling(evidence: CliqueFamilies) -> bool:
    return evidence.assumptions.complete_targets and evidence.assumptions.properties.get("visible_separations", False)


class _Plausible(Space[None]):
    """Families of graphs that pass some quick tests, which those of every model pass."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(budget)
        if len(evidence.graphs) * len(evidence.observed) ** 2 > MAX_SIZE:
            raise TooLargeError
        dependences = DependencyCircuit(self.circuit, len(evidence.observed), len(evidence.graphs))
        self.constraints[BASE] = dependences.plausible() if evidence.assumptions.complete_targets else TRUE
        self.constraints.update(dependences.statements(evidence.graphs))


def _narrowing(evidence: CliqueFamilies, droppable: dict[str, bool], budget: Budget) -> Iterator[Diagnosis]:
    """Ever better conflicts. One that the quick tests find needs no bound; only models can show it to be minimal."""
    observed, plausible = evidence.observed, _Plausible(evidence, budget)
    statements = [label for label in plausible.constraints if label != BASE]

    def statement(e: int, x: int, y: int) -> tuple[ExactEnvironment, Independence]:
        environment = evidence.environments[e]
        return environment, Independence(observed[x], observed[y], (), not environment.graph[x] >> y & 1)

    def diagnosis(labels: Collection[Hashable], minimal: bool, bound: int | None) -> Diagnosis:
        pairs = sorted(label for label in labels if isinstance(label, tuple))
        assumed = {name: value for name, value in droppable.items() if name in labels}
        return Diagnosis(tuple(starmap(statement, pairs)), assumed, minimal, bound)

    quick = conflict = None
    for quick in conflicts(Search(plausible, optional=statements), statements):
        yield diagnosis(quick.labels, False, None)
    bound = _bound(evidence, budget)
    unbounded = _has_ceiling(evidence) and bound == most_latents(len(observed))
    every = [*droppable, *statements]
    search = Search(BoundedModels(evidence, budget, bound), optional=every)
    for conflict in conflicts(search, quick.labels if quick else every):
        if conflict.minimal or not quick:
            for_any = unbounded or (quick and set(quick.labels) == set(conflict.labels))
            yield diagnosis(conflict.labels, conflict.minimal, None if for_any else bound)
    confirm(conflict, "one encoding finds a model where the other finds none")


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
