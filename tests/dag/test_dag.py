"""Classes of DAGs, and `compare`, against brute force."""

import json
import random
from collections import Counter
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import pytest
from conftest import cases, sized
from oracles import brute
from oracles.brute import Model

import causalsat
from causalsat import Dag
from causalsat.dag.isolated import isolated_class_size, isolated_edges, isolated_essential_graph
from causalsat.dag.knowledge import Knowledge
from causalsat.dag.markov import markov_class_size, markov_essential_graph
from causalsat.dag.members import Members
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.measurement import constructive
from causalsat.measurement.properties import Inspection, maximal_completion

CENSUS = {"markov": [1, 2, 11, 185, 8782], "isolated": [1, 2, 13, 258, 13521]}


def real(size, edges):
    return Dag(map(str, range(size)), ((str(u), str(v)) for u, v in edges))


def dag_of(text):
    edges = [tuple(edge.split(">")) for edge in text.split()]
    return Dag({end for edge in edges for end in edge}, edges)


@cache
def separations(size, edges, target):
    """All d-separations under one intervention, by networkx."""
    graph = nx.DiGraph((u, v) for u, v in edges if v != target)
    graph.add_nodes_from(range(size))
    return frozenset(
        (x, y, given)
        for x, y in combinations(range(size), 2)
        for given in brute.subsets(set(range(size)) - {x, y})
        if nx.is_d_separator(graph, x, y, set(given))
    )


def evidence(size, edges):
    return {separations(size, edges, target) for target in (None, *range(size))}


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("equivalence", CENSUS)
def test_census_by_closed_form_and_by_encoding(size, equivalence):
    essential, class_size = {
        "markov": (markov_essential_graph, markov_class_size),
        "isolated": (isolated_essential_graph, isolated_class_size),
    }[equivalence]
    classes = {}
    for edges in brute.dags(size):
        classes.setdefault(essential(dag := real(size, edges)), []).append(dag)
    assert len(classes) == CENSUS[equivalence][size - 1]
    for graph, members in classes.items():
        assert class_size(members[-1]) == len(members)
        assert set(graph.directed) == set.intersection(*(set(member.edges) for member in members))
    for members in list(classes.values())[:: sized(40, 10) if size == 5 else 1]:
        found = [found.first for found in Search(Members(members[-1], equivalence, Knowledge(), Budget())).classes()]
        assert Counter(found) == Counter(members)


def test_members_are_what_isolated_reversals_reach():
    for edges in brute.dags(4):
        assert Counter(causalsat.members(real(4, edges))) == Counter(real(4, e) for e in brute.isolated_class(edges))


def test_separation_agrees_with_networkx():
    for edges, _ in brute.dag_shapes(4):
        for target in (None, *range(4)):
            for x, y in combinations(range(4), 2):
                for given in brute.subsets({0, 1, 2, 3} - {x, y}):
                    found = causalsat.separated(
                        real(4, edges), str(x), str(y), map(str, given), target=None if target is None else str(target)
                    )
                    assert found == ((x, y, given) in separations(4, edges, target))


def assert_comparison(size, a, b):
    answer = causalsat.compare(real(size, a), real(size, b))
    assert answer.equivalent == (evidence(size, a) == evidence(size, b))
    if answer.equivalent:
        dag = real(size, a)
        for edge in answer.reversals:
            assert edge in isolated_edges(dag)
            dag = dag.reversing([edge])
        assert dag == real(size, b)
        assert all(
            separations(size, a, int(old)) == separations(size, b, int(new)) for old, new in answer.targets.items()
        )
        return
    found = answer.separating
    own, other = (a, b) if found.model == "first" else (b, a)

    def all_hold(independences):
        return all(
            ((*sorted((int(statement.x), int(statement.y))), frozenset(map(int, statement.given))) in independences)
            == statement.independent
            for statement in found.statements
        )

    assert all_hold(separations(size, own, found.target and int(found.target)))
    assert not any(map(all_hold, evidence(size, other)))
    assert (answer.kind == "markov-equivalent") == (separations(size, a, None) == separations(size, b, None))


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_compare_agrees_with_all_separations_under_all_interventions(size):
    for a, _ in brute.dag_shapes(size):  # every pair, up to renaming the nodes of both
        for b in brute.dags(size):
            assert_comparison(size, a, b)


