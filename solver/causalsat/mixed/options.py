"""Which further experiments are possible, and what they cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from math import ceil

Design = tuple[int, int]  # intervened, observed


@dataclass(frozen=True)
class Options:
    """The experiments that a plan may use, and their costs.

    One intervenes within one of the sets `intervene`, and observes within one of `observe`; None allows all. It costs
    `experiment`, and for each variable that it intervenes on or observes, that variable's cost if it has one.
    """

    intervene: tuple[int, ...] | None = None
    observe: tuple[int, ...] | None = None
    max_intervened: int | None = None
    max_observed: int | None = None
    experiment: Fraction = Fraction(1)
    intervening: tuple[tuple[int, Fraction], ...] = ()
    observing: tuple[tuple[int, Fraction], ...] = ()

    def allows(self, intervened: int, observed: int) -> bool:
        def fits(chosen: int, groups: tuple[int, ...] | None, most: int | None) -> bool:
            within = groups is None or any(chosen & group == chosen for group in groups)
            return within and (most is None or chosen.bit_count() <= most)

        return (
            not intervened & observed
            and fits(intervened, self.intervene, self.max_intervened)
            and fits(observed, self.observe, self.max_observed)
        )

    def cost(self, intervened: int, observed: int) -> Fraction:
        parts = (self.intervening, intervened), (self.observing, observed)
        return self.experiment + sum(price for prices, chosen in parts for v, price in prices if chosen >> v & 1)

    def total(self, plan: Iterable[Design]) -> Fraction:
        return sum((self.cost(*design) for design in plan), Fraction(0))

    def most_experiments(self, size: int, cost: Fraction) -> int | None:
        """How many experiments a plan needs at most if it costs less than this. None if too many may be free.

        An experiment is of use only if it measures two variables. Of free passive ones, the widest are enough.
        """
        pairs = list(permutations(range(size), 2))
        active, passive = (
            min((self.cost(*design) for design in smallest if self.allows(*design)), default=cost)
            for smallest in ([(1 << x, 1 << y) for x, y in pairs], [(0, 1 << x | 1 << y) for x, y in pairs])
        )
        if passive:
            return ceil(cost / min(active, passive)) - 1 if active else None
        if not active or self.max_observed:
            return None
        price = min([active, *(price for _, price in self.observing if price)])
        return ceil(cost / price) - 1 + len(self.observe or [None])
