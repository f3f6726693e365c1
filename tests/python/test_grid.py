import tracemalloc

import numpy as np
import pytest
from oracles import assert_parity, errors

import glintkit as gk
from glintkit.bench import workloads
from glintkit.bench.cases import as_list

RNG = np.random.default_rng(0)
BASE = workloads.grid(96)


def directions(lights, views):
    return {"lights": workloads.cone(RNG, lights), "views": workloads.cone(RNG, views)}


def with_changes(**changes):
    return {**BASE, **changes}


def spoiled():
    grid = {name: array.copy() for name, array in BASE.items()}
    grid["uv"][5, 7, 0] = grid["footprints"][1, 0, 1] = np.nan
    grid["uv"][50, 9, 1] = grid["lights"][3, 2] = np.inf
    return grid


FLAT_UV = BASE["uv"].reshape(-1, 2)
GRIDS = {
    "dense": BASE,
    "one direction": {**workloads.grid(300), **directions(1, 1)},
    "two directions": {**workloads.grid(800), **directions(1, 2)},
    "3 x 5": {**workloads.grid(301), **directions(3, 5)},
    "7 x 9": {**workloads.grid(150), **directions(7, 9)},
    "odd": {**workloads.grid(83), **directions(13, 21)},
    "few UVs": with_changes(uv=BASE["uv"][:3, :3], **directions(400, 401)),
    "shuffled": with_changes(uv=RNG.permutation(FLAT_UV)),
    "strided": with_changes(uv=BASE["uv"].transpose(1, 0, 2)[::-1], lights=BASE["lights"][::-1]),
    "sparse": with_changes(uv=RNG.uniform(-50, 50, (5000, 2))),
    "two clusters": with_changes(uv=np.r_[FLAT_UV[:4001] / 9, FLAT_UV[:4001] / 9 + (0.9, 0.7)]),
    "a line": with_changes(uv=np.linspace((0, 0.3), (1, 0.3), 6000)),
    "one place": with_changes(uv=np.full((5000, 2), 0.4)),
    "across zero": with_changes(uv=BASE["uv"] - 0.5),
    "far away": with_changes(uv=BASE["uv"] * 64 + 1e5, footprints=BASE["footprints"] * 64),
    "an outlier": with_changes(uv=np.r_[FLAT_UV, [(1e30, -1e30)]]),
    "mixed sizes": with_changes(
        footprints=2.0 ** np.arange(-18, 9, 3)[:, None, None] * [[3, 2], [0, 1]]
    ),
    "degenerate": with_changes(
        footprints=np.array([[[0, 0], [0, 0]], [[0.2, 0.2], [0, 0]], np.eye(2) / 64])
    ),
    "non-finite": spoiled(),
    "tiny": workloads.grid(1),
}


@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_equals_the_list_of_its_samples(device, name):
    glint = gk.Glint(alpha=(0.3, 0.2), log_density=15, relative_area=0.8, max_anisotropy=16)
    expected = glint.brdf(**as_list(GRIDS[name]), device=device)
    ours = glint.grid(**GRIDS[name], quantity="brdf", device=device, out=np.full_like(expected, -1))
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(np.isnan(ours), ~finite)
    assert_parity(ours[finite], expected[finite], glint.alpha)
    assert errors(ours[finite], expected[finite], glint.alpha).max() < 0.02


def test_the_default_quantity_is_the_distribution(device):
    glint = gk.Glint(alpha=0.3, log_density=20)
    assert_parity(glint.grid(**BASE, device=device), glint.ndf(**as_list(BASE), device="cpu"), 0.3)


@pytest.mark.parametrize("name", ["dense", "odd", "sparse"])
def test_a_half_grid_is_the_rounded_grid(device, name):
    glint = gk.Glint(alpha=0.3)
    half = glint.grid(**GRIDS[name], device=device, dtype=np.float16)
    np.testing.assert_array_equal(half, glint.grid(**GRIDS[name], device=device).astype(np.float16))


def test_a_grid_of_more_than_2_to_the_31_samples(device):
    glint, grid = gk.Glint(alpha=0.3), {**workloads.grid(1024), **directions(23, 23)}
    ours = glint.grid(**grid, device=device, dtype=np.float16)
    assert ours.size > 2**31
    assert_parity(ours[-1], glint.ndf(**as_list({**grid, "uv": grid["uv"][-1]}), device="cpu"), 0.3)


def test_a_grid_larger_than_memory_is_refused_with_the_way_to_stream_it(device):
    with pytest.raises(MemoryError, match=r"16,384.0 GiB.*grid_chunks"):
        gk.Glint(alpha=0.3).grid(
            **{**workloads.grid(1024), **directions(1024, 1024)}, device=device
        )


def test_chunks_cover_the_grid_in_bounded_blocks(device):
    glint, grid = gk.Glint(alpha=0.3), workloads.grid(20)
    chunks = list(glint.grid_chunks(*grid.values(), device=device, chunk_bytes=300_000))
    assert all(block.nbytes <= 300_000 for _, block in chunks)
    joined = np.full((400, 4, 16, 16), np.nan)
    for rows, block in chunks:
        joined[rows] = block
    assert_parity(joined.reshape(20, 20, 4, 16, 16), glint.grid(**grid, device=device), 0.3)


def test_chunks_do_not_expand_broadcast_uvs():
    glint, uv = gk.Glint(alpha=0.3), np.broadcast_to(FLAT_UV[:, None], (9216, 9216, 2))
    tracemalloc.start()
    next(glint.grid_chunks(uv, *list(BASE.values())[1:], chunk_bytes=10**5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def test_a_saved_grid_opens_in_numpy(device, tmp_path):
    glint, ggx = gk.Glint(alpha=0.3), gk.GGX(alpha=0.3, f0=(1, 0.5, 0.1))
    for lobe, axes in ((glint, BASE.values()), (ggx, directions(30, 7).values())):
        lobe.save_grid(tmp_path / "grid.npy", *axes, quantity="brdf", device=device)
        expected = lobe.grid(*axes, quantity="brdf", device=device)
        np.testing.assert_array_equal(np.load(tmp_path / "grid.npy"), expected)


def test_an_interrupted_or_oversized_save_keeps_the_old_file(tmp_path):
    def interrupt(stage, done):
        raise KeyboardInterrupt

    path, glint = tmp_path / "grid.npy", gk.Glint(alpha=0.3)
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        glint.save_grid(path, *BASE.values(), progress=interrupt)
    with pytest.raises(OSError, match="GiB is free"):
        glint.save_grid(path, *{**workloads.grid(1024), **directions(5000, 5000)}.values())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["dense", "3 x 5", "tiny"])
def test_statistics_equal_those_of_the_stored_grid(device, name):
    glint, edges = gk.Glint(alpha=0.3, log_density=16), np.float32([0, 0.1, 0.5, 1, 2, 5, 20])
    stored = glint.grid(**GRIDS[name], device=device)
    stored = stored.reshape(-1, *stored.shape[-3:])
    found = glint.grid_statistics(**GRIDS[name], edges=edges, device=device)
    np.testing.assert_allclose(found.mean, stored.mean(0, float), rtol=1e-6)
    np.testing.assert_allclose(found.variance, stored.var(0, float), rtol=1e-5, atol=1e-12)
    counted = np.apply_along_axis(lambda column: np.histogram(column, edges)[0], 0, stored)
    np.testing.assert_array_equal(found.histogram, np.moveaxis(counted, 0, -1))


def test_histogram_edges_must_rise():
    with pytest.raises(ValueError, match="each above the last"):
        gk.Glint(alpha=0.3).grid_statistics(**BASE, edges=[0, 2, 1])
