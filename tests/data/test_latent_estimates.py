"""Measurement models from tables."""

import json
import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import causalsat
from benchmarks.recovery import distance, random_model
from causalsat.data import settling
from causalsat.data.marginal import chatterjee, pair_by_pair, rank_test
from causalsat.data.measurement_fit import fit_of
from causalsat.data.table import DataTable
from causalsat.data.testing import DEFAULTS
from causalsat.engine.budget import Budget
from causalsat.measurement.properties import Inspection, maximal_completion

KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "tied": lambda rng, shape: np.maximum(rng.normal(size=shape).round(), 0),
    "discrete": lambda rng, shape: rng.integers(3, size=shape) * 1.0,
    "binary": lambda rng, shape: rng.integers(2, size=shape) * 1.0,
    "heavy": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "missing": lambda rng, shape: np.where(rng.random(shape) < 0.2, np.nan, rng.normal(size=shape)),
    "sorted": lambda rng, shape: (values := rng.integers(4, size=shape) * 1.0)[:, np.lexsort(values[:3])],
    "rare": lambda rng, shape: (rng.random(shape) < 0.03) * 1.0,
}


def table_of(values):
    return DataTable("t", tuple(map(str, range(len(values)))), np.array(values, dtype=float))


def dependent(frame, **options):
    evidence = causalsat.observe(frame, **options)
    return {(evidence.observed[x], evidence.observed[y]): there for x, y, there, _ in evidence.environments[0].pairs}


@pytest.mark.parametrize("rows", [60, 400, 5000])
@pytest.mark.parametrize("kind", KINDS)
def test_the_false_positive_rate_is_the_level(kind, rows):
    values = rank_test(table_of(KINDS[kind](np.random.default_rng(0), (120, rows))), lambda: None).p[
        np.triu_indices(120, 1)
    ]
    for level in 0.05, 0.01:
        assert level * (kind != "rare") * 0.4 <= np.mean(values <= level) <= level * 1.3


def test_power_against_linear_and_nonlinear_dependence():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 200, 300))
    for signal, least in (0.2 * x, 0.8), (0.3 * x**2, 0.8), (np.sin(2 * x), 0.95):
        assert np.mean(rank_test(table_of([*x, *(signal + noise)]), lambda: None).p.diagonal(200) < 0.05) > least


def test_ties_in_the_order_of_the_rows_are_no_dependence():
    frame = pd.DataFrame({"x": [0] * 100 + [1] * 100, "y": [*range(100)] * 2})
    assert dependent(frame) == dependent(frame, test="chatterjee") == {("x", "y"): False}
    values = pair_by_pair(table_of(KINDS["sorted"](np.random.default_rng(0), (30, 200))), chatterjee, lambda: None)
    assert np.nanmin(values) > 1e-5


def test_columns_that_say_nothing():
    x = np.arange(40.0) ** 2
    frame = pd.DataFrame({"a": np.where(x < 400, x, np.nan), "b": np.where(x < 400, np.nan, x), "c": 7, "d": x})
    assert dependent(frame) == {("a", "d"): True, ("b", "d"): True}
    notes = causalsat.observe({"first": frame, "second": frame[["d", "c", "b", "a"]]}).notes
    assert "c is constant or empty in first, so nothing was tested of it there" in notes
    assert any(note.endswith("of a and b") for note in notes)
    assert "the first 40 values of d in first are repeated as d in second" in notes


@pytest.mark.parametrize("seed", range(4))
def test_the_papers_simulation_gives_the_maximal_completion(seed):
    model = random_model(random.Random(seed), 3, 6, single_source=seed % 2)
    answer = causalsat.solve(causalsat.simulate(model, rows=10_000, equations="quadratic", seed=seed), bootstrap=2)
    assert answer.optimal
    assert (
        distance(answer.models[0].children, answer.models[0].latent_edges, maximal_completion(Inspection(model))) == 0
    )
    assert np.mean([margin["frequency"] for margin in answer.to_json()["margins"]]) > 0.8


def test_a_test_of_the_users():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("abc"))
    assert all(dependent(frame, test=lambda x, y, given: 0).values())


