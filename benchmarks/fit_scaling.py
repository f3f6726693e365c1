"""Times the fit of simulated photographs from 12 to 120 megapixels, each in its own process."""

import math
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import glintkit as gk


def simulate(path: Path, megapixels: int, device: str) -> None:
    width = round(math.sqrt(megapixels * 1e6 * 4 / 3))
    # The same number of flakes to a pixel at every size.
    log_density = 21 + math.log(megapixels / 12)
    size = {"width": width, "height": width * 3 // 4}
    np.save(path, gk.simulate_flash(**size, log_density=log_density, device=device))


def fit(path: Path, device: str) -> str:
    gk.bake_lut(device=device)  # starts the GPU
    start = time.perf_counter()
    result = gk.fit(gk.Capture.flash(path, fov_deg=50), device=device, progress=False)
    seconds = time.perf_counter() - start
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{seconds:.2f} s, {gigabytes:.2f} GB, {result.status}, alpha {result.alpha}"


if __name__ == "__main__":
    device = sys.argv[1] if len(sys.argv) > 1 else "auto"
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "photograph.npy")
        for megapixels in (12, 30, 60, 120):
            pool.submit(simulate, path, megapixels, device).result()
            print(f"{megapixels} MP: {pool.submit(fit, path, device).result()}", flush=True)
