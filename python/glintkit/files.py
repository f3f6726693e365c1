"""Paths, JSON files, and atomic writes."""

import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from glintkit.inputs import input_at, note_input

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """With ~ as the home folder. Path.expanduser would fail on a name such as ~a.jpg."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def input_path(path: PathLike) -> Path:
    """Of a file that is about to be read, and which the running command may then not replace."""
    return note_input(expanded(path))


def checked_suffix(path: PathLike, allowed: Sequence[str], what: str) -> str:
    """In lower case."""
    if (suffix := Path(path).suffix.lower()) not in allowed:
        choices = " or ".join(filter(None, (", ".join(allowed[:-1]), allowed[-1])))
        raise ValueError(f"{path}: {what} must end in {choices}")
    return suffix


def read_json(
    path: PathLike, of_pairs: Callable[[list[tuple[str, Any]]], dict[str, Any]] = dict
) -> dict[str, Any]:
    try:
        record = json.loads(input_path(path).read_bytes(), object_pairs_hook=of_pairs)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise ValueError(f"{path} must hold one JSON object")
    return record


def _finish(partial: Path) -> None:
    """Some libraries ignore a failed last write, but a file cut short has no room to grow."""
    with partial.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.write(b"\0")
        file.truncate(size)
        os.fsync(file.fileno())


def check_outputs(paths: Iterable[PathLike]) -> None:
    """Refuses any that may not be replaced."""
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


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write, which becomes `path` only if the block finishes."""
    check_outputs([path])
    target = expanded(path).resolve()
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
