"""What the commands' options share."""

import contextlib
import re
import sys
from typing import Annotated, Any

from typer import Argument, Option

Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:N.")]
LutName = Annotated[
    str, Option(metavar="PRESET_OR_FILE", help="balanced, chermain2020, or a LUT file.")
]
FittedLut = Annotated[
    str | None, Option(metavar="FILE", help="A fit's LUT, if it was not a preset.")
]
SourceName = Annotated[
    str,
    Argument(help="A fit.json or its folder, a material's file, or one of the presets below."),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a parameter, named below. May be repeated."),
]


def explain_fallback(device: str) -> None:
    from glintkit.machine import info

    if device == "auto" and (problem := info()["cuda_problem"]):
        print(f"Using the CPU: {problem}.", file=sys.stderr)


def named_numbers(option: str, texts: list[str] | None, form: str) -> dict[str, list[float]]:
    named = {}
    for text in texts or ():
        name, _, numbers = text.partition("=")
        named[name.strip()] = numbers_of(
            option, numbers, form.partition("=")[2], f"{form}, not '{text}'"
        )
    return named


def numbers_of(option: str, text: str, form: str, wanted: str) -> list[float]:
    parts = re.split("[:,]", text)
    with contextlib.suppress(ValueError):
        if len(parts) == len(re.split("[:,]", form)):
            return [float(part) for part in parts]
    raise ValueError(f"{option} takes {wanted}")


def number_list(option: str, text: str, may_be_one: bool = False) -> Any:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        raise ValueError(f"{option} takes numbers with commas between, not '{text}'") from None
    return values[0] if may_be_one and len(values) == 1 else values


def named_texts(option: str, texts: list[str] | None) -> dict[str, str]:
    named = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not value or name in named:
            raise ValueError(f"{option} takes NAME=VALUE, once for each name, not '{text}'")
        named[name] = value
    return named


def settings_of(texts: list[str] | None) -> dict[str, Any]:
    """A material's parameters."""
    words = {"true": True, "false": False, "none": None}
    return {
        name: words.get(text.lower(), text)
        if name in ("masking", "lut") or text.lower() in words
        else number_list(f"--set {name}", text, may_be_one=True)
        for name, text in named_texts("--set", texts).items()
    }
