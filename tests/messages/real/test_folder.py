"""An engine on a real folder, with what sync tools and broken disks do to it."""

import errno
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from messages import RETENTION_MS, Refused
from messages.real import FolderEngine, follow, open_folder
from messages.real.engine import wall_clock_ms
from messages.real.watching import tick_if_due
from tests.messages.real.devices import Device, eventually

COPIES = [
    ".syncthing.{}.json.tmp",
    "~syncthing~{}.json.tmp",
    "{}.sync-conflict-20270102-091952-IUXCQVT.json",
    "{}.json.1a2b3c4d.partial",
    "{}.json.conflict1",
    "{}.json..path1",
    ".unison.{}.json.unison.tmp",
    "{} (conflict_on_2027-01-02).json",
    "{} (Ada's conflicted copy 2027-01-02).json",
    "{}-laptop.json",
    ".{}.json.icloud",
    "{} 2.json",
]


def file_of(world: Path, message_id: str) -> Path:
    return world / f"agents/messages/{message_id}.json"


def shifted(device: Device) -> tuple[FolderEngine, list[int]]:
    """An engine, and the offset of its clock for the test to change."""
    offset_ms = [0]
    engine = open_folder(
        device.world, state=device.state, clock=lambda: wall_clock_ms() + offset_ms[0]
    )
    return engine, offset_ms


@contextmanager
def unwritable(folder: Path, code: int) -> Iterator[None]:
    """File modes would not stop root, so the failure is put into the call that creates files."""
    inodes, real_open = {each.stat().st_ino for each in (folder, *folder.rglob("*"))}, os.open

    def failing(path: str, flags: int, *mode: int, **options: Any) -> int:
        parent = options.get("dir_fd", os.path.dirname(path))
        if flags & os.O_CREAT and os.stat(parent).st_ino in inodes:
            raise OSError(code, os.strerror(code))
        return real_open(path, flags, *mode, **options)

    with patch("os.open", failing):
        yield


def test_each_world_gets_its_own_state_folder_outside_it(tmp_path: Path) -> None:
    one, other = open_folder(tmp_path / "a/world"), open_folder(tmp_path / "b/world")
    assert one.disk.state.is_relative_to(tmp_path / "home")
    assert one.disk.state != other.disk.state
    assert one.name != other.name
    assert open_folder(tmp_path / "b/../a/world").name == one.name
    assert [each.name for each in one.disk.world.iterdir()] == ["agents"]


def test_a_device_remembers_who_signed_in(world: Path) -> None:
    first = open_folder(world, person="Ada", account="lovelace").local_person()
    assert open_folder(world).local_person() == first
    assert open_folder(world, person="Ada").local_person() == first
    assert open_folder(world, person="Bo").local_person().account == "bo"


def test_the_founder_removes_expired_mail_by_its_own_clock(ada: Device) -> None:
    engine, offset_ms = shifted(ada)
    sent = engine.caller().send("*", "hello")
    offset_ms[0] = RETENTION_MS + 1000
    engine.caller().list()
    assert not file_of(ada.world, sent).exists()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_sees_no_traffic_and_still_sees_its_own_files(world: Path) -> None:
    subprocess.run(["git", "init", "-q"], cwd=world, check=True)
    (world / "agents").mkdir()
    (world / "agents/.gitignore").write_text("*.log")
    for name in ("planner.py", "planner.log"):
        (world / "agents" / name).touch()
    engine = open_folder(world, person="Ada")
    engine.caller().read(engine.agent("scout").send("Ada", "hello"))
    engine.caller().post("hello")
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=world)
    assert status == b"?? agents/.gitignore\n?? agents/planner.py\n"


def test_a_sync_tools_copies_are_never_a_second_file(ada: Device, bo: Device) -> None:
    engine = ada.open()
    scout = engine.join("scout", "scout")
    sent = bo.open().caller().send("scout", "hello")
    scout.read(sent)
    for original in list(ada.world.glob("agents/*/**/*.json")):
        for pattern in COPIES:
            shutil.copy(original, original.with_name(pattern.format(original.stem)))
    assert [header.id for header in scout.list()] == [sent]
    assert [notice.id for notice in scout.notices()] == [sent]
    assert [receipt.name for receipt in engine.receipts_of(sent)] == ["scout"]
    assert list(engine.engines()) == [bo.open().name]


def test_a_file_written_in_place_is_announced_once_when_whole(ada: Device, bo: Device) -> None:
    scout = ada.open().join("scout", "scout")
    sent = bo.open().caller().send("scout", "hello")
    whole, heard = file_of(ada.world, sent).read_bytes(), []
    for data in (b"", whole[:20], b"\0" * len(whole), whole, whole):
        file_of(ada.world, sent).write_bytes(data)
        heard.append(len(scout.notices()))
    assert heard == [0, 0, 0, 1, 0]


def test_a_late_post_with_an_early_stamp_is_announced_and_unread(ada: Device, bo: Device) -> None:
    scout = ada.open().join("scout", "scout")
    engine, offset_ms = shifted(bo)
    first = engine.caller().post("stamped later")
    scout.read_chat()
    offset_ms[0] = -60_000
    late = engine.caller().post("stamped earlier")
    assert [notice.id for notice in scout.notices()] == [first, late]
    assert [post.id for post in scout.read_chat().posts] == [late]


