"""The proved optimum with 5% of the statements flipped, beside the published ASP encoding on clingo."""

from dataclasses import replace
from statistics import median

from benchmarks.harness import Run, header, row
from benchmarks.structure import evidence, random_case

CONFIGURATIONS = ["--configuration=crafty"], ["--configuration=trendy"], ["--opt-strategy=usc,stratify"]
CASES = {5: 5, 6: 5, 7: 5}
PATIENCE = 6  # seconds for one run of clingo. One that is stopped counts as so long, which favours clingo


def noisy(rng, size):
    """Every statement gets a random weight from 1 to 1,000."""
    document = evidence(random_case(rng, size))
    for experiment in document["experiments"]:
        statements = [(key, statement) for key in ("independent", "dependent") for statement in experiment.pop(key, ())]
        for key, statement in statements:
            flipped = "dependent" if key == "independent" else "independent"
            experiment.setdefault(flipped if rng.random() < 0.05 else key, []).append(
                [*statement, rng.randint(1, 1000)]
            )
    return document


def clingo(bench, path):
    """The quickest configuration on this case. Each is stopped once it has lost, or run out of patience."""
    runs = []
    for options in CONFIGURATIONS if bench.asp else ():
        timeout = min(PATIENCE, bench.timeout, *(run.seconds for run in runs))
        runs.append(replace(bench, timeout=timeout).clingo(path, *options))
    return min(runs, key=lambda run: (not run.finished, run.seconds), default=None)


def case(bench, size):
    """Our run, the same with margins, and clingo's."""
    path = bench.save(noisy(bench.rng, size))
    ours, with_margins = bench.causalsat("solve", path), bench.causalsat("solve", path, "--margins")
    peer = clingo(bench, path)
    costs = {run.json["cost"] for run in (ours, with_margins) if is_proved(run)}
    assert len(costs | ({int(peer.output)} if peer and peer.finished else set())) <= 1
    return ours, with_margins, peer


def is_proved(run):
    return run.finished and run.json["optimal"]


def summary(title, cases, statistic):
    ours, with_margins, peer = (
        Run(statistic(run.seconds for run in runs), max(run.megabytes for run in runs), "", finished=True)
        if all(runs)
        else None
        for runs in zip(*cases)
    )
    over = "over " * any(run and not run.finished for *_, run in cases)
    proved = f"{sum(is_proved(run) for run, *_ in cases)} of {len(cases)}"
    row(title, proved, ours, with_margins, peer and f"{over}{peer.seconds:.2f} s", peer and over + ours.against(peer))


def run(bench):
    header("nodes", "proved", "causalsat", "with margins", "clingo, the best of three configurations", "ratio")
    cases = {}
    for size, number in CASES.items():
        cases[size] = [case(bench, size) for _ in range(number)]
        summary(f"{size}, median", cases[size], median)
    for sizes in [6], [7], [6, 7]:
        summary(f"{' and '.join(map(str, sizes))}, total", [own for size in sizes for own in cases[size]], sum)
