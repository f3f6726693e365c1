"""The command that takes a paint into an engine."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from glintkit.cli.options import FittedLut


def export(
    source: Annotated[str, Argument(help="A fit.json or its folder, or a Paint's file.")],
    target: Annotated[str, Option(metavar="glsl|hlsl|unreal", help="What will draw it.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    uv_size_mm: Annotated[
        float | None,
        Option(metavar="MM", help="One UV unit on your mesh. The fit must have had a scale."),
    ] = None,
    engine_fit: Annotated[
        Path | None,
        Option(metavar="FIT", help="For unreal: the fit of the engine's own render."),
    ] = None,
    lut: FittedLut = None,
) -> None:
    """Write a fitted paint as a shader with its LUT, or as numbers for Unreal Engine."""
    from glintkit import engines

    record = engines.export(
        source, output, target=target, uv_size_mm=uv_size_mm, lut=lut, engine_fit=engine_fit
    )
    if (fit := record["fit"]) and fit["status"] != "ok":
        print(f"The fit's status is {fit['status']}. {fit['message']}", file=sys.stderr)
    if multiplier := record["parameters"].get("uv_multiplier"):
        print("Multiply Glint UVs by {value:.4g}  ({low:.4g} to {high:.4g})".format(**multiplier))
    print(f"Wrote {', '.join(record['files'])} in {output}")
