"""What the command line writes to the terminal, with users' text kept as text."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic

from causalsat.core.sections import printable
from causalsat.engine.budget import Progress
from causalsat.formats.files import write_whole

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def tell(text: str) -> None:
    """Write to standard error. If that is closed or full, the exit code must say it all."""
    with suppress(OSError):
        if sys.stderr:
            print(text, end="", file=sys.stderr, flush=True)


def complain(message: str) -> None:
    tell(f"causalsat: {printable(message)}\n")


def show(text: str) -> None:
    """Write to standard output, with control characters spelt out."""
    text, changes = _CONTROL.subn(lambda control: printable(control[0]), text)
    write_whole("-", text + "\n")
    if changes:
        complain("control characters in names are spelt out here; -o PATH saves the names as they are")


def mute_dask() -> None:
    """Silence Dask's loggers.

    They log many tracebacks when the scheduler is lost, which the answer says in one line.
    """
    import logging

    for name in "distributed.client", "distributed.batched", "distributed.core", "tornado.application", "asyncio":
        logging.getLogger(name).disabled = True


def _draw(line: str) -> None:
    """Replace the terminal's last line. It takes no lock of the stream's, which a forked worker could find held."""
    with suppress(OSError):
        os.write(sys.stderr.fileno(), f"\r\x1b[K{line}".encode(sys.stderr.encoding, "replace"))


@contextmanager
def status_line() -> Iterator[Progress | None]:
    """The time taken and the latest progress on one line of the terminal, if there is one.

    A thread redraws it, so the time runs on while a long step has nothing to report.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from threading import Event, Thread

    may_be_typing = "-" in sys.argv and sys.stdin and sys.stdin.isatty()
    start, latest, done = monotonic(), deque([] if may_be_typing else ["working"], maxlen=1), Event()

    def redraw() -> None:
        line = ""
        while not done.wait(0.5):
            if latest:
                _draw(line := f"{monotonic() - start:.0f} s: {printable(latest[0])[:70]}")
        if line:
            _draw("")

    (drawing := Thread(target=redraw, daemon=True)).start()
    try:
        yield latest.append
    finally:
        done.set()
        drawing.join()
