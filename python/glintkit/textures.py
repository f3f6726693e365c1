"""Parameter maps and environments, from files or arrays."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core, images
from glintkit.encoding import Pixels, to_linear


def _pixels(source: Any) -> NDArray[Any]:
    """As (height, width, 1 or 3)."""
    is_file = isinstance(source, str | os.PathLike)
    pixels = images.read_photograph(source) if is_file else np.asarray(source)
    if pixels.ndim not in (2, 3) or pixels.size == 0 or pixels.dtype.kind not in "fiub":
        raise ValueError(f"an image must hold rows of numbers, but has shape {pixels.shape}")
    _core.check_image_size(*pixels.shape[1::-1])
    pixels = np.atleast_3d(pixels)
    return pixels[..., : 1 if pixels.shape[2] < 3 else 3]


def _is_quantised(pixels: NDArray[Any]) -> bool:
    return pixels.dtype in (np.uint8, np.uint16)


def _decoded(pixels: NDArray[Any], is_color: bool) -> Pixels:
    if not _is_quantised(pixels):
        return pixels.astype(np.float32)
    return to_linear(pixels, "srgb" if is_color else "linear")


def as_map(name: str, source: Any) -> Pixels:
    """Floats are the values. 8 and 16 bits span 0 to 1: as sRGB for colours, and else linearly."""
    pixels = _pixels(source)
    is_color = name.endswith(("color", "f0"))
    if _is_quantised(pixels) and name in ("log_density", "direction_deg"):
        raise ValueError(f"the map of {name} must hold floats, since {pixels.dtype} spans 0 to 1")
    values = _decoded(pixels, is_color)
    if name == "normal":
        return _normals(values, _is_quantised(pixels))
    if is_color:
        return np.broadcast_to(values, (*values.shape[:2], 3))
    if np.ptp(values, axis=2).max() > 0.02:
        raise ValueError(f"the map of {name} must be grey, but its channels differ")
    return values[..., values.shape[2] // 2]


def _normals(values: Pixels, is_quantised: bool) -> Pixels:
    if values.shape[2] != 3:
        raise ValueError("the map of normal must have three channels")
    # A float file may hold either form, and only one of them has unit length.
    forms = [2 * values - 1, *([] if is_quantised else [values])]
    normals = min(forms, key=lambda form: np.abs(np.linalg.norm(form, axis=2) - 1).mean())
    if (normals[..., 2] < -0.01).any():
        raise ValueError("the map of normal points into the surface; give one in tangent space")
    return np.maximum(normals, np.array([-np.inf, -np.inf, 1e-3], np.float32))


def as_environment(source: Any) -> Pixels:
    pixels = _pixels(source)
    return np.broadcast_to(_decoded(pixels, is_color=True), (*pixels.shape[:2], 3))


def studio() -> Pixels:
    """A dark room with three soft boxes, as a latitude-longitude map."""
    around, up = np.meshgrid(np.arange(-179.5, 180), np.arange(89.5, -90, -1))

    def box(longitude: float, latitude: float, width: float, height: float) -> NDArray[Any]:
        across = np.abs((around - longitude + 180) % 360 - 180)
        inside = np.minimum(width / 2 - across, height / 2 - np.abs(up - latitude))
        return np.asarray(np.clip(inside / 3, 0, 1)[..., None])

    room = np.multiply.outer(
        np.interp(up, (-90, -20, 10, 90), (0.1, 0.035, 0.015, 0.12)), (0.9, 0.95, 1)
    )
    boxes = (
        box(115, 10, 14, 60) * (2.4, 2.7, 3.2)
        + box(-70, 20, 16, 60) * (2.4, 2.2, 2)
        + box(0, 62, 110, 18) * 1.2
    )
    return np.asarray(room + boxes, np.float32)
