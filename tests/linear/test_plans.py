"""`plan` against brute force, against what its experiments then show, and on evidence that may be wrong."""

import json
import random
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from oracles import mixed, plans

import causalsat
from causalsat.linear import planner, planning

CHAIN = ROOT / "examples/chain.yaml"


def blank(names, **keys):
    return {"kind": "experiments", "variables": list(names), "experiments": [], **keys}


@pytest.mark.parametrize("seed", range(20))
def test_a_plan_settles_all_that_any_does_at_the_least_cost(seed):
    plans.compare(*plans.random_problem(random.Random(seed), 3, free=7))


@pytest.mark.parametrize("size", [3, 4, 5])
def test_the_rules_determine_only_what_the_jacobian_does(size):
    by_rules, by_rank = np.sum([plans.compare_rules(random.Random(seed), size) for seed in range(25)], axis=0)
    assert by_rules > by_rank / 3


def test_the_rules_hold_where_numbers_cancel():
    """Of all weakly stable models with small whole coefficients, those that agree on a plan agree on what it fixes."""
    names, rng, pairs = "abc", random.Random(0), list(permutations(range(3), 2))
    b = np.zeros((4**6, 3, 3))
    b[:, *zip(*pairs)] = list(product([-1, 0, 1, 2], repeat=6))
    for kept in (part for size in (2, 3) for part in combinations(range(3), size)):
        b = b[abs(np.linalg.det((np.eye(3) - b)[:, kept][:, :, kept])) > 0.5]

    def effects(intervened, observed):
        spread = np.linalg.inv(np.eye(3) - b * [[x not in intervened] for x in names])
        return [spread[:, names.index(y), names.index(x)].round(6) for x in intervened for y in observed]

    for x, y in permutations(names, 2):
        limits = {key: rng.choice([1, 2]) for key in ("max_intervened", "max_observed")}
        limits["costs"] = {"intervene": {v: rng.randrange(3) for v in names}}
        for key, value in ("edge", b[:, names.index(y), names.index(x)]), ("effect", *effects(x, y)):
            found = causalsat.plan(blank(names, plan=limits), values=True, **{key: (x, y)}).to_json()
            seen = set(zip(value, *(t for e in found["experiments"] for t in effects(e["intervened"], e["observed"]))))
            assert len(seen) == len({row[1:] for row in seen}) > 1


@pytest.mark.parametrize("seed", range(4))
def test_after_the_plan_nothing_is_open(seed):
    rng = random.Random(seed)
    model = mixed.random_model(rng, 3)
    design = mixed.random_design(rng, list(model.variables), 2)
    plan = causalsat.plan(causalsat.observe(model, experiments=design), values=seed % 2 == 0)
    design["experiments"] += plan.to_json()["experiments"]
    evidence = causalsat.observe(model, experiments=design)
    assert plan.verdict == "planned"
    assert {edge.status for edge in causalsat.solve(evidence).edges} <= {"present", "absent"}
    assert causalsat.plan(evidence, values=seed % 2 == 0).verdict == "settled"


def test_the_pair_condition_leaves_confounding_open():
    evidence = blank("xy") | {"experiments": [{"intervened": [x], "effects": [[x, y, "1/2"]]} for x, y in ("xy", "yx")]}
    assert causalsat.plan(evidence, pairs=True).experiments == ()
    plan = causalsat.plan(evidence).to_json()
    assert plan["experiments"] == [{"intervened": [], "observed": ["x", "y"]}]
    assert plan["determines"] == [{"from": "x", "to": "y", "type": "confounded", "status": "open"}]


def test_experiments_that_each_hide_something_are_combined():
    model = mixed.random_model(random.Random(0), 3)
    design = blank(model.variables)
    plan = causalsat.plan(design, max_intervened=1, max_observed=2)
    design["experiments"] = plan.to_json()["experiments"]
    assert (plan.verdict, plan.optimal) == ("planned", True)
    assert all(edge.determined for edge in causalsat.solve(causalsat.observe(model, experiments=design)).edges)


def test_a_settled_target_needs_nothing_unless_its_value_is_wanted():
    assert str(causalsat.plan(CHAIN, edge=("x", "y"))).startswith(
        "No further experiment is needed: x -> y is present, and its value is 1/2."
    )
    evidence = blank("xy") | {"experiments": [{"intervened": ["x"], "dependent": [["x", "y", []]]}]}
    assert causalsat.plan(evidence, effect=("x", "y")).verdict == "settled"
    assert causalsat.plan(evidence, effect=("x", "y"), values=True).cost == 1


def test_a_rounded_zero_settles_nothing():
    evidence = blank("xy") | {"experiments": [{"intervened": ["x"], "effects": [["x", "y", "0.00"]]}]}
    assert causalsat.plan(evidence, edge=("x", "y")).verdict == "planned"


