"""What became of each message that a step sent, for `sim sweep`."""

from collections.abc import Iterable, Iterator, Sequence

from sim.kernel.trace import Event
from sim.scenario.events import Stepped
from sim.scenario.protocol import Delivery
from sim.service.events import MessageNamed
from sim.service.history.follow import History
from sim.service.requests import AnyRequest, SendMessage


def deliveries(history: History, trace: Sequence[Event]) -> Iterator[Delivery]:
    """A message is undelivered unless it ends as Delivered or Read. Its notice is a handoff."""
    queued_ms: dict[AnyRequest, int] = {}
    ending_ms = 0
    for event in trace:
        if type(event) is MessageNamed and type(event.request) is SendMessage:
            queued_ms.setdefault(event.request, event.at_ms)
        elif type(event) is Stepped:
            ending_ms = event.at_ms
    conversations = history.service.conversations.values()
    stored = {each.request: each for one in conversations for each in one.messages}

    def first_delay_ms(times_ms: Iterable[int | None], since_ms: int) -> int | None:
        return min((at - since_ms for at in times_ms if at and at <= ending_ms), default=None)

    for request, since_ms in queued_ms.items():
        message = stored.get(request)
        recipients = message.recipients.values() if message else ()
        receipts_ms = (ms for each in recipients for ms in (each.delivered_ms, each.read_ms))
        yield Delivery(
            history.name(request),
            undelivered=message is None or message.status == "sent",
            notice_ms=first_delay_ms((each.handed_ms for each in recipients), since_ms),
            receipt_ms=first_delay_ms(receipts_ms, since_ms),
        )
