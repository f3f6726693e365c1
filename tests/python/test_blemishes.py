"""What is left out of simulated photographs as dust or a scratch, and what must not be."""

import numpy as np
import pytest
from simulated_captures import View, flash_photograph, photograph, real_flakes, recorded
from test_fit import GLINT, assert_recovers, fitted
from test_hard_fits import SIDE, SPECKS, X, Y, blemished

import glintkit as gk
from glintkit.fitting.figures import PhotographAndRender


def line(angle, width, offset):
    along, across = (X * np.cos(turn) + Y * np.sin(turn) for turn in (angle, angle + np.pi / 2))
    return np.exp(-0.5 * ((across - offset) / width) ** 2) * (abs(along) < SIDE / 3)


def discs(radii, spread):
    places = zip(spread * SPECKS, radii, strict=False)
    return np.max([np.clip(r - np.hypot(X - x, Y - y), 0, 1) for (x, y), r in places], 0)


def painted(cover, brightness, glint=GLINT, **options):
    pixels = flash_photograph(glint, 50, size=SIDE, **options)
    return pixels + cover * (brightness - pixels)


def share_found(result, cover, photograph=0):
    return cover[result.blemishes(photograph)].sum() / cover.sum()


ARC = np.exp(-((np.hypot(X - 20, Y - 40) - 50) ** 2) / 1.3) * (Y < 40)
# How far each covers each pixel, and its brightness.
KINDS = {
    "faint scratch": (0.1 * line(0.8, 0.7, 25), 0.8),
    "broad scratch": (line(1.3, 3, -25), 0.5),
    "dark scratch": (line(2.5, 1.2, -25), 0),
    "curved scratch": (ARC, 0.6),
    "large dust": (discs([4, 5, 6, 7], 0.8), 0.6),
    "dark dust": (discs([4, 5, 6, 7], 0.8), 0),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_left_out(name):
    cover, brightness = KINDS[name]
    result = fitted(painted(cover, brightness))
    assert_recovers(result, 0.2, 17.5)
    assert share_found(result, cover) > 0.95
    assert result.blemishes().sum() < 5 * (cover > 0.05 * cover.max()).sum()
    assert any(name.split()[1] in warning for warning in result.warnings)


def test_dust_as_small_as_sparkles_is_found_on_fine_paint_and_the_coat_stays(device):
    cover = discs([1.8] * 10, 0.6)
    fine = gk.Glint(alpha=0.2, log_density=23)
    result = fitted(painted(cover, 0.8, fine, coat=(3, 0.02)), device)
    assert_recovers(result, 0.2, 23)
    assert share_found(result, cover) > 0.95
    assert not result.blemishes()[np.hypot(X, Y) < 6].any()


def flash(alpha, log_density, **options):
    glint = gk.Glint(alpha=alpha, log_density=log_density)
    return gk.Capture.flash(flash_photograph(glint, 50, size=SIDE, **options), fov_deg=50)


def cylinder():
    pixels = photograph(GLINT, View(20, SIDE, radius=0.75), coat=(3, 0.01))
    sample = {"width_mm": 100, "radius_x_mm": 75}
    return gk.Capture.of([{"file": pixels}], camera={"fov_deg": 20}, sample=sample)


def rare_flakes():
    view = View(50, SIDE)
    scene = real_flakes(view, count=1e6, alpha=0.2, lamp_deg=2, tail=0.4, mean=0.01)
    return gk.Capture.flash(recorded(scene, view), fov_deg=50)


CLEAN = {
    "sparse, clipped sparkles": lambda: flash(0.4, 10),
    "a narrow lobe": lambda: flash(0.05, 17.5),
    "a sharp coat off the centre": lambda: flash(0.3, 28, coat=(5, 0.008), highlight=(0.2, 0.1)),
    "brushed paint": lambda: flash((0.03, 0.4), 24, direction_deg=30),
    "a cylinder's line of highlight": cylinder,
    "rare mirror flakes": rare_flakes,
}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_paint_is_left_alone(name):
    assert gk.fit(CLEAN[name]()).photographs[0]["blemish_fraction"] == 0


def test_the_blemished_photograph_of_a_capture_is_named_and_drawn(tmp_path):
    images = [flash_photograph(GLINT, 50, size=SIDE, seed=1), blemished("scratch", 0.8)]
    result = gk.fit(gk.Capture.of([{"file": each} for each in images], camera={"fov_deg": 50}))
    assert_recovers(result, 0.2, 17.5)
    assert [each[:12] for each in result.warnings if "scratch" in each] == ["Photograph 2"]
    assert not result.blemishes(0).any()
    assert result.blemishes(1).mean() == result.photographs[1]["blemish_fraction"]
    red, green, blue = PhotographAndRender(result, 1).left_out().transpose(2, 0, 1)
    np.testing.assert_array_equal((red > blue) & (green > blue), result.blemishes(1))
    result.save(tmp_path, report=False)
    with pytest.raises(ValueError, match="fit its capture again"):
        gk.load_fit(tmp_path / "fit.json").blemishes()


def test_scratches_all_over_are_the_samples_own_texture():
    result = fitted(painted(Y % 6 == 0, 0.4))
    assert (result.status, result.log_density.value) == ("not_flakes", None)


@pytest.mark.parametrize("color", [(0.9, 0.9, 0.9), (0.002, 0.002, 0.002), (0.1, 0.01, 0.01)])
def test_a_label_is_left_out_and_reported(color):
    pixels = np.dstack([flash_photograph(GLINT, 50, size=SIDE)] * 3)
    pixels[170:220, 20:90] = color
    result = fitted(pixels)
    assert_recovers(result, 0.2, 17.5)
    assert result.blemishes()[170:220, 20:90].all()
    assert result.blemishes().mean() < 0.15
    assert any("label" in warning for warning in result.warnings)
