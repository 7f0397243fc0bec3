"""`identify` on evidence, against a list of all graphs."""

from collections import Counter
from random import Random

import pytest
from oracles import effects as oracle
from oracles import mixed

import causalsat
from causalsat.effects.adjustment import is_adjustment_set
from causalsat.effects.formulas import Probability
from causalsat.effects.premises import Premises
from causalsat.effects.steps import Adjustment
from causalsat_encodings.boolean.circuit import TRUE, Circuit


def test_answers_agree_with_listing_every_graph():
    verdicts = Counter(oracle.compare_with_listing(Random(seed), 3) for seed in range(100))
    assert verdicts["identified"] > 20 and verdicts["open"] > 20 and verdicts["unknown"] < 5


def test_the_circuit_of_the_adjustment_criterion():
    rng, outcomes = Random(1), Counter()
    for _ in range(300):
        graph = causalsat.load(oracle.document_of(*oracle.random_diagram(rng, 6, 0.4, 0.1)))
        roles = [0, 1, *rng.choices(range(6), k=4)]
        rng.shuffle(roles)
        do, on, given, nodes = (sum(1 << v for v, own in enumerate(roles) if own == role) for role in range(4))
        premises, effect = Premises(Circuit(), 6, dict.fromkeys(graph.features, TRUE)), Probability(on, given, do)
        outcomes[valid := is_adjustment_set(graph.graph, effect, nodes)] += 1
        assert (premises.hold([Adjustment(effect, nodes)]) == TRUE) == valid
    assert min(outcomes.values()) > 20


PAIR = {"kind": "experiments", "variables": ["x", "y"], "experiments": []}


@pytest.mark.parametrize(
    ("known", "verdict", "formula"),
    [
        ({}, "open", None),
        ({"assume": {"confounding": False}}, "open", None),
        ({"assume": {"confounding": False}, "forbid": [["y", "x"]]}, "identified", "P(y | x)"),
        ({"forbid": [["x", "y"]]}, "identified", "P(y)"),
        ({"require": [["x", "y"]], "require_confounded": [["x", "y"]]}, "not-identified", None),
        ({"require": [["x", "y"], ["y", "x"]]}, "inconsistent", None),
    ],
)
def test_two_variables(known, verdict, formula):
    answer = causalsat.identify(PAIR | known, "x", "y")
    assert (answer.verdict, answer.formula) == (verdict, formula)
    assert "acyclic" in str(answer)


def test_a_formula_is_checked_in_every_graph_that_fits():
    verdicts = Counter()
    for seed in range(40):
        evidence, edges = oracle.random_evidence(rng := Random(seed), 3)
        names, effect = evidence["variables"], oracle.random_effect(rng, evidence["variables"], edges)
        if expression := causalsat.identify(oracle.document_of(names, edges), **effect).expression:
            answer = causalsat.identify(evidence, **effect, formula=expression).to_json()
            verdicts[verdict := answer["check"]["verdict"]] += 1
            fitting = [own for own in oracle.acyclic_graphs(tuple(names)) if mixed.fits(own, evidence)]
            if verdict == "wrong":
                failing = oracle.edges_in(answer["check"]["graph"])
                assert failing in fitting
                oracle.check_failure(answer, expression, failing)
            else:
                assert all(
                    oracle.gives_effect(expression, answer, oracle.random_model(rng, names, own)) for own in fitting
                )
    assert verdicts["right"] > 5 and verdicts["wrong"] > 5
