"""Colour tags, in photographs and in a render's maps."""

import contextlib
import io

import numpy as np
import pytest
import saved_images as saved
from PIL import Image, ImageCms
from reading import read_image
from saved_images import codes, icc_profile, parametric, png_numbers, sampled, srgb

import glintkit as gk
from glintkit.images import exif, icc
from glintkit.images.encoding import to_linear
from glintkit.scene import textures

LIGHT = np.random.default_rng(0).uniform(0.01, 0.9, (64, 64, 3))
P3, ADOBE, BT_2020 = (LIGHT @ each.T for each in (saved.TO_P3, saved.TO_ADOBE, saved.TO_2020))
P3_CHUNK = png_numbers(0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def read(source, **options):
    return gk.Capture.flash(source, fov_deg=50, **options).photographs[0]


def pq(light):
    raised = (light * 203 / 10000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * raised) / (4096 + 2392 * 32 * raised)) ** (2523 / 32)


def bt709(light):
    return np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)


def hlg(light):
    scene = 0.26496 * light
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(
    ("values", "chunks", "words"),
    [
        (srgb(LIGHT), {"sRGB": b"\0", "gAMA": png_numbers(0.45455)}, "sRGB, by the file's tag"),
        (LIGHT**0.5, {"gAMA": png_numbers(0.5)}, "gamma 2, with sRGB primaries"),
        (P3**0.5, {"gAMA": png_numbers(0.5), "cHRM": P3_CHUNK}, "the file's chromaticities"),
        (srgb(P3), {"iCCP": icc_profile(), "gAMA": png_numbers(1)}, "says: Test profile"),
        (srgb(LIGHT), {"iCCP": SRGB_PROFILE.tobytes()}, "ICC profile says: sRGB"),
        (LIGHT, {"cICP": bytes([1, 8, 0, 1]), "iCCP": icc_profile()}, "linear, with sRGB"),
        (srgb(P3), {"cICP": bytes([12, 13, 0, 1])}, "Display P3"),
        (bt709(LIGHT), {"cICP": bytes([1, 1, 0, 1])}, "BT.709"),
        (pq(BT_2020), {"cICP": bytes([9, 16, 0, 1])}, "PQ"),
        (hlg(BT_2020), {"cICP": bytes([9, 18, 0, 1])}, "HLG"),
        (srgb(LIGHT), {"eXIf": saved.exif_block(1, {40961: 1})[6:]}, "sRGB, by the file's EXIF"),
    ],
)
def test_a_pngs_tags_are_honoured_at_16_bits(values, chunks, words, tmp_path):
    path = saved.write_png(tmp_path / "a.png", codes(values), **chunks)
    found = read(path)
    np.testing.assert_allclose(found.pixels, LIGHT, atol=2.5e-4)
    assert words in found.readings[0]
    assert found.is_display_encoded == (values is not LIGHT)
    np.testing.assert_allclose(read(path, encoding="linear").pixels, values, atol=1e-5)


@pytest.mark.parametrize(
    ("curve", "light_of"),
    [
        (sampled(), lambda x: x),
        (sampled(461), lambda x: x ** (461 / 256)),
        (sampled(*codes(np.linspace(0, 1, 1024) ** 2)), lambda x: x**2),
        (parametric(0, 1.75), lambda x: x**1.75),
        (parametric(1, 2, 1.25, -0.25), lambda x: np.where(x < 0.2, 0, (1.25 * x - 0.25) ** 2)),
        (parametric(2, 2, 1, -0.25, 0.125), lambda x: np.maximum(x - 0.25, 0) ** 2 + 0.125),
        (parametric(3, 2, 1, 0, 0.25, 0.25), lambda x: np.where(x < 0.25, x / 4, x**2)),
        (
            parametric(4, 2, 0.5, 0, 0.125, 0.5, 0.25, 0.125),
            lambda x: np.where(x < 0.5, x / 8 + 0.125, x**2 / 4 + 0.25),
        ),
    ],
)
def test_each_kind_of_icc_curve_keeps_16_bits(curve, light_of, tmp_path):
    every_code = np.arange(65536, dtype="u2").reshape(256, 256)
    tags = {34675: icc_profile([curve], (), b"GRAY")}
    found = read(saved.write_tiff(tmp_path / "a.tif", every_code, tags))
    np.testing.assert_allclose(found.pixels[..., 0], light_of(every_code / 65535), atol=1e-5)


