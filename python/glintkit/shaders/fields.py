"""A material's values for the fields of the shader's structs."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from glintkit import _core
from glintkit.lut.atlas import atlas_of
from glintkit.lut.lut import Lut

Quantities = dict[str, dict[str, Any]]

# Each struct's fields that are parameters of the same name.
MATERIAL_PARAMETERS = (
    *("base_color", "metallic", "specular", "flake_color", "sparkle_tint", "direction_deg"),
    *("energy_compensation", "fuzz", "fuzz_color", "fuzz_alpha", "coat", "coat_color"),
    *("coat_alpha", "coat_index", "coat_shading", "occlusion"),
)
FLAKES_PARAMETERS = (
    *("alpha", "tail", "density", "glint_angle_deg", "diameter", "sparkle", "light_radius_deg"),
)
GLINT_PARAMETERS = (
    *("log_density", "density_spread", "relative_area", "max_anisotropy", "level_bias"),
    *("fade_footprint", "seed"),
)

_POPULATION_UNITS = {
    **dict.fromkeys(("size_exponent", "size_gain"), "of the sizes' law, from size_spread"),
    "size_mean_square": "1 + size_spread squared",
    "size_largest": "in mean sizes",
    "has_corners": "whether a flake is a hexagon, and not a disc",
    "irregularity": "how far a hexagon's sides stray",
    "outline_reach": "in a flake's radii",
    "seed": "the lobe's seed, once it is mixed",
}
_MATERIAL_TABLE = {
    each.name: each
    for workflow in (_core.Workflow.default_lit, _core.Workflow.paint)
    for each in _core.material_parameters(workflow)
}
# The albedo's table: views, evenly spaced in the root of their cosine, and azimuths in half a turn.
_VIEWS, _AZIMUTHS = 48, 17


class Shaded(Protocol):
    """What the shader needs of a Material."""

    core: _core.Material

    def parameters(self) -> dict[str, Any]: ...


def quantity(value: object, unit: str) -> dict[str, Any]:
    return {"value": list(value) if isinstance(value, tuple) else value, "unit": unit}


def _from_table(
    table: Mapping[str, _core.Parameter], values: Mapping[str, list[float]], names: Iterable[str]
) -> Quantities:
    def value(name: str) -> object:
        kind = {"number": float, "flag": bool, "whole": int}.get(table[name].form)
        return kind(values[name][0]) if kind else values[name] or [0.0] * 3

    return {name: quantity(value(name), table[name].meaning) for name in names}


def _of_lobe(lobe: _core.Lobe, *names: str) -> Quantities:
    table = {each.name: each for each in _core.lobe_parameters(lobe.kind)}
    return _from_table(table, lobe.values, names)


def lut_of(material: Shaded) -> Lut | None:
    return getattr(material.parameters()["glint"], "lut", None)


def material_fields(material: Shaded) -> Quantities:
    """Of GlintkitMaterial."""
    core = material.core
    lobe, masking = core.lobe.values, _core.masking_of(core)
    tail = lobe.get("tail", [float(core.lobe.kind == "ggx")])
    return {
        "workflow": quantity(int(core.workflow), f"GLINTKIT_{core.workflow.name.upper()}"),
        "masking": quantity(int(masking), f"GLINTKIT_{masking.name.upper()}"),
        **_of_lobe(core.lobe, "alpha"),
        "tail": quantity(tail[0], "of the slopes: 0 is Beckmann, and 1 is GGX"),
        "correlation": quantity(lobe.get("correlation", [0.0])[0], "of the two slopes, -1 to 1"),
        "coverage": quantity(lobe.get("relative_area", [1.0])[0], "integral of the mean lobe"),
        "has_flake_color": quantity(
            bool(core.values["flake_color"]), "if not, F0 follows from metallic and specular"
        ),
        **_from_table(_MATERIAL_TABLE, core.values, MATERIAL_PARAMETERS),
        "albedo": quantity((1.0, 0.0), "the lobe's at F = 1, and F90's share; for compensation"),
    }


def population_fields(size_spread: float, shape: float, seed: float) -> Quantities:
    found = _core.flake_population(size_spread, int(shape), int(seed))
    return {name: quantity(value, _POPULATION_UNITS[name]) for name, value in found.items()}


def flakes_fields(lobe: _core.Lobe, uv_scale: float, uv_size_mm: float | None) -> Quantities:
    """Of GlintkitFlakes. `uv_size_mm` is the length of the lobe's own UV unit."""
    return {
        **_of_lobe(lobe, *FLAKES_PARAMETERS),
        "uv_scale": quantity(uv_scale, "the flakes' UV units per mesh UV unit"),
        "uv_size_mm": quantity(
            uv_scale * (uv_size_mm or 1.0), "length of the mesh's UV unit; 1 if there is no scale"
        ),
        **population_fields(*(lobe.values[name][0] for name in ("size_spread", "shape", "seed"))),
    }


