"""What a family of models tells the engine: a search space, and nothing more."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from causalsat.engine.budget import Budget
from causalsat_encodings.boolean.circuit import Assignment, Circuit

Reason = tuple[Any, ...]
Recipe = tuple[Callable[..., Any], tuple[Any, ...]]  # it builds the space from these arguments and a budget

# Two things that `broken_lemmas` may yield beside reasons.
HINT = "hint"  # (HINT, literals): these inputs make a model, so take that one instead if the query allows it
DOUBT = "doubt"  # (DOUBT, literal): it may be true of every model, but that could not be decided


@dataclass(frozen=True)
class ModelClass[ModelType]:
    """Models that one assignment stands for. Each has passed a direct check by the time it is handed out."""

    first: ModelType
    size: int = 1
    others: Callable[[], Iterator[ModelType]] = lambda: iter(())

    def __iter__(self) -> Iterator[ModelType]:
        yield self.first
        yield from self.others()


class Space[ModelType]:
    """A search space. Its models are the assignments that meet the constraints and break no lemma.

    Each constraint is labelled with the evidence or assumption that it comes from. Lemmas are constraints too many to
    state at the start. Each is named by a reason, which is plain data, so a certificate can list the lemmas it used.
    """

    is_loose = False  # whether one model can differ from another in many features at once

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.circuit = Circuit(budget.check)
        self.constraints: dict[Hashable, int] = {}
        self.preferred: list[int] = []  # inputs, with the sign to try first
        self.recipe: Recipe | None = None  # for workers; without one the space is never split
        self.identity: list[int] = []  # literals to split on; for listing, their values are a class and no more

    def broken_lemmas(self, assignment: Assignment) -> Iterable[Reason]:
        """The refinement step: the reasons of the lemmas that an assignment breaks. It gives none for a model."""
        return ()

    def meets(self, assignment: Assignment, goal: int) -> bool:
        """Whether the model of an accepted assignment could also be found with this literal assumed."""
        return assignment[goal]

    def lemma(self, reason: Reason) -> int:
        """A literal that is true of every model, whatever the reason given. Raises if the reason makes no sense."""
        raise LookupError(reason)

    def models_of(self, assignment: Assignment) -> ModelClass[ModelType]:
        """The class of models that an accepted assignment stands for. Only listing and the backbone ask."""
        raise NotImplementedError

    def class_of(self, model: ModelType) -> ModelClass[ModelType]:
        """The class of a model from elsewhere, which must pass the direct check. Only certificates ask."""
        raise NotImplementedError

    def identity_of(self, model: ModelType) -> int:
        """The places in `identity` of the literals that are true of the model's class. Only listing asks."""
        raise NotImplementedError

    def stands_for(self, model: ModelType) -> int:
        """The literal that says that an assignment stands for this model's class. Only listing asks."""
        raise NotImplementedError
