import csv
import os
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from command import ROOT
from simulated_captures import flash_photograph

import glintkit as gk
from glintkit.images import image_files

ALPHAS = {"standard": 0.2, "panel 2": 0.2, "panel 10": 0.26, "=1+1": 0.2}


def write_panel(path, alpha, seed=0, **options):
    glint = gk.Glint(alpha=alpha, log_density=19)
    image_files.write(path, flash_photograph(glint, 50, size=128, seed=seed, **options))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rig.toml").write_text("[camera]\nfov_deg = 50\n[sample]\nwidth_mm = 40\n")
    for seed, (name, alpha) in enumerate(ALPHAS.items()):
        write_panel(tmp_path / "shots" / f"{name}.exr", alpha, seed)
    return tmp_path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["panel"]: row for row in csv.DictReader(file)}


def times(lab):
    return {path.parent.name: path.stat().st_mtime_ns for path in lab.glob("all.fits/*/fit.json")}


def test_one_bad_capture_stops_nothing(lab):
    (lab / "shots" / "broken.exr").write_text("not an image")
    command = ["batch", "rig.toml", "shots/*.exr", "-o", "all.csv", "--standard", "standard"]
    done = subprocess.run(
        [sys.executable, "-m", "glintkit", *command], capture_output=True, text=True
    )
    assert (done.returncode, "broken" in done.stderr) == (1, True)
    rows = table(lab / "all.csv")
    assert list(rows) == ["'=1+1", "broken", "panel 2", "panel 10", "standard"]
    assert [row["status"] for row in rows.values()] == ["ok", "error", "ok", "ok", "ok"]
    assert "cannot be read" in rows["broken"]["message"]
    assert (rows["panel 2"]["alpha_differs"], rows["panel 10"]["alpha_differs"]) == (
        "False",
        "True",
    )
    assert float(rows["panel 10"]["alpha_change"]) == pytest.approx(0.06, abs=0.01)
    assert rows["panel 10"]["flakes.alpha_differs"] == "True"
    kept, row = gk.load_fit(lab / "all.fits" / "panel 10"), rows["panel 10"]
    assert row["model"] == kept.model
    assert (float(row["flakes.alpha"]), float(row["likeness_texture"])) == pytest.approx(
        (kept.flakes["alpha"].value, kept.likeness["texture"]), rel=1e-5
    )


def test_a_standard_of_format_1_needs_no_photograph_and_any_lut(lab):
    shutil.copy(ROOT / "tests/data/released/ea24b63/fit/fit.json", lab)
    (lab / "rig.toml").write_text((lab / "rig.toml").read_text() + "[light]\ndiameter_deg = 2\n")
    options = {"standard": "fit.json", "lut": "chermain2020"}
    (row,) = gk.fit_batch("rig.toml", "shots/stand*.exr", "all.csv", **options)
    assert (row["alpha_differs"], row["flakes.alpha_differs"]) == (None, None)
    count = gk.load_fit("fit.json").flakes_per_mm2.value
    assert row["flakes_per_mm2_change"] == pytest.approx(row["flakes_per_mm2"] - count)


def test_names_stay_text_in_the_table(lab):
    formulas = ["+1", "-1", "@SUM(A1)", " =1", "\N{FULLWIDTH EQUALS SIGN}1"]
    plain = ['a,"b"', "007", "..", "é 青"]
    write_panel(lab / "names" / "p_...exr", 0.2)
    for name in [*formulas, *plain, "a;=1"]:
        (lab / "names" / f"p_{name}.exr").touch()
    gk.fit_batch("rig.toml", "names/p_{panel}.exr", "all.csv")
    assert set(table(lab / "all.csv")) == {*plain, "a;'=1", *(f"'{name}" for name in formulas)}
    with (lab / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=";") for cell in row]
    assert not [cell for cell in cells if cell.startswith("=")]
    assert len(times(lab)) == 1


