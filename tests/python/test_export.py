"""What an export writes, and what it refuses."""

import ast
import copy
import json
import math

import numpy as np
import pytest
from command import glintkit

import glintkit as gk
from glintkit import _core
from glintkit.exporting.blender import nearest_flakes
from glintkit.exporting.targets import TARGETS

PAINT = gk.Paint(glint=gk.Glint(alpha=0.3, log_density=18))


@pytest.fixture(scope="module")
def record():
    image = gk.simulate_flash(width=160, height=160, log_density=16)
    result = gk.fit(gk.Capture.flash(image, fov_deg=50, width_mm=80), progress=False)
    assert result.status == "ok"
    return result.to_dict()


def varied(record, photograph=(), parameters=(), **changes):
    record = copy.deepcopy(record) | changes
    record["geometry"][0].update(photograph)
    for name, numbers in dict(parameters).items():
        record["parameters"][name] = dict(zip(("value", "low", "high"), numbers, strict=True))
        record["models"]["glint"]["parameters"][name] = record["parameters"][name]
    return gk.FitResult(record, None)


def saved(result, folder):
    result.save(folder)
    return folder / "fit.json"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def values(exported):
    return {name: each["value"] for name, each in exported["parameters"].items()}


@pytest.mark.parametrize("target", ["glsl", "hlsl"])
def test_the_command_writes_a_whole_export(record, target, tmp_path):
    fit, folder = saved(varied(record), tmp_path), tmp_path / "new" / "paint"
    done = glintkit("export", fit, "--target", target, "-o", folder, "--uv-size-mm", 160)
    assert done.returncode == 0, done.stderr
    written = json.loads((folder / "glintkit_paint.json").read_text())
    assert written == gk.export(varied(record), tmp_path / "same", target=target, uv_size_mm=160)
    assert (written["format"], written["target"]) == (1, target)
    assert set(written["files"]) == set(contents(folder)) >= {f"glintkit.{target}"}
    assert all(each["unit"] for each in written["parameters"].values())
    for name in ("glintkit_lut.exr", "glintkit_lut.dds"):
        assert gk.load_lut(folder / name).describe()["sha256"] == record["lut"]["sha256"]
    instructions = (folder / "glintkit_paint.txt").read_text()
    assert "0.003125 UV units, or 0.5 mm" in instructions
    assert "must be 160 mm" in instructions
    assert "Brightness is relative" in instructions


def test_a_longer_uv_unit_holds_more_microfacets(record, tmp_path):
    fit = varied(record)
    exported = gk.export(fit, tmp_path, target="glsl", uv_size_mm=800)
    assert values(exported)["log_density"] == pytest.approx(fit.log_density.value + math.log(100))
    assert exported["fit"]["pixel_size_uv"] == pytest.approx(1 / 1600, rel=0.01)
    assert exported["fit"]["pixel_size_mm"] == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("size", [0, -5, math.nan, math.inf, 1e12, "wide"])
def test_a_bad_uv_size_is_refused(record, size, tmp_path):
    with pytest.raises(ValueError, match="uv_size_mm is"):
        gk.export(varied(record), tmp_path, target="glsl", uv_size_mm=size)


