"""Files whose numbers are not yet the light, and files that a decoder changes of its own accord."""

import io
import struct

import numpy as np
import OpenImageIO
import pillow_heif
import pytest
import saved_images as saved
import tifffile
from PIL import Image
from reading import read_image
from saved_images import STORED, codes, srgb

import glintkit as gk
from glintkit.images import image_files
from glintkit.scene import textures

ROWS, COLUMNS = np.mgrid[0:1:64j, 0:1:96j]
LIGHT = np.dstack([0.05 + 0.6 * COLUMNS, 0.1 + 0.5 * ROWS, 0.3 + 0 * ROWS]).astype("f4")
EIGHT = codes(srgb(LIGHT), 8)
P3 = "0.68 0.32 0.265 0.69 0.15 0.06 0.3127 0.329"


def read(source, **options):
    return gk.Capture.flash(source, fov_deg=50, **options).photographs[0]


def jpeg(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=95, **options)
    return file.getvalue()


def gain_map_xmp(**values):
    attributes = " ".join(f'hdrgm:{name}="{value}"' for name, value in values.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" '
        f'hdrgm:Version="1.0" {attributes}/></rdf:RDF></x:xmpmeta>'
    ).encode()


def with_gain_map(base):
    """Appends one, and lists both pictures in a multi-picture index, as Ultra HDR does."""
    gains = jpeg(EIGHT[::4, ::4, 0], xmp=gain_map_xmp(GainMapMax=2, HDRCapacityMax=2))
    index = b"MPF\0MM\0*" + struct.pack(">IH", 8, 3) + struct.pack(">HHI4s", 0xB000, 7, 4, b"0100")
    index += struct.pack(">HHIIHHIII", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50, 0)
    size = len(base) + 4 + len(index) + 32
    index += struct.pack(">8I", 0x030000, size, 0, 0, 0, len(gains), size - 10, 0)
    return base[:2] + b"\xff\xe2" + struct.pack(">H", len(index) + 2) + index + base[2:] + gains


@pytest.mark.parametrize("profile", [None, saved.icc_profile()], ids=["sRGB", "P3"])
def test_a_jpeg_with_a_gain_map_is_its_plain_jpeg(profile, tmp_path):
    tags = {"icc_profile": profile, "exif": saved.exif_block(6, {33434: 0.01})}
    (tmp_path / "plain.jpg").write_bytes(jpeg(EIGHT, **tags))
    whole = with_gain_map(jpeg(EIGHT, xmp=gain_map_xmp(), **tags))
    plain = read(tmp_path / "plain.jpg")
    for data in (whole, whole[:-100]):
        (tmp_path / "a.jpg").write_bytes(data)
        found = read(tmp_path / "a.jpg")
        np.testing.assert_array_equal(found.pixels, plain.pixels)
        for name in ("readings", "least_contrast", "setting"):
            assert getattr(found, name) == getattr(plain, name)


def test_of_several_pictures_the_first_that_is_no_preview_is_read(tmp_path):
    others = [Image.fromarray(255 - EIGHT)]
    Image.fromarray(EIGHT).save(
        tmp_path / "a.jpg", "MPO", save_all=True, append_images=others, quality=95
    )
    np.testing.assert_array_equal(
        read_image(tmp_path / "a.jpg"), Image.open(io.BytesIO(jpeg(EIGHT)))
    )
    tifffile.imwrite(tmp_path / "a.tif", EIGHT[::2, ::2], subfiletype=1)
    with pytest.raises(ValueError, match="only a preview"):
        read_image(tmp_path / "a.tif")
    tifffile.imwrite(tmp_path / "a.tif", EIGHT, append=True)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), EIGHT)


def test_a_comment_is_no_orientation(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(EIGHT, comment=b"Orientation:3"))
    saved.write_png(tmp_path / "a.png", EIGHT, tEXt=b"Orientation\x003")
    for path in tmp_path.iterdir():
        assert np.abs(read(path).pixels - LIGHT).mean() < 5e-3


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("mode", ["YCbCr", "RGB", "RGBA", "L"])
@pytest.mark.parametrize("compression", ["raw", "jpeg"])
def test_a_converted_tiff_is_turned_once(compression, mode, orientation, tmp_path):
    for each in {1, orientation}:
        image = Image.fromarray(STORED[each](EIGHT)).convert(mode)
        image.save(tmp_path / f"{each}.tif", compression=compression, tiffinfo={274: each})
    turned, upright = (read(tmp_path / f"{each}.tif").pixels for each in (orientation, 1))
    assert np.abs(turned - upright).mean() < 5e-3


