"""Finds the material in whatever a user names: an object, a preset or a file."""

import dataclasses
import os
from typing import Any

from glintkit.common.checks import number
from glintkit.fitting.results import FitResult, load_fit
from glintkit.io.documents import read_json
from glintkit.io.paths import PathLike, expanded
from glintkit.lut.lut import Lut
from glintkit.materials.materials import PRESETS, load_material, preset
from glintkit.materials.reflector import Reflector
from glintkit.scene.scene import Scene

Source = Reflector | FitResult | PathLike


@dataclasses.dataclass(frozen=True)
class Subject:
    """A material, and the fit that it came from, if any."""

    material: Reflector
    fit: FitResult | None = None

    @classmethod
    def of(
        cls, source: "Source | Subject", lut: Lut | PathLike | None = None, model: str | None = None
    ) -> "Subject":
        """`model` chooses among a fit's models."""
        subject = source if isinstance(source, Subject) else cls._read(source, lut, model)
        if lut is not None and subject.fit is None:
            raise ValueError("a material brings its own LUT; --lut (lut=) is only for a fit")
        return subject

    @classmethod
    def _read(cls, source: Source, lut: Lut | PathLike | None, model: str | None) -> "Subject":
        if isinstance(source, Reflector):
            return cls(source)
        if isinstance(source, str | os.PathLike):
            path = expanded(source)
            if source in PRESETS or not (path.exists() or path.suffix):
                return cls(preset(str(source)))
            if not path.is_dir() and "status" not in read_json(path):
                return cls(load_material(path))
            source = load_fit(path)
        if not isinstance(source, FitResult):
            raise TypeError(f"{source!r} is not a material, a lobe, a fit, a preset or a file")
        return cls(source.material(lut, model), source)

    def uv_width(self, scene: Scene) -> float:
        if scene.uv_width is not None:
            return number("uv_width", scene.uv_width)
        return float(self.fit.photographs[0]["pixel_size_uv"] * scene.width) if self.fit else 1

    def replace(self, **changes: Any) -> "Subject":
        return Subject(self.material.replace(**changes), self.fit)
