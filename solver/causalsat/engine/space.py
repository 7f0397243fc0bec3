"""What a family of models tells the engine: a search space, and nothing more."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from causalsat.engine.budget import Budget
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Assignment, Circuit

Reason = tuple[Any, ...]
Fact = tuple[int, ...]  # something that a model has or lacks, such as an edge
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


class Formula(NamedTuple):
    """Conditions that leave out no lemma, and the literal of each fact whose share is wanted."""

    circuit: Circuit
    conditions: Iterable[int]  # each may be built when it is asked for
    facts: Mapping[Fact, int]


class Countable(NamedTuple):
    """What it takes to count the models of a space without listing them.

    The `decisions` are inputs, with related ones near each other. Each model is exactly one choice of their values, and
    the models of a class differ only in those `within_classes`. The `formula` may take for granted the literals that it
    is given. It has a circuit of its own with the same inputs, so that its gates do not slow a search down. The
    `auxiliaries` are other inputs that may have one value throughout; where they do, they tie no parts together.
    """

    decisions: Sequence[int]
    within_classes: Collection[int]
    formula: Callable[[Collection[int]], Formula]
    auxiliaries: Sequence[int] = ()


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

    def tally(self, found: ModelClass[ModelType]) -> Mapping[Fact, int]:
        """How many models of a class have each fact. Unless a space says otherwise, that is a place in `identity`."""
        return {(place,): found.size for place in members(self.identity_of(found.first))}

    def draw(self, found: ModelClass[ModelType], rng: Random) -> ModelType:
        """A uniform member of a class."""
        return next(islice(found, rng.randrange(found.size), None))
