"""Writes files atomically."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """With ~ as the home folder. Path.expanduser would fail on a name such as ~a.jpg."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _finish(partial: Path) -> None:
    """Some libraries ignore a failed last write, but a file cut short has no room to grow."""
    with partial.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.write(b"\0")
        file.truncate(size)
        os.fsync(file.fileno())


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write, which becomes `path` only if the block finishes."""
    target = expanded(path).resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder, but must name a file")
    if target.exists() and not target.is_file():
        raise OSError(f"{path} is not an ordinary file, so it is not replaced")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix.lower()}")
    try:
        yield partial
        _finish(partial)
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):  # or it would hide the error that left nothing to remove
            partial.unlink()
