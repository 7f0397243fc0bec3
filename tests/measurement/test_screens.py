"""`solve` on screens, against brute force."""

from collections import Counter
from itertools import product
from random import Random

import pytest
from oracles import brute, screens

import causalsat


@pytest.mark.parametrize(("kind", "most"), list(product(screens.KINDS, (1, 2))))
def test_the_models_and_their_targets_are_those_of_brute_force(kind, most):
    rng, settings = Random(most), product([0, 0.6, 1], [True, False], [True, "any"])
    verdicts = Counter(screens.compare_at_random(rng, 3, kind, most, *own) for own in settings)
    assert verdicts["unique"] and verdicts["ambiguous"]


def test_with_each_property_assumed_and_denied():
    rng, names = Random(0), [name for name in brute.PROPERTIES if name != "maximal"]
    verdicts = Counter(
        screens.compare_at_random(rng, 3, "either", 2, 1, False, maximal, **{name: value})
        for name, value, maximal in product(names, [True, False], [True, False])
    )
    assert verdicts.total() - verdicts["inconsistent"] > 10


def test_larger_models_are_found_and_nothing_that_does_not_fit():
    """The neighbours of each listed model stand in for all models."""
    found = 0
    for seed in range(25):
        rng = Random(seed)
        truth, kind = brute.random_model(rng, 4, 6, 0.5, pure=True), rng.choice(list(screens.KINDS))
        evidence = screens.random_screen(rng, truth, kind, 2, shifts=0.9, complete=False)
        assume = {"complete_targets": False, "interventions": kind, "max_targets": 2, "maximal": True}
        answer = causalsat.solve(screens.document(evidence, assume), limit=30)
        listed = [brute.Model.of(model) for model in answer.models]
        assert listed and all(screens.choices(model, evidence, answer.assumptions) for model in listed[:3])
        while more := next((m for m in brute.one_edge_more(truth) if screens.fits(m, evidence, assume)), None):
            truth = more
        if answer.listed_all and screens.choices(truth, evidence, answer.assumptions):
            found += 1
            assert truth.shape() in {model.shape() for model in listed}
    assert found > 5


CHAIN = {
    "kind": "clique-families",
    "assume": {"interventions": "soft"},
    "environments": [
        {"control": True, "cliques": [[*"abc"]]},
        *({"name": f"drug {x}", "cliques": [[*"abc"]], "shifted": [*"abc"[k:]]} for k, x in enumerate("abc")),
    ],
}


def test_soft_interventions_give_the_order_and_each_latent_its_own_children():
    answer = causalsat.solve(CHAIN)
    assert answer.verdict == "unique"
    assert [latent.own_children for latent in answer.latents] == [("a",), ("b",), ("c",)]
    assert [link.latents for link in answer.links if not link.implied] == [("H1", "H2"), ("H2", "H3")]
    assert {hit.names: hit.targets for hit in answer.hits} == {(): ()} | {
        (f"drug {x}",): (f"H{k}",) for k, x in enumerate("abc", 1)
    }
    statuses = answer.edge_frame().set_index(["from", "to"])["status"]
    assert [statuses["H1", v] for v in ("a", "b", "H2", "H3")] == ["present", "open", "present", "open"]
    assert "H1 is present" in str(causalsat.why(CHAIN, "a,"))
    assert "H1 causes a, and all below H2" in str(answer) and "H1 -> H3" not in str(answer)


@pytest.mark.parametrize("options", [{}, {"assume": {"maximal": "any"}, "max_latents": 3}])
def test_a_certificate(options, tmp_path):
    answer = causalsat.solve(CHAIN, certificate=tmp_path / "proof.zip", **options)
    recheck = causalsat.recheck(tmp_path / "proof.zip")
    assert (recheck.verdict, recheck.to_json()["count"]) == ("valid", answer.count)


@pytest.mark.parametrize(
    ("environments", "message"),
    [
        ("{control: true, cliques: [[a, b]], shifted: [b]}", "so b cannot have shifted"),
        (
            "{name: dmso, control: true, cliques: [[a, b]]}, {name: water, control: true, cliques: [[a], [b]]}",
            "two controls differ: a and b are independent in water, and dependent in dmso",
        ),
        ("{cliques: [[a, b]], shifted: [B]}", "unknown variable 'B'"),
        ("{cliques: [[a, b]], shifted: }", "write [] if nothing shifted"),
    ],
)
def test_evidence_that_contradicts_itself(run, saved, environments, message):
    code, _, err = run("solve", saved(f"kind: clique-families\nenvironments: [{environments}]"))
    assert code == 2 and message in err


def test_endless_copies_need_a_bound():
    with pytest.raises(causalsat.InputError, match=r"without distinct_children .* `max_latents`"):
        causalsat.solve(CHAIN, assume={"distinct_children": "any"})


def test_maximality_conflicts_with_a_hidden_separation():
    answer = causalsat.solve(CHAIN, assume={"visible_separations": False}).to_json()
    assert [part["assumption"] for part in answer["conflict"]] == ["maximal", "visible_separations"]


def test_a_weighted_screen_is_not_explained_by_a_hidden_cut():
    pairs = {"dependent": [["a", "b", 20]], "independent": [["a", "c", 20], ["b", "c", 20]]}
    environments = [pairs | keys for keys in ({"control": True}, {}, {"shifted": ["b"]}, {"shifted": ["c"]})]
    document = {"kind": "clique-families", "assume": {"interventions": "either"}, "environments": environments}
    assert causalsat.solve(document).to_json()["cost"] == 0
