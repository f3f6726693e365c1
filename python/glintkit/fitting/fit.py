"""Fits the glint models to a capture. docs/fitting.md describes the method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glintkit import _core
from glintkit.capture.capture import Capture
from glintkit.capture.photograph import Photograph
from glintkit.fitting.assumptions import assumptions_of
from glintkit.fitting.formats import FORMAT
from glintkit.fitting.results import FitResult
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, resolve_lut
from glintkit.presenting.progress import Report, reporter


def _estimates(raw: Mapping[str, tuple[float | None, ...]]) -> dict[str, Any]:
    ends = ("value", "low", "high")
    return {name: dict(zip(ends, numbers, strict=True)) for name, numbers in raw.items()}


def _match(found: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that a whole fit and each of its models have."""
    return {
        "likeness": found["likeness"],
        "misfit": found["misfit"],
        "parameters": _estimates(found["parameters"]),
        "colors": _estimates(found["colors"]),
    }


def _describe(given: Photograph, fitted: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "name": given.name,
        "width": given.rig.width,
        "height": given.rig.height,
        "encoding": given.encoding,
        "fov_deg": given.rig.fov_deg,
        "width_mm": given.width_mm,
        "uv_size_mm": given.uv_size_mm,
        "pixel_size_mm": given.uv_size_mm and given.uv_size_mm * fitted["pixel_size_uv"],
        "exposure_source": given.exposure_source,
        "checksum": given.checksum,
        **fitted,
    }


def fit(
    capture: Capture,
    *,
    model: str | None = None,
    fixed: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    anisotropic: bool | None = None,
    relative_area: bool | None = None,
    coat_index: float | None = None,
    lut: Lut | PathLike = "balanced",
    device: str = "auto",
    progress: bool | Report = True,
) -> FitResult:
    """Finds a paint's flakes, base and coat, with no starting guess.

    `model` is "flakes", "glint" or, by default, "auto", which fits both. `fixed` and `bounds` take
    parameters by name. The lobe is anisotropic if the photographs show it, unless `anisotropic`
    decides. `relative_area=True` fits that too, and a `coat_index` adds the flakes' own tilt. These
    six amend the [fit] table of a capture.toml.

    `lut` is a Lut, a preset's name or a file. `progress` may be a function of the stage and the
    share done. A photograph that cannot be fitted raises ValueError; all else is a `status`.
    """
    if not isinstance(capture, Capture):
        raise TypeError("fit takes a Capture, such as Capture.flash(image, fov_deg=60)")
    settings = capture.settings.amended(
        model=model,
        fixed=fixed,
        bounds=bounds,
        anisotropic=anisotropic,
        relative_area=relative_area,
        coat_index=coat_index,
    )
    capture, table = replace(capture, settings=settings), resolve_lut(lut)
    ranges = {"relative_area": (0.01, 1.0)} if settings.relative_area else {}
    ranges |= settings.bounds | {name: (value, value) for name, value in settings.fixed.items()}
    is_calibrated = any(each.tile_exposure for each in capture.photographs)
    with reporter(progress) as report:
        found = _core.fit(
            capture.photographs,
            table.core,
            device,
            report,
            ranges,
            settings.anisotropic,
            settings.coat_index,
            settings.model,
            is_calibrated,
        )
    record = {
        "format": FORMAT,
        "version": _core.version,
        **{key: found[key] for key in ("status", "message", "warnings", "undetermined", "model")},
        **_match(found),
        "models": {name: _match(each) for name, each in found["models"].items()},
        "brightness": "absolute" if is_calibrated else "relative",
        **{key: found[key] for key in ("lobe_reach_deg", "device")},
        "assumptions": assumptions_of(capture, found),
        "lut": table.describe(),
        "geometry": list(map(_describe, capture.photographs, found["photographs"])),
    }
    pictures = {name: each["pictures"] for name, each in found["models"].items()}
    return FitResult(record, capture, table, pictures, found["blemishes"])
