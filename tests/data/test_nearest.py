"""The nearest fit, against brute force."""

import json
import random
from itertools import combinations, product

import pytest
from oracles import brute, mixed
from oracles.brute import Model

import causalsat
from benchmarks.nearest import noisy

NAMES = ["v0", "v1", "v2"]
GRAPHS = mixed.graphs(NAMES)


def overruled(edges, document):
    def under(experiment, intervened):
        return sum(
            weight[0] if weight else 10**6
            for key in ("independent", "dependent")
            for x, y, given, *weight in experiment.get(key, ())
            if mixed.separated(edges, frozenset(intervened), x, y, frozenset(given)) != (key == "independent")
        )

    if not mixed.fits(edges, document | {"experiments": []}):
        return 10**6
    return sum(
        min(
            under(experiment, target)
            for target in (
                [(), *zip(experiment["observed"])]
                if experiment["intervened"] == "unknown"
                else [experiment["intervened"]]
            )
        )
        for experiment in document["experiments"]
    )


@pytest.mark.parametrize("seed", range(25))
def test_graphs_on_three_variables(seed):
    rng = random.Random(seed)
    model = mixed.random_model(rng, 3, numbers=False)
    document = causalsat.observe(model, experiments=mixed.random_design(rng, NAMES, 3)).to_json()
    for experiment in document["experiments"]:
        for key, statement in [(word, s) for word in ("independent", "dependent") for s in experiment.pop(word, ())]:
            weight = [rng.randrange(1, 6)] * (rng.random() < 0.9)
            experiment.setdefault(rng.choice(["independent", "dependent"]) if rng.random() < 0.4 else key, []).append(
                statement + weight
            )
        if rng.random() < 0.2:
            experiment |= {"intervened": "unknown", "observed": experiment["intervened"] + experiment["observed"]}
    document["assume"] = {"acyclic": seed % 3 == 0, "confounding": seed % 4 > 0}
    costs = {graph: overruled(graph, document) for graph in GRAPHS}
    least, answer = min(costs.values()), causalsat.solve(document, limit="all", margins=True)
    if least >= 10**6:
        assert answer.verdict == "inconsistent"
        return
    found, best = answer.to_json(), mixed.edges_of(answer.models[0])
    assert (found["cost"], found["optimal"], sum(statement["weight"] for statement in found["overruled"])) == (
        least,
        True,
        least,
    )
    assert set(map(mixed.edges_of, answer.models)) == {graph for graph, cost in costs.items() if cost == least}
    for entry in found["edges"]:
        edge = entry["type"], entry["from"], entry["to"]
        other = min(cost for graph, cost in costs.items() if (edge in graph) != (edge in best))
        assert entry["margin"] == (other - least if other < 10**6 else None)


@pytest.mark.parametrize(("size", "seed", "cost"), [(5, 1, 2642), (6, 1, 9140), (7, 0, 20719)])
def test_the_optimum_is_clingos(size, seed, cost):
    answer = causalsat.solve(noisy(random.Random(seed), size))
    assert (answer.cost, answer.optimal) == (cost, True)


def test_margins_come_on_request_and_change_nothing_else(run, saved):
    path = saved(json.dumps(noisy(random.Random(3), 4)))
    plain, full = (json.loads(run("solve", path, "--json", *more)[1]) for more in ([], ["--margins"]))
    assert {edge["margin"] for edge in plain["edges"]} == {None}
    assert all(edge["margin_exact"] and (edge["margin"] == 0) == (edge["status"] == "open") for edge in full["edges"])
    assert [edge | {"margin": None, "margin_exact": None} for edge in full["edges"]] == plain["edges"]
    assert "margin" not in run("solve", path)[1]
    assert "A margin is" in run("solve", path, "--margins")[1]


def test_only_the_best_fits_are_counted():
    experiment = {"intervened": [], "observed": NAMES, "dependent": [["v0", "v1", [], 2], ["v0", "v2", ["v1"], 1]]}
    document = {"kind": "experiments", "variables": NAMES, "experiments": [experiment]}
    experiment["independent"] = [["v0", "v1", [], 1]]
    assert causalsat.solve(document, count=True).count == sum(overruled(graph, document) == 1 for graph in GRAPHS)


