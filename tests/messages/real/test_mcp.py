import json
import signal
from typing import Any

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

from messages import CHAT_WARNING, DM_NOTE
from tests.messages.real.devices import PATIENCE_S, Device, eventually


def connect(device: Device) -> Client:
    arguments = ["mcp", "--as", "scout", *device.options]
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


def test_an_agent_works_leaves_and_returns_under_the_same_key(ada: Device, bo: Device) -> None:
    async def sessions() -> None:
        async with connect(bo) as client:
            untried = {tool.name for tool in (await client.list_tools()).tools}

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
            await ask("mark_chat_read", ids=[posted])
            assert await ask("unread_count") == {"unread": 1}
            assert (await ask("read_chat", since=0))["messages"][0]["id"] == posted
            assert [(await ask("post", body="hi"))["id"]] == ada.ids("chat")
            reply = (await ask("send", to="Ada", body='{"a": 1}', reply_to=sent))["id"]
            assert ada.ask("read", reply)["body"] == '{"a": 1}'
            assert "readAt" in (await ask("receipts", id=reply))["receipts"][0]
            (key,) = await ask("settings")
            assert await ask("set_setting", key=key, value=False) == {key: False}

            assert bo.ask("read", sent, "--as", "scout")["body"] == "hello"
            assert (await ask("list", unread=True))["messages"] == []
            assert (await ask("me"))["name"] == "ranger"
            assert not untried
        assert ada.ask("who")["names"] == ["Ada", "Bo"]

        async with connect(bo) as client:
            assert (await call(client, "me"))[0]["key"] == me["key"]
            (header,) = (await call(client, "list"))[0]["messages"]
            assert (header["id"], header["read"]) == (sent, True)

    anyio.run(sessions)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_a_server_ended_by_a_signal_gives_up_its_name(
    ada: Device, bo: Device, ending: signal.Signals
) -> None:
    server = bo.start("mcp", "--as", "scout")
    eventually(lambda: "scout" in ada.ask("who")["names"])
    server.send_signal(ending)
    assert server.wait(PATIENCE_S) == -ending
    if ending == signal.SIGKILL:
        bo.ask("list")
    assert ada.ask("who")["names"] == ["Ada", "Bo"]
