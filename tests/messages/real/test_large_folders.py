"""A large folder is followed by events, and must still miss nothing."""

import os
import shutil
import sys
import time
from random import Random
from unittest.mock import patch

import pytest

from messages.real import RealDisk
from tests.messages.real.devices import tree

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it takes inotify")


@pytest.fixture
def disk(world, tmp_path):
    (tmp_path / "state").mkdir()
    (world / "f").mkdir()
    for number in range(150):
        (world / f"f/{number}").write_text("0")
    return RealDisk(world, tmp_path / "state", "here")


@pytest.mark.parametrize("events", [True, pytest.param(False, marks=on_linux)])
def test_a_copy_kept_by_the_watch_alone_stays_true(disk, events, monkeypatch):
    if not events:
        monkeypatch.setattr("messages.real.inotify._libc.inotify_init1", lambda _: -1)
    rng, folder, watch, copy = Random(0), disk.world / "f", disk.watch("f"), {}
    for step in range(150):
        file = folder / rng.choice(["0", "1", "new", "sub/a", "sub/b"])
        match rng.choice(["in place"] * 3 + ["renamed", "removed", "folder removed", "replaced"]):
            case "in place":
                file.parent.mkdir(exist_ok=True)
                file.write_text(f"{step:03}")
                os.utime(file, ns=(0, 0))
            case "renamed":
                disk.write(str(file.relative_to(disk.world)), f"{step:03}".encode())
            case "removed":
                file.unlink(missing_ok=True)
            case "folder removed":
                shutil.rmtree(folder / "sub", ignore_errors=True)
            case "replaced" if step % 5 == 0:
                shutil.copytree(folder.rename(f"{folder}-{step}"), folder)
        if rng.random() < 0.6:
            truth, changed = tree(folder), watch()
            copy = {path: data for path, data in copy.items() if path.split("/")[0] not in changed}
            copy |= {path: data for path, data in truth.items() if changed.get(path.split("/")[0])}
            assert copy == truth


@on_linux
def test_only_what_was_touched_is_looked_at(disk):
    watch = disk.watch("f")
    watch()
    (disk.world / "f/7").write_text("1")
    with patch("os.lstat", wraps=os.lstat) as lstat:
        assert (watch(), watch()) == ({"7": True}, {})
    assert lstat.call_count == 1


@on_linux
def test_changes_that_raise_no_event_are_found_too(disk, monkeypatch):
    """Another machine's writes to a network mount are such."""
    watch = disk.watch("f")
    time.sleep(0.05)
    watch()
    monkeypatch.setattr("messages.real.inotify.FolderEvents.take", lambda _: set())
    (disk.world / "f/new").write_text("1")
    assert watch() == {"new": True}
    (disk.world / "f/7").write_text("1")
    later_s = time.monotonic() + 3600
    monkeypatch.setattr(time, "monotonic", lambda: later_s)
    assert watch() == {"7": True}
