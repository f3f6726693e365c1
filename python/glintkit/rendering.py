"""Renders a material: a still, an animation or a contact sheet."""

import dataclasses
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from glintkit import _core, images, materials
from glintkit.arrays import evaluate
from glintkit.encoding import srgb_codes
from glintkit.files import PathLike, check_outputs, checked_suffix, expanded, read_json, replacing
from glintkit.inputs import keeping_inputs, note_inputs
from glintkit.lut import Lut
from glintkit.parameters import check_names, number
from glintkit.progress import Report, reporter
from glintkit.reflector import Reflector
from glintkit.scene import Scene
from glintkit.spaces import Array, to_host

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from glintkit.results import FitResult

    Source = Reflector | FitResult | PathLike

STILLS = (".png", ".exr")
MOVIES = (".gif", ".webp", ".png")
_MOST_MOVIE_PIXELS = 1 << 30


@dataclasses.dataclass(frozen=True)
class Subject:
    """A material, and the fit that it came from, if any."""

    material: Reflector
    fit: "FitResult | None" = None

    @classmethod
    def of(cls, source: "Source | Subject", lut: Lut | PathLike | None = None) -> "Subject":
        subject = source if isinstance(source, Subject) else cls._read(source, lut)
        if lut is not None and subject.fit is None:
            raise ValueError("a material brings its own LUT; --lut (lut=) is only for a fit")
        return subject

    @classmethod
    def _read(cls, source: "Source", lut: Lut | PathLike | None) -> "Subject":
        if isinstance(source, Reflector):
            return cls(source)
        from glintkit.material_file import load_material
        from glintkit.results import FitResult, load_fit

        if isinstance(source, str | os.PathLike):
            path = expanded(source)
            if source in materials.PRESETS or not (path.exists() or path.suffix):
                return cls(materials.preset(str(source)))
            if not path.is_dir() and "status" not in read_json(path):
                return cls(load_material(path))
            source = load_fit(path)
        if not isinstance(source, FitResult):
            raise TypeError(f"{source!r} is not a material, a lobe, a fit, a preset or a file")
        return cls(source.material(lut), source)

    def uv_width(self, scene: Scene) -> float:
        if scene.uv_width is not None:
            return number("uv_width", scene.uv_width)
        return float(self.fit.photographs[0]["pixel_size_uv"] * scene.width) if self.fit else 1

    def replace(self, **changes: Any) -> "Subject":
        return Subject(self.material.replace(**changes), self.fit)


def _scene_of(scene: Scene | None, options: dict[str, Any]) -> Scene:
    if scene is not None and not options:
        return scene
    check_names(options, Scene.__dataclass_fields__, "a scene")
    return dataclasses.replace(scene or Scene(), **options)


