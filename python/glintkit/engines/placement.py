"""A paint that can be exported, at the scale of the user's mesh."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from glintkit.files import PathLike
from glintkit.lobes import Glint
from glintkit.lut import Lut
from glintkit.materials import Paint
from glintkit.parameters import number
from glintkit.reflector import Reflector
from glintkit.rendering import Subject
from glintkit.results import FitResult, load_fit

if TYPE_CHECKING:
    from glintkit.rendering import Source

_MOST_UV_SCALE = 1e4


def quantity(value: object, unit: str) -> dict[str, Any]:
    return {"value": list(value) if isinstance(value, tuple) else value, "unit": unit}


def fit_of(source: FitResult | PathLike) -> FitResult:
    return source if isinstance(source, FitResult) else load_fit(source)


@dataclass(frozen=True)
class Placement:
    paint: Paint
    glint: Glint
    fit: FitResult | None
    uv_scale: float
    """How many of the paint's UV units one of the mesh's spans."""

    @classmethod
    def of(
        cls, source: "Source", lut: Lut | PathLike | None, uv_size_mm: float | None
    ) -> "Placement":
        subject = Subject.of(source, lut)
        return cls(*_drawable(subject.material), subject.fit, _uv_scale(subject.fit, uv_size_mm))

    @property
    def log_density(self) -> float:
        """Per unit of the mesh's UV area, which holds uv_scale^2 of the paint's."""
        return self.glint.log_density + 2 * math.log(self.uv_scale)

    def density(self) -> dict[str, Any]:
        return quantity(self.log_density, "natural log of microfacets per unit of mesh UV area")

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


def _drawable(material: Reflector) -> tuple[Paint, Glint]:
    if not isinstance(material, Paint):
        raise ValueError(
            f"only a Paint, such as a fit gives, can be exported, and this is a "
            f"{type(material).__name__}, whose shading the shader does not have"
        )
    if material.glint is None:
        raise ValueError("this paint has a GGX lobe and no glint, which the shader does not draw")
    for name in ("fuzz", "energy_compensation"):
        if getattr(material, name):
            raise ValueError(f"this paint has {name}, which the shader does not draw")
    return material, material.glint


def _uv_scale(fit: FitResult | None, uv_size_mm: float | None) -> float:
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
