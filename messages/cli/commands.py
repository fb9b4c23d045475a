"""One function for each command. Its docstring is its help."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import islice
from typing import NamedTuple

from messages.cli import inputs, show
from messages.cli.caller import (
    caller_on,
    open_as_caller,
    open_device,
    place_of,
    tell_of_undelivered,
)
from messages.cli.terminal import BadInput, json_line, print_lines, print_to_stderr
from messages.device import SHOW_OTHER_AGENTS
from messages.errors import Refused
from messages.handle import Handle
from messages.participant import EVERYONE, normal
from messages.real import FolderEngine, calls, follow, views, wait_for_mail
from messages.real.engine import wall_clock_ms
from messages.real.views import View
from messages.text import loosely, quoted


class Handover(NamedTuple):
    """An answer, and what to record once it has been printed."""

    view: View
    spend: Callable[[], object]


def init(options: Namespace) -> View:
    """Make or join a world, sign in, and with --as add an agent."""
    place = place_of(options)
    if options.world is None and not options.new:
        place.search_upwards()
    persons_account = options.account if options.agent is None else None
    from_login = options.person is None and persons_account is None and place.is_new_device()
    engine = place.join(options.person, persons_account, wall_clock_ms, new=options.new)
    try:
        me = engine.agent(options.agent, options.account) if options.agent else engine.caller()
        view: View = {"me": views.participant(me.me())}
    finally:
        engine.publish()  # Unlike other commands, this one fails if it cannot publish.
    if from_login:
        show.note(
            f"signed in as {quoted(engine.local_person().name)}, a person on this device only."
            " To be one person on several, give each the same --person NAME."
        )
    _note_shared_name(engine, me)
    if options.agent is not None:
        view["mcp"] = _mcp_entry(engine, options.agent)
    folders = {"world": str(engine.disk.world), "state": str(engine.disk.state)}
    return folders | {"engine": engine.name} | view


def _note_shared_name(engine: FolderEngine, me: Handle) -> None:
    if warning := calls.shared_name_warning(engine, me):
        show.note(warning)


def _mcp_entry(engine: FolderEngine, agent: str) -> View:
    """It names everything, since a client sets its own environment and working directory."""
    script = os.path.join(os.path.dirname(sys.executable), "messages")
    command = [script] if os.path.exists(script) else [sys.executable, "-m", "messages.cli"]
    name = engine.first_name_of(agent)
    args = [*command[1:], "mcp", *([f"--as={name}"] if name.startswith("-") else ["--as", name])]
    args += ["--world", str(engine.disk.world), "--state", str(engine.disk.state)]
    return {"mcpServers": {"messages": {"command": command[0], "args": args}}}


def who(options: Namespace) -> View:
    """Show who is on the world, who is listening, and on which engine."""
    engine, me = open_as_caller(options, reading=True)
    return views.roster(engine) | {"me": views.participant(me.me())}


def send(options: Namespace) -> View:
    """Send a direct message."""
    body = inputs.body(options.body)
    engine, me = open_as_caller(options)
    to = inputs.recipients(options.to, engine.participants().names)
    sent = calls.send(engine, me, to, body, options.reply_to)
    if not options.json and to != EVERYONE:
        _note_recipients(sent)
    return sent


def resend(options: Namespace) -> View:
    """Send an undelivered message again, to its recipient's present name."""
    engine, me = open_as_caller(options, telling=False)
    sent = calls.resend(engine, me, options.id)
    tell_of_undelivered(me)
    if not options.json:
        _note_recipients(sent)
    return sent


def _note_recipients(sent: View) -> None:
    for recipient in sent["recipients"]:
        show.note(f"{quoted(recipient['name'])}: {show.status(recipient)}.")


def post(options: Namespace) -> View:
    """Post in the world chat."""
    body = inputs.body(options.body)
    return calls.post(open_as_caller(options)[1], body)


def list_messages(options: Namespace) -> View:
    """List your direct messages, oldest first."""
    engine, me = open_as_caller(options, reading=True)
    return calls.list_messages(
        engine,
        me,
        sent=options.sent,
        unread=options.unread,
        sender=options.sender,
        to=options.to,
        since_ms=options.since,
        with_body=options.with_body,
        after=options.after and me.full_id(options.after),
        limit=options.limit,
    )


def read(options: Namespace) -> Handover:
    """Show a direct message and mark it read."""
    _, me = open_as_caller(options, reading=True)
    opened = me.peek(me.full_id(options.id))
    return Handover(views.opened(opened), lambda: me.spend([opened.message]))


