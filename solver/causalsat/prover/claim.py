"""A claim: for all values of some parameters, these assumptions imply this conclusion."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter, getdoc, signature
from typing import Any, Literal, NamedTuple, overload

from causalsat.core.errors import InputError
from causalsat.core.names import require_known
from causalsat_encodings.graphs.interventions import KINDS as KINDS_OF_INTERVENTION
from causalsat_encodings.graphs.interventions import SINGLE_HARD, Screen
from causalsat_encodings.logic import sorts
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.connectives import And, Implies, Not, Or
from causalsat_encodings.logic.definitions import Glossary
from causalsat_encodings.logic.expressions import Expression, Variable
from causalsat_encodings.logic.sets import AllNodes
from causalsat_encodings.logic.sorts import ClaimError, Sort
from causalsat_encodings.logic.storing import Data, Writer
from causalsat_encodings.logic.terms import Formula, all_of, formula_in, symbolic
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.language import SymbolicModel
from causalsat_encodings.measurement.primitives import BoundedRivals, LargeRivals
from causalsat_encodings.measurement.rivals import LIKENESSES, Determined, determined, not_asked_of_rivals

Statement = Callable[..., Formula]
MAX_PARAMETERS, MAX_MODELS = 32, 6


class Kind(NamedTuple):
    """Of a parameter: its sort, what several are called, and whether it is a structure, which has a document."""

    sort: Sort
    plural: str
    is_structure: bool = False


KINDS = {
    "SymbolicModel": Kind(sorts.MODEL, "measurement models", True),
    "SymbolicDag": Kind(sorts.DAG, "DAGs", True),
    "SymbolicAdmg": Kind(sorts.ADMG, "ADMGs", True),
    "SymbolicMixedGraph": Kind(sorts.MIXED, "mixed graphs", True),
    "SymbolicLinearModel": Kind(sorts.LINEAR, "linear models", True),
    "Node": Kind(sorts.NODE, "nodes"),
    "NodeSet": Kind(sorts.NODES, "sets"),
    "Relation": Kind(sorts.RELATION, "relations"),
    "TargetFamily": Kind(sorts.FAMILY, "families of targets"),
}


def kind_name(parameter: Variable) -> str:
    return next(name for name, kind in KINDS.items() if kind.sort == parameter.sort.owned_by(None))


def kind_of(parameter: Variable) -> Kind:
    return KINDS[kind_name(parameter)]


def parameters_of(declared: Iterable[tuple[str, str]]) -> tuple[Variable, ...]:
    """A variable for each label and name of a kind. Beside a measurement model, nodes are its latents."""
    kinds = list(declared)
    for _, name in kinds:
        if name not in KINDS:
            raise ClaimError(f"a parameter of a claim is one of {', '.join(KINDS)}, not {name}")
    if not 1 <= len(kinds) <= MAX_PARAMETERS:
        raise ClaimError(f"a claim needs one or more parameters, and at most {MAX_PARAMETERS}")
    variables = [new_variable(label, KINDS[name].sort.owned_by(sorts.SHARED)) for label, name in kinds]
    models = [variable for variable in variables if variable.sort.name == "model"]
    others = [variable for variable in variables if variable not in models]
    if len(models) > MAX_MODELS:
        raise ClaimError(f"a claim may be about at most {MAX_MODELS} measurement models")
    if models and others and (len(models) > 1 or any(kind_of(other).is_structure for other in others)):
        raise ClaimError(
            "a parameter with no annotation is a measurement model, and beside one there may be only further models, "
            "or nodes, sets, relations and families of its latents"
        )
    if {"SymbolicLinearModel", "TargetFamily"} <= {name for _, name in kinds}:
        raise ClaimError("a claim about a linear model takes its experiments as sets, not as a family")
    owner = models[0].sort.owner if models else sorts.SHARED
    return tuple(
        variable if variable in models else Variable(variable.label, variable.sort.owned_by(owner))
        for variable in variables
    )


def one_size(nodes: int | None, latents: int | None) -> int | None:
    """The bound that has these two names."""
    if None not in (nodes, latents) and nodes != latents:
        raise InputError(f"`nodes` and `latents` are the same bound, so they cannot be {nodes} and {latents}")
    return latents if nodes is None else nodes


@dataclass(frozen=True)
class Scope:
    """Upper bounds. `size` counts latents or nodes, and `targets` the sets of a family. `observed` is None for any.

    Measurement models are under the `screen`.
    """

    size: int = 4
    observed: int | None = None
    targets: int = 2
    screen: Screen = SINGLE_HARD

    def __post_init__(self) -> None:
        for bound in (self.size, 1 if self.observed is None else self.observed, self.targets, self.screen.max_targets):
            if type(bound) is not int or bound < 1:
                raise InputError(f"a bound must be a whole number from 1, not {bound!r}")
        if self.screen.kind not in KINDS_OF_INTERVENTION:
            raise InputError(f"interventions must be hard, soft or either, not {self.screen.kind!r}")
        if type(self.screen.shifts) is not bool:
            raise InputError(f"shifts must be true or false, not {self.screen.shifts!r}")

    def updated(
        self,
        size: int | None = None,
        observed: int | None = None,
        targets: int | None = None,
        interventions: str | None = None,
        max_targets: int | None = None,
        shifts: bool | None = None,
    ) -> Scope:
        """With each setting that is given in place of its own."""

        def given(**settings: Any) -> dict[str, Any]:
            return {name: value for name, value in settings.items() if value is not None}

        screen = self.screen._replace(**given(kind=interventions, max_targets=max_targets, shifts=shifts))
        return replace(self, screen=screen, **given(size=size, observed=observed, targets=targets))

    def to_data(self) -> dict[str, object]:
        """The arguments of `updated`. The paper's screen is left out, as it was before there were others."""
        bounds: dict[str, object] = {"size": self.size, "observed": self.observed, "targets": self.targets}
        return bounds if self.screen == SINGLE_HARD else bounds | self.screen_settings

    @property
    def screen_settings(self) -> dict[str, object]:
        return dict(zip(("interventions", "max_targets", "shifts"), self.screen))


