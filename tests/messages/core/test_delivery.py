"""A send arrives, or its sender is shown that it did not."""

from unittest.mock import Mock

import pytest

HOUR_MS = 3_600_000


def test_a_name_given_up_shows_as_undelivered_with_the_reason(east, scout, lost, reasons):
    assert not scout.list()
    assert reasons(east.user) == ["scout had become pilot"]
    assert [each.now_called for each in east.user.read(lost).undelivered] == ["pilot"]


def test_the_sender_is_told_once_even_across_a_restart(east, lost, reasons):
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


def test_mail_that_arrived_is_never_undelivered(world, east, west, scout, reasons):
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


def test_a_recipient_that_left_before_it_landed(world, east, west, scout, refused, reasons):
    sent = east.user.send("scout", "hi")
    west.engine.leave("scout")
    world.sync()
    assert reasons(east.user) == ["scout had left"]
    with refused("unknown-name"):
        east.user.resend(sent)
    west.join("scout")
    world.sync()
    assert reasons(east.user) == []


def test_a_slow_clock_reaches_an_agent_that_has_just_joined(world, east, west, reasons):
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


def test_a_notice_counts_as_arrival_after_its_engine_is_forgotten(
    world, east, west, scout, reasons
):
    east.user.send("scout", "hi")
    world.sync()
    east.engine.forget("west")
    assert reasons(east.user) == []


def test_a_presence_file_of_format_1_settles_nothing(east, reasons):
    def publish(*names):
        there = [{"key": f"agent-{n}", "name": n, "kind": "agent", "account": "bo"} for n in names]
        east.put("agents/presence/old.json", {"engine": "old", "clock": 1, "participants": there})

    publish("scout", "smith")
    east.user.send("scout", "hi")
    publish("smith")
    assert reasons(east.user) == []


def test_mail_that_was_read_is_not_undelivered_while_its_receipt_lags(
    world, east, west, scout, reasons
):
    east.user.send("scout", "hi")
    world.sync()
    west.engine.leave("scout")
    read = east.user.send("scout", "again")
    world.sync()
    west.join("scout").read(read)
    west.engine.leave("scout")
    east.disk.put("agents/presence/west.json", west.disk.files["agents/presence/west.json"])
    assert not east.engine.receipts_of(read)
    assert reasons(east.user) == []


def test_mail_cut_from_a_leavers_list_is_not_undelivered(world, east, west, scout, monkeypatch):
    monkeypatch.setattr("messages.residents._ARRIVED_MAX", 2)
    west.restart()
    for _ in range(3):
        east.user.send("scout", "arrives")
        world.sync()
        world.wait(1)
    west.engine.leave("scout")
    late = east.user.send("scout", "too late")
    world.sync()
    assert [each.id for each in east.user.peek_undelivered()] == [late]


def test_a_forgotten_device_is_the_reason(east, scout, reasons):
    east.user.send("scout", "hi")
    east.engine.forget("west")
    assert reasons(east.user) == ["scout's device was forgotten before any receipt came"]


@pytest.mark.parametrize("skew_ms", [0, -HOUR_MS])
def test_messages_with_one_stamp_keep_their_order(world, east, scout, ids, skew_ms):
    east.skew_ms, sent = skew_ms, []
    for _ in range(12):
        sent.append(east.user.send("scout", "hi"))
        if skew_ms:
            world.wait(1000)
            east.restart()
    world.sync()
    assert len({each[:13] for each in sent}) == 1
    assert ids(scout.list()) == sent


def test_a_notice_of_a_reply_follows_that_of_its_question(world, east, ids):
    scout = east.join("scout")
    question = east.drop()
    reply = east.drop(stamp_ms=world.now_ms - 5000, replyTo=question)
    assert ids(scout.notices()) == [question, reply]


def test_resend_refuses_while_the_second_message_would_miss_too(world, east, west, scout, refused):
    east.skew_ms = -48 * HOUR_MS
    assert not east.user.peek_undelivered()
    sent = east.user.send("scout", "hi")
    assert [each.id for each in east.user.peek_undelivered()] == [sent]
    with refused("clock-behind"):
        east.user.resend(sent)
    east.skew_ms = 0
    second = east.user.resend(sent)
    world.sync()
    assert [each.id for each in scout.list()] == [second]


def test_a_reader_is_told_why_mail_to_its_old_name_is_not_its_own(scout, lost, refused):
    with refused("not-yours") as caught:
        scout.read(lost)
    assert "dated when you did not go by that name" in str(caught.value)


def test_a_later_run_reads_no_sent_record_until_the_devices_change(world, east, west, scout):
    def records_read():
        east.restart(announcing=False)
        east.disk.reads.clear()
        found = east.user.peek_undelivered()
        return len(found), sum("/sent/" in path for path in east.disk.reads)

    east.user.send("scout", "one")
    assert [records_read(), records_read()] == [(0, 1), (0, 0)]
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    east.user.send("scout", "two")
    assert records_read() == (0, 0)
    world.sync()
    assert [records_read(), records_read()] == [(1, 2), (1, 2)]


