"""Finds the files that a capture.toml names, whichever system it was typed on."""

import unicodedata
from pathlib import Path

from glintkit.files import PathLike, expanded

BACKSLASHES = "write a path with / or in single quotes, since \\ is an escape in double ones"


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
    """Absolute. `folder` is that of the file in which it was typed, if it was."""
    if any(character < " " for character in str(typed)):
        raise ValueError(f"{typed!r} has a control character; {BACKSLASHES}")
    typed = typed.replace("\\", "/") if isinstance(typed, str) else typed
    path = Path(folder or "", expanded(typed)).absolute()
    return _as_on_disk(path) if folder else path
