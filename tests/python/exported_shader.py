"""Runs an exported shader on OpenGL, as an engine would: from the export's files alone."""

from contextlib import ExitStack, contextmanager

import numpy as np
import OpenImageIO as oiio
import pytest
from scipy.ndimage import gaussian_filter

VERTEX = """#version 330 core
out vec2 screen;
void main() {
  screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(2.0 * screen - 1.0, 0.0, 1.0);
}
"""
SAMPLES = """
uniform sampler2D lut, uvs, footprints, lights, views;
out vec4 color;
vec4 at(sampler2D values) { return texelFetch(values, ivec2(gl_FragCoord.xy), 0); }
void main() {
  vec4 d = at(footprints);
  color = vec4(glintkit_brdf(glintkit_paint(), lut, at(uvs).xy, d.xy, d.zw, at(lights).xyz,
                             at(views).xyz), 1.0);
}
"""
FLASH = """
uniform float uv_width, eye_height;
in vec2 screen;
out vec4 color;
void main() {
  vec3 to_eye = vec3(0.5 - screen, eye_height);
  float irradiance = 3.14159265 * eye_height * eye_height / dot(to_eye, to_eye);
  color = vec4(shade(screen * uv_width, to_eye, to_eye, vec3(irradiance)), 1.0);
}
"""
FOV_DEG = 50


@contextmanager
def opengl():
    moderngl = pytest.importorskip("moderngl")
    try:
        context = moderngl.create_context(
            330, standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1"
        )
    except Exception as error:  # it raises nothing narrower
        pytest.skip(f"there is no OpenGL through EGL: {error}")
    yield context
    context.release()


def sources(folder, target):
    return "".join((folder / f"glintkit{part}.{target}").read_text() for part in ("", "_paint"))


def example(folder):
    """The code in the export's instructions."""
    lines = (folder / "glintkit_paint.txt").read_text().splitlines(keepends=True)
    return "".join(line for line in lines if line.startswith("    "))


def _through_panda3d(path):
    """In the order of its memory, which it hands to OpenGL as it is."""
    core = pytest.importorskip("panda3d.core")
    texture = core.Texture()
    assert texture.read(core.Filename.from_os_specific(str(path)))
    pixels = np.frombuffer(texture.get_ram_image_as("RGB"), f"f{texture.component_width}")
    return pixels.reshape(texture.y_size, texture.x_size, 3)


def _read_dds(path):
    height, width = np.fromfile(path, "<u4", 2, offset=12)
    return np.fromfile(path, "<f2", offset=148).reshape(height, width, 4)  # after a DX10 header


LOADERS = {
    "exr": lambda stem: oiio.ImageBuf(f"{stem}.exr").get_pixels(oiio.HALF),
    "dds": lambda stem: _read_dds(f"{stem}.dds"),
    "flipped": lambda stem: LOADERS["exr"](stem)[::-1],
    "panda3d exr": lambda stem: _through_panda3d(f"{stem}.exr"),
    "panda3d dds": lambda stem: _through_panda3d(f"{stem}.dds"),
}


def _drawn(context, folder, main, size, textures, uniforms, atlas="exr"):
    """With the bottom line first."""
    lut = LOADERS[atlas](folder / "glintkit_lut")
    with ExitStack() as stack:

        def held(thing):
            stack.callback(thing.release)
            return thing

        fragment = "#version 330 core\n" + sources(folder, "glsl") + main
        program = held(context.program(vertex_shader=VERTEX, fragment_shader=fragment))
        target = held(context.framebuffer(held(context.renderbuffer(size, 4, dtype="f4"))))
        for unit, (name, pixels) in enumerate({"lut": lut, **textures}.items()):
            height, width, channels = pixels.shape
            kind = f"f{pixels.itemsize}"
            texture = held(context.texture((width, height), channels, pixels.tobytes(), dtype=kind))
            texture.use(unit)
            if name in program:  # a paint that is smooth everywhere leaves some unused
                program[name] = unit
        for name, value in uniforms.items():
            program[name] = value
        target.use()
        held(context.vertex_array(program, [])).render(vertices=3)
        pixels = np.frombuffer(target.read(components=3, dtype="f4"), np.float32)
        return pixels.reshape(size[1], size[0], 3)


def shader_brdf(context, folder, uv, footprint, light, view, atlas="exr"):
    """The samples lie along two leading axes."""
    height, width = uv.shape[:2]
    arrays = {"uvs": uv, "footprints": footprint, "lights": light, "views": view}
    textures = {name: np.float32(each).reshape(height, width, -1) for name, each in arrays.items()}
    return _drawn(context, folder, SAMPLES, (width, height), textures, {}, atlas)


def flash_render(context, folder, uv_width=1.0):
    """A plane that faces the camera, lit from the lens, through the instructions' own example."""
    uniforms = {"uv_width": uv_width, "eye_height": 0.5 / np.tan(np.radians(FOV_DEG / 2))}
    return _drawn(context, folder, example(folder) + FLASH, (384, 384), {}, uniforms)[::-1].copy()


def photographed(image, seed=0):
    """Blurred, with 20,000 electrons at white and 4 of read noise, and clipped."""
    random = np.random.default_rng(seed)
    electrons = random.poisson(20_000 * gaussian_filter(image, (0.8, 0.8, 0)))
    return np.float32(np.clip(random.normal(electrons, 4) / 20_000, 0, 1))
