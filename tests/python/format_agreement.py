"""Prints how far each format moves the fit of three simulated scenes, for docs/images.md."""

import tempfile
from pathlib import Path

import numpy as np
from saved_images import FORMATS

import glintkit as gk

SCENES = ((0.15, 15, 1), (0.2, 18, 3), (0.3, 21, 1))  # alpha, log density and gain


def fitted(source):
    result = gk.fit(gk.Capture.flash(source, fov_deg=50), progress=False)
    return np.array([100 * np.log(result.alpha.value), result.log_density.value])


def main(folder):
    changes = {name: [] for name in FORMATS}
    for seed, (alpha, log_density, gain) in enumerate(SCENES):
        paint = {"alpha": alpha, "log_density": log_density, "seed": seed}
        light = gain * gk.simulate_flash(width=384, height=288, **paint)
        expected = fitted(np.minimum(light, 1))
        for name, write in FORMATS.items():
            # A wide gamut clips in its own primaries.
            is_wide = any(word in name.lower() for word in ("dng", "p3", "aces", "heic"))
            write(folder / name, light if is_wide else np.minimum(light, 1))
            changes[name].append(fitted(folder / name) - expected)
    for name, each in changes.items():
        print("{:18} alpha {:.2f}%  log density {:.2f}".format(name, *np.abs(each).max(0)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
