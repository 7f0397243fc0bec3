"""`solve` on experiments with sampling error: first what their design settles, and then what sparsity does."""

from math import ceil

import numpy as np

from causalsat.core.errors import InputError
from causalsat.core.names import Names
from causalsat.data.estimate import EstimateOptions
from causalsat.data.estimation import sparsity
from causalsat.data.estimation.answer import Basis, EstimatedFinding, LinearEstimate
from causalsat.data.estimation.confidence import Z, discoveries, normal_cut, p_value
from causalsat.data.estimation.equations import Edges, Equations, coefficients, reach, total_effects
from causalsat.data.estimation.implications import Implications, invariance, straightness
from causalsat.data.estimation.instruments import equations_of, error_covariances
from causalsat.data.estimation.interventions import Data
from causalsat.data.estimation.overlap import nearest_numbers
from causalsat.data.estimation.responses import shown_effects
from causalsat.data.estimation.samples import FEW_ROWS, Mask
from causalsat.data.estimation.statuses import Statuses
from causalsat.data.study import LinearStudy
from causalsat.data.table import Floats
from causalsat.data.testing import Testing
from causalsat.engine.budget import Budget
from causalsat.linear.model import LinearModel
from causalsat.mixed.evidence import LinearAssumptions
from causalsat.mixed.space import obeys
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Feature, possible_edges, possible_totals


