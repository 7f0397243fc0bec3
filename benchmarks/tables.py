"""A table of 200 columns to a dependency graph, beside scipy's tests pair by pair."""

from benchmarks.harness import header, row

DATA = """
import sys, time, itertools, numpy as np
rows, columns = int(sys.argv[1]), int(sys.argv[2])
rng = np.random.default_rng(int(sys.argv[3]))
values = rng.normal(size=(columns, rows))
values[1::2] += values[::2] ** 2
"""
OURS = """
import causalsat, pandas
frame = pandas.DataFrame(values.T, copy=False)
print(sum(pair.dependent for pair in causalsat.observe(frame).environments[0].pairs))
"""
PEER = """
import scipy.stats
print(sum(scipy.stats.{}(x, y).pvalue < 1e-6 for x, y in itertools.combinations(values, 2)))
"""


def run(bench):
    header("rows, columns", "size of the numbers", "causalsat", "pearsonr", "ratio", "spearmanr", "ratio")
    for rows, columns in (10_000, 200), (100_000, 200):
        arguments = rows, columns, bench.rng.randrange(10**6)
        ours = bench.python(DATA + OURS, *arguments)
        assert int(ours.output) - columns // 2 in (0, 1)
        peers = [bench.python(DATA + PEER.format(name), *arguments) for name in ("pearsonr", "spearmanr")]
        row(
            f"{rows:,}, {columns}",
            f"{rows * columns * 8 / 1e6:.0f} MB",
            ours,
            *(cell for peer in peers for cell in (peer, ours.against(peer))),
        )
