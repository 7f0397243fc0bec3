"""What a family can supply to the verbs. A module beside this one registers each family's versions.

The versions here are the defaults: they refuse a document, or take it as a mixed graph. A family's versions import
what they need when they are called, which keeps the start of a command short.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from causalsat.core.errors import InputError, WrongKindError
from causalsat.core.families import operation
from causalsat.core.reportable import Document, Reportable
from causalsat.engine.budget import Budget
from causalsat.formats.files import Location

if TYPE_CHECKING:
    from causalsat.dag.members import Equivalence
    from causalsat.dag.model import Dag
    from causalsat.data.estimate import Estimate, EstimateOptions
    from causalsat.data.fit import DataCheck
    from causalsat.data.simulation import Samples
    from causalsat.data.study import AnyStudy
    from causalsat.data.testing import Testing
    from causalsat.linear.inquiry import Why
    from causalsat.measurement.planning import ScreenPlan
    from causalsat.measurement.reasons import LatentWhy
    from causalsat.mixed.evidence import Experiments
    from causalsat.mixed.model import MixedGraph
    from causalsat.mixed.planning import Plan
    from causalsat_encodings.graphs.interventions import Screen

Groups = Iterable[Iterable[object]]
Design = Any  # the interventions to make, in the form that the family's `designed` gives; None for its default
NO_KNOWLEDGE = "only experiments take knowledge"
NO_DATA = "its data are tables or, for a graph, covariances and effects"


class ClassOptions(NamedTuple):
    """Which class of a DAG is meant, the knowledge that narrows it, and how many members to draw from it."""

    equivalence: Equivalence = "isolated"
    require: Groups = ()
    forbid: Groups = ()
    tiers: Groups = ()
    knowledge: Location | None = None
    sample: int = 0

    @property
    def are_given(self) -> bool:
        return self.equivalence != "isolated" or any(self[1:])

    def refuse_for(self, model: Document) -> None:
        if self.are_given:
            raise WrongKindError(model.kind, "only a DAG has a class to narrow or to sample")


class CheckOptions(NamedTuple):
    """The options of `check`."""

    design: Design
    limit: int | Literal["all"] | None
    classes: ClassOptions
    counts: bool
    seed: int


class Overrides(NamedTuple):
    """The assumptions and knowledge that a call gives, which override or add to those of its document."""

    assume: Mapping[str, Any]
    max_latents: int | None = None
    knowledge: Location | None = None


class SampleOptions(NamedTuple):
    """The options of `simulate`."""

    design: Design
    rows: int
    equations: str
    seed: int


class EdgeQuestion(NamedTuple):
    """The edge that `why` is asked about: cause -> effect or, if `confounded`, cause <-> effect.

    With no `effect`, it is about the latent `cause`.
    """

    cause: str
    effect: str | None
    confounded: bool


class PlanOptions(NamedTuple):
    """The options of `plan`. The `bounds` override the document's.

    The `target` is a type of feature and two names; without one, all that is open is to be settled.
    """

    bounds: Mapping[str, Any]
    target: tuple[str, object] | None = None
    values: bool = False
    pairs: bool = False
    intervention: str | None = None  # on a latent: hard, soft or either


def different_kinds(first: Document, second: Document) -> InputError:
    return InputError(f"`compare` takes two models of one kind, not a {first.kind} and a {second.kind}")


def _not_evidence(value: Document) -> WrongKindError:
    return WrongKindError(value.kind, "`observe` turns a model into evidence")


def _not_experiments(value: Document) -> WrongKindError:
    return WrongKindError(value.kind, "it takes experiments, or clique families without weights")


@operation("verbs")
def as_graph(model: Document) -> MixedGraph:
    """The model as a mixed graph or a linear model, which is what experiments with known targets act on."""
    raise WrongKindError(model.kind, "it takes a model on which experiments can be made")


@operation("verbs")
def designed(model: Document, listed: Experiments | None, screen: Screen) -> tuple[Document, Design]:
    """The model as interventions act on it, and the design that makes those listed, or else all of the screen."""
    return designed(as_graph(model), listed, screen)


@operation("verbs")
def check(model: Document, options: CheckOptions, budget: Budget) -> Reportable:
    options.classes.refuse_for(model)
    raise WrongKindError(model.kind, "use `solve` on evidence")


@operation("verbs")
def check_fit(model: Document, study: AnyStudy, testing: Testing, budget: Budget) -> DataCheck:
    return check_fit(as_graph(model), study, testing, budget)


@operation("verbs")
def compare(first: Document, second: Any, design: Design, budget: Budget) -> Reportable:
    """`compare` for two documents of one kind."""
    raise different_kinds(first, second)


@operation("verbs")
def observe(model: Document, design: Design, max_given: int | None, budget: Budget) -> Document:
    return observe(as_graph(model), design, max_given, budget)


@operation("verbs")
def simulate(model: Document, options: SampleOptions, budget: Budget) -> Samples:
    return simulate(as_graph(model), options, budget)


@operation("verbs")
def members(model: Document, options: ClassOptions) -> Iterator[Dag]:
    raise WrongKindError(model.kind, "it takes a DAG")


@operation("verbs")
def separated(model: Document, x: str, y: str, given: list[str], target: str | None) -> bool:
    raise WrongKindError(model.kind, "it takes a DAG or a mixed graph")


@operation("verbs")
def assuming(evidence: Document, overrides: Overrides) -> Document:
    """The evidence, with the call's assumptions and knowledge."""
    raise WrongKindError(evidence.kind, NO_KNOWLEDGE) if overrides.knowledge else _not_evidence(evidence)


@operation("verbs")
def as_design(evidence: Document) -> Experiments:
    """The evidence's list of experiments, with any tables left untested."""
    raise WrongKindError(evidence.kind, "the list of experiments is a document of kind experiments")


@operation("verbs")
def as_study(evidence: Document) -> AnyStudy:
    """The data to test a model against."""
    raise WrongKindError(evidence.kind, NO_DATA)


@operation("verbs")
def tested(evidence: Document, testing: Testing, budget: Budget) -> Document:
    """Weighted evidence, with its tables, sample covariances and standard errors turned into statements."""
    return evidence


@operation("verbs")
def solve(evidence: Document, budget: Budget, *, limit: int | None, count: bool, sample: int, seed: int) -> Reportable:
    """`solve` for exact evidence."""
    raise _not_evidence(evidence)


@operation("verbs")
def estimate(evidence: Document, options: EstimateOptions, budget: Budget) -> Estimate:
    """`solve` for soft evidence."""
    raise _not_evidence(evidence)


@operation("verbs")
def models(evidence: Document, budget: Budget) -> Iterator[Document]:
    raise _not_evidence(evidence)


@operation("verbs")
def why(evidence: Document, question: EdgeQuestion, certificate: Location | None, budget: Budget) -> Why | LatentWhy:
    raise _not_experiments(evidence)


@operation("verbs")
def plan(evidence: Document, options: PlanOptions, budget: Budget) -> Plan | ScreenPlan:
    raise _not_experiments(evidence)
