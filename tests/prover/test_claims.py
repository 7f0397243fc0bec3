"""The claim language and `prove`, against brute force."""

import json
import random
from functools import cache
from itertools import combinations_with_replacement, permutations

import pytest
from conftest import cases, sized
from oracles import brute, mixed
from oracles.brute import Model

import causalsat
from causalsat.claims import (
    NEVER,
    ClaimError,
    SymbolicDag,
    SymbolicLinearModel,
    SymbolicMixedGraph,
    all_edges,
    claim,
    count,
    exists,
    for_all,
    has_imaginary_subset,
    identifiable,
    isolated_equivalent,
    markov_equivalent,
    maximal,
    maximal_valid,
    node_sets,
    pure_children,
    same_evidence,
    single_source,
    sparse,
    subset_condition,
    valid,
    weakly_stable,
)
from causalsat.claims.catalogue.jiang_aragam.readings import fractured_as_printed
from causalsat.prover.values import _as_value
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.sorts import MODEL, VARIABLES
from causalsat_encodings.logic.terms import symbolic
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.twins import why_it_sees_twins


@cache
def unlabelled(observed):
    """Up to 3 latents, at least once each up to names: with so many observed variables, or else without twins."""
    return [
        model
        for latents in (1, 2, 3)
        for parent_sets in [brute.subsets(range(latents))[1:]]
        for columns in (
            brute.subsets(parent_sets)
            if observed is None
            else (one for size in range(1, observed + 1) for one in combinations_with_replacement(parent_sets, size))
        )
        for edges, _ in brute.dag_shapes(latents)
        if all((model := brute.with_parent_sets(latents, edges, list(columns))).children)
    ]


@cache
def has(model, name):
    return brute.PROPERTIES[name](model)


@cache
def possible_rivals(observed, any_number):
    every = (
        brute.visible_models(observed)
        if any_number
        else [m for size in (1, 2, 3) for m in brute.models(size, observed)]
    )
    return brute.by_family(every)


IDENTIFIABLE = {"identifiable", "not identifiable"}
class_shape = cache(Model.class_shape)


def meets(model, signed, assume):
    name = signed.removeprefix("not ")
    if name != "identifiable":
        return has(model, name) == (name == signed)
    shapes = classes_that_fit(len(model.observed), model.family(), frozenset(assume) - IDENTIFIABLE)
    return (shapes <= {class_shape(model)}) == (name == signed)


@cache
def classes_that_fit(observed, family, assume):
    rivals = possible_rivals(observed, "maximal" in assume).get(family, [])
    return {class_shape(rival) for rival in rivals if all(meets(rival, one, ()) for one in assume)}


def size_of(model):
    return len(model.children), len(model.observed)


@pytest.mark.parametrize("seed", range(sized(2, 5)))
@pytest.mark.parametrize("observed", [None, 4])
def test_random_claims_get_the_verdict_of_brute_force(seed, observed):
    rng = random.Random(seed)
    names = [name for name in brute.PROPERTIES if observed or name != "sparse"] + ["identifiable"] * 2 * bool(observed)
    for _ in range(25):
        show, *assume = (rng.choice(["", "", "not "]) + name for name in rng.sample(names, rng.randrange(1, 5)))
        assume += ["maximal"] * (rng.random() < 0.4)
        examples = [model for model in unlabelled(observed) if all(meets(model, one, assume) for one in assume)]
        wrong = [model for model in examples if not meets(model, show, assume)]
        proof = causalsat.prove(assume=assume, show=show, latents=3, observed=observed)
        assert proof.verdict == ("refuted" if wrong else "holds" if examples else "vacuous"), (assume, show)
        if wrong:
            assert size_of(Model.of(proof.counterexample[0])) == min(map(size_of, wrong))


def unnamed(*models):
    observed = sorted(models[0].observed)
    return min(
        tuple(Model(tuple(frozenset(order[x] for x in own) for own in m.children), m.edges).shape() for m in models)
        for order in permutations(observed)
    )


