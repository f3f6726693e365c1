"""Fits many panels from one rig into one CSV. docs/batches.md describes it."""

import functools
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from glintkit import _core
from glintkit.batch.cluster import run_on_cluster
from glintkit.batch.panels import find_panels
from glintkit.batch.spreadsheet import Row, comparison_columns, result_columns, write_csv
from glintkit.capture.capture import Capture
from glintkit.capture.description import Description, read_description
from glintkit.fitting.fit import fit
from glintkit.fitting.results import FitResult, check_fit_folder, load_fit
from glintkit.io.inputs import keeping_inputs, note_inputs, reading_own_output
from glintkit.io.outputs import check_outputs, replacing
from glintkit.io.paths import PathLike, expanded
from glintkit.lut.lut import Lut, resolve_lut
from glintkit.presenting.progress import Report, reporter

_FINGERPRINT = "inputs.sha256"


def _fingerprint(description: Description, folder: Path, lut: Lut) -> str:
    """A hash of all that a fit depends on. A file's size and time stand for its contents."""
    states = [(s.st_size, s.st_mtime_ns) for s in (path.stat() for path in description.sources())]
    facts = [description.to_dict(folder.resolve()), states, lut.describe(), _core.version]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _folder_name(panel: str) -> str:
    escaped = quote(panel, " ", errors="surrogateescape")
    return escaped if escaped.strip(".") else escaped.replace(".", "%2E")


def _reusable_fit(
    description: Description, folder: Path, lut: Lut, report: bool
) -> FitResult | None:
    with suppress(ValueError, OSError):
        is_current = (folder / _FINGERPRINT).read_text() == _fingerprint(description, folder, lut)
        if is_current and (not report or (folder / "report.html").exists()):
            return load_fit(folder)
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

    folders = {name: output.with_suffix(".fits") / _folder_name(name) for name in panels}
    with reading_own_output():
        results = {
            name: _reusable_fit(panels[name], folders[name], table, reports) for name in panels
        }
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
        row = result_columns(result) if result else {"status": "error", "message": errors[name]}
        if result and reference:
            row |= comparison_columns(reference, result)
        elif result and standard is not None:
            row["message"] += " The standard could not be fitted."
        rows.append({"panel": name, **row})
    skipped = {"status": "skipped", "message": "Its name has none of the rig's images."}
    rows += [{"panel": name, **skipped} for name in strays]
    write_csv(rows, output)
    return rows
