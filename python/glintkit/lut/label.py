"""What a table's file says of itself: in EXR attributes, DDS header words or JSON."""

import struct
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self, get_type_hints

from glintkit.io.paths import PathLike, checked_suffix
from glintkit.lut.recipe import PRESETS, Recipe, float32_decimal

FORMAT = 1
SUFFIXES = (".exr", ".dds", ".npy")
GGX_TABLES = ("split-sum", "albedo")
TABLES = ("glint", *GGX_TABLES)
GGX_MASKINGS = ("smith", "smith_approximate", "schlick_ggx")

_PREFIX = "glintkit:"
_TAG = b"GLKT"
# Nine words, since other tools sign the last two of a DDS header's eleven.
_WORDS = struct.Struct("<4s I 4B 3I 2f I")
# Files hold a name's place in these, so new names go last.
_CODES = {
    "table": TABLES,
    "preset": ("", *PRESETS),
    "masking": ("", *GGX_MASKINGS),
}
_NUMBERS = ("levels", "rows", "resolution", "alpha", "lobe_width", "seed")


def suffix_of(path: PathLike) -> str:
    return checked_suffix(path, SUFFIXES, "a table's file")


def _check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"its format is {version!r}, but must be {FORMAT}")
    if version > FORMAT:
        raise ValueError(f"it has format {version}, and needs a newer glintkit")


@dataclass(frozen=True)
class Label:
    """Zero or empty stands for what is not known, or does not apply."""

    table: str = "glint"
    name: str = ""
    preset: str = ""
    masking: str = ""
    levels: int = 0
    rows: int = 0
    resolution: int = 0
    alpha: float = 0.0
    lobe_width: float = 0.0
    seed: int = 0

    @property
    def recipe(self) -> Recipe | None:
        if not self.preset:
            return None
        return Recipe(self.preset, *(getattr(self, key) for key in _NUMBERS))

    def record(self) -> dict[str, Any]:
        known = {key: value for key, value in asdict(self).items() if value}
        return {"format": FORMAT, **known, **({"seed": self.seed} if self.preset else {})}

    @classmethod
    def of_record(cls, record: Mapping[str, Any]) -> Self:
        _check_format(record.get("format"))
        known: dict[str, Any] = {}
        for key, kind in get_type_hints(cls).items():
            value = record.get(key, getattr(cls, key))
            if kind is str:
                valid = isinstance(value, str) and value in _CODES.get(key, [value])
            else:
                valid = type(value) in (int, kind) and 0 <= value < 2**32
            if not valid:
                raise ValueError(f"its {key} cannot be {value!r}")
            known[key] = float32_decimal(value) if kind is float else value
        return cls(**known)

    def attributes(self) -> dict[str, float | str]:
        # An EXR's integers are signed, so half of all seeds would not fit in one.
        return {
            _PREFIX + key: str(value) if key == "seed" else value
            for key, value in self.record().items()
        }

    @classmethod
    def of_attributes(cls, spec: Any) -> Self | None:
        record = {
            each.name.removeprefix(_PREFIX): each.value
            for each in spec.extra_attribs
            if each.name.startswith(_PREFIX)
        }
        if str(record.get("seed")).isdecimal():
            record["seed"] = int(record["seed"])
        return cls.of_record(record) if record else None

    def words(self) -> bytes:
        """Packs the label for a DDS header, which has no room for the table's name."""
        codes = [names.index(getattr(self, key)) for key, names in _CODES.items()]
        return _WORDS.pack(_TAG, FORMAT, *codes, 0, *(getattr(self, key) for key in _NUMBERS))

    @classmethod
    def of_words(cls, words: bytes) -> Self | None:
        tag, version, *fields = _WORDS.unpack_from(words)
        if tag != _TAG:
            return None
        record = {"format": version, **dict(zip(_NUMBERS, fields[4:], strict=True))}
        for (key, names), code in zip(_CODES.items(), fields[:3], strict=True):
            record[key] = dict(enumerate(names)).get(code, code)
        return cls.of_record(record)
