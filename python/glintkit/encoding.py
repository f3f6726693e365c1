"""Between stored pixel values and linear light."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]


def srgb_to_linear(values: Pixels) -> Pixels:
    curve = ((np.maximum(values, 0) + 0.055) / 1.055) ** 2.4
    return np.where(values <= 0.04045, values / 12.92, curve).astype(np.float32)


def linear_to_srgb(values: Pixels) -> Pixels:
    """Clipped to [0, 1], for display."""
    values = np.clip(np.nan_to_num(values), 0, 1)
    curve = 1.055 * values ** (1 / 2.4) - 0.055
    return np.where(values <= 0.0031308, values * 12.92, curve).astype(np.float32)


def choose_encoding(dtype: np.dtype[Any], given: str | None) -> str:
    if dtype.kind != "f" and (dtype.kind != "u" or dtype.itemsize > 2):
        raise ValueError(f"the pixels are {dtype}, but must be uint8, uint16 or floats")
    if given is None and dtype.kind == "u" and dtype.itemsize == 2:
        raise ValueError(
            "16-bit pixels may be linear or sRGB, and the two give different fits; "
            "say which with --encoding linear or --encoding srgb (encoding= in Python)"
        )
    if given not in (None, "srgb", "linear"):
        raise ValueError(f"encoding is '{given}', but must be srgb or linear")
    return given or ("linear" if dtype.kind == "f" else "srgb")


def to_linear(pixels: NDArray[Any], encoding: str) -> Pixels:
    if pixels.dtype.kind == "f":
        floats = np.ascontiguousarray(pixels, np.float32)
        return srgb_to_linear(floats) if encoding == "srgb" else floats
    levels = np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1, dtype=np.float32)
    decoded: Pixels = to_linear(levels, encoding)[pixels]
    return np.ascontiguousarray(decoded)
