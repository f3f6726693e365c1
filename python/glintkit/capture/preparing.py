"""Reads, calibrates, masks and places one image of a capture."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glintkit import _core
from glintkit.capture.description import Bracket, Image, Recording
from glintkit.capture.masking import opaque_pixels, sample_mask
from glintkit.capture.photograph import Photograph
from glintkit.capture.rig import field_of_view, photographed_width, rig_of
from glintkit.common.checks import errors_prefixed
from glintkit.images import image_files
from glintkit.images.encoding import ColorSpace, Pixels, to_linear
from glintkit.images.exif import Exif
from glintkit.images.stored import CameraChoices, StoredImage

_EIGHT_BIT_CONTRAST = 0.015  # about one sRGB code at mid grey


def _stored(source: Any, first: CameraChoices | None = None) -> StoredImage:
    return image_files.stored_of(source, _core.check_photograph_size, first)


def _name_of(source: Any) -> str:
    return source.name if isinstance(source, Path) else "array"


class _Frame(NamedTuple):
    """One file's linear pixels, with its dark frame and its exposure."""

    pixels: Pixels
    dark: Pixels | None
    typed_exposure: float | None
    exif_exposure: float | None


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
        """The colour space of every file read so far."""
        self._first = self._decoded(stored, self.first)

    def _decoded(self, stored: StoredImage, source: Any) -> tuple[Pixels, Exif]:
        with errors_prefixed(_name_of(source)):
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
                self.opaque &= opaque_pixels(stored.alpha)
        self.spaces.append(space)
        return to_linear(stored.color, space, keeps_clipping=True), stored.exif

    def read(self, source: Any) -> tuple[Pixels, Exif]:
        if source is self.first:
            return self._first
        return self._decoded(_stored(source, self._handling), source)

    def recording(self, table: Bracket | Recording) -> _Frame:
        pixels, exif = self.read(table.file)
        dark = None if table.dark is None else self.read(table.dark)[0]
        return _Frame(pixels, dark, table.exposure, exif.exposure)


def _exposures(recordings: list[_Frame]) -> tuple[list[float], str | None]:
    """Returns the frames' exposures in one unit, and their source: "given", "EXIF" or None."""
    is_typed = any(each.typed_exposure for each in recordings)
    settings = [each.typed_exposure if is_typed else each.exif_exposure for each in recordings]
    if all(settings):
        return [each or 1 for each in settings], "given" if is_typed else "EXIF"
    if len(settings) > 1:
        raise ValueError("give every bracket an exposure, or none if EXIF has them all")
    return [1], None


def _tile_ratio(shortest: _Frame, tile: _Frame, is_bracketed: bool) -> float | None:
    """The photograph's exposure over its white tile's, if that is known."""
    if tile.typed_exposure:
        if not shortest.typed_exposure:
            raise ValueError("the white tile has an exposure, so give the photograph one too")
        return shortest.typed_exposure / tile.typed_exposure
    if shortest.exif_exposure and tile.exif_exposure:
        return shortest.exif_exposure / tile.exif_exposure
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
    settings, source = _exposures(recordings)
    shortest = recordings[settings.index(min(settings))]

    even = image.white_tile or image.camera.flat_field
    tile = reader.recording(even) if even else None
    mask = sample_mask(image.sample, reader.opaque)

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
