"""A run of the service protocol as a picture."""

from collections.abc import Iterator, Sequence
from typing import Literal

from sim.drawing import Arrow, Band, Drawing, Fate, Kind, Lane, Mark, Message, Moment, Setting, Spot
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.values import time_text
from sim.service import events
from sim.service.events import SERVICE, TRANSPORT, PacketEnded, TroubleChanged
from sim.service.requests import BUSY, SendMessage
from sim.service.setup import Setup
from sim.service.story import Story, StoryLine
from sim.service.truth.conversations import Recipient
from sim.service.truth.follow import Truth
from sim.service.wording import trouble_text
from sim.text import quoted

_FATES = {events.Fate.ARRIVED: Fate.ARRIVED, events.Fate.REPEATED: Fate.REPEATED}
_BANDS: dict[str, Literal["down", "cut", "hindered"]] = {"down": "down", "offline": "cut"}
_HEADINGS = ("Recipient", "Handoff accepted", "Delivered receipt", "Read receipt", "Has reached")
_ASSUMPTIONS = (
    "Devices and the service share one true clock.",
    "A crash falls between two transactions, and what SQLite has committed survives it.",
    "The link loses, delays and repeats what it carries, but never alters it.",
    "Every caller is who it says it is.",
)


def draw(scenario: Scenario, trace: Sequence[Event]) -> Drawing:
    setup, story = scenario.setup, Story(scenario)
    marks: list[Mark] = []
    arrows: list[Arrow] = []
    for index, event in enumerate(trace):
        for line in story.follow(event):
            spot = Spot(Moment(event.at_ms, index), line.place)
            if isinstance(event, PacketEnded):
                arrows.append(_arrow(event, spot, line))
            elif line.kind:
                marks.append(Mark(line.kind, spot, line.text, line.message))
    devices = tuple(_devices(setup))
    counts = {"Accounts": setup.accounts, "Devices": devices, "Conversations": setup.conversations}
    return Drawing(
        lanes=(*devices, Lane(SERVICE), Lane(TRANSPORT, "takes handoffs")),
        marks=tuple(marks),
        arrows=tuple(arrows),
        bands=tuple(_bands(trace)),
        messages=tuple({each.name: each for each in _messages(story.truth)}.values()),
        routine="handoffs of status and deletion events",
        settings=tuple(Setting(topic, len(of), str(len(of))) for topic, of in counts.items()),
        assumptions=_ASSUMPTIONS,
    )


def _devices(setup: Setup) -> Iterator[Lane]:
    for name, account in setup.accounts.items():
        note = f"in {account.custodian}'s custody" if account.custodian else ""
        yield from (Lane(device, note) for device in setup.devices(name))


def _arrow(ended: PacketEnded, end: Spot, line: StoryLine) -> Arrow:
    start, packet = Spot(Moment(ended.sent_ms, ended.sent_after), ended.source), ended.packet
    fate = _FATES.get(ended.fate, Fate.LOST)
    weight: Literal["main", "reply"] = "main"
    if isinstance(packet, events.AnswerPacket | events.HandoffAnswerPacket):
        weight = "reply"
        taken = (
            packet.answer != BUSY if isinstance(packet, events.AnswerPacket) else packet.accepted
        )
        fate = Fate.REFUSED if fate is Fate.ARRIVED and not taken else fate
    return Arrow(start, end, fate, line.text, line.message, "routine" if line.routine else weight)


def _bands(trace: Sequence[Event]) -> Iterator[Band]:
    begun: dict[tuple[str, str, str], tuple[TroubleChanged, Moment]] = {}
    for index, event in enumerate(trace):
        if isinstance(event, TroubleChanged):
            moment, key = Moment(event.at_ms, index), (event.place, event.trouble, event.account)
            if event.began:
                begun[key] = event, moment
            else:
                yield _band(*begun.pop(key), moment)
    yield from (_band(event, since, None) for event, since in begun.values())


def _band(event: TroubleChanged, since: Moment, until: Moment | None) -> Band:
    kind, word = (
        _BANDS.get(event.trouble, "hindered"),
        event.trouble + " handoffs" * bool(event.account),
    )
    return Band(kind, (event.place,), since, until, trouble_text(event), word)


def _messages(truth: Truth) -> Iterator[Message]:
    conversations = truth.service.conversations.values()
    messages = {message.request: message for each in conversations for message in each.messages}
    held = {
        entry.request: entry
        for outbox in truth.outboxes.values()
        for entry in outbox.entries.values()
    }
    for request, name in truth.names.items():
        message, entry = (
            messages.get(request),
            held.get(request) if type(request) is SendMessage else None,
        )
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
