"""The command line: parse, call the Python API, print."""

import gc
import json
import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from inspect import signature
from time import monotonic
from typing import Any, Protocol, runtime_checkable

import causalsat
from causalsat.api.exports import File, reserve_picture, reserve_report
from causalsat.cli.commands import parser
from causalsat.cli.options import LAYOUT, READING
from causalsat.cli.terminal import complain, mute_dask, show, status_line, tell
from causalsat.core.errors import InputError, NoPictureError
from causalsat.core.reportable import Document, Reportable
from causalsat.engine.budget import STOPS, Progress, reason_for
from causalsat.engine.deadline import WINDING_UP, Deadline, time_limit
from causalsat.formats.outputs import reserve_output
from causalsat.formats.reservations import reservations

ANSWERED, REFUTED, BAD_INPUT, CUT_SHORT, CRASHED = range(5)
_interruptions: list[int] = []

Given = dict[str, Any]  # the options on a command line, as argparse parsed them


@runtime_checkable
class _Stoppable(Protocol):
    stopped: str | None


@runtime_checkable
class _Decided(Protocol):
    verdict: str


@runtime_checkable
class _Certifiable(Protocol):
    certificate: str | None


@runtime_checkable
class _Checking(Protocol):
    check: _Decided | None


@runtime_checkable
class _Batch(Protocol):
    proofs: Sequence[_Certifiable]


def exit_code(command: str, answer: object) -> int:
    """The exit code for an answer. An audit counts as answered, whatever it refutes."""
    verdict = answer.verdict if isinstance(answer, _Decided) and command != "audit" else None
    is_wrong = isinstance(answer, _Checking) and answer.check and answer.check.verdict == "wrong"
    if is_wrong or verdict in ("refuted", "vacuous", "rejected"):
        return REFUTED
    is_stopped = isinstance(answer, _Stoppable) and answer.stopped
    return CUT_SHORT if is_stopped or verdict in ("unknown", "proof-only") else ANSWERED


def _is_certified(answer: object) -> bool:
    answers = answer.proofs if isinstance(answer, _Batch) else [answer]
    return any(isinstance(part, _Certifiable) and part.certificate for part in answers)


def _call(command: str, given: Given, progress: Progress | None) -> Any:
    """The answer of the API's function, on the files loaded as the options say."""
    given = dict(given)
    function = given.pop("run")
    sources = [given.pop(key) for key in ("source", "second") if key in given]
    sources = [source[0] if isinstance(source, list) and len(source) == 1 else source for source in sources]
    if "intervened" in given:
        given["intervened"] = dict(given["intervened"])
    takes = signature(function).parameters
    if "data" in given:
        given["data"] = causalsat.load(given["data"], **{key: given.pop(key) for key in LAYOUT if key in given})
    if reading := {key: given.pop(key) for key in READING if key in given and key not in takes}:
        sources = [causalsat.load(source, **reading) for source in sources]
    limits = {"timeout": given.pop("timeout", None), "progress": progress}
    return function(*sources, **given, **{key: value for key, value in limits.items() if key in takes})


def _time_to_draw(deadline: Deadline) -> float:
    """What is left of the time limit; but an answer that was cut short gets a moment for its picture too."""
    return WINDING_UP if _interruptions else max(WINDING_UP, round(deadline.at - monotonic(), 1))


def _drawn_in_time(what: str, draw: Callable[..., File], deadline: Deadline) -> bool:
    """Save a picture or a report of the answer, which has been printed, and say what is missing from it."""
    try:
        if stopped := draw(timeout=_time_to_draw(deadline)).stopped:
            complain(f"the {what} lacks some pictures, because {stopped}")
        return not stopped
    except NoPictureError as error:
        complain(f"no {what} was written: {error}")
        return True
    except STOPS as stop:
        complain(f"no {what} was written, because {reason_for(stop)}")
        return False


def _settle_out(given: Given) -> None:
    """Leave `out` among the options only if the result goes there instead of being printed as text."""
    if "target" in given and given.setdefault("out", target := given.pop("target")) != target:
        raise InputError("give the output once, either as OUT or with -o")
    if given.get("to") not in ("png", "pdf"):
        if given.get("out") == "-":
            del given["out"]
    elif "out" not in given:
        raise InputError(f"a {given['to']} file cannot be printed; give -o PATH")


