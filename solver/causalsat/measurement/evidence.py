"""The evidence about a measurement model: one dependency graph for each environment."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from causalsat.core.names import Names, braces, names_in, natural
from causalsat.core.reportable import Document
from causalsat.measurement.assumptions import Assumptions
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import worlds_of
from causalsat_encodings.boolean.bitsets import first, in_order, members
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.measurement.graphs import DependencyGraph, maximal_cliques


@dataclass(frozen=True)
class ExactEnvironment:
    """Which observed variables depend on each other in one environment."""

    observed: Names
    graph: DependencyGraph
    name: str | None = None

    @property
    def edges(self) -> list[Names]:
        later = (members(row & ~first(x + 1)) for x, row in enumerate(self.graph))
        return [(x, self.observed[y]) for x, others in zip(self.observed, later) for y in others]

    def cliques(self) -> list[Names] | None:
        """The maximal cliques, or None if there are so many that the edges are shorter to list."""
        most = sum(row.bit_count() for row in self.graph)
        found = list(islice(maximal_cliques(self.graph), most + 1))
        return [names_in(clique, self.observed) for clique in in_order(found)] if len(found) <= most else None

    @property
    def label(self) -> str:
        """Its name or, since environments have no order, its cliques."""
        return self.name or " ".join(map(braces, self.cliques() or self.edges))


@dataclass(frozen=True)
class CliqueFamilies(Document):
    """Distinct environments on the same variables, the densest first. Build one with `of`."""

    kind = "clique-families"
    environments: tuple[ExactEnvironment, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)

    @classmethod
    def of(cls, environments: Iterable[ExactEnvironment], assumptions: Assumptions | None = None) -> CliqueFamilies:
        def rank(environment: ExactEnvironment) -> tuple[object, ...]:
            graph, name = environment.graph, environment.name
            return -sum(map(int.bit_count, graph)), graph, name is None, natural(name or "")

        distinct: dict[DependencyGraph, ExactEnvironment] = {}
        for environment in sorted(environments, key=rank):
            distinct.setdefault(environment.graph, environment)
        return cls(tuple(distinct.values()), assumptions or Assumptions())

    @property
    def observed(self) -> Names:
        return self.environments[0].observed

    @property
    def graphs(self) -> list[DependencyGraph]:
        return [environment.graph for environment in self.environments]

    def adding(self, graph: DependencyGraph) -> CliqueFamilies:
        return CliqueFamilies.of([*self.environments, ExactEnvironment(self.observed, graph)], self.assumptions)


def observe(model: MeasurementModel, tick: Tick = lambda: None) -> CliqueFamilies:
    """The distinct dependency graphs under no intervention and under an intervention on each latent."""
    return CliqueFamilies.of(ExactEnvironment(model.observed, world.graph) for world in worlds_of(model, tick))
