"""dagitty, lavaan, DOT, GML, GraphML and networkx: a graph means here what it means to the tool that it is from."""

from fractions import Fraction

import networkx as nx
import pytest

import causalsat
from causalsat import Dag, InputError, LinearModel, MeasurementModel
from causalsat.formats.graphs import read_diagram


def said(text, form):
    """The edges, and the nodes that have a mark or no edge."""
    diagram = read_diagram(text, form)
    joined = {end for edge in (*diagram.directed, *diagram.confounded) for end in edge}
    edges = [f"{u} {mark} {v} {number or ''}".strip() for u, mark, v, number in diagram.edges()]
    nodes = [
        name + " latent" * latent + f" {variance}" * bool(variance)
        for name, latent, variance in diagram.names()
        if latent or variance or name not in joined
    ]
    return ", ".join(edges + nodes)


def graphml(edges, keys="", nodes=("dose", "pain")):
    """As igraph writes it."""
    named = "".join(f'<node id="n{i}"><data key="v">{name}</data></node>' for i, name in enumerate(nodes))
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
        '<key id="v" for="node" attr.name="name"/><key id="d" for="edge" attr.name="description"/>'
        f'<key id="y" for="edge" yfiles.type="edgegraphics"/>{keys}'
        f'<graph edgedefault="directed">{named}{edges}</graph></graphml>'
    )


def edge(data="", ends=(0, 1)):
    return f'<edge id="e" source="n{ends[0]}" target="n{ends[1]}">{data}</edge>'


def arrows(source, target):
    return edge(f'<data key="y"><y:ArcEdge><y:Arrows source="{source}" target="{target}"/></y:ArcEdge></data>')


def gml(first, second=""):
    nodes = 'node [ id 0 label "p" ] node [ id 1 label "q" ] node [ id 2 label "r" ]'
    return f"graph [ directed 1 {nodes} edge [ source 0 target 1 {first} ] edge [ source 1 target 2 {second} ] ]"


