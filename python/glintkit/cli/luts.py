"""The commands for tables."""

from pathlib import Path
from typing import Annotated

from typer import Option

from glintkit.cli.options import Device


def bake(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .exr or .npy file.")],
    preset: Annotated[str, Option(metavar="NAME", help="balanced or chermain2020.")] = "balanced",
    device: Device = "auto",
) -> None:
    """Bake the glint LUT."""
    from glintkit.lut import bake_lut

    # Starting a GPU takes longer than baking one table on the CPU.
    lut = bake_lut(preset, device="cpu" if device == "auto" else device)
    lut.save(output)
    print(f"Wrote {lut} to {output}")
