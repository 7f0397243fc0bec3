"""The fewest edges to assume away for an effect to be identifiable: a least set that meets each obstacle."""

from collections.abc import Collection, Iterator
from math import inf
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.effects.formulas import Probability
from causalsat.effects.graphs import ancestors, without
from causalsat.effects.hedges import hedges_for, is_identifiable
from causalsat.effects.obstacles import obstacle
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import minimal_subset
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import Reason, Space
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, bidirected

EFFORT, EFFORT_PER_EDGE = 20_000_000, 100


class Repair(NamedTuple):
    """Edges without which the effect is identifiable. Each is needed; if `optimal`, no fewer others would do."""

    edges: tuple[Feature, ...]
    optimal: bool


class _Removals(Space[None]):
    """The sets of edges without which the effect is identifiable."""

    def __init__(self, graph: Adjacency, effect: Probability, targets: Collection[int], budget: Budget) -> None:
        super().__init__(budget)
        self.graph, self.effect, self.targets, above = graph, effect, targets, ancestors(graph, effect.free)
        self.removed = {edge: self.circuit.input() for edge in graph.edges() if above >> edge.u & above >> edge.v & 1}
        self.preferred = [-literal for literal in self.removed.values()]

    def chosen(self, assignment: Assignment) -> list[Feature]:
        return [edge for edge, literal in self.removed.items() if assignment[literal]]

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        """Obstacles that are left, which share no bidirected edge."""
        graph = without(self.graph, self.chosen(assignment))
        while hedges := hedges_for(graph, self.effect, self.targets, self.budget.check):
            self.budget.spend(EFFORT_PER_EDGE * len(self.removed))
            yield "obstacle", *(edges := sorted(obstacle(graph, self.effect, hedges)))
            graph = without(graph, (edge for edge in edges if edge.type == CONFOUNDED))

    def lemma(self, reason: Reason) -> int:
        return self.circuit.any(self.removed[edge] for edge in reason[1:])


def repairs(graph: Adjacency, effect: Probability, targets: Collection[int], budget: Budget) -> Iterator[Repair]:
    """Ever better repairs of an effect that is not identifiable."""

    def suffices(removed: list[Feature]) -> bool:
        budget.check()
        return is_identifiable(without(graph, removed), effect, targets)

    for edge in sorted(obstacle(graph, effect, hedges_for(graph, effect, targets, budget.check))):
        if suffices([edge]):
            yield Repair((edge,), True)
            return
    # Every hedge has an edge of each type at an intervened variable.
    confounding = sorted({bidirected(x, v) for x in members(effect.do) for v in members(graph.spouses[x])})
    acting = [Feature(DIRECTED, x, v) for x in members(effect.do) for v in members(graph.children[x])]
    first = min([tuple(minimal_subset(edges, suffices)) for edges in (confounding, acting)], key=len)
    yield Repair(first, len(first) == 2)
    if len(first) > 2:
        with budget.effort(inf if budget.timeout else EFFORT):
            search = Search(space := _Removals(graph, effect, targets, budget))
            start = [literal if edge in first else -literal for edge, literal in space.removed.items()]
            fewest = minimise(search, ((literal, 1) for literal in space.removed.values()), start=start)
            assignment = fewest and search.find(fewest.attained)
            assert assignment
            confirm(suffices(removed := space.chosen(assignment)), "a repair does not make the effect identifiable")
            yield Repair(min(first, tuple(removed), key=len), True)
