"""The command line: exit codes, bad input, limits, and files as people save them."""

import json
import signal
import subprocess
import sys
import time

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import causalsat
from causalsat.formats.files import MAX_BYTES
from causalsat.formats.syntax import parse

EXAMPLE_10 = ROOT / "examples/example-10.yaml"
MODEL = "kind: measurement-model\n"
FAMILIES = "kind: clique-families\n"


def triangles(number):
    """Copies of Example 10: each doubles the number of classes."""
    shape = ["ade", "bef", "cdf", "def"]
    cliques = [[f"{x}{i}" for x in clique] for i in range(number) for clique in shape]
    return json.dumps({"kind": "clique-families", "environments": [{"cliques": cliques}]})


def test_example_10_in_words(run):
    code, out, _ = run("solve", EXAMPLE_10)
    assert code == 0
    assert out.startswith("Ambiguous: 2 models fit.")
    assert "has H4, a latent that causes X4, X5, X6" in out
    assert "Scope: any number of latents" in out


def test_assumptions_on_the_command_line(run):
    for options in (["--assume", "pure_children"], ["--assume", "has_imaginary_subset"], ["--max-latents", 3]):
        answer = json.loads(run("solve", EXAMPLE_10, "--json", *options)[1])
        assert (answer["verdict"], len(answer["models"][0]["children"])) == ("unique", 3)
    answer = json.loads(run("solve", EXAMPLE_10, "--json", "--assume", "not pure_children")[1])
    assert len(answer["models"][0]["children"]) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("# nothing\n", "the file is empty"),
        ("just words", "starts with `kind:`"),
        ("children: {}", "'kind' is missing"),
        ("kind: measurment-model", "line 1, kind: unknown kind 'measurment-model'; did you mean 'measurement-model'?"),
        (MODEL, "'children' is missing"),
        (MODEL + "childen: {}", "line 2, childen: unknown key 'childen'; did you mean 'children'?"),
        (MODEL + "children: {}", "needs a latent"),
        (MODEL + "children:\n  a: [x]\n  a: [y]", "line 4: the key 'a' is repeated"),
        ('{"kind": "dag", "kind": "dag"}', "the key 'kind' is repeated"),
        (MODEL + "children:\n  a: [x, x]", "line 3, children.a: the child 'x' is repeated"),
        (MODEL + "children: {a: x}", "children.a: expected a list of names"),
        (MODEL + "children: {a: [b], b: [x]}", "'b' is both a latent and an observed child"),
        (
            MODEL + "children: {a: [x], b: [y]}\nlatent_edges: [[a, b], [b, a]]",
            "line 3, latent_edges: the edges make a cycle: a -> b -> a",
        ),
        (MODEL + "children: {a: [x], b: [y]}\nlatent_edges: [[a, b], [a, b]]", "the edge 'a -> b' is repeated"),
        (MODEL + "children: {a: [x]}\nlatent_edges: [[a, a]]", "cycle"),
        (
            MODEL + "children: {ab: [x], c: [y]}\nlatent_edges:\n  - [ab, c]\n  - [c, abb]",
            "line 5, latent_edges[1]: unknown latent 'abb'; did you mean 'ab'?",
        ),
        (MODEL + "children: {a: [x]\n", "line 3, column 1: not valid YAML"),
        (MODEL + "---\n" + MODEL, "more than one document"),
        (FAMILIES + "environments: []", "at least one environment"),
        (FAMILIES + "environments: [{}]", "environments[0]: an environment needs `cliques`, `edges`"),
        (FAMILIES + "environments: [{cliques: [a, b]}]", "cliques[0]: expected a list of names"),
        (FAMILIES + "environments: [{edges: [[a, b, c]]}]", "expected a pair"),
        (FAMILIES + "observed: [X1, X2]\nenvironments: [{cliques: [[X1, x2]]}]", "did you mean 'X2'?"),
        (FAMILIES + "environments: [{cliques: [[A, b]]}, {cliques: [[a], [b]]}]", "'A' and 'a' look like one variable"),
        (
            FAMILIES + "environments: [{cliques: [[a]]}]\nassume: {maximal: maybe}",
            "assume.maximal: expected true, false or any",
        ),
        (FAMILIES + "environments: [{cliques: [[a]]}]\nmax_latents: 0", "whole number from 1"),
        (FAMILIES + "environments: [{name: e, cliques: [[a, b]]}, {name: e, cliques: [[a], [b]]}]", "'e' is repeated"),
        ("[" * 100_000, "nested more than"),
        ("a: " + "[" * 100_000, "depth"),
        ("a: " + "[" * 50 + "]" * 50, "line 1: nested more than 32"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)), "aliases repeat"),
        (FAMILIES + f"environments: [{{cliques: [{list(range(5001))}]}}]", "more than the limit of 5,000"),
        (MODEL + "children:\n\ta: [x]", "not tabs"),
        ("kind:\xa0measurement-model\nchildren: {}", "non-breaking space"),
        ("```yaml\n" + MODEL, "Markdown fence"),
        (b"kind: \xff", "line 1: this is not UTF-8"),
        (b"\0\0\0", "not valid YAML"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_bad_input_names_the_file_the_place_and_the_cause(run, saved, text, message):
    path = saved(text)
    code, out, err = run("solve", path, "--json")
    assert (code, out) == (2, "")
    assert err.startswith(f"causalsat: {path}")
    assert message in err


def test_files_that_cannot_be_used(run, saved, tmp_path):
    huge = saved(b"")
    with huge.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for arguments, message in [
        (["solve", huge], "larger than the limit"),
        (["solve", tmp_path / "absent"], "No such file"),
        (["solve", tmp_path], "cannot read"),
        (["check", EXAMPLE_10], "use `solve`"),
        (["solve", ROOT / "examples/lemma-E5.yaml"], "`observe` turns a model into evidence"),
        (["solve", EXAMPLE_10, "--timeout", "0"], "positive"),
        (["solve", EXAMPLE_10, "--list", "some"], "whole number"),
    ]:
        code, _, err = run(*arguments)
        assert code == 2
        assert message in err


def test_a_document_as_people_type_it(saved):
    text = (
        "\ufeff# title\r\n\r\n---\r\nKind: Clique Families\r\nEnvironments:\r\n- CLIQUES: &c [[on, no, 1, p44/42]]\r\n"
    )
    evidence = causalsat.load(saved(text + "- cliques: *c\r\nAssume: {Maximal: Yes}\r\n"))
    assert evidence.observed == ("1", "no", "on", "p44/42")
    assert evidence.assumptions.stated == {"maximal": True}


@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=2, max_size=4, unique=True))
def test_any_name_survives_both_syntaxes(names):
    model = causalsat.MeasurementModel({names[0]: names[1:]})
    assert causalsat.load(parse(str(model))) == model
    assert causalsat.load(parse(json.dumps(model.to_json()))) == model


