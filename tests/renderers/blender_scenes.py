"""Runs in Blender's Python: blender_scenes.py SCENE FOLDER SIDE SAMPLES.

It builds the scene, runs the export's script as a user would, and writes render.exr in the folder.
"""

import math
import runpy
import sys

import bpy
from mathutils import Vector

PLANE_M, FOV_DEG, LAMP_DEG = 0.08, 26, 0.6


def add(kind, location, **facts):
    getattr(bpy.ops.object, f"{kind}_add")(location=location, **facts)
    bpy.context.object.rotation_euler = Vector(location).to_track_quat("Z", "Y").to_euler()
    return bpy.context.object


def flash(scene):
    """A plane, scaled as users scale one, under a round lamp at the lens that shows white as 1."""
    height = PLANE_M / 2 / math.tan(math.radians(FOV_DEG / 2))
    scene.camera = add("camera", (0, 0, height))
    scene.camera.rotation_euler = (0, 0, 0)
    scene.camera.data.angle, scene.camera.data.clip_start = math.radians(FOV_DEG), 0.01
    lamp = add("light", (0, 0, height), type="POINT")
    lamp.data.energy = 4 * math.pi**2 * height**2
    lamp.data.shadow_soft_size = height * math.sin(math.radians(LAMP_DEG / 2))
    lamp.visible_camera = False
    scene.cycles.max_bounces = 0
    bpy.ops.mesh.primitive_plane_add(size=1)
    bpy.context.object.scale = (0.1, 0.2, 1)


def monkey(scene):
    """Blender's own model, 55 mm wide and without UVs, on a floor under two lamps."""
    scene.camera = add("camera", (0.04, -0.105, 0.035))
    scene.camera.data.lens, scene.camera.data.clip_start = 88, 0.01
    for place, watts, size in (((-0.08, -0.2, 0.17), 0.9, 0.015), ((0.25, 0.05, 0.15), 0.5, 0.15)):
        lamp = add("light", place, type="AREA").data
        lamp.energy, lamp.size, lamp.shape = watts * 0.6, size, "DISK"
    bpy.ops.mesh.primitive_plane_add(size=2, location=(0, 0, -0.0195))
    floor = bpy.context.object.active_material = bpy.data.materials.new("floor")
    floor.diffuse_color, floor.roughness = (0.2, 0.2, 0.21, 1), 1
    bpy.ops.mesh.primitive_monkey_add(size=0.04, calc_uvs=False)
    bpy.ops.object.shade_smooth()
    bpy.context.object.modifiers.new("smooth", "SUBSURF").render_levels = 3
    scene.cycles.max_bounces = 3


def main(name, folder, side, samples):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    {"flash": flash, "monkey": monkey}[name](scene)
    runpy.run_path(f"{folder}/glintkit_blender.py", run_name="__main__")
    scene.render.resolution_x = scene.render.resolution_y = int(side)
    scene.cycles.samples, scene.cycles.use_adaptive_sampling = int(samples), False
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_mode = "RGB"
    scene.render.filepath = f"{folder}/render.exr"
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
