"""The shader's lamps and environments, against the point-light BRDF integrated over them."""

import numpy as np
import pytest
from lighting import LIGHTS, LUMINANCE, sparkling_patch, sphere_without_sparkle

import glintkit as gk

each_light = pytest.mark.parametrize("light", LIGHTS)
# At the highlight of the lamps and of the sun, and well off it.
NORMALS = [(-0.2, 0.27, 0.94), (0.3, 0, 1)]


@each_light
@pytest.mark.parametrize("name", gk.PRESETS)
def test_the_mean_is_within_a_tenth(llvmpipe, name, light, tmp_path):
    pixels = sphere_without_sparkle(llvmpipe, tmp_path, gk.preset(name), LIGHTS[light])
    drawn, reference = (np.mean(each @ LUMINANCE) for each in pixels)
    assert drawn == pytest.approx(reference, rel=0.1)


@each_light
@pytest.mark.parametrize("name", ["silver_car_paint", "red_car_paint", "coarse_glitter"])
def test_the_contrast_is_within_three_tenths(llvmpipe, name, light, tmp_path):
    material = gk.preset(name)
    patches = [sparkling_patch(llvmpipe, tmp_path, material, LIGHTS[light], n) for n in NORMALS]
    drawn, reference = np.sqrt(np.var(patches, (2, 3)).mean(0)) / np.mean(patches, (0, 2, 3))
    assert drawn == pytest.approx(reference, rel=0.3)
