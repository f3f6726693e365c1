"""What holds for any material, at any place and for any directions."""

import numpy as np
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from oracles import assert_parity, upper_directions
from test_glint import FINITE

import glintkit as gk
from glintkit.bench.workloads import scatter

SHARE = st.floats(0, 1)
COLOR = st.tuples(SHARE, SHARE, SHARE)
SEED = st.integers(0, 2**32 - 1)
MASKINGS = ["smith", "smith_approximate", "schlick_ggx", "v_cavity"]


@st.composite
def flakes(draw, width):
    options = {
        "density": st.floats(-6, 20).map(lambda power: 10**power),
        "tail": st.floats(0, 2),
        "size_spread": st.floats(0, 5),
        "glint_angle_deg": st.floats(0.05, 30),
        "diameter": st.floats(0, 0.01) | st.floats(0, 100),
        "shape": st.sampled_from(["round", "hexagonal", "irregular"]),
        "sparkle": SHARE,
        "light_radius_deg": st.floats(0, 90),
        "seed": SEED,
    }
    chosen = draw(st.fixed_dictionaries({}, optional=options))
    return gk.Flakes(alpha=draw(st.tuples(width, width)), **chosen)


@st.composite
def materials(draw, least_alpha=0, kinds=(gk.DefaultLit, gk.CookTorrance, gk.Paint)):
    width, kind = st.floats(least_alpha, 1), draw(st.sampled_from(kinds))
    chosen = {
        "base_color": COLOR,
        "direction_deg": st.floats(-180, 180),
        "energy_compensation": st.booleans(),
        "fuzz": SHARE,
        "fuzz_color": COLOR,
        "fuzz_alpha": width,
        "coat": SHARE,
        "coat_alpha": width,
        "coat_index": st.floats(1, 3),
        "occlusion": SHARE,
        "flake_color": COLOR,
        **{
            gk.DefaultLit: {"metallic": SHARE, "specular": SHARE},
            gk.CookTorrance: {"metallic": SHARE},
            gk.Paint: {"coat_shading": SHARE},
        }[kind],
    }
    lobe = draw(st.sampled_from(["smooth", "glint", "flakes"]))
    if lobe == "flakes":
        # Each tail would bake a table of its own.
        del chosen["energy_compensation"]
        others = draw(st.fixed_dictionaries({"sparkle_tint": SHARE}, optional=chosen))
        return kind(glint=draw(flakes(width)), **others)
    if lobe == "glint":
        options = {
            "log_density": st.floats(0, 100),
            "relative_area": st.floats(0.01, 1),
            "max_anisotropy": st.floats(1, 64),
            "density_spread": st.floats(0, 16),
            "correlation": st.floats(-0.9, 0.9),
            "seed": SEED,
            "lut": st.sampled_from(["balanced", "chermain2020"]),
        }
        glint = gk.Glint(
            alpha=draw(st.tuples(width, width)), **draw(st.fixed_dictionaries({}, optional=options))
        )
        return kind(
            glint=glint,
            sparkle_tint=draw(SHARE),
            **draw(st.fixed_dictionaries({}, optional=chosen)),
        )
    smooth = {"alpha": st.tuples(width, width), "masking": st.sampled_from(MASKINGS)}
    return kind(**draw(st.fixed_dictionaries(smooth, optional=chosen)))


def place(count, seed):
    samples = scatter(count, seed)
    return samples["uv"], samples["footprint"]


@given(
    material=materials(),
    numbers=arrays(np.float32, (20, 12), elements=FINITE, fill=st.floats(-1, 1, width=32)),
)
def test_values_are_finite_and_not_negative(device, material, numbers):
    uv, footprint, light, view = np.split(numbers, [2, 6, 9], 1)
    for call in (material.ndf, material.brdf, material.pdf):
        values = call(uv, footprint.reshape(-1, 2, 2), light, view, device=device)
        assert np.all(np.isfinite(values) & (values >= 0))


# Default lit and energy compensation treat the view in a way of their own, by definition.
@given(material=materials(0.05, (gk.CookTorrance, gk.Paint)), seed=SEED)
def test_the_brdf_is_reciprocal(device, material, seed):
    material = material.replace(energy_compensation=False)
    if isinstance(material.glint, gk.Flakes):
        material = material.replace(sparkle=0)  # test_flakes.py has their sparkle
    light, view = upper_directions(200, seed), upper_directions(200, seed + 1)
    there = material.brdf(*place(200, seed), light, view, device=device)
    back = material.brdf(*place(200, seed), view, light, device=device)
    np.testing.assert_allclose(there, back, rtol=1e-4, atol=1e-9)


@given(
    material=materials(0.05),
    counts=st.tuples(st.integers(1, 40), *[st.integers(1, 5)] * 3),
    quantity=st.sampled_from(["ndf", "brdf", "pdf"]),
    seed=SEED,
)
def test_a_grid_equals_the_list_of_its_samples(device, material, counts, quantity, seed):
    axes = [axis[:count] for axis, count in zip(scatter(40, seed).values(), counts, strict=True)]
    uv, footprints, lights, views = axes
    spread = uv[:, None, None, None], footprints[:, None, None], lights[:, None], views
    expected = getattr(material, quantity)(*spread, device="cpu")
    grid = material.grid(*axes, quantity, device=device)
    assert_parity(grid, expected, (material.glint or material).alpha)


@given(material=materials(0.01), seed=SEED)
def test_samples_are_unit_vectors_with_a_positive_pdf(device, material, seed):
    view, random = upper_directions(200, seed), np.random.default_rng([seed, 1]).random((200, 3))
    lights = material.sample(*place(200, seed), view, random, device=device)
    is_drawn = lights.any(1)
    # Only a footprint whose cells are all empty has no light to give.
    assert is_drawn.all() or material.glint.relative_area < 1
    np.testing.assert_allclose(np.linalg.norm(lights[is_drawn], axis=1), 1, atol=1e-4)
    assert (material.pdf(*place(200, seed), lights, view, device=device)[is_drawn] > 0).all()
