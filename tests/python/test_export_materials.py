"""The shader's materials, flakes and lamps, on a real OpenGL driver.

tests/renderers has every preset, a second driver, and the integrals over large lights.
"""

import numpy as np
import pytest
from exported_shader import (
    arguments_of,
    drawn_and_expected,
    evaluated,
    material_brdf,
    opengl,
    samples,
)
from oracles import assert_parity, unit

import glintkit as gk

FLAKES = gk.Flakes(alpha=0.3, density=1e7)
GLINT = gk.Glint(alpha=(0.4, 0.2), log_density=14, correlation=0.5, relative_area=0.7)
LAYERS = {"fuzz": 0.6, "fuzz_color": (1, 0.5, 0.2), "fuzz_alpha": 0.15, "coat": 0.7}
LAYERS |= {"coat_alpha": 0.1, "occlusion": 0.8, "base_color": (0.7, 0.4, 0.1), "direction_deg": 25}
LOBES = {
    "points": {},
    "sparse": {"density": 300, "size_spread": 5, "tail": 2, "seed": 4_000_000_001},
    "dense": {"density": 1e13, "size_spread": 0, "tail": 0, "sparkle": 0.6},
    "narrow": {"alpha": (0.05, 0.2), "glint_angle_deg": 0.2, "light_radius_deg": 1, "tail": 0.01},
    "round": {"diameter": 1e-3, "density": 1e6, "shape": "round"},
    "irregular": {"diameter": 0.01, "density": 1e4, "glint_angle_deg": 8, "size_spread": 3},
}
MATERIALS = {
    "tinted points": gk.Paint(glint=FLAKES, sparkle_tint=1, coat_shading=0.4, **LAYERS),
    "hexagons": gk.preset("coarse_glitter", direction_deg=40),
    "default lit": gk.DefaultLit(alpha=(0.3, 0.1), metallic=0.3, specular=0.1, **LAYERS),
    "cook-torrance": gk.CookTorrance(alpha=0.4, metallic=0.5, **LAYERS),
    "cook-torrance glint": gk.CookTorrance(glint=GLINT, flake_color=0.3, sparkle_tint=0.5),
    "smooth paint": gk.Paint(alpha=0.2),
    "v-cavity": gk.DefaultLit(alpha=0.5, masking="v_cavity"),
    "compensated": gk.CookTorrance(alpha=0.6, metallic=0.6, energy_compensation=True, **LAYERS),
    "compensated glint": gk.Paint(glint=GLINT, energy_compensation=True, **LAYERS),
}


@pytest.fixture(scope="module")
def driver():
    with opengl() as driver:
        yield driver


def named(uv, footprint, light, view):
    return {"uv": uv, "d": footprint, "light": light, "view": view}


@pytest.mark.parametrize("name", MATERIALS)
def test_the_shader_draws_a_material(driver, name, tmp_path):
    assert_parity(*drawn_and_expected(driver, tmp_path, MATERIALS[name]))


@pytest.mark.parametrize("name", LOBES)
def test_the_flakes_alone_give_d_and_its_factor_under_a_lamp(driver, name, tmp_path):
    flakes = FLAKES.replace(**LOBES[name])
    gk.export(flakes, tmp_path, target="glsl")
    arrays = samples(flakes.alpha)
    h, own = "normalize(light) + normalize(view)", "glintkit_flakes()"
    calls = (
        f"glintkit_flakes_ndf({own}, uv, d.xy, d.zw, light, view)",
        f"glintkit_flakes_factor({own}, uv, d.xy, d.zw, {h}, 6.0)",
        f"glintkit_flakes_mean({own}, normalize({h}))",
    )
    ndf, factor, mean = evaluated(driver, tmp_path, ", ".join(calls), **named(*arrays)).T
    assert_parity(ndf.T, flakes.ndf(*arrays, device="cpu"), flakes.alpha)
    radius = np.hypot(6, flakes.light_radius_deg)
    expected = flakes.ndf(*arrays, light_radius_deg=radius, device="cpu")
    assert_parity((factor * mean).T, expected, flakes.alpha)


def test_each_term_is_what_the_library_gives_without_the_others(driver, tmp_path):
    paint = gk.Paint(glint=FLAKES.replace(sparkle=0), **LAYERS)
    gk.export(paint, tmp_path, target="glsl")
    arrays = samples(FLAKES.alpha)
    weights = {"diffuse": "base_color", "specular": "flake_color", "fuzz": "fuzz", "coat": "coat"}
    for term, weight in weights.items():
        call = f"glintkit_terms(glintkit_material(), light, view).{term}"
        alone = paint.replace(**dict.fromkeys({*weights.values()} - {weight}, 0))
        drawn = evaluated(driver, tmp_path, call, **named(*arrays))
        assert_parity(drawn, alone.brdf(*arrays, device="cpu"), FLAKES.alpha)


