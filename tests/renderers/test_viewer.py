"""The viewer, in a real browser."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import glintkit as gk
from glintkit.shaders.viewer import viewer_fragment

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{ 2 }}<!--<script>"
MATERIALS = {
    "flakes": gk.preset("red_car_paint"),
    "glint": gk.preset("metallic_paint"),
    "smooth": gk.preset("bronze"),
    "compensated": gk.preset("velvet", energy_compensation=True),
}


def opened(browser, source, folder):
    gk.export(source, folder, target="web")
    browser.open(folder / "glintkit_viewer.html")
    return browser.next_picture()


def sparkle(picture):
    """Of the panel's middle, which is clear of every edge."""
    height, width, _ = picture.shape
    grey, reach = picture.mean(2), width // 8
    detail = grey - gaussian_filter(grey, 2)
    return detail[height // 2 - reach :, 3 * width // 4 - reach :][: 2 * reach, : 2 * reach].ravel()


@pytest.mark.parametrize("name", ["flakes", "glint"])
def test_a_drag_moves_the_sparkles_and_reset_brings_them_back(browser, name, tmp_path):
    first = opened(browser, MATERIALS[name], tmp_path)
    browser.find("[name=environment]").send_keys(Keys.HOME)  # its sparkles rightly stay
    before = browser.next_picture()
    ActionChains(browser.driver).drag_and_drop_by_offset(browser.find("canvas"), 30, 0).perform()
    after = browser.next_picture()
    assert min(sparkle(before).std(), sparkle(after).std()) > 0.02
    assert np.corrcoef(sparkle(before), sparkle(after))[0, 1] < 0.3
    browser.find("button").click()
    assert np.array_equal(browser.next_picture(), first)
    assert browser.errors() == []


@pytest.mark.parametrize("name", MATERIALS)
def test_every_slider_changes_the_picture(browser, name, tmp_path):
    before = opened(browser, MATERIALS[name], tmp_path)
    sliders = browser.driver.find_elements("css selector", "input")
    assert len(sliders) > 6
    for slider in sliders:
        # Each goes a little way, so that none hides the next one's effect.
        slider.send_keys(Keys.PAGE_UP if int(slider.get_property("value")) < 20 else Keys.PAGE_DOWN)
        after = browser.next_picture()
        assert np.abs(after - before).max() > 1.5 / 255, slider.get_attribute("name")
        before = after
    assert browser.errors() == []


def test_the_wheel_zooms_and_the_keys_move_the_light(browser, tmp_path):
    first = opened(browser, "gold", tmp_path)
    canvas, pixel = browser.find("canvas"), browser.find("#status").text
    canvas.send_keys(Keys.ARROW_LEFT)
    assert np.abs(browser.next_picture() - first).max() > 0.1
    ActionChains(browser.driver).scroll_from_origin(
        ScrollOrigin.from_element(canvas), 0, -50
    ).perform()
    browser.next_picture()
    assert (pixel, browser.find("#status").text) == (
        "A pixel is 0.0020 UV units.",
        "A pixel is 0.0016 UV units.",
    )


def test_a_name_stays_text_and_nothing_is_fetched(browser, tmp_path):
    gk.preset("gold").save(tmp_path / f"{MARKUP}.json")
    opened(browser, tmp_path / f"{MARKUP}.json", tmp_path)
    assert browser.find("h1").text == browser.driver.title == MARKUP
    assert browser.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.errors() == []


def test_a_fits_report_draws_its_paint_and_fetches_nothing(browser, tmp_path):
    np.save(tmp_path / f"{MARKUP}.npy", gk.simulate_flash(density=2e6, width=192, height=192))
    capture = gk.Capture.flash(tmp_path / f"{MARKUP}.npy", fov_deg=50)
    gk.fit(capture, model="flakes", progress=False).save(tmp_path)
    browser.open(tmp_path / "report.html")
    assert browser.driver.execute_script("return performance.getEntriesByType('resource')") == []
    frame = browser.find("iframe")
    browser.driver.execute_script("arguments[0].scrollIntoView()", frame)
    browser.driver.switch_to.frame(frame)
    assert sparkle(browser.next_picture()).std() > 0.02
    assert browser.find("h1").text == f"{MARKUP}.npy"
    assert browser.errors() == []


@pytest.mark.parametrize(
    ("fragment", "name"),
    [
        (lambda: viewer_fragment(MATERIALS["glint"], f"</iframe>{MARKUP}"), f"</iframe>{MARKUP}"),
        (MATERIALS["flakes"]._repr_html_, "DefaultLit"),
    ],
    ids=["fragment", "notebook"],
)
def test_the_fragment_draws_inside_a_page_that_it_cannot_reach(browser, fragment, name, tmp_path):
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    )
    head = f'<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="{policy}">'
    (tmp_path / "page.html").write_text(head + fragment(), "utf-8")
    browser.open(tmp_path / "page.html", (560, 1300))
    browser.driver.switch_to.frame(browser.find("iframe"))
    assert sparkle(browser.next_picture()).std() > 0.02
    assert browser.find("h1").text == name
    assert browser.driver.execute_script("return window.origin") == "null"
    assert browser.errors() == []
