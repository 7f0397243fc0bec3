"""Other tools' graph files: what we write reads back, real files read right, and broken ones give clean errors."""

import json
from fractions import Fraction
from itertools import combinations, permutations

import jsonschema
import pytest
import yaml
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import causalsat
from causalsat.formats.graphs import FORMATS, read_diagram, write_diagram
from causalsat.formats.graphs.diagram import as_diagram
from causalsat.formats.graphs.matrix import CONVENTIONS
from causalsat.formats.loading import from_text

PLAIN = ["a", "b2", "x_1", "on", "v.w"]
ODD = ["mood score", "p44/42", "<script>", 'a"b', "x_1 & 50%", "=1+1", "\N{GREEK SMALL LETTER ALPHA}", "1", "a'b"]
WAYS = [(form, None) for form in FORMATS if form != "matrix"] + [("matrix", convention) for convention in CONVENTIONS]
REFUSED = {
    "tetrad": {"numbers"},
    "lavaan": {"odd names"},
    "matrix": {"numbers", "confounding", "latents", "2-cycles"},
}


@st.composite
def models(draw, names):
    nodes = draw(st.lists(names, min_size=2, max_size=5, unique=True))
    kind = draw(st.sampled_from(["dag", "graph", "numbers", "measurement"]))

    def some(pairs):
        numbers = st.fractions(-2, 2, max_denominator=20).filter(bool) if kind == "numbers" else st.none()
        return draw(st.dictionaries(st.sampled_from(list(pairs)), numbers))

    if kind == "dag":
        return causalsat.Dag(nodes, some(combinations(nodes, 2)))
    if kind == "measurement":
        latents, observed = nodes[: len(nodes) // 2], nodes[len(nodes) // 2 :]
        children = {h: draw(st.sets(st.sampled_from(observed), min_size=1)) for h in latents}
        return causalsat.MeasurementModel(children, some(combinations(latents, 2)) if latents[1:] else ())
    variances = {nodes[0]: Fraction(1, 3)} if kind == "numbers" else None
    return causalsat.LinearModel(nodes, some(permutations(nodes, 2)), some(combinations(nodes, 2)), variances)


def features(diagram):
    has = {
        "numbers": diagram.has_numbers,
        "confounding": diagram.confounded,
        "latents": any(diagram.nodes.values()),
        "2-cycles": any(edge[::-1] in diagram.directed for edge in diagram.directed),
        "odd names": diagram.nodes.keys() - set(PLAIN),
    }
    return {name for name, there in has.items() if there}


@pytest.mark.parametrize(("form", "convention"), WAYS)
@settings(max_examples=60)
@given(models(st.sampled_from(PLAIN)) | models(st.sampled_from(PLAIN + ODD)))
def test_a_model_survives_or_is_refused_for_a_known_reason(form, convention, model):
    diagram = as_diagram(model)
    try:
        text = write_diagram(diagram, form, convention)
    except causalsat.InputError as error:
        assert features(diagram) & REFUSED.get(form, set()), error
    else:
        assert as_diagram(from_text(text, "file", form, convention)) == diagram


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=40)
@given(models(st.text(min_size=1, max_size=4).filter(str.strip)))
def test_no_name_is_changed_in_silence(form, model):
    try:
        text = write_diagram(as_diagram(model), form, "rows")
    except causalsat.InputError as error:
        assert "cannot hold" in str(error)
    else:
        assert read_diagram(text, form, "rows") == as_diagram(model)


@given(models(st.sampled_from(PLAIN + ODD)))
def test_networkx_and_our_documents(model):
    assert as_diagram(causalsat.load(model.to_networkx())) == as_diagram(model)
    assert from_text(str(model), "file", "document") == model


@pytest.mark.parametrize(("form", "convention"), WAYS[:-6])
def test_a_format_is_told_from_its_first_lines(form, convention, saved):
    dag = causalsat.load(ROOT / "examples/sprinkler.yaml")
    text = str(causalsat.convert(dag, to=form, convention=convention))
    for line_end in "\n", "\r\n", "\r":
        assert causalsat.convert(saved(text.replace("\n", line_end), "graph.txt"), convention=convention) == dag


