import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

from causalsat.cli import main

ROOT = Path(__file__).parents[1]

# A shell starts background jobs with Ctrl-C ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


def sized(quick, thorough):
    """The size of a slow test: the second if THOROUGH is set in the environment."""
    return thorough if os.environ.get("THOROUGH") else quick


def cases(name):
    return json.loads((ROOT / "tests/cases" / f"{name}.json").read_text())["cases"]


@pytest.fixture
def run(capsys):
    """Run a command, and return its exit code, output and error output."""

    def command(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return command


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, and return its path."""

    def save(content, name="input.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def started(*arguments, **settings):
    """A command as a process of its own, in a group of its own."""
    command = [sys.executable, "-m", "causalsat", *map(str, arguments)]
    return psutil.Popen(command, **{"stdout": subprocess.PIPE, "text": True, "start_new_session": True} | settings)


def until(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
