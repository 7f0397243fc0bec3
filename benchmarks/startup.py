"""A small solve beside the time that importing the SAT library takes."""

from benchmarks.harness import ROOT, header, row


def run(bench):
    def median(job):
        return sorted((job() for _ in range(15)), key=lambda run: run.seconds)[7]

    base = median(lambda: bench.python("import pysat.solvers"))
    small = median(lambda: bench.causalsat("solve", ROOT / "examples/example-10.yaml"))
    header("median of 15", "time", "times the import")
    row("`import pysat.solvers`", f"{base.seconds * 1000:.0f} ms", "")
    row("`solve` on Example 10", f"{small.seconds * 1000:.0f} ms", f"{small.seconds / base.seconds:.1f}")