@pytest.mark.parametrize("blind", [True, False])
def test_every_counterexample_is_listed_once_and_the_smallest_first(blind):
    @claim(latents=3, observed=4)
    def nothing_exists(m):
        return NEVER if blind else count(m.observed) > 9

    found = [Model.of(one.models[0]) for one in causalsat.prove(nothing_exists, limit="all").counterexamples]
    twinless = [m for m in unlabelled(4) if len(set(m.real().columns)) == len(m.observed)]
    assert sorted(map(unnamed, found)) == sorted(set(map(unnamed, twinless if blind else unlabelled(4))))
    assert list(map(size_of, found)) == sorted(map(size_of, found))


def test_claims_about_two_models():
    @claim(latents=2, observed=3)
    def evidence_decides(a, b):
        return (same_evidence(a, b) & (count(a.observed) == 3)).implies(isolated_equivalent(a, b))

    groups = brute.by_family(brute.models(1, 3) + brute.models(2, 3)).values()
    expected = {unnamed(a, b) for group in groups for a in group for b in group if a.class_shape() != b.class_shape()}
    found = causalsat.prove(evidence_decides, limit="all").counterexamples
    assert sorted(unnamed(*map(Model.of, one.models)) for one in found) == sorted(expected)


def test_two_models_with_any_number_of_observed_variables():
    @claim(latents=3)
    def with_pure_children(a, b):
        both = maximal(a) & maximal(b) & pure_children(a) & pure_children(b)
        return (both & same_evidence(a, b)).implies(isolated_equivalent(a, b))

    @claim(latents=3)
    def without_maximality(a, b):
        return (pure_children(a) & pure_children(b) & same_evidence(a, b)).implies(isolated_equivalent(a, b))

    assert [one.verdict for one in causalsat.prove([with_pure_children, without_maximality]).proofs] == [
        "holds",
        "refuted",
    ]


def test_claims_about_two_dags_see_every_pair():
    @claim(nodes=4)
    def classes_agree(g: SymbolicDag, h: SymbolicDag):
        return markov_equivalent(g, h).implies(isolated_equivalent(g, h))

    expected = 0
    for size in (3, 4):
        pairs = set()
        for a, _ in brute.dag_shapes(size):
            dag = causalsat.Dag(map(str, range(size)), ((str(u), str(v)) for u, v in a))
            others = {
                frozenset((int(u), int(v)) for u, v in m.edges) for m in causalsat.members(dag, equivalence="markov")
            }
            for b in others - brute.isolated_class(a):
                pairs.add(
                    min(
                        (*sorted(brute.moved(a, o)), (9, 9), *sorted(brute.moved(b, o)))
                        for o in permutations(range(size))
                    )
                )
        expected += len(pairs)
    assert len(causalsat.prove(classes_agree, limit="all").counterexamples) == expected


def test_nested_quantifiers_over_subsets():
    @claim(latents=3, observed=4)
    def every_valid_subset_grows(m):
        def grows(s):
            return exists(m.subsets, lambda t: s.within(t) & maximal_valid(m, t))

        return for_all(m.subsets, lambda s: valid(m, s).implies(grows(s)))

    @claim(latents=3, observed=4)
    def with_a_top_there_is_one_latent(m):
        has_top = exists(m.subsets, lambda t: valid(m, t) & for_all(m.subsets, lambda s: s.within(t)))
        return has_top.implies(count(m.latents) == 1)

    @claim(latents=3, observed=4)
    def without_a_top_there_are_several(m):
        no_top = for_all(m.subsets, lambda t: valid(m, t).implies(exists(m.subsets, lambda s: ~s.within(t))))
        return no_top.implies(count(m.latents) >= 2)

    proofs = causalsat.prove(
        [every_valid_subset_grows, with_a_top_there_is_one_latent, without_a_top_there_are_several]
    ).proofs
    assert [one.verdict for one in proofs] == ["holds", "refuted", "holds"]


def test_counting_pairs():
    @claim(nodes=5)
    def few_edges(g: SymbolicDag):
        return count(g.nodes, lambda u, v: g.edge(u, v)) <= 5

    (dag,) = causalsat.prove(few_edges).counterexample
    assert (len(dag.nodes), len(dag.edges)) == (4, 6)


