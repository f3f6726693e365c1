"""Materials against their definitions, written out in float64."""

import pickle

import numpy as np
import pytest
from oracles import assert_parity, unit, upper_directions

import glintkit as gk
from glintkit.bench import workloads

LIGHT, VIEW = upper_directions(2000, 0), upper_directions(2000, 1)
HALF = unit(LIGHT + VIEW)
LZ, VZ, HZ = LIGHT[:, 2:], VIEW[:, 2:], HALF[:, 2:]
COSINE = (VIEW * HALF).sum(1, keepdims=True)
BASE = np.array([0.9, 0.5, 0.1])
GLINT = gk.Glint(alpha=(0.3, 0.4), log_density=16)
FLAKES = gk.Flakes(alpha=(0.3, 0.4), tail=0.6, density=1e7)
SAMPLES = workloads.scatter(2000)
PLACE = SAMPLES["uv"], SAMPLES["footprint"]
LAYERS = {"fuzz": 0.5, "fuzz_color": (1, 0.2, 0.4), "coat": 0.8, "direction_deg": 25}
MATERIALS = [
    gk.DefaultLit(base_color=BASE, metallic=0.4, alpha=(0.2, 0.5), **LAYERS),
    gk.CookTorrance(base_color=BASE, roughness=0.6, energy_compensation=True),
    gk.DefaultLit(base_color=BASE, metallic=1, glint=GLINT, coat=1, energy_compensation=True),
    gk.Paint(base_color=0.1, flake_color=BASE, glint=GLINT, sparkle_tint=0.5, **LAYERS),
    gk.DefaultLit(base_color=BASE, metallic=0.2, alpha=(0.5, 0.2)),
    gk.CookTorrance(base_color=BASE, metallic=0.7, alpha=(0.1, 0.3)),
    gk.CookTorrance(base_color=0.1, flake_color=BASE, glint=FLAKES, sparkle_tint=0.5, **LAYERS),
]
LOBES = [GLINT, FLAKES, gk.GGX(alpha=0.3, f0=BASE), gk.Beckmann(alpha=0.3), gk.Fuzz(alpha=0.4)]


def ggx(alpha):
    return alpha**2 / (np.pi * (HZ**2 * (alpha**2 - 1) + 1) ** 2)


def schlick(f0, cosine=COSINE, f90=1):
    return f0 + (f90 - f0) * (1 - cosine) ** 5


def visibility(masking, alpha, vz=VZ):
    if masking == "smith":
        lengths = (np.sqrt(z**2 * (1 - alpha**2) + alpha**2) for z in (vz, LZ))
        return 0.5 / (LZ * next(lengths) + vz * next(lengths))
    if masking == "smith_approximate":
        return 0.5 / (LZ * (vz * (1 - alpha) + alpha) + vz * (LZ * (1 - alpha) + alpha))
    if masking == "schlick_ggx":
        k = (np.sqrt(alpha) + 1) ** 2 / 8
        return 0.25 / ((LZ * (1 - k) + k) * (vz * (1 - k) + k))
    return np.minimum(1, 2 * HZ * LZ / COSINE) * np.minimum(1, 2 * HZ * vz / COSINE) / (4 * LZ * vz)


@pytest.mark.parametrize(("metallic", "specular"), [(0, 0.5), (0.3, 0.9), (1, 0.5), (0, 0.1)])
def test_default_lit(device, metallic, specular):
    f0 = 0.08 * specular * (1 - metallic) + BASE * metallic
    lobe = ggx(0.16) * visibility("smith_approximate", 0.16, np.minimum(VZ + 1e-5, 1))
    expected = BASE * (1 - metallic) / np.pi + lobe * schlick(f0, f90=min(1, 50 * f0[1]))
    material = gk.DefaultLit(base_color=BASE, metallic=metallic, specular=specular, roughness=0.4)
    np.testing.assert_allclose(material.brdf(LIGHT, VIEW, device=device), expected, rtol=1e-4)


def test_cook_torrance(device):
    fresnel = schlick(0.04 * 0.7 + BASE * 0.3)
    masking = visibility("schlick_ggx", 0.25) * 4 * LZ * VZ
    lobe = ggx(0.25) * masking * fresnel / np.maximum(4 * LZ * VZ, 0.001)
    ours = gk.CookTorrance(base_color=BASE, metallic=0.3).brdf(LIGHT, VIEW, device=device)
    np.testing.assert_allclose(ours, (1 - fresnel) * 0.7 * BASE / np.pi + lobe, rtol=1e-4)


@pytest.mark.parametrize("masking", ["smith", "smith_approximate", "schlick_ggx", "v_cavity"])
def test_each_masking_term(device, masking):
    ours = gk.GGX(alpha=0.3, f0=BASE, masking=masking).brdf(LIGHT, VIEW, device=device)
    np.testing.assert_allclose(ours, ggx(0.3) * visibility(masking, 0.3) * schlick(BASE), rtol=1e-4)


