"""The targets glsl and hlsl: one shader source, the paint's constants and the LUT."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glintkit.exporting.placement import Placement
from glintkit.exporting.target import (
    Files,
    Quantities,
    Target,
    density_on_mesh,
    quantities,
    quantity,
    template_bytes,
)
from glintkit.fitting.results import FitResult
from glintkit.lut.atlas import atlas_of
from glintkit.lut.lut import Lut

# The parameters that the shader's GlintkitPaint has, under the same names.
_FIELDS = (
    *("base_color", "flake_color", "sparkle_tint", "alpha", "direction_deg", "correlation"),
    *("log_density", "density_spread", "relative_area", "max_anisotropy", "level_bias"),
    *("fade_footprint", "seed", "coat", "coat_color", "coat_alpha", "coat_index", "coat_shading"),
    "occlusion",
)


def _landmark(lut: Lut) -> tuple[float, float, float]:
    """The row, texel and value that a vertical flip of the atlas lowers the most."""
    atlas = atlas_of(lut.values)
    drop = np.subtract(atlas, atlas[::-1], dtype=np.float32)
    line, texel, channel = np.unravel_index(drop.argmax(), drop.shape)
    return float(3 * line + channel), float(texel), float(atlas[line, texel, channel])


def _literal(value: float | list[float], name: str) -> str:
    """The value of the field `name`, as both GLSL and HLSL write it."""
    if isinstance(value, list):
        return f"gk_float{len(value)}({', '.join(_literal(each, name) for each in value)})"
    if isinstance(value, int):
        return f"{value}u" if name == "seed" else str(value)
    return repr(float(f"{value:.9g}"))


def _constants(record: Mapping[str, Any], language: str) -> bytes:
    return template_bytes("paint.glsl.jinja", **record, language=language, literal=_literal)


@dataclass
class Shader(Target):
    language: str
    other_language: str

    stem = "glintkit_paint"
    instructions = "shader.txt.jinja"
    writes = frozenset({*_FIELDS, "glint", "lut"})

    def parameters(self, placed: Placement, engine_fit: FitResult | None) -> Quantities:
        lut, fade = placed.glint.lut, placed.glint.fade_footprint or 0.0
        levels, rows, resolution = lut.values.shape
        return quantities(placed, *_FIELDS) | {
            "log_density": density_on_mesh(placed),
            "fade_footprint": quantity(fade, "UV units beyond which glints fade; 0 for never"),
            "uv_scale": quantity(placed.uv_scale, "UV units of the cells' grid per mesh UV unit"),
            "lut_levels": quantity(levels, "count"),
            "lut_rows": quantity(rows, "count on each level"),
            "lut_resolution": quantity(resolution, "texels in a row"),
            "lut_alpha": quantity(lut.alpha, "Beckmann width that the rows average to"),
            "lut_landmark": quantity(_landmark(lut), "row, texel and value that reveal a flip"),
        }

    def files(self, placed: Placement, record: Mapping[str, Any], folder: Path) -> Files:
        # Both languages share the LUT's files and the JSON, so a folder holds only one paint.
        other = folder / f"{self.stem}.{self.other_language}"
        lines = set(_constants(record, self.other_language).splitlines())
        # An earlier release wrote fewer fields for the same paint.
        if other.exists() and not lines.issuperset(other.read_bytes().splitlines()):
            raise ValueError(f"{other} is of another paint; remove it, or choose another folder")
        return {
            f"glintkit.{self.language}": Path(__file__).with_name("glintkit.glsl").read_bytes(),
            f"{self.stem}.{self.language}": _constants(record, self.language),
            **dict.fromkeys(("glintkit_lut.exr", "glintkit_lut.dds"), placed.glint.lut),
        }
