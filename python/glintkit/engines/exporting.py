"""Writes an export's folder."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from glintkit import _core
from glintkit.engines.placement import Placement, fit_of
from glintkit.engines.shader import literal, shader_parameters
from glintkit.engines.unreal import unreal_parameters
from glintkit.files import PathLike, check_outputs, expanded, replacing
from glintkit.inputs import keeping_inputs
from glintkit.lut import PRESETS, Lut
from glintkit.results import FitResult

if TYPE_CHECKING:
    from glintkit.rendering import Source

FORMAT = 1
TARGETS = ("glsl", "hlsl", "unreal")

_DATA = Path(__file__).parent
_ATLASES = ("glintkit_lut.exr", "glintkit_lut.dds")


@keeping_inputs()
def export(
    source: "Source",
    folder: PathLike,
    *,
    target: str,
    uv_size_mm: float | None = None,
    lut: Lut | PathLike | None = None,
    engine_fit: FitResult | PathLike | None = None,
) -> dict[str, Any]:
    """Writes a paint for the `target` "glsl", "hlsl" or "unreal", and returns what its JSON holds.

    `source` is a fit's result, a Paint, or the file of either. `uv_size_mm` is the length of one UV
    unit on your mesh. `lut` is a fit's LUT, if it was not a preset. For Unreal, `engine_fit` is the
    fit of the engine's own render, and gives the UV multiplier.
    """
    if target not in TARGETS:
        raise ValueError(f"target is {target!r}, but must be one of {', '.join(TARGETS)}")
    if engine_fit is not None and target != "unreal":
        raise ValueError(f"an engine's fit calibrates the target unreal, and {target} needs none")
    folder = expanded(folder)
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, but the output must be a folder")
    placed = Placement.of(source, lut, uv_size_mm)
    record: dict[str, Any] = {
        "format": FORMAT,
        "version": _core.version,
        "target": target,
        "parameters": unreal_parameters(placed, None if engine_fit is None else fit_of(engine_fit))
        if target == "unreal"
        else shader_parameters(placed),
        "lut": placed.glint.lut.describe(),
        "fit": placed.origin(),
    }
    files: dict[str, bytes | Lut]
    if target == "unreal":
        stem, files = "glintkit_unreal", {}
        instructions = _filled("unreal.txt.jinja", record)
    else:
        stem = "glintkit_paint"
        _check_other_language(Path(folder, stem), record)
        files = {
            f"glintkit.{target}": (_DATA / "glintkit.glsl").read_bytes(),
            f"{stem}.{target}": _filled("paint.glsl.jinja", record),
            **dict.fromkeys(_ATLASES, placed.glint.lut),
        }
        instructions = _filled("shader.txt.jinja", record)
    record["files"] = [*files, f"{stem}.json", f"{stem}.txt"]
    files[f"{stem}.json"] = (json.dumps(record, indent=2, allow_nan=False) + "\n").encode()
    files[f"{stem}.txt"] = instructions
    _write_together(folder, files)
    return record


def _check_other_language(stem: Path, record: Mapping[str, Any]) -> None:
    """Both languages share the LUT's files and the JSON, so a folder holds one paint."""
    other = "hlsl" if record["target"] == "glsl" else "glsl"
    path, same = stem.with_suffix(f".{other}"), {**record, "target": other}
    lines = set(_filled("paint.glsl.jinja", same).splitlines())
    # An earlier release wrote fewer fields for the same paint.
    if path.exists() and not lines.issuperset(path.read_bytes().splitlines()):
        raise ValueError(f"{path} is of another paint; remove it, or choose another folder")


def _filled(template: str, record: Mapping[str, Any]) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(_DATA),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"literal": literal, "figure": _figure}
    return (
        environment.get_template(template)
        .render(record, presets=PRESETS)
        .encode("utf-8", "replace")
    )


def _figure(value: float | list[float]) -> str:
    return ", ".join(f"{each:.4g}" for each in (value if isinstance(value, list) else [value]))


def _write_together(folder: Path, files: Mapping[str, bytes | Lut]) -> None:
    """No file is replaced until all are written."""
    check_outputs(folder / name for name in files)
    with ExitStack() as stack:
        for name, contents in files.items():
            partial = stack.enter_context(replacing(folder / name))
            if isinstance(contents, Lut):
                contents.save(partial)
            else:
                partial.write_bytes(contents)
