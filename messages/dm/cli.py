"""The `dm` command: its arguments, its set-up and its exit status."""

import os
import sys
import traceback
from argparse import SUPPRESS, Namespace
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, cast

import platformdirs

from messages.cli import terminal
from messages.cli.terminal import BAD_INPUT, DONE, FAULT, REFUSED, BadInput, OutputFailed
from messages.dm import commands, show
from messages.dm.client import Client
from messages.dm.commands import Commands
from messages.dm.device import Device, clock
from messages.dm.routes import error_to_json
from messages.service import Busy, Failure, Offline, Refused, Service, StoreError, connect, tokens

_PORT = 8737
_BROKEN_PIPE = 141  # the status that a shell gives for SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    os.umask(0o077)  # Every file that `dm` makes holds private messages.

    def fail(exit_status: int, code: str, detail: object, status: int | None = None) -> int:
        show.note(f"{detail} ({code})")
        answer = error_to_json(Failure(status, code, str(detail)))
        with suppress(OutputFailed):
            show.emit(Namespace(json="--json" in argv), answer, [])
        return exit_status

    try:
        options = _parser().parse_args(argv, Namespace(json=False))
        return (_run_on_database if "db" in options else _run_on_device)(options) or DONE
    except KeyboardInterrupt:
        return terminal.INTERRUPTED
    except OutputFailed as error:
        return _BROKEN_PIPE if error.pipe_closed else fail(BAD_INPUT, "file_error", error)
    except Refused as error:
        return fail(REFUSED, error.code, error.detail, error.status)
    except (Offline, Busy) as error:
        return fail(REFUSED, "offline" if isinstance(error, Offline) else "busy", error)
    except BadInput as error:
        return fail(BAD_INPUT, "bad_input", error)
    except (StoreError, OSError) as error:
        return fail(BAD_INPUT, "file_error", f"{options.db}: {getattr(error, 'strerror', error)}")
    except Exception as error:
        traceback.print_exc()
        return fail(FAULT, "fault", f"a bug: {error!r}")


def _run_on_database(options: Namespace) -> None:
    is_new = not os.path.exists(options.db)
    if is_new and options.run in (commands.issue_token, commands.revoke):
        raise BadInput(f"{options.db}: there is no such database")
    with closing(connect(os.path.abspath(options.db))) as db:  # So that `:memory:` is a file too.
        service = Service(db, clock=clock)
        with service.transaction():  # Refuse a read-only file now, not at the first send.
            db.execute("DELETE FROM tokens WHERE 0")
        if options.run is commands.serve:  # All requests stand still while one waits for a lock.
            db.execute("PRAGMA busy_timeout = 500")
        if is_new:
            show.note(f"made a new database, {options.db}")
        options.run(service, options)


def _run_on_device(options: Namespace) -> int | None:
    url, token = (os.environ.get(name, "").strip() for name in ("DM_URL", "DM_TOKEN"))
    if not token:
        raise BadInput("set DM_TOKEN to the token that `dm accounts add` printed")
    try:
        client = Client(url or f"http://127.0.0.1:{_PORT}", token)
    except ValueError as error:
        raise BadInput(f"DM_URL is not usable: {error}") from None
    state = os.environ.get("DM_STATE") or platformdirs.user_state_path("driftpost") / "dm"
    options.db = Path(os.path.expanduser(state), tokens.profile_of(token))  # for errors to name
    with closing(Device(client, options.db)) as device:
        if "wait" not in options:  # A command that sends stores its own message first.
            device.flush()
        return cast("int | None", options.run(Commands(device, options)))


class _Parser(terminal.Parser):
    def command(
        self, name: str, about: str, run: Callable[..., object] | None, *words: str, **defaults: Any
    ) -> "_Parser":
        """Add a subcommand with the arguments that `words` name in `_ARGUMENTS`."""
        if not hasattr(self, "_commands"):
            required = self.get_default("run") is None
            self._commands = self.add_subparsers(metavar="COMMAND", required=required)
        parser = self._commands.add_parser(name, help=about, description=about)
        for word in (*words, "--json"):
            parser.add_argument(word, **_ARGUMENTS.get(word, {"metavar": word.upper()}))
        parser.set_defaults(run=run, **defaults)
        return parser


_FLAG: dict[str, Any] = {"action": "store_true"}
_CODE: dict[str, Any] = {"metavar": "CODE", "type": str.lower}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "--json": _FLAG | {"default": SUPPRESS, "help": "answer with one JSON object"},
    "--db": {"required": True, "metavar": "FILE", "help": "the service's SQLite database"},
    "--host": {"default": "127.0.0.1", "help": "the address to listen on [127.0.0.1]"},
    "--port": {"type": int, "default": _PORT, "help": f"0 picks one [{_PORT}]"},
    "--custodian": {"metavar": "NAME", "help": "an account that may read this one's messages"},
    "account": {"metavar": "NAME"},
    "conversation": {"metavar": "CONVERSATION", "help": "c:NAME, or a group's name"},
    "body": {"metavar": "BODY", "help": "the text, after -- if it starts with -; - reads stdin"},
    "code": _CODE,
    "members": {"metavar": "NAME", "nargs": "+"},
    "--key": {"help": "a repeat under the same key stores nothing new"},
    "--wait": {"action": "store_const", "const": 90_000, "help": "until it is Sent or Failed"},
    "--timeout": {"type": terminal.duration_ms, "help": "like --wait, for this long [90s]"},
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
    )
    dm.add_version()
    dm.add_argument("--json", **_ARGUMENTS["--json"])
    dm.command("serve", "run the server", commands.serve, "--db", "--host", "--port")
    add = dm.command("accounts", "manage accounts and their tokens", None).command
    add("add", "add one; prints its token", commands.add_account, "account", "--db", "--custodian")
    add("token", "print one more token", commands.issue_token, "account", "--db")
    add("revoke", "revoke all of an account's tokens", commands.revoke, "account", "--db")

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
