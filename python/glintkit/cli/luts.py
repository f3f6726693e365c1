"""The commands for tables."""

from pathlib import Path
from typing import Any

from typer import Argument, Option

import glintkit as gk
from glintkit.cli.options import DEVICE, option, output_path
from glintkit.io.outputs import check_outputs, replacing
from glintkit.io.paths import checked_suffix


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def bake(
    output: Path = output_path("PATH", "A .exr, .dds or .npy file, or a folder."),
    table: str = option("NAME", "glint, or for smooth GGX split-sum or albedo.", "glint"),
    preset: str | None = option("NAME", "balanced (the default) or chermain2020."),
    levels: int | None = Option(None, help="Levels of detail: 16 by default."),
    rows: int | None = Option(None, help="Rows on each level: 192 by default."),
    resolution: int | None = Option(None, help="Texels in a row: 64 by default."),
    alpha: float | None = Option(
        None, help="The Beckmann alpha that the rows average to: 0.5 by default."
    ),
    lobe_width: float | None = Option(None, help="One Gaussian's width in slope: 0.02 by default."),
    seed: int | None = Option(None, help="Chooses the Gaussians: 0 by default."),
    layout: str | None = option("NAME", "atlas (the default), array (a .dds with mips) or folder."),
    size: int | None = Option(None, help="A GGX table's side: 64 by default."),
    masking: str | None = option(
        "NAME", "GGX's: smith (the default), smith_approximate or schlick_ggx."
    ),
    device: str = DEVICE,
) -> None:
    """Bake the glint LUT, or a table for smooth GGX."""
    from glintkit.common.checks import check_choice
    from glintkit.lut.label import TABLES

    check_choice("--table", table, TABLES)
    for_glints = _given(
        preset=preset,
        levels=levels,
        rows=rows,
        resolution=resolution,
        alpha=alpha,
        lobe_width=lobe_width,
        seed=seed,
        layout=layout,
    )
    for_ggx = _given(size=size, masking=masking)
    if misplaced := list(for_ggx if table == "glint" else for_glints):
        raise ValueError(f"--{misplaced[0].replace('_', '-')} does not go with --table {table}")
    chosen_layout = for_glints.pop("layout", "atlas")
    if table == "glint":
        # Starting a GPU takes longer than baking a table of the usual size on the CPU.
        baked: Any = gk.bake_lut(**for_glints, device="cpu" if device == "auto" else device)
        baked.save(output, chosen_layout)
    else:
        baked = gk.bake_ggx_table(table, **for_ggx, device=device)
        baked.save(output)
    print(f"Wrote {baked} to {output}")


def inspect(
    source: str = Argument(
        metavar="FILE_OR_PRESET", help="A LUT's file or folder, balanced or chermain2020."
    ),
    output: Path | None = output_path("FILE", "Plot to a .png, .svg or .pdf.", required=False),
    alpha: float | None = Option(
        None, help="For a file that does not record its own: 0.5 by default."
    ),
) -> None:
    """Show a glint LUT's energy, bias and rows."""
    from glintkit.lut.lut import resolve_lut
    from glintkit.lut.recipe import PRESETS

    if output:
        checked_suffix(output, (".png", ".svg", ".pdf"), "a plot")
    if alpha is not None and source in PRESETS:
        raise ValueError(f"--alpha is for a file, and {source} is a preset")
    lut = resolve_lut(source) if alpha is None else gk.load_lut(source, alpha)
    check_outputs([output] if output else [])
    print(lut.inspect())
    if output:
        with replacing(output) as partial:
            lut.figure().savefig(partial)
        print(f"Wrote {output}")
