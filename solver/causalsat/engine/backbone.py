"""What all models share."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, TypeVar

from causalsat.engine.search import Search

Fact = TypeVar("Fact", bound=Hashable)
Status = Literal["present", "absent", "open", "unknown"]


def backbone(search: Search[Any], facts: Mapping[Fact, int]) -> dict[Fact, Status]:
    """Whether each fact holds in every model, in none, or in some. `unknown` if the search stops, or has no model."""
    status: dict[Fact, Status] = dict.fromkeys(facts, "unknown")
    with search.budget.guard():
        if (assignment := search.find()) is None:
            return status
        unopposed = {fact: literal if assignment[literal] else -literal for fact, literal in facts.items()}
        while (rival := search.find(-search.circuit.all(unopposed.values()))) is not None:
            search.space.models_of(rival)  # the direct check
            for fact in [fact for fact, literal in unopposed.items() if not rival[literal]]:
                status[fact] = "open"
                del unopposed[fact]
            search.budget.report(f"{len(unopposed):,} features may be shared by all models")
        for fact, literal in unopposed.items():
            status[fact] = "present" if literal == facts[fact] else "absent"
    return status
