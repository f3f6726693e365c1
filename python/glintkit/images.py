"""Image files. The library that reads a format is imported only when one is touched."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.files import PathLike, expanded, replacing
from glintkit.formats import exif
from glintkit.formats.camera_raw import RAW_SUFFIXES, read_raw
from glintkit.formats.color_tags import ColorTags
from glintkit.formats.heif import read_heif
from glintkit.formats.image_layout import in_display_window, picture_channels, upright
from glintkit.formats.stored import Handling, SizeCheck, Stored

_TIFF_WHITE_IS_ZERO = 0
_TIFF_RAW = (32803, 34892)


def _as_text(path: PathLike) -> str:
    """OpenImageIO takes no other name."""
    try:
        return str(path).encode().decode()
    except UnicodeEncodeError:
        raise ValueError(f"the name {str(path)!a} is not UTF-8; rename it") from None


def _library() -> Any:
    import OpenImageIO

    # A forked child would have none of its threads, and would wait for them for ever.
    OpenImageIO.attribute("threads", 1)
    OpenImageIO.attribute("exr_threads", -1)
    return OpenImageIO


@contextmanager
def opened(path: PathLike) -> Iterator[Any]:
    oiio = _library()
    Path(path).open("rb").close()  # names a missing or unreadable file as Python does
    options = oiio.ImageSpec()
    options.attribute("oiio:UnassociatedAlpha", 1)
    image = oiio.ImageInput.open(_as_text(path), options)
    if image is None:
        raise ValueError(f"{path} cannot be read as an image: {oiio.geterror()}")
    try:
        yield image
    finally:
        image.close()


def pixels_of(image: Any, channels: range | None = None) -> NDArray[Any]:
    """As (height, width, channels), in the file's own number type."""
    spec = image.spec()
    channels = channels or range(spec.nchannels)
    pixels: NDArray[Any] | None = image.read_image(channels.start, channels.stop, spec.format)
    if pixels is None or image.has_error:
        other = ", or has the run-length coding from before 1991" * (image.format_name() == "hdr")
        raise ValueError(f"the image is damaged{other}: {image.geterror()}")
    return pixels


def _check_color_model(spec: Any) -> None:
    """OpenImageIO gives these a guess at RGB, or calls their numbers RGB."""
    model = spec.getattribute("tiff:ColorSpace") or spec.getattribute("jpeg:ColorSpace")
    if model not in (None, "palette", "YCbCr"):
        raise ValueError(f"its colours are {model}; save it as RGB or grey")
    photometric = spec.getattribute("tiff:PhotometricInterpretation")
    if photometric in _TIFF_RAW:
        raise ValueError("it is camera raw; give it back its own suffix, such as .dng")
    if photometric == _TIFF_WHITE_IS_ZERO and spec.channel_bytes() > 1:
        raise ValueError("it stores white as zero in more than 8 bits; save it with black as zero")


def _header(path: Path, kind: str) -> dict[Any, Any]:
    """OpenImageIO reports an untagged PNG as sRGB, and drops its cHRM and parts of EXIF."""
    from PIL import JpegImagePlugin, PngImagePlugin

    if kind not in ("png", "jpeg"):
        return {}
    plugin = PngImagePlugin.PngImageFile if kind == "png" else JpegImagePlugin.JpegImageFile
    try:
        with plugin(path) as image:  # Image.open would refuse a large image
            return image.info
    except (SyntaxError, OSError) as error:
        raise ValueError(f"its header is damaged: {error}") from None


def _color_tags(spec: Any, header: Mapping[Any, Any], tags: exif.Tags) -> ColorTags:
    profile, white_first = spec.getattribute("ICCProfile"), header.get("chromaticity")
    return ColorTags(
        code_points=spec.getattribute("CICP"),
        icc_profile=header.get("icc_profile") if profile is None else profile.tobytes(),
        is_srgb="srgb" in header,
        gamma=1 / header["gamma"] if header.get("gamma") else None,
        chromaticities=(
            white_first[2:] + white_first[:2]
            if white_first
            else spec.getattribute("chromaticities")
        ),
        exif_space=exif.color_space_of(tags),
    )


