"""What keeps large measurement models quick must lose nothing."""

import random
from itertools import combinations

import causalsat
from causalsat.measurement import checking
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.properties import Inspection, maximal_completion
from causalsat.measurement.worlds import worlds_of
from causalsat_encodings.measurement.graphs import clique_cover, graph_of, maximal_cliques
from causalsat_encodings.measurement.roles import SOURCE, possible_roles


def random_graph(rng, size, chance):
    return graph_of([1 << x | 1 << y for x, y in combinations(range(size), 2) if rng.random() < chance], size)


def maximal_models(rng, latents, number):
    names = [f"H{i}" for i in range(latents)]
    while number:
        children = {h: [] for h in names}
        for x in range(2 * latents + 3):
            for h in {names[x % latents], *rng.sample(names, rng.choice([0, 1, 1, 2]))}:
                children[h].append(f"X{x}")
        edges = rng.sample(list(combinations(names, 2)), rng.randrange(latents + 3))
        if model := maximal_completion(Inspection(causalsat.MeasurementModel(children, edges))):
            number -= 1
            yield model


def test_a_cover_is_made_of_maximal_cliques_and_gives_the_graph():
    rng = random.Random(1)
    for size in range(1, 14):
        for chance in 0, 0.2, 0.5, 0.8, 1:
            cover = list(clique_cover(graph := random_graph(rng, size, chance)))
            assert graph_of(cover, size) == graph
            assert len(cover) == len(set(cover) & set(maximal_cliques(graph)))


def test_a_graph_with_many_cliques_is_written_as_a_few():
    graph = tuple(2**40 - 1 ^ 1 << (x ^ 1) for x in range(40))  # it has 2**20 maximal cliques
    evidence = CliqueFamilies.of([ExactEnvironment(tuple(f"X{x}" for x in range(40)), graph)])
    document = evidence.to_json()
    assert len(document["environments"][0]["cliques"]) <= 80
    assert causalsat.load(document) == evidence


def test_each_latent_of_the_true_model_keeps_its_role():
    for model in maximal_models(random.Random(2), 9, 60):
        evidence = causalsat.observe(model)
        certain, roles = possible_roles(evidence.family())
        assert set(certain) <= set(model.rows)
        for world in worlds_of(model)[1:]:
            role = evidence.graphs.index(world.graph)
            assert role in roles[model.rows[world.target]]
            assert (role == SOURCE) == (not model.parent_sets[world.target])


def test_smallest_collections_past_the_effort_are_unknown_unless_all_are_asked_for(monkeypatch):
    (model,) = maximal_models(random.Random(3), 5, 1)
    expected = causalsat.check(model, limit="all").smallest_complete_collections
    monkeypatch.setattr(checking, "EFFORT", 0)
    answer = causalsat.check(model)
    assert (answer.smallest_complete_collections, answer.listed_all_collections, answer.stopped) == (None, False, None)
    assert "Smallest complete collections\n  unknown" in str(answer)
    assert expected
    assert causalsat.check(model, limit="all").smallest_complete_collections == expected
