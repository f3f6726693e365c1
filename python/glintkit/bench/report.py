"""A benchmark's results as a table, JSON and a plot."""

import json
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from glintkit.bench.runner import Record
from glintkit.io.outputs import replacing


def _duration(seconds: float) -> str:
    seconds = float(f"{seconds:.3g}")  # or 999.7 would print as 1e+03
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def show(results: Record) -> None:
    numbers = (Column(name, justify="right") for name in ("time", "billion/s", "limit", "share"))
    table = Table("case", *numbers, title=results["hardware"], box=box.SIMPLE_HEAD, pad_edge=False)
    for row in results["throughput"]:
        speed, limit = row["per_second"], row["limit_per_second"]
        cells = (f"{speed / 1e9:.4g}", f"{limit / 1e9:.4g}", f"{speed / limit:.0%}")
        table.add_row(row["name"], _duration(row["seconds"]), *cells)
    for row in results["jobs"]:
        table.add_row(row["name"], _duration(row["seconds"]))
    Console().print(table)
    speeds = results["bytes_per_second"].items()
    measured = ", ".join(f"{name.replace('_', ' ')} {speed / 1e9:.0f}" for name, speed in speeds)
    print(f"The limit is the speed of only moving the data. Measured GB/s: {measured}.")


def save(results: Record, folder: Path) -> None:
    from matplotlib.figure import Figure

    rows = results["throughput"][::-1]
    names = [row["name"] for row in rows]
    figure = Figure(figsize=(9, 1.6 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [row["per_second"] / 1e9 for row in rows], log=True, label="glintkit")
    axes.bar_label(bars, fmt="%.3g", padding=3, fontsize=8)
    axes.plot([row["limit_per_second"] / 1e9 for row in rows], names, "k|", label="memory limit")
    axes.set(title=results["hardware"], xlabel="billions of samples a second")
    figure.legend(loc="lower left", ncols=2, fontsize=8)
    with replacing(folder / "bench.json") as numbers, replacing(folder / "bench.png") as plot:
        numbers.write_text(json.dumps(results, indent=2) + "\n")
        figure.savefig(plot)
