"""Image files. The library that reads a format is imported only when one is touched."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.common.checks import errors_prefixed
from glintkit.images import exif, header
from glintkit.images.camera_raw import RAW_SUFFIXES, read_raw
from glintkit.images.color_tags import ColorTags
from glintkit.images.heif import read_heif
from glintkit.images.image_layout import in_display_window, picture_channels, unassociated, upright
from glintkit.images.radiance import of_radiance
from glintkit.images.stored import CameraChoices, SizeCheck, StoredImage
from glintkit.io.inputs import input_path
from glintkit.io.outputs import replacing
from glintkit.io.paths import PathLike

_TIFF_WHITE_IS_ZERO = 0
_TIFF_RAW = (32803, 34892)
_TIFF_PREVIEW = 1
_HEADERS = {
    b"\x89PNG": header.of_png,
    b"\xff\xd8": header.of_jpeg,
    b"#?": of_radiance,
    **dict.fromkeys((b"II*", b"II+", b"MM\0"), header.of_tiff),
}


def _as_text(path: PathLike) -> str:
    """OpenImageIO takes only names that are valid UTF-8."""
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
def opened(path: PathLike, edits: Mapping[bytes, bytes] | None = None) -> Iterator[Any]:
    """`edits` are made in a temporary copy, since OpenImageIO reads only files."""
    oiio, source = _library(), Path(path)
    source.open("rb").close()  # names a missing or unreadable file as Python does
    options = oiio.ImageSpec()
    options.attribute("oiio:UnassociatedAlpha", 1)
    options.attribute("oiio:missingcolor", "")  # OPENIMAGEIO_OPTIONS may have damage filled in
    with ExitStack() as stack:
        if edits:
            data = source.read_bytes()
            for old, new in edits.items():
                data = data.replace(old, new, 1)
            source = Path(stack.enter_context(tempfile.TemporaryDirectory())) / source.name
            source.write_bytes(data)
        image = oiio.ImageInput.open(_as_text(source), options)
        if image is None:
            raise ValueError(f"{path} cannot be read as an image: {oiio.geterror()}")
        stack.callback(image.close)
        yield image


def pixels_of(image: Any, channels: range | None = None) -> NDArray[Any]:
    """Reads the pixels as (height, width, channels), in the file's own number type."""
    spec = image.spec()
    channels = channels or range(spec.nchannels)
    pixels: NDArray[Any] | None = image.read_image(
        image.current_subimage(), 0, channels.start, channels.stop, spec.format
    )
    if pixels is None or image.has_error:
        other = ", or has the run-length coding from before 1991" * (image.format_name() == "hdr")
        raise ValueError(f"the image is damaged{other}: {image.geterror()}")
    return pixels


def _check_color_model(spec: Any) -> None:
    """Refuses colour models, such as CMYK, that OpenImageIO guesses at or mistakes for RGB."""
    model = spec.getattribute("tiff:ColorSpace") or spec.getattribute("jpeg:ColorSpace")
    if model not in (None, "palette", "YCbCr"):
        raise ValueError(f"its colours are {model}; save it as RGB or grey")
    photometric = spec.getattribute("tiff:PhotometricInterpretation")
    if photometric in _TIFF_RAW:
        raise ValueError("it is camera raw; give it back its own suffix, such as .dng")
    if photometric == _TIFF_WHITE_IS_ZERO and spec.channel_bytes() > 1:
        raise ValueError("it stores white as zero in more than 8 bits; save it with black as zero")


def _color_tags(image: Any, own: ColorTags, tags: exif.Tags, channels: list[int]) -> ColorTags:
    spec = image.spec()
    profile = spec.getattribute("ICCProfile")
    # For most other formats, OpenImageIO's name is a guess.
    is_named = image.format_name() in ("dpx", "cineon", "targa")
    return replace(
        own,
        code_points=spec.getattribute("CICP"),
        icc_profile=own.icc_profile if profile is None else profile.tobytes(),
        name=spec.get_string_attribute("oiio:ColorSpace" if is_named else "colorInteropID"),
        is_xyz=own.is_xyz or [spec.channelnames[i] for i in channels[:3]] == ["X", "Y", "Z"],
        chromaticities=own.chromaticities or spec.getattribute("chromaticities"),
        exif_space=exif.color_space_of(tags),
    )


