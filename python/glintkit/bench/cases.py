"""What the benchmark times."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from glintkit.bench import workloads
from glintkit.bench.workloads import Arrays
from glintkit.materials.lobes import GGX, Glint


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

    def headline(self) -> list[Case]:
        glint, ggx = usual_glint(), GGX(roughness=0.5, f0=(1, 0.8, 0.3))
        side = 16384 // self.shrink
        return [
            Case("glint grid", glint.grid, self.grid),
            Case("glint frame", glint.ndf, self.frame),
            Case("glint scatter", glint.ndf, self.scatter),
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

    def wide(self) -> list[Case]:
        glint = usual_glint()
        cases = []
        for name, arrays in self._awkward_grids().items():
            cases.append(Case(f"grid, {name}", glint.grid, arrays))
            cases.append(
                Case(f"list, {name}", glint.ndf, functools.partial(lambda a: as_list(a()), arrays))
            )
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
            cases.append(Case(f"grid, {name}", other.grid, self.grid))
            cases.append(Case(f"frame, {name}", other.ndf, self.frame))
            cases.append(Case(f"scatter, {name}", other.ndf, self.scatter))
        return [
            *cases,
            Case("grid, brdf", functools.partial(glint.grid, quantity="brdf"), self.grid),
            Case("frame, turned by 37 degrees", glint.ndf, self._turned_frame),
            Case(
                "frame, half as wide and high",
                glint.ndf,
                lambda: workloads.frame(1920 // self.shrink, 1080 // self.shrink),
            ),
            Case("frame, brdf", glint.brdf, self.frame),
            Case("grid, float16", glint.grid, self.grid, half=True),
            Case("grid, NumPy in and out", glint.grid, self.grid, host_arrays=True),
            Case("frame, NumPy in and out", glint.ndf, self.frame, host_arrays=True),
            Case("100 samples, NumPy", glint.ndf, lambda: workloads.scatter(100), host_arrays=True),
        ]
