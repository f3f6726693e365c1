"""The header of a Radiance HDR file. OpenImageIO decodes its pixels, but applies none of it."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glintkit.images.color_tags import ColorTags
from glintkit.images.header import Header

_LONGEST_HEADER = 1 << 20
_HEADER = re.compile(rb"(.*?\n)\r?\n([-+][XY]) +\d+ +([-+][XY])", re.DOTALL)
_XYZE, _RGBE = b"FORMAT=32-bit_rle_xyze", b"FORMAT=32-bit_rle_rgbe"
_LUMENS_PER_WATT = 179  # XYZE is in candelas, where RGBE is in watts
# The directions of the scanlines' order and of their pixels, for EXIF's orientations 1 to 8.
_AXES = (b"-Y+X", b"-Y-X", b"+Y-X", b"+Y+X", b"+X-Y", b"-X-Y", b"-X+Y", b"+X+Y")


def _stated(lines: bytes, name: str, count: int) -> NDArray[np.float64]:
    """Returns a row of `count` numbers for each header line that starts with `name`=.

    An indented line describes an earlier file, and a line of zeros means unknown. Both are skipped.
    """
    found = re.findall(rf"^{name}=(.*)", lines.decode("latin-1"), re.MULTILINE)
    try:
        rows = np.array([line.split()[:count] for line in found], float).reshape(len(found), count)
    except ValueError:
        rows = np.full((1, count), math.nan)
    rows = rows[rows.any(1)]
    if not np.isfinite(rows).all() or (name != "PRIMARIES" and (rows <= 0).any()):
        raise ValueError(f"its {name} line is damaged")
    return rows


def of_radiance(path: Path) -> Header:
    with path.open("rb") as file:
        found = _HEADER.match(file.read(_LONGEST_HEADER))
    if not found or found[2] + found[3] not in _AXES:
        raise ValueError("its header is damaged: it gives no resolution")
    lines, is_xyz = found[1], _XYZE in found[1].splitlines()
    gains = _stated(lines, "EXPOSURE", 1).prod() * _stated(lines, "COLORCORR", 3).prod(0)
    gains *= _LUMENS_PER_WATT if is_xyz else 1
    chromaticities = next(reversed(_stated(lines, "PRIMARIES", 8).tolist()), None)
    gamma = float(_stated(lines, "GAMMA", 1).prod())
    gains **= 1 / gamma
    if not (np.abs(np.log2(gains)) < 100).all():
        raise ValueError("its EXPOSURE and COLORCORR lines are beyond the range of floats")
    tags = {
        "Orientation": _AXES.index(found[2] + found[3]) + 1,
        "PixelAspectRatio": 1 / _stated(lines, "PIXASPECT", 1).prod(),
    }
    return Header(
        ColorTags(
            gamma=None if gamma == 1 else gamma, chromaticities=chromaticities, is_xyz=is_xyz
        ),
        tags,
        tuple(gains),
        {lines: lines.replace(_XYZE, _RGBE)} if is_xyz else {},
    )