def test_the_local_markov_property_uses_any_set_as_the_condition():
    @claim(nodes=4)
    def local_markov(g: SymbolicDag):
        w = g.observational
        return for_all(g.nodes, lambda u, v: w.ancestors(u).has(v) | g.edge(u, v) | w.separated(u, v, g.parents(v)))

    assert causalsat.prove(local_markov).verdict == "holds"


@pytest.mark.parametrize("case", cases("figures"), ids=lambda case: case["figure"])
def test_the_printed_reading_of_fractured(case):
    m, subset = new_variable("m", MODEL), new_variable("s", VARIABLES)
    model, formula = _as_value(causalsat.load(case["model"])), fractured_as_printed(symbolic(m), symbolic(subset))
    found = [
        names
        for names in case["maximal_valid_subsets"]
        if formula.expression.evaluate(Evaluation(), {m: model, subset: frozenset(int(x[1:]) - 1 for x in names)})
    ]
    assert found == case["fractured_as_printed"]


@pytest.mark.parametrize(
    "statement",
    [
        sparse,
        identifiable,
        lambda m: count(m.observed) <= 7,
        lambda m: for_all(m.latents, lambda h: count(m.children(h)) == 1),
        lambda m: for_all(m.observed, lambda x, y: x == y),
        lambda m: for_all(m.subsets, lambda s: s.is_empty() | m.observed.within(s)),
    ],
)
def test_a_claim_that_can_see_twins_needs_a_bound(statement):
    with pytest.raises(causalsat.InputError, match="needs a bound"):
        causalsat.prove(claim(lambda m: statement(m)))


def test_properties_that_are_blind_to_twins_do_not_see_them():
    for name in brute.PROPERTIES:
        if not why_it_sees_twins(PROPERTIES[name](symbolic(new_variable("m", MODEL))).expression):
            for model in unlabelled(3):
                twinned = Model(tuple(own | {9} if 0 in own else own for own in model.children), model.edges)
                assert has(model, name) == has(twinned, name)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (lambda m: maximal(m) and sparse(m), "no truth value"),
        (lambda m: sparse(m) if maximal(m) else NEVER, "no truth value"),
        (lambda m: for_all(m.latents, lambda g, h: not m.edge(g, h)), "no truth value"),
        (lambda m: 1 <= count(m.latents) <= 2, "no truth value"),
        (lambda m: for_all(m.latents, lambda g, h: g == h | m.edge(g, h)), "bind tighter"),
        (lambda m: [h for h in m.latents], "cannot be looped over"),  # noqa: C416
        (lambda m: maximal, "expected a formula, got function"),
        (lambda m: maximal(m) == sparse(m), "iff"),
        (lambda m: for_all(m.observed, lambda x: m.edge(x, x)), "expected a latent, got an observed variable"),
        (lambda a, b: for_all(a.latents, lambda h: b.edge(h, h)), "of another model"),
        (lambda: NEVER, "one or more parameters"),
    ],
)
def test_mistakes_in_a_claim_are_named(statement, message):
    with pytest.raises(ClaimError, match=message):
        claim(statement)


def test_assumptions_that_a_proof_does_not_need():
    @claim
    def theorem(m):
        return (subset_condition(m) & maximal(m) & single_source(m)).implies(~has_imaginary_subset(m))

    assert causalsat.prove(theorem, unneeded=True).to_json()["unneeded"] == ["subset_condition(m)"]