def render(
    source: "Source | Subject",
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
    subject, scene = Subject.of(source, lut), _scene_of(scene, options)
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


def _displayed(image: Array, exposure: float) -> NDArray[np.uint8]:
    return srgb_codes(_exposed(image, exposure))


def save_image(path: PathLike, image: Array, *, exposure: float = 0) -> None:
    """A linear image as 8-bit sRGB .png, clipped, or as float .exr. `exposure` is in stops."""
    if checked_suffix(path, STILLS, "an image") == ".exr":
        images.write(path, _exposed(image, exposure))
    else:
        images.write(path, _displayed(image, exposure), {"oiio:ColorSpace": "sRGB"})


def _frame_paths(path: Path, digits: str, frames: int) -> list[Path]:
    names = (path.name.replace(digits, f"{frame:0{len(digits)}}", 1) for frame in range(frames))
    return [path.with_name(name) for name in names]


@keeping_inputs()
def animate(
    source: "Source | Subject",
    path: PathLike,
    scene: Scene | None = None,
    *,
    frames: int = 60,
    sweep_deg: float = 40,
    fps: float = 25,
    exposure: float = 0,
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    progress: bool | Report = True,
    **options: Any,
) -> None:
    """The light swings through `sweep_deg` and back, in a loop.

    Writes an animated .gif, .webp or .png; or, for a name such as "frame_###.exr", numbered images.
    """
    from PIL import Image

    subject, scene, name = Subject.of(source, lut), _scene_of(scene, options), Path(path).name
    digits = re.search("#+", name)
    suffix = checked_suffix(path, STILLS if digits else MOVIES, "an animation")
    if not 2 <= frames <= 10_000 or not 1 <= fps <= 50:
        raise ValueError(f"give 2 to 10,000 frames at 1 to 50 a second, not {frames} at {fps:g}")
    if not digits and frames * math.prod(scene.size) > _MOST_MOVIE_PIXELS:
        raise ValueError("one file holds at most 2^30 pixels; write frames, as in frame_###.png")
    outputs = _frame_paths(Path(path), digits[0], frames) if digits else [Path(path)]
    note_inputs(scene.files)
    check_outputs(outputs)
    shown = []
    with reporter(progress) as report:
        for frame in range(frames):
            report("Rendering", frame / frames)
            turn = sweep_deg / 2 * math.sin(2 * math.pi * frame / frames)
            image = render(subject, scene, light_turn_deg=turn, device=device)
            if digits:
                save_image(outputs[frame], image, exposure=exposure)
            else:
                shown.append(Image.fromarray(_displayed(image, exposure)))
    if shown:
        # Lossy coding smears glints of one pixel.
        coding: dict[str, Any] = {"lossless": True, "method": 1} if suffix == ".webp" else {}
        with replacing(path) as partial:
            shown[0].save(
                partial,
                save_all=True,
                append_images=shown[1:],
                duration=1000 / fps,
                loop=0,
                **coding,
            )


def contact_sheet(
    source: "Source | Subject",
    log_densities: Sequence[float] = (12, 15, 18, 21, 24),
    roughnesses: Sequence[float] = (0.3, 0.5, 0.7),
    scene: Scene | None = None,
    *,
    exposure: float = 0,
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    **options: Any,
) -> "Figure":
    """A glint material at each density, across, and each roughness, down, pixel for pixel."""
    from matplotlib.figure import Figure

    subject = Subject.of(source, lut)
    scene = _scene_of(scene, options if scene else {"width": 256, **options})
    if not subject.material.has_glints:
        raise ValueError("a contact sheet varies the density of glints, and this material has none")
    if fixed := [
        name for name in scene.maps if name.startswith(("log_density", "roughness", "alpha"))
    ]:
        raise ValueError(f"a contact sheet varies {fixed[0]}, so it takes no map of that")
    margin, (across, down) = 30, scene.size
    width, height = margin + across * len(log_densities), margin + down * len(roughnesses)
    if min(width, height) == margin:
        raise ValueError("a contact sheet needs at least one density and one roughness")
    _core.check_image_size(width, height)
    figure = Figure(figsize=((width + 0.01) / 100, (height + 0.01) / 100), dpi=100)
    figure.add_axes((0, 0, 1, 1)).set_axis_off()  # a notebook does not draw a figure without axes

    def label(x: float, y: float, text: str, rotation: float = 0) -> None:
        figure.text(x / width, y / height, text, ha="center", va="center", rotation=rotation)

    for column, log_density in enumerate(log_densities):
        label(margin + (column + 0.5) * across, height - margin / 2, f"log density {log_density:g}")
    for row, roughness in enumerate(roughnesses):
        bottom = height - margin - (row + 1) * down
        label(margin / 2, bottom + down / 2, f"roughness {roughness:g}", 90)
        for column, log_density in enumerate(log_densities):
            varied = subject.replace(log_density=log_density, roughness=roughness)
            tile = _displayed(render(varied, scene, device=device), exposure)
            figure.figimage(tile, margin + column * across, bottom)
    return figure
