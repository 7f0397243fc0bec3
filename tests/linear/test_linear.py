"""Linear models with numbers: the worked cases, and random models that no answer may contradict."""

import json
import random
from fractions import Fraction

import pytest
import sympy
from conftest import ROOT, cases, sized
from oracles import mixed

import causalsat
from causalsat.core.numbers import number_text, parse_number

CASES = {case["name"]: case for case in cases("linear")}


def model_of(case, numbers=None):
    names, numbers = case["variables"], numbers or case
    errors = numbers["Sigma_e"]
    return causalsat.load(
        {
            "kind": "linear-model",
            "variables": names,
            "edges": [[*edge.split("->"), value] for edge, value in numbers["B"].items()],
            "confounded": [[u, v, errors[i][j]] for i, u in enumerate(names) for j, v in enumerate(names) if i < j],
            "variances": {x: errors[i][i] for i, x in enumerate(names)},
        }
    )


def evidence_of(case):
    experiments = [
        {
            "intervened": experiment["J"],
            "observed": experiment["U"],
            "effects": [[*edge.split("->"), value] for edge, value in experiment["effects"].items()],
            "covariance": {"variables": sorted(experiment["J"] + experiment["U"]), "matrix": experiment["covariance"]},
        }
        for experiment in case["experiments"]
    ]
    return {"kind": "experiments", "variables": case["variables"], "experiments": experiments}


def coefficients(answer):
    assert answer.stopped is None
    directed = (edge for edge in answer.edges if edge.type == "directed")
    return {f"{edge.cause}->{edge.effect}": str(edge.value) if edge.determined else "undetermined" for edge in directed}


def having(values, test):
    return {edge: value for edge, value in values.items() if test(value)}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_worked_case(case):
    model, evidence, expected = model_of(case), evidence_of(case), case["expected"]
    shown = causalsat.observe(model, experiments=evidence).to_json()
    assert causalsat.load(mixed.keeping(shown, "effects", "covariance")) == causalsat.load(evidence)
    check = causalsat.check(model, experiments=evidence)
    assert check.weakly_stable
    assert (not check.missing_pairs) == expected["pair_condition_all"]
    assert check.every_pair_observed == expected["every_pair_jointly_in_U"]
    assert list(check.total_effect_nullity) == expected["total_effect_nullity"]
    assert check.error_nullity == expected["Sigma_e_nullity_given_B"]
    assert set(expected.get("jacobian_locally_identified", ())) <= set(map("->".join, check.locally_identified))
    for keys in ["effects"], ["covariance"]:
        answer = causalsat.solve(mixed.keeping(evidence, *keys), assume={"faithfulness": "none"})
        assert having(coefficients(answer), "undetermined".__ne__) == expected["determined_by_effects_alone"]
        assert all(
            mixed.reproduces(model, mixed.keeping(evidence, *keys))
            for model in answer.models[:2]
            if answer.evidence.has_numbers
        )
    for total in answer.total_effects if "total_effects" in expected else ():
        assert str(total.value) == expected["total_effects"][model.index[total.effect]][model.index[total.cause]]
    if second := expected.get("second_model_same_covariances"):
        assert causalsat.compare(model, model_of(case, second), experiments=evidence).equivalent
        assert not causalsat.compare(model, model_of(case, second)).equivalent
        assert answer.verdict == "ambiguous"
    if "entries_from_effects_and_rules" in expected:
        rules, full = (
            coefficients(causalsat.solve(evidence, assume={"faithfulness": mode})) for mode in ("rules", "full")
        )
        assert rules == expected["entries_from_effects_and_rules"]
        assert sorted(having(rules, "0".__eq__)) == expected["absent_by_rules_and_nonzero_effects"]
        assert sorted(having(full, "0".__eq__)) == expected["absent_by_all_dseparations"]


