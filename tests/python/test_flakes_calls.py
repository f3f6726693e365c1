"""Every call takes Flakes: grids, streams, maps, tints, millimetres and files."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from flake_images import Plane
from oracles import assert_parity, errors
from test_grid import BASE, GRIDS

import glintkit as gk
from glintkit.bench import workloads
from glintkit.bench.cases import as_list

# The grids' pixels then hold from 0.1 to 10 lit flakes, and the scattered samples' from 0 to 10.
FLAKES = gk.Flakes(alpha=(0.3, 0.2), tail=0.7, density=2e6, size_spread=1.5, seed=5)
SAMPLES = workloads.scatter(4000)
SMALL = {**BASE, "uv": BASE["uv"][:23, :21]}


def assert_same(ours, expected):
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(np.isnan(ours), ~finite)
    assert_parity(ours[finite], expected[finite], FLAKES.alpha)


def thinned(grid, device):
    """A GPU has its own kernel only for large grids, and the CPU needs no more than a strip."""
    uv = grid["uv"].reshape(-1, 2)
    return (
        grid if device == "cuda" or len(uv) < 1400 else {**grid, "uv": np.r_[uv[:999], uv[-302:]]}
    )


@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_equals_the_list_of_its_samples(device, name):
    grid = thinned(GRIDS[name], device)
    expected = FLAKES.brdf(**as_list(grid), device=device)
    ours = FLAKES.grid(**grid, quantity="brdf", device=device, out=np.full_like(expected, -1))
    assert_same(ours, expected)
    assert np.nanmax(errors(ours, expected, FLAKES.alpha)) < 0.02


@pytest.mark.parametrize(
    "change",
    [{"density": 3e4}, {"density": 1e10}, {"diameter": 0.03}, {"sparkle": 0.4}, {"size_spread": 0}],
    ids=str,
)
def test_a_grid_of_other_flakes_equals_its_list_on_the_cpu(device, change):
    lobe, grid = FLAKES.replace(**change), thinned(BASE, device)
    assert_same(lobe.grid(**grid, device=device), lobe.ndf(**as_list(grid), device="cpu"))


@pytest.mark.parametrize("radius", [5, np.float32(5), np.array(5.0)], ids=repr)
def test_a_grid_takes_a_lights_radius(device, radius):
    expected = FLAKES.ndf(**as_list(SMALL), light_radius_deg=5, device="cpu")
    assert_same(FLAKES.grid(**SMALL, light_radius_deg=radius, device=device), expected)
    found = FLAKES.grid_statistics(**SMALL, light_radius_deg=radius, device=device)
    assert_same(found.mean, expected.mean((0, 1), float))
    paint = gk.Paint(glint=FLAKES)
    assert_same(
        paint.grid(**SMALL, quantity="ndf", light_radius_deg=radius, device=device), expected
    )


def test_a_half_grid_is_the_rounded_grid(device):
    grid = thinned(GRIDS["odd"], device)
    half = FLAKES.grid(**grid, device=device, dtype=np.float16)
    np.testing.assert_array_equal(half, FLAKES.grid(**grid, device=device).astype(np.float16))


def test_streams_and_statistics_equal_the_stored_grid(device, tmp_path):
    stored, edges = FLAKES.grid(**SMALL, device=device), np.float32([0, 0.1, 0.5, 2, 20])
    blocks = FLAKES.grid_chunks(**SMALL, device=device, chunk_bytes=300_000)
    assert_same(np.concatenate([block for _, block in blocks]).reshape(stored.shape), stored)
    FLAKES.save_grid(tmp_path / "grid.npy", **SMALL, device=device)
    assert_same(np.load(tmp_path / "grid.npy"), stored)
    found = FLAKES.grid_statistics(**SMALL, edges=edges, device=device)
    np.testing.assert_allclose(found.mean, stored.mean((0, 1), float), rtol=1e-6)
    np.testing.assert_allclose(found.variance, stored.var((0, 1), float), rtol=1e-5)
    np.testing.assert_array_equal(found.histogram.sum((0, 1, 2)), np.histogram(stored, edges)[0])


@pytest.mark.parametrize("diameter", [0, 0.02])
def test_a_materials_grid_tints_and_turns(device, diameter):
    material = gk.DefaultLit(
        glint=FLAKES.replace(diameter=diameter),
        flake_color=(0.9, 0.4, 0.1),
        sparkle_tint=1,
        direction_deg=25,
        coat=1,
    )
    expected = material.brdf(**as_list(SMALL), device="cpu")
    assert_same(material.grid(**SMALL, device=device), expected)


MAPS = {
    "alpha": (0.1, 0.5),
    "density": (1e7, 1e9),
    "tail": (0, 1.7),
    "glint_angle_deg": (0.5, 4),
    "diameter": (0, 3e-3),
    "sparkle": (0.2, 1),
    "light_radius_deg": (0, 7),
}


@pytest.mark.parametrize("names", [*([name] for name in MAPS), list(MAPS)], ids="+".join)
@pytest.mark.parametrize("in_material", [False, True], ids=["bare", "in a material"])
def test_a_map_gives_each_sample_its_own_flakes(device, in_material, names):
    lobe = FLAKES.replace(density=1e8)
    reflector = gk.Paint(base_color=0, glint=lobe, sparkle_tint=0.5) if in_material else lobe
    settings = [{name: MAPS[name][n] for name in names} for n in (0, 1)]
    first, second = (reflector.replace(**each).brdf(**SAMPLES, device="cpu") for each in settings)
    assert not np.allclose(first, second, rtol=0.01)
    assert_same(reflector.brdf(**SAMPLES, **settings[1], device=device), second)
    choice = np.random.default_rng(0).integers(0, 2, len(first))
    maps = {name: np.array(MAPS[name])[choice] for name in names}
    ours = reflector.brdf(**SAMPLES, **maps, device=device)
    assert_same(ours, np.where(choice, second.T, first.T).T)


def test_a_grids_maps_follow_its_uvs(device):
    density = np.geomspace(1e5, 1e8, 23)[:, None]
    grid = FLAKES.grid(**SMALL, density=density, device=device)
    for row in (0, 22):
        assert_same(grid[row], FLAKES.replace(density=density[row, 0]).grid(**SMALL)[row])


@pytest.mark.parametrize("lit", [0.1, 0.7, 4])
@pytest.mark.parametrize("color", [(0.8, 0.8, 0.8), (0.9, 0.02, 0)], ids=["grey", "red"])
def test_a_tint_scales_the_flakes_own_colour_and_keeps_the_mean(device, color, lit):
    plane = Plane(lit, parameters={"size_spread": 0.3})
    paint = gk.Paint(base_color=0, flake_color=color, glint=plane.lobe)
    samples = plane.uv(448).reshape(-1, 2), plane.axes, plane.half, plane.half
    plain, tinted = (paint.replace(sparkle_tint=t).brdf(*samples, device=device) for t in (0, 1))
    np.testing.assert_allclose(tinted.mean(0, float), plain.mean(0, float), rtol=0.02)
    assert (tinted >= 0).all()
    assert (tinted <= 2.001 * plain + 1e-6).all()
    bright = plain[:, 0] > 2 * plain[:, 0].mean()
    assert (tinted[bright, 0] / plain[bright, 0]).std() > 0.2


@pytest.mark.parametrize("kind", [gk.DefaultLit, gk.CookTorrance, gk.Paint])
def test_flake_color_is_the_lobes_reflectance_along_the_normal(device, kind):
    plane, color = Plane(0.7), (0.9, 0.4, 0.1)
    samples = plane.uv(16), plane.axes, plane.half, plane.half
    material = kind(base_color=0, glint=plane.lobe)
    expected = plane.lobe.brdf(*samples, device=device)[..., None] * color
    assert_same(material.replace(flake_color=color).brdf(*samples, device=device), expected)
    assert_same(material.brdf(*samples, flake_color=color, device=device), expected)


def test_millimetres_are_another_way_to_give_density_and_diameter():
    metric = gk.Flakes(alpha=0.3, uv_size_mm=50, flakes_per_mm2=400, diameter_mm=0.025)
    assert metric == gk.Flakes(alpha=0.3, uv_size_mm=50, density=1e6, diameter=5e-4)
    bare = gk.Flakes(alpha=0.3, density=1e6, diameter=5e-4)
    assert (bare.uv_size_mm, bare.flakes_per_mm2, bare.diameter_mm) == (None, None, None)
    np.testing.assert_array_equal(metric.ndf(**SAMPLES), bare.ndf(**SAMPLES))
    scaled = bare.replace(uv_size_mm=50)
    assert (scaled.flakes_per_mm2, scaled.diameter_mm) == pytest.approx((400, 0.025))
    assert metric.replace(flakes_per_mm2=4).density == 1e4
    assert metric.replace(density=1e4).flakes_per_mm2 == 4
    assert gk.Paint(glint=metric).replace(diameter_mm=1).glint.diameter == 0.02


@pytest.mark.parametrize(
    "flakes",
    [
        FLAKES,
        gk.Flakes(roughness=0.4, uv_size_mm=30, flakes_per_mm2=77, diameter_mm=0.1, shape="round"),
        gk.Flakes(alpha=0, sparkle=0.4, glint_angle_deg=3, light_radius_deg=2, seed=2**32 - 1),
    ],
    ids=["anisotropic", "metric", "others"],
)
def test_repr_pickles_and_files_keep_every_value(flakes, tmp_path):
    materials = [
        gk.Paint(glint=flakes),
        gk.DefaultLit(glint=flakes, flake_color=(1, 0.5, 0), sparkle_tint=0.3),
        gk.CookTorrance(glint=flakes, coat=1),
    ]
    for each in (flakes, *materials):
        copies = [pickle.loads(pickle.dumps(each)), eval(repr(each), vars(gk).copy())]
        if each is not flakes:
            each.save(tmp_path / "flakes.json")
            copies.append(gk.load_material(tmp_path / "flakes.json"))
        for copy in copies:
            assert copy == each
            assert hash(copy) == hash(each)
            np.testing.assert_array_equal(copy.brdf(**SAMPLES), each.brdf(**SAMPLES))


def loaded(folder, **glint):
    record = {"material": "paint", "glint": {"model": "flakes", "alpha": 0.3} | glint}
    (folder / "typed.json").write_text(json.dumps(record))
    return gk.load_material(folder / "typed.json")


def test_a_typed_file_may_give_millimetres(tmp_path):
    found = loaded(tmp_path, uv_size_mm=10, flakes_per_mm2=30, shape="round")
    assert found.glint == gk.Flakes(alpha=0.3, uv_size_mm=10, density=3000, shape="round")
    with pytest.raises(ValueError, match="'flake', but must be one of glint, flakes"):
        loaded(tmp_path, model="flake")
    with pytest.raises(ValueError, match="did you mean density"):
        loaded(tmp_path, log_density=20)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"alpha": 1.5}, "alpha is 1.5"),
        ({"roughness": 0.5}, "exactly one"),
        ({"density": 0}, "density is 0"),
        ({"density": np.inf}, "density is inf"),
        ({"density": "many"}, "density is 'many'"),
        ({"tail": 2.5}, "tail is 2.5.*0 to 2"),
        ({"tail": np.nan}, "tail is nan"),
        ({"size_spread": -1}, "size_spread is -1"),
        ({"glint_angle_deg": 0}, "glint_angle_deg is 0"),
        ({"diameter": -1}, "diameter is -1"),
        ({"shape": "square"}, "round, hexagonal, irregular"),
        ({"sparkle": 2}, "sparkle is 2"),
        ({"seed": 0.5}, "seed is 0.5"),
        ({"seed": -1}, "seed is -1"),
        ({"light_radius_deg": 91}, "light_radius_deg is 91"),
        ({"uv_size_mm": 1e200, "flakes_per_mm2": 5}, "flakes_per_mm2 is 5"),
        ({"uv_size_mm": 0}, "uv_size_mm is 0"),
        ({"uv_size_mm": np.nan}, "uv_size_mm is nan"),
        ({"flakes_per_mm2": 5}, "flakes_per_mm2 needs uv_size_mm"),
        ({"flakes_per_mm2": 5, "uv_size_mm": np.inf}, "flakes_per_mm2 needs uv_size_mm"),
        ({"flakes_per_mm2": 5, "density": 5, "uv_size_mm": 1}, "not both"),
        ({"flakes_per_mm2": -5, "uv_size_mm": 10}, "flakes_per_mm2 is -5"),
        ({"diameter_mm": -1, "uv_size_mm": 10}, "diameter_mm is -1"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(given, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        gk.Flakes(**{"alpha": 0.3} | given)
    with pytest.raises(ValueError, match=f"typed.json.*{message}"):
        loaded(tmp_path, **given)


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ({"tail": [[0], [3]]}, "tail holds 3"),
        ({"density": -1}, "density holds -1"),
        ({"light_radius_deg": 100}, "light_radius_deg holds 100"),
        ({"size_spread": 1}, "no map of 'size_spread'"),
        ({"log_density": 20}, "no map of 'log_density'.*density"),
    ],
    ids=str,
)
def test_a_bad_map_is_named(maps, message):
    with pytest.raises(ValueError, match=message):
        FLAKES.ndf(**SAMPLES, **maps)


def test_energy_compensation_refuses_a_map_of_the_tail():
    with pytest.raises(ValueError, match="one tail"):
        gk.DefaultLit(glint=FLAKES, energy_compensation=True).brdf(**SAMPLES, tail=0.5)


def test_the_slope_plot_shows_a_footprints_flakes_and_their_mean():
    figure = gk.Flakes(alpha=0.3, density=1e7).plot_slopes(footprint=1 / 300)
    own, mean = (axes.images[0].get_array() for axes in figure.axes[:2])
    assert own.mean() == pytest.approx(mean.mean(), rel=0.3)
    assert own.max() > 3 * mean.max()


def everything(device):
    dense = FLAKES.replace(density=1e8)
    paint = gk.DefaultLit(glint=dense.replace(diameter=1e-3), sparkle_tint=1, metallic=0.5, coat=1)
    results = [
        dense.brdf(**SAMPLES, device=device),
        FLAKES.grid(**SMALL, device=device)[::5, ::5],
        paint.brdf(**SAMPLES, device=device),
        paint.pdf(**SAMPLES, device=device),
    ]
    return [each.ravel() for each in results]


def test_the_gpu_agrees_with_the_cpu(gpu):
    for ours, expected in zip(everything(gpu), everything("cpu"), strict=True):
        assert_same(ours, expected)


@pytest.mark.parametrize("simd", gk.info()["simd_supported"][1:])
def test_instruction_sets_agree(tmp_path, simd):
    program = (
        "import sys, numpy, test_flakes_calls as t; numpy.savez(sys.argv[1], *t.everything('cpu'))"
    )
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    variables = {**os.environ, "PYTHONPATH": path, "GLINTKIT_SIMD": simd}
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.npz"], env=variables, check=True)
    for ours, expected in zip(np.load(tmp_path / "a.npz").values(), everything("cpu"), strict=True):
        assert_same(ours, expected)
