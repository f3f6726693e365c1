"""Simulated photographs of blemished paint, and searches that start at a bound."""

import numpy as np
import pytest
from simulated_captures import flash_photograph
from test_fit import GLINT, assert_recovers, fitted

import glintkit as gk

SIDE = 256
Y, X = np.mgrid[:SIDE, :SIDE] - SIDE / 2
SPECKS = np.random.default_rng(0).uniform(-SIDE / 2, SIDE / 2, (10, 2))
# How far each covers each pixel.
BLEMISHES = {
    "dust": np.max([np.exp(-((X - x) ** 2 + (Y - y) ** 2) / 4.5) for x, y in SPECKS], 0),
    "scratch": np.exp(-((Y - 0.2 * X + 25) ** 2) / 1.3) * (abs(X) < SIDE / 3),
}


def blemished(name, brightness):
    pixels = flash_photograph(GLINT, 50, size=SIDE)
    return pixels + BLEMISHES[name] * (brightness - pixels)


@pytest.mark.parametrize("name", BLEMISHES)
def test_a_dark_blemish_barely_moves_the_fit(device, name):
    assert_recovers(fitted(blemished(name, 0), device), 0.2, 17.5)


@pytest.mark.parametrize("name", BLEMISHES)
def test_a_bright_blemish_barely_moves_the_fit_and_is_reported(device, name):
    result = fitted(blemished(name, 0.8), device)
    assert_recovers(result, 0.2, 17.5)
    assert [kind for kind in BLEMISHES if kind in " ".join(result.warnings)] == [name]
    assert 0 < result.to_dict()["geometry"][0]["blemish_fraction"] < 0.03


def test_bright_blemishes_under_a_mask_are_left_out_and_reported(device):
    pixels = np.maximum(*(blemished(name, 0.8) for name in BLEMISHES))
    is_clean = sum(BLEMISHES.values()) < 1e-3
    result = fitted(pixels, device, mask=is_clean.astype(float))
    assert_recovers(result, 0.2, 17.5)
    assert result.photographs[0]["masked_fraction"] >= 0.999 * (1 - is_clean.mean())


@pytest.mark.parametrize(("alpha", "limits"), [(0.15, (0.05, 0.17)), (0.3, (0.26, 0.6))])
def test_a_search_that_starts_at_bounds_leaves_them(device, alpha, limits):
    # Every first guess at these three lies outside its range, and is moved to one end of it.
    bounds = {"alpha": limits, "log_density": (17, 19), "blur_px": (0.65, 0.95)}
    pixels = flash_photograph(gk.Glint(alpha=alpha, log_density=18), 50, size=SIDE)
    result = gk.fit(gk.Capture.flash(pixels, fov_deg=50), bounds=bounds, device=device)
    assert_recovers(result, alpha, 18)
    assert not any("bound" in warning for warning in result.warnings)
