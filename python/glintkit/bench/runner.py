"""Times the cases, and the memory that limits them."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from glintkit import _core
from glintkit.bench.cases import Case, Suite
from glintkit.bench.material_cases import cost_cases, flakes_material_cases, material_cases
from glintkit.capture.capture import Capture, simulate_flash
from glintkit.common.machine import info
from glintkit.fitting.fit import fit
from glintkit.lut.lut import bake_lut
from glintkit.presenting.progress import reporter

FORMAT = 1
Record = dict[str, Any]


def median_seconds(work: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    """Per call, after a warm-up. Short calls are queued back to back in batches of about 20 ms."""

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        wait()
        return (time.perf_counter() - start) / calls

    if (first := batch(1)) > 10:
        return first
    once = batch(1)
    repeats = 7 if once < 0.3 else 3
    return statistics.median(batch(math.ceil(0.02 / once)) for _ in range(repeats))


def _time_case(case: Case, device: str, gpu: int, speeds: dict[str, float]) -> Record:
    arrays: dict[str, Any] = case.arrays()
    read = sum(array.nbytes for array in arrays.values())
    dtype = np.dtype(np.float16 if case.half else np.float32)
    if resident := gpu >= 0 and not case.host_arrays:
        arrays = {name: _core.DeviceArray.copy_of(array, gpu) for name, array in arrays.items()}
    out = case.call(**arrays, device=device, **({"dtype": dtype} if case.half else {}))
    if resident and isinstance(out, np.ndarray):
        out = _core.DeviceArray(out.shape, dtype.itemsize, gpu)
    seconds = median_seconds(
        lambda: case.call(**arrays, device=device, out=out),
        lambda: _core.synchronize(gpu, 0) if resident else None,
    )
    written = math.prod(out.shape) * dtype.itemsize
    if gpu >= 0 and not resident:
        least = max(read / speeds["from_host"], written / speeds["to_host"])
    else:
        least = max(written / speeds["fill"], (read + written) / speeds["copy"])
    samples = math.prod(out.shape) // case.channels
    return {
        "name": case.name,
        "samples": samples,
        "seconds": seconds,
        "per_second": samples / seconds,
        "limit_per_second": samples / least,
    }


def _jobs(device: str, wide: bool, quick: bool) -> dict[str, Callable[[], float]]:
    def fit_seconds(width: int, height: int, log_density: float) -> float:
        pixels = simulate_flash(width=width, height=height, log_density=log_density, device=device)
        capture = Capture.flash(pixels, fov_deg=50)
        return median_seconds(lambda: fit(capture, device=device, progress=False))

    side = 128 if quick else 512
    jobs = {
        "bake the default LUT": lambda: median_seconds(lambda: bake_lut(device=device)),
        f"fit {side} x {side}, simulated": lambda: fit_seconds(side, side, 18),
    }
    if wide and not quick:
        jobs["fit 12 MP, simulated"] = lambda: fit_seconds(4032, 3024, 21)
    return jobs


def run(device: str, *, wide: bool = False, quick: bool = False, only: str = "") -> Record:
    gpu = _core.choose_gpu(device)
    device = "cpu" if gpu < 0 else f"cuda:{gpu}"
    suite = Suite(shrink=16 if quick else 4 if gpu < 0 else 1)
    every = suite.headline() + material_cases(suite)
    if wide:
        every += suite.wide() + flakes_material_cases(suite) + cost_cases(suite)
    cases = [case for case in every if only in case.name]
    jobs = {name: job for name, job in _jobs(device, wide, quick).items() if only in name}
    if not cases and not jobs:
        raise ValueError(f"no case has '{only}' in its name")

    size = 1 << (24 if quick else 29)
    # Bytes a second. A copy counts what it reads and what it writes.
    speeds = {
        name: (2 if name == "copy" else 1) * size / seconds
        for name, seconds in _core.time_memory(device, size).items()
        if seconds
    }
    throughput, times = [], []
    with reporter(True) as report:
        for done, case in enumerate(cases):
            report(case.name, done / (len(cases) + len(jobs)))
            throughput.append(_time_case(case, device, gpu, speeds))
        for done, (name, job) in enumerate(jobs.items(), len(cases)):
            report(name, done / (len(cases) + len(jobs)))
            times.append({"name": name, "seconds": job()})
    machine = info()
    hardware = (
        machine["gpus"][gpu]["name"]
        if gpu >= 0
        else f"{machine['processor']}, {machine['threads']} threads, {machine['simd']}"
    )
    return {
        "format": FORMAT,
        "machine": machine,
        "device": device,
        "hardware": hardware,
        "bytes_per_second": speeds,
        "throughput": throughput,
        "jobs": times,
    }
