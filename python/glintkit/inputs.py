"""Keeps a command from writing over a file that it reads.

Every command runs under `keeping_inputs`. Readers find each file through `files.input_path`, and
`files.replacing`, through which all is written, refuses those. So that the refusal comes before the
work, a command also gives its outputs to `files.check_outputs` once it has read its inputs.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path

# By device and inode, which links and other spellings of a path share.
_Inputs = dict[tuple[int, int], Path]
_INPUTS: ContextVar[_Inputs | None] = ContextVar("inputs", default=None)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):  # whatever opens it will say why
        return None
    return status.st_dev, status.st_ino


@contextmanager
def _noting_in(inputs: _Inputs | None) -> Iterator[None]:
    token = _INPUTS.set(inputs)
    try:
        yield
    finally:
        _INPUTS.reset(token)


@contextmanager
def keeping_inputs(known: Iterable[object] = ()) -> Iterator[None]:
    """Protects what the block reads and the paths among `known`. An inner block joins the outer."""
    outer = _INPUTS.get()
    with _noting_in({} if outer is None else outer):
        note_inputs(known)
        yield


def reading_own_output() -> AbstractContextManager[None]:
    """What the block reads is left from an earlier run, and may be replaced."""
    return _noting_in(None)


def note_input(path: Path) -> Path:
    if (inputs := _INPUTS.get()) is not None and (identity := _identity(path)):
        inputs.setdefault(identity, path)
    return path


def note_inputs(sources: Iterable[object]) -> None:
    """Arrays among them are passed over."""
    for source in sources:
        if isinstance(source, Path):
            note_input(source)


def input_at(path: Path) -> Path | None:
    """The name by which that file was read, if it was."""
    identity = _identity(path)
    return (_INPUTS.get() or {}).get(identity) if identity else None