def test_a_recipient_that_came_and_went_between_two_checks(world, east, west):
    assert not east.user.peek_undelivered()
    west.join("scout")
    world.sync()
    sent = east.user.send("scout", "hi")
    west.engine.leave("scout")
    world.sync()
    (found,) = east.user.peek_undelivered()
    east.user.spend([found])
    assert (found.id, east.user.peek_undelivered()) == (sent, ())
    east.user.give_back([found])
    assert east.user.peek_undelivered() == [found]


@pytest.mark.parametrize("different_names", [2, 100])
def test_many_renames_keep_the_presence_file_short_and_raise_no_false_alarm(
    world, east, west, scout, different_names, monkeypatch, reasons
):
    monkeypatch.setattr("messages.residents._PERIODS_MAX", 64)
    east.user.send("scout", "hi")
    for number in range(100):
        world.wait(5000)
        west.engine.rename("scout", f"name {number % different_names}")
    world.sync()
    assert len(west.stored("agents/presence/west.json")["periods"]["agent-scout"]) <= 32
    assert reasons(east.user) == []


def test_nothing_is_said_while_one_of_the_recipients_devices_is_unknown(world, east, west, reasons):
    world.device("zenith", "Bo")
    world.sync()
    west.engine.rename_person("Bob")
    west.user.list()
    world.wait(5000)
    east.user.send("Bo", "hi")
    world.sync()
    east.disk.remove("agents/presence/zenith.json")
    assert reasons(east.user) == []


@pytest.mark.parametrize("writes_fail", [False, True])
def test_mail_read_under_another_devices_name_has_arrived(
    world, east, west, reasons, monkeypatch, writes_fail
):
    north = world.device("north", "Bo")
    west.engine.rename_person("Bob")
    world.wait(10_000)
    world.sync()
    west.skew_ms = -5000
    sent = east.user.send("Bob", "hi")
    world.sync()
    if writes_fail:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
            patch.setattr("messages.device.Device.update", Mock(side_effect=OSError("full")))
            north.user.read(sent)
        assert north.user.unread_count() == 1
    north.user.read(sent)
    west.engine.rename_person("Rob")
    west.user.list()
    for device in (north, west):
        path = f"agents/presence/{device.name}.json"
        east.disk.put(path, device.disk.files[path])
    assert reasons(east.user) == []


WEST = "agents/presence/west.json"


def test_a_presence_file_that_is_merely_absent_settles_nothing(east, scout, reasons):
    east.user.send("scout", "hi")
    east.disk.put(WEST, None)
    assert reasons(east.user) == []


def test_every_device_learns_that_one_was_forgotten_until_it_returns(
    world, east, west, scout, reasons
):
    north = world.device("north", "Cy")
    east.user.send("scout", "hi")
    north.engine.forget("west")
    east.disk.put(WEST, None)
    east.disk.put("agents/presence/north.json", north.disk.files["agents/presence/north.json"])
    assert reasons(east.user) == ["scout's device was forgotten before any receipt came"]
    world.sync()
    assert "forgotten" not in east.stored("agents/presence/north.json")


@pytest.mark.parametrize("trouble", ["file", "slow clock", "fast clock"])
def test_the_sender_is_told_even_if_the_message_was_hidden_at_one_check(east, lost, trouble):
    path, skews_ms = f"agents/messages/{lost}.json", {"slow clock": -48, "fast clock": 200}
    data, east.skew_ms = east.disk.files[path], skews_ms.get(trouble, 0) * HOUR_MS
    east.disk.put(path, None if trouble == "file" else data)
    assert not east.user.peek_undelivered()
    east.disk.put(path, data)
    east.skew_ms = 0
    assert [each.id for each in east.user.peek_undelivered()] == [lost]


def test_a_resend_that_cannot_be_noted_still_gives_its_id(world, east, scout, lost, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full.")

    monkeypatch.setattr("messages.sent.SentRecords.save", fail)
    second = east.user.resend(lost)
    world.sync()
    assert [each.id for each in scout.list()] == [second]


def test_a_running_engine_takes_up_a_rename_of_its_person_by_another_process(
    world, east, west, ids
):
    running = east.user
    east.restart(announcing=False)
    east.engine.rename_person("Ann")
    world.sync()
    sent = west.user.send("Ann", "hi")
    world.sync()
    assert (running.me().name, ids(running.list())) == ("Ann", [sent])


def test_mail_to_a_forgotten_device_is_not_said_to_be_surely_lost(east, scout):
    sent = east.user.send("scout", "hi")
    east.engine.forget("west")
    [told] = east.user.peek_undelivered()
    assert "may not have been delivered" in str(told)
    [outcome] = [each for each in east.engine.why(sent).outcomes if each.name == "scout"]
    assert (outcome.state, outcome.reason) == ("no-receipt", told.reason)


def test_a_name_taken_on_a_fast_clock_gets_no_promise_that_resend_will_do(world, east, west):
    west.skew_ms = 48 * HOUR_MS
    west.join("scout")
    world.sync()
    east.user.send("scout", "hi")
    [told] = east.user.peek_undelivered()
    assert "A clock may be wrong" in str(told)
