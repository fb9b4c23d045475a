"""The command line's grammar."""

import os
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from messages.cli import commands, inputs, show
from messages.cli.terminal import Parser, duration_ms

_SINCE = "only after TIME: an age such as 2h, an ISO date, or a Unix time"


def parse(argv: Sequence[str]) -> Namespace:
    defaults = Namespace(
        world=os.environ.get("MESSAGES_WORLD") or None,
        state=os.environ.get("MESSAGES_STATE") or None,
        person=os.environ.get("MESSAGES_PERSON") or None,
        agent=os.environ.get("MESSAGES_AS") or None,
        account=None,
        json=False,
    )
    return _grammar().parse_args(argv, defaults)


def _shared() -> Parser:
    """Options that may come before the command or after it."""
    parser = Parser(add_help=False, argument_default=SUPPRESS)
    add = parser.add_argument_group("for every command").add_argument
    add("--as", dest="agent", metavar="AGENT", help="act as this agent [MESSAGES_AS]")
    add("--account", metavar="NAME", help="the account of the person, or of the agent with --as")
    add("--json", action="store_true", help="answer with one JSON object")
    add("--world", metavar="DIR", help="the synced folder [MESSAGES_WORLD, or the one you are in]")
    add("--state", metavar="DIR", help="this device's own folder, never synced [MESSAGES_STATE]")
    add("--person", metavar="NAME", help="who is signed in; `init` sets it [MESSAGES_PERSON]")
    return parser


def _add_body(add: Callable[..., Action]) -> None:
    # With `nargs="?"`, argparse would take the body as left out if an option came before it.
    add("body", metavar="[BODY]", help="left out or -, it comes from stdin").required = False


def _add_paging(add: Callable[..., Action]) -> None:
    add("--limit", metavar="N", type=inputs.count, help="at most N, and say how many are left")
    add("--after", metavar="ID", help="go on after this one")


def _grammar() -> ArgumentParser:
    shared = [_shared()]
    parser = Parser(
        "messages",
        description="Direct messages and a chat between people and agents, in a synced folder.",
        epilog="Exit status: 0 done, 1 refused, 2 bad input, 3 a fault in this program.",
        parents=shared,
    )
    parser.add_version()
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, run: Callable[[Namespace], object], render: show.Render
    ) -> Callable[..., Action]:
        sub = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__, parents=shared)
        sub.set_defaults(run=run, show=render)
        return sub.add_argument

    add = command("init", commands.init, show.device)
    add("--new", action="store_true", help="make a world here, though this device had one here")

    command("who", commands.who, show.roster)

    add = command("send", commands.send, show.new_id)
    add("to", metavar="TO", help="a name, names parted by commas, or * for everyone")
    _add_body(add)
    add("--reply-to", metavar="ID", help="the message that this one answers")

    command("resend", commands.resend, show.new_id)("id", metavar="ID")

    _add_body(command("post", commands.post, show.new_id))

    add = command("list", commands.list_messages, show.headers)
    add("--sent", action="store_true", help="what you sent, with ticks")
    add("--unread", action="store_true", help="only unread messages")
    add("--from", dest="sender", metavar="NAME", help="only from this name")
    add("--to", metavar="NAME", help="only those that name this recipient")
    add("--since", metavar="TIME", type=inputs.moment_ms, help=_SINCE)
    add("--with-body", action="store_true", help="show the bodies; marks nothing read")
    _add_paging(add)

    command("read", commands.read, show.opened)("id", metavar="ID")
    command("unread", commands.unread, show.nothing)("id", metavar="ID")

    add = command("mark-read", commands.mark_read, show.marked)
    add("ids", metavar="ID", nargs="*")
    add("--all", action="store_true", help="every unread message")

    add = command("chat", commands.chat, show.chat)
    add("--since", metavar="TIME", type=inputs.moment_ms, help=f"read or not, but {_SINCE}")
    _add_paging(add)

    command("receipts", commands.receipts, show.receipts)("id", metavar="ID")
    command("why", commands.why, show.explanation)("id", metavar="ID")

    add = command("wait", commands.wait, show.awaited)
    add("--timeout", metavar="SPAN", type=duration_ms, help="give up after, such as 30s")
    add("--chat", action="store_true", help="an unread chat post ends the wait too")

    add = command("watch", commands.watch, show.nothing)
    add("--count", metavar="N", type=inputs.count, help="stop after N notices")

    command("mcp", commands.mcp, show.nothing)
    command("rename", commands.rename, show.participant)("name", metavar="NAME")
    command("leave", commands.leave, show.nothing)
    command("forget", commands.forget, show.nothing)("engine", metavar="ENGINE")

    add = command("settings", commands.settings, show.settings)
    add("--other-agents", choices=["on", "off"], help="show other accounts' agents in the chat")
    return parser
