"""Sentences about what happened, which findings and stories share."""

from collections.abc import Iterable
from math import inf

from sim.files.history.device import DeviceModel, Reader
from sim.files.history.expect import NO, SAFE_YES
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail, ReceiptFile
from sim.files.history.periods import NameSpan
from sim.files.port.answers import Receipt
from sim.files.spec import FUTURE_BOUND_MS, REACH_MS, RETENTION_MS
from sim.scenario.values import Offset, time_text
from sim.text import printable, quoted

_SPANS_TOLD = 4


def clock_text(offset_ms: int) -> str:
    return f"clock {Offset(offset_ms)}" if offset_ms else "clock true"


def stamps_text(receipt: Receipt | ReceiptFile) -> str:
    stamps = {"notified": receipt.notified_at_ms, "read": receipt.read_at_ms}
    told = [f"{field} {time_text(ms)}" for field, ms in stamps.items() if ms is not None]
    return ", ".join(told) or "no stamp"


def receipt_text(receipt: Receipt | ReceiptFile | None) -> str:
    return f"{quoted(receipt.name)} {stamps_text(receipt)}" if receipt else "no receipt"


def names_text(names: Iterable[str]) -> str:
    return " and ".join(map(quoted, names))


def recipients_text(mail: Mail) -> str:
    return "the chat" if mail.is_post else names_text(mail.names) or "everyone"


def outside_text(stamp_ms: int, clock_ms: int) -> str | None:
    """Why a clock hides a stamp, if it does."""
    if clock_ms - stamp_ms > RETENTION_MS:
        return "over seven days old"
    return "over a day ahead" if stamp_ms - clock_ms > FUTURE_BOUND_MS else None


def route_text(facts: Facts, mail: Mail) -> str:
    origin = facts.origins.get(mail.id)
    by = f"by {printable(origin.engine)} ({clock_text(origin.offset_ms)})" if origin else "by hand"
    route = f"from {quoted(mail.sender)} to {recipients_text(mail)}"
    return f"{facts.labels.called(mail.id)} went {route}, stamped {time_text(mail.stamp_ms)} {by}."


def span_text(span: NameSpan, reach_ms: int = 0) -> str:
    since = "the start" if span.since_ms == -inf else time_text(int(span.since_ms) - reach_ms)
    until = " on" if span.until_ms == inf else f" to {time_text(int(span.until_ms) + reach_ms)}"
    return f"from {since}{until}"


def period_lines(
    who: str, device: DeviceModel, reader: Reader, names: tuple[str, ...], now_ms: int
) -> list[str]:
    """When any of the names was a reader's, by the specification and its engine's clock."""
    spans = [s for s in reader.names.spans(now_ms) if s.name in names and s.expect >= SAFE_YES]
    spans = [s for s in spans if not any(other.contains(s) for other in spans)]
    lines, engine = [], printable(device.name)
    for span in list(dict.fromkeys(each.at_most(SAFE_YES) for each in spans))[-_SPANS_TOLD:]:
        line = f"By {engine}'s clock, {quoted(span.name)} counts as {who}'s {span_text(span)}"
        if (span.since_ms, span.until_ms) != (-inf, inf):
            line += f", and so for stamps {span_text(span, REACH_MS)}"
        lines.append(f"{line}.")
    return lines or [f"{who} has no period under {' or '.join(map(quoted, names))} on {engine}."]


def addressing_text(facts: Facts, device: DeviceModel, reader: Reader, who: str, mail: Mail) -> str:
    now_ms = facts.clock_of(device)
    lines = period_lines(who, device, reader, mail.names, now_ms) if mail.names else []
    if mail.is_post and device.shows_agents == NO:
        lines = [f"On {printable(device.name)} the chat setting hides other accounts' agents."]
    return "\n".join([route_text(facts, mail), *lines])