def _settle_edge(given: Given) -> None:
    """Of `FILE... CAUSE [EFFECT]`, argparse takes all but the last word for files. Two names end it, or else one."""
    *files, last = given["source"]
    if files and "effect" not in given and not (os.path.splitext(last)[1] and os.path.isfile(last)):
        given |= {"source": files, "cause": last, "effect": given["cause"]}


def _text(answer: Reportable | File, as_json: bool) -> str:
    is_json = isinstance(answer, File) and answer.format == "json"
    return json.dumps(answer.to_json()) if as_json and not is_json else str(answer)


def _answer(command: str, given: Given, words: Sequence[str]) -> int:
    _settle_out(given)
    if command == "why":
        _settle_edge(given)
    gives_way = "-" in map(given.get, ("picture", "report", "save", "certificate"))
    as_json, picture, report, solves = (given.pop(key, None) for key in ("json", "picture", "report", "answer"))
    is_printed, deadline = as_json or "out" not in given, Deadline(given.get("timeout"))
    if as_json or (is_printed and not gives_way):
        reserve_output("-", "the answer", None)
    if picture is not None:
        reserve_picture(picture)
    if report is not None:
        reserve_report(report)
    if "scheduler" in given:
        mute_dask()
    code = ANSWERED
    with status_line() as progress:
        if solves:
            reserve_picture(given.get("out"), given.get("to"))
            evidence = {key: given[key] for key in ("source", "timeout", *READING) if key in given}
            with time_limit(deadline.timeout):
                solved = _call("solve", evidence | {"run": causalsat.solve}, progress)
            if solved.stopped:
                complain(f"the answer is incomplete, because {solved.stopped}")
            code, given = exit_code("solve", solved), given | {"source": solved, "timeout": _time_to_draw(deadline)}
        with time_limit(given.get("timeout")):
            answer = _call(command, given, progress)
            # What a search established is printed in full, however late; a document or a table is due in time.
            text = _text(answer, as_json) if is_printed and not isinstance(answer, _Stoppable) else None
    if is_printed:
        text = text or _text(answer, as_json)
        tell(text + "\n") if gives_way else show(text)
    for note in answer.notes if isinstance(answer, Document | File) or command == "simulate" else ():
        complain(note)
    if "certificate" in given and not _is_certified(answer):
        complain("no certificate was written, because there is no finished propositional proof to save")
    drawings = {
        "picture": picture and partial(causalsat.draw, answer, out=picture),
        "report": report and partial(causalsat.save_report, answer, report, shlex.join(["causalsat", *words])),
    }
    for what, draw in drawings.items():
        if draw and not _drawn_in_time(what, draw, deadline):
            code = CUT_SHORT
    return exit_code(command, answer) or code


def _failure(error: BaseException, as_json: bool) -> int:
    """Say why there is no answer, and return the exit code."""
    if _interruptions and not isinstance(error, STOPS):  # a library may have turned Ctrl-C into an error of its own
        error = KeyboardInterrupt()
    if isinstance(error, InputError):
        complain(str(error))
        return BAD_INPUT
    if isinstance(error, STOPS):
        complain(f"no answer, because {reason_for(error)}")
        if as_json:
            with suppress(InputError):
                show(json.dumps({"verdict": "unknown", "stopped": reason_for(error)}))
        return CUT_SHORT
    if os.environ.get("CAUSALSAT_TRACEBACK"):
        import traceback

        tell("".join(traceback.format_exception(error)))
    complain(f"internal error: {type(error).__name__}: {str(error)[:300]} (CAUSALSAT_TRACEBACK=1 shows where)")
    return CRASHED


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    given = vars(parser(words[0] if words else None).parse_args(words))
    sys.set_int_max_str_digits(0)  # the size of a class can have thousands of digits
    try:
        with reservations():
            return _answer(given.pop("command"), dict(given), words)
    except BaseException as error:
        return _failure(error, "json" in given)


def _interrupt(number: int, _: object) -> None:
    _interruptions.append(number)
    raise KeyboardInterrupt


def program() -> None:
    """The entry point.

    It exits without tidying up, as freeing a large formula one object at a time can take seconds.
    """
    gc.set_threshold(100_000, 20, 20)
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass  # no file of the user's may take the place of a standard stream that is closed
    os.close(spare)
    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    code = CRASHED
    try:
        try:
            code = main()
        except SystemExit as stop:  # argparse has printed the help, or the usage and an error
            code = BAD_INPUT if stop.code else ANSWERED
    except BaseException as error:
        code = _failure(error, False)
    finally:
        os._exit(code)
