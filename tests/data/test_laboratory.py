"""A laboratory's table: controls, batches, covariates and identifiers."""

import json

import numpy as np
import pandas as pd
import pytest

import causalsat
from causalsat.formats.targets import near_miss


def screen(labels=("NTC", "MYC", "TP53"), rows=60, seed=0):
    """MYC -> TP53 with the coefficient 2, and knockouts. Plates and depth act on both, and differ between guides."""
    rng, frames = np.random.default_rng(seed), []
    for k, guide in enumerate(labels):
        tray, depth = rng.choice(3, rows, p=np.roll([0.6, 0.2, 0.2], k)), rng.normal(k, 1, rows)
        myc = (5 + 3 * (tray == 1) + depth + rng.normal(size=rows)) * (guide != "MYC")
        tp53 = (2 * myc - 4 * (tray == 1) + 2 * depth + rng.normal(size=rows)) * (guide != "TP53")
        frames.append(pd.DataFrame({"guide": guide, "tray": tray, "depth": depth, "MYC": myc, "TP53": tp53}))
    return pd.concat(frames, ignore_index=True)


def genes(*labels):
    return screen(labels).drop(columns=["tray", "depth"])


def adjusted(frame, **options):
    return causalsat.load(frame, by="guide", control="NTC", **{"adjust": "depth", "batch": "tray"} | options)


def targets(study):
    return {table.name: experiment.intervened for experiment, table in study.tables}


def tables(study):
    return {table.name: table for _, table in study.tables}


def test_labels_beside_a_control_are_targets(run, saved):
    frame, expected = genes("NTC", "safe", "MYC", "TP53+NTC"), {"NTC": 0, "safe": 0, "MYC": 1, "TP53+NTC": 2}
    for key in "by", "target_column":
        assert targets(causalsat.load(frame, control=["NTC", "safe"], **{key: "guide"})) == expected
    files = [saved(own.drop(columns="guide").to_csv(index=False), f"{x}.csv") for x, own in frame.groupby("guide")]
    assert targets(causalsat.load(files, control=["NTC", "safe.csv"])) == {f"{x}.csv": k for x, k in expected.items()}
    out = run("observe", *files, "--control", "NTC", "--control", "safe", "--json")[1]
    assert sorted(experiment["intervened"] for experiment in json.loads(out)["experiments"]) == [
        [],
        [],
        ["MYC"],
        ["TP53"],
    ]


def test_labels_that_name_no_variable_stay_environments():
    study = causalsat.load(genes("DMSO", "aspirin"), by="guide", control="DMSO")
    assert (study.kind, study.controls) == ("clique-families", ("DMSO",))


def test_a_target_that_was_not_measured_is_set_aside():
    study = causalsat.load(genes("NTC", "MYC", "TP63", "MYC+KRAS"), by="guide", control="NTC")
    assert targets(study) == {"NTC": 0, "MYC": 1}
    assert study.base.notes == ("set aside 120 rows with a target that was not measured: KRAS, TP63",)
    assert len(causalsat.load(genes("NTC", "MYC", "MYC-AS1"), by="guide", control="NTC", real="MYC-AS1").tables) == 2


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["NTC", "MYC"], {}, "unknown target 'NTC'.*--control"),
        (["NTC", "MYC"], {"control": "ntc"}, "unknown control 'ntc'; did you mean 'NTC'"),
        (["NTC", "MYC", "Tp53"], {"control": "NTC"}, "did you mean 'TP53'"),
        (["NTC", "KRAS"], {"control": "NTC"}, "no variable for KRAS"),
        (["NTC", "MYC"], {"control": "NTC", "intervened": {"NTC": "MYC"}}, "called a control, but"),
    ],
)
def test_labels_that_cannot_be_used(labels, options, message):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.load(genes(*labels), target_column="guide", **options)


def test_near_misses():
    columns = ["BRCA1", "STAT1", "NRAS", "MYC", "HLA-A", "G007"]
    assert all(near_miss(x, columns) for x in ("brca1", "BRAC1", "sgSTAT1", "MYC_KO", "MYC_2", "HLA.A", "G7"))
    assert not any(near_miss(x, columns) for x in ("BRCA2", "STAT3", "STAT10", "KRAS", "MYCN", "HLA-B", "G008"))


def test_adjusting_is_the_regression_in_the_controls():
    frame = screen()
    study, is_control = adjusted(frame), (frame.guide == "NTC").to_numpy()
    design = np.column_stack([frame.tray == 1, frame.tray == 2, frame.depth])
    design -= design[is_control].mean(axis=0)
    values, own = frame[["MYC", "TP53"]].to_numpy(), design[is_control]
    expected = values - design @ np.linalg.lstsq(own, values[is_control], rcond=None)[0]
    for name, table in tables(study).items():
        mean = design[frame.guide == name].mean(axis=0)
        assert pytest.approx(expected[frame.guide == name]) == table.values.T
        assert table.leverage == pytest.approx(mean @ np.linalg.solve(own.T @ own, mean))
    assert study.base.variables == ("MYC", "TP53")
    assert study.base.notes == ("adjusted for depth as a number, the batches of tray",)


def test_adjusting_keeps_the_equations_that_an_experiment_spares():
    own = tables(adjusted(screen(rows=5000)))
    shift = own["MYC"].values.mean(axis=1) - own["NTC"].values.mean(axis=1)
    assert shift[1] / shift[0] == pytest.approx(2, abs=0.02)