@pytest.mark.parametrize("orientation", STORED)
def test_radiance_scanlines_may_run_any_way(orientation, tmp_path):
    # Radiance's X rises to the right, and its Y upwards.
    place = STORED[orientation](np.dstack([COLUMNS, -ROWS]))
    steps = (place[1, 0] - place[0, 0], place[0, 1] - place[0, 0])
    axes = [("+" if step.sum() > 0 else "-") + ("X" if step[0] else "Y") for step in steps]
    path = saved.write_hdr(tmp_path / "a.hdr", STORED[orientation](LIGHT), axes=axes)
    np.testing.assert_allclose(read(path).pixels, LIGHT, atol=4e-3)


@pytest.mark.parametrize(
    ("values", "lines", "kind"),
    [
        (6 * LIGHT, "EXPOSURE=2\nEXPOSURE=  3.0e+00\n", "rgbe"),
        (LIGHT * (3, 2, 2.5), "COLORCORR=1.5 1 1\nEXPOSURE=2\nCOLORCORR=1 1 1.25\n", "rgbe"),
        (LIGHT @ saved.TO_P3.T, f"PRIMARIES= {P3}\n", "rgbe"),
        ((4 * LIGHT) ** 0.5, "GAMMA=2\nEXPOSURE=4\n", "rgbe"),
        (179 * 0.5 * LIGHT @ saved.TO_XYZ.T, "EXPOSURE=0.5\n", "xyze"),
        (LIGHT, "earlier.hdr:\n\tEXPOSURE=4\n# EXPOSURE=4\n", "rgbe"),
        (LIGHT, "GAMMA=1\nEXPOSURE=0\nPRIMARIES=0 0 0 0 0 0 0 0\n", "rgbe"),
    ],
    ids=["exposures", "colours", "primaries", "gamma", "xyz", "quoted", "unknown"],
)
def test_a_radiance_header_is_applied(values, lines, kind, tmp_path):
    path = saved.write_hdr(tmp_path / "a.hdr", values, lines, kind)
    for found in (read(path).pixels, textures.as_environment(path)):
        assert np.abs(found - LIGHT).mean() < 2e-3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("EXPOSURE=-2\n", "its EXPOSURE line is damaged"),
        ("EXPOSURE=bright\n", "its EXPOSURE line is damaged"),
        ("EXPOSURE=1e-30\nEXPOSURE=1e-30\n", "beyond the range"),
        ("COLORCORR=1 2\n", "its COLORCORR line is damaged"),
        ("PIXASPECT=2\nPIXASPECT=2\n", r"aspect ratio 0\.25"),
    ],
)
def test_a_radiance_header_that_cannot_be_applied_is_named(lines, message, tmp_path):
    with pytest.raises(ValueError, match=rf"a\.hdr.*{message}"):
        read(saved.write_hdr(tmp_path / "a.hdr", LIGHT, lines))


def named(values, name):
    return lambda path: saved.write_exr(path, {"RGB": values}, colorInteropID=name)


def xyz_exr(path):
    return saved.write_exr(path, {name: LIGHT @ saved.TO_XYZ[i] for i, name in enumerate("XYZ")})


def tiff(values, tags):
    return lambda path: saved.write_tiff(path, values, tags)


def ppm(white):
    values = np.round(srgb(LIGHT) * white).astype(">u2")
    return lambda path: path.write_bytes(b"P6 96 64 %d\n" % white + values.tobytes())


