"""`plan`: the cheapest further experiments that settle one feature, or every open edge."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.engine.budget import OUT_OF_EFFORT, Budget
from causalsat.engine.search import Search
from causalsat.linear.determining import Equations, shown_by
from causalsat.linear.inquiry import UNDECIDED, EdgeFinding, Inquiry, Reasons, unknown_finding
from causalsat.linear.planner import Planner
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.options import Design
from causalsat.mixed.planning import EFFORT, Plan, experiments_of
from causalsat.mixed.rivals import RivalSpace
from causalsat.mixed.space import GraphSpace, obeys
from causalsat_encodings.mixed.graphs import TOTAL, Adjacency, Feature, possible_edges

TOO_LARGE = "there are too many variables to compare all plans"


class Goal(NamedTuple):
    """What to settle: the `target`, or else every edge. That is its status or, with `values`, its number too."""

    target: Feature | None
    values: bool

    def features(self, size: int) -> list[Feature]:
        return [self.target] if self.target else possible_edges(size)

    def is_met_by(self, finding: EdgeFinding) -> bool:
        return bool(finding.determined) or (finding.status == "present" and not self.values)


@dataclass(frozen=True)
class Standing:
    """What the evidence so far has settled, and the experiments whose effects and whose covariances are at hand.

    `stopped` says why the `findings` may lack something. If `is_inconsistent`, no model fits.
    """

    findings: Mapping[Feature, EdgeFinding]
    effects: tuple[Design, ...] = ()
    covariances: tuple[Design, ...] = ()
    is_inconsistent: bool = False
    conflict: Reasons | None = None
    estimated: bool = False
    rests_on_z3: bool = False
    notes: tuple[str, ...] = ()
    stopped: str | None = None


@dataclass(frozen=True, kw_only=True)
class SettlingPlan(Plan):
    """The answer of `plan`. Whatever the `experiments` show, they settle the features in `settles`.

    Of those in `determines` they fix the value too. Of the other open features, no plan settles the `beyond_reach`,
    none was found for the `undecided`, and the `implied` follow from experiments that were already run. What is said
    of all plans is said of those that settle by equations or, if `by_independences`, by d-separations.
    """

    goal: Goal
    standing: Standing
    by_independences: bool = False
    settles: tuple[EdgeFinding, ...] = ()
    determines: tuple[EdgeFinding, ...] = ()
    beyond_reach: tuple[EdgeFinding, ...] = ()
    undecided: tuple[EdgeFinding, ...] = ()
    implied: tuple[EdgeFinding, ...] = ()

    @property
    def target(self) -> EdgeFinding | None:
        """What was asked about, with its status so far."""
        return self.goal.target and self.standing.findings[self.goal.target]

    @property
    def within_budget(self) -> bool | None:
        """Whether some plan keeps to the budget. Where there is no plan, running nothing does not count as one."""
        if self.budget is None or self.verdict in ("inconsistent", "unknown"):
            return None
        return self.verdict != "beyond-reach" and super().within_budget

    @property
    def verdict(self) -> str:
        """One of `inconsistent`, `settled`, `planned`, `partial`, `unknown`, `beyond-reach` and `implied`."""
        if self.standing.is_inconsistent:
            return "inconsistent"
        if self.settles:
            return "partial" if self.undecided or self.beyond_reach or self.implied else "planned"
        if self.undecided or self.beyond_reach:
            return "unknown" if self.undecided else "beyond-reach"
        return "implied" if self.implied else "settled"


def standing_of(evidence: Experiments, goal: Goal, budget: Budget) -> Standing:
    """The standing of exact evidence. A target that is settled ends the inquiry."""
    targets, inquiry = [goal.target] if goal.target else [], None
    asked = list(dict.fromkeys(targets + possible_edges(len(evidence.variables))))
    may_cancel = evidence.assumptions.faithfulness == "none" and any(feature.type == TOTAL for feature in targets)
    with budget.guard():
        graphs = Search(GraphSpace(evidence, budget))
        inquiry = Inquiry(graphs, asked, numeric=evidence.is_algebraic or may_cancel, effort=EFFORT)
        if inquiry.consistent:
            inquiry.settle(targets)
            if goal.target and goal.is_met_by(inquiry.finding(goal.target)):
                asked = targets
            else:
                inquiry.settle(asked)
    findings = {f: inquiry.finding(f) if inquiry else unknown_finding(evidence, f) for f in asked}
    if inquiry and inquiry.consistent is False:
        return Standing(findings, is_inconsistent=True, conflict=inquiry.reasons(), rests_on_z3=inquiry.rests_on_z3)
    shown = [shown_by(experiment) for experiment in evidence.experiments if not experiment.rounded]
    doubt = UNDECIDED if any(finding.determined is None for finding in findings.values()) else None
    return Standing(
        findings,
        tuple(design for effects, _ in shown for design in effects),
        tuple(design for _, covariances in shown for design in covariances),
        rests_on_z3=bool(inquiry and inquiry.rests_on_z3),
        stopped=budget.stopped or doubt,
    )


def plan(evidence: Experiments, goal: Goal, standing: Standing, budget: Budget) -> SettlingPlan:
    findings, size, options = standing.findings, len(evidence.variables), evidence.options
    wanted = [feature for feature in goal.features(size) if not goal.is_met_by(findings[feature])]
    if standing.is_inconsistent or not wanted:
        return SettlingPlan(evidence, (), optimal=not standing.is_inconsistent, goal=goal, standing=standing)

    def edges_where(holds: Callable[[EdgeFinding], bool]) -> Adjacency:
        return Adjacency.of(size, (edge for edge in possible_edges(size) if holds(findings[edge])))

    def named(features: Iterable[Feature]) -> tuple[EdgeFinding, ...]:
        chosen = set(features)
        return tuple(findings[feature] for feature in wanted if feature in chosen)

    possible, unknown = edges_where(lambda f: f.status != "absent"), edges_where(lambda f: not f.determined)
    present = edges_where(lambda f: f.status == "present")
    equations = Equations(possible, present, unknown.parents, standing.effects, standing.covariances)
    implied = equations.determined(wanted)
    features = [feature for feature in wanted if feature not in implied]
    # With numbers, a directed path does not show a total effect, since paths may cancel.
    by_independences = (
        evidence.assumptions.faithfulness == "full"
        and not goal.values
        and not (wanted[0].type == TOTAL and (evidence.is_algebraic or standing.estimated))
        and (not standing.estimated or obeys(present, evidence))
    )
    # Edges only: an estimate may call a small total effect absent though it has a path, and then no graph would fit.
    settled = {edge: present.has(edge) for edge in possible_edges(size) if present.has(edge) == possible.has(edge)}
    trusted = replace(evidence, experiments=()) if standing.estimated else evidence
    rival_space = partial(RivalSpace, trusted, settled, budget)
    planner = Planner(features, equations, rival_space, by_independences, options, budget)
    planner.improve()
    best, undecided = planner.best, set(features) - {*planner.settled, *planner.beyond_reach}
    confirm(all(options.allows(*design) for design in best), "a planned experiment is not allowed")
    is_done = planner.least == options.total(best) and not undecided
    return SettlingPlan(
        evidence,
        experiments_of(best),
        optimal=is_done and not standing.stopped,
        least=Fraction(0) if standing.stopped else planner.least,
        stopped=budget.stopped
        or standing.stopped
        or (None if is_done else TOO_LARGE if budget.timeout else OUT_OF_EFFORT),
        goal=goal,
        standing=standing,
        by_independences=by_independences,
        settles=named(planner.settled if best else ()),
        determines=named(equations.after(best).determined(features)),
        beyond_reach=named(() if standing.stopped else planner.beyond_reach),
        undecided=named(set(features) - set(planner.settled) if standing.stopped else undecided),
        implied=named([*implied, *(() if best else planner.settled)]),
    )
