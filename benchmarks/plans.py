"""`plan` against brute force on random problems: does it settle all that any plan does, and at the least cost?"""

import sys
from collections import Counter

from benchmarks.harness import ROOT, header, row

CASES = (3, 9, 300), (4, 7, 50)  # variables, edges that are not forbidden, problems


def run(bench):
    sys.path.append(str(ROOT / "tests"))
    from oracles import plans

    header("variables", "problems that agree", "verdicts", "that need d-separations")
    for size, free, count in CASES:
        answers = [plans.compare(*plans.random_problem(bench.rng, size, free)) for _ in range(count)]
        verdicts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(a.verdict for a in answers).most_common())
        row(size, len(answers), verdicts, sum(len(a.settles) > len(a.determines) for a in answers))

    print()
    header(
        "variables", "situations in which the rules are sound", "numbers that they determine", "that the Jacobian does"
    )
    for size in 3, 4, 5:
        counts = [plans.compare_rules(bench.rng, size) for _ in range(1000)]
        row(size, len(counts), *map(sum, zip(*counts)))
