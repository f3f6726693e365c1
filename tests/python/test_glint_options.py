"""The glint lobe's mean, its 2021 additions, and its cost controls."""

import numpy as np
import pytest
from oracles import assert_parity, glint_ndf

import glintkit as gk
from glintkit.bench import workloads

SAMPLES = workloads.scatter(400)
PLACE = SAMPLES["uv"], SAMPLES["footprint"]
UP = (0, 0, 1)


def slope_grid(reach, count):
    """Half vectors, the factor from D to the density over slope, and a step's area."""
    x, y = np.meshgrid(*[(np.arange(count) + 0.5) * 2 * reach / count - reach] * 2)
    half = np.stack([-x, -y, np.ones_like(x)], -1)
    return half, (1 + x * x + y * y) ** -2, (2 * reach / count) ** 2


@pytest.mark.parametrize("log_density", [0, 10, 13, 16, 20, 25, 30, 40])
def test_the_mean_over_uv_is_beckmann(device, log_density):
    half, to_slope, step = slope_grid(0.75, 36)
    lights = 2 * half / (half**2).sum(-1, keepdims=True) - UP
    uv = np.stack(np.meshgrid(*[np.arange(300) / 150] * 2), -1)
    glint = gk.Glint(alpha=(0.2, 0.25), log_density=log_density)
    mean = glint.grid_statistics(uv, [np.eye(2) / 300], lights, [UP], device=device).mean
    smooth = gk.Beckmann(alpha=glint.alpha).ndf(half, half)
    assert (np.abs(mean.reshape(smooth.shape) - smooth) * to_slope).sum() * step < 0.05


@pytest.mark.parametrize("width", [0, 0.02, 0.2])
@pytest.mark.parametrize("options", [{}, {"log_density": 11, "correlation": -0.7}], ids=str)
def test_one_footprints_distribution_is_normalised(device, options, width):
    half, to_slope, step = slope_grid(1.3, 700)
    glint, spread = gk.Glint(alpha=0.3, **options), np.eye(2) * width if width else None
    ndf = glint.ndf((0.3, 0.6), np.eye(2) / 500, half, half, slope_footprint=spread, device=device)
    assert (ndf * to_slope).sum() * step == pytest.approx(1, abs=3e-3)


@pytest.mark.parametrize(
    "options", [{"seed": 4_000_000_007}, {"correlation": 0.6}, {"level_bias": 1.3}], ids=str
)
def test_an_option_follows_its_definition(device, options):
    glint = gk.Glint(alpha=(0.3, 0.45), log_density=18, relative_area=0.7, **options)
    expected = np.array([glint_ndf(glint, *each) for each in zip(*SAMPLES.values(), strict=True)])
    assert_parity(glint.ndf(**SAMPLES, device=device), expected, glint.alpha)
    assert_parity(glint.ndf(**SAMPLES, log_density=18, device=device), expected, glint.alpha)


@pytest.mark.parametrize(
    "options",
    [{"seed": 77}, {"correlation": -0.4}, {"level_bias": 2.5}, {"fade_footprint": 1 / 700}],
    ids=str,
)
def test_every_kernel_takes_an_option(device, options):
    glint, axes = gk.Glint(alpha=0.3, **options), workloads.grid(1024)
    uv, footprints = axes["uv"][:96, :96], axes["footprints"]
    grid = glint.grid(uv, footprints, axes["lights"], axes["views"], device=device)[..., 3, 5]
    light, view = axes["lights"][3], axes["views"][5]
    assert_parity(grid, glint.ndf(uv[:, :, None], footprints, light, view, log_density=20), 0.3)
    frame = workloads.frame(2048, 1024)
    every = {name: array[::8, ::8] for name, array in frame.items()}
    expected = glint.ndf(**every, log_density=20, device="cpu")
    assert_parity(glint.ndf(**frame, device=device)[::8, ::8], expected, 0.3)


def test_seeds_give_unrelated_patterns():
    uv = np.random.default_rng(0).random((20_000, 2))
    patterns = [gk.Glint(alpha=0.3, seed=n).ndf(uv, np.eye(2) / 512, UP, UP) for n in (0, 1, 2, 3)]
    assert np.abs(np.corrcoef(patterns) - np.eye(4)).max() < 0.05


