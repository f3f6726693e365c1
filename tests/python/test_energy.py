"""The white furnace: what a material reflects of light from all around."""

import numpy as np
import pytest
from oracles import hemisphere, unit

import glintkit as gk

COSINES = np.array([1, 0.8, 0.5, 0.25, 0.1, 0.03])
VIEWS = np.stack([0.8 * np.sqrt(1 - COSINES**2), 0.6 * np.sqrt(1 - COSINES**2), COSINES], -1)
MASKINGS = ["smith", "smith_approximate", "schlick_ggx", "v_cavity"]


def albedo(material, device):
    """By quadrature over half vectors, crowded at the normal. A point shows a glint's mean."""
    steps = (np.arange(400) + 0.5) / 400
    theta, phi = np.meshgrid(steps**2 * np.pi / 2, (np.arange(256) + 0.5) * np.pi / 128)
    h = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)
    solid_angle = np.sin(theta) * steps * np.pi / 400 * np.pi / 128
    found = []
    for view in VIEWS:
        cosine = h @ view
        light = 2 * cosine[..., None] * h - view
        brdf = material.brdf((0, 0), np.zeros((2, 2)), light, view, device=device)
        found.append(np.tensordot(light[..., 2] * 4 * cosine * solid_angle, brdf, 2))
    return np.array(found)


@pytest.mark.parametrize("roughness", [0.15, 0.53, 1, (0.3, 0.8)], ids=str)
@pytest.mark.parametrize("masking", MASKINGS)
@pytest.mark.parametrize("metallic", [0, 1])
def test_compensation_makes_white_vanish(device, metallic, masking, roughness):
    kind = gk.CookTorrance if masking == "schlick_ggx" else gk.DefaultLit
    white = kind(base_color=1, metallic=metallic, roughness=roughness, masking=masking)
    found = albedo(white.replace(energy_compensation=True), device)
    np.testing.assert_allclose(found, 1, atol=0.01)


@pytest.mark.parametrize("metallic", [0, 1])
@pytest.mark.parametrize(
    "lobe", [{"alpha": 0.7}, {"alpha": (0.2, 0.9)}, {"alpha": 0.5, "correlation": 0.6}], ids=str
)
def test_compensation_serves_glints(device, metallic, lobe):
    white = gk.DefaultLit(base_color=1, metallic=metallic, glint=gk.Glint(**lobe))
    found = albedo(white.replace(energy_compensation=True), device)
    np.testing.assert_allclose(found, 1, atol=0.01)


@pytest.mark.parametrize("metallic", [0, 1])
@pytest.mark.parametrize(
    ("alpha", "tail"), [(0.7, 0), (0.1, 1), ((0.2, 0.9), 1), (0.4, 2)], ids=str
)
def test_compensation_serves_flakes(device, metallic, alpha, tail):
    white = gk.DefaultLit(base_color=1, metallic=metallic, glint=gk.Flakes(alpha=alpha, tail=tail))
    found = albedo(white.replace(energy_compensation=True), device)
    np.testing.assert_allclose(found, 1, atol=0.01)


@pytest.mark.parametrize("density", [1e7, 1e10])
def test_sparkling_flakes_reflect_what_their_mean_does(device, density):
    lobe, rng = gk.Flakes(alpha=0.4, density=density, size_spread=0.5), np.random.default_rng(0)
    place, view = (rng.random((200_000, 2)) * 9, np.eye(2) / 100), VIEWS[2]
    lights = lobe.sample(*place, view, rng.random((200_000, 3)), device=device)
    brdf, pdf = (call(*place, lights, view, device=device) for call in (lobe.brdf, lobe.pdf))
    whole = lobe.split_albedo(view, device=device).sum()
    assert (brdf * lights[:, 2] / pdf).mean() == pytest.approx(whole, rel=0.02)
    assert whole < 1


@pytest.mark.parametrize("masking", MASKINGS)
def test_a_rough_lobe_loses_energy_without_it(device, masking):
    lobe = gk.GGX(roughness=0.9, masking=masking)
    found = albedo(lobe, device)
    assert found.max() <= 1
    assert found[0] < 0.7
    np.testing.assert_allclose(lobe.split_albedo(VIEWS, device=device).sum(1), found, atol=2e-3)


@pytest.mark.parametrize(
    ("lobe", "f0"),
    [
        (gk.Beckmann(alpha=(0.2, 0.5), f0=0.3), 0.3),
        (gk.Glint(alpha=0.4, relative_area=0.3), 1),
        (gk.Flakes(alpha=(0.2, 0.5), tail=1.5), 1),
    ],
)
def test_the_split_albedo_gives_any_f0(device, lobe, f0):
    split = lobe.split_albedo(VIEWS, device=device)
    np.testing.assert_allclose(split @ (f0, 1), albedo(lobe, device), atol=2e-3)


@pytest.mark.parametrize("alpha", [0.01, 0.1, 0.2, 0.3, 1])
def test_fuzz_never_gains_energy(device, alpha):
    light, solid_angle = hemisphere()
    views = unit([(1, 0, z) for z in (1e-4, 0.05, 0.5, 100)])
    brdf = gk.Fuzz(alpha=alpha).grid(light, views, "brdf", device=device)
    found = (light[..., 2] * solid_angle).ravel() @ brdf
    assert found.max() <= 1
    assert found[0] > (0.97 if alpha < 0.21 else 0.6)
