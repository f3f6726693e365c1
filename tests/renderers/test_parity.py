"""Every preset's shader against the library, on two drivers. No sample is left out."""

import pytest
from exported_shader import drawn_and_expected
from oracles import assert_parity

import glintkit as gk

MATERIALS = {name: gk.preset(name) for name in gk.PRESETS}
MATERIALS["point flakes"] = gk.preset("pearl_paint", diameter=0, size_spread=1)
MATERIALS["compensated"] = gk.preset("old_metal", alpha=(0.6, 0.2), energy_compensation=True)


@pytest.mark.parametrize("driver", ["llvmpipe", "browser"])
@pytest.mark.parametrize("name", MATERIALS)
def test_the_shader_draws_a_preset(name, driver, request, tmp_path):
    assert_parity(*drawn_and_expected(request.getfixturevalue(driver), tmp_path, MATERIALS[name]))
