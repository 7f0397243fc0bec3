"""The search for the cheapest experiments that settle some features, whatever they show.

A plan settles a feature if the equations determine its value, or if it leaves no rivals on it. The search starts from
a plan that is known to work. It then asks for the cheapest plan that tells apart all rivals met so far, and for rivals
that this plan leaves, until there are none.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, starmap
from math import inf

from causalsat.core.errors import confirm
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.linear.determining import Equations, SymbolicEquations
from causalsat.mixed.options import Design, Options
from causalsat.mixed.planning import Pair, one_at_a_time, separating
from causalsat.mixed.rivals import Rivals, RivalSpace, told_apart
from causalsat.mixed.slots import Slots, count_gates
from causalsat_encodings.boolean.bitsets import members, union
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, TOTAL, Feature

EFFORT = 10_000_000


def _differences(rivals: Rivals, features: Iterable[Feature]) -> list[Feature]:
    return [feature for feature in features if rivals[0].has(feature) != rivals[1].has(feature)]


def _observed_together(pairs: Iterable[Pair], options: Options) -> Iterator[Design]:
    """Passive experiments, each widened greedily, that observe together every pair that may be."""
    apart: dict[int, int] = defaultdict(int)
    for x, y in pairs:
        if x != y and options.allows(0, 1 << x | 1 << y):
            apart[x], apart[y] = apart[x] | 1 << y, apart[y] | 1 << x
    for x in apart:
        while apart[x]:
            observed = 1 << x
            while wider := [v for v in apart if not observed >> v & 1 and options.allows(0, observed | 1 << v)]:
                observed |= 1 << max(wider, key=lambda v: (apart[v] & observed).bit_count())
            apart.update({v: apart[v] & ~observed for v in members(observed)})
            yield 0, observed


class Planner:
    """A plan in the making. At every moment `best` settles the features in `settled`, so it can always be reported.

    Rivals, whose space is made when it is needed, count only if `by_independences`. No plan settles the features that
    are `beyond_reach`. None that settles as much as `best` costs less than `least`.
    """

    def __init__(
        self,
        features: Sequence[Feature],
        equations: Equations,
        rival_space: Callable[[], RivalSpace],
        by_independences: bool,
        options: Options,
        budget: Budget,
    ) -> None:
        self._features, self._equations = features, equations
        self._rivals, self._by_independences = cache(rival_space), by_independences
        self._options, self._budget = options, budget
        self._size, self._rows = len(equations.unknown), list(members(equations.rows(features)))
        self._causes = union(equations.unknown[y] for y in self._rows)
        self._measured = union(equations.possible.parents[y] | 1 << y for y in self._rows)
        self._met: list[Rivals] = []
        self._is_saturated = False
        self.beyond_reach: list[Feature] = []
        self.least = Fraction(0)
        self.best = min(self._ready_plans(), key=lambda plan: (len(self._left(plan, features)), options.total(plan)))
        self.settled = sorted(equations.after(self.best).determined(features))

    def improve(self) -> None:
        """Settle as much as possible, and then as cheaply as possible. A stage that takes too long is left."""
        needed = inf if self._budget.timeout else EFFORT
        stages = (self._saturate, needed), (self._tell_apart, needed), (self._trim, EFFORT), (self._shorten, EFFORT)
        with self._budget.guard():
            for stage, effort in *stages, (self._cheapen, 2 * needed), (self._trim, EFFORT):
                self._budget.report(f"a plan that costs {self._options.total(self.best)} settles {len(self.settled):,}")
                with self._budget.effort(effort):
                    stage()
                    continue
                self._rivals.cache_clear()  # it may have been left in the middle of a lemma

    def _left(self, plan: Sequence[Design], features: Collection[Feature]) -> list[Feature]:
        """The features whose values the plan does not determine."""
        return sorted(set(features) - self._equations.after(plan).determined(features))

    def _total_pairs(self) -> list[Pair]:
        """The pairs whose total effects may help to trace a coefficient."""
        below = self._equations.possible.below
        return [(x, y) for x in members(self._causes) for y in members(self._measured & below(x, 0)) if x != y]

    def _passive_pairs(self) -> list[Pair]:
        """The pairs whose passive covariances may help to determine an error covariance."""
        is_wanted = any(feature.type == CONFOUNDED for feature in self._features)
        return list(combinations_with_replacement(members(self._measured), 2)) if is_wanted else []

    def _ready_plans(self) -> Iterator[list[Design]]:
        """The allowed part of three plans: set all parents of each variable, halves of them, or one at a time."""
        rows, causes, measured, parents = self._rows, self._causes, self._measured, self._equations.possible.parents
        passive = list(_observed_together(self._passive_pairs(), self._options))
        totals = [(1 << u, 1 << v) for kind, u, v in self._features if kind == TOTAL]
        plans = (
            totals or [(parents[y], 1 << y) for y in rows if self._equations.unknown[y]],
            [(half & causes, measured & ~(half & causes)) for half in separating(measured) if half & causes],
            one_at_a_time(
                [(x, y) for x, y in self._total_pairs() if self._options.allows(1 << x, 1 << y)], self._options
            ),
        )
        return ([design for design in passive + plan if self._options.allows(*design)] for plan in plans)

    def _search(self, slots: int, done: Sequence[Design] = ()) -> tuple[Slots, Search[None], SymbolicEquations]:
        space = Slots(self._options, self._size, slots, self._budget)
        count_gates(space)
        return space, Search(space), SymbolicEquations(space.circuit, self._equations.after(done), space.slots)

    def _saturate(self) -> None:
        """Add experiments until the plan determines all that any does: first the rules' steps, then the rest."""
        edges = [(x, y) for y in self._rows for x in members(self._equations.unknown[y])]

        def steps(rules: SymbolicEquations) -> Iterator[int]:
            yield from starmap(rules.shows_total, self._total_pairs())
            yield from starmap(rules.shows_passive, self._passive_pairs())
            yield from (rule(*edge) for edge in edges for rule in (rules.isolated, rules.traced))

        for goals in steps, lambda rules: map(rules.determined, self._features):
            if len(self.settled) < len(self._features):
                space, search, rules = self._search(1, self.best)
                found = [Assignment(space.circuit, ())]
                for goal in goals(rules):
                    if not any(assignment[goal] for assignment in found) and (assignment := search.find(goal)):
                        found.append(assignment)
                self.best = self.best + [design for assignment in found for design in space.designs(assignment)]
                self.settled = sorted(self._equations.after(self.best).determined(self._features))
        self._is_saturated = True
        self.beyond_reach = [] if self._by_independences else self._left(self.best, self._features)

    def _tell_apart(self) -> None:
        """Add experiments that tell rivals apart on what is left. Where none does, the feature is beyond reach."""
        left, plan = self._left(self.best, self._features if self._by_independences else ()), list(self.best)
        while left and (rivals := self._rivals().find(plan, left)):
            space, search, _ = self._search(1)
            if assignment := search.find(told_apart(space.circuit, rivals, space.slots)):
                confirm(space.designs(assignment)[0] not in plan, "an experiment does not tell two graphs apart")
                plan += space.designs(assignment)
                self._met.append(rivals)
            else:
                lost = _differences(rivals, left)
                self.beyond_reach += lost * self._is_saturated
                left = [feature for feature in left if feature not in lost]
        self.best, self.settled = plan, sorted(self.settled + left)

    def _trimmed(self, plan: list[Design]) -> Iterator[list[Design]]:
        """Ever smaller parts of a plan, which determine the same values and settle the rest."""
        graphical = self._left(plan, self.settled)
        numeric = set(self.settled) - set(graphical)

        def works(smaller: list[Design]) -> bool:
            self._budget.check()
            self._budget.spend(10 * len(numeric) + self._size**2 * len(smaller))
            return not self._left(smaller, numeric) and not (graphical and self._rivals().find(smaller, graphical))

        for design in sorted(plan, key=lambda design: -self._options.cost(*design)):
            if works(smaller := plan[: (k := plan.index(design))] + plan[k + 1 :]):
                yield (plan := smaller)
        for k in range(len(plan)):
            for v in (v for side in plan[k] for v in members(side)):
                narrower = plan[k][0] & ~(1 << v), plan[k][1] & ~(1 << v)
                if works(smaller := [*plan[:k], narrower, *plan[k + 1 :]]):
                    yield (plan := smaller)

    def _trim(self) -> None:
        for smaller in self._trimmed(self.best):
            self.best = smaller

    def _is_cheaper(self, plan: Sequence[Design]) -> bool:
        return self._options.total(plan) < self._options.total(self.best)

    def _shorten(self) -> None:
        """Take fewer experiments that determine all values, for as long as that is cheaper."""
        while self.best:
            space, search, rules = self._search(len(self.best) - 1)
            if (assignment := search.find(*map(rules.determined, self.settled))) is None:
                return
            plan = space.designs(assignment)
            confirm(not self._left(plan, self.settled), "a plan does not determine what it should")
            if not self._is_cheaper(plan := [plan, *self._trimmed(plan)][-1]):
                return
            self.best = plan

    def _slots_needed(self) -> int:
        """A number of experiments that is enough for the cheapest plan that meets all demands so far, if it is cheaper.

        Each coefficient, pair of variables, other feature and pair of rivals needs at most one.
        """
        demands = sum(self._equations.unknown[y].bit_count() for y in self._rows) + len(self._met)
        demands += sum(feature.type != DIRECTED for feature in self.settled)
        demands += len(self._total_pairs()) + len(self._passive_pairs())
        most = self._options.most_experiments(self._size, self._options.total(self.best))
        return demands if most is None else min(demands, most)

    def _cheapen(self) -> None:
        """Find the cheapest plan, and so raise `least` to its cost."""
        slots = -1
        while self.least < self._options.total(self.best):
            self._budget.report(f"the cheapest plan costs from {self.least} to {self._options.total(self.best)}")
            if slots < (needed := self._slots_needed()):
                (space, search, rules), slots, heeded = self._search(needed), needed, 0
                search.require(space.circuit.all(map(rules.determined, () if self._by_independences else self.settled)))
            for rivals in self._met[heeded:]:
                by_value = space.circuit.all(map(rules.determined, _differences(rivals, self.settled)))
                search.require(space.circuit.either(by_value, told_apart(space.circuit, rivals, space.slots)))
            plan, heeded = space.cheapest(search), len(self._met)
            if plan is None or not self._is_cheaper(plan):
                self.least = self._options.total(self.best)
                return
            self.least, left = self._options.total(plan), self._left(plan, self.settled)
            confirm(self._by_independences or not left, "a plan does not determine what it should")
            if left and (found := self._rivals().find(plan, left)):
                self._met.append(found)
            else:
                self.best = plan
