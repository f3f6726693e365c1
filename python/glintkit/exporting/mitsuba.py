"""A BSDF for Mitsuba 3 that calls the library. It needs the extra `mitsuba`."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit.common.checks import number
from glintkit.exporting.placement import Placement
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut
from glintkit.materials.without_uv import brdf_without_uv, flakes_without_uv
from glintkit.rendering.subject import Source

Floats = NDArray[np.float32]

_LEAST_COSINE = 1e-3  # bounds a footprint at a silhouette
# Without a footprint, a lobe that sparkles gives its mean.
_NOWHERE = (np.zeros(2, np.float32), np.zeros((2, 2), np.float32))


@dataclass(frozen=True)
class _Camera:
    """Mitsuba's path tracer gives no ray differentials, so footprints are found from the camera."""

    eye: Floats
    forward: Floats
    pixel_steps: Floats
    """(2, 3): from one ray to the next along x and y, at a depth of 1."""

    @classmethod
    def of(cls, sensor: Any, footprint_px: float) -> "_Camera":
        import mitsuba as mi

        given = mi.traverse(sensor)
        if "x_fov" not in given:
            raise ValueError("sensor must be a perspective or a thinlens sensor")
        matrix = np.array(sensor.world_transform().matrix, np.float32).reshape(4, 4)[:3].T
        half_width = math.tan(math.radians(np.ravel(given["x_fov"])[0]) / 2)
        step = 2 * half_width / sensor.film().size()[0] * footprint_px
        return cls(matrix[3], matrix[2], matrix[:2] * step)

    def footprint(self, position: Floats, normal: Floats) -> Floats:
        """(count, 2, 3). After a bounce it is still that of a ray straight from the camera."""
        ray = position - self.eye
        distance = np.linalg.norm(ray, axis=-1, keepdims=True) + 1e-20
        facing = np.sum(ray * normal, -1, keepdims=True) / distance
        facing = np.copysign(np.maximum(np.abs(facing), _LEAST_COSINE), facing)
        steps = np.abs(ray @ self.forward)[:, None, None] * self.pixel_steps
        return np.asarray(steps - (steps @ normal[..., None]) * (ray / distance / facing)[:, None])


def _rows(*vectors: Any) -> list[Floats]:
    """Mitsuba's vectors as rows. It may hold one value where all rays share it."""
    return list(np.broadcast_arrays(*(np.array(each, np.float32).T for each in vectors)))


@dataclass(frozen=True)
class _Shading:
    """The library's calls, on Mitsuba's surface interactions."""

    placed: Placement
    camera: _Camera
    mm_per_unit: float | None

    def brdf(self, si: Any, light: Any) -> Floats:
        material, frame = self.placed.material, si.sh_frame
        if not material.has_glints:
            return np.asarray(material.brdf(*_rows(light, si.wi)))
        position, normal, to_light, to_eye = _rows(si.p, frame.n, light, si.wi)
        footprint = self.camera.footprint(position, normal)
        if (mm := self.mm_per_unit) is not None:
            outside = _rows(si.to_world(light), si.to_world(si.wi))
            return brdf_without_uv(material, position * mm, footprint * mm, normal, *outside)
        # The dual basis of the UVs' tangents takes a step on the surface to one in UV.
        along_u, along_v, _ = _rows(si.dp_du, si.dp_dv, si.p)
        across = np.cross(along_u, along_v)
        duals = np.stack([np.cross(along_v, across), np.cross(across, along_u)], -1)
        duals /= np.sum(across * across, -1)[:, None, None] + 1e-37
        (uv,), scale = _rows(si.uv), self.placed.uv_scale
        return np.asarray(material.brdf(uv * scale, footprint @ duals * scale, to_light, to_eye))

    def pdf(self, si: Any, light: Any) -> Floats:
        return np.asarray(self.placed.material.pdf(*_NOWHERE, *_rows(light, si.wi)))

    def sample(self, si: Any, random: Any) -> Floats:
        return np.asarray(self.placed.material.sample(*_NOWHERE, *_rows(si.wi, random)))


