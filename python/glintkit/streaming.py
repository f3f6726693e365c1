"""Grids that are larger than memory, a block of their first axis at a time."""

import math
import shutil
from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import DTypeLike

from glintkit import _core
from glintkit.arrays import borrow, evaluate, result_dtype
from glintkit.files import PathLike, replacing
from glintkit.progress import Report, reporter
from glintkit.spaces import Array, gpu_of, space_of

Quantity = Literal["ndf", "brdf"]

CHUNK_BYTES = 1 << 28


class StreamedGrids:
    """For a lobe whose `grid` takes these axes. The first is UVs for glints, and else lights."""

    _core: _core.Glint | _core.SmoothLobe
    _axis_names: ClassVar[tuple[str, ...]]

    def _shape(self, quantity: str, axes: tuple[Array, ...]) -> tuple[int, ...]:
        if len(axes) != len(self._axis_names):
            names = ", ".join(self._axis_names)
            raise TypeError(f"give the arrays {names} by position, and all else by keyword")
        borrowed = borrow(axes, space_of(axes))
        return tuple(self._core.grid(quantity, borrowed).shape)

    def grid_chunks(
        self,
        *axes: Array,
        quantity: Quantity = "ndf",
        device: str = "auto",
        dtype: DTypeLike | None = None,
        chunk_bytes: int = CHUNK_BYTES,
    ) -> Iterator[tuple[slice, Array]]:
        """Yields (rows, block) in order. Rows count the first argument's vectors, flattened.

        A block holds at most `chunk_bytes`, or one row if that is more.
        """
        samples = math.prod(self._shape(quantity, axes))
        first = np.asarray(axes[0]) if gpu_of(axes[0]) is None else axes[0]
        count = math.prod(first.shape[:-1])
        step = max(chunk_bytes * count // max(samples * result_dtype(dtype).itemsize, 1), 1)
        for start in range(0, count, step):
            rows = slice(start, min(start + step, count))
            part = (_flat_rows(first, rows.start, rows.stop), *axes[1:])
            yield rows, evaluate(self._core.grid, quantity, part, device, None, dtype)

    def save_grid(
        self,
        path: PathLike,
        *axes: Array,
        quantity: Quantity = "ndf",
        device: str = "auto",
        dtype: DTypeLike | None = None,
        progress: bool | Report = True,
    ) -> None:
        """Streams the grid to a .npy file, which `numpy.load(path, mmap_mode="r")` reads."""
        shape, item = self._shape(quantity, axes), result_dtype(dtype)
        size = math.prod(shape) * item.itemsize
        on_host = [_to_host(axis) for axis in axes]
        with replacing(path) as partial, partial.open("wb") as file, reporter(progress) as report:
            if size > (free := shutil.disk_usage(partial).free):
                raise OSError(
                    f"{path} needs {size / 2**30:,.1f} GiB, but {free / 2**30:,.1f} GiB is free"
                )
            header = {"descr": item.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            for _, block in self.grid_chunks(
                *on_host, quantity=quantity, device=device, dtype=item
            ):
                file.write(block)
                report("Writing the grid", min(file.tell() / max(size, 1), 1))


def _flat_rows(array: Array, start: int, stop: int) -> Array:
    """array.reshape(-1, last)[start:stop], without a copy of the rest if the array is strided."""
    if array.ndim == 1:
        return array[None]
    slab = math.prod(array.shape[1:-1])
    first, last = start // slab, (stop - 1) // slab
    start, stop = start - first * slab, stop - first * slab
    if first == last:
        return _flat_rows(array[first], start, stop)
    return array[first : last + 1].reshape(-1, array.shape[-1])[start:stop]


def _to_host(array: Array) -> Array:
    """PyTorch and CuPy refuse the implicit copy that JAX makes."""
    for name in ("cpu", "get"):
        if hasattr(array, name):
            return getattr(array, name)()
    return array if gpu_of(array) is None else np.asarray(array)
