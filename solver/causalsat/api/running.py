"""The workers and the checkpoint of one call."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import Context
from functools import partial
from typing import TYPE_CHECKING

from causalsat.core.errors import InputError
from causalsat.core.sections import printable
from causalsat.engine.execution import Execution
from causalsat.formats.files import Location, name_of, read_bytes, write_whole
from causalsat.formats.loading import in_file
from causalsat.formats.outputs import reserve_output

if TYPE_CHECKING:
    from causalsat.engine.checkpoint import Checkpoint

MAX_JOBS = 1024


def _opened(location: Location, problem: object) -> Checkpoint:
    """The checkpoint in this file, or a new one there."""
    from logging import getLogger

    from causalsat.certificates.problems import ENCODING
    from causalsat.engine.checkpoint import Checkpoint, digest

    if location == "-":
        raise InputError("a checkpoint is read as well as written, so it must be a file, not -")
    reserve_output(location, "the checkpoint", None)
    # It is read in a context of its own, so it does not count as an input.
    text = Context().run(read_bytes, location, 2**31) if os.path.exists(location) else None
    with in_file(name_of(location)):
        name, save = digest(json.dumps(problem)), partial(write_whole, location)
        checkpoint = Checkpoint(name, ENCODING, text, save)
    if checkpoint.is_stale:
        note = "%s: the checkpoint is from a release that encoded its problem otherwise, so its work is done again"
        getLogger("causalsat").warning(note, printable(name_of(location)))
    checkpoint.save()
    return checkpoint


def running(
    jobs: int,
    scheduler: str | None,
    checkpoint: Location | None,
    problem: Callable[[], object],
    *,
    may_split: bool = True,
) -> AbstractContextManager[None]:
    """A block whose work runs on these workers, and is kept in this checkpoint.

    `problem` gives the plain data that a checkpoint must have been made for: a document, or a list of claims.
    """
    if type(jobs) is not int or not 1 <= jobs <= MAX_JOBS or (scheduler and jobs > 1):
        raise InputError(f"give either a number of jobs from 1 to {MAX_JOBS:,}, or a scheduler")
    kept, workers = None if checkpoint is None else _opened(checkpoint, problem()), None
    if jobs > 1 or scheduler:
        from causalsat.engine.workers import Workers

        workers = Workers(jobs, scheduler)
    return Execution(workers, kept, may_split).in_force()
