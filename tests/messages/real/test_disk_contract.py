"""What an engine may expect of any disk: the simulated one and the real one alike."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from messages import Disk, TooLarge
from messages.real import RealDisk
from sim.kernel.disk import MemoryDisk


def real_disk(root: Path) -> RealDisk:
    for name in ("world", "state"):
        (root / name).mkdir()
    return RealDisk(root / "world", root / "state", "here")


@pytest.fixture(params=["memory", "real"])
def disk(request: pytest.FixtureRequest, tmp_path: Path) -> Disk:
    return MemoryDisk() if request.param == "memory" else real_disk(tmp_path)


@pytest.mark.parametrize("path", ["agents/a", "agents/f/g/a", "local/agents/a"])
@pytest.mark.parametrize("data", [b"", b"\x00\xff\r\n", b"x" * 200_000], ids=len)
def test_a_file_reads_back_as_written(disk: Disk, path: str, data: bytes) -> None:
    disk.write(path, b"something else")
    disk.write(path, data)
    assert disk.read(path, None) == data


@pytest.mark.parametrize("path", ["agents/f/b", "agents/f", "agents/f/a/b", "local/agents/f/a"])
def test_only_a_file_can_be_read(disk: Disk, path: str) -> None:
    disk.write("agents/f/a", b"1")
    with pytest.raises(FileNotFoundError):
        disk.read(path, None)


def test_a_read_takes_a_file_at_its_limit_and_none_past_it(disk: Disk) -> None:
    disk.write("agents/a", b"1234")
    assert disk.read("agents/a", 4) == b"1234"
    with pytest.raises(TooLarge):
        disk.read("agents/a", 3)


def test_a_write_without_replace_leaves_a_taken_path_alone(disk: Disk) -> None:
    disk.write("agents/a", b"first", replace=False)
    with pytest.raises(FileExistsError):
        disk.write("agents/a", b"second", replace=False)
    assert disk.read("agents/a", None) == b"first"
    assert disk.watch("agents")() == {"a": True}


def test_remove_passes_over_what_is_absent_and_a_folder_in_use(disk: Disk) -> None:
    disk.write("agents/f/a", b"1")
    for path in ("agents/f", "agents/f/b", "agents/g/a", "agents/f/a/b"):
        disk.remove(path)
    assert disk.read("agents/f/a", None) == b"1"


def test_a_watch_gives_every_entry_and_then_only_changes(disk: Disk) -> None:
    for name in ("kept", "rewritten", "removed"):
        disk.write(f"agents/f/{name}", b"1")
    watch = disk.watch("agents/f")
    assert watch() == {"kept": True, "rewritten": True, "removed": True}
    assert watch() == {}
    disk.write("agents/f/rewritten", b"2")
    disk.write("agents/f/new", b"1")
    disk.write("agents/elsewhere", b"1")
    disk.remove("agents/f/removed")
    assert watch() == {"rewritten": True, "new": True, "removed": False}
    assert watch() == {}


def test_watches_may_precede_their_folder_and_do_not_share_changes(disk: Disk) -> None:
    one, other = disk.watch("agents/f"), disk.watch("agents/f")
    assert one() == {}
    disk.write("agents/f/a", b"1")
    assert one() == other() == {"a": True}


def test_a_subfolder_changes_with_its_entries(disk: Disk) -> None:
    watch = disk.watch("agents/f")
    for data in (b"1", b"2"):
        disk.write("agents/f/g/a", data)
        assert watch() == {"g": True}
    disk.remove("agents/f/g/a")
    disk.remove("agents/f/g")
    assert watch() == {"g": False}


def test_the_lock_nests(disk: Disk) -> None:
    with disk.lock(), disk.lock():
        disk.write("local/agents/a", b"1")
    assert disk.read("local/agents/a", None) == b"1"


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([b"1", b"2", None]), st.booleans()))
)
def test_a_copy_kept_by_the_watch_alone_stays_true(
    steps: list[tuple[str, bytes | None, bool]],
) -> None:
    with TemporaryDirectory() as root:
        disks: list[Disk] = [MemoryDisk(), real_disk(Path(root))]
        for disk in disks:
            watch = disk.watch("agents/f")
            truth: dict[str, bytes | None] = dict.fromkeys("abc")
            copy = dict(truth)
            for name, data, looking in steps:
                truth[name], path = data, f"agents/f/{name}"
                disk.remove(path) if data is None else disk.write(path, data)
                if looking:
                    for each, there in watch().items():
                        copy[each] = disk.read(f"agents/f/{each}", None) if there else None
                    assert copy == truth
