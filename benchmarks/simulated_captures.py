"""Simulated flash photographs, with a NumPy camera that shares no code with the fit's."""

import math

import numpy as np

import glintkit as gk


def flash_photograph(
    glint,
    fov_deg,
    *,
    size=512,
    blur=0.8,
    peak=0.12,
    base=0.02,
    coat=None,
    highlight=(0, 0),
    electrons=20_000,
    read_electrons=4,
    seed=0,
):
    """`coat` is (peak, alpha), and `highlight` an offset from the centre, in image widths."""
    rng = np.random.default_rng(seed)
    margin = math.ceil(4 * blur)
    xy = np.stack(np.meshgrid(*[(np.arange(-margin, size + margin) + 0.5) / size] * 2), -1)
    distance = 0.5 / math.tan(math.radians(fov_deg) / 2)
    to_lens = np.dstack([0.5 + np.asarray(highlight) - xy, np.full(xy.shape[:2], distance)])
    uv = xy + np.array([0, rng.integers(1, 60)]) + rng.random(2) / size
    flakes = glint.brdf(uv, np.eye(2) / size, to_lens, to_lens, device="cpu")
    brdf = peak * 4 * np.pi * glint.alpha[0] ** 2 * flakes + base
    if coat:
        brdf += coat[0] * 4 * np.pi * coat[1] ** 2 * gk.GGX(alpha=coat[1]).brdf(to_lens, to_lens)
    image = brdf * (distance / np.linalg.norm(to_lens, axis=-1)) ** 3
    kernel = np.exp(-0.5 * (np.arange(-margin, margin + 1) / blur) ** 2)
    for axis in (0, 1):
        image = (
            np.lib.stride_tricks.sliding_window_view(image, len(kernel), axis)
            @ kernel
            / kernel.sum()
        )
    counted = rng.poisson(image * electrons) + rng.normal(0, read_electrons, image.shape)
    return np.clip(counted / electrons, 0, 1).astype(np.float32)


def random_capture(seed, lut="balanced"):
    """A 512 x 512 capture of a random paint under a random camera, and its Glint."""
    rng = np.random.default_rng(seed)
    glint = gk.Glint(alpha=rng.uniform(0.12, 0.4), log_density=rng.uniform(14, 23), lut=lut)
    fov = rng.uniform(40, 65)
    coat = (rng.uniform(0.5, 5), rng.uniform(0.01, 0.04))
    pixels = flash_photograph(
        glint,
        fov,
        blur=rng.uniform(0.5, 1.6),
        peak=rng.uniform(0.08, 0.25),
        base=rng.uniform(0.005, 0.04),
        coat=coat if rng.random() < 0.5 else None,
        highlight=rng.uniform(-0.12, 0.12, 2),
        electrons=10 ** rng.uniform(3.7, 4.7),
        read_electrons=rng.uniform(2, 8),
        seed=seed,
    )
    return gk.Capture.flash(pixels, fov_deg=fov), glint
