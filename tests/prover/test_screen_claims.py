"""Claims under screens, and `weaken`, against brute force."""

import json
from functools import cache
from itertools import permutations, product

import pytest
from oracles import brute, screens

import causalsat
from causalsat.claims import (
    Node,
    NodeSet,
    SymbolicDag,
    claim,
    definition,
    determined,
    exists,
    for_all,
    identifiable,
    maximal,
    only,
    pure_children,
    same_model,
)

OBSERVED = 3
MODELS = [model for size in product((1, 2, 3), range(1, OBSERVED + 1)) for model in brute.models(*size)]
NAMES = ["distinct_children", "maximal", "pure_children", "single_source", "visible_separations"]


def closure(model):
    above = [brute.ancestors(model.edges, h) for h in model.latents]
    reach = (frozenset().union(*(model.children[h] for h in model.latents if g in above[h])) for g in model.latents)
    return brute.Model(tuple(reach), frozenset((g, h) for h in model.latents for g in above[h] - {h}))


SHAPES = {
    "identifiable": cache(brute.Model.class_shape),
    "model_identifiable": cache(brute.Model.shape),
    "closure_identifiable": cache(lambda model: closure(model).shape()),
    "children_identifiable": lambda model: model.shape()[0],
}


@cache
def seen(model, kind, most, shifts):
    """The model's evidence, and the properties that it has under the screen."""
    made = screens.interventions(len(model.children), kind, most)
    worlds = (screens.world(model, one) for one in made)
    evidence = [screens.Seen(graph, shifted if shifts else None) for graph, shifted, _ in worlds]
    return frozenset(evidence), frozenset(name for name in NAMES if screens.has(name, model, made, evidence))


def minimal_sets(screen, shape):
    alike = {}
    for model in MODELS:
        evidence, names = seen(model, *screen)
        alike.setdefault(evidence, {}).setdefault(names, set()).add(shape(model))
    failing = {a & b for group in alike.values() for a, b in product(group, repeat=2) if len(group[a] | group[b]) > 1}
    enough = [names for names in brute.subsets(NAMES) if not any(names <= met for met in failing)]
    return {names for names in enough if not any(other < names for other in enough)}


@pytest.mark.parametrize(
    ("screen", "goal"),
    [
        (("hard", 1, True), "model_identifiable"),
        (("hard", 2, False), "identifiable"),
        (("soft", 1, True), "closure_identifiable"),
        (("either", 2, True), "children_identifiable"),
    ],
)
def test_minimal_sets_are_those_of_brute_force(screen, goal):
    settings = dict(zip(("interventions", "max_targets", "shifts"), screen))
    answer = causalsat.weaken(assume=NAMES, show=goal, latents=3, observed=OBSERVED, **settings)
    found = [[text.removesuffix("(m)") for text in one.assumptions] for one in answer.sets]
    assert answer.listed_all
    assert set(map(frozenset, found)) == minimal_sets(screen, SHAPES[goal])
    for names, one in zip(found, answer.sets):
        for dropped, example in zip(names, one.counterexamples, strict=True):
            a, b = map(brute.Model.of, example.with_rivals)
            assert seen(a, *screen)[0] == seen(b, *screen)[0]
            assert seen(a, *screen)[1] & seen(b, *screen)[1] >= set(names) - {dropped}
            assert SHAPES[goal](a) != SHAPES[goal](b)


@pytest.mark.parametrize("screen", [("soft", 1, True), ("either", 2, False)])
def test_find_counts_the_maximal_models_of_a_screen(screen):
    settings = dict(zip(("interventions", "max_targets", "shifts"), screen))
    found = causalsat.find(assume="maximal", latents=3, observed=OBSERVED, labelled=True, **settings)
    wanted = [model for model in MODELS if "maximal" in seen(model, *screen)[1]]

    def labellings(model):
        orders = permutations(model.latents)
        return len(
            {(tuple(own for _, own in sorted(zip(o, model.children))), brute.moved(model.edges, o)) for o in orders}
        )

    assert found.count == sum(map(labellings, wanted))


@pytest.mark.parametrize(
    ("assume", "settings", "rivals"),
    [
        (["maximal"], {"shifts": True}, "any"),
        (["maximal"], {"max_targets": 2}, 2),
        (["maximal"], {"max_targets": 2, "shifts": True}, 2),
        (["maximal"], {"interventions": "soft", "shifts": True}, 2),
        (["maximal", "distinct_children"], {"interventions": "soft", "shifts": True}, "any"),
        (["maximal", "distinct_children"], {"interventions": "soft", "shifts": True, "max_targets": 2}, 2),
        (["pure_children"], {"interventions": "soft"}, 2),
        (["pure_children"], {"interventions": "either"}, "any"),
    ],
)
def test_the_scope_says_how_large_rivals_may_be(assume, settings, rivals):
    proof = causalsat.prove(assume=assume, show="identifiable", latents=2, observed=2, **settings)
    assert settings.items() | {("rival_latents", rivals)} <= proof.to_json()["scope"].items()
    screen = proof.claim.scope.screen
    sizes = {}
    for model in MODELS if rivals == "any" else ():
        sizes.setdefault(seen(model, *screen)[0], []).append((len(model.children), seen(model, *screen)[1]))
    for group in sizes.values():
        assert all(size == min(size for size, _ in group) for size, names in group if names >= set(assume))


