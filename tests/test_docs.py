"""The manual's commands and programs run, and print what the manual says.

In a `console` block, `$ ` starts a command, and the lines after it must appear in its output. A block whose first line
is `# name.ext` is saved under that name. Any other `python` block is run, and any other `yaml` block is loaded.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import causalsat

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    text, names = page.read_text(), {}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        if name := re.match(r"# (\w+\.\w+)\n", block):
            Path(name[1]).write_text(block)
        elif language == "python":
            exec(block, names)
        elif language == "yaml":
            Path("block.yaml").write_text(block)
            assert causalsat.load("block.yaml").kind in block
        elif language == "console":
            for part in f"\n{block}".split("\n$ ")[1:]:
                command, *expected = part.splitlines()
                done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
                assert done.returncode in (0, 1), done.stderr
                assert "Traceback" not in done.stderr
                for line in expected:
                    assert line == "..." or line in done.stdout, command
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()
