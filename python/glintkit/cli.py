"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated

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


def _explain_fallback(device: str) -> None:
    from glintkit.machine import info

    if device == "auto" and (problem := info()["cuda_problem"]):
        print(f"Using the CPU: {problem}.", file=sys.stderr)


@app.command()
def fit(
    photo: Annotated[Path, Argument(help="A flash photograph of a flat sample, taken square on.")],
    fov: Annotated[float, Option(metavar="DEG", help="The horizontal field of view.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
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
    lut: Annotated[
        str, Option(metavar="PRESET_OR_FILE", help="balanced, chermain2020, or a LUT file.")
    ] = "balanced",
    device: Device = "auto",
) -> None:
    """Fit roughness and density to a photograph, and write fit.json and comparison.png."""
    from glintkit import fitting
    from glintkit.capture import Capture
    from glintkit.lut import resolve_lut

    if output.exists() and not output.is_dir():
        raise NotADirectoryError(f"{output} is a file, but the output must be a folder")
    capture = Capture.flash(
        photo, fov_deg=fov, encoding=encoding, width_mm=width_mm, uv_size_mm=uv_size_mm
    )
    table = resolve_lut(lut)
    output.mkdir(parents=True, exist_ok=True)
    _explain_fallback(device)
    result = fitting.fit(capture, lut=table, device=device)
    print(result)
    result.save(output)
    print(f"Wrote {output / 'fit.json'} and {output / 'comparison.png'}")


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
