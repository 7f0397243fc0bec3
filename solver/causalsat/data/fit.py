"""A test of fit: many implications of a model tested at once, and those that fail worst."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nsmallest
from typing import NamedTuple, Self

MOST_SHOWN = 10


class Implication(NamedTuple):
    """Something that the model implies, and the p-value of its own test."""

    p: float
    text: str


@dataclass(frozen=True)
class Fit:
    """`p` is for all `tested` implications together, by Bonferroni's rule. It is None if there were none."""

    p: float | None
    tested: int
    worst: tuple[Implication, ...]
    level: float

    @classmethod
    def of(cls, implications: Iterable[Implication], tested: int, level: float) -> Self:
        """From at least the worst of so many implications."""
        worst = tuple(nsmallest(MOST_SHOWN, implications))
        return cls(min(1.0, worst[0].p * tested) if worst else None, tested, worst, level)

    @property
    def is_rejected(self) -> bool:
        return self.p is not None and self.p < self.level

    @property
    def failures(self) -> tuple[Implication, ...]:
        return tuple(one for one in self.worst if one.p * self.tested < self.level)
