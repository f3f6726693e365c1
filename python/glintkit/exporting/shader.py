"""The targets glsl and hlsl: one shader source, the paint's constants and the LUT."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Files, Quantities, Target, quantity, template_bytes
from glintkit.fitting.results import FitResult
from glintkit.lut.atlas import atlas_of
from glintkit.lut.lut import Lut

# The fields of the shader's GlintkitPaint, but for those of the LUT, with their units. Each holds
# the parameter of the same name, except uv_scale, which belongs to the Placement.
_UNITS = {
    "base_color": "linear RGB albedo of the Lambertian base",
    "flake_color": "linear RGB weight of the glint lobe",
    "sparkle_tint": "how far a sparkle's colour strays, 0 to 1",
    "alpha": "Beckmann widths along and across the direction",
    "direction_deg": "degrees from tangent towards bitangent",
    "correlation": "of the two slopes, -1 to 1",
    "log_density": "natural log of microfacets per unit of mesh UV area",
    "uv_scale": "UV units of the cells' grid per mesh UV unit",
    "density_spread": "standard deviation in LUT levels",
    "relative_area": "share of cells that hold microfacets",
    "max_anisotropy": "largest ratio of a footprint's axes",
    "level_bias": "pyramid levels added to a footprint's own",
    "fade_footprint": "UV units beyond which glints fade; 0 for never",
    "seed": "32-bit offset to every cell's seed",
    "coat": "weight of the coat's highlight",
    "coat_color": "linear RGB factor on that highlight",
    "coat_alpha": "GGX width",
    "coat_index": "refractive index",
    "coat_shading": "how far the coat dims the rest, 0 to 1",
    "occlusion": "factor on the whole BRDF",
}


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
    writes = _UNITS.keys() - {"uv_scale"} | {"glint", "lut"}

    def parameters(self, placed: Placement, engine_fit: FitResult | None) -> Quantities:
        glint, lut = placed.glint, placed.glint.lut
        values = placed.paint.parameters() | glint.parameters()
        values.update(log_density=placed.log_density, uv_scale=placed.uv_scale)
        values.update(fade_footprint=glint.fade_footprint or 0.0, seed=int(glint.seed))
        levels, rows, resolution = lut.values.shape
        return {name: quantity(values[name], unit) for name, unit in _UNITS.items()} | {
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
