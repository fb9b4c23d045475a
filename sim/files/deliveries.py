"""What became of each message and post that an engine wrote, for `sim sweep`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from sim.files.events import Call, Who, Wrote
from sim.files.history.facts import Facts
from sim.files.places import place_of
from sim.files.port import requests
from sim.files.rules.delivery import has_arrived
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed
from sim.scenario.events import Stepped
from sim.scenario.protocol import Delivery


class _ReceiptSeen(NamedTuple):
    at_ms: int
    engine: str
    key: str
    is_notified: bool


def deliveries(facts: Facts, trace: Sequence[Event]) -> Iterator[Delivery]:
    listed, receipts = set(_listed(trace)), _receipts_by_id(facts, trace)
    for id, origin in facts.origins.items():
        meant = set(origin.meant.values()) - {origin.who}
        keys = {reader.key for who in meant for _, reader in facts.readers_of(who)}
        theirs = [each for each in receipts[id] if each.key in keys or not origin.mail.names]
        notices_ms = (each.at_ms - origin.at_ms for each in theirs if each.is_notified)
        receipts_ms = (each.at_ms - origin.at_ms for each in theirs if each.engine == origin.engine)
        arrived = all((who, id) in listed or has_arrived(facts, who, id) for who in meant)
        yield Delivery(id, not arrived, next(notices_ms, None), next(receipts_ms, None))


def _listed(trace: Sequence[Event]) -> Iterator[tuple[Who, str]]:
    for call in trace:
        if type(call) is Call and type(call.request) is requests.List and not call.request.sent:
            yield from ((call.who, header.id) for header in call.answer or ())


def _receipts_by_id(facts: Facts, trace: Sequence[Event]) -> dict[str, list[_ReceiptSeen]]:
    """Each time before the ending that a receipt was written on a replica, or landed on one."""
    found = defaultdict(list)
    for event in takewhile(lambda each: type(each) is not Stepped or each.step, trace):
        for engine, path, data in _stored(event):
            place = place_of(path)
            if place.area == "receipts" and data and (receipt := facts.decoder.receipt(data)):
                is_notified = receipt.notified_at_ms is not None
                found[place.id].append(_ReceiptSeen(event.at_ms, engine, receipt.key, is_notified))
    return found


def _stored(event: Event) -> Iterator[tuple[str, str, bytes | None]]:
    if type(event) is Landed:
        yield event.replica, event.path, event.data
    elif type(event) is Call:
        changes = (op for op in event.ops if isinstance(op, Wrote | Landed))
        yield from ((event.engine, op.path, op.data) for op in changes)
