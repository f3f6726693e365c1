"""The commands that fit photographs."""

from pathlib import Path
from typing import Any

from typer import Argument, Option

import glintkit as gk
from glintkit.cli.options import (
    DEVICE,
    LUT,
    explain_fallback,
    flag,
    option,
    output_path,
)
from glintkit.cli.parsing import named_numbers, numbers_of


def fit(
    photo: Path = Argument(help="A flash photograph of a flat sample, or a capture.toml."),
    output: Path = output_path("DIR", "The folder to write."),
    fov: float | None = option("DEG", "The horizontal field of view, if EXIF lacks it."),
    encoding: str | None = option(
        "srgb|linear", "Replaces colour tags. Untagged 16-bit files need it."
    ),
    width_mm: float | None = option("MM", "The photographed width."),
    uv_size_mm: float | None = option("MM", "One UV unit, if not the photographed width."),
    lamp_deg: float | None = option(
        "DEG", "The lamp's diameter. With a width, flakes are counted."
    ),
    region: str | None = option("X,Y,W,H", "The pixels to use."),
    mask: Path | None = option("FILE", "White where pixels are used."),
    model: str | None = option(
        "auto|flakes|glint", "The glint model. By default, both are fitted."
    ),
    coat_index: float | None = option("N", "Fit the flakes' own tilt under this coat."),
    anisotropic: bool | None = Option(
        None,
        "--anisotropic/--isotropic",
        help="The lobe's shape. By default, as the photograph shows.",
        show_default=False,
    ),
    relative_area: bool = flag("--relative-area", "Also fit the share of cells that hold flakes."),
    fix: list[str] | None = option("NAME=VALUE", "Hold a parameter. May be repeated."),
    bound: list[str] | None = option("NAME=LOW:HIGH", "Limit a parameter. May be repeated."),
    camera: bool = flag("--camera", "Also print what was found of the camera and the room."),
    lut: str = LUT,
    device: str = DEVICE,
) -> None:
    """Fit a paint and its flakes to photographs, and write fit.json and report.html."""
    from glintkit.fitting.results import check_fit_folder
    from glintkit.lut.lut import resolve_lut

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
        capture = gk.Capture.flash(photo, **facts)
    elif given := [name for name, value in facts.items() if value is not None]:
        raise ValueError(f"with a capture.toml, {given[0]} belongs in that file")
    else:
        capture = gk.Capture.load(photo)
    for each in capture.photographs:
        if each.is_fov_from_exif:
            print(f"{each.name}: EXIF gives a field of view of {each.rig.fov_deg:.1f} degrees")
    table = resolve_lut(lut)
    check_fit_folder(output)
    explain_fallback(device)
    result = gk.fit(
        capture,
        model=model,
        fixed={name: value for name, (value,) in fixed.items()},
        bounds={name: (low, high) for name, (low, high) in bounds.items()},
        anisotropic=anisotropic,
        relative_area=relative_area or None,
        coat_index=coat_index,
        lut=table,
        device=device,
    )
    print(result.summary(camera=camera))
    result.save(output)
    print(f"\nWrote fit.json, report.html and comparison.png in {output}")


def compare(
    first: Path = Argument(help="A fit.json, or its folder."),
    second: Path = Argument(help="The fit to compare it with."),
    lut: str | None = option("FILE", "Has no effect, since nothing is fitted again."),
    device: str = option("NAME", "Has no effect either.", "auto"),
) -> None:
    """Say whether two fitted samples differ by more than their uncertainty."""
    print(gk.compare(first, second, lut=lut, device=device))


def batch(
    rig: Path = Argument(help="A capture.toml whose images have no files."),
    pattern: str = Argument(help="In quotes: 'shots/*.jpg', or 'shots/{panel}_{image}.tif'."),
    output: Path = output_path("FILE", "The CSV to write."),
    standard: str | None = option("PANEL_OR_FIT", "What to compare each panel with."),
    scheduler: str | None = option("ADDRESS", "A Dask scheduler."),
    reports: bool = flag("--reports", "Write each panel's report too."),
    lut: str = LUT,
    device: str = DEVICE,
) -> None:
    """Fit many panels from one rig into one CSV. A rerun resumes."""
    if not scheduler:
        explain_fallback(device)
    rows = gk.fit_batch(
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
