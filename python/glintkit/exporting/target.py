"""What every export target provides, and the check that it drops no parameter in silence."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glintkit.exporting.placement import Placement
from glintkit.fitting.results import FitResult
from glintkit.lut.lut import Lut
from glintkit.materials.materials import Material
from glintkit.presenting.templates import fill_template
from glintkit.scene.scene import Image
from glintkit.shaders.fields import Quantities, quantity

Files = dict[str, str | Lut]


def quantities(material: Material, *names: str) -> Quantities:
    """These parameters of the material or of its lobe, as the core's tables describe them."""
    owners = [material, *filter(None, [material.glint])]
    values = {name: value for each in owners for name, value in each.parameters().items()}
    meanings = {row.name: row.meaning for each in owners for row in each.table}
    return {name: quantity(values[name], meanings[name]) for name in names}


def of_lobe(kind: str, *names: str) -> list[str]:
    """How `writes` and `unused` name a lobe's parameters."""
    return [f"{kind}.{name}" for name in names]


def template_text(template: str, /, **values: object) -> str:
    return fill_template(Path(__file__).with_name(template), **values)


@dataclass(frozen=True)
class Request:
    """What the user gave, beside the material."""

    folder: Path
    name: str
    engine_fit: FitResult | None
    environment: Image | None


class Target(ABC):
    """One engine or language that a material can be exported to."""

    stem: str
    """The name of the export's JSON and of its instructions, without the suffix."""
    instructions: str
    """The template of those instructions, in this folder. It is filled from the JSON's record."""
    options: Set[str]
    """Those of `export`'s options that it takes."""
    writes: Set[str]
    """The parameters of a material and of its lobe that reach the export."""
    unused: Mapping[str, str] = {
        "glint.slope_kernel": "it sizes the slope filter, which is not exported"
    }
    """The parameters that the target leaves out on purpose, each with the reason."""

    @abstractmethod
    def sections(self, placed: Placement, request: Request) -> dict[str, Any]:
        """The numbers for the export's JSON, with `parameters` among them."""

    @abstractmethod
    def files(self, placed: Placement, request: Request, record: Mapping[str, Any]) -> Files:
        """What to write beside the JSON, which holds `record`, and the instructions."""

    def check(self, material: Material) -> None:
        """Refuses a parameter that is not at its default, unless it is in `writes` or `unused`."""
        glint = material.glint
        inner = of_lobe(glint.kind, *glint.changed_parameters()) if glint else []
        for name in reversed([*inner, *material.changed_parameters()]):  # outer layers first
            if name not in self.writes and name not in self.unused:
                raise ValueError(
                    f"this material has {name.rpartition('.')[2]}, which the target does not draw"
                )
