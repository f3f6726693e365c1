"""No command writes over a file that it reads."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, glintkit

import glintkit as gk
from glintkit import _core
from glintkit.cli import app
from glintkit.images import image_files
from glintkit.io.documents import read_json
from glintkit.io.outputs import replacing

CAPTURE = """
camera.fov_deg = 50
sample.mask = "mask.png"
[[image]]
brackets = [{ file = "short.npy", exposure = 1, dark = "dark.npy" }]
white_tile = { file = "tile.npy", exposure = 1 }
"""
LUT_IMAGE = "lut/dict_2_3_64_0p5_0p02_0000_0001.exr"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder, released = tmp_path_factory.mktemp("inputs"), ROOT / "tests/data/released/ea24b63"
    shutil.copytree(released / "fit", folder / "fit")
    shutil.copytree(released / "fit", folder / "engine")
    (folder / "shots").mkdir()
    for name in ("photo.npy", "short.npy", "shots/a.npy", "shots/b.npy"):
        shutil.copy(released / "photo.npy", folder / name)
    noise = np.random.default_rng(0).normal(1, 0.01, (160, 160, 3))
    for name, level in (("dark.npy", 0.002), ("tile.npy", 0.5)):
        np.save(folder / name, np.float32(level * noise))
    for name in ("map.png", "mask.png", "room.exr"):
        gk.save_image(folder / name, np.ones((160, 160, 3), np.float32))
    lut = gk.bake_lut(levels=2, rows=3, device="cpu")
    lut.save(folder / "lut.exr")
    lut.save(folder / "lut", "folder")
    gk.bake_lut(device="cpu").save(folder / "balanced.exr")
    paint = {"format": 1, "material": "paint", "glint": {"alpha": 0.3, "lut": "lut.exr"}}
    (folder / "paint.json").write_text(json.dumps(paint))
    (folder / "capture.toml").write_text(CAPTURE)
    (folder / "rig.toml").write_text('camera.fov_deg = 50\nsample.mask = "mask.png"')
    return folder


@pytest.fixture
def folder(prepared, tmp_path, monkeypatch):
    """In which any fit or render fails the test."""
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for work in ("fit", "render"):
        monkeypatch.setattr(_core, work, lambda *_: pytest.fail("the work was started"))
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_refused(folder, line, source):
    before = contents(folder)
    done = glintkit(*shlex.split(line))
    assert (done.returncode, done.stdout) == (1, "")
    assert "would overwrite its own input" in done.stderr
    assert Path(source).name in done.stderr
    assert contents(folder) == before


# A command, one of its outputs, and the inputs to which that is made a link in turn.
CASES = [
    (
        "render paint.json --map base_color=map.png --environment room.exr -o out.png",
        "out.png",
        "paint.json lut.exr map.png room.exr",
    ),
    ("render glitter --set lut=lut -o out.exr", "out.exr", f"{LUT_IMAGE} lut/glintkit_lut.json"),
    ("render fit --lut balanced.exr -o out.png", "out.png", "fit/fit.json photo.npy balanced.exr"),
    ("render glitter --sheet --map base_color=map.png -o out.png", "out.png", "map.png"),
    ("render paint.json --slopes -o out.png", "out.png", "lut.exr"),
    ("render gold --environment room.exr --frames 3 -o out.gif", "out.gif", "room.exr"),
    ("render gold --map base_color=map.png --frames 3 -o out_##.png", "out_02.png", "map.png"),
    ("inspect lut.exr -o out.png", "out.png", "lut.exr"),
    ("export paint.json --target hlsl -o out", "out/glintkit_lut.exr", "paint.json lut.exr"),
    (
        "export fit --target unreal --engine-fit engine --lut balanced.exr -o out",
        "out/glintkit_unreal.json",
        "fit/fit.json engine/fit.json photo.npy balanced.exr",
    ),
    ("fit photo.npy --fov 50 --mask mask.png -o out", "out/comparison.png", "photo.npy mask.png"),
    (
        "fit capture.toml --lut lut.exr -o out",
        "out/fit.json",
        "capture.toml short.npy dark.npy tile.npy mask.png lut.exr",
    ),
    (
        "batch rig.toml shots/*.npy --standard fit --lut balanced.exr -o out.csv",
        "out.csv",
        "rig.toml mask.png shots/b.npy fit/fit.json balanced.exr",
    ),
    ("batch rig.toml shots/*.npy -o out.csv", "out.fits/b/comparison.png", "shots/a.npy"),
    ("batch rig.toml shots/*.npy -o out.csv", "out.fits/b/inputs.sha256", "rig.toml"),
]


@pytest.mark.parametrize(
    ("line", "output", "source"),
    [(line, output, source) for line, output, sources in CASES for source in sources.split()],
)
def test_no_input_is_overwritten(folder, line, output, source):
    (folder / output).parent.mkdir(parents=True, exist_ok=True)
    (folder / output).symlink_to(folder / source)
    assert_refused(folder, line, source)


@pytest.mark.parametrize(
    "output", ["map.png", "~/map.png", "new/../map.png", "alias/map.png", "hard.png"]
)
def test_an_input_is_known_by_any_of_its_names(folder, output, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    (folder / "alias").symlink_to(".")
    (folder / "hard.png").hardlink_to("map.png")
    assert_refused(folder, f"render gold --map base_color=map.png -o {output}", "map.png")


def test_a_batch_does_not_fit_over_its_standard(folder):
    shutil.copytree("fit", "out.fits/a")
    line = "batch rig.toml shots/*.npy --standard out.fits/a -o out.csv"
    assert_refused(folder, line, "fit.json")


def test_an_animation_from_python_keeps_its_maps(folder):
    with pytest.raises(ValueError, match="its own input"):
        gk.animate("gold", "map.png", maps={"base_color": "map.png"}, frames=2)


@pytest.mark.parametrize(
    ("read", "name"),
    [(read_json, "paint.json"), (lambda path: image_files.stored_of(path, max), "map.png")],
)
def test_a_new_command_is_guarded_without_asking(folder, read, name, monkeypatch):
    monkeypatch.setattr(app, "registered_commands", list(app.registered_commands))

    @app.command()
    def careless():
        read(name)
        with replacing(name) as partial:
            partial.write_text("lost")

    assert_refused(folder, "careless", name)


def test_one_commands_input_may_be_the_next_ones_output(folder):
    assert glintkit("inspect", "lut.exr").returncode == 0
    assert glintkit("bake", "--levels", 3, "-o", "lut.exr").returncode == 0
    assert len(gk.load_lut("lut.exr").values) == 3
