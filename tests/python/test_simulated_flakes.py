"""The simulator that the fit is held to has the mean and the variance of a Poisson process."""

import math

import numpy as np
import pytest
from simulated_captures import View, towards
from simulated_flakes import FlakePaint, mirror_flakes, under_two_lights

import glintkit as gk

VIEW = View(None, 256)
LIGHT = 1e6 * towards(0)
PAINT = FlakePaint(alpha=0.2, tail=0.7, count=2e7, size_spread=0.8, peak=1, base=0)


def assert_has_flakes(layers, angle_deg):
    """Over n pixels, the variance is (1 + spread^2) / (n lit). Blocks of 8 keep 92% of it."""
    lit = PAINT.count / VIEW.size**2 * math.radians(angle_deg) ** 2 / PAINT.alpha**2
    blocks = layers[4:-4, 4:-4, 0].reshape(34, 8, 34, 8).mean((1, 3))
    kept = (1 - 1 / 24) ** 2  # a tent filter carries the rest over their edges
    assert blocks.mean() == pytest.approx(1, rel=0.02)
    assert 64 * lit * blocks.var() == pytest.approx(kept * (1 + PAINT.size_spread**2), rel=0.12)


def test_mirrors_have_a_glint_angle_of_a_quarter_of_the_lamp():
    assert_has_flakes(mirror_flakes(PAINT, VIEW, LIGHT, lamp_deg=4), 1)


@pytest.mark.parametrize("moved_deg", [1, 2, 6])
def test_a_moved_light_shares_as_many_sparkles_as_the_bumps_overlap(moved_deg):
    lights = [LIGHT, 1e6 * towards(moved_deg)]
    pair = under_two_lights(PAINT, VIEW, lights, glint_angle_deg=0.8, lamp_deg=2.4)
    assert_has_flakes(pair[0], 1)
    x, y = np.mgrid[-5:5:0.02, -5:5:0.02]
    first, second = (
        np.maximum(1 - ((x - at) ** 2 + y**2) / 1.8, 0) ** 2 for at in (0, moved_deg / 2)
    )
    found = np.corrcoef([each[1:-1, 1:-1, 0].ravel() for each in pair])[0, 1]
    assert found == pytest.approx((first * second).sum() / (first**2).sum(), abs=0.02)


def test_the_mean_lobe_is_that_of_flakes():
    light = towards(50)
    layers = mirror_flakes(PAINT, VIEW, 1e6 * light, lamp_deg=10)
    smooth = gk.Flakes(alpha=PAINT.alpha, tail=PAINT.tail, sparkle=0)
    brdf = smooth.brdf((0, 0), np.eye(2), light, (0, 0, 1), device="cpu")
    expected = 4 * np.pi * PAINT.alpha**2 * brdf * light[2]
    assert layers[..., 0].mean() == pytest.approx(expected, rel=0.01)
