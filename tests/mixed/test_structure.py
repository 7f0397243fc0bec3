"""Mixed graphs from statements of independence, against brute force."""

import json
import random
from collections import Counter
from itertools import combinations

import networkx as nx
import pytest
from conftest import ROOT, cases, sized
from oracles import mixed
from oracles.brute import subsets

import causalsat

NAMES = ["v0", "v1", "v2"]
GRAPHS = mixed.graphs(NAMES)


def random_document(rng):
    model = mixed.random_model(rng, 3, numbers=False)
    document = causalsat.observe(model, experiments=mixed.random_design(rng, NAMES, rng.randrange(1, 4))).to_json()
    for experiment in document["experiments"]:
        statements = [
            (key, s) for key in ("independent", "dependent") for s in experiment.pop(key, ()) if rng.random() < 0.8
        ]
        for key, statement in statements:
            experiment.setdefault(rng.choice(["independent", "dependent"]) if rng.random() < 0.08 else key, []).append(
                statement
            )
        if rng.random() < 0.25:
            experiment |= {"intervened": "unknown", "observed": experiment["intervened"] + experiment["observed"]}
    options = {"acyclic": True, "confounding": False, "max_degree": rng.randrange(1, 4)}
    knowledge = {"require": [rng.sample(NAMES, 2)], "forbid": [rng.sample(NAMES, 2)], "tiers": [NAMES[2:], NAMES[:2]]}
    document["assume"] = {key: value for key, value in options.items() if rng.random() < 0.25}
    return document | {key: value for key, value in knowledge.items() if rng.random() < 0.15}


def status(holds):
    return "present" if all(holds) else "open" if any(holds) else "absent"


def has_path(edges, u, v):
    graph = mixed.digraph(edges, frozenset())
    return u in graph and v in graph and nx.has_path(graph, u, v)


def restricted(document, premises):
    kept = {"kind": "experiments", "variables": document["variables"], "assume": {}}
    experiments = {
        experiment["name"]: {key: experiment[key] for key in ("intervened", "observed")}
        for experiment in document["experiments"]
    }
    for premise in premises:
        if "assumption" in premise:
            kept["assume"][premise["assumption"]] = premise["value"]
        for key in premise.keys() & {"require", "forbid", "tiers"}:
            kept.setdefault("require" if key == "require" else "forbid", []).append(premise[key])
        for key in premise.keys() & {"independent", "dependent"}:
            experiments[premise["experiment"]["name"]].setdefault(key, []).append(premise[key])
    return kept | {"experiments": list(experiments.values())}


def assert_minimal(document, premises, among):
    def possible(kept):
        return any(mixed.fits(graph, restricted(document, kept)) for graph in among)

    assert not possible(premises)
    assert all(possible(fewer) for fewer in combinations(premises, len(premises) - 1))


@pytest.mark.parametrize("seed", range(60))
def test_three_variables_against_every_graph(seed, tmp_path):
    rng = random.Random(seed)
    document = random_document(rng)
    for number, entry in enumerate(document["experiments"]):
        entry["name"] = f"e{number}"
    expected = [graph for graph in GRAPHS if mixed.fits(graph, document)]
    answer = causalsat.solve(document, limit="all", certificate=tmp_path / "proof.zip")
    assert Counter(map(mixed.edges_of, answer.models)) == Counter(expected)
    assert (answer.count, answer.stopped) == (len(expected), None)
    recheck = causalsat.recheck(answer.certificate)
    assert (recheck.verdict, recheck.count) == ("valid", len(expected))
    if not expected:
        assert_minimal(document, answer.to_json()["conflict"], GRAPHS)
        return
    for entry in answer.edges:
        assert entry.status == status([(entry.type, entry.cause, entry.effect) in graph for graph in expected])
    for entry in answer.total_effects:
        assert entry.status == status([has_path(graph, entry.cause, entry.effect) for graph in expected])
    entry = rng.choice(answer.edges)
    edge = entry.type, entry.cause, entry.effect
    why = causalsat.why(document, *edge[1:], confounded=entry.type == "confounded", certificate=tmp_path / "why.zip")
    if entry.status == "open":
        assert [edge in mixed.edges_of(model) for model in why.models] == [True, False]
        assert all(mixed.edges_of(model) in expected for model in why.models)
    else:
        assert_minimal(
            document, why.to_json()["reasons"], [g for g in GRAPHS if (edge in g) == (entry.status == "absent")]
        )
        assert causalsat.recheck(why.certificate).certified == "inconsistent"


@pytest.mark.parametrize("seed", range(10))
def test_observed_statements_are_the_d_separations(seed):
    rng = random.Random(seed)
    model = mixed.random_model(rng, 6, numbers=False)
    document = causalsat.observe(model, experiments=mixed.random_design(rng, model.variables, 3)).to_json()
    assert mixed.fits(mixed.edges_of(model), document)
    for experiment in document["experiments"]:
        size = len(experiment["intervened"] + experiment["observed"])
        assert len(experiment.get("independent", []) + experiment.get("dependent", [])) == size * (size - 1) * 2 ** (
            size - 3
        )


