"""CUDA graphs, and GPUs other than the current one or that cannot run."""

import contextlib
import gc
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from oracles import assert_parity
from test_hard_inputs import WITHOUT_CUDA, run

import glintkit as gk
from glintkit.arrays import evaluation, spaces
from glintkit.bench.workloads import grid, scatter

SAMPLES = scatter(5000)


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


def on_gpu(torch, named, gpu=0):
    return {name: torch.from_numpy(array).cuda(gpu) for name, array in named.items()}


@pytest.mark.parametrize("host", SAMPLES)
def test_a_graph_refuses_a_host_operand_and_can_go_on(torch, host):
    glint, samples, graph = gk.Glint(alpha=0.3), on_gpu(torch, SAMPLES), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        with pytest.raises(ValueError, match=r"CUDA graph.*put every array on the GPU"):
            glint.ndf(**samples | {host: SAMPLES[host]})
        ours = glint.ndf(**samples)
    graph.replay()
    assert_parity(ours.cpu().numpy(), glint.ndf(**SAMPLES, device="cpu"), 0.3)


def test_a_graph_refuses_what_waits_for_the_gpu(torch):
    glint, axes = gk.Glint(alpha=0.3), on_gpu(torch, grid(256))
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        axes["uv"] += 1
        for call in (glint.grid, glint.grid_statistics):
            with pytest.raises(ValueError, match="CUDA graph"):
                call(**axes)


def test_a_graph_follows_its_inputs_and_outlives_its_material(torch):
    def paint():
        glint = gk.Glint(alpha=0.3, lut=gk.bake_lut(seed=7, device="cpu"))
        return gk.DefaultLit(glint=glint, metallic=1, energy_compensation=True)

    samples, graph = on_gpu(torch, SAMPLES), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ours = paint().brdf(**samples)
    gc.collect()
    other = gk.Glint(alpha=0.3, lut=gk.bake_lut(seed=8))
    other.ndf(**samples)  # its LUT would take the place of one that was freed
    samples["uv"] += 0.25
    graph.replay()
    expected = paint().brdf(**SAMPLES | {"uv": SAMPLES["uv"] + 0.25}, device="cpu")
    assert_parity(ours.cpu().numpy(), expected, 1)


def test_a_call_leaves_no_gpu_current(gpu):
    """To go back to a GPU, the runtime would open a context on it."""
    run("""
import ctypes, glintkit as gk
from glintkit.bench.workloads import scatter
gk.Glint(alpha=0.3, lut=gk.bake_lut(seed=1)).ndf(**scatter(500_000), device="cuda")
context = ctypes.c_void_p()
assert ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)) == 0
assert context.value is None
""")


def test_a_tensor_is_exported_with_its_own_gpu_current(monkeypatch):
    """PyTorch is mocked, with its rule, so that this needs no second GPU."""
    current = [0]

    @contextlib.contextmanager
    def device(gpu):
        current.append(gpu)
        yield
        current.pop()

    class Tensor:
        __module__ = "torch"

        def __dlpack_device__(self):
            return 2, 1

        def __dlpack__(self, stream):
            if current[-1] != 1:
                raise BufferError("this tensor is not on the current GPU")
            return stream

    cuda = SimpleNamespace(device=device, current_stream=lambda gpu: SimpleNamespace(cuda_stream=9))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    assert evaluation.borrow([Tensor()], spaces.space_of([Tensor()])) == [9]
    assert current == [0]


def test_a_tensor_on_a_second_gpu(torch):
    if torch.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    glint = gk.Glint(alpha=0.3)
    ours = glint.ndf(**on_gpu(torch, SAMPLES, 1))
    assert (ours.device.index, torch.cuda.current_device()) == (1, 0)
    np.testing.assert_array_equal(ours.cpu(), glint.ndf(**on_gpu(torch, SAMPLES)).cpu())


def test_auto_uses_the_cpu_where_the_driver_cannot_load_the_kernels(gpu):
    says_why = "assert 'cannot run a kernel' in gk.info()['cuda_problem']\n"
    large = "gk.Glint(alpha=0.3).ndf(np.zeros((1 << 21, 2)), np.eye(2), (0, 0, 1), (0, 0, 1))\n"
    run(WITHOUT_CUDA + says_why + large, CUDA_FORCE_PTX_JIT="1", CUDA_DISABLE_PTX_JIT="1")
