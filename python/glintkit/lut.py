"""The glint LUT: bake it, save it and load it. docs/lut.md describes the files."""

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glintkit import _core, images
from glintkit.files import PathLike, replacing

PRESETS = ("balanced", "chermain2020")
FORMAT = 1
NPY_ALPHA = 0.5


class Lut:
    """A table of rows over slope, in half precision. Get one from `bake_lut` or `load_lut`."""

    def __init__(self, core: _core.Lut, name: str) -> None:
        self.core = core
        self.name = name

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

    def save(self, path: PathLike) -> None:
        """Writes .exr or .npy, by the extension."""
        levels, rows, resolution = self.values.shape
        if _suffix(path) == ".npy":
            if self.alpha != NPY_ALPHA:
                raise ValueError(
                    f"a .npy file would be read with alpha {NPY_ALPHA}, "
                    f"but this LUT has {self.alpha:g}; save it as .exr"
                )
            with replacing(path) as partial:
                np.save(partial, self.values)
            return
        if rows % 3:
            raise ValueError(f"an atlas holds rows in threes, but this LUT has {rows}")
        atlas = self.values.reshape(-1, 3, resolution).transpose(0, 2, 1)
        attributes: dict[str, float | str] = {
            "glintkit:format": FORMAT,
            "glintkit:levels": levels,
            "glintkit:alpha": self.alpha,
            "glintkit:name": self.name,
        }
        images.write(path, atlas, attributes)

    def __reduce__(self) -> tuple[object, ...]:
        return _from_values, (self.values, self.alpha, self.name)

    def __repr__(self) -> str:
        return f"Lut({self.name!r}, shape={self.values.shape}, alpha={self.alpha:g})"


def are_same_lut(first: Mapping[str, object], second: Mapping[str, object]) -> bool:
    """Of two descriptions. A preset's last bits may differ from one processor to another."""
    key = "name" if first["name"] in PRESETS and second["name"] in PRESETS else "sha256"
    return first[key] == second[key]


def _from_values(values: NDArray[np.floating], alpha: float, name: str) -> Lut:
    return Lut(_core.Lut(values, alpha), name)


def _suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".exr", ".npy"):
        raise ValueError(f"{path}: a LUT file must end in .exr or .npy")
    return suffix


def bake_lut(preset: str = "balanced", *, device: str = "auto") -> Lut:
    """Bakes `balanced`, or `chermain2020`, which regenerates the published table."""
    return Lut(_core.bake_lut(preset, device, 16, 192, 64, 0.5, 0.02, 0), preset)


def load_lut(path: PathLike) -> Lut:
    """Reads a file that `Lut.save` wrote."""
    read = _read_npy if _suffix(path) == ".npy" else _read_atlas
    try:
        return read(Path(path))
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path} is not a usable LUT: {error}") from None


def _read_npy(path: Path) -> Lut:
    values = np.lib.format.open_memmap(path, "r")
    _core.check_lut_shape(values.shape)
    if values.dtype.kind != "f":
        raise ValueError(f"it holds {values.dtype}, not floats")
    return _from_values(values, NPY_ALPHA, path.name)


def _read_atlas(path: Path) -> Lut:
    with images.opened(path) as image:
        spec = image.spec()
        version = spec.get_int_attribute("glintkit:format")
        if not version:
            raise ValueError("it has no glintkit:format attribute, so its layout is unknown")
        if version > FORMAT:
            raise ValueError(f"it has format {version}, and needs a newer glintkit")
        levels = spec.get_int_attribute("glintkit:levels")
        if spec.nchannels != 3 or levels < 1 or spec.height % levels:
            raise ValueError(f"{spec.height} lines of {spec.nchannels} channels are not an atlas")
        shape = (levels, spec.height // levels * 3, spec.width)
        _core.check_lut_shape(shape)
        values = images.pixels_of(image).transpose(0, 2, 1).reshape(shape)
        alpha = spec.get_float_attribute("glintkit:alpha")
        return _from_values(values, alpha, spec.get_string_attribute("glintkit:name", path.name))


@functools.cache
def _preset(name: str) -> Lut:
    # On the CPU, so that naming a preset never starts a GPU.
    return bake_lut(name, device="cpu")


def resolve_lut(lut: Lut | PathLike) -> Lut:
    """From a Lut, a preset's name or a file."""
    if isinstance(lut, Lut):
        return lut
    if lut in PRESETS:
        return _preset(lut)
    if not Path(lut).suffix:
        raise ValueError(f"lut is '{lut}', but must be {', '.join(PRESETS)}, or a LUT file")
    return load_lut(lut)
