"""The commands for tables."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from glintkit.cli.options import Device


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def bake(
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="PATH", help="A .exr, .dds or .npy file, or a folder."),
    ],
    table: Annotated[
        str, Option(metavar="NAME", help="glint, or for smooth GGX split-sum or albedo.")
    ] = "glint",
    preset: Annotated[
        str | None, Option(metavar="NAME", help="balanced (the default) or chermain2020.")
    ] = None,
    levels: Annotated[int | None, Option(help="Levels of detail: 16 by default.")] = None,
    rows: Annotated[int | None, Option(help="Rows on each level: 192 by default.")] = None,
    resolution: Annotated[int | None, Option(help="Texels in a row: 64 by default.")] = None,
    alpha: Annotated[
        float | None, Option(help="The Beckmann alpha that the rows average to: 0.5 by default.")
    ] = None,
    lobe_width: Annotated[
        float | None, Option(help="One Gaussian's width in slope: 0.02 by default.")
    ] = None,
    seed: Annotated[int | None, Option(help="Chooses the Gaussians: 0 by default.")] = None,
    layout: Annotated[
        str | None,
        Option(metavar="NAME", help="atlas (the default), array (a .dds with mips) or folder."),
    ] = None,
    size: Annotated[int | None, Option(help="A GGX table's side: 64 by default.")] = None,
    masking: Annotated[
        str | None,
        Option(
            metavar="NAME", help="GGX's: smith (the default), smith_approximate or schlick_ggx."
        ),
    ] = None,
    device: Device = "auto",
) -> None:
    """Bake the glint LUT, or a table for smooth GGX."""
    from glintkit.lut import bake_lut
    from glintkit.tables.ggx import bake_ggx_table
    from glintkit.tables.label import TABLES

    if table not in TABLES:
        raise ValueError(f"--table is '{table}', but must be one of {', '.join(TABLES)}")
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
        lut = bake_lut(**for_glints, device="cpu" if device == "auto" else device)
        lut.save(output, chosen_layout)
        print(f"Wrote {lut} to {output}")
    else:
        ggx_table = bake_ggx_table(table, **for_ggx, device=device)
        ggx_table.save(output)
        print(f"Wrote {ggx_table} to {output}")


def inspect(
    source: Annotated[
        str,
        Argument(
            metavar="FILE_OR_PRESET", help="A LUT's file or folder, balanced or chermain2020."
        ),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Plot to a .png, .svg or .pdf.")
    ] = None,
    alpha: Annotated[
        float | None, Option(help="For a file that does not record its own: 0.5 by default.")
    ] = None,
) -> None:
    """Show a glint LUT's energy, bias and rows."""
    from glintkit.files import check_outputs, checked_suffix, replacing
    from glintkit.lut import PRESETS, load_lut, resolve_lut

    if output:
        checked_suffix(output, (".png", ".svg", ".pdf"), "a plot")
    if alpha is not None and source in PRESETS:
        raise ValueError(f"--alpha is for a file, and {source} is a preset")
    lut = resolve_lut(source) if alpha is None else load_lut(source, alpha)
    check_outputs([output] if output else [])
    print(lut.inspect())
    if output:
        with replacing(output) as partial:
            lut.figure().savefig(partial)
        print(f"Wrote {output}")