P3_TAGS = {319: np.float64(P3.split()[:6]), 318: np.float64(P3.split()[6:])}
TABLES = np.concatenate([codes(np.linspace(0, 1, 256) ** power) for power in (1, 2, 3)])
WRITERS = {
    "aces.exr": named(LIGHT @ saved.TO_ACES_CG.T, "lin_ap1_scene"),
    "display.exr": named(srgb(LIGHT @ saved.TO_P3.T), "srgb_p3d65_display"),
    "unknown.exr": named(LIGHT, "unknown"),
    "xyz.exr": xyz_exr,
    "primaries.tif": tiff(np.float32(LIGHT @ saved.TO_P3.T), P3_TAGS),
    "tables.tif": tiff(codes(LIGHT ** (1, 1 / 2, 1 / 3), 8), {301: TABLES}),
    "linear.dpx": lambda path: image_files.write(
        path, codes(LIGHT, 8), {"oiio:ColorSpace": "Linear"}
    ),
    "scaled.pfm": lambda path: path.write_bytes(b"PF\n96 64\n-4\n" + (LIGHT / 4)[::-1].tobytes()),
    "10 bits.ppm": ppm(1023),
    "12 bits.tif": lambda path: image_files.write(
        path, codes(srgb(LIGHT)), {"oiio:BitsPerSample": 12}
    ),
    "narrow.heic": lambda path: saved.write_heic(
        path, srgb(LIGHT), 10, matrix_coefficients=6, full_range_flag=0
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_file_says_of_its_numbers_is_applied(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert np.abs(textures.as_environment(tmp_path / name) - LIGHT).mean() < 1.5e-3


def test_xyz_is_not_rgb_under_any_encoding(tmp_path):
    found = read(xyz_exr(tmp_path / "a.exr"), encoding="linear")
    np.testing.assert_allclose(found.pixels, LIGHT, atol=1e-4)


def test_colours_that_cannot_be_followed_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"ocio:acescct_ap1_scene.*--encoding"):
        read(named(LIGHT, "ocio:acescct_ap1_scene")(tmp_path / "a.exr"))
    channels = dict(zip(("Y", "RY", "BY"), LIGHT.transpose(2, 0, 1), strict=True))
    with pytest.raises(ValueError, match="luminance and chroma"):
        read(saved.write_exr(tmp_path / "a.exr", channels))


@pytest.mark.parametrize("bits", [8, 10])
def test_a_grey_heic_in_narrow_range_is_widened(bits, tmp_path):
    values = (16 + 219 * srgb(LIGHT[..., 0])) * 2 ** (bits - 8) / (2**bits - 1)
    nclx = {"color_primaries": 1, "transfer_characteristics": 13, "full_range_flag": 0}
    found = read(saved.write_heic(tmp_path / "a.heic", values, bits, **nclx)).pixels
    np.testing.assert_allclose(found, LIGHT[..., :1], atol=2 / 2**bits)


def test_a_map_is_the_same_with_either_kind_of_alpha(tmp_path):
    alpha = 0.5 + 0.5 * ROWS[..., None]
    straight = codes(np.dstack([srgb(LIGHT), alpha]), 8)
    multiplied = codes(np.dstack([srgb(LIGHT) * alpha, alpha]), 8)
    saved.write_tiff(tmp_path / "associated.tif", multiplied, {338: 1})
    saved.write_tiff(tmp_path / "unassociated.tif", straight, {338: 2})
    saved.write_tiff(tmp_path / "unstated.tif", straight)
    lossless = {"quality": -1, "chroma": 444, "matrix_coefficients": 0}
    pillow_heif.encode("RGBa", (96, 64), multiplied.tobytes(), tmp_path / "a.heic", **lossless)
    for path in tmp_path.iterdir():
        assert np.abs(textures.as_map("base_color", path) - LIGHT).mean() < 3e-3, path.name


def test_a_wide_number_type_does_not_hide_a_coarse_picture(tmp_path):
    assert read(saved.write_png(tmp_path / "a.png", codes(EIGHT / 255), sRGB=b"\0")).least_contrast
    assert read(EIGHT / 255, encoding="srgb").least_contrast
    image_files.write(tmp_path / "a.exr", LIGHT.astype("f2"), {"compression": "dwaa"})
    assert read(tmp_path / "a.exr").least_contrast


def test_a_global_option_does_not_fill_in_damage(tmp_path):
    path = saved.write_exr(tmp_path / "a.exr", {"RGB": LIGHT})
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    OpenImageIO.attribute("missingcolor", "0.5")
    try:
        with pytest.raises(ValueError, match="damaged"):
            read(path)
    finally:
        OpenImageIO.attribute("missingcolor", "")
