"""The notebooks and the manual's examples run."""

import json
import re
from collections import Counter

import manual
import pytest
from command import ROOT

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


# test_cli.py runs the README's own fit, and checks its numbers.
@pytest.mark.parametrize(
    "name", [name for name in manual.TODAYS if not name.startswith("fit data/")]
)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual.run(manual.TODAYS[name])


def test_the_manuals_examples_are_found():
    languages = Counter(language for language, _ in manual.TODAYS.values())
    assert languages >= Counter(python=9, toml=2, json=1, command=13)


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
