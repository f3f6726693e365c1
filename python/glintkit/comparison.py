"""Draws a photograph beside its fitted render."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from glintkit.capture import Photograph
from glintkit.encoding import Pixels, linear_to_srgb

_PANEL = 720  # the width of a whole image, in pixels
_GAP = 12
_HEADING = 28
_DPI = 100


def _shrunk(pixels: Pixels) -> Pixels:
    """Averages in linear light, as standing further back would."""
    step = math.ceil(max(pixels.shape[:2]) / _PANEL)
    height, width = (max(extent // step, 1) for extent in pixels.shape[:2])
    rows = pixels[: height * step].reshape(height, -1, *pixels.shape[1:]).mean(1)
    shrunk: Pixels = rows[:, : width * step].reshape(height, width, -1, pixels.shape[2]).mean(2)
    return shrunk


def _crops(width: int, height: int, highlight: tuple[float, float]) -> list[tuple[int, int, int]]:
    """Two squares (x, y, side), near the highlight and further out towards the wider side."""
    side = min((_PANEL - _GAP) // 2, width // 4, height // 4)
    x, y = highlight
    edge = width if x < width / 2 else 0
    top = int(np.clip(y - side / 2, 0, height - side))
    centres = (x + (edge - x) * share for share in (0.25, 0.7))
    return [(int(np.clip(centre - side / 2, 0, width - side)), top, side) for centre in centres]


def comparison(
    photograph: Photograph, render: Pixels, highlight: tuple[float, float], title: str
) -> Figure:
    height, width = render.shape[:2]
    whole, crop = min(_PANEL * height // width, _PANEL), (_PANEL - _GAP) // 2
    size = (2 * _PANEL + 3 * _GAP, whole + crop + 3 * _HEADING + _GAP)
    figure = Figure(figsize=(size[0] / _DPI, size[1] / _DPI), dpi=_DPI)
    figure.suptitle(title, y=1 - 6 / size[1], fontsize=11)
    # Both get one exposure. A float image has no white of its own, and may be far from 1.
    bright = float(np.nanquantile(render[::4, ::4], 0.999))
    exposure = 1 if 0.1 < bright <= 1 else 1 / max(bright, 1e-30)
    crops = _crops(width, height, highlight)

    def show(pixels: Pixels, box: tuple[int, int, int, int], heading: str) -> Axes:
        left, bottom, across, up = np.divide(box, size * 2)
        axes = figure.add_axes((left, bottom, across, up))
        display = np.broadcast_to(linear_to_srgb(pixels * exposure), (*pixels.shape[:2], 3))
        axes.imshow(
            display,
            interpolation="nearest" if box[2] == crop else "auto",
            extent=None if box[2] == crop else (0, width, height, 0),
        )
        axes.set_title(heading, fontsize=10, pad=4, parse_math=False)
        axes.set_axis_off()
        return axes

    columns = ((photograph.pixels, f"Photograph: {photograph.name}"), (render, "Fitted render"))
    for column, (pixels, heading) in enumerate(columns):
        left = _GAP + column * (_PANEL + _GAP)
        axes = show(_shrunk(pixels), (left, _GAP + crop + _HEADING, _PANEL, whole), heading)
        for i, (x, y, side) in enumerate(crops):
            axes.add_patch(Rectangle((x, y), side, side, fill=False, color="orange", linewidth=0.6))
            box = (left + i * (crop + _GAP), _GAP, crop, crop)
            show(pixels[y : y + side, x : x + side], box, f"{side} pixels from x = {x}")
    return figure
