import json
import pickle

import numpy as np
import pytest
from simulated_captures import flash_photograph, random_capture

import glintkit as gk
from glintkit import images
from glintkit.encoding import linear_to_srgb

GLINT = gk.Glint(alpha=0.2, log_density=17.5)


def fitted(pixels, device="auto", fov_deg=50, **options):
    return gk.fit(gk.Capture.flash(pixels, fov_deg=fov_deg, **options), device=device)


def assert_recovers(result, alpha, log_density):
    assert result.status == "ok"
    assert result.alpha.value == pytest.approx(alpha, rel=0.03)
    assert result.log_density.value == pytest.approx(log_density, abs=0.3)
    for estimate in (result.alpha, result.roughness, result.log_density):
        assert estimate.low < estimate.value < estimate.high


@pytest.mark.parametrize("name", [f"model_{n}.tif" for n in range(1, 6)])
def test_captures_of_the_published_model(device, shared, name):
    truth = json.loads((shared / "captures" / "truth.json").read_text())[name]
    capture = gk.Capture.flash(
        shared / "captures" / name, fov_deg=truth["fov_deg"], encoding="linear"
    )
    result = gk.fit(capture, lut="chermain2020", device=device)
    assert_recovers(result, truth["alpha"], truth["log_density"])


def test_random_paints_and_cameras(device):
    covered = []
    for seed in range(500, 510):
        capture, glint = random_capture(seed)
        result = gk.fit(capture, device=device)
        assert_recovers(result, glint.alpha[0], glint.log_density)
        covered.append(result.alpha.low < glint.alpha[0] < result.alpha.high)
        covered.append(result.log_density.low < glint.log_density < result.log_density.high)
    assert sum(covered) >= 15


def test_a_real_photograph_at_two_sizes(device, shared):
    large, small = (
        fitted(shared / "photos" / f"grey_flake_{side}.jpg", device, 33.4) for side in (512, 256)
    )
    assert large.status == small.status == "ok"
    assert small.alpha.value == pytest.approx(large.alpha.value, rel=0.05)
    assert small.log_density.value == pytest.approx(large.log_density.value, abs=1)


def test_every_parameter_of_a_clipped_off_centre_photograph(device):
    pixels = flash_photograph(
        GLINT,
        50,
        blur=1.1,
        peak=1.2,
        base=0.05,
        coat=(30, 0.03),
        highlight=(0.15, -0.1),
        electrons=2000,
    )
    result = fitted(pixels, device)
    assert result.to_dict()["geometry"][0]["clipped_fraction"] > 0.03
    assert_recovers(result, 0.2, 17.5)
    found = {name: estimate.value for name, estimate in result.parameters.items()}
    assert (found["highlight_x_px"], found["highlight_y_px"]) == pytest.approx(
        (332.8, 204.8), abs=2
    )
    assert found["blur_px"] == pytest.approx(1.1, rel=0.05)
    assert found["flake_brightness"] == pytest.approx(1.2 * 4 * np.pi * 0.2**2, rel=0.1)
    assert found["diffuse"] == pytest.approx(0.05 * np.pi, rel=0.1)
    # Clipping hides the coat's peak, and leaves its skirt.
    assert found["coat"] * found["coat_alpha"] ** 2 == pytest.approx(120 * np.pi * 0.03**4, rel=0.3)
    assert found["shot_noise"] + found["read_noise"] ** 2 / 0.04 == pytest.approx(6e-4, rel=0.15)


def test_a_colour_whose_red_clips_first(device):
    grey = flash_photograph(GLINT, 50, peak=0.25)
    assert_recovers(fitted(np.minimum(grey[..., None] * (4, 0.5, 0.5), 1), device), 0.2, 17.5)


def test_the_render_has_the_photographs_colour_and_contrast(device):
    pixels = gk.simulate_flash(width=400, height=300, device=device)
    result = fitted(pixels, device)
    assert_recovers(result, 0.2, 18)
    render = result.render()
    np.testing.assert_allclose(render.mean((0, 1)), pixels.mean((0, 1)), rtol=0.03)
    contrast = [np.abs(np.diff(image, axis=0)).mean() for image in (render, pixels)]
    assert contrast[0] == pytest.approx(contrast[1], rel=0.05)


def test_two_photographs_at_different_exposures_and_sizes(device):
    first, second = (
        gk.Capture.flash(
            flash_photograph(GLINT, fov, size=size, blur=blur, seed=size) * gain, fov_deg=fov
        )
        for fov, size, blur, gain in ((50, 384, 0.7, 1), (35, 256, 1.2, 0.25))
    )
    result = gk.fit(first + second, device=device)
    assert_recovers(result, 0.2, 17.5)
    assert result.parameters["exposure_2"].value == pytest.approx(0.25, rel=0.03)
    assert result.parameters["blur_px_2"].value == pytest.approx(1.2, rel=0.06)


