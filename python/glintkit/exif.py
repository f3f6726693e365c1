"""The field of view and the exposure, from a photograph's own tags."""

import math
from dataclasses import dataclass
from typing import Any

_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_RESOLUTION_UNITS_MM = {2: 25.4, 3: 10, 4: 1}


@dataclass(frozen=True)
class Exif:
    focal_px: float | None = None
    """The focal length, in this image's pixels."""
    exposure: float | None = None
    """Seconds x ISO / f-number squared."""

    @classmethod
    def of(cls, spec: Any) -> "Exif":
        def tag(*names: str) -> float:
            values = (spec.get_float_attribute(name) for name in names)
            return next((value for value in values if 0 < value < math.inf), 0)

        size = sorted((spec.width, spec.height))
        taken = sorted((tag("Exif:PixelXDimension"), tag("Exif:PixelYDimension")))
        taken = taken if all(taken) else size
        unit = _RESOLUTION_UNITS_MM.get(spec.get_int_attribute("Exif:FocalPlaneResolutionUnit", 2))
        if abs(size[0] * taken[1] / (size[1] * taken[0]) - 1) > 0.01:
            focal_px = 0.0  # cropped, by an unknown amount
        elif equivalent := tag("Exif:FocalLengthIn35mmFilm"):
            focal_px = equivalent * math.hypot(*size) / _FULL_FRAME_DIAGONAL_MM
        else:
            per_mm = tag("Exif:FocalPlaneXResolution") / (unit or math.inf)
            focal_px = tag("Exif:FocalLength") * per_mm * size[1] / taken[1]
        # A manual lens reports no aperture, and a lab camera no ISO.
        iso = tag("Exif:PhotographicSensitivity", "Exif:ISOSpeedRatings") or 100
        exposure = tag("ExposureTime") * iso / (tag("FNumber") or 1) ** 2
        return cls(focal_px or None, exposure or None)
