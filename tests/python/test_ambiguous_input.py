"""Input that could be read in two ways gets the right reading, or a message."""

import numpy as np
import pytest
import saved_images as saved
from PIL import Image

import glintkit as gk

LIGHT = np.clip(gk.simulate_flash(width=144, height=96, device="cpu"), 0, 1)
CODES = np.round(255 * saved.srgb(LIGHT)).astype(np.uint8)
EQUIVALENT, ZOOM, FOCAL_LENGTH, PER_INCH, WIDTH, HEIGHT = 41989, 41988, 37386, 41486, 40962, 40963
BODY = {FOCAL_LENGTH: 50.0, PER_INCH: 6000 / 36 * 25.4}


def with_exif(folder, tags, pixels=CODES):
    Image.fromarray(pixels).save(folder / "a.jpg", exif=saved.exif_block(1, tags))
    return gk.Capture.flash(folder / "a.jpg").photographs[0]


@pytest.mark.parametrize(
    "tags",
    [
        {EQUIVALENT: 50, ZOOM: 1.0},
        {EQUIVALENT: 50, WIDTH: 96, HEIGHT: 144},
        {FOCAL_LENGTH: 50.0, PER_INCH: 144 / 36 * 25.4, WIDTH: 144, HEIGHT: 96},
    ],
)
def test_a_whole_photograph_has_its_field_of_view(tmp_path, tags):
    assert with_exif(tmp_path, tags).rig.fov_deg == pytest.approx(39.6, abs=0.1)


@pytest.mark.parametrize(
    ("tags", "pixels", "cause"),
    [
        (BODY, CODES, "resized"),
        ({**BODY, WIDTH: 144, HEIGHT: 96}, CODES, "resized"),
        ({**BODY, WIDTH: 6000, HEIGHT: 4000}, CODES, "side of 6000 pixels.*may be a crop"),
        ({EQUIVALENT: 26, WIDTH: 192, HEIGHT: 128}, CODES, "side of 192 pixels.*may be a crop"),
        ({EQUIVALENT: 26, WIDTH: 192}, CODES, "may be a crop"),
        ({EQUIVALENT: 26, ZOOM: 2.0}, CODES, "digital zoom"),
        ({EQUIVALENT: 50, WIDTH: 96, HEIGHT: 96}, CODES[:, :96], "crop"),
    ],
)
def test_exif_that_no_longer_fits_the_pixels_is_not_used(tmp_path, tags, pixels, cause):
    with pytest.raises(ValueError, match=f"{cause}.*--fov"):
        with_exif(tmp_path, tags, pixels)


def test_a_crop_shows_in_the_tags_that_an_editor_left(tmp_path):
    exif = Image.Exif()
    exif.load(saved.exif_block(1, {EQUIVALENT: 26, WIDTH: 144, HEIGHT: 96}))
    Image.fromarray(CODES).save(tmp_path / "a.jpg", exif=exif, xmp=b'<a crs:HasCrop="True"/>')
    exif.update({256: 192, 257: 128})
    Image.fromarray(CODES).save(tmp_path / "b.jpg", exif=exif)
    saved.write_heic(tmp_path / "c.heic", CODES / 255, exif=exif.tobytes())
    saved.write_tiff(tmp_path / "d.tif", CODES, exif={EQUIVALENT: 26, WIDTH: 192, HEIGHT: 128})
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=r"a crop.*--fov"):
            gk.Capture.flash(path)
        assert gk.Capture.flash(path, fov_deg=50).photographs[0].rig.fov_deg == 50


@pytest.mark.parametrize("tags", [{274: 3}, {274: 6}, {50728: (0.62, 1.0, 0.55)}], ids=str)
def test_a_raw_tile_is_turned_and_balanced_as_its_photograph_is(tmp_path, tags):
    tile = np.broadcast_to(np.linspace(0.2, 0.4, 144)[:, None], LIGHT.shape)
    saved.write_dng(tmp_path / "photo.dng", LIGHT / 2)
    saved.write_dng(tmp_path / "alike.dng", tile)
    saved.write_dng(tmp_path / "other.dng", tile, tags=tags)
    alike, other = (
        gk.Capture.of(
            [{"file": tmp_path / "photo.dng", "white_tile": tmp_path / name}],
            camera={"fov_deg": 50},
        ).photographs[0]
        for name in ("alike.dng", "other.dng")
    )
    np.testing.assert_array_equal(other.pixels, alike.pixels)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image.fromarray(CODES), "Pillow"),
        (np.float32(CODES) / 255, "8-bit codes"),
        (1.0 * CODES, "8-bit codes"),
    ],
)
def test_images_from_other_readers_are_not_misread(image, cause):
    with pytest.raises(ValueError, match=cause):
        gk.Capture.flash(image, fov_deg=50)


@pytest.mark.parametrize(
    ("image", "light", "hint"),
    [
        ({"angle_deg": 15}, {}, r"camera = \{ angle_deg = ... \} or light = "),
        ({}, {"lamp_deg": 2}, "diameter_deg"),
        ({}, {"azimuth_deg": 90}, "without its angle_deg"),
    ],
)
def test_a_hint_leads_to_the_key_that_was_meant(image, light, hint):
    with pytest.raises(ValueError, match=hint):
        gk.Capture.of([{"file": LIGHT, **image}], camera={"fov_deg": 50}, light=light)


def test_a_fit_spares_its_photograph_and_knows_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    gk.save_image("~/comparison.png", LIGHT)
    before = (tmp_path / "comparison.png").read_bytes()
    result = gk.fit(gk.Capture.flash("~/comparison.png", fov_deg=50), progress=False)
    with pytest.raises(ValueError, match="overwrite its own"):
        result.save(tmp_path)
    result.save("~/fit", report=False)
    assert gk.load_fit("~/fit").alpha == result.alpha
    assert (tmp_path / "comparison.png").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["comparison.png", "fit"]


def test_only_linear_floats_are_saved(tmp_path):
    with pytest.raises(ValueError, match="linear floats"):
        gk.save_image(tmp_path / "a.png", CODES)
