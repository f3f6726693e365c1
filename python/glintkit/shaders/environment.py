"""An environment as the shader takes it: round lamps, over spherical harmonics."""

from typing import Any

from glintkit import _core
from glintkit.images.encoding import Pixels
from glintkit.scene import textures
from glintkit.scene.scene import Image

# Each costs one evaluation of the sparkle.
_MOST_LAMPS = 8
_HARMONICS = ("one", "x", "y", "z", "xy", "yz", "zx", "xx_less_yy", "three_zz_less_one")


def _summary(pixels: Pixels) -> dict[str, Any]:
    lamps, ambient = _core.environment_lamps(pixels, _MOST_LAMPS)
    return {
        "lamps": [
            lamp | {name: list(lamp[name]) for name in ("direction", "irradiance")}
            for lamp in lamps
        ],
        "ambient": dict(zip(_HARMONICS, map(list, ambient), strict=True)),
    }


def environment_of(source: Image) -> dict[str, Any]:
    """`source` is "studio", or a latitude-longitude map or its file."""
    is_studio = isinstance(source, str) and source == "studio"
    return _summary(textures.studio() if is_studio else textures.as_environment(source))
