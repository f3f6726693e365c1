"""Images of flakes on a plane, set by how many flakes are lit in a pixel."""

from dataclasses import dataclass, field

import numpy as np

import glintkit as gk


def tailed_ndf(alpha, tail, half):
    """The mean lobe at a unit half vector, in float64."""
    ax, ay = np.broadcast_to(alpha, 2)
    hx, hy, hz = np.moveaxis(half, -1, 0)
    x = ((hx / ax) ** 2 + (hy / ay) ** 2) / hz**2
    fall = np.exp(-(1 + tail) * (np.log1p(tail * x) / tail if tail else x))
    return fall / (np.pi * ax * ay * hz**4)


def tilted(tilt):
    """A half vector, `tilt` radians from the normal."""
    return np.stack([0.8 * np.sin(tilt), 0.6 * np.sin(tilt), np.cos(tilt)], -1)


def pixel_axes(size=1.3 / 1024, ratio=1, angle=0):
    c, s = np.cos(angle), np.sin(angle)
    return np.array([[c, s], [-s * ratio, c * ratio]]) * size


@dataclass
class Plane:
    lit: float
    axes: np.ndarray = field(default_factory=pixel_axes)
    parameters: dict = field(default_factory=dict)
    tilt: float = 0.1
    origin: float | tuple = 0.137

    def __post_init__(self):
        lobe = gk.Flakes(**{"alpha": 0.3} | self.parameters)
        self.half = tilted(self.tilt)
        mean = tailed_ndf(lobe.alpha, lobe.tail, self.half)
        chance = mean * self.half[2] * np.pi * np.radians(lobe.glint_angle_deg) ** 2
        self.lobe = lobe.replace(density=self.lit / (chance * abs(np.linalg.det(self.axes))))

    def uv(self, width, height=None):
        pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height or width)), -1)
        return np.float32(self.origin + (pixels + 0.5) @ self.axes)

    def factor(self, uv, device, half=None, **call):
        """D over its mean."""
        half = self.half if half is None else half
        mean = tailed_ndf(self.lobe.alpha, self.lobe.tail, half)
        return self.lobe.ndf(uv, self.axes, half, half, device=device, **call) / mean

    def image(self, side, device, **call):
        return self.factor(self.uv(side), device, **call)
