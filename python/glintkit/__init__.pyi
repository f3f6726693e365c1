# The public names. No subpackage may bear one of them, since it would hide that name.
from glintkit.batch.batch import fit_batch as fit_batch
from glintkit.capture.capture import Capture as Capture, simulate_flash as simulate_flash
from glintkit.common.machine import info as info
from glintkit.exporting.export import export as export
from glintkit.exporting.ggx_tables import bake_ggx_table as bake_ggx_table
from glintkit.exporting.mitsuba import mitsuba_bsdf as mitsuba_bsdf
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
from glintkit.materials.without_uv import brdf_without_uv as brdf_without_uv
from glintkit.rendering.animation import animate as animate
from glintkit.rendering.contact_sheet import contact_sheet as contact_sheet
from glintkit.rendering.stills import render as render, save_image as save_image
from glintkit.scene.scene import (
    DistantLight as DistantLight,
    PointLight as PointLight,
    Scene as Scene,
)

__version__: str
