"""Comparisons of two fits."""

import copy
import itertools

import pytest
from command import ROOT
from flake_families import at_pixel_sizes, flakes
from simulated_captures import flash_photograph

import glintkit as gk

SCENE = {"alpha": 0.2, "tail": 0.5, "size_spread": 0.5, "coat": None}


def fitted(alpha=0.2, log_density=18, seed=0):
    glint = gk.Glint(alpha=alpha, log_density=log_density)
    pixels = flash_photograph(glint, 50, size=256, seed=seed)
    return gk.fit(gk.Capture.flash(pixels, fov_deg=50, width_mm=100), model="glint")


@pytest.fixture(scope="module")
def sizes():
    """Fits of the same flakes, at pixels of one size and of twice that."""
    captures, _ = at_pixel_sizes(1, 256, (1, 2), lit=1, **SCENE)
    return [gk.fit(capture) for capture in captures]


def edited(result, photograph=(), without=(), **changes):
    record = copy.deepcopy(result.to_dict()) | changes
    record["geometry"][0].update(photograph)
    for name in without:
        del record["parameters"][name]
    return gk.FitResult(record, None)


def verdicts(first, second):
    return {name: each.differs for name, each in gk.compare(first, second).parameters.items()}


def test_glints_differences_are_found_and_seldom_invented():
    standard, *alike = (fitted(seed=seed) for seed in range(5))
    assert verdicts(standard, fitted(0.22))["alpha"]
    assert verdicts(standard, fitted(0.2, 19))["log_density_per_mm2"]
    assert sum(gk.compare(*pair).differs for pair in itertools.combinations(alike, 2)) <= 2


def test_flakes_are_compared_across_pixel_sizes_without_their_photographs(sizes, tmp_path):
    for name, result in zip("ab", sizes, strict=True):
        result.save(tmp_path / name, report=False)
    rows = gk.compare(tmp_path / "a", tmp_path / "b").parameters
    for name in ("flakes_per_mm2", "flakes.alpha", "flakes.tail"):
        assert rows[name].differs is False
    assert "flakes.glint_angle_deg" not in rows  # which was assumed
    assert rows["log_density_per_mm2"].differs is None
    assert "0.3" in rows["log_density_per_mm2"].note
    assert "one pixel size" in rows["log_density_per_mm2"].note


def test_counts_are_told_apart():
    first, second = (gk.fit(flakes(1, 256, lit=lit, **SCENE)[0], model="flakes") for lit in (1, 2))
    found = verdicts(first, second)
    assert (found["flakes_per_mm2"], found["flakes.alpha"]) == (True, False)
    assert "alpha" not in found


def test_without_a_count_density_is_compared_per_square_millimetre(sizes):
    def without_count(uv_size_mm):
        return edited(sizes[0], {"uv_size_mm": uv_size_mm}, ["flakes_per_mm2"])

    name, density = "flakes.density_per_mm2", sizes[0].flakes["density"].value
    row = gk.compare(without_count(80), without_count(800)).parameters[name]
    assert (row.first.value, row.second.value) == pytest.approx((density / 6400, density / 640_000))
    assert row.differs
    rows = gk.compare(without_count(80), without_count(None)).parameters
    for row in (rows[name], rows["log_density_per_mm2"]):
        assert (row.differs, "need a scale" in row.note) == (None, True)


def test_another_lut_or_field_of_view_stops_only_the_glints_comparison(sizes):
    one = sizes[0]
    others = {
        "different LUTs": edited(one, lut=gk.bake_lut("chermain2020").describe()),
        "field of view": edited(one, {"fov_deg": 20}),
    }
    assert set(verdicts(one, one).values()) == {False}
    for cause, other in others.items():
        rows = gk.compare(one, other).parameters
        stopped = [name for name, row in rows.items() if row.differs is None]
        assert stopped == ["alpha", "log_density_per_mm2"]
        assert cause in rows["alpha"].note


def test_a_fit_of_format_1_says_what_it_lacks(sizes):
    rows = gk.compare(sizes[0], ROOT / "tests/data/released/ea24b63/fit").parameters
    assert rows["flakes_per_mm2"].differs is not None
    assert rows["flakes.alpha"].differs is None
    assert "the second is of format 1" in rows["flakes.alpha"].note


def test_colour_and_the_absence_of_flakes_are_seen():
    blue = gk.simulate_flash(width=128, height=128)
    smooth = gk.simulate_flash(width=128, height=128, log_density=100)
    first, red, plain = (
        gk.fit(gk.Capture.flash(pixels, fov_deg=50)) for pixels in (blue, blue[..., ::-1], smooth)
    )
    assert verdicts(first, red)["base_red"]
    assert verdicts(first, plain)["sparkle"]
    assert verdicts(edited(first, status="not_flakes"), first)["sparkle"]
