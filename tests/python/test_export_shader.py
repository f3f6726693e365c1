"""The exported shader, on a real OpenGL driver and through a real compiler."""

import math
import shutil
import subprocess

import numpy as np
import pytest
from command import ROOT
from exported_shader import (
    FOV_DEG,
    LOADERS,
    assert_compiles,
    example,
    flash_render,
    opengl,
    photographed,
    samples,
    shader_brdf,
    sources,
)
from oracles import assert_parity

import glintkit as gk
from glintkit import _core

PLAIN = gk.Paint(
    glint=gk.Glint(alpha=0.3, log_density=18),
    base_color=(0.02, 0.05, 0.15),
    flake_color=(0.9, 0.6, 0.3),
)
TERMS = {
    "plain": {},
    "sparse": {"log_density": 9},
    "smooth": {"log_density": 100},
    "anisotropic": {"alpha": (0.5, 0.12), "direction_deg": 35},
    "correlated": {"correlation": -0.8},
    "narrowest": {"alpha": 0.01},
    "widest": {"alpha": 1},
    "patchy": {"relative_area": 0.3},
    "spread": {"density_spread": 6},
    "round_footprints": {"max_anisotropy": 1},
    "long_footprints": {"max_anisotropy": 64},
    "seeded": {"seed": 4_000_000_001},
    "biased": {"level_bias": 1.5},
    "faded": {"fade_footprint": 1 / 512, "level_bias": 1, "relative_area": 0.5, "log_density": 14},
    "tinted": {"sparkle_tint": 0.8},
    "tinted_red": {"sparkle_tint": 1, "flake_color": (1, 0.05, 0.4)},
    "coated": {"coat": 3, "coat_alpha": 0.1, "coat_index": 1.9, "coat_color": (1, 0.7, 0.4)},
    "shaded": {"coat_shading": 0.7, "coat_index": 2.2, "occlusion": 0.6},
    "published_lut": {"lut": "chermain2020"},
}


@pytest.fixture(scope="module")
def context():
    with opengl() as context:
        yield context


@pytest.fixture(scope="module")
def fitted():
    image = gk.simulate_flash(width=384, height=384, fov_deg=FOV_DEG)
    return fit_of(image, width_mm=80)


def fit_of(image, **facts):
    """There is no light but the flash, and one photograph hardly tells ambient light from base."""
    capture = gk.Capture.flash(image, fov_deg=FOV_DEG, **facts)
    return gk.fit(capture, fixed={"ambient": 0}, progress=False)


def assert_draws(context, folder, paint, arrays, atlas="exr"):
    drawn = shader_brdf(context, folder, *arrays, atlas)
    assert_parity(drawn, paint.brdf(*arrays, device="cpu"), paint.glint.alpha)


@pytest.mark.parametrize("atlas", LOADERS)
def test_the_shader_draws_a_fit(context, fitted, atlas, tmp_path):
    fitted.save(tmp_path, report=False)
    gk.export(tmp_path / "fit.json", tmp_path, target="glsl")
    paint = fitted.material(model="glint")
    assert paint.coat > 0
    assert_draws(context, tmp_path, paint, samples(paint.glint.alpha), atlas)


def one_odd_value():
    values = np.ones((2, 6, 8), np.float16)
    values[1, 5, 2] = 3
    return values


@pytest.mark.parametrize("atlas", ["exr", "flipped"])
@pytest.mark.parametrize(
    "values",
    [
        gk.bake_lut(levels=1, rows=9, device="cpu").values,
        gk.bake_lut(levels=1, rows=3, device="cpu").values,
        gk.bake_lut(levels=8, rows=6, device="cpu").values[::-1],
        one_odd_value(),
    ],
    ids=["one level", "one line", "smoothest level first", "nearly symmetric"],
)
def test_the_shader_finds_the_way_up_of_any_lut(context, values, atlas, tmp_path):
    paint = PLAIN.replace(lut=gk.Lut(_core.Lut(values, 0.5), "own"), log_density=1)
    gk.export(paint, tmp_path, target="glsl")
    assert_draws(context, tmp_path, paint, samples(paint.glint.alpha), atlas)


