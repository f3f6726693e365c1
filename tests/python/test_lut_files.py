import contextlib
import math
import struct

import numpy as np
import pytest

import glintkit as gk
from glintkit import _core
from glintkit.images import image_files
from glintkit.lut.lut import resolve_lut

SMALL = {"levels": 3, "rows": 6, "resolution": 20, "alpha": 0.3, "lobe_width": 0.03}
IMAGES = [("a.exr", "atlas"), ("a.dds", "atlas"), ("a.dds", "array"), ("a", "folder")]
LABEL = {"glintkit:format": 1, "glintkit:levels": 2, "glintkit:alpha": 0.5}


def lines_of(values):
    """Row i of level L is on line L * rows / 3 + i // 3, in channel i % 3."""
    return np.array(
        [np.stack(level[i : i + 3], -1) for level in values for i in range(0, len(level), 3)]
    )


def patch(path, offset, form, *values):
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, offset, *values)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "layout"), [*IMAGES, ("a.npy", "atlas"), ("täble 1.EXR", "atlas"), ("A.NPY", "atlas")]
)
def test_the_default_table_round_trips(tmp_path, name, layout):
    lut = resolve_lut("balanced")
    lut.save(tmp_path / name, layout)
    loaded = resolve_lut(tmp_path / name)
    np.testing.assert_array_equal(loaded.values, lut.values, strict=True)
    assert loaded.alpha == lut.alpha
    assert loaded.name == (name if name.lower().endswith(".npy") else "balanced")
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("name", "layout"), IMAGES)
@pytest.mark.parametrize("preset", ["balanced", "chermain2020"])
def test_files_carry_every_parameter(tmp_path, name, layout, preset):
    lut = gk.bake_lut(preset, **SMALL, seed=2**32 - 1)
    lut.save(tmp_path / name, layout)
    loaded = gk.load_lut(tmp_path / name, alpha=0.3)
    assert (loaded.recipe, loaded.describe()) == (lut.recipe, lut.describe())
    with pytest.raises(ValueError, match=r"records alpha 0\.3, but 0\.5 was given"):
        gk.load_lut(tmp_path / name, alpha=0.5)


@pytest.mark.parametrize(("name", "layout"), IMAGES)
def test_every_half_survives(tmp_path, name, layout):
    halves = np.resize(np.arange(0x7C00, dtype=np.uint16), (4, 9, 1000)).view(np.float16)
    gk.Lut(_core.Lut(halves, 0.7), "all halves").save(tmp_path / name, layout)
    loaded = gk.load_lut(tmp_path / name)
    assert loaded.values.tobytes() == halves.tobytes()
    assert (loaded.alpha, loaded.recipe) == (np.float32(0.7), None)


def test_an_edited_preset_loses_its_name(tmp_path):
    resolve_lut("balanced").save(tmp_path / "a.dds")
    patch(tmp_path / "a.dds", 148, "<e", 99)
    edited = gk.load_lut(tmp_path / "a.dds")
    assert (edited.name, edited.recipe) == ("balanced (altered)", None)


def test_npy_takes_the_callers_alpha(tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(np.arange(24).reshape(2, 3, 4), ">f8"))
    lut = gk.load_lut(tmp_path / "a.npy", alpha=0.25)
    assert (lut.alpha, lut.values.ravel().tolist()) == (0.25, list(range(24)))
    with pytest.raises(ValueError, match="alpha is 0"):
        gk.load_lut(tmp_path / "a.npy", alpha=0)


@pytest.mark.parametrize(
    ("options", "name", "layout", "message"),
    [
        ({"alpha": 0.3}, "a.npy", "atlas", "would be read with alpha 0.5"),
        ({"rows": 2, "resolution": 2, "lobe_width": 0.2}, "a.npy", "atlas", "split-sum"),
        *(({"rows": 4}, name, layout, "rows in threes") for name, layout in IMAGES),
        ({}, "a.exr", "array", "must end in .dds"),
        ({}, "a.exr", "folder", "named as a file"),
        ({}, "a.png", "atlas", "must end in .exr, .dds or .npy"),
        ({}, "a.dds", "cube", "atlas, array, folder"),
    ],
)
def test_a_file_that_would_be_misread_is_not_written(tmp_path, options, name, layout, message):
    with pytest.raises(ValueError, match=message):
        gk.bake_lut(levels=2, **options).save(tmp_path / name, layout)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("layout", "flags", "height", "mips", "caps", "layers", "texels"),
    [
        ("atlas", 0, 1024, 1, 0, 1, 64 * 1024),
        ("array", 0x20000, 1, 7, 0x8 | 0x400000, 1024, 127 * 1024),
    ],
)
def test_dds_headers_follow_microsofts_specification(
    tmp_path, layout, flags, height, mips, caps, layers, texels
):
    resolve_lut("balanced").save(tmp_path / "a.dds", layout)
    data = (tmp_path / "a.dds").read_bytes()
    magic, *words = struct.unpack_from("<37I", data)
    assert magic == 0x20534444
    # DDS_HEADER: size, flags, height, width, pitch, depth and mips.
    assert words[:7] == [124, 0x1 | 0x2 | 0x4 | 0x8 | 0x1000 | flags, height, 64, 512, 0, mips]
    # The reserved words, as docs/lut.md lists them.
    reserved = (b"GLKT", 1, 0, 1, 0, 0, 16, 192, 64, 0.5, 0.02, 0, 0, 0)
    assert data[32:76] == struct.pack("<4s I 4B 3I 2f 3I", *reserved)
    # DDS_PIXELFORMAT: size, DDPF_FOURCC, "DX10", and no masks.
    assert words[18:26] == [32, 0x4, 0x30315844, 0, 0, 0, 0, 0]
    assert words[26:31] == [0x1000 | caps, 0, 0, 0, 0]
    # DDS_HEADER_DXT10: DXGI_FORMAT_R16G16B16A16_FLOAT, and DDS_DIMENSION_TEXTURE2D.
    assert words[31:] == [10, 3, 0, layers, 0]
    assert len(data) == 148 + 8 * texels


