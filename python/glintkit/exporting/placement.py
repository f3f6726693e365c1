"""A paint that can be exported, at the scale of the user's mesh."""

import math
from dataclasses import dataclass
from typing import Any

from glintkit.common.checks import number
from glintkit.fitting.results import FitResult
from glintkit.materials.lobes import Glint
from glintkit.materials.materials import Paint

_MOST_UV_SCALE = 1e4


@dataclass(frozen=True)
class Placement:
    """A paint on the user's mesh, with the fit that it came from, if any."""

    paint: Paint
    glint: Glint
    fit: FitResult | None
    uv_scale: float
    """How many of the paint's UV units one of the mesh's spans."""

    @property
    def log_density(self) -> float:
        """The density per unit of the mesh's UV area, which is uv_scale^2 units of the paint's."""
        return float(self.glint.log_density) + 2 * math.log(self.uv_scale)

    def origin(self) -> dict[str, Any] | None:
        """What a fit says of where its numbers hold."""
        if self.fit is None:
            return None
        photograph = self.fit.photographs[0]
        uv_size_mm = photograph["uv_size_mm"]
        return {
            "status": self.fit.status,
            "message": self.fit.message,
            "warnings": self.fit.warnings,
            "brightness": self.fit.brightness,
            "uv_size_mm": uv_size_mm and uv_size_mm * self.uv_scale,
            "pixel_size_uv": photograph["pixel_size_uv"] / self.uv_scale,
            "pixel_size_mm": photograph["pixel_size_mm"],
        }


def uv_scale_of(fit: FitResult | None, uv_size_mm: float | None) -> float:
    """The length of the mesh's UV unit, `uv_size_mm`, over that of the fit's."""
    if uv_size_mm is None:
        return 1.0
    if fit is None:
        raise ValueError("uv_size_mm needs a fit with a scale, and a material has none")
    fitted: float | None = fit.photographs[0]["uv_size_mm"]
    if not fitted:
        raise ValueError(
            "uv_size_mm needs a fit with a scale, and this one had none; fit again with --width-mm"
        )
    low, high = fitted / _MOST_UV_SCALE, fitted * _MOST_UV_SCALE
    if not low <= number("uv_size_mm", uv_size_mm) <= high:
        raise ValueError(
            f"uv_size_mm is {uv_size_mm:g}, but must be from {low:g} to {high:g}, "
            f"since the fit's UV unit is {fitted:g} mm"
        )
    return float(uv_size_mm) / fitted
