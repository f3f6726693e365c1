"""The field of view, the exposure and the colour space, from a photograph's EXIF."""

import io
import math
import struct
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, BinaryIO

_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_RESOLUTION_UNITS_MM = {2: 25.4, 3: 10, 4: 1}

Tags = Mapping[str, Any]
"""By name, as OpenImageIO or Pillow spells it."""


def tags_of_spec(spec: Any) -> Tags:
    return {each.name.removeprefix("Exif:"): each.value for each in spec.extra_attribs}


def tags_of_tiff(file: BinaryIO) -> Tags:
    """An EXIF block is a TIFF without pixels, and most raw files are TIFFs. Others have no tags."""
    from PIL import ExifTags, Image

    exif = Image.Exif()
    with warnings.catch_warnings(action="ignore"):  # of each damaged tag, which is skipped
        try:
            exif.load_from_fp(file)
            numbered = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
            has_interop = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
            numbered |= exif.get_ifd(ExifTags.IFD.Interop) if has_interop else {}
        except (SyntaxError, ValueError, OSError, struct.error):
            return {}
    return {ExifTags.TAGS.get(number, ""): value for number, value in numbered.items()}


def tags_of_block(block: bytes | None) -> Tags:
    return tags_of_tiff(io.BytesIO((block or b"").removeprefix(b"Exif\0\0")))


def _number(tags: Tags, *names: str) -> float:
    """The first that is positive and of a sane size, or 0."""
    values = (tags.get(name) for name in names)
    firsts = (value[0] if isinstance(value, tuple) and value else value for value in values)
    numbers = (float(first) for first in firsts if isinstance(first, Real))
    return next((number for number in numbers if 1e-9 < number < 1e9), 0)


def color_space_of(tags: Tags) -> str | None:
    code = _number(tags, "ColorSpace")
    # EXIF has no code for Adobe RGB, so cameras mark it as "uncalibrated", with the index R03.
    if code == 2 or (code != 1 and tags.get("InteropIndex") == "R03"):
        return "Adobe RGB"
    return "sRGB" if code == 1 else None


@dataclass(frozen=True)
class Exif:
    focal_px: float | None = None
    """The focal length, in this image's pixels."""
    exposure: float | None = None
    """Seconds x ISO / f-number squared."""

    @classmethod
    def of(cls, tags: Tags, width: int, height: int) -> "Exif":
        def tag(*names: str) -> float:
            return _number(tags, *names)

        size: list[float] = sorted((width, height))
        taken = sorted(
            (tag("PixelXDimension", "ExifImageWidth"), tag("PixelYDimension", "ExifImageHeight"))
        )
        taken = taken if all(taken) else size
        unit = _RESOLUTION_UNITS_MM.get(int(tag("FocalPlaneResolutionUnit")) or 2)
        if abs(size[0] * taken[1] / (size[1] * taken[0]) - 1) > 0.01:
            focal_px = 0.0  # cropped, by an unknown amount
        elif equivalent := tag("FocalLengthIn35mmFilm"):
            focal_px = equivalent * math.hypot(*size) / _FULL_FRAME_DIAGONAL_MM
        else:
            per_mm = tag("FocalPlaneXResolution") / (unit or math.inf)
            focal_px = tag("FocalLength") * per_mm * size[1] / taken[1]
        # A manual lens reports no aperture, and a lab camera no ISO.
        iso = tag("PhotographicSensitivity", "ISOSpeedRatings") or 100
        exposure = tag("ExposureTime") * iso / (tag("FNumber") or 1) ** 2
        return cls(focal_px or None, exposure or None)
