"""Slow float64 versions of the model, which share no code with the product."""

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


def hemisphere(rings=1000, spokes=400):
    """Directions and their solid angles."""
    theta, phi = np.meshgrid(
        (np.arange(rings) + 0.5) * np.pi / 2 / rings, (np.arange(spokes) + 0.5) * 2 * np.pi / spokes
    )
    sine = np.sin(theta)
    directions = np.stack([sine * np.cos(phi), sine * np.sin(phi), np.cos(theta)], -1)
    return directions, sine * np.pi**2 / rings / spokes


def upper_directions(count, seed):
    return unit(np.random.default_rng(seed).uniform((-1, -1, 0.02), 1, (count, 3)))


def _uniform(n):
    n %= 2**32
    n = ((n << 13) ^ n) % 2**32
    return (n * (15731 * n * n + 789221) + 1376312589) % 2**31 / (2**31 - 1)


def _cell(glint, s, t, m, x, y):
    table, (ax, ay), a0 = glint.lut.values, glint.alpha, glint.lut.alpha
    levels, rows, resolution = table.shape
    seed = ((s + 1549 * t) << m) + glint.seed
    if _uniform(13 * seed) > glint.relative_area:
        return 0
    deviate = NormalDist().inv_cdf(min(max(_uniform(2171 * seed), 1e-9), 1 - 1e-9))
    level = m - (levels - 1) + glint.log_density / math.log(4) + glint.density_spread * deviate
    level = min(max(round(level), 0), levels)
    if level == levels:
        return _smooth(glint, x, y)
    (x, y), angle = a0 * _standard(glint, x, y), 2 * math.pi * _uniform(seed)
    c, s = math.cos(angle), math.sin(angle)
    value = a0**2 / (ax * ay * math.sqrt(1 - glint.correlation**2))
    for k, slope in ((16807, x * c + y * s), (48271, y * c - x * s)):
        row = table[level, min(int(rows * _uniform(k * seed)), rows - 1)]
        place = abs(slope) / (4 * a0 / math.sqrt(2))
        value *= (place <= 1) * np.interp(place, (np.arange(resolution) + 0.5) / resolution, row)
    return value


def _standard(glint, x, y):
    (ax, ay), c = glint.alpha, glint.correlation
    return np.array([(x / ax - c * y / ay) / math.sqrt(1 - c * c), y / ay])


def _smooth(glint, x, y):
    area = math.pi * math.prod(glint.alpha) * math.sqrt(1 - glint.correlation**2)
    return math.exp(-sum(_standard(glint, x, y) ** 2)) / area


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
    m, w = divmod(
        max(len(glint.lut.values) - 1 + math.log2(np.linalg.norm(b)) + glint.level_bias, 0), 1
    )
    fine, coarse = (_filtered(glint, np.asarray(uv, float), a, b, int(m) + k, x, y) for k in (0, 1))
    return ((1 - w) * fine + w * coarse) / h[2] ** 4
