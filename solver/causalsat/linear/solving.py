"""`solve` on experiments with exact evidence: which graphs fit, and what they share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Census, Listing, Verdict
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.linear.inquiry import (
    UNDECIDED,
    EdgeFinding,
    Inquiry,
    Reasons,
    unknown_finding,
    unless_they_cancel,
)
from causalsat.mixed.counting import countable
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.mixed.graphs import CONFOUNDED, Feature, possible_edges, possible_totals


@dataclass(frozen=True)
class LinearAnswer(Reportable):
    """The answer of `solve` on exact experiments. `count` counts graphs.

    `rests_on_z3` says that some conclusion relies on z3's word that equations have no solution.
    After a count, `shares` has for each edge, as (cause, effect, type), the share of the graphs that have it. The
    `samples` are drawn uniformly and independently from all the graphs.
    """

    evidence: Experiments = field(repr=False)
    verdict: Verdict
    models: tuple[MixedGraph, ...]
    listed_all: bool
    count: int | None
    at_least: int
    edges: tuple[EdgeFinding, ...]
    total_effects: tuple[EdgeFinding, ...]
    variances: tuple[EdgeFinding, ...]
    conflict: Reasons | None
    rests_on_z3: bool
    stopped: str | None
    shares: Mapping[tuple[str, str, str], Fraction] = field(default_factory=dict)
    samples: tuple[MixedGraph, ...] = ()
    certificate: str | None = None
    trace: Trace | None = field(default=None, repr=False, compare=False)


def _variances(evidence: Experiments) -> list[Feature]:
    wanted = any(experiment.covariance.matrix for experiment in evidence.experiments)
    return [Feature(CONFOUNDED, v, v) for v in range(len(evidence.variables)) if wanted]


def _shares(listing: Listing[MixedGraph], space: GraphSpace) -> dict[tuple[str, str, str], Fraction]:
    if (shares := listing.shares) is None:
        return {}
    names, of_edge = space.evidence.variables, {edge: shares.get((place,)) for place, edge in enumerate(space.edges)}
    return {(names[e.u], names[e.v], e.type): of_edge.get(e) or Fraction(0) for e in possible_edges(space.size)}


def solve(
    evidence: Experiments,
    budget: Budget,
    *,
    limit: int | None,
    count: bool,
    sample: int = 0,
    seed: int = 0,
    graphs_only: bool = False,
    search: Search[MixedGraph] | None = None,
) -> LinearAnswer:
    """Which graphs fit, and what they share. With `graphs_only`, numbers count only as zero or not.

    `search` may hold graphs that are already narrowed down.
    """
    size, inquiry = len(evidence.variables), None
    groups = possible_edges(size), possible_totals(size), [] if graphs_only else _variances(evidence)
    listing: Listing[MixedGraph] = Listing(limit)
    with budget.guard():
        graphs = search or Search(GraphSpace(evidence, budget))
        inquiry = Inquiry(graphs, groups[0] + groups[1], numeric=evidence.is_algebraic and not graphs_only)
        if inquiry.consistent:
            inquiry.settle(groups[0] + groups[2])
            inquiry.settle(groups[1])
        if inquiry.consistent is not None:
            listing.fill(inquiry.search, count=count, census=Census(sample, seed, countable(inquiry.space)))
    edges, totals, variances = (
        tuple(inquiry.finding(feature) if inquiry else unknown_finding(evidence, feature) for feature in group)
        for group in groups
    )
    if evidence.assumptions.faithfulness == "none" and not evidence.is_algebraic and not graphs_only:
        totals = unless_they_cancel(evidence, dict(zip(groups[1], totals)), budget)
    verdict, models, listed_all = listing.verdict, listing.models, listing.listed_all
    at_least = max(
        listing.at_least, bool(inquiry and inquiry.consistent) + any(edge.status == "open" for edge in edges)
    )
    if inquiry and verdict in ("unique", "unknown"):
        coefficients = groups[0][: size * (size - 1)] if evidence.has_numbers and not graphs_only else []
        if rivals := next(filter(None, map(inquiry.rivals, groups[0] if at_least > 1 else coefficients)), None):
            verdict, models, listed_all = "ambiguous", rivals[:limit], False
        elif any(not edge.determined for edge in edges[: len(coefficients)]):
            verdict = "unknown"
    findings = (*edges, *totals, *variances)
    undecided = verdict == "unknown" or (count and listing.count is None)
    undecided = undecided or (verdict != "inconsistent" and any(finding.determined is None for finding in findings))
    propositional = inquiry is not None and inquiry.space is inquiry.graphs
    return LinearAnswer(
        evidence=evidence,
        verdict=verdict,
        models=models,
        listed_all=listed_all,
        count=listing.count,
        at_least=at_least,
        edges=edges,
        total_effects=totals,
        variances=variances,
        conflict=inquiry.reasons() if inquiry and verdict == "inconsistent" else None,
        rests_on_z3=bool(inquiry and inquiry.rests_on_z3),
        stopped=budget.stopped or (UNDECIDED if undecided else None),
        shares=_shares(listing, inquiry.space) if inquiry else {},
        samples=tuple(listing.samples),
        trace=listing.trace if propositional else None,
    )


def refutation(evidence: Experiments, budget: Budget) -> Trace | None:
    """What a certificate needs to show that no graph fits, if that is so."""
    listing: Listing[MixedGraph] = Listing(0)
    with budget.guard():
        listing.fill(Search(GraphSpace(evidence, budget)), count=False)
    return listing.trace if listing.verdict == "inconsistent" else None


def models(evidence: Experiments, budget: Budget) -> Iterator[MixedGraph]:
    """One model for each graph that fits, one at a time."""
    inquiry = Inquiry(Search(GraphSpace(evidence, budget)), (), numeric=evidence.is_algebraic)
    return (found.first for found in inquiry.search.classes())
