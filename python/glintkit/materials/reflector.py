"""The calls that every lobe and material takes.

Directions point away from the surface, with z along the normal, and need not have unit length.
A BRDF value never includes the cosine. NumPy arrays in give a NumPy array out; PyTorch, CuPy or
JAX arrays on a GPU give the same kind out, without a copy.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from glintkit import _core
from glintkit.arrays import streaming
from glintkit.arrays.evaluation import Plan, evaluate
from glintkit.arrays.spaces import Array, gpu_of
from glintkit.common.checks import check_names
from glintkit.io.paths import PathLike
from glintkit.presenting.progress import Report

Quantity = Literal["ndf", "brdf", "pdf"]

_PLACE = ("uv", "footprint")
_PAIR = ("light", "view")
_AXES = ("uv", "footprints", "lights", "views")
_INPUTS = (*_PLACE, *_PAIR, "random", "slope_footprint")


def _bind(
    given: Sequence[Array], named: dict[str, Array], names: Sequence[str], needs_place: bool
) -> list[Array]:
    """Takes the arrays out of `named` too. Without glints, the first two names may be left out."""
    if len(given) == len(names):
        return list(given)
    count = len(given) + sum(name in named for name in names)
    wanted = names if needs_place or count > len(names) - 2 else names[2:]
    if count != len(wanted) or not all(name in named for name in wanted[len(given) :]):
        short = "" if needs_place else f", or only {' and '.join(names[2:])}"
        raise TypeError(f"give the arrays {', '.join(names)}{short}")
    return [*given, *(named.pop(name) for name in wanted[len(given) :])]


class Reflector:
    """A frozen dataclass, whose fields are its constructor's arguments.

    Each call's arrays broadcast. Any further keyword is a map: a parameter's value for each
    sample, such as `roughness=array`. docs/materials.md lists them.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _grid_quantity: ClassVar[Quantity] = "ndf"
    core: _core.Material
    _plain: _core.Lobe | _core.SmoothLobe | None = None  # is quicker to call, but takes no maps

    if TYPE_CHECKING:  # the fields come from the core's tables

        def __init__(self, **parameters: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    @functools.cached_property
    def has_glints(self) -> bool:
        return self.core.has_glints

    def parameters(self) -> dict[str, Any]:
        """The arguments that make an equal one."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.compare}

    def changed_parameters(self) -> dict[str, Any]:
        """Those that are not at their defaults. A lobe's alpha has none."""
        usual = self._usual().parameters()
        return {
            name: value
            for name, value in self.parameters().items()
            if value not in (None, usual[name])
        }

    def _usual(self) -> Self:
        return type(self)(alpha=self.alpha)

    def replace(self, **changes: Any) -> Self:
        """A copy with other parameters."""
        kept = self.parameters()
        check_names(changes, self._parameter_names(), type(self).__name__)
        for name in changes:
            kept.pop(name.replace("roughness", "alpha"), None)
        return type(self)(**kept, **changes)

    @classmethod
    def _parameter_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(type(self), **self.parameters()), ()

    def ndf(
        self,
        *arrays: Array,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
        **named: Array,
    ) -> Array:
        """`ndf(uv, footprint, light, view)`, or without glints `ndf(light, view)`.

        The specular lobe's D at the half vector. The shapes are (..., 2), (..., 2, 2), (..., 3)
        and (..., 3). A footprint's rows are duv/dx and duv/dy. `slope_footprint=`, whose rows are
        the same derivatives of the half vector's slope, turns on slope filtering.
        """
        return self._samples("ndf", _PAIR, arrays, named, device, out, dtype)

    def brdf(
        self,
        *arrays: Array,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
        **named: Array,
    ) -> Array:
        """The arrays are as for `ndf`. A material, or an RGB lobe, adds a last axis of 3."""
        return self._samples("brdf", _PAIR, arrays, named, device, out, dtype)

    def sample(
        self, *arrays: Array, device: str = "auto", out: Array | None = None, **named: Array
    ) -> Array:
        """`sample(uv, footprint, view, random)`, or without glints `sample(view, random)`.

        Draws a unit light from the specular lobe, by its visible normals. It may lie below the
        horizon, and is zero if there is none. `random` is (..., 3) and uniform from 0 to 1.
        """
        return self._samples("sample", ("view", "random"), arrays, named, device, out, None)

    def pdf(
        self,
        *arrays: Array,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
        **named: Array,
    ) -> Array:
        """The density of `sample`, per steradian of light. The arrays are as for `ndf`."""
        return self._samples("pdf", _PAIR, arrays, named, device, out, dtype)

    def g1(
        self, view: Array, *, device: str = "auto", out: Array | None = None, **maps: Array
    ) -> Array:
        """The specular lobe's masking of one direction."""
        return self._call("g1", {"view": view, **maps}, device, out)

    def split_albedo(
        self, view: Array, *, device: str = "auto", out: Array | None = None, **maps: Array
    ) -> Array:
        """(..., 2): the specular lobe's albedo is F0 times the first, plus F90 times the second."""
        return self._call("split_albedo", {"view": view, **maps}, device, out)

    def grid(
        self,
        *axes: Array,
        quantity: Quantity | None = None,
        device: str = "auto",
        out: Array | None = None,
        dtype: DTypeLike | None = None,
        **named: Array,
    ) -> Array:
        """`grid(uv, footprints, lights, views)`, or without glints `grid(lights, views)`.

        Every combination, shaped (*uv.shape[:-1], footprints, lights, views) or (lights, views).
        `quantity` is by default "ndf" for a lobe, and "brdf" for a material. Maps go with `uv`.
        """
        return evaluate(*self._grid_plan(axes, quantity, named), device, out, dtype)

    def grid_chunks(
        self,
        *axes: Array,
        quantity: Quantity | None = None,
        device: str = "auto",
        dtype: DTypeLike | None = None,
        chunk_bytes: int = streaming.CHUNK_BYTES,
        **named: Array,
    ) -> Iterator[tuple[slice, Array]]:
        """Yields (rows, block) in order. Rows count the first argument's vectors, flattened.

        A block holds at most `chunk_bytes`, or one row if that is more.
        """
        return streaming.chunks(self._streamed(axes, quantity, named), device, dtype, chunk_bytes)

    def save_grid(
        self,
        path: PathLike,
        *axes: Array,
        quantity: Quantity | None = None,
        device: str = "auto",
        dtype: DTypeLike | None = None,
        progress: bool | Report = True,
        **named: Array,
    ) -> None:
        """Streams the grid to a .npy file, which `numpy.load(path, mmap_mode="r")` reads."""
        streaming.save(path, self._streamed(axes, quantity, named), device, dtype, progress)

    def _streamed(
        self, axes: Sequence[Array], quantity: str | None, named: dict[str, Array]
    ) -> streaming.Grid:
        plan, arrays = self._grid_plan(axes, quantity, named)
        items = [
            self.core.map_limits(name)[2] for name, array in named.items() if array is not None
        ]
        return streaming.Grid(plan, arrays, [count > 1 for count in items])

    def _is_plain(self, call: str, arrays: Sequence[Array]) -> bool:
        return call in ("ndf", "brdf") and len(arrays) == (4 if self.has_glints else 2)

    def _grid_plan(
        self, axes: Sequence[Array], quantity: str | None, named: dict[str, Array]
    ) -> tuple[Plan, list[Array]]:
        if axes and isinstance(axes[-1], str):
            axes, quantity = axes[:-1], axes[-1]
        chosen = quantity or self._grid_quantity
        arrays = _bind(axes, named, _AXES, self.has_glints)
        if self._plain and not named and self._is_plain(chosen, arrays):
            return functools.partial(self._plain.grid, chosen), arrays
        given = dict(zip((*_PLACE, *_PAIR)[-len(arrays) :], arrays, strict=True))
        return self._plan(functools.partial(self.core.grid, chosen), {**given, **named})

    def _samples(
        self,
        call: str,
        names: Sequence[str],
        given: Sequence[Array],
        named: dict[str, Array],
        device: str,
        out: Array | None,
        dtype: DTypeLike | None,
    ) -> Array:
        names = (*_PLACE, *names)
        arrays = _bind(given, named, names, self.has_glints)
        if self._plain and not named and self._is_plain(call, arrays):
            plan = functools.partial(self._plain.samples, call)
            return evaluate(plan, arrays, device, out, dtype)
        inputs = dict(zip(names[-len(arrays) :], arrays, strict=True))
        return self._call(call, {**inputs, **named}, device, out, dtype)

    def _call(
        self,
        call: str,
        arrays: Mapping[str, Array],
        device: str,
        out: Array | None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        plan = self._plan(functools.partial(self.core.samples, call), arrays)
        return evaluate(*plan, device, out, dtype)

    def _plan(self, call: Any, arrays: Mapping[str, Array]) -> tuple[Plan, list[Array]]:
        arrays = {name: array for name, array in arrays.items() if array is not None}
        for name, array in arrays.items():
            if name not in _INPUTS and gpu_of(array) is None:
                self._check_map(name, array)
        return lambda lent: call(dict(zip(arrays, lent, strict=True))), list(arrays.values())

    def _check_map(self, name: str, array: Array) -> None:
        """The core only gives NaN for a value out of range."""
        low, high, _ = self.core.map_limits(name)
        values = np.asarray(array)
        if values.size and values.dtype.kind in "fiu":
            for value in (np.fmin.reduce(values, None), np.fmax.reduce(values, None)):
                if value < low or value > high:
                    raise ValueError(
                        f"{name} holds {value:g}, but must be from {low:g} to {high:g}"
                    )
            if name == "normal" and values.shape[-1:] == (3,) and (values[..., 2] <= 0).any():
                raise ValueError("normal holds a vector whose z is not above 0")
