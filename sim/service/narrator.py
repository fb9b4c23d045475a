"""A run of the service protocol in words."""

from collections.abc import Iterator, Sequence

from sim.drawing import STATES
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.protocol import Line
from sim.scenario.values import time_text
from sim.service.events import ENDS, Switched
from sim.service.explain import listed, standing
from sim.service.requests import Request
from sim.service.story import Beat, Story
from sim.service.truth.posts import UNREAD_CAP, Post, Recipient
from sim.text import printable, quoted

_SHOWN_MAX = 20


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._story = Story(scenario)
        self._truth = self._story.truth
        self._beats: list[Beat] = []
        self._troubles: dict[tuple[str, str, str], None] = {}

    def tell(self, event: Event) -> list[Line]:
        if type(event) is Switched:
            if event.to in ENDS:
                del self._troubles[event.place, ENDS[event.to], event.account]
            else:
                self._troubles[event.place, event.to, event.account] = None
        beats = self._story.follow(event)
        self._beats += beats
        return [Line(b.at_ms, b.place, _sentence(b), routine=b.routine) for b in beats]

    def messages(self) -> Sequence[str]:
        return list(dict.fromkeys(self._truth.names.values()))

    def state(self) -> Iterator[str]:
        truth = self._truth
        for place, trouble, account in self._troubles:
            whose = f" handoffs for {printable(account)}" if account else ""
            yield f"{printable(place)} is {trouble}{whose}"
        for device, box in truth.boxes.items():
            yield f"outbox of {printable(device)}:" + " empty" * (not box.items)
            yield from _few(
                [
                    f"{truth.name(item.request)}: {item.state.capitalize()}, {item.used} of 5 tries"
                    for item in box.items.values()
                ]
            )
        for name, conversation in truth.ledger.conversations.items():
            unread = (
                f"{each} ({min(conversation.unread(each), UNREAD_CAP)} unread)"
                for each in sorted(conversation.members)
            )
            yield f"{quoted(name)}: {listed(unread) or 'no members'}"
            yield from _few([f"{post.code} {self._headline(post)}" for post in conversation.posts])

    def why(self, message: str) -> Iterator[str]:
        truth = self._truth
        request = [each for each, name in truth.names.items() if name == message][-1]
        yield f"{message}: from {printable(request.account)} in {quoted(request.conversation)}"
        for beat in self._beats:
            if (message == beat.message or message in beat.marked) and not beat.routine:
                yield f"  {time_text(beat.at_ms)}  {printable(beat.place)}: {_sentence(beat)}"
        yield from self._outcome(request)

    def _outcome(self, request: Request) -> Iterator[str]:
        for device, box in self._truth.boxes.items():
            for item in box.items.values():
                if item.request == request:
                    why = item.failure or "the service has not answered yet"
                    yield f"It is {item.state.capitalize()} on {printable(device)}: {why}."
        conversation = self._truth.ledger.conversations[request.conversation]
        post = next((each for each in conversation.posts if each.request == request), None)
        if post is None:
            yield "The service does not have it."
            return
        yield f"{self._headline(post)}. {standing(post)}"
        for account, recipient in post.recipients.items():
            left = ", has left but still counts" * (account not in conversation.members)
            yield f"  {printable(account)}: {_stamps(recipient)}{left}"
        for account in sorted(conversation.members - {post.sender, *post.recipients}):
            yield f"  {printable(account)}: joined later, so does not count"

    def _headline(self, post: Post) -> str:
        name, bundle = self._truth.name(post), post.folded_into
        text = f"{name} from {printable(post.sender)} is {post.status.capitalize()}"
        folded = f", folded into {self._truth.name_at(post.conversation, bundle)}" if bundle else ""
        return text + ", deleted" * (post.body is None) + folded


def _sentence(beat: Beat) -> str:
    return f"{beat.kind.value}: {beat.text}" if beat.kind and beat.kind in STATES else beat.text


def _stamps(recipient: Recipient) -> str:
    stamps = {
        "handoff accepted": recipient.handed_ms,
        "said delivered": recipient.delivered_ms,
        "said read": recipient.read_ms,
    }
    return ", ".join(f"{what} at {time_text(ms)}" for what, ms in stamps.items() if ms) or "nothing"


def _few(lines: Sequence[str]) -> Iterator[str]:
    if len(lines) > _SHOWN_MAX:
        yield f"  ({len(lines) - _SHOWN_MAX:,} older ones)"
    yield from (f"  {line}" for line in lines[-_SHOWN_MAX:])
