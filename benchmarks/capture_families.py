"""Random paints under random cameras. Each family gives a Capture and its true Glint for a seed."""

import numpy as np
from simulated_captures import View, as_phone_jpeg, photograph, towards

import glintkit as gk


def _draw(seed, lut, coated=0.5):
    rng = np.random.default_rng(seed)
    glint = gk.Glint(alpha=rng.uniform(0.12, 0.4), log_density=rng.uniform(14, 23), lut=lut)
    coat = (rng.uniform(0.5, 5), rng.uniform(0.01, 0.04))
    options = {
        "blur": rng.uniform(0.5, 1.6),
        "peak": rng.uniform(0.08, 0.25),
        "base": rng.uniform(0.005, 0.04),
        "coat": coat if rng.random() < coated else None,
        "electrons": 10 ** rng.uniform(3.7, 4.7),
        "read_electrons": rng.uniform(2, 8),
    }
    return rng, glint, options


def _flash_pixels(seed, lut, has_faults=False):
    rng, glint, options = _draw(seed, lut)
    fov = rng.uniform(40, 65)
    if rng.random() < 0.5:
        view = View(fov, shift=rng.uniform(-0.12, 0.12, 2))
    else:
        view = View(fov, tilt=(rng.uniform(0, 8), rng.uniform(0, 360)))
    if has_faults:
        options["falloff"], options["ambient"] = (
            rng.uniform(0, 0.5),
            rng.uniform(0, 0.5) * options["base"],
        )
        options["corner_blur"] = rng.uniform(1, 1.6)
    return photograph(glint, view, seed=seed, **options), fov, glint


def flash(seed, lut="balanced"):
    pixels, fov, glint = _flash_pixels(seed, lut)
    return gk.Capture.flash(pixels, fov_deg=fov), glint


def lens(seed, lut="balanced"):
    """With fall-off, ambient light up to half the base, and blur that grows towards the corners."""
    pixels, fov, glint = _flash_pixels(seed, lut, has_faults=True)
    return gk.Capture.flash(pixels, fov_deg=fov), glint


def jpeg(seed, lut="balanced"):
    pixels, fov, glint = _flash_pixels(seed, lut)
    return gk.Capture.flash(as_phone_jpeg(pixels, seed), fov_deg=fov), glint


def three_angles(seed, lut="balanced"):
    """Coated paint in a sparkle meter: a telecentric camera, and distant lights."""
    _, glint, options = _draw(seed, lut, coated=1)
    view = View(None)
    images = [
        {
            "file": photograph(
                glint,
                view,
                1e6 * towards(angle),
                gain=gain,
                shaded=True,
                seed=seed + angle,
                **options,
            ),
            "exposure": gain,
            "light": {"angle_deg": angle},
        }
        for angle, gain in ((15, 1), (45, 3), (75, 12))
    ]
    return gk.Capture.of(images, camera={"telecentric": True}, fit={"coat_index": 1.5}), glint


def nine_lights(seed, lut="balanced", size=512):
    """A tilted 60 mm sample, given by its corners, under a dome of lamps."""
    rng, glint, options = _draw(seed, lut)
    view = View(30, size, tilt=(rng.uniform(15, 30), rng.uniform(0, 360)))
    lamps = [
        3 * towards(angle, azimuth)
        for angle, azimuth in ((0, 0), *((20 + 20 * (k % 2), 45 * k) for k in range(8)))
    ]
    images = [
        {
            "file": photograph(glint, view, lamp, seed=9 * seed + k, **options),
            "exposure": 1,
            "light": {"position_mm": 80 * lamp},
        }
        for k, lamp in enumerate(lamps)
    ]
    corners = [view.pixel_of(0.375 * x, 0.375 * y) for x, y in ((-1, 1), (1, 1), (1, -1), (-1, -1))]
    sample = {"corners": corners, "width_mm": 60, "height_mm": 60, "uv_size_mm": 80}
    return gk.Capture.of(images, camera={"fov_deg": 30}, sample=sample), glint


def cylinder(seed, lut="balanced"):
    """A panel of 1 m radius, 300 mm of it in the frame, under a flash."""
    rng, glint, options = _draw(seed, lut)
    fov = rng.uniform(40, 65)
    pixels = photograph(glint, View(fov, radius=1000 / 300), seed=seed, **options)
    sample = {"width_mm": 300, "radius_x_mm": 1000}
    return gk.Capture.of([{"file": pixels}], camera={"fov_deg": fov}, sample=sample), glint


FAMILIES = {
    each.__name__: each for each in (flash, lens, jpeg, three_angles, nine_lights, cylinder)
}
