"""Which edges and numbers exact experiments settle, and by what."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from math import inf
from typing import TYPE_CHECKING, cast

from causalsat.core.intervals import Bounds
from causalsat.core.numbers import Number
from causalsat.core.reportable import Reportable
from causalsat.engine.backbone import Goals, Status
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.engine.conflict import conflicts
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.linear.model import LinearModel, as_linear
from causalsat.mixed.evidence import Experiments, Said, StatedPremise, Statement
from causalsat.mixed.guessing import Guesser
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.mixed.graphs import CONFOUNDED, TOTAL, Feature
from causalsat_encodings.mixed.rules import Inference

if TYPE_CHECKING:
    from causalsat.linear.numeric import NumericSpace

FEW_STATEMENTS = 100
FEW_VARIABLES = 6
EXPLAINING_EFFORT = 300_000_000
SETTLING_EFFORT = 100_000_000
UNDECIDED = "some questions were too hard to decide; --timeout allows more effort"


@dataclass(frozen=True)
class EdgeFinding:
    """The status of an edge, a total effect or a variance, with the `value` on which all models agree.

    `determined` is False if two differ, and None if that is unknown. Where the evidence is rounded, the number lies
    within `bounds`.
    """

    cause: str
    effect: str
    type: str
    status: Status
    value: Number | None = None
    determined: bool | None = None
    bounds: Bounds | None = None


@dataclass(frozen=True)
class Reasons:
    """Premises that together rule something out, and the inferences by Section D's rules that the argument may use."""

    premises: tuple[StatedPremise, ...]
    minimal: bool
    inferences: tuple[Inference, ...] = ()


@dataclass(frozen=True)
class Why(Reportable):
    """The answer of `why`. `reasons` force the edge's status, and `value_reasons` its number.

    Two `models` disagree on what is not forced.
    """

    evidence: Experiments = field(repr=False)
    finding: EdgeFinding
    reasons: Reasons | None = None
    value_reasons: Reasons | None = None
    models: tuple[MixedGraph, ...] = ()
    conflict: Reasons | None = None
    rests_on_z3: bool = False
    estimated: bool = False
    stopped: str | None = None
    certificate: str | None = None
    trace: Trace | None = field(default=None, repr=False, compare=False)


def _goals_in(search: Search[MixedGraph], features: Iterable[Feature], effort: float) -> Goals[MixedGraph]:
    """A search that is ready to settle these features. A local search takes turns with it where that pays."""
    space = cast("GraphSpace", search.space)
    if space.size > FEW_VARIABLES and not space.evidence.is_soft and all(len(known) == 1 for known in space.targets):
        search.guide = Guesser(space)
    search.effort = effort
    return Goals(search, _goals(space, features), effort)


def _goals(space: GraphSpace, features: Iterable[Feature]) -> list[int]:
    """The goals of having each feature, and then of lacking each. An effect is most plainly lacked with its path."""
    edges = [feature for feature in features if feature.u != feature.v]
    having, lacking = ([space.goal(feature, present) for feature in edges] for present in (True, False))
    return [*having, *(space.path_goal(feature, False) for feature in edges if feature.type == TOTAL), *lacking]


