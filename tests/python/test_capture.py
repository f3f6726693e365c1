"""capture.toml, EXIF, masks and calibration."""

import numpy as np
import pytest
from simulated_captures import MARGIN, View, flash_photograph, photograph, radiance, recorded

import glintkit as gk
from glintkit.images import image_files

GLINT = gk.Glint(alpha=0.2, log_density=17.5)
PIXELS = flash_photograph(GLINT, 50, size=128)
CLEAN = """format = 1
[camera]
fov_deg = 50.0
[sample]
width_mm = 80.0
[[image]]
file = "shots/é 1.exr"
light = { angle_deg = 15.0, distance_mm = 300.0 }
"""


@pytest.fixture
def load(tmp_path):
    image_files.write(tmp_path / "shots" / "é 1.exr", PIXELS)

    def loaded(text):
        (tmp_path / "capture.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return gk.Capture.load(tmp_path / "capture.toml")

    return loaded


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(".0", ""),
        CLEAN.replace('"shots/é 1.exr"', r"'shots\é 1.exr'"),
        CLEAN.replace("shots/é 1.exr", r".\\Shots\\É 1.EXR"),
        CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
        CLEAN.replace("[camera]", '[camera]\nencoding = "Linear"'),
        CLEAN.replace("[[image]]", "[image]"),
        CLEAN.replace("width_mm = 80.0", "pixel_mm = 0.625"),
        CLEAN.replace("light = {", "[light]\n#").replace(
            "#", "angle_deg = 15\ndistance_mm = 300\n#"
        ),
    ],
)
def test_a_file_as_people_type_it(load, text):
    (clean,), (typed,) = load(CLEAN).photographs, load(text).photographs
    assert (typed.rig, typed.checksum) == (clean.rig, clean.checksum)
    assert clean.rig.light == pytest.approx(
        (3.75 * np.sin(np.pi / 12), 0, 3.75 * np.cos(np.pi / 12), 1)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fov_deg", "fov_degs", "camera.fov_degs is not a key; did you mean fov_deg"),
        ("angle_deg", "angel_deg", "image 1.light.angel_deg is not a key; did you mean angle_deg"),
        ("fov_deg", "FOV", "camera.FOV is not a key; did you mean fov_deg"),
        ("[camera]", "[Camera]", "Camera is not a key; did you mean camera"),
        ("[[image]]", "[[images]]", "images is not a key; did you mean image"),
        ("light =", 'white_tile = { flie = "a" }\nlight =', "flie is not a key; did you mean file"),
        ("file =", "flie =", "image 1.flie is not a key; did you mean file"),
        ("50.0", "50,5", "line 3.*'fov_deg = 50,5'$"),
        ("= 50.0", "=\N{NO-BREAK SPACE}50", r"fov_deg =\\xa050"),
        ("width_mm", "fov_deg", r"it belongs in \[camera\]"),
        ("50.0", "true", "must be a number"),
        ("50.0", "nan", "finite"),
        ("50.0", '"50,5"', "fov_deg is '50,5'"),
        ("80.0", "-80", "width_mm is -80"),
        ("width_mm = 80.0", "", "distance_mm needs the photographed width"),
        ("width_mm = 80.0", "width_mm = 80\npixel_mm = 1", "only one of width_mm and pixel_mm"),
        ("fov_deg = 50.0", "", "field of view is not in the photograph's EXIF"),
        ("fov_deg = 50.0", "fov_deg = 50\ndistance_mm = 500", "give two of the three"),
        ("shots/é", r"shots\é", "single quotes"),
        ("shots/é", r"shots\té", "single quotes"),
        ("format = 1", "format = 2", "format is 2"),
        ('file = "shots/é 1.exr"', "", "needs a file"),
        ("80.0", "80\nregion = [100, 0, 64, 64]", "must lie within the 128 x 128"),
        ("80.0", "80\ncorners = [[0, 0], [0, 99], [99, 99], [99, 0]]", "clockwise"),
        ("80.0", "80\nheight_mm = 20\ncorners = [[0, 0], [99, 0], [99, 99], [0, 99]]", "ratio 1"),
    ],
)
def test_a_mistake_is_named(load, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(CLEAN.replace(old, new))


def test_a_file_that_is_not_utf8_is_named(load):
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(ValueError, match="save it as UTF-8"):
            load(CLEAN.encode(encoding))


def test_a_name_may_start_with_a_tilde(load, tmp_path):
    image_files.write(tmp_path / "~1.exr", PIXELS)
    assert load(CLEAN.replace("shots/é ", "~")).photographs[0].name == "~1.exr"


def test_letter_case_decides_between_two_files(load, tmp_path):
    image_files.write(tmp_path / "shots" / "É 1.exr", 2 * PIXELS)
    if len(list((tmp_path / "shots").iterdir())) == 1:
        pytest.skip("this file system ignores letter case")
    np.testing.assert_array_equal(load(CLEAN).photographs[0].pixels[..., 0], PIXELS)
    with pytest.raises(ValueError, match=r"could be É 1\.exr or é 1\.exr"):
        load(CLEAN.replace(".exr", ".EXR"))


def test_a_sample_that_the_camera_would_miss_is_refused(load):
    with pytest.raises(ValueError, match="off the sample"):
        gk.fit(load(CLEAN.replace("80.0", "80\nradius_x_mm = 20")))


def tagged(path, pixels, **tags):
    tags = {"Exif:FocalLengthIn35mmFilm": 26, "FNumber": 2.0, "Exif:ISOSpeedRatings": 100, **tags}
    image_files.write(path, np.round(255 * pixels).astype(np.uint8), tags)
    return path


def test_the_field_of_view_comes_from_exif_and_follows_the_rotation(tmp_path):
    for orientation, across in ((1, 0.8), (6, 0.6)):
        path = tagged(tmp_path / "phone.jpg", PIXELS[:96], Orientation=orientation)
        (found,) = gk.Capture.flash(path).photographs
        assert np.tan(np.radians(found.rig.fov_deg / 2)) == pytest.approx(
            across * 43.267 / 52, 1e-4
        )
    assert gk.Capture.flash(path, fov_deg=40).photographs[0].rig.fov_deg == 40
    cropped = {"Exif:PixelXDimension": 4000, "Exif:PixelYDimension": 3000}
    with pytest.raises(ValueError, match="--fov"):
        gk.Capture.flash(tagged(tmp_path / "cropped.jpg", PIXELS, **cropped))


def test_exposures_are_never_assumed(tmp_path):
    files = [
        tagged(tmp_path / "a.jpg", PIXELS, ExposureTime=0.01),
        tagged(tmp_path / "b.jpg", PIXELS, ExposureTime=0.02, FNumber=4.0),
        PIXELS,
    ]
    capture = gk.Capture.of([{"file": file} for file in files], camera={"fov_deg": 50})
    assert [each.exposure for each in capture.photographs] == [1, pytest.approx(0.5, 1e-3), None]


def test_masked_pixels_do_not_count(device):
    pixels = flash_photograph(GLINT, 50)
    mask = np.ones(pixels.shape, bool)
    mask[200:260, 300:] = False
    results = []
    for stain in (0, 50):
        pixels[~mask], pixels[:, :40] = stain, stain
        capture = gk.Capture.flash(pixels, fov_deg=50, mask=mask, region=(40, 0, 472, 512))
        results.append(gk.fit(capture, device=device))
    assert results[0].parameters == results[1].parameters
    assert results[0].alpha.value == pytest.approx(0.2, rel=0.02)
    assert results[0].photographs[0]["masked_fraction"] == pytest.approx(
        (40 * 512 + 60 * 212) / 512**2
    )


def test_brackets_and_a_dark_frame_give_the_unclipped_image():
    view = View(50, 256)
    scene = radiance(GLINT, view, peak=0.3)
    dark = 0.02 + 0.01 * np.random.default_rng(0).random((256, 256), np.float32)
    brackets = [
        {
            "file": np.minimum(recorded(gain * scene, view, seed=gain) + dark, 1),
            "exposure": gain / 100,
            "dark": dark,
        }
        for gain in (16, 1, 4)
    ]
    (merged,) = gk.Capture.of([{"brackets": brackets}], camera={"fov_deg": 50}).photographs
    clean = recorded(scene, view, electrons=1e12)
    merged_error, single_error = (
        np.abs(pixels / clean - 1) for pixels in (merged.pixels[..., 0], brackets[1]["file"] - dark)
    )
    assert np.median(merged_error) < np.median(single_error) / 2
    assert np.quantile(merged_error[clean > 0.3], 0.95) < 0.03
    del brackets[0]["exposure"]
    with pytest.raises(ValueError, match="every bracket an exposure"):
        gk.Capture.of([{"brackets": brackets}], camera={"fov_deg": 50})


def test_a_flat_field_takes_out_any_shading():
    glint, view = gk.Glint(alpha=0.35, log_density=20), View(50)
    shading = np.linspace(1, 0.5, 512 + 2 * MARGIN) * (1 - 0.4 * view.field)
    camera = {"fov_deg": 50, "flat_field": recorded(0.7 * shading, view, seed=1)}
    result = gk.fit(
        gk.Capture.of([{"file": recorded(radiance(glint, view) * shading, view)}], camera=camera)
    )
    assert result.alpha.value == pytest.approx(0.35, rel=0.015)
    assert "falloff" not in result.parameters


def test_a_white_tile_makes_brightness_absolute():
    view = View(50)
    pixels = photograph(GLINT, view, gain=0.4, falloff=0.4)
    tile = recorded(0.8 * 0.9 / np.pi * view.lit()[2], view, falloff=0.4, seed=1)
    image = {
        "file": pixels,
        "exposure": 1,
        "white_tile": {"file": tile, "reflectance": 0.9, "exposure": 2},
    }
    result = gk.fit(gk.Capture.of([image], camera={"fov_deg": 50}))
    assert result.brightness == "absolute"
    assert result.parameters["diffuse"].value == pytest.approx(0.02 * np.pi, rel=0.02)
    assert result.parameters["flake_brightness"].value == pytest.approx(
        0.12 * 4 * np.pi * 0.04, rel=0.03
    )
    assert gk.fit(gk.Capture.flash(PIXELS, fov_deg=50)).brightness == "relative"
    with pytest.raises(ValueError, match="white tile is clipped"):
        gk.Capture.of(
            [{"file": pixels, "white_tile": np.minimum(9 * tile, 1)}], camera={"fov_deg": 50}
        )


def developed(image, **tables):
    return gk.Capture.of([image], camera={"fov_deg": 50}, **tables).photographs[0]


def test_calibration_clips_nothing_that_the_sensor_did_not():
    view = View(50, 128)
    lamp, paint = np.array([1, 0.7, 0.35]), np.array([0.3, 0.6, 2])
    tile = recorded(0.25 * view.lit()[2], view, electrons=1e9)[..., None] * lamp
    dark = np.zeros_like(tile)
    dark[:8] = 0.95
    image = {
        "file": PIXELS[..., None] * paint * lamp + dark,
        "dark": dark,
        "white_tile": tile + dark,
    }
    pixels = developed(image, sample={"region": (0, 8, 128, 120)}).pixels
    np.testing.assert_allclose(pixels[8:], PIXELS[8:, :, None] * paint, rtol=0.01)


def test_each_channel_may_clip_at_its_own_level():
    view, levels = View(50, 256), np.float32([2, 1, 1.5])
    scene = radiance(GLINT, view, coat=(3, 0.02))
    short, long = (
        np.minimum(2 * recorded(gain * scene / 2, view, seed=gain)[..., None], levels)
        for gain in (1, 8)
    )
    for image in (
        {"file": long},
        {"brackets": [{"file": short, "exposure": 1}, {"file": long, "exposure": 8}]},
    ):
        result = gk.fit(gk.Capture.of([image], camera={"fov_deg": 50}))
        assert (result.status, result.alpha.value) == ("ok", pytest.approx(0.2, rel=0.03))
        assert result.colors["flake_red"].value == pytest.approx(1, abs=0.1)


def test_a_tile_of_twelve_bits_can_be_clipped():
    tile = np.minimum(5000 * recorded(0.9 * View(50, 128).lit()[2], View(50, 128)), 4095)
    with pytest.raises(ValueError, match="white tile is clipped"):
        developed({"file": PIXELS, "white_tile": tile / 65535})


def test_a_tiles_own_exif_exposure_counts(tmp_path):
    tile = recorded(0.3 * View(50, 128).lit()[2], View(50, 128))
    image = {"file": tagged(tmp_path / "paint.jpg", PIXELS, ExposureTime=0.04), "exposure": 7}
    exposures = [
        developed(
            image | {"white_tile": tagged(tmp_path / "tile.jpg", tile, ExposureTime=time)}
        ).exposure
        for time in (0.01, 0.04)
    ]
    assert exposures[0] == pytest.approx(4 * exposures[1], rel=1e-3)


def test_a_mask_may_be_transparent():
    mask = np.ones((128, 128, 4))
    mask[:, :40, 3] = 0
    assert developed({"file": PIXELS}, sample={"mask": mask}).mask.sum() == 128 * 88


@pytest.mark.parametrize(
    ("image", "message"),
    [
        ({"brackets": [PIXELS, PIXELS], "dark": PIXELS}, "each bracket its own"),
        ({"brackets": [np.uint8(255 * PIXELS)] * 2}, "brackets must be linear"),
        ({"file": PIXELS, "dark": PIXELS[:100]}, "has shape"),
    ],
)
def test_calibration_that_would_mislead_is_refused(image, message):
    with pytest.raises(ValueError, match=message):
        developed(image)
