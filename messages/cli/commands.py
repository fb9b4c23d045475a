"""One function for each command. Its docstring is its help."""

import os
import signal
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import islice

from messages.cli import inputs, show
from messages.cli.caller import (
    find_caller,
    finder_for,
    open_as_caller,
    open_device,
    report_undelivered,
)
from messages.cli.options import Options
from messages.cli.terminal import BadInput, json_line, print_lines, print_to_stderr
from messages.device import SHOW_OTHER_AGENTS
from messages.handle import Handle
from messages.participant import EVERYONE, normal
from messages.real import FolderEngine, calls, follow, views, wait_for_mail
from messages.real.calls import MarkingAnswer
from messages.real.engine import taken_by_agent, wall_clock_ms
from messages.real.views import View
from messages.text import loosely, quoted


def init(options: Options) -> View:
    """Make or join a world, sign in, and with --as add an agent."""
    finder = finder_for(options)
    if options.world is None and not options.new:
        finder.search_upwards()
    persons_account = options.account if options.agent is None else None
    from_login = options.person is None and persons_account is None and finder.is_new_device()
    engine = finder.join(options.person, persons_account, wall_clock_ms, new=options.new)
    try:
        me = engine.agent(options.agent, options.account) if options.agent else engine.caller()
        view: View = {"me": views.participant(me.me())}
    finally:
        engine.publish()  # Unlike other commands, this one fails if it cannot publish.
    if from_login:
        show.note(
            f"signed in as {quoted(engine.local_person().name)}, a person on this device only."
            " To be one person on several devices, run `init` on each with the same --person NAME."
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
    """All paths are explicit, since a client sets its own environment and working directory."""
    script = os.path.join(os.path.dirname(sys.executable), "messages")
    command = [script] if os.path.exists(script) else [sys.executable, "-m", "messages.cli"]
    name = engine.original_name_of(agent)
    args = [*command[1:], "mcp", *([f"--as={name}"] if name.startswith("-") else ["--as", name])]
    args += ["--world", str(engine.disk.world), "--state", str(engine.disk.state)]
    return {"mcpServers": {"messages": {"command": command[0], "args": args}}}


def who(options: Options) -> View:
    """Show who is on the world, who is listening, and on which engine."""
    engine, me = open_as_caller(options, allow_former=True)
    return views.roster(engine) | {"me": views.participant(me.me())}


def send(options: Options) -> View:
    """Send a direct message."""
    body = inputs.body(options.body)
    engine, me = open_as_caller(options)
    to = inputs.recipients(options.recipients, engine.participants().names)
    sent = calls.send(engine, me, to, body, options.reply_to)
    if not options.json and to != EVERYONE:
        _note_recipients(sent)
    return sent


def resend(options: Options) -> View:
    """Send an undelivered message again, to its recipient's present name."""
    engine, me = open_as_caller(options, report=False)
    sent = calls.resend(engine, me, options.id)
    report_undelivered(me)
    if not options.json:
        _note_recipients(sent)
    return sent


def _note_recipients(sent: View) -> None:
    for recipient in sent["recipients"]:
        show.note(f"{quoted(recipient['name'])}: {show.status(recipient)}.")


def post(options: Options) -> View:
    """Post in the world chat."""
    body = inputs.body(options.body)
    return calls.post(open_as_caller(options)[1], body)


def list_messages(options: Options) -> View:
    """List your direct messages, oldest first."""
    engine, me = open_as_caller(options, allow_former=True)
    return calls.list_messages(
        engine,
        me,
        sent=options.sent,
        unread=options.unread,
        sender=options.sender,
        to=options.to,
        since_ms=options.since_ms,
        with_body=options.with_body,
        after=options.after,
        limit=options.limit,
    )


def read(options: Options) -> MarkingAnswer:
    """Show a direct message and mark it read."""
    _, me = open_as_caller(options, allow_former=True)
    return calls.read(me, options.id)


def mark_read(options: Options) -> View:
    """Mark direct messages read without showing them."""
    if bool(options.ids) == options.all:
        raise BadInput("Give either ids or --all.")
    _, me = open_as_caller(options, allow_former=True)
    ids = [m.id for m in me.list(unread=True)] if options.all else map(me.full_id, options.ids)
    return calls.mark_read(me, ids)


def unread(options: Options) -> View:
    """Mark a direct message unread."""
    _, me = open_as_caller(options, allow_former=True)
    return calls.unread(me, options.id)


def chat(options: Options) -> MarkingAnswer:
    """Show the unread chat posts and mark them read."""
    _, me = open_as_caller(options, allow_former=True)
    return calls.read_chat(me, options.since_ms, options.after, options.limit)


def receipts(options: Options) -> View:
    """Show who was told of a direct message, and who has read it."""
    return calls.receipts(*open_as_caller(options, allow_former=True), options.id)


def why(options: Options) -> View:
    """Explain what has become of a message, for each participant. Changes nothing."""
    return views.explanation(open_device(options, read_only=True).why(options.id))


def wait(options: Options) -> View:
    """Wait until you have an unread direct message, and list the unread ones."""
    engine, me = open_as_caller(options, report=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    timeout_s = None if options.timeout_ms is None else options.timeout_ms / 1000
    wait_for_mail(engine, me, timeout_s, chat=options.chat)
    outcome = views.wait_outcome(me, chat=options.chat)
    if outcome["timedOut"] and not options.json:
        show.note("no unread mail before the time-out.")
    return calls.list_messages(engine, me, unread=True) | outcome


def watch(options: Options) -> None:
    """Print a notice as each message or post lands."""
    engine, me = open_as_caller(options, report=False)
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


def mcp(options: Options) -> None:
    """Serve an agent's tools over MCP on stdio."""
    agent = _require_agent(options, "mcp")
    if find_spec("mcp") is None:
        raise BadInput("This command needs an extra: pip install '.[mcp]' in a clone")
    engine = open_device(options)
    if engine.is_known_agent(agent):
        find_caller(engine, options, allow_former=True)
    elif any(loosely(each.name) == loosely(agent) for each in engine.local_participants()):
        engine.existing_agent(agent)  # This refuses the near miss, and suggests the real name.
    from messages.real.mcp_server import serve

    engine.begin_announcing()
    serve(engine, agent, options.account)


def rename(options: Options) -> View:
    """Go by another name, and keep your mail."""
    engine, me = open_as_caller(options)
    if options.agent is not None:
        engine.rename_agent(options.agent, options.name)
    elif normal(options.name) in [p.name for p in engine.local_participants() if p.kind == "agent"]:
        raise taken_by_agent(options.name)
    else:
        engine.rename_person(options.name)
    _note_shared_name(engine, me)
    return views.participant(me.me())


def leave(options: Options) -> View:
    """Take an agent of this device off the roster."""
    agent = _require_agent(options, "leave")
    return {"left": open_as_caller(options)[0].dismiss(agent).name}


def forget(options: Options) -> View:
    """Take an engine that is gone for good off the roster."""
    open_as_caller(options)[0].forget(options.engine)
    return {"forgotten": options.engine}


def settings(options: Options) -> View:
    """Show or change this device's chat setting."""
    engine, _ = open_as_caller(options, allow_former=True)
    if options.other_agents is not None:
        engine.set_setting(SHOW_OTHER_AGENTS, options.other_agents == "on")
    return engine.settings()


def _require_agent(options: Options, command: str) -> str:
    if options.agent is None:
        raise BadInput(f"Name the agent: messages {command} --as AGENT")
    return options.agent