def test_exit_codes_and_scopes(run, tmp_path):
    def prove(*arguments):
        code, out, _ = run("prove", "--json", *arguments)
        return code, json.loads(out)

    code, answer = prove("--assume", "maximal", "--assume", "pure_children", "--show", "identifiable", "--observed", 7)
    assert (code, answer["verdict"], answer["scope"]["rival_latents"]) == (0, "holds", "any")
    code, answer = prove("--assume", "maximal", "--show", "identifiable", "--latents", 3, "--save", tmp_path / "m.yaml")
    assert (code, [len(model["children"]) for model in answer["counterexample"]]) == (1, [3, 4])
    assert causalsat.compare(tmp_path / "m.yaml", tmp_path / "m-2.yaml").kind == "same-evidence"
    code, answer = prove("--assume", "maximal", "--assume", "not subset_condition", "--show", "single_source")
    assert (code, answer["verdict"]) == (1, "vacuous")
    code, answer = prove("--show", "identifiable", "--latents", 2, "--observed", 2)
    assert (code, answer["scope"]["rival_latents"]) == (1, 2)
    code, answer = prove("--assume", "maximal", "--show", "single_source", "--latents", 40)
    assert (code, answer["verdict"], answer["searched"]) == (1, "refuted", 1)
    code, answer = prove(
        "--assume",
        "maximal",
        "--assume",
        "single_source",
        "--show",
        "not has_imaginary_subset",
        "--latents",
        9,
        "--timeout",
        0.5,
    )
    assert (code, answer["verdict"]) == (3, "unknown")
    for arguments in (["--show", "maximl"], ["--show", "sparse"], ["--show", "maximal", "--latents", 0], []):
        assert run("prove", *arguments)[0] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (", "line 1: '(' was never closed"),
        ("x = 1", "there is no claim here"),
        ("from causalsat.claims import *\n@claim\ndef c(m):\n    return not maximal(m)", "line 4: a symbolic value"),
        ("from causalsat.claims import *\n@claim\ndef c(m):\n    return maximl(m)", "line 4: NameError"),
    ],
)
def test_a_bad_file_of_claims(run, saved, text, message):
    code, _, err = run("prove", saved(text, "claims.py"))
    assert code == 2
    assert message in err


def test_a_witness_says_where_the_conclusion_fails():
    @claim
    def no_edges(g: SymbolicDag):
        return all_edges(g, lambda u, v: NEVER)

    witnesses = causalsat.prove(no_edges).to_json()["counterexamples"][0]["witnesses"]
    assert witnesses == [{"name": "v", "value": "V2"}, {"name": "u", "value": "V1"}]


def test_claims_about_mixed_graphs_see_every_graph():
    @claim(nodes=3)
    def conditioning_never_connects(g: SymbolicMixedGraph):
        return for_all(
            node_sets(g),
            lambda c, j: for_all(
                g.nodes, lambda x, y: c.has(x) | c.has(y) | ~g.separated(x, y, None, j) | g.separated(x, y, c, j)
            ),
        )

    def shape(edges):
        renamings = (dict(zip(names, order)) for order in permutations(names))
        return min(
            sorted((kind, *(list if kind == "directed" else sorted)((to[u], to[v]))) for kind, u, v in edges)
            for to in renamings
        )

    def connects(graph):
        return any(
            mixed.separated(graph, frozenset(j), x, y, frozenset())
            > mixed.separated(graph, frozenset(j), x, y, frozenset([c]))
            for j in brute.subsets(names)
            for x, y, c in permutations(names)
        )

    names = ["V1", "V2", "V3"]
    found = causalsat.prove(conditioning_never_connects, limit="all").counterexamples
    expected = {tuple(shape(graph)) for graph in mixed.graphs(names) if connects(graph)}
    assert sorted(tuple(shape(mixed.edges_of(one.models[0]))) for one in found) == sorted(expected)


def test_claims_about_real_numbers():
    def small(m):
        return for_all(m.nodes, lambda u, v: m.coefficient(u, v) * m.coefficient(u, v) < 1)

    @claim(nodes=2)
    def small_coefficients_are_stable(m: SymbolicLinearModel):
        return small(m).implies(weakly_stable(m))

    @claim(nodes=2)
    def variances_are_negative(m: SymbolicLinearModel):
        return exists(m.nodes, lambda v: m.error_covariance(v, v) <= 0).implies(NEVER)

    proof = causalsat.prove(small_coefficients_are_stable)
    assert (proof.verdict, proof.to_json()["rests_on_z3"]) == ("holds", True)
    (model,) = causalsat.prove(small_coefficients_are_stable, latents=3).counterexample
    assert (len(model.variables), causalsat.check(model).weakly_stable) == (3, False)
    assert causalsat.prove(variances_are_negative).verdict == "vacuous"