@pytest.mark.parametrize("layout", ["atlas", "array"])
@pytest.mark.parametrize("options", [{}, SMALL])
def test_panda3d_reads_every_texel_of_a_dds(tmp_path, layout, options):
    panda = pytest.importorskip("panda3d.core")
    lut, texture = gk.bake_lut(**options), panda.Texture()
    lut.save(tmp_path / "a.dds", layout)
    assert texture.read(panda.Filename.from_os_specific(str(tmp_path / "a.dds")))
    mips = lut.core.mips() if layout == "array" else [lut.values]
    assert texture.get_num_ram_mipmap_images() == len(mips)
    for index, mip in enumerate(mips):
        shape = (texture.get_z_size(), texture.get_y_size(), -1, 4)
        texels = np.frombuffer(texture.get_ram_mipmap_image(index), np.float16).reshape(shape)
        # It keeps BGRA, from the bottom line up.
        np.testing.assert_array_equal(np.concatenate(texels[:, ::-1, :, 2::-1]), lines_of(mip))
        assert np.all(texels[..., 3] == 1)


def test_openexr_reads_the_atlas_and_the_folder(tmp_path):
    exr = pytest.importorskip("OpenEXR")
    lut = resolve_lut("balanced")
    lut.save(tmp_path / "a.exr")
    with exr.File(str(tmp_path / "a.exr")) as file:
        np.testing.assert_array_equal(
            file.channels()["RGB"].pixels, lines_of(lut.values), strict=True
        )
        assert (file.header()["glintkit:format"], file.header()["glintkit:levels"]) == (1, 16)
    lut = gk.bake_lut(**SMALL)
    lut.save(tmp_path / "a", "folder")
    with exr.File(str(tmp_path / "a" / "dict_3_6_20_0p3_0p03_0001_0002.exr")) as file:
        np.testing.assert_array_equal(
            file.channels()["RGB"].pixels[0].T, lut.values[2, 3:], strict=True
        )


def test_the_published_single_file(shared):
    published = gk.load_lut(shared / "reference" / "dict_N768_nLevels8.exr")
    assert (published.values.shape, published.alpha) == ((8, 768, 64), 0.5)
    theirs = published.values.astype(float)
    ours = gk.bake_lut("chermain2020", levels=8, rows=768).values
    # Where a row's first Gaussian lies beyond the last texel, we move it inside.
    inside = theirs[0].argmax(1) < 63
    assert inside.sum() == 767
    assert np.max(np.abs(ours - theirs)[:, inside] / (theirs[:, inside] + 0.01)) < 0.002


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ones((4, 4)), "levels, rows, resolution"),
        (np.float32(1), "levels, rows, resolution"),
        (np.ones((30, 3, 4)), "levels is 30"),
        (np.full((2, 3, 4), np.nan), "value is nan"),
        (np.full((2, 3, 4), -1.0), "value is -1"),
        (np.full((2, 3, 4), 1e6), "65504"),
        (np.ones((2, 3, 4), int), "not floats"),
        (np.ones((2, 3, 4), object), "not floats"),
    ],
)
def test_a_bad_array_is_named(tmp_path, values, message):
    np.save(tmp_path / "bad.npy", values)
    with pytest.raises(ValueError, match=f"bad.npy.*{message}"):
        gk.load_lut(tmp_path / "bad.npy")


