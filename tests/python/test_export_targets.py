"""Every export target accounts for every parameter."""

import pytest
from command import glintkit

import glintkit as gk
from glintkit.exporting.targets import TARGETS

PAINT = gk.Paint(glint=gk.Glint(alpha=(0.3, 0.2), log_density=18))
NAMES = {*PAINT.parameters(), *PAINT.glint.parameters()}
# A value other than PAINT's, for those parameters that cannot take 0.375.
OTHER_VALUES = {
    **{"glint": gk.Glint(alpha=0.1), "lut": "chermain2020", "masking": "v_cavity"},
    **{"seed": 3, "max_anisotropy": 2, "coat_index": 1.25, "log_density": 12},
}

each_target = pytest.mark.parametrize("target", TARGETS)


@each_target
def test_a_target_writes_or_explains_each_parameter_that_it_does_not_refuse(target):
    writes, unused = TARGETS[target].writes, TARGETS[target].unused
    assert not writes & unused.keys()
    assert {*writes, *unused} == NAMES - {"fuzz", "energy_compensation"}
    assert all(unused.values())


@each_target
def test_the_parameters_that_a_target_claims_to_write_are_those_that_change_it(target, tmp_path):
    def exported(**changes):
        return gk.export(PAINT.replace(**changes), tmp_path, target=target)["parameters"]

    usual, chosen = exported(), TARGETS[target]
    changing = {
        name
        for name in (*chosen.writes, *chosen.unused)
        if exported(**{name: OTHER_VALUES.get(name, 0.375)}) != usual
    }
    assert changing == chosen.writes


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
    with pytest.raises(ValueError, match="this paint has iridescence"):
        gk.export(PAINT, tmp_path / "changed", target=target)
    assert not (tmp_path / "changed").exists()


def test_the_help_and_the_choices_follow_the_table(tmp_path, monkeypatch):
    monkeypatch.setitem(TARGETS, "another", TARGETS["unreal"])
    assert "glsl|hlsl|unreal|another" in glintkit("export", "--help").stdout
    assert gk.export(PAINT, tmp_path, target="another")["target"] == "another"