U = '<data key="d">U</data>'
READ = {
    "dagitty": [
        ("dose E @0,0\npain O @1,0\n\ndose pain\npain dose\n", "dose <-> pain"),
        ("dose E @0,0\npain O @1,0\n\n0 1\n0 0\n", "dose -> pain"),
        ("a 1\nb U\n\n0 1\n1 0\n", "a -> b, b -> a, b latent"),
        ("x -> z -> y; x <-> y\n", "x -> z, z -> y, x <-> y"),
        ('dag {\ngraph [bb="0,0,1,1"]\ndose -> pain\n}', "dose -> pain"),
        ('dag { rain -> "crop-yield" [color=red] rain [adjusted,label="r"] }', "rain -> crop-yield"),
        (r'dag { "a\\b" -> "c\"d" }', r'a\\b -> c"d'),
        ("dag { a [eps=2] a <-> b [beta=-.5] }", "a <-> b -1/2, a 5/2"),
        ('dag {\ngraph\nnode [eps=2]\ngraph -> node [beta="7/10"]\n}', "graph -> node 7/10, node 2"),
    ],
    "lavaan": [
        ("y ~ (-0.5)*x + 1e-1*z + c(0)*w", "x -> y -1/2, z -> y 1/10, w"),
        ("y ~ k*1e+1*x + fixed(2)*z + (1/3)*w; k > 0", "w -> y 1/3, x -> y 10, z -> y 2"),
        ("y ~ x + z", "x -> y, z -> y, x <-> z"),
        ("y ~ x + z; x ~~ 0*z", "x -> y, z -> y"),
        ("y ~ x + z; x ~~ x", "x -> y, z -> y"),
        ("y + z ~ x", "x -> y, x -> z, y <-> z"),
        ("y ~ x; y ~ 0*x", "x, y"),
        ("y ~ start(1)*x\nz ~ 0.5?y", "x -> y, y -> z"),
        ("model <- '\n f =~ NA*a + k*b +\n k*c  # three\n f ~~ 1*f\n'\n", "f -> a, f -> b, f -> c, f latent"),
        ("f =~ a; g =~ b", "f -> a, g -> b, f <-> g, f latent, g latent"),
    ],
    "dot": [
        ("digraph { edge [dir=both]; a -> b; node [observed=0]; u } // }", "a <-> b, u latent"),
        ('digraph { 0 [label=dose]; 1 [name=pain]; 0 -> 1 [weight=0, color="#000"] }', "dose -> pain"),
        ("digraph { a:e -> b; gap [style=invis]; gap -> a [style=invis] }", "a -> b"),
        ("digraph { a -> b [dir=both, arrowhead=none] }", "b -> a"),
    ],
    "gml": [
        (gml("weight 1.0", "weight 1.0"), "p -> q, q -> r"),
        (gml("weight 1", "weight 0"), "p -> q, r"),
        (gml("weight 1", "weight 1e-05"), "p -> q 1, q -> r 1/100000"),
        (gml("coefficient 1", "weight 1"), "p -> q 1, q -> r 1"),
        (gml('weight "1/3"'), "p -> q 1/3, q -> r"),
        (gml('graphics [ arrow "both" ]', 'graphics [ sourceArrow "standard" ]'), "r -> q, p <-> q"),
        (
            'graph\n[ directed 1 node [ id 0 name "a" ] node [ id 1 name "b" ] edge [ source 0 target 1 ]'
            ' edge [ source 0 target 1 description "U" ] edge [ source 1 target 0 description "U" ] ]',
            "a -> b, a <-> b",
        ),
    ],
    "graphml": [
        (graphml(edge()), "dose -> pain"),
        (graphml(edge(U) + edge(U, (1, 0))), "dose <-> pain"),
        (graphml(edge() + edge(U) + edge(U, (1, 0))), "dose -> pain, dose <-> pain"),
        (graphml(edge(), '<key id="c" for="edge" attr.name="confounded"><default>1</default></key>'), "dose <-> pain"),
        (graphml(arrows("standard", "standard")), "dose <-> pain"),
        (graphml(arrows("delta", "none")), "pain -> dose"),
        (graphml(f'<node id="n2"><graph edgedefault="directed">{edge()}</graph></node>'), "dose -> pain"),
    ],
}
REFUSED = {
    "dagitty": [
        ("dag {\nrain -> crop-yield }", 'line 2: .* in quotes, as "crop-yield"'),
        ("dag { a -> b [beta=1e-5] }", 'in quotes, as "1e-5"'),
        ("dag { a [Latent] }", "did you mean 'latent'"),
        ("dag { a [latent=false] }", "whatever value"),
        ("dag { a [eps=2] a [eps=3] }", "two different"),
        ("dag { a -> b [dir=both] }", "attribute 'dir'"),
        ("dag { a -> b [beta=0,5] }", "attribute '5'"),
        ('dag { a -> b [beta=0.5,exact="1/3"] }', "does not agree"),
        ("dag { a -> {b c} [beta=2] }", "last edge"),
        ("dag { node [shape=box] a }", "no defaults"),
        ("dag { a -> {b graph} }", "`graph` is no node"),
        ("dag { a graph }", "`graph` is no node"),
        ("dag { outcome_1 = a }", "attribute 'outcome_1'"),
        ("dga { a -> b }", "expected `dag"),
        ("My graph\ndag { a -> b }", "expected `dag"),
        ("a E\nb O\n\na c", "unknown node 'c'"),
        ("a E\nb O\n\n0 1 0", "2 by 2"),
    ],
    "lavaan": [
        ("y ~ 0.5*x - 0.3*z", r"only with \+"),
        ("y ~ x z", "'x z' is not the name"),
        ("y ~ x:z", "'x:z' is not the name"),
        ("y ~ c(0, 1)*x", "several groups"),
        ("y ~ exp(1)*x", r"exp\(1\) is not understood"),
        ("y ~ 2*3*x", "contradicts"),
        ("y ~ k*x\nk == 0", "line 2.*constraint"),
        ("y ~ k*x + k*z", "the label k"),
        ("f =~ a + k*0*b + k*c", "the label k"),
        ("y ~ x\nz <- y", "'z' is not the label"),
        ("y ~ x\ny | t1", r"operator \|"),
        ("f <~ a + b", "operator <~"),
        ("group: 1\ny ~ x", "one group"),
        ("x ~~ y; y ~~ 0*x", "twice"),
        ("f =~ a + b; f ~~ 0*f", "must be positive"),
        ("y ~ " + " + ".join(f"x{i}" for i in range(2100)), "limit"),
    ],
    "dot": [
        ("digraph { a -> b } digraph { c -> d }", "one graph"),
        ("digraph { a -> b }\nc -> d", "one graph"),
        ("digraph { IL-6 -> y }", 'as "IL-6"'),
        ("digraph { x.1 -> y }", 'as "x.1"'),
        ('digraph { "%fat" -> y }', "starts with %"),
        ('digraph { "" -> y }', "is empty"),
        ("digraph { x:z -> y }", 'write "x:z"'),
        ("digraph { a -> b [weight=0.5] }", "write coefficient=0.5"),
        ("digraph { a -> b [dir=Both] }", "did you mean 'both'"),
        ("digraph { a -> b [arrowhead=tee] }", "arrowhead=tee"),
        ("digraph { a -> b [arrowtail=odot] }", "PAG"),
        ("digraph { subgraph { node [hidden=true] a } }", "the node a: unknown attribute 'hidden'"),
        ("digraph { a [latent=maybe] }", "true or false"),
        ("digraph { 0 [label=a] 1 [label=a] }", "'a' is repeated"),
    ],
    "gml": [
        (gml("value 0.5"), "from p to q: unknown attribute 'value'"),
        (gml("weight 2 coefficient 3"), "differ"),
        (gml("").replace("directed 1", ""), "directed 1"),
    ],
    "graphml": [
        (graphml(edge(U)), "like edge back"),
        (graphml(arrows("none", "none")), "CPDAG"),
        (graphml(edge('<data key="t">bidirected</data>'), '<key id="t" attr.name="type"/>'), "attribute 'type'"),
        (graphml(edge(ends=(0, 7))), "unknown node 'n7'"),
        (graphml("<hyperedge/>"), "hyperedge"),
        (graphml("</graph><graph>"), "one <graph>"),
        (graphml(edge(), nodes=("a", "a")), "'a' is repeated"),
    ],
}


