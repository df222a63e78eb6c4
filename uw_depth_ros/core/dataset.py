"""A folder of captures, each a subfolder that is either whole or absent, even after a power cut."""

import errno
import fcntl
import hashlib
import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from uw_depth_ros.atomic import make_folder, replacing, sync
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import TABLE_MB, read_bounded

FORMAT_VERSION = 1
RECORD = "capture.json"
_MARKER, _STAGING = "dataset.json", ".partial"
_REASONS: dict[int | None, str] = {errno.EEXIST: "a file is in the way", errno.ENOSPC: "no free space left"}
_CAPTURE_NAME = re.compile(r"\d{8}T\d{6}\.\d{3}Z-[0-9a-f]{12}")


class CannotStore(InputError):
    """The folder takes no capture, whatever the frame."""


def store_capture(folder: Path, files: Mapping[str, bytes], record: Mapping[str, Any], min_free_mb: int) -> Path:
    """Returns only once the capture is on the disk. The record gains the version, and each file's checksum."""
    checksums = {data: hashlib.sha256(data).hexdigest() for data in set(files.values())}
    whole = {"format_version": FORMAT_VERSION, **record, "sha256": {name: checksums[files[name]] for name in files}}
    files = {**files, RECORD: json.dumps(whole, allow_nan=False).encode() + b"\n"}
    # The clock only sorts the names. What keeps them apart is random, whatever the clock does.
    now_s = time.time()
    name = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(now_s))}.{int(now_s % 1 * 1000):03d}Z-{uuid.uuid4().hex[:12]}"
    staged = folder / _STAGING / name
    try:
        make_folder(staged.parent)
        with _writers_lock(staged.parent):
            _require_space(folder, sum(map(len, files.values())), min_free_mb)
            _mark(folder)
            try:
                _write_synced(staged, files)
                staged.rename(folder / name)
            finally:
                shutil.rmtree(staged, ignore_errors=True)
        sync(folder)
    except OSError as error:
        raise CannotStore(f"cannot write to {folder}: {_REASONS.get(error.errno, error.strerror)}") from error
    return folder / name


def list_captures(folder: Path) -> list[Path]:
    """In the order of their names, which is that of the clock. Other files and folders are left alone."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    captures = [
        path for path in entries if path.is_dir() and (_CAPTURE_NAME.fullmatch(path.name) or (path / RECORD).exists())
    ]
    if (folder / _MARKER).exists():
        _read_versioned(folder / _MARKER)
    elif entries and not captures:
        raise InputError(f"{folder}: not a folder of captures: it has no {_MARKER}")
    return captures


def read_record(capture: Path) -> dict[str, Any]:
    """The record of a capture whose every file is as it was written."""
    record = _read_versioned(capture / RECORD)
    if not isinstance(checksums := record.get("sha256"), dict) or not checksums:
        raise InputError(f"{capture / RECORD}: lists no files")
    for name, checksum in checksums.items():
        if Path(name).name != name or not (capture / name).is_file():
            raise InputError(f"{capture}: {name} is missing")
        if hashlib.sha256((capture / name).read_bytes()).hexdigest() != checksum:
            raise InputError(f"{capture}: {name} is damaged, or was changed")
    return record


def is_captured(image: Path) -> bool:
    """Whether a picture's depth is a model's estimate from a capture, and so no truth."""
    return image.with_name(RECORD).exists()


def _read_versioned(path: Path) -> dict[str, Any]:
    data = read_bounded(path, TABLE_MB)
    try:
        content = json.loads(data)
    except ValueError as error:
        raise InputError(f"{path}: not whole JSON: {error}") from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: its format_version is {version}, and this release knows {FORMAT_VERSION}")
    return dict(content)


def _mark(folder: Path) -> None:
    if (folder / _MARKER).exists():
        _read_versioned(folder / _MARKER)
    else:
        with replacing(folder / _MARKER) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION}) + "\n")


def _require_space(folder: Path, size: int, min_free_mb: int) -> None:
    free_mb = shutil.disk_usage(folder).free / 1e6
    if free_mb - size / 1e6 < min_free_mb:
        raise CannotStore(f"too little free space in {folder}: {free_mb:.0f} MB, and min_free_mb is {min_free_mb}")


def _write_synced(staged: Path, files: Mapping[str, bytes]) -> None:
    staged.mkdir()
    written: dict[bytes, Path] = {}
    for name, data in files.items():
        # Every picture has the same depth, which is stored once where the disk has links: exFAT has none.
        if data in written:
            with suppress(OSError):
                os.link(written[data], staged / name)
        if not (staged / name).exists():
            written[data] = staged / name
            written[data].write_bytes(data)
    for name in files:
        sync(staged / name)
    sync(staged)


@contextmanager
def _writers_lock(staging: Path) -> Iterator[None]:
    """Writers share it. One that finds itself alone first clears away what a killed writer left."""
    with (staging / "lock").open("a+b") as lock:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for left in staging.iterdir():
                if _CAPTURE_NAME.fullmatch(left.name):
                    shutil.rmtree(left, ignore_errors=True)
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
