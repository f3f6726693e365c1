"""The bare lobes: glint, GGX, Beckmann and fuzz. Their calls are those of a Reflector."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glintkit import _core
from glintkit.arrays.evaluation import borrow
from glintkit.arrays.spaces import Array, space_of
from glintkit.common.checks import Color, number, numbers
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, resolve_lut
from glintkit.materials.parameters import Width, alphas, masking_named
from glintkit.materials.reflector import Quantity, Reflector
from glintkit.presenting.progress import Report, reporter

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Lobe(Reflector):
    alpha: tuple[float, float]

    @property
    def roughness(self) -> tuple[float, float]:
        return math.sqrt(self.alpha[0]), math.sqrt(self.alpha[1])

    def _set_core(self, color: Sequence[float], **settings: object) -> None:
        given = _core.MaterialParameters()
        given.workflow, given.is_monochrome = _core.Workflow.lobe, len(color) == 1
        given.lobe_color = tuple(color) * (3 // len(color))
        given.alpha_x, given.alpha_y = self.alpha
        for name, value in settings.items():
            setattr(given, name, value)
        vars(self)["core"] = _core.Material(given)


@dataclass(frozen=True)
class GridStatistics:
    """Statistics over UV, each shaped (footprints, lights, views)."""

    mean: NDArray[np.float64]
    variance: NDArray[np.float64]
    histogram: NDArray[np.int64] | None
    """With a last axis of bins. As in NumPy, values outside the edges are not counted."""


@dataclass(frozen=True)
class Diagnosis:
    """What each sample's filter does."""

    values: Array
    """The five numbers below, along a last axis."""

    @property
    def level(self) -> Array:
        """In the pyramid, with the blend towards the next as its fraction. 21 is smooth."""
        return self.values[..., 0]

    @property
    def cells(self) -> Array:
        """How many are visited, on both levels together."""
        return self.values[..., 1]

    @property
    def radii(self) -> Array:
        """(..., 2): of the ellipse on the finer level, in UV, the longer first."""
        return self.values[..., 2:4]

    @property
    def angle_deg(self) -> Array:
        """Of the longer radius, from u towards v."""
        return self.values[..., 4]


@dataclass(frozen=True, init=False)
class Glint(_Lobe):
    """The glint lobe of Chermain et al. 2020, with V-cavity masking and F = 1.

    docs/model.md defines the parameters. `lut` is a Lut, a preset's name or a file.
    """

    alpha: tuple[float, float]
    log_density: float
    relative_area: float
    max_anisotropy: float
    density_spread: float
    seed: int
    correlation: float
    slope_kernel: float
    level_bias: float
    fade_footprint: float | None
    lut: Lut

    def __init__(
        self,
        *,
        alpha: Width | None = None,
        roughness: Width | None = None,
        log_density: float = 20,
        relative_area: float = 1,
        max_anisotropy: float = 4,
        density_spread: float = 2,
        seed: int = 0,
        correlation: float = 0,
        slope_kernel: float = 0.5,
        level_bias: float = 0,
        fade_footprint: float | None = None,
        lut: Lut | PathLike = "balanced",
    ) -> None:
        widths, table = alphas(alpha, roughness), resolve_lut(lut)
        given = (
            log_density,
            relative_area,
            max_anisotropy,
            density_spread,
            seed,
            correlation,
            slope_kernel,
            level_bias,
            math.inf if fade_footprint is None else fade_footprint,
        )
        names = list(self.__dataclass_fields__)[:-1]
        plain = _core.Glint(*widths, *map(number, names[1:], given), table.core)
        vars(self).update(zip(names, plain.numbers, strict=True), lut=table, _plain=plain)
        self._set_core([1], glint=plain)

    @classmethod
    def of_core(cls, core: _core.Glint, lut: Lut) -> "Glint":
        given = dict(zip(cls.__dataclass_fields__, core.numbers, strict=False))
        return cls(**given, lut=lut)

    @property
    def glint_core(self) -> _core.Glint:
        assert isinstance(self._plain, _core.Glint)
        return self._plain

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
        axes = (uv, footprints, lights, views)
        space = space_of(axes)
        bounds = [] if edges is None else np.ravel(edges).tolist()
        with reporter(progress) as report:
            mean, variance, histogram = self.glint_core.summarize(
                quantity,
                borrow(axes, space),
                bounds,
                device,
                space.stream,
                functools.partial(report, "Reducing the grid"),
            )
        return GridStatistics(mean, variance, histogram if bounds else None)

    def diagnose(
        self, uv: Array, footprint: Array, *, device: str = "auto", out: Array | None = None
    ) -> Diagnosis:
        """Each sample's ellipse, pyramid level and number of cells, which its cost follows."""
        return Diagnosis(self._call("diagnose", {"uv": uv, "footprint": footprint}, device, out))

    def plot_slopes(
        self, uv: ArrayLike = (0.5, 0.5), footprint: ArrayLike = 1 / 512, *, device: str = "auto"
    ) -> "Figure":
        """One footprint's distribution over slope, and its mean. A number is a square's side."""
        from glintkit.materials.slope_plot import slope_plot

        given = np.asarray(footprint)
        matrix = np.eye(2) * given if given.ndim == 0 else given
        return slope_plot(self, np.asarray(uv), matrix, device)


def _channels(name: str, color: Color) -> tuple[float, ...]:
    return numbers(name, color, 1 if np.size(color) == 1 else 3)


@dataclass(frozen=True, init=False)
class _SmoothLobe(_Lobe):
    alpha: tuple[float, float]
    f0: tuple[float, ...]
    masking: str

    _distribution: ClassVar[_core.Distribution]

    def __init__(
        self,
        *,
        alpha: Width | None = None,
        roughness: Width | None = None,
        f0: Color = 1,
        masking: str = "smith",
    ) -> None:
        vars(self).update(alpha=alphas(alpha, roughness), f0=_channels("f0", f0), masking=masking)
        self._set_core(self.f0, distribution=self._distribution, masking=masking_named(masking))
        if masking == "smith":
            vars(self)["_plain"] = _core.SmoothLobe(isinstance(self, GGX), *self.alpha, self.f0)


class GGX(_SmoothLobe):
    """The GGX lobe. `f0` is Schlick's reflectance at normal incidence: one number, or RGB.

    `masking` is "smith" (exact and height-correlated), "smith_approximate", "schlick_ggx" or
    "v_cavity".
    """

    _distribution = _core.Distribution.ggx


class Beckmann(_SmoothLobe):
    """The Beckmann lobe, with arguments as for GGX. With "v_cavity" it is the glint lobe's mean."""

    _distribution = _core.Distribution.beckmann


@dataclass(frozen=True, init=False)
class Fuzz(_Lobe):
    """The sheen of cloth, after Estevez and Kulla 2017. It is isotropic, and has no sampler."""

    alpha: tuple[float, float]
    color: tuple[float, ...]

    def __init__(
        self, *, alpha: Width | None = None, roughness: Width | None = None, color: Color = 1
    ) -> None:
        vars(self).update(alpha=alphas(alpha, roughness), color=_channels("color", color))
        if self.alpha[0] != self.alpha[1]:
            raise ValueError(f"fuzz is isotropic, but alpha is {self.alpha}")
        self._set_core(self.color, distribution=_core.Distribution.fuzz)
