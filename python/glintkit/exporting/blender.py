"""The target blender: an OSL shader for Cycles, and a script that makes the material."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Files, Request, Target, of_lobe, quantities, template_text
from glintkit.materials.lobes import Flakes, Glint
from glintkit.materials.materials import Material
from glintkit.shaders.fields import (
    FLAKES_PARAMETERS,
    MATERIAL_PARAMETERS,
    Quantities,
    flakes_fields,
    quantity,
)
from glintkit.shaders.viewer import USUAL_PIXEL_SIZE_UV

_ASSUMED_UV_SIZE_MM = 100.0
_GLINT_RADIUS = 0.08  # of a Glint's single glint, in alphas
_OSL_SEEDS = 2**22  # it takes twice the seed as a float

_UNUSED = {
    **Target.unused,
    "masking": "Cycles has its own",
    "glint.max_anisotropy": "Cycles filters a pixel by sampling it",
    "glint.correlation": "Flakes have none, and the instructions say so",
    **dict.fromkeys(of_lobe("flakes", "diameter", "shape"), "there the flakes tile the surface"),
    "flakes.light_radius_deg": "Cycles's lights have their own sizes",
}
_WRITES = {
    *(*MATERIAL_PARAMETERS, "alpha", "glint"),
    *of_lobe("flakes", *FLAKES_PARAMETERS, "size_spread", "seed", "uv_size_mm"),
    # These reach it through the nearest Flakes.
    *of_lobe("glint", "alpha", "log_density", "relative_area", "density_spread", "seed", "lut"),
    *of_lobe("glint", "level_bias", "fade_footprint"),
} - {"energy_compensation", *_UNUSED}


def nearest_flakes(glint: Glint, pixel_size_uv: float) -> Flakes:
    """Equal flakes with the Glint's mean lobe, and its variance in pixels of this size."""
    x, y = glint.alpha
    places = np.dstack(np.meshgrid(*[np.arange(128) * 2.7 * pixel_size_uv] * 2))
    lights = [(x, 0, 1), (0, y, 1), (-x, -y, 1), (0.3 * x, -0.3 * y, 1)]
    axes = (places, [np.eye(2) * pixel_size_uv], lights, [(0, 0, 1)])

    def contrast2(lobe: Glint | Flakes) -> float:
        found = lobe.grid_statistics(*axes, device="cpu")
        return float(found.variance.sum() / np.sum(found.mean**2)) + 1e-8

    angle_deg = max(math.degrees(_GLINT_RADIUS * math.sqrt(x * y)), 0.05)
    flakes = Flakes(
        alpha=glint.alpha, tail=0, size_spread=0, glint_angle_deg=angle_deg, seed=glint.seed
    ).replace(density=100 / pixel_size_uv**2)
    wanted = contrast2(glint.replace(correlation=0) if glint.correlation else glint)
    for _ in range(3):  # the variance is nearly in inverse proportion to the density
        flakes = flakes.replace(density=min(flakes.density * contrast2(flakes) / wanted, 1e20))
    return flakes


def _layers(material: Material, coverage: float) -> Quantities:
    """The colours of the shader's four closures."""
    given = {"metallic": 0, "specular": 0.5, "coat_shading": material.coat} | material.parameters()
    base, metallic = np.array(material.base_color), given["metallic"]
    f0 = np.array(
        material.flake_color or 0.08 * given["specular"] * (1 - metallic) + base * metallic
    )
    edges = {"paint": f0, "cook_torrance": 1, "default_lit": min(50 * f0[1], 1)}

    def color(value: Any, unit: str) -> dict[str, Any]:
        return quantity((np.ones(3) * value * material.occlusion).tolist(), f"linear RGB {unit}")

    return {
        "base_color": color(base * (1 - metallic), "albedo of the base"),
        "flake_color": color(f0 * coverage, "reflectance at normal incidence"),
        "edge_color": color(edges[material.kind] * coverage, "reflectance at grazing incidence"),
        "fuzz_color": color(np.multiply(material.fuzz_color, material.fuzz), "weight of the sheen"),
        "coat_color": color(np.multiply(material.coat_color, material.coat), "weight of the coat"),
        "coat_shading": quantity(given["coat_shading"], "how far the coat dims the rest, 0 to 1"),
        **quantities(material, "direction_deg", "sparkle_tint", "fuzz_alpha"),
        **quantities(material, "coat_alpha", "coat_index"),
    }


def _of_flakes(flakes: Flakes, uv_size_mm: float) -> Quantities:
    fields = flakes_fields(flakes.lobe_core, 1.0, uv_size_mm)
    same = ("tail", "glint_angle_deg", "sparkle", "size_exponent", "size_gain")
    return {
        "alpha_x": quantity(flakes.alpha[0], "width of the slopes along the direction"),
        "alpha_y": quantity(flakes.alpha[1], "and across it"),
        "flakes_per_mm2": quantity(flakes.density / uv_size_mm**2, "count"),
        **{name: fields[name] for name in same},
        "seed": quantity(flakes.seed % _OSL_SEEDS, "any two give unrelated patterns"),
    }


class Blender(Target):
    stem = "glintkit_blender"
    instructions = "blender.txt.jinja"
    options: frozenset[str] = frozenset()
    writes = _WRITES
    unused = _UNUSED

    def sections(self, placed: Placement, request: Request) -> dict[str, Any]:
        material, lobe = placed.material, placed.material.glint
        notes, coverage = [], 1.0
        if lobe and not placed.uv_size_mm:
            notes.append(
                f"The source has no scale, so its UV unit is taken as {_ASSUMED_UV_SIZE_MM:g} mm. "
                "Change the node's flakes_per_mm2 to suit your object."
            )
        if isinstance(lobe, Glint):
            pixel, coverage = placed.pixel_size_uv or USUAL_PIXEL_SIZE_UV, lobe.relative_area
            lobe = nearest_flakes(lobe, pixel)
            notes.append(
                "Cycles cannot draw a Glint, so this is the nearest Flakes. It has the Glint's "
                f"alpha, with no correlation, and its contrast in pixels of {pixel:.3g} UV units."
            )
        if material.fuzz:
            notes.append("The fuzz is Cycles's own sheen, which has another shape and albedo.")
        flakes = lobe or Flakes(alpha=material.alpha, sparkle=0)
        parameters = _of_flakes(flakes, placed.uv_size_mm or _ASSUMED_UV_SIZE_MM)
        return {"parameters": _layers(material, coverage) | parameters, "notes": notes}

    def files(self, placed: Placement, request: Request, record: Mapping[str, Any]) -> Files:
        shader = Path(__file__).with_name("glintkit.osl").read_text("utf-8")
        # Blender takes only valid UTF-8, which a file's name need not be.
        name = ascii(request.name.encode("utf-8", "replace").decode())
        script = template_text("blender_script.py.jinja", **record, name=name, shader=shader)
        return {"glintkit.osl": shader, f"{self.stem}.py": script}
