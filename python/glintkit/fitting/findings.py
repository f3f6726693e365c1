"""What a fit found, apart from how it is saved or shown. docs/results.md describes it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.capture.capture import Capture
from glintkit.capture.description import Description
from glintkit.images.encoding import Pixels
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, are_same_lut, resolve_lut
from glintkit.lut.recipe import PRESETS
from glintkit.materials.materials import Material, material_of

# These scale with the light, so they are absolute only if a white tile calibrated the fit.
WEIGHTS = ("flake_brightness", "diffuse", "coat")
# The paint's parameters and their meanings, in the order of every listing.
# Any other parameter is of the camera or the room.
PAINT_PARAMETERS = {
    "alpha": "The shader's Beckmann width, as it appears through any coat",
    "roughness": "The square root of alpha",
    "log_density": "The shader's density at this pixel size; not a count of flakes",
    "flakes_per_mm2": "The number of equal flakes that would sparkle alike",
    "flake_tilt_deg": "The median tilt of the flakes inside the coat",
    "flake_alpha": "The scale of their slopes there",
    "flake_tail": "0 for Gaussian slopes and 1 for GGX: 2 over Student's degrees of freedom",
    "anisotropy": "alpha_x over alpha_y",
    "direction_deg": "Of alpha_x, anticlockwise from the sample's x axis",
    "alpha_x": "The width along that direction",
    "alpha_y": "The width across it",
    "flake_brightness": "The weight of the glint lobe",
    "diffuse": "The weight of the base",
    "coat": "The weight of the coat's highlight",
    "coat_alpha": "Its GGX width",
    "relative_area": "The share of cells that hold flakes",
    "density_spread": "The scatter of density between cells",
}


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. None stands for a number that the capture does not give."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "undetermined" if self.low is None else f"at least {self.low:.4g}"
        if self.low is None or self.high is None or self.low == self.high:
            return f"{self.value:.4g}"
        return f"{self.value:.4g}  ({self.low:.4g} to {self.high:.4g})"


class Findings:
    """A fit's estimates and renders. The report draws these, and FitResult adds the report."""

    def __init__(
        self,
        record: dict[str, Any],
        capture: Capture | Description | None,
        lut: Lut | None = None,
        pictures: Sequence[_core.Picture] = (),
        blemishes: Sequence[NDArray[np.int64]] = (),
    ) -> None:
        self._record, self._capture, self._pictures = record, capture, pictures
        self._blemishes = blemishes
        self.lut = lut
        self.status: str = record["status"]
        self.message: str = record["message"]
        self.warnings: list[str] = record["warnings"]
        self.assumptions: list[str] = record["assumptions"]
        self.undetermined: dict[str, str] = record["undetermined"]
        self.brightness: str = record["brightness"]
        self.lut_record: dict[str, Any] = record["lut"]
        self.misfit: float = record["misfit"]
        self.device: str = record["device"]
        self.photographs: list[dict[str, Any]] = record["geometry"]
        self.parameters, self.colors = (
            {name: Estimate(**numbers) for name, numbers in record[table].items()}
            for table in ("parameters", "colors")
        )
        self.alpha = self.parameters["alpha"]
        self.roughness = self.parameters["roughness"]
        self.log_density = self.parameters["log_density"]
        self.flakes_per_mm2 = self.parameters.get("flakes_per_mm2", Estimate())

    @property
    def capture(self) -> Capture:
        """A result from `load_fit` reads its photographs again, from where they were."""
        if self._capture is None:
            raise ValueError(
                "this fit was made from arrays, so its photographs cannot be read again"
            )
        if isinstance(self._capture, Description):
            capture = Capture.described(self._capture)
            for photograph, fitted in zip(capture.photographs, self.photographs, strict=True):
                if photograph.checksum != fitted["checksum"]:
                    raise ValueError(f"{photograph.name} has changed since it was fitted")
            self._capture = capture
        return self._capture

    def fitted_lut(self, lut: Lut | PathLike | None = None) -> Lut:
        """A result from `load_fit` needs `lut`, unless it was fitted with a preset."""
        name = self.lut_record["name"]
        if lut is None and self.lut is None and name not in PRESETS:
            raise ValueError(f"it was fitted with the LUT {name}; give that with --lut, or lut=")
        table = resolve_lut(lut or self.lut or name)
        if not are_same_lut(table.describe(), self.lut_record):
            raise ValueError(f"the LUT given is not the one that was fitted with, {name}")
        return table

    def material(self, lut: Lut | PathLike | None = None) -> Material:
        """The fitted paint, without the camera. Its density holds at the fit's pixel size."""
        parameters, colors = (
            {name: astuple(estimate) for name, estimate in table.items()}
            for table in (self.parameters, self.colors)
        )
        table = self.fitted_lut(lut)
        is_calibrated = self.brightness == "absolute"
        return material_of(_core.fitted_paint(parameters, colors, table.core, is_calibrated), table)

    def render(self, photograph: int = 0) -> Pixels:
        """The fitted paint as that photograph would show it: linear, (height, width, 3)."""
        if self.lut is None:
            raise ValueError("a result from load_fit has no renders; fit its capture again")
        return self._pictures[photograph].render(self.lut.core, self.device)

    def blemishes(self, photograph: int = 0) -> NDArray[np.bool_]:
        """True for each pixel that was left out as dust or a scratch: (height, width)."""
        if not self._blemishes:
            raise ValueError("a result from load_fit has no blemish map; fit its capture again")
        facts = self.photographs[photograph]
        found = np.zeros((facts["height"], facts["width"]), np.bool_)
        found.flat[self._blemishes[photograph]] = True
        return found

    def _described(self) -> Description | None:
        if not isinstance(self._capture, Capture):
            return self._capture
        images = tuple(each.described for each in self._capture.photographs)
        return Description.model_construct(image=images, fit=self._capture.settings)

    def to_dict(self, folder: PathLike = ".") -> dict[str, Any]:
        """The contents of a fit.json in that folder, from which it names the photographs."""
        described = self._described()
        tables = described and described.to_dict(Path(folder).resolve())
        return {**self._record, "capture": tables}

    def __repr__(self) -> str:
        lines = [
            f"{name:18} {estimate}" + (f"  {self.brightness}" if name in WEIGHTS else "")
            for name, estimate in self.parameters.items()
        ]
        advice = [
            f"{name}: {text}"
            for name, text in self.undetermined.items()
            if text not in self.message
        ]
        return "\n".join([f"{self.status}: {self.message}", *lines, *advice, *self.warnings])
