"""Quick tests that the environments of every model pass, whatever the number of latents."""

from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from causalsat.engine.budget import Budget
from causalsat.engine.conflict import conflicts
from causalsat.engine.search import Search
from causalsat.engine.space import Space
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.statements import Label
from causalsat_encodings.boolean.bitsets import first, lowest, members, union
from causalsat_encodings.boolean.circuit import FALSE
from causalsat_encodings.graphs.interventions import SOFT
from causalsat_encodings.measurement.graphs import union_of

Rule = Literal["control", "soft", "targets", "never hit", "always hit"]


class Contradiction(NamedTuple):
    """Statements and assumptions that break a rule."""

    rule: Rule
    labels: tuple[Hashable, ...]


class _Losses:
    """For each environment and variable, the dependences that it lacks and that some other environment has."""

    def __init__(self, evidence: CliqueFamilies) -> None:
        self._graphs = evidence.graphs
        whole = union_of(self._graphs)
        self.lost = [[row & ~own for row, own in zip(whole, graph)] for graph in self._graphs]

    def elsewhere(self, x: int, y: int) -> Label:
        """The first statement that the two are dependent."""
        return next((e, x, y) for e, graph in enumerate(self._graphs) if graph[x] >> y & 1)

    def first_in(self, e: int) -> tuple[Label, ...]:
        """Two statements that show a loss in this environment, if it has any."""
        for x, row in enumerate(self.lost[e]):
            if row:
                return (e, x, lowest(row)), self.elsewhere(x, lowest(row))
        return ()


class _BelowTargets(Space[None]):
    """For each target of environment e, the variables below it and no later target.

    They shift and depend on each other, nothing else shifts, and every lost dependence has an end among them.
    """

    def __init__(self, evidence: CliqueFamilies, e: int, losses: _Losses, budget: Budget) -> None:
        super().__init__(budget)
        circuit, environment, lost = self.circuit, evidence.environments[e], losses.lost[e]
        concerned = list(members(union(lost) | (environment.shifted or 0)))
        most = min(evidence.assumptions.screen.max_targets, len(concerned))
        below = {x: [circuit.input() for _ in range(most)] for x in concerned}
        moved = {x: circuit.any(own) for x, own in below.items()}
        for x, y in combinations(concerned, 2):
            if not environment.graph[x] >> y & 1:
                was_dependent = circuit.input() if lost[x] >> y & 1 else FALSE
                apart = -circuit.any(map(circuit.both, below[x], below[y]))
                self.constraints[e, x, y] = circuit.both(apart, circuit.any([-was_dependent, moved[x], moved[y]]))
                if was_dependent != FALSE:
                    self.constraints[losses.elsewhere(x, y)] = was_dependent
        if (shifted := environment.shifted) is not None:
            self.constraints.update({(e, x): moved[x] if shifted >> x & 1 else -moved[x] for x in concerned})


def contradictions(evidence: CliqueFamilies, budget: Budget) -> Iterator[Contradiction]:
    """Each holds given which environments are controls, and the kind and number of targets that are allowed."""
    assumptions, losses, environments = evidence.assumptions, _Losses(evidence), evidence.environments
    for e, environment in enumerate(environments):
        if (environment.control or assumptions.screen.kind == SOFT) and (loss := losses.first_in(e)):
            yield Contradiction("control" if environment.control else "soft", loss)
    for e in range(len(environments)):
        space = _BelowTargets(evidence, e, losses, budget)
        if Search(space).find() is None:
            labels = list(space.constraints)
            *_, conflict = conflicts(Search(space, optional=labels), labels)
            yield Contradiction("targets", conflict.labels)
    if not assumptions.complete_targets:
        return
    treated = {e: own.shifted for e, own in enumerate(environments) if not own.control}
    if never := first(len(evidence.observed)) & ~union(-1 if own is None else own for own in treated.values()):
        yield Contradiction("never hit", ("complete_targets", *((e, lowest(never)) for e in treated)))
    signs = [((e, lowest(own.shifted)),) if own.shifted else losses.first_in(e) for e, own in enumerate(environments)]
    if all(signs):
        yield Contradiction("always hit", ("complete_targets", *dict.fromkeys(label for own in signs for label in own)))
