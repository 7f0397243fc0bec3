"""The command line: parse, call the Python API, print."""

import gc
import io
import json
import os
import shlex
import sys
from collections.abc import Sequence
from time import monotonic
from typing import Any

import causalsat
from causalsat.api.desk import picture_format
from causalsat.cli.commands import parser
from causalsat.cli.options import READING
from causalsat.engine.budget import Progress, StoppedError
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


def _call(command: str, given: dict[str, Any], progress: Progress | None) -> Any:
    """The API's function, on the files loaded as the options say."""
    function = given.pop("run", None) or getattr(causalsat, command)
    sources = [given.pop(key) for key in ("source", "second") if key in given]
    sources = [one[0] if isinstance(one, list) and len(one) == 1 else one for one in sources]
    given |= {key: dict(given[key]) for key in ("assume", "intervened") if key in given and command != "prove"}
    given |= {"out": given.pop("target")} if "target" in given else {}
    code = function.__code__
    takes = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    if reading := {key: given.pop(key) for key in READING if key in given and key not in takes}:
        sources = [causalsat.load(one, **reading) for one in sources]
    if given.pop("answer", False):
        sources = [causalsat.solve(sources[0], timeout=given.get("timeout"), progress=progress)]
    limits = {"timeout": given.pop("timeout", None), "progress": progress}
    return function(*sources, **given, **{key: value for key, value in limits.items() if key in takes})


def _answer(command: str, given: dict[str, Any], words: Sequence[str]) -> int:
    as_json, picture, report = (given.pop(key, None) for key in ("json", "picture", "report"))
    is_saved, wants_certificate = {"out", "target"} & given.keys(), "certificate" in given
    for out, form in (picture, None), (report, "svg"):
        if out:
            picture_format(out, form)
    if command == "draw" and given.get("to") in ("png", "pdf") and not is_saved:
        raise InputError(f"a {given['to']} file cannot be printed; give -o PATH")
    status = _StatusLine()
    try:
        answer = _call(command, given, status if sys.stderr.isatty() else None)
    finally:
        status.clear()
    if as_json or not is_saved:
        _print(json.dumps(answer.to_json()) if as_json and getattr(answer, "format", "") != "json" else str(answer))
    for note in getattr(answer, "notes", ()) if isinstance(answer, Document) else ():
        _complain(note)
    if wants_certificate and not _is_certified(answer):
        _complain("no certificate was written, because there is no finished propositional proof to save")
    if report:
        causalsat.save_report(answer, report, shlex.join(["causalsat", *words]))
    try:
        if picture:
            causalsat.draw(answer, out=picture)
    except InputError as error:
        _complain(f"no picture was written: {error}")
    return exit_code(answer)


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    given = vars(parser(words[0] if words else None).parse_args(words))
    sys.set_int_max_str_digits(0)  # the size of a class can have thousands of digits
    try:
        return _answer(given.pop("command"), dict(given), words)
    except InputError as error:
        _complain(str(error))
        return BAD_INPUT
    except (StoppedError, TooLargeError, KeyboardInterrupt) as stop:
        reason = str(stop) or "it was interrupted"
        _complain(f"no answer, because {reason}")
        if given.get("json"):
            _print(json.dumps({"verdict": "unknown", "stopped": reason}))
        return CUT_SHORT


def program() -> None:
    """The process ends without tidying up: freeing a large formula one object at a time can take seconds."""
    gc.set_threshold(100_000, 20, 20)
    code = main()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
