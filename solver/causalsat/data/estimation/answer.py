"""The answer of `solve` on experiments with sampling error."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from causalsat.core.names import Edge, Names
from causalsat.data.estimate import Estimate
from causalsat.data.estimation.confidence import ConfidenceInterval
from causalsat.data.estimation.responses import Response
from causalsat.data.fit import Fit
from causalsat.data.testing import Testing
from causalsat.engine.listing import Verdict
from causalsat.linear.inquiry import EdgeFinding, Why
from causalsat.linear.model import LinearModel
from causalsat.mixed.evidence import Experiments
from causalsat_encodings.mixed.graphs import Feature, possible_edges

Basis = Literal["knowledge", "design", "sparsity"]


@dataclass(frozen=True)
class EstimatedFinding(EdgeFinding):
    """An edge's status and estimate. `basis` says what settled it, and an absent one is less than `rules_out` in size.

    `frequency` is the share of the resamples whose best fit has it.
    """

    estimate: ConfidenceInterval | None = None
    basis: Basis | None = None
    rules_out: float | None = None
    frequency: float | None = None


@dataclass(frozen=True)
class LinearEstimate(Estimate):
    """An estimate of a linear model.

    The first of the `models` is the best fit, as one guess, and the others fit about as well. In all of those the
    `linked` pairs have an edge, though it is open which. To settle more, intervene on the `next_targets`, or take
    `more_rows` times as many rows. Each experiment has its `responses`.
    """

    evidence: Experiments = field(repr=False)
    testing: Testing
    edges: tuple[EstimatedFinding, ...]
    total_effects: tuple[EstimatedFinding, ...]
    models: tuple[LinearModel, ...]
    test_of_fit: Fit
    linked: tuple[Edge, ...]
    next_targets: Names
    more_rows: int | None
    taken_as_randomised: Names
    notes: tuple[str, ...]
    responses: tuple[tuple[Response, ...], ...] = field(repr=False, compare=False)
    resamples: int = 0
    stopped: str | None = None

    # As for weighted statements, of which there are none here.
    cost, overruled, optimal, count, listed_all, variances, trace = 0, (), False, None, False, (), None

    @cached_property
    def verdict(self) -> Verdict:
        """The verdict: `unique` only if every edge is settled, and the data do not reject the model."""
        if self.stopped:
            return "unknown"
        is_open = any(edge.status == "open" for edge in self.edges)
        return "ambiguous" if is_open or self.test_of_fit.is_rejected else "unique"

    def why(self, edge: Feature) -> EstimatedWhy:
        finding = self.edges[possible_edges(len(self.evidence.variables)).index(edge)]
        sides = [[model for model in self.models if model.graph.has(edge) == there] for there in (True, False)]
        models = tuple(side[0] for side in sides) if all(sides) else ()
        return EstimatedWhy(
            self.evidence, finding=finding, models=models, estimated=True, stopped=self.stopped, answer=self
        )


@dataclass(frozen=True, kw_only=True)
class EstimatedWhy(Why):
    """One edge of an estimate."""

    finding: EstimatedFinding
    answer: LinearEstimate = field(repr=False)