def test_nothing_is_settled_by_a_graph_that_is_not_proved_the_best(run, saved):
    document = noisy(random.Random(1), 7)
    a, b, *_ = document["variables"]
    document["require"] = [[a, b]]
    code, out, _ = run("solve", saved(json.dumps(document)), "--effort", 0.01, "--json")
    found = json.loads(out)
    assert (code, found["verdict"], found["optimal"], found["stopped"]) == (0, "ambiguous", False, None)
    assert [(entry["from"], entry["to"]) for entry in found["edges"] if entry["status"] != "open"] == [(a, b)]
    assert found["cost"] >= 17004


def distance(family, environments, complete):
    def cost(graph, environment):
        pairs = {frozenset(f"X{x + 1}" for x in pair) for pair in graph}
        return sum(
            w
            for key in environment
            for x, y, w in environment[key]
            if (frozenset((x, y)) in pairs) != (key == "dependent")
        )

    return min(
        (
            sum(map(cost, chosen, environments))
            for chosen in product(family, repeat=len(environments))
            if not complete or set(chosen) == set(family)
        ),
        default=10**6,
    )


def weighted(rng, observed, number):
    environments = [{"dependent": [], "independent": []} for _ in range(number)]
    for environment in environments:
        for pair in combinations(observed, 2):
            environment[rng.choice(list(environment))] += [[*pair, rng.randrange(1, 9)]] * (rng.random() < 0.9)
    return {"kind": "clique-families", "observed": observed, "environments": environments, "penalty": 2}


@pytest.mark.parametrize("seed", range(12))
def test_measurement_models_on_four_variables(seed):
    rng = random.Random(seed)
    document = weighted(rng, ["X1", "X2", "X3", "X4"], 1 + seed % 3)
    families = brute.by_family(brute.visible_models(4))
    costs = {}
    for family, models in families.items():
        price = distance(family, document["environments"], complete=True)
        costs |= {model: price + 2 * len(model.children) for model in models if price < 60}
    least, answer = min(costs.values()), causalsat.solve(document | {"max_latents": 4}, limit="all")
    assert (answer.cost + answer.penalty, answer.optimal) == (least, True)
    expected = {model.shape() for model, cost in costs.items() if cost == least and brute.PROPERTIES["maximal"](model)}
    assert {Model.of(model).shape() for model in answer.models} == expected


@pytest.mark.parametrize("seed", range(16))
def test_other_assumptions_hold_of_the_best_fit(seed):
    rng = random.Random(seed)
    name = rng.choice(["pure_children", "single_source", "sparse", "subset_condition"])
    assume = {name: True, "complete_targets": seed % 2 == 0}
    answer = causalsat.solve(weighted(rng, list("abcde"), 3), assume=assume, max_latents=3)
    assert answer.optimal
    assert all(causalsat.check(model).properties[name] for model in answer.models)


def test_no_latent_is_settled_by_a_fit_that_is_not_proved_the_best():
    answer = causalsat.solve(weighted(random.Random(0), list("abcdefgh"), 3), effort=0.001)
    assert (answer.verdict, answer.optimal, answer.stopped) == ("ambiguous", False, None)
    assert {latent.status for latent in answer.latents} | {link.adjacent for link in answer.links} == {"open"}
    assert "--effort 10" in str(answer)


def test_a_stray_edge_gets_no_latent_of_its_own():
    pairs = list(combinations("abcdef", 2))
    together = [[x, y, 10] for x, y in pairs if (x < "d") == (y < "d")] + [["a", "f", 1]]
    apart = [[x, y, 10] for x, y in pairs if (x < "d") != (y < "d") and (x, y) != ("a", "f")]
    document = {"kind": "clique-families", "environments": [{"dependent": together, "independent": apart}]}
    found = causalsat.solve(document).to_json()
    assert [model["children"] for model in found["models"]] == [{"H1": list("abc"), "H2": list("def")}]
    assert (found["cost"], found["penalty"], found["overruled"][0]["pair"]) == (1, 10, ["a", "f"])
    assert {edge["margin"] for edge in found["margins"]} == {None}
    # In the other clique, a loses two dependences of 10, breaks two independences of 10, and mends the stray edge.
    assert "H1 -> a  margin at most 39" in str(causalsat.solve(document, margins=True))