def test_names_cannot_control_the_terminal(run, saved):
    _, out, _ = run("solve", saved(FAMILIES + 'environments: [{cliques: [["\\e[2J", "a\\nUnique"]]}]'))
    assert "\\x1b[2J, a\\nUnique" in out


def test_a_time_limit_gives_at_least_and_never_unique(run, saved):
    path = saved(triangles(40))
    code, out, _ = run("solve", path, "--list", "all", "--timeout", 1, "--json")
    answer = json.loads(out)
    assert (code, answer["verdict"], answer["count"], answer["listed_all"]) == (3, "ambiguous", None, False)
    assert answer["at_least"] > 1
    code, out, _ = run("solve", path, "--timeout", 1e-6)
    assert (code, out.split(":")[0]) == (3, "Unknown")


def test_shared_features_need_no_full_list(run, saved):
    answer = json.loads(run("solve", saved(triangles(40)), "--json")[1])
    statuses = [latent["status"] for latent in answer["latents"]]
    assert (statuses.count("present"), statuses.count("open"), answer["classes"]) == (120, 40, None)


def test_ctrl_c_keeps_the_results_so_far(saved):
    script = (
        "import sys, causalsat\n"
        "def progress(message):\n"
        "    if message.startswith('20 models'): print(flush=True)\n"
        "print(causalsat.solve(sys.argv[1], limit='all', progress=progress))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, saved(triangles(40))], stdout=subprocess.PIPE, text=True
    ) as child:
        child.stdout.readline()
        time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        out = child.stdout.read()
    assert child.returncode == 0
    assert out.startswith("Ambiguous: at least")
    assert "it was interrupted" in out


def test_observe_pipes_into_solve():
    command = [sys.executable, "-m", "causalsat"]
    evidence = subprocess.check_output([*command, "observe", ROOT / "examples/lemma-E5.yaml"])
    assert (
        json.loads(subprocess.check_output([*command, "solve", "-", "--json"], input=evidence))["verdict"] == "unique"
    )
