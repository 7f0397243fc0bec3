"""No finding rests on the last digit of a decimal."""

import operator
import pickle
import random
from fractions import Fraction
from itertools import permutations

import pytest
from conftest import ROOT, sized
from oracles import mixed

import causalsat
from causalsat.core.intervals import Rounded

FAULTS = ROOT / "tests/cases/faults"


def finding(answer, cause, effect):
    return next(edge for edge in answer.edges if (edge.cause, edge.effect, edge.type) == (cause, effect, "directed"))


@pytest.mark.parametrize(
    ("near", "far", "status"),
    [
        ("0.6", "0.4", "open"),
        ("0.65", "0.42", "open"),
        ("5.5e-1", "3.0e-1", "open"),
        ("0.30000000000000004", "0.09000000000000011", "open"),
        ("0.60", "0.40", "present"),
        ("0.6", "0.5", "present"),
        ("3/5", "2/5", "present"),
        ("3/5", "9/25", "absent"),
        ("0.60", "0.36", "open"),
    ],
)
def test_a_chain_of_correlations(near, far, status, saved):
    text = (FAULTS / "rounded-chain.yaml").read_text().replace("0.4", "FAR").replace("0.6", near).replace("FAR", far)
    answer = causalsat.solve(saved(text))
    assert (finding(answer, "x", "z").status, answer.stopped) == (status, None)
    assert ("half a unit" in str(answer)) == ("/" not in near)


def test_exact_keeps_the_digits(saved):
    answer = causalsat.solve(saved((FAULTS / "rounded-chain.yaml").read_text() + "exact: true\n"))
    assert (answer.verdict, finding(answer, "x", "z").value) == ("unique", Fraction(1, 16))
    assert causalsat.solve(answer.evidence.to_json()).verdict == "unique"


@pytest.mark.parametrize(
    ("effect", "verdict"),
    [("0.3", "ambiguous"), ("0.30", "inconsistent"), ("3/10", "inconsistent"), ("0.4", "inconsistent")],
)
def test_an_effect_beside_a_covariance(effect, verdict, saved):
    text = (FAULTS / "rounded-effect.yaml").read_text().replace("0.3]", f"{effect}]")
    assert causalsat.solve(saved(text)).verdict == verdict


def test_a_rounded_variance_of_a_target_proves_nothing(saved):
    """With the variance 3.03, the effect is 33/100."""
    text = (FAULTS / "rounded-effect.yaml").read_text().replace("0.3]", "33/100]").replace("[3]", "[3.0]")
    assert causalsat.solve(saved(text)).verdict != "inconsistent"


def test_a_covariance_that_only_rounding_made_singular():
    matrix = [[1], ["1.00", 1]]
    document = {
        "kind": "experiments",
        "variables": ["x", "y"],
        "tiers": [["x"], ["y"]],
        "assume": {"confounding": False},
    }
    answer = causalsat.solve(document | {"experiments": [{"covariance": {"variables": ["x", "y"], "matrix": matrix}}]})
    assert finding(answer, "x", "y").status == "present"


def test_the_digits_survive_being_written(saved):
    evidence = causalsat.load(saved((FAULTS / "rounded-effect.yaml").read_text().replace("0.3]", "0.330]")))
    for again in causalsat.load(saved(str(evidence))), pickle.loads(pickle.dumps(evidence)):
        margins = sorted(value.margin for experiment in again.experiments for value in experiment.rounded)
        assert margins == [Fraction(1, 2000), Fraction(1, 20)]


def decimal(value, places):
    return f"{float(round(Fraction(value), places)):.{places}f}"


@pytest.mark.parametrize("seed", range(sized(8, 16)))
def test_nothing_contradicts_a_model_whose_numbers_were_rounded(seed):
    rng, places = random.Random(seed), 1 + seed % 3
    model = mixed.random_model(rng, 3 + seed % 2)
    design = mixed.random_design(rng, model.variables, 3) if seed % 4 < 2 else None
    shown = causalsat.observe(model, experiments=design, max_given=0).to_json()
    evidence = mixed.keeping(shown, "covariance" if seed % 5 == 0 else "effects")
    for entry in evidence["experiments"]:
        entry["effects"] = [[u, v, decimal(value, places)] for u, v, value in entry.get("effects", ())]
        if matrix := entry.get("covariance", {}).get("matrix"):
            entry["covariance"]["matrix"] = [[decimal(value, places) for value in row] for row in matrix]
    answer = causalsat.solve(evidence, limit=2)
    assert answer.verdict == "ambiguous"
    assert all(mixed.reproduces(model, evidence, Fraction(1, 2 * 10**places)) for model in answer.models)
    for entry in answer.edges:
        true = (model.edges if entry.type == "directed" else model.confounded).get((entry.cause, entry.effect), 0)
        assert entry.status != "absent"  # a small enough edge changes no digit
        assert entry.status != "present" or true
        assert entry.bounds is None or entry.bounds[0] <= true <= entry.bounds[1]


@pytest.mark.parametrize("seed", range(12))
def test_an_edge_is_present_exactly_if_no_numbers_nearby_lack_it(seed):
    """With all total effects of three variables, x -> z is zero exactly if t(x, z) = t(x, y) t(y, z)."""
    rng = random.Random(seed)
    totals = {pair: Fraction(rng.randrange(-6, 7), 10) for pair in permutations("xyz", 2)}
    experiments = [
        {"intervened": [x], "effects": [[u, v, decimal(t, 1)] for (u, v), t in totals.items() if u == x]} for x in "xyz"
    ]
    answer = causalsat.solve({"kind": "experiments", "variables": list("xyz"), "experiments": experiments})
    half = Fraction(1, 20)
    for x, y, z in permutations("xyz"):
        products = [(totals[x, y] + a) * (totals[y, z] + b) for a in (-half, half) for b in (-half, half)]
        may_be_zero = min(products) - half <= totals[x, z] <= max(products) + half
        assert finding(answer, x, z).status == ("open" if may_be_zero else "present")


def test_intervals_hold_every_result():
    rng = random.Random(0)
    for _ in range(2000):
        a, b = (Rounded(decimal(rng.uniform(-1, 1), rng.randint(1, 2))) for _ in "ab")
        x, y = (side + side.margin * rng.choice((-1, 1, Fraction(1, 3))) for side in (a, b))
        for operate in operator.add, operator.sub, operator.mul, operator.truediv:
            for result in operate(a.interval, b.interval), operate(x, b.interval), operate(a.interval, y):
                assert result.low <= operate(x, y) <= result.high
