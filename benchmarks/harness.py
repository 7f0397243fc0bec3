"""Running and measuring whole processes, and printing the figures as Markdown tables."""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
# A child starts out with its parent's peak memory on record, so a small launcher starts it and reports its peak.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
usage = os.wait4(child, 0)[2]
print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str
    finished: bool

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB" if self.finished else f"over {self.seconds:.0f} s"

    @property
    def json(self):
        return json.loads(self.output)

    def against(self, peer):
        """How many times faster than the peer."""
        return "" if peer is None else f"{'' if peer.finished else 'over '}{peer.seconds / self.seconds:.1f}"


@dataclass
class Bench:
    scratch: Path
    shared: Path
    rng: random.Random
    timeout: float
    asp: Path | None
    peers: str
    only: Sequence[str] = ()
    program = sys.executable, "-m", "causalsat"

    def process(self, *command, cwd=None):
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            start = time.perf_counter()
            child = subprocess.Popen(launch, stdout=out, stderr=err, cwd=cwd, start_new_session=True)
            alarm = threading.Timer(self.timeout, os.killpg, (child.pid, 9))
            alarm.start()
            child.wait()
            alarm.cancel()
            if child.returncode < 0:
                return Run(time.perf_counter() - start, 0, "", finished=False)
            out.seek(0)
            err.seek(0)
            *complaints, figures = err.read().splitlines()
            if any(line.startswith(("Traceback", "causalsat:")) for line in complaints):
                raise RuntimeError("\n".join(complaints))
            return Run(*map(float, figures.split()), out.read(), finished=True)

    def causalsat(self, *arguments):
        return self.process(*self.program, *arguments, "--json")

    def python(self, code, *arguments):
        return self.process(sys.executable, "-c", code, *arguments)

    def yardstick(self, code, *arguments):
        """Run code that imports the rough reference solvers; None if they are not there."""
        if (self.shared / "yardsticks").is_dir():
            return self.process(sys.executable, "-B", "-c", code, *arguments, cwd=self.shared)
        return None

    def peer(self, package, code, *arguments):
        """Run code that needs another project's package; None if that is not installed."""
        if subprocess.run(
            [self.peers, "-c", f"import importlib.util as u; exit(not u.find_spec({package!r}))"]
        ).returncode:
            return None
        return self.process(self.peers, "-c", code, *arguments)

    def clingo(self, document, *options):
        """Run the published ASP encoding; None if it was not given."""
        return self.asp and self.process(self.peers, ROOT / "benchmarks/asp.py", self.asp, document, *options)

    def save(self, document, name="input.json"):
        path = self.scratch / name
        path.write_text(json.dumps(document))
        return path


def cases(name):
    return json.loads((ROOT / "tests/cases" / f"{name}.json").read_text())["cases"]


def row(*cells):
    print("| " + " | ".join("" if cell is None else str(cell) for cell in cells) + " |", flush=True)


def header(*titles):
    row(*titles)
    row(*["---"] * len(titles))