def test_a_cancellation_is_inconsistent_with_faithfulness():
    answer = causalsat.solve(mixed.keeping(evidence_of(CASES["rule4_cancellation"]), "effects"))
    assert (answer.verdict, len(answer.conflict.premises), answer.conflict.minimal) == ("inconsistent", 2, True)


def three_cycle(effects):
    """Only the edges x -> y -> z -> x are allowed, and each experiment sees the product of two."""
    experiments = [
        {"intervened": [u], "observed": [v], "effects": [[u, v, t]]} for (u, v), t in zip(["xz", "yx", "zy"], effects)
    ]
    document = {
        "kind": "experiments",
        "variables": list("xyz"),
        "experiments": experiments,
        "assume": {"confounding": False},
    }
    return document | {"forbid": [list("yx"), list("zy"), list("xz")]}


@pytest.mark.parametrize(
    ("effects", "values"), [(["1/6", "1/15", "1/10"], ["-1/2", "1/2"]), ([2, 2, 2], ["-sqrt(2)", "sqrt(2)"])]
)
def test_one_graph_with_two_isolated_solutions(effects, values):
    answer = causalsat.solve(three_cycle(effects), count=True)
    assert (answer.verdict, answer.count, answer.listed_all) == ("ambiguous", 1, False)
    assert sorted(model["edges"][0][2] for model in answer.to_json()["models"]) == values
    assert all(mixed.reproduces(causalsat.load(model.to_json()), three_cycle(effects)) for model in answer.models)


def test_what_only_z3_rules_out_says_so():
    answer = causalsat.solve(three_cycle([2, 2, -2]))
    assert (answer.verdict, answer.rests_on_z3, answer.conflict.minimal) == ("inconsistent", True, True)
    assert causalsat.solve(three_cycle([1, 1, 1])).to_json()["models"][0]["edges"][0] == [
        "x",
        "y",
        "-1",
    ]  # 1 is unstable


@pytest.mark.parametrize("seed", range(sized(12, 36)))
def test_nothing_contradicts_the_generating_model(seed):
    rng = random.Random(seed)
    model = mixed.random_model(rng, 3 + seed % 4)
    shown = causalsat.observe(
        model, experiments=mixed.random_design(rng, model.variables, rng.randrange(2, 5))
    ).to_json()
    assert mixed.reproduces(model, shown)
    evidence = mixed.keeping(shown, "effects" if seed % 3 else "covariance")
    b, _ = mixed.matrices(model)
    totals, at = (sympy.eye(len(model.variables)) - b).inv(), model.index
    answers = [causalsat.solve(evidence, assume={"faithfulness": mode}, limit=2) for mode in ("none", "rules", "full")]
    for answer in answers:
        assert answer.verdict in ("unique", "ambiguous")
        assert all(mixed.reproduces(model, evidence) for model in answer.models)
        for finding in answer.edges + answer.total_effects:
            true = (model.edges if finding.type == "directed" else model.confounded).get(
                (finding.cause, finding.effect), 0
            )
            if finding.type == "total":
                true = totals[at[finding.effect], at[finding.cause]] / totals[at[finding.cause], at[finding.cause]]
            assert finding.value in (None, true)
            assert finding.status != "present" or true
    assert seed % 3 == 0 or answers[0].stopped is None
    for *weaker, full in zip(*(answer.edges for answer in answers)):
        assert full.status != "open" or all(fewer.status in ("open", "unknown") for fewer in weaker)


def test_why_gives_two_exact_models_or_the_statements_needed():
    evidence = evidence_of(CASES["sectionC_with_latent"])
    why = causalsat.why(evidence, "x1", "x2", assume={"faithfulness": "none"})
    assert [("x1", "x2") in model.edges for model in why.models] == [True, False]
    assert all(mixed.reproduces(model, evidence) for model in why.models)
    effects = mixed.keeping(evidence_of(CASES["identified_without_pair_condition"]), "effects")
    answer = causalsat.why(effects, "x2", "x3", assume={"faithfulness": "none"}).to_json()
    assert answer["value"] == "1/3"
    needed = sorted(reason["effect"] for reason in answer["value_reasons"])
    assert needed in ([["x2", "x3", "1/3"]], [["x2", "x1", "0"], ["x2", "x3", "1/3"]])


