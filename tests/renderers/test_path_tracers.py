"""Blender and Mitsuba draw what the library does, and a fit of their images gives it back."""

import math

import numpy as np
import pytest
from command import ROOT
from exported_shader import photographed
from scenes import (
    FOV_DEG,
    LAMP_DEG,
    PLANE_MM,
    in_blender,
    mitsuba,
    mitsuba_camera,
    mitsuba_flash,
    mitsuba_render,
)

import glintkit as gk

FLAKES = gk.Flakes(
    alpha=0.1, tail=0, size_spread=0, glint_angle_deg=0.75, uv_size_mm=PLANE_MM, flakes_per_mm2=100
)
PAINT = gk.Paint(glint=FLAKES, base_color=(0.02, 0.04, 0.12), flake_color=(0.002, 0.0025, 0.003))
# Cycles needs more samples than a pixel has flakes. Mitsuba filters them, and takes a car paint's.
FLASH_IMAGES = {
    "blender": (100, lambda paint, folder: in_blender(paint, folder, "flash", 256, 128)),
    "mitsuba": (3000, lambda paint, _: mitsuba_flash(paint, 384, 16, uv_size_mm=100)),
    "mitsuba without uv": (3000, lambda paint, _: mitsuba_flash(paint, 384, 16, mm_per_unit=1)),
}


@pytest.mark.parametrize("renderer", FLASH_IMAGES)
def test_a_flash_image_is_fitted_back(renderer, tmp_path):
    # The count is of perfect mirrors, so the flakes' own angle goes into the lamp's diameter. That
    # holds near the axis, since a lamp looks smaller from the side: hence the long lens.
    lamp_deg = math.hypot(LAMP_DEG, 4 * FLAKES.glint_angle_deg)
    count, render = FLASH_IMAGES[renderer]
    image = photographed(render(PAINT.replace(flakes_per_mm2=count), tmp_path))
    capture = gk.Capture.flash(image, fov_deg=FOV_DEG, width_mm=PLANE_MM, lamp_deg=lamp_deg)
    result = gk.fit(capture, progress=False)
    assert result.flakes["alpha"].value == pytest.approx(FLAKES.alpha[0], rel=0.05)
    assert result.parameters["flakes_per_mm2"].value == pytest.approx(count, rel=0.25)


@pytest.mark.parametrize("name", ["red_car_paint", "metallic_paint", "bronze", "fresh_snow"])
def test_blender_has_a_presets_colour(name, tmp_path):
    """The coat's highlight is left out, since it is smaller than these pixels."""
    material = gk.preset(name, coat_color=0)
    drawn = in_blender(material, tmp_path, "flash", 32, 256)
    flash = {"shape": "plane", "fov_deg": FOV_DEG, "lights": [gk.PointLight()]}
    expected = gk.render(material, **flash, device="cpu")
    assert drawn.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), rel=0.05)


def test_blender_turns_an_anisotropic_lobe_as_the_library_does(tmp_path):
    material = PAINT.replace(alpha=(0.15, 0.05), direction_deg=30, base_color=0)
    drawn = in_blender(material, tmp_path, "flash", 48, 64)[..., 1]
    y, x = np.mgrid[23.5:-24:-1, -23.5:24]
    direction_deg = np.degrees(np.angle(np.sum(drawn * (x + 1j * y) ** 2))) / 2
    assert direction_deg == pytest.approx(30, abs=3)


@pytest.mark.parametrize("name", ["silver_car_paint", "metallic_paint", "velvet", "gold"])
def test_mitsubas_sphere_under_a_white_sky_is_the_librarys(name):
    """Both sample the lobe and the light, so this holds `sample`, `pdf` and `eval` together."""
    material, sensor = gk.preset(name), mitsuba_camera((0, 0, 8), 2, 16)
    sphere = {"type": "sphere", "bsdf": gk.mitsuba_bsdf(material, sensor)}
    drawn = mitsuba_render(sensor, 256, sphere=sphere, sky={"type": "constant"})
    white = np.ones((8, 16, 3), np.float32)
    expected = gk.render(material, width=64, shape="plane", fov_deg=10, environment=white)
    assert drawn.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), rel=0.05, abs=0.002)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("glitter", {"mm_per_unit": 1}, "only Flakes"),
        (gk.Flakes(alpha=0.3), {"mm_per_unit": 1}, "needs a scale"),
        (PAINT, {"mm_per_unit": 1, "uv_size_mm": 10}, "not both"),
        (PAINT, {"mm_per_unit": -1}, "mm_per_unit is -1"),
        (PAINT, {"footprint_px": math.nan}, "footprint_px is nan"),
        (PAINT, {"sensor": {"type": "orthographic"}}, "perspective"),
    ],
)
def test_mitsuba_refuses_what_it_cannot_draw(source, options, cause):
    given = {"sensor": {"type": "perspective"}} | options
    with pytest.raises(ValueError, match=cause):
        gk.mitsuba_bsdf(source, mitsuba().load_dict(given.pop("sensor")), **given)


def test_the_manuals_example_for_mitsuba_runs(tmp_path, monkeypatch):
    page = (ROOT / "docs/renderers.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(page.partition("```py\n")[2].partition("```")[0], names := {})
    assert np.array(names["image"]).std() > 0.05
    assert (tmp_path / "paint.png").exists()
