import math
import pickle
from dataclasses import asdict

import numpy as np
import pytest

import glintkit as gk
from glintkit import _core
from glintkit.lut.lut import are_same_lut, resolve_lut

REACH = math.sqrt(2)
CUSTOM = {"levels": 9, "rows": 33, "resolution": 100, "alpha": 0.3, "lobe_width": 0.01, "seed": 7}
PRESETS = ["balanced", "chermain2020"]


def test_chermain2020_regenerates_the_published_table(device, shared):
    published = np.load(shared / "reference" / "chermain2020_lut.npy").astype(float)
    ours = gk.bake_lut("chermain2020", device=device).values
    assert np.max(np.abs(ours - published) / (published + 0.01)) < 0.002


def test_balanced_rows_integrate_to_one_and_average_to_the_gaussian(device):
    table = gk.bake_lut(device=device).values.astype(float)
    assert table.shape == (16, 192, 64)
    slopes = (np.arange(2048) + 0.5) / 2048 * REACH
    centres = (np.arange(64) + 0.5) / 64 * REACH
    read = np.apply_along_axis(lambda row: np.interp(slopes, centres, row), 2, table)
    assert np.abs(2 * REACH * read.mean(2) - 1).max() < 1e-3
    gaussian = np.exp(-((slopes / 0.5) ** 2)) / (0.5 * math.sqrt(math.pi))
    assert (2 * REACH * np.abs(read.mean(1) - gaussian).mean(1)).max() < 0.03


def test_glints_persist_and_their_contrast_halves_with_each_two_levels():
    table = gk.bake_lut(device="cpu").values.astype(float)
    # A glint keeps half its height, or a third if it lay half beyond the reach.
    assert np.all(table[1:] >= table[:-1] / 3 - 1e-6)
    spread = table[:, :, 4:24].std(1).mean(1)
    np.testing.assert_allclose(spread[:-2] / spread[2:], 2, rtol=0.1)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("options", [{}, CUSTOM, {"seed": 2**32 - 1, "levels": 12, "rows": 999}])
def test_back_ends_bake_the_same_table(gpu, preset, options):
    on_cpu, on_gpu = (
        gk.bake_lut(preset, **options, device=device).values.astype(float)
        for device in ("cpu", gpu)
    )
    assert np.max(np.abs(on_gpu - on_cpu) / (on_cpu + 0.01)) < 0.002


@pytest.mark.parametrize("preset", PRESETS)
def test_a_seed_repeats_and_other_seeds_differ(device, preset):
    first, again, other = (
        gk.bake_lut(preset, levels=4, seed=seed, device=device).values for seed in (7, 7, 8)
    )
    np.testing.assert_array_equal(first, again)
    assert np.mean(first[0].argmax(1) != other[0].argmax(1)) > 0.8


def test_every_parameter_shapes_the_table(device):
    lut = gk.bake_lut(**CUSTOM, device=device)
    assert asdict(lut.recipe) == {"preset": "balanced", **CUSTOM}
    assert (lut.values.shape, lut.alpha) == ((9, 33, 100), np.float32(0.3))
    step = 4 * 0.3 / math.sqrt(2) / 100
    slopes, shares = (np.arange(100) + 0.5) * step, 2 * step * lut.values.astype(float)
    assert math.sqrt(2 * shares[-1].mean(0) @ slopes**2) == pytest.approx(0.3, rel=2e-3)
    widths = np.sqrt(shares[0] @ slopes**2 - (shares[0] @ slopes) ** 2 / shares[0].sum(1))
    assert np.median(widths) == pytest.approx(0.01, rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": 0}, "levels is 0"),
        ({"levels": 2.5}, "levels is 2.5"),
        ({"rows": 10**30}, "rows is 1000"),
        ({"rows": "many"}, "rows is 'many'"),
        ({"resolution": 10**6}, "resolution is 1"),
        ({"levels": 20, "rows": 4096}, "the limit is 2"),
        ({"alpha": math.nan}, "alpha is nan"),
        ({"alpha": 1e300}, "alpha is inf"),
        ({"lobe_width": 0}, "lobe_width is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"seed": 2**32}, "seed is 4294967296"),
        ({"preset": "chermain2020", "rows": 4}, "rows in threes"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gk.bake_lut(**options)


def test_only_the_default_table_has_a_presets_name():
    assert gk.bake_lut(levels=16, alpha=0.5, lobe_width=np.float32(0.02)).name == "balanced"
    assert gk.bake_lut("chermain2020", levels=4, seed=3).name == "chermain2020(levels=4, seed=3)"
    values = resolve_lut("balanced").values
    one_bit_up = np.nextafter(values, np.float16(100))
    assert gk.Lut(_core.Lut(one_bit_up, 0.5), "balanced").name == "balanced"
    for other, alpha in ((values * 1.01, 0.5), (values, 0.4), (values[:8], 0.5)):
        assert gk.Lut(_core.Lut(other, alpha), "balanced").name == "balanced (altered)"


def test_a_material_keeps_a_reseeded_table(tmp_path):
    lut = gk.bake_lut(levels=4, seed=1)
    gk.DefaultLit(glint=gk.Glint(alpha=0.3, lut=lut)).save(tmp_path / "material.json")
    kept = gk.load_material(tmp_path / "material.json").glint.lut
    np.testing.assert_array_equal(kept.values, lut.values)


def test_the_same_values_under_another_alpha_are_another_lut():
    values = gk.bake_lut(levels=2).values
    one, same, other = (gk.Lut(_core.Lut(values, a), "x").describe() for a in (0.5, 0.5, 0.4))
    assert are_same_lut(one, same)
    assert not are_same_lut(one, other)


def test_pickling_keeps_the_recipe():
    lut = gk.bake_lut(**CUSTOM)
    copy = pickle.loads(pickle.dumps(lut))
    assert (copy.recipe, copy.describe()) == (lut.recipe, lut.describe())


def test_inspection_of_tables_with_known_faults():
    slopes = (np.arange(256) + 0.5) / 256 * 4 * 0.25 / math.sqrt(2)
    gaussian = np.exp(-((slopes / 0.25) ** 2)) / (0.25 * math.sqrt(math.pi))
    scales = np.array([[1, 1], [0.5, 1.5], [1.1, 1.1], [0, 0]])
    found = gk.Lut(_core.Lut(scales[..., None] * gaussian, 0.25), "scaled").inspect()
    np.testing.assert_allclose(found.integrals, scales, atol=3e-4)
    np.testing.assert_allclose(found.energy, [1, 1, 1.21, 0], atol=5e-4)
    np.testing.assert_allclose(found.bias, [0, 0, 0.1, 1], atol=5e-4)


def test_inspection_finds_the_published_tables_extra_energy():
    found = resolve_lut("chermain2020").inspect()
    assert found.energy.mean() == pytest.approx(1.026**2, abs=2e-3)
    assert found.integrals.max() == pytest.approx(1.44, abs=0.01)
    assert "Energy 1.05" in str(found)


@pytest.mark.parametrize("values", [np.zeros((1, 1, 2)), np.arange(60).reshape(5, 3, 4)])
def test_a_lut_shows_as_a_picture_of_its_rows(values):
    lut = gk.Lut(_core.Lut(values, 0.5), r"a $\name$")
    drawn = [image.get_array() for axes in lut.figure().axes for image in axes.images]
    np.testing.assert_array_equal(drawn[0], values[0])
    np.testing.assert_array_equal(drawn[-1], values[-1])
    assert lut._repr_png_().startswith(b"\x89PNG")