@pytest.mark.parametrize(
    "released", ["glintkit*.glsl", "glintkit_lut.*", "glintkit_paint.glsl"], ids=str
)
def test_a_released_exports_files_work_beside_new_ones(context, released, tmp_path):
    folder = ROOT / "tests/data/released"
    paint = gk.load_material(folder / "ea24b63/paint.json").replace(lut=folder / "ea24b63/lut.exr")
    gk.export(paint, tmp_path, target="glsl")
    assert [shutil.copy(path, tmp_path) for path in (folder / "ea24b63_export").glob(released)]
    assert_draws(context, tmp_path, paint, samples(paint.glint.alpha))


@pytest.mark.parametrize("name", TERMS)
def test_the_shader_draws_each_term(context, name, tmp_path):
    paint = PLAIN.replace(**TERMS[name])
    gk.export(paint, tmp_path, target="glsl")
    assert_draws(context, tmp_path, paint, samples(paint.glint.alpha))


def test_the_shader_draws_all_terms_with_a_lut_of_another_shape(context, tmp_path):
    changes = {name: value for term in TERMS.values() for name, value in term.items()}
    lut = gk.Lut(_core.bake_lut("balanced", "cpu", 9, 30, 40, 0.35, 0.02, 3), "small")
    paint = PLAIN.replace(**changes | {"alpha": (0.2, 0.4), "lut": lut, "fade_footprint": 0.02})
    paint.save(tmp_path / "paint.json")
    gk.export(tmp_path / "paint.json", tmp_path, target="glsl")
    assert_draws(context, tmp_path, paint, samples(paint.glint.alpha))


def test_the_shader_agrees_on_extreme_places_and_footprints(context, tmp_path):
    paint = PLAIN.replace(log_density=4, relative_area=0.6, sparkle_tint=0.5)
    uv, footprint, light, view = samples(paint.glint.alpha)
    random = np.random.default_rng(2)
    uv[:64] *= 10 ** random.uniform(0, 12, (64, 128, 1))
    uv[0] = 65536
    footprint[:, :16] = 0
    footprint[:, 16:32, 1] = 0
    footprint[:, 32:48, 1] = footprint[:, 32:48, 0] / 3
    footprint[:, 48:80] *= 1e5
    footprint[:, 80:96] *= 10 ** random.uniform(-25, 35, (128, 16, 1, 1))
    gk.export(paint, tmp_path, target="glsl")
    assert_draws(context, tmp_path, paint, (uv, footprint, light, view))


def test_non_finite_input_gives_finite_pixels(context, tmp_path):
    arrays = samples(PLAIN.glint.alpha)
    random = np.random.default_rng(3)
    for array in arrays:
        spoilt = random.random(array.shape) < 0.1
        array[spoilt] = random.choice([np.nan, np.inf, -np.inf, 3e38, 0], spoilt.sum())
    gk.export(PLAIN.replace(max_anisotropy=64, sparkle_tint=0.5, coat=1), tmp_path, target="glsl")
    drawn = shader_brdf(context, tmp_path, *arrays)
    assert np.isfinite(drawn).all()
    assert drawn.min() == 0 < drawn.max()


def test_a_mesh_of_another_uv_size_shows_the_same_sparkles(context, fitted, tmp_path):
    gk.export(fitted, tmp_path, target="glsl", uv_size_mm=1000)
    paint, scale = fitted.material(model="glint"), np.float32(1000 / 80)
    uv, footprint, light, view = samples(paint.glint.alpha)
    drawn = shader_brdf(context, tmp_path, uv, footprint, light, view)
    assert_parity(drawn, paint.brdf(uv * scale, footprint * scale, light, view), paint.glint.alpha)


def assert_gives_back(result, paint):
    assert result.status == "ok"
    found = result.material(model="glint")
    assert found.glint.alpha == pytest.approx(paint.glint.alpha, rel=0.03)
    assert found.glint.log_density == pytest.approx(paint.glint.log_density, abs=0.3)
    assert found.base_color == pytest.approx(paint.base_color, rel=0.05)
    return found