def mark_read(options: Namespace) -> View:
    """Mark direct messages read without showing them."""
    _, me = open_as_caller(options, reading=True)
    if bool(options.ids) == options.all:
        raise BadInput("Give either ids or --all.")
    ids = [m.id for m in me.list(unread=True)] if options.all else map(me.full_id, options.ids)
    me.mark_read(full := dict.fromkeys(ids))
    return {"marked": len(full)}


def unread(options: Namespace) -> View:
    """Mark a direct message unread."""
    _, me = open_as_caller(options, reading=True)
    me.unread(full := me.full_id(options.id))
    return {"id": full}


def chat(options: Namespace) -> Handover:
    """Show the unread chat posts and mark them read."""
    _, me = open_as_caller(options, reading=True)
    after = options.after and me.full_id(options.after, chat=True)
    posts = me.peek_chat(options.since, after=after).posts
    shown = posts[: options.limit]
    view = views.chat(shown)
    return Handover(view | views.page(view["messages"], len(posts)), lambda: me.spend(shown))


def receipts(options: Namespace) -> View:
    """Show who was told of a direct message, and who has read it."""
    return calls.receipts(*open_as_caller(options, reading=True), options.id)


def why(options: Namespace) -> View:
    """Explain what has become of a message, for each participant. Changes nothing."""
    return views.explanation(open_device(options, read_only=True).why(options.id))


def wait(options: Namespace) -> View:
    """Wait until you have an unread direct message, and list the unread ones."""
    engine, me = open_as_caller(options, telling=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    timeout_s = None if options.timeout is None else options.timeout / 1000
    wait_for_mail(engine, me, timeout_s, chat=options.chat)
    outcome = views.wait_outcome(me, chat=options.chat)
    if outcome["timedOut"] and not options.json:
        show.note("no unread mail before the time-out.")
    return calls.list_messages(engine, me, unread=True) | outcome


def watch(options: Namespace) -> None:
    """Print a notice as each message or post lands."""
    engine, me = open_as_caller(options, telling=False)
    engine.begin_announcing()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as session:
        if options.agent is None:
            engine.notify_person()
            session.enter_context(engine.listening(me))
        else:
            hosting = engine.hosting(options.agent, leaving=False, receipt_on_spend=True)
            me = session.enter_context(hosting)
        waiting = views.unread_mail(me.unread_summary())
        print_to_stderr(f"Watching as {quoted(me.me().name)}.")
        if waiting:
            show.note(show.unread_mail(waiting["unreadMail"]))
        notices = (notice for _ in follow(engine) for notice in me.peek_notices())
        for notice in islice(notices, options.count):
            print_lines([json_line(views.notice(notice)) if options.json else str(notice)])
            me.spend([notice])


def mcp(options: Namespace) -> None:
    """Serve an agent's tools over MCP on stdio."""
    agent = _agent(options, "mcp")
    if find_spec("mcp") is None:
        raise BadInput("This command needs an extra: pip install '.[mcp]' in a clone")
    engine = open_device(options)
    if engine.is_known_agent(agent):
        caller_on(engine, options, reading=True)
    elif any(loosely(each.name) == loosely(agent) for each in engine.local_participants()):
        engine.existing_agent(agent)  # It refuses, with the spelling that was meant.
    from messages.real.mcp_server import serve

    engine.begin_announcing()
    serve(engine, agent, options.account)


def rename(options: Namespace) -> View:
    """Go by another name, and keep your mail."""
    engine, me = open_as_caller(options)
    if options.agent is not None:
        engine.rename_agent(options.agent, options.name)
    elif normal(options.name) in [p.name for p in engine.local_participants() if p.kind == "agent"]:
        raise Refused("name-taken", f"An agent of this device is {quoted(options.name)}.")
    else:
        engine.rename_person(options.name)
    _note_shared_name(engine, me)
    return views.participant(me.me())


def leave(options: Namespace) -> View:
    """Take an agent of this device off the roster."""
    agent = _agent(options, "leave")
    return {"left": open_as_caller(options)[0].dismiss(agent).name}


def forget(options: Namespace) -> View:
    """Take an engine that is gone for good off the roster."""
    open_as_caller(options)[0].forget(options.engine)
    return {"forgotten": options.engine}


def settings(options: Namespace) -> View:
    """Show or change this device's chat setting."""
    engine, _ = open_as_caller(options, reading=True)
    if options.other_agents is not None:
        engine.set_setting(SHOW_OTHER_AGENTS, options.other_agents == "on")
    return engine.settings()


def _agent(options: Namespace, command: str) -> str:
    if options.agent is None:
        raise BadInput(f"Name the agent: messages {command} --as AGENT")
    return str(options.agent)
