"""Paths as users type them, on whichever system they were typed."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

PathLike = str | os.PathLike[str]

BACKSLASHES = "write a path with / or in single quotes, since \\ is an escape in double ones"


def expanded(path: PathLike) -> Path:
    """Reads ~ as the home folder. Path.expanduser would fail on a name such as ~a.jpg."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def checked_suffix(path: PathLike, allowed: Sequence[str], what: str) -> str:
    """Returns the path's suffix in lower case, or refuses a suffix that is not allowed."""
    if (suffix := Path(path).suffix.lower()) not in allowed:
        choices = " or ".join(filter(None, (", ".join(allowed[:-1]), allowed[-1])))
        raise ValueError(f"{path}: {what} must end in {choices}")
    return suffix


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _as_on_disk(path: Path) -> Path:
    """Windows and macOS ignore letter case in names, and macOS how accents are composed."""
    if path.exists() or path == path.parent:
        return path
    folder = _as_on_disk(path.parent)
    if (folder / path.name).exists():
        return folder / path.name
    alike = sorted(each for each in folder.glob("*") if _folded(each.name) == _folded(path.name))
    if len(alike) > 1:
        raise ValueError(f"{path.name} could be {' or '.join(each.name for each in alike)}")
    return alike[0] if alike else path


def path_of(typed: PathLike, folder: PathLike | None) -> Path:
    """Makes a typed path absolute. If it was typed in a file, `folder` is that file's folder."""
    if any(character < " " for character in str(typed)):
        raise ValueError(f"{typed!r} has a control character; {BACKSLASHES}")
    typed = typed.replace("\\", "/") if isinstance(typed, str) else typed
    path = Path(folder or "", expanded(typed)).absolute()
    return _as_on_disk(path) if folder else path
