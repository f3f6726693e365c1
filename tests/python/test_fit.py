import json
import pickle

import numpy as np
import pytest
from capture_families import FAMILIES
from fit_accuracy import summarize, trial
from simulated_captures import View, flash_photograph, photograph, towards

import glintkit as gk
from glintkit.images import image_files
from glintkit.images.encoding import linear_to_srgb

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


@pytest.mark.parametrize("family", ["flash", "jpeg"])
def test_a_part_of_the_accuracy_study(device, family):
    """benchmarks/fit_accuracy.py has the whole."""
    statuses, errors = zip(
        *(trial(family, seed, device=device) for seed in range(500, 503)), strict=True
    )
    summary = summarize(errors)
    assert set(statuses) == {"ok"}
    assert summary["coverage"].sum() >= 1.6
    limits = np.array({"flash": (0.01, 0.1), "jpeg": (0.06, 0.6)}[family])
    assert np.all(summary["RMS"] < limits)
    assert np.all(summary["median reach"] < 2 * limits)


@pytest.mark.parametrize("family", ["three_angles", "nine_lights", "cylinder"])
def test_lab_geometries(device, family):
    capture, glint = FAMILIES[family](500, **({"size": 256} if family == "nine_lights" else {}))
    result = gk.fit(capture, device=device)
    assert result.status == "ok"
    assert result.alpha.value == pytest.approx(glint.alpha[0], rel=0.01)
    assert result.log_density.value == pytest.approx(glint.log_density, abs=0.1)
    assert not any("elliptical" in warning for warning in result.warnings)


def test_one_distant_light_does_not_give_roughness(device):
    pixels = photograph(GLINT, View(None, 256), 1e6 * towards(15))
    capture = gk.Capture.of(
        [{"file": pixels}], camera={"telecentric": True}, light={"angle_deg": 15}
    )
    result = gk.fit(capture, device=device)
    assert result.status == "undetermined"
    assert result.alpha == result.roughness == gk.Estimate()
    assert "light angles" in result.undetermined["alpha"]
    given = gk.fit(capture, fixed={"alpha": 0.2, "diffuse": 0.02 * np.pi, "coat": 0}, device=device)
    assert given.log_density.value == pytest.approx(17.5, abs=0.3)


def test_distant_lights_need_their_exposures():
    view = View(None, 128)
    images = [
        {"file": photograph(GLINT, view, 1e6 * towards(angle)), "light": {"angle_deg": angle}}
        for angle in (15, 30)
    ]
    assert gk.fit(gk.Capture.of(images, camera={"telecentric": True})).status == "undetermined"


def test_anisotropy_and_its_direction(device):
    glint = gk.Glint(alpha=(0.26, 0.16), log_density=19)
    result = fitted(photograph(glint, View(50), direction_deg=30), device)
    assert_recovers(result, np.sqrt(0.26 * 0.16), 19)
    found = [result.parameters[name].value for name in ("alpha_x", "alpha_y", "direction_deg")]
    assert found == pytest.approx([0.26, 0.16, 30], rel=0.03)


def test_an_undeclared_curve_is_flagged():
    capture = gk.Capture.flash(photograph(GLINT, View(50, 256, radius=3)), fov_deg=50)
    for anisotropic in (None, False):
        result = gk.fit(capture, anisotropic=anisotropic)
        assert any("curvature" in warning for warning in result.warnings)
        assert (result.parameters["anisotropy"].value == 1) == (anisotropic is False)


def test_a_tilt_is_told_from_a_crop():
    glint = gk.Glint(alpha=0.2, log_density=21)
    for view, pose in (
        (View(50, tilt=(12, 40)), "tilted"),
        (View(50, shift=(0.2, 0.1)), "shifted"),
    ):
        result = fitted(photograph(glint, view))
        assert result.photographs[0]["pose"] == pose
        assert result.alpha.value == pytest.approx(0.2, rel=0.01)


@pytest.mark.parametrize(
    ("fault", "name", "size"),
    [
        ("falloff", "falloff", 0.55),
        ("ambient", "ambient", 0.01),
        ("corner_blur", "corner_blur_ratio", 1.8),
    ],
)
def test_the_faults_of_a_lens_and_a_room_are_fitted(device, fault, name, size):
    glint = gk.Glint(alpha=0.25, log_density=20)
    capture = gk.Capture.flash(flash_photograph(glint, 55, **{fault: size}), fov_deg=55)
    # One photograph barely tells ambient light from less fall-off.
    result = gk.fit(capture, fixed={"falloff": 0} if fault == "ambient" else {}, device=device)
    assert_recovers(result, 0.25, 20)
    assert result.parameters[name].value == pytest.approx(size, rel=0.2)


def test_relative_area_on_request(device):
    glint = gk.Glint(alpha=0.2, log_density=21, relative_area=0.3)
    capture = gk.Capture.flash(flash_photograph(glint, 50, peak=0.3), fov_deg=50)
    result = gk.fit(capture, relative_area=True, device=device)
    assert_recovers(result, 0.2, 21)
    assert result.parameters["relative_area"].value == pytest.approx(0.3, rel=0.15)


