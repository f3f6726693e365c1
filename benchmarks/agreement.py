"""Measures the error against the published shader's results, and the presets' energy and bias."""

import sys
from pathlib import Path

import numpy as np

import glintkit as gk

device = sys.argv[1] if len(sys.argv) > 1 else "auto"
vectors = np.load(Path(__file__).parents[1] / "tests" / "data" / "glint_vectors.npz")
luts = {preset: gk.bake_lut(preset, device=device) for preset in ("balanced", "chermain2020")}

for quantity in ("ndf", "brdf"):
    errors = []
    for i, reference in enumerate(vectors[quantity]):
        names = ("alpha", "log_density", "relative_area", "max_anisotropy")
        glint = gk.Glint(**{name: vectors[name][i] for name in names}, lut=luts["chermain2020"])
        samples = [vectors[name][i] for name in ("uv", "footprint", "light", "view")]
        ours = getattr(glint, quantity)(*samples, device=device)
        errors.append(np.abs(ours - reference) / (reference + 0.01 / np.pi / np.prod(glint.alpha)))
    median, tail = np.quantile(errors, [0.5, 0.999], axis=1).max(1)
    print(f"{quantity}, worst material: median {median:.2g}, 99.9th percentile {tail:.2g}")

reach = np.sqrt(2)
slopes, centres = ((np.arange(count) + 0.5) / count * reach for count in (2048, 64))
gaussian = np.exp(-4 * slopes**2) * 2 / np.sqrt(np.pi)
for preset, lut in luts.items():
    rows = np.apply_along_axis(lambda row: np.interp(slopes, centres, row), 2, lut.values)
    integrals, bias = 2 * reach * rows.mean(2), 2 * reach * np.abs(rows.mean(1) - gaussian).mean(1)
    print(
        f"{preset}: integrals {integrals.min():.4f} to {integrals.max():.4f}, mean "
        f"{integrals.mean():.4f}; L1 of the mean row, at worst {bias.max():.4f}"
    )
