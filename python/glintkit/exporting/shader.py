"""The targets glsl and hlsl: one shader source, the material's constants and a Glint's LUT."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Files, Request, Target, of_lobe, quantities
from glintkit.shaders.environment import environment_of
from glintkit.shaders.fields import (
    FLAKES_PARAMETERS,
    GLINT_PARAMETERS,
    MATERIAL_PARAMETERS,
    Quantities,
    glint_fields,
    structs_of,
)
from glintkit.shaders.source import constants, include

DRAWN = frozenset(
    {
        *(*MATERIAL_PARAMETERS, "alpha", "masking", "glint"),
        *of_lobe("flakes", *FLAKES_PARAMETERS, "size_spread", "shape", "seed", "uv_size_mm"),
        *of_lobe("glint", *GLINT_PARAMETERS, "alpha", "correlation", "lut"),
    }
)
# What GlintkitPaint has beside GlintkitGlint's fields.
_PAINT_FIELDS = (
    *("base_color", "flake_color", "sparkle_tint", "alpha", "direction_deg", "correlation"),
    *("coat", "coat_color", "coat_alpha", "coat_index", "coat_shading", "occlusion"),
)


def _paint_fields(placed: Placement) -> Quantities:
    """Of GlintkitPaint, or none where that struct cannot hold the material."""
    paint = placed.glint_paint
    if paint is None or paint.fuzz or paint.energy_compensation:
        return {}
    glint = glint_fields(paint.glint.lobe_core, paint.glint.lut, placed.uv_scale)
    return quantities(paint, *_PAINT_FIELDS) | glint


@dataclass
class Shader(Target):
    language: str
    other_language: str

    stem = "glintkit_paint"
    instructions = "shader.txt.jinja"
    options = frozenset({"uv_size_mm", "environment"})
    writes = DRAWN

    def sections(self, placed: Placement, request: Request) -> dict[str, Any]:
        environment = request.environment
        return {
            "parameters": _paint_fields(placed),
            **structs_of(placed.material, placed.uv_scale, placed.uv_size_mm),
            "environment": None if environment is None else environment_of(environment),
        }

    def files(self, placed: Placement, request: Request, record: Mapping[str, Any]) -> Files:
        # Both languages share the LUT's files and the JSON, so a folder holds only one paint.
        other = request.folder / f"{self.stem}.{self.other_language}"
        lines = set(constants(record, self.other_language).encode().splitlines())
        # An earlier release wrote fewer fields for the same paint.
        if other.exists() and not lines.issuperset(other.read_bytes().splitlines()):
            raise ValueError(f"{other} is of another paint; remove it, or choose another folder")
        files: Files = {
            f"glintkit.{self.language}": include(),
            f"{self.stem}.{self.language}": constants(record, self.language),
        }
        if placed.lut is not None:
            files |= dict.fromkeys(("glintkit_lut.exr", "glintkit_lut.dds"), placed.lut)
        return files
