"""The six theorems of examples/theorems.py, beside a rough encoding written for each. Both do all sizes in scope."""

from benchmarks.harness import ROOT, header, row
from causalsat.formats.claims import read_claims

THEOREMS = ROOT / "examples/theorems.py"
OURS = """
import sys, causalsat
from causalsat.formats.claims import read_claims
path, name, nodes, jobs = sys.argv[1:]
claim = next(claim for claim in read_claims(path) if claim.name == name)
assert causalsat.prove(claim, nodes=int(nodes), jobs=int(jobs)).verdict == "holds"
"""
YARDSTICK = """
import sys
from yardsticks.rough_theorems import holds
assert all(holds(sys.argv[1], nodes) for nodes in range(2, int(sys.argv[2]) + 1))
"""


def proved(bench, name, nodes, jobs=1):
    return bench.python(OURS, THEOREMS, name, nodes, jobs)


def run(bench):
    header("theorem", "nodes", "causalsat", "yardstick", "ratio")
    runs = []
    for name, nodes in ((claim.name, claim.scope.size) for claim in read_claims(THEOREMS)):
        runs.append((ours := proved(bench, name, nodes), peer := bench.yardstick(YARDSTICK, name, nodes)))
        row(f"`{name}`", nodes, ours, peer, ours.against(peer))
    if all(peer for _, peer in runs):
        ours, peer = (sum(run.seconds for run in side) for side in zip(*runs))
        row("**total**", "", f"{ours:.1f} s", f"{peer:.1f} s", f"**{peer / ours:.1f}**")
