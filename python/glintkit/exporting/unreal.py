"""The target unreal: numbers to type into the engine, whose LUT and density scale are its own."""

import math

from glintkit.common.checks import numbers
from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Quantities, Target, density_on_mesh, quantities, quantity
from glintkit.fitting.findings import Estimate
from glintkit.fitting.results import FitResult
from glintkit.lut.lut import are_same_lut

_WRITES = {
    *("base_color", "flake_color", "direction_deg", "coat", "coat_color", "coat_alpha"),
    *("coat_index", "glint", "alpha", "log_density", "relative_area"),
}
_UNUSED = {
    **Target.unused,
    **dict.fromkeys(
        ("lut", "seed", "density_spread", "max_anisotropy", "level_bias", "fade_footprint"),
        "the engine has its own LUT, pattern and filter",
    ),
    **dict.fromkeys(
        ("sparkle_tint", "correlation", "coat_shading", "occlusion"),
        "the numbers are only a start for a slab, and the instructions say that this is left out",
    ),
}


class Unreal(Target):
    stem = "glintkit_unreal"
    instructions = "unreal.txt.jinja"
    writes = _WRITES
    unused = _UNUSED
    takes_engine_fit = True

    def parameters(self, placed: Placement, engine_fit: FitResult | None) -> Quantities:
        paint, glint = placed.paint, placed.glint
        mean_flakes = tuple(
            glint.relative_area * each for each in numbers("flake_color", paint.flake_color, 3)
        )
        parameters = {
            **quantities(placed, "base_color"),
            "flake_color": quantity(
                mean_flakes, "linear RGB mean reflectance, alike at every angle"
            ),
            "roughness": quantity(
                math.sqrt(math.prod(glint.roughness)), "square root of the flakes' Beckmann alpha"
            ),
            **quantities(placed, "coat", "coat_color"),
            "coat_roughness": quantity(paint.coat_roughness, "square root of the coat's GGX alpha"),
            **quantities(placed, "coat_index"),
            "log_density": density_on_mesh(placed),
        }
        if glint.alpha[0] != glint.alpha[1]:
            parameters |= {
                "roughness_xy": quantity(glint.roughness, "along and across the direction"),
                **quantities(placed, "direction_deg"),
            }
        return parameters | (_calibration(placed, engine_fit) if engine_fit else {})


def _calibration(placed: Placement, engine: FitResult) -> Quantities:
    theirs = _comparable_density(placed, engine)
    # Multiplying UVs by m puts m^2 times the microfacets on the same surface.
    multiplier = math.exp((placed.log_density - theirs) / 2)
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


def _comparable_density(placed: Placement, engine: FitResult) -> float:
    for whose, fit in (("the paint's", placed.fit), ("the engine's", engine)):
        if fit and fit.status != "ok":
            raise ValueError(
                f"{whose} fit has the status {fit.status}, so it gives no density to calibrate "
                f"with: {fit.message}"
            )
    if not are_same_lut(placed.glint.lut.describe(), engine.lut_record):
        raise ValueError(
            f"the engine's render was fitted with another LUT ({engine.lut_record['name']}) than "
            f"the paint's ({placed.glint.lut.name}); fit it again with that --lut"
        )
    if any(photograph["encoding"] != "linear" for photograph in engine.photographs):
        raise ValueError(
            "the engine's render was not linear, and a tone curve changes the sparkle's contrast; "
            "render to a linear EXR"
        )
    for name in ("relative_area", "density_spread"):
        ours, theirs = getattr(placed.glint, name), engine.parameters[name].value
        if theirs is None or not math.isclose(ours, theirs, rel_tol=1e-3):
            raise ValueError(
                f"the engine's render was fitted with another {name} than the paint's, and that "
                f"trades against density; fit it again with --fix {name}={ours:.6g}"
            )
    density = engine.log_density
    if density.value is None or density.low == density.high:
        raise ValueError("the engine's fit did not measure log_density; fit it with that free")
    return density.value