def test_a_receipt_rewritten_with_its_size_and_mtime_is_seen(ada: Device, bo: Device) -> None:
    engine = ada.open()
    sent = engine.caller().send("Bo", "hello")
    bo.open().caller().read(sent)
    assert engine.receipts_of(sent)[0].name == "Bo"
    (file,) = (ada.world / "agents/receipts" / sent).iterdir()
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b'"Bo"', b'"Cy"'))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert engine.receipts_of(sent)[0].name == "Cy"


def test_expired_mail_goes_with_its_receipts_and_stays_hidden_if_restored(ada: Device) -> None:
    engine, offset_ms = shifted(ada)
    scout = engine.join("scout", "scout")
    sent = engine.caller().send("scout", "hello")
    scout.read(sent)
    scout.notices()
    whole, receipts = file_of(ada.world, sent).read_bytes(), ada.world / "agents/receipts" / sent
    (receipts / ".syncthing.x.json.tmp").touch()
    offset_ms[0] = RETENTION_MS + 1000
    scout.list()
    assert not receipts.exists()
    file_of(ada.world, sent).write_bytes(whole)
    assert not scout.notices()
    assert not scout.list()


def test_awkward_keys_get_distinct_plain_file_names(ada: Device) -> None:
    engine, handles = ada.open(), ["Bob", "bob", "Jos\u00e9", "Jose\u0301", "con", "../../x"]
    agents = [engine.join(handle, f"agent {number}") for number, handle in enumerate(handles)]
    sent = engine.caller().send("*", "hello")
    for agent in agents:
        agent.read(sent)
    names = {file.name.casefold() for file in (ada.world / "agents/receipts" / sent).iterdir()}
    assert len(names) == len(handles)
    assert all(name.isascii() for name in names)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("../../../x")])
def test_what_is_only_named_like_a_message_is_skipped(
    ada: Device, bo: Device, make: Callable[[Path], None]
) -> None:
    sent = bo.open().caller().send("Ada", "hello")
    file_of(ada.world, sent).rename(ada.world.parent / "x")
    make(file_of(ada.world, sent))
    me = ada.open().caller()
    assert not me.list()
    with pytest.raises(Refused, match="no message"):
        me.read(sent)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("../../../outside")])
def test_a_blocked_receipts_folder_stops_no_read_and_no_other_receipt(
    ada: Device, bo: Device, make: Callable[[Path], None]
) -> None:
    sender, me = bo.open(), ada.open().caller()
    blocked, other = sorted(sender.caller().send("Ada", "hello") for _ in range(2))
    receipts, outside = ada.world / "agents/receipts", ada.world.parent / "outside"
    receipts.mkdir()
    outside.mkdir()
    make(receipts / blocked)
    assert me.read(blocked).message.body == "hello"
    me.read(other)
    shutil.rmtree(receipts / other)
    me.list()
    assert [len(sender.receipts_of(each)) for each in (blocked, other)] == [0, 1]
    assert not list(outside.iterdir())


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def test_an_unwritable_world_can_be_read_and_its_receipts_follow_later(
    ada: Device, bo: Device, code: int
) -> None:
    sent = bo.ask("send", "Ada", "hello")["id"]
    with unwritable(ada.world, code):
        assert ada.ask("read", sent)["body"] == "hello"
        refused = ada.run("send", "Bo", "hi")
    assert refused.status == 1
    assert os.strerror(code) in refused.err
    assert bo.ask("receipts", sent)["receipts"] == []
    assert ada.ids("list", "--unread") == []
    assert bo.ask("receipts", sent)["receipts"][0]["name"] == "Ada"


def test_with_nothing_writable_mail_is_listed_and_no_mark_is_claimed(
    ada: Device, bo: Device, tmp_path: Path
) -> None:
    sent = bo.ask("send", "Ada", "hello")["id"]
    with unwritable(tmp_path, errno.EROFS):
        assert ada.ask("list", "--with-body")["messages"][0]["body"] == "hello"
        assert ada.run("read", sent).status == 1
    assert ada.ids("list", "--unread") == [sent]


@pytest.mark.parametrize("jump_ms", [2 * 3_600_000, -2 * 3_600_000])
def test_a_run_republishes_its_clock_after_a_jump(ada: Device, bo: Device, jump_ms: int) -> None:
    engine, offset_ms = shifted(ada)
    assert not tick_if_due(engine, may_have_changed=False)
    offset_ms[0] = jump_ms
    assert tick_if_due(engine, may_have_changed=False)
    seen = bo.open().engines()[engine.name]
    assert seen is not None
    assert abs(seen.clock_ms - engine.clock()) < 600_000


@pytest.mark.parametrize("events", [True, False], ids=["with events", "without"])
def test_following_announces_with_no_call_by_the_agent(
    ada: Device, bo: Device, monkeypatch: pytest.MonkeyPatch, events: bool
) -> None:
    def no_watches(*_: object) -> None:
        raise OSError("OS file watch limit reached")

    if not events:
        monkeypatch.setattr("watchfiles.main.RustNotify", no_watches)
    engine, sender = ada.open(), bo.open()
    engine.join("scout", "scout")
    sent = sender.caller().send("scout", "hello")
    with closing(follow(engine)) as ticks:
        (receipt,) = eventually(lambda: next(ticks) or sender.receipts_of(sent))
    assert receipt.notified_at_ms is not None


def test_an_agent_leaves_with_the_last_of_its_hosts(ada: Device) -> None:
    engine = ada.open()
    with engine.hosting("scout"):
        with ada.open().hosting("scout"):
            pass
        assert engine.participants().names == ("Ada", "scout")
        with pytest.raises(Refused, match="running process"):
            engine.dismiss("scout")
    assert engine.participants().names == ("Ada",)
