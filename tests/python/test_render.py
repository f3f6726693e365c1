import numpy as np
import pytest
from oracles import assert_parity, hemisphere, unit
from PIL import Image
from reading import read_image
from scipy import ndimage
from test_cli import glintkit

import glintkit as gk
from glintkit.images import image_files
from glintkit.images.encoding import linear_to_srgb
from glintkit.rendering.display import display_codes, pbr_neutral

MATTE = gk.DefaultLit(base_color=1, specular=0)
KEY = [gk.DistantLight()]
PAINT = gk.preset("metallic_paint")
FLAKES = gk.DefaultLit(
    base_color=0.8, metallic=1, glint=gk.Flakes(alpha=0.3, density=2e5, diameter=0.002)
)


def rays(width, height, fov_deg, dx=0.0, dy=0.0):
    x, y = np.meshgrid(np.arange(width) + 0.5 + dx, np.arange(height) + 0.5 + dy)
    pixel = 2 * np.tan(np.radians(fov_deg) / 2) / width
    return np.stack([(x - width / 2) * pixel, (height / 2 - y) * pixel, -np.ones_like(x)], -1)


def on_plane(ray):
    """The eye, the point, its frame and its UV, for a field of 40 degrees and a tilt of 50."""
    c, s = np.cos(np.radians(50)), np.sin(np.radians(50))
    eye, frame = (
        np.array([0, 0, 1 / np.tan(np.radians(20))]),
        np.array([(1, 0, 0), (0, c, -s), (0, s, c)]),
    )
    point = eye - ray * (eye @ frame[2] / (ray @ frame[2]))[..., None]
    return eye, point, frame, 0.5 + point @ frame[:2].T / 2


def on_sphere(ray):
    """The sphere is 92% as high as the image."""
    slope = np.tan(np.radians(20))
    eye, ray = np.array([0, 0, np.hypot(1, 1 / (0.92 * slope * 0.75))]), unit(ray)
    room = (ray @ eye) ** 2 - eye @ eye + 1
    point = eye - ray * (ray @ eye + np.sqrt(np.where(room > 0.1, room, np.nan)))[..., None]
    east = unit(np.cross((0, 1, 0), point))
    angles = np.stack([np.arctan2(point[..., 0], point[..., 2]), np.arcsin(point[..., 1])], -1)
    frame = np.stack([east, np.cross(point, east), point], -2)
    return eye, point, frame, 0.5 + angles / (2 * slope * (eye[2] - 1))


@pytest.mark.parametrize(
    ("trace", "shape", "tilt"), [(on_plane, "plane", 50), (on_sphere, "sphere", 0)]
)
def test_a_render_is_the_brdf_at_each_pixels_footprint(device, trace, shape, tilt):
    eye, point, frame, uv = trace(rays(160, 120, 40))
    steps = [trace(rays(160, 120, 40, *step))[3] - uv for step in 1e-4 * np.eye(2)]
    lamp, color, distant = np.array([0.5, 2, 2.5]), np.array([1, 0.5, 2]), unit((0.3, 0.4, 1))
    expected = 0
    for light, irradiance in [
        (lamp - point, color * (lamp @ lamp) / ((lamp - point) ** 2).sum(-1, keepdims=True)),
        (distant, 1),
    ]:
        inside, view = (np.einsum("...ij,...j->...i", frame, unit(w)) for w in (light, eye - point))
        brdf = PAINT.brdf(uv, np.stack(steps, -2) * 1e4, inside, view)
        expected += brdf * np.maximum(inside[..., 2:], 0) * np.pi * irradiance
    lights = [gk.PointLight(lamp, color), gk.DistantLight(5 * distant)]
    scene = gk.Scene(shape=shape, width=160, height=120, fov_deg=40, tilt_deg=tilt, lights=lights)
    is_hit = np.isfinite(expected)
    assert is_hit.mean() > 0.4
    assert_parity(gk.render(PAINT, scene, device=device)[is_hit], expected[is_hit], 1)


@pytest.mark.parametrize("glint", [None, gk.Glint(alpha=0.6, log_density=14)], ids=["GGX", "glint"])
@pytest.mark.parametrize("metallic", [0, 1])
def test_a_white_sphere_vanishes_in_a_white_room(device, glint, metallic):
    white = gk.DefaultLit(base_color=1, metallic=metallic, glint=glint, energy_compensation=True)
    image = gk.render(white, width=48, environment=np.ones((8, 16, 3)), samples=64, device=device)
    assert image.mean() == pytest.approx(1, abs=0.004)
    assert image.std() < 0.05


