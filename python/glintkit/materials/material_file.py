"""A material as a JSON file. docs/materials.md describes it."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from glintkit import _core
from glintkit.common.checks import check_choice, check_names, errors_prefixed
from glintkit.io.documents import read_json, write_json
from glintkit.io.paths import PathLike, checked_suffix, expanded
from glintkit.lut.lut import Lut
from glintkit.lut.recipe import PRESETS
from glintkit.materials.lobes import LOBES, Glint, GlintLobe
from glintkit.materials.reflector import Reflector

FORMAT = 1

_Material = TypeVar("_Material", bound=Reflector)


def _lut_record(table: Lut) -> object:
    if table.name in PRESETS:
        return table.name
    values = base64.b64encode(table.values.astype("<f2").tobytes()).decode()
    return {"name": table.name, "alpha": table.alpha, "shape": table.values.shape, "halves": values}


def save_material(path: PathLike, kind: str, parameters: Mapping[str, Any]) -> None:
    checked_suffix(path, [".json"], "a material's file")
    given = {name: value for name, value in parameters.items() if value is not None}
    if glint := given.get("glint"):
        own = {"lut": _lut_record(glint.lut)} if isinstance(glint, Glint) else {"model": glint.kind}
        given["glint"] = glint.parameters() | own
    write_json(path, {"format": FORMAT, "material": kind, **given})


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"'{name}' is given twice")
        table[name] = value
    return table


def _lut_of(record: Any, folder: Path) -> Lut | PathLike:
    if isinstance(record, str):
        path = folder / record.replace("\\", "/")
        return (
            path
            if record not in (*PRESETS, "") and (Path(record).suffix or path.is_dir())
            else record
        )
    try:
        values = np.frombuffer(base64.b64decode(record["halves"]), "<f2").reshape(record["shape"])
        return Lut(_core.Lut(values, record["alpha"]), str(record["name"]))
    except (KeyError, TypeError):
        raise ValueError("lut must be a preset, a file's name, or a table as saved") from None


def _material_of(
    record: dict[str, Any], folder: Path, kinds: Mapping[str, type[_Material]]
) -> _Material:
    name, version = record.pop("material", None), record.pop("format", 1)
    if name not in tuple(kinds):
        raise ValueError(f'"material" is {json.dumps(name)}, but must be one of {", ".join(kinds)}')
    if type(version) not in (int, float):
        raise ValueError(f'"format" is {json.dumps(version)}, but must be a number, without quotes')
    if version != FORMAT:
        raise ValueError(f'"format" is {json.dumps(version)}, and this glintkit reads {FORMAT}')
    check_names(record, kinds[name]._parameter_names(), name)
    if isinstance(glint := record.get("glint"), dict):
        models = {kind: lobe for kind, lobe in LOBES.items() if issubclass(lobe, GlintLobe)}
        check_choice('"model"', model := glint.pop("model", Glint.kind), models)
        check_names(glint, models[model]._parameter_names(), model)
        if "lut" in glint:
            glint["lut"] = _lut_of(glint["lut"], folder)
        record["glint"] = models[model](**glint)
    return kinds[name](**record)


def read_material(path: PathLike, kinds: Mapping[str, type[_Material]]) -> _Material:
    """`kinds` holds the class for each name that the file's "material" may have."""
    record = read_json(path, _without_repeats)
    with errors_prefixed(str(path)):
        return _material_of(record, expanded(path).parent, kinds)
