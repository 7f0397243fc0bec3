"""Public data sets at default settings, against their reference graphs. Sachs stands beside causal-learn's FCI."""

import csv
import json
import re

from benchmarks.harness import header, row

SACHS_TARGETS = {3: "akt", 4: "pkc", 5: "pip2", 6: "mek", 7: "pip3", 8: "pkc", 9: "pka"}
FCI = """
import contextlib, json, sys, pandas
from causallearn.search.ConstraintBased.FCI import fci
frame = pandas.concat(pandas.read_csv(path, sep="\\t") for path in sys.argv[1:])
with contextlib.redirect_stdout(sys.stderr):
    marks = fci(frame.to_numpy(), show_progress=False)[0].graph
pairs = [(u, v, marks[i, j], marks[j, i]) for i, u in enumerate(frame) for j, v in enumerate(frame)]
print(json.dumps([[(u, v) for u, v, a, b in pairs if a], [(u, v) for u, v, a, b in pairs if (a, b) == (-1, 1)]]))
"""


def scored(title, run, adjacent, directed, truth):
    adjacent, directed, true_pairs = (
        set(map(frozenset, adjacent)),
        set(map(tuple, directed)),
        set(map(frozenset, truth)),
    )
    row(
        title,
        run,
        f"{len(adjacent & true_pairs)} of {len(adjacent)}",
        len(true_pairs),
        f"{len(directed & truth)} of {len(directed)}",
        len(truth),
    )


def settled(title, run, truth):
    """The adjacencies of one best fit, less confounders where no best fit has an arrow, and the arrows that all best
    fits have.
    """
    model, edges = run.json["models"][0], run.json["edges"]
    directed = [
        (edge["from"], edge["to"]) for edge in edges if (edge["type"], edge["status"]) == ("directed", "present")
    ]
    possible = {
        (edge["from"], edge["to"]) for edge in edges if edge["type"] == "directed" and edge["status"] != "absent"
    }
    scored(
        title, run, model["edges"] + [pair for pair in model["confounded"] if tuple(pair) in possible], directed, truth
    )


def run(bench):
    if not (data := bench.shared / "data").is_dir():
        return
    header("data", "time", "adjacencies right", "in the reference", "arrows right", "in the reference")
    tables = sorted((data / "sachs").glob("*.tsv"))
    truth = set(re.findall(r"(\w+) --> (\w+)", (data / "sachs/truth_20_edges.tetrad.txt").read_text()))
    targets = [f"{tables[k - 1].name}={target}" for k, target in SACHS_TARGETS.items()]
    settled("Sachs: nearest fit", bench.causalsat("solve", *tables, "--intervened", *targets), truth)
    for title, own in ("the baseline", tables[:1]), ("all tables pooled", tables):
        if peer := bench.peer("causallearn", FCI, *own):
            scored(f"Sachs: FCI on {title}", peer, *json.loads(peer.output), truth)
    for k in range(1, 6):
        with open(data / f"dream4_size10/net{k}_gold.tsv") as file:
            truth = {(u, v) for u, v, there in csv.reader(file, delimiter="\t") if there == "1"}
        ours = bench.causalsat(
            "solve", data / f"dream4_size10/net{k}_steady_states.csv", "--target-column", "target", "--drop", "kind"
        )
        intervals = [
            (edge["from"], edge["to"], *edge["estimate"]["interval"]) for edge in ours.json["edges"] if edge["estimate"]
        ]
        clear = [(u, v) for u, v, low, high in intervals if low * high > 0]
        settled(f"DREAM4 {k}: nearest fit", ours, truth)
        scored(f"DREAM4 {k}: interval excludes 0", "", clear, clear, truth)
    columns = [f"x{i}" for i in range(1, 10)]
    ours = bench.causalsat(
        "solve", data / "holzinger_swineford/hs1939.csv", "--columns", *columns, "--assume", "not complete_targets"
    )
    print(f"\nHolzinger and Swineford, in {ours}: {ours.json['models'][0]}")
