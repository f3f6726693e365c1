from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

version: str

class OutOfMemory(MemoryError): ...

class DeviceArray:
    def __init__(self, shape: Sequence[int], item_size: int, gpu: int, /) -> None: ...
    @staticmethod
    def copy_of(array: ArrayLike, gpu: int, /) -> DeviceArray: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __dlpack__(self, **options: object) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

class Lut:
    def __init__(self, values: ArrayLike, alpha: float, /) -> None: ...
    @property
    def alpha(self) -> float: ...
    @property
    def values(self) -> NDArray[np.float16]: ...

class Evaluation:
    @property
    def shape(self) -> list[int]: ...
    def write(self, out: object, device: str, stream: int, /) -> None: ...

class Glint:
    def __init__(
        self,
        alpha_x: float,
        alpha_y: float,
        log_density: float,
        relative_area: float,
        max_anisotropy: float,
        density_spread: float,
        lut: Lut,
        /,
    ) -> None: ...
    def samples(self, quantity: str, arrays: Sequence[object], /) -> Evaluation: ...
    def grid(self, quantity: str, arrays: Sequence[object], /) -> Evaluation: ...
    def summarize(
        self,
        quantity: str,
        arrays: Sequence[object],
        edges: Sequence[float],
        device: str,
        stream: int,
        progress: Callable[[float], object],
        /,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64]]: ...

class SmoothLobe:
    def __init__(
        self, is_ggx: bool, alpha_x: float, alpha_y: float, f0: Sequence[float], /
    ) -> None: ...
    def samples(self, quantity: str, arrays: Sequence[object], /) -> Evaluation: ...
    def grid(self, quantity: str, arrays: Sequence[object], /) -> Evaluation: ...

class Geometry:
    def describe(self) -> dict[str, Any]: ...

class Picture:
    geometry: Geometry
    colors: dict[str, list[float]]
    def render(self, lut: Lut, device: str, /) -> NDArray[np.float32]: ...

class FittedPhotograph:
    picture: Picture
    pixel_size_uv: float
    clipped_fraction: float
    non_finite_pixels: int
    hot_pixels: int

class Estimate:
    value: float
    low: float
    high: float

class FitResult:
    status: str
    message: str
    parameters: dict[str, Estimate]
    misfit: float
    photographs: list[FittedPhotograph]
    device: str

def bake_lut(preset: str, device: str, /) -> Lut: ...
def check_lut_shape(shape: Sequence[int], /) -> None: ...
def check_photograph_size(width: int, height: int, /) -> None: ...
def flash_geometry(width: int, height: int, fov_deg: float, uv_width: float, /) -> Geometry: ...
def flash_picture(
    width: int,
    height: int,
    fov_deg: float,
    alpha: float,
    log_density: float,
    blur_px: float,
    seed: int,
    /,
) -> Picture: ...
def fit(
    photographs: Sequence[tuple[NDArray[np.float32], Geometry, float]],
    lut: Lut,
    device: str,
    progress: Callable[[str, float], object],
    /,
) -> FitResult: ...
def describe_machine() -> dict[str, Any]: ...
def choose_gpu(device: str, /) -> int: ...
def time_memory(device: str, size: int, /) -> dict[str, float]: ...
def synchronize(gpu: int, stream: int, /) -> None: ...
