"""When the effects and covariances of some experiments determine a number, whatever they turn out to be.

Each rule holds in every weakly stable model whose edges are among the possible ones, faithful or not. The rules are
sufficient, and not necessary.

- One experiment isolates the coefficient of x -> y in any of three ways. It sets x, which can move no other parent of
  y. Or it sets an instrument z, whose edge to x is present, and which can move no other parent of x or of y. Or it
  allows a regression: all parents of y are measured, and none can depend on the error of y.
- An experiment shows the total effect of x on y if it sets x, observes y and sets nothing on the way. The coefficients
  on the way determine it too.
- x -> y is traced if the responses to x of y and all its parents are seen: in one experiment that sets x, or as total
  effects. The equation of y then holds of the column of x in (I - B)^-1. If each unknown coefficient of y is isolated
  or traced, all are determined, as weak stability leaves no principal minor of that inverse zero.
- The error covariance of x and y is determined by an experiment that observes both, in which each parent of either
  is set, or is observed and has a determined coefficient. It is also determined by both equations and the passive
  covariances between their variables, each from an experiment that can move neither.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, starmap

from causalsat.mixed.evidence import Experiment
from causalsat.mixed.options import Design
from causalsat.mixed.slots import Slot
from causalsat_encodings.boolean.bitsets import bitset_of, common_image, is_subset, members, reachable, union
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, constant, memoized
from causalsat_encodings.boolean.relations import transitive_closure
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, TOTAL, Adjacency, Feature


def shown_by(experiment: Experiment) -> tuple[list[Design], list[Design]]:
    """The part of an experiment of which all effects are listed, and the part of which the covariance is."""
    intervened, together = experiment.intervened, bitset_of(experiment.covariance.variables)
    if experiment.unknown_target:
        return [], []
    listed = {effect[:2] for effect in experiment.effects}
    moved = bitset_of(y for y in members(experiment.observed) if all((x, y) in listed for x in members(intervened)))
    covariances = [(intervened, together & ~intervened)] if together and is_subset(intervened, together) else []
    return [(intervened, moved | union(observed for _, observed in covariances))], covariances


@dataclass(frozen=True)
class Equations:
    """The edges that are `possible` and `present`, and for each variable its parents with `unknown` coefficients.

    All effects of the experiments in `effects` are at hand, and the covariances of those in `covariances`.
    """

    possible: Adjacency
    present: Adjacency
    unknown: tuple[int, ...]
    effects: tuple[Design, ...] = ()
    covariances: tuple[Design, ...] = ()

    def after(self, plan: Sequence[Design]) -> Equations:
        return replace(self, effects=(*plan, *self.effects), covariances=(*plan, *self.covariances))

    def on_the_way(self, total: Feature) -> int:
        """The variables that a directed walk from the cause to the effect can enter."""
        return self.possible.below(total.u, 0) & self.possible.above(total.v, 1 << total.u) & ~(1 << total.u)

    def rows(self, features: Iterable[Feature]) -> int:
        """The variables whose equations bear on these features."""
        return union(
            1 << f.v if f.type == DIRECTED else 1 << f.u | 1 << f.v if f.type == CONFOUNDED else self.on_the_way(f)
            for f in features
        )

    @cached_property
    def _totals(self) -> list[int]:
        """For each variable, those on which some experiment shows its total effect."""
        shown = [0] * len(self.unknown)
        for intervened, observed in self.effects:
            for x in members(intervened):
                held = self.possible.below(x, 0) & intervened & ~(1 << x)
                shown[x] |= observed & ~reachable(self.possible.children, held, 1 << x)
        return shown

    @cached_property
    def _passive(self) -> list[int]:
        """For each variable, those with which some experiment shows its passive covariance."""
        shown = [0] * len(self.unknown)
        for intervened, observed in self.covariances:
            for v in members(unmoved := observed & ~reachable(self.possible.children, intervened)):
                shown[v] |= unmoved
        return shown

    def _undetermined(self) -> list[int]:
        """For each variable, the parents whose coefficients stay unknown."""
        (children, parents, spouses), left = self.possible, list(self.unknown)
        unshown = [self.possible.below(x, 0) & ~shown & ~(1 << x) for x, shown in enumerate(self._totals)]
        traced = [
            bitset_of(x for x in members(row) if not unshown[x] & (row | 1 << y)) for y, row in enumerate(parents)
        ]
        for intervened, observed in self.effects:
            moved = {z: self.possible.below(z, intervened) for z in members(intervened)}
            unseen = union(moved.values()) & ~intervened & ~observed
            for y in members(observed):
                traced[y] |= 0 if parents[y] & unseen else intervened
            for z, below in moved.items():
                instrumented = (x for x in members(self.present.children[z] & observed) if parents[x] & below == 1 << z)
                for x in z, *instrumented:
                    for y in members(children[x] & observed):
                        left[y] &= ~(1 << x) if parents[y] & below == 1 << x else -1
        for intervened, observed in self.covariances:
            for y in (y for y in members(observed) if is_subset(parents[y], intervened | observed)):
                if not parents[y] & reachable(children, (1 << y | spouses[y]) & ~intervened, intervened):
                    left[y] = 0
        return [0 if is_subset(row, given) else row for row, given in zip(left, traced)]

    def determined(self, features: Iterable[Feature]) -> set[Feature]:
        """Those of the features whose values the rules determine."""
        parents, left = self.possible.parents, self._undetermined()

        def is_determined(feature: Feature) -> bool:
            kind, u, v = feature
            if kind == DIRECTED:
                return not left[v] >> u & 1
            if kind == TOTAL:
                way = self.on_the_way(feature)
                return bool(self._totals[u] >> v & 1) or not any(left[w] & (way | 1 << u) for w in members(way))
            return any(
                is_subset(1 << u | 1 << v, observed)
                and is_subset(parents[u] | parents[v], intervened | observed)
                and is_subset(left[u] | left[v], intervened)
                for intervened, observed in self.covariances
            ) or (
                not left[u] | left[v]
                and is_subset(parents[v] | 1 << v, common_image(self._passive, parents[u] | 1 << u))
            )

        return set(filter(is_determined, features))


class SymbolicEquations:
    """The same rules as circuits, for the experiments at hand and those in some slots."""

    def __init__(self, circuit: Circuit, equations: Equations, slots: Sequence[Slot]) -> None:
        self._circuit, self._equations, self._parents = circuit, equations, equations.possible.parents
        self._nodes = range(len(self._parents))
        self._effects, self._covariances = (
            [*slots, *(Slot(*(tuple(constant(s >> v & 1) for v in self._nodes) for s in design)) for design in done)]
            for done in (equations.effects, equations.covariances)
        )

    @memoized
    def _moves(self, slot: Slot) -> dict[int, dict[int, int]]:
        """Whether one variable can move another in an experiment. Each moves itself."""
        children = self._equations.possible.children
        edges = {u: {u: TRUE} | {v: -slot.intervened[v] for v in members(children[u])} for u in self._nodes}
        return transitive_closure(self._circuit, edges)

    def _moves_none(self, slot: Slot, z: int, others: int) -> int:
        return self._circuit.all(-self._moves(slot)[z].get(v, FALSE) for v in members(others))

    @memoized
    def _moves_unseen(self, slot: Slot, v: int) -> int:
        circuit = self._circuit
        moved = circuit.any(circuit.both(slot.intervened[z], self._moves(slot)[z].get(v, FALSE)) for z in self._nodes)
        return circuit.all([moved, -slot.intervened[v], -slot.observed[v]])

    def _satisfying(self, x: int, y: int) -> Iterator[tuple[Slot, int]]:
        """Each experiment that may set x and observe y, with the literal that it does."""
        for slot in self._effects:
            if (literal := self._circuit.both(slot.intervened[x], slot.observed[y])) != FALSE:
                yield slot, literal

    @memoized
    def _has_regression(self, y: int) -> int:
        circuit, parents = self._circuit, self._parents[y]
        sources = list(members(1 << y | self._equations.possible.spouses[y]))

        def allows(slot: Slot) -> int:
            measured = (circuit.either(slot.intervened[x], slot.observed[x]) for x in members(parents))
            exogenous = (circuit.either(slot.intervened[z], self._moves_none(slot, z, parents)) for z in sources)
            return circuit.all([slot.observed[y], *measured, *exogenous])

        return circuit.any(map(allows, self._covariances))

    @memoized
    def isolated(self, x: int, y: int) -> int:
        circuit, others = self._circuit, self._parents[y] & ~(1 << x)
        by_setting = (circuit.both(pair, self._moves_none(slot, x, others)) for slot, pair in self._satisfying(x, y))
        by_instrument = (
            circuit.all([pair, slot.observed[x], self._moves_none(slot, z, others | self._parents[x] & ~(1 << z))])
            for z in members(self._equations.present.parents[x])
            for slot, pair in self._satisfying(z, y)
        )
        return circuit.any([*by_setting, *by_instrument, self._has_regression(y)])

    @memoized
    def shows_total(self, x: int, y: int) -> int:
        way = list(members(self._equations.on_the_way(Feature(TOTAL, x, y))))
        return self._circuit.any(
            self._circuit.all([pair, *(-slot.intervened[w] for w in way)]) for slot, pair in self._satisfying(x, y)
        )

    @memoized
    def shows_passive(self, x: int, y: int) -> int:
        possible = self._equations.possible
        above = list(members(possible.above(x, 0) | possible.above(y, 0)))
        return self._circuit.any(
            self._circuit.all([slot.observed[x], slot.observed[y], *(-slot.intervened[v] for v in above)])
            for slot in self._covariances
        )

    @memoized
    def traced(self, x: int, y: int) -> int:
        circuit, parents = self._circuit, self._parents[y]
        at_once = (
            circuit.all([pair, *(-self._moves_unseen(slot, v) for v in members(parents))])
            for slot, pair in self._satisfying(x, y)
        )
        moved = (parents | 1 << y) & self._equations.possible.below(x, 0) & ~(1 << x)
        return circuit.any([*at_once, circuit.all(self.shows_total(x, v) for v in members(moved))])

    @memoized
    def _coefficient(self, x: int, y: int) -> int:
        circuit, unknown = self._circuit, self._equations.unknown[y]
        if not unknown >> x & 1:
            return TRUE
        row = circuit.all(circuit.either(self.isolated(v, y), self.traced(v, y)) for v in members(unknown))
        return circuit.either(self.isolated(x, y), row)

    def _shows_error(self, slot: Slot, y: int) -> int:
        circuit = self._circuit
        removed = (
            circuit.either(slot.intervened[x], circuit.both(slot.observed[x], self._coefficient(x, y)))
            for x in members(self._parents[y])
        )
        return circuit.all([slot.observed[y], *removed])

    @memoized
    def determined(self, feature: Feature) -> int:
        circuit, (kind, u, v) = self._circuit, feature
        if kind == DIRECTED:
            return self._coefficient(u, v)
        if kind == TOTAL:
            way = list(members(self._equations.on_the_way(feature)))
            by_coefficients = circuit.all(self._coefficient(x, y) for y in way for x in (u, *way))
            return circuit.either(self.shows_total(u, v), by_coefficients)
        at_once = (circuit.both(self._shows_error(slot, u), self._shows_error(slot, v)) for slot in self._covariances)
        coefficients = (self._coefficient(x, y) for y in (u, v) for x in self._nodes)
        passive = starmap(self.shows_passive, product(*(members(self._parents[y] | 1 << y) for y in (u, v))))
        return circuit.any([*at_once, circuit.all([*coefficients, *passive])])
