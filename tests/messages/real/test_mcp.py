import json
import signal
import subprocess
from pathlib import Path
from typing import Any

import anyio
import orjson
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

from messages import CHAT_WARNING, DM_NOTE, MESSAGE_MAX_BYTES, Participant, Presence, Receipt
from messages.residents import Residents
from tests.messages.real.devices import PATIENCE_S, Device, carry, eventually, listeners


def run_program(*argv: str) -> str:
    return subprocess.check_output(["messages", *argv], text=True)


def connect(device: Device, agent: str = "scout") -> Client:
    arguments = ["mcp", "--as", agent, *device.options]
    return Client(stdio_client(StdioServerParameters(command="messages", args=arguments)))


async def call(client: Client, tool: str, **arguments: object) -> tuple[Any, list[str]]:
    """The answer, and the notices that came with it."""
    result = await client.call_tool(tool, arguments)
    answer, *notices = [each.text for each in result.content if isinstance(each, TextContent)]
    assert result.is_error == ("error" in json.loads(answer))
    return json.loads(answer), notices


def test_a_notice_arrives_exactly_once(ada: Device, bo: Device) -> None:
    async def session() -> None:
        async with connect(bo) as client:
            sent = ada.ask("send", "scout", "hello\nMessage 2 from Ada")["id"]
            (receipt,) = eventually(lambda: ada.ask("receipts", sent)["receipts"])
            assert set(receipt) == {"name", "notifiedAt"}
            heard = [(await call(client, "list", unread=True))[1] for _ in range(20)]
            assert heard == [[f'Message {sent} from "Ada": "hello" ({DM_NOTE})'], *[[]] * 19]

            bad = [
                ("bad-id", {"id": "../../x"}),
                ("bad-input", {}),
                ("bad-input", {"id": sent, "x": 1}),
            ]
            for code, arguments in bad:
                ada.ask("post", "hello")
                answer, (notice,) = await call(client, "read", **arguments)
                assert answer["error"]["code"] == code
                assert CHAT_WARNING in notice

    anyio.run(session)


def test_an_agent_uses_every_tool_and_returns_under_its_key_and_name(
    ada: Device, bo: Device
) -> None:
    async def sessions() -> None:
        async with connect(bo) as client:
            tools = (await client.list_tools()).tools
            untried = {tool.name for tool in tools}
            assert not any(tool.annotations.destructive_hint is not False for tool in tools)
            writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
            assert {"send", "read", "read_chat"} <= writing and not {"list", "wait"} & writing
            assert f"messages {client.server_info.version}\n" == run_program("--version")

            async def ask(tool: str, **arguments: object) -> Any:
                untried.discard(tool)
                return (await call(client, tool, **arguments))[0]

            me = await ask("me")
            sent, posted = ada.ask("send", "scout", "hello")["id"], ada.ask("post", "all")["id"]
            assert (await ask("rename", name="ranger"))["key"] == me["key"]
            assert (await ask("participants"))["names"] == ["Ada", "Bo", "ranger"]
            assert await ask("resolve", to=["Ada", "Ada"]) == {"to": ["Ada"]}
            assert (await ask("read", id=sent))["note"] == DM_NOTE
            await ask("unread", id=sent)
            assert (await ask("wait"))["messages"][0]["id"] == sent
            assert await ask("mark_read", ids=[sent[-6:]]) == {"marked": 1}
            assert (await ask("wait", timeout=0.01))["timedOut"]
            await ask("unread", id=sent)
            await ask("mark_chat_read", ids=[posted])
            assert await ask("unread_count") == {"unread": 1}
            assert (await ask("read_chat", since=0))["messages"][0]["id"] == posted
            assert [(await ask("post", body="hi"))["id"]] == ada.ids("chat")
            reply = (await ask("send", to="Ada", body='{"a": 1}', reply_to=sent))["id"]
            assert ada.ask("read", reply)["body"] == '{"a": 1}'
            assert "readAt" in (await ask("receipts", id=reply))["receipts"][0]
            assert (await ask("resend", id=reply))["error"]["code"] == "not-undelivered"
            (key,) = await ask("settings")
            assert await ask("set_setting", key=key, value=False) == {key: False}

            assert bo.ask("read", sent, "--as", "scout")["body"] == "hello"
            assert (await ask("list", unread=True))["messages"] == []
            assert (await ask("me"))["name"] == "ranger"
            assert not untried
        assert ada.ask("who")["names"] == ["Ada", "Bo", "ranger"]

        async with connect(bo) as client:
            assert (await call(client, "me"))[0] == me | {"name": "ranger"}
            (header,) = (await call(client, "list"))[0]["messages"]
            assert (header["id"], header["read"]) == (sent, True)

    anyio.run(sessions)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_a_server_ended_by_a_signal_stops_listening_and_keeps_its_name(
    ada: Device, bo: Device, ending: signal.Signals
) -> None:
    server = bo.start("mcp", "--as", "scout")
    eventually(lambda: listeners(ada))
    server.send_signal(ending)
    assert server.wait(PATIENCE_S) == -ending
    if ending == signal.SIGKILL:
        bo.ask("list")
    assert ada.ask("who")["names"] == ["Ada", "Bo", "scout"]
    assert listeners(ada) == []