@dataclass(frozen=True)
class Departure:
    """How a formula differs from the published statement that it stands for.

    A "stronger" formula implies the statement, so a counterexample refutes the statement only if the paper `admits`
    its models. A "weaker" one follows from the statement, so a proof of it proves only a part.
    """

    formula: Literal["stronger", "weaker"]
    note: str
    admits: Callable[..., bool] | None = None

    def __call__(self, claim: Claim) -> Claim:
        """As a decorator, above `@claim`."""
        return replace(claim, departure=self)

    def is_refuted_by(self, models: Iterable[object]) -> bool:
        return self.formula == "weaker" or (self.admits is not None and all(map(self.admits, models)))


@dataclass(frozen=True, repr=False)
class Claim:
    """`source` says where the statement is published."""

    name: str
    parameters: tuple[Variable, ...]
    assumptions: tuple[Expression, ...]
    conclusion: Expression
    scope: Scope = Scope()
    summary: str = ""
    departure: Departure | None = field(default=None, compare=False)
    source: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if not set(self.negation.free) <= set(self.parameters):
            raise ClaimError("a variable is used outside the quantifier or claim that introduced it")
        if self.of_sort(sorts.MODEL) and self.uses(AllNodes):
            raise ClaimError("measurement models have no nodes in common; write m.latents for ALL_NODES")

    def __repr__(self) -> str:
        return f"Claim({self.to_data()})"

    def to_data(self) -> dict[str, Data | dict[str, object]]:
        """A departure and a source are left out: they say nothing of the formula's truth."""
        writer = Writer()
        return {
            "name": self.name,
            "summary": self.summary,
            "scope": self.scope.to_data(),
            "parameters": [[writer.write(parameter), kind_name(parameter)] for parameter in self.parameters],
            "assumptions": list(map(writer.write, self.assumptions)),
            "conclusion": writer.write(self.conclusion),
            "definitions": writer.definitions,
        }

    @cached_property
    def negation(self) -> Expression:
        """What a counterexample satisfies."""
        return And(*self.assumptions, Not.of(self.conclusion))

    @property
    def formula(self) -> Expression:
        return Implies(And.of(self.assumptions), self.conclusion) if self.assumptions else self.conclusion

    def of_sort(self, sort: Sort) -> list[Variable]:
        return [parameter for parameter in self.parameters if parameter.sort.owned_by(None) == sort]

    @property
    def structures(self) -> list[Variable]:
        return [parameter for parameter in self.parameters if kind_of(parameter).is_structure]

    @property
    def is_real(self) -> bool:
        """It is about real numbers, so z3 decides it."""
        return bool(self.of_sort(sorts.LINEAR))

    def uses(self, operator: type[Expression]) -> bool:
        return any(type(part) is operator for part in self.negation.walk())

    @property
    def has_unbounded_rivals(self) -> bool:
        """It has rivals, and what it says of them it says for any number of latents."""
        if self.scope.screen == SINGLE_HARD:
            return (self.uses(Determined) or self.uses(LargeRivals)) and not self.uses(BoundedRivals)
        asked = [part for part in self.negation.walk() if isinstance(part, Determined)]
        return bool(asked) and all(part.covers_any_size(self.scope.screen) for part in asked)

    def never(self, *conditions: Expression) -> Claim:
        """The claim that nothing meets the conditions. Its counterexamples are what does."""
        return replace(self, assumptions=conditions, conclusion=Or(), departure=None)

    def without(self, assumption: Expression) -> Claim:
        """The claim with this assumed neither of its models nor of their rivals."""

        def weakened(formula: Expression) -> Expression:
            is_of_one = len(assumption.free) == 1
            return not_asked_of_rivals(formula, assumption, assumption.free[0]) if is_of_one else formula

        kept = (weakened(other) for other in self.assumptions if other is not assumption)
        return replace(self, assumptions=tuple(kept), conclusion=weakened(self.conclusion))

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.parameters, self.negation)

    def text(self, formula: Expression) -> str:
        return str(formula.text(self.glossary.names))


