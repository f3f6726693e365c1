"""Absurd input gets a message that names the cause, and the user's file."""

import json

import pytest
from command import ROOT, glintkit

PHOTO = ROOT / "tests/data/released/ea24b63/photo.npy"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("digits", [18, 20, 400])
@pytest.mark.parametrize(
    ("line", "name", "cause"),
    [
        ("render gold -o a.png --size {}", "width", "too large"),
        ("render gold -o a.png --size 8x{}", "height", "too large"),
        ("render gold -o a.png --samples {}", "samples", "too large"),
        ("render gold -o a.png --supersample {}", "supersample", "too large"),
        ("render gold -o a_#.png --frames {}", "frames", "2 to 10,000"),
        ("bake -o a.exr --levels {}", "levels", "below 2^32"),
        ("bake -o a.exr --rows {}", "rows", "below 2^32"),
        ("bake -o a.exr --resolution {}", "resolution", "below 2^32"),
        ("bake -o a.exr --seed {}", "seed", "below 2^32"),
        ("bake -o a.exr --table albedo --size {}", "size", "2 to 1024"),
    ],
)
def test_a_vast_integer_is_called_too_large(line, name, cause, digits, tmp_path):
    done = glintkit(*line.format("9" * digits).split())
    assert done.returncode == 1
    assert name in done.stderr
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_vast_region_or_a_size_of_pages_of_digits_is_called_too_large():
    done = glintkit("fit", PHOTO, "--fov", 50, "--region", f"0,0,{10**20},9", "-o", "out")
    assert "region 3 is 1e+20, which is far too large" in done.stderr
    assert "too large" in glintkit("render", "gold", "--size", "9" * 5000, "-o", "a.png").stderr


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"glint": {"alpha": 0.2, "seed": 10**20}}, "from 0 to 4294967295"),
        ({"base_color": [0.5, 10**20, 1]}, "is 1e+20, but must be from 0 to 1"),
    ],
)
def test_a_vast_integer_in_a_material_is_out_of_range(fields, message, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"format": 1, "material": "default_lit", **fields}))
    assert message in glintkit("render", "a.json", "-o", "a.png").stderr


@pytest.mark.parametrize("depth", [100, 5000])
@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        ("fit deep.toml -o out", "deep.toml", "image = LISTS"),
        ("batch deep.toml *.npy -o out.csv", "deep.toml", "camera.fov_deg.KEYS = 1"),
        ("render deep.json -o a.png", "deep.json", '{"material": "paint", "coat": LISTS}'),
        ("export . --target glsl -o out", "fit.json", '{"format": 1, "capture": LISTS}'),
        ("compare fit.json fit.json", "fit.json", "LISTS"),
    ],
)
def test_deep_nesting_is_named_with_its_file(line, name, text, depth, tmp_path):
    lists, keys = "[" * depth + "]" * depth, ".".join("a" * depth)
    (tmp_path / name).write_text(text.replace("LISTS", lists).replace("KEYS", keys))
    done = glintkit(*line.split())
    assert done.stderr.endswith(f"glintkit: {name} nests lists or tables more than 32 deep\n")
