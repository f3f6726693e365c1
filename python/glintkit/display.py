"""What a notebook shows for a fit's result, a comparison and a material."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from glintkit.encoding import linear_to_srgb
from glintkit.lobes import Glint
from glintkit.lut import Lut
from glintkit.materials import Material
from glintkit.pages import filled
from glintkit.rendering import render
from glintkit.results import PAINT_PARAMETERS, WEIGHTS, FitResult

if TYPE_CHECKING:
    from glintkit.comparing import Comparison

Rows = Sequence[Sequence[object]]

_SIDE = 192
_PIXELS_PER_UV = 512  # as in a default render, since sparkle depends on the pixel's size
_VERDICTS = {True: "differs", False: "alike", None: "not compared"}


def _html(
    headline: str,
    columns: Sequence[str],
    rows: Rows,
    *,
    notes: Sequence[str] = (),
    folded: Mapping[str, Rows] | None = None,
    picture: str = "",
) -> str:
    return filled(
        "display.html",
        headline=headline,
        columns=columns,
        rows=rows,
        notes=notes,
        folded=folded or {},
        picture=picture,
    )


def result_html(result: FitResult) -> str:
    """The paint in a table, with its colours and the camera folded away."""
    rows = [
        (name, estimate, result.undetermined.get(name, result.brightness * (name in WEIGHTS)))
        for name, estimate in result.parameters.items()
    ]
    first, *others = (photograph["name"] for photograph in result.photographs)
    return _html(
        f"Fit of {first}{f' and {len(others)} more' if others else ''}: {result.status}",
        ("Parameter", "Value (95% interval)", ""),
        [row for row in rows if row[0] in PAINT_PARAMETERS],
        notes=[result.message, *result.warnings],
        folded={
            "Colours": list(result.colors.items()),
            "The camera and the room": [row for row in rows if row[0] not in PAINT_PARAMETERS],
        },
    )


def comparison_html(comparison: "Comparison") -> str:
    return _html(
        comparison.headline,
        ("Parameter", "Verdict", "First (95% interval)", "Second (95% interval)", ""),
        [
            (name, _VERDICTS[each.differs], each.first, each.second, each.note)
            for name, each in comparison.parameters.items()
        ],
    )


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value if len(set(value)) > 1 else value[:1]))
    if isinstance(value, Lut):
        return value.name
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _material_rows(material: Material) -> Iterator[tuple[str, object]]:
    """The colour and the specular lobe, and whatever else is not at its default."""
    shown = {"base_color": material.base_color, "alpha": material.alpha}
    if glint := material.glint:
        usual = Glint(alpha=glint.alpha).parameters()
        shown |= {
            name: value
            for name, value in glint.parameters().items()
            if name in ("alpha", "log_density") or _text(value) != _text(usual[name])
        }
    for name, value in (shown | material.changed_parameters()).items():
        if name != "glint":
            yield name, _text(value)


def material_html(material: Material) -> str:
    from matplotlib.image import imsave

    # On the CPU, so that showing a material never starts a GPU.
    sphere = render(material, width=_SIDE, uv_width=_SIDE / _PIXELS_PER_UV, device="cpu")
    notes = [f"Shown at {_PIXELS_PER_UV} pixels to the UV unit."] if material.has_glints else []
    # A fitted paint is as bright as its photograph, whose white may be far from 1.
    if (glare := float(np.median(sphere.max(2)))) > 1:
        sphere /= 4 * glare
        notes.append(f"Dimmed {4 * glare:.3g} times.")
    png = io.BytesIO()
    imsave(png, linear_to_srgb(sphere), format="png")
    return _html(
        type(material).__name__,
        ("Parameter", "Value"),
        list(_material_rows(material)),
        notes=notes,
        picture=base64.b64encode(png.getvalue()).decode(),
    )
