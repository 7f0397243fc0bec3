"""The latents and links that tests settle in a screen, whose interventions may be soft, joint or missing.

A latent is found by its own children, a group that no environment parts. One latent is above another if what shifts
the first alone also shifts the second, and something shifts the second and spares the first.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from math import inf

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path

from causalsat.data.dependences import Flags
from causalsat.data.families import TestedFamilies
from causalsat.data.groups import Groups, Members, Readouts, grouped
from causalsat.data.settling import LEAST_RESIDUAL, Settled, Ways, has_subgroups
from causalsat.data.table import Floats
from causalsat.engine.backbone import Status
from causalsat.engine.budget import Budget, ticking
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.graphs.interventions import HARD, SOFT


def paths(edges: Flags) -> Flags:
    """Whether a path of one edge or more leads from g to h."""
    return np.asarray(edges @ np.isfinite(shortest_path(edges, unweighted=True)))


class Order:
    """What the shifts and cuts show of the edges among the latents of some groups. Axes are as in `Groups`."""

    def __init__(self, groups: Groups) -> None:
        self.groups, self._tests = groups, groups.readouts.tests
        self._others = ~np.eye(len(groups.members), dtype=bool)

    @cached_property
    def spares(self) -> Flags:
        """Whether a shift of g fails to reach h as their dependence would have it."""
        return self.groups.spares(self.groups.passed_on)

    @cached_property
    def not_above(self) -> Flags:
        """Whether it is excluded that g has more than a negligible effect on h."""
        least = np.full_like(self.groups.passed_on, self._tests.testing.negligible)
        return self.spares | self.groups.spares(least) | self.groups.unrelated | ~self._others

    def alone(self, rivals: Flags) -> Flags:
        """The environments that shift g, and leave still each h among its rivals."""
        return np.asarray(self.groups.shifted & ~(~self.groups.still @ rivals.T))

    @cached_property
    def hit(self) -> Flags:
        """The environments that shift g and nothing that may be above it."""
        return self.alone(~self.not_above.T)

    @cached_property
    def above(self) -> Flags:
        """Whether g comes before h. If no environment shifts g, it is enough that they are dependent."""
        groups = self.groups
        reaches = self.hit.T @ groups.shifted | groups.still.all(axis=0)[:, None]
        found = reaches & groups.dependent.any(axis=0) & self.spares.T & ~self.not_above
        return np.asarray(found & ~paths(found).T)

    @cached_property
    def below(self) -> Flags:
        """Whether g comes after h."""
        return paths(self.above).T

    @cached_property
    def _partial(self) -> Floats:
        """The least partial correlation of g and h given all else that is not below h, or NaN if it is not known."""
        found = np.zeros(self._others.shape)
        for h, is_given in enumerate(self.not_above | self.below):
            found[is_given, h] = self.groups.least_partial(np.flatnonzero(is_given).tolist(), h)
        return found * self._others

    @cached_property
    def stays_joined(self) -> Flags:
        """Whether g may bear on h directly, by their partial correlation. Then paths that cancel can hide an edge."""
        return ~(self._partial <= LEAST_RESIDUAL)

    @cached_property
    def has_own_latent(self) -> Flags:
        """Whether g is more than shared children of latents that have other children.

        Its rivals are the groups that it may share a parent with, and that do not just lie below it.
        """
        is_apart = self.groups.cut.any(axis=0) | self.groups.weak.any(axis=0) & ~self.stays_joined.T
        rivals = ~is_apart & ~(self.below.T | self.spares.T & ~self.not_above) & self._others
        return np.asarray(~rivals.any(axis=1) | self.alone(rivals).any(axis=0))

    @cached_property
    def no_edge(self) -> Flags:
        """Whether g -> h is excluded: by the shifts, or by a cut between them that leaves h joined to another cause."""
        groups = self.groups
        is_uncut = (groups.dependent & self.below.T).any(axis=1)
        is_shown = self.not_above | (groups.cut & is_uncut[:, None, :]).any(axis=0)
        return np.asarray(self.below | is_shown & ~self.stays_joined)

    def edges(self) -> Iterator[tuple[int, int]]:
        """The edges that the order needs: no other group can lie between their ends.

        An intervention on both ends could pass for an edge, so they must also keep a partial correlation.
        """
        may_reach = ~self.not_above & ~(self.hit.T @ ~self.groups.shifted) | self.above
        direct = self.above & ~(self.below.T @ may_reach) & (self._partial > LEAST_RESIDUAL)
        return ((g, h) for g, h in np.argwhere(direct).tolist())


def _hangs_together(readouts: Readouts, group: Members) -> bool:
    """Whether dependences connect the group in each environment, but for a clamp, which shifts and parts all."""
    tests = readouts.tests
    block = np.ix_(range(len(tests.p)), group, group)
    parts = np.array([connected_components(graph)[0] for graph in (tests.dependent | tests.hinted)[block]])
    is_clamped = (tests.dependent[block].sum(axis=(1, 2)) == len(group)) & readouts.shifts.shifted[:, group].all(axis=1)
    return bool((parts == 1).any() and ((parts == 1) | is_clamped).all())


def _moves_together(readouts: Readouts, group: Members) -> bool:
    """Whether each member shifts with the group: clearly, or by what its loading gives, but for a negligible rest."""
    shifts, loadings = readouts.shifts, readouts.loadings(group)
    size, shapes = shifts.size[:, :, group], np.array([loadings, loadings**2])
    fitted = (size * shapes).sum(axis=2, keepdims=True) * shapes / (shapes**2).sum(axis=1, keepdims=True).clip(1e-12)
    rest = (abs(size - fitted) + readouts.tests.critical * shifts.error[:, :, group]).max(axis=1)
    shifted, negligible = shifts.shifted[:, group], shifts.testing.negligible
    is_still = (shifts.bounds[1][:, group] < negligible).all(axis=1, keepdims=True)
    is_untested = np.isnan(size).all(axis=(1, 2))[:, None]
    return bool((shifted | is_still | (rest < negligible) | is_untested).all())


def _is_whole(readouts: Readouts, group: Members) -> bool:
    """Whether the tests show that no environment parts the group."""
    if len(group) == 1:
        return readouts.tests.observed[group[0]] not in readouts.tests.untested
    rests = ([[x], [y for y in group if y != x]] for x in group)
    return (
        _hangs_together(readouts, group)
        and _moves_together(readouts, group)
        and not any(Groups(readouts, pair, inf).parted[0, 1] for pair in rests)
    )


def _ways(order: Order, edges: set[tuple[int, int]], g: int, h: int) -> Ways:
    def status(cause: int, effect: int) -> Status:
        return "present" if (cause, effect) in edges else "absent" if order.no_edge[cause, effect] else "open"

    both = status(g, h), status(h, g)
    return "present" if "present" in both else "open" if "open" in both else "absent", *both


def _kind(groups: Groups, e: int, incoming: list[tuple[int, int]]) -> str | None:
    """The kind of an environment's intervention, if the edges into its targets show it."""
    if incoming and all(groups.dependent[e, g, h] for g, h in incoming):
        return SOFT
    return HARD if incoming and all(groups.cut[e, g, h] for g, h in incoming) else None


