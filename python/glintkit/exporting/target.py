"""What every export target provides, and the check that it drops no parameter in silence."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from glintkit.exporting.placement import Placement
from glintkit.fitting.results import FitResult
from glintkit.lut.lut import Lut
from glintkit.materials.lobes import Glint
from glintkit.materials.materials import Paint
from glintkit.materials.reflector import Reflector
from glintkit.presenting.templates import fill_template

Quantities = dict[str, dict[str, Any]]
Files = dict[str, bytes | Lut]


def quantity(value: object, unit: str) -> dict[str, Any]:
    return {"value": list(value) if isinstance(value, tuple) else value, "unit": unit}


def quantities(placed: Placement, *names: str) -> Quantities:
    """These parameters of the paint or of its Glint, as the core's tables describe them."""
    values = placed.paint.parameters() | placed.glint.parameters()
    meanings = {each.name: each.meaning for each in (*Paint.table, *Glint.table)}
    return {name: quantity(values[name], meanings[name]) for name in names}


def density_on_mesh(placed: Placement) -> dict[str, Any]:
    return quantity(placed.log_density, "natural log of microfacets per unit of mesh UV area")


def template_bytes(template: str, /, **values: object) -> bytes:
    return fill_template(Path(__file__).with_name(template), **values).encode("utf-8", "replace")


class Target(ABC):
    """One engine or language that a paint can be exported to."""

    stem: str
    """The name of the export's JSON and of its instructions, without the suffix."""
    instructions: str
    """The template of those instructions, in this folder. It is filled from the JSON's record."""
    writes: Set[str]
    """The parameters of a Paint and of its Glint that reach the export."""
    unused: Mapping[str, str] = {
        "masking": "a glint lobe always has V-cavity masking",
        "fuzz_color": "it has no effect without fuzz, which is refused",
        "fuzz_alpha": "it has no effect without fuzz, which is refused",
        "slope_kernel": "it sizes the slope filter, which is not exported",
    }
    """The parameters that the target leaves out on purpose, each with the reason.

    These four hold for every target so far, and a target may add its own.
    """
    takes_engine_fit = False

    @abstractmethod
    def parameters(self, placed: Placement, engine_fit: FitResult | None) -> Quantities:
        """The numbers for the export's JSON."""

    def files(self, placed: Placement, record: Mapping[str, Any], folder: Path) -> Files:
        """What to write in `folder` beside the JSON, which holds `record`, and the instructions."""
        return {}

    def checked_paint(self, material: Reflector) -> tuple[Paint, Glint]:
        """Refuses a parameter that is not at its default, unless it is in `writes` or `unused`."""
        if not isinstance(material, Paint):
            raise ValueError(
                f"only a Paint, such as a fit gives, can be exported, and this is a "
                f"{type(material).__name__}, whose shading the shader does not have"
            )
        if (glint := material.glint) is None:
            raise ValueError(
                "this paint has a GGX lobe and no glint, which the shader does not draw"
            )
        if not isinstance(glint, Glint):
            raise ValueError(
                f"this paint has {type(glint).__name__}, which the shader does not draw"
            )
        changed = [*glint.changed_parameters(), *material.changed_parameters()]
        for name in reversed(changed):  # outer layers first
            if name not in self.writes and name not in self.unused:
                raise ValueError(f"this paint has {name}, which the shader does not draw")
        return material, glint
