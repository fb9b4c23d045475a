"""A parsed command line."""

from argparse import Namespace
from collections.abc import Callable

from messages.cli.show import Render
from messages.real.calls import MarkingAnswer
from messages.real.views import View

Command = Callable[["Options"], View | MarkingAnswer | None]


class Options(Namespace):
    run: Command
    render: Render

    # Every command has these.
    world: str | None
    state: str | None
    person: str | None
    agent: str | None
    account: str | None
    json: bool

    # These are set only for the commands that take them.
    id: str
    ids: list[str]
    name: str
    engine: str
    recipients: str
    body: str | None
    reply_to: str | None
    sender: str | None
    to: str | None
    since_ms: int | None
    after: str | None
    limit: int | None
    count: int | None
    timeout_ms: int | None
    other_agents: str | None
    new: bool
    sent: bool
    unread: bool
    with_body: bool
    all: bool
    chat: bool
