"""The commands that describe this machine."""

from pathlib import Path
from typing import Annotated

from typer import Option

from glintkit.cli.options import Device, explain_fallback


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

    explain_fallback(device)
    results = runner.run(device, wide=wide, quick=quick, only=only)
    report.show(results)
    if output:
        report.save(results, output)
        print(f"Wrote {output / 'bench.json'} and {output / 'bench.png'}")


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
