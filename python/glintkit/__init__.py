"""Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glintkit._core import version as __version__
    from glintkit.batch import fit_batch
    from glintkit.capture import Capture, simulate_flash
    from glintkit.comparing import Comparison, compare
    from glintkit.engines import export
    from glintkit.fitting import fit
    from glintkit.lobes import GGX, Beckmann, Diagnosis, Fuzz, Glint, GridStatistics
    from glintkit.lut import Lut, bake_lut, load_lut
    from glintkit.machine import info
    from glintkit.material_file import load_material
    from glintkit.materials import PRESETS, CookTorrance, DefaultLit, Material, Paint, preset
    from glintkit.rendering import animate, contact_sheet, render, save_image
    from glintkit.results import Estimate, FitResult, load_fit
    from glintkit.scene import DistantLight, PointLight, Scene
    from glintkit.tables.ggx import bake_ggx_table

__all__ = [
    "GGX",
    "PRESETS",
    "Beckmann",
    "Capture",
    "Comparison",
    "CookTorrance",
    "DefaultLit",
    "Diagnosis",
    "DistantLight",
    "Estimate",
    "FitResult",
    "Fuzz",
    "Glint",
    "GridStatistics",
    "Lut",
    "Material",
    "Paint",
    "PointLight",
    "Scene",
    "__version__",
    "animate",
    "bake_ggx_table",
    "bake_lut",
    "compare",
    "contact_sheet",
    "export",
    "fit",
    "fit_batch",
    "info",
    "load_fit",
    "load_lut",
    "load_material",
    "preset",
    "render",
    "save_image",
    "simulate_flash",
]

# Searched in this order, which puts the slower imports last.
_MODULES = (
    "lobes",
    "materials",
    "lut",
    "tables.ggx",
    "machine",
    "material_file",
    "scene",
    "rendering",
    "capture",
    "results",
    "fitting",
    "comparing",
    "batch",
    "engines",
)


def _load(name: str) -> object:
    """Imports on first use, so that `glintkit --help` does not wait for NumPy."""
    if name == "__version__":
        return import_module("glintkit._core").version
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"glintkit.{module}"), name, None):
                globals()[name] = found
                return found
    raise AttributeError(f"module 'glintkit' has no attribute {name!r}")


if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
