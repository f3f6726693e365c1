"""The table of export targets. `gk.export` and the command take their choices from it."""

from glintkit.exporting.blender import Blender
from glintkit.exporting.shader import Shader
from glintkit.exporting.target import Target
from glintkit.exporting.unreal import Unreal
from glintkit.exporting.web import Web

TARGETS: dict[str, Target] = {
    "glsl": Shader("glsl", other_language="hlsl"),
    "hlsl": Shader("hlsl", other_language="glsl"),
    "unreal": Unreal(),
    "blender": Blender(),
    "web": Web(),
}
