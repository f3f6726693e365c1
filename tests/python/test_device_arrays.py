"""PyTorch, CuPy and JAX arrays on a GPU."""

import os

import numpy as np
import pytest
from oracles import assert_parity

import glintkit as gk
from glintkit.bench.workloads import frame, grid, scatter

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

GLINT = gk.Glint(alpha=0.3)
SAMPLES = scatter(5000)
EXPECTED = GLINT.ndf(**SAMPLES, device="cpu")


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(params=["torch", "cupy", "jax.numpy"])
def library(gpu, request):
    """Functions to the GPU and back."""
    module = pytest.importorskip(request.param)
    if request.param == "torch":
        return lambda a: module.from_numpy(a).cuda(), lambda a: a.cpu().numpy()
    return module.asarray, getattr(module, "asnumpy", np.asarray)


def test_arrays_come_back_in_their_own_library(library):
    to_gpu, to_host = library
    samples = [to_gpu(array) for array in SAMPLES.values()]
    ours = GLINT.ndf(*samples)
    assert type(ours) is type(samples[0])
    assert_parity(to_host(ours), EXPECTED, 0.3)
    half = to_host(GLINT.ndf(*samples, dtype="float16"))
    np.testing.assert_array_equal(half, to_host(ours).astype(np.float16), strict=True)
    assert GLINT.ndf(*(array[:0] for array in samples)).shape == (0,)


@pytest.mark.parametrize("name", ["metallic_paint", "snow", "gold"])
def test_materials_maps_and_samplers(library, name):
    to_gpu, to_host = library
    material = gk.preset(name, sparkle_tint=0) if name == "snow" else gk.preset(name)
    arrays = {**SAMPLES, "base_color": np.random.default_rng(0).random((5000, 3), np.float32)}
    there = {key: to_gpu(array) for key, array in arrays.items()}
    assert_parity(to_host(material.brdf(**there)), material.brdf(**arrays, device="cpu"), 1)
    there["base_color"] = to_gpu(arrays["base_color"] + 1.5)
    assert np.isnan(to_host(material.brdf(**there))).all()
    names = ("uv", "footprint", "view")
    lights = to_host(material.sample(*map(there.get, names), to_gpu(arrays["base_color"])))
    expected = material.sample(*map(arrays.get, names), arrays["base_color"], device="cpu")
    assert np.quantile(np.abs(lights - expected), 0.99) < 1e-3
    axes = grid(40)
    on_gpu = material.grid(**{key: to_gpu(array) for key, array in axes.items()})
    assert_parity(to_host(on_gpu), material.grid(**axes, device="cpu"), 1)


def test_flakes_with_maps_and_grids(library):
    to_gpu, to_host = library
    flakes = gk.Flakes(alpha=0.3, density=2e6)
    for arrays in (SAMPLES, {**SAMPLES, "density": np.geomspace(1e7, 1e10, 5000, dtype="f4")}):
        there = {key: to_gpu(array) for key, array in arrays.items()}
        ours = flakes.brdf(**there)
        assert type(ours) is type(there["uv"])
        assert_parity(to_host(ours), flakes.brdf(**arrays, device="cpu"), 0.3)
    axes = [to_gpu(array) for array in grid(80).values()]
    expected = flakes.grid(**grid(80), light_radius_deg=2, device="cpu")
    assert_parity(to_host(flakes.grid(*axes, light_radius_deg=2)), expected, 0.3)
    found = flakes.grid_statistics(*axes, light_radius_deg=2)
    assert_parity(found.mean, expected.mean((0, 1), float), 0.3)


def test_a_render_stays_on_the_gpu(torch):
    image = torch.empty((48, 64, 3), device="cuda")
    assert gk.render("snow", width=64, height=48, out=image) is image
    expected = gk.render("snow", width=64, height=48, device="cpu")
    assert np.abs(image.cpu().numpy() - expected).mean() < 1e-3 * expected.mean()


def test_other_types_strides_and_host_arrays_mix(library):
    to_gpu, to_host = library
    uv, footprint, light, view = SAMPLES.values()
    ours = GLINT.ndf(
        to_gpu(uv.astype(float))[::2], footprint[::2], to_gpu(light.T.copy()).T[::2], view[::2]
    )
    assert_parity(to_host(ours), EXPECTED[::2], 0.3)


def test_grids_and_their_streams(library, tmp_path):
    to_gpu, to_host = library
    expected = GLINT.grid(**grid(80), device="cpu")
    axes = [to_gpu(array) for array in grid(80).values()]
    assert_parity(to_host(GLINT.grid(*axes)), expected, 0.3)
    blocks = [to_host(block) for _, block in GLINT.grid_chunks(*axes, chunk_bytes=10**7)]
    assert_parity(np.concatenate(blocks).reshape(expected.shape), expected, 0.3)
    assert_parity(GLINT.grid_statistics(*axes).mean, expected.mean((0, 1), float), 0.3)
    GLINT.save_grid(tmp_path / "grid.npy", *axes)
    assert_parity(np.load(tmp_path / "grid.npy"), expected, 0.3)


