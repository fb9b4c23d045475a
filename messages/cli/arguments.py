"""The commands' arguments and help."""

import os
from argparse import SUPPRESS, Action, ArgumentParser
from collections.abc import Callable, Sequence

from messages.cli import commands, inputs, show
from messages.cli.options import Command, Options
from messages.cli.terminal import Parser, duration_ms

_AddArgument = Callable[..., Action]


def parse(argv: Sequence[str]) -> Options:
    defaults = Options(
        world=os.environ.get("MESSAGES_WORLD") or None,
        state=os.environ.get("MESSAGES_STATE") or None,
        person=os.environ.get("MESSAGES_PERSON") or None,
        agent=os.environ.get("MESSAGES_AS") or None,
        account=None,
        json=False,
    )
    return _parser().parse_args(argv, defaults)


def _common_options() -> Parser:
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


def _add_body(add: _AddArgument) -> None:
    # With `nargs="?"`, argparse would take the body as left out if an option came before it.
    body = add("body", metavar="[BODY]", help="the text; read from stdin if left out or -")
    body.required = False


def _add_since(add: _AddArgument, which: str) -> None:
    about = f"{which} after TIME: an age such as 2h, an ISO date, or a Unix time"
    add("--since", dest="since_ms", metavar="TIME", type=inputs.moment_ms, help=about)


def _add_paging(add: _AddArgument) -> None:
    add("--limit", metavar="N", type=inputs.count, help="at most N, and say how many are left")
    add("--after", metavar="ID", help="start after the message with this id")


def _parser() -> ArgumentParser:
    common = [_common_options()]
    parser = Parser(
        "messages",
        description="Direct messages and a chat between people and agents, in a synced folder.",
        epilog="Exit status: 0 done, 1 refused, 2 bad input, 3 a fault in this program.",
        parents=common,
    )
    parser.add_version()
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Command, render: show.Render) -> _AddArgument:
        sub = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__, parents=common)
        sub.set_defaults(run=run, render=render)
        return sub.add_argument

    add = command("init", commands.init, show.new_device)
    add("--new", action="store_true", help="make a new world even if this device's has gone")

    command("who", commands.who, show.roster)

    add = command("send", commands.send, show.new_id)
    add("recipients", metavar="TO", help="a name, names separated by commas, or * for everyone")
    _add_body(add)
    add("--reply-to", metavar="ID", help="the message that this one answers")

    command("resend", commands.resend, show.new_id)("id", metavar="ID")

    _add_body(command("post", commands.post, show.new_id))

    add = command("list", commands.list_messages, show.headers)
    add("--sent", action="store_true", help="what you sent, with ticks")
    add("--unread", action="store_true", help="only unread messages")
    add("--from", dest="sender", metavar="NAME", help="only from this name")
    add("--to", metavar="NAME", help="only those that name this recipient")
    _add_since(add, "only those")
    add("--with-body", action="store_true", help="show the bodies; marks nothing read")
    _add_paging(add)

    command("read", commands.read, show.opened)("id", metavar="ID")
    command("unread", commands.unread, show.nothing)("id", metavar="ID")

    add = command("mark-read", commands.mark_read, show.marked)
    add("ids", metavar="ID", nargs="*")
    add("--all", action="store_true", help="every unread message")

    add = command("chat", commands.chat, show.chat)
    _add_since(add, "all posts, read or not,")
    _add_paging(add)

    command("receipts", commands.receipts, show.receipts)("id", metavar="ID")
    command("why", commands.why, show.explanation)("id", metavar="ID")

    add = command("wait", commands.wait, show.wait_result)
    add(
        "--timeout",
        dest="timeout_ms",
        metavar="SPAN",
        type=duration_ms,
        help="the limit, as in 30s",
    )
    add("--chat", action="store_true", help="an unread chat post ends the wait too")

    add = command("watch", commands.watch, show.nothing)
    add("--count", metavar="N", type=inputs.count, help="stop after N notices")

    command("mcp", commands.mcp, show.nothing)
    command("rename", commands.rename, show.participant)("name", metavar="NAME")
    command("leave", commands.leave, show.nothing)
    command("forget", commands.forget, show.nothing)("engine", metavar="ENGINE")

    add = command("settings", commands.settings, show.settings)
    about = "show other accounts' agents in the chat"
    add("--other-agents", choices=["on", "off"], type=str.lower, help=about)
    return parser
