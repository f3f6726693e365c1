"""The commands that fit photographs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from glintkit.cli.options import (
    Device,
    FittedLut,
    LutName,
    explain_fallback,
    named_numbers,
    numbers_of,
)


def fit(
    photo: Annotated[
        Path, Argument(help="A flash photograph of a flat sample, or a capture.toml.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    fov: Annotated[
        float | None, Option(metavar="DEG", help="The horizontal field of view, if EXIF lacks it.")
    ] = None,
    encoding: Annotated[
        str | None,
        Option(metavar="srgb|linear", help="Replaces colour tags. Untagged 16-bit files need it."),
    ] = None,
    width_mm: Annotated[float | None, Option(metavar="MM", help="The photographed width.")] = None,
    uv_size_mm: Annotated[
        float | None, Option(metavar="MM", help="One UV unit, if not the photographed width.")
    ] = None,
    lamp_deg: Annotated[
        float | None,
        Option(metavar="DEG", help="The lamp's diameter. With a width, flakes are counted."),
    ] = None,
    region: Annotated[str | None, Option(metavar="X,Y,W,H", help="The pixels to use.")] = None,
    mask: Annotated[
        Path | None, Option(metavar="FILE", help="White where pixels are used.")
    ] = None,
    coat_index: Annotated[
        float | None, Option(metavar="N", help="Fit the flakes' own tilt under this coat.")
    ] = None,
    anisotropic: Annotated[
        bool | None,
        Option(
            "--anisotropic/--isotropic",
            help="The lobe's shape. By default, as the photograph shows.",
            show_default=False,
        ),
    ] = None,
    relative_area: Annotated[
        bool, Option("--relative-area", help="Also fit the share of cells that hold flakes.")
    ] = False,
    fix: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Hold a parameter. May be repeated.")
    ] = None,
    bound: Annotated[
        list[str] | None,
        Option(metavar="NAME=LOW:HIGH", help="Limit a parameter. May be repeated."),
    ] = None,
    lut: LutName = "balanced",
    device: Device = "auto",
) -> None:
    """Fit roughness and density to photographs, and write fit.json and report.html."""
    from glintkit import fitting
    from glintkit.capture import Capture
    from glintkit.lut import resolve_lut
    from glintkit.results import check_fit_folder

    fixed = named_numbers("--fix", fix, "NAME=VALUE")
    bounds = named_numbers("--bound", bound, "NAME=LOW:HIGH")
    facts: dict[str, Any] = {
        "fov_deg": fov,
        "encoding": encoding,
        "width_mm": width_mm,
        "uv_size_mm": uv_size_mm,
        "lamp_deg": lamp_deg,
        "region": region and numbers_of("--region", region, "X,Y,W,H", f"X,Y,W,H, not '{region}'"),
        "mask": mask,
    }
    if photo.suffix.lower() != ".toml":
        capture = Capture.flash(photo, **facts)
    elif given := [name for name, value in facts.items() if value is not None]:
        raise ValueError(f"with a capture.toml, {given[0]} belongs in that file")
    else:
        capture = Capture.load(photo)
    for each in capture.photographs:
        if each.is_fov_from_exif:
            print(f"{each.name}: EXIF gives a field of view of {each.rig.fov_deg:.1f} degrees")
    table = resolve_lut(lut)
    check_fit_folder(output)
    explain_fallback(device)
    result = fitting.fit(
        capture,
        fixed={name: value for name, (value,) in fixed.items()},
        bounds={name: (low, high) for name, (low, high) in bounds.items()},
        anisotropic=anisotropic,
        relative_area=relative_area or None,
        coat_index=coat_index,
        lut=table,
        device=device,
    )
    print(result)
    result.save(output)
    print(f"Wrote fit.json, report.html and comparison.png in {output}")


def compare(
    first: Annotated[Path, Argument(help="A fit.json, or its folder.")],
    second: Annotated[Path, Argument(help="The fit to compare it with.")],
    lut: FittedLut = None,
    device: Device = "auto",
) -> None:
    """Say whether two fitted samples differ by more than their uncertainty."""
    from glintkit import comparing

    print(comparing.compare(first, second, lut=lut, device=device))


def batch(
    rig: Annotated[Path, Argument(help="A capture.toml whose images have no files.")],
    pattern: Annotated[
        str, Argument(help="In quotes: 'shots/*.jpg', or 'shots/{panel}_{image}.tif'.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The CSV to write.")],
    standard: Annotated[
        str | None, Option(metavar="PANEL_OR_FIT", help="What to compare each panel with.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    reports: Annotated[bool, Option("--reports", help="Write each panel's report too.")] = False,
    lut: LutName = "balanced",
    device: Device = "auto",
) -> None:
    """Fit many panels from one rig into one CSV. A rerun resumes."""
    from glintkit.batch import fit_batch

    if not scheduler:
        explain_fallback(device)
    rows = fit_batch(
        rig,
        pattern,
        output,
        standard=standard,
        scheduler=scheduler,
        reports=reports,
        lut=lut,
        device=device,
    )
    print(f"Wrote {len(rows)} rows to {output}")
    if failed := [
        f"\n  {row['panel']}: {row['message']}" for row in rows if row["status"] == "error"
    ]:
        raise ValueError(f"{len(failed)} of them could not be fitted:{''.join(failed)}")
