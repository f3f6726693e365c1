"""What is exported, at the scale of the user's mesh."""

from dataclasses import dataclass
from typing import Any

from glintkit.common.checks import number
from glintkit.fitting.results import FitResult
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut
from glintkit.materials.lobes import Glint, GlintLobe
from glintkit.materials.materials import Material, Paint
from glintkit.rendering.subject import Source, Subject
from glintkit.shaders.fields import lut_of

_MOST_UV_SCALE = 1e4


def _glint_paint_of(fit: FitResult, lut: Lut | PathLike | None) -> Material | None:
    """Whichever model matches better, if the fit determined this one."""
    density = fit.log_density
    has_glint = density.value is not None or density.low is not None
    return fit.material(lut, model="glint") if has_glint else None


@dataclass(frozen=True)
class Placement:
    """A material on the user's mesh, with the fit that it came from, if any."""

    material: Material
    fit: FitResult | None
    glint_paint: Material | None
    """What `glintkit_paint()` and Unreal's calibration take: a fit's Glint, or a Paint with one."""
    uv_size_mm: float | None
    """The length of the material's own UV unit."""
    uv_scale: float
    """How many of those one of the mesh's spans."""

    @classmethod
    def of(
        cls, source: Source, lut: Lut | PathLike | None = None, uv_size_mm: float | None = None
    ) -> "Placement":
        """`uv_size_mm` is the length of the mesh's UV unit."""
        subject = Subject.of(source, lut)
        material, fit = subject.material, subject.fit
        if isinstance(material, GlintLobe):
            material = Paint(glint=material, base_color=0, flake_color=1)
        if not isinstance(material, Material):
            raise ValueError(
                f"a bare {type(material).__name__} lobe cannot be exported; give a DefaultLit, a "
                "CookTorrance or a Paint"
            )
        paint: Material | None
        if fit:
            own, paint = fit.photographs[0]["uv_size_mm"], _glint_paint_of(fit, lut)
        else:
            is_paint = isinstance(material, Paint) and isinstance(material.glint, Glint)
            own, paint = getattr(material.glint, "uv_size_mm", None), material if is_paint else None
        return cls(material, fit, paint, own, _uv_scale(fit is not None, own, uv_size_mm))

    @property
    def lut(self) -> Lut | None:
        return lut_of(self.glint_paint or self.material)

    @property
    def pixel_size_uv(self) -> float | None:
        """Of the photograph, in the material's own UV units."""
        return self.fit.photographs[0]["pixel_size_uv"] if self.fit else None

    def origin(self) -> dict[str, Any] | None:
        """What a fit says of where its numbers hold."""
        if self.fit is None:
            return None
        photograph = self.fit.photographs[0]
        return {
            "status": self.fit.status,
            "message": self.fit.message,
            "warnings": self.fit.warnings,
            "brightness": self.fit.brightness,
            "uv_size_mm": self.uv_size_mm and self.uv_size_mm * self.uv_scale,
            "pixel_size_uv": photograph["pixel_size_uv"] / self.uv_scale,
            "pixel_size_mm": photograph["pixel_size_mm"],
        }


def _uv_scale(is_fit: bool, own_mm: float | None, uv_size_mm: float | None) -> float:
    if uv_size_mm is None:
        return 1.0
    if not own_mm:
        raise ValueError(
            "uv_size_mm needs a fit with a scale, and this one had none; fit again with --width-mm"
            if is_fit
            else "uv_size_mm needs a scale, and a material has none unless its Flakes gives one"
        )
    low, high = own_mm / _MOST_UV_SCALE, own_mm * _MOST_UV_SCALE
    if not low <= number("uv_size_mm", uv_size_mm) <= high:
        raise ValueError(
            f"uv_size_mm is {uv_size_mm:g}, but must be from {low:g} to {high:g}, "
            f"since the {'fit' if is_fit else 'material'}'s UV unit is {own_mm:g} mm"
        )
    return float(uv_size_mm) / own_mm
