"""An image as its file holds it, whatever the format."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit.images.color_tags import XYZ, ColorTags
from glintkit.images.encoding import ColorSpace, is_quantised, plain_space
from glintkit.images.exif import Exif

SizeCheck = Callable[[int, int], None]

_SAY_WHICH = "say what they are with --encoding linear or --encoding srgb (encoding= in Python)"


@dataclass(frozen=True)
class CameraChoices:
    """What the camera chose for one shot. Combined files are all read with the first's choices."""

    kind: str = ""
    orientation: int = 1
    white_balance: tuple[float, ...] = ()

    def as_in(self, first: "CameraChoices | None") -> "CameraChoices":
        return first if first and first.kind == self.kind else self


def _holds_codes(pixels: NDArray[Any]) -> bool:
    """Whether floats or 16 bits only hold 8-bit codes: as whole numbers, or divided by 255."""
    step = max(pixels.shape[0] // 64, 1)
    values = np.unique(pixels[::step, ::step]) / (65535 if is_quantised(pixels) else 1.0)
    values = values[np.isfinite(values)].astype(float)
    return len(values) >= 16 and any(
        codes[0] >= 0 and 14 < codes[-1] < 255.01 and np.abs(codes - np.round(codes)).max() < 1e-3
        for codes in (values, 255 * values)
    )


@dataclass(frozen=True, eq=False)
class StoredImage:
    pixels: NDArray[Any]
    """Upright, as (height, width, channels): grey or RGB, and then alpha if there is one."""
    tags: ColorTags = field(default_factory=ColorTags)
    exif: Exif = field(default_factory=Exif)
    is_raw: bool = False
    is_demosaiced: bool = False
    is_lossy: bool = False
    """Whether faint texture may be the format's own work, as it may be in 8 bits."""
    pixel_aspect: float = 1
    handling: CameraChoices = field(default_factory=CameraChoices)

    @classmethod
    def of_array(cls, array: NDArray[Any], check_size: SizeCheck) -> "StoredImage":
        shape = array.shape
        if len(shape) not in (2, 3) or not 1 <= math.prod(shape[2:]) <= 4:
            raise ValueError(
                f"the image has shape {shape}, but must be (height, width) "
                "or (height, width, 1 to 4 channels)"
            )
        if array.dtype.kind not in "fiub":
            raise ValueError(f"an image must hold real numbers, but this one holds {array.dtype}")
        check_size(shape[1], shape[0])
        return cls(np.atleast_3d(array))

    @property
    def color(self) -> NDArray[Any]:
        return self.pixels[..., : 3 if self.pixels.shape[2] >= 3 else 1]

    @property
    def alpha(self) -> NDArray[Any] | None:
        return self.pixels[..., -1] if self.pixels.shape[2] in (2, 4) else None

    @property
    def is_coarse(self) -> bool:
        return self.is_lossy or self.pixels.dtype.itemsize == 1 or _holds_codes(self.color)

    def color_space(self, given: str | None) -> ColorSpace:
        """The space to read a photograph in. A `given` encoding replaces any tag but XYZ."""
        if self.pixels.dtype.kind != "f" and not is_quantised(self.pixels):
            raise ValueError(
                f"the pixels are {self.pixels.dtype}, but must be uint8, uint16 or floats"
            )
        if given is not None and not self.is_raw:
            plain = plain_space(given, "by the encoding given and not by any tag")
            return XYZ if self.tags.is_xyz else plain
        if given not in (None, "linear"):
            raise ValueError(f"encoding is '{given}', but camera raw is linear; leave it out")
        if self.pixels.dtype.kind == "f" and _holds_codes(self.color):
            raise ValueError(
                "the floats are 8-bit codes, which are seldom linear; give the file's name or a "
                f"uint8 array, or {_SAY_WHICH}"
            )
        try:
            space = self.tagged_space()
        except ValueError as error:
            raise ValueError(f"{error}; convert the pixels to sRGB, or {_SAY_WHICH}") from None
        if space is None:
            raise ValueError(
                "16-bit pixels without a colour tag may be linear or sRGB, and the two give "
                f"different fits; {_SAY_WHICH}"
            )
        return space

    def tagged_space(self) -> ColorSpace | None:
        """The space that the tags or the number type imply. It is None for untagged 16 bits."""
        if self.is_raw:
            return plain_space(
                "linear", "developed from camera raw with the camera's white balance"
            )
        is_float = self.pixels.dtype.kind == "f"
        is_for_display = self.is_lossy or self.pixels.dtype.itemsize == 1
        return self.tags.space("linear" if is_float else "srgb" if is_for_display else None)
