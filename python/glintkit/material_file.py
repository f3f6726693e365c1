"""A material as a JSON file. docs/materials.md describes it."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np

from glintkit import _core, lut
from glintkit.files import PathLike, checked_suffix, expanded, read_json, replacing
from glintkit.lobes import Glint
from glintkit.materials import KINDS, Material
from glintkit.parameters import check_names

FORMAT = 1


def _lut_record(table: lut.Lut) -> object:
    if table.name in lut.PRESETS:
        return table.name
    values = base64.b64encode(table.values.astype("<f2").tobytes()).decode()
    return {"name": table.name, "alpha": table.alpha, "shape": table.values.shape, "halves": values}


def material_record(material: Material) -> dict[str, Any]:
    given = {name: value for name, value in material.parameters().items() if value is not None}
    if material.glint:
        given["glint"] = material.glint.parameters() | {"lut": _lut_record(material.glint.lut)}
    return {"format": FORMAT, "material": material.kind, **given}


def save_material(material: Material, path: PathLike) -> None:
    checked_suffix(path, [".json"], "a material's file")
    with replacing(path) as partial:
        partial.write_text(json.dumps(material_record(material), indent=2, allow_nan=False) + "\n")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"'{name}' is given twice")
        table[name] = value
    return table


def _lut_of(record: Any, folder: Path) -> lut.Lut | PathLike:
    if isinstance(record, str):
        path = folder / record.replace("\\", "/")
        return (
            path
            if record not in (*lut.PRESETS, "") and (Path(record).suffix or path.is_dir())
            else record
        )
    try:
        values = np.frombuffer(base64.b64decode(record["halves"]), "<f2").reshape(record["shape"])
        return lut.Lut(_core.Lut(values, record["alpha"]), str(record["name"]))
    except (KeyError, TypeError):
        raise ValueError("lut must be a preset, a file's name, or a table as saved") from None


def _material_of(record: dict[str, Any], folder: Path) -> Material:
    name, version = record.pop("material", None), record.pop("format", 1)
    if name not in tuple(KINDS):
        raise ValueError(f'"material" is {json.dumps(name)}, but must be one of {", ".join(KINDS)}')
    if type(version) not in (int, float):
        raise ValueError(f'"format" is {json.dumps(version)}, but must be a number, without quotes')
    if version != FORMAT:
        raise ValueError(f'"format" is {json.dumps(version)}, and this glintkit reads {FORMAT}')
    check_names(record, KINDS[name]._parameter_names(), name)
    if isinstance(glint := record.get("glint"), dict):
        check_names(glint, Glint._parameter_names(), "glint")
        glint["lut"] = _lut_of(glint.get("lut", "balanced"), folder)
        record["glint"] = Glint(**glint)
    return KINDS[name](**record)


def load_material(path: PathLike) -> Material:
    """Reads what `Material.save` wrote, or the like typed by hand."""
    record = read_json(path, _without_repeats)
    try:
        return _material_of(record, expanded(path).parent)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
