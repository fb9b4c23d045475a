"""Disks that fail in part, other processes, and odd arguments."""

import pytest

from messages import Participant

DAY_MS = 86_400_000


def block(disk, method, part):
    real = getattr(disk, method)

    def failing(path, *args, **options):
        if part in path and not path.startswith("local/"):
            raise NotADirectoryError(path)
        return real(path, *args, **options)

    setattr(disk, method, failing)


def test_a_blocked_receipts_folder_does_not_block_its_message(east):
    message = east.drop()
    block(east.disk, "write", f"agents/receipts/{message}/")
    assert east.user.read(message).message.body == "hi"


def test_one_unremovable_file_does_not_hold_up_the_rest(world, east):
    east.restart(alone=True)
    stuck, old = (east.drop(stamp_ms=world.now_ms - days * DAY_MS) for days in (9, 8))
    block(east.disk, "remove", stuck)
    east.user.list()
    assert not east.holds(old)


def test_a_failed_presence_write_is_not_due_again_at_once(world, east):
    east.disk.read_only = True
    world.wait(3_600_000)
    east.engine.tick()
    assert east.engine.next_due_ms() > world.now_ms


def test_a_presence_file_is_read_again_after_a_passing_error(world, east):
    bo = Participant.person("Bo").to_fields()
    east.put("agents/presence/west.json", {"engine": "west", "clock": 1, "participants": [bo]})
    block(east.disk, "read", "west")
    east.engine.tick()
    del east.disk.read
    assert "Bo" in east.engine.participants().names


def test_the_last_read_of_another_process_is_not_moved_back(world, east):
    earlier, post = east.user, east.drop("chat")
    earlier.list()
    world.wait(3_600_000)
    east.restart()
    east.user.list()
    earlier.mark_chat_read([post])
    assert east.stored("local/agents/readers/person-ada.json")["lastRead"] == world.now_ms


@pytest.mark.parametrize("name", ["李" * 22, "Ada\u00a0King", "Ada \U0001f469\u200d\U0001f4bb"])
def test_any_valid_name_makes_a_person(name):
    assert Participant.person(name).name == name


def test_a_stamp_far_ahead_does_not_spoil_a_receipt(world, east, refused):
    scout = east.join("scout")
    sent = east.user.send("scout", "hi")
    scout.notices()
    with refused("bad-receipt"):
        east.engine.record_receipt(
            sent, "agent-scout", "scout", "readAt", world.now_ms + 30 * DAY_MS
        )
    scout.read(sent)
    assert [r.read_at_ms for r in east.engine.receipts_of(sent)] == [world.now_ms]


def test_since_may_be_a_float(world, east):
    east.drop()
    assert east.user.list(since_ms=world.now_ms - 1.0)


def test_a_send_gives_up_when_every_write_says_the_file_exists(east):
    tries = []

    def write(path, data, *, replace=True):
        tries.append(path)
        assert len(tries) < 1000, "endless"
        raise FileExistsError(path)

    east.disk.write = write
    with pytest.raises(FileExistsError):
        east.user.send("*", "hi")
