"""The backbone: the facts that all models share."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from math import inf
from typing import Literal

from causalsat.engine.budget import UndecidedError
from causalsat.engine.search import Search
from causalsat_encodings.boolean.circuit import FALSE, TRUE

Status = Literal["present", "absent", "open", "unknown"]
EFFORT_PER_ROUND = 2_000_000
LITERALS_PER_ROUND = 1500  # a round is longer where a model has more


def _lean_to[ModelType](search: Search[ModelType], literals: Iterable[int]) -> None:
    search.prefer(literal for literal in literals if search.space.is_loose and abs(literal) != TRUE)


def backbone[ModelType, Fact: Hashable](search: Search[ModelType], facts: Mapping[Fact, int]) -> dict[Fact, Status]:
    """Whether each fact holds in every model, in none, or in some. `unknown` if the search stops, or has no model."""
    status: dict[Fact, Status] = dict.fromkeys(facts, "unknown")
    with search.budget.guard():
        if (assignment := search.find()) is None:
            return status
        unopposed = {fact: literal if assignment[literal] else -literal for fact, literal in facts.items()}
        _lean_to(search, (-literal for literal in unopposed.values()))  # so that one rival opposes many
        while (rival := search.find(-search.circuit.all(unopposed.values()))) is not None:
            search.space.models_of(rival)  # the direct check
            opposed = [fact for fact, literal in unopposed.items() if not rival[literal]]
            status |= dict.fromkeys(opposed, "open")
            _lean_to(search, [unopposed.pop(fact) for fact in opposed])
            search.budget.report(f"{len(unopposed):,} features may be shared by all models")
        for fact, literal in unopposed.items():
            status[fact] = "present" if literal == facts[fact] else "absent"
    return status


class Goals[ModelType]:
    """The backbone one literal at a time, with examples: for spaces in which asking for less is much easier.

    `examples` has a model for each goal that one meets, and None for each that none does. The `watched` goals take
    their examples from the models found for any others.
    """

    def __init__(self, search: Search[ModelType], watched: Iterable[int] = (), effort: float = inf) -> None:
        self.search = search
        self.examples: dict[int, ModelType | None] = {FALSE: None}
        self._watched, self._effort = list(watched), effort

    def pursue(self, goals: Iterable[int]) -> None:
        """Look for a model of each goal that has no example yet, while the effort lasts.

        The effort is given out in rounds. A goal that takes a whole round goes last, and gets more the next time.
        """
        budget, pending = self.search.budget, deque(goal for goal in dict.fromkeys(goals) if goal not in self.examples)
        self._watched = list(dict.fromkeys([*self._watched, *pending]))
        delays: Counter[int] = Counter()
        shortest = EFFORT_PER_ROUND * (1 + len(self.search.space.identity) // LITERALS_PER_ROUND)
        while pending and self._effort > 0 and not budget.stopped:
            first = pending[0]
            with budget.effort(effort := min(shortest * 2 ** delays[first], self._effort)), budget.guard():
                while pending:
                    if pending[0] not in self.examples:
                        budget.report(f"{len(pending):,} questions to go")
                        self._decide(pending[0])
                    pending.popleft()
            self._effort -= effort if pending else 0
            if pending and pending[0] == first:
                delays[first] += 1
                pending.rotate(-1)

    def _decide(self, goal: int) -> None:
        search, space = self.search, self.search.space
        with suppress(UndecidedError):
            if (assignment := search.find(goal)) is None:
                self.rule_out(goal)
                return
            self._watched = [other for other in self._watched if other not in self.examples]
            met = [goal, *(other for other in self._watched if space.meets(assignment, other))]
            self.examples |= dict.fromkeys(met, space.models_of(assignment).first)

    def rule_out(self, goal: int) -> None:
        """Record that no model meets the goal."""
        self.examples[goal] = None
        self.search.require(-goal)

    def is_impossible(self, goal: int) -> bool:
        return goal in self.examples and self.examples[goal] is None

    def status(self, holds: int, fails: int) -> Status:
        """The status of a fact, from the goals that it holds and that it fails. The space must have a model."""
        if self.is_impossible(holds) or self.is_impossible(fails):
            return "absent" if self.is_impossible(holds) else "present"
        return "open" if holds in self.examples and fails in self.examples else "unknown"