def test_worlds_of_sets_and_soft_worlds():
    @claim(latents=3, interventions="either", max_targets=2)
    def worlds(m, s: NodeSet, h: Node):
        def alike(v, w):
            return for_all(m.observed, lambda x, y: v.dependent(x, y).iff(w.dependent(x, y)))

        return (
            alike(m.shift(s), m.observational)
            & alike(m.shift(s).do(h), m.do(h))
            & alike(m.do(only(h)), m.do(h))
            & m.shift(s).do(h).shifted.equals(m.do(s | h).shifted)
            & m.do(s).shifted.equals(m.children(m.descendants(s)))
            & (m.do(h) != m.shift(h))
            & exists(m.worlds, lambda w: w == m.shift(h))
        )

    @claim(latents=3, interventions="soft", max_targets=2)
    def one_target(m):
        return for_all(m.worlds, lambda w: for_all(w.targets, lambda g, h: g == h))

    assert causalsat.prove(worlds).verdict == "holds"
    assert causalsat.prove(worlds, interventions="hard").verdict == "refuted"
    assert "w = the soft intervention on H1, H2" in str(causalsat.prove(one_target))


def test_a_certificate_keeps_its_screen(tmp_path):
    path = tmp_path / "proof.zip"
    causalsat.prove(assume="maximal", show="model_identifiable", latents=2, shifts=True, certificate=path)
    recheck = causalsat.recheck(path)
    assert recheck.verdict == "valid"
    assert "with shifts" in str(recheck)
    assert causalsat.prove(assume="maximal", show="model_identifiable", latents=2).verdict == "refuted"


def test_an_authors_own_property_is_dropped_for_rivals_too():
    @definition
    def flat(m):
        return m.edges.is_empty()

    def hypothesis(m):
        return flat(m) & pure_children(m) & maximal(m)

    @claim(latents=2, observed=3, interventions="soft")
    def unique(m):
        return hypothesis(m).implies(determined(m, hypothesis, same_model))

    answer = causalsat.weaken(unique)
    assert answer.sets[0].assumptions == ("flat(m)", "pure_children(m)")
    assert answer.sets[0].counterexamples[0].with_rivals[1].latent_edges
    assert "flat" not in answer.bare.text(answer.bare.conclusion)


def test_any_claim_can_be_weakened():
    @claim(nodes=3)
    def no_edge(g: SymbolicDag, u: Node, v: Node):
        return (g.path(v, u) & g.separated(u, v) & (u != v)).implies(~g.edge(u, v))

    @claim(nodes=2)
    def false(g: SymbolicDag, u: Node, v: Node):
        return (u != v).implies(g.edge(u, v))

    @claim(nodes=2)
    def empty(g: SymbolicDag, u: Node, v: Node):
        return (g.edge(u, v) & g.edge(v, u)).implies(u == v)

    answer = causalsat.weaken([no_edge, false, empty])
    assert [one.verdict for one in answer.weakenings] == ["holds", "refuted", "vacuous"]
    assert [len(one.assumptions) for one in answer.weakenings[0].sets] == [1, 1]
    assert answer.to_json()["verdict"] == "refuted"
    assert "without it: 1>2, u = V1, v = V2" in str(answer)
    assert "Warning: nothing in this scope meets these." in str(answer)


def test_the_command(run):
    code, out, _ = run("weaken", "--show", "subset_condition", "--latents", 2, "--observed", 3, "--json")
    assert code == 0
    assert ["pure_children(m)"] in [found["assumptions"] for found in json.loads(out)["sets"]]
    code, out, _ = run("weaken", "--show", "identifiable", "--latents", 6, "--observed", 9, "--timeout", 0.2)
    assert (code, out.partition(":")[0]) == (3, "Unknown")


@pytest.mark.parametrize(
    ("verb", "settings", "cause"),
    [
        ("prove", {"show": "maximal", "interventions": "gentle"}, "hard, soft or either"),
        ("prove", {"show": "maximal", "max_targets": 0}, "a whole number from 1"),
        ("prove", {"show": "maximal", "shifts": "no"}, "True or False"),
        ("prove", {"claims": claim(lambda m: identifiable(m)), "shifts": True}, "needs a bound"),
        ("weaken", {"assume": "maximal", "show": "identifiable"}, "needs a bound"),
        ("weaken", {"assume": "maximal", "show": "not identifiable", "observed": 3}, "not assumed or denied"),
        ("weaken", {"assume": ["maximal", "identifiable"], "show": "sparse", "observed": 3}, "not assumed or denied"),
    ],
)
def test_bad_input(verb, settings, cause):
    with pytest.raises(causalsat.InputError, match=cause):
        getattr(causalsat, verb)(**settings)


def test_only_measurement_models_have_a_screen():
    @claim
    def of_dags(g: SymbolicDag):
        return exists(g.sources)

    with pytest.raises(causalsat.InputError, match="only a claim about measurement models"):
        causalsat.prove(of_dags, interventions="soft")
