"""What a file says of its pixels, where OpenImageIO drops it, guesses it or gets it wrong."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from glintkit.images import exif
from glintkit.images.color_tags import ColorTags


@dataclass(frozen=True)
class Header:
    colors: ColorTags = field(default_factory=ColorTags)
    tags: exif.Tags = field(default_factory=dict)
    """They replace OpenImageIO's."""
    gains: tuple[float, ...] = ()
    """What each channel was multiplied by before it was stored."""
    edits: Mapping[bytes, bytes] = field(default_factory=dict)
    """Bytes to replace, for OpenImageIO to give the pixels as they are stored."""


def _opened(plugin: Any, path: Path) -> Any:
    """Unlike Image.open, this takes an image of any size, and leaves its EXIF unparsed."""

    class WithoutExif(plugin):  # type: ignore[misc]
        def getexif(self) -> dict[int, Any]:
            return {}

    try:
        with warnings.catch_warnings(action="ignore"), WithoutExif(path) as image:
            return image
    except (SyntaxError, OSError) as error:
        raise ValueError(f"its header is damaged: {error}") from None


def of_png(path: Path) -> Header:
    """OpenImageIO reports an untagged PNG as sRGB, and drops its cHRM and parts of EXIF."""
    from PIL.PngImagePlugin import PngImageFile

    info = _opened(PngImageFile, path).info
    white_first = info.get("chromaticity")
    colors = ColorTags(
        icc_profile=info.get("icc_profile"),
        is_srgb="srgb" in info,
        gamma=1 / info["gamma"] if info.get("gamma") else None,
        chromaticities=white_first and white_first[2:] + white_first[:2],
    )
    return Header(colors, exif.tags_of_block(info.get("exif"), info.get("xmp")))


def of_jpeg(path: Path) -> Header:
    """OpenImageIO takes an orientation from a comment, and applies a gain map if it sees one."""
    from PIL.JpegImagePlugin import JpegImageFile

    image = _opened(JpegImageFile, path)
    tags = {"Orientation": 1, **exif.tags_of_block(image.info.get("exif"), image.info.get("xmp"))}
    # XMP describes a gain map, and the multi-picture index says where it is.
    pointers = [body for _, body in image.applist if b"hdrgm" in body or body.startswith(b"MPF\0")]
    return Header(
        ColorTags(icc_profile=image.info.get("icc_profile")),
        tags,
        edits={body: bytes(len(body)) for body in pointers},
    )


def of_tiff(path: Path) -> Header:
    """OpenImageIO drops a TIFF's own colorimetry."""
    with path.open("rb") as file:
        tags = exif.tags_of_tiff(file)
    # Beside EXIF's colour space these only repeat it, or were copied from the camera with it.
    own = {} if exif.color_space_of(tags) else tags
    parts = [own.get("PrimaryChromaticities"), own.get("WhitePoint")]
    numbers = [float(each) for part in parts if isinstance(part, tuple) for each in part]
    colors = ColorTags(
        transfer_table=own.get("TransferFunction"),
        chromaticities=numbers if len(numbers) == 8 else None,
    )
    return Header(colors, tags)
