"""What a fit found, apart from how it is saved or shown. docs/results.md describes it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.capture.capture import Capture
from glintkit.capture.description import Description
from glintkit.common.checks import check_choice
from glintkit.images.encoding import Pixels
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, are_same_lut, resolve_lut
from glintkit.lut.recipe import PRESETS
from glintkit.materials.lobes import Flakes
from glintkit.materials.materials import Material, material_of
from glintkit.presenting.templates import figure

Likeness = dict[str, float | None]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. None stands for a number that the capture does not give."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def is_held(self) -> bool:
        """Whether the value was given or assumed, and not measured."""
        return self.value is not None and self.low == self.high

    def __str__(self) -> str:
        if self.value is None:
            return "undetermined" if self.low is None else f"at least {figure(self.low)}"
        if self.low is None or self.high is None or self.is_held:
            return figure(self.value)
        return f"{figure(self.value)}  ({figure(self.low)} to {figure(self.high)})"


def _estimates(table: Mapping[str, Any]) -> dict[str, Estimate]:
    return {name: Estimate(**numbers) for name, numbers in table.items()}


class ModelFit:
    """What one glint model found: a whole paint and camera of its own."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self.parameters = _estimates(record["parameters"])
        self.colors = _estimates(record["colors"])
        self.likeness: Likeness | None = record["likeness"]
        self.misfit: float = record["misfit"]


class Findings:
    """A fit's estimates and renders. The report draws these, and FitResult adds the report."""

    def __init__(
        self,
        record: dict[str, Any],
        capture: Capture | Description | None,
        lut: Lut | None = None,
        pictures: Mapping[str, Sequence[_core.Picture]] | None = None,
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
        self.parameters = _estimates(record["parameters"])
        self.colors = _estimates(record["colors"])
        self.likeness: Likeness | None = record["likeness"]
        self.models = {name: ModelFit(each) for name, each in record["models"].items()}
        self.model: str = record["model"]
        check_choice("model", self.model, self.models)
        self.flakes = self.models["flakes"].parameters if "flakes" in self.models else {}
        self.upgraded_from: int | None = record.get("upgraded_from")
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

    def _fitted_model(self, model: str | None) -> str:
        if model is None:
            return self.model
        check_choice("model", model, ("flakes", "glint"))
        if model not in self.models:
            raise ValueError(
                f"this fit has only the {self.model} model; fit its capture again with "
                f"--model auto or {model} (model= in Python)"
            )
        return model

    def material(self, lut: Lut | PathLike | None = None, model: str | None = None) -> Material:
        """The fitted paint, without the camera. It is of the better model, unless one is named.

        Flakes hold at any distance. A Glint's density holds at the fit's pixel size.
        """
        model = self._fitted_model(model)
        parameters, colors = (
            {name: astuple(estimate) for name, estimate in table.items()}
            for table in (self.models[model].parameters, self.models[model].colors)
        )
        needs_lut = model == "glint" or lut is not None
        table = self.fitted_lut(lut) if needs_lut else resolve_lut(self.lut or "balanced")
        is_calibrated = self.brightness == "absolute"
        paint = material_of(
            _core.fitted_paint(parameters, colors, table.core, is_calibrated), table
        )
        if isinstance(paint.glint, Flakes):
            return paint.replace(uv_size_mm=self.photographs[0]["uv_size_mm"])
        return paint

    def render(self, photograph: int = 0, model: str | None = None) -> Pixels:
        """The fitted paint as that photograph would show it: linear, (height, width, 3)."""
        if self.lut is None or self._pictures is None:
            raise ValueError("a result from load_fit has no renders; fit its capture again")
        picture = self._pictures[self._fitted_model(model)][photograph]
        return picture.render(self.lut.core, self.device)

    def blemishes(self, photograph: int = 0) -> NDArray[np.bool_]:
        """True for each pixel that was left out, such as dust or a label: (height, width)."""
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
