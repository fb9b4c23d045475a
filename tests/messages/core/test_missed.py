"""A person's undelivered mail shows on their other devices too."""

import pytest

from messages import Participant

HOUR_MS = 3_600_000


def test_a_persons_other_device_shows_what_the_sending_one_has_found(
    world, east, scout, lost, reasons
):
    north = world.device("north", "Ada")
    world.sync()
    world.sync()
    assert reasons(north.user) == ["scout had become pilot"]
    second = north.user.resend(lost)
    world.sync()
    assert [each.id for each in scout.list()] == [second]


def test_it_still_shows_there_once_the_sending_device_is_forgotten(world, lost, reasons):
    north = world.device("north", "Ada")
    world.sync()
    world.sync()
    north.engine.forget("east")
    assert reasons(north.user) == ["scout had become pilot"]


def test_it_shows_there_although_somebody_else_has_signed_in(world, east, west, scout, reasons):
    north = world.device("north", "Ada")
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    east.user.send("scout", "hi")
    east.person = Participant.person("Cy")
    east.restart()
    world.sync()
    world.sync()
    assert reasons(north.user) == ["scout had become pilot"]


def test_read_mail_to_a_forgotten_device_does_not_crowd_it_out(
    world, east, lost, monkeypatch, reasons
):
    monkeypatch.setattr("messages.residents._MISSED_MAX", 1)
    north, south = world.device("north", "Ada"), world.device("south", "Di")
    world.sync()
    world.wait(5000)
    sent = east.user.send("Di", "hi")
    world.sync()
    south.user.read(sent)
    world.sync()
    east.engine.forget("south")
    assert list(east.stored("agents/presence/east.json")["missed"]) == [lost]
    assert reasons(north.user) == ["scout had become pilot"]


def test_a_later_run_publishes_without_reading_the_sent_records(world, east, lost):
    world.device("north", "Ada")
    world.sync()
    world.sync()
    east.disk.reads.clear()
    east.restart()
    assert not [path for path in east.disk.reads if path.startswith("local/agents/sent/")]


@pytest.mark.parametrize("missed", [[], {"x": 1}, {"x": {"scout": ["one"]}}])
def test_a_damaged_list_of_missed_mail_costs_no_names(east, missed):
    there = [{"key": "agent-far", "name": "far", "kind": "agent", "account": "cy"}]
    fields = {"engine": "far", "clock": 1, "participants": there, "missed": missed}
    east.put("agents/presence/far.json", fields)
    assert east.engine.resolve("far") == ("far",)


def test_why_on_the_other_device_names_the_recipient_that_left(world, east, west, scout):
    north = world.device("north", "Ada")
    world.sync()
    west.engine.leave("scout")
    world.wait(5000)
    sent = east.user.send("scout", "hi")
    world.sync()
    world.sync()
    [left] = [each for each in north.engine.why(sent).outcomes if each.name == "scout"]
    assert left.reason == "it was not delivered: scout had left"


def test_a_send_that_misses_at_once_is_published_although_no_device_changes(
    world, east, west, reasons
):
    north = world.device("north", "Ada")
    west.skew_ms = 48 * HOUR_MS
    west.join("scout")
    world.sync()
    world.sync()
    east.user.send("scout", "hi")
    east.engine.tick()
    world.sync()
    assert reasons(north.user) == ["it is dated when scout did not go by that name"]


def test_a_persons_other_device_raises_no_alarm_while_its_roster_lags(
    world, east, west, scout, reasons
):
    north = world.device("north", "Ada")
    west.engine.rename("scout", "pilot")
    world.sync()
    world.wait(5000)
    east.join("scout")
    sent = east.user.send("scout", "hi")
    path = f"agents/messages/{sent}.json"
    north.put(path, east.stored(path))
    assert len(north.user.list(sent=True)) == 1
    assert reasons(north.user) == []
    [pilot] = [each for each in north.engine.why(sent).outcomes if each.name == "pilot"]
    assert pilot.reason.startswith("if pilot was meant")
