"""The format of fit.json, and the migration of its older one. docs/results.md lists its keys."""

import copy
import math
from typing import Any

FORMAT = 2
_COAT_F0 = 0.04


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had the Glint alone, and its `coat` was today's `coat_brightness`."""
    record = copy.deepcopy(record)
    full_coat = _COAT_F0 * (1 if record["brightness"] == "absolute" else math.pi)
    parameters, undetermined = record["parameters"], record["undetermined"]
    parameters["coat_brightness"] = brightness = parameters["coat"]
    parameters["coat"] = {end: each and each / full_coat for end, each in brightness.items()}
    if "coat" in undetermined:
        undetermined["coat_brightness"] = undetermined["coat"]
    settings = (record["capture"] or {}).get("fit", {})
    if "coat" in settings.get("fixed", {}):
        settings["fixed"]["coat"] /= full_coat
    if "coat" in settings.get("bounds", {}):
        settings["bounds"]["coat"] = [each / full_coat for each in settings["bounds"]["coat"]]
    glint = {"parameters": parameters, "likeness": None}
    return record | {
        **glint,
        "format": FORMAT,
        "upgraded_from": 1,
        "model": "glint",
        "models": {"glint": glint | {"colors": record["colors"], "misfit": record["misfit"]}},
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
