"""What the commands' options share."""

import sys
from typing import Any

from typer import Option

import glintkit as gk


def option(metavar: str, help: str, default: object = None) -> Any:
    """An option with a value, which the help shows as `metavar`."""
    return Option(default, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    return Option(False, name, help=help)


def output_path(metavar: str, help: str, required: bool = True) -> Any:
    return Option(... if required else None, "--output", "-o", metavar=metavar, help=help)


DEVICE = option("NAME", "auto, cpu, cuda or cuda:N.", "auto")
LUT = option("PRESET_OR_FILE", "balanced, chermain2020, or a LUT file.", "balanced")
FITTED_LUT = option("FILE", "A fit's LUT, if it was not a preset.")


def explain_fallback(device: str) -> None:
    if device == "auto" and (problem := gk.info()["cuda_problem"]):
        print(f"Using the CPU: {problem}.", file=sys.stderr)
