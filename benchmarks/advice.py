"""`plan`, `why` and conflicts on screens: their time beside that of `solve`, and their agreement with brute force."""

import sys
from collections import Counter

from benchmarks.harness import ROOT, header, row
from benchmarks.measurement import random_maximal_model
from benchmarks.screens import SETTINGS, real_screen


def _times(bench, path):
    solved = bench.causalsat("solve", path)
    latents = [own["name"] for own in solved.json["latents"] if own["status"] == "present"]
    edge = next((link["latents"] for link in solved.json["links"]), latents[:2])
    commands = ["plan", path], ["why", path, latents[0]], ["why", path, *edge], ["why", path, *edge[::-1]]
    runs = [solved, *(bench.causalsat(*words) for words in commands)]
    runs.append(bench.causalsat("solve", path, "--assume", "complete_targets"))
    assert all(run.finished and not run.json["stopped"] for run in runs)
    return [run.seconds for run in runs]


def _speed(bench, latents=20, count=3):
    header(f"slowest of {count}, {latents} latents", "solve", "plan", "why a latent", "an edge", "reversed", "conflict")
    models = [random_maximal_model(bench.rng, latents, 3 * latents) for _ in range(count)]
    for kind, shifts in SETTINGS:
        times = [_times(bench, bench.save(real_screen(bench.rng, model, kind, shifts))) for model in models]
        row(kind + ", no shifts" * (not shifts), *(f"{max(own):.1f} s" for own in zip(*times)))


def _agreement(bench, count=300):
    sys.path.append(str(ROOT / "tests"))
    from oracles import screen_advice

    header(f"on {count} random screens", "answers that brute force confirms")
    for name in "plans", "why", "diagnosis":
        compare = getattr(screen_advice, f"compare_{name}_at_random")
        found = Counter(own for _ in range(count) for own in compare(bench.rng, 3))
        row(name, ", ".join(f"{number} {what}" for what, number in found.most_common()))


def run(bench):
    _speed(bench)
    print()
    _agreement(bench)
