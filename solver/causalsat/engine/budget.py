"""Time limits, effort limits, progress and Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import inf
from time import monotonic

from causalsat.core.errors import StoppedError as StoppedError
from causalsat.engine.deadline import deadline_for
from causalsat_encodings.boolean.circuit import Tick, TooLargeError

Progress = Callable[[str], None]
OUT_OF_EFFORT = "the default effort was spent; --timeout allows more"
STOPS = (StoppedError, TooLargeError, KeyboardInterrupt, MemoryError)


def reason_for(stop: BaseException) -> str:
    """Why one of the STOPS ended the work."""
    return "memory ran out" if isinstance(stop, MemoryError) else str(stop) or "it was interrupted"


def ticking[Item](items: Iterable[Item], tick: Tick) -> Iterator[Item]:
    """The items, with a look at the clock before each."""
    for item in items:
        tick()
        yield item


class UndecidedError(Exception):
    """One query could not be decided, though others may be."""


class _OutOfEffortError(Exception):
    pass


class Budget:
    """The time and effort that a call may take, and where its progress is reported.

    Long work calls `check` often, inside a `guard`. Afterwards `stopped` says why it ended early, if it did.
    """

    def __init__(self, timeout: float | None = None, progress: Progress | None = None) -> None:
        self.timeout = timeout
        self._deadline = deadline_for(timeout)
        self._end = self._deadline.at
        self._effort, self._per_check, self._default_effort = inf, 0, inf
        self._progress = progress
        self.stopped: str | None = None

    def check(self) -> None:
        if monotonic() > self._end:
            raise StoppedError(self.stopped or self._deadline.reason)
        if self._per_check:
            self.spend(self._per_check)

    def take[Item](self, items: Iterable[Item], limit: int | None) -> Iterator[Item]:
        """The first `limit` items, or all of them, with a look at the clock after each."""
        for item in islice(items, limit):
            yield item
            self.check()

    def report(self, message: str) -> None:
        if self._progress:
            self._progress(message)

    def spend(self, effort: int) -> None:
        """Count solver steps. Unlike time, they are the same on every run."""
        if self._effort < inf:
            self._effort -= effort
            if self._effort < 0:
                raise _OutOfEffortError
        else:
            self._default_effort -= effort
            if self._default_effort < 0:
                raise StoppedError(OUT_OF_EFFORT)

    def limit_by_default(self, steps: float) -> None:
        """Unless it has a time limit, so many steps stop it as one would. Blocks with their own `effort` are apart."""
        if self.timeout is None:
            self._default_effort = steps

    @contextmanager
    def guard(self) -> Iterator[None]:
        """A block that is left quietly when a limit or Ctrl-C ends it. Later blocks then end at their first check."""
        try:
            yield
        except STOPS as stop:
            self.stopped = self.stopped or reason_for(stop)
            self._end = -inf
            self._deadline.heed()

    @contextmanager
    def effort(self, steps: float, per_check: int = 0) -> Iterator[None]:
        """A block for work that an answer can do without.

        It is left if it needs more steps than these, or is too large. To limit the work outside the solver too,
        each `check` may count as some steps.
        """
        self._effort, self._per_check = steps, per_check
        try:
            yield
        except _OutOfEffortError, TooLargeError:
            pass
        finally:
            self._effort, self._per_check = inf, 0
