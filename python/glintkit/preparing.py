"""Reads, calibrates, masks and places one image of a capture."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glintkit import _core, images
from glintkit.description import Bracket, Image, Recording, Sample
from glintkit.encoding import ColorSpace, Pixels, to_linear
from glintkit.formats.exif import Exif
from glintkit.formats.stored import Handling, Stored
from glintkit.photograph import Mask, Photograph
from glintkit.rig import field_of_view, photographed_width, rig_of

_EIGHT_BIT_CONTRAST = 0.015  # about one sRGB code at mid grey


def _stored(source: Any, first: Handling | None = None) -> Stored:
    return images.stored_of(source, _core.check_photograph_size, first)


def _name_of(source: Any) -> str:
    return source.name if isinstance(source, Path) else "array"


def _mask_of(sample: Sample, opaque: NDArray[np.bool_]) -> Mask | None:
    if sample.mask is None and not sample.region and not sample.corners and opaque.all():
        return None
    used, (height, width) = opaque.copy(), opaque.shape
    if sample.mask is not None:
        layers = _stored(sample.mask)
        drawn = layers.color.max(2)
        if drawn.shape != used.shape:
            raise ValueError(
                f"the mask is {drawn.shape[1]} x {drawn.shape[0]} pixels, "
                f"but the photograph is {width} x {height}"
            )
        used &= drawn > drawn.max() / 2
        if layers.alpha is not None:
            used &= layers.alpha > layers.alpha.max() / 2
    x, y = (
        np.arange(width, dtype=np.float32) + 0.5,
        np.arange(height, dtype=np.float32)[:, None] + 0.5,
    )
    if sample.region:
        left, top, across, down = sample.region
        if min(left, top, across - 1, down - 1, width - left - across, height - top - down) < 0:
            raise ValueError(
                f"the region {list(sample.region)} is x, y, width and height, "
                f"and must lie within the {width} x {height} pixels"
            )
        used &= (x > left) & (x < left + across)
        used &= (y > top) & (y < top + down)
    corners = sample.corners or ()
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        rim = 0.01 * math.hypot(x1 - x0, y1 - y0) ** 2  # blur mixes the edge with what lies beyond
        used &= (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0) + rim
    return used.view(np.uint8)


def _opaque(alpha: NDArray[Any]) -> NDArray[np.bool_]:
    """A pixel that is partly transparent is partly something else."""
    fullest = alpha.max(where=np.isfinite(alpha), initial=0)
    if fullest == 0:
        raise ValueError("every pixel is transparent")
    return np.asarray(alpha >= 0.99 * fullest)


class _Read(NamedTuple):
    pixels: Pixels
    dark: Pixels | None
    typed: float | None
    tagged: float | None
    """The exposure, as the user typed it and as EXIF has it."""


class _Reader:
    """Reads the files of one image, which must all be alike."""

    def __init__(self, image: Image) -> None:
        self.first, self._given_encoding = image.recordings[0].file, image.camera.encoding
        stored = _stored(self.first)
        self.shape, self.is_coarse, self.exif = stored.color.shape, stored.is_coarse, stored.exif
        self.is_demosaiced = stored.is_demosaiced
        self._handling = stored.handling
        self.opaque = np.ones(self.shape[:2], bool)
        self.spaces: list[ColorSpace] = []
        """Of every file read so far."""
        self._first = self._decoded(stored, self.first)

    def _decoded(self, stored: Stored, source: Any) -> tuple[Pixels, Exif]:
        try:
            if stored.color.shape != self.shape:
                raise ValueError(
                    f"it has shape {stored.color.shape}, but the photograph has {self.shape}"
                )
            if abs(stored.pixel_aspect - 1) > 0.01:
                raise ValueError(
                    f"its pixels have the aspect ratio {stored.pixel_aspect:.3g}, "
                    "but the fit needs square ones"
                )
            space = stored.color_space(self._given_encoding)
            if stored.alpha is not None:
                self.opaque &= _opaque(stored.alpha)
        except ValueError as error:
            raise ValueError(f"{_name_of(source)}: {error}") from None
        self.spaces.append(space)
        return to_linear(stored.color, space, keeps_clipping=True), stored.exif

    def read(self, source: Any) -> tuple[Pixels, Exif]:
        return (
            self._first
            if source is self.first
            else self._decoded(_stored(source, self._handling), source)
        )

    def recording(self, table: Bracket | Recording) -> _Read:
        pixels, exif = self.read(table.file)
        return _Read(
            pixels,
            None if table.dark is None else self.read(table.dark)[0],
            table.exposure,
            exif.exposure,
        )


def _settings(recordings: list[_Read]) -> tuple[list[float], str | None]:
    """Exposures in one unit, and where they come from."""
    is_typed = any(each.typed for each in recordings)
    settings = [each.typed if is_typed else each.tagged for each in recordings]
    if all(settings):
        return [each or 1 for each in settings], "given" if is_typed else "EXIF"
    if len(settings) > 1:
        raise ValueError("give every bracket an exposure, or none if EXIF has them all")
    return [1], None


def _tile_ratio(shortest: _Read, tile: _Read, is_bracketed: bool) -> float | None:
    """The photograph's exposure over its white tile's, if that is known."""
    if tile.typed:
        if not shortest.typed:
            raise ValueError("the white tile has an exposure, so give the photograph one too")
        return shortest.typed / tile.typed
    if shortest.tagged and tile.tagged:
        return shortest.tagged / tile.tagged
    if is_bracketed:
        raise ValueError("beside brackets, the white tile needs its exposure")
    return None


def prepare(image: Image, default_uv_size_mm: float | None) -> Photograph:
    if any(recording.file is None for recording in image.recordings):
        raise ValueError("an [[image]] needs a file or brackets")
    reader = _Reader(image)
    height, width = reader.shape[:2]
    fov_deg = field_of_view(image, width, reader.exif)
    width_mm = photographed_width(image, width, fov_deg)
    uv_size_mm = image.sample.uv_size_mm or default_uv_size_mm or width_mm
    rig = rig_of(image, (width, height), fov_deg, width_mm, uv_size_mm)
    _core.measure_rig(rig)  # refuses a bad one now, and not in the fit

    recordings = [reader.recording(bracket) for bracket in image.recordings]
    has_curve = any(space.encoding != "linear" for space in reader.spaces)
    if image.brackets and has_curve and not image.camera.encoding:
        raise ValueError(
            "brackets must be linear, since a camera's tone curve spoils their sum; fit the "
            "shortest alone, or give an encoding if the files follow it exactly"
        )
    settings, source = _settings(recordings)
    shortest = recordings[settings.index(min(settings))]

    even = image.white_tile or image.camera.flat_field
    tile = reader.recording(even) if even else None
    mask = _mask_of(image.sample, reader.opaque)

    shading, tile_exposure, ratio = None, None, None
    if tile and image.white_tile:
        ratio = _tile_ratio(shortest, tile, len(recordings) > 1)
        dark = shortest.dark if tile.dark is None and ratio in (None, 1) else tile.dark
        shading = _core.Shading.of_white_tile((tile.pixels, dark, 1), rig, mask)
        tile_exposure = math.pi * shading.level / image.white_tile.reflectance * (ratio or 1)
    elif tile:
        shading = _core.Shading.of_flat_field((tile.pixels, tile.dark, 1), mask)
    pixels = shortest.pixels
    if shading or shortest.dark is not None or len(recordings) > 1:
        brackets = zip(recordings, settings, strict=True)
        pixels = _core.develop(
            [(each.pixels, each.dark, own) for each, own in brackets], mask, shading
        )

    is_from_exif = (
        fov_deg and not image.camera.fov_deg and not (image.camera.distance_mm and width_mm)
    )
    return Photograph(
        image.name or _name_of(reader.first),
        pixels,
        mask,
        image,
        rig,
        reader.spaces[0].encoding,
        tuple(space.name for space in reader.spaces),
        not reader.opaque.all(),
        _EIGHT_BIT_CONTRAST if reader.is_coarse else 0,
        reader.is_demosaiced,
        width_mm,
        uv_size_mm,
        bool(is_from_exif),
        min(settings) if source else None,
        source,
        tile_exposure,
        bool(image.white_tile) and ratio is None,
    )
