"""The command line: parse, call the Python API, print."""

import io
import json
import os
import sys
from collections.abc import Sequence
from time import monotonic

from causalsat.cli.commands import parser
from causalsat.engine.budget import StoppedError
from causalsat.report import printable
from causalsat.values.errors import InputError
from causalsat.values.shown import Document, Shown
from causalsat_encodings.circuit import TooLargeError

ANSWERED, REFUTED, BAD_INPUT, CUT_SHORT = range(4)


class _StatusLine:
    """Progress on one line of the terminal, once the work has taken a noticeable time."""

    def __init__(self) -> None:
        self._start = self._last = monotonic()
        self._shown = False

    def __call__(self, message: str) -> None:
        if (now := monotonic()) - self._last > 0.25:
            self._last, self._shown = now, True
            print(f"\r\x1b[K{now - self._start:.0f} s: {printable(message)[:70]}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _complain(message: str) -> None:
    print(f"causalsat: {printable(message)}", file=sys.stderr)


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(text, flush=True)
    except BrokenPipeError:  # as under `| head`; Python would complain again on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_code(answer: Shown) -> int:
    verdict = None if getattr(answer, "is_audit", False) else getattr(answer, "verdict", None)
    if verdict in ("refuted", "vacuous", "rejected"):
        return REFUTED
    return CUT_SHORT if getattr(answer, "stopped", None) or verdict in ("unknown", "proof-only") else ANSWERED


def _is_certified(answer: Shown) -> bool:
    return any(getattr(one, "certificate", None) for one in getattr(answer, "proofs", [answer]))


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    sys.set_int_max_str_digits(0)  # the size of a class can have thousands of digits
    status = _StatusLine()
    arguments.progress = status if sys.stderr.isatty() else None
    try:
        try:
            answer = arguments.run(arguments)
        finally:
            status.clear()
        if arguments.json or not getattr(arguments, "out", None):
            _print(json.dumps(answer.to_json()) if arguments.json else str(answer))
        for note in getattr(answer, "notes", ()) if isinstance(answer, Document) else ():
            _complain(note)
    except InputError as error:
        _complain(str(error))
        return BAD_INPUT
    except (StoppedError, TooLargeError, KeyboardInterrupt) as stop:
        reason = str(stop) or "it was interrupted"
        _complain(f"no answer, because {reason}")
        if arguments.json:
            _print(json.dumps({"verdict": "unknown", "stopped": reason}))
        return CUT_SHORT
    if getattr(arguments, "certificate", None) and not _is_certified(answer):
        _complain("no certificate was written, because there is no finished propositional proof to save")
    return exit_code(answer)