@functools.cache
def _plugin_class(variant: str) -> Any:
    """Each variant has its own base class."""
    import drjit as dr
    import mitsuba as mi

    class GlintkitBsdf(mi.BSDF):  # type: ignore[misc]
        def __init__(self, shading: _Shading) -> None:
            super().__init__(mi.Properties())
            self.shading = shading
            kind = mi.BSDFFlags.GlossyReflection | mi.BSDFFlags.FrontSide
            self.m_flags = kind | mi.BSDFFlags.SpatiallyVarying | mi.BSDFFlags.Anisotropic
            self.m_components = [self.m_flags]

        def eval(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
            value = mi.Color3f(np.nan_to_num(self.shading.brdf(si, wo).T))
            return dr.select(active & (si.wi.z > 0) & (wo.z > 0), value * wo.z, 0)

        def pdf(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
            value = mi.Float(np.nan_to_num(self.shading.pdf(si, wo)))
            return dr.select(active & (si.wi.z > 0) & (wo.z > 0), value, 0)

        def sample(self, ctx: Any, si: Any, first: Any, second: Any, active: Any = True) -> Any:
            drawn = mi.BSDFSample3f()
            light = self.shading.sample(si, mi.Vector3f(second.x, second.y, first))
            drawn.wo = mi.Vector3f(np.nan_to_num(light.T))
            drawn.pdf = self.pdf(ctx, si, drawn.wo, active)
            drawn.eta, drawn.sampled_component = 1, 0
            drawn.sampled_type = +mi.BSDFFlags.GlossyReflection
            value = self.eval(ctx, si, drawn.wo, active)
            return drawn, dr.select(drawn.pdf > 0, value / drawn.pdf, 0)

        def to_string(self) -> str:
            return f"GlintkitBsdf[{self.shading.placed.material!r}]"

    return GlintkitBsdf


def mitsuba_bsdf(
    source: Source,
    sensor: Any,
    *,
    uv_size_mm: float | None = None,
    mm_per_unit: float | None = None,
    footprint_px: float = 0.5,
    lut: Lut | PathLike | None = None,
) -> Any:
    """A BSDF to put in a Mitsuba scene's dictionary. docs/renderers.md has an example.

    `source`, `uv_size_mm` and `lut` are as for `export`. With `mm_per_unit`, the length of the
    scene's unit, Flakes lie by their position and need no UVs. `sensor` is the loaded camera, whose
    pixels filter the flakes: each ray covers `footprint_px` of one.

    It turns off Dr.Jit's symbolic calls, loops and conditionals, since it needs each ray's values.
    """
    try:
        import drjit as dr
        import mitsuba as mi
    except ImportError as error:
        raise ImportError(f"{error}; install glintkit with its extra, glintkit[mitsuba]") from None
    variant = mi.variant() or "unset"
    if variant.startswith("scalar") or not variant.endswith("_rgb"):
        raise ValueError(f'Mitsuba\'s variant is {variant}; call mi.set_variant("llvm_ad_rgb")')
    if not isinstance(sensor, mi.Sensor):
        raise TypeError("sensor must be a Mitsuba sensor, such as mi.load_dict gives")
    for name, value in (("mm_per_unit", mm_per_unit), ("footprint_px", footprint_px)):
        if value is not None and not 0 < number(name, value) < math.inf:
            raise ValueError(f"{name} is {value}, but must be finite and above 0")
    placed = Placement.of(source, lut, uv_size_mm)
    if mm_per_unit is not None:
        if uv_size_mm is not None:
            raise ValueError("give uv_size_mm for a mesh with UVs or mm_per_unit, but not both")
        flakes = flakes_without_uv(placed.material)
        if placed.uv_size_mm is None:
            raise ValueError("mm_per_unit needs a scale: a fit's width, or the Flakes' uv_size_mm")
        mm_per_unit *= (flakes.uv_size_mm or 1) / placed.uv_size_mm
    shading = _Shading(placed, _Camera.of(sensor, footprint_px), mm_per_unit)
    for flag in (
        dr.JitFlag.SymbolicCalls,
        dr.JitFlag.SymbolicLoops,
        dr.JitFlag.SymbolicConditionals,
    ):
        dr.set_flag(flag, False)
    return _plugin_class(variant)(shading)
