"""The fewest edges to assume away for an effect to be identifiable: a least set that meets each obstacle."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from causalsat.core.errors import confirm
from causalsat.effects.formulas import Probability
from causalsat.effects.graphs import ancestors
from causalsat.effects.hedges import hedges_for, is_identifiable
from causalsat.effects.obstacles import obstacle
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import minimal_subset
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import Reason, Space
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature

EFFORT, EFFORT_PER_EDGE = 20_000_000, 100


class Repair(NamedTuple):
    """Edges without which the effect is identifiable. Each is needed; if `optimal`, no fewer others would do."""

    edges: tuple[Feature, ...]
    optimal: bool


class _Removals(Space[None]):
    """The sets of these edges without which the effect is identifiable."""

    def __init__(
        self, size: int, edges: Iterable[Feature], effect: Probability, targets: Collection[int], budget: Budget
    ) -> None:
        super().__init__(budget)
        self.size, self.effect, self.targets = size, effect, targets
        self.removed = {edge: self.circuit.input() for edge in edges}
        self.preferred = [-literal for literal in self.removed.values()]

    def without(self, edges: Iterable[Feature]) -> Adjacency:
        return Adjacency.of(self.size, self.removed.keys() - edges)

    def chosen(self, assignment: Assignment) -> list[Feature]:
        return [edge for edge, literal in self.removed.items() if assignment[literal]]

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        """Obstacles that are left, which share no bidirected edge."""
        gone = self.chosen(assignment)
        while hedges := hedges_for(graph := self.without(gone), self.effect, self.targets, self.budget.check):
            self.budget.spend(EFFORT_PER_EDGE * len(self.removed))
            yield "obstacle", *(edges := sorted(obstacle(graph, self.effect, hedges)))
            gone += [edge for edge in edges if edge.type == CONFOUNDED]

    def lemma(self, reason: Reason) -> int:
        return self.circuit.any(self.removed[edge] for edge in reason[1:])


def repairs(graph: Adjacency, effect: Probability, targets: Collection[int], budget: Budget) -> Iterator[Repair]:
    """Ever better repairs of an effect that is not identifiable. Among the smallest, the fewest directed edges win."""
    above = ancestors(graph, effect.free)
    edges = [edge for edge in graph.edges() if above >> edge.u & above >> edge.v & 1]
    space = _Removals(len(graph.parents), edges, effect, targets, budget)

    def suffices(removed: list[Feature]) -> bool:
        budget.check()
        return is_identifiable(space.without(removed), effect, targets)

    # Every hedge has a bidirected edge at an intervened variable.
    at_do = [edge for edge in edges if edge.type == CONFOUNDED and (effect.do >> edge.u | effect.do >> edge.v) & 1]
    first = tuple(minimal_subset(at_do, suffices))
    yield Repair(first, len(first) == 1)
    if len(first) > 1:
        with budget.effort(float("inf") if budget.timeout else EFFORT):
            search, start = Search(space), [literal if e in first else -literal for e, literal in space.removed.items()]
            fewest = minimise(search, ((literal, 1) for literal in space.removed.values()), start=start)
            assert fewest
            if fewest.cost == len(first):
                yield Repair(first, True)
                return
            directed = ((literal, 1) for edge, literal in space.removed.items() if edge.type == DIRECTED)
            best = minimise(search, directed, fewest.attained)
            assignment = best and search.find(best.attained)
            assert assignment
            confirm(suffices(removed := space.chosen(assignment)), "a repair does not make the effect identifiable")
            yield Repair(tuple(removed), True)
