"""Sentences on why a message is, or is not, a reader's. Failures and `--why` share them."""

from math import inf

from messages.text import printable, quoted
from sim.files.stored import Hold, Mail, Stub
from sim.files.truth.history import History
from sim.scenario.values import SECOND, Offset, time_text


def clock_text(offset_ms: int) -> str:
    return f"clock {Offset(offset_ms)}" if offset_ms else "clock true"


def stamps_text(stub: Stub) -> str:
    stamps = {"notified": stub.notified, "read": stub.read}
    return ", ".join(f"{field} {time_text(ms)}" for field, ms in stamps.items() if ms is not None)


def went_to(history: History, mail: Mail) -> str:
    names = mail.to if isinstance(mail.to, tuple) else ()
    to = " and ".join(map(quoted, names)) or ("everyone" if mail.to else "the chat")
    origin = history.origins.get(mail.id)
    by = f"by {printable(origin.engine)} ({clock_text(origin.offset_ms)})" if origin else "by hand"
    stamped = f"stamped {time_text(mail.stamp_ms)} {by}"
    return f"{history.called(mail.id)} went from {quoted(mail.sender)} to {to}, {stamped}."


def span(hold: Hold, reach_ms: int = 0) -> str:
    since = "the start" if hold.since_ms == -inf else time_text(int(hold.since_ms) - reach_ms)
    until = "" if hold.until_ms == inf else f" to {time_text(int(hold.until_ms) + reach_ms)}"
    return f"from {since}{until}"


def held(
    who: str, engine: str, holds: list[Hold], names: tuple[str, ...], reach: bool
) -> list[str]:
    """When a reader held any of the names, by its engine's clock."""
    lines = []
    for hold in [each for each in holds if each.name in names][-4:]:
        line = f"{who} held {quoted(hold.name)} {span(hold)} on {printable(engine)}"
        bounded = (hold.since_ms, hold.until_ms) != (-inf, inf)
        lines.append(
            f"{line}, so its reach ran {span(hold, SECOND)}." if reach and bounded else f"{line}."
        )
    return lines or [f"{who} never held {' or '.join(map(quoted, names))} on {printable(engine)}."]


def addressing(history: History, mail: Mail, who: str, engine: str, holds: list[Hold]) -> str:
    lines = [went_to(history, mail)]
    if isinstance(mail.to, tuple):
        lines += held(who, engine, holds, mail.to, reach=True)
    if mail.sender not in (mail.to or ()) and any(hold.name == mail.sender for hold in holds):
        lines += held(who, engine, holds, (mail.sender,), reach=False)
    return "\n".join(lines)