@pytest.mark.parametrize(("rows", "message"), [(10**12, "rows is 1"), (10**30, "as large as")])
def test_an_absurd_array_is_refused_by_its_header(tmp_path, rows, message):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (16, rows, 64)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ValueError, match=message):
        gk.load_lut(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("name", "pixels", "attributes", "message"),
    [
        ("a", np.ones((4, 8, 3)), {}, "layout is unknown"),
        ("a", np.ones((4, 8, 3)), LABEL | {"glintkit:format": 2}, "needs a newer glintkit"),
        ("a", np.ones((4, 8, 3)), LABEL | {"glintkit:levels": "two"}, "levels cannot be 'two'"),
        ("a", np.ones((4, 8, 3)), LABEL | {"glintkit:alpha": 0.0}, "records no alpha"),
        ("a", np.ones((4, 8, 3)), LABEL | {"glintkit:resolution": 16}, "was written with"),
        ("a", np.ones((5, 8, 3)), LABEL, "5 lines do not divide into 2 levels"),
        ("a", np.ones((4, 8, 2)), LABEL, "not R, G, B"),
        ("a", np.full((4, 8, 3), np.inf), LABEL, "value is inf"),
        ("dict_N6_nLevels3", np.ones((4, 8, 3)), {}, "not 3 levels of 6 rows"),
        ("dict_N0_nLevels4", np.ones((4, 8, 3)), {}, "not 4 levels of 0 rows"),
    ],
)
def test_a_bad_exr_is_named(tmp_path, name, pixels, attributes, message):
    image_files.write(tmp_path / f"{name}.exr", pixels.astype(np.float16), attributes)
    with pytest.raises(ValueError, match=f"{name}.exr.*{message}"):
        gk.load_lut(tmp_path / f"{name}.exr")


def test_an_absurd_exr_is_refused_before_its_pixels_are_read(tmp_path, monkeypatch):
    image_files.write(tmp_path / "a.exr", np.ones((2, 5000, 3), np.float16), LABEL)
    monkeypatch.delattr(image_files, "pixels_of")
    with pytest.raises(ValueError, match="resolution is 5000"):
        gk.load_lut(tmp_path / "a.exr")


@pytest.mark.parametrize(
    ("offset", "form", "value", "message"),
    [
        (0, "4s", b"PNG ", "does not begin as a DDS"),
        (4, "<I", 100, "header is damaged"),
        (12, "<I", 3 * 2**30, "rows is 1"),
        (16, "<I", 2**32 - 1, "resolution is 4"),
        (16, "<I", 21, "was written with 6 of 20"),
        (28, "<I", 2**32 - 1, "cannot have 4294967295 mips"),
        (28, "<I", 1, "too long"),
        (32, "<I", 0, "layout is unknown"),
        (36, "<I", 2, "needs a newer glintkit"),
        (41, "B", 9, "preset cannot be 9"),
        (56, "<f", math.nan, "alpha cannot be nan"),
        (128, "<I", 28, "not R16G16B16A16_FLOAT"),
        (136, "<I", 4, "not a 2D texture"),
        (140, "<I", 0, "rows is 0"),
        (148, "<e", math.nan, "value is nan"),
        (-8, "<e", math.inf, "value is inf"),
    ],
)
def test_a_bad_dds_is_named(tmp_path, offset, form, value, message):
    gk.bake_lut(**SMALL).save(tmp_path / "a.dds", "array")
    patch(tmp_path / "a.dds", offset, form, value)
    with pytest.raises(ValueError, match=f"a.dds.*{message}"):
        gk.load_lut(tmp_path / "a.dds")


@pytest.mark.parametrize("length", [0, 3, 100, 50_000, -1])
@pytest.mark.parametrize("name", ["cut.npy", "cut.exr", "cut.dds"])
def test_a_truncated_file_is_named(tmp_path, name, length):
    path = tmp_path / name
    resolve_lut("balanced").save(path)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(ValueError, match=f"{name} is not a usable LUT: .*truncated"):
        gk.load_lut(path)


@pytest.mark.parametrize("name", ["missing", "missing.exr", "missing.dds", "missing.npy"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(FileNotFoundError, match=name):
        gk.load_lut(tmp_path / name)


@pytest.mark.parametrize("layout", ["atlas", "array"])
def test_a_fuzzed_dds_header_gives_an_error_or_the_same_values(tmp_path, layout):
    lut, path, random = gk.bake_lut(**SMALL), tmp_path / "a.dds", np.random.default_rng(0)
    lut.save(path, layout)
    original, loaded = path.read_bytes(), []
    for _ in range(1500):
        path.write_bytes(original[: random.integers(148, 8 * len(original))])
        for word in random.integers(37, size=random.integers(1, 4)):
            patch(path, 4 * word, "<I", random.integers(2 ** random.choice([2, 5, 12, 32])))
        with contextlib.suppress(ValueError):
            loaded.append(gk.load_lut(path).values.tobytes())
    assert 100 < len(loaded) < 1400
    assert set(loaded) == {lut.values.tobytes()}
