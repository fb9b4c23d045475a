"""The world and the state folder are things that exist, and can go, move or be copied."""

import errno
import fcntl
import json
import os
import shutil
import stat
import subprocess
import sys

import pytest

from messages import WorldGone
from messages.real import StateUnusable, open_folder
from messages.real.engine import wall_clock_ms
from messages.real.watching import tick_if_due
from tests.messages.real.devices import (
    PATIENCE_S,
    Device,
    carry,
    eventually,
    listeners,
    need,
    run,
    tree,
)

COMMANDS = ["who", "list", "chat", "post hi", "send * hi", "rename Cy", "watch", "wait", "settings"]


def unmount(world):
    drive = world.rename(world.with_name("drive"))
    world.mkdir()
    return drive


def code_of(outcome):
    return json.loads(outcome.out)["error"]["code"]


def ask(*argv):
    outcome = run(*map(str, argv), "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize("command", [*COMMANDS, "init", "init --as scout", "mcp --as scout"])
def test_with_the_drive_unmounted_a_command_writes_nothing(ada, command):
    before = tree(ada.state)
    unmount(ada.world)
    assert code_of(ada.run(*command.split(), "--json")) == "world-gone"
    assert (os.listdir(ada.world), tree(ada.state)) == ([], before)


def test_init_knows_an_unmounted_parent_from_a_deleted_world(tmp_path):
    world = tmp_path / "mount/world"
    first = ask("init", "--world", world)["engine"]
    shutil.rmtree(world)
    assert ask("init", "--world", world)["engine"] != first
    unmount(world.parent)
    assert run("init", "--world", str(world)).status == 1
    assert not world.exists()
    ask("init", "--new", "--world", world)


def test_another_world_in_its_place_is_not_joined(ada, tmp_path):
    unmount(ada.world)
    open_folder(ada.world, state=tmp_path / "other", person="Bo")
    before = tree(ada.world)
    assert code_of(ada.run("list", "--json")) == "world-gone"
    assert tree(ada.world) == before


def test_a_running_engine_pauses_says_so_once_and_resumes(ada, bo, capsys):
    offset_ms = [0]
    engine = open_folder(ada.world, state=ada.state, clock=lambda: wall_clock_ms() + offset_ms[0])
    scout = engine.agent("scout")
    early = bo.ask("send", "scout", "before")["id"]
    scout.notices()
    drive = unmount(ada.world)
    offset_ms[0] = 2 * 3_600_000
    assert not tick_if_due(engine, may_have_changed=True) and not tick_if_due(
        engine, may_have_changed=True
    )
    assert not scout.notices()
    for call in (scout.list, lambda: scout.post("hi"), lambda: engine.join("new", "new")):
        with pytest.raises(WorldGone):
            call()
    assert os.listdir(ada.world) == []

    late = Device(drive, bo.state, "Bo").ask("send", "scout", "meanwhile")["id"]
    drive.replace(ada.world)
    assert tick_if_due(engine, may_have_changed=False)
    assert [notice.id for notice in scout.notices()] == [late]
    assert [header.id for header in scout.list()] == [early, late]
    said = capsys.readouterr().err
    assert (said.count("world_gone"), said.count("world_back")) == (1, 1)


def test_watch_outlasts_an_unmounted_drive(ada, bo):
    watch = ada.start("watch", "--count", "1")
    watch.stderr.readline()
    drive = unmount(ada.world)
    assert "world_gone" in watch.stderr.readline()
    sent = Device(drive, bo.state, "Bo").ask("send", "Ada", "hello")["id"]
    drive.replace(ada.world)  # This fails unless the mount point is still empty.
    assert sent in watch.communicate(timeout=PATIENCE_S)[0]


@pytest.mark.parametrize("command", [*COMMANDS, "mcp --as scout"])
def test_only_init_makes_or_joins_a_world(ada, tmp_path, command):
    (tmp_path / "photos").mkdir()
    before = tree(tmp_path)
    for folder, code in (("photos", "no-world"), ("world", "no-device")):
        outcome = run(*command.split(), "--world", str(tmp_path / folder), "--json")
        assert code_of(outcome) == code
        assert "messages init" in outcome.err
    assert tree(tmp_path) == before


def test_the_world_is_found_from_a_subfolder(world, monkeypatch):
    made = ask("init", "--world", world)
    (world / "src/deep").mkdir(parents=True)
    monkeypatch.chdir(world / "src/deep")
    assert ask("init", "--as", "scout")["engine"] == made["engine"]
    assert ask("who")["names"] == sorted([made["me"]["name"], "scout"])
    assert os.listdir() == []


@pytest.mark.parametrize("across_disks", [False, True])
def test_a_moved_world_keeps_its_device(world, across_disks):
    made = ask("init", "--world", world, "--as", "scout")
    sent = ask("send", "scout", "hello", "--world", world)["id"]
    moved = world.with_name("moved")
    if across_disks:
        shutil.copytree(world, moved)
        shutil.rmtree(world)
    else:
        world.rename(moved)
    assert ask("init", "--world", world)["engine"] != made["engine"]
    assert ask("list", "--as", "scout", "--world", moved)["messages"][0]["id"] == sent
    assert ask("init", "--world", moved)["engine"] == made["engine"]


def test_a_second_copy_of_a_world_is_another_device(world):
    first = ask("init", "--world", world)["engine"]
    copy = shutil.copytree(world, world.with_name("copy"))
    assert code_of(run("list", "--world", str(copy), "--json")) == "no-device"
    second = ask("init", "--world", copy)["engine"]
    carry(copy, world)
    moved = [each.rename(f"{each}-moved") for each in (world, copy)]
    assert [ask("init", "--world", each)["engine"] for each in moved] == [first, second]


def test_a_forgotten_device_comes_back_even_in_a_world_that_moved(ada, bo):
    ada.ask("forget", bo.open().name)
    moved = ada.world.rename(ada.world.with_name("moved"))
    ada, bo = (Device(moved, each.state, each.person) for each in (ada, bo))
    bo.ask("list")
    assert ada.ask("who")["names"] == ["Ada", "Bo"]


def test_a_copied_state_folder_is_refused_until_init_makes_it_a_device(ada, bo):
    original = ada.ask("init", "--as", "scout")["engine"]
    read, unread = (bo.ask("send", "scout", "hello")["id"] for _ in range(2))
    ada.ask("read", read, "--as", "scout")
    copy = Device(ada.world, shutil.copytree(ada.state, ada.state.with_name("copy")), "Ada")
    assert code_of(copy.run("list", "--json")) == "state-copied"
    assert copy.ask("init")["engine"] != original
    assert copy.ids("list", "--unread", "--as", "scout") == [unread]
    assert ada.ask("init")["engine"] == original


def test_a_state_folder_may_move_to_another_disk(ada):
    name = ada.open().name
    moved = Device(ada.world, shutil.copytree(ada.state, ada.state.with_name("moved")), "Ada")
    shutil.rmtree(ada.state)
    assert moved.open().name == name


def test_a_clone_that_looks_like_the_original_is_known_by_what_it_writes(ada):
    running = ada.open()
    clone = Device(ada.world, shutil.copytree(ada.state, ada.state.with_name("clone")), "Ada")
    (clone.state / "agents/location.json").unlink()
    clone.ask("init", "--as", "scout")
    written = tree(ada.world)
    tick_if_due(running, may_have_changed=True)
    with pytest.raises(StateUnusable, match="copy"):
        tick_if_due(running, may_have_changed=True)
    assert code_of(ada.run("list", "--json")) == "state-copied"
    assert tree(ada.world) == written


@pytest.mark.parametrize(
    ("command", "lost"), [("watch", ""), ("mcp", ""), ("wait", "agents/device.json")]
)
def test_state_deleted_under_a_running_process_stops_it(ada, bo, command, lost):
    ada.ask("init", "--as", "scout")
    process = ada.start(command, "--as", "scout")
    eventually(lambda: listeners(bo))
    (ada.state / lost).unlink() if lost else ada.state.rename(ada.state.with_name("trash"))
    assert process.wait(PATIENCE_S) == 1
    assert process.stderr.read().splitlines()[-1].endswith("(state-gone)")
    assert bool(lost) == ada.state.exists()


def test_git_still_sees_a_users_files_in_our_folders_and_reads_change_none(world):
    need("git")
    subprocess.run(["git", "init", "-q"], cwd=world, check=True)
    mine = [f"agents/{name}/bot.json" for name in ("chat", "messages", "presence", "receipts")]
    for path in mine:
        (world / path).parent.mkdir(parents=True)
        (world / path).touch()
    ada = Device(world, world.with_name("state"), "Ada")
    ada.ask("init", "--as", "scout")
    ada.ask("post", "hello")
    sent = [ada.ask("send", "Ada", "hello", "--as", "scout")["id"] for _ in range(2)]
    ada.ask("read", sent[0])
    status = subprocess.check_output(["git", "status", "-s", "-uall"], cwd=world, text=True)
    assert status.split()[1::2] == mine

    tracked = [world / "agents/.gitignore", world / "agents/.zmignore"]
    for file in tracked:
        file.write_text("*.log\n")
    later = open_folder(world, state=ada.state, clock=lambda: wall_clock_ms() + 3 * 3_600_000)
    later.caller().read(sent[1])
    ada.ask("list")
    assert [file.read_text() for file in tracked] == ["*.log\n"] * 2


@pytest.mark.parametrize(("code", "sent"), [(errno.EINVAL, 1), (errno.EIO, 0)])
def test_a_send_is_stored_exactly_if_it_says_so_when_a_folder_cannot_be_flushed(
    ada, bo, monkeypatch, code, sent
):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    ada.ask("send", "Bo", "first")
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync)
        assert ada.run("send", "Bo", "second").status == 1 - sent
    assert len(bo.ids("list")) == 1 + sent


