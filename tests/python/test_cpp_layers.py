"""Includes point one way, and a distribution of normals keeps to its own folders."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LOBES = sorted(path.name for path in (ROOT / "lobes").iterdir() if path.is_dir())
# What the files of each folder may include, beside their own folder and the public headers.
BELOW = {
    "include": [],
    "model": [],
    "backend": ["model"],
    "cpu": ["model", "backend", "lobes"],
    "cuda": ["model", "backend", "lobes"],
    "host": ["model", "backend", "cpu", "cuda"],
    "lobes": ["model", "backend", "cpu", "cuda", "host"],
}


def includes(folder):
    for path in (ROOT / folder).rglob("*"):
        if path.suffix in (".h", ".cuh", ".cpp", ".cu"):
            for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
                yield path.relative_to(ROOT), Path(name)


@pytest.mark.parametrize("folder", BELOW)
def test_a_folder_includes_only_those_below_it(folder):
    for path, included in includes(folder):
        assert included.parts[0] in (folder, *BELOW[folder]), f"{path} includes {included}"


@pytest.mark.parametrize("lobe", LOBES)
def test_only_a_lobes_own_folders_include_its_files(lobe):
    own = [Path(top, lobe) for top in ("lobes", "cpu", "cuda")]
    users = {
        path
        for folder in BELOW
        for path, included in includes(folder)
        if any(map(included.is_relative_to, own))
    }
    assert users
    assert [path for path in users if not any(map(path.is_relative_to, own))] == []


def test_public_headers_include_no_others():
    folders = ["include", *(f"lobes/{lobe}/include" for lobe in LOBES)]
    assert [pair for folder in folders for pair in includes(folder)] == []
