"""The field of view, the exposure and the colour space, from a photograph's EXIF."""

import io
import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, BinaryIO

_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_RESOLUTION_UNITS_MM = {2: 25.4, 3: 10, 4: 1}
_SENSOR_SHAPES = (4 / 3, 3 / 2)
_UNSTATED = "is not in the photograph's EXIF"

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
        except Exception:  # what Pillow raises depends on the damage, and on its version
            return {}
    return {ExifTags.TAGS.get(number, ""): value for number, value in numbered.items()}


def tags_of_block(block: bytes | None, xmp: bytes | None = None) -> Tags:
    tags = tags_of_tiff(io.BytesIO((block or b"").removeprefix(b"Exif\0\0")))
    return {**tags, "XMLPacket": xmp}


def _number(tags: Tags, *names: str) -> float:
    """The first of the named tags whose value is positive and of a sane size, or else 0."""
    values = (tags.get(name) for name in names)
    firsts = (value[0] if isinstance(value, tuple) and value else value for value in values)
    numbers = (float(first) for first in firsts if isinstance(first, Real))
    return next((number for number in numbers if 1e-9 < number < 1e9), 0)


def orientation_of(tags: Tags) -> int:
    return int(_number(tags, "Orientation"))


def pixel_aspect_of(tags: Tags) -> float:
    return _number(tags, "PixelAspectRatio") or 1


def color_space_of(tags: Tags) -> str | None:
    code = _number(tags, "ColorSpace")
    # EXIF has no code for Adobe RGB, so cameras mark it as "uncalibrated", with the index R03.
    if code == 2 or (code != 1 and tags.get("InteropIndex") == "R03"):
        return "Adobe RGB"
    return "sRGB" if code == 1 else None


def _focal_px(tags: Tags, size: list[int], is_raw: bool) -> float:
    """The focal length in pixels, or a ValueError with the cause. `size` is (shorter, longer)."""
    names = (("PixelXDimension", "ExifImageWidth"), ("PixelYDimension", "ExifImageHeight"))
    taken = sorted(_number(tags, *each) for each in names)
    # An editor may bring one pair up to date and leave the other.
    stated = [*taken, _number(tags, "ImageWidth"), _number(tags, "ImageLength")]
    taken = taken if all(taken) else [*size]
    equivalent, focal_mm = _number(tags, "FocalLengthIn35mmFilm"), _number(tags, "FocalLength")
    unit = _RESOLUTION_UNITS_MM.get(int(_number(tags, "FocalPlaneResolutionUnit")) or 2, math.inf)
    per_mm = _number(tags, "FocalPlaneXResolution") / unit
    if not (equivalent or (focal_mm and per_mm)):
        raise ValueError(_UNSTATED)
    shape = size[1] / size[0]
    is_whole = any(abs(shape / sensor - 1) < 0.02 for sensor in _SENSOR_SHAPES)
    if abs(shape * taken[0] / taken[1] - 1) > 0.01 or not (is_whole or is_raw):
        raise ValueError("cannot come from EXIF, since the photograph's shape shows a crop")
    # A raw file's tags may be of its preview, and no editor rewrites its pixels.
    if not is_raw and (others := [side for side in stated if side and side not in size]):
        raise ValueError(
            f"cannot come from EXIF, since that gives a side of {max(others):.0f} pixels, so the "
            "photograph may be a crop and not just resized"
        )
    if not is_raw and re.search(r"HasCrop(=.|>)True", str(tags.get("XMLPacket"))):
        raise ValueError("cannot come from EXIF, since the photograph's XMP records a crop")
    # Some makers count the zoom in the focal length, and some do not.
    if _number(tags, "DigitalZoomRatio") > 1.01:
        raise ValueError("cannot come from EXIF, since the photograph has digital zoom")
    if equivalent:
        return equivalent * math.hypot(*size) / _FULL_FRAME_DIAGONAL_MM
    # An editor that resizes keeps the sensor's pixels to the millimetre, but may lose their number.
    if not is_raw and (tags.get("Software") or not 4.5 < taken[1] / per_mm < 60):
        raise ValueError("cannot come from EXIF, since the photograph may have been resized")
    return focal_mm * per_mm * size[1] / taken[1]


@dataclass(frozen=True)
class Exif:
    focal_px: float | None = None
    """The focal length, in this image's pixels."""
    exposure: float | None = None
    """Seconds x ISO / f-number squared."""
    focal_doubt: str = _UNSTATED
    """Why there is no `focal_px`, as said of the field of view."""

    @classmethod
    def of(cls, tags: Tags, width: int, height: int, is_raw: bool = False) -> "Exif":
        # A manual lens reports no aperture, and a lab camera no ISO.
        iso = _number(tags, "PhotographicSensitivity", "ISOSpeedRatings") or 100
        exposure = _number(tags, "ExposureTime") * iso / (_number(tags, "FNumber") or 1) ** 2
        try:
            return cls(_focal_px(tags, sorted((width, height)), is_raw), exposure or None)
        except ValueError as doubt:
            return cls(None, exposure or None, str(doubt))
