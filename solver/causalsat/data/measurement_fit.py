"""Does a measurement model fit some tables? What can be tested is what it keeps apart, and what it keeps still."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from causalsat.core.errors import InputError
from causalsat.core.names import names_in, unknown
from causalsat.data.dependences import Dependences, Flags
from causalsat.data.families import TestedFamilies, weighted_families
from causalsat.data.fit import MOST_SHOWN, Fit, TestedImplication
from causalsat.data.groups import Readouts
from causalsat.data.shifts import MEAN
from causalsat.data.study import AnyStudy, MeasurementStudy
from causalsat.data.table import Floats
from causalsat.data.testing import Testing
from causalsat.engine.budget import Budget, ticking
from causalsat.measurement.assumptions import Assumptions
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.measurement.worlds import ConcreteWorld, Worlds, worlds_of
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.graphs.interventions import HARD, SOFT

SCOPE = "the pairs that the model separates, in each environment"


def _separated(world: ConcreteWorld) -> Flags:
    apart = np.triu(np.ones((len(world.graph),) * 2, dtype=bool), 1)
    for x, row in enumerate(world.graph):
        apart[x, list(members(row))] = False
    return apart


def _spared(world: ConcreteWorld) -> Flags:
    return np.array([world.shifted is not None and not world.shifted >> x & 1 for x in range(len(world.graph))])


def _bottleneck_matching(least: Floats) -> dict[int, int]:
    """A bottleneck assignment of tables to worlds, from the least p-value of each world in each table."""
    from scipy.optimize import linear_sum_assignment

    def is_out_of_reach(bound: float) -> bool:
        return bool((least[linear_sum_assignment(least < bound)] < bound).any())

    bounds = np.unique(least)
    bound = bounds[bisect_left(bounds, True, key=is_out_of_reach) - 1]
    worlds, tables = linear_sum_assignment(np.where(least < bound, np.inf, -np.log(np.maximum(least, 1e-300))))
    return dict(zip(tables.tolist(), worlds.tolist()))


def _reading(model: MeasurementModel, world: ConcreteWorld) -> str:
    targets = names_in(world.intervention.targets, model.latents)
    return f", taken as an intervention on {' and '.join(targets)}" * bool(targets)


def fit_in(model: MeasurementModel, worlds: Sequence[ConcreteWorld], readouts: Readouts) -> Fit:
    """The test of a world for each environment: of the pairs that it separates, and the variables that it spares."""
    tests, shifts = readouts.tests, readouts.shifts
    apart = np.array(list(map(_separated, worlds))) & ~np.isnan(tests.p)
    spared = np.array([_spared(world) for world in worlds])[:, None] & ~np.isnan(shifts.p)

    def worst() -> Iterator[TestedImplication]:
        names, places = tests.observed, [f"in {e}{_reading(model, own)}" for e, own in zip(tests.environments, worlds)]
        for e, x, y in np.argwhere(apart)[np.argsort(tests.p[apart], kind="stable")[:MOST_SHOWN]].tolist():
            yield TestedImplication(float(tests.p[e, x, y]), f"{names[x]} and {names[y]} are independent {places[e]}")
        for e, k, x in np.argwhere(spared)[np.argsort(shifts.p[spared], kind="stable")[:MOST_SHOWN]].tolist():
            text = f"{names[x]} keeps its {'mean' if k == MEAN else 'spread'} {places[e]}"
            yield TestedImplication(float(shifts.p[e, k, x]), text)

    return Fit.of(worst(), int(apart.sum() + spared.sum()), tests.testing.level)


def _hard_worlds(model: MeasurementModel, tests: Dependences) -> tuple[list[ConcreteWorld], Floats]:
    """The distinct worlds of single hard interventions, the passive first, and their least p-value in each table."""
    worlds = list({world.graph: world for world in reversed(worlds_of(model))}.values())
    worlds.sort(key=lambda world: world.target is not None)
    return worlds, np.array([np.fmin.reduce(tests.p[:, _separated(world)], axis=1, initial=1) for world in worlds])


def fit_to_tests(model: MeasurementModel, readouts: Readouts, complete_targets: bool) -> Fit:
    """The test of the pairs that the model separates, under hard interventions.

    Each table is taken as passive, which implies least, unless each intervention must have a table of its own.
    """
    worlds, least = _hard_worlds(model, readouts.tests)
    shown = _bottleneck_matching(least) if complete_targets and 1 < len(worlds) <= least.shape[1] else {}
    return fit_in(model, [worlds[shown.get(e, 0)] for e in range(least.shape[1])], readouts)


def _shows_a_cut(tests: Dependences) -> Flags:
    """The environments in which the dependence that falls most is gone, as under no soft intervention."""
    least, most = tests.bounds
    fall = np.nan_to_num(np.fmax.reduce(least, axis=0) - most).reshape(len(least), -1)
    is_gone = (tests.faded & (tests.p > tests.testing.level)).reshape(len(least), -1)
    return np.asarray(is_gone[np.arange(len(fall)), fall.argmax(axis=1)])


def _best_worlds(model: MeasurementModel, evidence: TestedFamilies, tick: Tick) -> list[ConcreteWorld]:
    """For each table, the world that suits it best among those that it may show.

    A soft intervention implies least. Its shifts are tested if the user bounds its targets.
    """
    tests, shifts, assumptions = evidence.tests, evidence.readouts.shifts, evidence.assumptions
    worlds, least = _hard_worlds(model, tests)
    if not evidence.is_screen:
        is_hard = _shows_a_cut(tests) & (len(worlds) > 1)
        return [worlds[1 + least[1:, e].argmax() if hard else 0] for e, hard in enumerate(is_hard)]
    best, highest = [worlds[0]] * len(tests.p), np.full(len(tests.p), -1.0)
    if "max_targets" in assumptions.stated:
        under, screen = Worlds(model, tick).under, assumptions.screen
        for made in ticking(
            screen._replace(kind=HARD if screen.kind == HARD else SOFT).interventions(len(model.rows)), tick
        ):
            world = under(made, shifts=True)
            failing = tests.p[:, _separated(world)], shifts.p[:, :, _spared(world)].reshape(len(best), -1)
            p = np.fmin.reduce(np.hstack(failing), axis=1, initial=1)
            for e in np.flatnonzero((p > highest) & ~evidence.readouts.controls):
                best[e], highest[e] = world, p[e]
    return best


def fit_of(model: MeasurementModel, study: AnyStudy, testing: Testing, budget: Budget) -> Fit:
    """The test of a model against tables. The targets are unknown, and columns that the model lacks are left out.

    Each latent needs a hard intervention of its own only if the user says so.
    """
    for _, table in study.tables:
        if missing := [x for x in model.observed if x not in table.columns]:
            raise InputError(
                f"{table.name} lacks a variable of the model: {unknown('column', missing[0], table.columns)}"
            )
    if isinstance(study, MeasurementStudy):
        named, controls, assumptions = study.tables, study.controls, study.base.assumptions
    else:
        named, controls, assumptions = tuple((table.name, table) for _, table in study.tables), (), Assumptions()
    base = WeightedFamilies(model.observed, (), assumptions)
    evidence = weighted_families(base, named, controls, testing, budget.check)
    is_classic = evidence.as_classic() if evidence.is_screen else assumptions.stated.get("complete_targets") is True
    if is_classic:
        return fit_to_tests(model, evidence.readouts, complete_targets=True)
    return fit_in(model, _best_worlds(model, evidence, budget.check), evidence.readouts)
