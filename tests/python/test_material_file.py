import json

import numpy as np
import pytest

import glintkit as gk
from glintkit.bench import workloads

SAMPLES = workloads.scatter(500)

# Format 1, as it was first written. Every later version must read it.
TYPED = """{
  "format": 1,
  "material": "default_lit",
  "base_color": [0.1, 0.2, 1],
  "metallic": 1,
  "coat": 1,
  "coat_roughness": 0.2,
  "glint": {"roughness": 0.5, "log_density": 17, "seed": 3, "lut": "chermain2020"}
}"""


@pytest.mark.parametrize(
    "material",
    [
        *map(gk.preset, gk.PRESETS),
        gk.CookTorrance(roughness=(0.3, 0.7), masking="smith", energy_compensation=True),
        gk.Paint(glint=gk.Glint(roughness=0.3, seed=2**32 - 1, fade_footprint=0.1), coat=3),
    ],
    ids=repr,
)
def test_a_material_round_trips(tmp_path, material):
    material.save(tmp_path / "mätérial 1.JSON")
    assert gk.load_material(tmp_path / "mätérial 1.JSON") == material


def test_a_file_holds_a_table_that_is_no_preset(tmp_path):
    np.save(tmp_path / "own.npy", gk.bake_lut(device="cpu").values[:, ::-1])
    material = gk.preset("glitter", lut=tmp_path / "own.npy")
    material.save(tmp_path / "glitter.json")
    (tmp_path / "own.npy").unlink()
    loaded = gk.load_material(tmp_path / "glitter.json")
    np.testing.assert_array_equal(loaded.brdf(**SAMPLES), material.brdf(**SAMPLES))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_typed_file(tmp_path, encoding):
    (tmp_path / "typed.json").write_text(TYPED, encoding, newline="\r\n")
    glint = gk.Glint(alpha=0.25, log_density=17, seed=3, lut="chermain2020")
    expected = gk.DefaultLit(
        base_color=(0.1, 0.2, 1), metallic=1, coat=1, coat_roughness=0.2, glint=glint
    )
    assert gk.load_material(tmp_path / "typed.json") == expected


def test_the_format_may_be_left_out(tmp_path):
    (tmp_path / "with.json").write_text(TYPED)
    (tmp_path / "without.json").write_text(TYPED.replace('"format": 1,', ""))
    assert gk.load_material(tmp_path / "without.json") == gk.load_material(tmp_path / "with.json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "reads 1"),
        ('"format": 1', '"format": "1"', "without quotes"),
        ('"default_lit"', '"lit"', "default_lit, cook_torrance, paint"),
        ('"metallic"', '"metalic"', "did you mean metallic"),
        ('"seed"', '"sead"', "did you mean seed"),
        ('"coat": 1', '"coat": "1"', "coat is '1'"),
        ('"coat": 1', '"coat": true', "coat is True"),
        ('"coat": 1', '"coat": null', "coat is None"),
        ('"coat": 1', '"coat": 1, "coat": 0', "twice"),
        ("0.5", "0,5", "not valid JSON"),
        ("17", "NaN", "log_density is nan"),
        ('"chermain2020"', json.dumps({"name": "x"}), "lut must be"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (tmp_path / "typed.json").write_text(TYPED.replace(old, new))
    with pytest.raises(ValueError, match=f"typed.json.*{message}"):
        gk.load_material(tmp_path / "typed.json")