def test_independences_count_only_under_faithfulness():
    """z moves y exactly if x -> y is there, though x can be neither set nor seen."""
    evidence = blank("xyz", tiers=[["z"], ["x"], ["y"]], require=[["z", "x"]], forbid=[["z", "y"]])
    evidence["plan"] = {"intervene": ["z"], "observe": ["y"]}
    plan = causalsat.plan(evidence, edge=("x", "y"))
    assert (plan.to_json()["experiments"], plan.determines) == ([{"intervened": ["z"], "observed": ["y"]}], ())
    assert causalsat.plan(evidence, edge=("x", "y"), assume={"faithfulness": "rules"}).verdict == "beyond-reach"


@pytest.mark.parametrize(("budget", "within"), [(0, False), ("3/2", False), (2, True), (None, None)])
def test_a_budget(budget, within):
    plan = causalsat.plan(CHAIN, confounded=("y", "x"), budget=budget)
    assert (plan.cost, plan.within_budget) == (2, within)
    assert str(plan).startswith("Over budget") == (within is False)


def test_no_plan_is_not_within_the_budget():
    plan = causalsat.plan(blank("xyz", plan={"intervene": ["z"]}), edge=("x", "y"), budget=3)
    assert (plan.verdict, plan.within_budget) == ("beyond-reach", False)


@pytest.mark.parametrize("effort", [0, 3_000, 100_000])
def test_a_search_cut_short_gives_a_plan_that_works_and_claims_no_more(effort, monkeypatch):
    monkeypatch.setattr(planner, "EFFORT", effort)
    plan = causalsat.plan(blank("abcde"), budget=3)
    assert (len(plan.determines), plan.optimal, plan.within_budget) == (30, False, None)
    assert plan.stopped
    assert plan.least <= 3


def test_the_first_plan_has_few_experiments(monkeypatch):
    monkeypatch.setattr(planner, "EFFORT", 0)
    plan = causalsat.plan(blank("abcdefghij"))
    assert (plan.verdict, plan.cost) == ("planned", 5 + 1)  # the pair condition, and a passive experiment


def test_a_search_cut_short_leaves_a_plan_for_all_that_may_be_open(monkeypatch):
    whole = causalsat.plan(CHAIN)
    monkeypatch.setattr(planning, "EFFORT", 1)
    plan = causalsat.plan(CHAIN)
    assert [f.status for f in plan.settles] == ["unknown"] * 9
    assert (plan.cost >= whole.cost, plan.optimal, plan.least, bool(plan.stopped)) == (True, False, 0, True)


def test_inconsistent_evidence_gets_no_plan():
    said = {"intervened": ["x"], "dependent": [["x", "y", []]]}
    plan = causalsat.plan(blank("xy", forbid=[["x", "y"]]) | {"experiments": [said]})
    assert (plan.verdict, plan.optimal, len(plan.to_json()["conflict"])) == ("inconsistent", False, 2)
    assert str(plan).startswith("Inconsistent")


@pytest.mark.parametrize("works", [True, False])
def test_an_intervention_counts_only_if_it_worked(works, tmp_path):
    rng, experiments = np.random.default_rng(0), []
    for name, intervened in ("control", []), ("set", ["x"]):
        hidden, x, y = rng.normal(size=(3, 3000))
        x = x + (2 if intervened and works else hidden)
        pd.DataFrame({"x": x, "y": x + hidden + y}).to_csv(tmp_path / f"{name}.csv", index=False)
        experiments.append({"intervened": intervened, "data": f"{name}.csv"})
    (path := tmp_path / "study.json").write_text(json.dumps(blank("xy") | {"experiments": experiments}))
    plan = causalsat.plan(path, edge=("x", "y"))
    assert (plan.verdict, plan.to_json()["estimated"]) == ("settled" if works else "planned", True)
    assert "an estimate, not a proof" in str(plan)
    assert (("x", "y") in causalsat.plan(path, pairs=True).missing) != works


def test_a_total_effect_too_small_to_see_settles_no_other_edge(tmp_path):
    rng, experiments = np.random.default_rng(0), []
    for intervened in "", "x", "y":
        w, x, y, z = rng.normal(size=(4, 2000))
        x = x + (2 if intervened == "x" else w)
        y = y + (2 if intervened == "y" else x / 10)
        pd.DataFrame({"w": w, "x": x, "y": y, "z": z + y / 10}).to_csv(tmp_path / f"do{intervened}.csv", index=False)
        experiments.append({"intervened": list(intervened), "data": f"do{intervened}.csv"})
    (path := tmp_path / "study.json").write_text(json.dumps(blank("wxyz") | {"experiments": experiments}))
    plan = causalsat.plan(path, edge=("w", "x"))
    assert (plan.verdict, plan.cost) == ("planned", 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edge": ("x", "w")}, "unknown variable 'w'"),
        ({"effect": ("x", "x")}, "itself"),
        ({"edge": "xy"}, "a pair of names"),
        ({"edge": ("x", "y"), "pairs": True}, "one goal"),
        ({"values": True, "pairs": True}, "--values"),
        ({"budget": -1}, "at least 0"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.plan(CHAIN, **options)
