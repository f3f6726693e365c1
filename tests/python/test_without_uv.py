"""Flakes that lie by their position look on any surface as they do on a plane with UVs."""

import numpy as np
import pytest
from oracles import unit

import glintkit as gk

PIXEL_MM, COUNT = 0.1, 60_000
LIGHT, VIEW = np.array([0.3, 0.1, 1]), np.array([0, 0, 1])
LOOKS = {
    "sparkles": {"flakes_per_mm2": 1000},
    "grain": {"flakes_per_mm2": 100_000},
    "glitter": {"flakes_per_mm2": 8, "diameter_mm": 0.5, "glint_angle_deg": 5},
}


def flakes_of(look):
    return gk.Flakes(alpha=0.3, size_spread=0.3, uv_size_mm=50, **LOOKS[look])


def torus_knot(random):
    t = random.uniform(0, 2 * np.pi, COUNT)

    def middle(t):
        radius = 40 * (2 + np.cos(3 * t))
        return np.c_[radius * np.cos(2 * t), radius * np.sin(2 * t), 40 * np.sin(3 * t)]

    normal = unit(np.cross(middle(t + 1e-4) - middle(t - 1e-4), random.normal(size=(COUNT, 3))))
    return middle(t) + 20 * normal, normal


def cap(pole):
    def surface(random):
        normal = unit(unit(pole) + random.normal(size=(COUNT, 3)) * 0.05)
        return 1000 * normal, normal

    return surface


SURFACES = {
    "torus knot": torus_knot,
    "pole": cap((0, 1, 0)),
    "where three charts meet": cap((2.28, -1.28, 0.58)),
}


def statistics(here, beside):
    """The mean, the contrast, and the correlation with the next pixel."""
    return here.mean(), here.std() / here.mean(), np.corrcoef(here, beside)[0, 1]


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("surface", SURFACES)
def test_flakes_have_a_planes_mean_contrast_and_size(surface, look):
    flakes, random = flakes_of(look), np.random.default_rng(0)
    uv, side = random.uniform(-3, 3, (COUNT, 2)), PIXEL_MM / 50
    flat = (flakes.brdf(uv + (x, 0) * np.ones(2), np.eye(2) * side, LIGHT, VIEW) for x in (0, side))
    mean, contrast, correlation = statistics(*flat)

    position, normal = SURFACES[surface](random)
    tangent = unit(np.cross(normal, random.normal(size=(COUNT, 3))))
    frame = np.stack([tangent, np.cross(normal, tangent), normal], 1)
    rest = PIXEL_MM * frame[:, :2], normal, LIGHT @ frame, VIEW @ frame
    found = statistics(
        *(gk.brdf_without_uv(flakes, position + x * tangent, *rest) for x in (0, PIXEL_MM))
    )
    assert found[0] == pytest.approx(mean, rel=0.06)
    assert found[1] == pytest.approx(contrast, rel=0.1)
    assert found[2] == pytest.approx(correlation, abs=0.08)


def test_there_is_no_seam_where_the_charts_change():
    """A step across a border of the charts changes as little as a step elsewhere."""
    position = np.random.default_rng(1).uniform(-30, 30, (4000, 3))
    for border in ((1, 0, 0), (1, 0.414, 0), (1, 1, 0.3), (1, 0.4, 0.4), (2.28, 1.28, 0.58)):
        steps = PIXEL_MM * unit(np.cross(border, [(0, 0, 1), np.cross(border, (0, 0, 1))]))
        sides = [
            gk.brdf_without_uv(
                flakes_of("sparkles"), position, steps, border + step, border, border
            )
            for step in np.outer((-1e-4, 1e-4), (0.2, 1, -0.7))
        ]
        assert np.corrcoef(sides)[0, 1] > 0.999


def test_arrays_broadcast_and_a_bad_sample_spoils_only_itself():
    normals = np.array([[0, 0, 1], [0, 0, np.nan], [0, 0, 0]])
    steps = np.eye(3)[:2] * PIXEL_MM
    found = gk.brdf_without_uv(
        gk.preset("fresh_snow"), np.ones((2, 1, 3)), steps, normals, LIGHT, VIEW
    )
    assert found.shape == (2, 3, 3)
    assert (found[:, 0] > 0).all()
    assert np.isnan(found[:, 1:]).all()


@pytest.mark.parametrize(
    ("material", "footprint", "cause"),
    [
        (gk.Glint(alpha=0.3), np.eye(3)[:2], "only Flakes"),
        (gk.Flakes(alpha=(0.3, 0.1)), np.eye(3)[:2], "no direction"),
        (gk.Flakes(alpha=0.3), np.eye(2), r"footprint_mm is shaped \(2, 2\)"),
    ],
)
def test_what_needs_uvs_is_refused(material, footprint, cause):
    with pytest.raises(ValueError, match=cause):
        gk.brdf_without_uv(material, (0, 0, 0), footprint, VIEW, LIGHT, VIEW)
