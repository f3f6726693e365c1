"""Checks the form of a lobe's or material's parameters. The core checks their ranges."""

from collections.abc import Sequence

from glintkit import _core
from glintkit.common.checks import numbers

Width = float | Sequence[float]

MASKINGS = ("smith", "smith_approximate", "schlick_ggx", "v_cavity")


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
