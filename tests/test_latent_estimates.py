"""Measurement models from tables."""

import json
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import causalsat
from benchmarks.recovery import distance, random_model
from causalsat.data.marginal import chatterjee, pair_by_pair, rank_test
from causalsat.data.table import Table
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
    return Table("t", tuple(map(str, range(len(values)))), np.array(values, dtype=float))


def dependent(frame, **options):
    evidence = causalsat.observe(frame, **options)
    return {(evidence.observed[x], evidence.observed[y]): there for x, y, there, _ in evidence.environments[0].pairs}


@pytest.mark.parametrize("rows", [60, 400, 5000])
@pytest.mark.parametrize("kind", KINDS)
def test_the_false_positive_rate_is_the_level(kind, rows):
    values = rank_test(table_of(KINDS[kind](np.random.default_rng(0), (120, rows))), lambda: None)[
        np.triu_indices(120, 1)
    ]
    for level in 0.05, 0.01:
        assert level * (kind != "rare") * 0.4 <= np.mean(values <= level) <= level * 1.3


def test_power_against_linear_and_nonlinear_dependence():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 200, 300))
    for signal, least in (0.2 * x, 0.8), (0.3 * x**2, 0.8), (np.sin(2 * x), 0.95):
        assert np.mean(rank_test(table_of([*x, *(signal + noise)]), lambda: None).diagonal(200) < 0.05) > least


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
    assert np.mean([one["frequency"] for one in answer.to_json()["margins"]]) > 0.8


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
    assert causalsat.solve(first["evidence"]).to_json() == first
