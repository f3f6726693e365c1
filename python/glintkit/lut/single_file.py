"""A glint LUT in one file. docs/lut.md describes the layouts."""

import math
import re
import tokenize
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.common.checks import check_choice
from glintkit.images import image_files
from glintkit.io.outputs import replacing
from glintkit.io.paths import PathLike
from glintkit.lut import atlas, dds
from glintkit.lut.label import SUFFIXES, Label, suffix_of
from glintkit.lut.recipe import Recipe

LAYOUTS = ("atlas", "array", "folder")

_PUBLISHED_NAME = re.compile(r"N(\d+)_nLevels(\d+)")


def check_destination(path: PathLike, layout: str) -> None:
    check_choice("layout", layout, LAYOUTS)
    if layout == "folder":
        if Path(path).suffix.lower() in SUFFIXES:
            raise ValueError(f"{path} is named as a file, but the folder layout writes a folder")
    elif suffix_of(path) != ".dds" and layout == "array":
        raise ValueError(f"{path}: an array texture must end in .dds")


def write(path: PathLike, core: _core.Lut, label: Label, layout: str) -> None:
    suffix = suffix_of(path)
    if suffix == ".npy":
        _write_npy(path, core)
    elif suffix == ".exr":
        image_files.write(path, atlas.atlas_of(core.values), label.attributes())
    elif layout == "array":
        # Layers one texel high, so that a mip never mixes rows.
        dds.write(path, [atlas.atlas_of(mip)[:, None] for mip in core.mips()], label.words())
    else:
        dds.write(path, [atlas.atlas_of(core.values)[None]], label.words())


def _is_split_sum_shape(shape: Sequence[int]) -> bool:
    return tuple(shape[1:]) == (*shape[:1], 2)


def _write_npy(path: PathLike, core: _core.Lut) -> None:
    if core.alpha != Recipe.alpha:
        raise ValueError(
            f"a .npy file would be read with alpha {Recipe.alpha}, "
            f"but this LUT has {core.alpha:g}; save it as .exr or .dds"
        )
    if _is_split_sum_shape(core.values.shape):
        raise ValueError(f"a .npy file of shape {core.values.shape} reads as a split-sum table")
    with replacing(path) as partial:
        np.save(partial, core.values)


def read(path: Path) -> tuple[NDArray[Any], Label]:
    """Each reader checks the shape before it reads any values."""
    return {".npy": _read_npy, ".exr": _read_exr, ".dds": _read_dds}[suffix_of(path)](path)


def _read_npy(path: Path) -> tuple[NDArray[Any], Label]:
    npy = np.lib.format
    with path.open("rb") as file:
        try:
            is_first_version = npy.read_magic(file) == (1, 0)
            header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, _, dtype = header(file)
        except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
            raise ValueError(f"its .npy header is truncated or damaged: {error}") from None
        held = path.stat().st_size - file.tell()
    if _is_split_sum_shape(shape):
        raise ValueError(f"its shape, {shape}, is that of a split-sum table")
    atlas.check_shape(shape)
    if dtype.kind != "f":
        raise ValueError(f"it holds {dtype}, not floats")
    if held < (expected := math.prod(shape) * dtype.itemsize):
        raise ValueError(f"it is truncated: it has {held} of the {expected} bytes of its values")
    return np.load(path), Label()


def _read_exr(path: Path) -> tuple[NDArray[Any], Label]:
    with image_files.opened(path) as image:
        spec = image.spec()
        size, label = atlas.size_of_rgb(spec), Label.of_attributes(spec)
        shape = atlas.checked_shape(label, *size) if label else _published_shape(path, *size)
        values = atlas.values_of(atlas.texels_of(image), shape)
    # The published image has level 0 on its bottom line.
    return (values, label) if label else (values[::-1], Label())


def _published_shape(path: Path, height: int, width: int) -> atlas.Shape:
    """A level to a line. Only the file's name tells where one row ends and the next begins."""
    named = _PUBLISHED_NAME.search(path.stem)
    if not named:
        raise ValueError(
            "its layout is unknown: it has no glintkit:format attribute, "
            "and no name such as dict_N768_nLevels8.exr to give its rows and levels"
        )
    rows, levels = map(int, named.groups())
    if levels != height or not rows or rows % 3 or 3 * width % rows:
        raise ValueError(f"{width} x {height} texels are not {levels} levels of {rows} rows")
    shape = (levels, rows, 3 * width // rows)
    atlas.check_shape(shape)
    return shape


def _read_dds(path: Path) -> tuple[NDArray[Any], Label]:
    header = dds.read_header(path)
    label = Label.of_words(header.reserved)
    if not label:
        raise ValueError("its layout is unknown: its header has none of glintkit's parameters")
    shape = atlas.checked_shape(label, header.layers * header.height, header.width)
    return atlas.values_of(dds.read_pixels(path, header), shape), label
