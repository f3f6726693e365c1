"""Each sampler against its own density."""

import numpy as np
import pytest
from oracles import hemisphere, unit
from scipy import stats

import glintkit as gk

COUNT, RINGS, SPOKES, FINE = 400_000, 24, 32, 32
PLACE = (0.31, 0.77), np.array([(1, 0.3), (-0.2, 0.6)]) / 400
VIEWS = [(0, 0, 1), (0.5, -0.3, 0.6), (1, 0.4, 0.12)]
LOBES = [
    gk.GGX(alpha=0.1),
    gk.GGX(alpha=(0.2, 0.8)),
    gk.Beckmann(alpha=0.15),
    gk.Beckmann(alpha=(0.7, 0.25)),
    gk.Glint(alpha=0.4, log_density=10),
    gk.Glint(alpha=(0.2, 0.5), log_density=17, relative_area=0.4, correlation=0.5),
    gk.Glint(alpha=0.3, log_density=34),
    gk.Glint(alpha=0.3, log_density=14, lut="chermain2020"),
    gk.Flakes(alpha=0.2, tail=0),
    gk.Flakes(alpha=(0.15, 0.5), tail=0.6, density=1e6),
    gk.Flakes(alpha=0.1, tail=2),
    gk.DefaultLit(alpha=(0.2, 0.6), direction_deg=30, metallic=1),
]
LAYERS = {"base_color": (0.5, 0.2, 0.1), "coat": 1, "coat_alpha": 0.1, "fuzz": 0.5}
MATERIALS = [
    gk.CookTorrance(alpha=(0.2, 0.6), direction_deg=30, **LAYERS),
    gk.DefaultLit(glint=LOBES[5], metallic=0.6, **LAYERS),
    gk.Paint(glint=LOBES[9], flake_color=(0.2, 0.4, 0.9), direction_deg=-50, **LAYERS),
]
SAMPLERS = LOBES + MATERIALS


def chi_square(sampler, density, view, device):
    """The p-value, and the pdf's integral. Bins are over half vectors, which follows the lobe."""
    view = unit(view)
    random = np.random.default_rng(0).random((COUNT, 3))
    lights = sampler.sample(*PLACE, view, random, device=device)
    np.testing.assert_allclose(np.linalg.norm(lights, axis=1), 1, atol=1e-4)
    drawn = unit(lights + view)
    places = np.sqrt(np.arccos(drawn[:, 2]) / (np.pi / 2)), np.arctan2(drawn[:, 1], drawn[:, 0])
    observed = np.histogram2d(*places, (RINGS, SPOKES), ((0, 1), (-np.pi, np.pi)))[0]

    root, turn = ((np.arange(n * FINE) + 0.5) / (n * FINE) for n in (RINGS, SPOKES))
    theta, phi = np.meshgrid(root**2 * np.pi / 2, (2 * turn - 1) * np.pi, indexing="ij")
    h = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)
    cosine = np.maximum(h @ view, 0)
    pdf = density.pdf(*PLACE, 2 * cosine[..., None] * h - view, view, device=device)
    mass = pdf * 4 * cosine * np.sin(theta) * root[:, None] * 2 * np.pi**2 / theta.size
    expected = COUNT * mass.reshape(RINGS, FINE, SPOKES, FINE).sum((1, 3))

    is_full = expected >= 10
    observed, expected = (np.append(x[is_full], x[~is_full].sum()) for x in (observed, expected))
    statistic = ((observed - expected) ** 2 / np.maximum(expected, 1)).sum()
    return stats.chi2.sf(statistic, len(expected) - 1), mass.sum()


@pytest.mark.parametrize("view", VIEWS, ids=str)
@pytest.mark.parametrize("lobe", SAMPLERS, ids=repr)
def test_samples_follow_the_pdf(device, lobe, view):
    p_value, integral = chi_square(lobe, lobe, view, device)
    assert integral == pytest.approx(1, abs=2e-3)
    assert p_value > 0.01 / (len(SAMPLERS) * len(VIEWS))


@pytest.mark.parametrize(
    ("lobe", "change"),
    [
        (LOBES[0], {"alpha": 0.103}),
        (LOBES[5], {"seed": 1}),
        (LOBES[9], {"tail": 0.65}),
        (MATERIALS[2], {"coat": 0.6}),
    ],
)
def test_that_test_tells_lobes_apart(lobe, change):
    assert chi_square(lobe, lobe.replace(**change), VIEWS[1], "cpu")[0] < 1e-9


@pytest.mark.parametrize("lobe", [LOBES[1], LOBES[3], LOBES[5]], ids=repr)
def test_sampling_gives_the_albedo_with_little_noise(device, lobe):
    view, random = VIEWS[1], np.random.default_rng(1).random((50_000, 3))
    lights = lobe.sample(*PLACE, view, random, device=device)
    brdf, pdf = (call(*PLACE, lights, view, device=device) for call in (lobe.brdf, lobe.pdf))
    weights = brdf * lights[:, 2] / pdf
    light, solid_angle = hemisphere(600, 1200)
    exact = (lobe.brdf(*PLACE, light, view) * light[..., 2] * solid_angle).sum()
    assert weights.mean() == pytest.approx(exact, rel=0.01)
    assert weights.max() < 1.5


@pytest.mark.parametrize("material", [*MATERIALS[:2], MATERIALS[2].replace(sparkle=0)], ids=repr)
def test_sampling_gives_a_whole_materials_albedo(device, material):
    view, random = VIEWS[1], np.random.default_rng(1).random((100_000, 3))
    lights = material.sample(*PLACE, view, random, device=device)
    brdf, pdf = (f(*PLACE, lights, view, device=device) for f in (material.brdf, material.pdf))
    weights = brdf * (lights[:, 2] / pdf)[:, None]
    light, solid_angle = hemisphere(400, 800)
    exact = np.tensordot(light[..., 2] * solid_angle, material.brdf(*PLACE, light, view), 2)
    np.testing.assert_allclose(weights.mean(0, float), exact, rtol=0.01)
    assert weights.max() < 3


@pytest.mark.parametrize("lobe", SAMPLERS, ids=repr)
def test_the_edges_of_the_random_cube(device, lobe):
    corners = np.stack(np.meshgrid(*[[0, 0.5, 1]] * 3), -1)
    assert np.isfinite(lobe.sample(*PLACE, VIEWS[1], corners, device=device)).all()
    assert not lobe.sample(*PLACE, (0, 1, -0.1), corners, device=device).any()
    assert np.isnan(lobe.sample(*PLACE, VIEWS[1], (0.5, 1.5, 0.5), device=device)).all()


def test_an_empty_footprint_gives_no_light(device):
    glint = gk.Glint(alpha=0.3, relative_area=1e-9)
    assert not glint.sample(*PLACE, VIEWS[1], (0.2, 0.4, 0.6), device=device).any()
    assert glint.pdf(*PLACE, (0, 0, 1), (0, 0, 1), device=device) == 0
