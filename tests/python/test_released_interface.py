"""A program that follows a release's manual keeps working."""

import inspect
import json
import operator
from collections import Counter

import manual
import pytest
import typer
from command import ROOT

import glintkit as gk
from glintkit.cli import app

RELEASED = ROOT / "tests/data/released"
EXAMPLES = manual.examples(sorted(RELEASED.glob("ea24b63_manual/*.txt")))
NAMES = json.loads((RELEASED / "ea24b63_names.json").read_text())
# test_documents.py runs those that today's manual still has, word for word.
REWRITTEN = [name for name in EXAMPLES if EXAMPLES[name] not in manual.TODAYS.values()]


def test_every_released_example_is_found():
    languages = Counter(language for language, _ in EXAMPLES.values())
    assert languages == {"python": 9, "toml": 2, "json": 1, "command": 15}


@pytest.mark.parametrize("name", REWRITTEN)
def test_a_released_example_that_the_manual_no_longer_has_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual.run(EXAMPLES[name])


def assert_takes(function, released):
    """`released` is such as "a b= * c= **more", where = marks a parameter that has a default."""
    signature = inspect.signature(function)
    own = [each for each in signature.parameters.values() if each.name != "self"]
    signature, words = signature.replace(parameters=own), released.split()
    named = [word for word in words if not word.startswith("*")]
    signature.bind(**{word.rstrip("="): None for word in named})
    signature.bind(**{word: None for word in named if not word.endswith("=")})
    for place, word in enumerate(words):
        if word.startswith("*"):
            break
        assert (own[place].name, own[place].kind.name) == (
            word.rstrip("="),
            "POSITIONAL_OR_KEYWORD",
        )
    gathering = {each.kind.name for each in own}
    assert "VAR_KEYWORD" in gathering or not any(word.startswith("**") for word in words)
    assert "VAR_POSITIONAL" in gathering or not any(
        word.startswith("*") and word[1:].isidentifier() for word in words
    )


@pytest.mark.parametrize("name", NAMES["python"])
def test_a_released_name_takes_its_released_parameters(name):
    assert name.partition(".")[0] in gk.__all__
    found = operator.attrgetter(name)(gk)
    if (released := NAMES["python"][name]) is not None:
        assert_takes(found, released)


@pytest.mark.parametrize("name", NAMES["commands"])
def test_a_released_command_takes_its_released_options(name):
    parameters = typer.main.get_command(app).commands[name].params
    released = NAMES["commands"][name].replace("/", " ").split()
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    assert len(arguments) == sum(not word.startswith("-") for word in released)
    options = {word for each in parameters for word in (*each.opts, *each.secondary_opts)}
    assert {word for word in released if word.startswith("-")} <= options
    required = [each for each in parameters if each.required and each not in arguments]
    assert all(each.opts[0] in released for each in required)
