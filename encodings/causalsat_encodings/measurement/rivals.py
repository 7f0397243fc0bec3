"""Definitions about two measurement models, and identifiability."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import cast

from causalsat_encodings.dag.definitions import rerooted
from causalsat_encodings.graphs.interventions import SINGLE_HARD, SOFT, Screen
from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.connectives import And, Implies, Not
from causalsat_encodings.logic.definitions import Call, Definition, calls
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Expression, Variable
from causalsat_encodings.logic.grounding import Bindings, Ground, Grounder, Value
from causalsat_encodings.logic.naming import built_in
from causalsat_encodings.logic.printing import Level, Names, Text, naming
from causalsat_encodings.logic.quantifiers import Exists
from causalsat_encodings.logic.sorts import ClaimError
from causalsat_encodings.logic.terms import ALWAYS, Formula, exists, expression_of, for_all
from causalsat_encodings.measurement.definitions import has_imaginary_subset
from causalsat_encodings.measurement.language import Environment, SymbolicModel
from causalsat_encodings.measurement.primitives import (
    BoundedRivals,
    IsClassic,
    LargeRivals,
    Rivals,
    SmallRivals,
    TwinKeepingRivals,
)

Hypothesis = Callable[[SymbolicModel], Formula]
Likeness = Callable[[SymbolicModel, SymbolicModel], Formula]


def same_graph(one: Environment, other: Environment) -> Formula:
    return for_all(one.graph.observed, lambda x, y: one.dependent(x, y).iff(other.dependent(x, y)))


def look_alike(one: Environment, other: Environment) -> Formula:
    return one.shows_shifts.implies(one.shifted.equals(other.shifted)) & same_graph(one, other)


@built_in
def same_evidence(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same set of dependency graphs, each with its shifted variables if the screen shows them."""
    return for_all(a.worlds, lambda v: exists(b.worlds, lambda w: look_alike(v, w))) & for_all(
        b.worlds, lambda w: exists(a.worlds, lambda v: look_alike(v, w))
    )


