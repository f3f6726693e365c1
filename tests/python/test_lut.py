import math

import numpy as np
import pytest

import glintkit as gk
from glintkit import images

REACH = math.sqrt(2)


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


def test_back_ends_bake_the_same_table(gpu):
    on_cpu = gk.bake_lut(device="cpu").values.astype(float)
    assert np.max(np.abs(gk.bake_lut(device=gpu).values - on_cpu) / (on_cpu + 0.01)) < 0.002


@pytest.mark.parametrize("name", ["lut.npy", "lut.exr", "täble 1.EXR", "LUT.NPY"])
def test_files_round_trip(tmp_path, name):
    lut = gk.Glint(alpha=0.3).lut
    lut.save(tmp_path / name)
    loaded = gk.load_lut(tmp_path / name)
    np.testing.assert_array_equal(loaded.values, lut.values, strict=True)
    assert loaded.alpha == lut.alpha
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_the_atlas_layout(tmp_path):
    lut = gk.Glint(alpha=0.3).lut
    lut.save(tmp_path / "lut.exr")
    atlas = images.read_photograph(tmp_path / "lut.exr")
    assert atlas.shape == (1024, 64, 3)
    np.testing.assert_array_equal(atlas[5 * 64 + 100 // 3, :, 100 % 3], lut.values[5, 100])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ones((4, 4)), "levels, rows, resolution"),
        (np.ones((30, 3, 4)), "levels is 30"),
        (np.full((2, 3, 4), np.nan), "value is nan"),
        (np.full((2, 3, 4), -1.0), "value is -1"),
        (np.full((2, 3, 4), 1e6), "65504"),
        (np.ones((2, 3, 4), int), "not floats"),
    ],
)
def test_a_bad_table_is_named(tmp_path, values, message):
    np.save(tmp_path / "bad.npy", values)
    with pytest.raises(ValueError, match=f"bad.npy.*{message}"):
        gk.load_lut(tmp_path / "bad.npy")


@pytest.mark.parametrize("name", ["cut.npy", "cut.exr"])
def test_a_truncated_file_is_refused(tmp_path, name):
    path = tmp_path / name
    gk.Glint(alpha=0.3).lut.save(path)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(ValueError, match="not a usable LUT"):
        gk.load_lut(path)