@pytest.mark.parametrize("case", cases("separation-benchmarks"), ids=lambda case: len(case["model"]["variables"]))
def test_known_backbones(case):
    design = {"kind": "experiments", "variables": case["model"]["variables"], "experiments": case["experiments"]}
    statuses = Counter(
        edge.status for edge in causalsat.solve(causalsat.observe(case["model"], experiments=design)).edges
    )
    assert (statuses["present"], statuses["absent"], statuses["unknown"]) == (case["present"], case["absent"], 0)


@pytest.mark.parametrize("seed", range(30))
def test_the_rules_decide_no_more_than_d_separation(seed):
    rng = random.Random(seed)
    model = mixed.random_model(rng, 4 + seed % 3, numbers=False)
    evidence = causalsat.observe(model, experiments=mixed.random_design(rng, model.variables, 3))
    rules, full = (causalsat.solve(evidence, assume={"faithfulness": mode}).edges for mode in ("rules", "full"))
    for weak, strong in zip(rules, full):
        assert weak.status in ("open", strong.status)
        assert strong.status in ("open", status([(strong.type, strong.cause, strong.effect) in mixed.edges_of(model)]))


def test_a_rule_is_traced_to_its_statement():
    why = causalsat.why(ROOT / "examples/chain.yaml", "x", "z", assume={"faithfulness": "rules"})
    assert why.finding.status == "absent"
    assert "rule 1: t(x ~> z || x, y) = 0, because x and z are independent given {y} under do(x)" in str(why)


def test_the_order_of_the_input_does_not_matter(run, saved):
    rng = random.Random(1)
    model = mixed.random_model(rng, 4)
    document = causalsat.observe(model, experiments=mixed.random_design(rng, model.variables, 3)).to_json()
    turned = [
        experiment | {key: experiment[key][::-1] for key in experiment.keys() - {"covariance"}}
        for experiment in document["experiments"]
    ]
    other = document | {"variables": document["variables"][::-1], "experiments": turned[::-1]}
    assert run("solve", saved(json.dumps(document))) == run("solve", saved(json.dumps(other)))


def test_a_count_that_cannot_end_is_cut_short(run, saved):
    document = {"kind": "experiments", "variables": list("abcdefghi"), "experiments": [], "assume": {"acyclic": True}}
    code, out, _ = run("solve", saved(json.dumps(document)), "--count", "--timeout", 1, "--json")
    assert (code, json.loads(out)["count"], json.loads(out)["verdict"]) == (3, None, "ambiguous")


def cheapest(names, done, allowed, cost):
    """By Dijkstra's algorithm on the sets of pairs satisfied."""
    options = [(j, u) for j in subsets(names) for u in subsets(set(names) - set(j)) if allowed(j, u)]
    gains = {option: frozenset((x, y) for x in option[0] for y in option[1]) - done for option in options}
    best, goal = {frozenset(): 0}, frozenset().union(*gains.values())
    while (state := min(best, key=best.get)) != goal:
        paid, best[state] = best[state], float("inf")
        for option, gain in gains.items():
            if best.get(state | gain) != float("inf"):
                best[state | gain] = min(best.get(state | gain, 10**6), paid + cost(*option))
    return best[goal], goal


@pytest.mark.parametrize("seed", range(sized(12, 25)))
def test_a_plan_is_the_cheapest(seed):
    rng, names = random.Random(seed), list("abcd")
    document = mixed.random_design(rng, names, rng.randrange(3))
    groups = [rng.sample(names, 3) for _ in range(2)] if seed % 2 else [names]
    most, seen, prices = (
        rng.randrange(1, 4),
        rng.randrange(1, 4),
        {x: rng.choice([0, 0, 1, 3]) * (seed % 3) for x in names},
    )
    costs = {"experiment": 2, "intervene": prices, "observe": int(seed % 4 == 0)}
    document["plan"] = {"observe": groups, "max_observed": seen, "costs": costs}
    done = {
        (x, y)
        for experiment in document["experiments"]
        for x in experiment["intervened"]
        for y in experiment["observed"]
    }
    cost, reached = cheapest(
        names,
        done,
        lambda j, u: len(j) <= most and len(u) <= seen and any(set(u) <= set(group) for group in groups),
        lambda j, u: 2 + sum(map(prices.get, j)) + costs["observe"] * len(u),
    )
    plan = causalsat.plan(document, pairs=True, max_intervened=most)
    assert (plan.cost, plan.optimal) == (cost, True)
    assert set(plan.missing) - set(plan.unreachable) == reached


@pytest.mark.parametrize(
    ("size", "most", "number"), [(6, None, 4), (10, None, 5), (11, None, 6), (12, 1, 12), (7, 2, 7)]
)
def test_plans_of_known_size(size, most, number):
    """Without limits, the targets of k experiments tell apart at most C(k, k/2) variables, by Sperner's theorem."""
    plan = causalsat.plan(
        {"kind": "experiments", "variables": list(range(size)), "experiments": []}, pairs=True, max_intervened=most
    )
    assert (len(plan.experiments), plan.optimal) == (number, True)
