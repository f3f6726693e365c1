"""Grids that are larger than memory, a block of their first axis at a time."""

import math
import shutil
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from glintkit.arrays import Plan, borrow, evaluate, result_dtype
from glintkit.files import PathLike, replacing
from glintkit.progress import Report, reporter
from glintkit.spaces import Array, gpu_of, space_of, to_host

CHUNK_BYTES = 1 << 28


def _shape(plan: Plan, axes: Sequence[Array]) -> tuple[int, ...]:
    borrowed = borrow(axes, space_of(axes))
    return tuple(plan(borrowed).shape)


def chunks(
    plan: Plan, axes: Sequence[Array], device: str, dtype: DTypeLike | None, chunk_bytes: int
) -> Iterator[tuple[slice, Array]]:
    samples = math.prod(_shape(plan, axes))
    first = np.asarray(axes[0]) if gpu_of(axes[0]) is None else axes[0]
    count = math.prod(first.shape[:-1])
    step = max(chunk_bytes * count // max(samples * result_dtype(dtype).itemsize, 1), 1)
    for start in range(0, count, step):
        rows = slice(start, min(start + step, count))
        part = (_flat_rows(first, rows.start, rows.stop), *axes[1:])
        yield rows, evaluate(plan, part, device, None, dtype)


def save(
    path: PathLike,
    plan: Plan,
    axes: Sequence[Array],
    device: str,
    dtype: DTypeLike | None,
    progress: bool | Report,
) -> None:
    shape, item = _shape(plan, axes), result_dtype(dtype)
    size = math.prod(shape) * item.itemsize
    on_host = [to_host(axis) for axis in axes]
    with replacing(path) as partial, partial.open("wb") as file, reporter(progress) as report:
        if size > (free := shutil.disk_usage(partial).free):
            raise OSError(
                f"{path} needs {size / 2**30:,.1f} GiB, but {free / 2**30:,.1f} GiB is free"
            )
        header = {"descr": item.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for _, block in chunks(plan, on_host, device, item, CHUNK_BYTES):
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
