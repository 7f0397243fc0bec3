"""One model, and all models, of a search space."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from math import inf

from causalsat.core.errors import confirm
from causalsat.engine.budget import UndecidedError
from causalsat.engine.sat import Sat
from causalsat.engine.space import DOUBT, HINT, ModelClass, Reason, Space
from causalsat_encodings.boolean.circuit import Assignment, Clauses

DOUBTS_PER_QUERY = 3
EFFORT_PER_LEMMA = 2000


class Guide:
    """A heuristic that takes turns with the solver. What it guesses is tested like any candidate. This one is idle."""

    def guesses(self, assumed: Sequence[int]) -> Iterator[list[int] | None]:
        """For each turn of a query, inputs that may make a model, or None."""
        return iter(())

    def note(self, assignment: Assignment) -> None:
        """Take note of a model."""


class Search[ModelType]:
    """A solver loaded with a space's constraints, less those whose labels are `optional`."""

    def __init__(self, space: Space[ModelType], optional: Collection[Hashable] = ()) -> None:
        self.space = space
        self.circuit = space.circuit
        self.budget = space.budget
        self.lemmas: dict[Reason, None] = {}  # in the order of their use
        self.core: set[int] = set()
        self.guide = Guide()
        self.effort = inf  # for `find_in_time`, and so for each class that is listed
        self._sat = Sat(space.budget)
        self._clauses = Clauses(space.circuit)
        self._doubts: list[int] = []  # switches that pass over what could not be decided
        left_out = set(optional)
        for label, literal in space.constraints.items():
            if label not in left_out:
                self.require(literal)
        self.prefer(space.preferred)

    def prefer(self, literals: Iterable[int]) -> None:
        """Try these inputs first with these signs."""
        if literals := list(literals):
            self._sat.prefer(literals)

    def require(self, literal: int) -> None:
        self._sat.add(self._clauses.requiring(literal))

    def switch(self, literal: int) -> int:
        """A new input that, when assumed, requires the literal."""
        switch = self.circuit.input()
        self.require(self.circuit.implies(switch, literal))
        self.prefer([-switch])
        return switch

    def find(self, *assumed: int) -> Assignment | None:
        """A model in which these literals are true. If there is none, `core` holds those that are to blame.

        Raises UndecidedError if the space has doubts that leave the answer open.
        """
        self._sat.add(self._clauses.defining(assumed))
        hinted, patience = None, len(self._doubts) + DOUBTS_PER_QUERY
        guesses = self.guide.guesses(assumed)
        while (model := hinted or self._candidate(assumed)) is not None:
            if len(self._doubts) >= patience:
                raise UndecidedError
            if not hinted and (guess := next(guesses, None)):
                model = self._sat.solve([*assumed, *self._doubts, *guess]) or model
                self.prefer(guess)
            assignment, hinted, reasons = Assignment(self.circuit, model), None, []
            for reason in self.space.broken_lemmas(assignment):
                if reason[0] != HINT:
                    reasons.append(reason)
                elif hinted := self._sat.solve([*assumed, *reason[1]]):
                    break
            if reasons:
                self._learn(reasons)
            elif not hinted:
                self.guide.note(assignment)
                return assignment
        self.core = self._sat.core(assumed)
        return None

    def find_in_time(self, *assumed: int) -> Assignment | None:
        """As `find`, but it also raises UndecidedError if it needs more than `effort`."""
        with self.budget.effort(self.effort) if self.effort < inf else nullcontext():
            return self.find(*assumed)
        raise UndecidedError

    def core_by_lemmas(self, assumed: Sequence[int]) -> set[int] | None:
        """The assumed literals that exclude every model by the lemmas learnt so far; None if those lemmas do not."""
        return self._sat.core(assumed) if self._sat.solve(assumed) is None else None

    def _candidate(self, assumed: Sequence[int]) -> list[int] | None:
        model = self._sat.solve([*assumed, *self._doubts])
        if model is None and self._doubts and self._sat.solve(assumed) is not None:
            raise UndecidedError
        return model

    def _learn(self, reasons: list[Reason]) -> None:
        new = [reason for reason in dict.fromkeys(reasons) if reason not in self.lemmas]
        confirm(new, "a lemma in force was broken")
        self.budget.spend(EFFORT_PER_LEMMA * len(new))
        for reason in new:
            if reason[0] == DOUBT:
                self._doubts.append(self.switch(reason[1]))
            else:
                self.lemmas[reason] = None
                self.require(self.space.lemma(reason))

    def assignments(self, *assumed: int) -> Iterator[tuple[Assignment, ModelClass[ModelType]]]:
        """An assignment for each class of models, with that class. Other queries still see the classes listed."""
        unlisted = self.circuit.input()
        while (assignment := self.find_in_time(unlisted, *assumed)) is not None:
            found = self.space.models_of(assignment)
            listed = self.space.stands_for(found.first)
            confirm(assignment[listed], "a model is not what the solver found")
            yield assignment, found
            self.require(self.circuit.implies(unlisted, -listed))
        self.require(-unlisted)

    def classes(self, *assumed: int) -> Iterator[ModelClass[ModelType]]:
        return (found for _, found in self.assignments(*assumed))
