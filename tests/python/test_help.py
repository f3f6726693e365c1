"""--help and --version."""

import inspect
import re

import pytest
import typer
from command import glintkit, glintkit_process

import glintkit as gk
from glintkit.cli import app

COMMANDS = typer.main.get_command(app).commands


def test_the_version():
    done = glintkit("--version")
    assert (done.returncode, done.stdout) == (0, f"glintkit {gk.__version__}\n")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_all_its_options_are_described_in_whole_sentences(name):
    command = COMMANDS[name]
    assert " ".join(command.help.split()) in " ".join(glintkit("--help").stdout.split())
    shown = "".join(glintkit(name, "--help").stdout.split())
    for text in (command.help, *(parameter.help for parameter in command.params)):
        assert text.endswith(".")
        assert "".join(text.split()) in shown


def test_renders_help_lists_the_presets_and_what_set_takes():
    presets, names = glintkit("render", "--help").stdout.split("Presets:")[1].split("--set:")
    assert set(gk.PRESETS) <= set(re.findall(r"\w+", presets))
    kinds = (gk.DefaultLit, gk.CookTorrance, gk.Paint, gk.Glint, gk.Flakes)
    taken = {name for kind in kinds for name in inspect.signature(kind).parameters}
    assert taken - set(re.findall(r"\w+", names)) == {"glint"}  # which no text can stand for


def test_help_imports_no_numerical_library():
    imported = glintkit_process("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imported
    assert not re.search(r"numpy|glintkit\._core|matplotlib", imported)
