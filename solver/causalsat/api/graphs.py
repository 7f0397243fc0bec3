"""The verbs that start from a model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from causalsat.api.inputs import Limit, Source, as_limit, load, wrong_kind
from causalsat.engine.budget import Budget, Progress

if TYPE_CHECKING:
    from causalsat.measurement.checking import MeasurementCheck
    from causalsat.measurement.evidence import CliqueFamilies


def check(
    model: Source, *, limit: Limit = 10, timeout: float | None = None, progress: Progress | None = None
) -> MeasurementCheck:
    """Which definitions and assumptions hold of a model, with a witness for each that fails."""
    from causalsat.measurement import checking
    from causalsat.measurement.model import MeasurementModel

    budget, value = Budget(timeout, progress), load(model)
    if not isinstance(value, MeasurementModel):
        raise wrong_kind("check", model, value, "use `solve` on evidence")
    return checking.check(value, budget, limit=as_limit(limit))


def observe(model: Source, *, timeout: float | None = None) -> CliqueFamilies:
    """The evidence that a model would give. Part of it would mislead, so a timeout raises StoppedError."""
    from causalsat.measurement import evidence
    from causalsat.measurement.model import MeasurementModel

    budget, value = Budget(timeout), load(model)
    if not isinstance(value, MeasurementModel):
        raise wrong_kind("observe", model, value, "it takes a model")
    return evidence.observe(value, budget.check)
