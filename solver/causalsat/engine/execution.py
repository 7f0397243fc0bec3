"""Where the work of a call runs, and what is kept of it. Like the time limit, that holds for all of the call."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from causalsat.engine.budget import Budget

if TYPE_CHECKING:
    from causalsat.engine.checkpoint import Checkpoint
    from causalsat.engine.workers import Workers


class Execution(NamedTuple):
    """The workers and the checkpoint, if any. A search `may_split` into cubes unless a certificate needs its lemmas."""

    workers: Workers | None = None
    checkpoint: Checkpoint | None = None
    may_split: bool = True

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Make it the current one for the block. Afterwards the checkpoint is saved, and no worker is left running."""
        with ExitStack() as afterwards:
            afterwards.callback(_current.reset, _current.set(self))
            if self.workers:
                afterwards.callback(self.workers.close)
            if self.checkpoint:
                afterwards.callback(self.checkpoint.save)
            yield


_current: ContextVar[Execution | None] = ContextVar("execution", default=None)
_kept = threading.local()


def current_execution() -> Execution:
    """That of the enclosing call. Outside any, work runs in place and nothing is kept."""
    return _current.get() or Execution()


def _on_worker[Argument, Result](
    task: Callable[[Argument, Budget], Result], argument: Argument, budget: Budget
) -> Result:
    """Run a task in place. A forked worker would otherwise use the workers and the checkpoint of its parent."""
    with Execution().in_force():
        return task(argument, budget)


def spread[Argument, Result](
    task: Callable[[Argument, Budget], Result], arguments: Sequence[Argument], budget: Budget
) -> Generator[tuple[int, Result]]:
    """(position, result) for each argument, from the workers if there are any and it is not the only one."""
    if len(arguments) > 1 and (workers := current_execution().workers):
        return workers.results(partial(_on_worker, task), arguments, budget)
    return ((position, task(argument, budget)) for position, argument in enumerate(arguments))


@contextmanager
def kept[State](name: str, make: Callable[[], State]) -> Iterator[State]:
    """What a worker keeps from one task to the next of the same name. It is dropped if the task fails."""
    state = vars(_kept).pop(name, None) or make()
    vars(_kept).clear()
    yield state
    vars(_kept)[name] = state


def resumed[Result](
    name: object, parts: int, run: Callable[[list[int]], Generator[tuple[int, Result]]], budget: Budget
) -> Iterator[tuple[int, Result]]:
    """(part, result) for so many parts of some work, in any order. Its `name` must tell it from all other work.

    `run` gives (position, result) for the parts that the checkpoint does not hold, and those are recorded there.
    """
    checkpoint = current_execution().checkpoint
    prefix, done = (checkpoint.prefix(name), checkpoint.done) if checkpoint else ("", {})
    yield from ((part, done[key]) for part in range(parts) if (key := f"{prefix}/{part}") in done)
    left = [part for part in range(parts) if f"{prefix}/{part}" not in done]
    with closing(run(left)) as results:
        for number, (position, result) in enumerate(results, parts - len(left) + 1):
            if parts > 1:
                budget.report(f"part {number:,} of {parts:,}")
            if checkpoint:
                checkpoint.record(f"{prefix}/{left[position]}", result)
            yield left[position], result
