"""Where independent tasks run: here, in local processes, or on a cluster. The last two are one Executor interface."""

import logging
import multiprocessing
import os
import signal
import sys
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
from contextlib import ExitStack, suppress
from math import inf
from time import monotonic
from typing import Protocol

from causalsat.core.errors import InputError
from causalsat.core.extras import extra
from causalsat.engine.budget import Budget, StoppedError

RESTARTS = 5
PATIENCE = 5  # seconds, for a scheduler to answer


class _Flag(Protocol):
    """Dask's Event, by which the tasks on a cluster learn that they are no longer wanted."""

    def set(self) -> object: ...
    def is_set(self) -> bool: ...


def _start_worker() -> None:
    """Set up a local worker: it leaves Ctrl-C to its parent, and ends when that does."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


class _Watchful(Budget):
    """A worker's budget. A task on a cluster cannot be killed, so it looks now and then whether it is still wanted."""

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


def _run[Argument, Result](
    task: Callable[[Argument, Budget], Result], argument: Argument, cancelled: _Flag | None
) -> Result:
    """Run one task. Each thread keeps one budget, because the solver that it keeps between tasks holds on to it."""
    budget = _local.__dict__.setdefault("budget", _Watchful())
    budget.is_unwanted, budget.stopped = cancelled.is_set if cancelled else bool, None
    return task(argument, budget)


class Workers:
    """A pool of local processes, or a Dask cluster. They start when first needed, and `close` leaves none running."""

    def __init__(self, jobs: int, scheduler: str | None) -> None:
        self._jobs, self._scheduler = jobs, scheduler
        self.at_most = inf if scheduler else jobs
        self._executor: Executor | None = None
        self._cancelled: _Flag | None = None
        self._is_waiting = False
        self._cleanup = ExitStack()
        if scheduler:
            self._start()

    def _start(self) -> Executor:
        if self._executor is None:
            self._executor = self._connect(self._scheduler) if self._scheduler else self._fork()
        return self._executor

    def _fork(self) -> Executor:
        others = set(multiprocessing.active_children())
        # Forked workers start at once, and do not run the user's script again.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        pool = ProcessPoolExecutor(self._jobs, context, _start_worker)

        def kill() -> None:
            for child in set(multiprocessing.active_children()) - others:
                child.kill()
            pool.shutdown()

        self._cleanup.callback(kill)
        return pool

    def _connect(self, address: str) -> Executor:
        distributed = extra("distributed", "--scheduler")
        try:
            client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a scheduler at {address}: {error}") from None
        self._client, self._cancelled = client, distributed.Event(client=client)
        self._cleanup.callback(self._disconnect)
        executor: Executor = client.get_executor(pure=False)
        return executor

    def _disconnect(self) -> None:
        """Cancel the tasks and leave the cluster. Errors are ignored, as a lost scheduler must not cost the answer."""
        with suppress(Exception):
            if self._cancelled and not self._is_cut_off():
                self._client.sync(self._cancelled.set, callback_timeout=1.5)
        with suppress(Exception):
            self._client.close(timeout=1)

    def _is_cut_off(self) -> bool:
        return bool(self._scheduler) and self._client.status != "running"

    def _capacity(self) -> int:
        if not self._scheduler:
            return self._jobs
        if self._is_cut_off():
            raise ConnectionError
        threads: int = sum(self._client.nthreads(callback_timeout=6 * PATIENCE).values())
        if not threads and not self._is_waiting:
            logging.getLogger("causalsat").warning(
                "causalsat: waiting for a worker to join the scheduler; start one with: dask worker %s", self._scheduler
            )
        self._is_waiting = not threads
        return threads

    def close(self) -> None:
        self._cleanup.close()
        self._executor = None

    def results[Argument, Result](
        self, task: Callable[[Argument, Budget], Result], arguments: Sequence[Argument], budget: Budget
    ) -> Generator[tuple[int, Result]]:
        """Run the task on each argument, and yield (position, result) as each ends.

        A dead worker's tasks start again.
        """
        waiting, restarts = list(range(len(arguments)))[::-1], 0
        running: dict[Future[Result], int] = {}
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
                    if self._is_cut_off() or (self._scheduler and isinstance(error, OSError)):
                        raise StoppedError(f"the scheduler at {self._scheduler} was lost") from None
                    if isinstance(error, CancelledError | OSError) or type(error).__module__.startswith("distributed"):
                        raise StoppedError(f"the workers failed: {str(error)[:200]}") from None
                    raise
        finally:
            if running:
                self.close()
