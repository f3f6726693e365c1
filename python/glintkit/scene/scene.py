"""What a material is rendered on, and under. docs/rendering.md describes it."""

import functools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from glintkit import _core
from glintkit.common.checks import Color, number, numbers, whole_number
from glintkit.io.paths import PathLike, expanded
from glintkit.scene import textures

Image = PathLike | ArrayLike

_LEAST_FOV_DEG = 0.1


def _vector(name: str, given: Sequence[float]) -> tuple[float, ...]:
    if np.shape(given) != (3,):
        raise ValueError(f"a light's {name} is {given!r}, but must be (x, y, z)")
    return numbers(name, given, 3)


@dataclass(frozen=True)
class DistantLight:
    """`direction` points towards it: x is right, y up, and z towards the camera.

    At an `intensity` of 1, a white matte surface that faces it shows as 1. With a `radius_deg` it
    is a round lamp, such as the sun, whose radius is 0.27 degrees.
    """

    direction: Sequence[float] = (-0.4, 0.5, 0.75)
    intensity: Color = 1
    radius_deg: float = 0

    def core(self) -> _core.Light:
        return _light(self, _vector("direction", self.direction))


@dataclass(frozen=True)
class PointLight:
    """Without a `position` it is a flash, at the lens. The rest holds at the origin."""

    position: Sequence[float] | None = None
    intensity: Color = 1
    radius_deg: float = 0

    def core(self) -> _core.Light:
        place = None if self.position is None else _vector("position", self.position)
        return _light(self, place)


def _light(light: DistantLight | PointLight, place: Sequence[float] | None) -> _core.Light:
    irradiance = [np.pi * value for value in numbers("a light's intensity", light.intensity, 3)]
    radius = number("a light's radius_deg", light.radius_deg)
    return _core.Light(isinstance(light, DistantLight), place, irradiance, radius)


@functools.cache
def _studio() -> _core.Environment:
    return _core.Environment(textures.studio())


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    """A sphere of radius 1, or a plane of which the image spans 2 units, at the origin.

    With neither `lights` nor `environment`, it has one distant light and the "studio".
    Images are read and prepared once, so keep a Scene to render it many times.
    """

    shape: Literal["sphere", "plane"] = "sphere"
    width: int = 512
    height: int | None = None
    fov_deg: float = 30
    tilt_deg: float = 0
    uv_width: float | None = None
    """UV units across the image, at its middle. By default 1, or a fit's own pixel size."""
    lights: Sequence[DistantLight | PointLight] | None = None
    environment: Image | None = None
    environment_turn_deg: float = 0
    environment_intensity: float = 1
    samples: int = 32
    background: Color | None = None
    supersample: int = 1
    slope_filter: bool = False
    maps: Mapping[str, Image] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.shape not in ("sphere", "plane"):
            raise ValueError(f"shape is {self.shape!r}, but must be sphere or plane")
        _core.check_image_size(*self.size)

    @property
    def size(self) -> tuple[int, int]:
        width = whole_number("width", self.width)
        return width, width if self.height is None else whole_number("height", self.height)

    @property
    def files(self) -> list[Path]:
        """The files that the scene's maps and environment are read from."""
        given = [*self.maps.values(), None if _is_studio(self.environment) else self.environment]
        return [expanded(each) for each in given if isinstance(each, str | os.PathLike)]

    @property
    def _lighting(self) -> tuple[Sequence[DistantLight | PointLight], Image | None]:
        lights, environment = self.lights, self.environment
        if lights is None and environment is None:
            lights, environment = [DistantLight()], "studio"
        if isinstance(lights, DistantLight | PointLight):
            lights = [lights]
        if not all(isinstance(light, DistantLight | PointLight) for light in lights or ()):
            raise ValueError(f"lights is {lights!r}, but must hold DistantLight and PointLight")
        return lights or (), environment

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        """All but the maps and `uv_width`, checked and in the form that the core takes."""
        lights, environment = self._lighting
        plain = ("fov_deg", "tilt_deg", "environment_turn_deg", "environment_intensity")
        return {
            **{name: number(name, getattr(self, name)) for name in plain},
            **{
                name: whole_number(name, getattr(self, name)) for name in ("samples", "supersample")
            },
            **dict(zip(("width", "height"), self.size, strict=True)),
            "is_plane": self.shape == "plane",
            "lights": [light.core() for light in lights],
            "environment": None if environment is None else _environment(environment),
            "background": None
            if self.background is None
            else numbers("background", self.background, 3),
            "slope_filter": bool(self.slope_filter),
        }

    def zoomed_settings(self, zoom: float) -> dict[str, Any]:
        """`settings` for a lens `zoom` times as long, which sees that much less of `uv_width`."""
        settings, zoom = self.settings, number("zoom", zoom)
        if zoom == 1:
            return settings
        if self.shape != "plane":
            raise ValueError("a zoom needs the shape plane, since a sphere always fits the image")
        half_width = math.tan(math.radians(settings["fov_deg"] / 2))
        most = math.floor(half_width / math.tan(math.radians(_LEAST_FOV_DEG / 2)))
        if not 1 <= zoom <= most:
            raise ValueError(
                f"zoom is {zoom:g}, but must be from 1 to {most} in a field of "
                f"{settings['fov_deg']:g} degrees"
            )
        # The image still spans 2 units, so the unit shrinks and every distance grows.
        lights = [
            replace(light, position=[zoom * each for each in light.position])
            if isinstance(light, PointLight) and light.position is not None
            else light
            for light in self._lighting[0]
        ]
        return settings | {
            "fov_deg": 2 * math.degrees(math.atan(half_width / zoom)),
            "lights": [light.core() for light in lights],
        }

    @functools.cached_property
    def textures(self) -> dict[str, _core.Texture]:
        return {
            name: _core.Texture(textures.as_map(name, image)) for name, image in self.maps.items()
        }


def _is_studio(environment: Image | None) -> bool:
    return isinstance(environment, str) and environment == "studio"


def _environment(given: Image) -> _core.Environment:
    return _studio() if _is_studio(given) else _core.Environment(textures.as_environment(given))
