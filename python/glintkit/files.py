"""Paths, JSON files, and atomic writes."""

import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from glintkit.inputs import input_at, note_input

PathLike = str | os.PathLike[str]
_T = TypeVar("_T")
_MOST_DEPTH = 32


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


def shallow(parse: Callable[[], _T], path: PathLike) -> _T:
    """Refuses nesting so deep that the parser, or whatever next walks its result, would fail."""
    too_deep = ValueError(f"{path} nests lists or tables more than {_MOST_DEPTH} deep")
    try:
        result = parse()
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [result]
    for _ in range(_MOST_DEPTH + 1):
        level = [
            item
            for each in level
            if isinstance(each, dict | list)
            for item in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        raise too_deep
    return result


def read_json(
    path: PathLike, of_pairs: Callable[[list[tuple[str, Any]]], dict[str, Any]] = dict
) -> dict[str, Any]:
    def parse() -> Any:
        try:
            return json.loads(input_path(path).read_bytes(), object_pairs_hook=of_pairs)
        except ValueError as error:
            raise ValueError(f"{path} is not valid JSON: {error}") from None

    record = shallow(parse, path)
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
def standing_in(partial: Path, path: PathLike) -> Iterator[None]:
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
    with standing_in(partial, path):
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
