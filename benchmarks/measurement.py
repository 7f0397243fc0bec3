"""Counting the maximal models of a clique family, beside the rough solver."""

import causalsat
from benchmarks.harness import cases, header, row
from causalsat.measurement.properties import Inspection, maximal_completion

YARDSTICK = """
import json, sys
from yardsticks import measurement, rough_solve
parents, children, size = measurement.parse(json.load(open(sys.argv[1])))
print(len(rough_solve.solve(measurement.fam(parents, children, size), size)[0]))
"""


MEDIL = """
import contextlib, json, sys, time, numpy
from medil.ecc_algorithms import find_clique_min_cover
document = json.load(open(sys.argv[1]))
cliques = document["environments"][0]["cliques"]
members = numpy.array([[x in clique for x in document["observed"]] for clique in cliques])
start = time.perf_counter()
with contextlib.redirect_stdout(sys.stderr):
    find_clique_min_cover((members.T @ members).astype(int))
print(time.perf_counter() - start)
"""


def random_maximal_model(rng, latents, observed, edges_per_latent=1.0):
    """Most latents have a pure child; the other variables have one to three parents."""
    names, chance = [f"H{i + 1}" for i in range(latents)], 2 * edges_per_latent / (latents - 1)
    while True:
        children = {name: [] for name in names}
        for x in range(observed):
            extra = rng.choice([0, 0, 1, 2]) if x >= latents else rng.random() < 0.3
            for parent in {names[x] if x < latents else rng.choice(names), *rng.sample(names, extra)}:
                children[parent].append(f"X{x + 1}")
        edges = [(u, v) for i, v in enumerate(names) for u in names[:i] if rng.random() < chance]
        if model := maximal_completion(Inspection(causalsat.MeasurementModel(children, edges))):
            return model


def compare(bench, title, models):
    ours = theirs = 0
    for model in models:
        evidence = bench.save(causalsat.observe(model).to_json())
        run = bench.causalsat("solve", evidence, "--count", "--list", 0)
        peer = bench.yardstick(YARDSTICK, bench.save(model.to_json(), "model.json"))
        count = run.json["count"] if run.finished else None
        assert not (peer and peer.finished and run.finished) or int(peer.output) == count
        row(f"{title}: {len(model.latents)}, {len(model.observed)}", count, run, peer, run.against(peer))
        ours, theirs = ours + run.seconds, theirs + (peer.seconds if peer else 0)
    if theirs and len(models) > 1:
        row(f"**{title}: total**", "", f"{ours:.2f} s", f"{theirs:.2f} s", f"**{theirs / ours:.1f}**")


def run(bench):
    stored = [causalsat.load(case["model"]) for case in cases("measurement-benchmarks")]
    header("latents, observed", "models", "causalsat", "yardstick", "ratio")
    compare(bench, "stored", [model for model in stored if len(model.latents) in (20, 30)])
    compare(bench, "fresh", [random_maximal_model(bench.rng, m, 3 * m) for m in (20, 20, 20, 20, 30, 30)])
    compare(bench, "stored", [model for model in stored if len(model.latents) == 50])
    print()
    header(
        "latents, observed",
        "verdict, shared features and 10 models",
        "medil's clique cover",
        "of which covering",
        "ratio",
    )
    for _ in range(2):
        path = bench.save(causalsat.observe(random_maximal_model(bench.rng, 40, 200, 0)).to_json())
        ours, peer = bench.causalsat("solve", path), bench.peer("medil", MEDIL, path)
        row(
            "independent: 40, 200",
            ours,
            peer,
            peer and peer.finished and f"{float(peer.output):.2f} s",
            ours.against(peer),
        )
    for _ in range(3):
        path = bench.save(causalsat.observe(random_maximal_model(bench.rng, 100, 500)).to_json())
        ours = bench.causalsat("solve", path)
        outcome = f"{ours}: {ours.json['stopped'] or ours.json['verdict']}" if ours.finished else ours
        row("100, 500", outcome, "", "", "")