def _declared(parameter: Parameter) -> tuple[str, str]:
    """Under `from __future__ import annotations`, an annotation is text."""
    annotation = SymbolicModel if parameter.annotation is parameter.empty else parameter.annotation
    return parameter.name, (annotation.__name__ if isinstance(annotation, type) else str(annotation)).rpartition(".")[2]


def _stated(statement: Statement, name: str, scope: Scope) -> Claim:
    parameters = parameters_of(map(_declared, signature(statement).parameters.values()))
    formula, assumptions = formula_in(statement(*map(symbolic, parameters))), list[Expression]()
    while isinstance(formula, Implies):
        premise, formula = formula.parts
        assumptions += And.operands(premise)
    distinct = {(assumption.shape, assumption.free): assumption for assumption in assumptions}
    summary = " ".join((getdoc(statement) or "").split("\n\n")[0].split())
    return Claim(name, parameters, tuple(distinct.values()), formula, scope, summary)


@overload
def claim(statement: Statement, /) -> Claim: ...
@overload
def claim(
    name: str | None = None,
    /,
    *,
    latents: int | None = None,
    nodes: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    interventions: str | None = None,
    max_targets: int | None = None,
    shifts: bool | None = None,
    source: str = "",
) -> Callable[[Statement], Claim]: ...
def claim(
    first: Statement | str | None = None,
    /,
    *,
    latents: int | None = None,
    nodes: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    interventions: str | None = None,
    max_targets: int | None = None,
    shifts: bool | None = None,
    source: str = "",
) -> Claim | Callable[[Statement], Claim]:
    """Turn a function of symbolic values into a claim about all of them. Bounds and screen are its default scope.

    If it returns `premise.implies(conclusion)`, the parts of the premise are the claim's assumptions.
    """
    scope = Scope().updated(one_size(nodes, latents), observed, targets, interventions, max_targets, shifts)
    if callable(first):
        return _stated(first, first.__name__, scope)
    return lambda statement: replace(_stated(statement, first or statement.__name__, scope), source=source)


def claims_in(names: Mapping[str, object]) -> list[Claim]:
    return list(dict.fromkeys(value for value in names.values() if isinstance(value, Claim)))


def _signed(text: str) -> tuple[str, bool]:
    words = text.lower().replace("-", "_").split()
    name = " ".join(words[1:] if words[:1] == ["not"] else words)
    require_known("property", [name], [*PROPERTIES, *LIKENESSES])
    return name, words[0] != "not"


def named_assumptions(show: str) -> list[str]:
    """Each named property but the one to show. Those that start with `has_` are faults, so they are denied."""
    return [f"{'not ' * name.startswith('has_')}{name}" for name in PROPERTIES if name != _signed(show)[0]]


def one_line_claim(assume: Iterable[str], show: str | None) -> Claim:
    """Each property is NAME or "not NAME". The rivals of `identifiable` and its like meet all the other assumptions.

    With nothing to show, its formula is that all the assumptions hold.
    """
    assumed = sorted(set(map(_signed, assume)))

    def meets(m: SymbolicModel, name: str, holds: bool) -> Formula:
        formula = determined(m, hypothesis, LIKENESSES[name]) if name in LIKENESSES else PROPERTIES[name](m)
        return formula if holds else ~formula

    def hypothesis(m: SymbolicModel) -> Formula:
        return all_of(meets(m, *signed) for signed in assumed if signed[0] not in LIKENESSES)

    def statement(m: SymbolicModel) -> Formula:
        premise = all_of(meets(m, *signed) for signed in assumed)
        return premise if show is None else premise.implies(meets(m, *_signed(show)))

    def words(name: str, holds: bool) -> str:
        return name if holds else f"not {name}"

    stated, premise = _stated(statement, "claim", Scope()), " and ".join(words(*signed) for signed in assumed)
    if show is None:
        return stated
    summary = f"If {premise}, then {words(*_signed(show))}." if assumed else f"Always {words(*_signed(show))}."
    return replace(stated, summary=summary)
