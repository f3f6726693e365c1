import json
import re
import shlex

import numpy as np
import pytest
import saved_images
from command import ROOT, glintkit, glintkit_process
from reading import read_image

import glintkit as gk
from glintkit.images import image_files

EXAMPLE = ROOT / "data" / "simulated_blue_metallic.png"


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_readme_example(device, tmp_path):
    example = re.search(r"scripts/glintkit (fit .*) -o", (ROOT / "README.md").read_text())[1]
    done = glintkit_process(
        *shlex.split(example), "-o", tmp_path / "new" / "fit", "--device", device
    )
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "new" / "fit" / "fit.json").read_text())
    assert (report["format"], report["status"], report["version"]) == (2, "ok", gk.__version__)
    assert report["device"].startswith(device)
    assert report["lut"]["name"] == "balanced"
    assert report["geometry"][0]["pixel_size_uv"] == pytest.approx(1 / 512)
    assert set(report["parameters"]["alpha"]) == {"value", "low", "high"}
    flakes = report["models"][report["model"]]["parameters"]
    assert flakes["alpha"]["value"] == pytest.approx(0.2, rel=0.03)
    assert flakes["flakes_per_mm2"]["value"] == pytest.approx(5000, rel=0.15)
    assert read_image(tmp_path / "new" / "fit" / "comparison.png").std() > 20


def test_a_capture_file_and_a_comparison(tmp_path):
    for name, alpha in (("one", 0.2), ("two", 0.3)):
        image_files.write(
            tmp_path / f"{name}.exr", gk.simulate_flash(alpha=alpha, width=128, height=128)
        )
    (tmp_path / "capture.toml").write_text(
        "camera.fov_deg = 50\nfit.fixed = { blur_px = 0.7, falloff = 0 }\n"
        '[[image]]\nfile = "one.exr"\n'
    )
    done = glintkit(
        "fit", tmp_path / "capture.toml", "--fix", "blur_px=0.8", "-o", tmp_path / "one"
    )
    assert "relative" in done.stdout, done.stderr
    found = gk.load_fit(tmp_path / "one").parameters
    assert (found["blur_px"], found["falloff"]) == (
        gk.Estimate(0.8, 0.8, 0.8),
        gk.Estimate(0, 0, 0),
    )
    options = ("--fov", 50, "--region", "0,0,128,100", "--bound", "alpha=0.1:0.5")
    assert glintkit("fit", tmp_path / "two.exr", *options, "-o", tmp_path / "two").returncode == 0
    assert re.search(
        r"alpha +DIFFERS", glintkit("compare", tmp_path / "one", tmp_path / "two").stdout
    )


def test_a_phones_heic_needs_no_options(tmp_path):
    light = np.rot90(gk.simulate_flash(width=160, height=120, fov_deg=67.3))
    path = saved_images.write_heic(
        tmp_path / "IMG 0042 é.HEIC",
        saved_images.srgb(light @ saved_images.TO_P3.T),
        icc_profile=saved_images.icc_profile(),
        exif=saved_images.exif_block(6, {41989: 26}),
    )
    done = glintkit("fit", path, "-o", tmp_path / "blå fit")
    assert done.returncode == 0, done.stderr
    result = gk.load_fit(tmp_path / "blå fit")
    assert result.alpha.value == pytest.approx(0.2, rel=0.05)
    assert "Pixels are read as the file's ICC profile says: Test profile." in result.assumptions
    assert result.capture.photographs[0].pixels.shape == (120, 160, 3)


def test_exif_rotation_is_applied(tmp_path):
    upright = read_image(EXAMPLE)[:300]
    image_files.write(tmp_path / "turned.tif", np.rot90(upright), {"Orientation": 6})
    np.testing.assert_array_equal(read_image(tmp_path / "turned.tif"), upright)


