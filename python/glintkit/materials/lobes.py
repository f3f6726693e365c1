"""The bare lobes: glint, flakes, GGX, Beckmann and fuzz. Their calls are those of a Reflector."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glintkit import _core
from glintkit.arrays.evaluation import borrow
from glintkit.arrays.spaces import Array, space_of
from glintkit.common.checks import Color, errors_prefixed, number, numbers
from glintkit.lut.lut import resolve_lut
from glintkit.materials.parameters import (
    Table,
    alphas,
    core_values,
    declare_fields,
    masking_named,
    python_values,
)
from glintkit.materials.reflector import Quantity, Reflector
from glintkit.presenting.progress import Report, reporter

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Lobe(Reflector):
    """A distribution of normals. A subclass names its `kind` in the core, and gets its fields."""

    kind: ClassVar[str]
    table: ClassVar[Table]
    lobe_core: _core.Lobe

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = kind
            cls.table = declare_fields(cls, _core.lobe_parameters(kind))
            LOBES[kind] = cls

    def __post_init__(self) -> None:
        self._set_core(_core.Lobe(self.kind, core_values(self.table, vars(self))))

    def _set_core(
        self, lobe: _core.Lobe, color: Sequence[float] = (1,), masking: str | None = None
    ) -> None:
        term = None if masking is None else masking_named(masking)
        rgb = {"f0": tuple(color) * (3 // len(color))}
        core = _core.Material(_core.Workflow.lobe, rgb, lobe, term, len(color) == 1)
        vars(self).update(python_values(self.table, lobe.values), lobe_core=lobe, core=core)
        alpha = numbers("alpha", self.alpha, 2)
        vars(self).update(alpha=alpha, roughness=tuple(map(math.sqrt, alpha)))
        vars(self)["_plain"] = lobe if core.has_glints else None


LOBES: dict[str, type[Lobe]] = {}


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


class GlintLobe(Lobe):
    """A lobe that sparkles, with V-cavity masking and F = 1. A material takes one as `glint`."""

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
        light_radius_deg: float | None = None,
    ) -> GridStatistics:
        """Mean and variance of `grid` over UV, and with `edges` a histogram, in bounded memory."""
        lobe = self if light_radius_deg is None else self.replace(light_radius_deg=light_radius_deg)
        axes = (uv, footprints, lights, views)
        space = space_of(axes)
        bounds = [] if edges is None else np.ravel(edges).tolist()
        with reporter(progress) as report:
            mean, variance, histogram = lobe.lobe_core.summarize(
                quantity,
                borrow(axes, space),
                bounds,
                device,
                space.stream,
                functools.partial(report, "Reducing the grid"),
            )
        return GridStatistics(mean, variance, histogram if bounds else None)

    def plot_slopes(
        self, uv: ArrayLike = (0.5, 0.5), footprint: ArrayLike = 1 / 512, *, device: str = "auto"
    ) -> "Figure":
        """One footprint's distribution over slope, and its mean. A number is a square's side."""
        from glintkit.materials.slope_plot import slope_plot

        given = np.asarray(footprint)
        matrix = np.eye(2) * given if given.ndim == 0 else given
        return slope_plot(self, np.asarray(uv), matrix, device)


class Glint(GlintLobe, kind="glint"):
    """The glint lobe of Chermain et al. 2020.

    docs/model.md defines the parameters. `lut` is a Lut, a preset's name or a file.
    """

    lut: Any = "balanced"

    def __post_init__(self) -> None:
        values = core_values(self.table, vars(self))
        vars(self)["lut"] = resolve_lut(self.lut)
        self._set_core(_core.make_glint(values, self.lut.core))

    def diagnose(
        self, uv: Array, footprint: Array, *, device: str = "auto", out: Array | None = None
    ) -> Diagnosis:
        """Each sample's ellipse, pyramid level and number of cells, which its cost follows."""
        return Diagnosis(self._call("diagnose", {"uv": uv, "footprint": footprint}, device, out))


class Flakes(GlintLobe, kind="flakes"):
    """Mirror flakes at random places, with random normals and sizes. They keep through a zoom.

    docs/flakes.md defines the parameters. With `uv_size_mm`, you may give `flakes_per_mm2` and
    `diameter_mm` in place of `density` and `diameter`, and those are filled in either way.
    """

    density: Any = None
    diameter: Any = None
    flakes_per_mm2: float | None = field(default=None, compare=False, repr=False)
    diameter_mm: float | None = field(default=None, compare=False, repr=False)

    _aliases: ClassVar[Mapping[str, str]] = {"flakes_per_mm2": "density", "diameter_mm": "diameter"}

    def __post_init__(self) -> None:
        given, usual = vars(self), _core.Lobe(self.kind, {}).values
        side = None if self.uv_size_mm is None else number("uv_size_mm", self.uv_size_mm)
        _core.Lobe(self.kind, {"uv_size_mm": [math.inf if side is None else side]})  # checks it
        side = None if side == math.inf else side
        scales = (side * side, 1 / side) if side else (1, 1)
        for (metric, name), scale in zip(self._aliases.items(), scales, strict=True):
            if given[metric] is None:
                given[name] = usual[name][0] if given[name] is None else given[name]
                given[metric] = side and number(name, given[name]) / scale
            elif given[name] is not None:
                raise ValueError(f"give {name} or {metric}, but not both")
            elif side is None:
                raise ValueError(f"{metric} needs uv_size_mm, the length of one UV unit")
            else:
                given[metric] = number(metric, given[metric])
                given[name] = given[metric] * scale
                with errors_prefixed(f"{metric} is {given[metric]:g}"):
                    _core.Lobe(self.kind, {name: [given[name]]})
        super().__post_init__()


def _channels(name: str, color: Color) -> tuple[float, ...]:
    return numbers(name, color, 1 if np.size(color) == 1 else 3)


class _SmoothLobe(Lobe):
    def __post_init__(self) -> None:
        lobe = _core.Lobe(self.kind, core_values(self.table, vars(self)))
        vars(self)["f0"] = _channels("f0", self.f0)
        masking_named(self.masking)
        self._set_core(lobe, self.f0, self.masking)
        if self.masking == "smith":
            x, y = self.alpha
            vars(self)["_plain"] = _core.SmoothLobe(isinstance(self, GGX), x, y, self.f0)


class GGX(_SmoothLobe, kind="ggx"):
    """The GGX lobe. `f0` is Schlick's reflectance at normal incidence: one number, or RGB.

    `masking` is "smith" (exact and height-correlated), "smith_approximate", "schlick_ggx" or
    "v_cavity".
    """

    f0: Any = 1
    masking: str = "smith"


class Beckmann(_SmoothLobe, kind="beckmann"):
    """The Beckmann lobe, with arguments as for GGX. With "v_cavity" it is the mean of a Glint."""

    f0: Any = 1
    masking: str = "smith"


class Fuzz(Lobe, kind="fuzz"):
    """The sheen of cloth, after Estevez and Kulla 2017. It is isotropic, and has no sampler."""

    color: Any = 1

    def __post_init__(self) -> None:
        alpha = alphas(self.alpha, self.roughness)
        if alpha[0] != alpha[1]:
            raise ValueError(f"fuzz is isotropic, but alpha is {alpha}")
        vars(self)["color"] = _channels("color", self.color)
        self._set_core(_core.Lobe(self.kind, {"alpha": alpha[:1]}), self.color)
