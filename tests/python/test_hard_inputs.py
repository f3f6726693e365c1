"""Hard inputs for materials, maps, samplers and renders. The bare lobes' are with their tests."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from oracles import assert_parity
from reading import read_image
from test_arrays import FORMS
from test_glint import FOOTPRINTS

import glintkit as gk
from glintkit.bench.workloads import grid, scatter

COUNT = 100
UP = (0, 0, 1)
GLINT = gk.Glint(alpha=0.3, log_density=18)
PAINT = gk.DefaultLit(metallic=0.5, glint=GLINT, sparkle_tint=0.5, coat=1, fuzz=0.3)
FLAKES = gk.Flakes(alpha=0.3, tail=0.7)
GLITTER = PAINT.replace(glint=FLAKES.replace(diameter=1e-3), flake_color=(1, 0.6, 0.2))
CLOTH = gk.CookTorrance(alpha=(0.2, 0.4), fuzz=0.5, energy_compensation=True)
PLACE, PAIR = ("uv", "footprint"), ("light", "view")
MAPS = ("roughness", "base_color", "normal")
FLAKE_MAPS = ("density", "tail", "glint_angle_deg", "diameter", "sparkle", "light_radius_deg")


def diagnose(**arrays):
    return GLINT.diagnose(**arrays).values


CALLS = {
    "brdf with maps": (PAINT.brdf, (*PLACE, *PAIR, *MAPS, "log_density")),
    "smooth brdf with maps": (CLOTH.brdf, (*PAIR, *MAPS)),
    "filtered ndf": (GLINT.ndf, (*PLACE, *PAIR, "slope_footprint")),
    "fuzz": (gk.Fuzz(alpha=0.4).brdf, PAIR),
    "ggx": (gk.GGX(alpha=0.3).brdf, PAIR),
    "sample": (PAINT.sample, (*PLACE, "view", "random", "roughness")),
    "ggx sample": (CLOTH.sample, ("view", "random")),
    "beckmann sample": (gk.Beckmann(alpha=0.3).sample, ("view", "random")),
    "pdf": (PAINT.pdf, (*PLACE, *PAIR, "roughness")),
    "smooth pdf": (CLOTH.pdf, PAIR),
    "g1": (CLOTH.g1, ("view", "roughness")),
    "split albedo": (CLOTH.split_albedo, ("view", "roughness")),
    "diagnose": (diagnose, PLACE),
    "flakes": (FLAKES.brdf, (*PLACE, *PAIR)),
    "filtered flakes": (FLAKES.ndf, (*PLACE, *PAIR, "slope_footprint", "roughness")),
    "flakes with maps": (GLITTER.brdf, (*PLACE, *PAIR, *MAPS, *FLAKE_MAPS)),
    "flakes sample": (GLITTER.sample, (*PLACE, "view", "random", "roughness", "tail")),
    "flakes pdf": (GLITTER.pdf, (*PLACE, *PAIR, "roughness", "tail")),
}


def inputs(names):
    rng = np.random.default_rng(1)
    arrays = scatter(COUNT) | {
        "random": rng.random((COUNT, 3)),
        "slope_footprint": rng.uniform(-0.02, 0.02, (COUNT, 2, 2)),
        "roughness": rng.uniform(0.3, 0.8, COUNT),
        "log_density": rng.uniform(12, 24, COUNT),
        "base_color": rng.random((COUNT, 3)),
        "normal": rng.uniform((-0.1, -0.1, 1), (0.1, 0.1, 1), (COUNT, 3)),
        "density": 10 ** rng.uniform(7, 11, COUNT),
        "tail": rng.uniform(0, 2, COUNT),
        "glint_angle_deg": rng.uniform(0.5, 3, COUNT),
        "diameter": rng.uniform(0, 1e-3, COUNT),
        "sparkle": rng.random(COUNT),
        "light_radius_deg": rng.uniform(0, 5, COUNT),
    }
    return {name: arrays[name].astype(np.float32) for name in names}


def each_call(taking=None):
    """Gives a test the call and clean float32 arrays for it."""
    calls = {name: each for name, each in CALLS.items() if taking in (None, *each[1])}
    cases = [(call, inputs(names)) for call, names in calls.values()]
    return pytest.mark.parametrize(("call", "clean"), cases, ids=calls)


def assert_sound(call, values):
    assert np.isfinite(values).all()
    assert call.__name__ in ("sample", "diagnose") or (values >= 0).all()


@each_call("roughness")
def test_a_map_of_tiny_roughness_is_finite_under_one_floor(device, call, clean):
    arrays = clean | {name: UP for name in (*PAIR, "normal") if name in clean}
    swept = np.linspace(0, 0.05, COUNT, dtype=np.float32)
    assert_sound(call, call(**arrays | {"roughness": swept}, device=device))
    zero, floor = (call(**arrays | {"roughness": r}, device=device) for r in (0, 0.01))
    np.testing.assert_allclose(zero, floor, rtol=1e-5)


@each_call("view")
def test_directions_at_the_horizon_and_opposed_are_finite(device, call, clean):
    heights = [0, 1e-38, -1e-38, 1e-20, 1e-6, -1e-7, 1, 1 + 1e-6, -1]
    views = np.array([(x, 0, z) for z in heights for x in (0, 1, -1)])[:, None]
    lights = {"light": -views[:, None]} if "light" in clean else {}  # with every view
    assert_sound(call, call(**clean | lights | {"view": views}, device=device))


@each_call("view")
def test_directions_are_normalised(device, call, clean):
    lengths = {"light": 64, "view": 1 / 1024, "normal": 4}
    scaled = {name: array * np.float32(lengths.get(name, 1)) for name, array in clean.items()}
    expected = call(**clean, device=device)
    np.testing.assert_allclose(call(**scaled, device=device), expected, rtol=1e-4, atol=1e-6)


@each_call("footprint")
def test_hard_footprints_at_far_uvs_are_finite(device, call, clean):
    centres = np.array([0, 512, -512, 65536, -65536, 1e7, -1e7])[:, None, None, None]
    footprints = np.array(list(FOOTPRINTS.values()))[:, None]
    place = {"uv": centres + (clean["uv"] - 0.5) / 100, "footprint": footprints}
    assert_sound(call, call(**clean | place, device=device))


def test_the_cells_visited_are_bounded_for_any_footprint(device):
    sizes = 2 ** np.linspace(-30, 30, 241)[:, None, None, None]
    footprints = sizes * [[[1, 0], [0, 0]], [[1, 1], [1, 1]], [[1, 1], [-1e-6, 1e-6]]]
    cells = GLINT.replace(max_anisotropy=64).diagnose((0.3, 0.7), footprints, device=device).cells
    # The ellipses' half-axes are at most 129 by 3 cells, and 65 by 2 on the coarser level.
    assert 200 < cells.max() < np.pi * (129 * 3 + 65 * 2)


@pytest.mark.parametrize("call", [GLINT.ndf, PAINT.brdf, PAINT.pdf], ids=lambda call: call.__name__)
def test_there_is_no_seam_at_zero(device, call):
    steps = np.linspace(-1, 1, 2001)[:, None, None] / 200
    values = call(steps * [(1, 0), (0, 1), (1, 1)], np.eye(2) / 400, (0.2, 0, 1), UP, device=device)
    assert np.abs(np.diff(values, axis=0)).max() < 0.005 * values.max() < 0.05 * np.ptp(values)


@pytest.mark.parametrize("call", [PAINT.brdf, PAINT.pdf], ids=lambda call: call.__name__)
def test_a_slow_zoom_has_no_jump_in_a_material(device, call):
    footprints = 2 ** np.linspace(-17, 7, 48_001)[:, None, None] * [[1.5, 0.4], [-0.3, 1]]
    values = call((0.31, 0.77), footprints, (0.2, 0.1, 1), UP, device=device, log_density=22)
    assert np.abs(np.diff(values, axis=0)).max() < 0.005 * values.max()


def test_the_mean_holds_on_and_between_all_levels(device):
    uv = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    glint, light = GLINT.replace(log_density=24), (0.2, 0.1, 1)
    for size in 2 ** np.arange(-11, 7, 0.5):
        mean = glint.ndf(uv * 400 * size, np.eye(2) * size, light, UP, device=device).mean()
        assert mean == pytest.approx(gk.Beckmann(alpha=0.3).ndf(light, UP), rel=0.02)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@each_call()
def test_a_non_finite_sample_is_nan_alone(device, call, clean, bad):
    expected, arrays = call(**clean, device=device), {n: a.copy() for n, a in clean.items()}
    # A map on the host that holds an infinity is refused as out of range.
    names = [
        name for name in clean if np.isnan(bad) or name not in (*MAPS, *FLAKE_MAPS, "log_density")
    ]
    places = [(name, part) for name in names for part in range(clean[name][0].size)]
    for n, (name, part) in enumerate(places):
        arrays[name].reshape(COUNT, -1)[3 * n, part] = bad
        expected[3 * n] = np.nan
    np.testing.assert_array_equal(call(**arrays, device=device), expected)


@pytest.mark.parametrize("bad", [np.inf, -np.inf, 1.5, -0.5])
@each_call("roughness")
def test_a_map_out_of_range_is_named(call, clean, bad):
    with pytest.raises(ValueError, match=f"roughness holds {bad:g}, but must be from 0 to 1"):
        call(**clean | {"roughness": [*clean["roughness"][1:], bad]})


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_non_finite_axis_spoils_only_its_own_part_of_a_grid(device, bad):
    clean = [axis[:6] for axis in scatter(6).values()]
    for reflector in (GLINT, PAINT, FLAKES, GLITTER):
        axes, expected = [axis.copy() for axis in clean], reflector.grid(*clean, device="cpu")
        for n, axis in enumerate(axes):
            axis[n].flat[0] = np.moveaxis(expected, n, 0)[n] = np.nan
            axis[n].flat[0] = bad
        ours, is_spoilt = reflector.grid(*axes, device=device), np.isnan(expected)
        np.testing.assert_array_equal(np.isnan(ours), is_spoilt)
        assert_parity(ours[~is_spoilt], expected[~is_spoilt], 0.3)


@each_call()
def test_any_form_equals_clean_float32(device, call, clean):
    expected = call(**clean, device=device)
    for form in FORMS.values():
        ours = call(**{name: form(array) for name, array in clean.items()}, device=device)
        np.testing.assert_array_equal(ours, expected, strict=True)


@each_call()
def test_integers_and_empty_arrays(device, call, clean):
    whole = {name: np.ceil(array) for name, array in clean.items()}
    ours = call(**{name: array.astype(int) for name, array in whole.items()}, device=device)
    np.testing.assert_array_equal(ours, call(**whole, device=device), strict=True)
    empty = call(**{name: array[:0] for name, array in clean.items()}, device=device)
    np.testing.assert_array_equal(empty, ours[:0], strict=True)


@each_call()
def test_an_array_of_the_wrong_shape_is_named(device, call, clean):
    for name, array in clean.items():
        with pytest.raises(ValueError, match=f"do not broadcast.*{name}"):
            call(**clean | {name: array[:7]}, device=device)
        if array.ndim > 1:
            with pytest.raises(ValueError, match=f"{name} has shape"):
                call(**clean | {name: np.repeat(array, 2, -1)}, device=device)


def test_a_render_takes_maps_and_environments_in_any_form(device):
    def rendered(image):
        scene = {"maps": {"base_color": image}, "environment": image, "samples": 2}
        return gk.render(PAINT, width=16, device=device, **scene)

    image = np.random.default_rng(0).random((8, 16, 3), np.float32)
    for form in FORMS.values():
        np.testing.assert_array_equal(rendered(form(image)), rendered(image))
    with pytest.raises(ValueError, match="16 x 0"):
        rendered(image[:0])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_non_finite_texel_is_refused(bad):
    image = np.full((8, 16), 0.5)
    image[3, 4] = bad
    for scene in ({"maps": {"roughness": image}}, {"environment": image}):
        with pytest.raises(ValueError, match=r"finite|NaN|nan|inf"):
            gk.render(PAINT, width=16, **scene)


@pytest.mark.parametrize("material", [PAINT, GLITTER, CLOTH], ids=["glints", "flakes", "smooth"])
@pytest.mark.parametrize(
    "scene",
    [
        {"width": 1},
        {"lights": [gk.PointLight()], "shape": "plane"},
        {"lights": [gk.DistantLight((0, 0, -1)), gk.DistantLight((1, 0, 0))]},
        {"lights": [gk.PointLight((0, 0, 1))]},
        {"shape": "plane", "tilt_deg": 85, "fov_deg": 120},
        {"uv_width": 1e-6, "slope_filter": True},
        {"uv_width": 1e6, "slope_filter": True},
        {"environment": np.zeros((1, 2))},
    ],
    ids=lambda scene: "+".join(scene),
)
def test_a_hard_scene_renders_finite(device, material, scene):
    # An odd width puts a pixel on the axis, where the half vector is the normal.
    for roughness in (0, 0.05, 1):
        options = {"width": 15, "samples": 4, "device": device} | scene
        assert_sound(gk.render, gk.render(material.replace(roughness=roughness), **options))


def test_no_half_result_overflows(device, tmp_path):
    mirror = gk.DefaultLit(base_color=1, metallic=1, roughness=0)
    sharp = gk.Glint(alpha=1e-3, log_density=40)
    place, axes = ((0.3, 0.7), np.eye(2) / 64), ([(0.3, 0.7)] * 64, [np.eye(2) / 64], [UP], [UP])
    options = {"device": device, "dtype": "float16"}
    sharp.save_grid(tmp_path / "grid.npy", *axes, **options)
    for values in (
        mirror.brdf(UP, UP, **options),
        mirror.pdf(UP, UP, **options),
        mirror.grid([UP], [UP], **options),
        sharp.ndf(*place, UP, UP, **options),
        gk.Flakes(alpha=1e-3).ndf(*place, UP, UP, **options),
        gk.Flakes(alpha=1e-3).grid(*axes, **options),
        gk.Paint(glint=sharp, flake_color=1).grid(*axes, **options),
        np.load(tmp_path / "grid.npy"),
        gk.render(mirror, shape="plane", width=1, lights=[gk.PointLight()], **options),
    ):
        assert values.dtype == np.float16
        assert (values == 65504).all()


def test_an_exr_keeps_a_value_beyond_half(tmp_path):
    gk.save_image(tmp_path / "bright.exr", np.full((2, 2, 3), 1e6))
    assert (read_image(tmp_path / "bright.exr") == 1e6).all()


@pytest.mark.parametrize("material", [PAINT, PAINT.replace(glint=FLAKES)], ids=["glints", "flakes"])
def test_a_materials_grid_of_more_than_2_to_the_31_values(gpu, material):
    axes = grid(837)
    ours = material.grid(**axes, device=gpu, dtype=np.float16)
    assert ours.size > 2**31
    assert_parity(ours[-1], material.grid(**axes | {"uv": axes["uv"][-1]}, device="cpu"), 0.3)


def test_a_materials_grid_or_list_larger_than_memory_is_refused(device):
    many = np.broadcast_to(np.float32(UP), (40_000, 3))
    uv = np.broadcast_to(np.float32(0.5), (40_000, 2))
    with pytest.raises(MemoryError, match=r"GiB.*grid_chunks"):
        PAINT.grid(uv, [np.eye(2)], many, many, device=device)
    with pytest.raises(MemoryError, match="GiB"):
        PAINT.sample(uv[:, None, None], np.eye(2), many[:, None], many, device=device)


def test_roughness_is_squared_once_through_every_file(tmp_path):
    gk.Paint(glint=gk.Glint(roughness=0.5), coat=1, coat_roughness=0.25).save(tmp_path / "a.json")
    loaded = gk.load_material(tmp_path / "a.json")
    assert (loaded.glint.alpha, loaded.coat_alpha) == ((0.25, 0.25), 0.0625)
    shader = gk.export(tmp_path / "a.json", tmp_path / "out", target="glsl")["parameters"]
    assert (shader["alpha"]["value"], shader["coat_alpha"]["value"]) == ([0.25, 0.25], 0.0625)


def everything(device):
    results = [call(**inputs(names), device=device) for call, names in CALLS.values()]
    results.append(gk.render(PAINT, width=48, samples=4, device=device))
    results.append(gk.bake_lut(levels=6, device=device).values)
    return np.concatenate([each.ravel() for each in results])


def test_python_threads_share_a_material(device):
    with ThreadPoolExecutor(4) as pool:
        for ours in pool.map(everything, [device] * 8):
            np.testing.assert_array_equal(ours, everything(device))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_renders_and_samples(device):
    everything(device)
    expected = everything("cpu")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(everything, ["cpu"]).get(60), expected)


def run(program, **environment):
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    variables = {**os.environ, "PYTHONPATH": path, **environment}
    subprocess.run([sys.executable, "-c", program], env=variables, check=True, timeout=120)


def test_a_child_forked_before_first_use_has_every_device(device):
    program = f"""