SAMPLES = {
    "dagitty": 'dag { bb="0,0,1,1" "x 1" [exposure,pos="1,1"] u; a -> {b c} <- "x 1" b <-> c [beta=-.5] }',
    "tetrad": "Graph Nodes:\nx 1,a,b,c,u\n\nGraph Edges:\n"
    "1. a --> b dd nl\n2. c <-- a\n3. x 1 --> b\n4. x 1 --> c\n5. c <-> b\n",
    "dot": 'digraph { u; subgraph cluster_0 { a -> {b c} } b -> "x 1" [dir=back]; "x 1" -> c; b -> c [dir=both] }',
    "edges": "Edges\nSource;Target;Type\n\na;b;\na;c;Directed\nx 1;b\nx 1;c\nb;c;confounded\nu;;\n",
    "lavaan": "b + c ~ a +  # why not\n  x.1 + 0*u; b ~~ k*c\n b ~ 1\n d := k^2; a ~~ 0*x.1 + 0*u",
    "matrix": '"",a,b\nb,0,0\na,0,1\n',
    "tetrad-knowledge": "/knowledge\naddtemporal\n1* a b\n2 c\nforbiddirect\nrequiredirect\na c\n",
    "tetrad-covariance": "100\na b\n1\n0.5 1\n",
}


@pytest.mark.parametrize("form", list(SAMPLES)[:5])
def test_the_grammar(form):
    diagram, x = read_diagram(SAMPLES[form], form), "x.1" if form == "lavaan" else "x 1"
    assert set(diagram.nodes) == {"a", "b", "c", "u", x}
    assert (set(diagram.directed), set(diagram.confounded)) == (
        {("a", "b"), ("a", "c"), (x, "b"), (x, "c")},
        {("b", "c")},
    )


@pytest.mark.parametrize("form", SAMPLES)
@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, 120), st.integers(0, 8), st.text(' \n"\\{}[]();,=~*+-<>@#ao01.\0', max_size=4)),
        max_size=5,
    )
)
def test_a_damaged_file_gives_a_clean_error(form, edits):
    text = SAMPLES[form]
    for place, length, new in edits:
        text = text[: place % (len(text) + 1)] + new + text[place % (len(text) + 1) + length :]
    try:
        assert from_text(text, "file", form, "rows").kind
    except causalsat.InputError as error:
        assert str(error).startswith("file")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { a -- b }", "CPDAG"),
        ("pag { a @-> b }", "PAG"),
        ("dag {" + "{" * 100, "nested"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a o-> b\n", "PAG"),
        ("digraph { a -> }", "syntax error"),
        ("a,b\n0,1\n0,0\n", "rows or the columns"),
        ("Var1,Var2\na,b\nb,c\n", "may be a header"),
    ],
)
def test_what_we_do_not_model(text, message, run, saved):
    code, _, err = run("check", saved(text, "graph.txt"))
    assert (code, message in err) == (2, True), err


def test_nothing_is_written_when_a_format_cannot_hold_a_model(run, saved):
    out = saved("kept", "out.tetrad")
    assert "--no-numbers" in run("convert", ROOT / "examples/feedback.yaml", out)[2]
    assert out.read_text() == "kept"
    assert run("convert", ROOT / "examples/feedback.yaml", out, "--no-numbers")[:2] == (0, "")
    assert causalsat.load(out).graph == causalsat.load(ROOT / "examples/feedback.yaml").graph


def test_a_knowledge_file(run, saved):
    knowledge = saved("/knowledge\naddtemporal\n1 x\n2 y z\n", "knowledge.txt")
    answer = causalsat.solve(ROOT / "examples/chain.yaml", knowledge=knowledge)
    assert not [edge for edge in answer.edges if edge.status == "open" and edge.type == "directed"]
    dag = saved("dag { x -> y -> z }", "chain.dagitty")
    assert json.loads(run("check", dag, "--knowledge", knowledge, "--count", "--json")[1])["count"] == 1


def test_the_schema(run):
    schema = json.loads(run("schema")[1])
    for path in (ROOT / "examples").rglob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    for model in "feedback.yaml", "figures/figure-1.yaml":
        jsonschema.validate(causalsat.observe(causalsat.simulate(ROOT / "examples" / model)).to_json(), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"kind": "dag", "egdes": []}, schema)


def test_completion_and_help(run):
    from causalsat.cli.commands import COMMANDS

    assert "--max-latents" in run("completion", "bash")[1]
    assert all(f"causalsat {name} " in run(name, "--help")[1].partition("example:")[2] for name in COMMANDS)
