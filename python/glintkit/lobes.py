"""The glint, GGX and Beckmann lobes.

Directions point away from the surface, with z along the normal, and need not have unit length.
A BRDF value never includes the cosine. NumPy arrays in give a NumPy array out; PyTorch, CuPy or
JAX arrays on a GPU give the same kind out, without a copy.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from glintkit import _core
from glintkit.arrays import borrow, evaluate
from glintkit.files import PathLike
from glintkit.lut import Lut, resolve_lut
from glintkit.progress import Report, reporter
from glintkit.spaces import Array, space_of
from glintkit.streaming import Quantity, StreamedGrids

Width = float | Sequence[float]


def _alphas(alpha: Width | None, roughness: Width | None) -> tuple[float, float]:
    if (alpha is None) == (roughness is None):
        raise ValueError(
            f"give exactly one of alpha and roughness (alpha = roughness squared), "
            f"not alpha={alpha} and roughness={roughness}"
        )
    name, given = ("alpha", alpha) if roughness is None else ("roughness", roughness)
    widths = np.asarray(given, float)
    if widths.shape not in ((), (2,)) or not np.all((widths >= 0) & (widths <= 1)):
        raise ValueError(
            f"{name} is {given}, but must be one number or an (x, y) pair, from 0 to 1"
        )
    x, y = np.broadcast_to(widths if roughness is None else widths**2, 2)
    return float(x), float(y)


class _Lobe(StreamedGrids):
    def __reduce__(self) -> tuple[object, ...]:
        fields = {name: value for name, value in vars(self).items() if name != "_core"}
        return functools.partial(type(self), **fields), ()


@dataclass(frozen=True)
class GridStatistics:
    """Statistics over UV, each shaped (footprints, lights, views)."""

    mean: NDArray[np.float64]
    variance: NDArray[np.float64]
    histogram: NDArray[np.int64] | None
    """With a last axis of bins. As in NumPy, values outside the edges are not counted."""


@dataclass(frozen=True, init=False)
class Glint(_Lobe):
    """The glint lobe of Chermain et al. 2020, with F = 1. docs/model.md defines the parameters.

    `lut` is a Lut, a preset's name or a file. A footprint's rows are duv/dx and duv/dy.
    """

    alpha: tuple[float, float]
    log_density: float
    relative_area: float
    max_anisotropy: float
    density_spread: float
    lut: Lut

    _axis_names = ("uv", "footprints", "lights", "views")

    def __init__(
        self,
        *,
        alpha: Width | None = None,
        roughness: Width | None = None,
        log_density: float = 20,
        relative_area: float = 1,
        max_anisotropy: float = 4,
        density_spread: float = 2,
        lut: Lut | PathLike = "balanced",
    ) -> None:
        alphas, table = _alphas(alpha, roughness), resolve_lut(lut)
        numbers = (log_density, relative_area, max_anisotropy, density_spread)
        vars(self).update(zip(self.__dataclass_fields__, (alphas, *numbers, table), strict=True))
        vars(self)["_core"] = _core.Glint(*alphas, *numbers, table.core)

    def ndf(
        self,
        uv: Array,
        footprint: Array,
        light: Array,
        view: Array,
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """D at the half vector. Shapes (..., 2), (..., 2, 2), (..., 3) and (..., 3) broadcast."""
        return evaluate(self._core.samples, "ndf", (uv, footprint, light, view), device, out, dtype)

    def brdf(
        self,
        uv: Array,
        footprint: Array,
        light: Array,
        view: Array,
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """G D / (4 lz vz), with V-cavity masking. Shapes are as for `ndf`."""
        return evaluate(
            self._core.samples, "brdf", (uv, footprint, light, view), device, out, dtype
        )

    def grid(
        self,
        uv: Array,
        footprints: Array,
        lights: Array,
        views: Array,
        quantity: Quantity = "ndf",
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Every combination, shaped (*uv.shape[:-1], footprints, lights, views)."""
        return evaluate(
            self._core.grid, quantity, (uv, footprints, lights, views), device, out, dtype
        )

    def grid_statistics(
        self,
        uv: Array,
        footprints: Array,
        lights: Array,
        views: Array,
        quantity: Quantity = "ndf",
        *,
        edges: ArrayLike | None = None,
        device: str = "auto",
        progress: bool | Report = False,
    ) -> GridStatistics:
        """Mean and variance of `grid` over UV, and with `edges` a histogram, in bounded memory."""
        assert isinstance(self._core, _core.Glint)
        axes = (uv, footprints, lights, views)
        space = space_of(axes)
        bounds = [] if edges is None else np.ravel(edges).tolist()
        with reporter(progress) as report:
            mean, variance, histogram = self._core.summarize(
                quantity,
                borrow(axes, space),
                bounds,
                device,
                space.stream,
                lambda done: report("Reducing the grid", done),
            )
        return GridStatistics(mean, variance, histogram if bounds else None)


@dataclass(frozen=True, init=False)
class _SmoothLobe(_Lobe):
    alpha: tuple[float, float]
    f0: tuple[float, ...]

    _axis_names = ("lights", "views")

    def __init__(
        self,
        *,
        alpha: Width | None = None,
        roughness: Width | None = None,
        f0: float | Sequence[float] = 1,
    ) -> None:
        alphas, reflectance = _alphas(alpha, roughness), tuple(np.ravel(f0).astype(float).tolist())
        core = _core.SmoothLobe(isinstance(self, GGX), *alphas, reflectance)
        vars(self).update(alpha=alphas, f0=reflectance, _core=core)

    def ndf(
        self,
        light: Array,
        view: Array,
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """D at the half vector. Both are (..., 3), and broadcast."""
        return evaluate(self._core.samples, "ndf", (light, view), device, out, dtype)

    def brdf(
        self,
        light: Array,
        view: Array,
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """With exact height-correlated Smith masking. An RGB `f0` adds a last axis of 3."""
        return evaluate(self._core.samples, "brdf", (light, view), device, out, dtype)

    def grid(
        self,
        lights: Array,
        views: Array,
        quantity: Quantity = "ndf",
        *,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Every combination, shaped (lights, views)."""
        return evaluate(self._core.grid, quantity, (lights, views), device, out, dtype)


class GGX(_SmoothLobe):
    """The GGX lobe. `f0` is Schlick's reflectance at normal incidence: one number, or RGB."""


class Beckmann(_SmoothLobe):
    """The Beckmann lobe, which is the mean of the glint distribution. `f0` is as for GGX."""