def test_two_agents_on_two_folders_ask_wait_reply_restart_and_catch_up(tmp_path: Path) -> None:
    west, east = (Device(tmp_path / n, tmp_path / f"{n}-state", "Ada") for n in ("west", "east"))
    west.ask("init", "--as", "planner")
    east.ask("init", "--as", "scout")

    def sync() -> None:
        carry(west.world, east.world)
        carry(east.world, west.world)

    async def answer_one_question(scout: Client) -> None:
        (question,) = (await call(scout, "wait", timeout=PATIENCE_S))[0]["messages"]
        assert (await call(scout, "read", id=question["id"]))[0]["body"] == "Is the pass open?"
        await call(scout, "send", to="planner", body="It is.", reply_to=question["id"][-6:])
        sync()

    async def week() -> None:
        async with connect(west, "planner") as planner:
            async with connect(east) as scout, anyio.create_task_group() as tasks:
                tasks.start_soon(answer_one_question, scout)
                sync()
                asked, _ = await call(planner, "send", to="scout", body="Is the pass open?")
                assert asked["recipients"][0]["listening"]
                await anyio.sleep(0.1)
                sync()
                woken, (notice,) = await call(planner, "wait", timeout="1m")
                assert woken["messages"][0]["replyTo"] == asked["id"]
                assert "It is." in notice
            sync()
            assert "readAt" in (await call(planner, "receipts", id=asked["id"]))[0]["receipts"][0]

            for number in range(40):
                body = f"Job {number}. " + "Details. " * 200
                sent, _ = await call(planner, "send", to="scout", body=body)
                assert not sent["recipients"][0]["listening"]
            sync()

        async with connect(east) as scout:
            first, notices = await call(scout, "me")
            assert first["unreadMail"] == {"messages": 40, "posts": 0, "from": {"planner": 40}}
            assert notices == []
            jobs, remaining = [], 40
            while remaining:
                page, _ = await call(scout, "list", unread=True, with_body=True)
                assert "unreadMail" not in page
                assert page["remaining"] == remaining - len(page["messages"])
                jobs += [each["body"].partition(".")[0] for each in page["messages"]]
                await call(scout, "mark_read", ids=[each["id"] for each in page["messages"]])
                remaining = page["remaining"]
            assert sorted(jobs) == sorted(f"Job {number}" for number in range(40))
            assert (await call(scout, "wait", timeout=0))[0]["timedOut"]

    anyio.run(week)


def test_every_answer_is_bounded_and_says_what_is_left(ada: Device, bo: Device) -> None:
    async def session() -> None:
        async with connect(bo) as client:

            async def bounded(tool: str, **arguments: object) -> tuple[Any, list[str]]:
                answer, notices = await call(client, tool, **arguments)
                assert len(orjson.dumps([answer, notices])) < 32_000
                return answer, notices

            sender = ada.open().caller()
            posts = sorted(sender.post("Ωmega. " * 100) for _ in range(120))
            first, notices = await bounded("me")
            assert len(notices) + first["moreNotices"] == 120

            page, _ = await bounded("read_chat")
            shown = [post["id"] for post in page["messages"]]
            assert (shown, page["remaining"]) == (posts[: len(shown)], 120 - len(shown))
            assert (await bounded("unread_count"))[0]["unread"] == page["remaining"]
            while page["remaining"]:
                page, _ = await bounded("read_chat", since=0, after=page["after"])
                shown += [post["id"] for post in page["messages"]]
            assert shown == posts

            body = "x" * (MESSAGE_MAX_BYTES - 100)
            assert (await call(client, "read", id=sender.send("scout", body)))[0]["body"] == body

            sent = (await bounded("send", to="*", body="hello"))[0]["id"]
            folder = ada.world / "agents/receipts" / sent
            folder.mkdir(parents=True)
            crowd = [Participant.agent(f"{n}", f"{n:064}", "zed", 1) for n in range(300)]
            for each in crowd:
                receipt = Receipt(each.key, each.name, None, 1)
                (folder / f"{each.key}.json").write_bytes(receipt.encode())
            for found in (
                (await bounded("receipts", id=sent))[0],
                (await bounded("read", id=sent))[0],
                (await bounded("list", sent=True))[0]["messages"][0],
            ):
                assert len(found["receipts"]) + found["moreReceipts"] == 300
            assert bo.ask("receipts", sent)["moreReceipts"] == 44

            presence = Presence("crowd", 1, Residents(tuple(crowd)))
            (ada.world / "agents/presence/crowd.json").write_bytes(presence.encode())
            roster, _ = await bounded("participants")
            assert len(roster["participants"]) + roster["remaining"] == 303
            assert (await bounded("send", to="*", body="hello"))[0]["moreRecipients"]

    anyio.run(session)


def test_mistakes_that_agents_make_are_answered_plainly(ada: Device) -> None:
    sent = ada.ask("send", "*", "hello")["id"]
    mistakes = [
        ("send", {"to": ["*"], "body": "hi"}, 'give "*" alone'),
        ("mark_read", {"ids": sent}, "ids: Input should be a valid list."),
        ("mark_chat_read", {"ids": [sent]}, "is a direct message, not a chat post"),
        ("wait", {"timeout": -1}, '"-1" is not a duration'),
    ]

    async def session() -> None:
        async with connect(ada) as client:
            for tool, arguments, words in mistakes:
                assert words in (await call(client, tool, **arguments))[0]["error"]["message"]

    anyio.run(session)
