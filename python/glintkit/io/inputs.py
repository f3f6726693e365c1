"""Keeps a command from writing over a file that it reads.

Every command runs under `keeping_inputs`. Readers find each file through `input_path`, which
notes it. Everything is written through `outputs.replacing`, which refuses a noted file. So that the
refusal comes before the work, a command also calls `outputs.check_outputs` once it has read them.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path

from glintkit.io.paths import PathLike, expanded

# The key is a file's device and inode, which links and other spellings of its path share.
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


def input_path(path: PathLike) -> Path:
    """Expands the path of a file about to be read, and forbids the command to replace that file."""
    return note_input(expanded(path))


def note_inputs(sources: Iterable[object]) -> None:
    """Notes the paths among `sources`, and passes over the arrays."""
    for source in sources:
        if isinstance(source, Path):
            note_input(source)


def input_at(path: Path) -> Path | None:
    """The name by which the file at `path` was read, or None if it is not an input."""
    identity = _identity(path)
    return (_INPUTS.get() or {}).get(identity) if identity else None