def test_a_profile_agrees_with_little_cms(tmp_path):
    profile = icc_profile([parametric(0, 1.8), sampled(563), saved.SRGB_CURVE])
    image = Image.fromarray(codes(srgb(P3), 8))
    image.save(tmp_path / "a.jpg", icc_profile=profile)
    expected = ImageCms.profileToProfile(
        Image.open(tmp_path / "a.jpg"), io.BytesIO(profile), SRGB_PROFILE, renderingIntent=1
    )
    np.testing.assert_allclose(255 * srgb(read(tmp_path / "a.jpg").pixels), expected, atol=1)


def test_a_cameras_mark_of_adobe_rgb(tmp_path):
    block = saved.exif_block(1, {40961: 65535, 40965: {1: "R03"}})
    image = Image.fromarray(codes(ADOBE ** (256 / 563), 8))
    image.save(tmp_path / "a.jpg", exif=block, quality=100, subsampling=0)
    assert np.abs(read(tmp_path / "a.jpg").pixels - LIGHT).mean() < 5e-3


def test_untagged_files_follow_their_number_type(tmp_path):
    for write, name in ((saved.write_png, "a.png"), (saved.write_tiff, "a.tif")):
        assert read(write(tmp_path / name, codes(LIGHT, 8))).encoding == "srgb"
        with pytest.raises(ValueError, match=f"{name}: 16-bit.*--encoding"):
            read(write(tmp_path / name, codes(srgb(LIGHT))))
        np.testing.assert_allclose(read(tmp_path / name, encoding="sRGB").pixels, LIGHT, atol=3e-5)
    floats = saved.write_tiff(tmp_path / "a.tif", LIGHT.astype("f4"), exif={40961: 1})
    np.testing.assert_array_equal(read(floats).pixels, LIGHT.astype("f4"))


def test_brackets_need_a_linear_tag_or_an_encoding(tmp_path):
    def merged(gamma, **camera):
        path = saved.write_png(tmp_path / "a.png", codes(LIGHT**gamma), gAMA=png_numbers(gamma))
        image = {"brackets": [{"file": path, "exposure": 1}] * 2}
        return gk.Capture.of([image], camera={"fov_deg": 50, **camera}).photographs[0]

    np.testing.assert_allclose(merged(1).pixels, LIGHT, atol=1e-5)
    assert merged(0.45, encoding="srgb").is_display_encoded
    with pytest.raises(ValueError, match="brackets must be linear"):
        merged(0.45)


def test_a_change_of_primaries_keeps_what_is_not_finite(tmp_path):
    light = LIGHT @ saved.TO_ACES_CG.T
    light[0, :2, 0], light[1, :9] = (np.inf, np.nan), 2
    found = read(saved.write_exr(tmp_path / "a.exr", {"RGB": light}, chromaticities=saved.ACES_CG))
    assert np.argwhere(~np.isfinite(found.pixels).all(2)).tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ({"iCCP": icc_profile()[:-20]}, "ICC profile is damaged"),
        ({"iCCP": icc_profile((), ())}, "look-up tables"),
        ({"iCCP": icc_profile(model=b"CMYK")}, "is for CMYK"),
        ({"iCCP": icc_profile([sampled(65535, 0)] * 3)}, "does not rise"),
        ({"iCCP": icc_profile(colorants=[(0.3, 0.3, 0.3)] * 3)}, "span no colour space"),
        ({"cICP": bytes([1, 9, 0, 1])}, "transfer curve 9"),
        ({"cICP": bytes([1, 1, 0, 0])}, "narrow range"),
        ({"gAMA": png_numbers(0.01)}, "gamma is 100"),
        ({"cHRM": bytes(32)}, "span no colour space"),
    ],
)
def test_a_tag_that_cannot_be_followed_needs_an_encoding(chunks, message, tmp_path):
    path = saved.write_png(tmp_path / "a.png", codes(LIGHT, 8), **chunks)
    with pytest.raises(ValueError, match=f"a.png: .*{message}.*--encoding"):
        read(path)
    np.testing.assert_allclose(read(path, encoding="linear").pixels, LIGHT, atol=2e-3)