class Inquiry:
    """The searches on one body of evidence. Graphs alone come first, since what they rule out needs no algebra.

    Without a time limit, each of the two gets the `effort` for a first model, and as much for all that it settles.
    With no features it serves only to list models, which goes on for as long as they are asked for.
    """

    def __init__(
        self, graphs: Search[MixedGraph], features: Sequence[Feature], *, numeric: bool, effort: float = SETTLING_EFFORT
    ) -> None:
        assert isinstance(graphs.space, GraphSpace)
        self.graphs = self.space = graphs.space
        self.evidence, self.budget = evidence, budget = self.graphs.evidence, graphs.budget
        self._effort = effort = inf if budget.timeout or not features else effort
        self.goals = _goals_in(graphs, () if numeric else features, effort)
        self._values: dict[Feature, tuple[Number, int]] = {}  # in one model, and the goal of another value
        self._bounds: dict[Feature, Bounds] = {}
        self.consistent: bool | None = None
        with suppress(UndecidedError):
            self.consistent = graphs.find_in_time() is not None
        if numeric and self.consistent:
            from causalsat.linear.numeric import NumericSpace

            self.goals.pursue(self.graphs.edges.values())
            absent = [edge for edge, literal in self.graphs.edges.items() if self.goals.is_impossible(literal)]
            self.space = space = NumericSpace(evidence, budget, absent=absent)
            space.seeds = list(self._faithful_models())
            self.goals = _goals_in(Search(space), features, effort)
            for edge in absent:
                self.goals.rule_out(space.edge(edge))
            self.consistent = None
            budget.report("looking for a first model with numbers")
            with suppress(UndecidedError):
                self.consistent = self.search.find_in_time() is not None

    @property
    def search(self) -> Search[MixedGraph]:
        return self.goals.search

    def _faithful_models(self) -> Iterator[LinearModel]:
        """A model that is faithful to the independences, if they are equations.

        Such a one is by far the easiest to find.
        """
        evidence = self.evidence
        conditional = (
            statement.independent and statement.given for e in evidence.experiments for statement in e.statements
        )
        if evidence.assumptions.faithfulness != "full" and any(conditional):
            from causalsat.linear.numeric import NumericSpace

            faithful = replace(evidence, assumptions=replace(evidence.assumptions, faithfulness="full"))
            with suppress(UndecidedError):
                search = _goals_in(Search(NumericSpace(faithful, self.budget)), (), self._effort / 4).search
                if found := next(search.classes(), None):
                    yield as_linear(found.first)

    def settle(self, features: Iterable[Feature]) -> None:
        features = list(features)
        self.goals.pursue(_goals(self.space, features))
        known = next(filter(None, self.goals.examples.values()), None)
        if self.space is not self.graphs and known:
            from causalsat.linear.consequences import Demand
            from causalsat.linear.matrices import Matrices

            space = cast("NumericSpace", self.space)
            matrices = Matrices(as_linear(known))
            has_errors = any(experiment.covariance.matrix for experiment in self.evidence.experiments)
            for feature in features:
                if self.status(feature) == "present" and (has_errors or feature.type != CONFOUNDED):
                    value = matrices.value(feature)
                    self._values[feature] = value, space.demand(Demand(feature, False, value))
            self.search.prefer(-goal for _, goal in self._values.values())
            self.reference = known
            absent = {edge for edge, literal in space.edges.items() if self.goals.is_impossible(literal)}
            self._bounds.update(space.bounds(features, absent))
            self.goals.pursue(goal for _, goal in self._values.values())

    def status(self, feature: Feature) -> Status:
        if not self.consistent:
            return "unknown"
        if feature.u == feature.v:
            return "present"
        return self.goals.status(self.space.goal(feature, True), self.space.goal(feature, False))

    def finding(self, feature: Feature) -> EdgeFinding:
        names, status = self.evidence.variables, self.status(feature)
        value: Number | None = Fraction(0) if status == "absent" else None
        determined = None if status == "unknown" else status == "absent"
        if status == "present" and feature in self._values:
            value, other = self._values[feature]
            determined = self.goals.is_impossible(other) if other in self.goals.examples else None
        elif status == "present" and self.budget.stopped and self.space is not self.graphs:
            determined = None
        value, bounds = (value, None) if determined else (None, self._bounds.get(feature))
        return EdgeFinding(names[feature.u], names[feature.v], feature.type, status, value, determined, bounds)

    def rivals(self, feature: Feature) -> tuple[MixedGraph, ...]:
        """Two models that disagree on the feature, if such were found."""
        examples = self.goals.examples
        if self.status(feature) == "open":
            return tuple(filter(None, (examples[self.space.goal(feature, present)] for present in (True, False))))
        other = examples.get(self._values[feature][1]) if feature in self._values else None
        return (self.reference, other) if other else ()

    @property
    def rests_on_z3(self) -> bool:
        return any(reason[0] == "z3" for reason in self.search.lemmas)

    def reasons(self, feature: Feature | None = None, present: bool | None = None) -> Reasons:
        """Why no model has the feature, lacks it, or (None) has another value.

        Without a feature: why there is no model.
        """
        used = self.graphs.used | self.space.used
        known = chain[Said](self.evidence.background(), self.evidence.assumptions.restrictions)
        assumed: list[StatedPremise] = [(None, said) for said in known]
        premises = [*sorted(used.keys() - set(assumed), key=_hardest_to_read_first), *assumed]
        found = Reasons(tuple(premises), minimal=False)
        # Graphs alone give the plainest argument, and the quickest. The algebra may then do with fewer premises.
        kinds: list[type[GraphSpace]] = (
            [type(self.space)] if feature and present is None else [GraphSpace, type(self.space)]
        )
        for kind in dict.fromkeys(kinds):
            effort = EXPLAINING_EFFORT if kind is GraphSpace else EXPLAINING_EFFORT / 5
            with self.budget.guard(), self.budget.effort(inf if self.budget.timeout else effort):
                self.budget.report(f"a conflict of {len(found.premises):,} statements")
                for smaller in self._narrowing(kind, found.premises, feature, present):
                    found = replace(smaller, minimal=smaller.minimal and kind is type(self.space))
        return found

    def _narrowing(
        self, kind: type[GraphSpace], premises: Sequence[StatedPremise], feature: Feature | None, present: bool | None
    ) -> Iterator[Reasons]:
        """Ever smaller sets of premises that rule out the goal. Whenever they have halved, a new search starts."""
        space = kind(self.evidence.only(set(premises)), self.budget, switchable=True)
        goals = (
            []
            if not feature
            else [self._other_value(space, feature) if present is None else space.goal(feature, present)]
        )
        search = Search(space, optional=[label for label in space.constraints if label[0] != "target"])  # type: ignore[index]
        if kind is GraphSpace:
            search.prefer(-edge for edge in space.edges.values())
            if len(space.stated) <= FEW_STATEMENTS:
                search.require(space.circuit.all(space.all_statements()))
        for conflict in conflicts(search, premises, *goals):
            rules = (space.inferences[reason[1]] for reason in search.lemmas if reason[0] == "rule")
            valid = (
                inference
                for inference in rules
                if all(set(space.stated[p]) & set(conflict.labels) for p in inference.premises)
            )
            yield Reasons(conflict.labels, conflict.minimal, tuple(dict.fromkeys(valid)))
            if not conflict.minimal and 10 < len(conflict.labels) <= len(premises) / 2:
                yield from self._narrowing(kind, sorted(conflict.labels, key=_hardest_to_read_first), feature, present)
                return

    def _other_value(self, space: GraphSpace, feature: Feature) -> int:
        from causalsat.linear.consequences import Demand

        return cast("NumericSpace", space).demand(Demand(feature, False, self._values[feature][0]))


