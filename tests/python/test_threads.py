"""The CPU's threads, beside other processes and other libraries."""

import os
import signal
import subprocess
import time

import pytest
from test_hard_inputs import run

import glintkit as gk

STALLED_HELPERS = """
import ctypes, os, signal, time, numpy as np, glintkit as gk
libc = ctypes.CDLL(None)
light, lobe = np.ones((1 << 20, 3), "f4"), gk.GGX(alpha=0.3)
before = set(os.listdir("/proc/self/task"))
expected = lobe.ndf(light, light)
helpers = set(os.listdir("/proc/self/task")) - before
assert len(helpers) == 3
libc.signal(signal.SIGUSR1, libc.pause)
for helper in helpers:
    while open(f"/proc/self/task/{helper}/stat").read().rpartition(") ")[2][0] != "S":
        time.sleep(0.01)
    libc.tgkill(os.getpid(), int(helper), signal.SIGUSR1)
signal.alarm(20)
assert np.array_equal(lobe.ndf(light, light), expected)
"""


def test_a_loop_does_not_wait_for_threads_that_get_no_core():
    """Such waits are what makes two jobs on the same cores slow."""
    run(STALLED_HELPERS, OMP_NUM_THREADS="4")


def test_it_imports_after_another_librarys_older_openmp(tmp_path):
    (tmp_path / "old.map").write_text("OMP_1.0 { global: *; };")
    command = (
        "g++ -shared -xc /dev/null -o old.so -Wl,-soname,libgomp.so.1,--version-script,old.map"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    run(f"import ctypes; ctypes.CDLL('{tmp_path}/old.so'); import glintkit as gk; gk.bake_lut()")


@pytest.mark.parametrize(("given", "count"), [("3", 3), ("5,2", 5), ("", None), ("0", None)])
def test_omp_num_threads_sets_the_count(given, count):
    count = count or len(os.sched_getaffinity(0))
    run(f"import glintkit as gk; assert gk.info()['threads'] == {count}", OMP_NUM_THREADS=given)


@pytest.mark.parametrize("preset", ["balanced", "chermain2020"])
def test_ctrl_c_stops_the_largest_bake(preset):
    """The limit is on this thread's own work, which a busy machine does not add to."""
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    bake = gk.bake_lut
    start = time.thread_time()
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with pytest.raises(KeyboardInterrupt):
        bake(preset, device="cpu", levels=20, rows=510, resolution=1024)
    signal.signal(signal.SIGALRM, usual)
    assert time.thread_time() - start < 1
