"""A LUT's rows, three to a line of RGB texels: the order that every image layout shares."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from glintkit import _core
from glintkit.images import image_files
from glintkit.lut.label import Label

Shape = tuple[int, int, int]


def atlas_of(values: NDArray[Any]) -> NDArray[Any]:
    """Packs a LUT's values into an image, the atlas, shaped (levels * rows / 3, resolution, 3)."""
    _, rows, resolution = values.shape
    if rows % 3:
        raise ValueError(f"an image holds rows in threes, but this LUT has {rows}")
    return values.reshape(-1, 3, resolution).transpose(0, 2, 1)


def values_of(texels: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """`texels` may have any shape, so long as they come in the atlas's order."""
    return texels.reshape(-1, shape[2], 3).transpose(0, 2, 1).reshape(shape)


def check_shape(shape: Sequence[int]) -> None:
    if any(abs(extent) >= 2**63 for extent in shape):  # or the core could not be asked
        raise ValueError(f"no LUT is as large as {tuple(shape)}")
    _core.check_lut_shape(tuple(shape))


def checked_shape(label: Label, lines: int, resolution: int) -> Shape:
    """The shape of the LUT in an atlas of this size. It must agree with the file's label."""
    if label.table != "glint":
        raise ValueError(f"it holds the {label.table} table of GGX, not a glint LUT")
    if not label.levels or lines % label.levels:
        raise ValueError(f"its {lines} lines do not divide into {label.levels} levels")
    rows = lines // label.levels * 3
    check_shape((label.levels, rows, resolution))
    if label.rows not in (0, rows) or label.resolution not in (0, resolution):
        raise ValueError(
            f"it has {rows} rows of {resolution} texels, "
            f"but was written with {label.rows} of {label.resolution}"
        )
    if not label.alpha:
        raise ValueError("it records no alpha")
    return label.levels, rows, resolution


def size_of_rgb(spec: Any) -> tuple[int, int]:
    """The height and width of an OpenImageIO image."""
    if tuple(spec.channelnames) != ("R", "G", "B"):
        raise ValueError(f"its channels are {', '.join(spec.channelnames)}, not R, G, B")
    if str(spec.format) not in ("half", "float"):
        raise ValueError(f"it holds {spec.format}, not floats")
    return spec.height, spec.width


def texels_of(image: Any) -> NDArray[Any]:
    try:
        return image_files.pixels_of(image)
    except ValueError as error:
        raise ValueError(f"it may be truncated, as {error}") from None
