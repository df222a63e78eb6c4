import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from uw_depth_ros.core.dataset import list_captures, read_record, store_capture
from uw_depth_ros.errors import InputError

FILES = {"a.png": b"picture" * 30_000, "a.depth.png": b"depth", "b.depth.png": b"depth"}
WRITER = """
import sys
from pathlib import Path
from uw_depth_ros.core.dataset import store_capture
while True:
    print(store_capture(Path(sys.argv[1]), {f"{n}.png": bytes([n]) * 50_000 for n in range(6)}, {}, 0), flush=True)
"""


def store(folder, min_free_mb=0):
    return store_capture(folder, FILES, {"stamp_ns": 0}, min_free_mb)


def test_files_are_synced_then_renamed_and_then_the_folder_is_synced(tmp_path, monkeypatch):
    events, fsync, rename = [], os.fsync, Path.rename
    monkeypatch.setattr(os, "fsync", lambda fd: (events.append(os.fstat(fd).st_ino), fsync(fd))[1])
    monkeypatch.setattr(Path, "rename", lambda *paths: (events.append("rename"), rename(*paths))[1])
    capture = store(tmp_path / "new/dataset")
    before, after = events[: events.index("rename")], events[events.index("rename") + 1 :]
    assert {path.stat().st_ino for path in (*capture.iterdir(), tmp_path, tmp_path / "new")} <= set(before)
    assert (before[-1], after) == (capture.stat().st_ino, [capture.parent.stat().st_ino])


def test_killed_writers_lose_nothing_acknowledged_and_show_nothing_half_written(tmp_path):
    acknowledged = []
    for delay_s in np.random.default_rng(0).uniform(0, 0.02, 12):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE, text=True) as writer:
            acknowledged.append(writer.stdout.readline().strip())
            time.sleep(delay_s)
            writer.kill()
            acknowledged += writer.stdout.read().splitlines()
    captures = list_captures(tmp_path)
    assert set(map(Path, acknowledged)) <= set(captures)
    assert all(len(read_record(capture)["sha256"]) == 6 for capture in captures)
    store(tmp_path)
    assert [path.name for path in (tmp_path / ".partial").iterdir()] == ["lock"]


def test_names_never_collide_though_writers_race_and_the_clock_stands_still(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0.0)
    with ThreadPoolExecutor(4) as pool:
        stored = list(pool.map(store, [tmp_path] * 40))
    assert sorted(stored) == list_captures(tmp_path)
    assert all(map(read_record, stored))


def test_a_disk_that_fills_in_mid_write_leaves_only_whole_captures(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("needs leave to mount a tmpfs")
    try:
        stored = []
        with pytest.raises(InputError, match="no free space left"):
            while True:  # a floor below zero leaves it to the disk to refuse
                stored.append(store(tmp_path, min_free_mb=-1))
        assert list_captures(tmp_path) == sorted(stored)
        assert stored and all(map(read_record, stored))
        assert len(list((tmp_path / ".partial").iterdir())) == 1
    finally:
        subprocess.run(["umount", tmp_path], check=True)


def test_a_failed_sync_is_no_capture(tmp_path, monkeypatch):
    first = store(tmp_path)

    def fail(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=r"cannot write to .*Input/output error"):
        store(tmp_path)
    assert list_captures(tmp_path) == [first]


def test_a_dataset_of_a_later_format_is_neither_read_nor_added_to(tmp_path):
    (tmp_path / "dataset.json").write_text('{"format_version": 2}')
    for action in (store, list_captures):
        with pytest.raises(InputError, match="format_version is 2"):
            action(tmp_path)


def test_any_capture_reads_back_as_written_and_any_damage_to_a_file_is_found(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(25):
        contents = [rng.bytes(int(rng.integers(1, 300))) for _ in range(3)]
        files = {f"é {index}.png": contents[rng.integers(3)] for index in range(rng.integers(1, 7))}
        record = {"stamp_ns": int(rng.integers(2**62)), "frame_id": rng.bytes(9).decode("latin-1")}
        capture = store_capture(tmp_path, files, record, 0)
        assert len(list_captures(tmp_path)) == number + 1
        assert read_record(capture).items() >= record.items()
        assert {name: (capture / name).read_bytes() for name in files} == files

        victim = capture / rng.choice(list(files))
        data = bytearray(victim.read_bytes())
        data[rng.integers(len(data))] ^= 1 << int(rng.integers(8))
        victim.unlink() if number % 3 == 0 else victim.write_bytes(data if number % 3 == 1 else data[:-1])
        with pytest.raises(InputError, match=r"missing|damaged"):
            read_record(capture)
