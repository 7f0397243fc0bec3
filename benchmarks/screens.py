"""`solve` on screens that miss latents and hit two at once, against the complete screen of the same model."""

import statistics
import sys
from collections import Counter
from itertools import permutations, product

import causalsat
from benchmarks.harness import ROOT, header, row
from benchmarks.measurement import random_maximal_model
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.properties import Inspection
from causalsat.measurement.worlds import Worlds
from causalsat_encodings.graphs.interventions import NO_INTERVENTION, Intervention

SETTINGS = ("hard", True), ("hard", False), ("either", True), ("soft", True)


def real_screen(rng, model, kind, shifts):
    """A control, and three quarters of the latents. A fifth of the environments hit a second one of those."""
    worlds, hit = Worlds(model), rng.sample(range(len(model.latents)), len(model.latents) * 3 // 4)

    def shown(k, h):
        while True:
            second = rng.choice(hit) if k % 5 == 0 else h
            made = Intervention(1 << h | 1 << second, rng.random() < 0.5 if kind == "either" else kind == "hard")
            if Inspection(model, [world := worlds.under(made, shifts=shifts)]).holds("visible_separations"):
                return ExactEnvironment(model.observed, world.graph, f"drug {k + 1}", shifted=world.shifted)

    control = ExactEnvironment(model.observed, worlds.under(NO_INTERVENTION).graph, "control", control=True)
    document = CliqueFamilies.of([control, *map(shown, range(len(hit)), hit)]).to_json()
    return document | {"assume": {"complete_targets": False, "max_targets": 2, "interventions": kind}}


def _speed(bench, sizes=((20, 5), (50, 2))):
    header(
        "latents, observed",
        "interventions",
        "complete case",
        "screen: median",
        "slowest",
        "ratio: median",
        "worst",
        "latents in all models",
    )
    for latents, count in sizes:
        models = [random_maximal_model(bench.rng, latents, 3 * latents) for _ in range(count)]
        complete = [
            bench.causalsat("solve", bench.save(causalsat.observe(model).to_json())).seconds for model in models
        ]
        for kind, shifts in SETTINGS:
            runs = [
                bench.causalsat("solve", bench.save(real_screen(bench.rng, model, kind, shifts))) for model in models
            ]
            done = [run.json for run in runs if run.finished and not run.json["stopped"]]
            assert all(answer["verdict"] in ("unique", "ambiguous") for answer in done)
            shared = [sum(latent["status"] == "present" for latent in answer["latents"]) for answer in done]
            times, ratios = [run.seconds for run in runs], [run.seconds / own for run, own in zip(runs, complete)]
            row(
                f"{latents}, {3 * latents}",
                kind + ", no shifts" * (not shifts),
                *(
                    f"{seconds:.2f} s"
                    for seconds in (statistics.median(complete), statistics.median(times), max(times))
                ),
                f"{statistics.median(ratios):.1f}",
                f"{max(ratios):.1f}" + f" ({len(runs) - len(done)} unfinished)" * (len(done) < len(runs)),
                f"{min(shared)} to {max(shared)}" if shared else "",
            )


def _agreement(bench):
    """Every model with up to 3 latents and 4 observed variables, up to names, under a random screen of each kind."""
    sys.path.append(str(ROOT / "tests"))
    from oracles import brute, screens

    def shape(model):
        renamings = (dict(enumerate(order)) for order in permutations(model.observed))
        renamed = (tuple(frozenset(map(new.get, own)) for own in model.children) for new in renamings)
        return min(brute.Model(children, model.edges).shape() for children in renamed)

    models, rng = {shape(model): model for size in range(1, 5) for model in screens.small_models(size)}, bench.rng
    header("interventions", "shifts", "maximal", f"answers that are those of brute force, on {len(models)} models")
    for maximal, kind, shifts in product([True, "any"], screens.KINDS, [True, False]):
        verdicts = Counter(
            screens.compare_on(rng, model, kind, rng.choice([1, 2]), shifts, rng.random() < 0.4, maximal)
            for model in models.values()
        )
        row(kind, shifts, maximal, ", ".join(f"{n} {verdict}" for verdict, n in verdicts.most_common()))


def run(bench):
    _speed(bench)
    print()
    _agreement(bench)
