"""A send arrives, or its sender is shown that it did not."""

import pytest

HOUR_MS = 3_600_000


@pytest.fixture
def scout(world, west):
    scout = west.join("scout")
    world.sync()
    world.wait(5000)
    return scout


@pytest.fixture
def lost(world, east, west, scout):
    """Ada's message to a name that was given up before her roster knew."""
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    sent = east.user.send("scout", "hi")
    world.sync()
    return sent


def reasons(sender):
    return [each.reason for header in sender.list(sent=True) for each in header.undelivered]


def test_a_name_given_up_shows_as_undelivered_with_the_reason(east, scout, lost):
    assert not scout.list()
    assert reasons(east.user) == ["scout had become pilot"]
    assert [each.now_called for each in east.user.read(lost).undelivered] == ["pilot"]


def test_the_sender_is_told_once_even_across_a_restart(east, lost):
    (found,) = east.user.peek_undelivered()
    assert east.user.spend([found]) == [found]
    east.user.give_back([found])
    east.restart()
    assert east.user.peek_undelivered() == [found]
    east.user.spend([found])
    east.restart()
    assert not east.user.peek_undelivered()
    assert reasons(east.user) == ["scout had become pilot"]


def test_resend_reaches_the_new_name_once(world, east, scout, lost, refused):
    second = east.user.resend(lost)
    world.sync()
    assert [(m.id, m.to, m.body) for m in scout.list(with_body=True)] == [
        (second, ("pilot",), "hi")
    ]
    assert east.user.read(lost).undelivered[0].resent_as == second
    assert not east.user.peek_undelivered()
    with refused("already-resent"):
        east.user.resend(lost)
    with refused("not-undelivered"):
        east.user.resend(second)
    with refused("not-yours"):
        scout.resend(second)


def test_resend_leaves_out_those_who_have_it(world, east, west, scout):
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    sent = east.user.send(["Bo", "scout"], "hi")
    world.sync()
    assert east.user.read(east.user.resend(sent)).message.to == ("pilot",)


def test_mail_that_arrived_is_never_undelivered(world, east, west, scout):
    read, unread = east.user.send("scout", "one"), east.user.send("scout", "two")
    world.sync()
    scout.read(read)
    world.wait(5000)
    west.engine.rename("scout", "pilot")
    world.sync()
    assert reasons(east.user) == []
    west.engine.leave("scout")
    world.sync()
    assert reasons(east.user) == []
    assert not east.user.read(unread).undelivered


def test_a_recipient_that_left_before_it_landed(world, east, west, scout, refused):
    sent = east.user.send("scout", "hi")
    west.engine.leave("scout")
    world.sync()
    assert reasons(east.user) == ["scout had left"]
    with refused("unknown-name"):
        east.user.resend(sent)
    west.join("scout")
    world.sync()
    assert reasons(east.user) == []


def test_a_slow_clock_reaches_an_agent_that_has_just_joined(world, east, west):
    east.skew_ms = -HOUR_MS
    scout = west.join("scout")
    world.sync()
    sent = east.user.send("scout", "hi")
    world.sync()
    assert [(m.id, m.at_ms) for m in scout.list()] == [(sent, world.now_ms - HOUR_MS)]
    assert reasons(east.user) == []


def test_namesakes_of_one_account_see_each_others_posts(world, east, ids):
    north = world.device("north", "Ada")
    one, other = east.engine.join("h1", "helper"), north.engine.join("h2", "helper")
    first, second = one.post("one"), other.post("two")
    world.sync()
    assert (ids(one.read_chat().posts), ids(other.read_chat().posts)) == ([second], [first])


def test_an_agent_whose_clock_steps_back_is_not_told_of_its_own_mail(east, ids):
    scout = east.join("scout")
    east.skew_ms = -HOUR_MS
    sent = scout.send("*", "hi")
    scout.post("hi")
    assert not scout.notices()
    assert (scout.unread_count(), ids(scout.list(sent=True))) == (0, [sent])


def test_a_person_has_the_same_mail_on_every_device(world, east, west, ids):
    north = world.device("north", "Ada")
    east.engine.rename_person("Lovelace")
    world.sync()
    received, sent = west.user.send("Lovelace", "hi"), east.user.send("*", "hi")
    world.sync()
    assert (ids(north.user.list()), ids(north.user.list(sent=True))) == ([received], [sent])


def test_a_reply_from_a_slow_clock_follows_its_question_on_every_page(world, east, west, ids):
    cy = world.device("north", "Cy").user
    question = east.user.send("*", "Why?")
    world.sync()
    west.skew_ms = -HOUR_MS
    earlier = west.user.send("*", "Unrelated")
    reply = west.user.send("*", "Because.", question)
    west.skew_ms = -2 * HOUR_MS
    second_reply = west.user.send("*", "And so.", reply)
    world.wait(1)
    later = east.user.send("*", "Thanks")
    world.sync()
    in_order = [earlier, question, reply, second_reply, later]
    assert ids(cy.list()) == in_order
    assert [cy.list(after=each, limit=1)[0].id for each in in_order[:-1]] == in_order[1:]


def test_replies_that_answer_each_other_are_still_listed(world, east, ids):
    both = [f"{world.now_ms}-zed-00000{n}" for n in (1, 2)]
    for own, other in (both, both[::-1]):
        fields = {"from": "Zed", "kind": "person", "to": "*", "at": 1, "body": "", "replyTo": other}
        east.put(f"agents/messages/{own}.json", fields)
    assert sorted(ids(east.user.list())) == both


def test_a_notice_counts_as_arrival_after_its_engine_is_forgotten(world, east, west, scout):
    east.user.send("scout", "hi")
    world.sync()
    east.engine.forget("west")
    assert reasons(east.user) == []


def test_a_presence_file_of_format_1_settles_nothing(east):
    def publish(*names):
        there = [{"key": f"agent-{n}", "name": n, "kind": "agent", "account": "bo"} for n in names]
        east.put("agents/presence/old.json", {"engine": "old", "clock": 1, "participants": there})

    publish("scout", "smith")
    east.user.send("scout", "hi")
    publish("smith")
    assert reasons(east.user) == []
