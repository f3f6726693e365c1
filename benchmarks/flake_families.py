"""Random paints drawn flake by flake. Each family gives a Capture and its Truth for a seed."""

import math
from dataclasses import dataclass, replace

import numpy as np
from simulated_captures import MARGIN, View, as_phone_jpeg, recorded, through_mosaic, with_skirt
from simulated_flakes import FlakePaint, Lighting, mirror_flakes, under_two_lights

import glintkit as gk

WIDTH_MM = 80
MOST_LIT_PER_PIXEL = 10  # on average over the frame, which bounds the time to draw one
BRIGHTEST_MEAN_FLAKE = 2  # its light, in white pixels: a photographer keeps most sparkles unclipped


@dataclass(frozen=True)
class Truth:
    paint: FlakePaint
    view: View
    lamp_deg: float
    lit: float  # flakes in a pixel at the highlight
    camera: dict  # the arguments of `recorded`

    @property
    def alpha(self):
        return self.paint.alpha

    @property
    def flakes_per_mm2(self):
        return self.paint.equal_count / WIDTH_MM**2

    def __str__(self):
        paint, camera = self.paint, self.camera
        return (
            f"alpha {paint.alpha:.3f}, tail {paint.tail:.2f}, spread {paint.size_spread:.2f}, "
            f"lit {self.lit:.2f}, coat {'yes' if paint.coat else 'no'}, blur {camera['blur']:.2f}, "
            f"fall-off {camera.get('falloff', 0):.2f}, ambient {camera.get('ambient', 0):.3f}"
        )


def random_scene(seed, size=512, *, lit=None, **changes):
    """A generator for further draws, and the Truth. `changes` replace fields of its FlakePaint."""
    rng = np.random.default_rng(seed)
    fov = rng.uniform(40, 65)
    if rng.random() < 0.5:
        view = View(fov, size, shift=rng.uniform(-0.12, 0.12, 2))
    else:
        view = View(fov, size, tilt=(rng.uniform(0, 8), rng.uniform(0, 360)))
    lamp_deg = rng.uniform(1, 3)
    drawn_lit = math.exp(rng.uniform(math.log(0.05), math.log(30)))
    lit = lit or drawn_lit
    coat = (rng.uniform(0.5, 5), rng.uniform(0.01, 0.04))
    paint = FlakePaint(
        alpha=rng.uniform(0.12, 0.35),
        tail=rng.uniform(0, 1.5),
        count=1,
        size_spread=rng.uniform(0, 1.5),
        peak=min(rng.uniform(0.08, 0.25), BRIGHTEST_MEAN_FLAKE * lit),
        base=rng.uniform(0.005, 0.04),
        coat=coat if rng.random() < 0.5 else None,
    )
    paint = replace(paint, **changes)
    chance = Lighting(view).lit_mirrors(paint, lamp_deg)
    count = min(lit / chance.max(), MOST_LIT_PER_PIXEL / chance.mean())
    camera = {
        "blur": rng.uniform(0.5, 1.6),
        "electrons": 10 ** rng.uniform(3.7, 4.7),
        "read_electrons": rng.uniform(2, 8),
    }
    return rng, Truth(replace(paint, count=count), view, lamp_deg, count * chance.max(), camera)


def _with_camera(truth, **changes):
    return replace(truth, camera=truth.camera | changes)


def _layers(truth, seed):
    return mirror_flakes(truth.paint, truth.view, lamp_deg=truth.lamp_deg, seed=seed)


def _capture(images, truth, **fixed):
    return gk.Capture.of(
        images,
        camera={"fov_deg": truth.view.fov_deg},
        light={"diameter_deg": truth.lamp_deg},
        sample={"width_mm": WIDTH_MM},
        fit={"fixed": fixed},
    )


def _linear(truth, seed, **fixed):
    pixels = recorded(_layers(truth, seed).sum(-1), truth.view, seed=seed, **truth.camera)
    return _capture([{"file": pixels}], truth, **fixed), truth


