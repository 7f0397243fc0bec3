"""`solve` on clique families, against brute force and one encoding against the other."""

import random
from itertools import combinations, product

import networkx as nx
import pytest
from conftest import cases, sized
from oracles import brute
from oracles.brute import Model

import causalsat
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.measurement.diagnosis import most_latents
from causalsat.measurement.spaces import BoundedModels
from causalsat_encodings.measurement.graphs import graph_of, maximal_cliques


def shapes(models):
    return sorted((model if isinstance(model, Model) else Model.of(model)).shape() for model in models)


def maximal_models(observed):
    return list(filter(brute.maximal, brute.visible_models(observed)))


def assert_answer(answer, expected):
    assert shapes(answer.models) == shapes(expected)
    assert (answer.count, answer.listed_all, answer.stopped) == (len(expected), True, None)
    assert answer.verdict == {0: "inconsistent", 1: "unique"}.get(len(expected), "ambiguous")
    assert answer.classes == len({model.class_shape() for model in expected})
    assert all(len({Model.of(answer.models[i]).class_shape() for i in group}) == 1 for group in answer.groups)

    def children(names):
        return frozenset(int(x[1:]) - 1 for x in names)

    everywhere = {own for model in expected for own in model.children if all(own in m.children for m in expected)}
    assert {children(latent.children) for latent in answer.latents if latent.status == "present"} == everywhere
    somewhere = {own for model in expected for own in model.children}
    assert {children(latent.children) for latent in answer.latents} == somewhere
    named = {latent.name: children(latent.children) for latent in answer.latents}
    arrows = [{(m.children[u], m.children[v]) for u, v in m.edges} for m in expected]

    def status(*edges):
        found = {any(edge in own for edge in edges) for own in arrows}
        return "open" if len(found) == 2 else "present" if True in found else "absent"

    for link in answer.links:
        a, b = map(named.get, link.latents)
        assert (link.adjacent, link.forward, link.backward) == (status((a, b), (b, a)), status((a, b)), status((b, a)))
    assert len(answer.links) == sum(status((a, b), (b, a)) != "absent" for a, b in combinations(everywhere, 2))


@pytest.mark.parametrize("observed", [1, 2, 3, 4])
def test_every_maximal_model_is_solved_exactly(observed):
    for family, expected in brute.by_family(maximal_models(observed)).items():
        assert_answer(causalsat.solve(brute.document(family), limit="all"), expected)


def all_graphs(observed):
    loops = {(x, x) for x in range(observed)}
    return [
        frozenset(loops | edges | {(y, x) for x, y in edges})
        for edges in brute.subsets(combinations(range(observed), 2))
    ]


def test_every_family_on_three_variables_is_solved_or_explained():
    groups = brute.by_family(maximal_models(3))
    for family in brute.subsets(all_graphs(3))[1:]:
        answer = causalsat.solve(brute.document(family), limit="all")
        assert_answer(answer, groups.get(family, []))
        if family not in groups:
            assert_diagnosis(answer.diagnosis, family, groups)


def pairs_of(environment):
    return frozenset(
        (x, y) for x, row in enumerate(environment.graph) for y in range(len(environment.graph)) if row >> y & 1
    )


def assert_diagnosis(diagnosis, family, possible):
    def can_hold(statements):
        def matches(environment, graph):
            stated = (said for where, said in statements if pairs_of(where) == environment)
            return all(((int(s.x[1:]) - 1, int(s.y[1:]) - 1) in graph) != s.independent for s in stated)

        return any(
            any(set(choice) == other for choice in product(*([g for g in other if matches(e, g)] for e in family)))
            for other in possible
            if len(other) <= len(family)
        )

    assert diagnosis.minimal
    assert diagnosis.max_latents is None
    assert not can_hold(diagnosis.statements)
    assert all(can_hold(rest) for rest in combinations(diagnosis.statements, len(diagnosis.statements) - 1))
    restoring = {graph for other in possible if family < other and len(other - family) == 1 for graph in other - family}
    assert pairs_of(diagnosis.missing) in restoring if restoring else diagnosis.missing is None


def damaged(rng, family):
    graphs = sorted(family, key=sorted)
    graph = graphs.pop(rng.randrange(len(graphs)))
    if graphs and rng.random() < 0.3:
        return frozenset(graphs)
    x, y = rng.sample(sorted({x for x, _ in graph}), 2)
    return frozenset([*graphs, graph ^ {(x, y), (y, x)}])


def test_damaged_families_on_four_variables():
    rng, groups = random.Random(1), brute.by_family(maximal_models(4))
    for family in rng.sample(list(groups), 40):
        family = damaged(rng, family)
        answer = causalsat.solve(brute.document(family), limit="all")
        assert_answer(answer, groups.get(family, []))
        if family not in groups:
            assert_diagnosis(answer.diagnosis, family, groups)


@pytest.mark.parametrize("seed", range(sized(2, 4)))
def test_both_encodings_agree(seed):
    rng, consistent = random.Random(seed), 0
    for _ in range(30):
        family = brute.random_model(rng, rng.randrange(3, 6), rng.randrange(5, 9), rng.random() / 2).family()
        evidence = causalsat.load(
            brute.document(damaged(rng, family) if rng.random() < 0.4 else family) | {"max_latents": 5}
        )
        found = shapes(causalsat.models(evidence))
        assert found == shapes(
            model for found in Search(BoundedModels(evidence, Budget(), 5)).classes() for model in found
        )
        consistent += bool(found)
    assert 5 < consistent < 30


