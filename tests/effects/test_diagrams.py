"""`identify` on diagrams. A formula or a pair of models that passes the oracle proves its verdict."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from oracles import effects as oracle
from oracles.brute import subsets

import causalsat


def identify(names, edges, effect, **options):
    return causalsat.identify(oracle.document_of(names, edges), **effect, **options)


def problem(seed, sizes=(3, 4, 4, 5)):
    rng = Random(seed)
    names, edges = oracle.random_diagram(rng, rng.choice(sizes), 0.6, 0.3)
    return rng, names, edges, oracle.random_effect(rng, names, edges)


def checked(rng, names, edges, effect, **options):
    answer = identify(names, edges, effect, **options).to_json()
    if answer["verdict"] == "identified":
        oracle.check_formula(answer, oracle.random_model(rng, names, edges))
    elif answer["models"] or not options:
        oracle.check_rivals(answer, edges, edges)
    return answer["verdict"]


def test_each_verdict_has_a_formula_or_two_models():
    verdicts = Counter(checked(*problem(seed)) for seed in range(150))
    assert verdicts.keys() == {"identified", "not-identified"} and min(verdicts.values()) > 30


@pytest.mark.parametrize("hiding", [False, True])
def test_with_experiments(hiding):
    verdicts = Counter()
    for seed in range(80):
        rng, names, edges, effect = problem(seed, [4])
        verdicts[checked(rng, names, edges, effect, experiments=oracle.random_experiments(rng, names, hiding))] += 1
    assert verdicts["identified"] > 20 and verdicts["not-identified"] > 5 and bool(verdicts["unknown"]) == hiding


def test_an_adjustment_set_is_minimal_and_none_is_missed():
    for seed in range(40):
        rng, names, edges, effect = problem(seed, [4])
        effect["given"] = []
        answer, model = identify(names, edges, effect).to_json(), oracle.random_model(rng, names, edges)
        others = [v for v in names if v not in effect["do"] + effect["on"]]
        valid = {
            z for z in map(frozenset, subsets(others)) if oracle.gives_effect(oracle.adjusted(answer, z), answer, model)
        }
        minimal = [sorted(z) for z in valid if not any(other < z for other in valid)]
        assert answer["adjustment"] in (minimal or [None])
        for nodes in map(frozenset, subsets(others)):
            check = identify(names, edges, effect, adjust=nodes).to_json()
            assert check["check"]["verdict"] == ("right" if nodes in valid else "wrong")
            if nodes not in valid:
                oracle.check_failure(check, oracle.adjusted(answer, sorted(nodes)), edges)


def test_a_repair_has_the_fewest_edges():
    sizes = Counter()
    for seed in range(60):
        rng = Random(seed)
        names, edges = oracle.random_diagram(rng, 5, 0.7, 0.6)
        effect = oracle.random_effect(rng, names, edges)
        if repair := identify(names, edges, effect).repair:
            sizes[len(repair)] += 1
            assert set(repair) <= edges and identify(names, edges - set(repair), effect).verdict == "identified"
            if len(repair) <= 3:
                fewer = combinations(edges, len(repair) - 1)
                assert all(identify(names, edges - set(gone), effect).verdict == "not-identified" for gone in fewer)
    assert sizes[1] and sizes[2] and sizes[3]


def test_our_formula_is_read_back_and_one_for_another_graph_is_judged_rightly():
    verdicts = Counter()
    for seed in range(60):
        rng, names, edges, effect = problem(seed, [4, 5])
        sparser = identify(names, frozenset(edge for edge in sorted(edges) if rng.random() < 0.8), effect)
        if sparser.verdict != "identified":
            continue
        for form in sparser.formula, sparser.latex, sparser.expression:
            assert causalsat.identify(sparser.graph, **effect, formula=form).check.verdict == "right"
        answer = identify(names, edges, effect, formula=sparser.formula).to_json()
        verdicts[verdict := answer["check"]["verdict"]] += 1
        if verdict == "wrong":
            oracle.check_failure(answer, sparser.expression, edges)
        else:
            assert oracle.gives_effect(sparser.expression, answer, oracle.random_model(rng, names, edges))
    assert verdicts["right"] > 10 and verdicts["wrong"] > 10


def test_under_selection(saved):
    verdicts = Counter()
    for seed in range(80):
        rng, names, edges, effect = problem(seed, [4])
        if others := [v for v in names if not any(v in part for part in effect.values())]:
            arrows = " ".join(f"{u} {'->' if kind == 'directed' else '<->'} {v}" for kind, u, v in edges)
            diagram = saved(f"dag {{ {' '.join(names)} {arrows} {others[-1]} [selected] }}", "g.dagitty")
            answer = causalsat.identify(diagram, **effect).to_json()
            oracle.check_under_selection(rng, answer, names, edges, others[-1])
            verdicts[answer["verdict"], bool(answer["hedge"])] += 1
    assert len(verdicts) == 4
