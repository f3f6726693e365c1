"""Flakes have the statistics of a Poisson process, and no pattern."""

import numpy as np
import pytest
from flake_check import Check, correlation, drawn_one_by_one, shrunk
from flake_images import Plane, pixel_axes, tailed_ndf, tilted
from oracles import unit, upper_directions
from scipy import fft
from scipy.ndimage import gaussian_filter

import glintkit as gk
from glintkit.bench.workloads import scatter

COUNTS = [0.03, 0.5, 8]  # lit in a pixel: single flakes, both, and grain
SHAPES = ["round", "hexagonal", "irregular"]


@pytest.mark.parametrize("tail", [0, 1e-4, 0.02, 0.6, 1, 2])
def test_a_point_shows_the_mean_lobe(device, tail):
    light, view = upper_directions(2000, 0), upper_directions(2000, 1)
    lobe = gk.Flakes(alpha=(0.2, 0.5), tail=tail)
    ours = lobe.ndf((0.3, 0.7), np.zeros((2, 2)), light, view, device=device)
    expected = tailed_ndf(lobe.alpha, tail, unit(light + view))
    np.testing.assert_allclose(ours, expected, rtol=2e-4, atol=1e-20)


@pytest.mark.parametrize(("tail", "smooth"), [(0, gk.Beckmann), (1, gk.GGX)])
def test_without_sparkle_it_is_a_smooth_lobe(device, tail, smooth):
    pair = upper_directions(2000, 0), upper_directions(2000, 1)
    lobe = gk.Flakes(alpha=(0.2, 0.5), tail=tail, sparkle=0)
    ours = lobe.brdf((0.3, 0.7), pixel_axes(), *pair, device=device)
    expected = smooth(alpha=(0.2, 0.5), masking="v_cavity").brdf(*pair, device=device)
    np.testing.assert_allclose(ours, expected, rtol=2e-4, atol=1e-20)


@pytest.mark.parametrize("density", [1e7, 1e9])
def test_sparkle_is_reciprocal(device, density):
    """The last bit of h moves a flake's steep flank, so an error counts against the mean too."""
    lobe = gk.Flakes(alpha=(0.3, 0.4), tail=0.6, density=density)
    uv, footprint, light, view = scatter(20_000).values()
    there = lobe.brdf(uv, footprint, light, view, device=device)
    back = lobe.brdf(uv, footprint, view, light, device=device)
    mean = lobe.brdf(uv, 0 * footprint, light, view, device=device)
    assert np.quantile(np.abs(there - back) / (there + mean), 0.999) < 1e-4
    assert (there / mean).std() > 1


def test_sparkle_is_the_flakes_share(device):
    whole, part = (Plane(0.5, parameters={"sparkle": s}).image(64, device) for s in (1, 0.3))
    np.testing.assert_allclose(part, 0.7 + 0.3 * whole, rtol=1e-5)


@pytest.mark.parametrize("part", ["statistics", "continuity"])
def test_they_match_flakes_drawn_one_by_one(device, part):
    rows = getattr(Check(gk.Flakes, device), part)()
    assert [row for row in rows if not row[1] <= row[2]] == []


@pytest.mark.parametrize("lit", [0.1, 0.7, 4])
@pytest.mark.parametrize(
    ("parameters", "tilt", "pixel"),
    [
        ({"alpha": 0.05, "tail": 0, "glint_angle_deg": 0.2}, 0.08, 3e-6),
        ({"alpha": (0.1, 0.6), "tail": 0.5, "glint_angle_deg": 2}, 0.3, 0.021),
        ({"alpha": 0.9, "tail": 2, "glint_angle_deg": 6}, 1.2, 1.7),
        ({"alpha": 0.2, "size_spread": 0.6}, 0, 1 / 700),
    ],
    ids=["narrow", "anisotropic", "wide", "on the normal"],
)
def test_only_the_lit_count_and_the_spread_set_the_variance(device, parameters, tilt, pixel, lit):
    plane = Plane(lit, pixel_axes(pixel, angle=0.2), parameters, tilt, origin=0)
    truth = drawn_one_by_one(lit, plane.lobe.size_spread, 384, np.random.default_rng(0))
    ours, truth = (gaussian_filter(image, 1) for image in (plane.image(384, device), truth))
    assert ours.mean() == pytest.approx(1, abs=0.04)
    assert abs(np.log(ours.var() / truth.var())) < 0.25