def _landmark(lut: Lut) -> tuple[float, float, float]:
    """The row, texel and value that a vertical flip of the atlas lowers the most."""
    atlas = atlas_of(lut.values)
    drop = np.subtract(atlas, atlas[::-1], dtype=np.float32)
    line, texel, channel = np.unravel_index(drop.argmax(), drop.shape)
    return float(3 * line + channel), float(texel), float(atlas[line, texel, channel])


def density_on_mesh(lobe: _core.Lobe, uv_scale: float) -> dict[str, Any]:
    """A unit of the mesh's UV area is uv_scale^2 units of the Glint's."""
    value = lobe.values["log_density"][0] + 2 * math.log(uv_scale)
    return quantity(value, "natural log of microfacets per unit of mesh UV area")


def glint_fields(lobe: _core.Lobe, lut: Lut, uv_scale: float) -> Quantities:
    """Of GlintkitGlint."""
    levels, rows, resolution = lut.values.shape
    (fade,) = lobe.values["fade_footprint"]
    return _of_lobe(lobe, *GLINT_PARAMETERS) | {
        "log_density": density_on_mesh(lobe, uv_scale),
        "fade_footprint": quantity(
            0.0 if fade == math.inf else fade, "UV units beyond which glints fade; 0 for never"
        ),
        "uv_scale": quantity(uv_scale, "UV units of the cells' grid per mesh UV unit"),
        "lut_levels": quantity(levels, "count"),
        "lut_rows": quantity(rows, "count on each level"),
        "lut_resolution": quantity(resolution, "texels in a row"),
        "lut_alpha": quantity(lut.alpha, "Beckmann width that the rows average to"),
        "lut_landmark": quantity(_landmark(lut), "row, texel and value that reveal a flip"),
    }


def _albedo_table(material: Shaded, fields: Quantities) -> list[list[list[float]]]:
    """Indexed by azimuth, and then by view."""
    x, y = fields["alpha"]["value"]
    is_round = x == y and not fields["correlation"]["value"]
    cosine = np.linspace(0, 1, _VIEWS) ** 2
    sine = np.sqrt(1 - cosine**2)
    return [
        _core.compensation_albedo(
            material.core, np.c_[sine * np.cos(azimuth), sine * np.sin(azimuth), cosine].tolist()
        )
        for azimuth in np.linspace(0, np.pi, 2 if is_round else _AZIMUTHS)
    ]


def structs_of(
    material: Shaded, uv_scale: float = 1.0, uv_size_mm: float | None = None
) -> dict[str, Any]:
    """The sections of an export's JSON that hold the material. One that it lacks is None."""
    lobe, lut, fields = material.core.lobe, lut_of(material), material_fields(material)
    is_compensated = fields["energy_compensation"]["value"]
    return {
        "material": fields,
        "flakes": flakes_fields(lobe, uv_scale, uv_size_mm) if lobe.kind == "flakes" else None,
        "glint": None if lut is None else glint_fields(lobe, lut, uv_scale),
        "albedo": _albedo_table(material, fields) if is_compensated else None,
    }
