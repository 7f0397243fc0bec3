"""Shorter formulas, by the rules of probability and the d-separations of a graph. Distributions are positive."""

from collections.abc import Callable, Collection
from functools import cached_property

from causalsat.effects.formulas import (
    ONE,
    Factor,
    Factors,
    Formula,
    Probability,
    Sum,
    alone,
    factored,
    flattened,
    mentioning,
    probabilities_in,
    probability,
    product,
    raised,
    ratio,
    sum_over,
)
from causalsat.effects.graphs import topological_order
from causalsat.effects.steps import Separation, Step
from causalsat_encodings.boolean.bitsets import image, members, union
from causalsat_encodings.boolean.circuit import Tick, memoized
from causalsat_encodings.mixed.graphs import Adjacency
from causalsat_encodings.mixed.walks import connections

Shows = Callable[[Probability], bool]
MANY_VARIABLES = 64


def _probabilities(formula: Formula, power: int) -> list[Probability]:
    return sorted(factor for factor, own in formula if own == power and isinstance(factor, Probability))


def _without(formula: Formula, factors: Collection[Factor]) -> Formula:
    return formula - {(factor, 1) for factor in factors}


def _chained(formula: Formula, shows: Shows) -> Formula:
    """The product with P(a, b | c) for each P(a | c) P(b | a, c)."""
    for power in 1, -1:
        by_ends: dict[tuple[int, int], Probability] = {}
        for later in sorted(_probabilities(formula, power), key=lambda p: p.given.bit_count()):
            earlier = by_ends.get((later.given, later.do))
            if earlier and shows(both := earlier._replace(on=earlier.on | later.on)):
                del by_ends[later.given, later.do]
                formula = product(formula - {(earlier, power), (later, power)}, raised(alone(both), power))
                later = both
            by_ends[later.on | later.given, later.do] = later
    return formula


def _rebuilt(formula: Formula, rebuild: Callable[[Factor], Formula]) -> Formula:
    return product(*(raised(rebuild(factor), power) for factor, power in formula))


