"""The viewer's sliders. Each step of one holds the values of the shader's fields that it sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glintkit.shaders.fields import Shaded, population_fields

_STEPS = 41
_SIZE_FIELDS = ("size_exponent", "size_gain", "size_mean_square", "size_largest")

Slider = dict[str, Any]


def _slider(label: str, own: float, values: Any, fields: Any, shown_scale: float = 1) -> Slider:
    """`fields` takes a value to those of the fields. The material's own is one of the steps."""
    steps = sorted({own, *(float(f"{value:.3g}") for value in values)})
    return {
        "label": label,
        "start": steps.index(own),
        "steps": [{"text": f"{step * shown_scale:.4g}", "fields": fields(step)} for step in steps],
    }


def _plain(struct: str, name: str, own: float, low: float, high: float) -> Slider:
    values = np.linspace(low, high, _STEPS)
    return _slider(name, own, values, lambda value: {f"{struct}.{name}": value})


def _of_flakes(lobe: dict[str, list[float]], uv_size_mm: float | None) -> Iterator[Slider]:
    own = {name: values[0] for name, values in lobe.items()}

    def sizes(spread: float) -> dict[str, float]:
        fields = population_fields(spread, own["shape"], own["seed"])
        return {f"flakes.{name}": fields[name]["value"] for name in _SIZE_FIELDS}

    unit = uv_size_mm or 1
    yield _slider(
        "flakes_per_mm2" if uv_size_mm else "density",
        own["density"],
        own["density"] * np.delete(np.geomspace(1e-2, 1e2, _STEPS), _STEPS // 2),
        lambda value: {"flakes.density": value},
        unit**-2,
    )
    yield _slider(
        "diameter_mm" if uv_size_mm else "diameter",
        own["diameter"],
        [0, *np.geomspace(1e-2, 2, _STEPS) / np.sqrt(own["density"])],
        lambda value: {"flakes.diameter": value},
        unit,
    )
    yield _slider("size_spread", own["size_spread"], np.linspace(0, 4, _STEPS), sizes)
    yield _plain("flakes", "glint_angle_deg", own["glint_angle_deg"], 0.25, 10.25)
    yield _plain("flakes", "sparkle", own["sparkle"], 0, 1)


def sliders_of(material: Shaded, uv_size_mm: float | None) -> Iterator[Slider]:
    core = material.core
    lobe, kind = core.lobe.values, core.lobe.kind
    own = {name: values[0] for name, values in core.values.items() if values}
    # The albedo's table holds for one shape of lobe.
    if not own["energy_compensation"]:
        x, y = (max(each, 1e-4) for each in lobe["alpha"])
        widest = max(x, y)
        yield _slider(
            "alpha",
            widest,
            np.linspace(0.1, 1, _STEPS) ** 2,
            lambda value: {"material.alpha": [value * x / widest, value * y / widest]},
        )
        if kind == "flakes":
            yield _plain("material", "tail", lobe["tail"][0], 0, 2)
    if kind == "flakes":
        yield from _of_flakes(lobe, uv_size_mm)
    if kind == "glint":
        yield _plain("glint", "log_density", lobe["log_density"][0], 5, 25)
    names = ["sparkle_tint"] if core.has_glints else ["fuzz"]
    if core.workflow.name != "paint":
        names.append("metallic")
    for name in (*names, "coat"):
        yield _plain("material", name, own[name], 0, max(own[name], 1))
