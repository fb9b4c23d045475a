"""Undelivered mail, `resend` and `why`, through the command and MCP."""

import time

import anyio
import pytest

from messages.real import open_folder
from tests.messages.real.devices import Device, carry, tree
from tests.messages.real.test_mcp import call, connect


@pytest.fixture
def far(tmp_path, ada):
    """A device whose agent scout became pilot an hour ago, which Ada's has not yet heard."""
    device = Device(tmp_path / "far", tmp_path / "far-state", "Bo")
    device.world.mkdir()

    def hours_ago(hours):
        now_ms = round((time.time() - hours * 3600) * 1000)
        return open_folder(device.world, state=device.state, person="Bo", clock=lambda: now_ms)

    hours_ago(2).agent("scout")
    carry(device.world, ada.world)
    engine = hours_ago(1)
    engine.rename(engine.agent("scout").me().key.removeprefix("agent-"), "pilot")
    return device


def test_list_shows_it_and_resend_delivers_it(ada, far):
    sent = ada.ask("send", "scout", "hello")["id"]
    carry(far.world, ada.world)
    assert "undelivered (scout had become pilot)" in ada.run("list", "--sent").out
    second = ada.ask("resend", sent[-6:])["id"]
    carry(ada.world, far.world)
    assert far.ids("list", "--as", "pilot") == [second]
    assert second in ada.run("list", "--sent", "--to", "scout").out


def test_a_sending_agent_hears_of_it_on_its_next_command(ada, far):
    ada.ask("init", "--as", "clerk")
    ada.ask("send", "scout", "hello", "--as", "clerk")
    carry(far.world, ada.world)
    for _ in range(2):  # A script that waits for the agent is woken, and uses nothing up.
        assert "not delivered" in ada.run("wait", "--as", "clerk", "--timeout", "30").out
    heard = [ada.run("who", "--as", "clerk").err for _ in range(2)]
    assert ["scout had become pilot" in each for each in heard] == [True, False]


def test_a_sending_agent_hears_of_it_on_its_next_tool_call(ada, far):
    async def session():
        async with connect(ada, "clerk") as client:
            sent = (await call(client, "send", to="scout", body="hello"))[0]["id"]
            carry(far.world, ada.world)
            _, (notice,) = await call(client, "wait", timeout=30)
            assert sent in notice and "scout had become pilot" in notice
            page, notices = await call(client, "list", sent=True)
            assert not notices
            assert page["messages"][0]["undelivered"][0]["reason"] == "scout had become pilot"
            answer, _ = await call(client, "resend", id=sent)
            assert [each["name"] for each in answer["recipients"]] == ["pilot"]

    anyio.run(session)


def test_why_changes_nothing(tmp_path, ada, far):
    sent = ada.ask("send", "scout", "hello")["id"]
    carry(far.world, ada.world)
    carry(ada.world, far.world)
    before = tree(tmp_path)
    for device in (ada, far):  # The presence file of `far` is an hour old, and so due.
        assert "scout had become pilot" in device.run("why", sent[-6:]).out
    assert tree(tmp_path) == before


def test_resend_does_not_first_advise_a_resend(ada, far):
    sent = ada.ask("send", "scout", "hello")["id"]
    carry(far.world, ada.world)
    outcome = ada.run("resend", sent)
    assert (outcome.status, "not delivered" in outcome.err) == (0, False)


def test_why_changes_nothing_after_a_kill_and_a_move(tmp_path, ada):
    ada.ask("init", "--as", "scout")
    sent = ada.ask("send", "scout", "hello")["id"]
    assert "Watching" in ada.start("watch", "--as", "scout").stderr.readline()
    ada.end_processes()
    moved = Device(ada.world.rename(tmp_path / "moved"), ada.state, "Ada")
    before = tree(tmp_path)
    assert moved.ask("why", sent)["state"] == "here"
    assert tree(tmp_path) == before
