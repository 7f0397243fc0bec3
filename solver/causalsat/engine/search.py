"""One model, and all models, of a search space."""

from collections.abc import Collection, Hashable, Iterator
from typing import Generic

from causalsat.engine.sat import Sat
from causalsat.engine.space import Model, ModelClass, Reason, Space
from causalsat.values.errors import confirm
from causalsat_encodings.circuit import Assignment, Clauses


class Search(Generic[Model]):
    """A solver loaded with a space's constraints, less those whose labels are `optional`."""

    def __init__(self, space: Space[Model], optional: Collection[Hashable] = ()) -> None:
        self.space = space
        self.circuit = space.circuit
        self.budget = space.budget
        self.lemmas: dict[Reason, None] = {}  # in the order of their use
        self.core: set[int] = set()
        self._sat = Sat(space.budget)
        self._clauses = Clauses(space.circuit)
        left_out = set(optional)
        for label, literal in space.constraints.items():
            if label not in left_out:
                self.require(literal)
        if space.preferred:
            self._sat.prefer(space.preferred)

    def require(self, literal: int) -> None:
        self._sat.add(self._clauses.requiring(literal))

    def switch(self, literal: int) -> int:
        """A new input that, when assumed, requires the literal."""
        switch = self.circuit.input()
        self.require(self.circuit.implies(switch, literal))
        return switch

    def find(self, *assumed: int) -> Assignment | None:
        """A model in which these literals are true. If there is none, `core` holds those that are to blame."""
        self._sat.add(self._clauses.defining(assumed))
        while (model := self._sat.solve(assumed)) is not None:
            assignment = Assignment(self.circuit, model)
            reasons = dict.fromkeys(self.space.broken_lemmas(assignment))
            if not reasons:
                return assignment
            new = [reason for reason in reasons if reason not in self.lemmas]
            confirm(new, "a lemma in force was broken")
            for reason in new:
                self.lemmas[reason] = None
                self.require(self.space.lemma(reason))
        self.core = self._sat.core(assumed)
        return None

    def classes(self, *assumed: int) -> Iterator[ModelClass[Model]]:
        """Every class of models, once each. Other queries still see the classes listed."""
        unlisted = self.circuit.input()
        while (assignment := self.find(unlisted, *assumed)) is not None:
            found = self.space.models_of(assignment)
            listed = self.space.stands_for(found.first)
            confirm(assignment[listed], "a model is not what the solver found")
            yield found
            self.require(self.circuit.implies(unlisted, -listed))
