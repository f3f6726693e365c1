import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import glintkit as gk
from glintkit.images import image_files

TABLE = "dict_2_6_64_0p3_0p02"


def small(**options):
    return gk.bake_lut(**{"levels": 2, "rows": 6, "alpha": 0.3, **options})


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    small().save(tmp_path / "lut", "folder")
    return tmp_path / "lut"


def test_the_published_folder_is_read_and_ours_has_its_names(shared, tmp_path):
    with tarfile.open(shared / "reference" / "chermain2020_exr_folder.tar.gz") as archive:
        archive.extractall(tmp_path / "theirs", filter="data")
    expected = np.load(shared / "reference" / "chermain2020_lut.npy")
    for path in (tmp_path / "theirs", tmp_path / "theirs" / "dictionary"):
        lut = gk.load_lut(path)
        np.testing.assert_array_equal(lut.values, expected, strict=True)
        assert lut.alpha == 0.5
    lut.save(tmp_path / "ours", "folder")
    ours, theirs = (
        {file.name for file in (tmp_path / side).rglob("*.exr")} for side in ("ours", "theirs")
    )
    assert ours == theirs


def test_without_its_json_the_names_give_alpha_and_shape(folder):
    (folder / "glintkit_lut.json").unlink()
    assert gk.load_lut(folder).describe() == small().describe() | {"name": "lut"}
    for file in folder.glob("*_0001.exr"):
        file.unlink()
    with pytest.raises(ValueError, match=f"{TABLE}_0000_0001.exr is missing"):
        gk.load_lut(folder)


def test_images_may_have_any_name(folder):
    (folder / "glintkit_lut.json").unlink()
    for file in list(folder.iterdir()):
        file.rename(folder / file.name.replace(TABLE, "mine"))
    np.testing.assert_array_equal(gk.load_lut(folder).values, small().values)
    assert (gk.load_lut(folder).alpha, gk.load_lut(folder, 0.25).alpha) == (0.5, 0.25)


def test_a_folder_named_as_a_preset_is_not_that_preset(folder):
    (folder / "glintkit_lut.json").unlink()
    assert gk.load_lut(folder.rename(folder.with_name("balanced"))).name == "balanced (altered)"


def test_a_table_replaces_a_table_whole(folder):
    other = small(levels=1, rows=3)
    other.save(folder, "folder")
    assert gk.load_lut(folder).describe() == other.describe()
    assert len(contents(folder.parent)) == 3


@pytest.mark.parametrize(
    "name", ["notes.txt", ".git", "frame_0001_0002.exr", "dict_1_3_64_0p5_0p02_0000_0000.exr"]
)
def test_a_folder_with_other_files_is_left_alone(folder, name):
    (folder / name).write_text("mine")
    before = contents(folder.parent)
    with pytest.raises(FileExistsError, match="not replaced"):
        small(seed=1).save(folder, "folder")
    assert contents(folder.parent) == before


def test_a_file_and_the_current_folder_are_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="current folder"):
        small().save(".", "folder")
    Path("notes").write_text("mine")
    with pytest.raises(NotADirectoryError):
        small().save("notes", "folder")
    assert contents(tmp_path) == {tmp_path / "notes": b"mine"}


@pytest.mark.parametrize(
    ("owner", "step", "failing_call"), [(image_files, "write", 3), (Path, "rename", 2)]
)
def test_an_interrupted_write_keeps_the_old_table(folder, monkeypatch, owner, step, failing_call):
    before, original, calls = contents(folder.parent), getattr(owner, step), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(owner, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        small(seed=1).save(folder, "folder")
    assert contents(folder.parent) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "0001_0001.exr is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-20]), "0001_0001.exr.*truncated"),
        (
            lambda file: image_files.write(file, np.ones((1, 32, 3), "f2")),
            "0001_0001.exr.*not 64 x 1",
        ),
        (lambda file: image_files.write(file, np.full((1, 64, 3), np.nan, "f2")), "value is nan"),
        (lambda file: shutil.copy(file, file.with_name("b_0000_0000.exr")), "more than one table"),
        (lambda file: shutil.copy(file, file.with_name(f"{TABLE}_0000_9999.exr")), "10000 levels"),
        (lambda file: [each.unlink() for each in list(file.parent.iterdir())], "holds no images"),
    ],
)
def test_a_damaged_folder_is_named(folder, damage, message):
    damage(folder / f"{TABLE}_0001_0001.exr")
    with pytest.raises(ValueError, match=message):
        gk.load_lut(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}", "", "not valid JSON"),
        ('"format": 1', '"format": 2', "needs a newer glintkit"),
        ('"rows": 6', '"rows": 3000000', "rows is 3"),
        ('"rows": 6', '"rows": [6]', "rows cannot be"),
        ('"rows": 6,', "", "must give the rows"),
    ],
)
def test_a_damaged_json_is_named(folder, old, new, message):
    file = folder / "glintkit_lut.json"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        gk.load_lut(folder)
