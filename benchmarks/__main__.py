"""Time causalsat, whole process, beside whichever peers are present: python -m benchmarks [SUITE ...]"""

import argparse
import compileall
import os
import platform
import random
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import ROOT, Bench

SUITES = [
    "startup",
    "sweep",
    "counting",
    "measurement",
    "screens",
    "advice",
    "dags",
    "proofs",
    "structure",
    "coefficients",
    "nearest",
    "tables",
]
SUITES += [
    "theorems",
    "against_alloy",
    "plans",
    "effects",
    "estimates",
    "factors",
    "real_data",
    "workers",
    "recovery",
    "census",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the folder of yardsticks and data")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="for the fresh inputs (default: random)")
parser.add_argument("--timeout", type=float, default=120, help="seconds for each process")
parser.add_argument("--asp", type=Path, help="hej_cyclic.pl of caus-am/sigmasep, to run on clingo")
parser.add_argument(
    "--peers", default=sys.executable, help="a Python that has clingo, medil, causal-learn, gies, y0 and ananke"
)
parser.add_argument("--only", nargs="+", default=(), metavar="WORD", help="in the sweep, the cases with these words")
arguments = parser.parse_args()

os.environ["OPENBLAS_NUM_THREADS"] = "1"
for folder in ("solver", "encodings"):
    compileall.compile_dir(ROOT / folder, quiet=1)
print(f"Python {platform.python_version()} on {platform.machine()}, seed {arguments.seed}")
with tempfile.TemporaryDirectory() as scratch:
    for suite in arguments.suites or SUITES:
        print(f"\n## {suite}\n")
        places = Path(scratch), arguments.shared.resolve()
        options = arguments.timeout, arguments.asp, arguments.peers, arguments.only
        bench = Bench(*places, random.Random(arguments.seed), *options)
        import_module(f"benchmarks.{suite}").run(bench)
