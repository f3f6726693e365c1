"""Runs an exported shader on OpenGL, as an engine would: from the export's files alone."""

import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import numpy as np
import OpenImageIO as oiio
import pytest
from command import ROOT
from oracles import unit
from scipy.ndimage import gaussian_filter

import glintkit as gk

VERTEX = """
out vec2 screen;
void main() {
  screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(2.0 * screen - 1.0, 0.0, 1.0);
}
"""
FLASH = """
in vec2 screen;
out vec4 color;
void main() {
  vec3 to_eye = vec3(0.5 - screen, eye_height);
  float irradiance = 3.14159265 * eye_height * eye_height / dot(to_eye, to_eye);
  color = vec4(shade(screen * uv_width, to_eye, to_eye, vec3(irradiance)), 1.0);
}
"""
FOV_DEG = 50
RELEASED = ROOT / "tests/data/released/ea24b63_export"


@contextmanager
def opengl():
    moderngl = pytest.importorskip("moderngl")
    try:
        context = moderngl.create_context(
            330, standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1"
        )
    except Exception as error:  # it raises nothing narrower
        pytest.skip(f"there is no OpenGL through EGL: {error}")
    yield OpenGl(context)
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


class OpenGl:
    """A driver: `draw` runs a fragment shader, and gives its pixels with the bottom line first."""

    def __init__(self, context):
        self.context = context

    def draw(self, fragment, size, textures):
        context, version = self.context, "#version 330 core\n"
        with ExitStack() as stack:

            def held(thing):
                stack.callback(thing.release)
                return thing

            program = held(context.program(version + VERTEX, version + fragment))
            target = held(context.framebuffer(held(context.renderbuffer(size, 4, dtype="f4"))))
            for slot, (name, pixels) in enumerate(textures.items()):
                height, width, channels = pixels.shape
                data, kind = pixels.tobytes(), f"f{pixels.itemsize}"
                held(context.texture((width, height), channels, data, dtype=kind)).use(slot)
                if name in program:  # a paint that is smooth everywhere leaves some unused
                    program[name] = slot
            target.use()
            held(context.vertex_array(program, [])).render(vertices=3)
            pixels = np.frombuffer(target.read(components=3, dtype="f4"), np.float32)
            return pixels.reshape(size[1], size[0], 3)


def _lut(folder, atlas="exr"):
    has_one = (folder / "glintkit_lut.exr").exists()
    return {"lut": LOADERS[atlas](folder / "glintkit_lut")} if has_one else {}


def evaluated(driver, folder, expression, code=None, atlas="exr", **arrays):
    """Each array is a vector by its name in the expression. The samples lie along two axes.

    `code` stands before it, and is by default that of the instructions.
    """
    height, width = next(iter(arrays.values())).shape[:2]
    textures, samplers, reads = _lut(folder, atlas), "", ""
    for name, array in arrays.items():
        values = np.float32(array).reshape(height, width, -1)
        count = values.shape[2]
        textures[f"{name}s"] = np.pad(values, ((0, 0), (0, 0), (0, 4 - count)))
        samplers += f"uniform sampler2D {name}s;\n"
        texel = f"texelFetch({name}s, ivec2(gl_FragCoord.xy), 0).{'xyzw'[:count]}"
        reads += f"{f'vec{count}' if count > 1 else 'float'} {name} = {texel};\n"
    main = f"out vec4 color;\nvoid main() {{\n{reads}color = vec4(vec3({expression}), 1.0);\n}}"
    code = example(folder) if code is None else code
    return driver.draw(sources(folder, "glsl") + code + samplers + main, (width, height), textures)


def material_call(material):
    return f"glintkit_material({'view' * material.energy_compensation})"


def arguments_of(material):
    """Those that a material's calls begin with."""
    lobes = {"flakes": ", glintkit_flakes()", "glint": ", glintkit_glint(), lut"}
    return material_call(material) + (lobes[material.glint.kind] if material.glint else "")


def material_brdf(driver, folder, material, uv, footprint, light, view):
    place = ", uv, d.xy, d.zw" * material.has_glints
    call = f"glintkit_brdf({arguments_of(material)}{place}, light, view)"
    return evaluated(driver, folder, call, uv=uv, d=footprint, light=light, view=view)


def shader_brdf(driver, folder, uv, footprint, light, view, atlas="exr"):
    """Through the call that glintkit 0.1 documented."""
    call = "glintkit_brdf(glintkit_paint(), lut, uv, d.xy, d.zw, light, view)"
    arrays = {"uv": uv, "d": footprint, "light": light, "view": view}
    return evaluated(driver, folder, call, "uniform sampler2D lut;\n", atlas, **arrays)


def flash_render(driver, folder, uv_width=1.0):
    """A plane that faces the camera, lit from the lens, through the released example."""
    eye_height = 0.5 / np.tan(np.radians(FOV_DEG / 2))
    facts = f"const float uv_width = {float(uv_width)}, eye_height = {eye_height};"
    fragment = sources(folder, "glsl") + example(RELEASED) + facts + FLASH
    return driver.draw(fragment, (384, 384), _lut(folder))[::-1].copy()


def samples(alpha):
    """Three in four have their half vector in the lobe. The rest are anywhere, even below."""
    random, shape = np.random.default_rng(1), (128, 128)
    uv = random.uniform(-3, 3, (*shape, 2))
    footprint = random.normal(size=(*shape, 2, 2)) * 10 ** random.uniform(-5.5, -1, (*shape, 1, 1))
    footprint *= 10 ** random.uniform(-1, 0, (*shape, 2, 1))
    view = unit(random.normal(size=(*shape, 3)) + np.array([0, 0, 1.5]))
    half = unit(np.dstack([random.normal(size=(*shape, 2)) * min(alpha) / 2, np.ones(shape)]))
    light = 2 * np.sum(view * half, -1, keepdims=True) * half - view
    light[::4] = random.normal(size=light[::4].shape)
    return [np.float32(each) for each in (uv, footprint, 3 * light, view / 2)]


def drawn_and_expected(driver, folder, material):
    """The BRDF from a fresh export and from the library, and the lobe's alpha. None is left out."""
    gk.export(material, folder, target="glsl")
    alpha = (material.glint or material).alpha
    arrays = samples(alpha)
    drawn = material_brdf(driver, folder, material, *arrays)
    return drawn, material.brdf(*arrays, device="cpu"), alpha


def photographed(image, seed=0):
    """Blurred, with 20,000 electrons at white and 4 of read noise, and clipped."""
    random = np.random.default_rng(seed)
    electrons = random.poisson(20_000 * gaussian_filter(image, (0.8, 0.8, 0)))
    return np.float32(np.clip(random.normal(electrons, 4) / 20_000, 0, 1))


def assert_compiles(folder, text, *options):
    if not (glslang := shutil.which("glslangValidator")):
        pytest.skip("glslangValidator is not installed")
    (folder / "main.frag").write_text(text)
    command = [glslang, *options, "main.frag"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout
