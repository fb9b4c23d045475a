from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from messages import Receipt
from sim.kernel.files import Crash

DAY_MS = 86_400_000

stamps = st.none() | st.integers(0, 9)
receipts = st.builds(Receipt, st.just("k"), st.just("Kay"), stamps, stamps)


@pytest.fixture
def sent(east):
    return east.user.send("*", "hi")


def test_an_agents_notice_and_first_read_reach_the_sender(world, east, west):
    scout = west.join("scout")
    world.sync()
    sent, start_ms = east.user.send("scout", "hi"), world.now_ms
    world.wait(10)
    world.sync()
    world.wait(10)
    west.engine.rename("scout", "pilot")
    scout.read(sent)
    world.sync()
    expected = (Receipt("agent-scout", "scout", start_ms + 10, start_ms + 20),)
    assert east.engine.receipts_of(sent) == expected
    assert east.user.read(sent).receipts == east.user.list(sent=True)[0].receipts == expected
    assert scout.list()[0].receipts is None


def test_a_persons_receipt_holds_only_the_first_read(world, east):
    east.engine.notify_person()
    message, read_ms = east.drop(), world.now_ms
    assert east.user.notices()
    east.user.list(with_body=True)
    assert not east.engine.receipts_of(message)
    east.user.read(message)
    world.wait(10)
    east.user.unread(message)
    east.user.read(message)
    stored = east.stored(f"agents/receipts/{message}/person-ada.json")
    assert stored == {"key": "person-ada", "name": "Ada", "readAt": read_ms}


def test_chat_and_reading_ones_own_message_leave_no_receipt(east, sent):
    scout = east.join("scout")
    east.user.post("hi")
    assert scout.notices()
    assert scout.read_chat().posts
    assert east.user.read(sent).receipts == ()
    assert not any("receipts" in path for path in east.disk.files)


def test_recording_leaves_a_stamp_that_is_there(east, sent):
    for field, at_ms in [("readAt", 5), ("readAt", 3), ("notifiedAt", 9)]:
        east.engine.record_receipt(sent, "../K", "Kay", field, at_ms)
    assert east.engine.receipts_of(sent) == (Receipt("../K", "Kay", 9, 5),)
    assert f"agents/receipts/{sent}/%2e%2e%2f%4b.json" in east.disk.files


@pytest.mark.parametrize(("field", "at_ms"), [("seenAt", 1), ("readAt", True), ("readAt", -1)])
def test_a_bad_stamp_is_refused(east, sent, refused, field, at_ms):
    with refused("bad-receipt"):
        east.engine.record_receipt(sent, "k", "Kay", field, at_ms)


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "Kay", "readAt": 1},
        {"key": "other", "name": "Kay", "readAt": 1},
        {"key": "k", "readAt": 1},
        {"key": "k", "name": "", "readAt": 1},
        {"key": "k", "name": "Kay"},
        {"key": "k", "name": "Kay", "readAt": True},
        {"key": "k", "name": "Kay", "readAt": 1, "notifiedAt": "1"},
    ],
    ids=str,
)
def test_an_invalid_receipt_is_left_out(east, sent, fields):
    east.put(f"agents/receipts/{sent}/k.json", fields)
    assert not east.engine.receipts_of(sent)


def test_a_stamp_counts_once_it_is_no_more_than_a_day_ahead(world, east, sent):
    receipt = Receipt("k", "Kay", None, world.now_ms + DAY_MS + 1)
    east.disk.put(f"agents/receipts/{sent}/k.json", receipt.encode())
    assert not east.engine.receipts_of(sent)
    world.wait(1)
    assert east.engine.receipts_of(sent) == (receipt,)


@pytest.mark.parametrize(("size", "found"), [(1024, 1), (1025, 0)])
def test_a_receipt_may_take_exactly_1_kb(east, sent, size, found):
    east.disk.put(f"agents/receipts/{sent}/k.json", Receipt("k", "Kay", 1).encode().ljust(size))
    assert len(east.engine.receipts_of(sent)) == found


def test_only_the_first_256_receipts_by_file_name_are_read(east, sent):
    for number in reversed(range(300)):
        receipt = Receipt(f"k{number:03d}", f"n{999 - number}", 1)
        east.disk.put(f"agents/receipts/{sent}/{receipt.key}.json", receipt.encode())
    found = east.engine.receipts_of(sent)
    assert [each.key for each in found] == [f"k{number:03d}" for number in range(255, -1, -1)]
    assert sum("receipts" in path for path in east.disk.reads) == 256


