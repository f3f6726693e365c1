"""Reads JSON and TOML files, and writes JSON."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any, TypeVar

from glintkit.common.checks import errors_prefixed
from glintkit.io.inputs import input_path
from glintkit.io.outputs import replacing
from glintkit.io.paths import BACKSLASHES, PathLike

_T = TypeVar("_T")
_MOST_DEPTH = 32


def _with_depth_limit(parse: Callable[[], _T], path: PathLike) -> _T:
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
        with errors_prefixed(f"{path} is not valid JSON"):
            return json.loads(input_path(path).read_bytes(), object_pairs_hook=of_pairs)

    record = _with_depth_limit(parse, path)
    if not isinstance(record, dict):
        raise ValueError(f"{path} must hold one JSON object")
    return record


def json_text(record: object) -> str:
    return json.dumps(record, indent=2, allow_nan=False) + "\n"


def write_json(path: PathLike, record: object) -> None:
    with replacing(path) as partial:
        partial.write_text(json_text(record))


def _quoted_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Quotes the line at fault. Its repr shows what an editor hides, such as a no-break space."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    return f", in {line!r}" + (f"; {BACKSLASHES}" if "\\" in line else "")


def _parse_toml(path: PathLike) -> dict[str, Any]:
    try:
        text = input_path(path).read_text("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}{_quoted_line(text, error)}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    return _with_depth_limit(lambda: _parse_toml(path), path)
