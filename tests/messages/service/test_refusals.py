import pytest

from messages.service import Send, codes, limits
from tests.messages.service.world import bulk_body, refused, unchanged

FETCHES = {
    "message": lambda s, who, where, **view: s.message(who, where, "000", **view),
    "history": lambda s, who, where, **view: s.history(who, where, **view),
    "receipts": lambda s, who, where, **view: s.receipts(who, where, "000", **view),
    "summary": lambda s, who, where, **view: s.summary(who, where, **view),
}
MARKS = {
    "receipt": lambda s, who, where, **view: s.receipt(who, where, "000", "read", **view),
    "bulk": lambda s, who, where, **view: s.bulk(who, where, bulk_body("read", "000"), **view),
}
WRITES = {
    "send": lambda s, who, where: s.send(Send(who, where, "k", "hello")),
    "delete": lambda s, who, where: s.delete(who, where, "000"),
}
INVALID = {
    "own message": lambda s: s.receipt("ada", "pair", "000", "read"),
    "no device": lambda s: s.receipt("bo", "pair", "000", "delivered"),
    "unknown kind": lambda s: s.receipt("bo", "pair", "000", "sent"),
    "code as a number": lambda s: s.message("bo", "pair", 0),
    "bulk as a list": lambda s: s.bulk("bo", "pair", []),
    "bulk without data": lambda s: s.bulk("bo", "pair", {"type": "receipts.read"}),
    "bulk of unknown type": lambda s: s.bulk("bo", "pair", bulk_body("unread", "000")),
    "bulk without a code": lambda s: s.bulk("bo", "pair", bulk_body("read", None)),
    "send as a dict": lambda s: s.send({"body": "hello"}),
    "empty body": lambda s: s.send(Send("ada", "pair", "k", "")),
    "lone surrogate": lambda s: s.send(Send("ada", "pair", "k", "\ud800")),
    "long key": lambda s: s.send(Send("ada", "pair", "k" * 129, "hello")),
    "fold twice": lambda s: s.send(Send("ada", "pair", "k", "hello", ("000", "000"))),
    "101 folds": lambda s: s.send(Send("ada", "pair", "k", "x", [*map(codes.encode, range(101))])),
    "control character": lambda s: s.add_account("a\nb"),
    "members as text": lambda s: s.create_conversation("new", "ada"),
    "joining a pair": lambda s: s.add_member("pair", "cy"),
    "leaving a pair": lambda s: s.remove_member("pair", "bo"),
    "empty page": lambda s: s.history("bo", "pair", limit=0),
    "long page": lambda s: s.feed("bo", limit=1_001),
    "huge cursor": lambda s: s.feed("bo", after=2**63),
    "ward of no name": lambda s: s.ward_in("\ud800", "pair"),
    "address of no name": lambda s: s.address_of("bo", None),
    "no handoff": lambda s: s.finish_handoff(None, accepted=True),
}


def each(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


@pytest.fixture(autouse=True)
def one_message(world):
    world.send()


@each(FETCHES | MARKS | WRITES)
def test_an_outsider_cannot_tell_whether_a_conversation_exists(world, service, call):
    with refused(world.db, 404, "not_found") as real:
        call(service, "cy", "pair")
    with refused(world.db, 404, "not_found") as imagined:
        call(service, "cy", "nowhere")
    assert str(real.value) == str(imagined.value)


def test_an_outsiders_feed_and_summaries_show_nothing_of_a_conversation(service):
    assert service.feed("cy") == ()
    assert [summary.conversation for summary in service.summaries("cy")] == ["team"]


@each(FETCHES)
def test_a_custodian_sees_what_its_ward_sees_and_leaves_no_trace(world, service, call):
    with unchanged(world.db):
        assert call(service, "kim", "pair", viewing="bo") == call(service, "bo", "pair")


def test_a_custodian_lists_its_wards_conversations_apart_from_its_own(service):
    assert service.summaries("kim", viewing="bo") == service.summaries("bo")
    assert service.summaries("kim") == ()


@each(MARKS)
def test_a_custodian_cannot_mark(world, service, call):
    with refused(world.db, 403, "read_only_view"):
        call(service, "kim", "pair", viewing="bo")


@each(FETCHES | MARKS)
def test_nobody_else_looks_through_an_account(world, service, call):
    with refused(world.db, 404, "not_found"):
        call(service, "ada", "pair", viewing="bo")


@pytest.mark.parametrize("code", ["001", "0", "0000", "00A", "-01", "z" * 40])
def test_an_unknown_code_is_not_found(world, code):
    with refused(world.db, 404, "not_found"):
        world.mark("read", code)
    with refused(world.db, 404, "not_found"):
        world.bulk("read", code)


@each(INVALID)
def test_bad_input_is_a_validation_error(world, service, call):
    with refused(world.db, 422, "validation_error"):
        call(service)


@pytest.mark.parametrize("token", [None, b"dm_", "\ud800"])
def test_anything_but_a_token_is_unauthorized(world, service, token):
    with refused(world.db, 401, "unauthorized"):
        service.authenticate(token)


def test_a_body_is_measured_in_bytes(world, service):
    with refused(world.db, 413, "too_large"):
        service.send(Send("ada", "pair", "k", "é" * 32 * 1024 + "!"))


def test_setting_up_can_be_repeated_but_not_contradicted(world, service):
    with unchanged(world.db):
        service.add_account("bo", custodian="kim")
        service.create_conversation("pair", ["bo", "ada"])
        service.add_member("team", "cy")
        service.remove_member("team", "kim")
    with refused(world.db, 409, "conflict"):
        service.add_account("bo")
    with refused(world.db, 409, "conflict"):
        service.create_conversation("pair", ["ada", "cy"])


def test_an_unknown_member_refuses_the_whole_conversation(world, service):
    with refused(world.db, 404, "not_found"):
        service.create_conversation("new", ["ada", "nobody"])


def test_a_full_group_takes_nobody_more(world, service, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS_MAX", 3)
    with refused(world.db, 422, "validation_error"):
        service.add_member("team", "kim")
