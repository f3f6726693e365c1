"""Every writer on a full disk, under Ctrl-C and beside a rival; and a read-only install."""

import functools
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import matplotlib
import pytest
from command import ROOT, glintkit
from reading import read_image

import glintkit as gk
from glintkit import _core
from glintkit.bench.workloads import grid

PHOTO = ROOT / "tests/data/released/ea24b63/photo.npy"
SCENE = gk.Scene(width=48, lights=[gk.DistantLight()])


def lut(seed):
    return gk.bake_lut(levels=2, rows=6, seed=seed, device="cpu")


def paint(seed):
    return gk.Paint(base_color=seed / 2, glint=gk.Glint(alpha=0.3, lut=lut(seed)))


@functools.cache
def result(seed):
    pixels = gk.simulate_flash(width=64, height=64, seed=seed, device="cpu")
    return gk.fit(gk.Capture.flash(pixels, fov_deg=50), device="cpu", progress=False)


def save_fit(seed, path):
    with matplotlib.rc_context({"svg.hashsalt": "fixed"}):  # or the plot's names are random
        result(seed).save(path)


def save_still(seed, path):
    gk.save_image(path, gk.render(paint(seed), SCENE, device="cpu"))


def save_movie(seed, path):
    gk.animate(paint(seed), path, SCENE, frames=2, device="cpu", progress=False)


def save_ggx_table(seed, path):
    gk.bake_ggx_table("albedo", size=8 + seed, device="cpu").save(path)


# Each writes other bytes for another seed.
WRITERS = {
    **dict.fromkeys(["lut.exr", "lut.dds", "lut.npy"], lambda seed, path: lut(seed).save(path)),
    "lut folder": lambda seed, path: lut(seed).save(path, "folder"),
    "albedo.npy": save_ggx_table,
    "paint.json": lambda seed, path: paint(seed).save(path),
    **dict.fromkeys(["still.png", "still.exr"], save_still),
    **dict.fromkeys(["movie.gif", "movie.webp"], save_movie),
    "grid.npy": lambda seed, path: paint(seed).save_grid(
        path, *grid(2).values(), device="cpu", progress=False
    ),
    "export": lambda seed, path: gk.export(paint(seed), path, target="glsl"),
    "fit": save_fit,
}


