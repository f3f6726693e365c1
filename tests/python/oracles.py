"""Slow float64 versions of the model and the camera, which share no code with the product."""

import math
from statistics import NormalDist

import numpy as np


def errors(ours, reference, alpha):
    """Relative, with a floor of 1% of the smooth lobe's peak."""
    ax, ay = np.broadcast_to(alpha, 2)
    return np.abs(np.asarray(ours, float) - reference) / (reference + 0.01 / (np.pi * ax * ay))


def assert_parity(ours, reference, alpha):
    assert ours.shape == reference.shape
    error = errors(ours, reference, alpha)
    assert np.median(error) < 1e-3
    assert np.quantile(error, 0.999) < 0.02


def unit(v):
    return np.asarray(v, float) / np.linalg.norm(v, axis=-1, keepdims=True)


def _uniform(n):
    n %= 2**32
    n = ((n << 13) ^ n) % 2**32
    return (n * (15731 * n * n + 789221) + 1376312589) % 2**31 / (2**31 - 1)


def _cell(glint, s, t, m, x, y):
    table, (ax, ay), a0 = glint.lut.values, glint.alpha, glint.lut.alpha
    levels, rows, resolution = table.shape
    seed = (s + 1549 * t) << m
    if _uniform(13 * seed) > glint.relative_area:
        return 0
    deviate = NormalDist().inv_cdf(min(max(_uniform(2171 * seed), 1e-9), 1 - 1e-9))
    level = m - (levels - 1) + glint.log_density / math.log(4) + glint.density_spread * deviate
    level = min(max(round(level), 0), levels)
    if level == levels:
        return _smooth(glint, x, y)
    x, y, angle = x * a0 / ax, y * a0 / ay, 2 * math.pi * _uniform(seed)
    c, s = math.cos(angle), math.sin(angle)
    value = a0**2 / (ax * ay)
    for k, slope in ((16807, x * c + y * s), (48271, y * c - x * s)):
        row = table[level, min(int(rows * _uniform(k * seed)), rows - 1)]
        place = abs(slope) / (4 * a0 / math.sqrt(2))
        value *= (place <= 1) * np.interp(place, (np.arange(resolution) + 0.5) / resolution, row)
    return value


def _smooth(glint, x, y):
    ax, ay = glint.alpha
    return math.exp(-((x / ax) ** 2) - (y / ay) ** 2) / (math.pi * ax * ay)


def _filtered(glint, uv, a, b, m, x, y):
    if m > 20:
        return glint.relative_area * _smooth(glint, x, y)
    scale = 2.0 ** (len(glint.lut.values) - 1 - m)
    centre = uv * scale - 0.5
    sigma = scale**2 * (np.outer(a, a) + np.outer(b, b)) + np.eye(2)
    reach, inverse = np.sqrt(np.diag(sigma)), np.linalg.inv(sigma)
    total = weights = 0
    for t in range(math.ceil(centre[1] - reach[1]), math.floor(centre[1] + reach[1]) + 1):
        for s in range(math.ceil(centre[0] - reach[0]), math.floor(centre[0] + reach[0]) + 1):
            d = (s, t) - centre
            if (r2 := d @ inverse @ d) < 1:
                weight = math.exp(-2 * r2) - math.exp(-2)
                total += weight * _cell(glint, s, t, m, x, y)
                weights += weight
    return total / weights


def glint_ndf(glint, uv, footprint, light, view):
    """Of one sample."""
    h = unit(unit(light) + unit(view))
    x, y = -h[:2] / h[2]
    a, b = sorted(np.asarray(footprint, float), key=np.linalg.norm, reverse=True)
    if not a.any():
        return glint.relative_area * _smooth(glint, x, y) / h[2] ** 4
    if not b.any():
        b = np.array([-a[1], a[0]]) / glint.max_anisotropy
    b = b * max(np.linalg.norm(a) / glint.max_anisotropy / np.linalg.norm(b), 1)
    m, w = divmod(max(len(glint.lut.values) - 1 + math.log2(np.linalg.norm(b)), 0), 1)
    fine, coarse = (_filtered(glint, np.asarray(uv, float), a, b, int(m) + k, x, y) for k in (0, 1))
    return ((1 - w) * fine + w * coarse) / h[2] ** 4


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
    import glintkit as gk

    rng = np.random.default_rng(seed)
    margin = math.ceil(4 * blur)
    xy = np.stack(np.meshgrid(*[(np.arange(-margin, size + margin) + 0.5) / size] * 2), -1)
    distance = 0.5 / math.tan(math.radians(fov_deg) / 2)
    to_lens = np.dstack([0.5 + np.asarray(highlight) - xy, np.full(xy.shape[:2], distance)])
    uv = xy + np.array([0, rng.integers(1, 60)])
    flakes = glint.brdf(uv, np.eye(2) / size, to_lens, to_lens, device="cpu")
    brdf = peak * 4 * np.pi * glint.alpha[0] ** 2 * flakes + base
    if coat:
        brdf += coat[0] * 4 * np.pi * coat[1] ** 2 * gk.GGX(alpha=coat[1]).brdf(to_lens, to_lens)
    image = brdf * unit(to_lens)[..., 2] ** 3
    kernel = np.exp(-0.5 * (np.arange(-margin, margin + 1) / blur) ** 2)
    for axis in (0, 1):
        image = (
            np.lib.stride_tricks.sliding_window_view(image, len(kernel), axis)
            @ kernel
            / kernel.sum()
        )
    counted = rng.poisson(image * electrons) + rng.normal(0, read_electrons, image.shape)
    return np.clip(counted / electrons, 0, 1).astype(np.float32)
