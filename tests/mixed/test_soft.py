"""Soft interventions on DAGs, mixed graphs and linear models: they leave the graph as it is."""

import random

import numpy as np
import pytest
from oracles import mixed

import causalsat

NAMES = ["x", "y", "z"]
CHAIN = {"kind": "linear-model", "edges": [["x", "y", "1/2"], ["y", "z", "1/3"]]}
KEYS = {"edges": "directed", "confounded": "confounded"}
KEY = {"dag": "nodes", "linear-model": "variables"}
SOFT = {"intervened": ["y"], "soft": True}


def listing(*experiments, **more):
    return {"kind": "experiments", "variables": NAMES, "experiments": list(experiments), **more}


def as_passive(document):
    """The document as the oracle reads it: a soft experiment is a passive one that measures its targets."""
    experiments = [
        own | {"intervened": [], "observed": own["intervened"] + own["observed"]} if own.get("soft") else own
        for own in document["experiments"]
    ]
    return document | {"experiments": experiments}


def test_solve_finds_the_graphs_of_brute_force():
    rng, graphs = random.Random(0), list(mixed.graphs(NAMES))
    for edges in rng.sample(graphs, 4):
        model = {"kind": "linear-model", "variables": NAMES}
        model |= {key: [[u, v] for kind, u, v in edges if kind == own] for key, own in KEYS.items()}
        document = causalsat.observe(model, experiments=listing(SOFT, {"intervened": ["x"]})).to_json()
        assert sum(own.get("soft", False) for own in document["experiments"]) == 1
        assert causalsat.load(document).to_json() == document
        expected = {frozenset(graph) for graph in graphs if mixed.fits(graph, as_passive(document))}
        assert frozenset(edges) in expected
        assert {frozenset(mixed.edges_of(found)) for found in causalsat.models(document)} == expected


def test_numbers_are_not_predicted():
    evidence = causalsat.observe(CHAIN, experiments=listing(SOFT, {}))
    (soft,) = (own for own in evidence.to_json()["experiments"] if own.get("soft"))
    assert soft.keys() == {"intervened", "soft", "observed", "independent", "dependent"}
    assert soft["independent"] == [["x", "z", ["y"]]]
    assert causalsat.solve(evidence).verdict == "ambiguous"


@pytest.mark.parametrize("model", [CHAIN, {"kind": "dag", "edges": [["x", "y"], ["y", "z"]]}])
def test_compare_and_check_cut_nothing(model):
    reverse = model | {"edges": [[v, u, *rest] for u, v, *rest in model["edges"]]}
    answer = causalsat.compare(model, reverse, experiments=listing(SOFT))
    assert answer.equivalent
    assert "What it shifts may still differ" in str(answer)
    assert not causalsat.compare(model, reverse, experiments=listing({"intervened": ["y"]})).equivalent
    apart = causalsat.compare(
        model, model | {"edges": model["edges"][:1], KEY[model["kind"]]: NAMES}, experiments=listing(SOFT)
    )
    assert (apart.to_json()["evidence"], apart.to_json()["separating"]["first"]) == ("d-separations", False)
    assert len(causalsat.check(model, interventions="soft").missing_pairs) == 6
    assert not causalsat.check(model, interventions="either").missing_pairs


def test_samples_shift_and_keep_their_causes():
    control, soft = causalsat.simulate(CHAIN, experiments=listing({}, SOFT), rows=20_000).tables
    assert np.allclose(soft.values.mean(axis=1), [0, 2, 2 / 3], atol=0.05)
    assert np.allclose(np.cov(soft.values), np.cov(control.values), atol=0.06)


def test_why_plan_and_identify_take_it_as_the_passive_graph():
    soft = causalsat.observe(CHAIN, experiments=listing(SOFT)).to_json()
    passive = as_passive(soft)
    passive["experiments"][0].pop("soft")
    assert "in shift(y) seeing x, z" in str(causalsat.why(soft, "x", "z"))
    assert causalsat.why(soft, "x", "y").finding.status == "open"
    assert causalsat.plan(soft).experiments == causalsat.plan(passive).experiments
    assert causalsat.identify(soft, "y", "z").verdict == causalsat.identify(passive, "y", "z").verdict != "identified"


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (listing(SOFT | {"effects": [["y", "z", 1]]}), "takes no `effects`"),
        (listing(SOFT | {"covariance": {"variables": ["y"], "matrix": [[1]]}}), "takes no `covariance`"),
        (listing(SOFT | {"data": "y.csv"}), "takes no `data`"),
        (listing(SOFT | {"intervened": "unknown"}), "names of its targets"),
        (listing(SOFT | {"independent": [["x", "z"]]}, assume={"faithfulness": "none"}), "faithfulness: full"),
    ],
)
def test_what_it_cannot_show_is_refused(document, message):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.solve(document)


def test_other_refusals():
    with pytest.raises(causalsat.InputError, match="cannot use its data"):
        causalsat.identify(CHAIN, "y", "z", experiments=listing(SOFT))
    with pytest.raises(causalsat.InputError, match="only for a measurement model"):
        causalsat.observe(CHAIN, shifts=True)


def test_a_dependence_is_not_asked_of_the_passive_numbers():
    """The paths from x to z cancel, but need not once y's coefficient has changed."""
    model = {"kind": "linear-model", "edges": [["x", "y", 1], ["y", "z", 1], ["x", "z", -1]]}
    numbers = causalsat.observe(model, experiments=listing({"intervened": ["y"]}, {"intervened": ["x", "z"]})).to_json()
    known = {"assume": {"acyclic": True, "confounding": False}, "tiers": [["x"], ["y"], ["z"]]}
    answer = causalsat.solve(listing(*numbers["experiments"], SOFT | {"dependent": [["x", "z"]]}, **known))
    assert answer.verdict == "unique"
