import sys

import networkx as nx
import pytest

import causalsat
from causalsat.api.inputs import load_diagram
from causalsat.core.errors import InputError
from causalsat.formats.graphs import FORMATS, read_diagram, write_diagram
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
