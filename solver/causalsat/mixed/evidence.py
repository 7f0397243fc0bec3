"""What experiments showed of a mixed graph or a linear model, and what is assumed of it.

A variable is its position in `variables`. A checkpoint names its work by the `repr` of these values, so renaming a
class or a field here makes saved work be done again.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from itertools import permutations
from math import inf
from typing import Any, NamedTuple

from causalsat.core.errors import InputError
from causalsat.core.intervals import Rounded
from causalsat.core.names import Names, names_in, require_known
from causalsat.core.reportable import Document
from causalsat.dag.knowledge import Knowledge
from causalsat.mixed.options import Options
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.graphs.interventions import Intervention
from causalsat_encodings.mixed.graphs import DIRECTED, Feature, bidirected

HARD = inf
COVARIANCE = "covariance"
FAITHFULNESS = ("none", "rules", "full")
MAX_VARIABLES = 200


class Statement(NamedTuple):
    """The statement that x < y are independent, or dependent, given a set. It may be overruled unless it is HARD."""

    x: int
    y: int
    given: int
    independent: bool
    weight: Fraction | float = HARD


class ExperimentalEffect(NamedTuple):
    """How far `effect` moves when `cause` is raised by 1. It is exact, `Rounded`, or has a standard error."""

    cause: int
    effect: int
    value: Fraction
    error: Fraction = Fraction(0)


class CovarianceMatrix(NamedTuple):
    """The covariance of some variables, in ascending order. If `samples` is 0, each entry is exact or `Rounded`."""

    variables: tuple[int, ...] = ()
    matrix: tuple[tuple[Fraction, ...], ...] = ()
    samples: int = 0

    def entries(self) -> Iterator[tuple[int, int, Fraction]]:
        for u, row in zip(self.variables, self.matrix):
            yield from ((u, v, value) for v, value in zip(self.variables, row) if u <= v)


class Background(NamedTuple):
    """The knowledge that an edge is required or forbidden. `source` is the key of the document that says so."""

    source: str
    edge: Feature
    present: bool


# One thing that the user said, with the position of its experiment: a statement, an effect or COVARIANCE. Or else, with
# None: background knowledge, or the name of an assumption.
Said = Statement | ExperimentalEffect | Background | str
StatedPremise = tuple[int | None, Said]


def premise_weight(premise: StatedPremise) -> Fraction | float:
    return premise[1].weight if isinstance(premise[1], Statement) else HARD


@dataclass(frozen=True, order=True)
class Experiment:
    """One experiment's design and results. With `unknown_target`, at most one observed variable was intervened on.

    The `intervened` variables are cut off from their causes. `soft_targets` keep theirs, and so count as observed.
    Their mechanisms may have changed, so such an experiment shows the passive graph, but none of the numbers.
    """

    unknown_target: bool
    intervened: int
    observed: int
    name: str = ""
    effects: tuple[ExperimentalEffect, ...] = ()
    statements: tuple[Statement, ...] = ()
    covariance: CovarianceMatrix = field(default_factory=CovarianceMatrix)
    soft_targets: int = field(default=0, repr=False)  # they change no formula, so saved work keeps its name

    @classmethod
    def making(cls, intervention: Intervention, measured: int, name: str = "") -> Experiment:
        """The experiment that makes an intervention, and measures its targets and these variables."""
        targets, cut = intervention.targets, intervention.cut
        return cls(False, cut, (measured | targets) & ~cut, name, soft_targets=targets & ~cut)

    @property
    def intervention(self) -> Intervention:
        return Intervention(self.intervened | self.soft_targets, hard=not self.soft_targets)

    @property
    def measured(self) -> int:
        return self.intervened | self.observed

    @property
    def targets(self) -> list[int]:
        """The sets that may have been intervened on."""
        return [0, *(1 << v for v in members(self.observed))] if self.unknown_target else [self.intervened]

    @property
    def numbers(self) -> list[Said]:
        """Its effects, and COVARIANCE if it has one."""
        return [*self.effects, *[COVARIANCE] * bool(self.covariance.matrix)]

    @property
    def rounded(self) -> list[Rounded]:
        numbers = *(effect.value for effect in self.effects), *(value for *_, value in self.covariance.entries())
        return [value for value in numbers if isinstance(value, Rounded)]

    def variances(self, intervened: int) -> dict[int, Fraction]:
        """The variances that the intervened variables were given: 1, unless the covariance shows otherwise."""
        shown = {u: value for u, v, value in self.covariance.entries() if u == v}
        return {v: shown.get(v, Fraction(1)) for v in members(intervened)}

    def label(self, variables: Names) -> str:
        """Its name or, since experiments have no order, its design."""
        targets = "?" if self.unknown_target else ", ".join(names_in(self.intervention.targets, variables))
        others = ", ".join(names_in(self.observed & ~self.soft_targets, variables))
        return self.name or f"{'shift' if self.soft_targets else 'do'}({targets}) seeing {others}"


@dataclass(frozen=True)
class LinearAssumptions:
    """What is assumed of the model. `max_degree` bounds the edges at a variable, of both types."""

    faithfulness: str = "full"
    acyclic: bool = False
    confounding: bool = True
    max_degree: int | None = None

    def __post_init__(self) -> None:
        require_known("faithfulness", [str(self.faithfulness)], FAITHFULNESS)
        for name, value in ("acyclic", self.acyclic), ("confounding", self.confounding):
            if not isinstance(value, bool):
                raise InputError(f"the assumption {name} must be true or false, not {value!r}")
        if self.max_degree is not None and not (type(self.max_degree) is int and self.max_degree >= 0):
            raise InputError(f"max_degree must be a whole number, not {self.max_degree!r}")

    def updated(self, stated: Mapping[str, Any]) -> LinearAssumptions:
        require_known("assumption", stated, [setting.name for setting in fields(self)])
        return replace(self, **stated)

    @property
    def restrictions(self) -> dict[str, int]:
        """The assumptions that rule out graphs."""
        default = vars(LinearAssumptions())
        return {name: value for name, value in vars(self).items() if name != "faithfulness" and value != default[name]}


@dataclass(frozen=True)
class Experiments(Document):
    """Experiments on these variables. `knowledge` requires and forbids edges, and `confounded` confounding."""

    kind = "experiments"
    variables: Names
    experiments: tuple[Experiment, ...]
    assumptions: LinearAssumptions = field(default_factory=LinearAssumptions)
    knowledge: Knowledge = field(default_factory=Knowledge)
    confounded: Knowledge = field(default_factory=Knowledge)
    options: Options = field(default_factory=Options)
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if len(self.variables) > MAX_VARIABLES:
            raise InputError(f"{len(self.variables):,} variables are more than the limit of {MAX_VARIABLES}")
        object.__setattr__(self, "experiments", tuple(sorted(self.experiments)))

    def background(self) -> Iterator[Background]:
        index = {name: i for i, name in enumerate(self.variables)}
        for rule in self.knowledge.rules(permutations(self.variables, 2)):
            yield Background(rule.source, Feature(DIRECTED, *map(index.__getitem__, rule.edge)), rule.present)
        for rule in self.confounded.rules(()):
            yield Background(f"{rule.source}_confounded", bidirected(*map(index.__getitem__, rule.edge)), rule.present)

    @property
    def has_numbers(self) -> bool:
        return any(experiment.effects or experiment.covariance.matrix for experiment in self.experiments)

    def without_soft_experiments(self) -> Experiments:
        return replace(self, experiments=tuple(own for own in self.experiments if not own.soft_targets))

    def require_usable(self) -> None:
        """Refuse statements under a soft intervention, unless they are about the graph alone."""
        for experiment in self.experiments:
            if experiment.soft_targets and experiment.statements and self.assumptions.faithfulness != "full":
                raise InputError(
                    f"{experiment.label(self.variables)}: a soft intervention may change the model's numbers, "
                    "so its statements can be used only with `faithfulness: full`"
                )

    @property
    def is_rounded(self) -> bool:
        return any(experiment.rounded for experiment in self.experiments)

    @property
    def is_soft(self) -> bool:
        """Whether some of it has a weight or a sampling error."""
        return any(
            experiment.covariance.samples
            or any(e.error for e in experiment.effects)
            or any(s.weight != HARD for s in experiment.statements)
            for experiment in self.experiments
        )

    @property
    def has_estimates(self) -> bool:
        """Whether it has sample covariances or effects, from which tests can make statements."""
        return any(experiment.covariance.samples or experiment.effects for experiment in self.experiments)

    @property
    def is_algebraic(self) -> bool:
        """Whether a model must come with numbers. Without faithfulness, an independence is an equation."""
        independences = (
            statement.independent for experiment in self.experiments for statement in experiment.statements
        )
        return self.has_numbers or (self.assumptions.faithfulness == "none" and any(independences))

    def only(self, premises: Collection[StatedPremise]) -> Experiments:
        """The evidence without any result but these.

        The experiments keep their positions, and so their order is not checked.
        """
        kept = replace(self)
        experiments = tuple(
            replace(
                experiment,
                effects=tuple(effect for effect in experiment.effects if (k, effect) in premises),
                statements=tuple(statement for statement in experiment.statements if (k, statement) in premises),
                covariance=experiment.covariance if (k, COVARIANCE) in premises else CovarianceMatrix(),
            )
            for k, experiment in enumerate(self.experiments)
        )
        object.__setattr__(kept, "experiments", experiments)
        return kept

    def insisting(self, edge: Feature, present: bool) -> Experiments:
        """The evidence with this edge required or forbidden too."""
        pairs = ((self.variables[edge.u], self.variables[edge.v]),)
        rule = Knowledge(require=pairs) if present else Knowledge(forbid=pairs)
        if edge.type == DIRECTED:
            return replace(self, knowledge=self.knowledge.joined(rule))
        return replace(self, confounded=self.confounded.joined(rule))
