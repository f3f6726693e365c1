import numpy as np
import pytest
from command import glintkit
from reading import read_image

import glintkit as gk

OPTIONS = {"levels": 3, "rows": 6, "resolution": 32, "alpha": 0.3, "lobe_width": 0.03, "seed": 9}


@pytest.mark.parametrize(
    ("name", "layout"), [("a.exr", "atlas"), ("a.dds", "array"), ("a", "folder")]
)
def test_bake_takes_every_parameter_and_inspect_shows_them(device, tmp_path, name, layout):
    options = [f"--{key.replace('_', '-')}={value}" for key, value in OPTIONS.items()]
    done = glintkit("bake", *options, "--layout", layout, "--device", device, "-o", tmp_path / name)
    assert done.returncode == 0, done.stderr
    lut = gk.bake_lut(**OPTIONS, device=device)
    assert gk.load_lut(tmp_path / name).describe() == lut.describe()
    assert glintkit("inspect", tmp_path / name).stdout == f"{lut.inspect()}\n"


def test_bake_writes_a_ggx_table(device, tmp_path):
    options = ("--table", "albedo", "--size", 8, "--masking", "schlick_ggx", "--device", device)
    done = glintkit("bake", *options, "-o", tmp_path / "a.npy")
    assert done.returncode == 0, done.stderr
    expected = gk.bake_ggx_table("albedo", size=8, masking="schlick_ggx", device=device)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), expected.values)


def test_inspect_plots_a_preset(tmp_path):
    done = glintkit("inspect", "chermain2020", "-o", tmp_path / "new" / "plot.png")
    assert "Energy 1.05" in done.stdout, done.stderr
    assert read_image(tmp_path / "new" / "plot.png").std() > 20


def test_inspect_takes_an_arrays_alpha(tmp_path):
    np.save(tmp_path / "a.npy", gk.bake_lut(levels=2, alpha=0.25).values)
    assert "Energy 1.000" in glintkit("inspect", tmp_path / "a.npy", "--alpha", 0.25).stdout


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        (("bake", "--table", "nope"), "a.exr", "glint, split-sum, albedo"),
        (("bake", "--size", 8), "a.exr", "--size does not go with --table glint"),
        (("bake", "--table", "albedo", "--seed", 0), "a.exr", "--seed does not go with"),
        (("bake", "--layout", "array"), "a.npy", "must end in .dds"),
        (("bake", "--rows", 10**9), "a.exr", "rows is 1"),
        (("bake", "--alpha", 0.3), "a.npy", "would be read with alpha 0.5"),
        (("inspect", "missing.dds"), "a.png", "missing.dds"),
        (("inspect", "balance"), "a.png", "balanced, chermain2020"),
        (("inspect", "balanced"), "a.exr", "a plot must end in"),
        (("inspect", "balanced", "--alpha", 0.3), "a.png", "is a preset"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, arguments, name, message):
    done = glintkit(*arguments, "-o", tmp_path / name)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
