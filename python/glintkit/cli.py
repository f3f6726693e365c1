"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import contextlib
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

app = typer.Typer(
    help="Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:N.")]
LutName = Annotated[
    str, Option(metavar="PRESET_OR_FILE", help="balanced, chermain2020, or a LUT file.")
]


def _explain_fallback(device: str) -> None:
    from glintkit.machine import info

    if device == "auto" and (problem := info()["cuda_problem"]):
        print(f"Using the CPU: {problem}.", file=sys.stderr)


def _named_numbers(option: str, texts: list[str] | None, form: str) -> dict[str, list[float]]:
    named = {}
    for text in texts or ():
        name, _, numbers = text.partition("=")
        named[name.strip()] = _numbers(
            option, numbers, form.partition("=")[2], f"{form}, not '{text}'"
        )
    return named


def _numbers(option: str, text: str, form: str, wanted: str) -> list[float]:
    parts = re.split("[:,]", text)
    with contextlib.suppress(ValueError):
        if len(parts) == len(re.split("[:,]", form)):
            return [float(part) for part in parts]
    raise ValueError(f"{option} takes {wanted}")


@app.command()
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
        Option(
            metavar="srgb|linear", help="Needed for 16-bit files. 8-bit is sRGB; float, linear."
        ),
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
            help="By default, as the photograph shows.",
            show_default=False,
        ),
    ] = None,
    relative_area: Annotated[bool, Option("--relative-area", help="Fit that too.")] = False,
    fix: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Hold a parameter. May be repeated.")
    ] = None,
    bound: Annotated[
        list[str] | None, Option(metavar="NAME=LOW:HIGH", help="Limit one. May be repeated.")
    ] = None,
    lut: LutName = "balanced",
    device: Device = "auto",
) -> None:
    """Fit roughness and density to photographs, and write fit.json and report.html."""
    from glintkit import fitting
    from glintkit.capture import Capture
    from glintkit.lut import resolve_lut

    if output.exists() and not output.is_dir():
        raise NotADirectoryError(f"{output} is a file, but the output must be a folder")
    fixed = _named_numbers("--fix", fix, "NAME=VALUE")
    bounds = _named_numbers("--bound", bound, "NAME=LOW:HIGH")
    facts: dict[str, Any] = {
        "fov_deg": fov,
        "encoding": encoding,
        "width_mm": width_mm,
        "uv_size_mm": uv_size_mm,
        "lamp_deg": lamp_deg,
        "region": region and _numbers("--region", region, "X,Y,W,H", f"X,Y,W,H, not '{region}'"),
        "mask": mask,
    }
    if photo.suffix.lower() != ".toml":
        capture = Capture.flash(photo, **facts)
    elif given := [name for name, value in facts.items() if value is not None]:
        raise ValueError(f"with a capture.toml, {given[0]} belongs in that file")
    else:
        capture = Capture.load(photo)
    table = resolve_lut(lut)
    _explain_fallback(device)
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


@app.command()
def compare(
    first: Annotated[Path, Argument(help="A fit.json, or its folder.")],
    second: Annotated[Path, Argument(help="Another.")],
    lut: Annotated[
        str | None, Option(metavar="FILE", help="The fits' LUT, if it was not a preset.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Say whether two fitted samples differ by more than their uncertainty."""
    from glintkit import comparing

    print(comparing.compare(first, second, lut=lut, device=device))


@app.command()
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
        _explain_fallback(device)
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


@app.command()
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


@app.command()
def bench(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write bench.json and bench.png.")
    ] = None,
    wide: Annotated[bool, Option("--wide", help="Add awkward shapes and other materials.")] = False,
    quick: Annotated[bool, Option("--quick", help="Use small workloads.")] = False,
    only: Annotated[str, Option(metavar="TEXT", help="Run the cases whose name has this.")] = "",
    device: Device = "auto",
) -> None:
    """Measure throughput on this machine, beside the limit that its memory sets."""
    from glintkit.bench import report, runner

    _explain_fallback(device)
    results = runner.run(device, wide=wide, quick=quick, only=only)
    report.show(results)
    if output:
        report.save(results, output)
        print(f"Wrote {output / 'bench.json'} and {output / 'bench.png'}")


@app.command()
def info() -> None:
    """Show the version, and the devices that glintkit can use."""
    from glintkit import machine

    found = machine.info()
    cuda = "with" if found["built_with_cuda"] else "without"
    print(f"glintkit {found['version']}, built {cuda} CUDA")
    print(f"cpu: {found['processor']}, {found['threads']} threads, {found['simd']}")
    for index, gpu in enumerate(found["gpus"]):
        state = gpu["problem"] or f"{gpu['memory_bytes'] / 2**30:.0f} GiB"
        print(f"cuda:{index}: {gpu['name']}, {state}")
    problem = found["cuda_problem"]
    print(f"auto: the CPU, because {problem}" if problem else "auto: a GPU for large jobs")


def main() -> None:
    try:
        app(prog_name="glintkit")
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        sys.exit(f"glintkit: {error}")
