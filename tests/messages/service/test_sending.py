import pytest

from messages.service import Send, State, codes
from tests.messages.service.world import refused, unchanged

HELLO = Send("ada", "pair", "k", "hello")


def test_a_stored_message_is_sent_and_unread(world, service):
    message = service.send(HELLO)
    assert (message.id, message.sender, message.status) == ("000", "ada", State.SENT)
    assert message.sent_at_ms == world.clock()
    assert world.unread() == 1


@pytest.mark.parametrize("body", ["007", "a\0b\r\n", "🦉 e\u0301", "é" * 32 * 1024], ids=range(4))
def test_a_body_comes_back_exactly(service, body):
    service.send(Send("ada", "pair", "k", body))
    assert service.message("bo", "pair", "000").body == body


def test_a_repeated_send_returns_the_first_message(world, service):
    first = service.send(HELLO)
    world.clock.now_ms += 5
    with unchanged(world.db):
        assert service.send(HELLO) == first


@pytest.mark.parametrize(
    "other",
    [
        Send("ada", "pair", "k", "other"),
        Send("ada", "team", "k", "hello"),
        Send("ada", "pair", "k", "hello", ("000",)),
    ],
)
def test_a_key_cannot_be_used_for_other_content(world, service, other):
    service.send(HELLO)
    with refused(world.db, 409, "conflict"):
        service.send(other)


def test_each_account_has_its_own_keys(service):
    service.send(HELLO)
    assert service.send(Send("bo", "pair", "k", "hello")).id == "001"


def test_a_sender_who_has_left_still_learns_that_its_message_was_stored(service):
    request = Send("ada", "team", "k", "goodbye")
    first = service.send(request)
    service.remove_member("team", "ada")
    assert service.send(request) == first


def test_each_conversation_counts_its_own_codes(world):
    assert [world.send(each) for each in ("pair", "team", "pair")] == ["000", "000", "001"]


@pytest.mark.parametrize(
    ("seq", "code"), [(0, "000"), (35, "00z"), (36, "010"), (46_655, "zzz"), (46_656, "1000")]
)
def test_codes_are_base_36_and_grow_after_zzz(seq, code):
    assert (codes.encode(seq), codes.decode(code)) == (code, seq)


def test_history_pages_backwards_and_lists_oldest_first(world, service):
    sent = [world.send() for _ in range(5)]
    pages = [service.history("bo", "pair", before=end, limit=3) for end in (None, "002", "000")]
    assert [[message.id for message in page] for page in pages] == [sent[2:], sent[:2], []]


def test_a_tombstone_keeps_its_code_and_is_not_unread(world, service):
    code = world.send()
    tombstone = service.delete("ada", "pair", code)
    assert (tombstone.id, tombstone.body, tombstone.deleted) == (code, None, True)
    assert world.unread() == 0
    assert world.send() == "001"


def test_nothing_revives_or_marks_a_tombstone(world, service):
    code = service.send(HELLO).id
    tombstone = service.delete("ada", "pair", code)
    with unchanged(world.db):
        assert service.send(HELLO) == tombstone
        assert service.delete("ada", "pair", code) == tombstone
        assert world.mark("read", code) == tombstone


def test_only_its_sender_deletes_a_message(world, service):
    code = world.send()
    with refused(world.db, 403, "forbidden"):
        service.delete("bo", "pair", code)


def test_a_bundle_is_one_unread_message_in_place_of_those_it_folds(world, service):
    folds = tuple(world.send() for _ in range(100))
    bundle = world.send(folds=folds)
    assert service.message("bo", "pair", bundle).folds == folds
    assert {m.folded_into for m in service.history("bo", "pair", before=bundle)} == {bundle}
    assert world.unread() == 1


def test_deleting_a_bundle_unfolds_nothing(world, service):
    bundle = world.send(folds=(world.send(),))
    service.delete("ada", "pair", bundle)
    assert service.message("bo", "pair", "000").folded_into == bundle
    assert world.unread() == 0


@pytest.mark.parametrize(
    ("bad", "status", "code"),
    [("001", 409, "conflict"), ("002", 409, "conflict"), ("zzz", 404, "not_found")],
    ids=["deleted", "folded", "unknown"],
)
def test_a_refused_bundle_folds_nothing(world, service, bad, status, code):
    good, deleted, folded = world.send(), world.send(), world.send()
    service.delete("ada", "pair", deleted)
    world.send(folds=(folded,))
    with refused(world.db, status, code):
        world.send(folds=(good, bad))
