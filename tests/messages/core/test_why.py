import pytest

from messages import Refused

DAY_MS = 24 * 3_600_000


def states(device, message_id):
    return {each.name: each.state for each in device.engine.why(message_id).outcomes}


def test_each_participants_state_as_either_device_can_tell(world, east, west):
    readers = {name: west.join(name) for name in ("reader", "told", "scout")}
    world.sync()
    world.wait(5000)
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    sent = east.user.send(["Bo", "reader", "told", "scout"], "hi")
    here = dict.fromkeys(["Bo", "reader", "told", "pilot"], "not-synced")
    assert states(west, sent) == here | {"Ada": "no-receipt"}
    world.sync()
    readers["reader"].read(sent)
    east.join("other")
    world.sync()
    known = {"Ada": "sender", "reader": "read", "told": "notified", "pilot": "name-given-up"}
    known["other"] = "not-addressed"
    assert states(west, sent) == known | {"Bo": "unread"}
    assert states(east, sent) == known | {"Bo": "no-receipt"}


def test_mail_that_landed_while_nothing_listened(east):
    east.join("scout")
    east.restart()
    assert states(east, east.user.send("scout", "hi"))["scout"] == "not-announced"


@pytest.mark.parametrize(
    ("age_ms", "data", "state", "cause"),
    [
        (0, b'{"from":"Z', "half-written", "half-written"),
        (0, b"{}", "not-a-message", "not in the form of a message"),
        (0, b" " * 70_000, "too-large", "past 64 KB"),
        (0, None, "not-synced", "has not synced"),
        (8 * DAY_MS, b"{}", "outside-window", "over seven days old"),
        (-2 * DAY_MS, b"{}", "outside-window", "over a day ahead"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_why_and_a_refused_read_give_the_cause(world, east, refused, age_ms, data, state, cause):
    message_id = f"{world.now_ms - age_ms}-zed-abc123"
    east.disk.put(f"agents/messages/{message_id}.json", data)
    assert east.engine.why(message_id).state == state
    with refused("no-such-message") as caught:
        east.user.read(message_id)
    assert cause in str(caught.value)


def test_asking_writes_nothing_although_upkeep_is_due(world, only):
    scout = only.join("scout")
    old, new = only.drop(), only.drop(stamp_ms=world.now_ms + 8 * DAY_MS)
    world.wait(8 * DAY_MS)
    only.disk.writes.clear()
    assert states(only, old)["scout"] == "outside-window"
    assert states(only, new)["scout"] == "not-announced"
    assert only.disk.writes == []
    assert [each.id for each in scout.notices()] == [new]


def reason(device, message_id, name):
    return next(each.reason for each in device.engine.why(message_id).outcomes if each.name == name)


def test_mail_for_another_holder_of_the_name_is_not_called_undelivered(world, east, west):
    north = world.device("north", "Cy")
    west.join("scout")
    world.sync()
    first = east.user.send("scout", "one")
    world.wait(5000)
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    north.engine.join("second", "scout")
    world.sync()
    second = east.user.send("scout", "two")
    world.sync()
    for device in (east, west, north):
        assert states(device, first)["scout"] == states(device, second)["pilot"] == "not-addressed"


def test_every_recipient_has_a_line_even_after_leaving(world, east, west):
    west.join("scout")
    west.restart()
    world.sync()
    arrived = east.user.send("scout", "one")
    world.sync()
    late = east.user.send("scout", "two")
    west.engine.leave("scout")
    world.sync()
    assert "it had arrived when scout left" in reason(east, arrived, "scout")
    assert reason(east, late, "scout") == "it was not delivered: scout had left"
    assert "nobody on the roster goes by scout" in reason(west, late, "scout")


def test_a_device_of_format_1_is_not_spoken_for(east):
    def publish(**names):
        there = [{"key": k, "name": n, "kind": "agent", "account": "bo"} for k, n in names.items()]
        east.put("agents/presence/old.json", {"engine": "old", "clock": 1, "participants": there})

    publish(a="scout")
    sent = east.user.send("scout", "hi")
    publish(a="pilot")
    assert states(east, sent)["pilot"] == "no-receipt"
    publish()
    assert "no longer on the roster" in reason(east, sent, "scout")


def test_a_slow_sender_sees_that_the_readers_clock_hides_it(east, west):
    east.skew_ms = -9 * DAY_MS
    assert "by the clock of Bo's device" in reason(east, east.user.send("Bo", "hi"), "Bo")


def test_a_fast_sender_is_told_that_a_clock_may_be_wrong(east, west):
    east.skew_ms = 2 * DAY_MS
    assert "or a clock is wrong" in reason(east, east.user.send("Bo", "hi"), "Bo")


def test_a_half_written_presence_file_is_named_as_the_cause(east, scout):
    sent = east.user.send("scout", "hi")
    east.disk.put("agents/presence/west.json", b"{")
    east.restart()
    assert "absent or unreadable" in reason(east, sent, "scout")
    with pytest.raises(Refused, match="cannot be read yet"):
        east.user.send("scout", "again")


def test_a_part_of_an_id_or_a_path_finds_a_message_whose_file_is_not_here(world, east):
    sent, arriving = east.user.send("*", "hi"), f"{world.now_ms}-zed-abc123"
    east.disk.put(f"agents/messages/{sent}.json", None)
    east.disk.put(f"agents/messages/.syncthing.{arriving}.json.tmp", b"{")
    assert east.engine.why(sent[-6:]).state == "removed"
    assert east.engine.why("abc123").state == "half-written"
    assert east.engine.why(f"world/agents/messages/{sent}.json").id == sent
