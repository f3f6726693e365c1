"""Measures the error against the published shader's results."""

import sys
from pathlib import Path

import numpy as np

import glintkit as gk

device = sys.argv[1] if len(sys.argv) > 1 else "auto"
vectors = np.load(Path(__file__).parents[1] / "tests" / "data" / "glint_vectors.npz")
lut = gk.bake_lut("chermain2020", device=device)

for quantity in ("ndf", "brdf"):
    errors = []
    for i, reference in enumerate(vectors[quantity]):
        names = ("alpha", "log_density", "relative_area", "max_anisotropy")
        glint = gk.Glint(**{name: vectors[name][i] for name in names}, lut=lut)
        samples = [vectors[name][i] for name in ("uv", "footprint", "light", "view")]
        ours = getattr(glint, quantity)(*samples, device=device)
        errors.append(np.abs(ours - reference) / (reference + 0.01 / np.pi / np.prod(glint.alpha)))
    median, tail = np.quantile(errors, [0.5, 0.999], axis=1).max(1)
    print(f"{quantity}, worst material: median {median:.2g}, 99.9th percentile {tail:.2g}")
