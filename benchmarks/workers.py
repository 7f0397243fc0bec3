"""Long searches on one core and on two: the median of three runs each, taken in turn."""

from benchmarks.harness import header, row
from benchmarks.proofs import THEOREM
from benchmarks.theorems import proved


def run(bench):
    header("job", "one process", "two workers", "ratio")
    jobs = {
        "latent projection to 8 nodes": lambda jobs: proved(bench, "projection", 8, jobs),
        "Theorem 4.4 to 7 latents": lambda jobs: bench.causalsat(*THEOREM, "--latents", 7, "--jobs", jobs),
        "`audit separation effects`": lambda jobs: bench.causalsat("audit", "separation", "effects", "--jobs", jobs),
    }
    for title, job in jobs.items():
        pairs = [(job(1), job(2)) for _ in range(3)]
        assert all(one.output == two.output for one, two in pairs if one.finished and two.finished)
        one, two = (sorted(runs, key=lambda run: run.seconds)[1] for runs in zip(*pairs))
        row(title, one, two, f"{one.seconds / two.seconds:.2f}")