class Estimator:
    """An estimate in the making. It is true at every moment, so it can be reported after any stop.

    `graphs` holds the best fit and its rivals.
    """

    def __init__(self, data: Data, testing: Testing, budget: Budget) -> None:
        self.data, self.testing, self.budget = data, testing, budget
        self.names, self.size, self.notes = data.names, len(data.names), list(data.notes)
        others = ~np.eye(self.size, dtype=bool)
        self.possible = Edges(others.copy(), others & data.evidence.assumptions.confounding)
        self.required = Edges.of(self.size, ())
        for rule in data.evidence.background():
            (self.required if rule.present else self.possible).put(rule.edge, rule.present)
        self.graphs = [self.required.graph]
        if not obeys(self.graphs[0], data.evidence):
            raise InputError("the required edges break the other knowledge or the assumptions")
        self.directed = Statuses.known(self.required.parents, self.possible.parents)
        self.confounded = Statuses.known(self.required.spouses, self.possible.spouses)
        self.totals = Statuses.known(np.zeros_like(others), reach(self.possible.parents) & others)
        self.implications, self._bends = Implications(), np.zeros_like(others)
        self.equations: Equations = {}
        self._linked, self._is_searched = np.zeros_like(others), False
        self._scale(data.spread)

    def _scale(self, errors: Floats) -> None:
        """Set the negligible sizes.

        An effect is judged beside the error of the variable it moves, where that is known.
        """
        spread, share = self.data.spread, self.testing.negligible
        errors = np.fmin(errors, spread)
        self.directed.negligible = share * errors[:, None] / spread
        self.confounded.negligible = share * np.outer(errors, errors)
        self.totals.negligible = share * spread[:, None] / spread

    def _test(self, basis: Basis, *kinds: Statuses) -> None:
        """Settle what the estimates show. The features of these kinds are one family of tests."""
        level, counted = self.testing.level, [~kind.settled_by["knowledge"] for kind in kinds]
        counted = [np.triu(mask) if kind is self.confounded else mask for kind, mask in zip(kinds, counted)]
        p = np.where(counted, [kind.estimates.p for kind in kinds], np.nan)
        for kind, present in zip(kinds, discoveries(p, int(np.sum(counted)), level)):
            absent = kind.estimates.are_within(kind.negligible, level) & ~self._bends
            kind.settle(basis, present=present | present.T if kind is self.confounded else present, absent=absent)

    def _by_instruments(self, possible: Edges, basis: Basis) -> None:
        """Settle what instruments identify if only the possible edges are there.

        The design's spare ones test the fit.
        """
        data, names, tick = self.data, self.names, self.budget.check
        self.equations = equations = equations_of(data.interventions, possible, tick) if data.samples else {}
        errors, direct = error_covariances(equations, data.samples, self.size, tick), coefficients(equations, self.size)
        if basis == "design":
            self._scale(np.sqrt(np.abs(errors.value.diagonal())))
            unconfounded = np.where(np.triu(~possible.spouses, 1), errors.p, np.nan)
            self.implications.add(unconfounded, lambda u, v: f"{names[u]} and {names[v]} are not confounded")
            misfits = [equations[v].misfit if v in equations else np.nan for v in range(self.size)]
            self.implications.add(misfits, lambda v: f"one equation for {names[v]} holds wherever it is spared")
        self.directed.offer(direct)
        self.confounded.offer(errors)
        self._test(basis, self.directed, self.confounded)
        self.totals.offer(shown_effects(data.responses, self.size))
        if self.totals.unidentified.any():
            self.totals.offer(total_effects(equations, possible.parents, direct.is_bounded))
        self._test(basis, self.totals)
        if data.is_partial and (possible.parents & ~direct.is_bounded).any():
            *numbers, misfit = nearest_numbers(data, possible, tick)
            for statuses, estimates in zip((self.directed, self.totals), numbers):
                statuses.offer(estimates)
                self._test(basis, statuses)
            self.implications.add([misfit], lambda _: "one set of coefficients gives all the effects")
        self.graphs = [Edges(self.directed.present, self.confounded.present).graph]

    def by_design(self) -> None:
        """Settle what the design shows.

        A pair that is related, though not by a straight line, is never called absent.
        """
        names, p = self.names, straightness(self.data.largest_control, self.names)
        self.implications.add(p, lambda v, u: f"{names[v]} does not bend with {names[u]}, as they are uncorrelated")
        bends = p < self.testing.level / max(1, int((~np.isnan(p)).sum()))
        self._bends = bends | bends.T
        self._by_instruments(self.possible, "design")
        if (degree := self.data.evidence.assumptions.max_degree) is not None:
            significance = [
                np.where(x.present, np.nan_to_num(x.estimates.p), np.nan) for x in (self.directed, self.confounded)
            ]
            too_many = np.sort(np.hstack([significance[0], significance[0].T, significance[1]]))[:, degree : degree + 1]
            self.implications.add(too_many, lambda v, _: f"the degree of {names[v]} is at most {degree}")
        if self.data.evidence.assumptions.acyclic:
            paths, p = reach(self.directed.present), np.nan_to_num(self.directed.estimates.p)
            if (looping := self.directed.present & paths.T).any():
                self.implications.add([p[looping].max()], lambda _: "there is no feedback")
            self.directed.settle("design", absent=paths.T)

    def by_sparsity(self, effort: float) -> None:
        """Settle what sparsity shows among variables measured together.

        Where some are hidden, only absence carries over.
        """
        if self.data.evidence.assumptions.faithfulness == "none" or not self.directed.unidentified.any():
            return
        for measured in self.data.widest:
            if (found := self._searched(measured, effort)) is None:
                continue
            if measured.all():
                self._adopt(found)
            for statuses, absent in (self.directed, found.absent.parents), (self.confounded, found.absent.spouses):
                whole = np.zeros_like(statuses.absent)
                whole[np.ix_(measured, measured)] = absent
                statuses.settle("sparsity", absent=whole & ~self._bends)
        if self.directed.settled_by["sparsity"].any() and not self.data.widest[0].all():
            self._by_instruments(Edges(~self.directed.absent, ~self.confounded.absent), "sparsity")
        self.totals.settle("sparsity", absent=~reach(~self.directed.absent))

    def _searched(self, measured: Mask, effort: float) -> sparsity.Sparsity | None:
        interventions, size = self.data.among(measured), int(measured.sum())
        if size < 2 or (rows := sum(intervention.sample.rows for intervention in interventions)) < size + FEW_ROWS:
            return None
        if size > sparsity.MAX_VARIABLES:
            self.notes.append(f"sparse graphs are searched only for up to {sparsity.MAX_VARIABLES} variables")
            return None
        known = self.possible, self.required, self.data.evidence.assumptions
        if not measured.all():
            others = ~np.eye(size, dtype=bool)
            known = Edges(others, others), Edges.of(size, ()), LinearAssumptions(acyclic=known[2].acyclic)
        found = sparsity.sparsity(interventions, *known, self.testing, effort, self.budget)
        if found and rows < sparsity.ROWS_PER_VARIABLE * size:
            self.notes.append(f"{rows} rows are too few for sparsity to settle anything, so the best fit is a guess")
            self.graphs = found.graphs if measured.all() else self.graphs
            return None
        if found and found.unchallenged:
            self.notes.append(
                f"the effort ran out before {found.unchallenged} edges were tried; --effort 5 allows more"
            )
        return found

    def _adopt(self, found: sparsity.Sparsity) -> None:
        self.graphs, self.equations, names = found.graphs, found.equations, self.names
        self._linked, self._is_searched = found.linked, True
        self.directed.offer(found.coefficients)
        self.directed.settle("sparsity", present=found.present.parents)
        self.confounded.offer(found.error_covariances)
        self.confounded.settle("sparsity", present=found.present.spouses)
        self.totals.offer(total_effects(found.equations, found.used.parents, found.present.parents))
        self._test("sparsity", self.totals)
        self.implications.add(p_value(found.strains), lambda u, v: f"no edge joins {names[u]} and {names[v]}")

    def test_the_errors(self) -> None:
        samples = [sample for sample in self.data.samples if sample.measured.all() or not self._is_searched]
        self.implications.add(*invariance(self.equations, samples, self.names, self.budget.check))

    def _next_targets(self, linked: Mask) -> Names:
        """The variables to intervene on next: first those in the most linked pairs, then by unidentified effects."""
        stakes = (self.directed.unidentified * (1 + self.size * linked)).sum(axis=0) * ~self.data.cleared
        return tuple(self.names[u] for u in np.argsort(-stakes, kind="stable") if stakes[u])

    def _more_rows(self) -> int | None:
        """The factor that would make half of the open coefficients precise enough to be called absent."""
        directed = self.directed
        if not (imprecise := directed.open & directed.estimates.is_bounded & (directed.negligible > 0)).any():
            return None
        widths = directed.estimates.radius[imprecise] * (1 + normal_cut(2 * self.testing.level) / Z)
        return max(2, ceil(np.median(widths / directed.negligible[imprecise]) ** 2))

    def _findings(self, statuses: Statuses, features: list[Feature]) -> tuple[EstimatedFinding, ...]:
        return tuple(statuses.findings(features, self.names, "unknown" if self.budget.stopped else "open"))

    def answer(self, limit: int | None) -> LinearEstimate:
        names, evidence, edges = self.names, self.data.evidence, possible_edges(self.size)
        linked = self._linked & ~Edges(self.directed.present, self.confounded.present).adjacent
        graphs = [graph for graph in self.graphs[:limit] if obeys(graph, evidence)]
        return LinearEstimate(
            evidence=evidence,
            testing=self.testing,
            edges=self._findings(self.directed, [edge for edge in edges if edge.type == DIRECTED])
            + self._findings(self.confounded, [edge for edge in edges if edge.type == CONFOUNDED]),
            total_effects=self._findings(self.totals, possible_totals(self.size)),
            models=tuple(LinearModel.of(names, dict.fromkeys(graph.edges())) for graph in graphs),
            test_of_fit=self.implications.fit(self.testing.level),
            linked=tuple((names[u], names[v]) for u, v in np.argwhere(np.triu(linked)).tolist()),
            next_targets=self._next_targets(linked),
            more_rows=self._more_rows(),
            taken_as_randomised=tuple(
                intervention.sample.name for intervention in self.data.interventions if intervention.is_randomised
            ),
            notes=tuple(self.notes),
            responses=tuple(
                intervention.responses if intervention else ()
                for intervention in map(self.data.became, evidence.experiments)
            ),
            stopped=self.budget.stopped,
        )


def infer(study: LinearStudy, options: EstimateOptions, budget: Budget) -> LinearEstimate:
    inference = Estimator(Data(study.base, study.tables), options.testing, budget)
    with budget.guard():
        inference.by_design()
        inference.by_sparsity(options.effort)
        inference.test_the_errors()
    return inference.answer(options.limit)
