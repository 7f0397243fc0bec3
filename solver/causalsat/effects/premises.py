"""The steps of a derivation as literals, on a graph whose edges are literals."""

from collections.abc import Iterable, Mapping
from itertools import product

from causalsat.effects.formulas import Probability
from causalsat.effects.steps import Adjustment, Separation, Step
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import FALSE, Circuit, memoized
from causalsat_encodings.boolean.relations import Pair, Table, certain, disjunctions, table, transitive_closure
from causalsat_encodings.graphs.connections import OpenWalks
from causalsat_encodings.mixed.connections import walks_under
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Feature


class Premises:
    def __init__(self, circuit: Circuit, size: int, edges: Mapping[Feature, int]) -> None:
        self.circuit, self.size, self._edges = circuit, size, edges
        self._arrows = table(((u, v), literal) for (kind, u, v), literal in edges.items() if kind == DIRECTED)
        self._confounders = {(u, v): literal for (kind, u, v), literal in edges.items() if kind == CONFOUNDED}

    def _separated(self, walks: OpenWalks, a: int, b: int, given: int) -> int:
        """A walk between two sets has a part that enters neither on its way."""
        blocking = certain(members(given))
        inner = walks.through((v for v in range(self.size) if not (a | b) >> v & 1), blocking, blocking)
        return -self.circuit.any(inner.connected(u, v) for u, v in product(members(a), members(b)))

    @memoized
    def _walks(self, intervened: int, cut: int) -> OpenWalks:
        kept = {e: literal for e, literal in self._edges.items() if e.type != DIRECTED or not cut >> e.u & 1}
        return walks_under(self.circuit, kept, intervened)

    def _reached(self, start: Table[int], steps: Table[Pair]) -> Table[int]:
        """The nodes, and those that steps lead to from one."""
        onward = transitive_closure(self.circuit, steps.rows)
        ends = ((v, self.circuit.both(start[u], path)) for u in start for v, path in onward.get(u, {}).items())
        return disjunctions(self.circuit, [*start.items(), *ends])

    def _adjusts(self, effect: Probability, nodes: int) -> int:
        """The criterion of `adjustment.is_adjustment_set`."""
        circuit, arrows, (on, given, do) = self.circuit, self._arrows, effect
        below = self._reached(certain(members(do)), arrows)
        above = self._reached(
            certain(members(on)), table(((v, u), e) for (u, v), e in arrows.items() if not do >> u & 1)
        )
        causal = table((v, circuit.both(below.get(v, FALSE), above[v])) for v in above)
        forbidden = self._reached(causal, arrows)
        kept = {(u, v): circuit.both(e, -causal.get(v, FALSE)) if do >> u & 1 else e for (u, v), e in arrows.items()}
        return circuit.all(
            [
                *(-below.get(v, FALSE) for v in members(given)),
                *(-forbidden.get(v, FALSE) for v in members(nodes)),
                self._separated(OpenWalks(circuit, kept, self._confounders), do, on, nodes | given),
            ]
        )

    @memoized
    def _literal(self, step: Step) -> int:
        match step:
            case Separation(a, b, given, intervened, cut):
                return self._separated(self._walks(intervened, cut), a, b, given)
            case Adjustment(effect, nodes):
                return self._adjusts(effect, nodes)

    def hold(self, steps: Iterable[Step]) -> int:
        return self.circuit.all(map(self._literal, steps))
