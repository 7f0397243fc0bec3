"""`identify` as a user calls it."""

import json
from itertools import combinations, pairwise

import networkx as nx
import pytest
from conftest import ROOT

import causalsat
from causalsat.effects import inference

FRONT_DOOR, NAPKIN = ROOT / "examples/front-door.dagitty", ROOT / "examples/napkin.dagitty"
BOW = "dag { x [exposure] y [outcome] x -> y x <-> y }"
TEXTBOOK = "dag { X [exposure] Y [outcome] X -> M -> Y  X <-> Y }"


@pytest.mark.parametrize(
    ("diagram", "options", "message"),
    [
        ("dag { a -> b -> c -> a }", "--do a --on b", "the cycle a -> b -> c -> a; only --linear"),
        ("dag { u [latent] a -> u -> a -> b }", "--do a --on b", "the cycle a -> u -> a"),
        (BOW, "--do xx", "unknown variable 'xx'; did you mean 'x'"),
        (BOW, "--on x", "'x' is on both sides: in --do and in --on"),
        (BOW, "--given y", "'y' is on both sides: in --on and in --given"),
        (BOW, "--adjust x", "'x' is on both sides"),
        ("dag { x -> y }", "--do x", "needs an outcome: give --on"),
        ("dag { u [latent] u -> x -> y }", "--do u --on y", "'u' is latent"),
        (BOW, "--formula=", "it is empty"),
        ("dag { x -> y y [selected] }", "--do x --on y", "'y' is marked selected"),
        (BOW, "--formula E[y|x]", "not with expectations"),
        (BOW, "--formula P(y|x=1)", "or fixed values"),
        (BOW, "--direct", "needs --linear"),
        (BOW, "--linear --adjust", "--linear takes no"),
        (BOW, "--assume acyclic", "are for evidence"),
        (BOW, "--formula P(y|do(x))", "needs P(y | do(x)), which the data"),
        (BOW, "--formula P(y|x", "expected a comma, or ), found the end"),
        (BOW, "--formula P(y|x')", "has a prime"),
        (BOW, "--formula P(x,y)/P(x)P(y)", "can be read in two ways"),
        (BOW, "--formula " + "(" * 100 + "P(y)" + ")" * 100, "nested more than 60"),
        ("kind: clique-families\nenvironments: [{cliques: [[x, y]]}]", "--do x --on y", "a diagram, or exact exp"),
    ],
)
def test_bad_input(run, saved, diagram, options, message):
    code, out, err = run("identify", saved(diagram, "input"), *options.split())
    assert (code, out) == (2, "") and message in err


@pytest.mark.parametrize(
    "formula",
    [
        "sum_m P(m|x) sum_x' P(y|x',m) P(x')",
        "P(y | do(x)) = Σ_m P(m | x) [Σ_x P(y | x, m) P(x)]",
        r"$\sum_{m} P(m \mid x) \sum_{x^\prime} P(y \mid m, x^\prime)\,P(x^\prime)$",
        r"P(Y=y | do(X=x)) = \sum_{m \in M} P(M=m | X=x) \sum_{x^*} P(Y = y | X = x^*, M = m) P(X=x^*)",
        "sum_{m, x'} P(m | x) * P(y | x', m) * P(x')",
        r"\sum_m \frac{P(m, x)}{P(x)} \sum_{x'} \frac{P(x', m, y)}{P(m \mid x')}",
    ],
)
def test_the_front_door_formula_as_people_write_it(run, saved, formula):
    diagram = saved(TEXTBOOK, "g.dagitty")
    for given in formula, saved(formula + "\r\n", "formula.txt"):
        code, out, _ = run("identify", diagram, "--formula", given)
        assert code == 0 and out.startswith("Right: ")


def test_an_answer_is_a_formula_and_a_wrong_one_exits_1(run, saved):
    answer = saved(run("identify", NAPKIN, "--json")[1], "answer.json")
    assert run("identify", NAPKIN, "--formula", answer)[1].startswith("Right")
    code, out, _ = run("identify", NAPKIN, "--formula", "{z}", "--json")
    assert (code, json.loads(out)["check"]["verdict"]) == (1, "wrong")


