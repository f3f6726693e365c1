"""Where a call's arrays live: each space allocates results and names the stream to run on."""

import math
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from glintkit import _core

Array = Any  # NumPy, PyTorch, CuPy, JAX, or anything else with DLPack

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's codes for plain and managed memory
_HOST_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


class HostSpace:
    stream = 0

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
        # Linux would grant the memory, and kill the process once it is filled.
        if math.prod(shape) * dtype.itemsize > _HOST_BYTES:
            raise MemoryError
        return np.empty(shape, dtype)

    def deliver(self, result: Array) -> Array:
        return result

    def release(self, arrays: Sequence[Array]) -> None:
        """Returns when the caller may free these arrays."""


class GpuSpace(HostSpace):
    """Any DLPack array on a GPU. Results are glintkit's own arrays, which also speak DLPack."""

    def __init__(self, gpu: int) -> None:
        self.gpu = gpu

    @staticmethod
    def current(gpu: int) -> AbstractContextManager[object]:
        """Makes that GPU the library's current one, which is the only one it exports from."""
        return _core.CurrentGpu(gpu)

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
        return _core.DeviceArray(shape, dtype.itemsize, self.gpu)

    def frees_in_order(self, array: Array) -> bool:
        return isinstance(array, _core.DeviceArray) and self.stream == 0

    def release(self, arrays: Sequence[Array]) -> None:
        if not all(self.frees_in_order(array) or gpu_of(array) is None for array in arrays):
            _core.synchronize(self.gpu, self.stream)


class TorchSpace(GpuSpace):
    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.torch = sys.modules["torch"]
        self.stream = self.torch.cuda.current_stream(gpu).cuda_stream

    @staticmethod
    def current(gpu: int) -> AbstractContextManager[object]:
        guard: AbstractContextManager[object] = sys.modules["torch"].cuda.device(gpu)
        return guard

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
        kind = self.torch.float32 if dtype.itemsize == 4 else self.torch.float16
        try:
            return self.torch.empty(shape, dtype=kind, device=self.gpu)
        except self.torch.cuda.OutOfMemoryError as error:
            raise MemoryError from error

    def frees_in_order(self, array: Array) -> bool:
        return isinstance(array, self.torch.Tensor)


class CupySpace(GpuSpace):
    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.cupy = sys.modules["cupy"]
        self.stream = self.cupy.cuda.get_current_stream(gpu).ptr

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
        with self.current(self.gpu):
            return self.cupy.empty(shape, dtype)

    def frees_in_order(self, array: Array) -> bool:
        return isinstance(array, self.cupy.ndarray)


class JaxSpace(GpuSpace):
    def deliver(self, result: Array) -> Array:
        return sys.modules["jax"].dlpack.from_dlpack(result)


_HOST = HostSpace()
_SPACES = {"torch": TorchSpace, "cupy": CupySpace, "jax": JaxSpace, "jaxlib": JaxSpace}


def gpu_of(array: Array) -> int | None:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, index = array.__dlpack_device__()
    return int(index) if kind in _CUDA_DEVICE_TYPES else None


def library_space(array: Array) -> type[GpuSpace]:
    for kind in type(array).__mro__:
        if space := _SPACES.get(kind.__module__.partition(".")[0]):
            return space
    return GpuSpace


def space_of(arrays: Sequence[Array]) -> HostSpace:
    """The space of the first array that is on a GPU, or else the host's."""
    for array in arrays:
        if (gpu := gpu_of(array)) is not None:
            return library_space(array)(gpu)
    return _HOST


def to_host(array: Array) -> Array:
    """PyTorch and CuPy refuse the implicit copy that JAX makes."""
    for name in ("cpu", "get"):
        if hasattr(array, name):
            return getattr(array, name)()
    return array if gpu_of(array) is None else np.asarray(array)
