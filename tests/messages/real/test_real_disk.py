"""What only a real file system can do to a disk."""

import errno
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from messages.real import RealDisk


@pytest.fixture
def disk(world: Path, tmp_path: Path) -> RealDisk:
    (tmp_path / "state").mkdir()
    return RealDisk(world, tmp_path / "state", "here")


def test_local_paths_lie_in_the_state_folder(disk: RealDisk) -> None:
    disk.write("local/agents/a", b"1")
    assert (disk.state / "agents/a").read_bytes() == b"1"
    assert list(disk.world.iterdir()) == []


@pytest.mark.parametrize("path", ["../x", "agents/../../x", "/x", "agents//x", ""])
def test_no_path_leaves_the_folder(disk: RealDisk, path: str) -> None:
    with pytest.raises(ValueError, match="not a path inside"):
        disk.write(path, b"1")


@pytest.mark.parametrize("step_ns", [1, 2 * 10**9], ids=["fine", "coarse"])
def test_a_rewrite_in_place_with_the_same_size_and_mtime_is_seen(
    disk: RealDisk, monkeypatch: pytest.MonkeyPatch, step_ns: int
) -> None:
    lstat = os.lstat

    def stepped(name: str, **options: Any) -> SimpleNamespace:
        s = lstat(name, **options)
        ctime_ns = s.st_ctime_ns // step_ns * step_ns
        same = {field: getattr(s, field) for field in ("st_mode", "st_ino", "st_size")}
        return SimpleNamespace(**same, st_mtime_ns=0, st_ctime_ns=ctime_ns)

    disk.write("agents/f/g/a", b"0")
    outer, inner = disk.watch("agents/f"), disk.watch("agents/f/g")
    with monkeypatch.context() as patched:
        patched.setattr(os, "lstat", stepped)
        for digit in "12345":
            (disk.world / "agents/f/g/a").write_text(digit)
            assert (outer(), inner()) == ({"g": True}, {"a": True})
            assert (outer(), inner()) == ({}, {})


def test_a_watch_outlives_its_folder(disk: RealDisk) -> None:
    disk.write("agents/f/a", b"1")
    watch = disk.watch("agents/f")
    watch()
    shutil.rmtree(disk.world / "agents")
    disk.write("agents/f/b", b"1")
    assert watch() == {"a": False, "b": True}


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("plain")])
def test_a_fifo_or_a_link_counts_as_absent(disk: RealDisk, make: Callable[[Path], None]) -> None:
    disk.write("agents/plain", b"1")
    make(disk.world / "agents/odd")
    assert disk.watch("agents")() == {"plain": True}
    assert disk.watch("agents/odd")() == {}
    with pytest.raises(FileNotFoundError):
        disk.read("agents/odd", None)
    disk.remove("agents/odd")
    assert os.path.lexists(disk.world / "agents/odd")


@pytest.mark.parametrize("linked", ["agents", "agents/f", "agents/f/g"])
def test_a_link_at_any_level_leads_nowhere(disk: RealDisk, tmp_path: Path, linked: str) -> None:
    outside = tmp_path / "outside/agents/f/g/a"
    outside.parent.mkdir(parents=True)
    outside.write_bytes(b"private")
    (disk.world / linked).parent.mkdir(parents=True, exist_ok=True)
    (disk.world / linked).symlink_to(tmp_path / "outside" / linked)

    assert disk.watch("agents/f/g")() == {}
    with pytest.raises(FileNotFoundError):
        disk.read("agents/f/g/a", None)
    with pytest.raises(OSError, match="agents/f/g/a"):
        disk.write("agents/f/g/a", b"1")
    disk.remove("agents/f/g/a")
    assert outside.read_bytes() == b"private"


def test_a_write_is_flushed_before_it_appears_and_its_folder_after(
    disk: RealDisk, monkeypatch: pytest.MonkeyPatch
) -> None:
    disk.write("agents/f/other", b"1")
    flushed = []

    def note(file: int) -> None:
        kind = "folder" if stat.S_ISDIR(os.fstat(file).st_mode) else "file"
        flushed.append((kind, (disk.world / "agents/f/a").exists()))

    monkeypatch.setattr(os, "fsync", note)
    disk.write("agents/f/a", b"1")
    assert flushed == [("file", False), ("folder", True)]


def test_a_full_disk_keeps_the_old_file_and_no_draft(
    disk: RealDisk, monkeypatch: pytest.MonkeyPatch
) -> None:
    def full(_: int) -> None:
        raise OSError(errno.ENOSPC, "No space left on device")

    disk.write("agents/a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        disk.write("agents/a", b"new")
    assert {f.name: f.read_bytes() for f in (disk.world / "agents").iterdir()} == {"a": b"old"}


def test_only_this_devices_drafts_are_cleared_up(disk: RealDisk) -> None:
    for path in ("agents/.~here.1.tmp", "local/agents/.~here.2.tmp", "agents/.~there.3.tmp"):
        disk.write(path, b"{")
    disk.remove_temporary_files()
    assert [draft.name for draft in disk.world.parent.rglob(".~*")] == [".~there.3.tmp"]
