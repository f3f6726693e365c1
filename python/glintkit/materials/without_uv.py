"""Flakes on a surface that has no UVs. docs/flakes.md gives the method."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glintkit import _core
from glintkit.materials.lobes import Flakes
from glintkit.materials.reflector import Reflector


def flakes_without_uv(material: Reflector) -> Flakes:
    """The material's Flakes, if it can do without UVs."""
    flakes = getattr(material, "glint", material)
    if not isinstance(flakes, Flakes):
        raise ValueError("only Flakes, or a material with Flakes, can do without UVs")
    if flakes.alpha[0] != flakes.alpha[1]:
        raise ValueError(f"alpha is {flakes.alpha}, but without UVs there is no direction for it")
    return flakes


def brdf_without_uv(
    material: Reflector,
    position_mm: ArrayLike,
    footprint_mm: ArrayLike,
    normal: ArrayLike,
    light: ArrayLike,
    view: ArrayLike,
    *,
    light_radius_deg: float | None = None,
) -> NDArray[np.float32]:
    """`material.brdf` for Flakes that lie by their position in the object's space.

    All vectors are in that space, and the NumPy arrays broadcast. The footprint is (..., 2, 3),
    with the position's two screen derivatives as its rows, and the others are (..., 3). Flakes
    without `uv_size_mm` take the position in their UV units.
    """
    flakes = flakes_without_uv(material)
    given = {"position_mm": position_mm, "normal": normal, "light": light, "view": view}
    for name, array in given.items():
        if np.shape(array)[-1:] != (3,):
            raise ValueError(f"{name} is shaped {np.shape(array)}, but must be (..., 3)")
    if np.shape(footprint_mm)[-2:] != (2, 3):
        raise ValueError(
            f"footprint_mm is shaped {np.shape(footprint_mm)}, but must be (..., 2, 3)"
        )
    dx, dy = np.moveaxis(np.asarray(footprint_mm), -2, 0)
    samples = np.stack(
        np.broadcast_arrays(position_mm, dx, dy, normal, light, view), -2, dtype="f4"
    )
    samples[..., :3, :] /= flakes.uv_size_mm or 1
    charts = _core.flake_charts(samples.reshape(-1, 6, 3))

    is_used = charts[..., 0] != 0
    share, density, diameter, uv, footprint, to_light, to_eye = np.split(
        charts[is_used], [1, 2, 3, 5, 9, 12], -1
    )
    maps: dict[str, Any] = {
        "density": np.minimum(
            flakes.density * density[:, 0], material.core.map_limits("density")[1]
        ),
        "diameter": flakes.diameter * np.minimum(diameter[:, 0], 1),
        "light_radius_deg": light_radius_deg,
    }
    values = material.brdf(uv, footprint.reshape(-1, 2, 2), to_light, to_eye, **maps)
    weighted = np.zeros((*is_used.shape, *values.shape[1:]), np.float32)
    weighted[is_used] = (values.T * share[:, 0]).T
    return np.asarray(weighted.sum(1)).reshape(samples.shape[:-2] + values.shape[1:])
