"""A run of the service protocol as a picture."""

from collections.abc import Iterator, Sequence
from typing import Literal

from sim.drawing import Arrow, Band, Drawing, Fate, Kind, Lane, Mark, Message, Moment, Setting, Spot
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.values import time_text
from sim.service.events import ENDS, SERVICE, TRANSPORT, Carried, Offer, Question, Switched, Verdict
from sim.service.requests import BUSY, Store
from sim.service.setup import Setup
from sim.service.story import Beat, Story
from sim.service.truth.follow import Truth
from sim.service.truth.posts import Recipient
from sim.text import quoted

_FATES = {"arrived": Fate.ARRIVED, "repeated": Fate.REPEATED, "lost": Fate.LOST, "cut": Fate.LOST}
_BANDS: dict[str, Literal["down", "cut", "hindered"]] = {"down": "down", "offline": "cut"}
_HEADINGS = ("Recipient", "Handoff accepted", "Said delivered", "Said read", "Own receipt")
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
        for beat in story.follow(event):
            spot = Spot(Moment(event.at_ms, index), beat.place)
            if isinstance(event, Carried):
                arrows.append(_arrow(event, spot, beat))
            elif beat.kind:
                marks.append(Mark(beat.kind, spot, beat.text, beat.message))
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


def _arrow(trip: Carried, end: Spot, beat: Beat) -> Arrow:
    start, cargo = Spot(Moment(trip.sent_ms, trip.sent_after), trip.source), trip.cargo
    fate = _FATES[trip.fate]
    if isinstance(cargo, Question | Offer):
        return Arrow(
            start, end, fate, beat.text, beat.message, "routine" if beat.routine else "main"
        )
    declined = not cargo.accepted if isinstance(cargo, Verdict) else cargo.answer == BUSY
    fate = Fate.REFUSED if declined and fate is Fate.ARRIVED else fate
    return Arrow(start, end, fate, beat.text, beat.message, "routine" if beat.routine else "reply")


def _bands(trace: Sequence[Event]) -> Iterator[Band]:
    begun: dict[tuple[str, str, str], Moment] = {}
    for index, event in enumerate(trace):
        if isinstance(event, Switched):
            moment = Moment(event.at_ms, index)
            trouble = event.place, ENDS.get(event.to, event.to), event.account
            if event.to in ENDS:
                yield _band(*trouble, begun.pop(trouble), moment)
            else:
                begun[trouble] = moment
    yield from (_band(*trouble, since, None) for trouble, since in begun.items())


def _band(place: str, trouble: str, account: str, since: Moment, until: Moment | None) -> Band:
    text = f"{place} is {trouble}" + f" handoffs for {account}" * bool(account)
    word = trouble + " handoffs" * bool(account)
    return Band(_BANDS.get(trouble, "hindered"), (place,), since, until, text, word)


def _messages(truth: Truth) -> Iterator[Message]:
    conversations = truth.ledger.conversations.values()
    posts = {post.request: post for each in conversations for post in each.posts}
    held = {item.request: item for box in truth.boxes.values() for item in box.items.values()}
    for request, name in truth.names.items():
        post, item = posts.get(request), held.get(request) if type(request) is Store else None
        state = item.state if item else post.status if post else None
        summary = f"from {quoted(request.account)} in {quoted(request.conversation)}: "
        summary += state.capitalize() if state else "never stored"
        summary += ", deleted" * bool(post and post.body is None)
        rows = tuple(_row(*each) for each in post.recipients.items()) if post else ()
        body = request.body if type(request) is Store else ""
        yield Message(name, summary, body, _HEADINGS if rows else (), rows)


def _row(account: str, recipient: Recipient) -> tuple[str | Kind, ...]:
    stamps_ms = recipient.handed_ms, recipient.delivered_ms, recipient.read_ms
    said = Kind.READ if recipient.read_ms else Kind.DELIVERED if recipient.delivered_ms else "none"
    return account, *(time_text(each) if each else "" for each in stamps_ms), said
