"""From linear light to the 8-bit codes of a display."""

import numpy as np
from numpy.typing import NDArray

from glintkit.arrays.spaces import Array, to_host
from glintkit.common.checks import check_choice
from glintkit.images.encoding import Curve, Pixels, linear, srgb_codes


def pbr_neutral(light: Pixels) -> Pixels:
    """The Khronos PBR Neutral curve. It keeps hues, and takes ever brighter light towards white."""
    fresnel, shoulder, desaturation = 0.04, 0.76, 0.15
    light = np.clip(np.nan_to_num(light), 0, 1e12)
    colors = np.atleast_3d(light)
    # The toe takes off the grey that a dielectric's surface adds to its colour.
    least = np.minimum(colors.min(-1, keepdims=True), 2 * fresnel)
    colors = colors - (least - least**2 / (4 * fresnel))
    peak = np.maximum(colors.max(-1, keepdims=True), shoulder)
    shown_peak = 1 - (1 - shoulder) ** 2 / (peak + 1 - 2 * shoulder)
    kept = 1 / (1 + desaturation * (peak - shown_peak))
    return np.asarray(shown_peak * (kept * colors / peak + (1 - kept))).reshape(light.shape)


TONE_CURVES: dict[str, Curve] = {"clip": linear, "neutral": pbr_neutral}


def check_tone_curve(name: str, suffix: str = ".png") -> None:
    check_choice("tone_curve", name, TONE_CURVES)
    if suffix == ".exr" and name != "clip":
        raise ValueError("an .exr holds linear light, so it takes no tone curve; write a .png")


def exposed(image: Array, exposure: float) -> Pixels:
    if not abs(exposure) <= 64:
        raise ValueError(f"exposure is {exposure}, but must be from -64 to 64 stops")
    pixels = np.asarray(to_host(image))
    if pixels.dtype.kind != "f":
        raise ValueError(f"the image holds {pixels.dtype}, but must hold linear floats")
    return np.asarray(np.multiply(pixels, 2.0**exposure, dtype=np.float32))


def display_codes(image: Array, exposure: float = 0, tone_curve: str = "clip") -> NDArray[np.uint8]:
    check_tone_curve(tone_curve)
    return srgb_codes(TONE_CURVES[tone_curve](exposed(image, exposure)))
