"""Cubes, workers and checkpoints give the answer of one plain search, whatever is killed on the way."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from conftest import ROOT, is_gone, started, until
from distributed import LocalCluster
from oracles import mixed

import causalsat
from causalsat.claims import Node, SymbolicDag, claim, exists, same_skeleton
from causalsat.engine import listing
from causalsat.prover import cases, proving

THEOREM = ["prove", "--assume", "maximal", "--assume", "single_source", "--show", "not has_imaginary_subset", "--json"]
FREE = {"kind": "experiments", "variables": list("abcd"), "experiments": [], "assume": {"confounding": False}}


@pytest.fixture
def eager(monkeypatch):
    """Split even the smallest searches."""
    monkeypatch.setattr(cases, "LEAST_GATES_FOR_CUBES", 0)
    monkeypatch.setattr(proving, "SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(listing, "BEFORE_SPLITTING", 12)
    monkeypatch.setattr(listing, "ATTEMPTS", ())


def cubes_in(path):
    return len(json.loads(path.read_text())["done"]) if path.exists() else 0


@pytest.mark.parametrize("show", ["not has_imaginary_subset", "subset_condition", "identifiable"])
def test_a_verdict_and_its_counterexample_do_not_depend_on_the_workers(show, eager, tmp_path):
    ways = {}, {"jobs": 3}, {"checkpoint": tmp_path / "kept"}, {"checkpoint": tmp_path / "kept", "jobs": 3}
    answers = [causalsat.prove(assume=["maximal"], show=show, latents=3, **way).to_json() for way in ways]
    assert answers == answers[:1] * 4
    assert cubes_in(tmp_path / "kept")


def test_a_certificate_does_not_depend_on_the_workers(eager, tmp_path):
    for jobs in 1, 2:
        causalsat.prove(
            assume=["maximal"], show="subset_condition", latents=3, jobs=jobs, certificate=tmp_path / f"{jobs}.zip"
        )
    assert (tmp_path / "1.zip").read_bytes() == (tmp_path / "2.zip").read_bytes()


@claim(nodes=3)
def reversible(g: SymbolicDag, x: Node, y: Node):
    """Each of its cases needs lemmas."""
    return g.edge(x, y).implies(exists(g.rewirings, lambda h: h.edge(y, x) & same_skeleton(g, h)))


def test_a_certificate_from_workers_and_a_checkpoint(eager, monkeypatch, tmp_path):
    monkeypatch.setattr(cases, "LEAST_NODES_FOR_CASES", 2)
    kept, alone, spread, resumed = (tmp_path / name for name in ("kept", "alone.zip", "spread.zip", "resumed.zip"))
    causalsat.prove(reversible, certificate=alone)
    causalsat.prove(reversible, certificate=spread, jobs=2, checkpoint=kept)
    assert any(json.loads(kept.read_text())["done"].values())
    monkeypatch.setattr(cases.Cases, "refutations", counted(cases.Cases.refutations, searches := []))
    causalsat.prove(reversible, certificate=resumed, checkpoint=kept)
    assert alone.read_bytes() == spread.read_bytes() == resumed.read_bytes()
    assert (causalsat.recheck(resumed).verdict, searches) == ("valid", [None] * 3)


def counted(refutations, searches):
    """The method, which also notes the last space that it had to build."""

    def noting(self, **options):
        found = refutations(self, **options)
        searches.append(self._last)
        return found

    return noting


@pytest.mark.parametrize("seed", range(3))
def test_cubes_hold_each_graph_once(seed, eager):
    model = mixed.random_model(random.Random(seed), 3, numbers=False)
    document = causalsat.observe(
        model, experiments={"kind": "experiments", "variables": model.variables, "experiments": [{}]}, max_given=0
    ).to_json()
    expected = Counter(graph for graph in mixed.graphs(model.variables) if mixed.fits(graph, document))
    alone, together = (causalsat.solve(document, limit="all", jobs=jobs) for jobs in (1, 2))
    assert (Counter(map(mixed.edges_of, alone.models)), alone.count) == (expected, len(expected))
    assert together.to_json() == alone.to_json()
    assert causalsat.solve(document, count=True, jobs=2).count == len(expected)


def test_cubes_hold_each_class_of_measurement_models_once(eager):
    example = causalsat.load(ROOT / "examples/example-10.yaml").environments[0].cliques()
    evidence = [[[f"{x}{copy}" for x in clique] for clique in example for copy in "abcde"]]
    counted, listed = causalsat.solve(evidence, count=True, jobs=2), causalsat.solve(evidence, limit="all", jobs=2)
    assert (counted.count, counted.classes, len(set(listed.models)), listed.listed_all) == (32, 32, 32, True)
    assert listed.to_json() == causalsat.solve(evidence, limit="all").to_json()


def test_audits_and_resamples_do_not_depend_on_the_workers():
    some = ["ja/lemma-F.8", "ja/lemma-F.9", "ja/theorem-4.8", "heh/rule-4", "ja/lemma-4.6"]
    assert causalsat.audit(some, latents=3, jobs=2).to_json() == causalsat.audit(some, latents=3).to_json()
    samples = causalsat.load(causalsat.simulate(ROOT / "examples/sprinkler.yaml", rows=200))
    assert (
        causalsat.solve(samples, bootstrap=4, effort=0.3, jobs=2).to_json()
        == causalsat.solve(samples, bootstrap=4, effort=0.3).to_json()
    )


@pytest.fixture(scope="module")
def proved():
    return started(*THEOREM, "--latents", 7).communicate()[0]


def test_a_killed_worker_and_a_killed_run(proved, tmp_path):
    kept = tmp_path / "kept.json"
    run = started(*THEOREM, "--latents", 7, "--jobs", 2, "--checkpoint", kept)
    until(lambda: cubes_in(kept) > 8 and run.children())[0].kill()
    before = cubes_in(kept)
    until(lambda: cubes_in(kept) > before + 4)
    workers = run.children()
    run.kill()
    run.communicate()
    until(lambda: all(map(is_gone, workers)))
    assert started(*THEOREM, "--latents", 7, "--jobs", 2, "--checkpoint", kept).communicate()[0] == proved


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_leaves_no_worker(number):
    run = started(*THEOREM, "--latents", 8, "--jobs", 3)
    workers = until(run.children)
    time.sleep(0.3)
    os.killpg(run.pid, number)
    answer = json.loads(run.communicate()[0])
    assert (run.returncode, answer["verdict"], answer["stopped"]) == (3, "unknown", "it was interrupted")
    assert all(map(is_gone, workers))


def test_a_cluster_with_a_worker_killed_midway(proved, eager, tmp_path):
    kept = tmp_path / "kept.json"
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        run = started(*THEOREM, "--latents", 7, "--scheduler", cluster.scheduler_address, "--checkpoint", kept)
        until(lambda: cubes_in(kept) > 8)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert run.communicate()[0] == proved
        assert causalsat.solve(FREE, count=True, scheduler=cluster.scheduler_address).count == 2**12


def test_a_scheduler_with_no_workers_that_is_then_killed(tmp_path):
    card = tmp_path / "scheduler.json"
    options = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", *options, "--scheduler-file", card]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
        try:
            address = json.loads(until(lambda: card.exists() and card.read_text()))["address"]
            run = started(*THEOREM, "--latents", 8, "--scheduler", address, stderr=subprocess.PIPE)
            assert "waiting for a worker" in next(run.stderr)
        finally:
            scheduler.kill()
    out, err = run.communicate(timeout=60)
    answer = json.loads(out)
    assert (run.returncode, answer["verdict"]) == (3, "unknown")
    assert answer["stopped"] == f"the scheduler at {address} was lost"
    assert "Traceback" not in err


def test_a_wrong_checkpoint_is_refused_and_kept(run, saved, eager, tmp_path):
    problem, kept = saved(json.dumps(FREE)), tmp_path / "kept.json"
    assert json.loads(run("solve", problem, "--count", "--checkpoint", kept, "--json")[1])["count"] == 2**12
    text = kept.read_text()
    assert "another problem" in run("solve", problem, "--assume", "acyclic", "--checkpoint", kept)[2]
    for damaged in text[:-9], text.replace("[32, 32,", "[31, 31,", 1), "[]", "notes":
        kept.write_text(damaged)
        assert run("solve", problem, "--count", "--checkpoint", kept)[0] == 2
        assert kept.read_text() == damaged


def test_checkpoints_of_earlier_releases_open(saved, eager):
    kept = saved((ROOT / "tests/released/checkpoint-1.json").read_bytes(), "kept.json")
    assert causalsat.solve(FREE, count=True, checkpoint=kept).count == 2**12


def test_a_checkpoint_of_claims_in_format_1_opens_with_a_note(saved):
    kept = saved((ROOT / "tests/released/checkpoint-1-claims.json").read_bytes(), "kept.json")
    before = json.loads(kept.read_text())["done"]
    for note in "its work is done again", "":
        out, err = started(*THEOREM, "--latents", 4, "--checkpoint", kept, stderr=subprocess.PIPE).communicate()
        assert (json.loads(out)["verdict"], note in err, bool(err)) == ("holds", True, bool(note))
    assert before.items() < json.loads(kept.read_text())["done"].items()


def test_a_checkpoint_of_claims_in_format_2_opens(saved):
    @claim(nodes=6)
    def paths(g: SymbolicDag, x: Node):
        return ~g.path(x, x)

    kept = saved((ROOT / "tests/released/checkpoint-2.json").read_bytes(), "kept.json")
    assert causalsat.prove(paths, checkpoint=kept).verdict == "holds"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a script needs a guard")
def test_a_script_needs_no_guard(saved):
    script = saved("import causalsat\nprint(causalsat.audit(['falsehoods'], jobs=2).verdict)", "script.py")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout.count("\n") == 1
