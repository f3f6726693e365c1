"""Photographs of a sample, with what is known of how they were taken."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from glintkit import _core
from glintkit.encoding import Pixels, choose_encoding, to_linear
from glintkit.files import PathLike
from glintkit.images import read_photograph
from glintkit.lut import Lut, resolve_lut

_EIGHT_BIT_CONTRAST = 0.006  # a third of one sRGB code at mid grey


@dataclass(frozen=True, eq=False)
class Photograph:
    name: str
    pixels: Pixels = field(repr=False)
    """Linear, shaped (height, width, 1 or 3)."""
    encoding: str
    fov_deg: float
    width_mm: float | None
    uv_size_mm: float | None
    least_contrast: float
    """Fainter texture may be the work of rounding and compression, and is not taken for sparkle."""

    @property
    def geometry(self) -> _core.Geometry:
        height, width = self.pixels.shape[:2]
        uv_width = self.width_mm / self.uv_size_mm if self.width_mm and self.uv_size_mm else 1
        return _core.flash_geometry(width, height, self.fov_deg, uv_width)


@dataclass(frozen=True)
class Capture:
    """Photographs of one material. `a + b` joins two captures, to be fitted together."""

    photographs: tuple[Photograph, ...]

    @classmethod
    def flash(
        cls,
        image: PathLike | ArrayLike,
        *,
        fov_deg: float,
        encoding: str | None = None,
        width_mm: float | None = None,
        uv_size_mm: float | None = None,
    ) -> "Capture":
        """One photograph of a flat sample that faces the camera, lit from the lens.

        `fov_deg` is the horizontal field of view. 8-bit pixels are taken as sRGB and floats as
        linear, unless `encoding` says otherwise; 16-bit ones need it. One UV unit spans the
        photograph's width, unless `uv_size_mm` and the photographed `width_mm` say otherwise.
        """
        for label, length in (("width_mm", width_mm), ("uv_size_mm", uv_size_mm)):
            if length is not None and not 0 < length < math.inf:
                raise ValueError(f"{label} is {length}, but must be above 0")
        if uv_size_mm and not width_mm:
            raise ValueError("a UV size in mm needs the photographed width in mm as well")
        if isinstance(image, str | os.PathLike):
            name, stored = Path(image).name, read_photograph(image)
        else:
            name, stored = "array", np.asarray(image)
        shape = stored.shape
        if len(shape) not in (2, 3) or not 1 <= math.prod(shape[2:]) <= 4:
            raise ValueError(
                f"the image has shape {shape}, but must be (height, width) "
                "or (height, width, 1 to 4 channels)"
            )
        height, width = shape[:2]
        _core.check_photograph_size(width, height)
        encoding = choose_encoding(stored.dtype, encoding)
        least_contrast = _EIGHT_BIT_CONTRAST if stored.dtype.itemsize == 1 else 0
        stored = np.atleast_3d(stored)
        pixels = to_linear(stored[..., : 3 if stored.shape[2] >= 3 else 1], encoding)
        width_mm, uv_size_mm = (mm and float(mm) for mm in (width_mm, uv_size_mm or width_mm))
        photograph = Photograph(
            name, pixels, encoding, float(fov_deg), width_mm, uv_size_mm, least_contrast
        )
        photograph.geometry.describe()  # refuses a bad field of view now, not in the fit
        return cls((photograph,))

    def __add__(self, other: "Capture") -> "Capture":
        photographs = self.photographs + other.photographs
        sizes = [photograph.uv_size_mm for photograph in photographs]
        if len(set(sizes)) > 1:
            raise ValueError(
                f"photographs that are fitted together need one uv_size_mm, but these have {sizes}"
            )
        return Capture(photographs)


def simulate_flash(
    *,
    alpha: float = 0.2,
    log_density: float = 18,
    width: int = 512,
    height: int = 512,
    fov_deg: float = 50,
    blur_px: float = 0.8,
    seed: int = 0,
    lut: Lut | PathLike = "balanced",
    device: str = "auto",
) -> Pixels:
    """A simulated flash photograph of coated blue metallic paint, as linear (height, width, 3)."""
    picture = _core.flash_picture(width, height, fov_deg, alpha, log_density, blur_px, seed)
    return picture.render(resolve_lut(lut).core, device)
