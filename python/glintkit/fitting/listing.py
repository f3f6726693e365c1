"""A fit's estimates in groups and in plain words, for the terminal, notebooks and the report."""

from collections.abc import Mapping
from typing import NamedTuple

from glintkit.fitting.findings import Estimate, Findings

# These scale with the light, so they are absolute only if a white tile calibrated the fit.
_WEIGHTS = ("flake_brightness", "diffuse", "coat_brightness")
_COUNT_AND_TILT = {
    "flakes_per_mm2": "Flakes per square mm, as if equal",
    "flake_tilt_deg": "Median tilt in the coat, in degrees",
    "flake_alpha": "Spread of the tilts in the coat",
    "flake_tail": "Excess of steep flakes in the coat",
}
_FLAKES = {
    "alpha": "Spread of the flakes' tilts",
    "roughness": "Roughness: its square root",
    "tail": "Excess of steep flakes (0 is none)",
    "size_spread": "Spread of sizes, over their mean",
    "sparkle": "Share of their light that sparkles",
    "glint_angle_deg": "Angle within which one shines",
    "density": "Flakes of all sizes per UV square",
}
_LAYERS = {
    "flake_brightness": "Brightness of the flakes",
    "diffuse": "Brightness of the base",
    "coat": "Clear coat (1 is a full one)",
    "coat_brightness": "Brightness of its highlight",
    "coat_alpha": "Width of its highlight",
    "coat_shading": "Its shading of grazing light",
    "anisotropy": "Highlight's length over its width",
    "direction_deg": "Direction of that length",
}
_GLINT = {
    "alpha": "Beckmann width",
    "roughness": "Roughness: its square root",
    "log_density": "Density at this pixel size; no count",
    "alpha_x": "Width along the highlight",
    "alpha_y": "Width across it",
    "relative_area": "Share of cells that hold flakes",
    "density_spread": "Scatter of density between cells",
}
_CAMERA = {
    "highlight_x_px": "Highlight, from the left",
    "highlight_y_px": "Highlight, from the top",
    "exposure": "Exposure",
    "blur_px": "Blur at the centre",
    "corner_blur_ratio": "Blur at the corners over that",
    "blur_skirt": "Share of light in a wider blur",
    "falloff": "Light lost at the corners",
    "ambient": "The room's light",
    "shot_noise": "Noise that grows with light",
    "read_noise": "Noise in the dark",
    "color_noise": "Noise in colour",
    "mosaic": "Trace of the sensor's mosaic",
    "tone_contrast": "Tone curve's power",
    "tone_shoulder": "Tone curve's shoulder",
    "sharpening": "Sharpening",
    "sharpening_px": "Its radius",
    "denoising": "Denoising",
    "chroma_smoothing": "Smoothing of colour",
}


class Row(NamedTuple):
    label: str
    name: str
    estimate: Estimate
    advice: str
    """What to photograph, if the capture does not determine it."""


def _rows(
    result: Findings, estimates: Mapping[str, Estimate], labels: Mapping[str, str], prefix: str = ""
) -> list[Row]:
    return [
        Row(
            f"{label}, {result.brightness}" if name in _WEIGHTS else label,
            prefix + name,
            estimates[name],
            result.undetermined.get(name, "") if estimates[name].value is None else "",
        )
        for name, label in labels.items()
        if name in estimates
    ]


def paint_groups(result: Findings) -> dict[str, list[Row]]:
    """By title. A name such as flakes.alpha stands for result.flakes["alpha"]."""
    groups = {
        "The flakes": _rows(result, result.parameters, _COUNT_AND_TILT)
        + _rows(result, result.flakes, _FLAKES, "flakes."),
        "The paint's layers": _rows(result, result.parameters, _LAYERS),
    }
    if "glint" in result.models:
        groups["For a shader built on Glint"] = _rows(result, result.parameters, _GLINT)
    return {title: rows for title, rows in groups.items() if rows}


def camera_rows(result: Findings) -> list[Row]:
    """Every parameter that is not the paint's. A later photograph's name ends in its number."""
    of_paint = _COUNT_AND_TILT | _LAYERS | _GLINT
    stems = {name: name.rstrip("0123456789").removesuffix("_") for name in result.parameters}
    order = [name for stem in _CAMERA for name in stems if stems[name] == stem] + list(stems)
    labels = {name: _CAMERA.get(stems[name], "") for name in order if name not in of_paint}
    return _rows(result, result.parameters, labels)


def likeness_text(likeness: Mapping[str, float | None]) -> str:
    return ", ".join(f"{name} {each:.2f}" for name, each in likeness.items() if each is not None)


def model_text(result: Findings) -> str:
    """Which model the render shows, and how like the photographs that is."""
    name = result.model.capitalize()
    if result.status in ("no_sparkle", "not_flakes"):
        text = f"The render is the {name} model's smooth lobe."
    else:
        text = f"The {name} model {'matches better' if len(result.models) > 1 else 'was fitted'}."
    if result.likeness:
        text += f" Likeness, where 0 is perfect: {likeness_text(result.likeness)}."
    return text


def summary(result: Findings, camera: bool) -> str:
    groups = paint_groups(result) | (
        {"The camera and the room": camera_rows(result)} if camera else {}
    )
    lines = [f"{result.status}: {result.message}", model_text(result)]
    for title, rows in groups.items():
        lines += ["", f"{title:41} {'Value  (95% interval)':36} Name"]
        for label, name, estimate, _ in rows:
            lines.append(f"  {label:39} {str(estimate) + '  (held)' * estimate.is_held:36} {name}")
    needs: dict[str, list[str]] = {}
    for row in (row for rows in groups.values() for row in rows):
        if row.advice not in result.message:
            needs.setdefault(row.advice, []).append(row.name)
    notes = [f"For {', '.join(names)}: {advice}" for advice, names in needs.items()]
    notes += result.warnings
    return "\n".join(lines + ["", *notes] * bool(notes))
