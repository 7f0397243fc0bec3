"""Each verdict of `check` on a linear model names the experiments that it rests on."""

import pytest

import causalsat

BOW = causalsat.MixedGraph(["x", "y"], [("x", "y")], [("x", "y")])


@pytest.mark.parametrize(
    ("experiments", "verdict"),
    [
        (None, "Identified assuming by default an experiment on every variable"),
        ([{"intervened": ["x"]}], "Identified under do(x) seeing y"),
        ([{"intervened": ["x"], "name": "long " * 20}], "Identified under the 1 experiment given"),
        ([{"observed": ["x", "y"]}], "Not identified under do() seeing x, y"),
    ],
)
def test_a_verdict_names_its_experiments(experiments, verdict):
    design = experiments and {"kind": "experiments", "variables": ["x", "y"], "experiments": experiments}
    check = causalsat.check(BOW, experiments=design)
    lines, premise = str(check).splitlines(), verdict.split("dentified ")[1]
    assert lines[lines.index("  x -> y") - 1].startswith(verdict)
    assert all(premise in line for line in lines if "dentified" in line or "pair" in line.lower())
    assert ("identify --linear" in lines[-1]) == verdict.startswith("Identified")
    assert check.to_json()["default_experiments"] == (experiments is None)