def test_a_fit_drawn_by_the_shader_and_fitted_again_comes_back(context, fitted, tmp_path):
    gk.export(fitted, tmp_path, target="glsl", uv_size_mm=500)
    image = photographed(flash_render(context, tmp_path, uv_width=80 / 500))
    paint = fitted.material(model="glint")
    found = assert_gives_back(fit_of(image), paint)
    assert found.flake_color == pytest.approx(paint.flake_color, rel=0.05)
    assert found.coat == pytest.approx(paint.coat, rel=0.15)
    assert found.coat_alpha == pytest.approx(paint.coat_alpha, rel=0.15)


def test_direction_and_tint_come_back_too(context, tmp_path):
    paint = PLAIN.replace(
        alpha=(0.26, 0.16), direction_deg=30, sparkle_tint=0.5, flake_color=(0.03, 0.022, 0.016)
    )
    gk.export(paint, tmp_path, target="glsl")
    found = assert_gives_back(fit_of(photographed(flash_render(context, tmp_path))), paint)
    assert found.direction_deg == pytest.approx(30, abs=2)
    assert found.sparkle_tint == pytest.approx(0.5, rel=0.15)


def test_the_uv_multiplier_brings_an_engine_to_the_fitted_density(context, fitted, tmp_path):
    """Our shader, at a density that the export is not told, stands in for the engine."""
    # A factor that is a power of two keeps the cells' size in pixels, which a fit also sees.
    log_density = fitted.log_density.value - 2 * math.log(2)
    gk.export(PLAIN.replace(alpha=0.2, log_density=log_density), tmp_path, target="glsl")

    def calibrated(uv_multiplier):
        engine = fit_of(flash_render(context, tmp_path, uv_multiplier))
        record = gk.export(fitted, tmp_path, target="unreal", engine_fit=engine)
        return record["parameters"]["uv_multiplier"]["value"]

    assert calibrated(1) == pytest.approx(2, rel=0.15)
    assert calibrated(2) == pytest.approx(1, rel=0.15)


GLSL_MAIN = """
in vec2 uv;
in vec3 light, view;
out vec4 color;
void main() { color = vec4(shade(uv, light, view, vec3(1.0)), 1.0); }
"""
HLSL_MAIN = """
float4 main(float2 uv : TEXCOORD0, float3 light : TEXCOORD1, float3 view : TEXCOORD2) : SV_Target {
  return float4(shade(uv, light, view, float3(1.0, 1.0, 1.0)), 1.0);
}
"""


def test_the_hlsl_compiles(tmp_path):
    gk.export(PLAIN.replace(**TERMS["seeded"]), tmp_path, target="hlsl")
    assert_compiles(tmp_path, example(tmp_path) + HLSL_MAIN, "-D", "-V", "-e", "main")
    assert (tmp_path / "frag.spv").stat().st_size > 5000


def test_the_hlsl_passes_a_preprocessor_with_the_macros_of_dxc(tmp_path):
    """DXC is built on Clang, whose preprocessor refuses a string in an #if as this one does."""
    gk.export(PLAIN, tmp_path, target="hlsl")
    (tmp_path / "main.hlsl").write_text(example(tmp_path) + HLSL_MAIN)
    macros = ["-D__hlsl_dx_compiler=1", '-D__VERSION__="4.2.1 Compatible Clang 3.7.0"']
    command = ["cpp", "-undef", "-nostdinc", "-P", *macros, tmp_path / "main.hlsl"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert_compiles(tmp_path, done.stdout, "-D", "-V", "-e", "main")


@pytest.mark.parametrize("version", ["300 es", "330 core", "460 core", "460 compatibility"])
def test_the_glsl_compiles(version, tmp_path):
    gk.export(PLAIN.replace(**TERMS["seeded"]), tmp_path, target="glsl")
    text = f"#version {version}\n{sources(tmp_path, 'glsl')}{example(tmp_path)}{GLSL_MAIN}"
    assert_compiles(tmp_path, text)
