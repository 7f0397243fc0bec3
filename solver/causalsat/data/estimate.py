"""What `solve` takes and returns for evidence that may be wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from causalsat.core.errors import InputError
from causalsat.core.reportable import Reportable

if TYPE_CHECKING:
    from causalsat.data.testing import Testing


class Estimate(Reportable):
    """An answer from tables or weighted statements. It is not a proof of anything about the world."""


class EstimateOptions(NamedTuple):
    """The options of `solve` on soft evidence."""

    testing: Testing
    penalty: float | None = None
    effort: float = 1
    bootstrap: int = 0
    seed: int = 0
    limit: int | None = None
    counts: bool = False
    margins: bool = False

    def refuse_bootstrap(self) -> None:
        if self.bootstrap:
            raise InputError("a bootstrap needs the tables themselves")

    def refuse_margins(self) -> None:
        if self.margins:
            raise InputError("only a nearest fit to weighted statements has margins, and this estimate is not one")

    def refuse_penalty(self) -> None:
        if self.penalty is not None:
            raise InputError("only clique families have a penalty")
