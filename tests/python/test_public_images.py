"""Public test files, against other readers and against what their authors say of them."""

import struct

import numpy as np
import pytest
import rawpy
from PIL import Image, ImageOps
from reading import read_image
from scipy.ndimage import convolve

import glintkit as gk
from glintkit.images import image_files
from glintkit.scene import textures


@pytest.fixture
def files(shared):
    def matching(pattern):
        found = sorted((shared / "formats").glob(pattern))
        assert found
        return found

    return matching


def test_pngs_match_pillow(files):
    for path in files("pngsuite/*.png"):
        ours = image_files.read_stored(path, lambda width, height: None)
        with Image.open(path) as image:
            if image.mode == "I;16":
                np.testing.assert_array_equal(ours.color[..., 0], image, path.name)
                continue
            expected, is_keyed = np.asarray(image.convert("RGBA")), "transparency" in image.info
            is_keyed &= image.mode != "P"  # Pillow compares a key with rescaled pixels
            gamma = image.info.get("gamma")
        top_bytes = ours.pixels >> 8 * (ours.pixels.itemsize - 1)
        color = np.broadcast_to(top_bytes[..., : ours.color.shape[2]], expected[..., :3].shape)
        np.testing.assert_array_equal(color, expected[..., :3], path.name)
        if is_keyed:
            assert (ours.alpha[0, 0], ours.alpha[16, 16] > 0) == (0, True), path.name
        else:
            alpha = 255 if ours.alpha is None else top_bytes[..., -1]
            np.testing.assert_array_equal(alpha, expected[..., 3], path.name)
        if gamma and not path.name.startswith("cc"):  # those have other primaries too
            light = (ours.color / np.iinfo(ours.color.dtype).max) ** (1 / gamma)
            assert np.abs(textures.as_environment(path) - light).max() < 1e-6, path.name


@pytest.mark.parametrize("kind", ["0g16", "2c08", "3p04"])
def test_pngs_of_six_gammas_show_the_same_light(files, kind):
    lights = np.array([textures.as_environment(path) for path in files(f"pngsuite/g*n{kind}.png")])
    # Only the digits that name the gamma differ.
    assert np.quantile(np.ptp(lights, axis=0), 0.75) < 0.02


def test_jpegs_stand_upright(files):
    for path in files("jpeg-exif/*.jpg"):
        with Image.open(path) as image:
            expected = np.asarray(ImageOps.exif_transpose(image), int)
        assert expected.shape == (1200, 1800, 3)
        assert np.abs(read_image(path) - expected).max() <= 1


def test_tiffs_match_their_twins_and_their_sequence(files):
    for twin in files("tiff/*.p[gp]m"):
        expected = np.atleast_3d(Image.open(twin))
        np.testing.assert_array_equal(read_image(twin), expected)
        np.testing.assert_array_equal(read_image(twin.with_suffix(".tiff")), expected)
        deep = read_image(twin.with_name(twin.stem.replace("8b", "16b.tiff")))
        assert np.abs(deep / 257 - expected).max() <= 1
    for path in files("tiff/seq-*"):
        np.testing.assert_array_equal(read_image(path).ravel(), np.arange(256))
    for name in ("BigTIFF.tif", "planar*", "gradient-1c*", "predictor-3-gray*"):
        (path,) = files(f"tiff/{name}")
        np.testing.assert_array_equal(read_image(path), np.atleast_3d(Image.open(path)))


def test_exrs_match_openexr(files):
    openexr = pytest.importorskip("OpenEXR")
    refused = {"Rec709_YC.exr": "Subsampled channels", "t09.exr": "outside its display window"}
    for path in files("openexr/*.exr"):
        if path.name in refused:
            with pytest.raises(ValueError, match=refused[path.name]):
                read_image(path)
            continue
        file = openexr.File(str(path))
        (channels,) = file.channels().values()
        data = np.atleast_3d(channels.pixels)
        first, last = np.subtract(file.header()["displayWindow"], file.header()["dataWindow"][0])
        if (first < 0).any() or (last >= data.shape[1::-1]).any():
            data = np.dstack([data, np.ones_like(data[..., 0])])
        padded = np.pad(data, ((50, 50), (50, 50), (0, 0)))
        expected = padded[50 + first[1] : 51 + last[1], 50 + first[0] : 51 + last[0]]
        np.testing.assert_array_equal(read_image(path), expected, path.name)


def test_radiance_and_pfm_match_mitsuba_and_the_bytes(files):
    mitsuba = pytest.importorskip("mitsuba")
    for path in files("radiance-hdr/*.hdr"):
        if path.name == "old-rle.hdr":
            with pytest.raises(ValueError, match="run-length coding from before 1991"):
                read_image(path)
        else:
            expected = np.array(mitsuba.Bitmap(str(path)))
            np.testing.assert_array_max_ulp(read_image(path), expected)
    (path,) = files("pfm/*.pfm")
    floats = struct.unpack("<12288f", path.read_bytes()[-4 * 12288 :])
    np.testing.assert_array_equal(read_image(path), np.reshape(floats, (64, 64, 3))[::-1])


def test_a_real_raw_file_is_linear_in_its_sensor_values(files):
    (path,) = files("dng/*.dng")
    (found,) = gk.Capture.flash(path, fov_deg=40).photographs
    assert (found.encoding, found.setting) == ("linear", None)
    with rawpy.imread(str(path)) as raw:
        sensor = (raw.raw_image_visible - 2056.0) / (15000 - 2056)
        sites = np.dstack([raw.raw_colors_visible == site for site in range(4)])
        gains = np.divide(raw.camera_whitebalance[:3], raw.camera_whitebalance[1])
        matrix = raw.color_matrix[:, :3]
    sites[..., 1] |= sites[..., 3]
    tent = np.outer([1, 2, 1], [1, 2, 1])[..., None] * 1.0
    mosaic, weights = np.maximum(sensor, 0)[..., None] * sites[..., :3], 1.0 * sites[..., :3]
    bilinear = np.where(weights, mosaic, convolve(mosaic, tent) / convolve(weights, tent))
    expected = np.maximum((bilinear * gains) @ matrix.T, 0)
    is_unclipped = (bilinear * gains).max(2) < 0.5
    assert np.quantile(np.abs(found.pixels - expected)[is_unclipped], 0.99) < 1e-4
