"""One simulated scene, saved in every way."""

import functools

import numpy as np
import pytest
import saved_images as saved
from PIL import Image
from reading import read_image
from saved_images import STORED, codes, srgb
from simulated_captures import View, radiance, recorded

import glintkit as gk
from glintkit.images import image_files

LIGHT = gk.simulate_flash(width=160, height=120)
EIGHT = codes(srgb(LIGHT), 8)
# Seconds, f-number, ISO and the focal length's 35 mm equivalent.
PHONE_EXIF = {33434: 0.01, 33437: 2.0, 34855: 200, 41989: 26}
# The mean error in linear light that each kind of loss explains. Others are held to 16 bits.
ERRORS = {
    **dict.fromkeys(("untagged 8.png", "untagged 8.tif", "radiance.hdr"), 5e-4),
    **dict.fromkeys(("p3 10.heic", "linear raw.dng"), 1.5e-4),
    **dict.fromkeys(("phone.HEIC", "turned.JPG", "mosaic.DNG"), 6e-3),
}


def read(source, **options):
    return gk.Capture.flash(source, **{"fov_deg": 50, **options}).photographs[0]


def fitted(source, **options):
    return gk.fit(gk.Capture.flash(source, fov_deg=50), progress=False, **options)


@pytest.mark.parametrize("name", saved.FORMATS)
def test_every_format_gives_the_same_light(name, tmp_path):
    path = tmp_path / "Ünï 青 (2)" / name
    path.parent.mkdir()
    saved.FORMATS[name](path, LIGHT)
    found = read(path)
    assert np.abs(found.pixels - LIGHT).mean() < ERRORS.get(name, 2e-5)
    is_linear = name.lower().endswith(("npy", "pfm", "exr", "hdr", "dng", "tiff"))
    assert found.is_display_encoded != (is_linear or name.startswith("linear"))
    is_coarse = name.lower().endswith(("heic", "jpg", "hdr", "dng")) or " 8." in name
    assert (found.least_contrast > 0) == is_coarse


@functools.cache
def clipped_scene(is_noise_known):
    light = 3 * gk.simulate_flash(width=192, height=192)
    noise = {"shot_noise": 3 * 5e-5, "read_noise": 3 * 2e-4}
    return light, fitted(np.minimum(light, 1), fixed=noise if is_noise_known else None)


@pytest.mark.parametrize(
    "name", ["acescg.EXR", "linear p3 16.tif", "mosaic.DNG", "p3 10.heic", "phone.HEIC"]
)
def test_a_clipped_scene_gives_the_same_fit(name, tmp_path):
    # In so few pixels the fit takes some noise for sparkle, which adds 0.1 to the log density. The
    # other formats keep that noise, and so the error, but demosaicing smooths it away.
    light, expected = clipped_scene(is_noise_known=name == "mosaic.DNG")
    saved.FORMATS[name](tmp_path / name, light)
    result = fitted(tmp_path / name)
    assert result.status == "ok"
    assert result.alpha.value == pytest.approx(expected.alpha.value, rel=0.03)
    assert result.log_density.value == pytest.approx(expected.log_density.value, abs=0.25)
    assert result.photographs[0]["clipped_fraction"] == pytest.approx(
        expected.photographs[0]["clipped_fraction"], rel=0.25
    )
    assert f"Pixels are read as {result.capture.photographs[0].readings[0]}." in result.assumptions


@pytest.mark.parametrize("orientation", STORED)
def test_an_orientation_is_applied_once(orientation, tmp_path):
    turn, exif = STORED[orientation], saved.exif_block(orientation, PHONE_EXIF)
    Image.fromarray(turn(EIGHT)).save(tmp_path / "a.jpg", exif=exif, quality=100, subsampling=0)
    Image.fromarray(turn(EIGHT)).save(tmp_path / "a.png", exif=exif)
    saved.write_heic(tmp_path / "a.heic", turn(srgb(LIGHT)), exif=exif)
    tags = {"tags": {274: orientation}, "exif": PHONE_EXIF}
    saved.write_tiff(tmp_path / "a.tif", turn(EIGHT), **tags)
    saved.write_dng(tmp_path / "a.dng", turn(LIGHT), is_mosaic=False, **tags)
    for path in tmp_path.iterdir():
        found = read(path, fov_deg=None)
        assert np.abs(found.pixels - LIGHT).mean() < 2e-3, path.name
        assert np.tan(np.radians(found.rig.fov_deg / 2)) == pytest.approx(0.8 * 43.267 / 52, 1e-4)
        assert found.setting == pytest.approx(0.5), path.name


def test_the_content_and_not_the_suffix_tells_heic_from_jpeg(tmp_path):
    saved.write_heic(tmp_path / "a.heic", srgb(LIGHT)).rename(tmp_path / "heic.jpg")
    Image.fromarray(EIGHT).save(tmp_path / "jpeg.heic", "JPEG", quality=100, subsampling=0)
    for path in tmp_path.iterdir():
        assert np.abs(read(path).pixels - LIGHT).mean() < 2e-3


