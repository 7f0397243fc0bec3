import random
import re
import sys
from fractions import Fraction
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sympy

import causalsat
from causalsat.api.inputs import load_diagram
from causalsat.core.errors import InputError
from causalsat.dag.model import Dag
from causalsat.formats.graphs import FORMATS, read_diagram, write_diagram
from causalsat.linear.marginal import marginal
from causalsat.linear.model import LinearModel
from causalsat.mixed.model import MixedGraph

FRONT_DOOR = "dag { x [exposure] y [outcome] m [adjusted] u [latent] x -> m -> y x <- u -> y }"
PROJECTED = MixedGraph("mxy", [("x", "m"), ("m", "y")], [("x", "y")])


def roles(diagram):
    return diagram.exposures, diagram.outcomes, diagram.adjusted, diagram.latents


ROLES = ("x",), ("y",), ("m",), ("u",)


@pytest.mark.parametrize(
    "text",
    [
        FRONT_DOOR,
        "dag { x [e] y [o] m [a] u [u] x -> m -> y x <- u -> y }",
        "dag { x [source] y [target] m [a] u [unobserved] x -> m -> y x <- u -> y }",
        "x E @0,0\ny O @1,1\nm A @2,2\nu U @3,3\n\nx m\nm y\nu x y",
        'digraph { x [treatment=yes]; y [Outcome=1]; m [adjusted=true, exposure=no, outcome="a note"]; '
        "u [observed=no]; x -> m -> y; u -> x; u -> y }",
    ],
)
def test_roles_are_read_from_standard_input(text, monkeypatch, saved):
    with saved(text).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        diagram = load_diagram("-")
    assert (roles(diagram), diagram.projection()) == (ROLES, PROJECTED)
    assert diagram.graph() == MixedGraph("muxy", [*PROJECTED.edges, ("u", "x"), ("u", "y")])


def test_a_role_that_dagitty_would_misread_is_refused():
    with pytest.raises(InputError, match="takes x as exposure whatever value"):
        read_diagram("dag { x [exposure=false] x -> y }", "dagitty")


@pytest.mark.parametrize("form", sorted(FORMATS.keys() - {"matrix"}))
def test_roles_are_written_where_the_format_has_them(form):
    diagram = read_diagram(FRONT_DOOR, "dagitty")
    again = read_diagram(write_diagram(diagram.without_numbers(), form), form)
    assert roles(again) == (ROLES if form in ("dagitty", "dot", "gml", "graphml") else ((), (), (), ("u",)))


def test_roles_of_pgmpy():
    graph = nx.DiGraph(["xm", "my", "ux", "uy"])
    for name, role in zip("xymu", ["exposures", "outcomes", "adjustment", "latents"]):
        graph.add_node(name, roles={role})
    assert roles(load_diagram(graph)) == ROLES
    admg = nx.MultiDiGraph()
    admg.add_edges_from(["xm", "my"], type="directed")
    admg.add_edges_from(["xy", "yx"], type="bidirected")
    admg.add_node("m", roles={"mediators"})
    assert load_diagram(admg).projection() == PROJECTED


def test_a_model_gives_its_diagram_and_evidence_stays_as_it_is(saved):
    path = saved("dag { h [latent] h -> a h -> b }", "g.dagitty")
    for source in path, [path], causalsat.load(path), causalsat.load(path).to_json():
        assert load_diagram(source).projection() == MixedGraph("ab", [], [("a", "b")])
    evidence = causalsat.observe(path)
    assert load_diagram(evidence) is evidence
    assert load_diagram(saved(str(evidence))) == evidence


@pytest.mark.parametrize(
    ("text", "model", "note"),
    [
        (FRONT_DOOR, PROJECTED, "node u was projected out.*'m' is not marked latent"),
        ("dag { h [u] k [u] x -> h -> k -> y }", Dag("xy", ["xy"]), "nodes h, k were projected out"),
        ("dag { h [u] x -> h -> y -> x }", MixedGraph("xy", ["xy", "yx"]), "node h was"),
        ("dag { h [u] k [u] h -> k -> h h -> x k -> y }", MixedGraph("xy", [], ["xy"]), "make a cycle"),
        ("f =~ 1*a + b; g =~ c; g ~~ 1*g", MixedGraph("abc", [], ["ab", "ac", "bc"]), r"`f ~~ 0\*g` if there is no"),
        ("f =~ a + b; a ~~ b", MixedGraph("ab", [], ["ab"]), "write a latent that causes both"),
        (
            "dag { h [u,eps=2] x -> h [beta=3] h -> y [beta=0.5] h -> z [beta=-1] }",
            LinearModel("xyz", {"xy": 1.5, "xz": -3}, {"yz": -1}, {"y": Fraction(3, 2), "z": 3}),
            "exact marginal model",
        ),
    ],
)
def test_what_is_no_measurement_model_is_projected_with_a_note(text, model, note, saved):
    found = causalsat.load(saved(text, "graph.txt"))
    assert (found, type(found)) == (model, type(model))
    assert re.search(note, " ".join(found.notes))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { h [u] k [u] h <-> k }", "every node is marked latent"),
        ("dag { h [u] x -> h [beta=2] h -> y }", "h -> y has no number"),
        ("dag { h [u,eps=2] x -> h -> y }", "h -> y has no number"),
        ("dag { h [u] x -> h [beta=2] h -> x [beta=0.5] }", "cycle through 'x'.*no equilibrium"),
        ("dag { h [u] k [u] k -> h [beta=2] h -> k [beta=0.5] h -> x [beta=1] }", "among its latent nodes"),
        ("dag { h [u] h -> x [beta=1] h <-> y [beta=2] }", "not positive definite"),
        ("f =~ 1*a + 1*b; a ~~ b", "numbers beside them are not read"),
        ("f =~ a + b; b ~ 0.3*a", "numbers beside them are not read"),
    ],
)
def test_numbers_are_never_dropped_in_a_projection(text, message, saved):
    with pytest.raises(InputError, match=message):
        causalsat.load(path := saved(text, "graph.txt"))
    assert "every node" in message or causalsat.convert(path, numbers=False).kind


