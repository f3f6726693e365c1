"""The glint LUT: bake it, save it, load it and inspect it. docs/lut.md describes the files."""

import functools
import hashlib
import io
import os
from collections.abc import Mapping
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from glintkit import _core
from glintkit.common.checks import errors_prefixed, number, whole_number
from glintkit.io.inputs import input_path
from glintkit.io.paths import PathLike, expanded
from glintkit.lut import folder as lut_folder, single_file
from glintkit.lut.inspection import Inspection
from glintkit.lut.label import Label
from glintkit.lut.recipe import PRESETS, Recipe, float32_decimal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Lut:
    """A table of rows over slope, in half precision. Get one from `bake_lut` or `load_lut`.

    `recipe` holds the parameters that it was baked from, or is None if they are not known.
    """

    def __init__(self, core: _core.Lut, name: str, recipe: Recipe | None = None) -> None:
        # Fits and materials record a preset by its name alone, so no other table may bear it.
        if name in PRESETS and recipe != Recipe(name):
            recipe = Recipe(name) if _is_preset(core, name) else None
            name = name if recipe else f"{name} (altered)"
        self.core = core
        self.name = name
        self.recipe = recipe

    @property
    def values(self) -> NDArray[np.float16]:
        """Read-only, shaped (levels, rows, resolution)."""
        return self.core.values

    @property
    def alpha(self) -> float:
        """The Beckmann alpha that the rows average to."""
        return self.core.alpha

    def describe(self) -> dict[str, object]:
        """What a fit records, since the choice of table moves its result."""
        return {
            "name": self.name,
            "shape": list(self.values.shape),
            "alpha": self.alpha,
            "sha256": hashlib.sha256(self.values.tobytes()).hexdigest(),
        }

    def save(self, path: PathLike, layout: str = "atlas") -> None:
        """Writes .exr, .dds or .npy, by the extension.

        `layout` is "atlas" for one 2D image, "array" for a .dds array texture with mips, or
        "folder" for the images that the renderer of Chermain et al. reads.
        """
        single_file.check_destination(path, layout)
        levels, rows, resolution = self.values.shape
        label = Label(name=self.name, **(asdict(self.recipe) if self.recipe else {}))
        label = replace(
            label,
            levels=levels,
            rows=rows,
            resolution=resolution,
            alpha=float32_decimal(self.alpha),
        )
        if layout == "folder":
            lut_folder.write(expanded(path), self.values, label)
        else:
            single_file.write(path, self.core, label, layout)

    def inspect(self) -> Inspection:
        """Each level's energy and bias. It prints as a table."""
        return Inspection(self.name, self.values, self.alpha, self.recipe)

    def figure(self) -> "Figure":
        """Plots the energy, the bias and the rows."""
        from glintkit.lut.plot import lut_plot

        return lut_plot(self.inspect())

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.figure().savefig(picture, format="png", dpi=80)
        return picture.getvalue()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lut) and are_same_lut(self.describe(), other.describe())

    def __hash__(self) -> int:
        return hash((self.values.shape, self.alpha))

    def __reduce__(self) -> tuple[object, ...]:
        return _from_values, (self.values, self.alpha, self.name, self.recipe)

    def __repr__(self) -> str:
        return f"Lut({self.name!r}, shape={self.values.shape}, alpha={self.alpha:g})"


def are_same_lut(first: Mapping[str, object], second: Mapping[str, object]) -> bool:
    """Compares two results of `Lut.describe`.

    Presets are compared by name, since their last bits may differ from one processor to another.
    """
    are_presets = first["name"] in PRESETS and second["name"] in PRESETS
    keys = ("name",) if are_presets else ("sha256", "shape", "alpha")
    return all(first[key] == second[key] for key in keys)


def _from_values(
    values: NDArray[np.floating], alpha: float, name: str, recipe: Recipe | None
) -> Lut:
    return Lut(_core.Lut(values, alpha), name, recipe)


def _is_preset(core: _core.Lut, name: str) -> bool:
    """Whether the table equals that preset but for the last bits, which vary with the processor."""
    preset = _preset(name)
    return (core.values.shape, core.alpha) == (preset.values.shape, preset.alpha) and np.allclose(
        core.values.astype(float), preset.values.astype(float), rtol=2e-3, atol=2e-5
    )


def _unsigned(name: str, given: object) -> int:
    return whole_number(name, given, range(2**32), ", from 0 and below 2^32")


def bake_lut(
    preset: str = Recipe.preset,
    *,
    levels: int = Recipe.levels,
    rows: int = Recipe.rows,
    resolution: int = Recipe.resolution,
    alpha: float = Recipe.alpha,
    lobe_width: float = Recipe.lobe_width,
    seed: int = Recipe.seed,
    device: str = "auto",
) -> Lut:
    """Bakes `balanced`, or `chermain2020`, which by default regenerates the published table.

    A row of level k is the mean of 2^k Gaussians that are `lobe_width` wide, and the rows average
    to the Beckmann lobe of `alpha`. A seed gives one table on every device, to half precision.
    """
    recipe = Recipe(
        preset,
        _unsigned("levels", levels),
        _unsigned("rows", rows),
        _unsigned("resolution", resolution),
        float32_decimal(number("alpha", alpha)),
        float32_decimal(number("lobe_width", lobe_width)),
        _unsigned("seed", seed),
    )
    return Lut(_core.bake_lut(preset, device, *astuple(recipe)[1:]), recipe.name, recipe)


def load_lut(path: PathLike, alpha: float | None = None) -> Lut:
    """Reads what `Lut.save` writes, and the folders and single EXRs of Chermain et al.

    `alpha` is for a file that does not record its own, and is otherwise read with 0.5.
    """
    source = input_path(path)
    source.stat()  # names a missing folder as missing, and not as a file without an extension
    given = None if alpha is None else float32_decimal(number("alpha", alpha))
    with errors_prefixed(f"{path} is not a usable LUT"):
        values, label = (lut_folder if source.is_dir() else single_file).read(source)
        if label.alpha and given not in (None, float32_decimal(label.alpha)):
            raise ValueError(f"it records alpha {label.alpha:g}, but {given:g} was given")
        core = _core.Lut(values, (label.alpha or Recipe.alpha) if given is None else given)
    name = label.recipe.name if label.recipe else label.name or source.resolve().name
    # Without its recipe, a table that claims to be a preset is compared with that preset.
    return Lut(core, name, None if name in PRESETS else label.recipe)


@functools.cache
def _preset(name: str) -> Lut:
    # On the CPU, so that naming a preset never starts a GPU.
    return bake_lut(name, device="cpu")


def resolve_lut(lut: Lut | PathLike) -> Lut:
    """Returns the table that `lut` stands for: itself, a preset's name, a file or a folder."""
    if isinstance(lut, Lut):
        return lut
    if lut in PRESETS:
        return _preset(lut)
    if not (
        lut and isinstance(lut, str | os.PathLike) and (Path(lut).suffix or Path(lut).is_dir())
    ):
        raise ValueError(
            f"lut is '{lut}', but must be {', '.join(PRESETS)}, or a LUT's file or folder"
        )
    return load_lut(lut)