def test_a_receipt_rewritten_at_the_same_size_is_seen(east, sent):
    for at_ms in (1, 2):
        east.disk.put(f"agents/receipts/{sent}/k.json", Receipt("k", "Kay", at_ms).encode())
        assert east.engine.receipts_of(sent)[0].notified_at_ms == at_ms


@given(receipts, receipts, receipts)
def test_merging_receipts_ends_the_same_in_any_order(one, two, three):
    assert one.merged(one) == one
    assert one.merged(two) == two.merged(one)
    assert one.merged(two).merged(three) == one.merged(two.merged(three))


def test_the_earliest_read_wins_when_two_devices_write_one_receipt(world, east, west):
    laptop = world.device("laptop", "Ada")
    sent, first_ms = west.user.send("Ada", "hi"), world.now_ms
    world.sync()
    east.user.read(sent)
    world.wait(10)
    laptop.user.read(sent)
    world.sync()
    assert west.engine.receipts_of(sent) == (Receipt("person-ada", "Ada", None, first_ms),)


def test_a_removed_receipt_is_put_back_only_while_its_message_is_live(world, east):
    message = east.drop()
    east.user.read(message)
    path = f"agents/receipts/{message}/person-ada.json"
    for span_ms, back in [(7 * DAY_MS, True), (1, False)]:
        world.wait(span_ms)
        east.disk.put(path, None)
        east.restart()
        assert (path in east.disk.files) is back


@pytest.mark.parametrize("occasion", ["walk", "hour"])
def test_a_damaged_receipt_waits_for_a_walk_or_the_hourly_refresh(world, east, occasion):
    message = east.drop()
    east.user.read(message)
    before = east.engine.receipts_of(message)
    east.disk.put(f"agents/receipts/{message}/person-ada.json", b'{"key"')
    assert not east.engine.receipts_of(message)
    if occasion == "walk":
        east.user.list()
    else:
        world.wait(3_600_000)
    assert east.engine.receipts_of(message) == before


def test_a_receipt_that_arrives_before_its_message_is_kept(world, east):
    absent = f"{world.now_ms}-zed-abc123"
    east.disk.put(f"agents/receipts/{absent}/k.json", Receipt("k", "Kay", 1).encode())
    east.user.list()
    assert east.engine.receipts_of(absent) == (Receipt("k", "Kay", 1),)


def test_wherever_a_read_crashes_no_mark_is_left_without_its_receipt(new_world):
    outcomes = set()
    for writes in count():
        east = new_world().device("east", "Ada")
        message = east.drop()
        east.disk.writes_left = writes
        try:
            east.user.read(message)
        except Crash:
            east.restart()
            outcomes.add((bool(east.engine.receipts_of(message)), east.user.list()[0].read))
        else:
            break
    assert outcomes == {(False, False), (True, False)}


@pytest.mark.parametrize(
    ("offsets_ms", "waits"), [((-1, 0), True), ((0, 1), False), ((-1,), False)]
)
def test_the_later_of_two_conflicting_receipts_is_put_back_only_after_an_hour(
    world, east, west, offsets_ms, waits
):
    sent = east.user.send("Bo", "hi")
    world.sync()
    west.user.read(sent)
    path = f"agents/receipts/{sent}/person-bo.json"
    written = west.stored(path)
    for number, offset_ms in enumerate(offsets_ms):
        west.put(f"{path}.conflict{number}", written | {"readAt": written["readAt"] + offset_ms})
    west.disk.put(path, None)
    west.user.list()
    assert (path not in west.disk.files) == waits
    world.wait(DAY_MS // 24)
    west.engine.tick()
    assert west.stored(path) == written


def test_receipts_past_the_limit_are_counted(east, west):
    sent = east.user.send("Bo", "hi")
    for number in range(258):
        receipt = Receipt(f"k{number}", "Kay", 1)
        east.disk.put(f"agents/receipts/{sent}/{receipt.key}.json", receipt.encode())
    assert (len(east.engine.receipts_of(sent)), east.engine.more_receipts_of(sent)) == (256, 2)