def moments(model, intervened, shown):
    """The covariance of some variables when others are drawn at random, in plain sympy."""
    system, errors = sympy.eye(len(model.nodes)), sympy.eye(len(model.nodes))
    index, is_free = model.index, lambda *names: intervened.isdisjoint(names)
    for (u, v), value in model.edges.items():
        system[index[v], index[u]] = -value * is_free(v)
    for (u, v), value in [*model.confounded.items(), *(((x, x), value) for x, value in model.variances.items())]:
        if is_free(u, v):
            errors[index[u], index[v]] = errors[index[v], index[u]] = value
    spread = system.inv()[[index[x] for x in shown], :]
    return spread * errors * spread.T


def test_the_marginal_model_has_the_same_covariance_under_every_intervention():
    rng, nodes = random.Random(0), "abcde"

    def numbers(pairs):
        return {pair: Fraction(rng.choice([-2, -1, 1, 2]), 9) for pair in pairs if rng.random() < 0.35}

    for _ in range(25):
        variances = {x: rng.randint(1, 3) for x in nodes}
        model = LinearModel(nodes, numbers(permutations(nodes, 2)), numbers(combinations(nodes, 2)), variances)
        part = marginal(model, rng.sample(nodes, rng.randint(1, 3)))
        for intervened in set(), *map(set, part.nodes):
            assert moments(part, intervened, part.nodes) == moments(model, intervened, part.nodes)


def test_the_marginal_model_with_irrational_numbers():
    model = LinearModel("hxy", {"hx": sympy.sqrt(2), "hy": sympy.sqrt(3)})
    assert marginal(model, ["h"]) == LinearModel("xy", {}, {"xy": sympy.sqrt(6)}, {"x": 3, "y": 4})


def test_the_verbs_take_a_projection(saved, run):
    path, chain = saved(FRONT_DOOR, "g.dagitty"), saved("dag { h [latent] x -> h -> y }", "chain.dagitty")
    assert causalsat.check(path).model == PROJECTED
    assert causalsat.compare(path, PROJECTED).equivalent
    assert causalsat.simulate(path, rows=3).columns == ("m", "x", "y")
    assert len(list(causalsat.members(chain))) == 2
    assert not causalsat.separated(chain, "x", "y")
    assert [causalsat.separated(path, "x", "y", "m", target=target) for target in (None, "x")] == [False, True]
    for command in ["observe"], ["simulate"], ["convert"], ["convert", "--to", "json"]:
        _, out, err = run(*command, path)
        assert ("projected" in out, "the latent node u was projected out" in err) == (False, True)
    for command in ["check"], ["check", "--json"], ["compare", path]:
        assert "the latent node u was projected out" in run(*command, path)[1]
    assert "the latent node h was projected out" in run("check", chain)[1]
    with pytest.raises(InputError, match=r"it takes a DAG \(the latent node u was projected out"):
        causalsat.members(path)
    with pytest.raises(InputError, match=r"unknown node 'h'.*the latent node h was projected out"):
        causalsat.separated(chain, "x", "y", "h")


def test_other_formats_keep_the_latents(saved):
    graph = nx.DiGraph(["xh", "hy"])
    graph.add_node("h", latent=True)
    for source in graph, saved("dag { h [latent] x -> h -> y }", "chain.dagitty"):
        assert "h [latent]" in str(causalsat.convert(source, to="dagitty"))


def test_data_test_the_projection_and_leave_columns_of_latents_unused(saved):
    z, u, *noise = np.random.default_rng(0).normal(size=(5, 500))
    frame = pd.DataFrame({"z": z, "u": z + u, "x": (x := z + noise[0]), "y": x + noise[1]})
    answer = causalsat.check(saved("dag { u [latent] z -> x -> y; u -> y }", "g.dagitty"), data=frame)
    assert (answer.verdict, answer.fit.tested) == ("not rejected", 1)
    for words in "node u was projected out", "the data have u, marked latent", "Only its projection", "tetrads":
        assert words in str(answer)
    assert causalsat.check(saved("dag { u [latent] z -> x <- u -> y }", "h.dagitty"), data=frame).verdict == "rejected"
