"""A fit's result as users get it, and its files. docs/results.md describes both."""

from pathlib import Path
from typing import TYPE_CHECKING

from glintkit.capture.description import Description
from glintkit.fitting import listing
from glintkit.fitting.findings import Findings
from glintkit.fitting.formats import upgraded
from glintkit.io.documents import json_text, read_json
from glintkit.io.inputs import keeping_inputs, note_inputs
from glintkit.io.outputs import check_output_folder, check_outputs, replacing
from glintkit.io.paths import PathLike, expanded
from glintkit.io.validation import validated
from glintkit.presenting.notebook import NotebookTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FILES = ("fit.json", "report.html", "comparison.png")


class FitResult(Findings):
    """What `fit` found. Check `status` before you use the parameters."""

    def figure(self, photograph: int = 0) -> "Figure":
        """The photograph beside the render, whole and at full zoom."""
        from glintkit.fitting.figures import PhotographAndRender, comparison

        return comparison(PhotographAndRender(self, photograph))

    def save(self, folder: PathLike, *, report: bool = True) -> None:
        """Writes fit.json and, as the report, report.html and comparison.png.

        A result from `load_fit` has no renders, and so no report.
        """
        folder, described = expanded(folder), self._described()
        with keeping_inputs(described.sources() if described else ()):
            check_fit_folder(folder)
        with replacing(Path(folder, "fit.json")) as partial:
            partial.write_text(json_text(self.to_dict(folder)))
            # Before fit.json is replaced, so that a failure leaves the old fit with its own report.
            if report and self.lut:
                from glintkit.fitting.report import write_report

                write_report(self, Path(folder))
            elif self.lut:
                for outdated in _FILES[1:]:
                    Path(folder, outdated).unlink(missing_ok=True)

    def summary(self, *, camera: bool = False) -> str:
        """The status and the paint in plain words, and on request the camera and the room."""
        return listing.summary(self, camera)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        """The paint in a table, with its colours and the camera folded away, and drawn live."""
        from glintkit.fitting.live_view import live_view

        groups = listing.paint_groups(self)
        first, *others = (photograph["name"] for photograph in self.photographs)
        return NotebookTable(
            f"Fit of {first}{f' and {len(others)} more' if others else ''}: {self.status}",
            ("", "Name", "Value (95% interval)", ""),
            [row for title, rows in groups.items() for row in (title, *rows)],
            [self.message, listing.model_text(self), *self.warnings],
            folded={
                "Colours": list(self.colors.items()),
                "The camera and the room": listing.camera_rows(self),
            },
        ).html() + live_view(self)


def check_fit_folder(folder: Path) -> None:
    """Refuses a folder that a fit may not be saved in."""
    check_output_folder(folder)
    check_outputs(folder / name for name in _FILES)


def load_fit(path: PathLike) -> FitResult:
    """Reads a fit.json, or the one in a folder."""
    path = expanded(path)
    path = path / "fit.json" if path.is_dir() else path
    record = read_json(path)
    try:
        record = upgraded(record)
        tables = record.pop("capture")
        described = tables and validated(Description, tables, path.resolve().parent)
        note_inputs(described.sources() if described else ())  # it may read them again
        return FitResult(record, described)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} cannot be read as a fit.json: {cause}") from None


def fit_of(source: FitResult | PathLike) -> FitResult:
    return source if isinstance(source, FitResult) else load_fit(source)
