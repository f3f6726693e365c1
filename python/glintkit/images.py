"""Image files, through OpenImageIO, which is imported only when one is touched."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.exif import Exif
from glintkit.files import PathLike, replacing

_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}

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


@contextmanager
def opened(path: PathLike) -> Iterator[Any]:
    import OpenImageIO as oiio

    Path(path).open("rb").close()  # names a missing or unreadable file as Python does
    options = oiio.ImageSpec()
    options.attribute("oiio:UnassociatedAlpha", 1)
    image = oiio.ImageInput.open(str(path), options)
    if image is None:
        raise ValueError(f"{path} cannot be read as an image: {oiio.geterror()}")
    try:
        yield image
    finally:
        image.close()


def pixels_of(image: Any) -> NDArray[Any]:
    """As (height, width, channels), in the file's own number type."""
    pixels: NDArray[Any] | None = image.read_image(image.spec().format)
    if pixels is None or image.has_error:
        raise ValueError(f"the image is damaged: {image.geterror()}")
    return pixels


def read_photograph(path: PathLike) -> NDArray[Any]:
    """Upright, and still in the file's encoding."""
    return read_tagged(path, _core.check_image_size)[0]


def read_tagged(
    path: PathLike, check_size: Callable[[int, int], None] = _core.check_photograph_size
) -> tuple[NDArray[Any], Exif]:
    if Path(path).suffix.lower() in _RAW_SUFFIXES:
        # Most open as TIFF, and give a thumbnail or the colour mosaic.
        raise ValueError(f"{path} is a camera raw file; develop it to a linear TIFF or EXR first")
    with opened(path) as image:
        spec = image.spec()
        check_size(spec.width, spec.height)
        pixels = pixels_of(image)
        names = list(spec.channelnames)
        if names[:3] != ["R", "G", "B"] and "Y" in names:
            pixels = pixels[..., names.index("Y"), None]
        orientation = spec.get_int_attribute("Orientation", 1)
        exif = Exif.of(spec)
    transposed, down, across = _ORIENTATIONS.get(orientation, (False, 1, 1))
    return (pixels.transpose(1, 0, 2) if transposed else pixels)[::down, ::across], exif


def resized(pixels: NDArray[Any], width: int, height: int) -> NDArray[np.float32]:
    import OpenImageIO as oiio

    source = oiio.ImageBuf(np.atleast_3d(pixels))
    area = oiio.ROI(0, width, 0, height, 0, 1, 0, source.nchannels)
    smaller = oiio.ImageBufAlgo.resize(source, filtername="triangle", roi=area).get_pixels()
    return np.ascontiguousarray(smaller, np.float32).reshape(height, width, *pixels.shape[2:])


def write(
    path: PathLike, pixels: NDArray[Any], attributes: Mapping[str, float | str] | None = None
) -> None:
    import OpenImageIO as oiio

    image = oiio.ImageBuf(np.ascontiguousarray(pixels))
    for name, value in (attributes or {}).items():
        image.specmod().attribute(name, value)
    with replacing(path) as partial:
        if not image.write(str(partial)):
            raise OSError(f"{path} could not be written: {image.geterror()}")
