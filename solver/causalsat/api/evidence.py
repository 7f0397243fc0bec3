"""The verbs that start from evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from causalsat.api.claims import certified
from causalsat.api.inputs import Limit, Source, as_limit, load, wrong_kind
from causalsat.engine.budget import Budget, Progress
from causalsat.formats.files import Location, require_writable

if TYPE_CHECKING:
    from causalsat.measurement.assumptions import Setting
    from causalsat.measurement.evidence import CliqueFamilies
    from causalsat.measurement.model import MeasurementModel
    from causalsat.measurement.solving import MeasurementAnswer


def _evidence(source: Source, assume: Mapping[str, Setting] | None, max_latents: int | None) -> CliqueFamilies:
    from causalsat.measurement.evidence import CliqueFamilies

    evidence = load(source)
    if not isinstance(evidence, CliqueFamilies):
        raise wrong_kind("solve", source, evidence, "`observe` turns a model into evidence")
    return replace(evidence, assumptions=evidence.assumptions.updated(assume or {}, max_latents))


def solve(
    evidence: Source,
    *,
    assume: Mapping[str, Setting] | None = None,
    max_latents: int | None = None,
    limit: Limit = 10,
    count: bool = False,
    certificate: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> MeasurementAnswer:
    """Which models fit the evidence, whether exactly one does, and what all of them share.

    `assume` and `max_latents` override the document's. Up to `limit` models are listed, and with `count` all are
    counted. A proof that there are no others is written to `certificate`.

    A timeout or Ctrl-C does not raise: the answer holds what was established, and `stopped` says why.
    """
    from causalsat.measurement import solving

    budget = Budget(timeout, progress)
    require_writable(certificate)
    subject = _evidence(evidence, assume, max_latents)
    answer = solving.solve(subject, budget, limit=as_limit(limit), count=count or certificate is not None)
    return certified(answer, subject, certificate, budget)


def models(
    evidence: Source, *, assume: Mapping[str, Setting] | None = None, max_latents: int | None = None
) -> Iterator[MeasurementModel]:
    """Every model that fits the evidence, each found when it is asked for."""
    from causalsat.measurement import solving

    return solving.models(_evidence(evidence, assume, max_latents), Budget())
