"""One model for the tables of a screen, with an intervention for each environment, and the evidence that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from causalsat.data.dependences import Flags
from causalsat.data.families import TestedFamilies
from causalsat.data.groups import Groups, Members
from causalsat.data.screening import Order, paths
from causalsat.data.settling import Settled
from causalsat.engine.budget import Budget
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.explaining import fits_with
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import ConcreteWorld, Worlds
from causalsat_encodings.boolean.bitsets import bitset_of, image
from causalsat_encodings.graphs.interventions import HARD, SOFT, Intervention

LEAST_MAX_TARGETS = 2


@dataclass(frozen=True, eq=False)
class ScreenGuess:
    """A latent for each of the `groups`, with `edges` among them, and one above each set of `confounded` groups."""

    evidence: TestedFamilies
    groups: Groups
    edges: Flags
    confounded: tuple[tuple[int, ...], ...] = ()

    @cached_property
    def model(self) -> MeasurementModel:
        rows = list(map(bitset_of, self.groups.members))
        parents = [bitset_of(np.flatnonzero(column).tolist()) for column in self.edges.T]
        for below in self.confounded:
            parents = [own | (h in below) << len(rows) for h, own in enumerate(parents)] + [0]
            rows.append(image(rows, bitset_of(below)))
        return MeasurementModel.from_bitsets(self.evidence.observed, rows, parents)

    def _interventions(self) -> Iterator[Intervention]:
        """For each environment: the latents that are cut off, and those that shifted though nothing above them did."""
        groups, assumptions = self.groups, self.evidence.assumptions
        kind, most = assumptions.screen.kind, assumptions.stated.get("max_targets", len(self.edges))
        cut = (groups.cut & self.edges).any(axis=1) & ~(groups.dependent & self.edges).any(axis=1) & (kind != SOFT)
        hit = (cut | groups.shifted & ~(groups.shifted @ paths(self.edges))) & ~groups.readouts.controls[:, None]
        for e, own in enumerate(hit):
            targets = sorted(np.flatnonzero(own).tolist(), key=lambda h: (not cut[e, h], -groups.shift[e, h]))
            yield Intervention(bitset_of(targets[: int(most)]), kind == HARD or bool(cut[e].any()) or not targets)

    @cached_property
    def worlds(self) -> list[ConcreteWorld]:
        """Those of the environments. An intervention that shifted nothing is known by its cuts alone."""
        under, is_tested = Worlds(self.model).under, ~np.isnan(self.groups.readouts.shifts.p).all(axis=(1, 2))
        return [
            under(made, shifts=bool(is_tested[e] and (self.groups.shifted[e].any() or not made.targets)))
            for e, made in enumerate(self._interventions())
        ]

    @cached_property
    def exact(self) -> CliqueFamilies:
        """The evidence as the guess would have it. Unless the user bounds the targets, two may be hit at once."""
        evidence, most = self.evidence, max(world.intervention.targets.bit_count() for world in self.worlds)
        stated = {"max_targets": max(most, LEAST_MAX_TARGETS), **evidence.assumptions.stated}
        environments = (
            ExactEnvironment(evidence.observed, world.graph, own.name or None, own.control, world.shifted)
            for own, world in zip(evidence.environments, self.worlds)
        )
        return CliqueFamilies(tuple(environments), evidence.assumptions.updated(stated))

    @property
    def meets_assumptions(self) -> bool:
        """The direct check. Maximality is left out, as the edges that it adds change nothing."""
        assumptions = self.exact.assumptions
        relaxed = assumptions.updated({"subset_condition": "any", **assumptions.stated, "maximal": "any"})
        choice = [world.intervention for world in self.worlds]
        return fits_with(choice, self.model, replace(self.exact, assumptions=relaxed))

    def unexplained(self) -> Flags:
        """The groups that are dependent in some environment where the guess separates them."""
        firsts = [group[0] for group in self.groups.members]
        joined = np.array([[[world.graph[x] >> y & 1 for y in firsts] for x in firsts] for world in self.worlds], bool)
        return np.asarray((self.groups.dependent & ~joined).any(axis=0))

    def joining(self, g: int, h: int, allowed: Flags) -> ScreenGuess:
        """The guess with an edge between two groups or, if none is allowed, with a common cause."""
        above = paths(self.edges)
        if ways := [(a, b) for a, b in ((g, h), (h, g)) if allowed[a, b] and not above[b, a]]:
            edges = self.edges.copy()
            edges[min(ways, key=lambda way: (self.edges[:, way[1]].sum(), self.edges[way[1]].sum()))] = True
            return replace(self, edges=edges)
        dependent = self.groups.dependent.any(axis=0) | np.eye(len(above), dtype=bool)
        wider = next((own for own in self.confounded if dependent[np.ix_(own, [g, h])].all()), ())
        others = (own for own in self.confounded if own != wider)
        return replace(self, confounded=(*others, tuple(sorted({*wider, g, h}))))


def guess_screen(evidence: TestedFamilies, members: list[Members], settled: Settled, budget: Budget) -> ScreenGuess:
    """The settled edges and those of the likely order, then what the dependences still need, the strongest first."""
    order = Order(groups := Groups(evidence.readouts, members, inf))
    place = {bitset_of(group): g for g, group in enumerate(members)}
    edges, allowed = np.zeros_like(order.above), ~order.no_edge
    for (a, b), (_, *ways) in settled.links.items():
        for way, status in zip(((place[a], place[b]), (place[b], place[a])), ways):
            edges[way], allowed[way] = status == "present", allowed[way] and status != "absent"
    likely = edges | order.above & allowed & ~(paths(order.above) @ order.above)
    guess = ScreenGuess(evidence, groups, edges if paths(likely).diagonal().any() else likely)
    untried = np.triu(np.ones_like(edges), 1)
    with budget.guard():
        while pairs := np.argwhere(guess.unexplained() & untried).tolist():
            budget.check()
            is_linked = (guess.edges | guess.edges.T).any(axis=0)
            g, h = max(pairs, key=lambda pair: (is_linked[pair].any(), groups.uncut[pair[0], pair[1]]))
            guess, untried[g, h] = guess.joining(g, h, allowed), False
    return guess
