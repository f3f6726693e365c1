"""Scenes in Blender and in Mitsuba, for the tests and for the manual's pictures."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

import glintkit as gk

# The flash scene, which blender_scenes.py has too.
PLANE_MM, FOV_DEG, LAMP_DEG = 80, 26, 0.6


def in_blender(material, folder, scene, side, samples):
    """Blender needs an older NumPy than glintkit, so it has its own packages and process."""
    gk.export(material, folder, target="blender")
    packages = os.environ["GLINTKIT_BPY"]
    paths = f"{packages}:{packages}/bpy/4.5/python/lib/python3.11/site-packages"
    script = Path(__file__).with_name("blender_scenes.py")
    command = [sys.executable, "-S", script, scene, folder, str(side), str(samples)]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    assert "gave it to 1 selected" in done.stdout
    return oiio.ImageBuf(str(folder / "render.exr")).get_pixels(oiio.FLOAT)


def mitsuba():
    import mitsuba as mi

    mi.set_variant("llvm_ad_rgb")
    return mi


def mitsuba_camera(origin, fov_deg, side, up=(0, 1, 0)):
    mi = mitsuba()
    return mi.load_dict(
        {
            "type": "perspective",
            "fov": fov_deg,
            "to_world": mi.ScalarTransform4f().look_at(origin, (0, 0, 0), up),
            "film": {"type": "hdrfilm", "width": side, "height": side, "rfilter": {"type": "tent"}},
            "sampler": {"type": "multijitter"},
        }
    )


def mitsuba_render(sensor, samples, passes=1, depth=2, **things):
    mi = mitsuba()
    integrator = {"type": "path", "max_depth": depth}
    scene = mi.load_dict({"type": "scene", "integrator": integrator, "sensor": sensor, **things})
    return np.mean([mi.render(scene, spp=samples, seed=seed) for seed in range(passes)], 0)


def mitsuba_flash(material, side, samples, **placing):
    """A plane whose UV unit is 100 mm, under a round lamp at the lens. The scene's unit is 1 mm."""
    place = mitsuba().ScalarTransform4f
    height = PLANE_MM / 2 / math.tan(math.radians(FOV_DEG / 2))
    sensor = mitsuba_camera((0, 0, height), FOV_DEG, side)
    half_angle = math.radians(LAMP_DEG / 2)
    behind_lens = place().translate((0, 0, height + 0.01)).rotate((1, 0, 0), 180)
    lamp = {
        "type": "disk",
        "to_world": behind_lens.scale(height * math.tan(half_angle)),
        "emitter": {
            "type": "area",
            "radiance": {"type": "rgb", "value": math.sin(half_angle) ** -2},
        },
    }
    bsdf = gk.mitsuba_bsdf(material, sensor, **placing)
    plane = {"type": "rectangle", "to_world": place().scale(50), "bsdf": bsdf}
    return mitsuba_render(sensor, samples, lamp=lamp, plane=plane)


def torus_knot(rings=480, around=48):
    """The positions and normals of a (2, 3) knot about 60 mm wide, as (rings, around, 3)."""
    t, turn = (np.arange(count) * 2 * np.pi / count for count in (rings, around))
    radius = 8 * (2 + np.cos(3 * t))
    middle = np.c_[radius * np.cos(2 * t), radius * np.sin(2 * t), 9 * np.sin(3 * t)]
    along = np.roll(middle, -1, 0) - np.roll(middle, 1, 0)
    side = np.cross(along, (0, 0, 1))
    axes = (side, np.cross(along, side))
    first, second = (each / np.linalg.norm(each, axis=-1, keepdims=True) for each in axes)
    normals = np.cos(turn)[:, None] * first[:, None] + np.sin(turn)[:, None] * second[:, None]
    return middle[:, None] + 5.5 * normals, normals
