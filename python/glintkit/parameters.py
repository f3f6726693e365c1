"""Checks the form of a lobe's or material's parameters. The core checks their ranges."""

import difflib
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np

from glintkit import _core

Width = float | Sequence[float]
Color = float | Sequence[float]

MASKINGS = ("smith", "smith_approximate", "schlick_ggx", "v_cavity")


def numbers(name: str, given: object, count: int = 1) -> tuple[float, ...]:
    """One number stands for `count` equal ones."""
    wanted = ("a number", "one number or an (x, y) pair", "one number or three")[count - 1]
    try:
        values = np.asarray(given)
    except (TypeError, ValueError):
        values = np.asarray(None)
    if values.dtype == object and all(type(each) in (int, float) for each in values.flat):
        values = np.vectorize(Decimal)(values).astype(float)  # integers beyond 64 bits
    if values.dtype.kind not in "fiu":
        raise ValueError(f"{name} is {given!r}, but must be {wanted}")
    if values.shape not in ((), (count,)):
        hint = f"; a map goes to the call, as in brdf(..., {name}=array)" if values.size > 4 else ""
        raise ValueError(f"{name} has shape {values.shape}, but must be {wanted}{hint}")
    return tuple(np.broadcast_to(values, count).astype(float).tolist())


def number(name: str, given: object) -> float:
    return numbers(name, given)[0]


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
    if name not in MASKINGS:
        raise ValueError(f"masking is {name!r}, but must be one of {', '.join(MASKINGS)}")
    return _core.Masking.__members__[str(name)]


def check_names(given: Collection[str], known: Collection[str], owner: str) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name.lower(), known, 1)
            hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(known)}"
            raise ValueError(f"{owner} has no '{name}'; {hint}")