def test_odd_names_survive_simulation():
    odd = causalsat.MeasurementModel({"H": ["=1+1", 'a"b', "x, y"]})
    assert set(dependent(causalsat.simulate(odd))) == set(combinations(odd.observed, 2))


def test_documents_name_their_tables_and_the_evidence_solves_again(run, saved, tmp_path):
    for table in causalsat.simulate(ROOT / "examples/feedback.yaml", rows=4000).tables:
        pd.DataFrame(dict(zip(table.columns, table.values))).to_csv(tmp_path / f"{table.name}.csv")
    families = saved(json.dumps({"kind": "clique-families", "environments": [{"data": "e1.csv"}, {"data": "e2.csv"}]}))
    first = json.loads(run("solve", families, "--json")[1])
    again = causalsat.solve(first["evidence"]).to_json()
    assert [again[key] for key in ("models", "cost", "evidence")] == [
        first[key] for key in ("models", "cost", "evidence")
    ]


CHAIN = {"b": "a", "c": "b"}
FACTORS = {tuple(f"{name}{i}" for i in range(3)) for name in "abc"}
PASSIVE = {"complete_targets": False}


def factors(rows, targets=("", "a", "b", "c"), parents=CHAIN, kept=0, seed=0):
    """Three factors with three items each. An intervention keeps this share of each target's dependence."""
    rng, tables = np.random.default_rng(seed), {}
    for target in targets:
        values, items = {}, {}
        for name in "abc":
            slope = 0.5 * (name in parents) * (kept if name in target else 1)
            values[name] = slope * values.get(parents.get(name), 0) + rng.normal(size=rows) * (1 - slope**2) ** 0.5
            for i, loading in enumerate((0.45, -0.65, 0.85)):
                items[f"{name}{i}"] = loading * values[name] + rng.normal(size=rows) * (1 - loading**2) ** 0.5
        tables[f"do({target})"] = pd.DataFrame(items)
    return tables


def settled(answer):
    return {latent.children for latent in answer.latents if latent.status == "present"}


def links(answer):
    return {link.latents: (link.adjacent, link.forward, link.backward) for link in answer.links}


def test_faint_dependences_between_factors_breed_no_latents():
    answer = causalsat.solve(factors(2000))
    assert settled(answer) == FACTORS == set(answer.models[0].children.values())
    assert links(answer) == dict.fromkeys([("H1", "H2"), ("H2", "H3")], ("present", "open", "open"))
    assert (answer.verdict, answer.to_json()["fit"]["rejected"]) == ("ambiguous", False)
    assert "the direction of H1 -- H2, H2 -- H3\n    no number of rows" in str(answer)
    assert len(str(answer).splitlines()) < 30


def test_links_are_settled_where_several_latent_graphs_fit():
    assert settled(causalsat.solve(factors(900), limit=1, effort=0.3)) == FACTORS


def test_the_verdict_is_unique_when_everything_is_settled():
    answer = causalsat.solve(factors(2000, parents={}))
    assert (answer.verdict, settled(answer), answer.links) == ("unique", FACTORS, ())
    collider = causalsat.MeasurementModel({"A": "ab", "B": "cd", "C": "ef"}, ["AC", "BC"])
    answer = causalsat.solve(causalsat.simulate(collider, rows=2000))
    assert (answer.verdict, set(links(answer).values())) == ("unique", {("present", "present", "absent")})


@pytest.mark.parametrize("rows", [30, 150])
def test_few_rows_settle_nothing_and_exit_0(rows, run, saved):
    table = pd.concat(factors(rows), names=["environment"]).reset_index(0)
    code, out, _ = run("solve", saved(table.to_csv(index=False), "table.csv"))
    assert (code, out.splitlines()[0]) == (0, "Estimate: no latent is settled.")
    assert f"about 600 rows in each environment can rule a dependence out; the smallest has {rows}" in out


@pytest.mark.parametrize(
    ("design", "advice"),
    [({"kept": 1}, "no environment clearly cuts"), ({"targets": ("", "a", "b")}, "they fall into subgroups")],
)
def test_factors_that_no_intervention_parted_are_not_settled_as_one(design, advice):
    answer = causalsat.solve(factors(3000, **design))
    assert settled(answer) < FACTORS
    assert advice in str(answer)