def test_batches_as_text_or_numbers_and_covariates_in_any_unit(saved):
    frame = screen()
    expected = tables(adjusted(frame))["MYC"].values
    text = frame.assign(tray=frame.tray.map({0: "1.1", 1: "1.10", 2: "2"}))
    for study in (
        adjusted(saved(text.to_csv(index=False, sep=";", decimal=","), "screen.csv")),
        adjusted(frame.assign(tray="P" + frame.tray.astype(str)), adjust=["tray", "depth"], batch=()),
        adjusted(frame.rename(columns={"tray": "Plate"}), adjust=["Plate", "depth"], batch=()),
        adjusted(frame.assign(depth=frame.depth * 1e7 + 1e9, twice=frame.depth), adjust=["depth", "twice"]),
    ):
        assert tables(study)["MYC"].values == pytest.approx(expected)


def test_what_cannot_be_adjusted_is_set_aside():
    frame = screen()
    frame.loc[60:64, "tray"], frame.loc[120:, "tray"], frame.loc[0, "depth"] = 3, 4, np.nan
    frame.loc[(frame.guide == "NTC") & (frame.tray == 2), "TP53"] = np.nan
    study, lost = adjusted(frame), ((frame.guide == "MYC") & (frame.tray == 2)).sum()
    assert {name: table.rows for name, table in tables(study).items()} == {"NTC": 59, "MYC": 55}
    assert np.isnan(tables(study)["MYC"].values).sum(axis=1).tolist() == [0, lost]
    assert study.base.notes[1:] == (
        "set aside 5 rows of MYC, since no control has tray 3",
        f"{lost} values of TP53 in MYC could not be adjusted, for want of values to fit on, and counted as missing",
        "set aside 1 row of NTC, for want of a value of depth",
        "set aside 60 rows of TP53, since no control has tray 4",
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"tray": lambda frame: frame.guide}, {}, "no row of an experiment can be adjusted.*tray MYC"),
        ({"depth": lambda frame: frame.depth.where(frame.guide != "NTC", 0)}, {}, "no control has such values"),
        ({"depth": lambda frame: frame.depth.where(frame.guide != "NTC")}, {}, "needs control rows"),
        ({"tray": range(180)}, {}, "too few rows"),
        ({}, {"adjust": "deep"}, "did you mean 'depth'"),
        ({}, {"adjust": "guide"}, "cannot also be"),
        ({"site": list("abc") * 60}, {}, "'site' holds 3 categories.*--batch.*--drop"),
    ],
)
def test_adjusting_that_cannot_be_done(change, options, message):
    with pytest.raises(causalsat.InputError, match=message):
        adjusted(screen().assign(**change), **options)


@pytest.mark.parametrize("rated", [False, True])
def test_items_that_share_only_a_covariate_are_independent(rated, run, saved):
    rng = np.random.default_rng(0)
    age = rng.normal(size=2000)
    items = 0.5 * age[:, None] + rng.normal(size=(2000, 3))
    items[:, 2] += items[:, 1]
    path = saved(pd.DataFrame(items.round(0 if rated else 6), columns=list("abc")).assign(age=age).to_csv(), "t.csv")
    document = saved("kind: clique-families\nenvironments: [{data: {file: t.csv, adjust: age}}]")
    for arguments in [path, "--adjust", "age"], [document]:
        (environment,) = json.loads(run("observe", *arguments, "--json")[1])["environments"]
        assert [pair[:2] for pair in environment["dependent"]] == [["b", "c"]]
    document = saved("kind: experiments\nvariables: [a]\nexperiments: [{data: {file: t.csv, adjust: age}}]")
    assert "adjusted together" in run("solve", document)[2]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("name", [f"S{k}" for k in range(180)]),
        ("position", [f"{row}{k:02}" for row in "ABC" for k in range(1, 13)] * 5),
        ("n", range(1, 181)),
        ("n", [*range(1, 90), *range(95, 186)]),
        ("replicate", list(range(60)) * 3),
        ("mouseID", [k * 37 % 181 for k in range(180)]),
    ],
)
def test_identifiers_are_left_out_with_a_note(title, cells):
    study = causalsat.load(genes("NTC", "MYC", "TP53").assign(**{title: cells}), by="guide", control="NTC")
    assert study.base.variables == ("MYC", "TP53")
    assert [f"the column {title} " in note and "left out" in note for note in study.base.notes] == [True]


def test_series_that_look_like_counters_stay():
    rng, steps = np.random.default_rng(0), np.arange(40)
    noise = pd.DataFrame({"x": steps, "y": rng.normal(size=40)})
    assert causalsat.load(noise).base.observed == ("y",)
    assert causalsat.load(noise, columns=["x", "y"]).base.observed == ("x", "y")
    assert causalsat.load({"trial": noise}, intervened={"trial": "x"}).base.variables == ("x", "y")
    assert causalsat.load(noise.rename(columns={"x": "dose (mg)"})).base.observed == ("dose (mg)", "y")
    study = causalsat.load(noise.assign(y=noise.y + steps / 10))
    assert (study.base.observed, "was kept" in study.base.notes[0]) == (("x", "y"), True)
    with pytest.raises(causalsat.InputError, match="not a plain number"):
        causalsat.load(noise.assign(x=[f"{k} mg" for k in steps]))


@pytest.mark.parametrize(("row", "message"), [("1,2,3", "Expected 2 fields"), ("1,oops", "'oops' is not a number")])
def test_a_fault_where_pandas_starts_a_new_piece(row, message, saved):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.load(saved("x,y\n" + "1,2\n" * 2**18 + f"{row}\n1,2\n", "long.csv"))
