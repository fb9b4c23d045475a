from collections.abc import Callable
from typing import Any

import pytest

from messages.service import Outbox, Refused, Send, Service, limits
from tests.messages.service.world import World

READ_ALL = {"type": "receipts.read", "data": {"up_to": "000"}}

CALLS: list[Callable[[Service, str, str], object]] = [
    lambda service, who, where: service.send(Send(who, where, "k", "hi")),
    lambda service, who, where: service.delete(who, where, "000"),
    lambda service, who, where: service.receipt(who, where, "000", "read"),
    lambda service, who, where: service.bulk(who, where, READ_ALL),
    lambda service, who, where: service.message(who, where, "000"),
    lambda service, who, where: service.message(who, where, "zzz"),
    lambda service, who, where: service.history(who, where),
    lambda service, who, where: service.receipts(who, where, "000"),
    lambda service, who, where: service.summary(who, where),
]


@pytest.mark.parametrize("call", CALLS)
def test_an_outsider_cannot_tell_a_conversation_from_none(
    world: World, call: Callable[[Service, str, str], object]
) -> None:
    world.send("team")
    world.service.remove_member("team", "bo")
    answers = set()
    for who, where in [("cy", "team"), ("bo", "team"), ("nobody", "team"), ("cy", "nowhere")]:
        with pytest.raises(Refused) as caught:
            call(world.service, who, where)
        answers.add(str(caught.value))
    assert answers == {"404 not_found: no such conversation"}


def test_a_custodian_sees_what_its_account_sees(world: World) -> None:
    world.send("team")
    service = world.service
    assert service.summaries("cy", viewing="bot") == service.summaries("bot")
    assert service.history("cy", "team", viewing="bot") == service.history("bot", "team")
    assert service.summary("cy", "team", viewing="bot").unread_count == 1
    with world.refuses(404, "not_found"):
        service.history("cy", "c", viewing="bot")


def test_a_custodian_marks_nothing(world: World) -> None:
    code = world.send("team")
    for kind in ("delivered", "read"):
        with world.refuses(403, "read_only_view"):
            world.service.receipt("cy", "team", code, kind, device="pc", viewing="bot")
    with world.refuses(403, "read_only_view"):
        world.service.bulk("cy", "team", READ_ALL, viewing="bot")


def test_only_its_custodian_looks_through_an_account(world: World) -> None:
    with world.refuses(404, "not_found"):
        world.service.summary("ada", "team", viewing="bot")


def test_setting_up_twice_is_harmless_but_differently_is_a_conflict(world: World) -> None:
    before = world.dump()
    world.service.add_account("bot", custodian="cy")
    world.service.create_conversation("c", ["bo", "ada"])
    world.service.add_member("team", "bo")
    world.service.remove_member("team", "cy")
    assert world.dump() == before
    with world.refuses(409, "conflict"):
        world.service.add_account("bot")
    with world.refuses(409, "conflict"):
        world.service.create_conversation("c", ["ada", "cy"])


def test_members_must_exist_and_only_a_group_changes(world: World) -> None:
    with world.refuses(404, "not_found"):
        world.service.create_conversation("new", ["ada", "nobody"])
    with world.refuses(422, "validation_error"):
        world.service.add_member("c", "cy")


def test_a_full_group_takes_nobody_more(world: World) -> None:
    crowd = [f"member{n}" for n in range(limits.MEMBERS_MAX)]
    for account in crowd:
        world.service.add_account(account)
    world.service.create_conversation("crowd", crowd, group=True)
    with world.refuses(422, "validation_error"):
        world.service.add_member("crowd", "ada")


JUNK: list[Any] = ["", "\ud800", "x" * 70_000, -1, 2**70, 1.5, True, b"ada", [[]], {}, object()]


def _with_one_argument_spoiled(service: Service, outbox: Outbox, x: Any) -> list[Callable[[], Any]]:
    return [
        lambda: service.add_account(x),
        lambda: service.add_account("new", custodian=x),
        lambda: service.create_conversation(x, ["ada"]),
        lambda: service.create_conversation("new", x),
        lambda: service.add_member(x, "cy"),
        lambda: service.remove_member("team", x),
        lambda: service.send(x),
        lambda: service.send(Send("ada", "c", x, "hi")),
        lambda: service.send(Send("ada", "c", "k", x)),
        lambda: service.send(Send("ada", "c", "k", "hi", x)),
        lambda: service.delete("ada", "c", x),
        lambda: service.receipt(x, "c", "000", "read"),
        lambda: service.receipt("bo", "c", "000", x),
        lambda: service.receipt("bo", "c", "000", "read", device=x),
        lambda: service.bulk("bo", "c", x),
        lambda: service.bulk("bo", "c", {**READ_ALL, "type": x}),
        lambda: service.bulk("bo", "c", {**READ_ALL, "data": x}),
        lambda: service.bulk("bo", "c", {**READ_ALL, "data": {"up_to": x}}),
        lambda: service.summary("bo", x),
        lambda: service.summaries("cy", viewing=x),
        lambda: service.history("bo", "c", before=x),
        lambda: service.history("bo", "c", limit=x),
        lambda: service.feed("bo", after=x),
        lambda: service.start_handoffs(limit=x),
        lambda: service.finish_handoff(x, accepted=True),
        lambda: outbox.queue(x, "hi"),
        lambda: outbox.queue("c", x),
        lambda: outbox.queue("c", "hi", key=x),
        lambda: outbox.queue("c", "hi", folds=x),
        lambda: outbox.retry(x),
        lambda: outbox.answer(x),
        lambda: outbox.finish_attempt(x, x),
    ]


@pytest.mark.parametrize("junk", JUNK, ids=range(len(JUNK)))
def test_bad_input_is_refused_and_changes_nothing(world: World, outbox: Outbox, junk: Any) -> None:
    world.send()
    before = world.dump()
    for call in _with_one_argument_spoiled(world.service, outbox, junk):
        with pytest.raises(Refused):
            call()
    assert (world.dump(), outbox.entries()) == (before, ())
