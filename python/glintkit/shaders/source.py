"""The shader's text, which is the same in GLSL and in HLSL."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from glintkit.presenting.templates import fill_template

FOLDER = Path(__file__).parent
FLAKES_PARTS = ("language", "flake_cells", "flakes")
_PARTS = (*FLAKES_PARTS, "glint", "material", "lights", "sparkle", "paint")


def parts(*names: str) -> str:
    return "\n".join((FOLDER / f"{name}.glsl").read_text("utf-8") for name in names)


def include() -> str:
    """It is the same for every material."""
    return (
        "// glintkit's materials, as one source for GLSL and HLSL. MIT licence.\n"
        "// Names that begin with glintkit or Glintkit are for you, and those with gk are not.\n"
        f"#ifndef GLINTKIT_INCLUDED\n#define GLINTKIT_INCLUDED\n\n{parts(*_PARTS)}\n#endif\n"
    )


def literal(value: float | list[float], name: str = "") -> str:
    """The value of the field `name`, as both GLSL and HLSL write it."""
    if isinstance(value, list):
        return f"gk_float{len(value)}({', '.join(map(literal, value))})"
    if isinstance(value, int):
        return f"{value}u" if name == "seed" else str(value).lower()
    return repr(float(f"{value:.9g}"))


def constants(sections: Mapping[str, Any], language: str) -> str:
    """A function for each struct among these sections of an export's JSON."""
    absent = dict.fromkeys(("parameters", "material", "flakes", "glint", "albedo", "environment"))
    values = absent | dict(sections)
    return fill_template(
        FOLDER / "constants.glsl.jinja", **values, language=language, literal=literal
    )
