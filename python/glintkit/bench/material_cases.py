"""What the benchmark times of materials, sampling and rendering."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from glintkit.bench.cases import Case, Suite, directions, usual_flakes, usual_glint
from glintkit.bench.workloads import Arrays
from glintkit.materials.lobes import GGX, Beckmann, Fuzz, GlintLobe
from glintkit.materials.materials import CookTorrance, DefaultLit, preset
from glintkit.rendering.stills import render
from glintkit.scene.scene import DistantLight, Scene


def _taken(source: Callable[[], Arrays], *names: str, **made: int) -> Callable[[], Arrays]:
    """Some of a workload's arrays, and random ones with so many components (0 for a number)."""

    def arrays() -> Arrays:
        given, rng = source(), np.random.default_rng(4)
        shape = given["view"].shape[:-1]
        random = {
            name: rng.random((*shape, count) if count else shape, np.float32)
            for name, count in made.items()
        }
        return {name: given[name] for name in names} | random

    return arrays


def _smooth_cases(suite: Suite) -> list[Case]:
    ggx, lit = GGX(roughness=0.5), DefaultLit(base_color=(1, 0.8, 0.3), metallic=1)
    layered = lit.replace(fuzz=0.5, coat=1, energy_compensation=True)
    pairs, draws = (
        _taken(suite.scatter, "light", "view"),
        _taken(suite.scatter, "view", random=3),
    )
    maps = _taken(suite.scatter, "light", "view", base_color=3, roughness=0, metallic=0)
    side = 8192 // suite.shrink
    return [
        Case("default lit pairs", lit.brdf, pairs, 3),
        Case("default lit grid", lit.grid, lambda: directions(side, side), 3),
        Case("default lit, three maps", lit.brdf, maps, 3),
        Case("default lit, every layer", layered.brdf, pairs, 3),
        Case("Cook-Torrance pairs", CookTorrance().brdf, pairs, 3),
        Case("fuzz pairs", Fuzz(roughness=0.5).brdf, pairs),
        Case("GGX sample", ggx.sample, draws, 3),
        Case("GGX pdf", ggx.pdf, pairs),
        Case("GGX g1", ggx.g1, _taken(suite.scatter, "view")),
        Case(
            "GGX split albedo",
            ggx.split_albedo,
            lambda: {"view": suite.scatter()["view"][: 2**17 // suite.shrink**2]},
            2,
        ),
        Case("Beckmann sample", Beckmann(roughness=0.5).sample, draws, 3),
    ]


def _paint(lobe: GlintLobe, tint: float = 0) -> DefaultLit:
    return DefaultLit(base_color=(0.1, 0.3, 0.8), metallic=1, glint=lobe, coat=1, sparkle_tint=tint)


def _frame_with_ramp(suite: Suite, name: str, low: float, high: float) -> Callable[[], Arrays]:
    """With a map of one parameter, which rises along u."""

    def arrays() -> Arrays:
        across = suite.frame()["uv"][..., 0] % 1
        return {**suite.frame(), name: np.asarray(low + (high - low) * across, np.float32)}

    return arrays


def _lobe_cases(suite: Suite, lobe: GlintLobe, tinted_name: str) -> list[Case]:
    """The lobe in a whole material, and its sampler."""
    paint, tinted = _paint(lobe), _paint(lobe, 0.5)
    draws = _taken(suite.frame, "uv", "footprint", "view", random=3)
    return [
        Case(f"{lobe.kind} material frame", paint.brdf, suite.frame, 3),
        Case(f"{lobe.kind} material grid", paint.grid, lambda: suite.grid(512), 3),
        Case(f"{tinted_name} frame", tinted.brdf, suite.frame, 3),
        Case(f"{tinted_name} grid", tinted.grid, lambda: suite.grid(512), 3),
        Case(f"{lobe.kind} sample", lobe.sample, draws, 3),
        Case(f"{lobe.kind} pdf", lobe.pdf, suite.frame),
    ]


def _glint_cases(suite: Suite) -> list[Case]:
    glint = usual_glint()

    def diagnose(**arguments: Any) -> Any:
        return glint.diagnose(**arguments).values

    def filtered() -> Arrays:
        return {**suite.frame(), "slope_footprint": np.array([[0.05, 0], [0, 0.05]], np.float32)}

    return [
        *_lobe_cases(suite, glint, "tinted material"),
        Case("glint frame, density map", glint.ndf, _frame_with_ramp(suite, "log_density", 16, 24)),
        Case("glint frame, slope filter", glint.ndf, filtered),
        Case("glint diagnose", diagnose, _taken(suite.frame, "uv", "footprint"), 5),
    ]


def flakes_material_cases(suite: Suite) -> list[Case]:
    flakes, densities = usual_flakes(), _frame_with_ramp(suite, "density", 1e6, 2e8)
    return [
        *_lobe_cases(suite, flakes, "tinted flakes material"),
        Case("flakes frame, density map", flakes.ndf, densities),
        Case("tinted flakes frame, density map", _paint(flakes, 0.5).brdf, densities, 3),
    ]


def _render_cases(suite: Suite) -> list[Case]:
    def case(name: str, material: str, width: int = 3840, **options: Any) -> Case:
        width //= suite.shrink
        scene = Scene(width=width, height=width * 9 // 16, uv_width=width / 512, **options)
        return Case(f"render {name}", functools.partial(render, preset(material), scene), dict, 3)

    lights = [DistantLight()]
    return [
        case("paint sphere", "metallic_paint", lights=lights),
        case("snow sphere", "snow", lights=lights),
        case("snow sphere, slope filter", "snow", lights=lights, slope_filter=True),
        case("snow plane", "snow", lights=lights, shape="plane", tilt_deg=60),
        case("gold sphere", "gold", lights=lights),
        case("paint sphere, studio", "metallic_paint", 960),
    ]


def material_cases(suite: Suite) -> list[Case]:
    return _smooth_cases(suite) + _glint_cases(suite) + _render_cases(suite)


def cost_cases(suite: Suite) -> list[Case]:
    """Each cost control, on footprints of up to 8 to 1 that reach several pyramid levels."""

    @functools.cache
    def stretched() -> Arrays:
        arrays = suite.frame()
        return {**arrays, "footprint": arrays["footprint"] * np.array([[1], [4]], np.float32)}

    controls: dict[str, dict[str, float]] = {
        "none": {},
        "max_anisotropy 2": {"max_anisotropy": 2},
        "max_anisotropy 1": {"max_anisotropy": 1},
        "level_bias 1": {"level_bias": 1},
        "level_bias 2": {"level_bias": 2},
        "fade_footprint": {"fade_footprint": suite.shrink / 32768},
    }
    return [
        Case(f"cost control: {name}", usual_glint(**control).ndf, stretched)
        for name, control in controls.items()
    ]
