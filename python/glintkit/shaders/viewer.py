"""A page that draws a material live in WebGL 2, with the shader that users get."""

import base64
import gzip
import html
from typing import Any

import numpy as np

from glintkit.lut.atlas import atlas_of
from glintkit.lut.lut import Lut
from glintkit.presenting.templates import fill_template
from glintkit.scene.scene import Image
from glintkit.shaders.environment import environment_of
from glintkit.shaders.fields import Shaded, lut_of, structs_of
from glintkit.shaders.sliders import sliders_of
from glintkit.shaders.source import FOLDER, constants, include

USUAL_PIXEL_SIZE_UV = 1 / 512
"""As in a default render. Sparkle depends on the pixel's size."""
_FRAME_HEIGHT_PX = 600


def _packed(lut: Lut) -> dict[str, Any]:
    atlas = np.ascontiguousarray(atlas_of(lut.values), "<f2")
    data = base64.b64encode(gzip.compress(atlas.tobytes(), 6, mtime=0)).decode()
    return {"width": atlas.shape[1], "height": atlas.shape[0], "gzip": data}


def viewer_page(
    material: Shaded,
    name: str,
    *,
    pixel_size_uv: float | None = None,
    uv_size_mm: float | None = None,
    environment: Image | None = None,
) -> str:
    """A whole HTML document, which needs no other file and no network.

    It opens with pixels of `pixel_size_uv`, such as a photograph's. `uv_size_mm` is the length of
    the material's UV unit, if its Flakes does not give it.
    """
    uv_size_mm = uv_size_mm or getattr(material.parameters()["glint"], "uv_size_mm", None)
    lut = lut_of(material)
    sections: dict[str, Any] = structs_of(material, 1.0, uv_size_mm) | {
        "environment": environment_of("studio" if environment is None else environment),
        "lut": None if lut is None else lut.describe(),
    }
    sliders = list(sliders_of(material, uv_size_mm))
    fields = {name: value for each in sliders for name, value in each["steps"][0]["fields"].items()}
    scene = fill_template(FOLDER / "viewer.glsl.jinja", **sections, fields=fields)
    colors = [sections["material"][name]["value"] for name in ("base_color", "flake_color")]
    settings = {
        "shader": f"#version 300 es\n{include()}{constants(sections, 'glsl')}{scene}",
        "sliders": sliders,
        "lut": None if lut is None else _packed(lut),
        "pixelSizeUv": pixel_size_uv or USUAL_PIXEL_SIZE_UV,
        "uvSizeMm": uv_size_mm,
        # A fitted paint is as bright as its photograph, whose white may be far from 1.
        "gain": 1 / max(1.0, *colors[0], *colors[1]),
    }
    script = (FOLDER / "viewer.js").read_text("utf-8")
    return fill_template(FOLDER / "viewer.html", name=name, settings=settings, script=script)


def viewer_fragment(material: Shaded, name: str, **options: Any) -> str:
    """`viewer_page` in a sandboxed iframe, for a notebook or a report.

    The frame inherits its page's content security policy, which must allow inline scripts.
    """
    page = html.escape(viewer_page(material, name, **options))
    return (
        f'<iframe title="The material, drawn live" sandbox="allow-scripts" srcdoc="{page}" '
        f'style="width: 100%; max-width: 900px; height: {_FRAME_HEIGHT_PX}px; border: 0"></iframe>'
    )
