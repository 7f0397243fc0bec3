"""Measurement models from tables with a control."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import causalsat
from causalsat.data.shifts import Shifts
from causalsat.data.table import DataTable
from causalsat.data.testing import DEFAULTS

CHAIN = {"ab": 0.6, "bc": 0.6}
EXAMPLE = ROOT / "examples/drug-screen.yaml"


def screen(edges=CHAIN, treatments=("a", "b", "c"), rows=2000, shift=1, kept=1):
    """Three factors with three items each. A treatment shifts its targets, which keep this share of their causes."""
    rng, tables = np.random.default_rng(0), {}
    for targets in "", *treatments:
        values, items = {}, {}
        for h in "abc":
            causes = sum(slope * values[edge[0]] for edge, slope in edges.items() if edge[1] == h)
            values[h] = (shift + kept * causes if h in targets else causes) + rng.normal(0, 0.8, rows)
            for i, loading in enumerate((0.6, -0.75, 0.9)):
                items[f"{h}{i}"] = loading * values[h] + rng.normal(0, 0.6, rows)
        tables[f"drug {targets.upper()}" if targets else "vehicle"] = pd.DataFrame(items)
    return tables


def solved(tables, **options):
    return causalsat.solve(causalsat.load(tables, control="vehicle"), **options)


def factors(answer):
    """The names of the settled latents, each with its factor. Nothing else may be settled."""
    present = {latent.name: latent.children for latent in answer.latents if latent.status == "present"}
    assert all(own == tuple(f"{own[0][0]}{i}" for i in range(3)) for own in present.values())
    return {name: own[0][0] for name, own in present.items()}


def edges(answer, status):
    names = factors(answer)
    found = {a + b: "absent" for a in names.values() for b in names.values() if a != b}
    for link in answer.links:
        if set(link.latents) <= names.keys():
            a, b = map(names.get, link.latents)
            found |= {a + b: link.forward, b + a: link.backward}
    return {edge for edge in found if found[edge] == status}


@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson", "standard_cauchy"])
def test_shifts_are_found_no_more_often_than_the_level(draw):
    rng, names = np.random.default_rng(0), tuple(map(str, range(1000)))
    tables = [DataTable("t", names, getattr(rng, draw)(size=(1000, rows)) * 1.0) for rows in (400, 200)]
    assert np.mean(Shifts.of(tables, [True, False], DEFAULTS, lambda: None).p[1] < 0.01) < 0.016


def test_a_change_of_spread_is_a_shift():
    tables = screen({}, ["a"], shift=0)
    tables["drug A"][["a0", "a1", "a2"]] *= 1.5
    (found,) = solved(tables).to_json()["shifts"]
    assert (found["shifted"], len(found["still"])) == (["a0", "a1", "a2"], 6)


@pytest.mark.parametrize(("kept", "kind", "left"), [(1, "soft", {"ac"}), (0, "hard", set())])
def test_factors_and_their_order(kept, kind, left):
    answer = solved(screen(kept=kept))
    assert (edges(answer, "present"), edges(answer, "open"), answer.verdict) == ({"ab", "bc"}, left, "ambiguous")
    assert [(hit.targets, hit.kind) for hit in answer.hits[:3]] == [(("H1",), None), (("H2",), kind), (("H3",), kind)]
    assumed = answer.to_json()["assumptions"]
    assert (assumed["interventions"], assumed["complete_targets"], "max_targets" in assumed) == ("either", False, False)
    assert (answer.models[0].latent_edges, answer.test_of_fit.is_rejected) == ((("H1", "H2"), ("H2", "H3")), False)


@pytest.mark.parametrize(("shift", "verdict"), [(1, "unique"), (0, "ambiguous")])
def test_hard_interventions_that_the_user_vouches_for(shift, verdict):
    assume = {"interventions": "hard", "max_targets": 1, "complete_targets": True}
    answer = solved(screen(kept=0, shift=shift), assume=assume, effort=0.3)
    assert (answer.verdict, [link.adjacent for link in answer.links]) == (verdict, ["present"] * 2)


def test_few_rows_settle_nothing():
    study = causalsat.load(screen(rows=200), control="vehicle")
    assert not factors(answer := causalsat.solve(study))
    assert "can rule a shift out; the smallest has 200" in str(answer)
    assert causalsat.observe(study).is_soft
    with pytest.raises(causalsat.InputError, match="do not settle the latents of a0"):
        causalsat.plan(study)


def test_a_missed_factor_is_not_settled_as_one_with_its_parent():
    study = causalsat.load(screen(treatments="ab"), control="vehicle")
    assert list(factors(causalsat.solve(study)).values()) == ["a"]
    assert "fall into subgroups" in str(causalsat.plan(study))


def test_two_lone_children_that_were_cut_apart_are_not_one_latent():
    tables = {name: table[["a2", "b2"]] for name, table in screen({"ab": 0.3}, "b", shift=0, kept=0).items()}
    assert not [own for own in solved(tables).latents if own.status == "present" and len(own.children) > 1]


def test_two_targets_do_not_pass_for_an_edge():
    assert edges(solved(screen({"ab": 0.6, "ac": 0.6}, ["a", "bc", "c"])), "present") <= {"ab", "ac"}


def test_paths_that_cancel_hide_no_edge():
    answer = solved(screen(CHAIN | {"ac": -0.36}))
    assert "ac" in edges(answer, "open")


def test_shared_children_are_no_latent():
    answer = solved(screen({"ac": 0.7, "bc": 0.7}, "ab"))
    assert set(factors(answer).values()) == {"a", "b"}
    assert "whether c0, c1, c2 have a latent of their own" in str(answer)


def test_shifts_without_a_control_settle_no_wrong_latent():
    answer = causalsat.solve(screen({"ac": 0.7, "bc": 0.7}), effort=0.1)
    assert "c" not in factors(answer).values()
    assert "with --control" in str(answer)


def test_plates_do_not_pass_for_shifts():
    rng, tables = np.random.default_rng(1), screen()
    for name, table in tables.items():
        table["plate"] = rng.random(len(table)) < (0.8 if name == "drug C" else 0.3)
        table[["a0", "b1"]] += 2 * table[["plate"]].to_numpy()
    answer = causalsat.solve(causalsat.load(tables, control="vehicle", batch=["plate"]))
    assert edges(answer, "present") == {"ab", "bc"}


def test_controls_that_differ_are_refused():
    with pytest.raises(causalsat.InputError, match=r"two controls differ: c\d is shifted in vehicle from drug C"):
        causalsat.solve(causalsat.load(screen(), control=["vehicle", "drug C"]))


@pytest.mark.parametrize("control", ["vehicle", ()])
@pytest.mark.parametrize("kept", [1, 0.4, 0])
def test_check_does_not_take_soft_interventions_for_hard_ones(kept, control):
    children, data = (
        {h: [f"{h}{i}" for i in range(3)] for h in "abc"},
        causalsat.load(screen(kept=kept), control=control),
    )
    assert causalsat.check(causalsat.MeasurementModel(children, ["ab", "bc"]), data=data).verdict != "rejected"
    assert causalsat.check(causalsat.MeasurementModel(children, ["ab"]), data=data).verdict == "rejected"


@pytest.mark.parametrize(("most", "verdict"), [(1, "rejected"), (2, "not rejected")])
def test_check_tests_shifts_under_a_bound_on_targets(most, verdict, saved):
    tables = screen({}, ["ab"], rows=300)
    environments = [
        {"data": str(saved(table.to_csv(index=False), f"{name}.csv")), "control": name == "vehicle"}
        for name, table in tables.items()
    ]
    document = {"kind": "clique-families", "environments": environments, "assume": {"max_targets": most}}
    model = causalsat.MeasurementModel({h: [f"{h}{i}" for i in range(3)] for h in "abc"})
    assert causalsat.check(model, data=saved(json.dumps(document))).verdict == verdict


def test_the_example_gives_exact_evidence_with_the_estimates_names():
    own = {latent.name: latent.children for latent in causalsat.solve(EXAMPLE).latents}
    exact = causalsat.solve(causalsat.observe(EXAMPLE))
    assert all(set(own[latent.name]) <= set(latent.own_children) for latent in exact.latents)
    assert [latent.name for latent in exact.latents if latent.status == "open"] == ["H4"]


def test_why_settles_no_more_than_the_estimate():
    study = causalsat.load(screen(treatments="ab"), control="vehicle")
    assert causalsat.why(study, "a0,a1,a2").verdict == "present"
    answer = causalsat.why(study, "H2")
    assert (answer.verdict, answer.model_notes[-1]) == (
        "open",
        "in that evidence it is present, but the tests do not settle it",
    )


def test_an_assumption_of_hard_interventions_merges_no_shifted_factors():
    answer = solved(screen(), assume={"interventions": "hard", "max_targets": 1, "complete_targets": True}, effort=0.1)
    assert (len(factors(answer)), answer.test_of_fit.is_rejected) == (3, True)


def test_weighted_statements_with_a_control_and_shifts():
    pairs = [["a", "b", 5], ["b", "c", 5]]
    environments = [
        {"control": True, "dependent": [*pairs, ["a", "c", 3]]},
        {"shifted": ["a", "b", "c"], "dependent": pairs, "independent": [["a", "c", 1]]},
        {"shifted": ["c"], "cliques": [["a", "b", "c"]]},
    ]
    document = {"kind": "clique-families", "assume": {"interventions": "soft"}, "environments": environments}
    answer = causalsat.solve(document)
    assert (answer.cost, set(answer.models[0].children.values())) == (1, {("a", "b", "c"), ("c",)})
    assert causalsat.load(answer.to_json()["evidence"]) == causalsat.load(document)


def test_a_cut_rejects_that_interventions_are_soft():
    answers = (solved(screen(kept=kept), assume={"interventions": "soft"}).to_json() for kept in (0, 1))
    assert [answer["assumptions_rejected"] for answer in answers] == [True, False]
