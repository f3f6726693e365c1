"""The command that takes a material into an engine."""

import sys
from pathlib import Path
from typing import Any

from typer import Argument, Option
from typer.core import TyperCommand

import glintkit as gk
from glintkit.cli.options import FITTED_LUT, option, output_path


class ExportCommand(TyperCommand):
    """Its help names the targets. Their table needs NumPy, so it is read only for that help."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        from glintkit.exporting.targets import TARGETS

        target = next(each for each in self.params if each.name == "target")
        target.metavar = "|".join(TARGETS)
        super().format_options(ctx, formatter)


def export(
    source: str = Argument(help="A fit.json or its folder, a material's file, or a preset."),
    target: str = Option(..., help="What will draw it."),
    output: Path = output_path("DIR", "The folder to write."),
    uv_size_mm: float | None = option(
        "MM", "One UV unit on your mesh. The source must have a scale."
    ),
    engine_fit: Path | None = option("FIT", "For unreal: the fit of the engine's own render."),
    environment: str | None = option("FILE|studio", "For a shader: a latitude-longitude map."),
    lut: str | None = FITTED_LUT,
) -> None:
    """Write a material or a fit for an engine, for Blender or as a web page."""
    record = gk.export(
        source,
        output,
        target=target,
        uv_size_mm=uv_size_mm,
        lut=lut,
        engine_fit=engine_fit,
        environment=environment,
    )
    if (fit := record["fit"]) and fit["status"] != "ok":
        print(f"The fit's status is {fit['status']}. {fit['message']}", file=sys.stderr)
    for note in record.get("notes", ()):
        print(note, file=sys.stderr)
    if multiplier := record["parameters"].get("uv_multiplier"):
        print("Multiply Glint UVs by {value:.4g}  ({low:.4g} to {high:.4g})".format(**multiplier))
    print(f"Wrote {', '.join(record['files'])} in {output}")