def _hardest_to_read_first(premise: StatedPremise) -> tuple[int, str]:
    return -premise[1].given.bit_count() if isinstance(premise[1], Statement) else 0, repr(premise)


def unknown_finding(evidence: Experiments, feature: Feature) -> EdgeFinding:
    return EdgeFinding(evidence.variables[feature.u], evidence.variables[feature.v], feature.type, "unknown")


def unless_they_cancel(
    evidence: Experiments, totals: dict[Feature, EdgeFinding], budget: Budget
) -> tuple[EdgeFinding, ...]:
    """The total effects, with those that have a path in every graph looked at again, with numbers."""
    doubtful = [total for total, finding in totals.items() if finding.status == "present"]
    totals |= {total: unknown_finding(evidence, total) for total in doubtful}
    with budget.guard():
        if doubtful:
            inquiry = Inquiry(Search(GraphSpace(evidence, budget)), doubtful, numeric=True)
            inquiry.settle(doubtful)
            totals |= {total: inquiry.finding(total) for total in doubtful}
    return tuple(totals.values())


def why(evidence: Experiments, edge: Feature, budget: Budget, *, reasons: bool = True) -> Why:
    answer, inquiry = Why(evidence, unknown_finding(evidence, edge)), None
    with budget.guard():
        inquiry = Inquiry(Search(GraphSpace(evidence, budget)), [edge], numeric=evidence.is_algebraic)
        if inquiry.consistent is False:
            return replace(answer, conflict=inquiry.reasons(), rests_on_z3=inquiry.rests_on_z3, stopped=budget.stopped)
        inquiry.settle([edge])
        finding = inquiry.finding(edge)
        answer = Why(evidence, finding, models=inquiry.rivals(edge), rests_on_z3=inquiry.rests_on_z3)
        if reasons and finding.status in ("present", "absent"):
            answer = replace(answer, reasons=inquiry.reasons(edge, finding.status == "absent"))
        if reasons and finding.status == "present" and finding.determined:
            answer = replace(answer, value_reasons=inquiry.reasons(edge, None))
    return replace(answer, stopped=budget.stopped or (UNDECIDED if answer.finding.determined is None else None))
