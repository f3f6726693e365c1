"""What a notebook shows for a material: a small sphere, a table of parameters, and the viewer."""

import base64
import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from glintkit import _core
from glintkit.arrays.evaluation import evaluate
from glintkit.images.encoding import linear_to_srgb
from glintkit.lut.lut import Lut
from glintkit.materials.reflector import Reflector
from glintkit.presenting.notebook import NotebookTable
from glintkit.scene.scene import Scene
from glintkit.shaders.viewer import USUAL_PIXEL_SIZE_UV, viewer_fragment

_SIDE = 192
_PIXELS_PER_UV = round(1 / USUAL_PIXEL_SIZE_UV)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value if len(set(value)) > 1 else value[:1]))
    if isinstance(value, Lut):
        return value.name
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _material_rows(
    given: Mapping[str, Any], changed: Mapping[str, Any]
) -> Iterator[tuple[str, object]]:
    """The colour and the specular lobe, and whatever else is not at its default."""
    shown = {name: given[name] for name in ("base_color", "alpha")}
    if glint := given["glint"]:
        usual = type(glint)(alpha=glint.alpha).parameters()
        shown |= {
            name: value
            for name, value in glint.parameters().items()
            if name == "alpha" or name.endswith("density") or _text(value) != _text(usual[name])
        }
        if getattr(glint, "uv_size_mm", None):
            shown |= {name: getattr(glint, name) for name in ("flakes_per_mm2", "diameter_mm")}
    for name, value in {**shown, **changed}.items():
        if name != "glint":
            yield name, _text(value)


def material_html(material: Reflector, changed: Mapping[str, Any]) -> str:
    """`changed` holds the material's parameters that are not at their defaults."""
    from matplotlib.image import imsave

    # On the CPU, so that showing a material never starts a GPU.
    job = _core.render(material.core, Scene(width=_SIDE).settings, {}, _SIDE / _PIXELS_PER_UV, 0)
    sphere = evaluate(lambda _: job, (), "cpu", None, None)
    notes = [f"Shown at {_PIXELS_PER_UV} pixels to the UV unit."] if material.has_glints else []
    # A fitted paint is as bright as its photograph, whose white may be far from 1.
    if (glare := float(np.median(sphere.max(2)))) > 1:
        sphere /= 4 * glare
        notes.append(f"Dimmed {4 * glare:.3g} times.")
    png = io.BytesIO()
    imsave(png, linear_to_srgb(sphere), format="png")
    rows = list(_material_rows(material.parameters(), changed))
    picture = base64.b64encode(png.getvalue()).decode()
    columns = ("Parameter", "Value")
    name = type(material).__name__
    # The still is for wherever a notebook is shown without its scripts.
    return NotebookTable(name, columns, rows, notes, picture).html() + viewer_fragment(
        material, name
    )
