"""The shader under lamps and environments, and the library's point-light BRDF integrated there."""

import numpy as np
from exported_shader import evaluated
from oracles import unit
from scipy.stats import qmc

import glintkit as gk
from glintkit.scene.textures import studio

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
PLACE = "glintkit_place(uv, d.xy, d.zw)"


class Lamp:
    def __init__(self, radius_deg, direction=(-0.4, 0.5, 0.75)):
        self.radius_deg, self.direction, self.map = radius_deg, unit(direction), None
        towards = ", ".join(f"dot(vec3{tuple(self.direction.tolist())}, {axis})" for axis in "tbn")
        self.call = f"shade_lamp({PLACE}, vec3({towards}), view, {float(radius_deg)})"

    def radiance(self, w):
        radius = np.radians(self.radius_deg)
        return (w @ self.direction > np.cos(radius))[..., None] / (np.pi * np.sin(radius) ** 2)


class Environment:
    call = f"shade_environment({PLACE}, t, b, n, view)"

    def __init__(self, pixels):
        self.map = np.float32(pixels)

    def radiance(self, w):
        height, width, _ = self.map.shape
        x = np.int32((np.arctan2(w[..., 0], -w[..., 2]) / (2 * np.pi) + 0.5) * width) % width
        y = np.int32(np.arccos(np.clip(w[..., 1], -1, 1)) / np.pi * height)
        return self.map[np.minimum(y, height - 1), x]


def _outdoors():
    """A blue sky over brown ground, with a veiled sun."""
    around, up = np.radians(np.meshgrid(np.arange(-179.5, 180), np.arange(89.5, -90, -1)))
    w = np.dstack([np.cos(up) * np.sin(around), np.sin(up), -np.cos(up) * np.cos(around)])
    sun = np.exp((w @ unit((-0.4, 0.5, 0.75)) - 1) / np.radians(3) ** 2)[..., None]
    sky = (0.25, 0.4, 0.8) + np.exp(-4 * np.abs(w[..., 1:2])) * 0.4
    return np.where(w[..., 1:2] > 0, sky, (0.15, 0.12, 0.08)) + sun * (160, 150, 130)


LIGHTS = {
    "lamp of 10 degrees": Lamp(10),
    "lamp of 25 degrees": Lamp(25),
    "studio": Environment(studio()),
    "outdoors": Environment(_outdoors()),
}


def frames_about(normal):
    tangent = unit(np.cross((0, 1, 0), normal))
    return np.stack([tangent, np.cross(normal, tangent), normal], -2)


def _drawn(driver, folder, material, light, uv, footprint, frames):
    gk.export(material, folder, target="glsl", environment=light.map)
    axes = dict(zip("tbn", np.moveaxis(frames, -2, 0), strict=True))
    return evaluated(driver, folder, light.call, uv=uv, d=footprint, view=frames[..., 2], **axes)


def sphere_without_sparkle(driver, folder, material, light, side=16, count=4096):
    """The shader's pixels and the reference's, of a sphere seen along z."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 2 * side + 1)[1::2]] * 2)
    inside = x * x + y * y < 0.99
    frames = frames_about(np.dstack([x, y, np.sqrt(np.abs(1 - x * x - y * y))])[inside])
    # A zero footprint gives the mean, unless flakes have a width.
    material = material.replace(sparkle=0) if isinstance(material.glint, gk.Flakes) else material
    nowhere = np.zeros((1, len(frames), 2)), np.zeros((1, len(frames), 2, 2))
    drawn = _drawn(driver, folder, material, light, *nowhere, frames[None])[0]

    place, view = (np.zeros(2), np.zeros((2, 2))), frames[:, None, :, 2]
    lights = material.sample(*place, view, qmc.Sobol(3, seed=0).random(count))
    weight = np.maximum(lights[..., 2], 0) / (material.pdf(*place, lights, view) + 1e-20)
    reflected = np.nan_to_num(material.brdf(*place, lights, view) * weight[..., None])
    return drawn, np.mean(reflected * light.radiance(lights @ frames), 1)


def sparkling_patch(driver, folder, material, light, normal, side=64):
    """The luminance of both, over a flat patch. Directions lie closer than a glint is wide."""
    frame, footprint = frames_about(unit(normal)), np.eye(2) / 512
    uv = np.dstack(np.meshgrid(*[np.arange(side) / 170] * 2))
    everywhere = [np.broadcast_to(each, (side, side, *each.shape)) for each in (footprint, frame)]
    drawn = _drawn(driver, folder, material, light, uv, *everywhere)

    count = 6000
    z, turn = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    lights = np.c_[np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]
    power = light.radiance(lights @ frame) * LUMINANCE * (z * 2 * np.pi / count)[:, None]
    is_on = power.any(-1)
    values = material.grid(uv, [footprint], lights[is_on], [frame[:, 2]], device="cpu")
    return drawn @ LUMINANCE, np.einsum("yxlc,lc->yx", values[:, :, 0, :, 0], power[is_on])