def test_a_uv_size_needs_a_scale(record, tmp_path):
    unscaled = varied(record, photograph={"uv_size_mm": None, "pixel_size_mm": None})
    fit = saved(unscaled, tmp_path)
    done = glintkit("export", fit, "--target", "glsl", "-o", tmp_path / "out", "--uv-size-mm", 5)
    assert done.returncode == 1
    assert done.stderr.startswith("glintkit: uv_size_mm needs a fit with a scale")
    assert not (tmp_path / "out").exists()
    assert gk.export(unscaled, tmp_path, target="glsl")["fit"]["uv_size_mm"] is None


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (gk.GGX(alpha=0.3), {}, "a bare GGX lobe"),
        (PAINT.replace(energy_compensation=True), {"target": "blender"}, "has energy_compensation"),
        ("red_car_paint", {"target": "web", "uv_size_mm": 10}, "web needs none"),
        ("red_car_paint", {"uv_size_mm": 1e9}, "material's UV unit is 50 mm"),
        (PAINT, {"target": "unreal", "environment": "studio"}, "only for glsl, hlsl, web"),
        (PAINT, {"environment": np.full((4, 8, 3), np.nan)}, "holds NaN"),
        (PAINT, {"uv_size_mm": 10}, "a material has none"),
        (PAINT, {"lut": "chermain2020"}, "brings its own LUT"),
        (PAINT, {"target": "metal"}, "one of glsl, hlsl, unreal"),
        (PAINT, {"engine_fit": "engine"}, "glsl needs none"),
    ],
)
def test_what_cannot_be_exported_is_refused(source, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        gk.export(source, tmp_path / "out", **{"target": "glsl"} | options)
    assert not (tmp_path / "out").exists()


def test_a_lut_without_an_atlas_is_refused(tmp_path):
    lut = gk.Lut(_core.Lut(np.ones((4, 4, 8), np.float16), 0.5), "four rows")
    with pytest.raises(ValueError, match="threes"):
        gk.export(PAINT.replace(lut=lut), tmp_path / "out", target="glsl")
    assert not (tmp_path / "out").exists()


def test_a_fit_with_its_own_lut_needs_it_and_its_name_stays_out_of_the_code(record, tmp_path):
    lut = gk.Lut(_core.Lut(PAINT.glint.lut.values[:8], 0.5), "mine\n#error {{ 6 * 7 }}.npy")
    lut.save(tmp_path / "mine.npy")
    fit = saved(varied(record, lut=lut.describe()), tmp_path)
    with pytest.raises(ValueError, match="--lut"):
        gk.export(fit, tmp_path, target="glsl")
    done = glintkit(
        "export", fit, "--target", "glsl", "-o", tmp_path, "--lut", tmp_path / "mine.npy"
    )
    assert done.returncode == 0, done.stderr
    assert np.array_equal(gk.load_lut(tmp_path / "glintkit_lut.exr").values, lut.values)
    exported = gk.export(PAINT.replace(lut=lut), tmp_path, target="glsl")
    assert exported["lut"]["name"] == lut.name
    assert "#error" not in (tmp_path / "glintkit_paint.glsl").read_text()


def test_a_doubtful_fit_says_so(record, tmp_path):
    doubtful = varied(record, status="not_converged", message="Still moving.", warnings=["Mind."])
    done = glintkit("export", saved(doubtful, tmp_path), "--target", "hlsl", "-o", tmp_path)
    assert (done.returncode, done.stderr) == (
        0,
        "The fit's status is not_converged. Still moving.\n",
    )
    instructions = (tmp_path / "glintkit_paint.txt").read_text()
    assert "not_converged. Still moving." in instructions
    assert "Mind." in instructions


def test_a_failure_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    gk.export(PAINT, tmp_path, target="glsl")
    (tmp_path / "glintkit_paint.txt").unlink()
    (tmp_path / "glintkit_paint.txt").mkdir()
    before = contents(tmp_path)
    with pytest.raises(IsADirectoryError):
        gk.export(PAINT.replace(log_density=12, lut="chermain2020"), tmp_path, target="glsl")
    assert contents(tmp_path) == before
    assert before["README.md"] == b"mine"


def test_an_export_overwrites_neither_its_input_nor_a_file_given_as_the_folder(tmp_path):
    path = tmp_path / "glintkit_paint.json"
    PAINT.save(path)
    with pytest.raises(ValueError, match="overwrite its own input"):
        gk.export(path, tmp_path, target="glsl")
    with pytest.raises(NotADirectoryError, match="must be a folder"):
        gk.export(PAINT, path, target="glsl")
    assert list(tmp_path.iterdir()) == [path]
    assert gk.load_material(path).glint.log_density == 18


def test_unreal_gets_colours_and_roughness_and_no_shader(tmp_path):
    paint = PAINT.replace(alpha=(0.16, 0.01), relative_area=0.5, flake_color=(0.8, 0.4, 0.2))
    numbers = values(gk.export(paint, tmp_path, target="unreal"))
    assert set(contents(tmp_path)) == {"glintkit_unreal.json", "glintkit_unreal.txt"}
    assert numbers["flake_color"] == pytest.approx([0.4, 0.2, 0.1])
    assert numbers["roughness"] == pytest.approx(0.2)
    assert numbers["roughness_xy"] == pytest.approx([0.4, 0.1])
    assert "uv_multiplier" not in numbers


def test_the_command_computes_the_uv_multiplier(record, tmp_path):
    fit = saved(varied(record, parameters={"log_density": (20, 19.7, 20.6)}), tmp_path / "paint")
    engine = saved(
        varied(record, parameters={"log_density": (16, 15.2, 16.4)}), tmp_path / "engine"
    )
    options = ["--engine-fit", engine, "--uv-size-mm", 240]
    done = glintkit("export", fit, "--target", "unreal", "-o", tmp_path, *options)
    assert done.returncode == 0, done.stderr
    found = json.loads((tmp_path / "glintkit_unreal.json").read_text())["parameters"]
    assert [found["uv_multiplier"][key] for key in ("low", "value", "high")] == pytest.approx(
        3 * np.exp([1.75, 2, 2.5])
    )
    assert "Glint UVs by 22.17" in done.stdout
    assert "Glint UVs by 22.17" in (tmp_path / "glintkit_unreal.txt").read_text()


NO_SPARKLE = {"status": "no_sparkle", "parameters": {"log_density": (None, 27, None)}}


@pytest.mark.parametrize(
    ("paint", "engine", "cause"),
    [
        ({}, NO_SPARKLE, "engine's fit has the status no_sparkle"),
        (NO_SPARKLE, {}, "paint's fit has the status no_sparkle"),
        ({}, {"status": "not_converged"}, "not_converged"),
        ({}, {"lut": {"name": "chermain2020", "sha256": ""}}, "another LUT"),
        ({}, {"photograph": {"encoding": "srgb"}}, "not linear"),
        ({"parameters": {"relative_area": (0.5, 0.4, 0.6)}}, {}, "--fix relative_area=0.5"),
        ({}, {"parameters": {"density_spread": (1, 1, 1)}}, "--fix density_spread=2"),
        ({}, {"parameters": {"log_density": (18, 18, 18)}}, "did not measure"),
    ],
)
def test_a_calibration_that_cannot_be_compared_is_refused(record, paint, engine, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        gk.export(
            varied(record, **paint), tmp_path, target="unreal", engine_fit=varied(record, **engine)
        )
    assert not contents(tmp_path)


def test_a_folder_holds_one_paint_in_both_languages(tmp_path):
    paint = gk.Paint(glint=gk.Glint(alpha=0.3))
    for target in ("glsl", "hlsl"):
        gk.export(paint, tmp_path, target=target)
    with pytest.raises(ValueError, match=r"glintkit_paint\.glsl is of another paint"):
        gk.export(paint.replace(lut="chermain2020"), tmp_path, target="hlsl")


def test_an_engines_fit_does_not_calibrate_flakes(record, tmp_path):
    with pytest.raises(ValueError, match="calibrates a Glint"):
        gk.export("red_car_paint", tmp_path, target="unreal", engine_fit=varied(record))


@pytest.mark.parametrize("target", TARGETS)
def test_a_fit_with_flakes_keeps_its_glint_where_the_release_had_it(
    record, target, tmp_path, monkeypatch
):
    fit, flakes = varied(record), gk.Paint(glint=gk.Flakes(alpha=0.2, density=6400))
    glint = fit.material(model="glint")
    monkeypatch.setattr(
        gk.FitResult, "material", lambda _, lut, model=None: glint if model else flakes
    )
    exported = gk.export(fit, tmp_path, target=target)
    if target == "blender":
        assert values(exported)["flakes_per_mm2"] == pytest.approx(1, rel=0.02)
    else:
        assert exported["flakes"]["density"]["value"] == 6400
    if target in ("glsl", "hlsl", "unreal"):
        assert values(exported)["log_density"] == glint.glint.log_density
        assert ("glintkit_lut.exr" in exported["files"]) == (target != "unreal")


@pytest.mark.parametrize("target", ["glsl", "unreal", "blender"])
def test_every_preset_is_exported_and_only_a_glint_needs_a_texture(target, tmp_path):
    for name in gk.PRESETS:
        exported = gk.export(name, tmp_path / name, target=target)
        assert set(exported["files"]) == set(contents(tmp_path / name))
        needs_lut = target == "glsl" and isinstance(gk.preset(name).glint, gk.Glint)
        assert ("glintkit_lut.dds" in exported["files"]) == needs_lut


def test_blender_gets_the_flakes_nearest_to_a_glint_and_is_told_so(tmp_path):
    PAINT.save(tmp_path / "it's \"\n mine.json")
    done = glintkit("export", *tmp_path.iterdir(), "--target", "blender", "-o", tmp_path)
    assert done.returncode == 0
    assert "nearest Flakes" in done.stderr
    script = ast.parse((tmp_path / "glintkit_blender.py").read_text())
    assert ast.literal_eval(script.body[2].value) == "it's \"\n mine"

    uv = np.random.default_rng(0).random((50_000, 2))
    glints, flakes = (
        lobe.ndf(uv, np.eye(2) / 512, (0.1, 0.25, 1), (0, 0, 1), device="cpu")
        for lobe in (PAINT.glint, nearest_flakes(PAINT.glint, 1 / 512))
    )
    assert flakes.mean() == pytest.approx(glints.mean(), rel=0.03)
    assert flakes.std() == pytest.approx(glints.std(), rel=0.15)
