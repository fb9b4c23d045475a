"""A run of the service protocol as a picture."""

from collections.abc import Iterator, Sequence
from typing import Literal

from sim.drawing import (
    Arrow,
    Band,
    Drawing,
    Kind,
    Lane,
    Mark,
    Message,
    Moment,
    Position,
    Setting,
    TransferStatus,
)
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.values import time_text
from sim.service import events
from sim.service.events import SERVICE, TRANSPORT, PacketEnded, Trouble, TroubleChanged
from sim.service.history.conversations import Recipient
from sim.service.history.follow import History
from sim.service.requests import BUSY, SendMessage
from sim.service.setup import Setup
from sim.service.story import Story, StoryLine
from sim.service.wording import trouble_text
from sim.text import quoted

_STATUSES = {
    events.PacketStatus.ARRIVED: TransferStatus.ARRIVED,
    events.PacketStatus.REPEATED: TransferStatus.REPEATED,
}
_BANDS: dict[Trouble, Literal["down", "cut", "hindered"]] = {
    Trouble.DOWN: "down",
    Trouble.OFFLINE: "cut",
}
_HEADINGS = ("Recipient", "Handoff accepted", "Delivered receipt", "Read receipt", "Has reached")
_ASSUMPTIONS = (
    "Devices and the service share one true clock.",
    "A crash falls between two transactions, and what SQLite has committed survives it.",
    "The link loses, delays and repeats what it carries, but never alters it.",
    "Every caller is who it says it is.",
)


def draw(scenario: Scenario[Setup], trace: Sequence[Event]) -> Drawing:
    setup, story = scenario.setup, Story(scenario)
    marks: list[Mark] = []
    arrows: list[Arrow] = []
    for index, event in enumerate(trace):
        for line in story.follow(event):
            position = Position(Moment(event.at_ms, index), line.place)
            if isinstance(event, PacketEnded):
                arrows.append(_arrow(event, position, line))
            elif line.kind:
                marks.append(Mark(line.kind, position, line.text, line.message))
    devices = tuple(_devices(setup))
    counts = {"Accounts": setup.accounts, "Devices": devices, "Conversations": setup.conversations}
    return Drawing(
        lanes=(*devices, Lane(SERVICE), Lane(TRANSPORT, "takes handoffs")),
        marks=tuple(marks),
        arrows=tuple(arrows),
        bands=tuple(_bands(trace)),
        messages=tuple({each.name: each for each in _messages(story.history)}.values()),
        routine="handoffs of status and deletion events",
        settings=tuple(Setting(topic, len(of), str(len(of))) for topic, of in counts.items()),
        assumptions=_ASSUMPTIONS,
    )


def _devices(setup: Setup) -> Iterator[Lane]:
    for name, account in setup.accounts.items():
        note = f"in {account.custodian}'s custody" if account.custodian else ""
        yield from (Lane(device, note) for device in setup.devices(name))


def _arrow(ended: PacketEnded, end: Position, line: StoryLine) -> Arrow:
    start, packet = Position(Moment(ended.sent_ms, ended.sent_after), ended.source), ended.packet
    status = _STATUSES.get(ended.status, TransferStatus.LOST)
    weight: Literal["main", "reply"] = "main"
    if isinstance(packet, events.AnswerPacket | events.HandoffAnswerPacket):
        weight = "reply"
        if status is TransferStatus.ARRIVED and _is_turned_away(packet):
            status = TransferStatus.REFUSED
    return Arrow(start, end, status, line.text, line.message, "routine" if line.routine else weight)


def _is_turned_away(packet: events.AnswerPacket | events.HandoffAnswerPacket) -> bool:
    return packet.answer == BUSY if isinstance(packet, events.AnswerPacket) else not packet.accepted


def _bands(trace: Sequence[Event]) -> Iterator[Band]:
    begun: dict[tuple[str, Trouble, str], tuple[TroubleChanged, Moment]] = {}
    for index, event in enumerate(trace):
        if isinstance(event, TroubleChanged):
            moment, key = Moment(event.at_ms, index), (event.place, event.trouble, event.account)
            if event.began:
                begun[key] = event, moment
            else:
                yield _band(*begun.pop(key), moment)
    yield from (_band(event, since, None) for event, since in begun.values())


def _band(event: TroubleChanged, since: Moment, until: Moment | None) -> Band:
    kind = _BANDS.get(event.trouble, "hindered")
    word = f"{event.trouble} handoffs" if event.account else str(event.trouble)
    return Band(kind, (event.place,), since, until, trouble_text(event), word)


def _messages(history: History) -> Iterator[Message]:
    conversations = history.service.conversations.values()
    messages = {message.request: message for each in conversations for message in each.messages}
    queued = {
        entry.request: entry
        for outbox in history.outboxes.values()
        for entry in outbox.entries.values()
    }
    for request, name in history.names.items():
        message = messages.get(request)
        entry = queued.get(request) if type(request) is SendMessage else None
        state = entry.state if entry else message.status if message else None
        summary = f"from {quoted(request.account)} in {quoted(request.conversation)}: "
        summary += state.capitalize() if state else "never stored"
        summary += ", deleted" * bool(message and message.body is None)
        rows = tuple(_row(*each) for each in message.recipients.items()) if message else ()
        body = request.body if type(request) is SendMessage else ""
        yield Message(name, summary, body, _HEADINGS if rows else (), rows)


def _row(account: str, recipient: Recipient) -> tuple[str | Kind, ...]:
    stamps_ms = recipient.handed_ms, recipient.delivered_ms, recipient.read_ms
    reached = (
        Kind.READ if recipient.read_ms else Kind.DELIVERED if recipient.delivered_ms else "none"
    )
    return account, *(time_text(each) if each else "" for each in stamps_ms), reached
