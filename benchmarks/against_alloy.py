"""The six theorems at the largest size that Alloy finishes in a minute, with the better of its MiniSat and Glucose.

Alloy checks that size alone. A size is not tried if the growth between the last two promises over two minutes.
"""

from dataclasses import replace
from itertools import count

from benchmarks.harness import ROOT, header, row
from benchmarks.theorems import THEOREMS, proved
from causalsat.formats.claims import read_claims

MINUTE = 60


def alloy(bench, name, nodes):
    """The faster run, or None if neither finished."""
    best = None
    for solver in "GlucoseJNI", "MiniSatJNI":
        limited = replace(bench, timeout=best.seconds if best else MINUTE)
        model = bench.shared / "yardsticks/theorems.als"
        if (own := limited.process(bench.peers, ROOT / "benchmarks/alloy.py", model, name, nodes, solver)).finished:
            assert own.output.strip() == "holds"
            best = own
    return best


def largest(bench, name):
    last = None
    for nodes in count(5):
        if not (own := alloy(bench, name, nodes)):
            return nodes - 1, last
        if last and own.seconds**2 / last.seconds > 2 * MINUTE:
            return nodes, own
        last = own


def run(bench):
    if not bench.peer("PythonAlloyClient", "") or not bench.yardstick(""):
        return
    header("theorem", "nodes", "causalsat", "Alloy", "ratio")
    for claim in read_claims(THEOREMS):
        nodes, peer = largest(bench, claim.name)
        row(f"`{claim.name}`", nodes, ours := proved(bench, claim.name, nodes), peer, ours.against(peer))
