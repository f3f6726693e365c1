"""Renders a material under a light that swings to and fro, or through a lens that zooms."""

import math
import re
from pathlib import Path
from typing import Any

from PIL import Image

from glintkit.io.inputs import keeping_inputs, note_inputs
from glintkit.io.outputs import check_outputs, replacing
from glintkit.io.paths import PathLike, checked_suffix
from glintkit.lut.lut import Lut
from glintkit.presenting.progress import Report, reporter
from glintkit.rendering.display import check_tone_curve, display_codes
from glintkit.rendering.stills import STILLS, render, save_image, scene_of
from glintkit.rendering.subject import Source, Subject
from glintkit.scene.scene import Scene

MOVIES = (".gif", ".webp", ".png")
_MOST_MOVIE_PIXELS = 1 << 30


def _frame_paths(path: Path, digits: str, frames: int) -> list[Path]:
    names = (path.name.replace(digits, f"{frame:0{len(digits)}}", 1) for frame in range(frames))
    return [path.with_name(name) for name in names]


@keeping_inputs()
def animate(
    source: Source | Subject,
    path: PathLike,
    scene: Scene | None = None,
    *,
    frames: int = 60,
    sweep_deg: float | None = None,
    zoom: float = 1,
    fps: float = 25,
    exposure: float = 0,
    tone_curve: str = "clip",
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    progress: bool | Report = True,
    **options: Any,
) -> None:
    """The light swings through `sweep_deg` and back, in a loop: by default 40, or 0 in a zoom.

    With a `zoom`, the lens closes in on a plane until it magnifies that much, and draws back.
    Writes an animated .gif, .webp or .png; or, for a name such as "frame_###.exr", numbered images.
    """
    if zoom != 1 and scene is None:
        options = {"shape": "plane", **options}
    if sweep_deg is None:
        sweep_deg = 40 if zoom == 1 else 0
    subject, scene, name = Subject.of(source, lut), scene_of(scene, options), Path(path).name
    digits = re.search("#+", name)
    suffix = checked_suffix(path, STILLS if digits else MOVIES, "an animation")
    check_tone_curve(tone_curve, suffix)
    if not 2 <= frames <= 10_000 or not 1 <= fps <= 50:
        raise ValueError(f"give 2 to 10,000 frames at 1 to 50 a second, not {frames} at {fps:g}")
    if not digits and frames * math.prod(scene.size) > _MOST_MOVIE_PIXELS:
        raise ValueError("one file holds at most 2^30 pixels; write frames, as in frame_###.png")
    outputs = _frame_paths(Path(path), digits[0], frames) if digits else [Path(path)]
    note_inputs(scene.files)
    check_outputs(outputs)
    scene.zoomed_settings(zoom)  # refuses a zoom out of range before any frame is written
    shown = []
    with reporter(progress) as report:
        for frame in range(frames):
            report("Rendering", frame / frames)
            phase = 2 * math.pi * frame / frames
            image = render(
                subject,
                scene,
                light_turn_deg=sweep_deg / 2 * math.sin(phase),
                zoom=zoom ** (math.sin(phase / 2) ** 2),
                device=device,
            )
            if digits:
                save_image(outputs[frame], image, exposure=exposure, tone_curve=tone_curve)
            else:
                shown.append(Image.fromarray(display_codes(image, exposure, tone_curve)))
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
