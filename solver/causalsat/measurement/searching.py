"""Local search for a measurement model whose dependency graphs are near some weighted statements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import permutations
from math import inf
from random import Random
from typing import NamedTuple

from causalsat.engine.annealing import Scale, Weights, anneal
from causalsat.engine.budget import Budget
from causalsat.measurement.assumptions import Assumptions, Setting
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.explaining import fits_with
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import Inspection
from causalsat.measurement.spaces import fits
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.measurement.worlds import ConcreteWorld, worlds_of
from causalsat_encodings.boolean.bitsets import (
    bitset_of,
    first,
    image,
    is_subset,
    members,
    reachable,
    union,
    wide_bitset,
)

RESTARTS = 6
MAX_WORK = 12_000_000


class Sketch(NamedTuple):
    """A measurement model in the bitsets of local search: for each latent, its observed and its latent children."""

    rows: tuple[int, ...]
    below: tuple[int, ...]

    @classmethod
    def of(cls, model: MeasurementModel) -> Sketch:
        index = model.graph.index
        return cls(
            tuple(model.rows),
            tuple(bitset_of(map(index.__getitem__, children)) for children in model.graph.children.values()),
        )

    def model(self, observed: tuple[str, ...]) -> MeasurementModel:
        parents = [
            bitset_of(g for g, children in enumerate(self.below) if children >> h & 1) for h in range(len(self.rows))
        ]
        return MeasurementModel.from_bitsets(observed, self.rows, parents)

    def has(self, latents: Sequence[int]) -> bool:
        return all(row in self.rows for row in latents)

    def toggling_child(self, h: int, x: int) -> Sketch:
        return Sketch((*self.rows[:h], self.rows[h] ^ 1 << x, *self.rows[h + 1 :]), self.below)

    def toggling_edge(self, g: int, h: int) -> Sketch:
        return Sketch(self.rows, (*self.below[:g], self.below[g] ^ 1 << h, *self.below[g + 1 :]))

    def without(self, h: int, heir: int | None) -> Sketch:
        """The sketch without latent h. Its heir, if it has one, takes its children and edges."""
        rows, below = list(self.rows), list(self.below)
        if heir is not None:
            rows[heir] |= rows[h]
            below[heir] |= below[h]
            below = [(children | (children >> h & 1) << heir) & ~(1 << g) for g, children in enumerate(below)]
        del rows[h], below[h]
        return Sketch(tuple(rows), tuple(children & first(h) | children >> h + 1 << h for children in below))

    def neighbours(self, size: int) -> Iterator[Sketch]:
        latents = range(len(self.rows))
        yield from (self.toggling_child(h, x) for h in latents for x in range(size))
        yield from (self.toggling_edge(g, h) for g, h in permutations(latents, 2))


@lru_cache(maxsize=1 << 12)
def _reaches(below: tuple[int, ...]) -> tuple[tuple[int, ...], ...] | None:
    """For each distinct world, the latents that lie below each source. None if there is a cycle."""
    everything, children = first(len(below)), union(below)
    if any(image(below, reachable(below, 1 << h)) >> h & 1 for h in members(children)):
        return None
    return tuple(
        tuple(reachable(below, 1 << h, t) for h in members(everything & ~children | t))
        for t in (0, *(1 << h for h in members(children)))
    )


class Fitter:
    """The cost of a sketch against weighted statements, and the moves of local search.

    A dependency graph is one bitset here, with the bit x * size + y for each dependent pair.
    """

    steps_per_move = 60

    def __init__(self, evidence: WeightedFamilies, budget: Budget) -> None:
        self.evidence, self.budget, self.size = evidence, budget, len(evidence.observed)
        size, penalty = self.size, evidence.penalty_per_latent
        weights = [pair.weight for environment in evidence.environments for pair in environment.pairs]
        self.scale = Scale([*weights, *[penalty] * size * (1 + len(evidence.environments))], typical=weights)
        self.penalty = self.scale(penalty)
        self._visible = evidence.assumptions.is_visible
        self._weights = []
        for environment in evidence.environments:
            places: Counter[int] = Counter()
            for x, y, dependent, weight in environment.pairs:
                places[(dependent * size + x) * size + y] += self.scale(weight)
            self._weights.append(Weights(places))
        self._square = lru_cache(maxsize=1 << 12)(
            lambda row: row * wide_bitset((x * size for x in members(row)), size * size)
        )
        self._distances = lru_cache(maxsize=max(16, 2**24 // size**2))(self._distances_to)
        self.allowed = lru_cache(maxsize=1 << 14)(self._allowed)
        self.cost = lru_cache(maxsize=1 << 14)(self._cost)

    def _distances_to(self, graph: int) -> list[int]:
        outcome = (graph ^ first(self.size**2)) << self.size**2 | graph
        return [weights.of(outcome) for weights in self._weights]

    def _hides(self, graph: int, reaches: tuple[int, ...], rows: tuple[int, ...]) -> bool:
        """Whether two latents are separated in a world, yet all their children depend on each other."""
        return any(
            (square := self._square(rows[g] | rows[h])) & graph == square
            for g in range(len(rows))
            for h in members(first(g) & ~union(reach for reach in reaches if reach >> g & 1))
        )

    def _matched(self, sketch: Sketch) -> list[int] | None:
        """The model's graph that is matched to each environment, or None if the sketch is no model.

        Under complete targets, each graph of the model is some environment's.
        """
        rows, reaches = sketch.rows, _reaches(sketch.below)
        if reaches is None or not all(rows) or union(rows) != first(self.size):
            return None
        worlds = [(union(self._square(image(rows, reach)) for reach in world), world) for world in reaches]
        if self._visible:
            visible = [(graph, world) for graph, world in worlds if not self._hides(graph, world, rows)]
            if not visible or (self.evidence.assumptions.complete_targets and len(visible) < len(worlds)):
                return None
            worlds = visible
        graphs = list(dict.fromkeys(graph for graph, _ in worlds))
        table = list(zip(*map(self._distances, graphs)))
        chosen = [row.index(min(row)) for row in table]
        if self.evidence.assumptions.complete_targets and len(set(chosen)) < len(graphs):
            if len(graphs) > len(table):
                return None
            from scipy.optimize import linear_sum_assignment

            for e, g in zip(*linear_sum_assignment([[float(price - min(row)) for price in row] for row in table])):
                chosen[e] = g
        return [graphs[g] for g in chosen]

    def _cost(self, sketch: Sketch) -> float:
        matched = self._matched(sketch)
        if matched is None or len(sketch.rows) > (self.evidence.assumptions.max_latents or inf):
            return inf
        return sum(self._distances(graph)[e] for e, graph in enumerate(matched)) + self.penalty * len(sketch.rows)

    def environments(self, sketch: Sketch) -> list[ExactEnvironment]:
        """The evidence as the model would have it."""
        size, evidence = self.size, self.evidence
        return [
            ExactEnvironment(
                evidence.observed, tuple(graph >> x * size & first(size) for x in range(size)), environment.name or None
            )
            for environment, graph in zip(evidence.environments, self._matched(sketch) or ())
        ]

    def _allowed(self, sketch: Sketch) -> bool:
        """Whether a sketch meets the assumptions.

        Maximality is left out: a completion has the same graphs and latents.
        """
        assumptions = self.evidence.assumptions
        if assumptions.properties.get("maximal"):
            relaxed: dict[str, Setting] = {"subset_condition": "any", **assumptions.properties, "maximal": "any"}
            assumptions = assumptions.updated({**relaxed, "visible_separations": True})
        return self._fits(sketch, replace(assumptions, max_latents=None))

    def _fits(self, sketch: Sketch, assumptions: Assumptions) -> bool:
        environments = self.environments(sketch)
        family = CliqueFamilies.of(environments, assumptions)
        return bool(environments) and fits(sketch.model(self.evidence.observed), family)

    def first_guess(self, kept: Sequence[int]) -> Sketch:
        """A sketch of independent latents, the `kept` among them, that cover the pairs that are independent nowhere."""
        always = [first(self.size)] * self.size
        for x, y, dependent, _ in (pair for environment in self.evidence.environments for pair in environment.pairs):
            always[x] &= ~((not dependent) << y)
            always[y] &= ~((not dependent) << x)
        rows = list(kept)
        for x in sorted(range(self.size), key=lambda x: always[x].bit_count()):
            if not union(rows) >> x & 1:
                clique = 1 << x
                for y in members(always[x]):
                    clique |= (always[y] & clique == clique) << y
                rows.append(clique)
        return Sketch(tuple(rows), (0,) * len(rows))

    def neighbour(self, sketch: Sketch, rng: Random) -> Sketch | None:
        latents, chance = len(sketch.rows), rng.random()
        g, h, x = rng.randrange(latents), rng.randrange(latents), rng.randrange(self.size)
        if chance < 0.35:
            return sketch.toggling_child(h, x)
        if chance < 0.5:
            return (
                sketch.toggling_child(h, x).toggling_child(g, x) if (sketch.rows[g] ^ sketch.rows[h]) >> x & 1 else None
            )
        if chance < 0.62:  # a new latent, which may take its children from an old one, and hang below it
            row = (
                sketch.rows[h] & rng.getrandbits(self.size) if chance < 0.56 else 1 << x | 1 << rng.randrange(self.size)
            )
            grown = Sketch((*sketch.rows, row), (*sketch.below, 0))
            for y in members(row & sketch.rows[h] & rng.choice([-1, rng.getrandbits(self.size)])):
                grown = grown.toggling_child(h, y)
            return grown.toggling_edge(*rng.choice([(h, latents), (latents, h)])) if rng.random() < 0.5 else grown
        if g == h:
            return None
        if chance < 0.7:
            return sketch.without(h, rng.choice([g, g, None]))
        turned = sketch.toggling_edge(h, g) if sketch.below[h] >> g & 1 else sketch
        if chance > 0.9 and turned.below[g]:  # the edge takes the place of another
            turned = turned.toggling_edge(g, rng.choice(list(members(turned.below[g]))))
        return turned.toggling_edge(g, h)

    def improving(
        self, starts: list[Sketch], effort: float, share: float, kept: Sequence[int]
    ) -> Iterator[tuple[float, Sketch]]:
        """Ever better models that have the latents `kept`, with their costs.

        Runs start by turns from the given ones and from the best so far, and take this share of the most work.
        """

        def step(sketch: Sketch, rng: Random) -> Sketch | None:
            return other if (other := self.neighbour(sketch, rng)) and other.has(kept) else None

        rng, best = Random(0), min((self.cost(start) if self.allowed(start) else inf, start) for start in starts)
        moves = (self.size + len(starts[0].rows)) * (len(starts[0].rows) + 1)
        steps = min(
            self.steps_per_move * moves, int(MAX_WORK * share) // moves
        )  # a step takes longer in a larger model
        warmth = min(self.scale.typical, self.penalty or inf)
        if best[0] < inf:
            yield best
        for run in range(max(1, round(RESTARTS * effort))):
            start, heat = best[1] if run % 2 else starts[run // 2 % len(starts)], warmth * (1 + run % 3) / 2
            for found in anneal(start, step, self.cost, heat, steps, rng, self.budget.check, self.allowed):
                if found[0] < best[0]:
                    yield (best := found)


class ScreenFitter(Fitter):
    """A fitter for a screen. Each environment gets the intervention that suits it best, and its shifts must hold."""

    steps_per_move = 4

    def first_guess(self, kept: Sequence[int]) -> Sketch:
        """A sketch with a latent for each set that shifted, and an edge to each latent whose children it has."""
        rows = super().first_guess([*kept, *{own.shifted for own in self.evidence.environments if own.shifted}]).rows
        inside = (bitset_of(h for h, own in enumerate(rows) if own != row and is_subset(own, row)) for row in rows)
        return Sketch(rows, tuple(inside))

    def _chosen(self, sketch: Sketch) -> list[tuple[float, ConcreteWorld]]:
        """For each environment, its world and what that costs. There are none if the sketch is no model."""
        evidence = self.evidence
        if _reaches(sketch.below) is None or not all(sketch.rows) or union(sketch.rows) != first(self.size):
            return []
        model = sketch.model(evidence.observed)
        worlds = worlds_of(model, self.budget.check, evidence.assumptions.screen)
        cuts = {id(world.graph): world for world in worlds}  # two cuts may give one graph, and only one be visible
        distances = {
            cut: self._distances(union(row << x * self.size for x, row in enumerate(world.graph)))
            for cut, world in cuts.items()
            if not self._visible or Inspection(model, [world]).holds("visible_separations")
        }

        def price(e: int, world: ConcreteWorld) -> float:
            own = evidence.environments[e]
            if id(world.graph) not in distances or (own.control and world.intervention.targets):
                return inf
            wrong = 0 if own.shifted is None else (own.shifted ^ (world.shifted or 0)).bit_count()
            return distances[id(world.graph)][e] + wrong * self.scale.hard

        chosen = (min(worlds, key=partial(price, e)) for e in range(len(evidence.environments)))
        return [(price(e, world), world) for e, world in enumerate(chosen)]

    def _cost(self, sketch: Sketch) -> float:
        if len(sketch.rows) > (self.evidence.assumptions.max_latents or inf) or not (chosen := self._chosen(sketch)):
            return inf
        return sum(price for price, _ in chosen) + self.penalty * len(sketch.rows)

    def environments(self, sketch: Sketch) -> list[ExactEnvironment]:
        return [
            ExactEnvironment(self.evidence.observed, world.graph, own.name or None, own.control, own.shifted)
            for own, (_, world) in zip(self.evidence.environments, self._chosen(sketch))
        ]

    def _fits(self, sketch: Sketch, assumptions: Assumptions) -> bool:
        choice = [world.intervention for _, world in self._chosen(sketch)]
        family = CliqueFamilies(tuple(self.environments(sketch)), assumptions)
        return bool(choice) and fits_with(choice, sketch.model(self.evidence.observed), family)
