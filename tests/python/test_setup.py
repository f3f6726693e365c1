"""The scripts and the build, on machines that lack something."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def test_the_lock_file_pins_every_dependency_within_its_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    groups = [
        project["build-system"]["requires"],
        project["project"]["dependencies"],
        *project["project"]["optional-dependencies"].values(),
    ]
    for needed in (Requirement(text) for group in groups for text in group):
        own = [pin for pin in pins if pin.name == canonicalize_name(needed.name)]
        assert own, needed
        assert all(str(pin.specifier).removeprefix("==") in needed.specifier for pin in own)


def test_an_old_python_is_named_before_anything_is_made(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (folder := tmp_path / "bin").mkdir()
    for name in ("python3", *(f"python3.{minor}" for minor in range(11, 15))):
        (folder / name).write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.10.12\n')
        (folder / name).chmod(0o755)
    variables = {"PATH": f"{folder}:{os.environ['PATH']}"}
    ran = subprocess.run([tmp_path / "scripts/glintkit"], env=variables, capture_output=True)
    assert ran.returncode
    assert b"needs Python 3.11 or later, but python3 is Python 3.10.12" in ran.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize("name", ["python3.12", "my python"])
def test_a_newer_python_is_found_beside_an_old_one_or_where_it_is_named(tmp_path, name):
    for each in {"python3", "python3.14", "python3.13", name}:
        (tmp_path / each).write_text(f"#!/bin/sh\nexit {int(each != name)}\n")
        (tmp_path / each).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    variables |= {} if name.startswith("python") else {"PYTHON": name}
    command = ["bash", "-c", "source scripts/environment.sh; find_python"]
    assert subprocess.check_output(command, cwd=ROOT, env=variables, text=True) == f"{name}\n"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_a_compiler_too_new_for_nvcc_gives_a_cpu_build_that_says_why(tmp_path):
    variables = {**os.environ, "NVCC_APPEND_FLAGS": "-Xcompiler -U__GNUC__,-D__GNUC__=99"}
    prefixes = ";".join(sys.path)
    command = ["cmake", "-S", ROOT, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefixes}"]
    ran = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    for text in (ran.stderr, (tmp_path / "compile_commands.json").read_text()):
        assert "unsupported GNU version" in text
    assert "building for the CPU only" in ran.stderr