def test_the_mean_holds_on_and_between_all_levels(device):
    uv = np.random.default_rng(0).uniform(-1000, 1000, (60_000, 2))
    for octaves in np.arange(0, 12, 0.7):
        plane = Plane(0.2 * 4**octaves, pixel_axes(2 ** (octaves - 14), 1.5, 0.4))
        factor = plane.factor(uv * 2 ** (octaves - 14), device)
        assert factor.mean() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("radius", [0.4, 1.5, 6], ids="{} pixels".format)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_close_up_keeps_the_mean(device, shape, radius):
    axes = pixel_axes(1e-4, 1.3, 0.3)
    plane = Plane(0.03 / radius**2, axes, {"shape": shape, "diameter": 2e-4 * radius})
    uv = np.random.default_rng(0).uniform(-3, 3, (400_000, 2))
    factor = plane.factor(uv, device)
    assert factor.mean() == pytest.approx(1, abs=0.04)
    assert factor.var() > 1


@pytest.mark.parametrize("shape", SHAPES)
def test_a_close_up_shows_flat_flakes_of_their_diameter(device, shape):
    """A flake's area takes the place of the pixel's in the variance."""
    parameters = {"shape": shape, "diameter": 4e-3, "size_spread": 0}
    plane = Plane(2e-5, pixel_axes(1e-4), parameters)
    uv = np.random.default_rng(0).uniform(-10, 10, (300_000, 2))
    here, beside = (plane.factor(uv + step, device) for step in (0, 5e-5))
    assert here.var() == pytest.approx(1 / (2e-5 * np.pi * 20**2), rel=0.15)
    assert np.isclose(here, beside, rtol=1e-3)[here > 0].mean() > 0.7


@pytest.mark.parametrize("shape", SHAPES)
def test_a_flakes_rim_is_never_negative(device, shape):
    lobe = gk.Flakes(alpha=0.3, diameter=2e-4, shape=shape)
    assert lobe.ndf(**scatter(200_000), device=device).min() >= 0


def test_the_far_ends_of_every_range_are_finite_and_not_negative(device):
    rng, count = np.random.default_rng(0), 100_000

    def powers(low, high, *shape):
        return 10 ** rng.uniform(low, high, (count, *shape))

    arrays = {
        "uv": rng.normal(size=(count, 2)) * powers(-10, 12, 1),
        "footprint": rng.normal(size=(count, 2, 2)) * powers(-20, 12, 1, 1) * powers(-7, 0, 2, 1),
        "light": rng.normal(size=(count, 3)) * powers(-6, 0, 3),
        "view": rng.normal(size=(count, 3)) * powers(-6, 0, 3),
        "alpha": powers(-5, 0),
        "density": powers(-10, 20) * (rng.random(count) < 0.95),
        "tail": rng.uniform(-0.5, 2.5, count).clip(0, 2),
        "glint_angle_deg": powers(-1.3, 1.47),
        "diameter": powers(-12, 2) * (rng.random(count) < 0.5),
    }
    for spread in (0, 5):
        lobe = gk.Flakes(alpha=0.3, size_spread=spread)
        for call in (lobe.ndf, gk.Paint(glint=lobe, sparkle_tint=1).brdf):
            values = call(**arrays, device=device)
            assert np.all(np.isfinite(values) & (values >= 0))


def autocorrelation(image):
    """At every shift, wrapping round, with 0 for the shifts that the filter itself correlates."""
    found = fft.irfft2(np.abs(fft.rfft2(image - image.mean())) ** 2, image.shape)
    found /= found[0, 0]
    found[np.ix_(*[range(-5, 6)] * 2)] = 0
    return found


def highest_peak(image):
    """Of the power spectrum, over its surroundings. Noise passes t with the chance exp(-t)."""
    window = np.outer(*map(np.hanning, image.shape))
    power = np.abs(fft.fft2((image - image.mean()) * window)) ** 2
    return (power / gaussian_filter(power, 12, mode="wrap")).max()


@pytest.mark.parametrize("lit", COUNTS)
@pytest.mark.parametrize("turn", [0, np.pi / 2, np.pi / 4], ids=["u", "v", "diagonal"])
def test_nothing_repeats_within_16384_pixels(device, lit, turn):
    plane = Plane(lit, pixel_axes(angle=turn), {"size_spread": 0})
    assert np.abs(autocorrelation(plane.factor(plane.uv(32_768, 16), device))).max() < 0.05


