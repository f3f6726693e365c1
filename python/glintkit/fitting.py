"""Fits the glint model to a capture. docs/fitting.md describes the method and fit.json."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glintkit import _core
from glintkit.capture import Capture
from glintkit.encoding import Pixels
from glintkit.files import PathLike, replacing
from glintkit.lut import Lut, resolve_lut
from glintkit.progress import Report, reporter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
_FIRST_PARAMETERS = ("alpha", "roughness", "log_density")


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. None stands for a number that the capture does not give."""

    value: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        if self.value is None:
            return "unknown" if self.low is None else f"at least {self.low:.4g}"
        interval = "" if self.high is None else f"  ({self.low:.4g} to {self.high:.4g})"
        return f"{self.value:.4g}{interval}"


def _estimate(raw: _core.Estimate) -> Estimate:
    return Estimate(*(x if math.isfinite(x) else None for x in (raw.value, raw.low, raw.high)))


class FitResult:
    """What `fit` found. Check `status` before you use the parameters."""

    def __init__(self, core: _core.FitResult, capture: Capture, lut: Lut) -> None:
        self._photographs = core.photographs
        self.capture = capture
        self.lut = lut
        self.status = core.status
        self.message = core.message
        self.misfit = core.misfit
        self.device = core.device
        raw = core.parameters
        self.parameters = {name: _estimate(raw[name]) for name in (*_FIRST_PARAMETERS, *raw)}
        self.alpha = self.parameters["alpha"]
        self.roughness = self.parameters["roughness"]
        self.log_density = self.parameters["log_density"]

    @property
    def assumptions(self) -> list[str]:
        assumptions = [
            "The sample is flat and faces the camera, and the light is a point at the lens.",
            "An off-centre highlight is a sideways shift of the camera, not a tilt of the sample.",
            "The flash is the only light, and the lens has no fall-off or distortion.",
            "Blur is Gaussian and even across the frame; noise variance is linear in the signal.",
            "Roughness is isotropic; relative_area is 1, density_spread 2 and max_anisotropy 4.",
            "Luminance is fitted. Colours are read afterwards, with sRGB primaries.",
            "Brightness is relative to the photograph's white.",
            "log_density is an appearance parameter at this pixel size, not a count of flakes.",
        ]
        if any(photograph.encoding == "srgb" for photograph in self.capture.photographs):
            assumptions.append(
                "The tone curve is exactly sRGB. A camera's own curve can move alpha by more than "
                "its interval."
            )
        return assumptions

    def render(self, photograph: int = 0) -> Pixels:
        """The fitted paint as that photograph would show it: linear, (height, width, 3)."""
        return self._photographs[photograph].picture.render(self.lut.core, self.device)

    def figure(self, photograph: int = 0) -> "Figure":
        """The photograph beside the render, whole and at full zoom."""
        from glintkit.comparison import comparison

        suffix = f"_{photograph + 1}" if photograph else ""
        x, y = (self.parameters[f"highlight_{axis}_px{suffix}"].value or 0 for axis in "xy")
        title = f"alpha {self.alpha}      log density {self.log_density}      status {self.status}"
        return comparison(
            self.capture.photographs[photograph], self.render(photograph), (x, y), title
        )

    def to_dict(self) -> dict[str, object]:
        """The contents of fit.json."""
        photographs = [
            {
                "name": given.name,
                "width": given.pixels.shape[1],
                "height": given.pixels.shape[0],
                "encoding": given.encoding,
                "fov_deg": given.fov_deg,
                "width_mm": given.width_mm,
                "uv_size_mm": given.uv_size_mm,
                "pixel_size_uv": fitted.pixel_size_uv,
                **fitted.picture.geometry.describe(),
                "colors": fitted.picture.colors,
                "clipped_fraction": fitted.clipped_fraction,
                "non_finite_pixels": fitted.non_finite_pixels,
                "hot_pixels": fitted.hot_pixels,
            }
            for given, fitted in zip(self.capture.photographs, self._photographs, strict=True)
        ]
        return {
            "format": FORMAT,
            "version": _core.version,
            "status": self.status,
            "message": self.message,
            "parameters": {name: asdict(estimate) for name, estimate in self.parameters.items()},
            "misfit": self.misfit,
            "lut": self.lut.describe(),
            "geometry": photographs,
            "assumptions": self.assumptions,
            "device": self.device,
        }

    def save(self, folder: PathLike) -> None:
        """Writes fit.json, and comparison.png for the first photograph."""
        with (
            replacing(Path(folder, "fit.json")) as report,
            replacing(Path(folder, "comparison.png")) as picture,
        ):
            report.write_text(json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n")
            self.figure().savefig(picture, pil_kwargs={"compress_level": 1})

    def __repr__(self) -> str:
        lines = [f"{name:18} {estimate}" for name, estimate in self.parameters.items()]
        return "\n".join([f"{self.status}: {self.message}", *lines])


def fit(
    capture: Capture,
    *,
    lut: Lut | PathLike = "balanced",
    device: str = "auto",
    progress: bool | Report = True,
) -> FitResult:
    """Finds roughness, density and the rest of a paint, with no starting guess.

    `lut` is a Lut, a preset's name or a file. `progress` may be a function of the stage and the
    share done. A photograph that cannot be fitted raises ValueError; all else is a `status`.
    """
    if not isinstance(capture, Capture):
        raise TypeError("fit takes a Capture, such as Capture.flash(image, fov_deg=60)")
    table = resolve_lut(lut)
    photographs = [
        (each.pixels, each.geometry, each.least_contrast) for each in capture.photographs
    ]
    with reporter(progress) as report:
        return FitResult(_core.fit(photographs, table.core, device, report), capture, table)
