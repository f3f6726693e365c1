"""Renders a material over a grid of densities and roughnesses."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from glintkit import _core
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut
from glintkit.materials.lobes import Flakes
from glintkit.rendering.display import display_codes
from glintkit.rendering.stills import render, scene_of
from glintkit.rendering.subject import Source, Subject
from glintkit.scene.scene import Scene


def _density_setting(subject: Subject, log_density: float) -> dict[str, float]:
    glint = getattr(subject.material, "glint", subject.material)
    if not isinstance(glint, Flakes):
        return {"log_density": log_density}
    most = math.log(glint.core.map_limits("density")[1])
    if not log_density <= most:
        raise ValueError(
            f"a sheet takes the natural log of each density, up to {most:.0f}, not {log_density:g}"
        )
    return {"density": math.exp(log_density)}


def contact_sheet(
    source: Source | Subject,
    log_densities: Sequence[float] = (12, 15, 18, 21, 24),
    roughnesses: Sequence[float] = (0.3, 0.5, 0.7),
    scene: Scene | None = None,
    *,
    exposure: float = 0,
    tone_curve: str = "clip",
    lut: Lut | PathLike | None = None,
    device: str = "auto",
    **options: Any,
) -> Figure:
    """A glint material at each density, across, and each roughness, down, pixel for pixel.

    For Flakes, a log density is the natural log of `density`.
    """
    subject = Subject.of(source, lut)
    scene = scene_of(scene, options if scene else {"width": 256, **options})
    if not subject.material.has_glints:
        raise ValueError("a contact sheet varies the density of glints, and this material has none")
    if fixed := [
        name
        for name in scene.maps
        if name.startswith(("log_density", "density", "roughness", "alpha"))
    ]:
        raise ValueError(f"a contact sheet varies {fixed[0]}, so it takes no map of that")
    margin, (across, down) = 30, scene.size
    width, height = margin + across * len(log_densities), margin + down * len(roughnesses)
    if min(width, height) == margin:
        raise ValueError("a contact sheet needs at least one density and one roughness")
    _core.check_image_size(width, height)
    densities = [_density_setting(subject, each) for each in log_densities]
    figure = Figure(figsize=((width + 0.01) / 100, (height + 0.01) / 100), dpi=100)
    figure.add_axes((0, 0, 1, 1)).set_axis_off()  # a notebook does not draw a figure without axes

    def label(x: float, y: float, text: str, rotation: float = 0) -> None:
        figure.text(x / width, y / height, text, ha="center", va="center", rotation=rotation)

    for column, density in enumerate(densities):
        ((name, value),) = density.items()
        title = f"{name.replace('_', ' ')} {value:.4g}"
        label(margin + (column + 0.5) * across, height - margin / 2, title)
    for row, roughness in enumerate(roughnesses):
        bottom = height - margin - (row + 1) * down
        label(margin / 2, bottom + down / 2, f"roughness {roughness:g}", 90)
        for column, density in enumerate(densities):
            varied = subject.replace(**density, roughness=roughness)
            tile = display_codes(render(varied, scene, device=device), exposure, tone_curve)
            figure.figimage(tile, margin + column * across, bottom)
    return figure
