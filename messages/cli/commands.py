"""One function for each command. Its docstring is its help."""

import signal
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import islice
from os.path import exists, expanduser, isdir

from messages.cli import inputs, show
from messages.cli.inputs import BadInput
from messages.device import SHOW_OTHER_AGENTS
from messages.errors import Refused
from messages.handle import Handle
from messages.keys import check_key
from messages.participant import check_name
from messages.real import FolderEngine, follow, open_folder, views
from messages.real.views import View
from messages.text import quoted


def init(options: Namespace) -> View:
    """Create the folder if need be, and join its world."""
    engine = _open(options, create=True)
    engine.publish()  # Other commands can do without, but this one has no other purpose.
    return {
        "world": str(engine.disk.world),
        "state": str(engine.disk.state),
        "engine": engine.name,
        "me": views.participant(_caller(options, engine).me()),
    }


def who(options: Namespace) -> View:
    """Show who is on the world, and on which engine."""
    engine = _open(options)
    me = _caller(options, engine).me()
    return views.roster(engine) | {"me": views.participant(me)}


def send(options: Namespace) -> View:
    """Send a direct message."""
    body, engine = inputs.body(options.body), _open(options)
    me = _caller(options, engine)
    to = inputs.recipients(options.to, engine.participants().names)
    return {"id": me.send(to, body, options.reply_to)}


def post(options: Namespace) -> View:
    """Post in the world chat."""
    body = inputs.body(options.body)
    return {"id": _caller(options).post(body)}


def list_messages(options: Namespace) -> View:
    """List your direct messages, oldest first."""
    found = _caller(options).list(
        sent=options.sent,
        unread=options.unread,
        sender=options.sender,
        to=options.to,
        since_ms=options.since,
        with_body=options.with_body,
    )
    return views.headers(found)


def read(options: Namespace) -> View:
    """Show a direct message and mark it read."""
    return views.opened(_caller(options).read(options.id))


def unread(options: Namespace) -> View:
    """Mark a direct message unread."""
    _caller(options).unread(options.id)
    return {"id": options.id}


def chat(options: Namespace) -> View:
    """Show the unread chat posts and mark them read."""
    return views.chat(_caller(options).read_chat(options.since))


def receipts(options: Namespace) -> View:
    """Show who was told of a direct message, and who has read it."""
    return views.receipts(_open(options).receipts_of(options.id))


def watch(options: Namespace) -> None:
    """Print a notice as each message or post lands."""
    engine = _open(options, announcing=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as session:
        if options.agent is None:
            engine.notify_person()
            me = engine.caller()
        else:
            hosting = engine.hosting(options.agent, options.account, leaving=False)
            me = session.enter_context(hosting)
        print(f"Watching as {quoted(me.me().name)}.", file=sys.stderr, flush=True)
        notices = (notice for _ in follow(engine) for notice in me.notices())
        for notice in islice(notices, options.count):
            print(show.as_line(views.notice(notice)) if options.json else notice, flush=True)


def mcp(options: Namespace) -> None:
    """Serve an agent's tools over MCP on stdio."""
    agent = _agent(options, "mcp")
    if find_spec("mcp") is None:
        raise BadInput("This command needs an extra: pip install '.[mcp]' in a clone")
    engine = _open(options, announcing=True)
    from messages.real.mcp_server import serve

    serve(engine, agent, options.account)


def rename(options: Namespace) -> View:
    """Go by another name, and keep your mail."""
    engine = _open(options)
    me = _caller(options, engine)
    if options.agent is None:
        engine.rename_person(options.name)
        if options.person is not None:
            advice = "give the new name as --person or MESSAGES_PERSON, or the old one comes back"
            print(f"messages: from now on, {advice}.", file=sys.stderr)
    else:
        engine.rename(engine.handle_of(options.agent), options.name)
    return views.participant(me.me())


def leave(options: Namespace) -> View:
    """Take an agent of this device off the roster."""
    agent = _agent(options, "leave")
    return {"left": _open(options).dismiss(agent).name}


def forget(options: Namespace) -> View:
    """Take an engine that is gone for good off the roster."""
    _open(options).forget(options.engine)
    return {"forgotten": options.engine}


def settings(options: Namespace) -> View:
    """Show or change this device's chat setting."""
    engine = _open(options)
    if options.other_agents is not None:
        engine.set_setting(SHOW_OTHER_AGENTS, options.other_agents == "on")
    return engine.settings()


def _open(options: Namespace, *, announcing: bool = False, create: bool = False) -> FolderEngine:
    world, state = expanduser(options.world), options.state and expanduser(options.state)
    for folder in filter(None, (world, state)):
        if exists(folder) and not isdir(folder):
            raise BadInput(f"{quoted(folder)} is not a folder.")
    # A mistyped or unmounted folder must not turn into a new world.
    if not create and not exists(world):
        raise BadInput(f"There is no folder {quoted(world)}. `messages init` creates it.")
    try:
        if options.agent is not None:
            check_name(options.agent)
        if options.account is not None:
            check_key(options.account)
        account = options.account if options.agent is None else None
        return open_folder(
            world,
            person=options.person,
            account=account,
            state=state or None,
            announcing=announcing,
        )
    except Refused as refusal:
        raise BadInput(refusal.reason) from None


def _caller(options: Namespace, engine: FolderEngine | None = None) -> Handle:
    engine = engine or _open(options)
    if options.agent is None:
        return engine.caller()
    return engine.agent(options.agent, options.account)


def _agent(options: Namespace, command: str) -> str:
    if options.agent is None:
        raise BadInput(f"Name the agent: messages {command} --as AGENT")
    return str(options.agent)
