"""The models on known latents that explain some environments, with visible separations but without maximality.

Each environment's graph, and its shifts, are constraints of their own, so leaving one out only admits more models.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations

from causalsat_encodings.boolean.bitsets import first, members
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, constant, memoized
from causalsat_encodings.boolean.relations import at_most
from causalsat_encodings.graphs.interventions import EITHER, HARD, Screen
from causalsat_encodings.measurement.graphs import GraphFamily, Outcome
from causalsat_encodings.measurement.subsets import LatentSubsets


class KnownLatents(LatentSubsets):
    """Latent c has the children `rows[c]`. It is there if it is among the `certain`, and otherwise may be.

    Cycles of more than two edges are left to the lemma `no_cycle`.
    """

    def __init__(
        self, circuit: Circuit, outcomes: Sequence[Outcome], screen: Screen, rows: Sequence[int], certain: int
    ) -> None:
        super().__init__(circuit, GraphFamily([outcome.graph for outcome in outcomes], circuit.tick), rows, rows)
        self.outcomes, self.screen, self.latents = outcomes, screen, range(len(rows))
        self.chosen = [TRUE if certain >> c & 1 else circuit.input() for c in self.latents]
        self.edges = {pair: circuit.input() for pair in permutations(self.latents, 2)}
        self.hard = [circuit.input() if screen.kind == EITHER else constant(screen.kind == HARD) for _ in outcomes]
        self.targets = [[FALSE if own.control else circuit.input() for _ in rows] for own in outcomes]

    def _rules(self) -> Iterator[int]:
        circuit, chosen = self.circuit, self.chosen
        yield from map(self.some_chosen, self.around)
        yield from (self.no_cycle(u, v) for u, v in combinations(self.latents, 2))
        for v in self.latents:
            edges = (self.edges[pair] for u in self.latents if u != v for pair in ((u, v), (v, u)))
            yield circuit.implies(circuit.any([*edges, *(targets[v] for targets in self.targets)]), chosen[v])
        yield from (at_most(circuit, self.screen.max_targets, targets) for targets in self.targets)

    def base(self) -> int:
        return self.circuit.all(self._rules())

    def no_cycle(self, *nodes: int) -> int:
        return -self.circuit.all(self.edges[pair] for pair in pairwise([*nodes, nodes[0]]))

    def _cut(self, e: int, c: int) -> int:
        return self.circuit.both(self.hard[e], self.targets[e][c])

    @memoized
    def _has_parent_among(self, latents: int, child: int) -> int:
        return self.circuit.any([self.edges[p, child] for p in members(latents & ~(1 << child))])

    def inherits(self, e: int, child: int, other: int) -> int:
        parents = self.joined(child)[e] & self.joined(other)[e]
        return self.circuit.both(-self._cut(e, child), self._has_parent_among(parents, child))

    def _graph_rules(self, e: int) -> Iterator[int]:
        circuit, joined = self.circuit, [self.joined(c)[e] for c in self.latents]
        for v, own in enumerate(joined):
            yield TRUE if own >> v & 1 else -self.chosen[v]
            showing = (
                circuit.both(self.edges[p, v], self.some_chosen(joined[p] & ~own)) for p in members(own & ~(1 << v))
            )
            parted = self._has_parent_among(first(len(joined)) & ~own, v)
            yield circuit.implies(circuit.any([parted, *showing]), self._cut(e, v))
            yield from (self.explains(e, u, v) for u in members(own & first(v)))
        for x, row in enumerate(self.outcomes[e].graph):
            yield from (self.covers(e, x, y) for y in members(row & first(x)))

    def gives_graph(self, e: int) -> int:
        """In environment e, latents are connected exactly if they are joined, and that covers every dependence."""
        return self.circuit.all(self._graph_rules(e))

    def gives_shifts(self, e: int, shifted: int) -> int:
        circuit, inside, targets = self.circuit, self.inside(shifted), self.targets[e]
        moved = [circuit.input() if inside >> c & 1 else FALSE for c in self.latents]

        def is_reached(v: int) -> int:
            ways = (circuit.both(moved[p], self.edges[p, v]) for p in members(inside & ~(1 << v)))
            return circuit.any([targets[v], *ways])

        covered = (circuit.any(moved[c] for c in members(self.around[x])) for x in members(shifted))
        return circuit.all([*(circuit.iff(moved[v], is_reached(v)) for v in self.latents), *covered])
