"""The files that a release wrote open whole."""

import json
import shutil
import tomllib
from dataclasses import asdict

import numpy as np
import pytest
from command import ROOT

import glintkit as gk
from glintkit.capture.description import read_description

FOLDER = ROOT / "tests/data/released/ea24b63"
EXPORT = FOLDER.with_name("ea24b63_export")
LUTS = ["lut.exr", "lut.dds", "lut_array.dds", "lut_folder", "lut.npy"]
MATERIALS = ["paint", "metallic_paint", "velvet", "own_lut"]


def stored(path):
    return json.loads((FOLDER / path).read_bytes())


def assert_holds(new, old, place=""):
    """A later release may add keys, but must keep every value."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value, f"{place}.{key}")
    elif isinstance(old, list):
        for number, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    else:
        assert new == old, place


def test_every_released_file_is_tested():
    tested = {*LUTS, *(f"{name}.json" for name in MATERIALS), "brdf_values.npz"}
    assert {path.name for path in FOLDER.iterdir()} == tested | {"capture.toml", "photo.npy", "fit"}


@pytest.mark.parametrize("name", LUTS)
def test_a_lut_has_its_values_and_its_recipe(name):
    lut, label = gk.load_lut(FOLDER / name), stored("lut_folder/glintkit_lut.json")
    np.testing.assert_array_equal(lut.values, np.load(FOLDER / "lut.npy"))
    assert lut.alpha == label["alpha"]
    if name != "lut.npy":  # which holds the values alone
        read = {"format": 1, "table": "glint", "name": lut.name, **asdict(lut.recipe)}
        assert_holds(read, label)


@pytest.mark.parametrize("name", MATERIALS)
def test_a_material_is_saved_again_with_every_field(name, tmp_path):
    gk.load_material(FOLDER / f"{name}.json").save(tmp_path / "again.json")
    assert_holds(stored(tmp_path / "again.json"), stored(f"{name}.json"))


@pytest.mark.parametrize("name", MATERIALS)
def test_a_material_gives_its_released_values(name, device):
    values = np.load(FOLDER / "brdf_values.npz")
    samples = [values[key] for key in ("uv", "footprint", "light", "view")]
    found = gk.load_material(FOLDER / f"{name}.json").brdf(*samples, device=device)
    # Float32 sums differ between processors, and a sharp glint's flank magnifies that.
    np.testing.assert_allclose(found, values[name], rtol=1e-3, atol=1e-6)


def test_a_capture_has_every_key_and_its_photograph():
    typed = tomllib.loads((FOLDER / "capture.toml").read_text())
    assert_holds(read_description(FOLDER / "capture.toml").to_dict(FOLDER.resolve()), typed)
    (photograph,) = gk.Capture.load(FOLDER / "capture.toml").photographs
    np.testing.assert_array_equal(photograph.pixels, np.load(FOLDER / "photo.npy"))


def released_fit():
    """With its one renamed parameter under today's name."""
    record = stored("fit/fit.json")
    record["parameters"]["coat_brightness"] = record["parameters"].pop("coat")
    return record


def test_a_fit_is_saved_again_with_every_field(tmp_path):
    shutil.copytree(FOLDER / "fit", tmp_path / "fit")
    gk.load_fit(tmp_path / "fit").save(tmp_path / "again")
    assert_holds(stored(tmp_path / "again/fit.json"), released_fit() | {"format": 2})
    assert gk.load_fit(tmp_path / "again").to_dict() == gk.load_fit(tmp_path / "fit").to_dict()


def test_a_fit_has_the_glint_alone():
    result = gk.load_fit(FOLDER / "fit")
    assert (result.model, list(result.models)) == ("glint", ["glint"])
    assert (result.flakes, result.likeness) == ({}, None)
    assert "log_density" in repr(result)
    assert "log_density" in result._repr_html_()
    with pytest.raises(ValueError, match="only the glint model; fit its capture again"):
        result.material(model="flakes")


@pytest.mark.parametrize(("brightness", "factor"), [("relative", 1), ("absolute", np.pi)])
def test_a_fits_coat_becomes_that_of_its_material(tmp_path, brightness, factor):
    record = stored("fit/fit.json") | {"brightness": brightness}
    old = record["parameters"]["coat"]
    record["capture"]["fit"]["bounds"]["coat"] = [old["low"], old["high"]]
    (tmp_path / "fit.json").write_text(json.dumps(record))
    result = gk.load_fit(tmp_path)
    coat, released = result.parameters["coat"], factor * stored("paint.json")["coat"]
    assert (coat.value, result.material().coat) == pytest.approx((released, released), rel=1e-5)
    assert coat.high / coat.low == pytest.approx(old["high"] / old["low"])
    bounds = result.to_dict()["capture"]["fit"]["bounds"]
    assert bounds == {"alpha": [0.1, 0.4], "coat": [coat.low, coat.high]}


@pytest.mark.parametrize("value", [0, None])
def test_a_fit_without_a_coat_loads(tmp_path, value):
    record = stored("fit/fit.json")
    record["parameters"]["coat"] = {"value": value, "low": None, "high": None}
    (tmp_path / "fit.json").write_text(json.dumps(record))
    result = gk.load_fit(tmp_path)
    assert (result.parameters["coat"], result.material().coat) == (gk.Estimate(value), 0)


def test_a_fit_has_its_numbers_its_photograph_and_its_paint():
    result, record = gk.load_fit(FOLDER / "fit"), released_fit()
    for table in ("parameters", "colors"):
        read = {name: asdict(each) for name, each in getattr(result, table).items()}
        assert_holds(read, record[table])
    for key in ("status", "message", "warnings", "assumptions", "undetermined", "misfit"):
        assert getattr(result, key) == record[key]
    (photograph,) = result.capture.photographs
    np.testing.assert_array_equal(photograph.pixels, np.load(FOLDER / "photo.npy"))
    values = np.load(FOLDER / "brdf_values.npz")
    samples = [values[key] for key in ("uv", "footprint", "light", "view")]
    found = result.material().brdf(*samples, device="cpu")
    np.testing.assert_allclose(found, values["paint"], rtol=1e-3, atol=1e-6)


def test_an_export_keeps_every_field_and_its_atlas(tmp_path):
    paint = gk.load_material(FOLDER / "paint.json").replace(lut=FOLDER / "lut.exr")
    released = stored(EXPORT / "glintkit_paint.json")
    del released["version"]
    assert_holds(gk.export(paint, tmp_path, target="glsl"), released)
    name = "glintkit_lut.dds"
    assert (tmp_path / name).read_bytes() == (EXPORT / name).read_bytes()
    assert gk.load_lut(EXPORT / "glintkit_lut.exr") == paint.glint.lut


def test_a_released_export_takes_the_same_paint_in_the_other_language(tmp_path):
    shutil.copytree(EXPORT, tmp_path, dirs_exist_ok=True)
    paint = gk.load_material(FOLDER / "paint.json").replace(lut=FOLDER / "lut.exr")
    gk.export(paint, tmp_path, target="hlsl")
    assert (tmp_path / "glintkit_paint.hlsl").exists()
