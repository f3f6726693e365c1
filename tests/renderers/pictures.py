"""Draws the manual's picture from each renderer. scripts/draw_renderers runs it."""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from browser import chromium
from command import ROOT
from exported_shader import evaluated, opengl
from lighting import LIGHTS, frames_about
from PIL import Image
from scenes import in_blender, mitsuba, mitsuba_camera, mitsuba_render, torus_knot

import glintkit as gk
from glintkit.rendering.display import display_codes


def shown(light):
    return Image.fromarray(display_codes(np.float32(light), tone_curve="neutral"))


def shader(folder, side=260):
    """One paint under two lamps and two environments, without UVs."""
    x, y = np.meshgrid(np.linspace(-1.06, 1.06, side), np.linspace(1.06, -1.06, side))
    normal = np.dstack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 1e-4))])
    coverage = np.clip((1 - np.hypot(x, y)) * side / 2, 0, 1)[..., None]
    t, b, n = np.moveaxis(frames_about(normal), -2, 0)
    place = "glintkit_place_without_uv(glintkit_flakes(), p, dFdx(p), dFdy(p), t, n)"
    tiles = []
    with opengl() as driver:
        for light, gain in zip(LIGHTS.values(), (2, 2, 3, 1), strict=True):
            gk.export("red_car_paint", folder, target="glsl", environment=light.map)
            call = light.call.replace("glintkit_place(uv, d.xy, d.zw)", place)
            view = np.dstack([t[..., 2], b[..., 2], n[..., 2]])
            drawn = evaluated(driver, folder, call, p=8 * normal, t=t, b=b, n=n, view=view)
            tiles.append(gain * drawn * coverage + 0.03 * (1 - coverage))
    return shown(np.hstack(tiles))


def viewer(folder):
    gk.export("red_car_paint", folder, target="web")
    with chromium() as browser:
        browser.open(folder / "glintkit_viewer.html", (900, 720))
        browser.next_picture()
        assert browser.errors() == []
        return Image.open(io.BytesIO(browser.driver.get_screenshot_as_png())).convert("RGB")


def blender(folder):
    return shown(in_blender(gk.preset("red_car_paint"), folder, "monkey", 400, 128))


def knot_in_mitsuba(folder):
    mi = mitsuba()
    positions, normals = torus_knot()
    corner = np.arange(positions[..., 0].size).reshape(positions.shape[:2])
    quad = [np.roll(corner, step, (0, 1)) for step in ((0, 0), (0, -1), (-1, -1), (-1, 0))]
    faces = np.stack([*quad[:3], quad[0], *quad[2:]], -1)
    sensor = mitsuba_camera((20, -85, 105), 30, 400, up=(0, 0, 1))
    knot = mi.Mesh("knot", corner.size, faces.size // 3, has_vertex_normals=True)
    buffers = mi.traverse(knot)
    buffers["vertex_positions"], buffers["vertex_normals"] = positions.ravel(), normals.ravel()
    buffers["faces"] = np.uint32(faces.ravel())
    buffers.update()
    knot.set_bsdf(gk.mitsuba_bsdf("coarse_glitter", sensor, mm_per_unit=1))

    def lamp(centre, radius, radiance):
        emitter = {"type": "area", "radiance": {"type": "rgb", "value": radiance}}
        return {"type": "sphere", "center": centre, "radius": radius, "emitter": emitter}

    floor = {
        "type": "rectangle",
        "to_world": mi.ScalarTransform4f().translate((0, 0, -14.5)).scale(400),
        "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": 0.2}},
    }
    lamps = {"key": lamp((-120, -120, 260), 25, 130), "fill": lamp((260, -60, 120), 80, 5)}
    return shown(mitsuba_render(sensor, 16, passes=6, depth=3, knot=knot, floor=floor, **lamps))


PICTURES = {"shader": shader, "viewer": viewer, "blender": blender, "mitsuba": knot_in_mitsuba}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with TemporaryDirectory() as folder:
            picture = PICTURES[name](Path(folder))
        picture.save(ROOT / f"docs/in_{name}.jpg", quality=88, subsampling=0, optimize=True)
