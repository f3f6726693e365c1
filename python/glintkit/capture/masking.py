"""Finds the pixels of a photograph that show the sample."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.capture.description import Sample
from glintkit.capture.photograph import Mask
from glintkit.images import image_files


def sample_mask(sample: Sample, opaque: NDArray[np.bool_]) -> Mask | None:
    """Intersects the opaque pixels, drawn mask, region and corners. None stands for all pixels."""
    if sample.mask is None and not sample.region and not sample.corners and opaque.all():
        return None
    used, (height, width) = opaque.copy(), opaque.shape
    if sample.mask is not None:
        layers = image_files.stored_of(sample.mask, _core.check_photograph_size)
        drawn = layers.color.max(2)
        if drawn.shape != used.shape:
            raise ValueError(
                f"the mask is {drawn.shape[1]} x {drawn.shape[0]} pixels, "
                f"but the photograph is {width} x {height}"
            )
        used &= drawn > drawn.max() / 2
        if layers.alpha is not None:
            used &= layers.alpha > layers.alpha.max() / 2
    x = np.arange(width, dtype=np.float32) + 0.5
    y = np.arange(height, dtype=np.float32)[:, None] + 0.5
    if sample.region:
        left, top, across, down = sample.region
        if min(left, top, across - 1, down - 1, width - left - across, height - top - down) < 0:
            raise ValueError(
                f"the region {list(sample.region)} is x, y, width and height, "
                f"and must lie within the {width} x {height} pixels"
            )
        used &= (x > left) & (x < left + across)
        used &= (y > top) & (y < top + down)
    corners = sample.corners or ()
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        rim = 0.01 * math.hypot(x1 - x0, y1 - y0) ** 2  # blur mixes the edge with what lies beyond
        used &= (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0) + rim
    return used.view(np.uint8)


def opaque_pixels(alpha: NDArray[Any]) -> NDArray[np.bool_]:
    """A pixel that is partly transparent is partly something else."""
    fullest = alpha.max(where=np.isfinite(alpha), initial=0)
    if fullest == 0:
        raise ValueError("every pixel is transparent")
    return np.asarray(alpha >= 0.99 * fullest)