def _stored_of(image: Any, path: Path, check_size: SizeCheck, first: Handling | None) -> Stored:
    spec, kind = image.spec(), image.format_name()
    if kind == "openexr":
        check_size(spec.full_width, spec.full_height)
        _core.check_image_size(spec.width, spec.height)
    else:
        check_size(spec.width, spec.height)
    if spec.deep or spec.depth > 1:
        raise ValueError("it is a deep image or a volume; flatten it")
    _check_color_model(spec)
    channels = picture_channels(list(spec.channelnames))
    span = range(min(channels), max(channels) + 1)  # an EXR's other layers may be many
    pixels = pixels_of(image, span)
    if channels != list(span):
        pixels = pixels[..., np.subtract(channels, span.start)]
    if kind == "openexr":
        pixels = in_display_window(pixels, spec)
    header = _header(path, kind)
    tags = {**exif.tags_of_spec(spec), **exif.tags_of_block(header.get("exif"))}
    handling = Handling(kind, spec.get_int_attribute("Orientation", 1)).as_in(first)
    return Stored(
        upright(pixels, handling.orientation),
        _color_tags(spec, header, tags),
        exif.Exif.of(tags, *pixels.shape[1::-1]),
        is_lossy=kind == "hdr",
        pixel_aspect=spec.get_float_attribute("PixelAspectRatio", 1) or 1,
        handling=handling,
    )


def _read_npy(path: Path, check_size: SizeCheck) -> Stored:
    try:
        mapped = Stored.of_array(np.lib.format.open_memmap(path, "r"), check_size)
    except (ValueError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path} cannot be read as an image: {error}") from None
    return replace(mapped, pixels=np.array(mapped.pixels))


def read_stored(path: PathLike, check_size: SizeCheck, first: Handling | None = None) -> Stored:
    """`check_size` sees the width and height before any pixel is read."""
    path = expanded(path)
    if path.suffix.lower() in RAW_SUFFIXES:  # most would open as TIFF, and give a thumbnail
        return read_raw(path, check_size, first)
    if path.suffix.lower() == ".npy":
        return _read_npy(path, check_size)
    with path.open("rb") as file:
        is_heif = file.read(8)[4:] == b"ftyp"  # sharing often renames a HEIC to .jpg, or back
    if is_heif:
        return read_heif(path, check_size)
    with opened(path) as image:
        try:
            return _stored_of(image, path, check_size, first)
        except ValueError as error:
            raise ValueError(f"{path} cannot be used: {error}") from None


def stored_of(source: Any, check_size: SizeCheck, first: Handling | None = None) -> Stored:
    """Of a file or an array."""
    if isinstance(source, str | os.PathLike):
        return read_stored(source, check_size, first)
    return Stored.of_array(np.asarray(source), check_size)


def resized(pixels: NDArray[Any], width: int, height: int) -> NDArray[np.float32]:
    oiio = _library()
    source = oiio.ImageBuf(np.atleast_3d(pixels))
    area = oiio.ROI(0, width, 0, height, 0, 1, 0, source.nchannels)
    smaller = oiio.ImageBufAlgo.resize(source, filtername="triangle", roi=area).get_pixels()
    return np.ascontiguousarray(smaller, np.float32).reshape(height, width, *pixels.shape[2:])


def write(
    path: PathLike, pixels: NDArray[Any], attributes: Mapping[str, float | str] | None = None
) -> None:
    oiio = _library()
    image = oiio.ImageBuf(np.ascontiguousarray(pixels))
    for name, value in (attributes or {}).items():
        image.specmod().attribute(name, value)
    with replacing(path) as partial:
        if not image.write(_as_text(partial)):
            raise OSError(f"{path} could not be written: {image.geterror()}")
