"""The cases of the sweep on measurement models, DAGs and claims: little, some and much evidence, sparse and dense."""

from itertools import combinations

import causalsat
from benchmarks.dags import random_dag
from benchmarks.measurement import random_maximal_model
from benchmarks.screens import real_screen

DENSITIES = {"independent": 0, "sparse": 1, "dense": 2}  # edges for each latent, before the model is made maximal
THEOREM = ["--assume", "maximal", "--show", "subset_condition"]


def _models(rng, latents):
    return {kind: random_maximal_model(rng, latents, 3 * latents, edges) for kind, edges in DENSITIES.items()}


def _evidence(rng, latents):
    models = _models(rng, latents)
    for kind, model in models.items():
        yield f"complete, {kind}", causalsat.observe(model).to_json()
    for kind, shifts in ("hard", False), ("soft", True):
        yield f"{kind} screen" + ", no shifts" * (not shifts), real_screen(rng, models["sparse"], kind, shifts)
    screen = real_screen(rng, models["sparse"], "hard", shifts=True)
    yield "two environments", screen | {"environments": screen["environments"][:2]}
    yield "inconsistent", screen | {"assume": {"interventions": "soft"}}


def _searches(rng):
    for latents in 5, 20:
        for kind, document in _evidence(rng, latents):
            ends = ["H1", "H2"] if kind != "two environments" else ["H1"]
            for verb, arguments in ("solve", []), ("why", ends), ("plan", []):
                yield verb, f"{latents} latents", kind, document, arguments
    for kind, edges in ("independent", 0), ("sparse", 1):
        document = causalsat.observe(random_maximal_model(rng, 100, 500, edges)).to_json()
        yield "solve", "100 latents", f"complete, {kind}", document, []
    for kind, model in _models(rng, 5).items():
        yield "recheck", "5 latents", kind, causalsat.observe(model).to_json(), []


def _on_models(rng):
    for kind, model in _models(rng, 40).items():
        other = causalsat.MeasurementModel(model.children, model.latent_edges[1:]).to_json()
        verbs = {"check": [], "observe": [], "compare": [other], "convert": ["--to", "dagitty"], "draw": []}
        for verb, arguments in (verbs | {"simulate": ["--rows", 100]}).items():
            yield verb, "40 latents", kind, model.to_json(), arguments


def _at_the_limits():
    model = causalsat.MeasurementModel({f"H{h}": [f"X{5 * h + x}" for x in range(5)] for h in range(1000)})
    yield "check", "1000 latents", "independent", model.to_json(), []
    yield "solve", "1000 latents", "complete, independent", causalsat.observe(model).to_json(), []


def _dag(rng, size, edges):
    names = list(map(str, range(size)))
    return causalsat.Dag(names, rng.sample(list(combinations(names, 2)), edges))


def _on_dags(rng):
    for kind, dag in {"sparse": random_dag(rng, 1000), "dense": _dag(rng, 1000, 20_000)}.items():
        (other,) = causalsat.check(dag, equivalence="markov", sample=1).samples
        yield "check", "1000 nodes", kind, dag.to_json(), []
        yield "compare", "1000 nodes", kind, dag.to_json(), [other.to_json()]
    for kind, edges in ("sparse", 60), ("dense", 200), ("half of all pairs", 600):
        yield "draw", "50 nodes", kind, _dag(rng, 50, edges).to_json(), []


def _claims():
    false = ["--assume", "maximal", "--show", "pure_children"]
    yield "prove", "5 latents", "a theorem", None, [*THEOREM, "--latents", 5]
    yield "prove", "5 latents", "a false claim", None, [*false, "--latents", 5]
    for name in "pure_children", "has_imaginary_subset":
        yield "find", "4 latents", name, None, ["--assume", "maximal", "--assume", name, "--latents", 4, "--list", 3]
    yield "weaken", "3 latents", "a theorem", None, [*THEOREM, "--assume", "single_source", "--latents", 3]
    yield "weaken", "3 latents", "all properties", None, ["--show", "subset_condition", "--latents", 3, "--observed", 4]


def cases(rng):
    for some in _searches(rng), _on_models(rng), _at_the_limits(), _on_dags(rng), _claims():
        yield from some