def test_g1_of_each_separable_term(device):
    z, k = VZ[:, 0], (np.sqrt(0.3) + 1) ** 2 / 8
    for masking, expected in [
        ("smith", 2 * z / (z + np.sqrt(0.09 + 0.91 * z * z))),
        ("schlick_ggx", z / (z * (1 - k) + k)),
    ]:
        ours = gk.GGX(alpha=0.3, masking=masking).g1(VIEW, device=device)
        np.testing.assert_allclose(ours, expected, rtol=1e-5)


def test_fuzz_adds_to_a_material_and_a_coat_covers_both(device):
    bare = gk.CookTorrance(base_color=BASE)
    sheen = (2 + 1 / 0.4) * (1 - HZ**2) ** (0.5 / 0.4) / (2 * np.pi) / (4 * (LZ + VZ - LZ * VZ))
    alone = gk.Fuzz(alpha=0.4, color=BASE).brdf(LIGHT, VIEW, device=device)
    np.testing.assert_allclose(alone, sheen * BASE, rtol=2e-4)
    f0 = (0.8 / 2.8) ** 2
    under = bare.brdf(LIGHT, VIEW, device=device) + 0.5 * sheen
    coat = ggx(0.09) * visibility("smith", 0.09) * schlick(f0)
    expected = under * (1 - schlick(f0, LZ)) * (1 - schlick(f0, VZ)) + coat
    layered = bare.replace(fuzz=0.5, fuzz_alpha=0.4, coat=1, coat_roughness=0.3, coat_index=1.8)
    np.testing.assert_allclose(layered.brdf(LIGHT, VIEW, device=device), expected, rtol=2e-4)


def test_the_glint_lobe_takes_the_place_of_ggx(device):
    lobe = GLINT.brdf(*PLACE, LIGHT, VIEW, device=device)[:, None]
    fresnel = schlick(0.04 * 0.4 + BASE * 0.6)
    material = gk.CookTorrance(base_color=BASE, metallic=0.6, glint=GLINT)
    expected = (1 - fresnel) * 0.4 * BASE / np.pi + lobe * fresnel
    ours = material.brdf(*PLACE, LIGHT, VIEW, device=device)
    np.testing.assert_allclose(ours, expected, rtol=1e-3)


@pytest.mark.parametrize("reflector", [*MATERIALS, *LOBES], ids=repr)
def test_reciprocity(device, reflector):
    if isinstance(reflector, gk.Material):
        reflector = reflector.replace(energy_compensation=False)
    if isinstance(getattr(reflector, "glint", reflector), gk.Flakes):
        reflector = reflector.replace(sparkle=0)  # test_flakes.py has their sparkle
    there = reflector.brdf(*PLACE, LIGHT, VIEW, device=device)
    back = reflector.brdf(*PLACE, VIEW, LIGHT, device=device)
    # Default lit adds 1e-5 to the view's z, which is at least 0.014 here.
    tolerance = 1e-3 if isinstance(reflector, gk.DefaultLit) else 1e-4
    np.testing.assert_allclose(there, back, rtol=tolerance, atol=1e-9)
    assert there.max() > 0.1


@pytest.mark.parametrize("reflector", [*MATERIALS, *LOBES], ids=repr)
def test_a_grid_is_every_combination(device, reflector):
    axes = workloads.grid(24)
    uv, footprints = axes["uv"], axes["footprints"]
    lights, views = axes["lights"][:5], axes["views"][:7]
    spread = uv[..., None, None, None, :], footprints[:, None, None], lights[:, None], views
    for quantity in ("ndf", "brdf"):
        grid = reflector.grid(uv, footprints, lights, views, quantity, device=device)
        assert grid.shape[:5] == (24, 24, 4, 5, 7)
        assert_parity(grid, getattr(reflector, quantity)(*spread, device="cpu"), 0.35)
    blocks = reflector.grid_chunks(
        uv, footprints, lights, views, quantity="brdf", chunk_bytes=200_000, device=device
    )
    assert_parity(np.concatenate([block for _, block in blocks]).reshape(grid.shape), grid, 0.35)


@pytest.mark.parametrize(
    ("side", "spacing", "lights", "views"), [(97, 1, 9, 15), (50, 300, 16, 16), (40, 1, 1, 1)]
)
def test_each_grid_kernel_tints_and_turns(device, side, spacing, lights, views):
    material, axes = (
        MATERIALS[3].replace(sparkle_tint=1, fade_footprint=1 / 700),
        workloads.grid(1024),
    )
    arrays = (
        axes["uv"][:side, :side] * spacing,
        axes["footprints"],
        axes["lights"][:lights],
        axes["views"][:views],
    )
    # A map sends the grid through the list kernel.
    expected = material.grid(*arrays, occlusion=1, device=device)
    assert_parity(material.grid(*arrays, device=device), expected, 0.35)


