"""Renders one image of a material, and saves it."""

import dataclasses
from typing import Any

from numpy.typing import DTypeLike

from glintkit import _core
from glintkit.arrays.evaluation import evaluate
from glintkit.arrays.spaces import Array
from glintkit.common.checks import check_names, number
from glintkit.images import image_files
from glintkit.io.paths import PathLike, checked_suffix
from glintkit.lut.lut import Lut
from glintkit.rendering.display import check_tone_curve, display_codes, exposed
from glintkit.rendering.subject import Source, Subject
from glintkit.scene.scene import Scene

STILLS = (".png", ".exr")


def scene_of(scene: Scene | None, options: dict[str, Any]) -> Scene:
    if scene is not None and not options:
        return scene
    check_names(options, Scene.__dataclass_fields__, "a scene")
    return dataclasses.replace(scene or Scene(), **options)


def render(
    source: Source | Subject,
    scene: Scene | None = None,
    *,
    light_turn_deg: float = 0,
    zoom: float = 1,
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    **options: Any,
) -> Array:
    """Linear RGB, shaped (height, width, 3). The options are those of Scene.

    `source` is a material, a lobe, a fit's result, a preset's name, or a material's or fit's file.
    `light_turn_deg` turns all light about the vertical. With `out` on a GPU, the image stays there.
    `zoom` magnifies the middle of a plane, as a longer lens does.
    `lut` is a saved fit's LUT, if that was not a preset.
    """
    subject, scene = Subject.of(source, lut), scene_of(scene, options)
    evaluation = _core.render(
        subject.material.core,
        scene.zoomed_settings(zoom),
        scene.textures,
        subject.uv_width(scene) / zoom,
        number("light_turn_deg", light_turn_deg),
    )
    return evaluate(lambda _: evaluation, (), device, out, dtype)


def save_image(
    path: PathLike, image: Array, *, exposure: float = 0, tone_curve: str = "clip"
) -> None:
    """A linear image as 8-bit sRGB .png, or as float .exr. `exposure` is in stops.

    A .png's `tone_curve` is "clip", or "neutral" to roll bright light off towards white.
    """
    suffix = checked_suffix(path, STILLS, "an image")
    check_tone_curve(tone_curve, suffix)
    if suffix == ".exr":
        image_files.write(path, exposed(image, exposure))
    else:
        codes = display_codes(image, exposure, tone_curve)
        image_files.write(path, codes, {"oiio:ColorSpace": "sRGB"})
