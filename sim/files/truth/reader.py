"""What one reader's names and marks must be on one device."""

from math import inf

from sim.files.stored import RECORD_BYTES, Hold, Mail, Seat, fields_of, holds_in, record_bytes
from sim.scenario.values import MINUTE, SECOND

_PERIOD_BYTES_MAX = 330  # so a shorter record need not be measured


class Reader:
    def __init__(self) -> None:
        self.holds: list[Hold] = []
        self.read: set[str] = set()
        self.chat: set[str] = set()
        self.last_read_ms: int | None = None  # in this run
        self.saved_read_ms: int | None = None
        self.weighed: set[str] = set()  # ids already compared with true time

    def found_under(self, seat: Seat, now_ms: int) -> list[Hold]:
        """The periods, were the reader to turn up now under the seat's name."""
        if self.holds and self.holds[-1].name == seat.name and self.holds[-1].until_ms == inf:
            return self.holds
        previous_ms = self.saved_read_ms if self.last_read_ms is None else self.last_read_ms
        if seat.since_ms is None:
            opens_ms = -inf
        elif self.holds and previous_ms is not None:
            opens_ms = previous_ms
        else:
            opens_ms = seat.since_ms
        return [*_closed(self.holds, now_ms), Hold(seat.name, opens_ms, inf)]

    def rename(self, seat: Seat, name: str, now_ms: int, horizon_ms: float) -> None:
        before = _closed(self.found_under(seat, now_ms), now_ms)
        self.keep([*before, Hold(name, now_ms, inf)], horizon_ms)

    def turn_up(self, seat: Seat, now_ms: int, horizon_ms: float) -> None:
        if (found := self.found_under(seat, now_ms)) is not self.holds:
            self.keep(found, horizon_ms)

    def keep(self, holds: list[Hold], horizon_ms: float) -> None:
        self.holds = [hold for hold in holds if hold.until_ms + SECOND >= horizon_ms]
        if len(self.holds) * _PERIOD_BYTES_MAX > RECORD_BYTES:
            while record_bytes(self.holds) > RECORD_BYTES:
                del self.holds[0]

    def is_stale(self, now_ms: int) -> bool:
        """Whether a read now is worth writing down for its own sake."""
        return self.saved_read_ms is None or not -MINUTE < now_ms - self.saved_read_ms < MINUTE

    def save(self, horizon_ms: float) -> None:
        if self.last_read_ms is not None:
            self.saved_read_ms = self.last_read_ms
        for marks in (self.read, self.chat):
            if marks and int(min(marks)[:13]) < horizon_ms:
                marks -= {each for each in marks if int(each[:13]) < horizon_ms}

    def take_names(self, data: bytes | None) -> None:
        self.holds = holds_in(data)

    def take_marks(self, data: bytes | None) -> None:
        fields = fields_of(data)
        self.read, self.chat = set(fields.get("read", ())), set(fields.get("chat", ()))
        self.saved_read_ms, self.last_read_ms = fields.get("lastRead"), None


def _closed(holds: list[Hold], at_ms: int) -> list[Hold]:
    return [hold._replace(until_ms=at_ms) if hold.until_ms == inf else hold for hold in holds]


def reaches(mail: Mail, holds: list[Hold]) -> bool:
    to, stamp_ms = mail.to, mail.stamp_ms
    if to is None or to == "*":
        return to == "*"
    for name, since_ms, until_ms in holds:
        if name in to and since_ms <= stamp_ms + SECOND and stamp_ms - SECOND <= until_ms:
            return True
    return False


def is_from(mail: Mail, seat: Seat, holds: list[Hold]) -> bool:
    if mail.kind == seat.kind and mail.account == seat.account:
        for name, since_ms, until_ms in holds:
            if name == mail.sender and since_ms <= mail.stamp_ms <= until_ms:
                return True
    return False