def test_a_constant_column_is_named_as_the_obstacle():
    answer = causalsat.solve({name: table.assign(k=1) for name, table in factors(1000).items()}, effort=0.1)
    assert "has no test of k; --drop" in str(answer)


def test_a_cut_that_leaves_a_trace_merges_no_latents():
    assert settled(causalsat.solve(factors(20_000, kept=0.15), assume={"complete_targets": True})) <= FACTORS


def test_a_rejection_comes_first():
    answer = causalsat.solve(factors(3000, targets=("", "bc")))
    assert str(answer).startswith("The data reject the assumptions")
    assert answer.verdict == "ambiguous"
    assert {ways[0] for ways in links(answer).values()} == {"open"}
    answer = causalsat.solve(factors(2000), max_latents=2)
    assert (answer.to_json()["assumptions_rejected"], settled(answer)) == (True, set())


def test_a_timeout_keeps_what_was_settled(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(settling, "latent_graphs", interrupted)
    answer = causalsat.solve(factors(2000))
    assert (answer.verdict, answer.stopped, settled(answer)) == ("unknown", "it was interrupted", FACTORS)
    assert "H1 causes a0, a1, a2" in str(answer)


def test_a_questionnaire_settles_nothing():
    answer = causalsat.solve(factors(3000)["do()"], assume=PASSIVE)
    assert (answer.verdict, settled(answer), [len(model.latents) for model in answer.models]) == (
        "ambiguous",
        set(),
        [1],
    )
    assert "What it cannot show" in str(answer)
    answer = causalsat.solve(factors(3000, parents={})["do()"], assume=PASSIVE)
    assert (settled(answer), set(answer.models[0].children.values())) == (set(), FACTORS)


def test_a_hard_environment_counts_beside_tables(saved, tmp_path):
    factors(2000, parents={"b": "a"})["do()"].to_csv(tmp_path / "control.csv", index=False)
    environments = [{"data": "control.csv"}, {"cliques": sorted(FACTORS)}]
    answer = causalsat.solve(saved(json.dumps({"kind": "clique-families", "environments": environments})))
    assert (settled(answer), list(links(answer))) == (FACTORS, [("H1", "H2")])


@pytest.mark.parametrize("negligible", [0.2, 0.6])
@pytest.mark.parametrize("rows", [10, 40, 70, 100, 400])
def test_a_parabola_is_never_independent(rows, negligible):
    x = np.arange(rows) / 2 - (rows - 1) / 4
    study = causalsat.load(pd.DataFrame({"x": x, "y": x**2}))
    (environment,) = study.evidence(replace(DEFAULTS, negligible=negligible)).environments
    assert [pair.dependent for pair in environment.pairs] == [True] * (rows > 72)


def test_no_independence_is_stated_without_power():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 2)), columns=["x", "y"])
    assert dependent(frame) == {("x", "y"): False}
    assert dependent(frame[:30]) == dependent(frame.assign(x=frame.x[:520], y=frame.y[480:])) == {}
    assert "too little power" in causalsat.observe(frame[:30]).notes[0]


def test_a_users_model_against_tables():
    def fit(edges, tables):
        model = causalsat.MeasurementModel({own[0][0]: own for own in FACTORS}, edges)
        return fit_of(model, causalsat.load(tables), DEFAULTS, Budget())

    tables = factors(1000)
    assert (fit(["ab", "bc"], tables).is_rejected, fit(["ab", "bc"], tables).tested) == (False, 36)
    assert fit(["ab", "ac"], tables).is_rejected
    assert "in do(b), taken as an intervention on" in fit(["ab", "ac"], tables).worst[0].text
    assert fit(["ab", "bc"], tables["do()"]).p is None
    assert fit(["ab"], tables["do()"]).failures[0].text.startswith("b2 and c2 are independent")
    with pytest.raises(causalsat.InputError, match="lacks a variable of the model"):
        fit([], tables["do()"].drop(columns="a0"))
