"""Finds the panels of a batch from a file-name pattern, and describes each one's capture."""

import glob
import re
from pathlib import Path

from glintkit.description import Bracket, Description

_FIELD = re.compile(r"(\{panel\}|\{image\}|\*|\?)")


def _natural(name: str) -> list[tuple[int, str]]:
    """Puts panel 2 before panel 10."""
    return [(int(digits or 0), text) for digits, text in re.findall(r"(\d*)(\D*)", name)]


def find_panels(rig: Description, pattern: str) -> dict[str, Description]:
    """`{panel}` stands for a panel's name, and `{image}` for that of one of the rig's images."""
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

    parts = _FIELD.split(pattern.replace("\\", "/"))
    wildcard = "".join("*" if _FIELD.fullmatch(part) else glob.escape(part) for part in parts)
    fields = {"{panel}": "[^/]+?", "{image}": "|".join(map(re.escape, names)) or "[^/]+"}
    expression = ""
    for part in parts:
        if part in fields:
            key = part[1:-1]
            expression += (
                f"(?P={key})" if f"(?P<{key}>" in expression else f"(?P<{key}>{fields[part]})"
            )
        else:
            expression += {"*": "[^/]*", "?": "[^/]"}.get(part, re.escape(part))

    found: dict[str, dict[str, Path]] = {}
    for path in sorted(glob.glob(wildcard)):  # noqa: PTH207 (Path.glob takes no absolute pattern)
        if match := re.fullmatch(expression, path):
            panel = match.groupdict().get("panel") or Path(path).stem
            files = found.setdefault(panel, {})
            image = match["image"] if len(names) > 1 else names[0]
            if image in files:
                raise ValueError(f"{files[image].name} and {path} would both be panel {panel}")
            files[image] = Path(path).absolute()
    if not found:
        raise ValueError(f"no file matches {pattern}")

    def described(panel: str) -> Description:
        def filled(recording: Bracket) -> dict[str, Path]:
            name = recording.name or ""
            expected = pattern.replace("{panel}", panel).replace("{image}", name)
            return {"file": found[panel].get(name) or Path(expected).absolute()}

        images = [
            image.model_copy(
                update={
                    "brackets": tuple(
                        each.model_copy(update=filled(each)) for each in image.brackets
                    )
                }
                if image.brackets
                else filled(image)
            )
            for image in rig.image
        ]
        return rig.model_copy(update={"image": tuple(images)})

    return {panel: described(panel) for panel in sorted(found, key=_natural)}