@pytest.mark.parametrize(
    "material", [gk.preset("bronze", coat=1, coat_alpha=0.2), PAINT.replace(coat=0)]
)
def test_a_small_sun_in_the_map_is_a_distant_light(device, material):
    sky, (row, column) = np.zeros((512, 1024, 3), np.float32), (160, 96)
    polar, around = np.pi * (row + 0.5) / 512, 2 * np.pi * ((column + 0.5) / 1024 - 0.5)
    sky[row, column] = np.pi / (np.sin(polar) * (np.pi / 512) ** 2)
    sun = np.sin(polar) * np.sin(around), np.cos(polar), -np.sin(polar) * np.cos(around)
    scene = gk.Scene(width=64, background=0, samples=16)
    mapped = gk.render(material, scene, environment=sky, light_turn_deg=20, device=device)
    lit = gk.render(material, scene, lights=[gk.DistantLight(sun)], light_turn_deg=20)
    assert np.abs(mapped - lit).sum() < 0.02 * lit.sum()


def test_slope_filtering_brings_a_small_sphere_nearer_to_its_supersampled_image(device):
    material = gk.DefaultLit(base_color=1, metallic=1, glint=gk.Glint(alpha=0.3, log_density=8))
    scene = gk.Scene(width=32, lights=KEY)
    errors = np.zeros(2)
    for seed in range(6):
        varied = material.replace(seed=seed)
        truth = gk.render(varied, scene, supersample=16, device=device)
        for filtered in (0, 1):
            image = gk.render(varied, scene, slope_filter=bool(filtered), device=device)
            errors[filtered] += ((image - truth) ** 2).sum()
    assert np.sqrt(errors[1] / errors[0]) < 0.7


def test_maps_lie_upright_on_the_plane(device, tmp_path):
    colors = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    image_files.write(tmp_path / "color.png", colors)
    shade = np.random.default_rng(1).random((32, 32))
    maps = {"base_color": tmp_path / "color.png", "occlusion": shade}
    scene = gk.Scene(shape="plane", width=32, lights=[gk.DistantLight((0, 0, 1))], maps=maps)
    image = gk.render(MATTE, scene, device=device) / shade[..., None]
    np.testing.assert_allclose(255 * linear_to_srgb(image), colors, atol=1)


@pytest.mark.parametrize("normal", [(0, 0.6, 0.8), (0.5, 0.8, 0.9), np.uint8([128, 204, 230])])
def test_a_normal_maps_green_points_up(device, normal):
    maps, lights = {"normal": np.tile(normal, (4, 4, 1))}, [gk.DistantLight((0, 0.6, 0.8))]
    image = gk.render(MATTE, shape="plane", width=8, lights=lights, maps=maps, device=device)
    np.testing.assert_allclose(image, 1, atol=1e-3)


def test_a_fit_renders_as_its_photograph_looked(tmp_path):
    photograph = gk.simulate_flash(alpha=0.25, log_density=16, width=192, height=192)
    result = gk.fit(gk.Capture.flash(photograph, fov_deg=50), device="cpu", progress=False)
    result.save(tmp_path, report=False)
    assert gk.load_fit(tmp_path).material() == result.material()
    assert result.material(model="glint").glint.log_density == result.log_density.value
    flash = gk.Scene(shape="plane", width=192, fov_deg=50, lights=[gk.PointLight()])
    image = gk.render(tmp_path / "fit.json", flash)
    rings = (np.hypot(*np.mgrid[-95.5:96, -95.5:96]) // 24).astype(int)
    for ring in (1, 2, 3):
        ours, seen = (each[rings == ring].mean(0) for each in (image, photograph))
        np.testing.assert_allclose(ours, seen, rtol=0.05)


@pytest.mark.parametrize(
    ("log_density", "tint", "color"),
    [
        (13, 0.3, (4, 3, 2)),
        (20, 0.2, (4, 3, 2)),
        (16, 0.5, (6, 0.4, 0.4)),
        (17, 0.6, (0.4, 0.4, 6)),
    ],
)
def test_the_fit_finds_a_tints_strength(device, log_density, tint, color):
    glint = gk.Glint(alpha=0.25, log_density=log_density, seed=7)
    paint = gk.Paint(
        base_color=0.01, flake_color=np.divide(color, 200), glint=glint, sparkle_tint=tint
    )
    image = gk.render(paint, shape="plane", width=256, fov_deg=50, lights=[gk.PointLight()])
    noise = np.random.default_rng(0).normal(0, 3e-4, image.shape)
    photograph = ndimage.gaussian_filter(image, (0.8, 0.8, 0)) + noise
    result = gk.fit(gk.Capture.flash(photograph, fov_deg=50), model="glint", device=device)
    assert result.material().sparkle_tint == pytest.approx(tint, rel=0.08)
    assert result.material().flake_color == pytest.approx(paint.flake_color, abs=1e-3)


def test_a_sensors_mosaic_is_not_taken_for_a_sure_tint():
    paint = gk.Paint(base_color=0.02, flake_color=0.01, glint=gk.Glint(alpha=0.25, log_density=15))
    image = gk.render(paint, shape="plane", width=256, fov_deg=50, lights=[gk.PointLight()])
    noise = np.random.default_rng(0).normal(0, 3e-4, image.shape)
    sharp = ndimage.gaussian_filter(image, (0.5, 0.5, 0)) + noise
    sites = (np.indices((256, 256)) % 2).sum(0)[..., None] == (0, 1, 2)
    tent = np.outer((1, 2, 1), (1, 2, 1))[..., None] / 4
    demosaiced = ndimage.convolve(sharp * sites, tent, mode="mirror") / (1, 2, 1)
    result = gk.fit(gk.Capture.flash(demosaiced, fov_deg=50), device="cpu", progress=False)
    assert result.colors["sparkle_tint"].low == 0
    assert result.material().sparkle_tint < 0.15
    assert result.parameters["mosaic"].value > 0.7


@pytest.mark.parametrize(
    "lobe", [gk.Fuzz(alpha=0.3), gk.Beckmann(alpha=0.5), gk.GGX(alpha=0.4)], ids=repr
)
def test_a_lobe_in_a_white_room_shows_its_albedo(device, lobe):
    light, solid_angle = hemisphere()
    view = (0, -np.sin(1), np.cos(1))
    albedo = (lobe.brdf(light, view) * light[..., 2] * solid_angle).sum()
    scene = gk.Scene(
        shape="plane", width=16, fov_deg=1, tilt_deg=np.degrees(1), environment=np.ones((8, 16))
    )
    assert gk.render(lobe, scene, device=device).mean() == pytest.approx(albedo, rel=0.01)


def test_images_are_saved_as_srgb_or_linear(tmp_path):
    image = gk.render(PAINT, width=40, height=30, lights=KEY)
    for name in ("a.png", "a.EXR"):
        gk.save_image(tmp_path / name, image, exposure=1)
    np.testing.assert_array_equal(read_image(tmp_path / "a.EXR"), 2 * image)
    np.testing.assert_allclose(
        Image.open(tmp_path / "a.png"), 255 * linear_to_srgb(2 * image), atol=0.51
    )


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_an_animation_moves_the_light(tmp_path, name):
    gk.animate(
        MATTE,
        tmp_path / name,
        frames=4,
        sweep_deg=90,
        width=32,
        lights=[gk.DistantLight((0, 0, 1))],
    )
    with Image.open(tmp_path / name) as movie:
        assert movie.n_frames == 4
        balance = []
        for frame in range(4):
            movie.seek(frame)
            grey = np.asarray(movie.convert("L"), float)
            balance.append(round(grey[:, 16:].mean() - grey[:, :16].mean()))
    assert balance[0] == balance[2] == 0
    assert balance[1] == -balance[3] > 10


def test_the_neutral_curve_shows_a_dielectrics_own_colour():
    colors = np.random.default_rng(0).uniform(0.04, 0.76, (8, 8, 3)).astype(np.float32)
    np.testing.assert_allclose(pbr_neutral(colors + 0.04), colors, atol=1e-6)


def test_the_neutral_curve_keeps_hue_and_order_all_the_way_to_white():
    light = np.multiply.outer(np.geomspace(1e-3, 300, 500), [(1, 0.4, 0.1)]).astype(np.float32)
    red, green, blue = shown = pbr_neutral(light)[:, 0].T
    assert (np.diff(shown) > 0).all()
    assert np.diff(shown).max() < 0.02
    np.testing.assert_allclose((green - blue) / (red - blue), 1 / 3, rtol=1e-3)
    assert 0 < shown.min() < 1e-3
    assert 0.97 < blue[-1] < red[-1] < 1


@pytest.mark.parametrize("channels", [(), (3,)])
def test_a_tone_curve_takes_grey_images_and_any_value(tmp_path, channels):
    image = np.multiply.outer([(np.nan, -1, 1, 2, np.inf)], np.ones(channels))
    gk.save_image(tmp_path / "a.png", image, tone_curve="neutral")
    codes = np.asarray(Image.open(tmp_path / "a.png").convert("L"))[0]
    assert 0 == codes[0] == codes[1] < codes[2] < codes[3] < codes[4] == 255


def test_a_zoom_magnifies_the_middle_under_the_same_light(device):
    lights = [gk.PointLight((0.5, 1, 1), radius_deg=2), gk.PointLight(), gk.DistantLight()]
    maps = {"base_color": np.random.default_rng(0).random((8, 8, 3))}
    scene = gk.Scene(shape="plane", width=27, tilt_deg=40, lights=lights, maps=maps, samples=1024)
    material = gk.DefaultLit(roughness=0.5)
    far, near = (gk.render(material, scene, zoom=zoom, device=device) for zoom in (1, 3))
    np.testing.assert_allclose(near[1::3, 1::3], far[9:18, 9:18], rtol=0.01)


def test_a_zoom_keeps_the_flakes(device):
    scene = gk.Scene(shape="plane", width=256, lights=[gk.PointLight()])
    far, near = (gk.render(FLAKES, scene, zoom=z, device=device)[..., 1] for z in (1, 2))
    pair = far[64:192, 64:192], near.reshape(128, 2, 128, 2).mean((1, 3))
    assert np.corrcoef([ndimage.gaussian_filter(each, 1).ravel() for each in pair])[0, 1] > 0.9


def test_an_animation_zooms_in_and_out_under_a_still_light(tmp_path):
    options = {"width": 24, "lights": KEY, "device": "cpu"}
    gk.animate(FLAKES, tmp_path / "a.webp", frames=4, zoom=16, tone_curve="neutral", **options)
    with Image.open(tmp_path / "a.webp") as movie:
        for frame, zoom in enumerate((1, 4, 16, 4)):
            movie.seek(frame)
            still = gk.render(FLAKES, shape="plane", zoom=zoom, **options)
            shown = np.asarray(movie.convert("RGB"), float)
            np.testing.assert_allclose(shown, display_codes(still, 0, "neutral"), atol=1)


def test_a_zoom_out_of_range_writes_no_frame(tmp_path):
    with pytest.raises(ValueError, match="zoom is 1000, but must be from 1 to 307"):
        gk.animate(FLAKES, tmp_path / "a#.png", frames=4, zoom=1000, width=8)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("diameter", [0, 0.003])
def test_the_slope_plot_of_flakes_has_their_mean_lobe(diameter):
    flakes = gk.Flakes(alpha=(0.2, 0.3), density=3e7, diameter=diameter)
    own, mean = (axes.images[0].get_array() for axes in flakes.plot_slopes().axes[:2])
    assert mean.max() == pytest.approx(1 / (np.pi * 0.06), rel=1e-4)
    assert own.max() > 3 * mean.max()
    along_normal = flakes.ndf((0.5, 0.5), np.eye(2) / 512, (0, 0, 1), (0, 0, 1))
    assert own[200, 200] == pytest.approx(along_normal, rel=1e-3)


@pytest.mark.parametrize("source", [FLAKES, FLAKES.glint], ids=["material", "lobe"])
def test_a_contact_sheet_varies_the_density_of_flakes(source):
    scene = gk.Scene(width=24, lights=KEY)
    sheet = gk.contact_sheet(source, np.log([1e6, 1e8]), [0.5], scene, tone_curve="neutral")
    tile = gk.render(source.replace(density=1e8, roughness=0.5), scene)
    np.testing.assert_array_equal(sheet.images[1].get_array(), display_codes(tile, 0, "neutral"))
    assert "density 1e+08" in [text.get_text() for text in sheet.texts]
    with pytest.raises(ValueError, match="takes no map"):
        gk.contact_sheet(source, maps={"density": np.ones((2, 2))})


def test_the_command_renders_flakes(tmp_path):
    def rendered(name, *options):
        common = ("--size", 32, "--samples", 4, "--device", "cpu", "-o", tmp_path / name)
        done = glintkit("render", tmp_path / "flakes.json", *options, *common)
        assert done.returncode == 0, done.stderr
        return read_image(tmp_path / name.replace("#", "1"))

    FLAKES.save(tmp_path / "flakes.json")
    scene = gk.Scene(width=32, samples=4)
    changes = {"shape": "hexagonal", "uv_size_mm": 50, "diameter_mm": 2, "flakes_per_mm2": 1}
    lights = [gk.DistantLight(radius_deg=5)]
    expected = gk.render(
        FLAKES.replace(**changes), scene, lights=lights, environment="studio", device="cpu"
    )
    options = [f"--set={name}={value}" for name, value in changes.items()]
    np.testing.assert_array_equal(rendered("a.exr", *options, "--light-radius", 5), expected)

    lights = [gk.PointLight(radius_deg=2), gk.PointLight((0, 1, 2), radius_deg=2)]
    near = gk.render(FLAKES, scene, shape="plane", lights=lights, zoom=8, device="cpu")
    options = ["--flash", "--point=0,1,2", "--light-radius=2", "--zoom=8"]
    np.testing.assert_array_equal(rendered("a#.exr", *options, "--frames=2"), near)
    shown = rendered("a.png", *options, "--tone-curve=neutral")
    np.testing.assert_array_equal(shown, display_codes(near, 0, "neutral"))
    assert rendered("slopes.png", "--slopes").std() > 20


def test_an_exr_takes_no_tone_curve(tmp_path):
    with pytest.raises(ValueError, match="linear light"):
        gk.save_image(tmp_path / "a.exr", np.ones((2, 2, 3)), tone_curve="neutral")


def test_the_command_renders_each_kind_of_picture(tmp_path):
    def rendered(name, *options):
        done = glintkit(
            "render",
            *options,
            "--light=-0.4,0.5,0.75",
            "--size",
            "48x32",
            "-o",
            tmp_path / name,
            "--device",
            "cpu",
        )
        assert done.returncode == 0, done.stderr
        return read_image(tmp_path / name.replace("##", "00"))

    scene = gk.Scene(width=48, height=32, lights=KEY)
    expected = gk.render(PAINT.replace(roughness=0.5, base_color=(1, 0, 0)), scene, device="cpu")
    changes = ("--set", "roughness=0.5", "--set", "base_color=1,0,0")
    np.testing.assert_array_equal(rendered("a.exr", "metallic_paint", *changes), expected)
    PAINT.save(tmp_path / "paint.json")
    first = rendered("frames/f##.exr", tmp_path / "paint.json", "--frames", 3)
    np.testing.assert_array_equal(first, gk.render(PAINT, scene, device="cpu"))
    assert len(list((tmp_path / "frames").iterdir())) == 3
    sheet = rendered(
        "sheet.png", "metallic_paint", "--densities", "12,15,18", "--roughnesses", "0.4,0.6"
    )
    tile = gk.render(PAINT.replace(log_density=18, roughness=0.6), scene, device="cpu")
    np.testing.assert_allclose(sheet[-32:, -48:, :3], 255 * linear_to_srgb(tile), atol=0.51)
    assert rendered("slopes.png", "glitter", "--slopes").std() > 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["golden"], "there is no preset 'golden'"),
        (["missing.json"], "missing.json"),
        (["gold", "--set", "roughnes=1"], "did you mean roughness"),
        (["gold", "--size", "99999"], "32,768"),
        (["gold", "--light", "0,0,0"], "(0, 0, 0)"),
        (["gold", "--light", "1,2"], "(x, y, z)"),
        (["glitter", "--lut", "chermain2020"], "only for a fit"),
        (["glitter", "--set", "lut=none"], "lut is"),
        (["gold", "--set", "kind=1"], "has no 'kind'"),
        (["gold", "--sheet"], "has none"),
        (["gold", "--tone-curve", "aces"], "neutral"),
        (["gold", "--zoom", "2", "--shape", "sphere"], "needs the shape plane"),
        (["gold", "--zoom", "0"], "zoom is 0"),
        (["gold", "--light-radius", "100"], "radius_deg is 100"),
        (["gold", "--light-radius", "1", "--environment", "studio"], "needs a --light"),
        (["glitter", "--zoom", "2", "--sheet"], "no --zoom"),
        (["coarse_glitter", "--set", "shape=square"], "hexagonal"),
        (["coarse_glitter", "--map", "density=data/simulated_blue_metallic.png"], "hold floats"),
        (["coarse_glitter", "--densities", "1e6"], "natural log"),
        (["gold", "--environment", "README.md"], "cannot be read as an image"),
        (["gold", "--map", "metallic=data/simulated_blue_metallic.png"], "must be grey"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, options, message):
    done = glintkit("render", *options, "-o", tmp_path / "a.png")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
