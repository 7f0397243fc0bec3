"""Why there is no model: a minimal set of constraints that cannot all hold."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from causalsat.engine.budget import UndecidedError
from causalsat.engine.search import Search

Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True)
class Conflict(Generic[Label]):
    """These constraints cannot all hold. If `minimal`, then without any one of them the rest can."""

    labels: tuple[Label, ...]
    minimal: bool


def conflicts(search: Search[Any], labels: Sequence[Label], *assumed: int) -> Iterator[Conflict[Label]]:
    """Ever smaller conflicts among optional constraints, the last one minimal. Nothing if none is found.

    Earlier labels are dropped first. Dropping them in runs that halve and double keeps long lists cheap.
    """
    switch = {label: search.switch(search.space.constraints[label]) for label in labels}

    decided = True

    def clash(among: Sequence[Label]) -> bool:
        nonlocal decided
        try:
            return search.find(*assumed, *(switch[label] for label in reversed(among))) is None
        except UndecidedError:
            decided = False
            return False

    def blamed(among: Sequence[Label]) -> list[Label]:
        return [label for label in among if switch[label] in search.core]

    if not clash(labels):
        return
    needed: list[Label] = []
    suspects, run = blamed(labels), 1
    while suspects:
        yield Conflict((*needed, *suspects), minimal=False)
        search.budget.report(f"a conflict of {len(needed) + len(suspects):,} statements")
        if clash(suspects[run:] + needed):
            suspects, run = blamed(suspects[run:]), run * 2
        elif run > 1:
            run //= 2
        else:
            needed.append(suspects.pop(0))
    yield Conflict(tuple(needed), minimal=decided)
