"""A batch's CSV: the columns for each panel, and cells that a spreadsheet reads safely."""

import csv
import re
from pathlib import Path
from typing import Any

from glintkit.fitting.comparison import compare
from glintkit.fitting.findings import Estimate
from glintkit.fitting.results import FitResult
from glintkit.io.outputs import replacing

Row = dict[str, Any]
_PARAMETERS = (
    *("alpha", "roughness", "log_density", "flakes_per_mm2", "flake_tilt_deg", "flake_tail"),
    *("anisotropy", "direction_deg", "relative_area", "flake_brightness", "diffuse"),
)
_FLAKES = ("alpha", "tail", "size_spread", "sparkle", "glint_angle_deg", "density")
_INDICES = ("sparkles_per_mm2", "area_fraction", "graininess")
_QUARTILES = ("contrast_q25", "contrast_q50", "contrast_q75")
# Some spreadsheets start a cell at a semicolon or a tab, and read full-width signs as plain ones.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def result_columns(result: FitResult) -> Row:
    row: Row = {"status": result.status}
    estimates = {name: result.parameters.get(name, Estimate()) for name in _PARAMETERS}
    estimates |= {f"flakes.{name}": result.flakes.get(name, Estimate()) for name in _FLAKES}
    for name, estimate in estimates.items():
        row |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    row |= {name: each.value for name, each in result.colors.items() if not name.startswith("coat")}
    for number, photograph in enumerate(result.photographs, 1):
        indices = {name: photograph["indices"][name] for name in _INDICES}
        indices |= zip(_QUARTILES, photograph["indices"]["contrast_quartiles"], strict=True)
        row |= {f"{name}_{number}".removesuffix("_1"): value for name, value in indices.items()}
    row["model"] = result.model
    row |= {f"likeness_{name}": each for name, each in (result.likeness or {}).items()}
    notes = " ".join([result.message, *result.warnings])
    return row | {"brightness": result.brightness, "misfit": result.misfit, "message": notes}


def comparison_columns(standard: FitResult, result: FitResult) -> Row:
    comparison = compare(standard, result)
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
    """Quotes text that starts like a formula, since a spreadsheet would run it."""
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", value)
    return f"{value:.6g}" if isinstance(value, float) else value


def write_csv(rows: list[Row], path: Path) -> None:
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
