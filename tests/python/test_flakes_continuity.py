"""No value of Flakes jumps: the most suspect change of a sweep vanishes as its step is divided."""

import numpy as np
import pytest
from flake_images import Plane, pixel_axes, tilted

PLACES = np.random.default_rng(0).uniform(-0.02, 0.02, (48, 2))
COUNTS = [0.1, 0.6, 8]  # lit in a pixel


def assert_continuous(values_at, steps=4000):
    """`values_at` takes times from 0 to 1, with a column for each place or one for all."""
    times = np.linspace(0, 1, steps + 1)[:, None]
    values = values_at(times)
    assert np.ptp(values, axis=0).max() > 0.1 * values.mean()
    scale = np.maximum(values.max(0), values.mean())
    # The step that is least like its neighbours, and then twice the largest step within that.
    changes = np.pad(np.diff(values, axis=0), ((1, 1), (0, 0)), "edge")
    start, width = np.abs(np.diff(changes, 2, axis=0)).argmax(0) / steps, 1 / steps
    for _ in range(2):
        values = values_at(start + np.linspace(0, width, 65)[:, None])
        changes = np.abs(np.diff(values, axis=0))
        width /= 64
        start = start + changes.argmax(0) * width
    # A steep ramp spreads its change over those 64 steps. A jump, or noise, makes it in one.
    assert ((changes - np.ptp(values, axis=0) / 8) / scale).max() < 1e-3


def between(low, high, time):
    return low * (high / low) ** time if low else high * time


def test_that_test_finds_a_small_jump():
    assert_continuous(lambda time: 2 + np.sin(99 * time))
    with pytest.raises(AssertionError):
        assert_continuous(lambda time: 2 + np.sin(99 * time) + 0.005 * (time > 0.4))


@pytest.mark.parametrize("ratio", [1, 3, 16])
@pytest.mark.parametrize(
    "parameters",
    [{}, {"size_spread": 0}, *({"diameter": 4e-4, "shape": s} for s in ("round", "irregular"))],
    ids=["points", "equal points", "round", "irregular"],
)
def test_a_zoom_over_12_octaves(device, parameters, ratio):
    plane = Plane(0.5, pixel_axes(ratio=ratio, angle=0.4), parameters)

    def values_at(time):
        footprint = plane.axes * between(2**-7, 2**5, time)[..., None, None]
        return plane.lobe.ndf(PLACES, footprint, plane.half, plane.half, device=device)

    assert_continuous(values_at)


@pytest.mark.parametrize("lit", COUNTS)
@pytest.mark.parametrize("diameter", [0, 3e-3])
def test_a_turn_of_the_light(device, lit, diameter):
    plane = Plane(lit, parameters={"diameter": diameter})
    assert_continuous(lambda time: plane.factor(PLACES, device, tilted(0.6 * time - 0.1)))


@pytest.mark.parametrize("lit", COUNTS)
@pytest.mark.parametrize(
    "parameters",
    [{}, *({"diameter": 8e-3, "shape": shape} for shape in ("round", "hexagonal", "irregular"))],
    ids=["points", "round", "hexagonal", "irregular"],
)
def test_a_slide_across_zero(device, lit, parameters):
    plane = Plane(lit / (20 if parameters else 1), pixel_axes(ratio=2, angle=0.7), parameters)
    way = np.array([0.05, 0.03])
    assert_continuous(lambda time: plane.factor(PLACES + (time[..., None] - 0.5) * way, device))


@pytest.mark.parametrize("lit", COUNTS)
@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("alpha", 0.03, 1),
        ("density", 1e6, 1e11),
        ("tail", 0, 2),
        ("glint_angle_deg", 0.2, 10),
        ("diameter", 0, 0.02),
        ("sparkle", 0, 1),
        ("light_radius_deg", 0, 20),
    ],
)
def test_a_sweep_of_a_map(device, name, low, high, lit):
    plane = Plane(lit)
    assert_continuous(lambda time: plane.factor(PLACES, device, **{name: between(low, high, time)}))


@pytest.mark.parametrize("lit", COUNTS)
def test_a_sweep_of_the_size_spread(device, lit):
    plane = Plane(lit)
    uv = plane.uv(3).reshape(-1, 2)

    def image(time):
        lobe = plane.lobe.replace(size_spread=5 * time)
        return lobe.ndf(uv, plane.axes, plane.half, plane.half, device=device)

    def values_at(times):
        """The spread is no map, so each time takes a lobe of its own."""
        images = {time: image(time) for time in np.unique(times)}
        rows = np.broadcast_to(times, (len(times), len(uv)))
        return np.array([[images[time][n] for n, time in enumerate(row)] for row in rows])

    assert_continuous(values_at, 500)
