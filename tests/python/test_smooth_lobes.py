import math

import numpy as np
import pytest
from oracles import hemisphere, unit, upper_directions

import glintkit as gk

LOBES = [gk.GGX, gk.Beckmann]


@pytest.mark.parametrize(
    "lobe",
    [
        *(kind(alpha=alpha) for kind in LOBES for alpha in (0.05, 0.4, 1, (0.1, 0.5))),
        *(gk.Fuzz(alpha=alpha) for alpha in (0.05, 0.4, 1)),
    ],
    ids=repr,
)
def test_projected_area_is_one(device, lobe):
    h, solid_angle = hemisphere()
    area = (lobe.ndf(h, h, device=device) * h[..., 2] * solid_angle).sum()
    assert area == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("lobe", LOBES)
def test_the_brdf_follows_heitz_2014(device, lobe):
    alpha, f0 = np.array([0.25, 0.6]), np.array([0.9, 0.5, 0.04])
    light, view = upper_directions(3000, 0), upper_directions(3000, 1)
    h = unit(light + view)

    def smith_lambda(w):
        a = w[:, 2] / np.linalg.norm(w[:, :2] * alpha, axis=1)
        if lobe is gk.GGX:
            return (np.sqrt(1 + a**-2) - 1) / 2
        return (np.exp(-a * a) / (a * math.sqrt(math.pi)) - np.vectorize(math.erfc)(a)) / 2

    slope2 = ((h[:, :2] / h[:, 2:] / alpha) ** 2).sum(1)
    shape = (1 + slope2) ** -2 if lobe is gk.GGX else np.exp(-slope2)
    masking = 1 / (1 + smith_lambda(light) + smith_lambda(view))
    bare = shape / (np.pi * alpha.prod() * h[:, 2] ** 4) * masking / (4 * light[:, 2] * view[:, 2])
    fresnel = f0 + (1 - f0) * (1 - (view * h).sum(1, keepdims=True)) ** 5
    ours = lobe(alpha=alpha, f0=f0).brdf(light, view, device=device)
    np.testing.assert_allclose(ours, bare[:, None] * fresnel, rtol=1e-4, atol=1e-12)


def test_ggx_albedo_matches_cycles(device, shared):
    table = np.loadtxt(shared / "reference" / "ggx_albedo_cycles.txt")
    steps = np.arange(1, 32) / 31
    views = np.stack([np.sqrt(1 - steps**2), 0 * steps, steps], -1)
    sampled = gk.GGX(alpha=1).split_albedo(views[:, None], roughness=steps, device=device)
    assert np.abs(sampled.sum(-1) - table[1:, 1:]).max() < 1e-3
    light, solid_angle = hemisphere()
    for y, x in [(31, 10), (20, 16), (8, 24), (15, 31)]:
        brdf = gk.GGX(roughness=x / 31).brdf(light, views[y - 1], device=device)
        assert (brdf * light[..., 2] * solid_angle).sum() == pytest.approx(table[y, x], abs=1e-3)


@pytest.mark.parametrize("alpha", [(0.05, 0.05), (0.4, 0.4), (1, 1), (0.1, 0.6)])
@pytest.mark.parametrize("lobe", LOBES)
def test_d_and_g1_match_mitsuba(device, lobe, alpha):
    mi = pytest.importorskip("mitsuba")
    mi.set_variant("scalar_rgb")
    kind = mi.MicrofacetType.GGX if lobe is gk.GGX else mi.MicrofacetType.Beckmann
    theirs, ours = mi.MicrofacetDistribution(kind, *alpha), lobe(alpha=alpha)
    views = upper_directions(300, 0)
    normals = unit(views * (*alpha, 1))
    d = [theirs.eval(mi.Vector3f(h)) for h in normals]
    np.testing.assert_allclose(ours.ndf(normals, normals, device=device), d, rtol=1e-3, atol=1e-9)
    g1 = [theirs.smith_g1(mi.Vector3f(view), mi.Vector3f(0, 0, 1)) for view in views]
    # Mitsuba's Beckmann G1 is a rational fit, good to 0.35%.
    tolerance = 1e-5 if lobe is gk.GGX else 3.5e-3
    np.testing.assert_allclose(ours.g1(views, device=device), g1, rtol=tolerance)


@pytest.mark.parametrize("lobe", LOBES)
def test_finite_at_tiny_roughness_and_grazing_angles(device, lobe):
    heights = [0, 1e-38, 1e-20, 1e-6, -1e-7, 1, 1 + 1e-6]
    directions = np.array([(x, 0, z) for z in heights for x in (0, 1, -1)])
    for roughness in [*np.linspace(0, 0.05, 11), 1]:
        for quantity in ("ndf", "brdf"):
            values = lobe(roughness=roughness).grid(directions, directions, quantity, device=device)
            assert np.all(np.isfinite(values) & (values >= 0))
    peak = lobe(alpha=0).ndf((0, 0, 1), (0, 0, 1), device=device)
    assert peak == pytest.approx(1 / (np.pi * 1e-4**2), rel=1e-5)


@pytest.mark.parametrize(
    "shape", [(1, 1), (3, 5), (130, 257), (5, 1000), (1000, 3), (1030, 1100), (4001, 301)]
)
def test_a_grid_is_every_pair(device, shape):
    lights, views = upper_directions(shape[0], 0), upper_directions(shape[1], 1)
    ggx = gk.GGX(roughness=0.5, f0=(1, 0.8, 0.3))
    pairs = [np.ascontiguousarray(a) for a in np.broadcast_arrays(lights[:, None], views)]
    grid = ggx.grid(lights, views, "brdf", device=device)
    np.testing.assert_allclose(grid, ggx.brdf(*pairs, device="cpu"), rtol=1e-4)
    assert ggx.grid(lights, views, device=device).shape == shape


def test_half_results_saturate_and_keep_nan(device):
    lights = [(0, 0, 1), (np.nan, 0, 1)]
    values = gk.GGX(alpha=1e-4).ndf(lights, (0, 0, 1), device=device, dtype="float16")
    np.testing.assert_array_equal(values, np.float16([65504, np.nan]))
