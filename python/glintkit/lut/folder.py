"""A glint LUT as Chermain et al. ship it: one EXR for each level of each three rows."""

import errno
import itertools
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glintkit.common.checks import errors_prefixed
from glintkit.images import image_files
from glintkit.io.documents import read_json, write_json
from glintkit.io.inputs import input_path
from glintkit.io.outputs import check_outputs, errors_naming
from glintkit.io.paths import PathLike
from glintkit.lut import atlas
from glintkit.lut.label import Label
from glintkit.lut.recipe import Recipe

LABEL_FILE = "glintkit_lut.json"

_IMAGE_NAME = re.compile(r"(.+)_(\d{4})_(\d{4})\.exr")
# Levels, rows, resolution, alpha and lobe width, with p for a decimal point.
_TABLE_NAME = re.compile(r"dict_(\d+)_(\d+)_(\d+)_(\d+(?:p\d+)?)_\d+(?:p\d+)?")


def _image_names(table: str, shape: atlas.Shape) -> Iterator[str]:
    """Yields the name of the image for each line of the atlas, in order."""
    for level, triple in itertools.product(range(shape[0]), range(shape[1] // 3)):
        yield f"{table}_{triple:04}_{level:04}.exr"


def _images_in(folder: Path) -> list[re.Match[str]]:
    names = (file.name for file in folder.glob("*.exr") if not file.name.startswith("."))
    return [found for name in names if (found := _IMAGE_NAME.fullmatch(name))]


def write(path: PathLike, values: NDArray[np.float16], label: Label) -> None:
    lines, shape = atlas.atlas_of(values), (label.levels, label.rows, label.resolution)
    # The authors' renderer asks for a lobe width in the name, even where none is known.
    numbers = (*shape, label.alpha, label.lobe_width or Recipe.lobe_width)
    table = "_".join(["dict", *(np.format_float_positional(n, trim="-") for n in numbers)])
    with _replacing_table(path) as partial:
        for name, line in zip(_image_names(table.replace(".", "p"), shape), lines, strict=True):
            image_files.write(partial / name, line[None])
        write_json(partial / LABEL_FILE, label.record())


def _replaceable_files(folder: Path) -> list[str]:
    """All that the folder holds, if that is one table's files and nothing else."""
    if not folder.exists():
        return []
    if folder == Path.cwd():
        raise ValueError(f"{folder} is the current folder, and cannot be replaced; name a new one")
    found = [image for image in _images_in(folder) if _TABLE_NAME.fullmatch(image[1])]
    own = {LABEL_FILE, *(image[0] for image in found if image[1] == found[0][1])}
    entries = sorted(folder.iterdir())
    for entry in entries:
        if entry.name not in own or entry.is_dir():
            raise FileExistsError(
                f"{folder} holds more than one LUT's files, such as {entry.name}, "
                "so it is not replaced; name a new or empty folder"
            )
    check_outputs(entries)
    return [entry.name for entry in entries]


@contextmanager
def _replacing_table(path: PathLike) -> Iterator[Path]:
    """Yields a folder to fill, which becomes `path` only if the block finishes."""
    target = Path(path).resolve()
    _replaceable_files(target)
    token = secrets.token_hex(6)
    partial, previous = (target.with_name(f".{word}-{token}") for word in ("partial", "previous"))
    with errors_naming(partial, path):
        partial.mkdir(parents=True)
        try:
            yield partial
            outdated = _replaceable_files(target)  # again, as writing takes seconds
            if target.exists():
                shutil.copymode(target, partial)
                target.rename(previous)
            try:
                partial.rename(target)
            except OSError as error:
                if error.errno != errno.ENOTEMPTY:  # else a rival wrote last, and its table stands
                    raise
        except BaseException:
            if previous.exists() and not target.exists():
                previous.rename(target)
            raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    if previous.exists():
        for name in outdated:
            (previous / name).unlink()
        previous.rmdir()


def _label_in(folder: Path) -> Label | None:
    path = folder / LABEL_FILE
    return Label.of_record(read_json(path)) if path.exists() else None


def _read_line(path: Path, resolution: int) -> NDArray[Any]:
    if not path.exists():
        raise ValueError(f"{path.name} is missing")
    with image_files.opened(input_path(path)) as image, errors_prefixed(path.name):
        height, width = atlas.size_of_rgb(image.spec())
        if (height, width) != (1, resolution):
            raise ValueError(f"it has {width} x {height} texels, not {resolution} x 1")
        return atlas.texels_of(image)


def _declared(folder: Path, image: re.Match[str]) -> tuple[atlas.Shape | None, Label]:
    """What the JSON, or else the images' names, say of the table."""
    if (label := _label_in(folder)) and label.rows and label.resolution:
        return atlas.checked_shape(label, label.levels * (label.rows // 3), label.resolution), label
    if label:
        raise ValueError(f"{LABEL_FILE} must give the rows and the resolution")
    if named := _TABLE_NAME.fullmatch(image[1]):
        shape = (int(named[1]), int(named[2]), int(named[3]))
        return shape, Label(alpha=float(named[4].replace("p", ".")))
    return None, Label()


def read(path: Path) -> tuple[NDArray[Any], Label]:
    # The published archive keeps its images one folder down.
    folder = path if _images_in(path) else path / "dictionary"
    found = _images_in(folder)
    if not (tables := sorted({image[1] for image in found})):
        raise ValueError("it holds no images named NAME_TTTT_LLLL.exr")
    if len(tables) > 1:
        raise ValueError(f"it holds more than one table: {tables[0]} and {tables[1]}")
    triples, levels = (1 + max(int(image[part]) for image in found) for part in (2, 3))
    shape, label = _declared(folder, found[0])
    if shape is None:
        with image_files.opened(folder / found[0][0]) as first:
            shape = (levels, 3 * triples, first.spec().width)
    atlas.check_shape(shape)
    if levels > shape[0] or 3 * triples > shape[1] or shape[1] % 3:
        raise ValueError(f"its images have {levels} levels of {3 * triples} rows, not {shape[:2]}")
    lines = [_read_line(folder / name, shape[2]) for name in _image_names(tables[0], shape)]
    return atlas.values_of(np.stack(lines), shape), label
