"""Grids that are larger than memory, a block of their first axis at a time."""

import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from glintkit.arrays.evaluation import Plan, borrow, evaluate, result_dtype
from glintkit.arrays.spaces import Array, gpu_of, space_of, to_host
from glintkit.io.outputs import replacing
from glintkit.io.paths import PathLike
from glintkit.presenting.progress import Report, reporter

CHUNK_BYTES = 1 << 28


@dataclass(frozen=True)
class Grid:
    plan: Plan
    arrays: Sequence[Array]
    """The axes, and then any maps, which go with the first axis."""
    are_vectors: Sequence[bool]
    """For each map."""

    def shape(self) -> tuple[int, ...]:
        borrowed = borrow(self.arrays, space_of(self.arrays))
        return tuple(self.plan(borrowed).shape)

    def part(self, rows: slice) -> list[Array]:
        first, *others = self.arrays
        axes = len(others) - len(self.are_vectors)
        maps = [
            _map_rows(np.asarray(to_host(array)), is_vector, first.shape[:-1], rows)
            for array, is_vector in zip(others[axes:], self.are_vectors, strict=True)
        ]
        return [_flat_rows(first, rows.start, rows.stop), *others[:axes], *maps]


def _map_rows(array: Array, is_vector: bool, places: Sequence[int], rows: slice) -> Array:
    vectors = array if is_vector else array[..., None]
    part = _flat_rows(np.broadcast_to(vectors, (*places, vectors.shape[-1])), rows.start, rows.stop)
    return part if is_vector else part[:, 0]


def chunks(
    grid: Grid, device: str, dtype: DTypeLike | None, chunk_bytes: int
) -> Iterator[tuple[slice, Array]]:
    samples = math.prod(grid.shape())
    first, *others = grid.arrays
    grid = replace(grid, arrays=[np.asarray(first) if gpu_of(first) is None else first, *others])
    count = math.prod(grid.arrays[0].shape[:-1])
    step = max(chunk_bytes * count // max(samples * result_dtype(dtype).itemsize, 1), 1)
    for start in range(0, count, step):
        rows = slice(start, min(start + step, count))
        yield rows, evaluate(grid.plan, grid.part(rows), device, None, dtype)


def save(
    path: PathLike, grid: Grid, device: str, dtype: DTypeLike | None, progress: bool | Report
) -> None:
    shape, item = grid.shape(), result_dtype(dtype)
    size = math.prod(shape) * item.itemsize
    on_host = replace(grid, arrays=[to_host(array) for array in grid.arrays])
    with replacing(path) as partial, partial.open("wb") as file, reporter(progress) as report:
        if size > (free := shutil.disk_usage(partial).free):
            raise OSError(
                f"{path} needs {size / 2**30:,.1f} GiB, but {free / 2**30:,.1f} GiB is free"
            )
        header = {"descr": item.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for _, block in chunks(on_host, device, item, CHUNK_BYTES):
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
