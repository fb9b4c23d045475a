from random import Random

import pytest

from messages.service import State, codes
from tests.messages.service.world import World, bulk_body, sqlite_steps, unchanged


def test_bulk_marks_others_messages_up_to_and_including_the_code(world):
    sent = [world.send(by=by) for by in ("ada", "bo", "ada", "ada")]
    answer = world.bulk("read", sent[2])
    assert answer == {"updated": 2, "unread_count": 1, "last_read_message_id": sent[2]}
    assert [world.status(code) for code in sent] == ["read", "sent", "read", "sent"]
    with unchanged(world.db):
        assert world.bulk("read", sent[2]) == answer | {"updated": 0}


def test_bulk_delivery_reads_nothing_and_its_device_defaults_to_bulk(world, service):
    sent = [world.send(), world.send()]
    answer = world.bulk("delivered", sent[0])
    assert answer == {"updated": 1, "unread_count": 2, "last_read_message_id": None}
    service.bulk("bo", "pair", bulk_body("delivered", sent[1], device_id="watch"))
    assert [service.receipts("bo", "pair", code)[0].device for code in sent] == ["bulk", "watch"]


def test_bulk_skips_tombstones_and_marks_folded_messages(world, service):
    deleted, folded = world.send(), world.send()
    service.delete("ada", "pair", deleted)
    assert world.bulk("read", world.send(folds=(folded,)))["updated"] == 2
    assert [world.status(code) for code in (deleted, folded)] == ["sent", "read"]


def test_bulk_finds_an_unread_message_below_one_that_was_read(world):
    old, new = world.send(), world.send()
    world.mark("read", new)
    assert world.bulk("read", new)["updated"] == 1
    assert world.status(old) is State.READ


def test_a_backlog_counts_as_1000_and_is_marked_5000_at_a_time_newest_first(world):
    *_, last = (world.send() for _ in range(6_001))
    assert world.unread() == 1_000
    answer = world.bulk("read", last)
    assert answer == {"updated": 5_000, "unread_count": 1_000, "last_read_message_id": last}
    assert [world.status(codes.encode(seq)) for seq in (1_000, 1_001)] == ["sent", "read"]
    world.mark("read", "000")
    assert world.unread() == 1_000
    world.mark("read", "001")
    assert world.unread() == 999
    assert world.bulk("read", last) == answer | {"updated": 999, "unread_count": 0}


def mixed_past(world, random):
    for _ in range(30):
        sender, other = random.sample(["ada", "bo", "cy"], 2)
        code = world.send("team", by=sender)
        match random.choice(["delete", "fold", "delivered", "read", "leave it"]):
            case "delete":
                world.service.delete(sender, "team", code)
            case "fold":
                world.send("team", by=other, folds=(code,))
            case "delivered" | "read" as kind:
                world.mark(kind, code, "team", by=other)
    world.clock.now_ms += 1
    return world.service.history("bo", "team")


@pytest.mark.parametrize("kind", ["delivered", "read"])
@pytest.mark.parametrize("seed", range(5))
def test_bulk_stores_exactly_what_single_receipts_would(open_db, kind, seed):
    bulk, singles = World(open_db()), World(open_db())
    bulk.bulk(kind, mixed_past(bulk, Random(seed))[-1].id, "team")
    for message in reversed(mixed_past(singles, Random(seed))):
        if message.sender != "bo":
            singles.mark(kind, message.id, "team", device="bulk")
    assert list(bulk.db.iterdump()) == list(singles.db.iterdump())


def steps_of_summary_and_bulk(world):
    *_, last = (world.send() for _ in range(40))
    summary = sqlite_steps(world.db, lambda: world.service.summary("bo", "pair"))
    return summary + sqlite_steps(world.db, lambda: world.bulk("read", last))


@pytest.mark.parametrize("past", ["read", "own", "deleted"])
def test_a_longer_past_adds_no_work_to_a_summary_or_a_bulk_receipt(world, service, past):
    steps_of_summary_and_bulk(world)
    short = steps_of_summary_and_bulk(world)
    for _ in range(300):
        code = world.send(by="bo" if past == "own" else "ada")
        if past == "read":
            world.mark("read", code)
        elif past == "deleted":
            service.delete("ada", "pair", code)
    assert steps_of_summary_and_bulk(world) < short + 100


@pytest.mark.parametrize("kind", ["delivered", "read"])
def test_a_bulk_receipt_costs_the_same_for_each_message_however_many_it_marks(world, kind):
    def steps_each(count):
        newest = [world.send() for _ in range(count)][-1]
        return sqlite_steps(world.db, lambda: world.bulk(kind, newest)) / count

    assert steps_each(400) < 1.2 * steps_each(20)
