"""Where independent tasks run: here, in local processes, or on a cluster. The last two are one Executor interface."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack
from time import monotonic
from typing import Any

from causalsat.engine.budget import Budget, StoppedError
from causalsat.values.errors import InputError
from causalsat.values.extras import extra

Task = Callable[[Any, Budget], Any]
RESTARTS = 5


def _start_worker() -> None:
    """Ctrl-C is the parent's business, and a worker does not outlive it."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


class _Watchful(Budget):
    """A task on a cluster cannot be killed, so it looks now and then whether it is still wanted."""

    def __init__(self) -> None:
        super().__init__()
        self.is_unwanted: Callable[[], bool] = bool
        self._next_look = 0.0

    def check(self) -> None:
        if self.stopped:
            raise StoppedError(self.stopped)
        if monotonic() > self._next_look:
            if self.is_unwanted():
                raise StoppedError("it was cancelled")
            self._next_look = monotonic() + 0.3


_local = threading.local()


def _run(task: Task, argument: Any, cancelled: Any) -> Any:
    """Each thread keeps one budget, because the solver that it keeps between tasks holds on to it."""
    budget = _local.__dict__.setdefault("budget", _Watchful())
    budget.is_unwanted, budget.stopped = cancelled.is_set if cancelled else bool, None
    return task(argument, budget)


class Workers:
    """They start when first needed, and `close` leaves none running."""

    def __init__(self, jobs: int, scheduler: str | None) -> None:
        self._jobs, self._scheduler = jobs, scheduler
        self._executor: Executor | None = None
        self._cancelled: Any = None
        self._cleanup = ExitStack()
        if scheduler:
            self._start()

    def _start(self) -> Executor:
        if self._executor is None:
            self._executor = self._connect(self._scheduler) if self._scheduler else self._fork()
        return self._executor

    def _fork(self) -> Executor:
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(self._jobs, initializer=_start_worker)

        def kill() -> None:
            for child in set(multiprocessing.active_children()) - others:
                child.kill()
            pool.shutdown()

        self._cleanup.callback(kill)
        return pool

    def _connect(self, address: str) -> Executor:
        distributed = extra("distributed", "--scheduler")
        try:
            client = self._cleanup.enter_context(distributed.Client(address, timeout=5, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a scheduler at {address}: {error}") from None
        self._cancelled = distributed.Event(client=client)
        self._cleanup.callback(self._cancelled.set)
        self._client = client
        executor: Executor = client.get_executor(pure=False)
        return executor

    def _capacity(self) -> int:
        return sum(self._client.nthreads().values()) if self._scheduler else self._jobs

    def close(self) -> None:
        self._cleanup.close()
        self._executor = None

    def results(self, task: Task, arguments: Sequence[Any], budget: Budget) -> Generator[tuple[int, Any], None, None]:
        """(position, result) as each task ends. If a worker dies, the tasks in hand are started again."""
        waiting, restarts = list(range(len(arguments)))[::-1], 0
        running: dict[Future[Any], int] = {}
        try:
            while waiting or running:
                budget.check()
                try:
                    executor = self._start()
                    for _ in range(min(len(waiting), 2 * max(1, self._capacity()) - len(running))):
                        running[executor.submit(_run, task, arguments[waiting[-1]], self._cancelled)] = waiting[-1]
                        waiting.pop()
                    for future in wait(running, 0.1, FIRST_COMPLETED).done:
                        result = future.result()
                        yield running.pop(future), result
                except BrokenExecutor:
                    if (restarts := restarts + 1) > RESTARTS:
                        raise StoppedError("the workers keep dying, perhaps for lack of memory") from None
                    waiting, running = sorted([*waiting, *running.values()], reverse=True), {}
                    self.close()
                except Exception as error:
                    if isinstance(error, CancelledError | OSError) or type(error).__module__.startswith("distributed"):
                        raise StoppedError(f"the workers failed: {str(error)[:200]}") from None
                    raise
        finally:
            if running:
                self.close()