def test_a_slope_filter_of_no_width_changes_nothing(device):
    glint = gk.Glint(alpha=0.3, log_density=15)
    filtered = glint.ndf(**SAMPLES, slope_footprint=np.zeros((2, 2)), device=device)
    assert_parity(filtered, glint.ndf(**SAMPLES), 0.3)


def test_a_zoom_has_no_jump(device):
    """A jump would stay as large when the steps shrink, here to a 4,096th of a level."""
    sizes = 2 ** np.arange(-12, -4, 1 / 4096)
    uv = np.random.default_rng(0).random((24, 1, 2))
    footprints = sizes[:, None, None] * np.array([(1.6, 0.4), (-0.2, 0.9)])
    for glint in (gk.Glint(alpha=0.3), gk.Glint(alpha=0.3, level_bias=0.6, fade_footprint=2**-8)):
        values = glint.ndf(uv, footprints, (0.2, 0.1, 1), UP, device=device)
        assert np.ptp(values, axis=1).min() > 0.3 * values.mean()
        assert np.abs(np.diff(values)).max() < 0.005 * values.mean()


def test_glints_fade_beyond_the_footprint(device):
    glint, uv = gk.Glint(alpha=0.3, log_density=12, relative_area=0.5), PLACE[0]
    faded = glint.replace(fade_footprint=0.01)
    near, far = (faded.ndf(uv, np.eye(2) * size, UP, UP, device=device) for size in (0.01, 0.04))
    assert_parity(near, glint.ndf(uv, np.eye(2) * 0.01, UP, UP), 0.3)
    np.testing.assert_allclose(far, 0.5 / (np.pi * 0.09), rtol=1e-5)


def test_the_diagnosis_counts_the_cells_under_each_ellipse(device):
    uv, turn = np.random.default_rng(0).random((50, 2)), np.array([(0.8, 0.6), (-0.6, 0.8)])
    footprint = np.diag([3.3, 1.3]) @ turn / 256
    found = gk.Glint(alpha=0.3).diagnose(uv, footprint, device=device)
    np.testing.assert_allclose(found.level, 7 + np.log2(1.3), rtol=1e-5)
    np.testing.assert_allclose(found.radii[0], np.hypot((3.3, 1.3), 1) / 256, rtol=1e-4)
    np.testing.assert_allclose(found.angle_deg, np.degrees(np.arctan2(0.6, 0.8)), rtol=1e-4)
    cells, count = np.stack(np.meshgrid(*[np.arange(-6, 7)] * 2), -1).reshape(-1, 2), 0
    for scale in (256, 128):
        offsets = cells - ((uv * scale - 0.5) % 1)[:, None]
        inverse = np.linalg.inv(scale**2 * footprint.T @ footprint + np.eye(2))
        count += (np.einsum("nci,ij,ncj->nc", offsets, inverse, offsets) < 1).sum(1)
    np.testing.assert_array_equal(found.cells, count)


@pytest.mark.parametrize(
    "control", [{"max_anisotropy": 2}, {"level_bias": 1}, {"fade_footprint": 2**-11}], ids=str
)
def test_each_cost_control_visits_fewer_cells(device, control):
    glint = gk.Glint(alpha=0.3)
    usual, fewer = (
        g.diagnose(*PLACE, device=device).cells for g in (glint, glint.replace(**control))
    )
    assert fewer.mean() < 0.9 * usual.mean()


def test_the_slope_plot_shows_a_density_and_its_mean():
    figure = gk.Glint(alpha=(0.2, 0.3), log_density=14).plot_slopes(footprint=1 / 300)
    own, mean = (axes.images[0].get_array() for axes in figure.axes[:2])
    assert mean.max() == pytest.approx(1 / (np.pi * 0.06), rel=1e-4)
    assert own.max() > 3 * mean.max()
    assert own.sum() == pytest.approx(mean.sum(), rel=0.02)


@pytest.mark.parametrize(
    "bad",
    [{"seed": -1}, {"seed": 0.5}, {"correlation": 1}, {"level_bias": -1}, {"fade_footprint": 0}],
    ids=str,
)
def test_a_bad_option_is_named(bad):
    ((name, value),) = bad.items()
    with pytest.raises(ValueError, match=f"{name} is {value}"):
        gk.Glint(alpha=0.3, **bad)