def settle_screen(evidence: TestedFamilies, budget: Budget) -> tuple[Settled, list[Members]]:
    """What the tests settle, and the groups. After a timeout it is what was established until then."""
    readouts, assumptions, settled = evidence.readouts, evidence.assumptions, Settled()
    members = [list(range(len(evidence.observed)))]
    with budget.guard():
        members = grouped(readouts, budget.check)
        order = Order(groups := Groups(readouts, members, evidence.tests.testing.negligible))
        rows = list(map(bitset_of, members))
        is_apart = (groups.parted | np.eye(len(rows), dtype=bool)).all(axis=1)
        whole = [g for g in ticking(np.flatnonzero(is_apart).tolist(), budget.check) if _is_whole(readouts, members[g])]
        settled.mixed = [rows[g] for g in whole if has_subgroups(evidence.tests, members[g])]
        whole = [g for g in whole if rows[g] not in settled.mixed]
        settled.shared = [rows[g] for g in whole if not order.has_own_latent[g]]
        known = [g for g in whole if order.has_own_latent[g] and assumptions.properties.get("maximal")]
        is_cut = groups.cut[np.ix_(range(len(groups.cut)), whole, whole)].any()
        if len(known) > (assumptions.max_latents or inf) or (is_cut and assumptions.screen.kind == SOFT):
            return Settled(is_contradictory=True), members
        settled.latents = [rows[g] for g in known]
        edges = set(ticking(order.edges(), budget.check))
        settled.links = {(rows[g], rows[h]): _ways(order, edges, g, h) for g, h in combinations(known, 2)}
        is_large = groups.shift - evidence.tests.critical * groups.shift_error > groups.negligible
        for e, hit in enumerate(order.hit & order.alone(order.stays_joined.T) & is_large):
            targets = [g for g in known if hit[g]]
            settled.hits.append(
                ([rows[g] for g in targets], _kind(groups, e, [way for way in edges if way[1] in targets]))
            )
    return settled, members
