"""Pictures, the report in a browser, and the notebook. With CI set, a missing program fails instead of skipping."""

import os
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import permutations
from xml.etree import ElementTree

import nbformat
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import causalsat
from causalsat.linear.inquiry import EdgeFinding
from causalsat.report.pictures.layout import layout_of
from causalsat.report.pictures.linear import scene_of_findings
from causalsat.report.pictures.output import rendered
from causalsat.report.pictures.scenes import scene_of

NAMES = ["<script>", 'a"b', "x_1 & 50%"]
ODD = causalsat.MeasurementModel({"H1": NAMES[:1], "H2": NAMES[1:2], "H3": NAMES[2:]}, [("H1", "H2"), ("H2", "H3")])
SUBJECTS = {
    "a model": lambda: [ODD],
    "graphs": lambda: [causalsat.observe(ODD)],
    "an answer": lambda: [causalsat.solve(causalsat.observe(ODD))],
    "a difference": lambda: causalsat.solve(causalsat.observe(ODD)).models[:2],
    "a linear answer": lambda: [
        causalsat.solve(causalsat.observe(causalsat.LinearModel(NAMES, [NAMES[:2]], [NAMES[:2]])))
    ],
    "a negative effect": lambda: [causalsat.LinearModel(NAMES, {tuple(NAMES[:2]): Fraction(-1, 2)})],
    "an estimate": lambda: [causalsat.solve(causalsat.simulate(ODD))],
}


