"""Writes an export's folder."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from glintkit import _core
from glintkit.common.checks import check_choice
from glintkit.exporting.placement import Placement, uv_scale_of
from glintkit.exporting.target import Files, template_bytes
from glintkit.exporting.targets import TARGETS
from glintkit.fitting.results import FitResult, fit_of
from glintkit.io.documents import json_text
from glintkit.io.inputs import keeping_inputs
from glintkit.io.outputs import check_output_folder, check_outputs, replacing
from glintkit.io.paths import PathLike, expanded
from glintkit.lut.lut import Lut
from glintkit.lut.recipe import PRESETS
from glintkit.rendering.subject import Source, Subject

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
) -> dict[str, Any]:
    """Writes a paint for a `target` of docs/engines.md, and returns what the export's JSON holds.

    `source` is a fit's result, a Paint, or the file of either. `uv_size_mm` is the length of one UV
    unit on your mesh. `lut` is a fit's LUT, if it was not a preset. For Unreal, `engine_fit` is the
    fit of the engine's own render, and gives the UV multiplier.
    """
    check_choice("target", target, TARGETS)
    chosen, folder = TARGETS[target], expanded(folder)
    if engine_fit is not None and not chosen.takes_engine_fit:
        others = " or ".join(name for name, each in TARGETS.items() if each.takes_engine_fit)
        raise ValueError(f"an engine's fit calibrates the target {others}, and {target} needs none")
    check_output_folder(folder)
    subject = Subject.of(source, lut, "glint")
    paint, glint = chosen.checked_paint(subject.material)
    placed = Placement(paint, glint, subject.fit, uv_scale_of(subject.fit, uv_size_mm))
    record: dict[str, Any] = {
        "format": FORMAT,
        "version": _core.version,
        "target": target,
        "parameters": chosen.parameters(placed, None if engine_fit is None else fit_of(engine_fit)),
        "lut": glint.lut.describe(),
        "fit": placed.origin(),
    }
    files = chosen.files(placed, record, folder)
    record["files"] = [*files, f"{chosen.stem}.json", f"{chosen.stem}.txt"]
    files[f"{chosen.stem}.json"] = json_text(record).encode()
    files[f"{chosen.stem}.txt"] = template_bytes(chosen.instructions, **record, presets=PRESETS)
    _write_together(folder, files)
    return record


def _write_together(folder: Path, files: Files) -> None:
    """No file is replaced until all are written."""
    check_outputs(folder / name for name in files)
    with ExitStack() as stack:
        for name, contents in files.items():
            partial = stack.enter_context(replacing(folder / name))
            if isinstance(contents, Lut):
                contents.save(partial)
            else:
                partial.write_bytes(contents)
