"""Metallic paint drawn one flake at a time in NumPy. It shares no code with glintkit's models."""

import math
from dataclasses import dataclass

import numpy as np
from simulated_captures import unit

BUMP_REACH = math.sqrt(1.8)  # in glint angles, so that the bump's effective area is pi angle^2


@dataclass(frozen=True)
class FlakePaint:
    """Poisson flakes with Student's t slopes and log-normal sizes, over a matt base."""

    alpha: float
    tail: float
    count: float  # to the UV unit squared
    size_spread: float  # the sizes' coefficient of variation
    peak: float  # the flakes' mean BRDF at the highlight
    base: float  # the base's BRDF
    coat: tuple | None = None  # the peak and the alpha of a GGX lobe

    @property
    def equal_count(self):
        """The number of equal flakes that would sparkle alike."""
        return self.count / (1 + self.size_spread**2)


def _dot(a, b):
    return (a * b).sum(-1)


def _ndf(half, alpha, tail):
    spread = (half[..., :2] ** 2).sum(-1) / (half[..., 2] * alpha) ** 2
    slopes = np.exp(-(1 + 1 / tail) * np.log1p(tail * spread)) if tail else np.exp(-spread)
    return slopes / (np.pi * alpha**2 * half[..., 2] ** 4)


class Lighting:
    """What each pixel of a view, with its margin, sees of one light."""

    def __init__(self, view, light=None):
        self.to_light, self.to_eye, self.irradiance = view.lit(light)
        self.half = unit(self.to_light + self.to_eye)
        self.place = view.eye if light is None else np.asarray(light)
        across, down = np.gradient(view.uv, axis=1), np.gradient(view.uv, axis=0)
        self.pixel_area = np.abs(across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0])

    def lobe(self, peak, alpha, tail):
        """The mean radiance of a lobe with V-cavity masking, whose BRDF is `peak` head on."""
        lz, vz = self.to_light[..., 2], self.to_eye[..., 2]
        masking = 2 * self.half[..., 2] * np.minimum(lz, vz) / _dot(self.to_light, self.half)
        weight = 4 * np.pi * alpha**2 * peak
        brdf = weight * _ndf(self.half, alpha, tail) * np.minimum(masking, 1) / (4 * lz * vz)
        return brdf * self.irradiance

    def flakes_per_steradian(self, paint):
        """In each pixel, with normals about the half vector."""
        normals = _ndf(self.half, paint.alpha, paint.tail) * self.half[..., 2]
        return paint.count * self.pixel_area * normals

    def lit_mirrors(self, paint, lamp_deg):
        """The mean number in a pixel that mirror a flat disc facing the sample's middle."""
        nearness = self.irradiance / self.to_light[..., 2]
        lamp = np.pi * math.tan(math.radians(lamp_deg / 2)) ** 2
        lamp = lamp * (self.to_light @ unit(self.place)) * nearness
        return self.flakes_per_steradian(paint) * lamp / (4 * _dot(self.to_light, self.half))

    def layers(self, paint, sparkle):
        """The radiance of the flakes, the base and the coat. `sparkle` has a mean of 1."""
        flakes = self.lobe(paint.peak, paint.alpha, paint.tail) * sparkle
        coat = self.lobe(*paint.coat, tail=1) if paint.coat else np.zeros_like(flakes)
        return np.stack([flakes, paint.base * self.irradiance, coat], -1)


class _Flakes:
    """A draw of flakes, `expected` to each pixel. Each has a place within it and a size."""

    def __init__(self, expected, size_spread, rng):
        self.shape = expected.shape
        self.pixel = np.repeat(np.arange(expected.size), rng.poisson(expected).ravel())
        self.x, self.y = rng.random((2, self.pixel.size), np.float32) - 0.5
        sigma = math.sqrt(math.log1p(size_spread**2))
        sizes = np.exp(sigma * rng.standard_normal(self.pixel.size, np.float32) - sigma**2 / 2)
        self.share = sizes / expected.ravel()[self.pixel]

    def splatted(self, strength=1):
        """Through a tent filter. The result has the mean of `strength`."""
        light, size = self.share * strength, math.prod(self.shape)
        step_x, step_y = np.where(self.x < 0, -1, 1), np.where(self.y < 0, -1, 1) * self.shape[1]
        image = np.zeros(size)
        for dy, along_y in ((0, 1 - np.abs(self.y)), (step_y, np.abs(self.y))):
            row, in_row = self.pixel + dy, light * along_y
            for dx, along_x in ((0, 1 - np.abs(self.x)), (step_x, np.abs(self.x))):
                # What leaves the image falls on the far side's margin, which is cut off later.
                image += np.bincount((row + dx).clip(0, size - 1), in_row * along_x, size)
        return image.reshape(self.shape)


def mirror_flakes(paint, view, light=None, *, lamp_deg, seed=0):
    """The layers' radiance, for flakes that are perfect mirrors. Only lit ones are drawn."""
    lighting = Lighting(view, light)
    lit = lighting.lit_mirrors(paint, lamp_deg)
    flakes = _Flakes(lit, paint.size_spread, np.random.default_rng([seed, 3]))
    return lighting.layers(paint, flakes.splatted())


def under_two_lights(paint, view, lights, *, glint_angle_deg, lamp_deg, seed=0):
    """The layers' radiance under each of two lights that are close, with the same flakes.

    A flake answers to the half vector with the bump (1 - t^2)^2. Half of the lamp's radius adds to
    the glint angle in quadrature.
    """
    rng = np.random.default_rng([seed, 3])
    pair = [Lighting(view, light) for light in lights]
    reach = BUMP_REACH * math.radians(math.hypot(glint_angle_deg, lamp_deg / 4))
    # Normals are drawn in a rectangle of angles that holds both bumps, at x = -apart and +apart.
    apart = np.linalg.norm(pair[0].half - pair[1].half, axis=-1) / 2
    solid_angle = 4 * reach * (reach + apart)
    expected = solid_angle * sum(each.flakes_per_steradian(paint) for each in pair) / 2
    flakes = _Flakes(expected, paint.size_spread, rng)
    apart, solid_angle = apart.ravel()[flakes.pixel], solid_angle.ravel()[flakes.pixel]
    x, y = rng.uniform(-1, 1, (2, apart.size))
    photographed = []
    for lighting, side in zip(pair, (-1, 1), strict=True):
        t_squared = ((x * (reach + apart) - side * apart) / reach) ** 2 + y**2
        bump = np.maximum(1 - t_squared, 0) ** 2 * 3 / (np.pi * reach**2)
        photographed.append(lighting.layers(paint, flakes.splatted(bump * solid_angle)))
    return photographed