def contents(folder):
    """Of hidden files too. Images go by their pixels, since some record the time."""
    return {
        str(path.relative_to(folder)): read_image(path).tobytes()
        if path.suffix in (".exr", ".png")
        else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


class Output:
    """A folder that holds the old version, with what each version looks like when whole."""

    def __init__(self, name, root):
        self.name, self.folder = name, root / "output"
        for seed in (0, 1):
            WRITERS[name](seed, root / str(seed) / name)
        self.old, self.new = contents(root / "0"), contents(root / "1")
        self.largest = max(path.stat().st_size for path in root.glob("1/**/*") if path.is_file())
        assert self.old != self.new

    def restore(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.folder.with_name("0"), self.folder)

    def write(self, seed=1):
        WRITERS[self.name](seed, self.folder / self.name)

    def assert_whole(self):
        found = contents(self.folder)
        assert found.keys() == self.old.keys()
        assert all(found[name] in (self.old[name], self.new[name]) for name in found)


@pytest.fixture(scope="module", params=WRITERS)
def output(request, tmp_path_factory):
    return Output(request.param, tmp_path_factory.mktemp("outputs"))


@contextmanager
def room_for(size):
    """The kernel then cuts a longer file short, as a full disk does, in any library's writer."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("when", ["at once", "half way", "at the last byte"])
def test_a_disk_that_fills_is_named_and_keeps_the_old_output(output, when):
    output.restore()
    room = {"at once": 0, "half way": output.largest // 2, "at the last byte": output.largest - 1}
    with pytest.raises(OSError, match="File too large") as raised, room_for(room[when]):
        output.write()
    assert raised.value.filename.startswith(str(output.folder / output.name))
    assert "partial" not in str(raised.value)
    assert contents(output.folder) == output.old


def each_step(output, action):
    """Writes again and again, with `action` before each flush to disk or rename in turn."""
    for chosen in itertools.count():
        output.restore()
        steps = itertools.count()

        def step(call, *arguments, steps=steps, chosen=chosen):
            if next(steps) == chosen:
                action()
            return call(*arguments)

        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
            for name in ("fsync", "rename", "replace"):
                patch.setattr(os, name, functools.partial(step, getattr(os, name)))
            output.write()
        if next(steps) <= chosen:
            assert chosen > 0
            return
        yield chosen


def test_ctrl_c_at_any_step_leaves_whole_files(output):
    def interrupt():
        raise KeyboardInterrupt

    for step in each_step(output, interrupt):
        output.assert_whole()
        assert step > 0 or contents(output.folder) == output.old


@pytest.fixture(scope="module")
def rival():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool


def test_a_second_process_at_any_step_leaves_whole_files(output, rival):
    for _ in each_step(output, lambda: rival.apply_async(output.write, [0]).get(60)):
        output.assert_whole()


def test_ctrl_c_ends_the_command_quietly_and_leaves_whole_frames(tmp_path):
    arguments = ["render", "glitter", "--size=64x64", "--frames=10000", "-o", tmp_path / "####.png"]
    with subprocess.Popen(
        [sys.executable, "-m", "glintkit", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job, which a test run may be, inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while not (tmp_path / "0001.png").exists() and command.poll() is None:
            time.sleep(0.01)
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.communicate()[1]
    assert command.returncode != 0
    frames = contents(tmp_path)
    assert 2 <= len(frames) < 10_000
    assert sorted(frames) == [f"{n:04}.png" for n in range(len(frames))]


def test_a_full_disk_is_named_though_a_library_fails_otherwise(tmp_path):
    """Matplotlib's PDF writer raises whatever its clean-up then runs into."""
    with room_for(8192):
        done = glintkit("inspect", PHOTO.with_name("lut.exr"), "-o", tmp_path / "plot.pdf")
    assert done.stderr.endswith(f"File too large: '{tmp_path}/plot.pdf'\n")
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "paint.json")
    with pytest.raises(OSError, match="not an ordinary file"):
        paint(0).save(tmp_path / "paint.json")
    assert (tmp_path / "paint.json").is_fifo()


READ_ONLY = """
import os, sys, glintkit
from glintkit.cli import app
install, example, out = sys.argv[1:]
assert glintkit.__file__.startswith(install)
assert not any(os.access(path, os.W_OK) for path in (install, os.path.expanduser("~"), "."))
for arguments in (
    ["info"],
    ["fit", example, "--fov", "50", "-o", out],
    ["bake", "-o", f"{out}/lut.exr"],
    ["inspect", f"{out}/lut.exr", "-o", f"{out}/lut.png"],
    ["render", out, "--size", "32x32", "-o", f"{out}/sphere.png"],
    ["export", out, "--target", "glsl", "-o", out],
):
    assert not app([*arguments], standalone_mode=False)
"""


def test_a_read_only_install_and_home(tmp_path):
    locked, out = tmp_path / "locked", tmp_path / "out"
    package = locked / "install" / "glintkit"
    shutil.copytree(Path(gk.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(_core.__file__, package)
    (locked / "home").mkdir()
    # Root writes anywhere, until it gives up that right.
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))
    }
    # Without site, no editable install can stand in for the copy.
    variables |= {
        "HOME": str(locked / "home"),
        "PYTHONPATH": os.pathsep.join([str(package.parent), *sys.path]),
    }
    command = [*as_user, sys.executable, "-S", "-c", READ_ONLY, package, PHOTO, out]
    subprocess.run(["chmod", "-R", "a-w", locked], check=True)
    try:
        subprocess.run(command, env=variables, cwd=locked, check=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", locked], check=True)
    assert gk.load_fit(out).status == "ok"
    assert {"report.html", "lut.png", "sphere.png", "glintkit.glsl"} <= contents(out).keys()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_writes_and_reads_an_exr_after_its_parent(tmp_path):
    lut = gk.bake_lut(device="cpu")
    lut.save(tmp_path / "parent.exr")
    gk.load_lut(tmp_path / "parent.exr")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply_async(lut.save, [tmp_path / "child.exr"]).get(20)
        loaded = pool.apply_async(gk.load_lut, [tmp_path / "child.exr"]).get(20)
    assert loaded.describe() == lut.describe()
