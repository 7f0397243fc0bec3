"""The evidence about a measurement model: one dependency graph for each environment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from causalsat.core.names import Names, braces, names_in, natural
from causalsat.core.reportable import Document
from causalsat.measurement.assumptions import Assumptions
from causalsat.measurement.design import LatentDesign
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import worlds_of
from causalsat_encodings.boolean.bitsets import first, in_order, members
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.measurement.graphs import DependencyGraph, GraphFamily, Outcome, clique_cover, maximal_cliques

MOST_CLIQUES = 200


@dataclass(frozen=True)
class ExactEnvironment:
    """Which observed variables depend on each other in one environment, and which `shifted`, if that is known.

    A `control` has no intervention. The `aliases` are the names of other environments that showed the same.
    """

    observed: Names
    graph: DependencyGraph
    name: str | None = None
    control: bool = False
    shifted: int | None = None
    aliases: Names = field(default=(), compare=False)

    @property
    def edges(self) -> list[Names]:
        later = (members(row & ~first(x + 1)) for x, row in enumerate(self.graph))
        return [(x, self.observed[y]) for x, others in zip(self.observed, later) for y in others]

    def cliques(self) -> list[Names] | None:
        """The maximal cliques or, if they are many, some that cover the graph. None if edges are shorter to list."""
        most = sum(row.bit_count() for row in self.graph)
        if len(found := list(islice(maximal_cliques(self.graph), MOST_CLIQUES + 1))) > MOST_CLIQUES:
            found = list(clique_cover(self.graph))
        return [names_in(clique, self.observed) for clique in in_order(found)] if len(found) <= most else None

    @property
    def shifted_names(self) -> Names:
        return names_in(self.shifted or 0, self.observed)

    @property
    def label(self) -> str:
        """Its name or, since environments have no order, its cliques."""
        shifts = "" if self.shifted is None else f", shifting {braces(self.shifted_names)}"
        return self.name or (
            "control" if self.control else " ".join(map(braces, self.cliques() or self.edges)) + shifts
        )


@dataclass(frozen=True)
class CliqueFamilies(Document):
    """Distinct environments on the same variables: any control, and then the densest first. Build one with `of`."""

    kind = "clique-families"
    environments: tuple[ExactEnvironment, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)
    latent_names: Mapping[int, str] = field(default_factory=dict, compare=False)  # for latents with these children
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        knows_shifts = any(environment.control or environment.shifted is not None for environment in self.environments)
        object.__setattr__(self, "assumptions", replace(self.assumptions, knows_shifts=knows_shifts))

    @classmethod
    def of(cls, environments: Iterable[ExactEnvironment], assumptions: Assumptions | None = None) -> CliqueFamilies:
        alike: dict[tuple[bool, int, DependencyGraph, int], list[ExactEnvironment]] = {}
        for own in sorted(environments, key=lambda own: (own.name is None, natural(own.name or ""))):
            shifted = -1 if own.shifted is None or own.control else own.shifted
            alike.setdefault((not own.control, -sum(map(int.bit_count, own.graph)), own.graph, shifted), []).append(own)

        def merged(group: list[ExactEnvironment]) -> ExactEnvironment:
            names = dict.fromkeys(name for own in group for name in (own.name, *own.aliases) if name)
            return replace(group[0], shifted=None if group[0].control else group[0].shifted, aliases=tuple(names)[1:])

        return cls(tuple(merged(alike[key]) for key in sorted(alike)), assumptions or Assumptions())

    @property
    def observed(self) -> Names:
        return self.environments[0].observed

    @property
    def graphs(self) -> list[DependencyGraph]:
        return [environment.graph for environment in self.environments]

    @property
    def outcomes(self) -> list[Outcome]:
        return [Outcome(own.graph, own.shifted, own.control) for own in self.environments]

    def family(self, tick: Tick = lambda: None) -> GraphFamily:
        return GraphFamily(self.graphs, tick, [own.shifted for own in self.environments if own.shifted])

    def adding(self, graph: DependencyGraph) -> CliqueFamilies:
        return CliqueFamilies.of([*self.environments, ExactEnvironment(self.observed, graph)], self.assumptions)


def observe(model: MeasurementModel, tick: Tick = lambda: None) -> CliqueFamilies:
    """The distinct dependency graphs under no intervention and under an intervention on each latent."""
    return CliqueFamilies.of(ExactEnvironment(model.observed, world.graph) for world in worlds_of(model, tick))


def observe_under(design: LatentDesign, model: MeasurementModel, tick: Tick) -> CliqueFamilies:
    """A named environment for each of the design's interventions, with what may be assumed of them."""
    environments = (
        ExactEnvironment(model.observed, world.graph, made.label, not made.targets, world.shifted)
        for made, world in design.worlds(model, tick).items()
    )
    return CliqueFamilies.of(environments, design.assumptions(model))
