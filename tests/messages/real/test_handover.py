"""Marks, receipts and notices are spent only for what was handed over."""

import json
import os
import subprocess
from unittest.mock import patch

import pytest

from messages.cli.terminal import OutputFailed
from tests.messages.real.devices import PATIENCE_S, Device, eventually


class BareClient:
    """It can cancel a call at any moment, and stop reading."""

    def __init__(self, device):
        self.server = device.start("mcp", "--as", "scout")
        hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.tell(id=0, method="initialize", params={"protocolVersion": "2025-06-18", **hello})
        self.answer(0)
        self.tell(method="notifications/initialized")

    def tell(self, **fields):
        print(json.dumps({"jsonrpc": "2.0", **fields}), file=self.server.stdin, flush=True)

    def call(self, id, tool, /, **arguments):
        self.tell(id=id, method="tools/call", params={"name": tool, "arguments": arguments})

    def cancel(self, id):
        self.tell(method="notifications/cancelled", params={"requestId": id})

    def answer(self, id=None):
        found = next(a for a in map(json.loads, self.server.stdout) if id in (None, a.get("id")))
        return [block["text"] for block in found["result"].get("content", ())]


@pytest.mark.parametrize("output", ["full disk", "closed pipe", "closed"])
def test_an_answer_that_cannot_be_printed_marks_nothing(ada, bo, output):
    sent, posted = ada.ask("send", "Bo", "hi")["id"], ada.ask("post", "hi")["id"]
    if output == "full disk" and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    reading, writing = os.pipe()
    os.close(reading)
    redirect = {"full disk": ">/dev/full", "closed pipe": "", "closed": ">&-"}[output]
    for argv in (["read", sent], ["chat", "--json"]):
        command = ["sh", "-c", f'messages "$@" {redirect}', "sh", *bo.options, *argv]
        done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr.count("\n")) == ((1, 1) if redirect else (0, 0))
    os.close(writing)
    assert ada.ask("receipts", sent)["receipts"] == []
    assert (bo.ids("list", "--unread"), bo.ids("chat")) == ([sent], [posted])


def test_a_pipe_that_closes_partway_marks_nothing(ada, bo):
    posted = [ada.ask("post", "x" * 60_000)["id"] for _ in range(4)]
    chat = bo.start("chat", "--json")
    chat.stdout.read(10)
    chat.stdout.close()
    chat.wait(PATIENCE_S)
    assert bo.ids("chat") == sorted(posted)


def test_watch_stamps_only_the_notices_that_it_printed(ada, bo):
    bo.ask("init", "--as", "scout")
    sent = [ada.ask("send", "scout", f"job {n}")["id"] for n in range(3)]
    held_back = (ada.world / "agents/messages").rename(ada.world / "held")
    watch = bo.start("watch", "--as", "scout", "--count", "1")
    watch.stderr.readline()
    held_back.rename(ada.world / "agents/messages")
    printed = watch.communicate(timeout=PATIENCE_S)[0]
    assert [each for each in sent if ada.ask("receipts", each)["receipts"]] == [printed.split()[1]]


def test_a_cancelled_call_spends_nothing_and_overlapping_calls_share_nothing(ada, bo):
    client = BareClient(bo)
    for id, wait_for_answer in ((1, False), (3, True)):
        posted = ada.ask("post", "hello")["id"]
        client.call(id, "read_chat")
        if wait_for_answer:  # The cancellation crosses the answer, which the client discards.
            client.answer(id)
        client.cancel(id)
        client.call(id + 1, "read_chat")
        answer, notice = client.answer(id + 1)
        assert [post["id"] for post in json.loads(answer)["messages"]] == [posted]
        assert posted in notice
        assert id != 1 or "unreadMail" in answer

    client.call(5, "wait", timeout=600)
    client.cancel(5)
    client.call(50, "me")
    client.answer(50)  # The server has now read the cancellation, so the mail cannot end the wait.
    sent = ada.ask("send", "scout", "hello")["id"]
    client.call(6, "me")
    client.call(7, "me")
    assert sum(sent in block for _ in range(2) for block in client.answer()) == 1

    client.server.stdout.close()
    client.call(8, "read", id=sent)
    assert client.server.wait(PATIENCE_S) == 0
    assert bo.ids("list", "--unread", "--as", "scout") == [sent]
    assert "readAt" not in eventually(lambda: ada.ask("receipts", sent)["receipts"])[0]


def test_a_server_pauses_while_its_world_is_gone(ada, bo):
    client = BareClient(bo)
    drive = ada.world.rename(ada.world.with_name("drive"))
    client.call(1, "post", body="hello")
    assert json.loads(client.answer(1)[0])["error"]["code"] == "world-gone"
    client.call(2, "wait", timeout=PATIENCE_S)
    client.call(3, "me")
    assert "paused" in client.answer(3)[0]
    sent = Device(drive, ada.state, "Ada").ask("send", "scout", "meanwhile")["id"]
    assert not ada.world.exists()
    drive.rename(ada.world)
    assert [sent in block for block in client.answer(2)] == [True, True]


def test_a_send_whose_id_cannot_be_printed_says_that_it_was_sent(ada):
    with patch("messages.cli.show.print_lines", side_effect=OutputFailed("Full.")):
        outcome = ada.run("send", "*", "hi")
    (sent,) = ada.ids("list", "--sent")
    assert (outcome.status, f"was sent, as {sent}" in outcome.err) == (1, True)
