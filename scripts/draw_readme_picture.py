"""Draws docs/materials.jpg."""

from pathlib import Path

import numpy as np
from PIL import Image

import glintkit as gk
from glintkit.images.encoding import srgb_codes

scene = gk.Scene(width=480, samples=96, supersample=2)
row = np.hstack(
    [gk.render(name, scene) for name in ("metallic_paint", "glitter", "snow", "velvet")]
)
picture = Image.fromarray(srgb_codes(row))
picture.save(Path(__file__).parents[1] / "docs" / "materials.jpg", quality=92, subsampling=0)