def program(name):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return shutil.which(name) or pytest.fail(f"{name} is not installed")


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("text")]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_names_show_as_they_are(subject, tmp_path):
    values = SUBJECTS[subject]()
    assert set(NAMES) <= set(texts(causalsat.draw(*values).content))
    assert "<script>" not in values[0]._repr_html_()
    assert causalsat.draw(*values, to="png").content.startswith(b"\x89PNG")
    assert causalsat.draw(*values, to="pdf").content.startswith(b"%PDF")
    picture = causalsat.draw(*values, to="tikz")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{tikz}}\pdfpagewidth=60cm\begin{{document}}{picture}\end{{document}}"
    )
    subprocess.run([program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
    shown = subprocess.check_output([program("pdftotext"), "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert all(part in shown for part in (*NAMES[:2], "1 & 50%"))


def test_open_edges_and_witnesses_are_marked_without_colour(run, tmp_path):
    tikz = str(causalsat.draw(causalsat.solve(ROOT / "examples/chain.yaml"), to="tikz"))
    assert (tikz.count(", plain] (n"), tikz.count(", open] (n")) == (3 + 2, 4)
    assert run("audit", "ja/lemma-F.9", "--picture", tmp_path / "found.tikz")[0] == 0
    assert (tmp_path / "found.tikz").read_text().count("observed, marked]") == 4


def finding(cause, effect, size=None, kind="directed", status="present"):
    return EdgeFinding(cause, effect, kind, status, size if status == "present" else None)


def random_findings(size, seed):
    """With loops for odd seeds, and without numbers for every third."""
    rng, names = random.Random(seed), [f"G{i}" + "x" * (i % 4) ** 2 for i in range(size)]
    order = rng.sample(names, size)
    pairs = [(u, v) for u, v in permutations(order, 2) if seed % 2 or order.index(u) < order.index(v)]
    arrows = rng.sample(pairs, round(size * rng.uniform(1, 1.8)))
    others = [pair for pair in permutations(names, 2) if pair not in arrows]
    return names, [
        *(finding(*pair, rng.uniform(-1, 1) if seed % 3 else None) for pair in arrows),
        *(finding(*pair, 0.3, "confounded") for pair in rng.sample([p for p in pairs if p[0] < p[1]], size // 5)),
        *(finding(*pair, status="open") for pair in rng.sample(others, rng.randrange(8))),
    ]


def edges_through_nodes(scene):
    """Each spline is sampled densely, and its ends are joined to the tips of its heads."""
    layout, svg = layout_of(scene, lambda: None), ElementTree.fromstring(rendered(scene, "svg", lambda: None))
    boxes = [group.find("{*}polygon") for group in svg.iter() if group.get("class") == "node"]
    corners = [np.array([p.split(",") for p in box.get("points").split()], float) for box in boxes if box is not None]
    t, found = np.linspace(0, 1, 200), []
    for placed in layout.links:
        c, ends = placed.curve, {"s": placed.curve[0], "e": placed.curve[-1]}
        pieces = [
            (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * d + t**3 * e
            for a, b, d, e in zip(c[::3], c[1::3], c[2::3], c[3::3])
        ]
        points = np.hstack([*pieces, *(ends[end] + t * (tip - ends[end]) for end, tip in placed.tips.items())])
        for i, ((node, at), box) in enumerate(zip(layout.nodes, corners, strict=True)):
            width, height = np.ptp(box, axis=0) / 2 - 2 * (i in placed.ends)
            if ((abs((points - at).real) < width) & (abs((points - at).imag) < height)).any():
                found.append((placed.link, node.name))
        assert all(abs(c[k] - layout.nodes[end].at) < 70 for k, end in zip((0, -1), placed.ends))
    assert len(layout.links) == len(scene.panels[0].links)
    return found


@pytest.mark.parametrize("size", [5, 8, 12, 20, 50])
@pytest.mark.parametrize("seed", range(4))
def test_causes_stand_above_and_no_edge_passes_behind_a_node(size, seed):
    names, findings = random_findings(size, seed)
    scene = scene_of_findings(names, findings)
    assert edges_through_nodes(scene) == []
    height = {node.name: at.imag for node, at in layout_of(scene, lambda: None).nodes}
    graph = nx.DiGraph((x.cause, x.effect) for x in findings if (x.type, x.status) == ("directed", "present"))
    for u, v in graph.edges:
        assert height[u] > height[v] or u in nx.descendants(graph, v)
    for loop in nx.strongly_connected_components(graph):
        assert len({round(height[x]) for x in loop}) <= (len(loop) + 2) // 3


@pytest.mark.parametrize(("size", "seed"), [(5, 10), (8, 36), (35, 6)])
def test_edges_that_dot_leads_through_a_node(size, seed):
    assert edges_through_nodes(scene_of_findings(*random_findings(size, seed))) == []


def test_a_loop_with_labelled_edges_side_by_side():
    arrows = [finding(*pair, -0.5) for pair in ("ac", "cd", "da")] + [finding("a", "d", status="open")]
    confounded = [finding(*pair, 0.3, "confounded") for pair in ("ab", "ac", "cd")]
    scene = scene_of_findings("abcd", [*arrows, *confounded, finding("d", "b", None, "confounded", "open")])
    assert edges_through_nodes(scene) == []


def test_a_negative_effect_has_a_bar_and_its_size():
    findings = [finding("a", "b", -0.512), finding("b", "c", 12.34), finding("a", "c", -0.1, status="open")]
    scene = scene_of_findings("abc", findings)
    svg, tikz = rendered(scene, "svg", lambda: None), rendered(scene, "tikz", lambda: None).decode()
    edges = [group for group in ElementTree.fromstring(svg).iter() if group.get("class") == "edge"]
    corners = {edge.findtext("{*}text"): len(set(edge.find("{*}polygon").get("points").split())) for edge in edges}
    assert corners == {"-0.51": 4, "12.3": 3, None: 3}
    assert (tikz.count("[negative, plain] (n0)"), tikz.count("[negative"), "{{-}0.51}" in tikz) == (1, 1, True)
    assert scene.caption == "Solid: present. Dashed: open. A bar: a negative effect."
    model = causalsat.LinearModel("abc", {("a", "b"): Fraction(-1, 2), ("b", "c"): 2}, {("a", "c"): Fraction(-1, 3)})
    assert [(x.label, x.negative) for x in scene_of(model).panels[0].links] == [
        ("-1/2", True),
        ("2", False),
        ("-1/3", False),
    ]


def test_many_open_edges_are_counted_and_not_drawn():
    findings = [finding(u, v, status="present" if u + v == "ab" else "open") for u, v in permutations("abcde", 2)]
    (panel,), caption = scene_of_findings("abcde", findings)
    assert (len(panel.nodes), len(panel.links), caption) == (5, 1, "Solid: present. Not drawn: 19 open edges.")


def test_edges_as_a_frame():
    frame = causalsat.solve(ROOT / "examples/chain.yaml").edge_frame()
    assert frame[frame.status == "present"].values.tolist() == [
        ["x", "y", "directed", "present", "1/2"],
        ["y", "z", "directed", "present", "1/3"],
    ]
    assert causalsat.solve(ROOT / "examples/example-10.yaml").edge_frame().status.value_counts().to_dict() == {
        "present": 9,
        "open": 3,
    }


def test_the_report_in_a_browser(run, saved, tmp_path):
    evidence = saved(str(causalsat.observe(ODD)))
    assert run("solve", evidence, "--report", tmp_path / "solve.html")[0] == 0
    assert run("audit", "ja/lemma-F.9", "ja/lemma-D.1", "--report", tmp_path / "audit.html")[0] == 0
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=program("chromium"), args=flags) as browser,
    ):
        page, faults, requests = browser.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "solve.html").as_uri())
        assert page.inner_text("h1") == "Ambiguous: 3 models fit."
        assert set(NAMES) <= set(page.locator("svg text").all_text_contents()) & set(
            page.locator("td").all_inner_texts()
        )
        assert all(part in page.inner_text("body") for part in ("(maximal)", f"causalsat solve {evidence}"))
        for button, number in ("Next", 2), ("Next", 3), ("Next", 1), ("Previous", 3):
            page.get_by_role("button", name=button).click()
            assert page.locator(".model:visible h3").all_inner_texts() == [f"Model {number} of 3 shown"]
        assert (page.locator("script").count(), faults, len(requests)) == (1, [], 1)
        page.goto((tmp_path / "audit.html").as_uri())
        assert page.inner_text(".model:visible h3") == "ja/lemma-F.9: refuted"
        assert page.locator(".model:visible svg").count() == 1


def test_the_notebook():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    html = "".join(
        out.get("data", {}).get("text/html", "") for cell in notebook.cells for out in cell.get("outputs", ())
    )
    assert all(
        part in html for part in ("<svg", "Estimate: ", "acth -&gt; cortisol is present", "Run 2 further experiments")
    )


def test_a_missing_extra_gives_its_command(run, monkeypatch, saved, tmp_path):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    model = ROOT / "examples/sprinkler.yaml"
    for command in (
        ("draw", model),
        ("check", saved("digraph {a}", "a.dot")),
        ("audit", "--report", tmp_path / "a.html"),
    ):
        code, _, err = run(*command)
        assert (code, 'pip install "pygraphviz>=2"' in err) == (2, True)
    assert "pip install" in causalsat.load(model)._repr_html_()


def test_a_graph_too_dense_for_layers_stands_on_a_circle_with_all_its_edges():
    names = [f"v{i}" for i in range(30)]
    dag = causalsat.Dag(names, [(u, v) for i, v in enumerate(names) for u in names[:i]])
    picture = str(causalsat.draw(dag, to="tikz"))
    assert picture.count(r"\draw[->") == 435
    assert "Too dense for layers" in picture
    assert "Too dense" not in str(causalsat.draw(causalsat.Dag(names, dag.edges[:24]), to="tikz"))
