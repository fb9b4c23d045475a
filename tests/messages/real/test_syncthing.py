"""Two folders, with a real sync tool between them."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from messages import RETENTION_MS
from messages.real import FolderEngine, open_folder
from messages.real.engine import wall_clock_ms
from tests.messages.real.devices import eventually, need
from tests.messages.real.syncthing import Daemon


@pytest.fixture
def daemons(tmp_path: Path) -> Iterator[tuple[Daemon, Daemon]]:
    need("syncthing")
    west, east = Daemon(tmp_path / "west"), Daemon(tmp_path / "east")
    west.pair_with(east)
    east.pair_with(west)
    yield west, east
    west.stop()
    east.stop()


def open_as(person: str, daemon: Daemon, offset_ms: int = 0) -> FolderEngine:
    return open_folder(
        daemon.folder,
        state=daemon.folder.with_name("state"),
        person=person,
        clock=lambda: wall_clock_ms() + offset_ms,
    )


def test_mail_notices_renames_and_receipts_cross_even_after_a_pause(
    daemons: tuple[Daemon, Daemon],
) -> None:
    west, east = open_as("Ada", daemons[0]), open_as("Bo", daemons[1])
    ada, scout = west.caller(), east.join("scout", "scout")
    for daemon in daemons:
        daemon.start()

    eventually(lambda: "scout" in west.participants().names)
    first = ada.send("scout", "hello")
    assert [notice.id for notice in eventually(scout.notices)] == [first]
    assert scout.read(first).message.body == "hello"
    east.rename("scout", "ranger")
    eventually(lambda: west.participants().names == ("Ada", "Bo", "ranger"))
    eventually(lambda: west.receipts_of(first) == east.receipts_of(first))
    (receipt,) = west.receipts_of(first)
    assert receipt.name == "scout"
    assert receipt.notified_at_ms and receipt.read_at_ms

    daemons[1].stop()
    second, reply = ada.send("ranger", "still there?"), scout.send("Ada", "yes", first)
    assert not scout.notices()
    daemons[1].start()
    assert [notice.id for notice in eventually(scout.notices)] == [second]
    assert [header.id for header in eventually(ada.list)] == [reply]
    assert [(h.id, h.read) for h in scout.list()] == [(first, True), (second, False)]
    assert not scout.notices()


def test_a_persons_first_read_survives_a_conflict_and_then_expires_with_it(
    daemons: tuple[Daemon, Daemon],
) -> None:
    west, east = (open_as("Ada", daemon) for daemon in daemons)
    sent = west.join("scout", "scout").send("Ada", "hello")
    for daemon in daemons:
        daemon.start()
    eventually(east.caller().list)

    daemons[1].stop()
    west.caller().read(sent)
    earliest = west.receipts_of(sent)
    eventually(lambda: east.clock() > (earliest[0].read_at_ms or 0) + 20)
    east.caller().read(sent)
    assert east.receipts_of(sent) != earliest
    daemons[1].start()

    # Until west looks again, the later write has won on both sides.
    folder = f"agents/receipts/{sent}"
    later, in_west = east.disk.read(f"{folder}/person-ada.json", None), daemons[0].folder / folder
    eventually(lambda: list(in_west.glob("*.sync-conflict-*")))
    eventually(lambda: later in [file.read_bytes() for file in in_west.glob("person-ada.json")])
    eventually(lambda: west.receipts_of(sent) == east.receipts_of(sent) == earliest)

    later_on = [open_as("Ada", daemon, RETENTION_MS + 60_000) for daemon in daemons]

    def is_all_gone() -> bool:
        for engine in later_on:
            engine.caller().list()
        return not any(sent in str(each) for d in daemons for each in d.folder.rglob("*.json"))

    eventually(is_all_gone)
