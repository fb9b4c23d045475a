from messages.service import Busy, State, pump_handoffs
from tests.messages.service.world import sqlite_steps, unchanged


def test_a_feed_orders_one_accounts_events_across_conversations(world, service):
    world.send("pair")
    world.mark("read", world.send("pair", by="bo"), by="ada")
    service.delete("cy", "team", world.send("team", by="cy"))
    assert [(e.id, e.type, e.conversation, e.message_id, e.body) for e in service.feed("bo")] == [
        (1, "message", "pair", "000", "hello"),
        (2, "message_status", "pair", "001", None),
        (3, "message", "team", "000", None),
        (4, "message_deleted", "team", "000", None),
    ]


def test_a_cursor_gives_the_same_page_again(world, service):
    for _ in range(5):
        world.send()
    page = service.feed("bo", after=2, limit=2)
    assert [event.id for event in page] == [3, 4]
    assert service.feed("bo", after=2, limit=2) == page
    assert service.feed("bo", after=5) == ()


def test_every_recipients_handoff_makes_a_message_delivered_and_never_read(world, service):
    code = world.send("team")
    world.hand_off("bo")
    assert world.status(code, "team") is State.SENT
    world.clock.now_ms += 1_000
    world.hand_off("ada", "bo", "cy")
    assert world.ticks_heard() == [(code, "delivered")]
    assert world.unread("team") == 1
    assert service.next_handoff_ms() is None


def test_one_recipients_handoff_and_anothers_receipt_do_not_add_up(world):
    code = world.send("team")
    world.hand_off("bo")
    assert world.mark("delivered", code, "team", by="cy").status is State.SENT


def test_a_handoff_after_reading_moves_nothing_back(world):
    code = world.send()
    world.mark("read", code)
    world.hand_off("ada", "bo")
    assert world.ticks_heard() == [(code, "read")]


def test_a_declined_handoff_backs_off_to_a_minute_and_never_gives_up(world, service):
    code, waits_s = world.send(), []
    for _ in range(30):
        world.hand_off()
        waits_s.append((service.next_handoff_ms() - world.clock()) / 1000)
        world.clock.now_ms = service.next_handoff_ms()
    assert waits_s == [1, 2, 4, 8, 16, 32] + [60] * 24
    world.hand_off("bo")
    assert world.status(code) is State.DELIVERED


def test_an_unanswered_handoff_comes_again_and_its_late_acceptance_counts_once(world, service):
    code = world.send()
    (first,) = service.start_handoffs()
    assert service.start_handoffs() == ()
    world.clock.now_ms += 10_000
    (second,) = service.start_handoffs()
    assert (second.event, second.number) == (first.event, 2)
    with unchanged(world.db):
        service.finish_handoff(first, accepted=False)
    service.finish_handoff(first, accepted=True)
    with unchanged(world.db):
        service.finish_handoff(second, accepted=True)
    assert world.status(code) is State.DELIVERED


def test_a_clock_set_back_strands_no_handoff(world, service):
    world.send()
    world.clock.now_ms -= 600_000
    assert service.next_handoff_ms() == world.clock()
    assert len(service.start_handoffs()) == 1


def test_pumping_a_slow_and_busy_transport_ends(world, service):
    def transport(handoff):
        world.clock.now_ms += 120_000
        raise Busy

    world.send("team")
    assert pump_handoffs(service, transport) == 0
    assert service.next_handoff_ms() is not None


def test_an_online_recipient_does_not_wait_behind_an_offline_ones_backlog(world, service):
    service.create_conversation("other", ["ada", "cy"])
    for conversation in ["pair"] * 200 + ["other"] * 50:
        world.clock.now_ms += 1
        world.send(conversation)
    offered = []

    def transport(handoff):
        offered.append(handoff.account)
        return handoff.account != "bo"

    assert pump_handoffs(service, transport) == 100
    last_for_cy = max(at for at, account in enumerate(offered) if account == "cy")
    assert offered[:last_for_cy].count("bo") == 1
    assert offered.count("bo") == 200


def test_a_page_of_handoffs_has_room_for_every_account(world, service):
    for conversation in ["pair"] * 20 + ["team"]:
        world.clock.now_ms += 1
        world.send(conversation)
    page = service.start_handoffs(limit=5)
    assert [(each.account, each.event.id) for each in page] == [
        *[("bo", 1), ("bo", 2), ("cy", 1)],
        *[("bo", 3), ("bo", 4)],
    ]


def test_slow_declines_for_one_account_do_not_end_the_pumping_for_another(world, service):
    def transport(handoff):
        world.clock.now_ms += 5_000
        return handoff.account != "bo"

    service.create_conversation("other", ["ada", "cy"])
    for conversation in ["pair"] + ["other"] * 300:
        world.send(conversation)
    assert pump_handoffs(service, transport) == 600


def test_taking_a_handoff_costs_the_same_however_many_are_due(world, service):
    def steps_with(count):
        for _ in range(count):
            world.send("team")
        return sqlite_steps(world.db, lambda: service.start_handoffs(limit=2))

    few = steps_with(5)
    assert steps_with(300) < 1.2 * few
