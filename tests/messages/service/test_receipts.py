import pytest

from messages.service import Receipt, State, Summary
from tests.messages.service.world import refused, unchanged


def test_a_message_goes_from_sent_to_delivered_to_read_with_an_event_for_each(world):
    code, start_ms = world.send(), world.clock()
    world.clock.now_ms += 1
    assert world.mark("delivered", code).status is State.DELIVERED
    assert world.unread() == 1
    world.clock.now_ms += 1
    read = world.mark("read", code)
    assert (read.delivered_at_ms, read.read_at_ms) == (start_ms + 1, start_ms + 2)
    assert world.ticks_heard() == [(code, "delivered"), (code, "read")]
    assert world.unread() == 0


def test_reading_records_delivery_too_with_one_event(world, service):
    code, now_ms = world.send(), world.clock()
    assert world.mark("read", code, device=None).delivered_at_ms == now_ms
    assert service.receipts("ada", "pair", code) == (Receipt("bo", None, now_ms, now_ms),)
    assert world.ticks_heard() == [(code, "read")]


@pytest.mark.parametrize(
    ("first", "second"), [("delivered", "delivered"), ("read", "read"), ("read", "delivered")]
)
def test_a_repeated_or_lesser_receipt_from_another_device_changes_nothing(world, first, second):
    code = world.send()
    marked = world.mark(first, code)
    world.clock.now_ms += 5
    with unchanged(world.db):
        assert world.mark(second, code, device="laptop") == marked


def test_fetching_changes_nothing(world, service):
    code = world.send()
    with unchanged(world.db):
        service.message("bo", "pair", code)
        service.history("bo", "pair")
        service.receipts("bo", "pair", code)
        service.summaries("bo")
        service.feed("bo")
    assert world.status(code) is State.SENT


def test_a_group_waits_for_its_slowest_recipient(world):
    code = world.send("team")
    steps = [("bo", "read"), ("cy", "delivered"), ("cy", "read")]
    statuses = [world.mark(kind, code, "team", by=by).status for by, kind in steps]
    assert statuses == ["sent", "delivered", "read"]


def test_only_the_sender_sees_other_recipients_receipts(world, service):
    code = world.send("team")
    assert [each.account for each in service.receipts("ada", "team", code)] == ["bo", "cy"]
    assert [each.account for each in service.receipts("cy", "team", code)] == ["cy"]


def test_a_late_joiner_sees_the_past_but_has_no_say_in_it(world, service):
    code = world.send("team")
    service.add_member("team", "kim")
    assert [message.id for message in service.history("kim", "team")] == [code]
    assert service.summary("kim", "team") == Summary("team", 0, None, None)
    assert world.mark("read", code, "team", by="kim").status is State.SENT
    assert service.summary("kim", "team") == Summary("team", 0, code, None)
    assert world.ticks_heard() == []
    world.mark("read", code, "team", by="bo")
    assert world.mark("read", code, "team", by="cy").status is State.READ


def test_a_late_joiners_bulk_receipt_reads_the_newest_live_message_from_others(world, service):
    _, newest, deleted = (world.send("team", by=by) for by in ("cy", "bo", "ada"))
    service.delete("ada", "team", deleted)
    service.add_member("team", "kim")
    own, _ = world.send("team", by="kim"), world.send("team")
    with unchanged(world.db):
        world.bulk("delivered", own, "team", by="kim")
        world.mark("read", deleted, "team", by="kim")
    answer = world.bulk("read", own, "team", by="kim")
    assert answer == {"updated": 0, "unread_count": 1, "last_read_message_id": newest}


def test_a_leaver_holds_up_earlier_messages_only_and_can_return_to_read_them(world, service):
    before = world.send("team")
    service.remove_member("team", "cy")
    after = world.send("team")
    world.bulk("read", after, "team")
    assert [world.status(code, "team") for code in (before, after)] == ["sent", "read"]
    with refused(world.db, 404, "not_found"):
        world.mark("read", before, "team", by="cy")
    service.add_member("team", "cy")
    assert world.unread("team", by="cy") == 1
    assert world.mark("read", before, "team", by="cy").status is State.READ


def test_a_message_without_recipients_stays_sent(world, service):
    service.create_conversation("notes", ["ada"])
    code = world.send("notes")
    world.hand_off("ada")
    assert world.status(code, "notes") is State.SENT


def test_a_summary_names_the_newest_message_read_whatever_the_order(world, service):
    old, _, new = world.send(), world.send(), world.send()
    world.mark("read", new)
    world.mark("read", old)
    assert service.summary("bo", "pair") == Summary("pair", 1, new, None)


def test_a_summary_shows_the_ticks_of_ones_own_newest_message(world, service):
    world.mark("read", world.send())
    world.mark("delivered", world.send())
    world.send(by="bo")
    assert service.summaries("ada") == (
        Summary("pair", 1, None, State.DELIVERED),
        Summary("team", 0, None, None),
    )


def test_a_summary_keeps_showing_the_ticks_of_a_message_that_was_deleted(world, service):
    world.mark("read", world.send())
    service.delete("ada", "pair", world.send())
    assert service.summary("ada", "pair").last_message_status is State.SENT
