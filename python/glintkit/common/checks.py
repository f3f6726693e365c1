"""Checks of a caller's arguments. Each raises a ValueError that names the argument at fault."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

import numpy as np

Color = float | Sequence[float]

_EXACT_IN_FLOATS = range(1 - 2**53, 2**53)


def numbers(name: str, given: object, count: int = 1) -> tuple[float, ...]:
    """Returns `count` floats. If `given` is one number, it stands for `count` equal ones."""
    wanted = ("a number", "one number or an (x, y) pair", "one number or three")[count - 1]
    try:
        values = np.asarray(given)
    except (TypeError, ValueError):
        values = np.asarray(None)
    if values.dtype == object and all(type(each) in (int, float) for each in values.flat):
        values = np.vectorize(Decimal)(values).astype(float)  # integers beyond 64 bits
    if values.dtype.kind not in "fiu":
        raise ValueError(f"{name} is {given!r}, but must be {wanted}")
    if values.shape not in ((), (count,)):
        hint = f"; a map goes to the call, as in brdf(..., {name}=array)" if values.size > 4 else ""
        raise ValueError(f"{name} has shape {values.shape}, but must be {wanted}{hint}")
    return tuple(np.broadcast_to(values, count).astype(float).tolist())


def number(name: str, given: object) -> float:
    return numbers(name, given)[0]


def whole_number(
    name: str, given: object, allowed: range = _EXACT_IN_FLOATS, allowed_in_words: str = ""
) -> int:
    """`allowed_in_words` ends the message that a number outside `allowed` gets."""
    value = number(name, given)
    if value.is_integer() and int(value) in allowed:
        return int(value)
    if allowed_in_words:
        raise ValueError(f"{name} is {given}, but must be a whole number{allowed_in_words}")
    fault = "which is far too large" if abs(value) >= allowed.stop else "but must be a whole number"
    raise ValueError(f"{name} is {value:g}, {fault}")


def spelling_hint(typed: str, known: Collection[str], before_list: str) -> str:
    """Suggests the known name nearest to an unknown one or, if none is near, lists them all."""
    near = difflib.get_close_matches(typed.lower(), known, 1)
    return f"did you mean {near[0]}?" if near else f"{before_list} {', '.join(known)}"


def check_names(given: Collection[str], known: Collection[str], owner: str) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"{owner} has no '{name}'; {spelling_hint(name, known, 'it has')}")


def check_choice(name: str, given: object, choices: Collection[str]) -> None:
    if given not in tuple(choices):  # a tuple can also be searched for an unhashable value
        raise ValueError(f"{name} is {given!r}, but must be one of {', '.join(choices)}")


@contextmanager
def errors_prefixed(prefix: str) -> Iterator[None]:
    """Puts `prefix`, such as a file's name, before the message of a ValueError in the block."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{prefix}: {error}") from None
