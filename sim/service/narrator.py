"""A run of the service protocol in words."""

from collections.abc import Iterator, Sequence

from sim.drawing import STATES
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.protocol import Line
from sim.scenario.values import time_text
from sim.service.events import Trouble, TroubleChanged
from sim.service.history.conversations import UNREAD_CAP, MessageModel, Recipient
from sim.service.history.outbox import ATTEMPTS_MAX, EntryModel
from sim.service.requests import AnyRequest, ImportBacklog
from sim.service.story import Story, StoryLine
from sim.service.wording import joined, status_reason, trouble_text
from sim.text import printable, quoted

_SHOWN_MAX = 20


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._story = Story(scenario)
        self._history = self._story.history
        self._lines: list[StoryLine] = []
        self._troubles: dict[tuple[str, Trouble, str], TroubleChanged] = {}

    def tell(self, event: Event) -> list[Line]:
        if type(event) is TroubleChanged:
            self._troubles[event.place, event.trouble, event.account] = event
        lines = self._story.follow(event)
        self._lines += lines
        return [Line(x.at_ms, x.place, _sentence(x), routine=x.routine) for x in lines]

    def messages(self) -> Sequence[str]:
        return list(dict.fromkeys(self._history.names.values()))

    def state(self) -> Iterator[str]:
        history = self._history
        yield from (trouble_text(each) for each in self._troubles.values() if each.began)
        for device, outbox in history.outboxes.items():
            yield f"outbox of {printable(device)}:" + " empty" * (not outbox.entries)
            yield from _newest_lines([self._entry_text(entry) for entry in outbox.entries.values()])
        for name, conversation in history.service.conversations.items():
            unread = (
                f"{each} ({conversation.unread(each, UNREAD_CAP)} unread)"
                for each in sorted(conversation.members)
            )
            yield f"{quoted(name)}: {joined(unread) or 'no members'}"
            headlines = [f"{each.code} {self._headline(each)}" for each in conversation.messages]
            yield from _newest_lines(headlines)

    def why(self, message: str) -> Iterator[str]:
        request = [each for each, name in self._history.names.items() if name == message][-1]
        yield f"{message}: from {printable(request.account)} in {quoted(request.conversation)}"
        for line in self._lines:
            if (message == line.message or message in line.marked) and not line.routine:
                yield f"    {time_text(line.at_ms)}  {printable(line.place)}: {_sentence(line)}"
        yield from (f"  {line}" for line in self._outcome(request))

    def _outcome(self, request: AnyRequest) -> Iterator[str]:
        for device, outbox in self._history.outboxes.items():
            for entry in outbox.entries.values():
                if entry.request == request:
                    why = entry.failure or "the service has not answered yet"
                    yield f"It is {entry.state.capitalize()} on {printable(device)}: {why}."
        conversation = self._history.service.conversations[request.conversation]
        stored = [each for each in conversation.messages if each.request == request]
        if not stored:
            yield "The service does not have it."
            return
        message = stored[-1]
        if isinstance(request, ImportBacklog) and request.count > 1:
            yield f"It is the newest of a backlog of {request.count:,}, from code {stored[0].code}."
        yield f"{self._headline(message)}. {status_reason(message)}"
        for account, recipient in message.recipients.items():
            left = ", has left but still counts" * (account not in conversation.members)
            yield f"  {printable(account)}: {_times_text(recipient)}{left}"
        for account in sorted(conversation.members - {message.sender, *message.recipients}):
            yield f"  {printable(account)}: joined later, so does not count"

    def _entry_text(self, entry: EntryModel) -> str:
        name = self._history.name(entry.request)
        return (
            f"{name}: {entry.state.capitalize()}, {entry.attempts} of {ATTEMPTS_MAX} attempts used"
        )

    def _headline(self, message: MessageModel) -> str:
        name, bundle = self._history.name(message), message.folded_into
        text = f"{name} from {printable(message.sender)} is {message.status.capitalize()}"
        if message.body is None:
            text += ", deleted"
        if bundle:
            text += f", folded into {self._history.name_at(message.conversation, bundle)}"
        return text


def _sentence(line: StoryLine) -> str:
    return f"{line.kind.value}: {line.text}" if line.kind and line.kind in STATES else line.text


def _times_text(recipient: Recipient) -> str:
    times_ms = {
        "handoff accepted": recipient.handed_ms,
        "delivered receipt": recipient.delivered_ms,
        "read receipt": recipient.read_ms,
    }
    reached = (f"{what} at {time_text(ms)}" for what, ms in times_ms.items() if ms)
    return ", ".join(reached) or "nothing"


def _newest_lines(lines: Sequence[str]) -> Iterator[str]:
    if len(lines) > _SHOWN_MAX:
        yield f"  ({len(lines) - _SHOWN_MAX:,} older ones)"
    yield from (f"  {line}" for line in lines[-_SHOWN_MAX:])