import multiprocessing, glintkit as gk
paint = gk.preset("metallic_paint")
def brightness():
    return gk.render(paint, width=32, device="{device}").sum()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(brightness).get(60) == brightness() > 0
"""
    run(program, OMP_NUM_THREADS="2")


WITHOUT_CUDA = """
import numpy as np, pytest, glintkit as gk
from test_hard_inputs import CALLS, PAINT, everything, inputs
assert gk.info()["cuda_problem"]
np.testing.assert_array_equal(everything("auto"), everything("cpu"))
others = [(gk.render, {"source": PAINT}), (gk.bake_lut, {}), (gk.simulate_flash, {})]
for call, arguments in [(call, inputs(names)) for call, names in CALLS.values()] + others:
    with pytest.raises(RuntimeError, match="CUDA is not available"):
        call(**arguments, device="cuda")
"""


def test_without_a_gpu_auto_works_and_cuda_says_so():
    run(WITHOUT_CUDA, CUDA_VISIBLE_DEVICES="")


@each_call()
def test_any_one_array_may_come_late_from_a_gpu_stream(gpu, call, clean):
    torch = pytest.importorskip("torch")
    expected = call(**clean, device=gpu)
    for name, array in clean.items():
        source = torch.from_numpy(array).cuda()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(20_000_000)
            ours = call(**clean | {name: source + 0})
            torch.full_like(source, np.nan)  # takes over the temporary's memory
            np.testing.assert_allclose(ours.cpu().numpy(), expected, rtol=1e-4, atol=1e-6)