def damaged(original, count):
    random = np.random.default_rng(0)
    for _ in range(count):
        data = np.frombuffer(original, "u1").copy()
        places = random.integers(len(data), size=random.integers(1, 5))
        data[places] = random.choice([0, 1, 127, 128, 255, random.integers(256)], len(places))
        yield data[: random.integers(len(data)) if random.random() < 0.1 else None].tobytes()


@pytest.mark.filterwarnings("error")
def test_a_damaged_profile_gives_finite_light_or_a_message():
    curves = [saved.SRGB_CURVE, sampled(0, 9000, 65535), parametric(2, 2, 1, 0, 0)]
    pixels, followed = codes(LIGHT[:2], 8), 0
    for profile in damaged(icc_profile(curves), 2000):
        with contextlib.suppress(ValueError):
            assert np.isfinite(to_linear(pixels, icc.read_profile(profile))).all()
            followed += 1
    assert 200 < followed < 1800


def test_damaged_exif_gives_sane_facts_or_none():
    block = saved.exif_block(6, {33434: 0.01, 41989: 26, 40962: 400, 40965: {1: "R03"}})
    found = set()
    for each in damaged(block, 2000):
        tags = exif.tags_of_block(each)
        facts = exif.Exif.of(tags, 400, 300)
        assert all(
            value is None or 0 < value < np.inf for value in (facts.focal_px, facts.exposure)
        )
        found.add(exif.color_space_of(tags))
    assert found >= {None, "Adobe RGB"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["jpg", "png", "heic"])
def test_damaged_exif_never_costs_the_pixels(suffix, tmp_path):
    path, tags = tmp_path / f"a.{suffix}", Image.Exif()
    tags.load(saved.exif_block(1, {33434: 0.01, 41989: 26, 40965: {1: "R03"}}))
    tags.update({282: 72.0, 296: 2})
    written = tags.tobytes()  # once, since Pillow 11 gives other bytes the second time
    block = written[6:]
    if suffix == "heic":
        saved.write_heic(path, np.full((64, 64, 3), 0.5), exif=written)
    else:
        Image.new("RGB", (64, 64), "grey").save(path, exif=written)
    whole = path.read_bytes()
    assert block in whole
    for each in damaged(block, 400):
        if suffix == "png":
            saved.write_png(path, np.full((64, 64, 3), 128, "u1"), eXIf=each)
        else:
            path.write_bytes(whole.replace(block, each.ljust(len(block), b"\0")))
        assert (read_image(path) == 128).all()


def test_colour_maps_follow_tags_and_data_maps_do_not(tmp_path):
    path = saved.write_png(tmp_path / "a.png", codes(srgb(P3)), iCCP=icc_profile())
    np.testing.assert_allclose(textures.as_map("base_color", path), LIGHT, atol=2.5e-4)
    np.testing.assert_allclose(textures.as_environment(path), LIGHT, atol=2.5e-4)
    saved.write_png(path, codes(LIGHT[..., 0]), sRGB=b"\0")
    np.testing.assert_allclose(textures.as_map("roughness", path), LIGHT[..., 0], atol=1e-5)
    saved.write_png(path, codes(np.tile((0.5, 0.8, 0.9), (4, 4, 1))), iCCP=icc_profile())
    np.testing.assert_allclose(textures.as_map("normal", path)[0, 0], (0, 0.6, 0.8), atol=1e-4)


def test_a_colour_outside_srgb_still_renders(tmp_path):
    red = saved.write_png(tmp_path / "a.png", np.uint8([[[255, 0, 0]]]), iCCP=icc_profile())
    np.testing.assert_array_equal(textures.as_map("base_color", red), [[[1, 0, 0]]])
    image = gk.render(gk.preset("glitter"), width=8, environment=red, maps={"base_color": red})
    assert image[..., 0].max() > 0
    assert image[4, 4, 1] == 0
