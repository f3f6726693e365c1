"""Reduces a grid of 100 billion samples, 400 GB if stored, to statistics over UV."""

import time

import numpy as np

import glintkit as gk
from glintkit.bench import workloads

rng = np.random.default_rng(0)
axes = {**workloads.grid(4096), "lights": workloads.cone(rng, 40), "views": workloads.cone(rng, 40)}
glint = gk.Glint(alpha=0.3, log_density=20)
smooth = gk.Beckmann(alpha=0.3).grid(axes["lights"], axes["views"])
glint.grid_statistics(**workloads.grid(256))  # starts the device

for name, edges in (("mean and variance", None), ("with 64 bins", np.geomspace(1e-3, 1e3, 65))):
    start = time.perf_counter()
    found = glint.grid_statistics(**axes, edges=edges, progress=True)
    seconds = time.perf_counter() - start
    samples = axes["uv"].size // 2 * found.mean.size
    print(f"{name}: {samples / 1e9:.0f} billion samples in {seconds:.2f} s")
print(f"median of mean / Beckmann: {np.median(found.mean / smooth):.4f}")
