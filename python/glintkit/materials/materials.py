"""Whole materials: a specular lobe over a diffuse base, with fuzz and a clear coat.

docs/materials.md defines each term. Colours are linear, and one number stands for a grey.
"""

import math
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from glintkit import _core
from glintkit.common.checks import Color, check_names, number, numbers
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, resolve_lut
from glintkit.materials.lobes import Glint
from glintkit.materials.material_file import read_material, save_material
from glintkit.materials.parameters import Width, alphas, masking_named
from glintkit.materials.preview import material_html
from glintkit.materials.reflector import Reflector

PRESETS: tuple[str, ...] = tuple(_core.preset_names())

_DEFAULTS = _core.MaterialParameters()
_CORE_NAMES = {"flake_color": "lobe_color"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Material(Reflector):
    """What DefaultLit, CookTorrance and Paint share. Their calls are those of a Reflector."""

    base_color: Color = 0.5
    roughness: Width | None = field(default=None, compare=False)
    """Give it or `alpha`; the other is filled in. By default it is 0.5."""
    alpha: Width | None = None
    masking: str | None = None
    glint: Glint | None = None
    """Takes the place of the GGX lobe, and so of the three above."""
    direction_deg: float = 0
    sparkle_tint: float = 0
    energy_compensation: bool = False
    fuzz: float = 0
    fuzz_color: Color = 1
    fuzz_roughness: float | None = field(default=None, compare=False)
    fuzz_alpha: float | None = None
    coat: float = 0
    coat_roughness: float | None = field(default=None, compare=False)
    coat_alpha: float | None = None
    coat_index: float = 1.5
    coat_color: Color = 1
    occlusion: float = 1

    kind: ClassVar[str]
    _grid_quantity = "brdf"

    def __post_init__(self) -> None:
        given = _core.MaterialParameters()
        given.workflow = _core.Workflow.__members__[self.kind]
        self._set_lobe(given)
        (vars(self)["fuzz_alpha"],) = self._widths("fuzz_", _DEFAULTS.fuzz_alpha, 1)
        (vars(self)["coat_alpha"],) = self._widths("coat_", _DEFAULTS.coat_alpha, 1)
        if not isinstance(self.energy_compensation, bool):
            raise ValueError(
                f"energy_compensation is {self.energy_compensation!r}, but must be true or false"
            )
        for name, value in self.parameters().items():
            if name not in ("alpha", "masking", "glint"):
                if name != "energy_compensation":
                    value = numbers(name, value, 3) if "color" in name else number(name, value)
                vars(self)[name] = value
                setattr(given, _CORE_NAMES.get(name, name), value)
        vars(self)["core"] = _core.Material(given)

    def _widths(self, prefix: str, default: float, count: int) -> tuple[float, ...]:
        alpha, roughness = vars(self)[f"{prefix}alpha"], vars(self)[f"{prefix}roughness"]
        is_unset = alpha is None and roughness is None
        widths = alphas(default if is_unset else alpha, roughness, prefix, count)
        if roughness is None:
            roots = tuple(map(math.sqrt, widths))
            vars(self)[f"{prefix}roughness"] = roots[0] if roots[0] == roots[-1] else roots
        return widths

    def _set_lobe(self, given: _core.MaterialParameters) -> None:
        if self.masking is not None:
            given.masking = masking_named(self.masking)
        if self.glint is None:
            widths = vars(self)["alpha"] = self._widths("", _DEFAULTS.alpha_x, 2)
            given.alpha_x, given.alpha_y = widths
        elif not isinstance(self.glint, Glint):
            raise ValueError(f"glint is {self.glint!r}, but must be a Glint")
        elif self.alpha is not None or self.roughness is not None:
            raise ValueError("the glint lobe takes the place of GGX, so give the roughness to it")
        else:
            given.glint = self.glint.glint_core

    def parameters(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def replace(self, **changes: Any) -> Self:
        """A copy with other parameters. Those of the glint lobe go to it."""
        glint = changes.get("glint", self.glint)
        if isinstance(glint, Glint):
            names = Glint._parameter_names()
            check_names(changes, [*self._parameter_names(), *names], type(self).__name__)
            inner = {name: changes.pop(name) for name in names if name in changes}
            changes |= {"glint": glint.replace(**inner) if inner else glint, "alpha": None}
        return super().replace(**changes)

    def save(self, path: PathLike) -> None:
        """Writes a JSON file that `load_material` reads. It holds the LUT too, unless a preset."""
        save_material(path, self.kind, self.parameters())

    def changed_parameters(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        usual = type(self)().parameters()
        return {
            name: value
            for name, value in self.parameters().items()
            if value not in (None, usual[name])
        }

    def _repr_html_(self) -> str:
        return material_html(self, self.changed_parameters())

    def __repr__(self) -> str:
        shown = [f"{name}={value!r}" for name, value in self.changed_parameters().items()]
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, kw_only=True, repr=False)
class DefaultLit(Material):
    """Unreal's standard shading. Its masking is "smith_approximate", and F0 is 0.08 `specular`."""

    metallic: float = 0
    specular: float = 0.5

    kind = "default_lit"


@dataclass(frozen=True, kw_only=True, repr=False)
class CookTorrance(Material):
    """The textbook form. Its masking is "schlick_ggx", and a dielectric's F0 is 0.04."""

    metallic: float = 0

    kind = "cook_torrance"


@dataclass(frozen=True, kw_only=True, repr=False)
class Paint(Material):
    """What a fit gives: flakes with a colour and no Fresnel term, over a diffuse base."""

    flake_color: Color = 0.5
    coat_shading: float = 0

    kind = "paint"


KINDS = {kind.kind: kind for kind in (DefaultLit, CookTorrance, Paint)}


def load_material(path: PathLike) -> Material:
    """Reads what `Material.save` wrote, or the like typed by hand."""
    return read_material(path, KINDS)


def material_of(given: _core.MaterialParameters, lut: Lut) -> Material:
    kind = KINDS[given.workflow.name]
    values = {
        each.name: getattr(given, _CORE_NAMES.get(each.name, each.name))
        for each in fields(kind)
        if each.compare and each.name != "alpha"
    }
    if given.glint is None:
        return kind(**values, alpha=(given.alpha_x, given.alpha_y))
    values["glint"] = Glint.of_core(given.glint, lut)
    return kind(**values)


def preset(name: str, **changes: Any) -> Material:
    """One of `PRESETS`, with any parameters changed."""
    return material_of(_core.preset(name), resolve_lut("balanced")).replace(**changes)
