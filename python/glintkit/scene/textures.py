"""Parameter maps and environments, from files or arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.images import image_files
from glintkit.images.encoding import Pixels, is_quantised, plain_space, to_linear


def _colors(source: Any, greatest: float) -> Pixels:
    """Reads linear RGB. Colours outside the gamut of sRGB are clipped to [0, `greatest`]."""
    stored = image_files.stored_of(source, _core.check_image_size)
    space = plain_space("linear", "as given")
    if stored.pixels.dtype.kind == "f" or is_quantised(stored.pixels):
        try:
            space = stored.tagged_space() or plain_space("srgb", "as no tag says otherwise")
        except ValueError as error:
            raise ValueError(f"{source}: {error}; convert it to sRGB") from None
    colors = to_linear(stored.color, space)
    if space.to_srgb is not None:
        colors = np.clip(colors, 0, greatest)
    return np.broadcast_to(colors, (*colors.shape[:2], 3))


def as_map(name: str, source: Any) -> Pixels:
    """Colours follow their file's tags, and data ignores them. 8 and 16 bits span 0 to 1."""
    if name.endswith(("color", "f0")):
        return _colors(source, greatest=1)
    stored = image_files.stored_of(source, _core.check_image_size)
    pixels = stored.color
    if is_quantised(pixels) and name.endswith(("density", "_deg")):
        raise ValueError(f"the map of {name} must hold floats, since {pixels.dtype} spans 0 to 1")
    values = to_linear(pixels, plain_space("linear", "as data"))
    if name == "normal":
        return _normals(values, is_quantised(pixels))
    if np.ptp(values, axis=2).max() > 0.02:
        raise ValueError(f"the map of {name} must be grey, but its channels differ")
    return values[..., values.shape[2] // 2]


def _normals(values: Pixels, is_unsigned: bool) -> Pixels:
    if values.shape[2] != 3:
        raise ValueError("the map of normal must have three channels")
    # A float file may hold either form, and only one of them has unit length.
    forms = [2 * values - 1, *([] if is_unsigned else [values])]
    normals = min(forms, key=lambda form: np.abs(np.linalg.norm(form, axis=2) - 1).mean())
    if (normals[..., 2] < -0.01).any():
        raise ValueError("the map of normal points into the surface; give one in tangent space")
    return np.asarray(np.maximum(normals, np.array([-np.inf, -np.inf, 1e-3], np.float32)))


def as_environment(source: Any) -> Pixels:
    return _colors(source, greatest=np.inf)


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