@pytest.mark.parametrize("name", brute.PROPERTIES)
def test_further_assumptions_filter_the_models(name):
    rng = random.Random(name)
    families = [brute.random_model(rng, 4, rng.randrange(5, 8), rng.random() / 2).family() for _ in range(25)]
    families += [Model.of(causalsat.load(case["model"])).family() for case in cases("figures")]
    for family in families:
        every = list(map(Model.of, causalsat.models(brute.document(family))))
        for value in (True, False) if name != "maximal" else (True,):
            found = causalsat.models(brute.document(family), assume={name: value})
            assert shapes(found) == shapes(model for model in every if brute.PROPERTIES[name](model) == value)


def test_without_maximality_the_answer_is_still_for_any_number_of_latents():
    groups = brute.by_family(brute.visible_models(4))
    for family in random.Random(2).sample(list(groups), 40):
        answer = causalsat.solve(brute.document(family), assume={"maximal": "any"}, limit="all")
        assert_answer(answer, groups[family])
        assert answer.max_latents is None
        found = causalsat.models(brute.document(family), assume={"maximal": False})
        assert shapes(found) == shapes(model for model in groups[family] if not brute.maximal(model))


def small_models():
    return [model for latents in (1, 2, 3) for model in brute.models(latents, 3)]


def test_with_nothing_assumed_latents_may_share_their_children():
    groups = brute.by_family(small_models())
    for family in random.Random(3).sample(list(groups), 6):
        nothing = {"maximal": "any", "visible_separations": "any"}
        answer = causalsat.solve(brute.document(family), assume=nothing, max_latents=3, limit="all")
        assert shapes(answer.models) == shapes(groups[family])
        assert answer.classes == len({model.class_shape() for model in groups[family]})
        assert answer.to_json()["scope"]["latents"] == 3


def test_incomplete_targets():
    for family in (family for family in brute.subsets(all_graphs(3))[1:] if len(family) <= 2):
        expected = [
            model
            for model in small_models()
            if family <= {model.graph(target) for target in model.targets if brute.visible_under(model, target)}
            and brute.PROPERTIES["subset_condition"](model)
        ]
        found = causalsat.models(brute.document(family), assume={"complete_targets": False}, max_latents=3)
        assert shapes(found) == shapes(expected)


@pytest.mark.parametrize(
    ("assume", "cause"),
    [
        ({"complete_targets": False, "maximal": True, "distinct_children": "any"}, "without distinct_children"),
        ({"complete_targets": False}, "max_latents"),
        ({"maximal": "any", "visible_separations": "any"}, "max_latents"),
        ({"maximl": True}, "did you mean 'maximal'"),
        ({"maximal": 1}, "true, false or any"),
    ],
)
def test_assumptions_that_cannot_be_used(assume, cause):
    with pytest.raises(causalsat.InputError, match=cause):
        causalsat.solve([[["a", "b"]]], assume=assume)


def test_an_assumption_is_named_in_a_conflict():
    answer = causalsat.solve([[["a"], ["b"]]], assume={"single_source": True}).to_json()
    assert answer["conflict"] == [
        {"assumption": "single_source", "value": True},
        {"environment": "{a} {b}", "pair": ["a", "b"], "dependent": False},
    ]


def test_more_evidence_can_restore_consistency():
    graphs = [[[1], [2, 3]], [[1, 2], [3]]]
    assert causalsat.solve(graphs).diagnosis.missing.cliques() == [("1", "2", "3")]
    assert causalsat.solve([*graphs, [[1, 2, 3]]]).count == 3


def test_the_model_that_breaks_lemma_e5():
    model = Model.parse("1>3 1>5 2>3 3>4 4>5 | 1 2 3 4 5")
    answer = causalsat.solve(causalsat.observe(model.real()))
    assert (answer.verdict, answer.models) == ("unique", (model.real(),))


@pytest.mark.parametrize("case", cases("measurement-benchmarks"), ids=lambda case: str(case["latents"]))
def test_benchmark_counts(case):
    model = causalsat.load(case["model"])
    answer = causalsat.solve(causalsat.observe(model), count=True, limit=0)
    assert answer.count == (case["count"] or 4608)
    assert set(model.children.values()) <= {latent.children for latent in answer.latents}


def test_order_and_repeats_do_not_matter():
    rng = random.Random(4)
    for _ in range(8):
        family = damaged(rng, brute.random_model(rng, 3, 5).family())
        document = brute.document(family)
        shuffled = {
            "kind": "clique-families",
            "observed": document["observed"][::-1],
            "environments": [
                {"edges": [edge[::-1] for edge in environment["edges"][::-1]]}
                for environment in document["environments"] * 2
            ][::-1],
        }
        assert causalsat.solve(document).to_json() == causalsat.solve(shuffled).to_json()


def test_graphs_and_lists_are_evidence():
    model = Model.parse("1>2 3>2 | 12 23 34").real()
    environments = causalsat.observe(model.to_networkx()).environments
    assert causalsat.solve([nx.Graph(environment.edges) for environment in environments]).models == (model,)
    assert causalsat.solve({f"e{i}": environment.cliques() for i, environment in enumerate(environments)}).models == (
        model,
    )


def test_latents_do_not_take_the_names_of_observed_variables():
    assert causalsat.solve([[["H1", "H2"]]]).models[0].latents == ("HH1",)


def test_maximal_cliques_agree_with_networkx():
    for seed in range(100):
        graph = nx.gnp_random_graph(9, seed / 100, seed=seed)
        found = list(maximal_cliques(graph_of([1 << u | 1 << v for u, v in graph.edges], 9)))
        assert sorted(found) == sorted(sum(1 << x for x in clique) for clique in nx.find_cliques(graph))
    assert list(map(most_latents, range(1, 9))) == [1, 2, 3, 4, 6, 9, 12, 18]