class Simplifier:
    """It rewrites formulas on one graph, and adds the d-separations that it uses to `steps`.

    It joins probabilities into a new one only if `shows` says that the data hold that.
    """

    def __init__(self, graph: Adjacency, tick: Tick, shows: Shows = lambda _: True) -> None:
        self.graph, self.tick, self._shows = graph, tick, shows
        self.steps: list[Step] = []
        self._rank = {v: k for k, v in enumerate(topological_order(graph))}

    @cached_property
    def _ancestors(self) -> dict[int, int]:
        above: dict[int, int] = {}
        for v in self._rank:
            above[v] = 1 << v | image(above, self.graph.parents[v])
        return above

    def _above(self, nodes: int) -> int:
        """The nodes and their ancestors."""
        above = 0
        while nodes := nodes & ~above:
            above |= self._ancestors[nodes.bit_length() - 1]
        return above

    def in_order(self, nodes: int) -> list[int]:
        """The nodes, each after its ancestors."""
        return sorted(members(nodes), key=self._rank.__getitem__)

    def _relevant(self, p: Probability) -> int:
        """The given variables on which it depends."""
        if not p.given:
            return 0
        above = self._above(p.on)
        closed = p.do | ~(above | self._above(p.given & ~above))  # an open path keeps to their ancestors
        return p.given & connections(self.graph, p.on, p.given | p.do, closed)

    def _note_equal(self, longer: Probability, given: int) -> None:
        if longer.given != given:
            self.steps.append(Separation(longer.on, longer.given & ~given, given | longer.do, longer.do))

    def minimal(self, p: Probability) -> Formula:
        """The same probability, given as little as possible."""
        if not p.on:
            return ONE
        self._note_equal(p, given := self._relevant(p))
        return probability(p.on, given, p.do)

    def chain(self, p: Probability) -> Formula:
        """The same probability, as a product with a factor for each variable."""
        factors, given = [], p.given
        for v in self.in_order(p.on):
            self.tick()
            factors.append(self.minimal(Probability(1 << v, given, p.do)))
            given |= 1 << v
        return product(*factors)

    def _joint(self, factors: list[Probability]) -> Probability | None:
        """The one probability that a product of them is, if the chain rule and the graph show that there is one."""
        on, do = union(p.on for p in factors), factors[0].do
        if any(p.do != do for p in factors) or sum(p.on for p in factors) != on:
            return None
        given = known = union(p.given for p in factors) & ~on
        lengthened: dict[Probability, Probability] = {}
        while ready := next((p for p in factors if p not in lengthened and not p.given & ~known), None):
            lengthened[ready] = ready._replace(given=known)
            if known != ready.given and self._relevant(lengthened[ready]) & ~ready.given:
                return None
            known |= ready.on
        if len(lengthened) < len(factors):
            return None
        for p, longer in lengthened.items():
            self._note_equal(longer, p.given)
        return Probability(on, given, do)

    def _times(self, formula: Formula, p: Probability) -> Formula | None:
        shortest = self.minimal(p)
        return product(formula, shortest) if all(map(self._shows, probabilities_in(shortest))) else None

    def _eliminated(self, variable: int, formula: Formula) -> Formula | None:
        """The sum of a product over one variable, if that takes no new sum."""
        inside = mentioning(formula, variable)
        match list(inside):
            case [(Sum(over, of, _, _), 1)]:
                return product(formula - inside, self.summed(over | variable, of))
        factors = _probabilities(inside, 1)
        if len(factors) < len(inside) or not any(p.on & variable for p in factors):
            return None
        if not (joint := self._joint(factors)):
            on, given = union(p.on for p in factors), union(p.given for p in factors)
            between = [p for p in _probabilities(formula - inside, 1) if p.on & given and p.given & on]
            if not between or not (joint := self._joint(factors := factors + between)):
                return None
        return self._times(_without(formula, factors), joint._replace(on=joint.on & ~variable))

    def _elimination_order(self, over: int) -> list[int]:
        """The last variable first. Of many, every other one goes first, again and again, so that walks stay short."""
        order = self.in_order(over)[::-1]
        if len(order) > MANY_VARIABLES:
            return [order[place] for place in sorted(range(len(order)), key=lambda place: place & -place)]
        return order

    @memoized
    def summed(self, over: int, formula: Formula) -> Formula:
        """The sum of a formula over some variables."""
        if all(power > 0 for _, power in mentioning(formula, over)):
            over, formula = flattened(over, formula)
        before, factors = 0, Factors(formula)
        while before != over:
            before = over
            for v in self._elimination_order(over):
                self.tick()
                # No factors bear on this but those with the variable, and those with a variable that they are on.
                on = union(p.on for p in _probabilities(factors.mentioning(1 << v), 1))
                near = factors.mentioning(on | 1 << v)
                if (shorter := self._eliminated(1 << v, near)) is not None:
                    over &= ~(1 << v)
                    factors.multiply(ratio(shorter, near))
        return factored(over, factors.formula)

    def _conditioned(self, formula: Formula) -> Formula:
        """The product with P(b | a, c) for P(a, b | c) / P(a | c)."""
        above, below = _probabilities(formula, 1), _probabilities(formula, -1)
        if above and below and (joint := self._joint(above)) and (divisor := self._joint(below)):
            marginal = joint._replace(on=divisor.on)
            if not divisor.on & ~joint.on and self.minimal(marginal) == self.minimal(divisor):
                rest = formula - {(p, 1) for p in above} - {(p, -1) for p in below}
                quotient = Probability(joint.on & ~divisor.on, joint.given | divisor.on, joint.do)
                if (shorter := self._times(rest, quotient)) is not None:
                    return shorter
        return formula

    @memoized
    def condensed(self, formula: Formula) -> Formula:
        """The formula with fewer and longer probabilities, as people write it."""
        rebuilt = _rebuilt(
            formula, lambda f: sum_over(f.over, self.condensed(f.of)) if isinstance(f, Sum) else alone(f)
        )
        return _chained(self._conditioned(rebuilt), self._shows)

    @memoized
    def expanded(self, formula: Formula) -> Formula:
        """The formula with few sums and short probabilities, a form in which more of two formulas cancels."""

        def expand(factor: Factor) -> Formula:
            if isinstance(factor, Probability):
                return self.chain(factor)
            total = self.summed(factor.over, self.expanded(factor.of))
            return total if total == alone(factor) else self.expanded(total)

        return _rebuilt(formula, expand)

    def equal(self, first: Formula, second: Formula) -> bool:
        """Whether the two simplify to the same. If not, they may be equal all the same."""
        return first == second or not self.expanded(self.condensed(ratio(self.expanded(first), self.expanded(second))))
