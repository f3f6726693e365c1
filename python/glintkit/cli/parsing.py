"""Parses the text of options that hold several numbers, or names with values."""

import contextlib
import re
from typing import Any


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
    """Parses the texts of --set into a material's parameters."""
    from glintkit.materials.lobes import LOBES

    choices = [each.name for lobe in LOBES.values() for each in lobe.table if each.choices]
    words = {"true": True, "false": False, "none": None}
    return {
        name: words.get(text.lower(), text)
        if name in ("masking", "lut", *choices) or text.lower() in words
        else number_list(f"--set {name}", text, may_be_one=True)
        for name, text in named_texts("--set", texts).items()
    }
