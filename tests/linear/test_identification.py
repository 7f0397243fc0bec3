"""Generic identifiability in linear models."""

import json
import random
from itertools import combinations, combinations_with_replacement

import pytest
import sympy

from benchmarks.census import EXPECTED, census
from causalsat.engine.budget import Budget
from causalsat.linear import identification
from causalsat.linear.identification import identify
from causalsat.mixed.evidence import Experiment
from causalsat.mixed.model import MixedGraph
from causalsat.report.pictures.scenes import scene_of
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.mixed.graphs import DIRECTED, TOTAL, Feature

TRIANGLE = "x>y y>z z>x"


def graph_of(text):
    """The graph in which a>b is a -> b, and a-b is a <-> b."""
    edges, confounded = ([tuple(word.split(mark)) for word in text.split() if mark in word] for mark in ">-")
    return MixedGraph({node for pair in edges + confounded for node in pair}, edges, confounded)


def ask(text, effect=None, kind=TOTAL, experiments=None, held="", diagram=None, budget=None):
    """The answer for an effect such as "xy", or for all edges. An experiment is its targets and what it observes."""
    graph = graph_of(text)

    def bits(names):
        return bitset_of(graph.index[name] for name in names)

    edges = [edge for edge in graph.features if edge.type == DIRECTED]
    questions = [Feature(kind, *map(graph.index.get, effect))] if effect else edges
    design = tuple(Experiment(False, *map(bits, e)) for e in experiments or [((), graph.nodes)])
    diagram = diagram and graph_of(diagram)
    return identify(graph, questions, design, budget or Budget(), held=bits(held), diagram=diagram)


def outcome(answer):
    (effect,) = json.loads(json.dumps(answer.to_json()))["effects"]
    assert str(answer).lower().startswith(answer.verdict.replace("-", " "))
    return effect["solutions"], effect["number"], effect["method"]


def test_the_census_of_three_nodes():
    assert census(3) == {key: row for key, row in EXPECTED.items() if key[0] == 3}


@pytest.mark.parametrize(
    ("text", "options", "formula"),
    [
        ("x>y w>x w>y v>w", {}, "cov(x, y | w) / var(x | w)"),
        ("x>m m>y", {}, "cov(x, y) / var(x)"),
        ("x>m m>y x>y", {"kind": DIRECTED}, "cov(x, y | m) / var(x | m)"),
        ("x>m m>y x>y", {"held": "xm"}, "cov(x, y | m) / var(x | m)"),
        ("z>x x>y x-y", {}, "cov(z, y) / cov(z, x)"),
        ("z>x x>y x-y w>z w>y", {}, "cov(z, y | w) / cov(z, x | w)"),
        ("z>x x>y y>x x-y", {}, "cov(z, y) / cov(z, x)"),
        ("z>x x>m m>y x>y x-m m-y x-y", {}, "cov(z, y) / cov(z, x)"),
        ("x>m m>y x-y x-m", {"experiments": [("x", "y")]}, "cov(x, y) / var(x)"),
    ],
)
def test_formulas(text, options, formula):
    answer = ask(text, "xy", **options)
    assert answer.verdict == "identified"
    assert [step["formula"] for step in answer.to_json()["instruments"]] == [formula]
    assert formula in str(answer)


@pytest.mark.parametrize(
    ("text", "effect", "options", "expected"),
    [
        ("x>y x-y", "xy", {}, ("infinite", None, "rank")),
        ("x>y x-y", "yx", {}, ("one", 1, "no-path")),
        ("x>m m>y x-m", "xy", {"held": "xm"}, ("one", 1, "no-path")),
        ("x>m m>y x-y", "xy", {}, ("one", 1, "paths")),
        ("x>y", "xy", {"experiments": [("y", "x")]}, ("infinite", None, "rank")),
        (TRIANGLE, "xy", {}, ("finite", 2, "groebner")),
        (TRIANGLE, "xy", {"experiments": [("", "xyz"), ("z", "x")]}, ("one", 1, "paths")),
        ("a>u a>x b>u b>x u>y x>y u-y x-y", "xy", {"kind": DIRECTED}, ("one", 1, "half-trek")),
    ],
)
def test_solutions(text, effect, options, expected):
    assert outcome(ask(text, effect, **options)) == expected


def test_a_total_effect_is_identified_though_no_coefficient_on_its_paths_is():
    text, experiments = "x>m m>y", [("x", "y")]
    assert {finding.solutions for finding in ask(text, experiments=experiments).findings} == {"infinite"}
    assert ask(text, "xy", experiments=experiments).verdict == "identified"


def values_by_sympy(graph, experiments, x, y, rng):
    """The number of values of a total effect in an acyclic graph, by elimination over the rationals. 0 is infinite."""
    size, effect = len(graph.nodes), sympy.Symbol("effect")
    features = [*graph.features, *(Feature("confounded", v, v) for v in range(size))]
    symbols = sympy.symbols(f"p:{len(features)}")
    point = {symbol: rng.randint(2, 999) for symbol in symbols}

    def matrices(intervened):
        system, errors = sympy.eye(size), sympy.eye(size)
        for (kind, u, v), symbol in zip(features, symbols):
            if kind == DIRECTED and not intervened >> v & 1:
                system[v, u] = -symbol
            elif kind != DIRECTED and not (intervened >> u | intervened >> v) & 1:
                errors[u, v] = errors[v, u] = symbol
        return system.adjugate(), errors

    equations = [effect - matrices(1 << x)[0][y, x]]
    for experiment in experiments:
        responses, errors = matrices(experiment.intervened)
        covariance = responses * errors * responses.T
        pairs = combinations_with_replacement(members(experiment.measured), 2)
        equations += [covariance[pair] - covariance[pair].subs(point) for pair in pairs]
    last = sympy.groebner(equations, *reversed(symbols), effect, order="lex").exprs[-1]
    return sympy.degree(last, effect) if last.free_symbols == {effect} else 0


