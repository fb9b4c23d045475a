"""The `dm` command: its arguments, its set-up and its exit status."""

import io
import os
import re
import sys
import traceback
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

import platformdirs

from messages.dm import admin, show
from messages.dm.admin import BadInput
from messages.dm.client import Client
from messages.dm.commands import Commands, NotSent
from messages.dm.device import Device
from messages.dm.wire import DEFAULT_PORT, error_to_json
from messages.service import Busy, Offline, Refused, StoreError, tokens

DONE, REFUSED, BAD_INPUT, FAULT, INTERRUPTED, BROKEN_PIPE = 0, 1, 2, 3, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    os.umask(0o077)  # Every file that `dm` makes holds private messages.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    def fail(exit_status: int, code: str, detail: object, status: int | None = None) -> int:
        show.note(f"{detail} ({code})")
        if "--json" in argv:
            show.emit(Namespace(json=True), error_to_json(status, code, str(detail)), [])
        return exit_status

    try:
        _run(_parser().parse_args(argv, Namespace(json=False)))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except NotSent:
        return REFUSED
    except Refused as error:
        return fail(REFUSED, error.code, error.detail, error.status)
    except (Offline, Busy) as error:
        return fail(REFUSED, "offline" if isinstance(error, Offline) else "busy", error)
    except BadInput as error:
        return fail(BAD_INPUT, "bad_input", error)
    except (StoreError, OSError) as error:
        return fail(BAD_INPUT, "file_error", error)
    except Exception as error:
        traceback.print_exc()
        return fail(FAULT, "fault", f"a bug: {error!r}")
    return DONE


def _run(options: Namespace) -> None:
    if "db" in options:
        options.run(options)
        return
    url, token = (os.environ.get(name, "").strip() for name in ("DM_URL", "DM_TOKEN"))
    if not token:
        raise BadInput("set DM_TOKEN to the token that `dm accounts add` printed")
    try:
        client = Client(url or f"http://127.0.0.1:{DEFAULT_PORT}", token)
    except ValueError as error:
        raise BadInput(f"DM_URL is not usable: {error}") from None
    state = os.environ.get("DM_STATE") or platformdirs.user_state_path("driftpost") / "dm"
    with closing(Device(client, Path(state).expanduser(), tokens.profile_of(token))) as device:
        if "wait" not in options:  # A command that sends stores its own message first.
            device.flush()
        options.run(Commands(device, options))


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`")

    def command(
        self, name: str, about: str, run: Callable[..., None] | None, *words: str, **defaults: Any
    ) -> "_Parser":
        """Add a subcommand with the arguments that `words` name in `_ARGUMENTS`."""
        if not hasattr(self, "_commands"):
            required = self.get_default("run") is None
            self._commands = self.add_subparsers(metavar="COMMAND", required=required)
        parser = self._commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        for word in (*words, "--json"):
            parser.add_argument(word, **_ARGUMENTS[word])
        parser.set_defaults(run=run, **defaults)
        return parser


def _seconds(text: str) -> float:
    if not (match := re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(ms|s|m|h|)", text.lower())):
        raise ArgumentTypeError("use a duration such as 500ms, 30s or 5m")
    return float(match[1]) * {"ms": 0.001, "m": 60, "h": 3600}.get(match[2], 1)


_FLAG: dict[str, Any] = {"action": "store_true"}
_CODE: dict[str, Any] = {"metavar": "CODE", "type": str.lower}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "--json": _FLAG | {"default": SUPPRESS, "help": "answer with one JSON object"},
    "--db": {"required": True, "metavar": "FILE", "help": "the service's SQLite database"},
    "--host": {"default": "127.0.0.1", "help": "the address to listen on [127.0.0.1]"},
    "--port": {"type": int, "default": DEFAULT_PORT, "help": f"0 picks one [{DEFAULT_PORT}]"},
    "--custodian": {"metavar": "NAME", "help": "an account that may read this one's messages"},
    "account": {"metavar": "NAME"},
    "conversation": {"metavar": "CONVERSATION", "help": "c:NAME, or a group's name"},
    "body": {"metavar": "BODY", "help": "the text, after -- if it starts with -; - reads stdin"},
    "code": _CODE,
    "key": {"metavar": "KEY"},
    "title": {"metavar": "TITLE"},
    "members": {"metavar": "NAME", "nargs": "+"},
    "--key": {"help": "a repeat under the same key stores nothing new"},
    "--wait": _FLAG | {"help": "return once the message is Sent or Failed"},
    "--timeout": {"type": _seconds, "help": "like --wait, for this long instead of 90s"},
    "--for": {"dest": "viewing", "metavar": "WARD", "help": "as a custodian, view this account"},
    "--before": _CODE | {"help": "only messages older than this one"},
    "--limit": {"type": int, "help": "how many [100]"},
    "--watch": _FLAG | {"help": "keep going, and send what is Waiting"},
    "--mark-delivered": _FLAG | {"help": "send a delivered receipt for each message shown"},
}


def _parser() -> _Parser:
    dm = _Parser(
        "dm",
        description="Direct messages through a server. Set DM_URL, DM_TOKEN and maybe DM_STATE.",
        epilog="Exit status: 0 done, 1 refused or not reached, 2 bad input or file, 3 a bug.",
        allow_abbrev=False,
    )
    dm.add_argument("--json", **_ARGUMENTS["--json"])
    dm.command("serve", "run the server", admin.serve, "--db", "--host", "--port")
    add = dm.command("accounts", "manage accounts and their tokens", None).command
    add("add", "add an account, and print its token", admin.add, "account", "--db", "--custodian")
    add("token", "print one more token", admin.issue_token, "account", "--db")
    add("revoke", "revoke all of an account's tokens", admin.revoke, "account", "--db")

    where, wait = "conversation", ("--wait", "--timeout")
    add = dm.command("messages", "send, list and delete messages", None).command
    add("send", "queue a message, and send it", Commands.send, where, "body", "--key", *wait)
    add("list", "show the newest messages", Commands.history, where, "--before", "--limit", "--for")
    add("delete", "delete a message of yours", Commands.delete, where, "code")
    dm.command("inbox", "show what is new", Commands.inbox, "--watch", "--mark-delivered")
    dm.command("conversations", "list them, with unread counts", Commands.conversations, "--for")
    add = dm.command("receipts", "mark messages delivered or read", None).command
    for kind in ("delivered", "read"):
        parser = add(kind, f"mark messages {kind}", Commands.receipts, where, "--for", kind=kind)
        which = parser.add_mutually_exclusive_group().add_argument
        which("--up-to", **_CODE, help="every message up to this one [the newest]")
        which("--only", **_CODE, help="just this message")
    add = dm.command("outbox", "list what is Waiting or Failed", Commands.outbox).command
    add("retry", "send a Failed message again, under its key", Commands.retry, "key", *wait)
    add("discard", "drop a Failed message", Commands.discard, "key")
    add = dm.command("groups", "start groups, and change their members", None).command
    add("create", "start a group, and print its name", Commands.create_group, "title", "members")
    add("members", "list a group's members", Commands.members, where, method="GET")
    add("add", "add a member", Commands.members, where, "account", method="PUT")
    add("remove", "remove a member", Commands.members, where, "account", method="DELETE")
    return dm
