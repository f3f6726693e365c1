"""Where the picture lies in what OpenImageIO reads: its channels, its window and its way up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# For each EXIF orientation: whether to transpose, and then the steps along rows and columns.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def picture_channels(names: list[str]) -> list[int]:
    """Grey or RGB, and then alpha if there is one. A renderer's "layer.R" may stand for "R"."""
    layers = [name[:-1] for name in names if all(name[:-1] + each in names for each in "RGB")]
    layers = list(dict.fromkeys(layers))
    main = [layer for layer in layers if layer == "" or layer.endswith("Combined.")] or layers
    others = [name for name in names if name != "A"]
    layer = ""
    if "" in main or len(main) == 1:
        layer = min(main)
        chosen = [layer + each for each in "RGB"]
    elif len(others) == 1 or sorted(others) == ["X", "Y", "Z"]:
        chosen = sorted(others)
    elif "RY" in names:
        raise ValueError("its colours are luminance and chroma; save it as RGB")
    elif "Y" in names and not layers:
        chosen = ["Y"]
    else:
        raise ValueError(f"it is unclear which of its channels are the picture: {', '.join(names)}")
    return [names.index(name) for name in [*chosen, layer + "A"] if name in names]


def in_display_window(pixels: NDArray[Any], spec: Any) -> NDArray[Any]:
    """An EXR's frame. It is transparent where the data window leaves it empty."""
    left, top = spec.x - spec.full_x, spec.y - spec.full_y
    inside = pixels[
        max(-top, 0) : max(spec.full_height - top, 0),
        max(-left, 0) : max(spec.full_width - left, 0),
    ]
    height, width, channels = inside.shape
    if inside.size == 0:
        raise ValueError("its data window lies outside its display window, so it shows nothing")
    if (height, width) == (spec.full_height, spec.full_width):
        return inside
    framed = np.zeros((spec.full_height, spec.full_width, channels + channels % 2), pixels.dtype)
    filled = framed[max(top, 0) :, max(left, 0) :][:height, :width]
    filled[..., -1] = 1
    filled[..., :channels] = inside
    return framed


def unassociated(pixels: NDArray[Any]) -> NDArray[Any]:
    """Divides the colours by their alpha, which is the last channel."""
    is_float = pixels.dtype.kind == "f"
    opaque = 1 if is_float else np.iinfo(pixels.dtype).max
    is_partial = (pixels[..., -1] > 0) & (pixels[..., -1] < opaque)
    colors = pixels[is_partial, :-1] * (opaque / pixels[is_partial, -1:].astype(np.float32))
    pixels[is_partial, :-1] = colors if is_float else np.minimum(colors.round(), opaque)
    return pixels


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    transposed, down, across = _ORIENTATIONS.get(orientation, (False, 1, 1))
    return (pixels.transpose(1, 0, 2) if transposed else pixels)[::down, ::across]