@built_in
def same_children(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same bipartite graph, up to the names of the latents."""
    return exists(a.renamings(b))


@built_in
def same_class(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same bipartite graph and isolated-equivalent latent graphs, up to the names of the latents."""
    return exists(a.renamings(b), lambda renamed: rerooted(a, renamed))


@built_in
def same_model(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same edges, up to the names of the latents."""
    return exists(a.renamings(b), lambda renamed: renamed.edges.equals(a.edges))


@built_in
def same_closure(a: SymbolicModel, b: SymbolicModel) -> Formula:
    """The same directed paths, to latents and to observed variables, up to the names of the latents."""
    return same_model(a.transitive_closure, b.transitive_closure)


LIKENESSES: dict[str, Likeness] = {
    "identifiable": same_class,
    "model_identifiable": same_model,
    "closure_identifiable": same_closure,
    "children_identifiable": same_children,
}


def _as_parameters(call: Call, model: Expression) -> list[Variable]:
    """The parameters that stand for the model in a call of an author's own definition."""
    pairs = zip(call.definition.parameters, call.parts)
    return [parameter for parameter, argument in pairs if argument is model and not call.definition.is_built_in]


def _includes(hypothesis: Expression, name: str, model: Expression) -> bool:
    """One of its conjuncts is the named property of the model."""
    return any(
        (calls(part, name) and part.parts[0] is model)
        or any(_includes(part.definition.body, name, parameter) for parameter in _as_parameters(part, model))
        for part in And.operands(hypothesis)
        if isinstance(part, Call)
    )


class _SomeRival(Exists):
    """Its direct search is told the conjuncts that are about the two models alone, and so has fewer rivals to try."""

    def members(self, evaluation: Evaluation, bindings: Bindings) -> Iterable[Value]:
        (model,), listing = self.domain.parts, evaluation.checks.get(self.domain.name, Rivals.meaning)
        pair = [model if isinstance(model, Variable) else Variable("m", model.sort), *self.bound]
        wanted = And.of(part for part in And.operands(self.body) if set(part.free) <= set(pair))
        return cast(Iterable[Value], listing(model.evaluate(evaluation, bindings), Definition("", pair, wanted)))


class Determined(Binder):
    """Of every rival with a model's evidence: a hypothesis implies a likeness.

    If the hypothesis does not include `maximal`, those are the *bounded* rivals, with as many latents as the scope
    allows. A maximal rival treats m's twins alike, as the graphs and the shifts do.

    Under the paper's screen, maximal rivals have any number of latents. The *small* ones have no more than m, and are
    searched by the solver. The *large* ones are listed for one m at a time, but there are none in two common cases. No
    two of a rival's latents lie in one non-replaceable subset, and without an imaginary subset m has at least as many
    latents as there are of those. And pure children of different latents are independent in some world, so they share
    no parent in m. Under any other screen the scope bounds all rivals, and `covers_any_size` says if that loses none.
    """

    name, signs = "determined", (0, 0)

    def __init__(self, bound: Sequence[Variable], domain: Expression, body: Expression) -> None:
        if not isinstance(domain, BoundedRivals) or not isinstance(body, Implies):
            raise ClaimError("`determined` takes a model, a hypothesis and a likeness")
        (rival,), (self.model,), (self.hypothesis, self.likeness) = bound, domain.parts, body.parts
        m = SymbolicModel(self.model)
        differs = And.of([self.hypothesis, same_evidence(m, SymbolicModel(rival)).expression, Not.of(self.likeness)])

        def some(rivals: type[Rivals]) -> Formula:
            return Formula(_SomeRival(bound, rivals(self.model), differs))

        search = ~some(BoundedRivals)
        if _includes(self.hypothesis, "maximal", rival):
            search, is_classic = ~some(SmallRivals), Formula(IsClassic(self.model))
            if not _includes(self.hypothesis, "pure_children", rival):
                search &= ~(has_imaginary_subset(m) & some(LargeRivals))
            search = is_classic.implies(search) & (is_classic | ~some(TwinKeepingRivals))
        self.search = search.expression
        super().__init__(bound, domain, body)

    def covers_any_size(self, screen: Screen) -> bool:
        """Whether no rival is left out for having too many latents.

        Outside the paper's screen, that takes a hypothesis under which no rival has more latents than the model. Each
        case is proved in docs/screens-theory.md.
        """

        def asks(*names: str) -> bool:
            return any(_includes(self.hypothesis, name, self.bound[0]) for name in names)

        if screen == SINGLE_HARD:
            return asks("maximal")
        if asks("pure_children"):
            return screen.shifts or screen.kind != SOFT
        if not screen.shifts or screen.max_targets > 1:
            return False
        if screen.kind == SOFT:
            return asks("maximal") and asks("distinct_children", "subset_condition")
        return asks("maximal", "visible_separations")

    @property
    def inner(self) -> Sequence[Expression]:
        return [self.search]

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        return self.search.compile(grounder, polarity)

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        return bool(self.search.evaluate(evaluation, bindings))

    def text(self, names: Names) -> Text:
        inner = naming(names, {self.bound[0]: self.bound[0].label})
        body = self.body if And.operands(self.hypothesis) else self.likeness
        words = f"all {inner[self.bound[0]]} with the evidence of {self.model.text(names)}: {body.text(inner)}"
        return Text(words, Level.CONNECTIVE)


def determined(m: SymbolicModel, among: Hypothesis, up_to: Likeness) -> Formula:
    """Every model that meets the hypothesis and gives the same evidence is like this one."""
    rivals = BoundedRivals(expression_of(m))
    bound = Determined.variables(["rival"], rivals)
    rival = SymbolicModel(bound[0])
    return Formula(Determined(bound, rivals, Formula.implies(among(rival), up_to(m, rival)).expression))


def identifiable(m: SymbolicModel, among: Hypothesis = lambda _: ALWAYS) -> Formula:
    """Every model that meets the hypothesis and gives the same evidence is isolated-equivalent to this one."""
    return determined(m, among, up_to=same_class)


def _of_any_model(shape: Hashable) -> Hashable:
    """An author's definition is made anew for each model, so its text takes its place in the shape."""
    if isinstance(shape, Definition):
        return shape.name, _of_any_model(shape.body.shape), tuple(map(shape.parameters.index, shape.body.free))
    return tuple(map(_of_any_model, shape)) if isinstance(shape, tuple) else shape


def not_asked_of_rivals(formula: Expression, assumption: Expression, model: Expression) -> Expression:
    """The formula with this assumption on a model left out of each hypothesis that `determined` puts on its rivals."""
    if model not in formula.free:
        return formula
    if isinstance(formula, Determined) and formula.model is model:
        asked, dropped = And.operands(formula.hypothesis), (formula.bound, _of_any_model(assumption.shape))
        kept = And.of(part for part in asked if (part.free, _of_any_model(part.shape)) != dropped)
        return formula.with_parts([formula.domain, Implies(kept, formula.likeness)])
    if isinstance(formula, Call) and (parameters := _as_parameters(formula, model)):
        old, body = formula.definition, formula.definition.body
        for parameter in parameters:
            body = not_asked_of_rivals(body, assumption, parameter)
        return formula if body is old.body else Call(Definition(old.name, old.parameters, body), *formula.parts)
    parts = tuple(not_asked_of_rivals(part, assumption, model) for part in formula.parts)
    return formula if parts == formula.parts else formula.with_parts(parts)


def only_denies_rivals(formula: Expression) -> bool:
    """Whether the formula can only get truer as more is asked of the rivals in each of its `determined`."""

    @cache
    def denies(part: Expression, sign: int) -> bool:
        signs = [*(part.signs or [0] * len(part.parts)), *[1] * isinstance(part, Call)]
        inner = part.inner if isinstance(part, Call) else part.parts
        is_allowed = sign > 0 or not isinstance(part, Determined)
        return is_allowed and all(denies(own, sign * factor) for own, factor in zip(inner, signs))

    return denies(formula, 1)