@pytest.mark.parametrize("bits", [8, 10])
def test_a_grey_heic_of_odd_size_reaches_white(bits, tmp_path):
    grey = np.minimum(2 * LIGHT[:99, :131, 1], 1)
    found = read(saved.write_heic(tmp_path / "a.heic", srgb(grey), bits)).pixels
    np.testing.assert_allclose(found[..., 0], grey, atol=1.2 / 2**bits)
    assert found.max() == 1


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA"])
def test_grey_palette_and_opaque_alpha(mode, suffix, tmp_path):
    image = Image.fromarray(EIGHT).convert(mode)
    image.save(tmp_path / f"a{suffix}")
    if (mode, suffix) == ("P", ".tif"):  # Pillow's own colour map falls short of white
        palette = np.resize(image.getpalette(), (256, 3))
        saved.write_tiff(tmp_path / "a.tif", np.asarray(image), {262: 3, 320: 257 * palette.T})
    found = read(tmp_path / f"a{suffix}")
    expected = np.asarray(image.convert("RGB"))
    np.testing.assert_array_equal(
        np.broadcast_to(codes(srgb(found.pixels), 8), EIGHT.shape), expected
    )
    assert found.mask is None


def test_transparent_pixels_are_not_sample(tmp_path):
    alpha = np.ones((120, 160))
    alpha[:, :30], alpha[:, 30] = 0, 0.6
    layers = np.dstack([srgb(LIGHT), alpha])
    sources = [
        np.dstack([LIGHT, alpha]),
        saved.write_png(tmp_path / "a.png", codes(layers), sRGB=b"\0"),
        saved.write_png(tmp_path / "grey.png", codes(layers[..., 2:], 8)),
        saved.write_tiff(tmp_path / "a.tif", codes(layers, 8), {338: 2}),
        saved.write_heic(tmp_path / "a.heic", layers),
        saved.write_exr(tmp_path / "a.exr", {"RGBA": np.dstack([LIGHT, alpha])}),
    ]
    for source in sources:
        found = read(source)
        np.testing.assert_array_equal(found.mask, alpha == 1)
        assert np.abs(found.pixels[..., -1] - LIGHT[..., 2])[alpha == 1].max() < 5e-3
    assert read(sources[1], region=(0, 0, 100, 120)).mask.sum() == 69 * 120
    with pytest.raises(ValueError, match="every pixel is transparent"):
        read(np.dstack([LIGHT, 0 * alpha]))


def test_a_fourth_channel_need_not_be_alpha(tmp_path):
    depth = np.random.default_rng(0).random((120, 160), np.float32)
    rgb = {name: LIGHT[..., i] for i, name in enumerate("RGB")}
    layers = {f"View.{layer}.{name}": depth for layer in ("Albedo", "Glossy") for name in "RGB"}
    combined = {f"View.Combined.{name}": each for name, each in rgb.items()}
    for path in (
        saved.write_exr(tmp_path / "a.exr", {**rgb, "Z": depth}),
        saved.write_exr(tmp_path / "b.exr", layers | combined),
        saved.write_tiff(tmp_path / "a.tif", np.dstack([LIGHT, depth]), {338: 0}),
    ):
        assert read(path).mask is None
        np.testing.assert_array_equal(read(path).pixels, LIGHT)
    with pytest.raises(ValueError, match=r"which of its channels.*View\.Glossy\.R"):
        read(saved.write_exr(tmp_path / "c.exr", layers))


def windowed(path, origin, frame):
    def box(left, top, width, height):
        return np.int32([left, top]), np.int32([left + width - 1, top + height - 1])

    windows = {"dataWindow": box(*origin, 160, 120), "displayWindow": box(*frame)}
    return saved.write_exr(path, {"RGB": LIGHT}, **windows)


def test_an_exr_is_framed_by_its_display_window(tmp_path):
    overscan = read(windowed(tmp_path / "a.exr", (-8, -4), (0, 0, 100, 90)))
    np.testing.assert_array_equal(overscan.pixels, LIGHT[4:94, 8:108])
    assert overscan.mask is None
    region = read(windowed(tmp_path / "a.exr", (30, -10), (10, 0, 200, 150)))
    assert region.pixels.shape == (150, 200, 3)
    np.testing.assert_array_equal(region.pixels[:110, 20:180], LIGHT[10:])
    assert region.mask[:110, 20:180].sum() == region.mask.sum() == 110 * 160
    with pytest.raises(ValueError, match="outside its display window"):
        read(windowed(tmp_path / "a.exr", (300, 0), (0, 0, 200, 150)))


