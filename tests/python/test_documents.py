"""The notebooks and the manual's examples run."""

import json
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
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_runs_shows_its_pictures_and_leaves_no_file(path, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    (tmp_path / "data").symlink_to(ROOT / "data")
    (folder := tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(path, 4)
    nbclient.execute(notebook, cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    figures = [each for each in shown if each.get("text/plain", "").startswith("<Figure")]
    assert figures
    assert all("image/png" in figure for figure in figures)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_is_stored_without_output_and_its_links_lead_somewhere(path):
    for cell in json.loads(path.read_bytes())["cells"]:
        assert not cell.get("outputs")
        if cell["cell_type"] == "markdown":
            for link in re.findall(r"\]\(([^#)]+)", "".join(cell["source"])):
                assert (path.parent / link).exists()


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
