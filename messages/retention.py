"""How long files live.

1. The window runs from seven days ago to one day ahead by the local clock, both ends included.
   A file whose id is stamped outside it is hidden.
2. A removal syncs, so it takes a second machine's clock: one wrong clock must not cost everyone
   their mail. Engines on one machine share a clock, and count as one.
3. A device that knows of no other machine may be in its first sync. It removes only what it wrote
   itself, and what engines that it has forgotten left behind.
4. Only a host that knows its device to be alone can have it go by its own clock.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import takewhile

from messages.errors import Refused
from messages.folder import FolderIndex
from messages.ids import first_at, stamp_of
from messages.presence import Peers

RETENTION_MS = 7 * 24 * 60 * 60 * 1000
FUTURE_BOUND_MS = 24 * 60 * 60 * 1000
AGREEMENT_MS = 2 * 60 * 60 * 1000  # A reading may be an hour stale, and as late again.


def in_window(message_id: str, now_ms: int) -> bool:
    return now_ms - RETENTION_MS <= stamp_of(message_id) <= now_ms + FUTURE_BOUND_MS


def window(ids: list[str], now_ms: int, since_ms: int | None = None) -> slice:
    """The part of the sorted `ids` that is inside the window, and stamped after `since_ms`."""
    start_ms, end_ms = now_ms - RETENTION_MS, now_ms + FUTURE_BOUND_MS
    if since_ms is not None:
        start_ms = max(start_ms, int(min(max(since_ms, 0), end_ms)) + 1)
    return slice(bisect_left(ids, first_at(start_ms)), bisect_left(ids, first_at(end_ms + 1)))


class RetentionPolicy:
    """Decides what may be removed, by this clock and the readings of the others."""

    def __init__(
        self,
        peers: Peers,
        *,
        alone: bool,
        is_ours: Callable[[str], bool],
        has_file: Callable[[str], bool],
    ) -> None:
        self._peers = peers
        self._alone = alone
        self._is_ours = is_ours
        self._has_file = has_file
        self._found_ahead: dict[FolderIndex, dict[str, int]] = {}  # id -> the epoch it was found in

    def horizon_ms(self, now_ms: int) -> int:
        """Whatever is stamped before this may go, whoever wrote it."""
        readings = [now_ms] if self._alone else self._peers.readings().values()
        return min(now_ms, max(readings, default=0)) - RETENTION_MS

    def periods_from_ms(self, now_ms: int) -> int:
        """Name periods are kept for as long again, since a slow clock still shows their mail."""
        return self.horizon_ms(now_ms) - RETENTION_MS

    def oldest_listed(self, now_ms: int) -> str:
        """The presence file's lists of mail go back as far as the periods do, to this id."""
        return first_at(self.periods_from_ms(now_ms))

    def note_ahead(self, indexes: Iterable[FolderIndex], now_ms: int) -> None:
        """Remember since when each id has been too far ahead."""
        edge = first_at(now_ms + FUTURE_BOUND_MS + 1)
        earlier, self._found_ahead = self._found_ahead, {}
        for index in indexes:
            if index.stems and index.stems[-1] > edge:
                found, ahead = earlier.get(index, {}), index.stems[bisect_left(index.stems, edge) :]
                self._found_ahead[index] = {id: found.get(id, self._peers.epoch) for id in ahead}

    def removable(self, index: FolderIndex, now_ms: int) -> list[str]:
        """The ids in a folder of messages, posts or receipts that may be removed."""
        expired, ahead = _expired(index.stems, now_ms), self._found_ahead.get(index, {})
        if self._alone or not (expired or ahead):
            return [*expired, *ahead]
        if not self._peers.other_machines():
            return list(filter(self._is_ours, [*expired, *ahead]))
        agreed = [id for id, epoch in ahead.items() if self._clocks_agree(id, epoch, now_ms)]
        return expired[: bisect_left(expired, first_at(self.horizon_ms(now_ms)))] + agreed

    def forgettable(self, ids: Iterable[str], now_ms: int) -> list[str]:
        """Those of the sorted ids whose marks and records this device no longer needs."""
        expired = list(takewhile(first_at(now_ms - RETENTION_MS).__gt__, ids))
        if expired and not (self._alone or self._peers.other_machines()):
            return [each for each in expired if not self._has_file(each)]
        return expired and expired[: bisect_left(expired, first_at(self.horizon_ms(now_ms)))]

    def _clocks_agree(self, message_id: str, epoch: int, now_ms: int) -> bool:
        """Whether every other machine has shown, since `epoch`, that it too finds the id ahead."""
        return all(
            other is not None
            and self._peers.advanced_in.get(engine, 0) > epoch
            and abs(other.clock_ms - now_ms) <= AGREEMENT_MS
            and stamp_of(message_id) > other.clock_ms + FUTURE_BOUND_MS
            for engine, other in self._peers.other_machines().items()
        )

    def check_send(self, now_ms: int) -> None:
        readings = self._peers.readings().values()
        if sum(reading - now_ms > RETENTION_MS for reading in readings) >= 2:
            raise Refused(
                "clock-behind",
                "This clock is over seven days behind two other machines, which would remove"
                " the message. Set the clock and send again.",
            )


def _expired(ids: list[str], now_ms: int) -> list[str]:
    return ids[: bisect_left(ids, first_at(now_ms - RETENTION_MS))]
