"""Public data sets at default settings, against their reference graphs. They stand beside FCI and GIES."""

import csv
import json
import re

import pandas as pd

from benchmarks.estimates import GIES
from benchmarks.harness import header, row

SACHS_TARGETS = {3: "akt", 4: "pkc", 5: "pip2", 6: "mek", 7: "pip3", 8: "pkc", 9: "pka"}
FCI = """
import contextlib, json, sys, pandas
from causallearn.search.ConstraintBased.FCI import fci
frame = pandas.read_csv(sys.argv[1]).drop(columns="intervened")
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


def ours(title, run, truth):
    """The edges that are present, with the pairs that are linked; and then the arrows of the best fit."""
    answer = run.json
    present = [edge for edge in answer["edges"] if (edge["type"], edge["status"]) == ("directed", "present")]
    arrows, guesses = [(edge["from"], edge["to"]) for edge in present], answer["models"][0]["edges"]
    scored(
        f"{title}: settled{', model rejected' * answer['fit']['rejected']}",
        run,
        arrows + answer["linked"],
        arrows,
        truth,
    )
    scored(f"{title}: best fit", "", guesses, guesses, truth)


def peers(bench, title, table, truth):
    """Both get all the rows, and GIES their targets too."""
    table.to_csv(path := bench.scratch / "table.csv", index=False)
    for name, package, code in ("FCI", "causallearn", FCI), ("GIES", "gies", GIES):
        if peer := bench.peer(package, code, path):
            scored(f"{title}: {name}", peer, *json.loads(peer.output), truth)


def run(bench):
    if not (data := bench.shared / "data").is_dir():
        return
    header("data", "time", "adjacencies right", "in the reference", "arrows right", "in the reference")
    tables = sorted((data / "sachs").glob("*.tsv"))
    truth = set(re.findall(r"(\w+) --> (\w+)", (data / "sachs/truth_20_edges.tetrad.txt").read_text()))
    targets = [f"{tables[k - 1].name}={target}" for k, target in SACHS_TARGETS.items()]
    ours("Sachs", bench.causalsat("solve", *tables, "--intervened", *targets), truth)
    frames = (
        pd.read_csv(path, sep="\t").assign(intervened=SACHS_TARGETS.get(k, "")) for k, path in enumerate(tables, 1)
    )
    peers(bench, "Sachs", pd.concat(frames), truth)
    for k in range(1, 6):
        with open(data / f"dream4_size10/net{k}_gold.tsv") as file:
            truth = {(u, v) for u, v, there in csv.reader(file, delimiter="\t") if there == "1"}
        path = data / f"dream4_size10/net{k}_steady_states.csv"
        ours(f"DREAM4 {k}", bench.causalsat("solve", path, "--target-column", "target", "--drop", "kind"), truth)
        table = pd.read_csv(path).drop(columns="kind").rename(columns={"target": "intervened"}).fillna("")
        peers(bench, f"DREAM4 {k}", table, truth)
    columns = [f"x{i}" for i in range(1, 10)]
    run = bench.causalsat(
        "solve", data / "holzinger_swineford/hs1939.csv", "--columns", *columns, "--assume", "not complete_targets"
    )
    print(f"\nHolzinger and Swineford, in {run}: {run.json['models'][0]}")
