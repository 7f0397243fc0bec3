"""Why there is no model: a minimal set of constraints that cannot all hold."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from causalsat.engine.budget import UndecidedError
from causalsat.engine.search import Search


@dataclass(frozen=True)
class Conflict[Label: Hashable]:
    """These constraints cannot all hold. If `minimal`, then without any one of them the rest can."""

    labels: tuple[Label, ...]
    minimal: bool


def _shrinking[Label: Hashable](
    suspects: list[Label], blamed: Callable[[list[Label], list[Label]], list[Label] | None], growth: int
) -> Iterator[tuple[list[Label], list[Label]]]:
    """The steps of shrinking a conflict by deletion: the members known to be needed, and those still suspected.

    `blamed(needed, suspects)` gives the suspects that are to blame if these still conflict, and otherwise None. Earlier
    suspects are dropped first, in runs that grow by the factor `growth` after a success and halve after a failure.
    """
    needed: list[Label] = []
    run = 1
    while suspects:
        yield needed, suspects
        if (fewer := blamed(needed, suspects[run:])) is not None:
            suspects, run = fewer, run * growth
        elif run > 1:
            run //= 2
        else:
            needed.append(suspects.pop(0))
    yield needed, suspects


def minimal_subset[Label: Hashable](members: Iterable[Label], suffices: Callable[[list[Label]], object]) -> list[Label]:
    """Members that suffice, none of which can be left out. All of them must suffice. Earlier ones are dropped first."""
    *_, (needed, _) = _shrinking(list(members), lambda kept, rest: rest if suffices(kept + rest) else None, growth=2)
    return needed


def conflicts[ModelType, Label: Hashable](
    search: Search[ModelType], labels: Sequence[Label], *assumed: int
) -> Iterator[Conflict[Label]]:
    """Ever smaller conflicts among optional constraints, the last one minimal. Nothing if none is found."""
    switch = {label: search.switch(search.space.constraints[label]) for label in labels}
    decided = True

    def blamed(needed: list[Label], suspects: list[Label]) -> list[Label] | None:
        nonlocal decided
        try:
            if search.find(*assumed, *(switch[label] for label in reversed(suspects + needed))) is None:
                return [label for label in suspects if switch[label] in search.core]
        except UndecidedError:
            decided = False
        return None

    if (core := blamed([], list(labels))) is not None:
        for needed, suspects in _shrinking(core, blamed, growth=2):
            yield Conflict((*needed, *suspects), minimal=decided and not suspects)
            if suspects:
                search.budget.report(f"a conflict of {len(needed) + len(suspects):,} statements")


def shrunk_core[ModelType](search: Search[ModelType], assumed: Sequence[int], core: list[int]) -> list[int]:
    """A part of a core that is minimal by the lemmas learnt so far. The last literals are dropped first."""

    def blamed(needed: list[int], suspects: list[int]) -> list[int] | None:
        found = search.core_by_lemmas([*assumed, *needed, *reversed(suspects)])
        return None if found is None else [literal for literal in suspects if literal in found]

    *_, (needed, _) = _shrinking(core[::-1], blamed, growth=1)
    return needed