def rows(table):
    return [pytest.param(form, *row, id=f"{form}-{i}") for form in table for i, row in enumerate(table[form])]


@pytest.mark.parametrize(("form", "text", "meaning"), rows(READ))
def test_a_file_is_read_as_its_own_tool_reads_it(form, text, meaning):
    assert said(text, form) == meaning


@pytest.mark.parametrize(("form", "text", "message"), rows(REFUSED))
def test_what_is_not_understood_is_named(form, text, message):
    with pytest.raises(InputError, match=message):
        read_diagram(text, form)


def test_factors_that_covary_are_projected_out_with_what_to_write(run, saved):
    text = "mood =~ m1 + m2 + m3\nsleep =~ s1 + s2 + s3\n"
    code, _, err = run("convert", saved(text, "two-factors.lav"))
    assert (code, "covary" in err, "`mood ~~ 0*sleep`" in err, "`sleep ~ mood`" in err) == (0, True, True, True)
    assert not causalsat.load(saved(text + "mood ~~ 0*sleep", "apart.lav")).latent_edges


@pytest.mark.parametrize(
    ("model", "form", "lines"),
    [
        (LinearModel(["dose", "pain"], {("dose", "pain"): Fraction(7, 10)}), "dagitty", ["dose -> pain [beta=0.7]"]),
        (LinearModel("ab", {("a", "b"): Fraction(1, 3)}), "dagitty", ['a -> b [beta=0.3333333333333333,exact="1/3"]']),
        (LinearModel("ab", (), {("a", "b"): Fraction(-1, 4)}), "dagitty", ["a [eps=0.75]", 'a <-> b [beta="-0.25"]']),
        (MeasurementModel({"f": "abc", "g": "deh"}), "lavaan", ["f ~~ 0*g"]),
        (MeasurementModel({"f": "a"}), "lavaan", ["a ~~ a"]),
        (Dag("abcde", ["ac", "bc", "cd", "ce"]), "lavaan", ["a ~~ 0*b", "d ~~ 0*e"]),
        (LinearModel("ab", {("a", "b"): Fraction(1, 3)}), "lavaan", ["b ~ (1/3)*a", "a ~~ 1*a", "b ~~ 1*b"]),
        (LinearModel("ab", {("a", "b"): 1}), "gml", ["coefficient 1.0"]),
        (LinearModel("ab", {("a", "b"): Fraction(1, 10**5)}), "gml", ["weight 1.0E-05"]),
    ],
)
def test_what_is_written_means_the_same_elsewhere(model, form, lines, saved):
    text = str(causalsat.convert(model, to=form))
    assert set(lines) <= {line.strip() for line in text.splitlines()}
    assert causalsat.load(saved(text, f"model.{form}")) == model


@pytest.mark.parametrize(
    ("form", "name"),
    [("dagitty", name) for name in ("node", "graph", "toString", "NA", "a\tb", "a\\")]
    + [("lavaan", name) for name in ("if", "NA", "_x")],
)
def test_a_name_that_the_other_tool_cannot_read_is_refused(form, name):
    with pytest.raises(InputError, match="cannot hold the name"):
        causalsat.convert(Dag([name, "leaf"], [(name, "leaf")]), to=form)


def test_the_attributes_of_a_networkx_graph():
    def loaded(**attributes):
        return causalsat.load(nx.DiGraph([("a", "b", attributes)]))

    assert loaded(weight=1.0, color="red") == loaded(weight=None) == Dag("ab", ["ab"])
    assert loaded(weight=Fraction(1)) == loaded(coefficient=1) == LinearModel("ab", {("a", "b"): 1})
    assert loaded(dir="both") == LinearModel("ab", (), ["ab"])
    with pytest.raises(InputError, match="from a to b: unknown attribute 'bidirected'"):
        loaded(bidirected=True)


def test_the_attributes_of_a_dependency_graph():
    weighted = nx.Graph([("a", "b", {"weight": 0.3}), ("b", "c", {"weight": 0})])
    assert causalsat.load(weighted) == causalsat.load([[["a", "b"], ["c"]]])
    with pytest.raises(InputError, match="attribute 'p_value'"):
        causalsat.load(nx.Graph([("a", "b", {"p_value": 0.9})]))
    weighted.add_node("a", latent=True)
    with pytest.raises(InputError, match="marked latent"):
        causalsat.load(weighted)
