"""The commands that describe this machine."""

from pathlib import Path

import glintkit as gk
from glintkit.cli.options import DEVICE, explain_fallback, flag, option, output_path


def bench(
    output: Path | None = output_path("DIR", "Write bench.json and bench.png.", required=False),
    wide: bool = flag("--wide", "Add awkward shapes and other materials."),
    quick: bool = flag("--quick", "Use small workloads."),
    only: str = option("TEXT", "Run the cases whose name has this.", ""),
    device: str = DEVICE,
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
    found = gk.info()
    cuda = "with" if found["built_with_cuda"] else "without"
    print(f"glintkit {found['version']}, built {cuda} CUDA")
    print(f"cpu: {found['processor']}, {found['threads']} threads, {found['simd']}")
    for index, gpu in enumerate(found["gpus"]):
        state = gpu["problem"] or f"{gpu['memory_bytes'] / 2**30:.0f} GiB"
        print(f"cuda:{index}: {gpu['name']}, {state}")
    problem = found["cuda_problem"]
    print(f"auto: the CPU, because {problem}" if problem else "auto: a GPU for large jobs")
