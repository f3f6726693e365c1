"""One image of a capture, as the fit takes it."""

import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from glintkit.capture.description import Image
from glintkit.capture.rig import Rig
from glintkit.images.encoding import Pixels

Mask = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Photograph:
    """Fields that <glintkit/capture.h> also has mean the same."""

    name: str
    pixels: Pixels = field(repr=False)
    """Linear, shaped (height, width, 1 or 3)."""
    mask: Mask | None = field(repr=False)
    described: Image = field(repr=False)
    rig: Rig
    encoding: str
    """`linear`, or `srgb` for any curve."""
    readings: tuple[str, ...]
    """How its files' pixels were read, in words."""
    has_transparency: bool
    least_contrast: float
    is_demosaiced: bool
    width_mm: float | None
    uv_size_mm: float | None
    is_fov_from_exif: bool
    setting: float | None
    """The exposure as the file or EXIF has it, which means something only beside another."""
    setting_source: str | None
    tile_exposure: float | None
    is_tile_alike: bool
    """Whether nothing says that the white tile has another exposure than the photograph."""
    # These depend on the other photographs.
    exposure: float | None = None
    exposure_source: str = "fitted"
    camera: int = 0

    @property
    def exposure_error(self) -> float:
        """Cameras round the settings that they record."""
        return 0.05 if self.exposure_source == "EXIF" else 0

    @property
    def is_flat_fielded(self) -> bool:
        return bool(self.described.white_tile or self.described.camera.flat_field)

    @property
    def is_display_encoded(self) -> bool:
        return self.encoding == "srgb"

    @property
    def lamp_deg(self) -> float | None:
        return self.described.light.diameter_deg

    @property
    def checksum(self) -> int:
        """Covers only some of the pixels, which is enough to tell that a file was replaced."""
        return zlib.crc32(self.pixels.ravel()[::97].tobytes())
