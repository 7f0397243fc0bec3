"""Pictures, the report in a browser, and the notebook. With CI set, a missing program fails instead of skipping."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import pytest
from conftest import ROOT
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import causalsat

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
        part in html for part in ("<svg", "Estimate: ", "acth -&gt; cortisol is present", "Run 3 further experiments")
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
