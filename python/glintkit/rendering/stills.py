"""Renders one image of a material, and saves it."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from glintkit import _core
from glintkit.arrays.evaluation import evaluate
from glintkit.arrays.spaces import Array, to_host
from glintkit.common.checks import check_names, number
from glintkit.images import image_files
from glintkit.images.encoding import srgb_codes
from glintkit.io.paths import PathLike, checked_suffix
from glintkit.lut.lut import Lut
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
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    **options: Any,
) -> Array:
    """Linear RGB, shaped (height, width, 3). The options are those of Scene.

    `source` is a material, a lobe, a fit's result, a preset's name, or a material's or fit's file.
    `light_turn_deg` turns all light about the vertical. With `out` on a GPU, the image stays there.
    `lut` is a saved fit's LUT, if that was not a preset.
    """
    subject, scene = Subject.of(source, lut), scene_of(scene, options)
    evaluation = _core.render(
        subject.material.core,
        scene.settings,
        scene.textures,
        subject.uv_width(scene),
        number("light_turn_deg", light_turn_deg),
    )
    return evaluate(lambda _: evaluation, (), device, out, dtype)


def _exposed(image: Array, exposure: float) -> NDArray[np.float32]:
    if not abs(exposure) <= 64:
        raise ValueError(f"exposure is {exposure}, but must be from -64 to 64 stops")
    pixels = np.asarray(to_host(image))
    if pixels.dtype.kind != "f":
        raise ValueError(f"the image holds {pixels.dtype}, but must hold linear floats")
    return np.asarray(np.multiply(pixels, 2.0**exposure, dtype=np.float32))


def display_codes(image: Array, exposure: float) -> NDArray[np.uint8]:
    return srgb_codes(_exposed(image, exposure))


def save_image(path: PathLike, image: Array, *, exposure: float = 0) -> None:
    """A linear image as 8-bit sRGB .png, clipped, or as float .exr. `exposure` is in stops."""
    if checked_suffix(path, STILLS, "an image") == ".exr":
        image_files.write(path, _exposed(image, exposure))
    else:
        image_files.write(path, display_codes(image, exposure), {"oiio:ColorSpace": "sRGB"})
