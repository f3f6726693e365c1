"""Writes a fit's report: one HTML file that needs nothing else, and a picture."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

from matplotlib.image import imsave

from glintkit.fitting import figures, listing
from glintkit.fitting.findings import Findings
from glintkit.fitting.live_view import live_view
from glintkit.io.outputs import replacing
from glintkit.presenting.templates import fill_template

_QUICK_PNG = {"compress_level": 1}


def _embedded(file: io.BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _png(pixels: figures.Display) -> str:
    file = io.BytesIO()
    imsave(file, pixels, format="png", pil_kwargs=dict(_QUICK_PNG))
    return _embedded(file, "png")


def _section(pair: figures.PhotographAndRender) -> dict[str, Any]:
    return {
        **pair.facts,
        "display_gain": pair.exposure,
        "wholes": [_png(whole) for whole in pair.wholes],
        "left_out": _png(pair.left_out()),
        "side": pair.side,
        "zoom": max(354 // pair.side, 1),
        "crops": [(place, [_png(crop) for crop in pair.crops(place)]) for place in pair.places],
    }


def _swatch(result: Findings, lobe: str) -> str:
    rgb = [result.colors[f"{lobe}_{name}"].value or 0 for name in ("red", "green", "blue")]
    return f"color(srgb-linear {' '.join(f'{0.6 * c / max(*rgb, 1e-9):.3f}' for c in rgb)})"


def write_report(result: Findings, folder: Path) -> None:
    first = figures.PhotographAndRender(result, 0)
    sections = [_section(first)]
    sections += (
        _section(figures.PhotographAndRender(result, i)) for i in range(1, len(result.photographs))
    )
    plot = io.BytesIO()
    figures.statistics(result).savefig(plot, format="svg", metadata={"Date": None})
    lobes = ["flake", "base"] + ["coat"] * bool(result.parameters["coat"].value)
    page = fill_template(
        Path(__file__).with_name("report.html"),
        result=result,
        record=result.to_dict(folder),
        model_text=listing.model_text(result),
        groups=listing.paint_groups(result),
        camera=listing.camera_rows(result),
        swatches={lobe: _swatch(result, lobe) for lobe in lobes if result.colors},
        sections=sections,
        viewer=live_view(result),
        plot=_embedded(plot, "svg+xml"),
    )
    with replacing(folder / "report.html") as html:
        html.write_text(page, "utf-8", "replace")
        with replacing(folder / "comparison.png") as picture, warnings.catch_warnings():
            # The picture's font lacks some scripts, and the page has the name in full.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figures.comparison(first).savefig(picture, pil_kwargs=dict(_QUICK_PNG))
