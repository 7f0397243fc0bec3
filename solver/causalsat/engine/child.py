"""A call in a process of its own, for native code that cannot be interrupted. This file is also the child's program."""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

_PR_SET_PDEATHSIG = 1


class ChildError(Exception):
    """The child ended with no result. The message is the last line that it wrote to standard error."""


def in_child[Result](function: Callable[..., Result], *arguments: object, tick: Callable[[], None]) -> Result:
    """Call a function in a child process, which is killed as soon as `tick` raises or this process is interrupted.

    The child runs the function's file alone, to start quickly, so that file should import nothing of causalsat.
    """
    import subprocess
    import tempfile

    command = [sys.executable, "-P", __file__, str(os.getpid()), function.__code__.co_filename, function.__name__]
    with tempfile.TemporaryFile() as given:
        pickle.dump(arguments, given)
        given.seek(0)
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            try:
                streams = None
                while streams is None:
                    tick()
                    with suppress(subprocess.TimeoutExpired):
                        streams = child.communicate(timeout=0.1)
            finally:
                child.kill()
                child.wait()
    if child.returncode or not streams[0]:
        last_words = streams[1].decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildError(last_words or f"its process ended with status {child.returncode}")
    result: Result = pickle.loads(streams[0])
    return result


def _serve(parent: str, file: str, name: str) -> None:
    import ctypes
    import runpy

    if sys.platform == "linux":  # there the child ends with its parent, however that is killed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != int(parent):
            return
    with open(os.dup(1), "wb") as results:
        os.dup2(2, 1)  # what a library prints is no part of the result
        pickle.dump(runpy.run_path(file)[name](*pickle.load(sys.stdin.buffer)), results)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
    os._exit(0)  # the parent is waiting, and need not wait for tidying up
