"""From millimetres and degrees to the geometry that the fit takes, in UV units."""

import math
from dataclasses import dataclass

from glintkit.capture.description import Point, Setup
from glintkit.images.exif import Exif

Vector = tuple[float, ...]


@dataclass(frozen=True)
class Rig:
    """The fields of Rig in <glintkit/capture.h>."""

    width: int
    height: int
    fov_deg: float | None
    uv_width: float
    camera: Vector
    corners: tuple[Point, ...] | None
    uv_height: float | None
    light: Vector | None
    curvature: Vector


def _direction(angle_deg: float, azimuth_deg: float) -> Vector:
    angle, azimuth = math.radians(angle_deg), math.radians(azimuth_deg)
    return math.sin(angle) * math.cos(azimuth), math.sin(angle) * math.sin(azimuth), math.cos(angle)


def field_of_view(setup: Setup, width: int, exif: Exif) -> float | None:
    """The horizontal angle, or None for a telecentric lens. The user's numbers override EXIF."""
    camera, sample, focal_px = setup.camera, setup.sample, exif.focal_px
    if camera.telecentric or camera.fov_deg is not None:
        return camera.fov_deg
    across = None if sample.corners else photographed_width(setup, width, None)
    if across and camera.distance_mm:
        focal_px = width * camera.distance_mm / across
    if focal_px is None:
        raise ValueError(
            f"the field of view {exif.focal_doubt}; give it with --fov, "
            "or as fov_deg in Python and under [camera] in capture.toml"
        )
    return math.degrees(2 * math.atan(width / 2 / focal_px))


def photographed_width(setup: Setup, width: int, fov_deg: float | None) -> float | None:
    """The width in mm across the image or, if the sample has corners, between them."""
    sample, distance = setup.sample, setup.camera.distance_mm
    given = sample.width_mm or (sample.pixel_mm and sample.pixel_mm * width)
    if sample.corners or not (distance and fov_deg):
        return given
    seen = 2 * distance * math.tan(math.radians(fov_deg) / 2)
    if given and abs(given / seen - 1) > 0.03:
        raise ValueError(
            f"fov_deg and distance_mm show a width of {seen:.4g} mm, but the sample's is given as "
            f"{given:.4g}; give two of the three"
        )
    return given or seen


def rig_of(
    setup: Setup,
    size: tuple[int, int],
    fov_deg: float | None,
    width_mm: float | None,
    uv_size_mm: float | None,
) -> Rig:
    light, sample = setup.light, setup.sample

    def in_uv(name: str, length: float) -> float:
        if not (width_mm and uv_size_mm):
            raise ValueError(f"{name} needs the photographed width in mm as well, or pixel_mm")
        return length / uv_size_mm

    position: Vector | None = None
    if light.position_mm:
        position = (*(in_uv("position_mm", axis) for axis in light.position_mm), 1)
    elif light.distance_mm:
        distance = in_uv("the light's distance_mm", light.distance_mm)
        towards = _direction(light.angle_deg or 0, light.azimuth_deg)
        position = (*(distance * axis for axis in towards), 1)
    elif light.angle_deg is not None:
        position = (*_direction(light.angle_deg, light.azimuth_deg), 0)
    radii = (sample.radius_x_mm, sample.radius_y_mm)
    return Rig(
        *size,
        fov_deg,
        in_uv("a UV size in mm", width_mm or 0) if uv_size_mm else 1,
        _direction(setup.camera.angle_deg, setup.camera.azimuth_deg),
        sample.corners,
        sample.height_mm and in_uv("height_mm", sample.height_mm),
        position,
        tuple(1 / in_uv("a radius", radius) if radius else 0 for radius in radii),
    )