def flakes(seed, size=512, **scene):
    """Linear and grey, through a lens whose fall-off the fit is told."""
    rng, truth = random_scene(seed, size, **scene)
    falloff = rng.uniform(0, 0.5)
    return _linear(_with_camera(truth, falloff=falloff), seed, falloff=falloff)


def flakes_falloff(seed, size=512, **scene):
    """The same photographs, but the fit is not told."""
    rng, truth = random_scene(seed, size, **scene)
    return _linear(_with_camera(truth, falloff=rng.uniform(0, 0.5)), seed)


def flakes_room(seed, size=512, **scene):
    """With ambient light up to the base's brightness."""
    rng, truth = random_scene(seed, size, **scene)
    return _linear(_with_camera(truth, ambient=rng.random() * truth.paint.base), seed)


def flakes_phone(seed, size=512, **scene):
    """Coloured paint, through a blur with a skirt, a Bayer mosaic and a phone's processing."""
    rng, truth = random_scene(seed, size, **scene)
    flake_color, base_color = rng.uniform(0.3, 1, 3), rng.uniform(0.1, 1, 3)
    colors = np.array([flake_color / flake_color.max(), base_color / base_color.max(), np.ones(3)])
    radiance = _layers(truth, seed) @ colors
    skirt, sharpening = rng.uniform(0, 0.3), (rng.uniform(0, 1), rng.uniform(0.8, 2))
    channels = [
        recorded(
            with_skirt(radiance[..., k], truth.camera["blur"], skirt),
            truth.view,
            seed=3 * seed + k,
            **truth.camera,
        )
        for k in range(3)
    ]
    pixels = as_phone_jpeg(through_mosaic(np.dstack(channels)), seed, sharpening)
    return _capture([{"file": pixels}], truth), truth


def at_pixel_sizes(seed, size=512, pixel_sizes=(1, 2, 4), **scene):
    """A Capture of the same flakes for each pixel size, and the Truth. There is no fall-off."""
    _, truth = random_scene(seed, size, **scene)
    radiance, captures = _layers(truth, seed).sum(-1), []
    for step in pixel_sizes:
        side = len(radiance) // step
        binned = radiance.reshape(side, step, side, step).mean((1, 3))
        binned = np.pad(binned, MARGIN - MARGIN // step, "reflect")
        view = replace(truth.view, size=size // step)
        pixels = recorded(binned, view, seed=seed, **truth.camera)
        captures.append(_capture([{"file": pixels}], truth, falloff=0))
    return captures, truth


def with_moved_light(seed, size=512, *, glint_angle_deg, moved_deg, lit=1, **scene):
    """A Capture of the same flakes, lit from the lens and from `moved_deg` to its right; the Truth.

    `lit` counts the flakes in a pixel at the highlight whose normals are within the glint angle,
    with the lamp's share added.
    """
    _, truth = random_scene(seed, size, lit=lit, **scene)
    view = View(truth.view.fov_deg, size)
    angle = math.radians(math.hypot(glint_angle_deg, truth.lamp_deg / 4))
    drawn = Lighting(view).flakes_per_steradian(truth.paint).max() * math.pi * angle**2
    paint = replace(truth.paint, count=truth.paint.count * lit / drawn)
    truth = replace(truth, paint=paint, view=view, lit=lit)
    moved = math.radians(moved_deg)
    lights = [view.eye, view.eye[2] * np.array([math.sin(moved), 0, math.cos(moved)])]
    pair = under_two_lights(
        paint, view, lights, glint_angle_deg=glint_angle_deg, lamp_deg=truth.lamp_deg, seed=seed
    )
    images = [
        {
            "file": recorded(layers.sum(-1), view, seed=2 * seed + k, **truth.camera),
            "exposure": 1,
            "light": {"position_mm": WIDTH_MM * light},
        }
        for k, (layers, light) in enumerate(zip(pair, lights, strict=True))
    ]
    return _capture(images, truth, falloff=0), truth


FLAKE_FAMILIES = {
    each.__name__: each for each in (flakes, flakes_falloff, flakes_room, flakes_phone)
}
