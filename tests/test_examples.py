"""Every example runs."""

import json

import pytest
from conftest import ROOT

import causalsat

DOCUMENTS = sorted((ROOT / "examples").rglob("*.yaml"))


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.stem)
def test_example(path, run, saved):
    kind = causalsat.load(path).kind
    if kind == "dag":
        assert "Markov class" in run("check", path)[1]
        return
    if kind.endswith("-model"):
        assert "Properties" in run("check", path)[1]
        path = saved(run("observe", path)[1])
    code, out, _ = run("solve", path, "--json")
    assert code == 0
    assert json.loads(out)["verdict"] in ("unique", "ambiguous")
    assert "Scope" in run("solve", path)[1]
