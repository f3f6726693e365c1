"""What the benchmark times."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glintkit.bench import workloads
from glintkit.bench.workloads import Arrays
from glintkit.materials.lobes import GGX, Flakes, Glint, GlintLobe


@dataclass(frozen=True)
class Case:
    name: str
    call: Callable[..., Any]  # takes the arrays by name, `device` and `out`
    arrays: Callable[[], Arrays]
    channels: int = 1
    host_arrays: bool = False  # NumPy in and out, even on a GPU
    half: bool = False


def usual_glint(**changes: Any) -> Glint:
    return Glint(**{"alpha": 0.3, "log_density": 20, **changes})


def usual_flakes(**changes: Any) -> Flakes:
    usual = {"alpha": 0.3, "tail": 1, "density": 1e8, "size_spread": 1, "glint_angle_deg": 1}
    return Flakes(**{**usual, **changes})


def directions(lights: int, views: int) -> Arrays:
    rng = np.random.default_rng(1)
    return {
        name: workloads.cone(rng, count).astype(np.float32)
        for name, count in (("lights", lights), ("views", views))
    }


def as_list(grid: Arrays) -> Arrays:
    """The samples of a grid, as arguments that broadcast."""
    return {
        "uv": grid["uv"][..., None, None, None, :],
        "footprint": grid["footprints"][:, None, None],
        "light": grid["lights"][:, None],
        "view": grid["views"],
    }


class Suite:
    """`shrink` divides both sides of every workload."""

    def __init__(self, shrink: int) -> None:
        self.shrink = shrink
        self.frame = functools.cache(lambda: workloads.frame(3840 // shrink, 2176 // shrink))
        self.scatter = functools.cache(lambda: workloads.scatter(3840 * 2176 // shrink**2))

    def grid(self, side: int = 1024, /, **changes: Any) -> Arrays:
        """Keeps the footprints' size in UV and in UV spacings, by taking a corner of the grid."""
        arrays = workloads.grid(side)
        kept = max(side // self.shrink, 1)
        return {**arrays, "uv": np.ascontiguousarray(arrays["uv"][:kept, :kept]), **changes}

    def _each_workload(self, name: str, lobe: GlintLobe) -> list[Case]:
        """Each workload's name takes the place of {} in `name`."""
        return [
            Case(name.format("grid"), lobe.grid, self.grid),
            Case(name.format("frame"), lobe.ndf, self.frame),
            Case(name.format("scatter"), lobe.ndf, self.scatter),
        ]

    def headline(self) -> list[Case]:
        ggx, side = GGX(roughness=0.5, f0=(1, 0.8, 0.3)), 16384 // self.shrink
        cases = self._each_workload("glint {}", usual_glint())
        for power in (6, 8, 10):
            flakes = usual_flakes(density=10.0**power)
            cases += self._each_workload(f"flakes {{}}, density 1e{power}", flakes)
        return [
            *cases,
            Case(
                "RGB GGX pairs",
                ggx.brdf,
                lambda: {k: self.scatter()[k] for k in ("light", "view")},
                3,
            ),
            Case(
                "RGB GGX grid",
                functools.partial(ggx.grid, quantity="brdf"),
                lambda: directions(side, side),
                3,
            ),
        ]

    def _turned_frame(self) -> Arrays:
        arrays, turn = self.frame(), np.array([[0.8, 0.6], [-0.6, 0.8]], np.float32)
        return {**arrays, "uv": arrays["uv"] @ turn, "footprint": arrays["footprint"] @ turn}

    def _awkward_grids(self) -> dict[str, Callable[[], Arrays]]:
        def shuffled() -> Arrays:
            uv = self.grid()["uv"].reshape(-1, 2)
            return self.grid(uv=np.random.default_rng(2).permutation(uv))

        def sparse() -> Arrays:
            count = 16384 // self.shrink**2
            return self.grid(uv=np.random.default_rng(3).random((count, 2), np.float32) * 8)

        def few_uvs() -> Arrays:
            side = 1024 // self.shrink
            return self.grid(uv=self.grid()["uv"][:2, :2], **directions(side, side))

        def scaled(side: int, factor: float) -> Arrays:
            return self.grid(side, footprints=workloads.grid(side)["footprints"] * factor)

        return {
            "1 x 1 directions": lambda: self.grid(**directions(1, 1)),
            "1 x 2 directions": lambda: self.grid(**directions(1, 2)),
            "3 x 5 directions": lambda: self.grid(**directions(3, 5)),
            "4 UVs, many directions": few_uvs,
            "odd sizes": lambda: self.grid(701, **directions(13, 17)),
            "shuffled UVs": shuffled,
            "sparse UVs": sparse,
            "footprints / 4": lambda: scaled(256, 1 / 4),
            "footprints x 8": lambda: scaled(512, 8),
            "small": lambda: workloads.grid(16),
        }

    def _layout_cases(self, prefix: str, lobe: GlintLobe) -> list[Case]:
        """Shapes, types and places of arrays that the headline workloads do not have."""
        cases = []
        for name, arrays in self._awkward_grids().items():
            cases.append(Case(f"grid, {name}", lobe.grid, arrays))
            cases.append(
                Case(f"list, {name}", lobe.ndf, functools.partial(lambda a: as_list(a()), arrays))
            )
        cases += [
            Case("grid, brdf", functools.partial(lobe.grid, quantity="brdf"), self.grid),
            Case("frame, turned by 37 degrees", lobe.ndf, self._turned_frame),
            Case(
                "frame, half as wide and high",
                lobe.ndf,
                lambda: workloads.frame(1920 // self.shrink, 1080 // self.shrink),
            ),
            Case("frame, brdf", lobe.brdf, self.frame),
            Case("grid, float16", lobe.grid, self.grid, half=True),
            Case("grid, NumPy in and out", lobe.grid, self.grid, host_arrays=True),
            Case("frame, NumPy in and out", lobe.ndf, self.frame, host_arrays=True),
            Case("100 samples, NumPy", lobe.ndf, lambda: workloads.scatter(100), host_arrays=True),
        ]
        return [replace(case, name=prefix + case.name) for case in cases]

    def _glint_parameter_cases(self) -> list[Case]:
        cases = []
        for ratio in (8, 16):
            long = workloads.grid(1)["footprints"] / 1024 * np.array([[ratio], [1]], np.float32)
            cases.append(
                Case(
                    f"grid, anisotropy {ratio}",
                    usual_glint(max_anisotropy=ratio).grid,
                    functools.partial(self.grid, footprints=long),
                )
            )
        materials = {
            "log density 12": usual_glint(log_density=12),
            "log density 36": usual_glint(log_density=36),
            "relative area 0.3": usual_glint(relative_area=0.3),
        }
        for name, other in materials.items():
            cases += self._each_workload(f"{{}}, {name}", other)
        return cases

    def _flakes_parameter_cases(self) -> list[Case]:
        def light_radii() -> Arrays:
            shape = self.frame()["view"].shape[:-1]
            radii = np.random.default_rng(5).uniform(0, 5, shape).astype(np.float32)
            return {**self.frame(), "light_radius_deg": radii}

        def close_up(pixel: float) -> Flakes:
            """Flakes that are 6 pixels wide, and cover about a quarter of the surface."""
            diameter = 6 * pixel
            return usual_flakes(diameter=diameter, density=0.3 / diameter**2)

        frame_pixel = self.shrink / 8192  # in UV, near the middle of the frame
        return [
            Case("flakes grid, close-up", close_up(1 / 1024).grid, self.grid),
            Case("flakes frame, close-up", close_up(frame_pixel).ndf, self.frame),
            Case("flakes frame, light radius map", usual_flakes().ndf, light_radii),
        ]

    def wide(self) -> list[Case]:
        return [
            *self._layout_cases("", usual_glint()),
            *self._glint_parameter_cases(),
            *self._layout_cases("flakes ", usual_flakes()),
            *self._flakes_parameter_cases(),
        ]
