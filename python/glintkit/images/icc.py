"""ICC profiles that consist of curves and primaries, as those of photographs do.

Pillow reads a profile, but applies it only to 8 bits and hides its curves, so those are read here.
"""

import io
import struct
from typing import Any

import numpy as np

from glintkit.images import primaries
from glintkit.images.encoding import ColorSpace, Curve, Pixels, power, sampled

_DAMAGED = "its ICC profile is damaged"
_TAG_TABLE = 128
_PARAMETER_COUNTS = {0: 1, 1: 3, 2: 4, 3: 5, 4: 7}


def _tags(profile: bytes) -> dict[bytes, memoryview]:
    (count,) = struct.unpack_from(">I", profile, _TAG_TABLE)
    entries = (struct.unpack_from(">4sII", profile, _TAG_TABLE + 4 + 12 * i) for i in range(count))
    return {name: memoryview(profile)[start : start + size] for name, start, size in entries}


def _sampled(tag: memoryview) -> Curve:
    (count,) = struct.unpack_from(">I", tag, 8)
    table = np.array(struct.unpack_from(f">{count}H", tag, 12))
    if count < 2:
        return power(float(table[0]) / 256 if count else 1)
    return sampled(table / 65535)


def _parametric(tag: memoryview) -> Curve:
    """Each of the five kinds is a case of (a x + b)^g + e from d up, and c x + f below it."""
    (kind,) = struct.unpack_from(">H", tag, 8)
    if kind not in _PARAMETER_COUNTS:
        raise ValueError(f"its ICC profile has a curve of the unknown kind {kind}")
    given = [each / 65536 for each in struct.unpack_from(f">{_PARAMETER_COUNTS[kind]}i", tag, 12)]
    raised = power(given[0])
    if kind == 0:
        return raised
    a, b, c, d, e, f = [*given[1:], 0, 0, 0, 0][:6]
    if kind < 3:
        c, d, e = 0, -np.inf, c
    return lambda x: np.where(x >= d, raised(np.maximum(a * x + b, 0)) + e, c * x + f)


def _curve(tag: memoryview) -> Curve:
    read = {b"curv": _sampled, b"para": _parametric}.get(bytes(tag[:4]))
    if read is None:
        raise ValueError("its ICC profile has a curve of an unknown type")
    curve = read(tag)
    with np.errstate(all="ignore"):
        light: Pixels = curve(np.linspace(0, 1, 256, dtype=np.float32))
    if not (np.all(np.abs(light) < 100) and np.diff(light).min() > -1e-3 and light[-1] > light[0]):
        raise ValueError("its ICC profile has a curve that does not rise from black to white")
    return curve


def _color_space(header: Any, tags: dict[bytes, memoryview]) -> ColorSpace:
    model, name = header.xcolor_space.strip(), header.profile_description or "unnamed"
    if model not in ("RGB", "GRAY"):
        raise ValueError(f"its ICC profile, {name}, is for {model}, and not RGB or grey")
    names = [b"kTRC"] if model == "GRAY" else [b"rTRC", b"gTRC", b"bTRC"]
    if header.connection_space.strip() != "XYZ" or not all(each in tags for each in names):
        raise ValueError(f"its ICC profile, {name}, has look-up tables, not curves and primaries")
    to_srgb = None
    if model == "RGB":
        colorants = [header.red_colorant, header.green_colorant, header.blue_colorant]
        if not all(colorants):
            raise ValueError(_DAMAGED)
        to_srgb = primaries.from_xyz_columns(np.transpose([xyz for xyz, _ in colorants]))
    curves = tuple(_curve(tags[each]) for each in names)
    return ColorSpace(f"the file's ICC profile says: {name}", curves, to_srgb)


def read_profile(profile: bytes) -> ColorSpace:
    from PIL import ImageCms

    try:
        return _color_space(ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile, _tags(profile))
    except (OSError, struct.error, UnicodeError):
        raise ValueError(_DAMAGED) from None
