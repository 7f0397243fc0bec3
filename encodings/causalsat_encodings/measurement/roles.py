"""Which maximal valid subsets can be the children of a latent in a maximal model, and in which role.

Most latents are certain from the start, because some dependence has no other cover. They rule out nearly all other
subsets, by arguments that take microseconds here and a round of the solver each if left to it. Graph 0 is the
observational one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import (
    common_image,
    first,
    image,
    in_order,
    is_subset,
    members,
    transpose,
    union,
)
from causalsat_encodings.boolean.circuit import memoized
from causalsat_encodings.measurement.graphs import GraphFamily, twins

SOURCE = 0


class Side(NamedTuple):
    """Variables that may lie `below` the target of an environment, and those `around` that depend on them all there."""

    environment: int
    below: int
    around: int


class Roles:
    """The roles that a subset may still have as a latent, given the latents that are certain.

    Role 0 is to be a source, and role e is to be the target of environment e.
    """

    def __init__(self, family: GraphFamily, certain: list[int]) -> None:
        self._family = family
        self._certain = certain
        self._width = width = len(certain)
        self._worlds = range(len(family.graphs))
        neighbourhoods = list(zip(*map(family.neighbourhoods, certain)))
        # Bit e * width + f of a variable says that it depends, in graph e, on all the children of certain latent f.
        self._near = [0] * family.size
        for near, bits in twins([near for graph in neighbourhoods for near in graph]).items():
            for x in members(near):
                self._near[x] |= bits
        self._joined = [[self._slice(common_image(self._near, f), e) for f in certain] for e in self._worlds]
        # If one environment alone separates two latents, one of them is its target.
        self._owners: dict[int, int] = {}
        for f, g in combinations(range(width), 2):
            apart = [e for e in self._worlds if not self._joined[e][f] >> g & 1]
            if len(apart) == 1 and apart != [SOURCE]:
                self._owners[apart[0]] = self._owners.get(apart[0], -1) & (1 << f | 1 << g)
        self._free = [e for e in self._worlds[1:] if e not in self._owners]

    def _slice(self, packed: int, e: int) -> int:
        return packed >> e * self._width & first(self._width)

    @memoized
    def _pairwise_joined(self, e: int, latents: int) -> bool:
        return is_subset(latents, common_image(self._joined[e], latents))

    @memoized
    def _lost(self, e: int) -> list[tuple[int, int]]:
        pairs = zip(self._family.graphs[0], self._family.graphs[e])
        return [(x, before & ~after) for x, (before, after) in enumerate(pairs) if before & ~after]

    def _explains_losses(self, e: int, subset: int) -> bool:
        """Whether a latent with these children, as the target of e, could account for every dependence lost there.

        A lost dependence has one end below the target, and that end still depends on all the target's children.
        """
        below = common_image(self._family.graphs[e], subset)
        return all(below >> x & 1 or is_subset(lost, below) for x, lost in self._lost(e))

    def of_certain(self, f: int, subset: int) -> list[int]:
        owned = [e for e, owners in self._owners.items() if owners >> f & 1]
        return [SOURCE, *owned, *(e for e in self._free if self._explains_losses(e, subset))]

    def _may_lack_parents(self, role: int, subset: int) -> bool:
        """Whether a latent that is not certain may have no parent in a role's world. If not, no part of it may.

        In such a world it is joined only to its descendants, and they to each other. A latent that is joined to a
        target in the target's own world lies below it.
        """
        self._family.tick()
        packed = common_image(self._near, subset)
        ancestors = (owners for e, owners in self._owners.items() if packed >> e * self._width & owners == owners)
        if role == SOURCE:
            return not any(ancestors) and all(self._pairwise_joined(e, self._slice(packed, e)) for e in self._worlds)
        joined = self._slice(packed, role)
        return self._pairwise_joined(role, joined) and not any(is_subset(owners, joined) for owners in ancestors)

    def of_other(self, subset: int, roles: list[int]) -> list[int]:
        """Those of these roles that a subset which is not certain may still have."""
        vacant = (role for role in roles if role not in self._owners)
        return [role for role in vacant if self._may_lack_parents(role, subset) and self._explains_losses(role, subset)]

    def _sides(self, e: int) -> Iterator[Side]:
        """Sets of variables, one of which lies below the target of e. Those below it depend on each other there.

        A lost dependence has exactly one end below the target, so the ends of connected ones fall on alternate sides.
        """
        graph = self._family.graphs[e]
        lost = [before & ~after for before, after in zip(self._family.graphs[0], graph)]
        side = max(lost, key=int.bit_count)
        while side != (wider := side | image(lost, image(lost, side))):
            side = wider
        for below in side, image(lost, side):
            if is_subset(below, around := common_image(graph, below)):
                yield Side(e, below, around)

    def _targets(self, side: Side, sides: list[Side], bounds: list[int]) -> list[int]:
        """The subsets that may be the target above this side, and lie inside none of the bounds.

        Its descendants lie around the side. Each is certain, or is the target above another side. The variables that
        none of them can have are its own children.
        """
        e, below, around = side
        descendants = [own for own in self._certain if is_subset(own, around)]
        descendants += [other.around for other in sides if other.environment != e and is_subset(other.below, around)]
        children = below & ~union(descendants)
        apart = [common_image(self._family.graphs[e], own) for own in self._certain if not is_subset(own, around)]
        return self._family.maximal_valid_subsets(
            bounds + apart, around, lambda own: is_subset(children, own) and self._may_lack_parents(e, own)
        )

    def others(self) -> dict[int, list[int]]:
        """Subsets and roles, among which are those of all the latents that are not certain.

        Some world separates any two latents (Lemma E.4), so none lies within what always depends on a certain one. A
        source has every child that it could take, and only its descendants, which are targets, can refuse it one.
        """
        family, found = self._family, defaultdict[int, list[int]](list)
        bounds = [common_image(family.always, own) for own in self._certain]
        sides = [side for e in self._free for side in self._sides(e)]
        for side in sides:
            for subset in self._targets(side, sides, bounds):
                found[subset].append(side.environment)
            family.require_few(len(found))
        cuts = {near for own in (*self._certain, *found) for near in family.neighbourhoods(own)}
        for subset in family.maximal_valid_subsets(bounds, keep=partial(self._may_lack_parents, SOURCE), cuts=cuts):
            found[subset].append(SOURCE)
        return found


def sole_covers(family: GraphFamily, subsets: list[int]) -> Iterator[int]:
    """The subsets that are the only possible cover of some dependence.

    Each is alone in holding some variable and depending throughout on something that the variable depends on.
    """
    profiles = [common_image(family.profiles, subset) for subset in subsets]
    for holders in set(transpose(subsets, family.size)):
        once = twice = 0
        for c in members(holders):
            twice |= once & profiles[c]
            once |= profiles[c]
        if once != twice:
            yield from (subsets[c] for c in members(holders) if not is_subset(profiles[c], twice))


def possible_roles(family: GraphFamily) -> tuple[list[int], Mapping[int, list[int]]]:
    """The subsets that are a latent in every maximal model, and the possible roles of each that can be one in any."""
    certain = family.indispensable_subsets()
    roles = Roles(family, certain)
    others = roles.others()
    while True:
        possible = {subset: left for subset, own in others.items() if (left := roles.of_other(subset, own))}
        new = set(sole_covers(family, [*certain, *possible])) - set(certain)
        if not new:
            return certain, possible | {subset: roles.of_certain(f, subset) for f, subset in enumerate(certain)}
        certain = in_order([*certain, *new])
        bounds = [common_image(family.always, latent) for latent in new]
        others = {subset: own for subset, own in possible.items() if not any(is_subset(subset, b) for b in bounds)}
        roles = Roles(family, certain)
