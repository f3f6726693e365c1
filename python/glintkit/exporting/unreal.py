"""The target unreal: numbers to type into the engine, and a Custom node for Flakes."""

import math
from collections.abc import Mapping
from typing import Any

from glintkit.common.checks import numbers
from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Files, Request, Target, of_lobe, quantities, template_text
from glintkit.fitting.findings import Estimate
from glintkit.fitting.results import FitResult
from glintkit.lut.lut import are_same_lut
from glintkit.materials.lobes import Flakes, Glint
from glintkit.materials.materials import Material
from glintkit.shaders.fields import (
    FLAKES_PARAMETERS,
    Quantities,
    density_on_mesh,
    flakes_fields,
    quantity,
)
from glintkit.shaders.source import FLAKES_PARTS, constants, parts

_WRITES = {
    *("base_color", "metallic", "specular", "flake_color", "alpha", "direction_deg", "glint"),
    *("fuzz", "fuzz_color", "fuzz_alpha", "coat", "coat_color", "coat_alpha", "coat_index"),
    *of_lobe("glint", "alpha", "log_density", "relative_area"),
    *of_lobe("flakes", *FLAKES_PARAMETERS, "size_spread", "shape", "seed", "uv_size_mm"),
}
_UNUSED = {
    **Target.unused,
    **dict.fromkeys(("masking", "energy_compensation"), "the engine has its own"),
    **dict.fromkeys(
        of_lobe(
            "glint",
            "lut",
            "seed",
            "density_spread",
            "max_anisotropy",
            "level_bias",
            "fade_footprint",
        ),
        "the engine has its own LUT, pattern and filter",
    ),
    **dict.fromkeys(
        ("sparkle_tint", "glint.correlation", "coat_shading", "occlusion"),
        "the numbers are only a start for a slab, and the instructions say that this is left out",
    ),
}


class Unreal(Target):
    stem = "glintkit_unreal"
    instructions = "unreal.txt.jinja"
    options = frozenset({"uv_size_mm", "engine_fit"})
    writes = _WRITES
    unused = _UNUSED

    def sections(self, placed: Placement, request: Request) -> dict[str, Any]:
        material, slab = placed.material, placed.glint_paint or placed.material
        parameters = _numbers(slab, placed.uv_scale)
        if request.engine_fit:
            parameters |= _calibration(placed, slab.glint, request.engine_fit)
        if not isinstance(material.glint, Flakes):
            return {"parameters": parameters, "material": None, "flakes": None}
        return {
            "parameters": parameters,
            "material": _numbers(material, placed.uv_scale),
            "flakes": flakes_fields(material.glint.lobe_core, placed.uv_scale, placed.uv_size_mm),
        }

    def files(self, placed: Placement, request: Request, record: Mapping[str, Any]) -> Files:
        if not record["flakes"]:
            return {}
        functions = parts(*FLAKES_PARTS) + constants({"flakes": record["flakes"]}, "hlsl")
        return {
            "glintkit_custom_node.hlsl": template_text(
                "custom_node.hlsl.jinja", functions=functions
            )
        }


def _numbers(material: Material, uv_scale: float) -> Quantities:
    glint, given = material.glint, material.parameters()
    is_glint = isinstance(glint, Glint)
    x, y = map(math.sqrt, numbers("alpha", (glint or material).alpha, 2))
    found = quantities(material, "base_color", *(n for n in ("metallic", "specular") if n in given))
    if material.flake_color:
        coverage = glint.relative_area if is_glint else 1
        found["flake_color"] = quantity(
            [coverage * each for each in material.flake_color],
            "linear RGB mean reflectance, alike at every angle"
            if material.kind == "paint"
            else "linear RGB mean reflectance at normal incidence",
        )
    width = "the flakes' Beckmann alpha" if is_glint else "alpha"
    found |= {
        "roughness": quantity(math.sqrt(x * y), f"square root of {width}"),
        **quantities(material, "coat", "coat_color"),
        "coat_roughness": quantity(material.coat_roughness, "square root of the coat's GGX alpha"),
        **quantities(material, "coat_index"),
    }
    if material.fuzz:
        found |= quantities(material, "fuzz", "fuzz_color", "fuzz_alpha")
    if is_glint:
        found["log_density"] = density_on_mesh(glint.lobe_core, uv_scale)
    if x != y:
        found["roughness_xy"] = quantity((x, y), "along and across the direction")
        found |= quantities(material, "direction_deg")
    return found


def _calibration(placed: Placement, glint: object, engine: FitResult) -> Quantities:
    if not isinstance(glint, Glint):
        raise ValueError("an engine's fit calibrates a Glint, and this material has none")
    ours = density_on_mesh(glint.lobe_core, placed.uv_scale)["value"]
    theirs = _comparable_density(placed, glint, engine)
    # Multiplying UVs by m puts m^2 times the microfacets on the same surface.
    multiplier = math.exp((ours - theirs) / 2)
    ours_below, ours_above = _margins(placed.fit.log_density if placed.fit else Estimate())
    theirs_below, theirs_above = _margins(engine.log_density)
    return {
        "engine_log_density": quantity(theirs, "the same, of the engine's render"),
        "engine_roughness": quantity(engine.roughness.value, "as fitted to the engine's render"),
        "uv_multiplier": {
            **quantity(multiplier, "factor on Glint UVs"),
            "low": multiplier / math.exp(math.hypot(ours_below, theirs_above) / 2),
            "high": multiplier * math.exp(math.hypot(ours_above, theirs_below) / 2),
        },
    }


def _margins(estimate: Estimate) -> tuple[float, float]:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return 0, 0
    return estimate.value - estimate.low, estimate.high - estimate.value


def _comparable_density(placed: Placement, glint: Glint, engine: FitResult) -> float:
    for whose, fit in (("the paint's", placed.fit), ("the engine's", engine)):
        if fit and fit.status != "ok":
            raise ValueError(
                f"{whose} fit has the status {fit.status}, so it gives no density to calibrate "
                f"with: {fit.message}"
            )
    if not are_same_lut(glint.lut.describe(), engine.lut_record):
        raise ValueError(
            f"the engine's render was fitted with another LUT ({engine.lut_record['name']}) than "
            f"the paint's ({glint.lut.name}); fit it again with that --lut"
        )
    if any(photograph["encoding"] != "linear" for photograph in engine.photographs):
        raise ValueError(
            "the engine's render was not linear, and a tone curve changes the sparkle's contrast; "
            "render to a linear EXR"
        )
    for name in ("relative_area", "density_spread"):
        ours, theirs = getattr(glint, name), engine.parameters[name].value
        if theirs is None or not math.isclose(ours, theirs, rel_tol=1e-3):
            raise ValueError(
                f"the engine's render was fitted with another {name} than the paint's, and that "
                f"trades against density; fit it again with --fix {name}={ours:.6g}"
            )
    density = engine.log_density
    if density.value is None or density.low == density.high:
        raise ValueError("the engine's fit did not measure log_density; fit it with that free")
    return density.value
