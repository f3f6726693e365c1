"""The table that a notebook shows for a fit's result, a comparison or a material."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glintkit.presenting.templates import fill_template

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True)
class NotebookTable:
    headline: str
    columns: Sequence[str]
    rows: Rows
    """A string among them is a heading."""
    notes: Sequence[str] = ()
    picture: str = ""
    """A PNG in base64, to show beside the table."""
    folded: Mapping[str, Rows] = field(default_factory=dict)
    """Further tables, by title, which open on a click."""

    def html(self) -> str:
        return fill_template(Path(__file__).with_name("notebook.html"), **vars(self))
