"""Whole materials: a specular lobe over a diffuse base, with fuzz and a clear coat.

docs/materials.md defines each term. Colours are linear, and one number stands for a grey.
"""

import math
from typing import Any, ClassVar, Self

from glintkit import _core
from glintkit.common.checks import check_names
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, resolve_lut
from glintkit.materials.lobes import LOBES, Glint, GlintLobe
from glintkit.materials.material_file import read_material, save_material
from glintkit.materials.parameters import (
    Table,
    core_values,
    declare_fields,
    masking_named,
    python_values,
    roughness_name,
)
from glintkit.materials.preview import material_html
from glintkit.materials.reflector import Reflector

PRESETS: tuple[str, ...] = tuple(_core.preset_names())

KINDS: dict[str, type["Material"]] = {}
_GGX_WIDTH = _core.lobe_parameters("ggx")


class Material(Reflector):
    """What DefaultLit, CookTorrance and Paint share. Their calls are those of a Reflector.

    Give an alpha or its roughness, and the other is filled in. `glint` takes the place of the GGX
    lobe, and so of `alpha` and `masking`.
    """

    kind: ClassVar[str]
    table: ClassVar[Table]
    _grid_quantity = "brdf"

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind, cls.masking, cls.glint = kind, None, None  # type: ignore[attr-defined]
            cls.__annotations__ = {"masking": str | None, "glint": GlintLobe | None}
            own = _core.material_parameters(_core.Workflow.__members__[kind])
            cls.table = declare_fields(cls, [*_GGX_WIDTH, *own], repr=False)
            KINDS[kind] = cls

    def __post_init__(self) -> None:
        given, table = vars(self), self.table
        if self.glint is not None:
            if not isinstance(self.glint, GlintLobe):
                raise ValueError(f"glint is {self.glint!r}, but must be a Glint or Flakes")
            if self.alpha is not None or self.roughness is not None:
                raise ValueError(
                    "the glint lobe takes the place of GGX, so give the roughness to it"
                )
            table = table[1:]
        widths = {each.name: each for each in table if each.is_width}
        for name, each in widths.items():
            if given[name] is None and given[roughness_name(name)] is None:
                given[name] = each.usual
        values = core_values(table, given)
        for name in widths:
            if given[roughness_name(name)] is None:
                roots = tuple(map(math.sqrt, values[name]))
                given[roughness_name(name)] = roots[0] if roots[0] == roots[-1] else roots
        alpha = tuple(values.pop("alpha", ()))
        lobe = self.glint.lobe_core if self.glint else _core.Lobe("ggx", {"alpha": alpha})
        masking = None if self.masking is None else masking_named(self.masking)
        workflow = _core.Workflow.__members__[self.kind]
        given["core"] = _core.Material(workflow, values, lobe, masking, False)
        given.update(python_values(self.table[1:], self.core.values), alpha=alpha or None)

    def _usual(self) -> Self:
        return type(self)()

    def replace(self, **changes: Any) -> Self:
        """A copy with other parameters. Those of the glint lobe go to it."""
        glint = changes.get("glint", self.glint)
        if isinstance(glint, GlintLobe):
            names = glint._parameter_names()
            check_names(changes, [*self._parameter_names(), *names], type(self).__name__)
            inner = {name: changes.pop(name) for name in names if name in changes}
            changes |= {"glint": glint.replace(**inner) if inner else glint, "alpha": None}
        return super().replace(**changes)

    def save(self, path: PathLike) -> None:
        """Writes a JSON file that `load_material` reads. It holds the LUT too, unless a preset."""
        save_material(path, self.kind, self.parameters())

    def _repr_html_(self) -> str:
        return material_html(self, self.changed_parameters())

    def __repr__(self) -> str:
        shown = [f"{name}={value!r}" for name, value in self.changed_parameters().items()]
        return f"{type(self).__name__}({', '.join(shown)})"


class DefaultLit(Material, kind="default_lit"):
    """Unreal's standard shading. Its masking is "smith_approximate", and F0 is 0.08 `specular`."""


class CookTorrance(Material, kind="cook_torrance"):
    """The textbook form. Its masking is "schlick_ggx", and a dielectric's F0 is 0.04."""


class Paint(Material, kind="paint"):
    """What a fit gives: flakes with a colour and no Fresnel term, over a diffuse base."""


def load_material(path: PathLike) -> Material:
    """Reads what `Material.save` wrote, or the like typed by hand."""
    return read_material(path, KINDS)


def material_of(core: _core.Material, lut: Lut) -> Material:
    """`lut` is that of the material's Glint, if it has one."""
    kind, lobe = KINDS[core.workflow.name], LOBES[core.lobe.kind]
    own = python_values(lobe.table, core.lobe.values)
    if core.has_glints:
        own = {"glint": lobe(**own, lut=lut) if lobe is Glint else lobe(**own)}
    return kind(**python_values(kind.table[1:], core.values), **own)


def preset(name: str, **changes: Any) -> Material:
    """One of `PRESETS`, with any parameters changed."""
    return material_of(_core.preset(name), resolve_lut("balanced")).replace(**changes)
