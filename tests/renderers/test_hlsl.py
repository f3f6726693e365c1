"""The HLSL through two compilers: glslang, and Slang, which also runs it on the CPU."""

import numpy as np
import pytest
import slangpy
from exported_shader import assert_compiles, example, material_call, samples
from oracles import assert_parity

import glintkit as gk

MAIN = """
float4 main(float2 uv : TEXCOORD0, float3 p : TEXCOORD1, float3 t : TEXCOORD2,
            float3 n : TEXCOORD3, float3 view : TEXCOORD4) : SV_Target {
  GlintkitPlace place = %s;
  return float4(shade(uv, p, view, t) + shade_environment(place, t, cross(n, t), n, view), %s);
}
"""
WITH_UV = "glintkit_place(uv, ddx(uv), ddy(uv))", "1.0"
WITHOUT_UV = (
    "glintkit_place_without_uv(glintkit_flakes(), p, ddx(p), ddy(p), t, n)",
    "flake_factor(uv, view, 1.0)",
)
CUSTOM_NODE = """
float node(float2 UV, float3 Light, float3 Eye, float RadiusDeg) {
%s
}
float4 main(float2 uv : TEXCOORD0, float3 l : TEXCOORD1, float3 v : TEXCOORD2) : SV_Target {
  return node(uv, l, v, 0.5).xxxx;
}
"""
KERNEL = """
#include "glintkit.hlsl"
#include "glintkit_paint.hlsl"
[shader("compute")] [numthreads(1, 1, 1)]
void run(uint3 thread : SV_DispatchThreadID, uniform RWStructuredBuffer<float4> rows) {
  uint n = 4 * thread.x;
  float2 uv = rows[n].xy, dx = rows[n + 1].xy, dy = rows[n + 1].zw;
  float3 light = rows[n + 2].xyz, view = rows[n + 3].xyz;
  rows[n] = float4(glintkit_brdf(%s, light, view), 0.0);
}
"""


def slang_device(folder):
    """On the CPU, which needs no driver."""
    return slangpy.Device(slangpy.DeviceType.cpu, compiler_options={"include_paths": [folder]})


def with_glslang(folder, text):
    assert_compiles(folder, text, "-D", "-V", "-e", "main")
    assert (folder / "frag.spv").stat().st_size > 5000


def with_slang(folder, text):
    marked = text.replace("float4 main(", '[shader("fragment")] float4 main(')
    module = slang_device(folder).load_module_from_source("main", marked)
    assert module.entry_point("main").stage == slangpy.ShaderStage.fragment


@pytest.mark.parametrize("compiler", [with_glslang, with_slang])
@pytest.mark.parametrize(
    ("material", "place"),
    [
        (gk.preset("red_car_paint"), WITHOUT_UV),
        (gk.Paint(glint=gk.Glint(alpha=0.3)), WITH_UV),
        (gk.preset("velvet", energy_compensation=True), WITH_UV),
    ],
    ids=["flakes", "glint", "smooth"],
)
def test_the_instructions_examples_compile(material, place, compiler, tmp_path):
    gk.export(material, tmp_path, target="hlsl", environment="studio")
    compiler(tmp_path, example(tmp_path) + MAIN % place)


@pytest.mark.parametrize(
    "material",
    [
        gk.preset("pearl_paint"),
        gk.preset("silver_car_paint", diameter=0),
        gk.preset("velvet", alpha=(0.8, 0.4), energy_compensation=True),
    ],
    ids=["wide flakes", "point flakes", "smooth"],
)
def test_the_hlsl_gives_the_librarys_values(material, tmp_path):
    gk.export(material, tmp_path, target="hlsl")
    place = ", glintkit_flakes(), uv, dx, dy" * material.has_glints
    device = slang_device(tmp_path)
    module = device.load_module_from_source("run", KERNEL % (material_call(material) + place))
    kernel = device.create_compute_kernel(
        device.link_program([module], [module.entry_point("run")])
    )
    alpha = (material.glint or material).alpha
    arrays = samples(alpha)
    columns = (each.reshape(128 * 128, -1) for each in arrays)
    rows = np.hstack([np.pad(each, ((0, 0), (0, 4 - each.shape[1]))) for each in columns])
    buffer = device.create_buffer(data=rows, usage=slangpy.BufferUsage.unordered_access)
    kernel.dispatch([len(rows), 1, 1], rows=buffer)
    drawn = buffer.to_numpy().view("f4").reshape(128, 128, -1)[..., :3]
    assert_parity(drawn, material.brdf(*arrays, device="cpu"), alpha)


def test_slang_refuses_what_is_not_hlsl(tmp_path):
    with pytest.raises(slangpy.SlangCompileError, match="mix"):
        with_slang(tmp_path, CUSTOM_NODE % "return mix(UV.x, UV.y, RadiusDeg);")


def test_unreals_custom_node_compiles_as_a_functions_body(tmp_path):
    """glslang takes no struct with methods there."""
    gk.export("red_car_paint", tmp_path, target="unreal")
    with_slang(tmp_path, CUSTOM_NODE % (tmp_path / "glintkit_custom_node.hlsl").read_text())
