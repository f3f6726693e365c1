"""A fit's result: its models, its text, fit.json and the report."""

import base64
import copy
import io
import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from command import glintkit
from matplotlib.image import imread

import glintkit as gk
from glintkit.images import image_files
from glintkit.images.encoding import linear_to_srgb

FACTS = {"fov_deg": 50, "width_mm": 20, "lamp_deg": 4}


@pytest.fixture(scope="module")
def photograph():
    return gk.simulate_flash(density=2e6, width=192, height=192)


@pytest.fixture(scope="module")
def result(photograph):
    return gk.fit(gk.Capture.flash(photograph, **FACTS), progress=False)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source if isinstance(source, str) else source.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def viewer(self):
        """The page in its one frame, which may run scripts and do nothing else."""
        (frame,) = (attributes for tag, attributes in self.tags if tag == "iframe")
        assert frame["sandbox"] == "allow-scripts"
        return Page(frame["srcdoc"])

    def image(self, alt):
        source = next(
            attributes["src"] for _, attributes in self.tags if attributes.get("alt") == alt
        )
        return imread(io.BytesIO(base64.b64decode(source.partition(",")[2])))[..., :3]


def test_the_report_stands_alone_and_keeps_names_as_text(tmp_path):
    name = "<script>alert(1)&{{ 2 }} é.exr"
    pixels = gk.simulate_flash(width=256, height=256)
    image_files.write(tmp_path / name, pixels)
    result = gk.fit(gk.Capture.flash(tmp_path / name, fov_deg=50, region=(0, 0, 256, 200)))
    result.save(tmp_path / "out")
    page = Page(tmp_path / "out" / "report.html")
    assert "script" not in dict(page.tags)
    assert all(
        tag.get("src", "data:").startswith("data:") and "href" not in tag for _, tag in page.tags
    )
    viewer = page.viewer()
    assert name in viewer.text
    assert [tag for tag, _ in viewer.tags].count("script") == 2  # its settings and its code
    links = [tag[key] for _, tag in viewer.tags for key in ("src", "href") if key in tag]
    assert all(link.startswith("data:") for link in links)
    for text in (name, f"{result.alpha.low:.4g} to {result.alpha.high:.4g}", *result.assumptions):
        assert text in page.text
    assert f"{result.model.capitalize()}, shown below" in page.text
    assert all(f"{each.likeness['texture']:.4g}" in page.text for each in result.models.values())
    assert (
        str(tmp_path) not in page.text + viewer.text + (tmp_path / "out" / "fit.json").read_text()
    )
    np.testing.assert_allclose(page.image("Photograph"), linear_to_srgb(pixels), atol=0.003)
    crops = [page.image(f"{side} at full zoom") for side in ("Photograph", "Render")]
    assert crops[0].mean() == pytest.approx(crops[1].mean(), rel=0.05)
    left_out = page.image("Masked and clipped pixels")
    assert (left_out[200:, :, 2] > left_out[200:, :, 0] + 0.3).all()
    assert left_out[128, 128, 0] > left_out[128, 128, 2] + 0.5


def test_the_viewer_opens_at_the_photographs_scale(result):
    settings = Page(result._repr_html_()).viewer().text
    assert float(re.search(r'"pixelSizeUv": ([\d.]+)', settings)[1]) == pytest.approx(1 / 192, 0.02)
    assert float(re.search(r'"uvSizeMm": ([\d.]+)', settings)[1]) == FACTS["width_mm"]


def test_a_fit_without_a_material_has_a_report_without_the_viewer(result, tmp_path):
    unsure = copy.copy(result)
    unsure.models = copy.deepcopy(result.models)
    unsure.models[result.model].parameters["alpha"] = gk.Estimate()
    unsure.save(tmp_path)
    for page in (Page(tmp_path / "report.html"), Page(unsure._repr_html_())):
        assert "iframe" not in dict(page.tags)
        assert "live" not in page.text