def test_local_identification_of_a_known_graph():
    passive = {"kind": "experiments", "variables": list("xyz"), "experiments": [{}]}
    instrument = causalsat.LinearModel("xyz", ["zx", "xy"], ["xy"])
    assert causalsat.check(instrument, experiments=passive).locally_identified == (("x", "y"), ("z", "x"))
    bow = causalsat.LinearModel("xyz", ["xz", "xy"], ["xy"])
    assert causalsat.check(bow, experiments=passive).locally_identified == (("x", "z"),)


def test_an_unstable_model():
    model = causalsat.LinearModel("xyz", {"xy": 2, "yx": Fraction(1, 2), "yz": 1, "zx": 1})
    assert causalsat.check(model).unstable_set == ("x", "y")
    with pytest.raises(causalsat.InputError, match="not weakly stable"):
        causalsat.observe(model)


def total(answer, cause, effect):
    return next(total for total in answer.total_effects if (total.cause, total.effect) == (cause, effect))


@pytest.mark.parametrize("faithfulness", ["none", "rules", "full"])
def test_paths_that_no_experiment_saw_may_cancel(faithfulness):
    answer = causalsat.solve(ROOT / "tests/cases/faults/cancelling-total.yaml", assume={"faithfulness": faithfulness})
    assert [total(answer, *pair).status for pair in ("xy", "xz", "zx")] == ["present", "open", "absent"]


def test_a_total_effect_from_statements_names_its_assumption():
    document = {"kind": "experiments", "variables": list("xyz"), "require": [list("xy"), list("yz")]}
    document["experiments"] = [{"intervened": ["x"], "dependent": [["x", "y", []]]}]
    answer = causalsat.solve(document)
    assert (total(answer, "x", "z").status, "as if paths never cancelled" in str(answer)) == ("present", True)
    answer = causalsat.solve(document, assume={"faithfulness": "none"})
    assert [total(answer, *pair).status for pair in ("xy", "xz")] == ["present", "open"]
    assert "as if paths never cancelled" not in str(answer)


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"intervened": ["x"], "observed": ["x", "y"]}, "'x' is both intervened on and observed"),
        ({"observed": ["x", "y"], "independent": [["x", "y", ["z"]]]}, "'z' is hidden"),
        ({"independent": [["x", "y", ["x"]]]}, "'x' stands twice"),
        ({"dependent": [["x", "y", ["z", "z"]]]}, "'z' is repeated"),
        ({"dependent": [["x", "y", "z"]]}, "expected a list of names"),
        ({"intervened": ["X"]}, "did you mean 'x'"),
        ({"effects": [["x", "y", 1]]}, "intervened on"),
        ({"intervened": ["x"], "effects": [["x", "y", "1/0"]]}, "expected a number"),
        (
            {"covariance": {"variables": ["x", "y"], "matrix": [[1, 2], [2, 1]]}},
            "not positive definite, already among x, y",
        ),
        ({"covariance": {"variables": ["x", "y"], "matrix": [[1, 0], [0.5, 1]]}}, "not symmetric"),
        ({"intervened": ["x", "y"], "covariance": {"variables": ["x", "y"], "matrix": [[2], [1, 2]]}}, "independently"),
    ],
)
def test_bad_experiments(experiment, message, run, saved):
    code, _, err = run(
        "solve", saved(json.dumps({"kind": "experiments", "variables": list("xyz"), "experiments": [experiment]}))
    )
    assert (code, message in err) == (2, True), err


@pytest.mark.parametrize("text", ["-3/4", "sqrt(2)", "-1/2*sqrt(3)", "1/2 - 3/2*sqrt(5)", "root(2; 1, 0, -3, 1)"])
def test_numbers_read_back(text):
    assert number_text(parse_number(text)) == text
