from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from oracles import assert_parity, errors, glint_ndf, unit

import glintkit as gk
from glintkit.bench.workloads import frame, scatter

VECTORS = np.load(Path(__file__).parents[1] / "data" / "glint_vectors.npz")
LIGHT, VIEW = (0.1, 0.2, 1.0), (0.1, -0.1, 1.0)


@pytest.mark.parametrize("quantity", ["ndf", "brdf"])
@pytest.mark.parametrize("material", range(6))
def test_matches_the_published_shader(device, material, quantity):
    names = ("alpha", "log_density", "relative_area", "max_anisotropy")
    glint = gk.Glint(**{name: VECTORS[name][material] for name in names}, lut="chermain2020")
    samples = [VECTORS[name][material] for name in ("uv", "footprint", "light", "view")]
    ours = getattr(glint, quantity)(*samples, device=device)
    assert_parity(ours, VECTORS[quantity][material], glint.alpha)


FOOTPRINTS = {
    "zero": [[0, 0], [0, 0]],
    "one axis zero": [[0, 0], [3e-3, 1e-3]],
    "parallel axes": [[2e-3, 1e-3], [1e-3, 5e-4]],
    "ratio 1e6": [[1e-2, 1e-2], [-1e-8, 1e-8]],
    "far below a cell": [[1e-30, 0], [0, 1e-30]],
    "several UV units": [[5, 1], [-1, 5]],
    "between the last level and smooth": [[45, 0], [0, 45]],
    "vast": [[1e30, 0], [0, 1e30]],
}


@pytest.mark.parametrize("footprint", FOOTPRINTS.values(), ids=FOOTPRINTS)
def test_footprints_that_the_shader_leaves_undefined(device, footprint):
    glint = gk.Glint(alpha=(0.3, 0.2), log_density=12, relative_area=0.7, max_anisotropy=16)
    uv = np.random.default_rng(0).uniform(-300, 300, (12, 2)).astype(np.float32)
    expected = np.array([glint_ndf(glint, each, footprint, LIGHT, VIEW) for each in uv])
    ours = glint.ndf(uv, footprint, LIGHT, VIEW, device=device)
    assert errors(ours, expected, glint.alpha).max() < 2e-3


@pytest.mark.parametrize("centre", [0, 512, -512, 65536, -65536, 1e7, -1e7])
def test_uvs_far_from_the_origin_and_across_it(device, centre):
    glint, footprint = gk.Glint(alpha=0.3), [[4e-5, 1e-5], [0, 2e-5]]
    uv = (centre + np.linspace(-1e-4, 1e-4, 9)[:, None] * (1, -1) * (1 + abs(centre))).astype("f4")
    expected = np.array([glint_ndf(glint, each, footprint, LIGHT, VIEW) for each in uv])
    assert errors(glint.ndf(uv, footprint, LIGHT, VIEW, device=device), expected, 0.3).max() < 2e-3


def test_a_lut_of_another_shape(device, tmp_path):
    np.save(tmp_path / "lut.npy", np.random.default_rng(0).random((9, 7, 100)))
    glint = gk.Glint(alpha=0.2, log_density=9, lut=tmp_path / "lut.npy")
    samples = scatter(60)
    expected = np.array([glint_ndf(glint, *each) for each in zip(*samples.values(), strict=True)])
    assert_parity(glint.ndf(**samples, device=device), expected, 0.2)
    grid = glint.grid(*(array[:20] for array in samples.values()), device=device)
    assert_parity(np.einsum("iiii->i", grid), expected[:20], 0.2)


@pytest.mark.parametrize("log_density", [12, 20, 40])
def test_the_mean_over_uv_is_beckmann(device, log_density):
    uv = np.random.default_rng(0).random((400_000, 2)) * 16
    light = [(0, 0, 1), (0.3, 0, 1), (0.4, 0.5, 1)]
    glint = gk.Glint(alpha=0.3, log_density=log_density)
    mean = glint.ndf(uv[:, None], np.eye(2) / 200, light, VIEW, device=device).mean(0, float)
    np.testing.assert_allclose(mean, gk.Beckmann(alpha=0.3).ndf(light, VIEW), rtol=0.05)


