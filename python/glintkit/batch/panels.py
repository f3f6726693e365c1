"""Finds the panels of a batch from a file-name pattern, and describes each one's capture."""

import glob
import os
import re
from pathlib import Path

from glintkit.capture.description import Bracket, Description, Image

_FIELD = re.compile(r"(\{panel\}|\{image\}|\*|\?)")


def _natural(name: str) -> list[tuple[int, str]]:
    """Puts panel 2 before panel 10."""
    return [(int(digits or 0), text) for digits, text in re.findall(r"(\d*)(\D*)", name)]


def _matchers(pattern: str, names: list[str]) -> tuple[str, str]:
    """A glob that finds the files, in any letter case of their suffix, and a regular expression."""
    parts = _FIELD.split(pattern)
    wildcard = "".join("*" if _FIELD.fullmatch(part) else glob.escape(part) for part in parts)
    stem, suffix = os.path.splitext(wildcard)  # noqa: PTH122
    fields = {"{panel}": "[^/]+?", "{image}": "|".join(map(re.escape, names)) or "[^/]+"}
    expression = ""
    for part in parts:
        if part in fields:
            key = part[1:-1]
            is_known = f"(?P<{key}>" in expression
            expression += f"(?P={key})" if is_known else f"(?P<{key}>{fields[part]})"
        else:
            expression += {"*": "[^/]*", "?": "[^/]"}.get(part, re.escape(part))
    any_case = re.sub("[a-zA-Z]", lambda each: f"[{each[0].lower()}{each[0].upper()}]", suffix)
    return stem + any_case, expression


def find_panels(rig: Description, pattern: str) -> tuple[dict[str, Description], list[str]]:
    """`{panel}` stands for a panel's name, and `{image}` for that of one of the rig's images.

    Also returns the files that fit the pattern but for their image's name.
    """
    recordings = [each for image in rig.image for each in image.recordings]
    names = [each.name or "" for each in recordings]
    if any(each.file is not None for each in recordings):
        raise ValueError(
            "a rig's images take their files from the pattern; give each a name instead"
        )
    if len(names) > 1 and ("{image}" not in pattern or "" in names or len(set(names)) < len(names)):
        raise ValueError(
            "a rig of several images needs a name for each, and {image} in the pattern"
        )
    if len(names) > 1 and "{panel}" not in pattern:
        raise ValueError("with several images to a panel, the pattern needs {panel} as well")

    for source in rig.sources():
        source.open("rb").close()  # a fault of the rig is not every panel's
    pattern = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111 (it is not a path)
    wildcard, expression = _matchers(pattern, names)
    own_files = set(rig.sources())
    folder = _FIELD.split(pattern)[0].rpartition("/")[0]
    found: dict[str, dict[str, Path]] = {}
    strays = []
    for name in sorted(glob.glob(wildcard)):  # noqa: PTH207 (Path.glob takes no absolute pattern)
        path, match = Path(name).absolute(), re.fullmatch(expression, name, re.IGNORECASE)
        if path in own_files:
            continue
        if not match:
            strays.append(name)
            continue
        panel = match.groupdict().get("panel") or str(
            Path(name).relative_to(folder).with_suffix("")
        )
        files = found.setdefault(panel, {})
        image = next(
            each for each in names if len(names) == 1 or each.lower() == match["image"].lower()
        )
        if image in files:
            raise ValueError(f"{files[image].name} and {name} would both be panel {panel}")
        files[image] = path
    if not found:
        raise ValueError(f"no file matches {pattern}")

    def with_file(recording: Bracket, panel: str) -> Bracket:
        """Gives a recording of the rig, or else each of its brackets, that panel's file."""
        if isinstance(recording, Image) and recording.brackets:
            brackets = tuple(with_file(each, panel) for each in recording.brackets)
            return recording.model_copy(update={"brackets": brackets})
        name = recording.name or ""
        expected = Path(pattern.replace("{panel}", panel).replace("{image}", name)).absolute()
        return recording.model_copy(update={"file": found[panel].get(name, expected)})

    return {
        panel: rig.model_copy(update={"image": tuple(with_file(each, panel) for each in rig.image)})
        for panel in sorted(found, key=_natural)
    }, strays
