"""What a fit takes for granted, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from glintkit.capture.capture import Capture
from glintkit.capture.photograph import Photograph

_POSES = {
    "tilted": "The light is a point at the lens, and the sample tilts to put the highlight there.",
    "shifted": "The light is a point at the lens, and the frame is off the axis to the highlight.",
    "given": "The camera, the light and the sample stand exactly as described.",
}
_EXPOSURES = {
    "EXIF": "Exposures from EXIF are good to 5%, and the light is steady between images.",
    "given": "The exposures given are exact, and the lamps differ only by their intensity.",
    "fitted": "An exposure that nothing gives is fitted.",
    "white tile": "The white tile is matt, flat, in the sample's place, and under the same light.",
}


def _of_photograph(photograph: Photograph, pose: str, is_alone: bool) -> Iterator[str]:
    yield _POSES[pose]
    yield (
        "The sample curves by the radii given."
        if any(photograph.rig.curvature)
        else "The sample is flat."
    )
    yield from (f"Pixels are read as {reading}." for reading in photograph.readings)
    if photograph.has_transparency:
        yield "Pixels that are transparent, or outside an EXR's data window, are not sample."
    if photograph.is_fov_from_exif:
        yield (
            f"The field of view is {photograph.rig.fov_deg:.1f} degrees, from EXIF, so the "
            "photograph is neither cropped nor a macro shot."
        )
    if photograph.tile_exposure or not is_alone:
        yield _EXPOSURES[photograph.exposure_source]
    if photograph.is_tile_alike:
        yield "The white tile has its photograph's exposure."
    if photograph.is_display_encoded:
        yield (
            "The camera's tone curve is a power and a soft knee on top of sRGB, the same across "
            "the frame. The intervals include what is unknown of it, and of denoising."
        )


def assumptions_of(capture: Capture, found: Mapping[str, Any]) -> list[str]:
    photographs = capture.photographs
    lines = [
        line
        for given, fitted in zip(photographs, found["photographs"], strict=True)
        for line in _of_photograph(given, fitted["pose"], len(photographs) == 1)
    ]
    lines += [
        "The lens does not distort. Its blur is Gaussian, and noise variance is linear in signal.",
        "Luminance is fitted. Colours are read afterwards, with sRGB primaries.",
        "log_density is a shader's parameter at this pixel size, and not a count of flakes.",
    ]
    if not any(each.tile_exposure for each in photographs):
        lines.append("Without a white tile, brightness is relative to the photograph's white.")
    if "flakes_per_mm2" in found["parameters"]:
        lines.append(
            "flakes_per_mm2 is the number of equal mirror flakes that would sparkle alike, under "
            "a lamp that is an even, flat disc and larger than the lens's aperture."
        )
    if index := capture.settings.coat_index:
        lines.append(
            f"The flakes' tilt is under a flat coat of index {index:g}, with Student's t slopes."
        )
    lines += [f"{name} is fixed at {value:g}." for name, value in capture.settings.fixed.items()]
    lines += [
        f"{name} lies from {low:g} to {high:g}."
        for name, (low, high) in capture.settings.bounds.items()
    ]
    return list(dict.fromkeys(lines))
