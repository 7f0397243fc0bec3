"""`identify` on a diagram: a formula for the effect, or why there is none."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from causalsat.core.errors import InputError, confirm
from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Json, Reportable
from causalsat.effects.adjustment import adjustment_formula, minimal_adjustment_set
from causalsat.effects.derivation import Derivation
from causalsat.effects.formulas import Formula, probabilities_in, terms_in
from causalsat.effects.graphs import cycle_in
from causalsat.effects.hedges import Hedge, hedges_for, is_identifiable
from causalsat.effects.notation import tree
from causalsat.effects.question import Question
from causalsat.effects.selection import selecting_models, selecting_path, survives
from causalsat.engine.budget import Budget
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.boolean.circuit import TooLargeError

if TYPE_CHECKING:
    from causalsat.effects.checking import FormulaCheck
    from causalsat.effects.discrete import DiscreteModel
    from causalsat.effects.repair import Repair
    from causalsat.effects.rivals import Rivals

Verdict = Literal["identified", "not-identified", "open", "inconsistent", "unknown"]
MAX_TERMS = 100_000


@dataclass(frozen=True)
class EffectAnswer(Reportable):
    """A verdict on an effect, with any `estimand`: as a `formula`, in `latex` or as an `expression`.

    `check` is the verdict on a user's formula.
    """

    question: Question = field(repr=False)
    verdict: Verdict
    estimand: Formula | None = field(default=None, repr=False)
    check: FormulaCheck | None = field(default=None, repr=False)

    @property
    def formula(self) -> str | None:
        return None if self.estimand is None else self.question.text(self.estimand)

    @property
    def latex(self) -> str | None:
        return None if self.estimand is None else self.question.latex(self.estimand)

    @property
    def expression(self) -> Json | None:
        return None if self.estimand is None else tree(self.estimand, self.question.names)


@dataclass(frozen=True)
class Explanation:
    """Why an effect is not identifiable, and what would make it so. `lack` says why there are no `rivals`."""

    hedges: tuple[Hedge, ...] = ()
    rivals: Rivals | None = None
    lack: str | None = None
    repair: Repair | None = None


@dataclass(frozen=True, kw_only=True)
class Identification(EffectAnswer):
    """The answer of `identify` on a diagram, whose `latents` were projected out to give this `graph`.

    A no is explained when that is first asked for.
    """

    graph: MixedGraph = field(repr=False)
    budget: Budget = field(repr=False, compare=False)
    latents: Names = ()
    is_to_be_repaired: bool = field(default=True, repr=False)

    @cached_property
    def adjustment(self) -> Names | None:
        """A minimal adjustment set, of variables that passive data show together with those of the effect."""
        effect, names = self.question.effect, self.question.names
        shown = self.question.observed_with_effect
        sets = (minimal_adjustment_set(self.graph.graph, effect, observed) for observed in shown)
        valid = (nodes for nodes in sets if nodes is not None)
        if selected := self.question.selected:
            valid = (
                nodes for nodes in valid if survives(adjustment_formula(effect, nodes), self.graph.graph, selected)
            )
        return next((names_in(nodes, names) for nodes in valid), None)

    @property
    def selecting_path(self) -> list[int]:
        return selecting_path(self.graph.graph, self.question.effect, self.question.selected)

    def _rivals(self, hedge: Hedge | None = None) -> Rivals | None:
        from causalsat.effects.obstacles import hedge_models
        from causalsat.effects.rivals import as_rivals

        graph, question, names = self.graph.graph, self.question, self.question.names
        models = (
            hedge_models(hedge, graph, names, question.effect)
            if hedge
            else selecting_models(names, self.selecting_path)
        )
        confirm(
            rivals := as_rivals(*models, question, self.budget.check),
            "two models do not agree and differ as they should",
        )
        return rivals

    @cached_property
    def explanation(self) -> Explanation:
        found = Explanation()
        if self.verdict != "not-identified":
            return found
        from causalsat.effects.repair import repairs

        graph, effect, targets = self.graph.graph, self.question.effect, self.question.targets
        with self.budget.guard():
            found = Explanation(tuple(hedges_for(graph, effect, targets, self.budget.check)))
            if len(found.hedges) > 1:
                found = replace(found, lack="no one hedge is left whole by all the experiments")
            else:
                try:
                    found = replace(found, rivals=self._rivals(*found.hedges))
                except TooLargeError as error:
                    found = replace(found, lack=f"to check them, {error}")
            if self.is_to_be_repaired and self.question.hides_nothing:
                for repair in repairs(graph, effect, targets, self.budget):
                    found = replace(found, repair=repair)
        return found

    def explain(self) -> None:
        """Work out the explanation now, within the time limit."""
        _ = self.explanation

    @property
    def hedge(self) -> tuple[Names, Names] | None:
        """The outer and the inner nodes of a hedge."""
        for outer, inner in self.explanation.hedges:
            return names_in(outer, self.question.names), names_in(inner, self.question.names)
        return None

    @property
    def models(self) -> tuple[DiscreteModel, ...]:
        """Two that agree on the data and differ on the effect, or else one on which the user's formula fails."""
        if rivals := self.explanation.rivals:
            return rivals.first, rivals.second
        return (self.check.failure.model,) if self.check and self.check.failure else ()

    @property
    def repair(self) -> tuple[tuple[str, str, str], ...] | None:
        """Edges to assume away, as (type, from, to)."""
        names, found = self.question.names, self.explanation.repair
        return found and tuple((kind, names[u], names[v]) for kind, u, v in found.edges)

    @property
    def stopped(self) -> str | None:
        self.explain()
        return self.budget.stopped