@pytest.mark.parametrize("name", ["tinted points", "cook-torrance glint"])
def test_a_lamp_of_no_size_is_a_point(driver, name, tmp_path):
    material = MATERIALS[name]
    gk.export(material, tmp_path, target="glsl")
    arrays = samples(material.glint.alpha)
    call = "shade_lamp(glintkit_place(uv, d.xy, d.zw), light, view, 0.0)"
    expected = material.brdf(*arrays, device="cpu") * np.maximum(unit(arrays[2])[..., 2:], 0)
    assert_parity(evaluated(driver, tmp_path, call, **named(*arrays)), expected, FLAKES.alpha)


def test_a_mesh_of_another_uv_size_shows_the_same_flakes(driver, tmp_path):
    material = gk.preset("red_car_paint")
    record = gk.export(material, tmp_path, target="glsl", uv_size_mm=150)
    uv, footprint, light, view = samples(material.glint.alpha)
    drawn = material_brdf(driver, tmp_path, material, uv, footprint, light, view)
    assert_parity(drawn, material.brdf(3 * uv, 3 * footprint, light, view), material.glint.alpha)
    assert record["uv_size_mm"] == 150


@pytest.mark.parametrize("name", ["tinted points", "hexagons"])
def test_non_finite_input_gives_finite_pixels(driver, name, tmp_path):
    arrays, random = samples(FLAKES.alpha), np.random.default_rng(3)
    for array in arrays:
        spoilt = random.random(array.shape) < 0.1
        array[spoilt] = random.choice([np.nan, np.inf, -np.inf, 3e38, 1e20, 1e-30, 0], spoilt.sum())
    gk.export(MATERIALS[name], tmp_path, target="glsl")
    drawn = material_brdf(driver, tmp_path, MATERIALS[name], *arrays)
    assert np.isfinite(drawn).all()
    assert drawn.min() == 0 < drawn.max()


def test_flakes_without_uvs_are_the_librarys_whatever_the_tangent(driver, tmp_path):
    material = gk.preset("pearl_paint", direction_deg=20)
    gk.export(material, tmp_path, target="glsl")
    uv, footprint, light, view = samples(material.glint.alpha)
    position, normal, other = np.random.default_rng(4).normal(size=(3, *uv.shape[:2], 3))
    normal[:8] = np.sign(normal[:8]) * (np.abs(normal[:8]) > 0.5) + (0, 0, 1e-30)  # on the axes
    normal, tangent = unit(normal), unit(np.cross(normal, other))
    frame = np.stack([tangent, np.cross(normal, tangent), normal], -2)
    steps = 50 * footprint @ frame[..., :2, :]
    place = "glintkit_place_without_uv(glintkit_flakes(), p, dx, dy, t, n)"
    sparkle = f"glintkit_sparkle({arguments_of(material)}, {place}, light, view, 0.0)"
    call = f"glintkit_sum(glintkit_terms(glintkit_material(), light, view), {sparkle})"
    arrays = {"p": position, "dx": steps[:, :, 0], "dy": steps[:, :, 1], "t": tangent, "n": normal}
    drawn = evaluated(driver, tmp_path, call, **arrays, light=light, view=view)
    outside = (np.einsum("...i,...ij", each, frame) for each in (light, view))
    expected = gk.brdf_without_uv(material, position, steps, normal, *outside)
    assert_parity(drawn, expected, material.glint.alpha)


def test_an_environment_keeps_its_light_and_its_sun_becomes_a_lamp(tmp_path):
    sky = np.full((90, 180, 3), 0.5, np.float32)
    sky[29:31, 134:136] += (3000, 2000, 1000)  # 30 degrees up, to the right
    found = gk.export("gold", tmp_path, target="glsl", environment=sky)["environment"]
    sun = found["lamps"][0]
    assert sun["direction"] == pytest.approx([0.866, 0.5, 0], abs=0.02)
    assert sun["radius_deg"] < 3
    solid_angle = np.radians(4) ** 2 * np.cos(np.radians(30))
    assert sun["irradiance"] == pytest.approx(solid_angle * np.array([3000, 2000, 1000]), rel=0.02)
    assert found["ambient"]["one"] == pytest.approx([0.5] * 3, rel=0.02)
    dark = gk.export("gold", tmp_path, target="glsl", environment=0 * sky)["environment"]
    assert dark["lamps"] == []