@pytest.mark.parametrize("lit", COUNTS)
@pytest.mark.parametrize(
    "axes",
    [pixel_axes(1 / 1024), pixel_axes(angle=0.3), pixel_axes(ratio=16, angle=0.5)],
    ids=["aligned", "turned", "16:1"],
)
def test_no_lattice_shows_in_an_image_or_in_the_mean_over_lights(device, lit, axes):
    plane = Plane(lit, axes, {"alpha": 1, "size_spread": 0.3, "glint_angle_deg": 0.5})
    halves = unit(np.random.default_rng(0).uniform((-0.3, -0.3, 1), (0.3, 0.3, 1), (64, 3)))
    assert highest_peak(plane.image(256, device)) < 20
    mean = plane.factor(plane.uv(128)[:, :, None], device, halves).mean(-1)
    assert highest_peak(mean) < 20
    # Each light has flakes of its own.
    assert mean.var() * 64 == pytest.approx(plane.image(256, device).var(), rel=0.3)


def test_those_measures_find_a_faint_lattice_and_a_repeat():
    noise = drawn_one_by_one(0.5, 0.3, 256, np.random.default_rng(0))
    assert highest_peak(noise) < 20 < highest_peak(noise * (1 + 0.1 * np.cos(np.arange(256))))
    assert autocorrelation(np.c_[noise, noise[:, :99]]).max() > 0.2


@pytest.mark.parametrize("lit", COUNTS)
def test_seeds_are_unrelated_at_every_shift(device, lit):
    planes = (
        Plane(lit, parameters={"seed": seed, "size_spread": 0.3})
        for seed in (0, 1, 2, 1549, 65_536, 2**31, 2**32 - 1)
    )
    images = [plane.image(256, device) for plane in planes]
    spectra = [fft.rfft2((image - image.mean()) / image.std()) for image in images]
    for n, one in enumerate(spectra):
        for other in spectra[:n]:
            assert np.abs(fft.irfft2(one * other.conj())).max() / 256**2 < 0.05


@pytest.mark.parametrize("lit", [0.1, *COUNTS[1:]])
@pytest.mark.parametrize(
    ("origin", "pixel"), [(-0.2, 1e-3), ((-512, 512), 1e-3), (-65_536, 0.1), (1e7, 13)], ids=str
)
def test_far_and_negative_uvs_sparkle_alike(device, lit, origin, pixel):
    near, far = (
        Plane(lit, pixel_axes(pixel), {"size_spread": 0.3}, origin=each).image(384, device)
        for each in (0.137, origin)
    )
    assert far.mean() == pytest.approx(1, abs=0.04)
    assert far.var() == pytest.approx(near.var(), rel=0.1)
    assert abs(correlation(near, far)) < 0.03


@pytest.mark.parametrize("lit", [0.1, 8])
def test_a_larger_light_is_a_larger_glint_angle(device, lit):
    plane = Plane(lit)
    wider = plane.lobe.replace(glint_angle_deg=np.hypot(1, 6 / 2))
    samples = plane.uv(64), plane.axes, plane.half, plane.half
    ours = plane.lobe.ndf(*samples, light_radius_deg=6, device=device)
    np.testing.assert_allclose(ours, wider.ndf(*samples, device=device), rtol=1e-2, atol=1e-3)


def test_a_slope_footprint_keeps_the_mean_and_lights_more_flakes(device):
    plane = Plane(0.1, parameters={"size_spread": 0.3})
    sharp, none, blurred = (
        plane.image(384, device, slope_footprint=spread)
        for spread in (None, np.zeros((2, 2)), np.eye(2) * 0.05)
    )
    np.testing.assert_allclose(none, sharp, rtol=1e-2, atol=1e-2)
    assert blurred.mean() == pytest.approx(1, abs=0.04)
    # The bump's variance along an axis is 1.8 angle² / 8, and the filter adds 0.05² / 8.
    more = 1 + 0.05**2 / (1.8 * np.radians(1) ** 2)
    assert shrunk(blurred, 8).var() * more == pytest.approx(shrunk(sharp, 8).var(), rel=0.25)


def test_each_flake_is_lit_over_its_glint_angle(device):
    """As the half vector turns, the correlation follows that of the bump with itself."""
    plane, angle = Plane(0.1, parameters={"size_spread": 0.3}), np.radians(1)
    x, y = np.meshgrid(*[np.linspace(-3, 3, 301)] * 2)
    still = plane.image(384, device)
    for turn in (0.3, 0.7, 1.2):
        here, there = (np.clip(1 - ((x - t) ** 2 + y**2) / 1.8, 0, 1) ** 2 for t in (0, turn))
        moved = plane.image(384, device, half=tilted(plane.tilt + turn * angle))
        expected = (here * there).sum() / (here**2).sum()
        assert correlation(still, moved) == pytest.approx(expected, abs=0.05)
