"""Hands the caller's arrays to the core without copying them, and the result back."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import DTypeLike

from glintkit import _core
from glintkit.arrays.spaces import Array, HostSpace, JaxSpace, gpu_of, library_space, space_of

Plan = Callable[[Sequence[object]], _core.Evaluation]

_FLOAT32 = np.dtype(np.float32)
_LEGACY_DEFAULT_STREAM = 1  # DLPack's name for stream 0


def _refuse_gradients(array: Array) -> None:
    if getattr(array, "requires_grad", False):
        raise TypeError(
            "a tensor requires gradients, but glintkit is not differentiable; "
            "pass tensor.detach() if you do not need them"
        )


def _without_repeats(array: Array, strides: Sequence[int]) -> Array:
    """Cuts each broadcast axis to length 1, so that a conversion does not expand it in memory."""
    return array[tuple(slice(None) if stride else slice(1) for stride in strides)]


def _host_floats(values: Array) -> Array:
    array = np.asarray(values)
    if array.dtype == _FLOAT32 and array.flags.aligned:
        return array
    if array.dtype.kind not in "fiub":
        raise TypeError(f"an array holds {array.dtype}, but must hold real numbers")
    return np.broadcast_to(_without_repeats(array, array.strides).astype(np.float32), array.shape)


def _device_floats(array: Array) -> Array:
    name = str(getattr(array, "dtype", "float32"))
    if name.endswith("float32"):
        return array
    if "complex" in name:
        raise TypeError(f"an array holds {name}, but must hold real numbers")
    if hasattr(array, "stride"):
        return _without_repeats(array, array.stride()).float().expand(array.shape)
    if hasattr(array, "strides"):
        converted = _without_repeats(array, array.strides).astype(np.float32)
        return np.broadcast_to(converted, array.shape)
    return array.astype(np.float32)


def _lend(
    array: Array, space: HostSpace, convert: Callable[[Array], Array] = lambda array: array
) -> object:
    if isinstance(array, np.ndarray) or (isinstance(array, _core.DeviceArray) and not space.stream):
        return array
    with library_space(array).current(int(array.__dlpack_device__()[1])):
        return convert(array).__dlpack__(stream=space.stream or _LEGACY_DEFAULT_STREAM)


def borrow(arrays: Sequence[Array], space: HostSpace) -> list[object]:
    """Returns the arrays as float32, in forms that the core reads, ready on the space's stream."""
    borrowed = []
    for array in arrays:
        if type(array) is np.ndarray:  # the usual case needs none of the questions below
            borrowed.append(_host_floats(array))
            continue
        _refuse_gradients(array)
        on_host = gpu_of(array) is None
        borrowed.append(_host_floats(array) if on_host else _lend(array, space, _device_floats))
    return borrowed


def result_dtype(dtype: DTypeLike | None) -> np.dtype[np.floating]:
    # Going by name also takes torch.float16.
    name = dtype.__name__ if isinstance(dtype, type) else str(dtype or "float32")
    name = name.removeprefix("torch.")
    if name not in ("float32", "float16"):
        raise ValueError(f"dtype is {name}, but must be float32 or float16")
    return np.dtype(name)


def _check_out(out: Array, dtype: DTypeLike | None) -> None:
    _refuse_gradients(out)
    if library_space(out) is JaxSpace:
        raise TypeError("out cannot be a JAX array, since those are immutable")
    if gpu_of(out) is None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out is a {type(out).__name__}, but must be a NumPy or GPU array")
        if not (out.flags.writeable and out.flags.aligned):
            raise ValueError("out must be writable and aligned")
    if dtype is not None and result_dtype(dtype) != result_dtype(out.dtype):
        raise ValueError(f"dtype is {result_dtype(dtype)}, but out holds {out.dtype}")


def _allocate(space: HostSpace, shape: list[int], dtype: np.dtype[np.floating]) -> Array:
    try:
        return space.empty(shape, dtype)
    except MemoryError:
        raise MemoryError(
            f"a result of shape {tuple(shape)} needs "
            f"{math.prod(shape) * dtype.itemsize / 2**30:,.1f} GiB, more than there is room for; "
            "stream a grid with grid_chunks or save_grid, or reduce it with grid_statistics"
        ) from None


def evaluate(
    plan: Plan,
    arrays: Sequence[Array],
    device: str,
    out: Array | None,
    dtype: DTypeLike | None,
) -> Array:
    if out is not None:
        _check_out(out, dtype)
    everything = arrays if out is None else (out, *arrays)
    space = space_of(everything)
    borrowed = borrow(arrays, space)
    evaluation = plan(borrowed)
    result = out
    if result is None:
        result = _allocate(
            space, evaluation.shape, _FLOAT32 if dtype is None else result_dtype(dtype)
        )
    evaluation.write(_lend(result, space), device, space.stream)
    space.release(everything)
    return space.deliver(result) if out is None else out