def test_compare_on_a_sample_with_five_nodes():
    rng = random.Random(0)
    for a in rng.sample(brute.dags(5), sized(20, 60)):
        near = [
            frozenset((int(u), int(v)) for u, v in member.edges)
            for member in causalsat.members(real(5, a), equivalence="markov")
        ]
        for b in [*rng.choices(near, k=3), rng.choice(brute.dags(5)), a - set(sorted(a)[:1])]:
            assert_comparison(5, a, b)


def test_separations_that_other_tools_got_wrong():
    dag = dag_of("u>x u>y x>m m>y")
    assert [causalsat.separated(dag, "x", "y", given) for given in ([], ["u"], ["m"], ["u", "m"])] == [False] * 3 + [
        True
    ]
    dag = dag_of("a>c b>c c>d")
    assert [causalsat.separated(dag, "a", "b", given) for given in ([], ["c"], ["d"])] == [True, False, False]
    with pytest.raises(causalsat.InputError, match="'a' stands twice"):
        causalsat.separated(dag, "a", "b", ["a"])
    with pytest.raises(causalsat.InputError, match="did you mean 'season'"):
        causalsat.separated(dag_of("season>rain"), "season", "rain", target="saeson")
    assert not causalsat.compare(dag_of("y>u y>v u>x v>x"), dag_of("x>u x>v u>y v>y")).equivalent


def test_knowledge_narrows_a_class():
    chain = dag_of("a>b b>c")
    assert causalsat.check(chain, equivalence="markov", require=[("a", "b")], limit="all").members == (chain,)
    answer = causalsat.check(chain, equivalence="markov", require=[("a", "b"), ("c", "b")], forbid=[("a", "c")])
    assert (answer.count, answer.to_json()["conflict"]) == (0, [{"require": ["a", "b"]}, {"require": ["c", "b"]}])
    assert "c -> b is required" in str(answer)


@pytest.mark.parametrize("equivalence", CENSUS)
def test_knowledge_is_a_filter(equivalence):
    rng, pairs = random.Random(1), list(permutations("01234", 2))
    for edges in rng.sample(brute.dags(5), 100):
        dag, order = real(5, edges), rng.sample("01234", 3)
        require, forbid = [edge[:: rng.choice([1, -1])] for edge in dag.edges[: rng.randrange(2)]], rng.sample(pairs, 2)
        backwards = {(order[2], order[0]), (order[2], order[1]), *forbid}
        expected = [
            m
            for m in causalsat.members(dag, equivalence=equivalence)
            if set(require) <= set(m.edges) and not backwards & set(m.edges)
        ]
        found = causalsat.members(
            dag, equivalence=equivalence, require=require, forbid=forbid, tiers=[order[:2], order[2:]]
        )
        assert Counter(found) == Counter(expected)


def test_a_list_that_is_cut_short_says_so():
    answer = causalsat.check(real(5, combinations(range(5), 2)), equivalence="markov", limit=100)
    assert (len(set(answer.members)), answer.count, answer.listed_all) == (100, 120, False)
    assert "100 of 120 DAGs, cut short" in str(answer)


@pytest.mark.parametrize(
    "options", [{}, {"equivalence": "markov"}, {"equivalence": "markov", "forbid": [("b", "a")]}], ids=str
)
def test_samples_are_uniform_and_seeded(options):
    dag = dag_of("a>b a>c b>c b>d c>d d>e a>f g>h")
    members = set(causalsat.members(dag, **options))
    drawn = causalsat.check(dag, sample=100 * len(members), seed=1, **options).samples
    assert set(drawn) == members
    chi_square = sum((times - 100) ** 2 / 100 for times in Counter(drawn).values())
    assert chi_square < len(members) + 4 * (2 * len(members)) ** 0.5
    assert causalsat.check(dag, sample=5, seed=1, **options).samples == drawn[:5]


