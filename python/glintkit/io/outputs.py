"""Writes files atomically, and refuses outputs that may not be replaced."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glintkit.io.inputs import input_at
from glintkit.io.paths import PathLike, expanded


def _finish(partial: Path) -> None:
    """Flushes a file to disk, and raises if the disk is full.

    Some libraries ignore a failed last write. A file that a full disk cut short cannot grow, so
    appending one byte reveals the failure.
    """
    with partial.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.write(b"\0")
        file.truncate(size)
        os.fsync(file.fileno())


def check_outputs(paths: Iterable[PathLike]) -> None:
    """Refuses a path that names a folder, a special file or an input of the running command."""
    for path in paths:
        target = expanded(path).resolve()
        if target.is_dir():
            raise IsADirectoryError(f"{path} is a folder, but must name a file")
        if target.exists() and not target.is_file():
            raise OSError(f"{path} is not an ordinary file, so it is not replaced")
        if source := input_at(target):
            raise ValueError(
                f"the output {path} would overwrite its own input {source}; choose another"
            )


def check_output_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, but the output must be a folder")


@contextmanager
def errors_naming(partial: Path, path: PathLike) -> Iterator[None]:
    """Errors about the temporary file or folder `partial` name `path` in its place."""
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:
            name = str(error.filename or partial).replace(str(partial), os.fspath(path))
            raise OSError(error.errno, error.strerror, name) from None
        if partial.name in str(error):
            error.args = (str(error).replace(partial.name, Path(path).name),)
        raise


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write, which becomes `path` only if the block finishes."""
    check_outputs([path])
    target = expanded(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix.lower()}")
    with errors_naming(partial, path):
        try:
            yield partial
            _finish(partial)
            partial.replace(target)
        except Exception as error:
            if not getattr(error, "errno", None) and partial.exists():
                _finish(partial)  # some libraries hide that the disk is full, and this will say it
            raise
        finally:
            with suppress(OSError):  # or it would hide the error that left nothing to remove
                partial.unlink()
