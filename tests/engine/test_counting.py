"""Counts, shares and samples, by every route, against brute force and against the list of all models."""

import json
import random
import signal
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest
from conftest import ROOT, is_gone, sized, started, until
from oracles import mixed, screens

import causalsat
from causalsat.engine import counting, listing

EXAMPLE_10 = [(1, 4, 5), (2, 5, 6), (3, 4, 6), (4, 5, 6)]
ROUTES = {
    "diagram": {"ATTEMPTS": ((2, 1 << 16),)},
    "list": {"ATTEMPTS": ()},
    "cubes": {"ATTEMPTS": (), "BEFORE_SPLITTING": 3, "DEPTH": 2},
}


@pytest.fixture
def by(monkeypatch):
    """Solve by one route, however few the models. `by.compiled` counts the diagrams, which are made in this process."""

    def in_place(function, *arguments, tick):
        solve.compiled += (result := function(*arguments)) is not None
        return result

    def solve(route, document, **options):
        with monkeypatch.context() as patch:
            patch.setattr(counting, "in_child", in_place)
            for name, value in (ROUTES[route] | {"FIRST_FEW": 2}).items():
                patch.setattr(listing, name, value)
            return causalsat.solve(document, **{"count": True, "limit": 0} | options)

    solve.compiled = 0
    return solve


def dags(size, **keys):
    assume = {"confounding": False, "acyclic": True}
    return {"kind": "experiments", "variables": list("abcdefghijkl"[:size]), "experiments": [], "assume": assume} | keys


def copies_of_example_10(number):
    cliques = [[f"X{x}_{copy}" for x in clique] for copy in range(number) for clique in EXAMPLE_10]
    return {"kind": "clique-families", "environments": [{"cliques": cliques}]}


def random_statements(rng, size):
    """Some of what a graph shows, with known or unknown targets, under random assumptions."""
    model = mixed.random_model(rng, size, numbers=False)
    document = causalsat.observe(model, experiments=mixed.random_design(rng, model.variables, 2)).to_json()
    for experiment in document["experiments"]:
        for key in "independent", "dependent":
            experiment[key] = [said for said in experiment.get(key, ()) if rng.random() < 0.7]
        if len(experiment["intervened"]) < 2 and rng.random() < 0.4:
            experiment |= {"observed": experiment["observed"] + experiment["intervened"], "intervened": "unknown"}
    assume = {"acyclic": rng.random() < 0.4, "confounding": rng.random() < 0.5}
    assume |= {"max_degree": 2} if size > 3 or rng.random() < 0.2 else {}
    forbid = rng.sample(list(map(list, permutations(model.variables, 2))), rng.randrange(2))
    return mixed.keeping(document, "independent", "dependent") | {"assume": assume, "forbid": forbid}


def assert_graphs(answer, graphs):
    assert (answer.count, answer.stopped) == (len(graphs), None)
    for kind, u, v in mixed.all_edges(answer.evidence.variables) if graphs else ():
        assert answer.shares[u, v, kind] == Fraction(sum((kind, u, v) in graph for graph in graphs), len(graphs))
    assert set(map(mixed.edges_of, answer.samples)) <= set(graphs)


def facts(model):
    children = model.children
    return frozenset([*children.values(), *((children[u], children[v]) for u, v in model.latent_edges)])


def assert_models(answer, listed):
    assert (answer.count, answer.classes, answer.stopped) == (len(listed.models), len(listed.groups), None)
    having, children = Counter(fact for model in listed.models for fact in facts(model)), {}
    for latent in answer.latents:
        children[latent.name] = latent.children
        assert latent.share == Fraction(having[latent.children], answer.count)
    for link in answer.links:
        a, b = map(children.get, link.latents)
        assert (link.forward_share * answer.count, link.backward_share * answer.count) == (having[a, b], having[b, a])
    assert set(map(facts, answer.samples)) <= set(map(facts, listed.models))


def random_family(rng):
    """The evidence of a random model beside a copy of Example 10, whose environments leave that copy as it is."""
    model = causalsat.MeasurementModel(
        {f"H{h}": rng.sample([f"Y{x}" for x in range(9)], rng.randint(1, 3)) for h in range(4)},
        [(f"H{g}", f"H{h}") for g, h in combinations(range(4), 2) if rng.random() < 0.3],
    )
    beside = {f"G{h}": [f"X{x}" for x in clique] for h, clique in enumerate(EXAMPLE_10)}
    assume = rng.choice([{}, {}, {"pure_children": False}, {"sparse": False}, {"has_imaginary_subset": True}])
    evidence = causalsat.observe(causalsat.MeasurementModel(model.children | beside, model.latent_edges))
    return evidence.to_json() | {"assume": assume} | rng.choice([{}, {}, {"max_latents": 7}])


def random_screen(rng):
    model = next(
        model
        for model in iter(lambda: rng.choice(screens.small_models(4)), None)
        if screens.world(model, screens.NONE)[2]
    )
    kind, most, complete = rng.choice(["hard", "soft", "either"]), rng.choice([1, 1, 1, 2]), rng.random() < 0.3
    evidence = screens.random_screen(rng, model, kind, most, shifts=rng.choice([0, 0.5, 1]), complete=complete)
    assume = {"complete_targets": complete, "interventions": kind, "max_targets": most, "maximal": True}
    return screens.document(evidence, assume | {"subset_condition": rng.choice([True, "any"])})


