"""Every export target accounts for every parameter."""

import functools

import pytest
from command import glintkit

import glintkit as gk
from glintkit.exporting.placement import Placement
from glintkit.exporting.target import Request, of_lobe
from glintkit.exporting.targets import TARGETS

PAINT = gk.Paint(glint=gk.Glint(alpha=(0.3, 0.2), log_density=14))
FLAKES = gk.DefaultLit(glint=gk.Flakes(alpha=(0.3, 0.2)), fuzz=0.5)
SMOOTH = gk.DefaultLit(alpha=(0.3, 0.2), fuzz=0.5, coat=0.5)
# Each parameter, with a material that has it.
OWNERS = {
    **dict.fromkeys(gk.Paint().parameters(), gk.Paint(glint=FLAKES.glint)),
    **dict.fromkeys(SMOOTH.parameters(), SMOOTH),
    "sparkle_tint": FLAKES,
    **dict.fromkeys(of_lobe("flakes", *FLAKES.glint.parameters()), FLAKES),
    **dict.fromkeys(of_lobe("glint", *PAINT.glint.parameters()), PAINT),
}
# Another value, for those parameters that cannot take 0.375.
OTHER_VALUES = {
    **{"glint": FLAKES.glint, "lut": "chermain2020", "masking": "v_cavity", "shape": "round"},
    **{"seed": 3, "max_anisotropy": 1, "coat_index": 1.25, "energy_compensation": True},
    "fade_footprint": 1e-4,
}
REFUSED = {"blender": {"energy_compensation"}}

each_target = pytest.mark.parametrize("target", TARGETS)


@each_target
def test_a_target_writes_or_explains_each_parameter_that_it_does_not_refuse(target):
    writes, unused = TARGETS[target].writes, TARGETS[target].unused
    assert not writes & unused.keys()
    assert {*writes, *unused} == OWNERS.keys() - REFUSED.get(target, set())
    assert all(unused.values())


@each_target
def test_the_parameters_that_a_target_claims_to_write_are_those_that_change_it(target, tmp_path):
    chosen, request = TARGETS[target], Request(tmp_path, "name", None, None)

    @functools.cache
    def sections(material):
        return chosen.sections(Placement.of(material), request)

    def changes_it(name):
        own = name.rpartition(".")[2]
        other = OWNERS[name].replace(**{own: OTHER_VALUES.get(own, 0.375)})
        return sections(other) != sections(OWNERS[name])

    assert set(filter(changes_it, {*chosen.writes, *chosen.unused})) == chosen.writes


@each_target
@pytest.mark.parametrize("owner", [PAINT, PAINT.glint], ids=["paint", "glint"])
def test_a_new_parameter_is_refused_unless_at_its_default(target, owner, tmp_path, monkeypatch):
    known, given = type(owner).parameters, {"iridescence": 0}

    def parameters(self):
        is_built = "core" in vars(self)  # the core could not be given a made-up parameter
        return known(self) | (given if self is owner else {"iridescence": 0} if is_built else {})

    monkeypatch.setattr(type(owner), "parameters", parameters)
    gk.export(PAINT, tmp_path / "default", target=target)
    given["iridescence"] = 0.5
    with pytest.raises(ValueError, match="this material has iridescence"):
        gk.export(PAINT, tmp_path / "changed", target=target)
    assert not (tmp_path / "changed").exists()


def test_the_help_and_the_choices_follow_the_table(tmp_path, monkeypatch):
    monkeypatch.setitem(TARGETS, "another", TARGETS["unreal"])
    assert "glsl|hlsl|unreal|blender|web|another" in glintkit("export", "--help").stdout
    assert gk.export(PAINT, tmp_path, target="another")["target"] == "another"