def _as_in_tiff(pixels: NDArray[Any], spec: Any, tags: exif.Tags) -> NDArray[Any]:
    orientation = spec.get_int_attribute("Orientation", 1)
    # libtiff converts these to RGB, and then does an orientation's mirroring but not its turn.
    is_jpeg = spec.get_string_attribute("compression") in ("jpeg", "ojpeg")
    if spec.getattribute("tiff:ColorSpace") == "YCbCr" or (is_jpeg and spec.nchannels != 3):
        pixels = upright(pixels, orientation - 4 if orientation > 4 else orientation)
    is_associated = pixels.shape[2] in (2, 4) and tags.get("ExtraSamples") in (1, (1,))
    return unassociated(pixels) if is_associated else pixels


def _stored_of(
    image: Any, own: header.Header, check_size: SizeCheck, first: CameraChoices | None
) -> StoredImage:
    while image.spec().get_int_attribute("tiff:subfiletype") & _TIFF_PREVIEW:
        if not image.seek_subimage(image.current_subimage() + 1, 0):
            raise ValueError("it shows only a preview; if it is camera raw, give it its own suffix")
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
    if kind == "tiff":
        pixels = _as_in_tiff(pixels, spec, own.tags)
    if own.gains:
        pixels /= np.array(own.gains, np.float32)
    tags = {**exif.tags_of_spec(spec), **own.tags}
    handling = CameraChoices(kind, exif.orientation_of(tags)).as_in(first)
    return StoredImage(
        upright(pixels, handling.orientation),
        _color_tags(image, own.colors, tags, channels),
        exif.Exif.of(tags, *pixels.shape[1::-1]),
        is_lossy=kind == "hdr" or spec.get_string_attribute("compression")[:3] in ("dwa", "b44"),
        pixel_aspect=exif.pixel_aspect_of(tags),
        handling=handling,
    )


def _read_npy(path: Path, check_size: SizeCheck) -> StoredImage:
    try:
        mapped = StoredImage.of_array(np.lib.format.open_memmap(path, "r"), check_size)
    except (ValueError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path} cannot be read as an image: {error}") from None
    return replace(mapped, pixels=np.array(mapped.pixels))


def read_stored(
    path: PathLike, check_size: SizeCheck, first: CameraChoices | None = None
) -> StoredImage:
    """`check_size` sees the width and height before any pixel is read."""
    path = input_path(path)
    if path.suffix.lower() in RAW_SUFFIXES:  # most would open as TIFF, and give a thumbnail
        return read_raw(path, check_size, first)
    if path.suffix.lower() == ".npy":
        return _read_npy(path, check_size)
    with path.open("rb") as file:
        start = file.read(8)
    if start[4:] == b"ftyp":  # sharing often renames a HEIC to .jpg, or back
        return read_heif(path, check_size)
    unusable = f"{path} cannot be used"
    with errors_prefixed(unusable):
        headers = (read(path) for magic, read in _HEADERS.items() if start.startswith(magic))
        own = next(headers, header.Header())
    with opened(path, own.edits) as image, errors_prefixed(unusable):
        return _stored_of(image, own, check_size, first)


def stored_of(
    source: Any, check_size: SizeCheck, first: CameraChoices | None = None
) -> StoredImage:
    """Reads `source` if it names a file, and otherwise takes it as an array of pixels."""
    if isinstance(source, str | os.PathLike):
        return read_stored(source, check_size, first)
    return StoredImage.of_array(np.asarray(source), check_size)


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
