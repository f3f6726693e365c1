"""The notebooks and the manual's examples run."""

import re
from pathlib import Path

import pytest

from glintkit.description import read_description

ROOT = Path(__file__).parents[2]
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if PYTHON_BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_runs_and_shows_pictures(path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(path, 4)
    nbclient.execute(notebook, cwd=path.parent)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    names = {}
    exec("\n".join(PYTHON_BLOCK.findall(page.read_text())), names)
    assert "gk" in names


@pytest.mark.parametrize("name", ["capture.md", "batches.md"])
def test_a_pages_capture_file_is_valid(name, tmp_path):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)[1]
    (tmp_path / "capture.toml").write_text(text)
    assert read_description(tmp_path / "capture.toml").image[1].light.angle_deg == 45
