"""Draws a photograph beside its fitted render, and the statistics that were matched."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray

from glintkit.fitting.findings import Findings
from glintkit.fitting.listing import model_text
from glintkit.images.encoding import Pixels, srgb_codes

_PANEL = 720  # the width of a whole image, in pixels
_GAP = 12
_CROP = (_PANEL - _GAP) // 2
_HEADING = 28
_DPI = 100
_PLOTTED = (
    *("brightness", "contrast at 1 px", "contrast at 4 px"),
    *("tails at 1 px", "colour contrast at 1 px"),
)

Display = NDArray[np.uint8]


def _averaged(pixels: NDArray[Any], step: int) -> Pixels:
    """Averages blocks of `step` x `step` pixels in linear light, as standing further back would."""
    height, width = (max(extent // step, 1) for extent in pixels.shape[:2])
    rows = pixels[: height * step].reshape(height, -1, *pixels.shape[1:]).mean(1, dtype=np.float32)
    shrunk: Pixels = rows[:, : width * step].reshape(height, width, -1, pixels.shape[2]).mean(2)
    return shrunk


class PhotographAndRender:
    """A photograph and its render, shown at one exposure."""

    def __init__(self, result: Findings, index: int) -> None:
        self.result, self.facts = result, result.photographs[index]
        self._photograph = result.capture.photographs[index]
        self._sides = (self._photograph.pixels, result.render(index))
        self._blemishes = result.blemishes(index)
        self.height, self.width = self._photograph.pixels.shape[:2]
        self._step = math.ceil(max(self.height, self.width) / _PANEL)
        # A float image has no white of its own, and may be far from 1.
        bright = float(np.nanquantile(self._sides[1][::4, ::4], 0.999))
        self.exposure = 1 if 0.1 < bright <= 1 else 1 / max(bright, 1e-30)
        shrunk = [_averaged(side, self._step) for side in self._sides]
        self.wholes = [self._shown(side) for side in shrunk]
        self.side = min(_CROP, self.width // 4, self.height // 4)
        self.places = self._places(shrunk[1].mean(2))

    def _shown(self, pixels: Pixels) -> Display:
        shown = srgb_codes(pixels * self.exposure)
        return np.broadcast_to(shown, (*pixels.shape[:2], 3)).copy()

    def _places(self, brightness: Pixels) -> list[tuple[int, int]]:
        """The corners of two squares within the mask: a bright one, and a middling one."""
        mask, side, step = self._photograph.mask, self.side, self._step
        squares = []
        for y in range(0, self.height - side + 1, side // 2):
            for x in range(0, self.width - side + 1, side // 2):
                used = 1 if mask is None else mask[y : y + side : 4, x : x + side : 4].mean()
                box = brightness[
                    y // step : (y + side) // step + 1, x // step : (x + side) // step + 1
                ]
                squares.append((used, box.mean(), x, y))
        most_used = max(squares)[0]
        ranked = sorted(square for square in squares if square[0] >= most_used)
        return [ranked[int(share * len(ranked))][2:] for share in (0.9, 0.6)]

    def crops(self, place: tuple[int, int]) -> list[Display]:
        x, y = place
        return [self._shown(side[y : y + self.side, x : x + self.side]) for side in self._sides]

    def left_out(self) -> Display:
        """The photograph in grey: blue where masked, red where clipped, yellow where blemished."""
        pixels, mask = self._photograph.pixels[:: self._step, :: self._step], self._photograph.mask
        shown = self._shown(pixels.mean(2, keepdims=True))
        unused = ~np.isfinite(pixels).all(2)
        if mask is not None:
            unused |= mask[:: self._step, :: self._step] == 0
        shown[unused] = shown[unused] // 3 + np.array([20, 60, 150], np.uint8)
        shown[(pixels >= self.facts["clipping_level"]).any(2) & ~unused] = (230, 40, 40)
        shown[self._blemishes[:: self._step, :: self._step]] = (250, 210, 40)
        return shown


def comparison(pair: PhotographAndRender) -> Figure:
    whole = min(_PANEL * pair.height // pair.width, _PANEL)
    size = (2 * _PANEL + 3 * _GAP, whole + _CROP + 3 * _HEADING + _GAP)
    figure = Figure(figsize=(size[0] / _DPI, size[1] / _DPI), dpi=_DPI)
    title = f"Status {pair.result.status}. {model_text(pair.result)}"
    figure.suptitle(title, y=1 - 6 / size[1], fontsize=11)

    def panel(box: tuple[int, int, int, int], heading: str) -> Axes:
        left, bottom, across, up = np.divide(box, size * 2)
        axes = figure.add_axes((left, bottom, across, up))
        axes.set_title(heading, fontsize=10, pad=4, parse_math=False)
        axes.set_axis_off()
        return axes

    for column, heading in enumerate((f"Photograph: {pair.facts['name']}", "Fitted render")):
        left = _GAP + column * (_PANEL + _GAP)
        axes = panel((left, _GAP + _CROP + _HEADING, _PANEL, whole), heading)
        axes.imshow(pair.wholes[column], extent=(0, pair.width, pair.height, 0))
        for i, place in enumerate(pair.places):
            axes.add_patch(
                Rectangle(place, pair.side, pair.side, fill=False, color="orange", linewidth=0.6)
            )
            box = (left + i * (_CROP + _GAP), _GAP, _CROP, _CROP)
            panel(box, f"{pair.side} pixels from {place}").imshow(
                pair.crops(place)[column], interpolation="nearest"
            )
    return figure


def statistics(result: Findings) -> Figure:
    """Measured points and fitted lines, by angle, in one colour for each photograph."""
    figure = Figure(figsize=(12, 3.2), dpi=_DPI)
    figure.subplots_adjust(0.06, 0.16, 0.99, 0.9, wspace=0.35)
    matched = {row["name"] for each in result.photographs for row in each["statistics"]}
    names = [name for name in _PLOTTED if name in matched]
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for index, photograph in enumerate(result.photographs):
            rows = [row for row in photograph["statistics"] if row["name"] == name]
            angle, measured, fitted, deviation = (
                np.array([row[key] for row in rows], float)
                for key in ("angle_deg", "measured", "fitted", "deviation")
            )
            color = f"C{index}"
            axes.plot(angle, fitted, "_-", color=color, linewidth=1, markersize=9)
            axes.errorbar(
                angle, measured, 2 * deviation * measured, fmt="o", color=color, markersize=3
            )
        axes.set(title=name.capitalize(), xlabel="Half-vector angle (degrees)", yscale="log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.minorticks_off()
    return figure
