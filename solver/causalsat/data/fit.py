"""A test of fit: many implications of a model tested at once, and those that fail worst."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from heapq import nsmallest
from typing import Literal, NamedTuple, Self

from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Document, Reportable

MOST_SHOWN = 10


class TestedImplication(NamedTuple):
    """Something that the model implies, and the p-value of its own test."""

    p: float
    text: str


@dataclass(frozen=True)
class Fit:
    """A test of all `tested` implications together, by Bonferroni's rule. If there were none, `p` is None."""

    p: float | None
    tested: int
    worst: tuple[TestedImplication, ...]
    level: float

    @classmethod
    def of(cls, implications: Iterable[TestedImplication], tested: int, level: float) -> Self:
        """The test of so many implications, of which at least the worst are given."""
        worst = tuple(nsmallest(MOST_SHOWN, implications))
        return cls(min(1.0, worst[0].p * tested) if worst else None, tested, worst, level)

    @property
    def is_rejected(self) -> bool:
        return self.p is not None and self.p < self.level

    @property
    def failures(self) -> tuple[TestedImplication, ...]:
        return tuple(implication for implication in self.worst if implication.p * self.tested < self.level)


@dataclass(frozen=True)
class DataCheck(Reportable):
    """The answer of `check` with data. `scope` says what was tested.

    A model that is not rejected may still be wrong.
    """

    model: Document
    fit: Fit
    scope: str
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Literal["rejected", "not rejected", "untestable"]:
        return "untestable" if self.fit.p is None else "rejected" if self.fit.is_rejected else "not rejected"

    def of_projection(self, model: Document, columns: Collection[str]) -> Self:
        """The answer for a model from which latents were projected out. The data have these `columns`."""
        unused = [name for name in projected_out(model) if name in columns]
        advice = [f"the data have {', '.join(unused)}, marked latent; remove a mark to test that column too"]
        scope = f"{self.scope}, nor what else its latents imply, such as vanishing tetrads"
        return replace(self, model=model, scope=scope, notes=(*model.notes, *advice * bool(unused), *self.notes))
