"""Checks tables of keys against their model, and says what is wrong in the user's terms."""

import typing
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from glintkit.common.checks import spelling_hint
from glintkit.io.paths import PathLike

_OTHER_NAMES = {"lamp_deg": "diameter_deg", "fov": "fov_deg"}


def _keys_within(annotation: Any) -> dict[str, Any]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {name: field.annotation for name, field in annotation.model_fields.items()}
    return {k: v for part in typing.get_args(annotation) for k, v in _keys_within(part).items()}


def _hint(table: type[BaseModel], steps: tuple[Any, ...]) -> str:
    """Says what an unknown key should have been. `steps` is the path to it, and ends with it."""
    keys = tables = _keys_within(table)
    for step in steps[:-1]:
        keys = keys if isinstance(step, int) else _keys_within(keys[step])
    typed = str(steps[-1])
    key = _OTHER_NAMES.get(typed, typed)
    homes = [name for name, kind in tables.items() if key in _keys_within(kind) and name != "image"]
    if homes and key not in keys:
        inline = steps[0] == "image" and set(homes) <= set(keys)
        places = (f"{home} = {{ {key} = ... }}" if inline else f"[{home}]" for home in homes)
        return f"it belongs in {' or '.join(places)}" + f", as {key}" * (key != typed)
    return spelling_hint(key, keys, "the keys there are")


def _explain(table: type[BaseModel], error: Mapping[str, Any]) -> str:
    steps = error["loc"]
    place = "".join(f" {step + 1}" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    if error["type"] == "extra_forbidden":
        return f"{place} is not a key; {_hint(table, steps)}"
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}".removeprefix(": ")
    if error["type"] == "int_parsing_size":
        return f"{place} is {error['input']}, which is far too large"
    if error["type"] == "missing":
        return f"{place} is missing"
    return f"{place} is {error['input']!r}, but {error['msg'].removeprefix('Input ')}"


_T = typing.TypeVar("_T", bound=BaseModel)


def validated(table: type[_T], given: Mapping[str, Any], folder: PathLike = "") -> _T:
    try:
        return table.model_validate(given, context=folder)
    except ValidationError as error:
        # A misspelt key is also a missing one, but says more as an unknown one.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise ValueError(_explain(table, first)) from None
