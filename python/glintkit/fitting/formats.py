"""The format of fit.json, and the migration of its older one. docs/results.md lists its keys."""

import math
from typing import Any

FORMAT = 2
_COAT_F0 = 0.04


def _with_coat_renamed(table: dict[str, Any]) -> dict[str, Any]:
    return {"coat_brightness" if name == "coat" else name: each for name, each in table.items()}


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had the Glint alone, and its `coat` was today's `coat_brightness`."""
    full_coat = _COAT_F0 * (1 if record["brightness"] == "absolute" else math.pi)
    coat = {end: each and each / full_coat for end, each in record["parameters"]["coat"].items()}
    parameters = _with_coat_renamed(record["parameters"]) | {"coat": coat}
    capture = record["capture"]
    if capture and "fit" in capture:
        settings = capture["fit"]
        limits = {
            key: _with_coat_renamed(settings[key]) for key in ("fixed", "bounds") if key in settings
        }
        capture = capture | {"fit": settings | limits}
    glint = {"parameters": parameters, "likeness": None}
    return record | {
        **glint,
        "format": FORMAT,
        "upgraded_from": 1,
        "model": "glint",
        "models": {"glint": glint | {"colors": record["colors"], "misfit": record["misfit"]}},
        "undetermined": record["undetermined"] | _with_coat_renamed(record["undetermined"]),
        "capture": capture,
    }


def upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """The contents of a fit.json of any format, in today's."""
    if record["format"] == 1:
        return _from_format_1(record)
    if record["format"] != FORMAT:
        raise ValueError(
            f"its format is {record['format']}, and this glintkit reads 1 and {FORMAT}"
        )
    return record
