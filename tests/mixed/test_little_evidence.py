"""Closures, local search and the limits of effort: what keeps little evidence on many variables from a blind search."""

import random
from fractions import Fraction
from itertools import pairwise, permutations

import networkx as nx
import pytest
from oracles import mixed
from sympy import QQ

import causalsat
from causalsat.engine import backbone
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.linear import inquiry, matrices, parameters
from causalsat.mixed import space as spaces
from causalsat.mixed.separation import GrowingWalks
from causalsat_encodings.mixed.graphs import Adjacency, possible_edges

NAMES = ["v0", "v1", "v2"]
GRAPHS = mixed.graphs(NAMES)


def some_statements(rng, size, share=0.5):
    model = mixed.random_model(rng, size, numbers=False)
    design = mixed.random_design(rng, [f"v{i}" for i in range(size)], 3)
    document = causalsat.observe(model, experiments=design).to_json()
    for experiment in document["experiments"]:
        for key in "independent", "dependent":
            experiment[key] = [statement for statement in experiment.get(key, ()) if rng.random() < share]
    return causalsat.load(model), document


def one_fact(size, **experiment):
    return {"kind": "experiments", "variables": [f"v{i}" for i in range(size)], "experiments": [experiment]}


def settled(findings):
    return {(f.type, f.cause, f.effect): f.status for f in findings if f.status != "open"}


@pytest.fixture
def on_any_size(monkeypatch):
    monkeypatch.setattr(spaces, "MANY_NODES", 0)
    monkeypatch.setattr(spaces, "TROUBLES_BEFORE_CLOSURE", 1)
    monkeypatch.setattr(inquiry, "FEW_VARIABLES", 0)
    monkeypatch.setattr(parameters, "FEW_VARIABLES", 0)


@pytest.mark.parametrize("seed", range(12))
def test_closures_and_guesses_against_every_graph(seed, on_any_size, tmp_path):
    rng = random.Random(seed)
    _, document = some_statements(rng, 3, 0.7)
    document["assume"] = rng.choice([{}, {}, {"acyclic": True}, {"max_degree": 2}, {"confounding": False}])
    expected = [graph for graph in GRAPHS if mixed.fits(graph, document)]
    answer = causalsat.solve(document, limit="all", certificate=tmp_path / "proof.zip")
    assert set(map(mixed.edges_of, answer.models)) == set(expected)
    assert causalsat.recheck(answer.certificate).verdict == "valid"
    closures = [nx.transitive_closure(mixed.digraph(graph, frozenset())).edges for graph in expected]
    for f in (*answer.edges, *answer.total_effects) if expected else ():
        holds = [
            (f.cause, f.effect) in paths if f.type == "total" else (f.type, f.cause, f.effect) in graph
            for graph, paths in zip(expected, closures)
        ]
        assert f.status == ("present" if all(holds) else "open" if any(holds) else "absent")


@pytest.mark.parametrize("seed", range(6))
def test_closures_allow_the_graphs_that_fit_and_none_that_breaks_an_independence(seed):
    rng = random.Random(seed)
    truth, document = some_statements(rng, 5, 0.2)
    space = spaces.GraphSpace(causalsat.load(document), Budget())
    search = Search(space)
    for lane in [*space.lanes.lanes, *((1 << v, v, 0) for v in range(5))]:
        search.require(space.lemma(("closure", lane)))
    demands = [goal for goal, (total, there) in space.paths.items() if truth.graph.has(total) == there]
    assert search.core_by_lemmas([*space.literals_of(truth.graph), *demands]) is None
    walks, kept = GrowingWalks(space.lanes), []
    for edge in rng.sample(list(space.edges), len(space.edges)):
        graph = Adjacency.of(5, [*kept, edge])
        broken = {independent for _, independent, _ in space.lanes.broken(graph)}
        assert walks.add(edge) == (True not in broken)
        is_refused = search.core_by_lemmas(space.literals_of(graph)) is not None
        assert is_refused == (True in broken) or broken == {False}
        kept += [edge] * (True not in broken)
    unexplained = {y: lanes for y, _, lanes in space.lanes.broken(Adjacency.of(5, kept))}
    assert walks.unexplained() == [unexplained.get(y, 0) for y in range(5)]


def test_one_statement_settles_only_the_edges_between_its_variables():
    answer = causalsat.solve(one_fact(12, independent=[["v0", "v1", ["v2"]]]))
    absent = [("directed", "v0", "v1"), ("directed", "v1", "v0"), ("confounded", "v0", "v1")]
    assert (settled(answer.edges + answer.total_effects), answer.stopped) == (dict.fromkeys(absent, "absent"), None)


def test_one_effect_settles_only_itself():
    document = one_fact(9, intervened=["v0"], effects=[["v0", "v1", "1/2"]])
    answer = causalsat.solve(document, limit=1)
    assert (settled(answer.edges + answer.total_effects), answer.stopped) == ({("total", "v0", "v1"): "present"}, None)
    assert answer.total_effects[0].value == Fraction(1, 2)
    assert mixed.reproduces(answer.models[0], document)


def test_what_the_effort_does_not_reach_is_unknown(monkeypatch):
    evidence = causalsat.load(some_statements(random.Random(1), 6, 0.1)[1])
    edges = possible_edges(6)

    def statuses(effort):
        asking = inquiry.Inquiry(Search(spaces.GraphSpace(evidence, Budget())), edges, numeric=False, effort=effort)
        asking.settle(edges)
        return list(map(asking.status, edges))

    whole = statuses(10**9)
    assert "unknown" not in whole
    assert set(statuses(1)) == {"unknown"}
    monkeypatch.setattr(backbone, "EFFORT_PER_ROUND", 500)
    assert statuses(10**9) == whole
    assert all(status in ("unknown", right) for status, right in zip(statuses(30_000), whole))


def test_the_quick_proof_of_weak_stability_finds_every_zero_minor():
    rng, outcomes = random.Random(0), set()
    for _ in range(100):
        rows = [[QQ(1) if u == v else QQ(rng.randrange(-4, 5), 3) for u in range(5)] for v in range(5)]
        outcomes.add(is_stable := not matrices.zero_minor(rows, range(5), lambda: None))
        assert matrices._has_no_zero_minor(rows) == is_stable
    assert outcomes == {True, False}


@pytest.mark.parametrize("back", ["1/2", "1"])
def test_a_long_strong_loop_is_stable_if_its_gain_is_under_one(back):
    names = [f"v{i}" for i in range(31)]
    edges = [[names[i], names[i + 1], ["2", "1/2"][i % 2]] for i in range(30)] + [["v30", "v0", back]]
    passive = one_fact(31)
    check = causalsat.check({"kind": "linear-model", "edges": edges}, experiments=passive)
    assert check.weakly_stable is (True if back == "1/2" else None)


def test_sperners_bound_proves_a_plan_for_all_pairs_the_cheapest():
    plan = causalsat.plan(one_fact(36), pairs=True)
    assert (len(plan.experiments), plan.optimal) == (8, True)  # 7 experiments tell 35 variables apart
    for x, y in permutations(range(36), 2):
        assert any(e.intervened >> x & e.observed >> y & 1 for e in plan.experiments)


def test_a_front_door_along_a_long_chain_keeps_one_mediator():
    names = [f"v{i}" for i in range(100)]
    diagram = {"kind": "linear-model", "edges": list(pairwise(names)), "confounded": [["v0", "v99"]]}
    formula = causalsat.identify(diagram, do=["v0"], on=["v99"]).formula
    assert formula == "sum_v98 P(v98 | v0) sum_v0' P(v99 | v0', v98) P(v0')"
