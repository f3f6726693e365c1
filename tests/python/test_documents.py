"""The notebooks and the manual's examples run."""

import json
import re
import shlex
from pathlib import Path

import pytest

import glintkit as gk
from glintkit.cli import app
from glintkit.description import read_description

ROOT = Path(__file__).parents[2]
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if PYTHON_BLOCK.search(page.read_text())]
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


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_manuals_commands_run(tmp_path, monkeypatch):
    """All but those with a placeholder in capitals, and with renders made small."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    photograph = gk.simulate_flash(width=192, height=192)
    gk.fit(gk.Capture.flash(photograph, fov_deg=50, width_mm=80), progress=False).save("fit")
    gk.save_image("render.exr", photograph)
    gk.preset("glitter").save("paint.json")
    text = "\n".join(page.read_text() for page in ALL_PAGES)
    lines = re.findall(r"^(?: {4,}|scripts/)glintkit ([^A-Z\n]*)$", text, re.MULTILINE)
    assert len(lines) > 12
    for line in lines:
        small = ["--size", "24"] if line.startswith("render") else []
        app([*shlex.split(line), *small], standalone_mode=False)
