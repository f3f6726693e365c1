"""The count and the tilt of real flakes, and the indices that need no model."""

import json

import numpy as np
import pytest
from flake_families import at_pixel_sizes, with_moved_light
from simulated_captures import View, real_flakes, recorded, towards

import glintkit as gk


@pytest.mark.parametrize("name", ["flakes_1.tif", "flakes_2.tif", "flakes_3.tif"])
def test_captures_of_mirror_flakes(device, shared, name):
    truth = json.loads((shared / "captures" / "truth.json").read_text())[name]
    capture = gk.Capture.flash(
        shared / "captures" / name,
        fov_deg=truth["fov_deg"],
        encoding="linear",
        width_mm=truth["width_mm"],
        lamp_deg=truth["lamp_diameter_deg"],
    )
    result = gk.fit(capture, device=device)
    assert result.status == "ok"
    assert result.photographs[0]["blemish_fraction"] == 0
    assert result.alpha.value == pytest.approx(truth["alpha"], rel=0.05)
    assert result.flakes_per_mm2.value == pytest.approx(truth["flakes_per_mm2"], rel=0.15)


def test_a_capture_without_sparkle_gets_no_count(device, shared):
    path = shared / "captures" / "smooth.tif"
    result = gk.fit(
        gk.Capture.flash(path, fov_deg=50, encoding="linear", width_mm=100, lamp_deg=2),
        device=device,
    )
    assert (result.status, result.log_density.value, result.flakes_per_mm2.value) == (
        "no_sparkle",
        None,
        None,
    )
    assert result.log_density.low > 25


def test_tilt_tail_and_count_under_a_coat(device):
    view = View(70)
    scene = real_flakes(view, count=5000 * 80**2, alpha=0.12, lamp_deg=2, index=1.5, tail=0.4)
    capture = gk.Capture.flash(recorded(scene, view, blur=1.2), fov_deg=70, width_mm=80, lamp_deg=2)
    result = gk.fit(capture, coat_index=1.5, device=device)
    found = {name: estimate.value for name, estimate in result.parameters.items()}
    assert found["flake_alpha"] == pytest.approx(0.12, rel=0.05)
    assert found["flake_tail"] == pytest.approx(0.4, abs=0.15)
    assert found["flakes_per_mm2"] == pytest.approx(5000, rel=0.15)
    assert found["alpha"] > 1.4 * found["flake_alpha"]


def test_a_sparkle_meter_gives_the_tilt():
    view = View(None, 256)
    flakes = {"count": 3000 * 10**2 * 16, "alpha": 0.1, "lamp_deg": 3, "index": 1.5, "tail": 0.5}
    images = [
        {
            "file": recorded(
                gain * real_flakes(view, 1e6 * towards(angle), seed=angle, **flakes), view
            ),
            "exposure": gain,
            "light": {"angle_deg": angle},
        }
        for angle, gain in ((15, 1), (45, 3), (75, 10))
    ]
    capture = gk.Capture.of(
        images, camera={"telecentric": True}, light={"diameter_deg": 3}, sample={"width_mm": 40}
    )
    assert gk.fit(capture, coat_index=1.5).parameters["flake_alpha"].value == pytest.approx(
        0.1, rel=0.15
    )
    result = gk.fit(capture, coat_index=1.5, fixed={"coat": 0})
    for name, truth in (("flake_alpha", 0.1), ("flake_tail", 0.5), ("flakes_per_mm2", 3000)):
        assert result.parameters[name].low < truth < result.parameters[name].high


def test_angles_beyond_the_shaders_lobe_are_named():
    result = gk.fit(
        gk.Capture.flash(gk.simulate_flash(alpha=0.1, width=128, height=128), fov_deg=50)
    )
    assert result.to_dict()["lobe_reach_deg"] == pytest.approx(np.degrees(np.arctan(0.4)), abs=1)
    assert any("cannot reach" in warning for warning in result.warnings)


def test_clipped_sparkles_are_still_counted():
    view = View(50, 256)
    scene = real_flakes(view, count=4e6, alpha=0.25, lamp_deg=2, mean=0.35)
    result = gk.fit(gk.Capture.flash(recorded(scene, view), fov_deg=50, width_mm=10, lamp_deg=2))
    assert result.photographs[0]["clipped_fraction"] > 0.01
    assert result.flakes_per_mm2.low < 4e4 < result.flakes_per_mm2.high


def test_indices_of_planted_sparkles():
    pixels = 0.1 + np.random.default_rng(0).normal(0, 0.001, (256, 256))
    for y in range(10, 250, 20):
        for x, contrast in zip(range(10, 250, 20), np.linspace(1, 4, 12), strict=True):
            pixels[y : y + 2, x : x + 2] = 0.1 * (1 + contrast)
    capture = gk.Capture.of(
        [{"file": pixels}], camera={"telecentric": True}, sample={"pixel_mm": 0.125}
    )
    indices = gk.fit(capture).photographs[0]["indices"]
    assert indices["sparkles_per_mm2"] == pytest.approx(144 / 32**2, rel=0.03)
    assert indices["area_fraction"] == pytest.approx(144 * 4 / 256**2, rel=0.03)
    assert indices["contrast_quartiles"] == pytest.approx([1.75, 2.5, 3.25], abs=0.2)
    grains = pixels[1:-1, 1:-1].reshape(127, 2, 127, 2).mean((1, 3))
    assert (indices["grain_px"], indices["graininess"]) == pytest.approx(
        (2, grains.std() / 0.1), rel=0.03
    )


def test_the_count_does_not_depend_on_the_pixel_size(device):
    captures, truth = at_pixel_sizes(1, 384, (1, 2), lit=1)
    for capture in captures:
        result = gk.fit(capture, model="flakes", device=device)
        assert result.status == "ok"
        assert result.flakes_per_mm2.value == pytest.approx(truth.flakes_per_mm2, rel=0.15)


def test_a_moved_light_gives_the_glint_angle(device):
    capture, truth = with_moved_light(1, 192, glint_angle_deg=1.2, moved_deg=2)
    result = gk.fit(capture, model="flakes", device=device)
    angle, count = result.flakes["glint_angle_deg"], result.flakes_per_mm2
    assert 1 < angle.low < 1.2 < angle.high < 1.45
    assert count.low < truth.flakes_per_mm2 < count.high


def fitted_file(shared, name, device):
    capture = gk.Capture.flash(shared / "failing" / name, fov_deg=60, width_mm=53, lamp_deg=2)
    return gk.fit(capture, device=device)


@pytest.mark.parametrize(
    ("name", "tail"),
    [("ggx_flakes.npy", 1), ("room_light.npy", 0), ("sharpened.jpg", 0), ("white_label.npy", 0)],
)
def test_intervals_hold_the_truth_under_a_tail_a_room_a_phone_and_a_label(
    device, shared, name, tail
):
    result = fitted_file(shared, name, device)
    assert (result.status, result.model) == ("ok", "flakes")
    for parameter, truth in (("alpha", 0.2), ("tail", tail), ("flakes_per_mm2", 5000)):
        assert result.flakes[parameter].low <= truth <= result.flakes[parameter].high
    assert result.parameters["diffuse"].value == pytest.approx(0.157, rel=0.05)


def test_a_fine_mottle_is_not_flakes(device, shared):
    result = fitted_file(shared, "mottle.npy", device)
    assert (result.status, result.flakes_per_mm2.value) == ("not_flakes", None)
    assert result.alpha.value == pytest.approx(0.2, rel=0.03)
