import json
import shutil

import numpy as np
import pytest

from training.data.folders import describe, list_rgbd
from uw_depth_ros.cli.main import main
from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.core.image_files import read_depth, read_rgb, write_rgb

from samples import write_bag, write_video

PARAMS = "/**:\n  ros__parameters:\n    range_sensor: forward\n    preview_quality: 50\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def augment(*arguments):
    return main(["augment", "--out", "set", "--backend", "onnxruntime", "--min-free-mb", "0", *arguments])


def test_a_video_gives_captures_that_training_reads(tmp_path, rgb, grey_translator, capsys):
    write_video(tmp_path / "dive.avi", [rgb] * 4 + [rgb * 0] * 2 + [rgb[:, ::-1].copy()] * 2)
    assert (
        augment("dive.avi", "--capture-period-s", "0.1", "--variants", "2", "--extra-translators", str(grey_translator))
        == 0
    )
    assert "wrote 2 captures to set; skipped 1 near-duplicate; skipped 1 black" in capsys.readouterr().out
    capture = list_captures(tmp_path / "set")[0]
    variants = read_record(capture)["variants"]
    assert [each["style"] and each["style"]["water"] for each in variants] == ["blue", "green", None]
    assert np.ptp(read_rgb(capture / variants[2]["file"]), axis=2).max() <= 2
    assert describe(list_rgbd(["set"])) == "model-labelled captures (8)"
    assert main(["evaluate", "set"]) == 1


def test_a_bags_range_scales_both_commands_and_is_recorded(tmp_path, rgb):
    write_bag(tmp_path / "bag", [rgb] * 2, range_m=4.0)
    (tmp_path / "vehicle.yaml").write_text(PARAMS)
    assert main(["predict", "bag", "--params", "vehicle.yaml", "--out", "out"]) == 0
    assert augment("bag", "--params", "vehicle.yaml") == 0
    (capture,) = list_captures(tmp_path / "set")
    for path in (tmp_path / "out/bag_000001.depth.png", capture / "original.depth.png"):
        assert read_depth(path)[180, 320] == pytest.approx(4, rel=0.15)
    record = read_record(capture)
    assert (record["range"]["range_m"], record["depth"]["scale_source"]) == (4, "range")
    assert record["intrinsics"]["fx"] == 400


def test_sparse_files_scale_both_commands_and_a_missing_one_is_an_error(tmp_path, rendered, capsys):
    rgb, true_m = rendered[0]
    write_rgb(tmp_path / "a.png", rgb)
    assert main(["predict", "a.png", "--sparse", "--out", "out"]) == 1
    assert "a.sparse.csv: No such file" in capsys.readouterr().err
    rows = [f"{u},{v},{3 * true_m[v, u]}" for u in range(20, 640, 60) for v in range(140, 360, 40)]
    (tmp_path / "a.sparse.csv").write_text("\n".join(["u,v,depth_m", *rows]))
    assert main(["predict", "a.png", "--sparse", "--out", "out"]) == 0
    assert np.abs(read_depth(tmp_path / "out/a.depth.png") / true_m / 3 - 1)[140:].mean() < 0.05
    assert augment("a.png", "--sparse") == 0
    assert len(read_record(*list_captures(tmp_path / "set"))["sparse_points"]) == len(rows)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda capture: (capture / "variant_1.jpg").unlink(), "variant_1.jpg is missing"),
        (lambda capture: (capture / "original.png").write_bytes(b"\x89PNG"), "original.png is damaged"),
        (lambda capture: (capture / "capture.json").write_text("{"), "not whole JSON"),
        (lambda capture: (capture / "capture.json").unlink(), "capture.json: No such file"),
        (lambda capture: (capture / "capture.json").write_text(json.dumps({"format_version": 1})), "lists no files"),
    ],
)
def test_check_dataset_passes_a_whole_folder_and_names_any_damage(tmp_path, rgb, capsys, damage, cause):
    write_rgb(tmp_path / "a.png", rgb[::4, ::4])
    assert augment("a.png") == 0
    (capture,) = list_captures(tmp_path / "set")
    shutil.copytree(capture, tmp_path / "set/the wreck")
    (tmp_path / "set/notes.txt").touch()
    assert main(["check-dataset", "set", "--sheet", "sheet.jpg"]) == 0
    assert read_rgb(tmp_path / "sheet.jpg").shape == (2 * 135, 6 * 240, 3)
    damage(capture)
    assert main(["check-dataset", "set"]) == 1
    printed = capsys.readouterr()
    assert cause in printed.err
    assert "1 of 2 captures are whole" in printed.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["."], "captures would be read as input"),
        (["a.png", "a.png", "--min-free-mb", "900000000"], "min_free_mb"),
        (["a.png", "--variants", "0"], "variants must be from 1 to 32"),
        (["a.png", "--extra-translators", "translator"], "is of framework 1"),
        (["a.png", "--params", "a.png"], "not valid YAML"),
        (["a.png", "--range-topic", "/ping"], "range_sensor"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, rgb, capsys, arguments, cause):
    write_rgb(tmp_path / "a.png", rgb)
    assert augment(*arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