def test_a_class_too_large_to_print_in_full(run, saved):
    path = saved(json.dumps({"kind": "dag", "edges": [[f"a{i}", f"b{i}"] for i in range(15000)]}))
    assert "about 2.82e4515 DAGs" in run("check", path)[1]
    assert json.loads(run("check", path, "--json")[1])["isolated_class_size"] == 2**15000


def test_bad_dags(run, saved):
    cycle = saved("kind: dag\nedges: [[a, b], [b, c], [c, a]]")
    assert run("check", cycle)[::2] == (
        2,
        f"causalsat: {cycle}, line 2, edges: the edges make a cycle: a -> b -> c -> a\n",
    )
    code, _, err = run(
        "compare", saved("kind: dag\nnodes: [a, b]", "1.yaml"), saved("kind: dag\nnodes: [a, c]", "2.yaml")
    )
    assert code == 2
    assert "only the first has b; only the second has c" in err


def test_example_10_is_equivalent_but_not_isolated_equivalent():
    a, b = (case["model"] for case in cases("figures") if case["figure"] in ("11a", "11b"))
    answer = causalsat.compare(a, b).to_json()
    assert (answer["equivalent"], answer["kind"], answer["reversals"]) == (True, "same-evidence", None)


def test_compare_on_measurement_models():
    rng = random.Random(2)
    groups = list(brute.by_family(model for latents in (2, 3) for model in brute.models(latents, 3)).values())
    for _ in range(1500):
        group = rng.choice(groups)
        a = rng.choice(group)
        b = rng.choice(
            rng.choice([group, rng.choice(groups), [Model(a.children, e) for e in brute.isolated_class(a.edges)]])
        )
        b = Model(b.children[::-1], brute.moved(b.edges, b.latents[::-1]))
        answer = causalsat.compare(a.real(), b.real())
        assert answer.equivalent == (a.family() == b.family())
        assert (answer.kind == "isolated-equivalent") == (a.class_shape() == b.class_shape())
        assert str(answer).startswith("Equivalent" if answer.equivalent else "Not equivalent")
        if answer.equivalent:
            assert all(
                a.graph(int(old[1:]) - 1) == b.graph(new and int(new[1:]) - 1) for old, new in answer.targets.items()
            )
        else:
            found = answer.separating
            own, other = (a, b) if found.model == "first" else (b, a)
            pairs = {
                (int(statement.x[1:]) - 1, int(statement.y[1:]) - 1): not statement.independent
                for statement in found.statements
            }
            assert pairs == {pair: pair in own.graph(found.target and int(found.target[1:]) - 1) for pair in pairs}
            assert all(pairs != {pair: pair in graph for pair in pairs} for graph in other.family())


@pytest.mark.parametrize("latents", [2, 3, 5, 8, 12, 16, 20])
def test_the_repaired_method_agrees_with_solve(latents):
    rng, tried = random.Random(latents), 0
    while tried < (20 if latents < 10 else 4):
        model = maximal_completion(
            Inspection(brute.random_model(rng, latents, 2 * latents, 2 / latents, pure=True).real())
        )
        if not Inspection(model).holds("pure_children"):
            continue
        tried += 1
        families = causalsat.observe(model)
        answer = causalsat.solve(families, assume={"pure_children": True}, limit=1)
        estimate = constructive.estimate(families, pure_children=True)
        assert answer.classes == 1
        assert causalsat.compare(model, answer.models[0]).kind == "isolated-equivalent"
        assert estimate.children == answer.models[0].children
        assert estimate.latent_graph == isolated_essential_graph(answer.models[0].graph)


def test_theorem_4_3_and_the_model_that_breaks_the_printed_lemma():
    model = Model.parse("1>3 1>5 2>3 3>4 4>5 | 1 2 3 4 5").real()
    estimate = constructive.estimate(causalsat.observe(model), pure_children=False)
    assert (estimate.children, estimate.latent_graph.directed) == (model.children, model.latent_edges)
