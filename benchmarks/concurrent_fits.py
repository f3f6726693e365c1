"""Times one fit alone, and then several processes that fit at once on the same CPUs.

usage: concurrent_fits.py [PROCESSES]
"""

import multiprocessing
import sys
import time

import glintkit as gk


def fit_seconds(_: int) -> float:
    capture = gk.Capture.flash(gk.simulate_flash(device="cpu"), fov_deg=50)
    start = time.perf_counter()
    for _ in range(3):
        gk.fit(capture, device="cpu", progress=False)
    return (time.perf_counter() - start) / 3


if __name__ == "__main__":
    for count in (1, int(sys.argv[1]) if sys.argv[1:] else 2):
        with multiprocessing.get_context("spawn").Pool(count) as pool:
            print(f"{count} at once: {max(pool.map(fit_seconds, range(count))):.2f} s a fit")
