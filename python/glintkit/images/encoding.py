"""Between stored pixel values and linear light."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit.images.primaries import Matrix

Pixels = NDArray[np.float32]
Curve = Callable[[Pixels], Pixels]

_BAND_ROWS = 64  # keeps the temporaries of a large image small


def linear(values: Pixels) -> Pixels:
    return values


def power(exponent: float) -> Curve:
    if not 0.1 <= exponent <= 10:
        raise ValueError(f"its gamma is {exponent:g}, but must be from 0.1 to 10")
    return lambda values: np.copysign(np.abs(values) ** exponent, values)


def sampled(table: NDArray[Any]) -> Curve:
    """The curve through `table`, which holds the light at even steps of the value from 0 to 1."""
    places = np.linspace(0, 1, len(table))
    return lambda values: np.interp(values, places, table).astype(np.float32)


def srgb_to_linear(values: Pixels) -> Pixels:
    curve = ((np.maximum(values, 0) + 0.055) / 1.055) ** 2.4
    return np.where(values <= 0.04045, values / 12.92, curve).astype(np.float32)


def linear_to_srgb(values: Pixels) -> Pixels:
    """Clipped to [0, 1], for display."""
    values = np.clip(np.nan_to_num(values), 0, 1)
    curve = 1.055 * values ** (1 / 2.4) - 0.055
    return np.where(values <= 0.0031308, values * 12.92, curve).astype(np.float32)


def srgb_codes(values: Pixels) -> NDArray[np.uint8]:
    return np.round(255 * linear_to_srgb(values)).astype(np.uint8)


def bt709_to_linear(values: Pixels) -> Pixels:
    curve = ((np.maximum(values, 0) + 0.099) / 1.099) ** (1 / 0.45)
    return np.where(values < 0.081, values / 4.5, curve).astype(np.float32)


def pq_to_linear(values: Pixels) -> Pixels:
    """BT.2100's curve, in units of its reference white, 203 of 10,000 cd/m2."""
    root = np.clip(values, 0, 1, dtype=np.float64) ** (1 / 78.84375)
    share = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return np.asarray(share ** (1 / 0.1593017578125) * 10_000 / 203, np.float32)


def hlg_to_linear(values: Pixels) -> Pixels:
    """BT.2100's scene light, in units of its reference white, the signal 0.75."""
    upper = (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return (np.where(values <= 0.5, values**2 / 3, upper) / 0.26496256).astype(np.float32)


@dataclass(frozen=True, eq=False)
class ColorSpace:
    name: str
    """The space and the evidence for it, worded to follow "Pixels are read as"."""
    curves: tuple[Curve, ...]
    """One for all channels, or one for each."""
    to_srgb: Matrix | None = None

    @property
    def encoding(self) -> str:
        """Any curve counts as "srgb", which tells the fit to expect a camera's tone curve too."""
        ramp = np.linspace(0, 1, 65, dtype=np.float32)
        is_linear = all(np.abs(curve(ramp) - ramp).max() < 2e-4 for curve in self.curves)
        return "linear" if is_linear else "srgb"


def plain_space(encoding: str, reason: str) -> ColorSpace:
    if encoding == "srgb":
        return ColorSpace(f"sRGB, {reason}", (srgb_to_linear,))
    if encoding == "linear":
        return ColorSpace(f"linear with sRGB primaries, {reason}", (linear,))
    raise ValueError(f"encoding is '{encoding}', but must be srgb or linear")


def is_quantised(pixels: NDArray[Any]) -> bool:
    return pixels.dtype.kind == "u" and pixels.dtype.itemsize <= 2


def _decoder(curve: Curve, pixels: NDArray[Any]) -> Callable[[NDArray[Any]], Pixels]:
    if is_quantised(pixels):
        return curve(np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1, dtype=np.float32)).take
    return lambda values: curve(values.astype(np.float32))


def _piled_tops(light: Pixels) -> Pixels:
    """Each channel's clipping level: its greatest value if three pixels share it, or infinity."""
    tops = light.max((0, 1), where=np.isfinite(light), initial=0)
    return np.where((tops > 0) & ((light == tops).sum((0, 1)) >= 3), tops, np.inf)


def to_linear(pixels: NDArray[Any], space: ColorSpace, *, keeps_clipping: bool = False) -> Pixels:
    """From (height, width, 1 or 3) to linear light with sRGB primaries. 8 and 16 bits span 0 to 1.

    A change of primaries spreads clipped values over many levels. With `keeps_clipping` they stay
    at one, as if the camera had recorded sRGB, since that is how the fit recognises them.
    """
    matrix = space.to_srgb if pixels.shape[2] == 3 else None
    if matrix is None and space.curves == (linear,) and not is_quantised(pixels):
        return np.ascontiguousarray(pixels, np.float32)
    light = np.empty(pixels.shape, np.float32)
    bands = [slice(top, top + _BAND_ROWS) for top in range(0, len(light), _BAND_ROWS)]
    curves = (space.curves * 3)[: pixels.shape[2]]
    for channel, curve in enumerate(curves):
        decode = _decoder(curve, pixels)
        for band in bands:
            light[band, :, channel] = decode(pixels[band, :, channel])
    if matrix is None:
        return light
    tops = np.full(3, np.inf, np.float32)
    if keeps_clipping:
        whites = np.concatenate([curve(np.ones(1, np.float32)) for curve in curves])
        tops = whites if is_quantised(pixels) else _piled_tops(light)
    for band in bands:
        with np.errstate(invalid="ignore", over="ignore"):
            mixed = light[band] @ matrix.T.astype(np.float32)
        limited = np.where(light[band] >= tops, tops, np.minimum(mixed, tops))
        light[band] = np.where(np.isfinite(mixed), limited, mixed)
    return light
