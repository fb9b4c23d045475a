from messages.service import Receipt, State, Summary
from tests.messages.service.world import Clock, World


def test_a_message_goes_from_sent_to_delivered_to_read(world: World, clock: Clock) -> None:
    start_ms, code = clock(), world.send()
    seen = [world.service.summary("ada", "c").last_message_status]
    clock.sleep(1)
    world.hand_off("bo")
    seen.append(world.service.summary("ada", "c").last_message_status)
    clock.sleep(1)
    message = world.service.receipt("bo", "c", code, "read")
    seen.append(world.service.summary("ada", "c").last_message_status)
    assert seen == [State.SENT, State.DELIVERED, State.READ]
    assert (message.delivered_at_ms, message.read_at_ms) == (start_ms + 1000, start_ms + 2000)
    assert world.heard() == [(code, State.DELIVERED), (code, State.READ)]


def test_read_implies_delivered_with_a_single_event(world: World, clock: Clock) -> None:
    code = world.send()
    message = world.service.receipt("bo", "c", code, "read")
    world.hand_off("bo")
    assert message.delivered_at_ms == message.read_at_ms == clock()
    assert world.heard() == [(code, State.READ)]


def test_one_device_is_enough_and_it_must_be_named(world: World, clock: Clock) -> None:
    code = world.send()
    with world.refuses(422, "validation_error"):
        world.service.receipt("bo", "c", code, "delivered")
    assert world.service.receipt("bo", "c", code, "delivered", device="pc").status == "delivered"
    assert world.service.receipts("ada", "c", code) == (Receipt("bo", "pc", clock(), None),)
    assert world.unread() == 1


def test_later_receipts_change_nothing(world: World, clock: Clock) -> None:
    code = world.send()
    world.service.receipt("bo", "c", code, "read", device="phone")
    before = world.dump()
    clock.sleep(1)
    for kind in ("delivered", "read"):
        world.service.receipt("bo", "c", code, kind, device="laptop")
    assert world.dump() == before


def test_a_receipt_for_ones_own_message_is_refused(world: World) -> None:
    code = world.send()
    with world.refuses(422, "validation_error"):
        world.service.receipt("ada", "c", code, "read")


def test_fetching_marks_nothing(world: World) -> None:
    code = world.send()
    before = world.dump()
    world.service.message("bo", "c", code)
    world.service.history("bo", "c")
    world.service.receipts("bo", "c", code)
    world.service.summaries("bo")
    world.service.feed("bo")
    assert world.dump() == before


def test_a_group_waits_for_every_recipient(world: World, clock: Clock) -> None:
    code = world.send("team")
    world.hand_off("bo")
    assert world.status(code, "team") is State.SENT
    clock.sleep(1)
    world.hand_off("bot")
    assert world.service.receipt("bo", "team", code, "read").status is State.DELIVERED
    assert world.service.receipt("bot", "team", code, "read").status is State.READ


def test_handoffs_and_acknowledgements_do_not_mix(world: World) -> None:
    code = world.send("team")
    world.hand_off("bo")
    assert world.service.receipt("bot", "team", code, "read").status is State.SENT
    assert world.service.receipt("bo", "team", code, "delivered", device="pc").status == "delivered"


def test_a_late_joiner_reads_history_and_holds_up_nothing(world: World) -> None:
    code = world.send("team")
    world.service.add_member("team", "cy")
    assert [message.id for message in world.service.history("cy", "team")] == [code]
    assert world.service.summary("cy", "team") == Summary("team", 0, None, None)
    world.service.receipt("bo", "team", code, "read")
    assert world.service.receipt("cy", "team", code, "read").status is State.SENT
    assert world.service.receipt("bot", "team", code, "read").status is State.READ


def test_someone_who_leaves_stays_a_recipient_of_what_came_before(world: World) -> None:
    before = world.send("team")
    world.service.remove_member("team", "bot")
    after = world.send("team")
    world.bulk(after, to="team")
    assert (world.status(before, "team"), world.status(after, "team")) == ("sent", "read")
    world.service.add_member("team", "bot")
    assert world.unread("team", "bot") == 1
    assert world.bulk(after, to="team", by="bot")["updated"] == 1
    assert world.status(before, "team") is State.READ


def test_a_message_to_nobody_stays_sent(world: World) -> None:
    world.service.create_conversation("notes", ["ada"], group=True)
    code = world.send("notes")
    world.service.add_member("notes", "bo")
    assert world.service.receipt("bo", "notes", code, "read").status is State.SENT


def test_a_receipt_for_a_tombstone_changes_nothing(world: World) -> None:
    code = world.service.delete("ada", "c", world.send()).id
    before = world.dump()
    world.service.receipt("bo", "c", code, "read")
    assert world.dump() == before


def test_a_summary_names_the_newest_message_read_not_the_latest_receipt(world: World) -> None:
    old, _, new = world.send(), world.send(), world.send()
    world.send(by="bo")
    for code in (new, old):
        world.service.receipt("bo", "c", code, "read")
    assert world.service.summaries("bo") == (
        Summary("c", 1, new, State.SENT),
        Summary("team", 0, None, None),
    )


def test_a_recipient_sees_only_its_own_receipt(world: World) -> None:
    code = world.send("team")
    assert [r.account for r in world.service.receipts("bo", "team", code)] == ["bo"]
    assert [r.account for r in world.service.receipts("ada", "team", code)] == ["bo", "bot"]


def test_the_feed_is_one_order_across_conversations_read_by_cursor(world: World) -> None:
    for conversation in ("team", "c", "team"):
        world.send(conversation)
    first = world.service.feed("bo", limit=2)
    rest = world.service.feed("bo", after=first[-1].id)
    assert [(e.id, e.conversation) for e in first + rest] == [(1, "team"), (2, "c"), (3, "team")]
    assert world.service.feed("bo", limit=2) == first
    assert [event.id for event in world.service.feed("bot")] == [1, 2]
