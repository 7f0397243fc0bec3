"""Time limits and signals hold in every verb, and no crash exits 0 or 1."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import psutil
import pytest
from conftest import ROOT, is_gone, started, until

import causalsat
from causalsat.core.errors import UnsoundError
from causalsat.engine import deadline
from causalsat.engine.budget import Budget

CHAIN, DAG, FAMILIES = (ROOT / f"examples/{name}.yaml" for name in ("chain", "sprinkler", "example-10"))
ONE_INPUT = ["solve", "plan", "check", "observe", "simulate", "prove", "recheck", "convert", "draw"]
HARD_FOR_Z3 = """
from causalsat.engine import smt
from causalsat.engine.budget import Budget
names = [f"p{i}" for i in range(14)]
lines = [f"(declare-const {x} Real) (assert (or {' '.join(f'(= {x} {k})' for k in range(13))}))" for x in names]
smt.ask([*lines, f"(assert (distinct {' '.join(names)}))"], Budget(), 600)
"""


def complete(size):
    return json.dumps({"kind": "dag", "edges": list(combinations(map("v{}".format, range(size)), 2))})


def busy_child(process):
    return until(lambda: [child for child in process.children() if child.cpu_times().user > 0.3])[0]


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(deadline, "GRACE", 0.05)


@pytest.fixture
def endless_picture(monkeypatch, saved):
    """A graph large enough to be drawn in a child, where Graphviz has been replaced by a loop without end."""
    monkeypatch.setenv("PYTHONPATH", str(saved("def AGraph():\n    while True: pass", "pygraphviz.py").parent))
    return saved(complete(13))


@pytest.mark.parametrize("command", ["why . x y", "compare . .", *ONE_INPUT])
def test_the_time_limit_holds_while_the_input_never_comes(run, hasty, tmp_path, command):
    os.mkfifo(silent := tmp_path / "silent")
    name, *rest = command.split()
    code, out, _ = run(name, *(silent if word == "." else word for word in rest or "."), "--timeout", 0.01, "--json")
    assert (code, json.loads(out)) == (3, {"verdict": "unknown", "stopped": "the time limit of 0.01 s was reached"})


def test_the_time_limit_holds_in_a_claim_file_and_leaves_no_alarm(hasty, saved):
    with pytest.raises(causalsat.StoppedError, match="time limit"):
        causalsat.prove(saved("while True: pass", "claims.py"), timeout=0.01)
    assert (signal.getitimer(signal.ITIMER_REAL), signal.getsignal(signal.SIGALRM)) == ((0, 0), signal.SIG_DFL)


def test_an_overrun_keeps_what_was_established(hasty):
    answer = causalsat.solve(FAMILIES, timeout=0.5, progress=lambda said: "so far" in said and time.sleep(600))
    assert (answer.verdict, answer.stopped) == ("unknown", "the time limit of 0.5 s was reached")
    assert len(answer.models) == 1


def test_a_wide_table_stops_in_any_thread():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 1000))).add_prefix("x")
    with ThreadPoolExecutor() as pool, pytest.raises(causalsat.StoppedError, match="time limit"):
        pool.submit(causalsat.solve, frame, assume={"complete_targets": True}, timeout=1).result()


def test_drawing_stops_at_the_time_limit(run, endless_picture, tmp_path):
    before = set(psutil.Process().children())
    assert run("draw", endless_picture, "-o", tmp_path / "a.svg", "--timeout", 0.3)[0] == 3
    assert not (tmp_path / "a.svg").exists()
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_drawing_stops_at_a_signal(endless_picture, number):
    run = started("draw", endless_picture, stderr=subprocess.PIPE)
    graphviz = busy_child(run)
    run.send_signal(number)
    assert run.communicate(timeout=60) == ("", "causalsat: no answer, because it was interrupted\n")
    assert (run.returncode, is_gone(graphviz)) == (3, True)


def test_a_larger_picture_is_drawn_in_a_child(saved):
    assert str(causalsat.draw(saved(complete(13)))).count('class="edge"') == 78


def test_a_large_markov_class_is_counted_in_a_child():
    names = list(map("v{}".format, range(4100)))
    assert causalsat.check(causalsat.Dag(names, list(pairwise(names)))).markov_class_size == 4100


def test_an_answer_that_was_cut_short_is_still_drawn(run, tmp_path):
    picture, report = tmp_path / "a.svg", tmp_path / "a.html"
    assert run("solve", CHAIN, "--timeout", 1e-9, "--picture", picture, "--report", report)[0] == 3
    assert all("not decided" in path.read_text() for path in (picture, report))
    code, out, err = run("draw", CHAIN, "--answer", "--timeout", 1e-9)
    assert (code, "not decided" in out, "incomplete" in err) == (3, True, True)


def test_pictures_that_take_too_long_leave_the_answer_and_the_report(run, monkeypatch, tmp_path):
    monkeypatch.setattr("causalsat.cli._time_to_draw", lambda _: 1e-9)
    code, out, err = run("solve", FAMILIES, "--json", "--picture", tmp_path / "a.svg", "--report", tmp_path / "a.html")
    assert (code, json.loads(out)["count"], "no picture was written" in err) == (3, 2, True)
    assert all(part in (tmp_path / "a.html").read_text() for part in ("2 models fit", "There is no picture, because"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere z3 ends at its own time limit")
def test_z3_ends_with_a_terminated_program():
    with psutil.Popen([sys.executable, "-c", HARD_FOR_Z3]) as program:
        z3 = busy_child(program)
        program.terminate()
    assert until(lambda: is_gone(z3))


def test_z3_cannot_be_loaded(run, saved, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(saved("raise Exception('libz3.so not found')", "z3.py").parent))
    code, out, _ = run("audit", "heh/lemma-1", "--nodes", 2)
    assert code == 3
    assert "z3 cannot be loaded (libz3.so not found)" in out


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (UnsoundError("a model breaks a rule"), 4, "internal error: UnsoundError: internal check failed"),
        (RecursionError("too\ndeep"), 4, "internal error: RecursionError"),
        (SystemExit(0), 4, "internal error: SystemExit"),
        (MemoryError(), 3, "no answer, because memory ran out"),
    ],
)
def test_a_crash_is_one_line(run, monkeypatch, error, code, message):
    def crash(*_):
        raise error

    monkeypatch.setattr(Budget, "__init__", crash)
    monkeypatch.delenv("CAUSALSAT_TRACEBACK", raising=False)
    found, out, err = run("solve", CHAIN)
    assert (found, out, err.count("\n"), message in err) == (code, "", 1, True)
    monkeypatch.setenv("CAUSALSAT_TRACEBACK", "1")
    assert ("in crash" in run("solve", CHAIN)[2]) == (code == 4)


def test_a_claim_file_that_exits_proves_nothing(run, saved):
    code, out, err = run("prove", saved("import sys\nsys.exit(0)", "claims.py"))
    assert (code, out) == (2, "")
    assert "claims.py" in err


def linear(number):
    return f'kind: linear-model\nvariables: [x, y]\nedges: [[x, y, "{number}"]]'


@pytest.mark.parametrize("number", ["root(1; 0, 0)", "root(1; 0, 5)", "root(0; 1, 2)", "root(3; 1, 0, -2)"])
def test_a_root_that_is_none(run, saved, number):
    code, _, err = run("check", saved(linear(number)))
    assert (code, "expected a number" in err) == (2, True)


@pytest.mark.parametrize(("number", "label"), [("1e400", "1e+400"), ("-1.234e-400", "-1.23e-400")])
def test_a_number_beyond_floats_is_drawn(saved, number, label):
    assert f">{label}<" in str(causalsat.draw(saved(linear(number)))).replace("&#45;", "-")


def test_a_number_beyond_floats_is_neither_simulated_nor_tested(run, saved):
    sample = "{covariance: {variables: [x, y], matrix: [[1e400, 1], [1, 1]], samples: 50}}"
    evidence = f"kind: experiments\nvariables: [x, y]\nexperiments: [{sample}]"
    for command, text in ("simulate", linear("1e400")), ("solve", evidence):
        code, _, err = run(command, saved(text))
        assert (code, "too large" in err) == (2, True)


@pytest.mark.parametrize("command", [("solve", CHAIN, "--list"), ("check", DAG, "--list"), ("check", DAG, "--sample")])
def test_a_huge_option(run, command):
    code, _, err = run(*command, 10**30)
    assert (code, "may be at most" in err) == (2, True)
