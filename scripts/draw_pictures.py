"""Draws the pictures in docs/."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import glintkit as gk
from glintkit.rendering.display import display_codes

DOCS = Path(__file__).parents[1] / "docs"
Codes = NDArray[np.uint8]

FLAKES = gk.Flakes(alpha=0.2, density=2e7)
PAINT = gk.Paint(base_color=(0.004, 0.008, 0.02), flake_color=(0.1, 0.13, 0.18), glint=FLAKES)
FLASH = gk.Scene(shape="plane", width=240, height=150, fov_deg=70, lights=[gk.PointLight()])
# A long lens, so that the half vector hardly changes across a flake.
LONG_LENS = replace(FLASH, fov_deg=3)
CLOSE_UP = PAINT.replace(density=1500, glint_angle_deg=2, size_spread=0, flake_color=0.008)


def save(name: str, rows: Sequence[Sequence[Codes]]) -> None:
    picture = Image.fromarray(np.vstack([np.hstack(row) for row in rows]))
    picture.save(DOCS / name, quality=88, subsampling=0, optimize=True)


def tile(material: gk.Material, scene: gk.Scene, title: str, zoom: float = 1) -> Codes:
    return titled(display_codes(gk.render(material, scene, zoom=zoom), tone_curve="neutral"), title)


def titled(codes: Codes, title: str) -> Codes:
    picture = Image.fromarray(np.pad(codes, ((22, 2), (2, 2), (0, 0)), constant_values=255))
    ImageDraw.Draw(picture).text((4, 3), title, "black", ImageFont.load_default(14))
    return np.asarray(picture)


def varied(
    name: str, values: Sequence[Any], paint: gk.Material = PAINT, scene: gk.Scene = FLASH
) -> list[Codes]:
    titles = (f"{value:g}" if isinstance(value, float) else value for value in values)
    return [
        tile(paint.replace(**{name: value}), scene, f"{name} = {title}")
        for value, title in zip(values, titles, strict=True)
    ]


def spheres(names: str, scene: gk.Scene, tone_curve: str) -> list[list[Codes]]:
    return [[display_codes(gk.render(name, scene), 0, tone_curve) for name in names.split()]]


def draw_fit() -> None:
    photograph = gk.simulate_flash(density=2e7, width=448, height=336)
    render = gk.fit(gk.Capture.flash(photograph, fov_deg=50)).render()
    sides = {"Simulated photograph": photograph, "Fitted render": render}
    save("fitting.jpg", [[titled(display_codes(side), title) for title, side in sides.items()]])


def main() -> None:
    draw_fit()

    studio = gk.Scene(width=480, samples=96, supersample=2)
    save("materials.jpg", spheres("metallic_paint glitter snow velvet", studio, "clip"))

    lamp = gk.DistantLight((-0.55, 0.55, 0.6), 1.1, radius_deg=1.5)
    studio = gk.Scene(width=384, uv_width=0.75, lights=[lamp], environment="studio", samples=48)
    presets = "silver_car_paint red_car_paint pearl_paint coarse_glitter fresh_snow"
    save("flakes.jpg", spheres(presets, studio, "neutral"))

    flash = gk.Scene(shape="plane", width=240, tilt_deg=12, lights=[gk.PointLight(intensity=0.5)])
    red = gk.preset("red_car_paint", flakes_per_mm2=600)
    save("flakes_zoom.jpg", [[tile(red, flash, f"zoom = {zoom}", zoom) for zoom in (1, 4, 16, 64)]])

    statistics = [
        varied("alpha", (0.1, 0.2, 0.4, (0.4, 0.1))),
        varied("tail", (0, 0.5, 1, 2)),
        varied("density", (1e6, 1e7, 1e8, 1e9)),
        varied("size_spread", (0, 1, 2, 5)),
        varied("glint_angle_deg", (0.2, 0.5, 1, 4)),
    ]
    save("flakes_statistics.jpg", statistics)
    wide = CLOSE_UP.replace(diameter=0.08, density=400)
    appearance = [
        varied("sparkle", (0, 0.1, 0.4, 1)),
        varied("light_radius_deg", (0, 2, 6, 20), PAINT.replace(density=2e6)),
        varied("sparkle_tint", (0, 0.3, 0.6, 1)),
        varied("diameter", (0, 0.01, 0.02, 0.04), CLOSE_UP, LONG_LENS),
        [
            *varied("shape", ("round", "hexagonal", "irregular"), wide, LONG_LENS),
            *varied("seed", (1,), wide, LONG_LENS),
        ],
    ]
    save("flakes_appearance.jpg", appearance)


if __name__ == "__main__":
    main()