def test_a_slow_zoom_has_no_jump(device):
    sizes = 2 ** np.linspace(-17, 7, 48_001)
    footprints = sizes[:, None, None] * np.array([[1.5, 0.4], [-0.3, 1]])
    glint = gk.Glint(alpha=0.3, log_density=22)
    values = glint.ndf((0.31, 0.77), footprints, LIGHT, VIEW, device=device)
    assert np.abs(np.diff(values)).max() < 0.005 * values.max()


def test_the_brdf_is_reciprocal(device):
    uv, footprint, light, view = scatter(5000).values()
    glint = gk.Glint(alpha=(0.2, 0.4))
    swapped = glint.brdf(uv, footprint, view, light, device=device)
    assert errors(glint.brdf(uv, footprint, light, view, device=device), swapped, 0.3).max() < 2e-3


def test_a_sample_does_not_depend_on_its_neighbours(device):
    samples = {name: a.reshape(-1, *a.shape[2:]) for name, a in frame(1500, 800).items()}
    order = np.random.default_rng(0).permutation(1500 * 800)
    glint = gk.Glint(alpha=0.3)
    shuffled = glint.ndf(**{name: a[order] for name, a in samples.items()}, device=device)
    np.testing.assert_array_equal(shuffled, glint.ndf(**samples, device=device)[order])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("name", ["uv", "footprint", "light", "view"])
def test_a_non_finite_sample_is_nan_alone(device, name, bad):
    samples, glint = scatter(100), gk.Glint(alpha=0.3)
    expected = glint.brdf(**samples, device=device)
    for component in range(samples[name][0].size):
        samples[name][10 * component].flat[component] = bad
        expected[10 * component] = np.nan
    np.testing.assert_array_equal(glint.brdf(**samples, device=device), expected)


FINITE = st.floats(width=32, allow_nan=False, allow_infinity=False)


@given(
    numbers=arrays(np.float32, (20, 12), elements=FINITE, fill=st.floats(-1, 1, width=32)),
    alpha=st.floats(0, 1),
)
def test_finite_input_gives_finite_values(device, numbers, alpha):
    uv, footprint, light, view = np.split(numbers, [2, 6, 9], 1)
    glint = gk.Glint(alpha=alpha, max_anisotropy=64)
    for call in (glint.ndf, glint.brdf):
        values = call(uv, footprint.reshape(-1, 2, 2), light, view, device=device)
        assert np.all(np.isfinite(values) & (values >= 0))


def test_directions_are_normalised_and_cut_at_the_horizon(device):
    uv, footprint, light, view = scatter(2000).values()
    glint = gk.Glint(alpha=0.5)
    scaled = glint.brdf(uv, footprint, light * 64, view / 1024, device=device)
    assert_parity(scaled, glint.brdf(uv, footprint, unit(light), view, device=device), 0.5)
    for z in (0, -1e-7, -1):
        assert not glint.brdf(uv, footprint, (1, 0, z), view, device=device).any()
    assert not glint.ndf(uv, footprint, light, -light, device=device).any()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"alpha": 0.3, "roughness": 0.5}, "exactly one"),
        ({}, "exactly one"),
        ({"alpha": -0.1}, "alpha is -0.1.*0 to 1"),
        ({"roughness": -0.5}, "roughness is -0.5.*0 to 1"),
        ({"alpha": (0.1, 0.2, 0.3)}, "pair"),
        ({"alpha": 0.3, "log_density": np.nan}, "log_density is nan"),
        ({"alpha": 0.3, "relative_area": 0}, "relative_area is 0.*above 0"),
        ({"alpha": 0.3, "max_anisotropy": 0.5}, "max_anisotropy is 0.5.*1 to 64"),
        ({"alpha": 0.3, "lut": "balance"}, "balanced, chermain2020"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        gk.Glint(**parameters)


def test_roughness_is_squared_once():
    assert gk.Glint(roughness=0.5).alpha == (0.25, 0.25)