def test_graphs_against_brute_force(by):
    rng = random.Random(1)
    for _ in range(sized(4, 40)):
        document = random_statements(rng, 3)
        graphs = [graph for graph in mixed.graphs(document["variables"]) if mixed.fits(graph, document)]
        for route in ROUTES:
            assert_graphs(by(route, document, sample=2 * (route != "cubes")), graphs)
    assert by.compiled >= 3


def test_graphs_under_the_rules_against_the_list(by):
    rng = random.Random(2)
    for _ in range(8):
        document = random_statements(rng, 3)
        document["assume"]["faithfulness"] = "rules"
        assert_graphs(by("diagram", document, sample=2), list(map(mixed.edges_of, causalsat.models(document))))
    assert by.compiled >= 6


@pytest.mark.parametrize("make", [random_family, random_screen])
def test_measurement_models_against_the_list(make, by):
    rng = random.Random(3)
    while by.compiled < sized(2, 150):
        if next(causalsat.models(document := make(rng)), None):
            listed = causalsat.solve(document, limit="all")
            for route in ROUTES:
                assert_models(by(route, document, sample=2 * (route != "cubes")), listed)


def test_models_that_need_not_be_maximal_have_shares(by):
    document = {"kind": "clique-families", "environments": [{"cliques": [["a", "b", "c"]]}], "max_latents": 2}
    document["assume"] = {"maximal": "any", "visible_separations": "any"}
    assert_models(by("list", document, sample=5), causalsat.solve(document, limit="all"))


@pytest.mark.parametrize("route", ROUTES)
def test_samples_are_uniform(route, by):
    """The bounds are chi-squared's at the level 0.001."""
    chain = causalsat.MeasurementModel({"A": ["a"], "B": ["b"], "C": ["c"]}, [("A", "B"), ("B", "C")])
    beside = {f"G{h}": [f"X{x}" for x in clique] for h, clique in enumerate(EXAMPLE_10)}
    family = causalsat.observe(causalsat.MeasurementModel(chain.children | beside, chain.latent_edges))
    for document, key, count, bound in (dags(3), mixed.edges_of, 25, 51.2), (family, facts, 6, 20.6):
        drawn = Counter(map(key, by(route, document, sample=20 * count).samples))
        assert len(drawn) == count
        assert sum((number - 20) ** 2 / 20 for number in drawn.values()) < bound
    first, again, other = (by(route, dags(3), sample=5, seed=seed).samples for seed in (1, 1, 2))
    assert first == again != other


def test_the_dags_on_6_nodes(run, saved):
    code, out, _ = run("solve", saved(json.dumps(dags(6))), "--sample", 2, "--json", "--timeout", 60)
    answer = json.loads(out)
    assert (code, answer["count"], len(answer["samples"]), len(answer["models"])) == (0, 3_781_503, 2, 10)
    assert {edge["share"] for edge in answer["edges"]} == {"0", str(Fraction(1_113_888, 3_781_503))}


def test_counts_are_exact_past_64_bits(by):
    answer = by("diagram", dags(8, assume={}))
    assert (answer.count, set(answer.shares.values())) == (2**84, {Fraction(1, 2)})


def test_independent_copies(by):
    answer = by("diagram", copies_of_example_10(12))
    assert (answer.count, answer.classes) == (2**12, 2**12)
    assert Counter(latent.share for latent in answer.latents) == {1: 36, Fraction(1, 2): 12}


def test_copies_in_one_screen_are_counted_without_listing(by):
    """The copies compete for the targets of the environments, so they are not independent in the formula."""

    def copies(number):
        def cliques(hit):
            parts = (["abcd", "be"] if copy == hit else ["abcde"] for copy in range(number))
            return [[f"{x}{copy}" for x in clique] for copy, own in enumerate(parts) for clique in own]

        environments = [{"cliques": cliques(hit)} for hit in range(-1, number)]
        environments.append(environments[0] | {"control": True})
        return {"kind": "clique-families", "assume": {"interventions": "either"}, "environments": environments}

    assert_models(by("diagram", copies(2), sample=2), causalsat.solve(copies(2), limit="all"))
    assert (by("diagram", copies(7), timeout=60).count, by.compiled) == (4**7, 2)


def test_a_diagram_that_grows_too_large_gives_way_to_the_list(by, monkeypatch):
    monkeypatch.setitem(ROUTES, "diagram", {"ATTEMPTS": ((2, 8),)})
    answer = by("diagram", dags(3))
    assert (answer.count, answer.shares["a", "b", "directed"], by.compiled) == (25, Fraction(8, 25), 0)


def test_compiling_can_be_interrupted(saved):
    process = started("solve", saved(json.dumps(dags(9))), "--count", "--json")
    children = until(process.children)
    process.send_signal(signal.SIGINT)
    answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["count"], answer["stopped"]) == (3, None, "it was interrupted")
    assert {edge["share"] for edge in answer["edges"]} == {None}
    assert all(map(is_gone, children))


def test_a_certificate_comes_from_the_list(by, tmp_path):
    answer = by("diagram", copies_of_example_10(3), certificate=tmp_path / "proof.zip", sample=1)
    assert (answer.count, causalsat.recheck(tmp_path / "proof.zip").count, by.compiled) == (8, 8, 0)


def test_samples_are_refused_where_they_make_no_sense(run, saved):
    weighted = dags(3, experiments=[{"independent": [["a", "b", [], 2]]}])
    assert "needs exact evidence" in run("solve", saved(json.dumps(weighted)), "--sample", 1)[2]
    assert "cannot be -1" in run("solve", ROOT / "examples/example-10.yaml", "--sample", -1)[2]
