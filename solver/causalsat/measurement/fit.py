"""The outcome of fitting measurement models to weighted clique families."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from causalsat.engine.fitting import Nearest

if TYPE_CHECKING:
    from causalsat.measurement.solving import MeasurementAnswer
    from causalsat.measurement.weighted import Pair


@dataclass(frozen=True, kw_only=True)
class NearestModels(Nearest):
    """The nearest fit to weighted clique families. `best` describes the models that fit best.

    The margins are those of its first model. `bound` is the most latents considered; None means any number.
    """

    best: MeasurementAnswer
    bound: int | None
    overruled: tuple[tuple[int, Pair], ...] = ()
    penalty: Fraction = Fraction(0)