def test_byte_order_does_not_matter(tmp_path):
    np.testing.assert_array_equal(
        read(saved.write_pfm(tmp_path / "a.pfm", LIGHT, ">")).pixels, LIGHT
    )
    np.save(tmp_path / "a.npy", np.asfortranarray(codes(LIGHT).astype(">u2")))
    np.testing.assert_allclose(read(tmp_path / "a.npy", encoding="linear").pixels, LIGHT, atol=1e-5)


@pytest.mark.parametrize("full", [saved.RAW_WHITE, 14000])
def test_raw_keeps_its_unit_and_clips_to_one_grey(full, tmp_path):
    ramp = np.broadcast_to(np.linspace(0, 1.3, 128)[:, None], (64, 128, 3))
    white = (full - saved.RAW_BLACK) / (saved.RAW_WHITE - saved.RAW_BLACK)
    for gain in (1, 0.2):
        found = read(saved.write_dng(tmp_path / "a.dng", gain * ramp, is_mosaic=False, full=full))
        np.testing.assert_allclose(found.pixels, np.minimum(gain * ramp, white), atol=1e-3)


@pytest.mark.parametrize("electrons", [20_000, 500])
def test_demosaiced_noise_is_not_sparkle(device, tmp_path, electrons):
    view = View(50, 192)
    smooth = recorded(radiance(gk.Glint(alpha=0.2, log_density=40), view), view, electrons=1e12)
    counts = np.random.default_rng(0).poisson(electrons * np.dstack([smooth] * 3))
    capture = gk.Capture.flash(saved.write_dng(tmp_path / "a.dng", counts / electrons), fov_deg=50)
    assert gk.fit(capture, device=device, progress=False).status == "no_sparkle"


def test_raw_brackets_merge_by_their_exif(tmp_path):
    brackets = [
        saved.write_dng(
            tmp_path / f"{gain}.dng", gain * LIGHT / 2, is_mosaic=False, exif={33434: gain / 100}
        )
        for gain in (4, 1)
    ]
    (merged,) = gk.Capture.of([{"brackets": brackets}], camera={"fov_deg": 50}).photographs
    assert np.quantile(np.abs(merged.pixels - LIGHT / 2), 0.95) < 1e-3
    with pytest.raises(ValueError, match="camera raw is linear"):
        read(brackets[0], encoding="srgb")


def test_size_is_refused_from_the_header(tmp_path):
    """These files hold too few pixels, so reading them would fail in another way."""
    saved.write_png(tmp_path / "a.png", EIGHT, size=(40000, 120))
    size = {256: 40000}
    saved.write_tiff(tmp_path / "a.tif", EIGHT, size)
    saved.write_dng(tmp_path / "a.dng", LIGHT, tags=size)
    windowed(tmp_path / "a.exr", (0, 0), (0, 0, 20000, 20000))
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "u1", (64, 40000))
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="the limits are 32,768 on a side"):
            read(path)
    with pytest.raises(ValueError, match="too small to fit"):
        read(saved.write_heic(tmp_path / "a.heic", srgb(LIGHT[:40])))


@pytest.mark.parametrize("name", saved.FORMATS)
def test_a_truncated_or_empty_file_is_named(name, tmp_path):
    saved.FORMATS[name](tmp_path / name, LIGHT)
    whole = (tmp_path / name).read_bytes()
    for size in (len(whole) // 2, 20, 0):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(ValueError, match=f"{name} cannot be"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.jpg", lambda path: Image.fromarray(EIGHT).convert("CMYK").save(path), "are CMYK"),
        ("a.tif", lambda path: Image.fromarray(EIGHT).convert("LAB").save(path), "are CIELAB"),
        ("a.tif", lambda path: saved.write_dng(path, LIGHT), "it is camera raw"),
        ("a.tif", lambda path: saved.write_tiff(path, codes(LIGHT[..., 0]), {262: 0}), "as zero"),
        ("a.tif", lambda path: image_files.write(path, EIGHT.astype("i2")), "int16, but must be"),
        ("a.exr", lambda path: image_files.write(path, LIGHT, {"PixelAspectRatio": 2.0}), "square"),
        ("a.npy", lambda path: np.save(path, LIGHT.astype(object)), "objects"),
        ("a.npy", lambda path: np.save(path, LIGHT.astype(complex)), "real numbers"),
        ("a.npy", lambda path: np.save(path, LIGHT.T), r"shape \(3, 160, 120\)"),
        ("a.CR3", lambda path: path.write_bytes(bytes(9999)), "cannot be read as camera raw"),
    ],
)
def test_what_would_be_misread_is_refused(name, write, message, tmp_path):
    write(tmp_path / name)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / name)


def test_eight_bits_with_white_as_zero_are_inverted(tmp_path):
    path = saved.write_tiff(tmp_path / "a.tif", 255 - EIGHT[..., 0], {262: 0})
    np.testing.assert_array_equal(read_image(path), EIGHT[..., :1])