def test_names_that_are_not_plain():
    names = ["blood pressure", "a|b", 'say "no"', "x'", "50%"]
    graph = causalsat.MixedGraph(
        names, [names[:2], names[1:3], (names[3], names[0]), (names[4], names[1])], [names[:3:2]]
    )
    answer = causalsat.identify(graph, names[0], names[2])
    assert r"\textrm{blood pressure}" in answer.latex and "a|b" not in answer.latex
    assert causalsat.identify(graph, names[0], names[2], formula=answer.formula).check.verdict == "right"


def test_a_measurement_model_is_projected():
    answer = causalsat.identify({"kind": "measurement-model", "children": {"H": ["a", "b"]}}, "a", "b")
    assert (answer.formula, answer.latents) == ("P(b)", ("H",))


def test_the_two_models_are_documents(run, saved):
    answer = causalsat.identify(saved(BOW, "bow.dagitty"))
    for model in answer.models:
        assert causalsat.load(saved(str(model))) == causalsat.load(model.to_json()) == model
    first = saved(str(answer.models[0]))
    assert causalsat.identify(first, "x", "y").hedge == (("x", "y"), ("y",))
    assert "`identify`" in run("check", first)[2] and "--no-numbers" in run("convert", first, "--to", "dagitty")[2]


def test_a_hedge_is_drawn_in_bold(run, saved, tmp_path):
    diagram = saved("dag { a -> x -> y x <-> y }", "g.dagitty")
    pictures = "--picture", tmp_path / "hedge.tikz", "--report", tmp_path / "hedge.html"
    assert run("identify", diagram, "--do", "x", "--on", "y", *pictures)[0] == 0
    drawn = [line for line in (tmp_path / "hedge.tikz").read_text().splitlines() if line.startswith(r"  \draw")]
    assert sorted("marked" in line for line in drawn) == [False, True, True]
    assert "Model 2 of 2" in (tmp_path / "hedge.html").read_text()


def chain(size):
    names = [f"v{k}" for k in range(size)]
    return causalsat.MixedGraph(names, pairwise(names), [names[:2]]), names[0], names[-1]


def test_models_too_large_to_check_are_not_shown(monkeypatch):
    monkeypatch.setattr(inference, "MAX_ENTRIES", 2**6)
    answer = causalsat.identify(*chain(8))
    assert (answer.verdict, answer.models, answer.stopped) == ("not-identified", (), None)
    assert answer.hedge and "No two models are shown" in str(answer)


def test_a_search_that_is_cut_short_says_unknown(run):
    code, out, _ = run(
        "identify", ROOT / "examples/chain.yaml", "--do", "x", "--on", "z", "--timeout", "1e-9", "--json"
    )
    assert (code, json.loads(out)["verdict"]) == (3, "unknown")


@pytest.mark.parametrize("command", ["check", "convert", "convert --to dot", "observe"])
def test_only_identify_takes_selection(run, saved, command):
    verb, *options = command.split()
    code, _, err = run(verb, saved("dag { a -> s s [selected] }", "g.dagitty"), *options)
    assert code == 2 and "s is marked selected" in err


@pytest.mark.parametrize(
    ("text", "name", "verdict"),
    [
        ("dag { x -> y [beta=0] x <-> y }", "g.dagitty", "not-identified"),
        ("dag { x -> y x <-> y [beta=0.00] }", "g.dagitty", "not-identified"),
        ("y ~ x\ny ~~ 0*x", "g.lav", "identified"),
    ],
)
def test_an_edge_that_is_drawn_with_a_zero_counts(saved, text, name, verdict):
    assert causalsat.identify(saved(text, name), "x", "y").verdict == verdict


def test_a_formula_uses_only_what_was_measured_together():
    design = {"kind": "experiments", "variables": [*"xmy"], "experiments": [{"observed": [*p]} for p in ("xm", "my")]}
    answer = causalsat.identify(causalsat.MixedGraph("xmy", ["xm", "my"]), "x", "y", experiments=design)
    assert answer.formula == "sum_m P(m | x) P(y | m)"


def test_nodes_that_are_numbers():
    assert causalsat.identify(nx.DiGraph([(0, 1), (2, 0), (2, 1)]), 0, 1).adjustment == ("2",)


def test_one_edge_is_found_among_many():
    names = [f"v{k}" for k in range(30)]
    graph = causalsat.MixedGraph(names, pairwise(names), combinations(names, 2))
    assert causalsat.identify(graph, "v0", "v29").repair == (("directed", "v0", "v1"),)
