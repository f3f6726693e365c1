"""What a notebook shows."""

import copy
import re

import numpy as np
import pytest
from test_results import Page

import glintkit as gk
from glintkit.fitting.comparison import Difference
from glintkit.images.encoding import linear_to_srgb

MARKUP = '<script>alert("é")</script>&amp;{{ 2 }}'
SPHERE = "A sphere of this material"


@pytest.fixture(scope="module")
def result():
    pixels = gk.simulate_flash(width=128, height=128)
    return gk.fit(gk.Capture.flash(pixels, fov_deg=50), progress=False)


@pytest.fixture
def shown(tmp_path):
    def page(thing):
        (tmp_path / "shown.html").write_text(thing._repr_html_(), "utf-8")
        return Page(tmp_path / "shown.html")

    return page


def test_a_result_shows_every_estimate_with_the_paint_first(result, shown):
    text = shown(result).text
    for name, estimate in (result.parameters | result.colors).items():
        assert f"{name}{estimate}" in text
    assert text.index(": ok") < text.index("log_density") < text.index("The camera")
    assert text.index("The camera") < text.index("blur_px")


def test_a_result_says_what_it_lacks_and_why(result, shown):
    record = copy.deepcopy(result.to_dict()) | {"status": "no_sparkle"}
    record["parameters"]["log_density"] = {"value": None, "low": 27, "high": None}
    record["undetermined"]["log_density"] = "Move closer."
    text = shown(gk.FitResult(record, None)).text
    assert ": no_sparkle" in text
    assert "log_densityat least 27Move closer." in text


def test_a_comparison_shows_each_verdict(shown):
    low, high = gk.Estimate(1, 0.5, 1.5), gk.Estimate(3, 2.5, 3.5)
    rows = {"a": (low, high, True), "b": (low, low, False), "c": (low, gk.Estimate(), None, "Why.")}
    text = shown(gk.Comparison({name: Difference(*row) for name, row in rows.items()})).text
    assert "The samples differ" in text
    for row in (f"adiffers{low}{high}", f"balike{low}{low}", f"cnot compared{low}undeterminedWhy."):
        assert row in text


def test_users_text_stays_text(result, shown):
    record = copy.deepcopy(result.to_dict()) | {"message": MARKUP, "warnings": [MARKUP]}
    record["geometry"][0]["name"] = record["undetermined"]["diffuse"] = MARKUP
    record["parameters"]["diffuse"]["value"] = None
    comparison = gk.Comparison({"alpha": Difference(result.alpha, result.alpha, None, MARKUP)})
    paint = gk.Paint(glint=gk.Glint(alpha=0.3, lut=gk.Lut(result.lut.core, MARKUP)))
    for thing, count in ((gk.FitResult(record, None), 4), (comparison, 1), (paint, 1)):
        page = shown(thing)
        assert page.text.count(MARKUP) == count
        assert "script" not in dict(page.tags)


def test_a_material_shows_its_sphere_and_what_was_set(shown):
    glint = gk.Glint(alpha=(0.2, 0.4), seed=123456789)
    material = gk.DefaultLit(base_color=(0.8, 0.1, 0), metallic=1, glint=glint)
    page = shown(material)
    rows = page.text.partition("Value")[2].split("\n")
    assert set(filter(None, rows)) == {
        *("base_color0.8, 0.1, 0", "metallic1", "alpha0.2, 0.4", "log_density20", "seed123456789")
    }
    picture = page.image(SPHERE)
    scale = len(picture) / int(re.search(r"(\d+) pixels to the UV unit", page.text)[1])
    expected = gk.render(material, width=len(picture), uv_width=scale, device="cpu")
    np.testing.assert_allclose(picture, linear_to_srgb(expected), atol=1.01 / 255)


def test_a_material_shows_its_flakes_in_millimetres_too(shown):
    flakes = gk.Flakes(
        alpha=0.2, uv_size_mm=10, flakes_per_mm2=300, diameter_mm=0.05, shape="round"
    )
    page = shown(gk.DefaultLit(metallic=1, glint=flakes))
    rows = {"density3e+04", "flakes_per_mm2300", "diameter_mm0.05", "shaperound"}
    assert rows <= set(page.text.partition("Value")[2].split("\n"))
    assert page.image(SPHERE).max() > 0.99


def test_a_paint_fitted_in_other_units_is_not_shown_as_white(shown):
    page = shown(gk.Paint(base_color=(100, 200, 600), flake_color=300))
    assert "Dimmed" in page.text
    assert (page.image(SPHERE).max(2) == 1).mean() < 0.1


def test_a_contact_sheet_shows_in_a_notebook():
    tools = pytest.importorskip("IPython.core.pylabtools")
    assert tools.print_figure(gk.contact_sheet("glitter", [15], [0.5], width=32))
