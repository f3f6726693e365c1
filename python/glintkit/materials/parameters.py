"""Makes a class's fields from the core's table of its parameters. The core checks their ranges."""

import inspect
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from glintkit import _core
from glintkit.common.checks import check_choice, numbers

Width = float | Sequence[float]
Table = Sequence[_core.Parameter]

_TYPES = {"number": float, "flag": bool, "whole": int}


def roughness_name(name: str) -> str:
    return name.replace("alpha", "roughness")


def python_value(parameter: _core.Parameter, values: Sequence[float]) -> Any:
    """What a field holds for the core's numbers. None stands for infinity, or for no colour."""
    if parameter.choices:
        return parameter.choices.split()[int(values[0])]
    if kind := _TYPES.get(parameter.form):
        return None if values[0] == math.inf else kind(values[0])
    return tuple(values) or None


def python_values(table: Table, values: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    return {each.name: python_value(each, values[each.name]) for each in table}


def declare_fields(cls: type, table: Iterable[_core.Parameter], **options: bool) -> Table:
    """Makes `cls` a frozen dataclass with these parameters before its own, and documents them."""
    table = [each for each in table if each.form != "map_only"]
    types: dict[str, object] = {}
    lines = []
    for each in table:
        types[each.name] = str if each.choices else _TYPES.get(each.form, Width)
        if each.name not in vars(cls):
            setattr(cls, each.name, None if each.is_width else python_value(each, each.usual))
        if each.is_width:
            types[roughness_name(each.name)] = Width | None
            setattr(cls, roughness_name(each.name), field(default=None, compare=False, repr=False))
        allowed = ", ".join(each.choices.split()) or f"{each.low:g} to {each.high:g}"
        lines.append(f"{each.name} ({allowed}): {each.meaning}")
    cls.__annotations__ = types | inspect.get_annotations(cls)
    cls.__doc__ = "\n".join([inspect.getdoc(cls) or "", "", *lines])
    dataclass(cls, frozen=True, kw_only=True, **options)
    return table


def core_values(table: Table, given: Mapping[str, Any]) -> dict[str, Sequence[float]]:
    """Checks the form of each parameter, and gives its numbers."""
    values: dict[str, Sequence[float]] = {}
    for each in table:
        name, value, count = each.name, given[each.name], len(each.usual) or 3
        if each.is_width:
            roughness = given[roughness_name(name)]
            values[name] = alphas(value, roughness, name.removesuffix("alpha"), count)
        elif each.choices:
            check_choice(name, value, each.choices.split())
            values[name] = [each.choices.split().index(value)]
        elif each.form == "flag":
            if not isinstance(value, bool):
                raise ValueError(f"{name} is {value!r}, but must be true or false")
            values[name] = [value]
        else:
            is_unset = value is None and each.usual in ([], [math.inf])
            values[name] = each.usual if is_unset else numbers(name, value, count)
    return values


def alphas(
    alpha: Width | None, roughness: Width | None, prefix: str = "", count: int = 2
) -> tuple[float, ...]:
    if (alpha is None) == (roughness is None):
        raise ValueError(
            f"give exactly one of {prefix}alpha and {prefix}roughness (alpha = roughness squared), "
            f"not {prefix}alpha={alpha} and {prefix}roughness={roughness}"
        )
    name, given = ("alpha", alpha) if roughness is None else ("roughness", roughness)
    widths = numbers(prefix + name, given, count)
    if not all(0 <= width <= 1 for width in widths):
        raise ValueError(f"{prefix}{name} is {given}, but must be from 0 to 1")
    return widths if roughness is None else tuple(width**2 for width in widths)


def masking_named(name: object) -> _core.Masking:
    check_choice("masking", name, _core.Masking.__members__)
    return _core.Masking.__members__[str(name)]
