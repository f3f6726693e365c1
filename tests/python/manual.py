"""Finds the examples on the manual's pages, and runs them in the current folder."""

import functools
import re
import shlex
from pathlib import Path

from command import ROOT, glintkit

import glintkit as gk
from glintkit.capture.description import read_description

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(pages):
    """As {name: (language, text)}. A page's Python blocks follow on from one another."""
    found = {}
    for page in pages:
        text = page.read_text()
        if blocks := re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            found[f"{page.stem}.py"] = "python", "\n".join(blocks)
        for number, block in enumerate(re.findall(r"```(toml|json)\n(.*?)```", text, re.DOTALL)):
            found[f"{page.stem}-{number}.{block[0]}"] = block
        # A line with capitals has a placeholder, for a file or a machine of the reader's own.
        for line in re.findall(r"^(?: {4,}|scripts/)glintkit ([^A-Z\n]*)$", text, re.MULTILINE):
            found[line] = "command", line
    return found


TODAYS = examples(PAGES)


def _run_python(code):
    names = {}
    exec(code, names)
    assert "gk" in names


def _read_capture(text):
    Path("capture.toml").write_text(text)
    assert read_description("capture.toml").image[1].light.angle_deg == 45


def _read_material(text):
    Path("material.json").write_text(text)
    assert gk.load_material("material.json").has_glints


@functools.cache
def _fitted():
    photograph = gk.simulate_flash(width=192, height=192)
    capture = gk.Capture.flash(photograph, fov_deg=50, width_mm=80)
    return photograph, gk.fit(capture, progress=False)


def _run_command(line):
    """With the files that the lines before it would have left, and with renders made small."""
    photograph, result = _fitted()
    for folder in ("fit", "out", "engine"):
        result.save(folder, report=False)
    gk.save_image("render.exr", photograph)
    gk.preset("glitter").save("paint.json")
    gk.preset("glitter").glint.lut.save("lut.dds", "array")
    done = glintkit(*shlex.split(line), *["--size", "24"] * line.startswith("render"))
    assert done.returncode == 0, done.stderr


_RUNNERS = {
    "python": _run_python,
    "toml": _read_capture,
    "json": _read_material,
    "command": _run_command,
}


def run(example):
    language, text = example
    Path("data").symlink_to(ROOT / "data")
    _RUNNERS[language](text)
