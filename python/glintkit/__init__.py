"""Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow."""

from importlib import import_module
from typing import TYPE_CHECKING

# The public names, by module. No subpackage may bear one of them, since it would hide that name.
_PUBLIC = {
    "batch.batch": "fit_batch",
    "capture.capture": "Capture simulate_flash",
    "common.machine": "info",
    "exporting.export": "export",
    "exporting.ggx_tables": "bake_ggx_table",
    "fitting.comparison": "Comparison compare",
    "fitting.findings": "Estimate",
    "fitting.fit": "fit",
    "fitting.results": "FitResult load_fit",
    "lut.lut": "Lut bake_lut load_lut",
    "materials.lobes": "GGX Beckmann Diagnosis Flakes Fuzz Glint GridStatistics",
    "materials.materials": "PRESETS CookTorrance DefaultLit Material Paint load_material preset",
    "rendering.animation": "animate",
    "rendering.contact_sheet": "contact_sheet",
    "rendering.stills": "render save_image",
    "scene.scene": "DistantLight PointLight Scene",
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__version__: str


def _load(name: str) -> object:
    """Imports a name on first use, so that `glintkit --help` does not wait for NumPy."""
    if name == "__version__":
        return import_module("glintkit._core").version
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'glintkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"glintkit.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*_MODULE_OF, "__version__"])


if TYPE_CHECKING:  # a type checker needs the imports, and would accept any name from __getattr__
    from glintkit.batch.batch import fit_batch as fit_batch
    from glintkit.capture.capture import Capture as Capture, simulate_flash as simulate_flash
    from glintkit.common.machine import info as info
    from glintkit.exporting.export import export as export
    from glintkit.exporting.ggx_tables import bake_ggx_table as bake_ggx_table
    from glintkit.fitting.comparison import Comparison as Comparison, compare as compare
    from glintkit.fitting.findings import Estimate as Estimate
    from glintkit.fitting.fit import fit as fit
    from glintkit.fitting.results import FitResult as FitResult, load_fit as load_fit
    from glintkit.lut.lut import Lut as Lut, bake_lut as bake_lut, load_lut as load_lut
    from glintkit.materials.lobes import (
        GGX as GGX,
        Beckmann as Beckmann,
        Diagnosis as Diagnosis,
        Flakes as Flakes,
        Fuzz as Fuzz,
        Glint as Glint,
        GridStatistics as GridStatistics,
    )
    from glintkit.materials.materials import (
        PRESETS as PRESETS,
        CookTorrance as CookTorrance,
        DefaultLit as DefaultLit,
        Material as Material,
        Paint as Paint,
        load_material as load_material,
        preset as preset,
    )
    from glintkit.rendering.animation import animate as animate
    from glintkit.rendering.contact_sheet import contact_sheet as contact_sheet
    from glintkit.rendering.stills import render as render, save_image as save_image
    from glintkit.scene.scene import (
        DistantLight as DistantLight,
        PointLight as PointLight,
        Scene as Scene,
    )
else:
    __getattr__, __all__ = _load, __dir__()