def test_parameters_can_be_fixed_and_bounded():
    capture = gk.Capture.flash(flash_photograph(GLINT, 50, size=256), fov_deg=50)
    fixed = {"roughness": 0.5, "blur_px": 0.8, "falloff": 0.1, "coat_alpha": 0.03, "coat": 0.001}
    result = gk.fit(capture, fixed=fixed, bounds={"log_density": (19, 22)})
    for name, value in fixed.items():
        assert result.parameters[name] == gk.Estimate(value, value, value)
    assert result.log_density.value == 19
    assert any("log_density is at a bound" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {"alfa": 0.2}}, "no parameter 'alfa'.* alpha"),
        ({"fixed": {"alpha": 7}}, "alpha is 7, but must be from 0.01 to 1"),
        ({"bounds": {"alpha": (0.3, 0.2)}}, "alpha is 0.2, but must be from 0.3"),
        ({"fixed": {"alpha": 0.2}, "bounds": {"alpha": (0.1, 0.3)}}, "both fixed and bounded"),
        ({"fixed": {"alpha": 0.2, "roughness": 0.4}}, "not both"),
        ({"coat_index": 0.5}, "coat_index is 0.5"),
    ],
)
def test_a_bad_range_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gk.fit(gk.Capture.flash(gk.simulate_flash(width=64, height=64), fov_deg=50), **options)


def test_the_colours_of_flakes_and_base():
    flakes, base = np.array([1.6, 0.9, 0.3]), np.array([0.3, 1.1, 2.0])
    channels = [
        flash_photograph(GLINT, 50, size=256, peak=0.1 * own, base=0.02 * under)
        for own, under in zip(flakes, base, strict=True)
    ]
    result = fitted(np.dstack(channels))
    for lobe, color in (("flake", flakes), ("base", base)):
        found = [result.colors[f"{lobe}_{name}"].value for name in ("red", "green", "blue")]
        assert found == pytest.approx(color / (color @ [0.2126, 0.7152, 0.0722]), abs=0.05)
    assert result.colors["sparkle_tint"].value < 0.1


def test_a_smooth_real_photographs_mottle_is_not_sparkle(gpu, shared):
    result = fitted(shared / "photos" / "smooth_gloss.JPG", gpu, 62)
    assert (result.status, result.log_density.value) == ("no_sparkle", None)


def test_the_halves_of_a_real_photograph_agree(gpu, shared):
    left, right = (
        fitted(shared / "photos" / "black_flake.JPG", gpu, 62, region=region)
        for region in ((0, 0, 1755, 3024), (1755, 0, 2277, 3024))
    )
    assert left.status == right.status == "ok"
    assert left.alpha.value == pytest.approx(right.alpha.value, rel=0.1)
    assert max(left.log_density.low, right.log_density.low) < min(
        left.log_density.high, right.log_density.high
    )


def test_a_mottle_is_not_sparkle():
    smooth = flash_photograph(gk.Glint(alpha=0.25, log_density=100), 50)
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(512)] * 2))
    spectrum = np.fft.fft2(np.random.default_rng(0).normal(size=smooth.shape))
    mottle = np.fft.ifft2(spectrum / np.maximum(frequency, 0.01) ** 1.25).real
    result = fitted(smooth * (1 + 0.05 * mottle / mottle.std()))
    assert (result.status, result.log_density) == ("not_flakes", gk.Estimate())
    assert result.flakes["density"] == gk.Estimate()
    assert result.alpha.low < 0.25 < result.alpha.high
    assert result.material(model="flakes").glint.sparkle == 0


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
    assert found["coat_brightness"] * found["coat_alpha"] ** 2 == pytest.approx(
        120 * np.pi * 0.03**4, rel=0.3
    )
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
    image_files.write(tmp_path / "smooth.jpg", stored, {"Compression": "jpeg:95"})
    assert fitted(tmp_path / "smooth.jpg").status == "no_sparkle"


def test_a_missing_highlight_or_focus_gives_no_density():
    corner = fitted(gk.simulate_flash()[:200, :200], fov_deg=20.65)
    assert (corner.status, "highlight" in corner.message) == ("undetermined", True)
    soft = fitted(gk.simulate_flash(log_density=14, blur_px=6.5))
    assert (soft.log_density.value, "focus" in soft.message) == (None, True)


def test_captures_and_results_pickle_and_save_with_numpy_scalars(tmp_path):
    pixels = gk.simulate_flash(width=128, height=128)
    capture = gk.Capture.flash(pixels, fov_deg=np.float32(50), width_mm=np.int64(80))
    result = gk.fit(pickle.loads(pickle.dumps(capture)))
    copy = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(copy.render(), result.render())
    copy.save(tmp_path)
    assert json.loads((tmp_path / "fit.json").read_text()) == result.to_dict(tmp_path)


def test_noise_without_a_highlight_is_undetermined():
    assert fitted(np.random.default_rng(0).normal(0.3, 0.01, (256, 256))).status == "undetermined"


@pytest.mark.parametrize(
    ("pixels", "options", "message"),
    [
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


def test_a_smooth_panel_in_a_sparkle_meter_is_neither_clipped_nor_sparkling():
    view, smooth = View(None, 128), gk.Glint(alpha=0.25, log_density=100)
    images = [
        {
            "file": photograph(
                smooth, view, 1e6 * towards(angle), gain=gain, electrons=60_000, seed=angle
            ),
            "exposure": gain,
            "light": {"angle_deg": angle},
        }
        for angle, gain in ((15, 4), (45, 16), (75, 100))
    ]
    result = gk.fit(gk.Capture.of(images, camera={"telecentric": True}), fixed={"coat": 0})
    assert (result.status, result.alpha.value) == ("no_sparkle", pytest.approx(0.25, rel=0.02))
    assert not any(each["clipped_fraction"] for each in result.photographs)


@pytest.mark.parametrize(
    "options", [{"bounds": {"anisotropy": (1, 3)}}, {"fixed": {"anisotropy": 1.75}}]
)
def test_a_limited_anisotropy_still_finds_its_direction(options):
    pixels = photograph(
        gk.Glint(alpha=(0.28, 0.16), log_density=19), View(50, 128), direction_deg=-60
    )
    result = gk.fit(gk.Capture.flash(pixels, fov_deg=50), **options)
    assert result.parameters["direction_deg"].value == pytest.approx(-60, abs=3)
