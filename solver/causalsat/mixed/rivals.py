"""Rivals: two graphs that fit the evidence, differ on something, and show the same d-separations in a plan."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.engine.space import Reason, Space
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.options import Design
from causalsat.mixed.separation import Lanes, questions
from causalsat.mixed.slots import Slot, count_gates
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.boolean.circuit import Assignment, Circuit, memoized
from causalsat_encodings.boolean.relations import equal
from causalsat_encodings.graphs.connections import OpenWalks
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, SeparationQuery

Rivals = tuple[Adjacency, Adjacency]
LEMMAS_PER_EXPERIMENT = 2
EFFORT_PER_QUESTION = 25


class RivalSpace(Space[None]):
    """The pairs of graphs that fit the evidence, and have or lack each `settled` edge as it says.

    That the two agree on a question of an experiment is a lemma, which binds them where that experiment is run.
    """

    def __init__(self, evidence: Experiments, settled: Mapping[Feature, bool], budget: Budget) -> None:
        super().__init__(budget)
        count_gates(self)
        self._size = len(evidence.variables)
        self._sides = [GraphSpace(evidence, budget, circuit=self.circuit) for _ in range(2)]
        self._plan: Sequence[Design] = ()
        for number, side in enumerate(self._sides):
            self.constraints |= {(number, label): literal for label, literal in side.constraints.items()}
            self.constraints[number] = self.circuit.all(side.goal(*fact) for fact in settled.items())
            self.preferred += side.preferred
        self._search = Search(self)

    def find(self, plan: Sequence[Design], features: Iterable[Feature]) -> Rivals | None:
        """Two graphs that differ on one of the features, and that no d-separation in the plan tells apart."""
        (first, second), self._plan = self._sides, plan
        differ = (self.circuit.both(first.goal(feature, True), second.goal(feature, False)) for feature in features)
        if (assignment := self._search.find(self.circuit.any(differ), *map(self._is_run, plan))) is None:
            return None
        for side in self._sides:
            side.models_of(assignment)  # the direct check
        return first.graph(assignment), second.graph(assignment)

    @memoized
    def _is_run(self, design: Design) -> int:
        return self.circuit.input()

    @memoized
    def _lanes(self, design: Design) -> Lanes:
        stated = []
        for x, y, given in self.budget.take(questions(design[0] | design[1]), None):
            self.budget.spend(EFFORT_PER_QUESTION)
            stated.append((SeparationQuery(design[0], x, given, y), False))
        return Lanes(self._size, stated)

    def _disagreements(self, graphs: Iterable[Adjacency], design: Design) -> list[SeparationQuery]:
        """For each y, a question on which two graphs differ, if there is one. Those with the fewest given are first."""
        lanes = self._lanes(design)
        self.budget.spend(len(lanes.lanes) * self._size)
        differing = ((a ^ b) & asked for a, b, asked in zip(*map(lanes.connected, graphs), lanes.dependent))
        found = (
            question for y, where in enumerate(differing) for question, _ in islice(lanes.stated(y, False, where), 1)
        )
        return sorted(found, key=lambda question: question.given.bit_count())

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        unfit = [("fit", k, reason) for k, side in enumerate(self._sides) for reason in side.broken_lemmas(assignment)]
        yield from unfit
        for design in () if unfit else self._plan:
            asked = self._disagreements((side.graph(assignment) for side in self._sides), design)
            yield from (("agree", design, question) for question in asked[:LEMMAS_PER_EXPERIMENT])

    def lemma(self, reason: Reason) -> int:
        if reason[0] == "fit":
            return self._sides[reason[1]].lemma(reason[2])
        agree = self.circuit.iff(*(side.connected(reason[2]) for side in self._sides))
        return self.circuit.implies(self._is_run(reason[1]), agree)


def told_apart(circuit: Circuit, rivals: Rivals, slots: Collection[Slot]) -> int:
    """A literal that can be made true exactly if the rivals differ on a d-separation in one of the slots.

    The question is made of new inputs. Its two ends are two more nodes, whose parents are those that it asks about.
    """
    size = len(rivals[0].parents)
    intervened, given, *ends = ([circuit.input() for _ in range(size)] for _ in range(4))
    to_ends = {(v, size + k): literal for k, end in enumerate(ends) for v, literal in enumerate(end)}

    def connected(graph: Adjacency) -> int:
        edges, confounders = dict(to_ends), {}
        for kind, u, v in graph.edges():
            if kind == DIRECTED:
                edges[u, v] = -intervened[v]
            else:
                confounders[u, v] = circuit.both(-intervened[u], -intervened[v])
        blocking = dict(enumerate(given))
        return OpenWalks(circuit, edges, confounders).through(range(size), blocking, blocking).connected(size, size + 1)

    def asks(slot: Slot) -> int:
        measured = map(circuit.either, *slot)
        named = map(circuit.any, zip(given, *ends))
        return circuit.all([equal(circuit, intervened, slot.intervened), *map(circuit.implies, named, measured)])

    return circuit.both(circuit.any(map(asks, slots)), -circuit.iff(*map(connected, rivals)))