def test_a_saved_fit_loads_whole_and_finds_its_photograph_after_a_move(tmp_path):
    image_files.write(tmp_path / "a" / "paint.exr", gk.simulate_flash(width=128, height=128))
    result = gk.fit(
        gk.Capture.flash(tmp_path / "a" / "paint.exr", fov_deg=50), fixed={"falloff": 0}
    )
    result.save(tmp_path / "a" / "out", report=False)
    expected = result.to_dict(tmp_path / "a" / "out")
    shutil.move(tmp_path / "a", tmp_path / "b")
    loaded = gk.load_fit(tmp_path / "b" / "out")
    assert loaded.to_dict(tmp_path / "b" / "out") == expected
    assert gk.fit(loaded.capture).parameters == result.parameters
    image_files.write(
        tmp_path / "b" / "paint.exr", gk.simulate_flash(width=128, height=128, seed=1)
    )
    with pytest.raises(ValueError, match="has changed"):
        gk.load_fit(tmp_path / "b" / "out").capture  # noqa: B018


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[", "Expecting"), ("{}", "lacks 'format'"), ('{"format": 9}', "format is 9")],
)
def test_another_file_is_not_a_fit(tmp_path, text, cause):
    (tmp_path / "fit.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        gk.load_fit(tmp_path)


def test_each_model_gives_its_own_material_and_render(result):
    assert (result.status, result.model) == ("ok", "flakes")
    assert result.likeness == result.models["flakes"].likeness
    flakes, glint = result.material().glint, result.material(model="glint").glint
    assert (flakes.density, flakes.uv_size_mm) == (
        pytest.approx(result.flakes["density"].value),
        20,
    )
    equal_flakes = flakes.flakes_per_mm2 / (1 + flakes.size_spread**2)
    assert equal_flakes == pytest.approx(result.flakes_per_mm2.value, rel=0.02)
    assert glint.log_density == result.log_density.value
    assert result.material().coat == pytest.approx(result.parameters["coat"].value)
    np.testing.assert_array_equal(result.render(), result.render(model="flakes"))
    assert not np.array_equal(result.render(), result.render(model="glint"))
    with pytest.raises(ValueError, match="must be one of flakes, glint"):
        result.render(model="auto")


def test_saved_flakes_need_no_lut(result, tmp_path):
    record = result.to_dict()
    record["lut"] = record["lut"] | {"name": "mine.exr"}
    (tmp_path / "fit.json").write_text(json.dumps(record))
    assert gk.load_fit(tmp_path).material() == result.material()
    with pytest.raises(ValueError, match=r"fitted with the LUT mine\.exr"):
        gk.load_fit(tmp_path).material(model="glint")


def test_the_render_command_takes_either_model(result, tmp_path):
    result.save(tmp_path, report=False)
    for model in ("flakes", "glint"):
        result.material(model=model).save(tmp_path / "paint.json")
        view = ("--size", 16, "--uv-width", 1, "-o")
        glintkit("render", tmp_path / "fit.json", "--model", model, *view, tmp_path / "a.png")
        glintkit("render", tmp_path / "paint.json", *view, tmp_path / "b.png")
        assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
        (tmp_path / "a.png").unlink()
    assert glintkit("render", "gold", "--model", "glint", *view, tmp_path / "a.png").returncode == 1


def test_the_text_has_the_paint_first_and_the_camera_on_request(result):
    text, whole = repr(result), result.summary(camera=True)
    assert text.startswith("ok: ")
    assert re.search(rf"Flakes per square mm.* {re.escape(str(result.flakes_per_mm2))}", text)
    assert text.index("flakes.alpha") < text.index("diffuse") < text.index("log_density")
    assert "blur_px" not in text
    assert all(re.search(rf"^  \w.* {name}$", whole, re.MULTILINE) for name in result.parameters)


def test_an_assumed_glint_angle_is_stated(result):
    assert result.flakes["glint_angle_deg"].is_held
    assert any("taken as 1 deg, a quarter of the lamp's" in each for each in result.assumptions)


def test_the_command_fits_one_model_and_shows_progress_in_a_log(photograph, tmp_path):
    np.save(tmp_path / "paint.npy", photograph)
    (tmp_path / "capture.toml").write_text(
        'camera.fov_deg = 50\nfit.model = "glint"\n[[image]]\nfile = "paint.npy"\n'
    )
    done = glintkit(
        "fit", tmp_path / "capture.toml", "--model", "flakes", "--camera", "-o", tmp_path
    )
    assert "blur_px" in done.stdout, done.stderr
    assert "log_density" not in done.stdout
    shares = [int(each) for each in re.findall(r"^ *(\d+)% \w", done.stderr, re.MULTILINE)]
    assert len(set(shares)) >= 3
    assert shares == sorted(shares)
    loaded = gk.load_fit(tmp_path)
    assert (list(loaded.models), loaded.alpha) == (["flakes"], gk.Estimate())
    assert any("for want of the lamp's size" in each for each in loaded.assumptions)
    with pytest.raises(ValueError, match="only the flakes model"):
        loaded.material(model="glint")
