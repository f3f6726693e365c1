"""Workers that are started as docs/batches.md says share out their machine."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from glintkit.batch.cluster import run_on_cluster

distributed = pytest.importorskip("distributed")

# Each worker runs this first, and so sees a machine of seven cores and two GPUs.
LARGER_MACHINE = """
import dask.system, glintkit.batch.cluster
dask.system.CPU_COUNT = 7
glintkit._core.list_gpus = lambda: [{"problem": ""}] * 2
glintkit._core.choose_gpu = lambda name: int(name[-1])
"""


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def workers(client, folder, count, **variables):
    (folder / "larger_machine.py").write_text(LARGER_MACHINE)
    command = [
        *(sys.executable, "-m", "dask", "worker", client.scheduler.address),
        *("--nworkers", str(count), "--nthreads", "1", "--memory-limit", "0"),
        *("--host", "127.0.0.1", "--no-dashboard", "--preload", folder / "larger_machine.py"),
    ]
    others = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    with subprocess.Popen(command, env=others | variables, start_new_session=True) as nannies:
        try:
            wait_for(lambda: len(client.nthreads()) == count)
            yield
        finally:
            os.killpg(nannies.pid, signal.SIGKILL)
    wait_for(lambda: not client.nthreads())


def run_on_each(client, folder, count):
    """Jobs that wait for one another, and so run on different workers. Each notes its share."""
    (notes := folder / "notes").mkdir()

    def job(device):
        import glintkit as gk

        deadline = time.monotonic() + 60
        note = f"{os.getpid()} {device} {gk.info()['threads']}"
        if (folder / "die").exists() and device == "cuda:1":
            (folder / "die").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        (notes / note).touch()
        while len(list(notes.iterdir())) < count and time.monotonic() < deadline:
            time.sleep(0.02)

    jobs = {str(number): job for number in range(4 * count)}
    assert not any(error for _, error in run_on_cluster(client.scheduler.address, jobs, "auto"))
    shares = [note.name.split()[1:] for note in notes.iterdir()]
    return sorted(device for device, _ in shares), sorted(int(threads) for _, threads in shares)


def test_workers_divide_the_cores_and_a_restarted_one_keeps_its_gpu(client, tmp_path):
    (tmp_path / "die").touch()
    with workers(client, tmp_path, 2):
        devices, threads = run_on_each(client, tmp_path, 2)
    assert not (tmp_path / "die").exists()
    assert devices == ["cuda:0", "cuda:1"]
    assert threads == [3, 4]


@pytest.mark.parametrize("chosen", [1, 3])
def test_a_users_own_thread_count_holds(client, chosen, tmp_path):
    with workers(client, tmp_path, 1, OMP_NUM_THREADS=str(chosen)):
        assert run_on_each(client, tmp_path, 1)[1] == [chosen]


@pytest.mark.parametrize(
    ("present", "ranks"), [("bc", [1, 2]), ("acx", [0, 2, 1]), ("acxy", [0, 2, 1, 3])]
)
def test_a_new_worker_takes_the_place_of_one_that_left(present, ranks):
    from glintkit.batch.cluster import _rank

    assert [_rank(worker, list("abc"), list(present)) for worker in present] == ranks