def test_against_elimination_over_the_rationals():
    rng, seen = random.Random(0), set()
    designs = [[("", "xyz")], [("", "xy"), ("", "yz")], [("", "xz"), ("y", "z")], [("", "yz"), ("x", "y")]]
    for _ in range(16):
        text = " ".join(["x>y", "y>z", *rng.sample(["x>z", "x-y", "x-z", "y-z"], rng.randint(0, 2))])
        answer = ask(text, rng.choice(["xz", "yz"]), experiments=rng.choice(designs))
        (finding,) = answer.findings
        assert (finding.number or 0) == values_by_sympy(answer.graph, answer.experiments, *finding.question[1:], rng)
        seen.add(finding.solutions)
    assert seen == {"one", "infinite"}


def coefficients_by_sympy(graph, rng):
    """The number of values of each coefficient, given passive data, among sympy's solutions over the rationals."""
    size, edges = len(graph.nodes), [edge for edge in graph.features if edge.type == DIRECTED]
    *symbols, inverse = sympy.symbols(f"b:{len(edges) + 1}")
    system, errors = sympy.eye(size), sympy.diag(*(rng.randint(100, 999) for _ in range(size)))
    for (_, u, v), symbol in zip(edges, symbols):
        system[v, u] = -symbol
    for _, u, v in sorted(set(graph.features) - set(edges)):
        errors[u, v] = errors[v, u] = rng.randint(2, 30)
    responses = system.subs({symbol: rng.randint(2, 99) for symbol in symbols}).inv()
    implied = system * responses * errors * responses.T * system.T
    equations = [implied[pair] for pair in combinations(range(size), 2) if not errors[pair]]
    solutions = sympy.solve_poly_system([*equations, inverse * system.det() - 1], inverse, *symbols)
    return [len(set(values)) for values in zip(*solutions)][1:]


@pytest.mark.parametrize("text", [TRIANGLE, f"{TRIANGLE} z>w", "x>y y>z z>w w>x", "w>x w>y w>z w-x w-y w-z"])
def test_against_explicit_solutions(text):
    answer = ask(text)
    assert answer.solutions == "finite"
    assert [finding.number for finding in answer.findings] == coefficients_by_sympy(answer.graph, random.Random(0))


def test_a_latent_factor_can_identify_what_the_projection_does_not():
    confounded = " ".join(f"{u}-{v}" for u, v in combinations_with_replacement("abxy", 2) if u != v)
    answer = ask(f"x>y {confounded}", "xy", diagram="x>y L>a L>b L>x L>y")
    (effect,) = answer.to_json()["effects"]
    assert (answer.verdict, effect["projection"]["solutions"], effect["diagram"]["number"]) == (
        "unknown",
        "infinite",
        1,
    )
    assert "infinitely many solutions in the projection, and one solution with the latent" in str(answer).lower()


def test_a_latent_mediator_can_spoil_what_the_projection_identifies():
    """Two instruments that act through one latent node are as good as one."""
    projection = "a>u a>x b>u b>x u-x u>y x>y u-y x-y"
    diagram = "a>L b>L L>u L>x u>y x>y u-y x-y"
    assert ask(projection, "xy").verdict == "identified"
    answer = ask(projection, "xy", diagram=diagram)
    assert (answer.verdict, answer.to_json()["effects"][0]["diagram"]["solutions"]) == ("unknown", "infinite")


def test_an_answer_that_holds_in_the_diagram_stands():
    answer = ask("z>x x>y x-y", "xy", diagram="z>M M>x x>y L>x L>y")
    assert outcome(answer) == ("one", 1, "instrument")
    assert "the projection that leaves out L, M" in str(answer)


def test_work_that_is_cut_short_is_unknown(monkeypatch):
    stopped = ask(TRIANGLE, "xy", budget=Budget(timeout=1e-9))
    assert stopped.stopped and (stopped.verdict, stopped.solutions) == ("unknown", "unknown")
    monkeypatch.setattr(identification, "EFFORT", 10)
    answer = ask(TRIANGLE, "xy")
    assert (answer.verdict, outcome(answer)) == ("unknown", ("at-most-finite", None, "rank"))
    assert "--timeout" in str(answer)
    assert ask(TRIANGLE, "xy", budget=Budget(timeout=600)).solutions == "finite"


def test_a_time_limit_in_a_groebner_basis_keeps_what_the_criteria_showed_of_a_diagram(monkeypatch):
    def too_slow(*_):
        budget.check = Budget(timeout=1e-9).check
        budget.check()

    budget = Budget()
    monkeypatch.setattr(identification.Fibre, "number_of_values", too_slow)
    answer = ask(f"{TRIANGLE} a>b", diagram=f"{TRIANGLE} a>L L>b", budget=budget)
    assert answer.stopped
    assert [finding.solutions for finding in answer.findings] == ["one", *["at-most-finite"] * 3]


def test_the_whole_graph():
    answer = ask("x>y x-y x>z")
    assert str(answer).startswith("Not identified: the 2 coefficients have infinitely many solutions; 1 of them is")
    styles = {link[:3]: link.style for link in scene_of(answer).panels[0].links}
    assert styles == {("x", "->", "y"): "open", ("x", "->", "z"): "marked", ("x", "<->", "y"): "plain"}
    assert ask("x-y").verdict == "identified"
