"""The fields of the shader's GlintkitPaint."""

from typing import Any

import numpy as np

from glintkit.engines.placement import Placement, quantity
from glintkit.lut import Lut
from glintkit.tables.atlas import atlas_of


def _landmark(lut: Lut) -> tuple[float, float, float]:
    """The row, texel and value that a vertical flip of the atlas lowers the most."""
    atlas = atlas_of(lut.values)
    drop = np.subtract(atlas, atlas[::-1], dtype=np.float32)
    line, texel, channel = np.unravel_index(drop.argmax(), drop.shape)
    return float(3 * line + channel), float(texel), float(atlas[line, texel, channel])


def shader_parameters(placed: Placement) -> dict[str, dict[str, Any]]:
    paint, glint = placed.paint, placed.glint
    levels, rows, resolution = glint.lut.values.shape
    return {
        "base_color": quantity(paint.base_color, "linear RGB albedo of the Lambertian base"),
        "flake_color": quantity(paint.flake_color, "linear RGB weight of the glint lobe"),
        "sparkle_tint": quantity(paint.sparkle_tint, "how far a sparkle's colour strays, 0 to 1"),
        "alpha": quantity(glint.alpha, "Beckmann widths along and across the direction"),
        "direction_deg": quantity(paint.direction_deg, "degrees from tangent towards bitangent"),
        "correlation": quantity(glint.correlation, "of the two slopes, -1 to 1"),
        "log_density": placed.density(),
        "uv_scale": quantity(placed.uv_scale, "UV units of the cells' grid per mesh UV unit"),
        "density_spread": quantity(glint.density_spread, "standard deviation in LUT levels"),
        "relative_area": quantity(glint.relative_area, "share of cells that hold microfacets"),
        "max_anisotropy": quantity(glint.max_anisotropy, "largest ratio of a footprint's axes"),
        "level_bias": quantity(glint.level_bias, "pyramid levels added to a footprint's own"),
        "fade_footprint": quantity(
            glint.fade_footprint or 0.0, "UV units beyond which glints fade; 0 for never"
        ),
        "seed": quantity(int(glint.seed), "32-bit offset to every cell's seed"),
        "coat": quantity(paint.coat, "weight of the coat's highlight"),
        "coat_color": quantity(paint.coat_color, "linear RGB factor on that highlight"),
        "coat_alpha": quantity(paint.coat_alpha, "GGX width"),
        "coat_index": quantity(paint.coat_index, "refractive index"),
        "coat_shading": quantity(paint.coat_shading, "how far the coat dims the rest, 0 to 1"),
        "occlusion": quantity(paint.occlusion, "factor on the whole BRDF"),
        "lut_levels": quantity(levels, "count"),
        "lut_rows": quantity(rows, "count on each level"),
        "lut_resolution": quantity(resolution, "texels in a row"),
        "lut_alpha": quantity(glint.lut.alpha, "Beckmann width that the rows average to"),
        "lut_landmark": quantity(_landmark(glint.lut), "row, texel and value that reveal a flip"),
    }


def literal(value: float | list[float], name: str) -> str:
    """As both languages write it."""
    if isinstance(value, list):
        return f"gk_float{len(value)}({', '.join(literal(each, name) for each in value)})"
    if isinstance(value, int):
        return f"{value}u" if name == "seed" else str(value)
    return repr(float(f"{value:.9g}"))