def test_locks_are_taken_as_nfs_allows(ada, monkeypatch):
    flock = fcntl.flock

    def on_nfs(file, operation):
        mode = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE
        assert mode != (os.O_RDONLY if operation & fcntl.LOCK_EX else os.O_WRONLY)
        flock(file, operation)

    monkeypatch.setattr(fcntl, "flock", on_nfs)
    with ada.open().hosting("scout") as scout:
        scout.post("hello")
    assert ada.ask("who")["names"] == ["Ada"]


def test_macos_gets_a_full_flush(ada, monkeypatch):
    engine, calls = ada.open(), []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: calls.append(command))
    monkeypatch.setattr(os, "fsync", None)
    engine.disk.write("agents/note", b"1")
    assert calls == [51, 51]


@pytest.mark.parametrize("depth", [1010, 5000])
def test_deep_nesting_in_a_presence_file_stops_nothing(ada, depth):
    engine = ada.open()
    zed = '{"key":"person-zed","name":"Zed","kind":"person","account":"zed","x":%s}'
    nested = "[" * depth + "]" * depth
    for clock in (1, 22):
        text = f'{{"engine":"z","clock":{clock},"heard":{nested},"participants":[{zed % nested}]}}'
        (ada.world / "agents/presence/z.json").write_text(text)
        assert tick_if_due(engine, may_have_changed=True)
    assert ("Zed" in engine.participants().names) == (depth == 1010)


def test_without_posix_the_command_says_so_in_a_line():
    script = "import sys; sys.modules['fcntl'] = None; import messages.cli.__main__"
    done = subprocess.run([sys.executable, "-c", script, "list"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "POSIX" in done.stderr


def test_a_world_made_afresh_in_the_same_place_works(world):
    for _ in range(3):
        shutil.rmtree(world)
        engine = ask("init", "--world", world)["engine"]
        assert [each["engine"] for each in ask("who", "--world", world)["engines"]] == [engine]


def test_several_inits_at_once_make_one_device(world):
    command = ["messages", "init", "--json", "--world", world, "--as"]
    started = [subprocess.Popen([*command, name], stdout=subprocess.PIPE) for name in "abcd"]
    assert len({json.loads(each.communicate()[0])["engine"] for each in started}) == 1
