"""Simulated photographs, from a NumPy ray tracer and camera that share no code with the fit's."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

import glintkit as gk
from glintkit.images.encoding import linear_to_srgb

MARGIN = 12  # pixels around the frame, for the blur to read


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def towards(angle_deg, azimuth_deg=0):
    angle, azimuth = np.radians([angle_deg, azimuth_deg])
    return np.array(
        [np.sin(angle) * np.cos(azimuth), np.sin(angle) * np.sin(azimuth), np.cos(angle)]
    )


@dataclass
class View:
    """A camera aimed at the origin of the sample, where the frame is one UV unit wide. y is up."""

    fov_deg: float | None  # None is telecentric
    size: int = 512
    tilt: tuple = (0, 0)  # the camera's angle from the normal, and its azimuth
    shift: tuple = (0, 0)  # of the lens, right and down
    radius: float = math.inf  # of a cylinder whose axis is along y

    def __post_init__(self):
        self.back = towards(*self.tilt)
        self.right = unit(np.cross([0, 1, 0], self.back))
        self.up = np.cross(self.back, self.right)
        distance = 0.5 / math.tan(math.radians(self.fov_deg) / 2) if self.fov_deg else 1e6
        self.eye = distance * self.back + self.shift[0] * self.right - self.shift[1] * self.up

        steps = (np.arange(-MARGIN, self.size + MARGIN) + 0.5) / self.size - 0.5
        x, y = np.meshgrid(steps, steps)
        self.field = 2 * (x * x + y * y)
        start = x[..., None] * self.right - y[..., None] * self.up
        self.to_eye = unit(self.eye - start)
        self.points = start - self.to_eye * start[..., 2:] / self.to_eye[..., 2:]
        self.turn = np.zeros_like(x)
        self.uv = self.points[..., :2]
        if self.radius < math.inf:
            origin, ray = (start + np.array([0, 0, self.radius]))[..., ::2], self.to_eye[..., ::2]
            a, b = (ray * ray).sum(-1), (origin * ray).sum(-1)
            t = (np.sqrt(b * b - a * ((origin * origin).sum(-1) - self.radius**2)) - b) / a
            self.points = start + t[..., None] * self.to_eye
            self.turn = np.arcsin(self.points[..., 0] / self.radius)
            self.uv = np.dstack([self.turn * self.radius, self.points[..., 1]])

    def local(self, v):
        c, s = np.cos(self.turn), np.sin(self.turn)
        return np.dstack([c * v[..., 0] - s * v[..., 2], v[..., 1], s * v[..., 0] + c * v[..., 2]])

    def pixel_of(self, x, y):
        ray = np.array([x, y, 0]) - self.eye
        point = self.eye - ray * (self.eye @ self.back) / (ray @ self.back)
        return [self.size * (0.5 + point @ self.right), self.size * (0.5 - point @ self.up)]

    def lit(self, light=None):
        """The light, the view and the irradiance. The light is at the lens by default."""
        light = self.eye if light is None else np.asarray(light)
        to_light = light - self.points
        local = self.local(unit(to_light))
        irradiance = local[..., 2] * (light @ light) / (to_light * to_light).sum(-1)
        return local, self.local(self.to_eye), irradiance


def radiance(
    glint,
    view,
    light=None,
    *,
    peak=0.12,
    base=0.02,
    coat=None,
    direction_deg=0,
    shaded=False,
    seed=0,
):
    """`coat` is (peak, alpha). A coat that is `shaded` keeps grazing light from the paint."""
    rng = np.random.default_rng(seed)
    to_light, to_eye, irradiance = view.lit(light)
    uv = view.uv + np.array([0, rng.integers(2, 60)]) + rng.random(2) / view.size
    footprint = np.stack([np.gradient(view.uv, axis=1), np.gradient(view.uv, axis=0)], -2)
    c, s = math.cos(math.radians(direction_deg)), math.sin(math.radians(direction_deg))
    turn = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]])
    flakes = glint.brdf(uv, footprint, to_light @ turn, to_eye @ turn, device="cpu")
    brdf = peak * 4 * np.pi * math.prod(glint.alpha) * flakes + base
    if shaded:
        brdf *= (1 - (1 - to_light[..., 2]) ** 5) * (1 - (1 - to_eye[..., 2]) ** 5)
    if coat:
        lobe = gk.GGX(alpha=coat[1], f0=0.04).brdf(to_light, to_eye, device="cpu") / 0.04
        brdf += coat[0] * 4 * np.pi * coat[1] ** 2 * lobe.reshape(brdf.shape)
    return brdf * irradiance


def blurred(image, sigma):
    """Without the margin. Sigma may differ from pixel to pixel."""
    sigma = np.asarray(sigma, np.float32)
    image = image.astype(np.float32)
    reach = min(math.ceil(4 * sigma.max()), MARGIN)
    weights = {i: np.exp(-0.5 * (i / sigma) ** 2) for i in range(-reach, reach + 1)}
    for axis in (0, 1):
        image = sum(w * np.roll(image, i, axis) for i, w in weights.items()) / sum(weights.values())
    return image[MARGIN:-MARGIN, MARGIN:-MARGIN]


def recorded(
    image,
    view,
    *,
    blur=0.8,
    corner_blur=1,
    falloff=0,
    ambient=0,
    electrons=20_000,
    read_electrons=4,
    seed=0,
):
    rng = np.random.default_rng([seed, 1])
    image = (image + ambient) / (1 + ((1 - falloff) ** -0.5 - 1) * view.field) ** 2
    image = blurred(image, blur * (1 + (corner_blur - 1) * view.field))
    counted = rng.poisson(image * electrons) + rng.normal(0, read_electrons, image.shape)
    return np.clip(counted / electrons, 0, 1).astype(np.float32)


def photograph(glint, view, light=None, *, seed=0, gain=1, **options):
    paint = {
        key: options.pop(key)
        for key in ("peak", "base", "coat", "direction_deg", "shaded")
        if key in options
    }
    return recorded(
        gain * radiance(glint, view, light, seed=seed, **paint), view, seed=seed, **options
    )


def flash_photograph(glint, fov_deg, *, size=512, highlight=(0, 0), **options):
    """`highlight` is an offset from the centre, in image widths."""
    return photograph(glint, View(fov_deg, size, shift=highlight), **options)


def real_flakes(view, light=None, *, count, alpha, lamp_deg, index=1, tail=0, mean=0.1, seed=0):
    """The radiance of `count` equal mirror flakes to the UV unit squared, under a flat coat.

    Their slopes are Student's t with 2 / tail degrees of freedom, and `mean` is the radiance at
    their highlight. The lamp is a flat disc that faces the sample's middle.
    """
    to_light, to_eye, irradiance = view.lit(light)
    inside_light, inside_eye = (
        np.dstack([w[..., :2] / index, np.sqrt(1 - (w[..., :2] ** 2).sum(-1) / index**2)])
        for w in (to_light, to_eye)
    )
    half = unit(inside_light + inside_eye)
    spread = (half[..., :2] ** 2).sum(-1) / (half[..., 2] * alpha) ** 2
    slopes = (1 + tail * spread) ** (-1 - 1 / tail) if tail else np.exp(-spread)
    ndf = slopes / (np.pi * alpha**2 * half[..., 2] ** 4)
    facing = to_light @ unit(view.eye if light is None else np.asarray(light))
    lamp = np.pi * math.tan(math.radians(lamp_deg / 2)) ** 2 * facing * irradiance
    lamp /= index**2 * inside_light[..., 2]
    lit = count / view.size**2 * ndf * half[..., 2] * lamp / (4 * (inside_light * half).sum(-1))

    def passed(outside, inside):
        c, t = outside[..., 2], inside[..., 2]
        return (
            1
            - ((c - index * t) / (c + index * t)) ** 2 / 2
            - ((index * c - t) / (index * c + t)) ** 2 / 2
        )

    light_out = ndf / (inside_light[..., 2] * inside_eye[..., 2]) * mean * np.pi * alpha**2
    coat = passed(to_light, inside_light) * passed(to_eye, inside_eye)
    sparkle = np.random.default_rng(seed).poisson(lit) / np.maximum(lit, 1e-300)
    return (light_out * sparkle + mean / 20) * coat * irradiance


def _filmic(x):
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)


TONE_CURVES = (
    lambda x, k: x * (1 + 3 * k) / (1 + 3 * k * x),  # Reinhard
    lambda x, k: _filmic(x * (0.6 + k)) / _filmic(0.6 + k),
    lambda x, k: x ** (0.85 + 0.35 * k),
    lambda x, k: (
        ((1 - 0.6 * k) * x ** (1 / 2.2) + 0.6 * k * (3 - 2 * x ** (1 / 2.2)) * x ** (2 / 2.2))
        ** 2.2
    ),
    lambda x, k: np.expm1(-(0.5 + 2.5 * k) * x) / np.expm1(-(0.5 + 2.5 * k)),
)


def _softened(image, sigma):
    return blurred(np.pad(image, MARGIN, "reflect"), sigma)


def with_skirt(image, sigma, share):
    """What a blur of `sigma` then turns into that blur with a skirt three times as wide."""
    return (1 - share) * image + share * _softened(image, math.sqrt(8) * sigma)


def through_mosaic(pixels):
    """Keeps one channel of each pixel, as RGGB, and interpolates green and colour differences."""

    def filled(values, is_known):
        sums = np.stack([values * is_known, is_known])
        sums = np.pad(sums, ((0, 0), (1, 1), (1, 1)), "reflect")
        sums = sums[:, :-2] + 2 * sums[:, 1:-1] + sums[:, 2:]
        sums = sums[..., :-2] + 2 * sums[..., 1:-1] + sums[..., 2:]
        return np.where(is_known, values, sums[0] / sums[1])

    channel = (np.indices(pixels.shape[:2]) % 2).sum(0)
    green = filled(pixels[..., 1], channel == 1)
    red, blue = (green + filled(pixels[..., k] - green, channel == k) for k in (0, 2))
    return np.dstack([red, green, blue]).clip(0, 1)


def _denoised(shown, method, strength):
    match method:
        case 0:
            return _softened(shown, 0.7 * strength)
        case 1:  # coring, which keeps strong detail
            smooth = _softened(shown, 1)
            detail = shown - smooth
            return smooth + detail**3 / (detail**2 + (3 * strength) ** 2)
    median = Image.fromarray(shown.round().astype(np.uint8)).filter(ImageFilter.MedianFilter(3))
    return shown + 0.7 * strength * (np.asarray(median) - shown)


def as_phone_jpeg(pixels, seed, sharpening=None):
    """Through one of five tone curves and one of three denoisers, then a JPEG, as 8-bit sRGB.

    `sharpening` is the amount and the sigma of an unsharp mask.
    """
    rng = np.random.default_rng([seed, 2])
    curve = TONE_CURVES[rng.integers(len(TONE_CURVES))]
    shown = 255 * linear_to_srgb(curve(pixels, rng.random()))
    strength, method = rng.uniform(0.3, 1), rng.integers(3)
    channels = [
        _denoised(each, method, strength) for each in np.atleast_3d(shown).transpose(2, 0, 1)
    ]
    if sharpening:
        amount, sigma = sharpening
        channels = [each + amount * (each - _softened(each, sigma)) for each in channels]
    codes = np.dstack(channels).reshape(pixels.shape).clip(0, 255).round().astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(codes).save(file, "JPEG", quality=int(rng.integers(85, 98)))
    return np.asarray(Image.open(file))
