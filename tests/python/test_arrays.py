"""Arrays as callers really pass them."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from oracles import assert_parity

import glintkit as gk
from glintkit.bench.workloads import grid, scatter

GLINT = gk.Glint(alpha=0.3)
SAMPLES = scatter(300)


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    "list": lambda a: a.tolist(),
    "float64": lambda a: a.astype(float),
    "big-endian": lambda a: a.astype(">f4"),
    "Fortran order": np.asfortranarray,
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "gaps": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "misaligned and read-only": misaligned,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_equals_clean_float32(device, form):
    ours = GLINT.brdf(*map(form, SAMPLES.values()), device=device)
    np.testing.assert_array_equal(ours, GLINT.brdf(**SAMPLES, device=device), strict=True)


def test_integers_and_a_single_sample(device):
    arguments = [[1, 2], [[1, 0], [0, 1]], [0, 0, 1], [1, 0, 3]]
    ours = GLINT.ndf(*arguments, device=device)
    assert ours.shape == ()
    assert ours == GLINT.ndf(*map(np.float32, arguments), device=device) > 0


@given(shapes=mutually_broadcastable_shapes(num_shapes=4, max_dims=5, min_side=0, max_side=4))
def test_broadcasting_equals_expanding(device, shapes):
    given_arrays, expanded = [], []
    for array, shape in zip(SAMPLES.values(), shapes.input_shapes, strict=True):
        given_arrays.append(np.resize(array, shape + array.shape[1:]))
        expanded.append(
            np.broadcast_to(given_arrays[-1], shapes.result_shape + array.shape[1:]).copy()
        )
    ours = GLINT.ndf(*given_arrays, device=device)
    assert ours.shape == shapes.result_shape
    np.testing.assert_array_equal(ours, GLINT.ndf(*expanded, device=device))


def test_long_strided_lists(device):
    samples = scatter(700_000)
    samples["view"] = samples["view"][0]
    strided = {name: np.asfortranarray(array) for name, array in samples.items()}
    assert_parity(GLINT.ndf(**strided, device=device), GLINT.ndf(**samples, device="cpu"), 0.3)


def test_a_broadcast_argument_is_not_expanded():
    light = np.broadcast_to(np.float64([0, 0, 1]), (1_000_000, 3))
    tracemalloc.start()
    result = gk.GGX(alpha=0.3).ndf(light, light)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * result.nbytes


def test_empty_grids(device):
    for name, axis in grid(2).items():
        assert GLINT.grid(**{**grid(2), name: axis[:0]}, device=device).size == 0


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"uv": np.zeros((300, 3))}, ValueError, r"uv has shape \(300, 3\).*\(\.\.\., 2\)"),
        ({"footprint": 0.01}, ValueError, r"footprint has shape \(\).*2, 2"),
        ({"view": np.ones((7, 3))}, ValueError, r"do not broadcast.*view \(7, 3\)"),
        ({"light": np.ones(3, complex)}, TypeError, "complex"),
        ({"light": None}, TypeError, "real numbers"),
        ({"device": "gpu"}, ValueError, "auto, cpu, cuda or cuda:N"),
        ({"device": "cuda:"}, ValueError, "auto, cpu, cuda or cuda:N"),
        ({"dtype": np.float64}, ValueError, "float32 or float16"),
        ({"out": np.empty(299, "f4")}, ValueError, r"out has shape \(299\)"),
        ({"out": np.empty(300)}, ValueError, "float32 or float16"),
        ({"out": np.empty(600, "f4")[::2]}, ValueError, "contiguous"),
        ({"out": np.frombuffer(bytes(1200), "f4")}, ValueError, "writable"),
        ({"out": SAMPLES["uv"].ravel()[:300]}, ValueError, "overwrite an input"),
    ],
)
def test_bad_arguments_are_named(changes, error, message):
    with pytest.raises(error, match=message):
        GLINT.ndf(**{**SAMPLES, **changes})


def test_lobes_pickle():
    glint = gk.Glint(roughness=(0.4, 0.5), log_density=15, relative_area=0.5, lut="chermain2020")
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(glint)).ndf(**SAMPLES), glint.ndf(**SAMPLES)
    )
    ggx = gk.GGX(alpha=0.2, f0=(1, 0.5, 0))
    assert pickle.loads(pickle.dumps(ggx)) == ggx


def test_a_signal_cancels_a_long_call():
    uv, out = np.broadcast_to(np.float32(0.5), (30_000_000, 2)), np.zeros(30_000_000, "f4")
    slow = gk.Glint(alpha=0.3, max_anisotropy=64)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        slow.ndf(uv, [[1, 0], [0, 0]], (0, 0, 1), (0, 0, 1), device="cpu", out=out)
    signal.signal(signal.SIGALRM, before)
    assert out[0] > out[-1] == 0


def total(device):
    return float(GLINT.grid(**grid(64), device=device).sum(dtype=float))


def test_python_threads(device):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(total, [device] * 8)) == {total(device)}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_after_first_use(device):
    total(device)
    expected = total("cpu")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(total, ["cpu", "auto"]).get(60) == [expected] * 2
        with pytest.raises(RuntimeError, match="CUDA is not available"):
            pool.apply_async(total, ["cuda"]).get(60)


def results_under(tmp_path, **environment):
    program = """
import sys, numpy as np, glintkit as gk
from glintkit.bench.workloads import grid
from glintkit.bench.workloads import scatter
glint, samples = gk.Glint(alpha=0.3, relative_area=0.9), scatter(50_001)
smooth = gk.Beckmann(alpha=0.3, f0=(1, 0.5, 0))
np.savez(sys.argv[1], glint.brdf(**samples, device="cpu"), glint.grid(**grid(33), device="cpu"),
         smooth.brdf(samples["light"], samples["view"], dtype="float16"),
         gk.simulate_flash(width=200, height=150, device="cpu"))
"""
    command = [sys.executable, "-c", program, tmp_path / "results.npz"]
    subprocess.run(command, env={**os.environ, **environment}, check=True)
    return list(np.load(tmp_path / "results.npz").values())


def test_results_do_not_depend_on_the_number_of_threads(tmp_path):
    one, five = (results_under(tmp_path, OMP_NUM_THREADS=count) for count in "15")
    for ours, theirs in zip(one, five, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("simd", gk.info()["simd_supported"][1:])
def test_instruction_sets_agree(tmp_path, simd):
    best = results_under(tmp_path)
    for ours, theirs in zip(results_under(tmp_path, GLINTKIT_SIMD=simd), best, strict=True):
        assert_parity(ours, theirs.astype(float), 0.3)