MAPS = {
    "roughness": (0.2, 0.7),
    "base_color": ((0.1, 0.5, 0.9), (1, 0.2, 0)),
    "metallic": (0.1, 0.9),
    "specular": (0.1, 1),
    "log_density": (12, 24),
    "relative_area": (0.2, 0.9),
    "sparkle_tint": (0.1, 0.8),
    "direction_deg": (-40, 70),
    "fuzz": (0, 1),
    "fuzz_color": ((1, 0, 0), (0, 1, 0.5)),
    "fuzz_roughness": (0.3, 0.9),
    "coat": (0, 0.6),
    "coat_alpha": (0.05, 0.4),
    "occlusion": (0.3, 1),
}


@pytest.mark.parametrize("names", [*([name] for name in MAPS), list(MAPS)], ids="+".join)
def test_a_map_gives_each_sample_its_own_material(device, names):
    material = MATERIALS[2].replace(metallic=0.5, **LAYERS)
    choice = np.random.default_rng(0).integers(0, 2, len(LIGHT))
    maps = {name: np.array(MAPS[name])[choice] for name in names}
    ours = material.brdf(*PLACE, LIGHT, VIEW, device=device, **maps)
    first, second = (
        material.replace(**{name: MAPS[name][n] for name in names}).brdf(*PLACE, LIGHT, VIEW)
        for n in (0, 1)
    )
    assert not np.allclose(first, second, rtol=0.01)
    assert_parity(ours, np.where(choice[:, None], second, first), 1)


def test_every_map_at_once_with_a_slope_footprint(device):
    weights = ["metallic", "specular", "sparkle_tint", "fuzz", "fuzz_alpha", "coat", "coat_alpha"]
    given = dict.fromkeys([*weights, "occlusion", "relative_area"], 0.5)
    given |= {"base_color": BASE, "fuzz_color": BASE, "direction_deg": 25, "log_density": 14}
    arrays = {**SAMPLES, "slope_footprint": np.eye(2) / 50, "device": device}
    material = gk.DefaultLit(glint=GLINT)
    ours = material.brdf(**arrays, **given, alpha_x=0.2, alpha_y=0.5, normal=(0, 0, 1))
    assert_parity(ours, material.replace(**given, alpha=(0.2, 0.5)).brdf(**arrays), 1)


def test_a_grids_maps_follow_its_uvs(device):
    axes, material = workloads.grid(6), MATERIALS[2]
    density = np.linspace(10, 25, 6)[:, None]
    grid = material.grid(**axes, log_density=density, device=device)
    for row in (0, 5):
        own = material.replace(log_density=density[row, 0]).grid(**axes, device="cpu")
        assert_parity(grid[row], own[row], 0.35)
    maps = {"log_density": density, "base_color": np.random.default_rng(0).random((6, 3))}
    blocks = material.grid_chunks(**axes, **maps, chunk_bytes=50_000, device=device)
    whole = material.grid(**axes, **maps, device=device)
    np.testing.assert_array_equal(
        np.concatenate([b for _, b in blocks]).reshape(whole.shape), whole
    )


def test_a_normal_map_tilts_the_material(device):
    material, (c, s) = gk.CookTorrance(alpha=(0.2, 0.4)), (np.cos(0.3), np.sin(0.3))
    frame = np.array([(c, 0, -s), (0, 1, 0), (s, 0, c)])
    ours = material.brdf(LIGHT, VIEW, normal=3 * frame[2], device=device)
    expected = material.brdf(LIGHT @ frame.T, VIEW @ frame.T)
    np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-6)


def test_direction_turns_the_lobe_anticlockwise(device):
    c, s = np.cos(np.pi / 6), np.sin(np.pi / 6)
    material, frame = gk.DefaultLit(alpha=(0.5, 0.1)), np.array([(c, s, 0), (-s, c, 0), (0, 0, 1)])
    ours = material.replace(direction_deg=30).brdf(LIGHT, VIEW, device=device)
    np.testing.assert_allclose(ours, material.brdf(LIGHT @ frame.T, VIEW @ frame.T), rtol=1e-3)


def test_tints_colour_each_sparkle_and_keep_the_mean(device):
    plain = gk.Paint(base_color=0, flake_color=BASE, glint=GLINT)
    samples = (
        np.random.default_rng(0).random((200_000, 2)) * 4,
        np.eye(2) / 512,
        (0.2, 0, 1),
        (0, 0, 1),
    )
    grey, tinted = (plain.replace(sparkle_tint=t).brdf(*samples, device=device) for t in (0, 1))
    np.testing.assert_allclose(tinted.mean(0, float), grey.mean(0, float), rtol=0.01)
    bright = grey[:, 1] > 3 * grey[:, 1].mean()
    assert np.all((tinted[bright] / grey[bright]).std(0) > 0.2)
    assert tinted.min() >= 0