def test_a_baked_file_serves_as_the_lut(device, tmp_path):
    path = tmp_path / "lut.exr"
    assert (
        glintkit("bake", "--preset", "chermain2020", "-o", path, "--device", device).returncode == 0
    )
    expected = gk.bake_lut("chermain2020", device=device).values
    np.testing.assert_array_equal(gk.load_lut(path).values, expected)
    np.save(tmp_path / "small.npy", gk.simulate_flash(width=64, height=64))
    assert (
        glintkit(
            "fit", tmp_path / "small.npy", "--fov", 50, "--lut", path, "-o", tmp_path
        ).returncode
        == 0
    )
    assert json.loads((tmp_path / "fit.json").read_text())["lut"]["name"] == "chermain2020"


def test_bench_writes_numbers_and_a_plot(device, tmp_path):
    done = glintkit(
        "bench", "--quick", "--only", "frame", "--wide", "--device", device, "-o", tmp_path
    )
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "bench.json").read_text())["throughput"]
    samples = {row["name"]: row["samples"] for row in rows}
    assert samples.pop("frame, half as wide and high") == 120 * 67
    assert samples.pop("flakes frame, half as wide and high") == 120 * 67
    assert list(samples.values()) == [240 * 136] * 23
    assert all(row["name"] in done.stdout for row in rows)
    assert (tmp_path / "bench.png").stat().st_size > 0


def test_bench_times_flakes_on_each_workload_at_three_densities(device, tmp_path):
    done = glintkit("bench", "--quick", "--only", "flakes", "--device", device, "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "bench.json").read_text())["throughput"]
    sizes = {"grid": 64 * 64 * 4 * 16 * 16, "frame": 240 * 136, "scatter": 240 * 136}
    assert {row["name"]: row["samples"] for row in rows} == {
        f"flakes {workload}, density {density}": size
        for workload, size in sizes.items()
        for density in ("1e6", "1e8", "1e10")
    }


def test_without_a_gpu_auto_says_why_and_cuda_fails(tmp_path):
    assert "auto: the CPU, because" in glintkit_process("info", CUDA_VISIBLE_DEVICES="").stdout
    np.save(tmp_path / "small.npy", gk.simulate_flash(width=64, height=64))
    fit = ("fit", tmp_path / "small.npy", "--fov", 50, "-o", tmp_path)
    assert "Using the CPU: " in glintkit_process(*fit, CUDA_VISIBLE_DEVICES="").stderr
    refused = glintkit_process(*fit, "--device", "cuda", CUDA_VISIBLE_DEVICES="")
    assert refused.returncode == 1
    assert "CUDA is not available" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fit", "missing.jpg", "--fov", 50), "missing.jpg"),
        (("fit", "README.md", "--fov", 50), "README.md cannot be read as an image"),
        (("fit", EXAMPLE, "--fov", 500), "field of view"),
        (("fit", EXAMPLE, "--fov", 50, "--lut", "nope"), "balanced, chermain2020"),
        (("fit", EXAMPLE), "--fov"),
        (("fit", EXAMPLE, "--fov", 50, "--fix", "alpha"), "--fix takes NAME=VALUE"),
        (("fit", EXAMPLE, "--fov", 50, "--fix", "alfa=1"), "no parameter 'alfa'"),
        (("fit", "pyproject.toml"), "is not a key"),
        (("fit", "capture.toml", "--fov", 50), "belongs in that file"),
        (("bake", "--preset", "nope"), "balanced or chermain2020"),
        (("bake",), "must end in .exr, .dds or .npy"),
        (("bench", "--only", "nope"), "no case"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, arguments, message):
    done = glintkit(*arguments, "-o", tmp_path / "out")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
def test_a_truncated_photograph_is_refused(tmp_path, suffix):
    path = (tmp_path / "cut").with_suffix(suffix)
    image_files.write(path, read_image(EXAMPLE))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=r"damaged|cannot be read"):
        gk.Capture.flash(path, fov_deg=50)