def test_a_name_that_is_not_utf8_fails_alone(lab):
    write_panel(lab / "old" / "a.exr", 0.2)
    (lab / "old" / os.fsdecode(b"caf\xe9.exr")).touch()
    rows = gk.fit_batch("rig.toml", "old/*.exr", "all.csv")
    assert [row["status"] for row in rows] == ["ok", "error"]
    assert "not UTF-8; rename it" in rows[1]["message"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_stay_text_in_the_report(lab):
    name = '<b id="x">&amp; {{ 1 }} $\\frac$ é 青.exr'
    (lab / "shots" / "standard.exr").rename(lab / name)
    gk.fit(gk.Capture.flash(lab / name, fov_deg=50)).save(lab / "fit")
    texts, parser = [], HTMLParser()
    parser.handle_data = texts.append
    parser.feed((lab / "fit" / "report.html").read_text("utf-8"))
    assert {f"{name}: glint fit", f"Glint fit of {name}", f"Photograph 1: {name}"} <= {
        text.strip() for text in texts
    }


def test_a_rerun_fits_only_what_is_missing_or_changed(lab):
    def interrupt(stage, done):
        if done >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gk.fit_batch("rig.toml", "shots/{panel}.exr", "all.csv", progress=interrupt)
    before = times(lab)
    assert len(before) == 2
    write_panel(lab / "shots" / "panel 2.exr", 0.3)
    rows = gk.fit_batch("rig.toml", "shots/{panel}.exr", "all.csv")
    assert [name for name in before if times(lab)[name] != before[name]] == ["panel 2"]
    assert [row["alpha"] for row in rows] == pytest.approx([0.2, 0.3, 0.26, 0.2], rel=0.05)


def test_several_images_to_a_panel(lab):
    (lab / "rig.toml").write_text(
        '[camera]\nfov_deg = 50\n[[image]]\nname = "dim_1"\nexposure = 1\n'
        "[[image]]\nname = 2\nexposure = 2\n"
    )
    for name, gain in (("a_b_dim_1", 1), ("a_b_2", 2), ("c_2", 2), ("d_3", 1)):
        write_panel(lab / "pairs" / f"{name}.exr", 0.25, gain, gain=gain)
    whole, partial, stray = gk.fit_batch(
        "rig.toml", "pairs/{panel}_{image}.exr", "all.csv", reports=True
    )
    assert (whole["panel"], whole["alpha"]) == ("a_b", pytest.approx(0.25, rel=0.03))
    assert (lab / "all.fits" / "a_b" / "report.html").exists()
    assert (partial["status"], "c_dim_1.exr" in partial["message"]) == ("error", True)
    assert (stray["panel"], stray["status"]) == ("pairs/d_3.exr", "skipped")


def test_folders_and_letter_case_do_not_hide_panels(lab):
    for name in ("x/a.EXR", "y/a.exr"):
        write_panel(lab / "days" / name, 0.2)
    assert [row["panel"] for row in gk.fit_batch("rig.toml", "days/*/*.exr", "all.csv")] == [
        "x/a",
        "y/a",
    ]


@pytest.mark.parametrize("fault", ['mask = "missing.png"', "region = [0, 0, 999, 999]"])
def test_a_fault_in_the_rig_leaves_the_earlier_table(lab, fault):
    (lab / "all.csv").write_text("earlier")
    (lab / "rig.toml").write_text((lab / "rig.toml").read_text() + fault)
    with pytest.raises((ValueError, OSError), match=r"missing\.png|must lie within"):
        gk.fit_batch("rig.toml", "shots/*.exr", "all.csv")
    assert (lab / "all.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("nothing/*.exr", {}, "no file matches"),
        ("shots/*.exr", {"standard": "nope"}, "neither a panel nor"),
        ("shots/*.exr", {"device": "tpu"}, "tpu"),
    ],
)
def test_a_bad_batch_is_refused_before_any_fit(lab, pattern, options, message):
    with pytest.raises(ValueError, match=message):
        gk.fit_batch("rig.toml", pattern, "all.csv", **options)
    assert not list(lab.glob("all*"))


def test_a_cluster_survives_a_killed_worker(lab):
    distributed = pytest.importorskip("distributed")
    for seed in range(2):
        write_panel(lab / "shots" / f"extra {seed}.exr", 0.3, seed)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster:
        victims = [cluster.workers[0].pid]

        def kill_one(stage, done):
            while victims:
                os.kill(victims.pop(), signal.SIGKILL)

        gk.fit_batch(
            "rig.toml",
            "shots/*.exr",
            "all.csv",
            scheduler=cluster.scheduler_address,
            progress=kill_one,
        )
    assert not victims
    gk.fit_batch("rig.toml", "shots/*.exr", "here.csv")
    assert len(table(lab / "all.csv")) == 6
    assert table(lab / "all.csv") == table(lab / "here.csv")
