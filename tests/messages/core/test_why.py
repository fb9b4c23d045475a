import pytest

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
    assert set(states(west, sent).values()) == {"not-synced"}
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
