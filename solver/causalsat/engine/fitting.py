"""The nearest fit to weighted evidence: local search finds a good one, and MaxSAT tries to prove it the best."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.engine.annealing import Scale
from causalsat.engine.budget import Budget
from causalsat.engine.optimum import NO_ADVICE, Advice, Optimum, minimise
from causalsat.engine.search import Search
from causalsat_encodings.boolean.circuit import Assignment


class Margin(NamedTuple):
    """How much more the best model costs that differs on some feature. Unless it is exact, it may be less."""

    value: Fraction
    exact: bool


@dataclass(frozen=True, kw_only=True)
class Nearest:
    """The outcome of a fit: the weight that it overrules, whether that is proved the least, and its edges' margins."""

    optimal: bool
    is_found: bool = True
    cost: Fraction = Fraction(0)
    margins: Mapping[Hashable, Margin] = field(default_factory=dict)


class Fitting[State]:
    """The cheapest allowed `state` so far, and its `cost` on the `scale`, which is infinite until there is one."""

    progress = "the best fit so far costs"

    def __init__(self, start: State, cost_of: Callable[[State], float], scale: Scale, budget: Budget) -> None:
        self.state, self.cost = start, inf
        self.cost_of, self.scale, self.budget = cost_of, scale, budget

    def allows(self, state: State) -> bool:
        return True

    def offer(self, state: State) -> bool:
        """Take the state if it is allowed and cheaper, and say whether it was."""
        cost = self.cost_of(state)
        if is_better := cost < min(self.cost, self.scale.hard) and self.allows(state):
            self.cost, self.state = cost, state
            self.budget.report(f"{self.progress} {cost / self.scale.unit:g}")
        return is_better

    def cheapest[ModelType](
        self,
        search: Search[ModelType],
        prices: Iterable[tuple[int, int]],
        state_of: Callable[[Assignment], State],
        *assumed: int,
        start: Iterable[int],
        advice: Advice = NO_ADVICE,
        narrow: bool = False,
    ) -> tuple[Optimum, State] | None:
        """The optimum of a search and a state that attains it, checked directly. None if the search has no model.

        With `narrow`, the search holds only the cheapest models afterwards.
        """
        optimum = minimise(search, prices, *assumed, start=start, advice=advice)
        confirm(assumed or (optimum.cost if optimum else inf) <= self.cost, "a fit that was found is lost")
        if optimum is None:
            return None
        if narrow:
            search.require(optimum.attained)
        assignment = search.find() if narrow else search.find(optimum.attained)
        assert assignment
        confirm(self.cost_of(state := state_of(assignment)) == optimum.cost, "the best fit's cost is not the optimum")
        return optimum, state

    def margin(self, cost: float, *, exact: bool) -> Margin:
        """By how much a rival of this cost is worse than the best."""
        return Margin(Fraction(int(max(0, cost - self.cost)), self.scale.unit), exact)
