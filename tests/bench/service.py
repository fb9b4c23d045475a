"""What a summary and a bulk receipt cost in a long conversation and in a short one.

Each shape is a history that would slow down a service that scans. Bo is the account measured,
after 40 new messages from Ada.
"""

import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing

import attrs

from messages.service import Send, Service, codes, connect
from tests.bench.timing import Row

NEW_MESSAGES = 40


class Conversation:
    """A group of Ada and Bo with `size` old messages of one shape, in memory."""

    def __init__(self, shape: str, size: int) -> None:
        self.db = connect()
        self.service = Service(self.db, clock=lambda: 0)
        self.kind = "read"
        self.newest = ""
        self._sent = 0
        for account in ("ada", "bo", "cy"):
            self.service.add_account(account)
        self.service.create_conversation("c", ["ada", "bo"], group=True)
        SHAPES[shape](self, size)

    def close(self) -> None:
        self.db.close()

    def send(self, sender: str = "ada") -> str:
        self._sent += 1
        self.newest = self.service.send(Send(sender, "c", f"k{self._sent}", "hello")).id
        return self.newest

    def send_new(self) -> None:
        for _ in range(NEW_MESSAGES):
            self.send()

    def summary(self) -> None:
        self.service.summary("bo", "c")

    def bulk(self) -> None:
        request = {"type": f"receipts.{self.kind}", "data": {"up_to": self.newest}}
        updated = self.service.bulk("bo", "c", request)["updated"]
        assert updated in (NEW_MESSAGES, NEW_MESSAGES + 1)  # with "one old unread", at first

    def repeat(self, code: str, size: int) -> None:
        """Copy one message's rows until there are `size`: a million real calls take minutes."""
        (start,) = self.db.execute("SELECT max(seq) + 1 FROM messages").fetchone()
        with self.db:
            _copy(self.db, "messages", code, start, size, seq="n", key="'old' || n")
            _copy(self.db, "recipients", code, start, size, seq="n")
            for (kind,) in self.db.execute("SELECT DISTINCT type FROM events").fetchall():
                (last,) = self.db.execute("SELECT max(id) FROM events").fetchone()
                _copy(self.db, "events", code, start, size, kind, seq="n", id=f"{last} + n")


def _copy(
    db: sqlite3.Connection,
    table: str,
    code: str,
    start: int,
    size: int,
    event_type: str | None = None,
    **changed: str,
) -> None:
    names = [name for _, name, *_ in db.execute(f"PRAGMA table_info({table})")]
    where = f"seq = {codes.decode(code)}" + (f" AND type = '{event_type}'" if event_type else "")
    db.execute(f"CREATE TEMP TABLE model AS SELECT * FROM {table} WHERE {where}")
    db.execute(
        "WITH RECURSIVE range(n) AS (SELECT ? UNION ALL SELECT n + 1 FROM range WHERE n + 1 < ?)"
        f" INSERT INTO {table} SELECT {', '.join(changed.get(name, name) for name in names)}"
        " FROM model CROSS JOIN range",
        (start, size),
    )
    db.execute("DROP TABLE model")


def _all_read(c: Conversation, size: int) -> None:
    c.repeat(c.service.receipt("bo", "c", c.send(), "read").id, size)


def _never_reads(c: Conversation, size: int) -> None:
    # A read receipt would have all of history to mark, so this shape acknowledges delivery.
    c.kind = "delivered"
    c.repeat(c.service.receipt("bo", "c", c.send(), "delivered", device="phone").id, size)


def _own_messages(c: Conversation, size: int) -> None:
    c.repeat(c.send("bo"), size)


def _tombstones(c: Conversation, size: int) -> None:
    c.repeat(c.service.delete("ada", "c", c.send()).id, size)


def _folded(c: Conversation, size: int) -> None:
    c.kind = "delivered"
    folded = c.send()
    bundle = c.service.send(Send("ada", "c", "bundle", "in short", (folded,))).id
    c.service.bulk("bo", "c", {"type": "receipts.delivered", "data": {"up_to": bundle}})
    c.repeat(folded, size)


def _one_old_unread(c: Conversation, size: int) -> None:
    c.kind = "delivered"  # so that the old message stays unread from round to round
    c.send()
    _all_read(c, size)


def _late_joiner(c: Conversation, size: int) -> None:
    c.service.remove_member("c", "bo")
    c.service.add_member("c", "cy")
    c.repeat(c.send(), size)
    c.service.add_member("c", "bo")


SHAPES: dict[str, Callable[[Conversation, int], None]] = {
    "all read": _all_read,
    "never reads": _never_reads,
    "own messages": _own_messages,
    "tombstones": _tombstones,
    "folded": _folded,
    "one old unread": _one_old_unread,
    "late joiner": _late_joiner,
}


@attrs.frozen
class Figure:
    """The median time of one call, in the small conversation and in the large one."""

    shape: str
    call: str
    small_us: float
    large_us: float

    @property
    def ratio(self) -> float:
        return self.large_us / self.small_us


def measure(small: int = 1_000, large: int = 1_000_000, rounds: int = 15) -> list[Figure]:
    return [figure for shape in SHAPES for figure in _compare(shape, small, large, rounds)]


def rows() -> Iterator[Row]:
    for f in measure():
        work = f"Service {f.call} at 1,000,000 messages, {f.shape}"
        yield Row(work, f"{f.large_us:,.0f} µs", f"1,000 messages: {f.small_us:,.0f} µs", f.ratio)


def _compare(shape: str, small: int, large: int, rounds: int) -> list[Figure]:
    with closing(Conversation(shape, small)) as short, closing(Conversation(shape, large)) as long:
        # The two sizes take turns, so that a busy machine slows both alike.
        samples = [(_round_us(short), _round_us(long)) for _ in range(rounds)]
    return [
        Figure(
            shape,
            call,
            small_us=statistics.median(times[call] for times, _ in samples),
            large_us=statistics.median(times[call] for _, times in samples),
        )
        for call in ("summary", "bulk")
    ]


def _round_us(conversation: Conversation) -> dict[str, float]:
    conversation.send_new()
    return {"summary": _time_us(conversation.summary), "bulk": _time_us(conversation.bulk)}


def _time_us(call: Callable[[], None]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1e6