def test_out_is_written_in_place_at_any_alignment(torch):
    ggx = gk.GGX(alpha=0.3, f0=(1, 0.5, 0.1))
    calls = [
        lambda **options: ggx.brdf(SAMPLES["light"], SAMPLES["view"], **options),
        lambda **options: GLINT.grid(**grid(80), **options),
    ]
    for call in calls:
        expected = call(device="cpu")
        room = torch.full((expected.size + 2,), -1.0, device="cuda")
        out = room[1:-1].view(expected.shape)
        assert call(out=out) is out
        assert_parity(out.cpu().numpy(), expected, 0.3)
        assert room[0] == room[-1] == -1


def test_a_slow_producer_on_a_side_stream(torch):
    uv, *others = (torch.from_numpy(array).cuda() for array in SAMPLES.values())
    GLINT.ndf(uv, *others)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        late = torch.zeros_like(uv)
        torch.cuda._sleep(200_000_000)
        ours = GLINT.ndf(late + uv, *others)
        torch.zeros_like(uv)  # takes over the temporary's memory
        assert_parity(ours.cpu().numpy(), EXPECTED, 0.3)


def test_a_pinned_input_may_be_reused_at_once(torch):
    uv, footprint, light, view = (torch.from_numpy(array) for array in SAMPLES.values())
    uv, light = uv.cuda(), light.pin_memory()
    GLINT.ndf(uv, footprint, light, view)
    torch.cuda._sleep(200_000_000)
    ours = GLINT.ndf(uv, footprint, light, view)
    light.zero_()
    assert_parity(ours.cpu().numpy(), EXPECTED, 0.3)


def test_two_libraries_on_two_streams(torch, cupy):
    uv, footprint, light, view = SAMPLES.values()
    source = torch.from_numpy(light).cuda()
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        first, late = cupy.asarray(uv), torch.zeros_like(source)
        torch.cuda._sleep(200_000_000)
        assert_parity(GLINT.ndf(first, footprint, late.add_(source), view).get(), EXPECTED, 0.3)


def test_grids_whose_tables_need_slices_and_halves(torch):
    for side, count in ((1500, 17), (4500, 6)):
        axes = grid(side)
        axes.update(footprints=axes["footprints"][:1], lights=np.resize(axes["lights"], (count, 3)))
        ours = GLINT.grid(**{name: torch.from_numpy(a).cuda() for name, a in axes.items()})
        expected = GLINT.grid(**{**axes, "uv": axes["uv"][::97, ::13]}, device="cpu")
        assert_parity(ours[::97, ::13].cpu().numpy(), expected, 0.3)


def test_what_cannot_work_is_refused(torch):
    light = torch.ones(3, device="cuda")
    ggx = gk.GGX(alpha=0.3)
    for tensor in (light.clone(), light.cpu()):
        with pytest.raises(TypeError, match="requires gradients"):
            ggx.ndf(tensor.requires_grad_(), light)
    with pytest.raises(ValueError, match="device is cpu, but an array is on cuda:0"):
        ggx.ndf(light, light, device="cpu")
    with pytest.raises(ValueError, match="the result is on cpu"):
        ggx.ndf(light, light, out=np.empty((), "f4"))
    with pytest.raises(ValueError, match="there is no cuda:99"):
        ggx.ndf((0, 0, 1), (0, 0, 1), device="cuda:99")
    with pytest.raises(MemoryError, match="grid_chunks"):
        ggx.grid(light.expand(10**6, 3), light.expand(10**6, 3))


def sheared_and_stretched(samples):
    turn = np.array([[1, 0.05], [-0.6, 0.8]], np.float32) * np.float32([[1], [5]])
    return {**samples, "uv": samples["uv"] @ turn - 1, "footprint": samples["footprint"] @ turn}


def with_strays(samples):
    uv = samples["uv"].copy()
    uv[::97, ::89], uv[5, 7], uv[-1, -1] = 40, np.nan, -1e7
    return {**samples, "uv": uv}


@pytest.mark.parametrize(
    ("change", "material"),
    [
        (dict, {}),
        (sheared_and_stretched, {"max_anisotropy": 16, "log_density": 36}),
        (with_strays, {"relative_area": 0.4}),
        (lambda samples: {**samples, "light": samples["light"][0, 0]}, {"log_density": 12}),
    ],
)
def test_a_whole_frame_equals_its_pieces(cupy, change, material):
    """A long coherent list reads cell states from a table, and a short one hashes them."""
    glint = gk.Glint(alpha=0.3, **material)
    samples = change(frame(1731, 1003))
    whole = glint.ndf(**{name: cupy.asarray(array) for name, array in samples.items()}).get()
    pieces = glint.ndf(**samples, device="cuda")
    np.testing.assert_allclose(whole, pieces, rtol=1e-4, atol=1e-4)