def test_faded_glints_have_no_tint(device):
    paint = gk.Paint(flake_color=1, glint=GLINT.replace(fade_footprint=1e-5), sparkle_tint=1)
    values = paint.brdf(*PLACE, LIGHT, VIEW, device=device)
    np.testing.assert_allclose(values, values[:, [1, 2, 0]], rtol=1e-6)


@pytest.mark.parametrize("material", MATERIALS, ids=repr)
def test_hard_directions_and_widths_stay_finite(device, material):
    heights = [0, 1e-38, 1e-20, 1e-6, -1e-7, 1, 1 + 1e-6, -1]
    directions = np.array([(x, 0, z) for z in heights for x in (0, 1, -1)])
    for roughness in (0, 0.005, 0.05, 1):
        varied = material.replace(
            roughness=roughness, coat_roughness=roughness, fuzz_roughness=roughness
        )
        for quantity in ("ndf", "brdf", "pdf"):
            values = varied.grid(
                PLACE[0][:3], PLACE[1][:3], directions, directions, quantity, device=device
            )
            assert np.all(np.isfinite(values) & (values >= 0))


def test_nan_in_one_sample_stays_there(device):
    arrays = dict(SAMPLES, roughness=np.full(2000, 0.5), normal=np.tile((0.1, 0, 1), (2000, 1)))
    for n, name in enumerate(arrays):
        arrays[name] = arrays[name].copy()
        arrays[name][n] = np.nan
    is_nan = np.isnan(MATERIALS[3].brdf(**arrays, device=device))
    assert is_nan[: len(arrays)].all()
    assert not is_nan[len(arrays) :].any()


@pytest.mark.parametrize("reflector", [*MATERIALS, *LOBES, *map(gk.preset, gk.PRESETS)], ids=repr)
def test_pickling_keeps_every_value(reflector):
    copy = pickle.loads(pickle.dumps(reflector))
    assert copy == reflector
    np.testing.assert_array_equal(copy.brdf(**SAMPLES), reflector.brdf(**SAMPLES))


def test_presets_take_changes():
    gold = gk.preset("gold", roughness=0.3)
    assert (gold.metallic, gold.roughness, gold.alpha) == (1, 0.3, (0.09, 0.09))
    assert gold.base_color == pytest.approx((1, ((215 / 255 + 0.055) / 1.055) ** 2.4, 0), abs=1e-5)
    assert gk.preset("glitter", roughness=0.5, seed=4).glint.alpha == (0.25, 0.25)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gk.DefaultLit(metallic=2), "metallic is 2"),
        (lambda: gk.DefaultLit(base_color=(255, 0, 0)), "base_color is 255"),
        (lambda: gk.DefaultLit(base_color="red"), "base_color is 'red'"),
        (lambda: gk.DefaultLit(alpha=0.1, roughness=0.3), "exactly one"),
        (lambda: gk.DefaultLit(coat_roughness=np.nan), "coat_roughness is nan"),
        (lambda: gk.DefaultLit(roughness=np.ones((4, 4))), "to the call"),
        (lambda: gk.DefaultLit(roughness=0.3, glint=GLINT), "give the roughness to it"),
        (lambda: gk.DefaultLit(sparkle_tint=0.3), "no glints"),
        (lambda: gk.DefaultLit(masking="Smith"), "schlick_ggx"),
        (lambda: gk.DefaultLit(masking="smith", glint=GLINT), "V-cavity"),
        (lambda: gk.preset("silver"), "gold"),
        (lambda: gk.preset("snow", log_densty=3), "did you mean log_density"),
        (lambda: gk.DefaultLit().brdf(LIGHT, VIEW, roughness=[[0.1], [3]]), "roughness holds 3"),
        (lambda: gk.DefaultLit().brdf(LIGHT, VIEW, log_density=9), "no map of 'log_density'"),
        (lambda: gk.DefaultLit().brdf(LIGHT, VIEW, alpha=1, roughness=1), "same width"),
        (lambda: gk.DefaultLit().brdf(LIGHT, VIEW, metallic=np.ones(3)), "broadcast"),
        (lambda: gk.DefaultLit().brdf(LIGHT, VIEW, normal=(0, 1, 0)), "z is not above 0"),
    ],
)
def test_bad_parameters_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_glints_need_a_place():
    with pytest.raises(TypeError, match="uv, footprint, light, view"):
        MATERIALS[2].brdf(LIGHT, VIEW)
