"""fit.json, the report, and comparisons."""

import base64
import io
import itertools
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread
from simulated_captures import View, flash_photograph, real_flakes, recorded

import glintkit as gk
from glintkit.images import image_files
from glintkit.images.encoding import linear_to_srgb


def fitted(alpha=0.2, log_density=18, seed=0, **options):
    pixels = flash_photograph(
        gk.Glint(alpha=alpha, log_density=log_density), 50, size=256, seed=seed
    )
    return gk.fit(gk.Capture.flash(pixels, fov_deg=50, **options))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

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
    for text in (name, f"{result.alpha.low:.4g} to {result.alpha.high:.4g}", *result.assumptions):
        assert text in page.text
    assert str(tmp_path) not in page.text + (tmp_path / "out" / "fit.json").read_text()
    np.testing.assert_allclose(page.image("Photograph"), linear_to_srgb(pixels), atol=0.003)
    crops = [page.image(f"{side} at full zoom") for side in ("Photograph", "Render")]
    assert crops[0].mean() == pytest.approx(crops[1].mean(), rel=0.05)
    left_out = page.image("Masked and clipped pixels")
    assert (left_out[200:, :, 2] > left_out[200:, :, 0] + 0.3).all()
    assert left_out[128, 128, 0] > left_out[128, 128, 2] + 0.5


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


def test_compare_finds_differences_and_seldom_invents_them():
    standard, *alike = (fitted(seed=seed, width_mm=100) for seed in range(5))
    assert gk.compare(standard, fitted(0.22, width_mm=100)).parameters["alpha"].differs
    assert (
        gk.compare(standard, fitted(0.2, 19, width_mm=100))
        .parameters["log_density_per_mm2"]
        .differs
    )
    assert sum(gk.compare(*pair).differs for pair in itertools.combinations(alike, 2)) <= 2


def test_density_is_compared_only_with_a_scale():
    comparison = gk.compare(fitted(width_mm=100), fitted(log_density=21))
    assert comparison.parameters["log_density_per_mm2"].differs is None
    assert "need a scale" in repr(comparison)


def test_density_is_compared_at_a_common_pixel_size(tmp_path):
    large = flash_photograph(gk.Glint(alpha=0.2, log_density=17), 50, size=768, blur=1.2, seed=1)
    other = flash_photograph(gk.Glint(alpha=0.2, log_density=17), 50, size=768, blur=1.2, seed=2)
    for name, pixels in (("fine", large), ("coarse", image_files.resized(other, 256, 256))):
        image_files.write(tmp_path / f"{name}.exr", pixels)
        capture = gk.Capture.flash(tmp_path / f"{name}.exr", fov_deg=50, width_mm=100)
        gk.fit(capture).save(tmp_path / name, report=False)
    fine, coarse = (gk.load_fit(tmp_path / name) for name in ("fine", "coarse"))
    assert coarse.log_density.value > fine.log_density.value + 0.5
    density = gk.compare(tmp_path / "fine", tmp_path / "coarse").parameters["log_density_per_mm2"]
    assert density.differs is False
    assert density.first.value == pytest.approx(density.second.value, abs=0.4)
    (tmp_path / "fine.exr").unlink()
    density = gk.compare(tmp_path / "fine", tmp_path / "coarse").parameters["log_density_per_mm2"]
    assert (density.differs, "fine.exr" in density.note) == (None, True)


def test_compare_tells_counts_apart():
    view = View(50, 256)
    first, second = (
        gk.fit(
            gk.Capture.flash(
                recorded(real_flakes(view, count=count, alpha=0.2, lamp_deg=3), view),
                fov_deg=50,
                width_mm=50,
                lamp_deg=3,
            )
        )
        for count in (1e7, 2e7)
    )
    assert gk.compare(first, second).parameters["flakes_per_mm2"].differs


def test_fits_with_different_luts_are_not_compared():
    one = fitted()
    with pytest.raises(ValueError, match="different LUTs"):
        gk.compare(one, gk.fit(one.capture, lut="chermain2020"))


def test_compare_sees_colour_and_the_absence_of_sparkle():
    blue = gk.simulate_flash(width=128, height=128)
    smooth = gk.simulate_flash(width=128, height=128, log_density=100)
    first, red, plain = (
        gk.fit(gk.Capture.flash(pixels, fov_deg=50)) for pixels in (blue, blue[..., ::-1], smooth)
    )
    assert gk.compare(first, red).parameters["base_red"].differs
    assert gk.compare(first, plain).parameters["sparkle"].differs
