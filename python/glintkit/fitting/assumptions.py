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
            "The camera's tone curve is a power and a soft knee on top of sRGB. Its sharpening is "
            "an unsharp mask. These, its denoising and its smoothing of colour are the same across "
            "the frame."
        )


def _of_flakes(capture: Capture, flakes: Mapping[str, Any]) -> Iterator[str]:
    yield "Flakes lie at random, are smaller than a pixel, and have Student's t slopes."
    angle, low, high = flakes.get("glint_angle_deg", (None,) * 3)
    if angle is None or "glint_angle_deg" in capture.settings.fixed:
        return
    if low != high:
        yield "The glint angle is measured, so only the light moved between the photographs."
        return
    why = (
        "a quarter of the lamp's diameter, as for flakes that are perfect mirrors"
        if any(each.lamp_deg for each in capture.photographs)
        else "for want of the lamp's size"
    )
    yield (
        f"The glint angle is not measured, but taken as {angle:.3g} deg, {why}. Twice that angle "
        "would mean a quarter of the flakes. To measure it, add a photograph with the light moved "
        "by a degree or two."
    )


def assumptions_of(capture: Capture, found: Mapping[str, Any]) -> list[str]:
    photographs = capture.photographs
    lines = [
        line
        for given, fitted in zip(photographs, found["photographs"], strict=True)
        for line in _of_photograph(given, fitted["pose"], len(photographs) == 1)
    ]
    lines += [
        "The lens does not distort. Its blur is a Gaussian with a skirt about three times as wide.",
        "Noise variance is linear in signal, and each colour channel clips on its own.",
    ]
    if any(each.pixels.shape[2] == 3 for each in photographs):
        lines.append(
            "Colour is part of the match. The flakes, the base and the coat have one colour each, "
            "with sRGB primaries, and any mosaic on the sensor is Bayer's."
        )
    if flakes := found["models"].get("flakes"):
        lines += _of_flakes(capture, flakes["parameters"])
    if "glint" in found["models"]:
        lines.append(
            "log_density is a shader's parameter at this pixel size, and not a count of flakes."
        )
    if not any(each.tile_exposure for each in photographs):
        lines.append("Without a white tile, brightness is relative to the photograph's white.")
    if "flakes_per_mm2" in found["parameters"]:
        lines.append("flakes_per_mm2 is the number of equal flakes that would sparkle alike.")
    if any(each.lamp_deg for each in photographs):
        lines.append("The lamp is an even, flat disc, and larger than the lens's aperture.")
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