def test_density_is_per_uv_area_and_ignores_the_exposure():
    pixels = flash_photograph(GLINT, 50) * 3000
    assert_recovers(fitted(pixels, width_mm=100, uv_size_mm=200), 0.2, 17.5 + 2 * np.log(2))


def test_bad_pixels_barely_move_the_fit(device):
    pixels = flash_photograph(GLINT, 50)
    rng = np.random.default_rng(0)
    for value in (np.nan, np.inf, 1e6):
        pixels[tuple(rng.integers(0, 512, (2, 10)))] = value
    result = fitted(pixels, device)
    assert_recovers(result, 0.2, 17.5)
    assert result.to_dict()["geometry"][0]["non_finite_pixels"] == 20


def test_smooth_paint_gets_no_density(device):
    result = fitted(flash_photograph(gk.Glint(alpha=0.25, log_density=100), 50), device)
    assert result.status == "no_sparkle"
    assert result.log_density.value is None
    assert result.log_density.low > 28
    assert result.alpha.value == pytest.approx(0.25, rel=0.01)


def test_a_hot_pixel_does_not_hide_the_clipping():
    pixels = np.minimum(flash_photograph(GLINT, 50), 0.1)
    pixels[7, 9] = 0.3
    result = fitted(pixels)
    assert_recovers(result, 0.2, 17.5)
    assert result.to_dict()["geometry"][0]["hot_pixels"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_jpeg_artefacts_are_not_sparkle(tmp_path, seed):
    smooth = gk.simulate_flash(width=256, height=256, log_density=100, seed=seed)
    stored = np.round(255 * linear_to_srgb(smooth)).astype(np.uint8)
    images.write(tmp_path / "smooth.jpg", stored, {"Compression": "jpeg:95"})
    assert fitted(tmp_path / "smooth.jpg").status == "no_sparkle"


def test_a_missing_highlight_or_focus_is_undetermined():
    corner = fitted(gk.simulate_flash()[:200, :200], fov_deg=20.65)
    assert (corner.status, "highlight" in corner.message) == ("undetermined", True)
    blurred = fitted(gk.simulate_flash(log_density=14, blur_px=6.5))
    assert (blurred.status, "focus" in blurred.message) == ("undetermined", True)


def test_captures_and_results_pickle_and_save_with_numpy_scalars(tmp_path):
    pixels = gk.simulate_flash(width=128, height=128)
    capture = gk.Capture.flash(pixels, fov_deg=np.float32(50), width_mm=np.int64(80))
    result = gk.fit(pickle.loads(pickle.dumps(capture)))
    copy = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(copy.render(), result.render())
    copy.save(tmp_path)
    assert json.loads((tmp_path / "fit.json").read_text()) == result.to_dict()


def test_noise_without_a_highlight_is_undetermined():
    assert fitted(np.random.default_rng(0).normal(0.3, 0.01, (256, 256))).status == "undetermined"


@pytest.mark.parametrize(
    ("pixels", "options", "message"),
    [
        ("photo.DNG", {}, "camera raw"),
        (np.zeros((99, 99)), {}, "black"),
        (np.ones((99, 99)), {}, "uniform or mostly clipped"),
        (np.minimum(np.random.default_rng(0).random((99, 99)) * 5, 1), {}, "80% .*clipped"),
        (np.full((99, 99), np.nan), {}, "NaN"),
        (np.ones((20, 99)), {}, "99 x 20 pixels, too small"),
        (np.ones((3, 99, 99)), {}, "height, width"),
        (np.ones((99, 99), np.uint16), {}, "--encoding"),
        (np.ones((99, 99), int), {}, "uint8, uint16 or floats"),
        (np.ones((99, 99)), {"encoding": "gamma"}, "srgb or linear"),
        (np.ones((99, 99)), {"fov_deg": 0}, "field of view in degrees is 0"),
        (np.ones((99, 99)), {"width_mm": -1}, "width_mm is -1"),
        (np.ones((99, 99)), {"uv_size_mm": 10}, "photographed width"),
    ],
)
def test_what_cannot_be_fitted_is_named(pixels, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(pixels, **options)


def test_progress_rises_and_can_cancel(device):
    capture = gk.Capture.flash(flash_photograph(GLINT, 50, size=128), fov_deg=50)
    shares = []
    first = gk.fit(capture, device=device, progress=lambda stage, done: shares.append(done))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)

    def cancel(stage, done):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gk.fit(capture, device=device, progress=cancel)
    assert gk.fit(capture, device=device).parameters == first.parameters
