"""Fits many panels from one rig into one CSV. docs/batches.md describes it."""

import csv
import functools
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from glintkit import _core
from glintkit.capture import Capture
from glintkit.cluster import run_on_cluster
from glintkit.comparing import compare
from glintkit.description import Description, read_description
from glintkit.files import PathLike, check_outputs, expanded, replacing
from glintkit.fitting import fit
from glintkit.inputs import keeping_inputs, note_inputs, reading_own_output
from glintkit.lut import Lut, are_same_lut, resolve_lut
from glintkit.panels import find_panels
from glintkit.progress import Report, reporter
from glintkit.results import Estimate, FitResult, check_fit_folder, load_fit

Row = dict[str, Any]
_PARAMETERS = (
    *("alpha", "roughness", "log_density", "flakes_per_mm2", "flake_tilt_deg", "flake_tail"),
    *("anisotropy", "direction_deg", "relative_area", "flake_brightness", "diffuse"),
)
_FINGERPRINT = "inputs.sha256"
_INDICES = ("sparkles_per_mm2", "area_fraction", "graininess")
_QUARTILES = ("contrast_q25", "contrast_q50", "contrast_q75")
# Some spreadsheets start a cell at a semicolon or a tab, and read full-width signs as plain ones.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def _fingerprint(description: Description, folder: Path, lut: Lut) -> str:
    """Of all that a fit depends on. Files count by their size and time."""
    states = [(s.st_size, s.st_mtime_ns) for s in (path.stat() for path in description.sources())]
    facts = [description.to_dict(folder.resolve()), states, lut.describe(), _core.version]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _folder_name(panel: str) -> str:
    escaped = quote(panel, " ", errors="surrogateescape")
    return escaped if escaped.strip(".") else escaped.replace(".", "%2E")


def _finished(description: Description, folder: Path, lut: Lut, report: bool) -> FitResult | None:
    try:
        is_current = (folder / _FINGERPRINT).read_text() == _fingerprint(description, folder, lut)
        return (
            load_fit(folder)
            if is_current and (not report or (folder / "report.html").exists())
            else None
        )
    except (ValueError, OSError):
        return None


def _fit_panel(description: Description, folder: Path, lut: Lut, report: bool, device: str) -> None:
    fingerprint = _fingerprint(description, folder, lut)
    result = fit(Capture.described(description), lut=lut, device=device, progress=False)
    (folder / _FINGERPRINT).unlink(missing_ok=True)
    result.save(folder, report=report)
    with replacing(folder / _FINGERPRINT) as partial:
        partial.write_text(fingerprint)


def _run_here(jobs: Mapping[str, Callable[[str], Any]], device: str) -> Iterator[tuple[str, Any]]:
    for name, job in jobs.items():
        try:
            yield name, job(device)
        except (ValueError, OSError, RuntimeError, MemoryError) as error:
            yield name, error


def _row(result: FitResult) -> Row:
    row: Row = {"status": result.status}
    for name in _PARAMETERS:
        estimate = result.parameters.get(name, Estimate())
        row |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    row |= {name: each.value for name, each in result.colors.items() if not name.startswith("coat")}
    for number, photograph in enumerate(result.photographs, 1):
        indices = {name: photograph["indices"][name] for name in _INDICES}
        indices |= zip(_QUARTILES, photograph["indices"]["contrast_quartiles"], strict=True)
        row |= {f"{name}_{number}".removesuffix("_1"): value for name, value in indices.items()}
    notes = " ".join([result.message, *result.warnings])
    return row | {"brightness": result.brightness, "misfit": result.misfit, "message": notes}


def _against(standard: FitResult, result: FitResult, lut: Lut, device: str) -> Row:
    comparison = compare(standard, result, lut=lut, device=device)
    row: Row = {"differs": comparison.differs}
    for name, each in comparison.parameters.items():
        before, after = each.first.value, each.second.value
        is_known = each.differs is not None and before is not None and after is not None
        row |= {
            f"{name}_change": (after or 0) - (before or 0) if is_known else None,
            f"{name}_differs": each.differs,
        }
    return row


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", value)
    return f"{value:.6g}" if isinstance(value, float) else value


def _write(rows: list[Row], path: Path) -> None:
    filled = dict.fromkeys(
        key for row in rows for key in row if any(r.get(key) is not None for r in rows)
    )
    columns = sorted(filled, key=lambda key: key == "message")
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(key)) for key in columns] for row in rows)


@keeping_inputs()
def fit_batch(
    rig: PathLike,
    pattern: PathLike,
    output: PathLike,
    *,
    standard: PathLike | None = None,
    scheduler: str | None = None,
    reports: bool = False,
    lut: Lut | PathLike = "balanced",
    device: str = "auto",
    progress: bool | Report = True,
) -> list[Row]:
    """Writes `output`, a CSV, and returns its rows. A panel that fails has the status `error`.

    Each fit is kept in a folder beside the CSV, and a rerun skips those whose inputs are unchanged.
    `standard` is a panel's name, or a fit.json. `scheduler` is the address of a Dask scheduler.
    """
    output = expanded(output).absolute()
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise ValueError(f"the output is {output.name}, but must be a file that ends in .csv")
    panels, strays = find_panels(read_description(rig), str(pattern))
    table = resolve_lut(lut)
    if not scheduler:
        _core.choose_gpu(device)  # a bad device is the batch's fault, and not every panel's
    reference = None
    if standard is not None and standard not in panels:
        if not Path(standard).exists():
            raise ValueError(f"the standard, {standard}, is neither a panel nor a fit.json")
        reference = load_fit(standard)
        if not are_same_lut(reference.lut_record, table.describe()):
            raise ValueError(
                f"the standard was fitted with another LUT, {reference.lut_record['name']}"
            )

    folders = {name: output.with_suffix(".fits") / _folder_name(name) for name in panels}
    with reading_own_output():
        results = {name: _finished(panels[name], folders[name], table, reports) for name in panels}
    jobs = {
        name: functools.partial(_fit_panel, panels[name], folders[name], table, reports)
        for name, result in results.items()
        if result is None
    }
    note_inputs(source for panel in panels.values() for source in panel.sources())
    check_outputs([output, *(folders[name] / _FINGERPRINT for name in jobs)])
    for name in jobs:
        check_fit_folder(folders[name])
    errors = {}
    with reporter(progress) as report:
        outcomes = (
            run_on_cluster(scheduler, jobs, device)
            if scheduler and jobs
            else _run_here(jobs, device)
        )
        for done, (name, outcome) in enumerate(outcomes, len(panels) - len(jobs) + 1):
            if isinstance(outcome, BaseException):
                errors[name] = str(outcome)
            else:
                results[name] = load_fit(folders[name])
            report(f"Fitted {done} of {len(panels)} panels", done / len(panels))

    if len(errors) == len(panels):
        raise ValueError("no panel could be fitted; {}: {}".format(*min(errors.items())))

    reference = reference or results.get(str(standard))
    rows = []
    for name, result in results.items():
        row = _row(result) if result else {"status": "error", "message": errors[name]}
        if result and reference:
            row |= _against(reference, result, table, "auto" if scheduler else device)
        elif result and standard is not None:
            row["message"] += " The standard could not be fitted."
        rows.append({"panel": name, **row})
    skipped = {"status": "skipped", "message": "Its name has none of the rig's images."}
    rows += [{"panel": name, **skipped} for name in strays]
    _write(rows, output)
    return rows