def _checked(answer: Identification, check: FormulaCheck) -> FormulaCheck:
    """If the effect is not identifiable, every formula is wrong, and fails on one of two rivals."""
    from causalsat.effects.checking import checks, failure_in

    question, budget, is_hopeless = answer.question, answer.budget, answer.verdict == "not-identified"
    with budget.guard():
        for known in checks(answer.graph.graph, question, check, budget):
            check = known
        if is_hopeless and not check.failure:
            failures = (failure_in(model, question, check.formula, budget.check) for model in answer.models)
            check = check._replace(failure=next(filter(None, failures), None))
    confirm(not (is_hopeless and check.verdict == "right"), "a formula gives an effect that is not identifiable")
    return check._replace(verdict="wrong") if is_hopeless else check


def require_acyclic(graph: MixedGraph) -> None:
    if cycle := cycle_in(graph.graph):
        shown = " -> ".join(graph.nodes[v] for v in cycle)
        raise InputError(f"the diagram has the cycle {shown}; only --linear takes cycles")


def identify(
    graph: MixedGraph, question: Question, budget: Budget, check: FormulaCheck | None = None, latents: Names = ()
) -> Identification:
    """The answer for an acyclic graph. Where experiments hide variables, or under selection, it may be unknown."""
    verdict: Verdict = "unknown"
    estimand, selected = None, question.selected
    with budget.guard():
        is_biased = selected and selecting_path(graph.graph, question.effect, selected)
        if is_biased or not is_identifiable(graph.graph, question.effect, question.targets):
            verdict = "not-identified"
        else:
            verdict = "identified" if question.hides_nothing else "unknown"
            found = Derivation(graph.graph, budget.check, question.shows).formula(question.effect, question.experiments)
            confirm(found is not None or verdict == "unknown", "an identifiable effect has no formula")
            if found is not None and (not selected or survives(found, graph.graph, selected)):
                verdict = "identified"
                if terms_in(found) > MAX_TERMS:
                    raise TooLargeError(f"the formula has more than {MAX_TERMS:,} terms")
                confirm(all(map(question.shows, probabilities_in(found))), "a formula needs more than the data")
                estimand = found
    answer = Identification(question, verdict, estimand, graph=graph, budget=budget, latents=latents)
    return answer if check is None else replace(answer, check=_checked(answer, check))
