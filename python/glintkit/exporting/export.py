"""Writes an export's folder."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from glintkit import _core
from glintkit.common.checks import check_choice
from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Files, Request, template_text
from glintkit.exporting.targets import TARGETS
from glintkit.fitting.results import FitResult, fit_of
from glintkit.io.documents import json_text
from glintkit.io.inputs import keeping_inputs
from glintkit.io.outputs import check_output_folder, check_outputs, replacing
from glintkit.io.paths import PathLike, expanded
from glintkit.lut.lut import Lut
from glintkit.lut.recipe import PRESETS
from glintkit.rendering.subject import Source
from glintkit.scene.scene import Image

FORMAT = 1


@keeping_inputs()
def export(
    source: Source,
    folder: PathLike,
    *,
    target: str,
    uv_size_mm: float | None = None,
    lut: Lut | PathLike | None = None,
    engine_fit: FitResult | PathLike | None = None,
    environment: Image | None = None,
) -> dict[str, Any]:
    """Writes a material for a `target` of docs/engines.md, and returns what its JSON holds.

    `source` is a fit's result, a material, a glint lobe, a preset's name or a file. `uv_size_mm` is
    the length of one UV unit on your mesh. `lut` is a fit's LUT, if it was not a preset. For
    Unreal, `engine_fit` is the fit of the engine's own render, and gives the UV multiplier.
    `environment` lights a shader's material: "studio", or a latitude-longitude map or its file.
    """
    check_choice("target", target, TARGETS)
    chosen, folder = TARGETS[target], expanded(folder)
    _check_options(target, uv_size_mm=uv_size_mm, engine_fit=engine_fit, environment=environment)
    check_output_folder(folder)
    placed = Placement.of(source, lut, uv_size_mm)
    chosen.check(placed.material)
    engine = None if engine_fit is None else fit_of(engine_fit)
    request = Request(folder, _name_of(source, placed), engine, environment)
    record: dict[str, Any] = {
        "format": FORMAT,
        "version": _core.version,
        "target": target,
        **chosen.sections(placed, request),
        "uv_size_mm": placed.uv_size_mm and placed.uv_size_mm * placed.uv_scale,
        "lut": None if placed.lut is None else placed.lut.describe(),
        "fit": placed.origin(),
    }
    files = chosen.files(placed, request, record)
    record["files"] = [*files, f"{chosen.stem}.json", f"{chosen.stem}.txt"]
    files[f"{chosen.stem}.json"] = json_text(record)
    files[f"{chosen.stem}.txt"] = template_text(
        chosen.instructions, **record, presets=PRESETS, takes_uv_size="uv_size_mm" in chosen.options
    )
    _write_together(folder, files)
    return record


def _check_options(target: str, **given: object) -> None:
    for name, value in given.items():
        if value is not None and name not in TARGETS[target].options:
            others = ", ".join(other for other, each in TARGETS.items() if name in each.options)
            raise ValueError(f"{name} is only for {others}, and {target} needs none")


def _name_of(source: Source, placed: Placement) -> str:
    if placed.fit:
        return Path(placed.fit.photographs[0]["name"]).stem
    return Path(source).stem if isinstance(source, str | os.PathLike) else type(source).__name__


def _write_together(folder: Path, files: Files) -> None:
    """No file is replaced until all are written."""
    check_outputs(folder / name for name in files)
    with ExitStack() as stack:
        for name, contents in files.items():
            partial = stack.enter_context(replacing(folder / name))
            if isinstance(contents, Lut):
                contents.save(partial)
            else:
                partial.write_bytes(contents.encode("utf-8", "replace"))
